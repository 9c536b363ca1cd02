"""Cameras, through their drivers."""
