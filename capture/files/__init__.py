"""Recordings as files: a reader for each format, and the recorder."""
