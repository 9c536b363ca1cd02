"""Keeping a note's template and values beside its English, so that it can still be translated when read back."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ...core.language import Text


def stored_phrases(notes: Iterable[str]) -> list[Any]:
    """Return, as values that JSON can hold, how each translatable note was made."""
    return [stored_text(note) for note in notes if isinstance(note, Text)]


def restored_notes(english: Iterable[str], phrases: Iterable[Any]) -> tuple[str, ...]:
    """Return each note as the stored phrase that spells it. One that has none stays in English."""
    texts = {}
    for phrase in phrases:
        try:
            text = restored_text(phrase)
        except (AttributeError, LookupError, TypeError, ValueError):
            continue  # Its template needs more of a value than JSON keeps.
        texts[str(text)] = text
    return tuple(texts.get(note, note) for note in english)


def stored_text(value: object) -> Any:
    """Return a phrase, or a value in one, as JSON can hold it."""
    if isinstance(value, Exception) and len(value.args) == 1 and isinstance(value.args[0], Text):
        value = value.args[0]
    if isinstance(value, Text):
        values = {name: stored_text(each) for name, each in value.values.items()}
        return {"template": value.template, "values": values, "context": value.context}
    value = value.item() if isinstance(value, np.generic) else value
    return value if isinstance(value, int | float) else str(value)


def restored_text(value: Any) -> Any:
    """Undo ``stored_text``."""
    if not isinstance(value, dict):
        return value
    return Text(
        value["template"], {name: restored_text(each) for name, each in value["values"].items()}, value["context"]
    )
