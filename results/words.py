"""The report's words and number forms, in English and Korean."""

import json
from functools import cache
from pathlib import Path

from ..core.errors import InputError
from .wording import clock as clock

LANGUAGES = ("en", "ko")
DATA = Path(__file__).parent / "data"


def require_language(lang: str) -> None:
    if lang not in LANGUAGES:
        raise InputError(f"No language named {lang!r}. Choose from: {', '.join(LANGUAGES)}.")


@cache
def _phrases() -> dict[str, list[str]]:
    return dict(json.loads((DATA / "words.json").read_bytes()))


class Words:
    def __init__(self, lang: str) -> None:
        require_language(lang)
        self.lang = lang

    def __call__(self, key: str, **values: object) -> str:
        return _phrases()[key][LANGUAGES.index(self.lang)].format(**values)

    def posture(self, name: str) -> str:
        """A posture of the user's own keeps its name."""
        return self(f"posture.{name}") if f"posture.{name}" in _phrases() else name

    def duration(self, seconds: float) -> str:
        if seconds < 59.95:
            return self("unit.s", s=f"{seconds:.1f}")
        minutes, rest = divmod(round(seconds), 60)
        return self("unit.min", m=minutes, s=rest) if minutes < 60 else self("unit.h", h=minutes // 60, m=minutes % 60)
