"""Recorded work, done again by the digital human after a change."""
