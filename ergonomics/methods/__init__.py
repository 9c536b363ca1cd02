"""The scoring methods, one to a module, and the registry that lists them."""
