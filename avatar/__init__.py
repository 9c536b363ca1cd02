"""Skin weights for any character or scan, and avatars that follow a captured pose."""

METHODS = ("network", "geodesic")
"""The default comes first."""
