"""The window of a study."""
