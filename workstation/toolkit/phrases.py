"""The window's words. English stands in the code, and ``data/korean.json`` gives the Korean for each phrase."""

import json
from functools import cache
from pathlib import Path

from ...results.words import Words


@cache
def korean() -> dict[str, str]:
    return dict(json.loads((Path(__file__).parents[1] / "data" / "korean.json").read_bytes()))


def translated(phrase: str, words: Words, /, **values: object) -> str:
    return (korean()[phrase] if words.lang == "ko" else phrase).format(**values)
