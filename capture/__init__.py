"""Depth frames from cameras and files."""
