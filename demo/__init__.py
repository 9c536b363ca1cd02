"""Simulated examples that need no camera: one work cycle, and a whole site's study."""
