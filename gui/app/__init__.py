"""The application: its first page, and the way from there to every other."""
