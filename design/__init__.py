"""The same work, done another way."""
