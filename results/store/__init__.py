"""A result as a folder."""
