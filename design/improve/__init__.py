"""Finding the changes that bring a risk down, for the worker and for others."""
