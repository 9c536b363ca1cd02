"""From depth to one person's fitted body: the view, the network, the fit, and the comparison with the depth."""
