"""Synthetic depth of our own bodies, with exact truth."""
