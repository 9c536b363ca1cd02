"""The scoring methods, one to a module."""
