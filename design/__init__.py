"""The same work, done another way: what-ifs, and the search for improvements."""
