"""Fitting the body to one detection, and comparing the fitted body with the depth."""
