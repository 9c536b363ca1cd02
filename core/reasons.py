"""Quoting what a parser or a driver raised, inside a message of our own."""

from .language import Text


def reason_of(error: object, limit: int | None = None) -> str:
    """Return the words of an error. Ours stay translatable; a library's are cut to ``limit`` letters, if given."""
    if isinstance(error, Exception) and len(error.args) == 1 and isinstance(error.args[0], Text):
        return error.args[0]
    return error if isinstance(error, Text) else str(error).strip()[:limit]
