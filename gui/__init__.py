"""The windows: a folder for each page, over the panels that they share and a toolkit."""
