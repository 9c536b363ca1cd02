"""The window that watches a camera."""
