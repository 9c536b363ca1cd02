"""Writing and reading a result's folder."""
