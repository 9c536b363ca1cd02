"""What we say to users, in their language. English stands in the code, and each other language is one gettext file."""

from .catalogue import ENGLISH, languages, system_language
from .text import Text, _, in_context, joined, require_language, translated

__all__ = [
    "ENGLISH", "Text", "_", "in_context", "joined", "languages", "require_language", "system_language", "translated",
]  # fmt: skip
