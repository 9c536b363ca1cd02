"""Checking the floor, the mounting and the scale against the people in view."""
