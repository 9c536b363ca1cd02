"""The window that reviews a result."""
