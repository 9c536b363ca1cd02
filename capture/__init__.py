"""Depth frames from cameras and files, and the scene in them."""
