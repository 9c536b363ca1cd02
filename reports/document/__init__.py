"""What documents and their tables are made of, and the writers for HTML, PDF, Word and Excel."""
