"""A result for people to read: HTML and workbooks."""
