"""One description of a document, and its three forms: HTML, PDF and Word."""
