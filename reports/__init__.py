"""What a document says, and the writers for HTML, PDF, Word and Excel."""
