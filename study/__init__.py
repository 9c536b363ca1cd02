"""A site's jobs, workers and recordings, and the hazard survey that is filled from them."""
