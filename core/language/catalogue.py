"""The languages that there are: English, and one for each ``data/<code>.po``."""

import locale
import os
from functools import cache
from pathlib import Path

ENGLISH = "en"
FOLDER = Path(__file__).parent / "data"


@cache
def languages() -> tuple[str, ...]:
    """Return the languages' two-letter codes, English first."""
    return ENGLISH, *sorted(path.stem for path in FOLDER.glob("??.po"))


def system_language() -> str:
    """Return the language that the user's system is set to if we have it, and otherwise English."""
    chosen = next(filter(None, map(os.environ.get, ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))), None)
    # Windows sets none of those, and names its locale as in Korean_Korea.
    code = locale.normalize((chosen or locale.getlocale()[0] or ENGLISH).partition("_")[0])[:2]
    return code if code in languages() else ENGLISH


@cache
def phrases(lang: str) -> dict[tuple[str | None, str], str]:
    """Return a language's phrase for each context and English phrase."""
    if lang == ENGLISH:
        return {}
    from babel.messages.pofile import read_po

    with (FOLDER / f"{lang}.po").open("rb") as file:
        return {(each.context, str(each.id)): str(each.string) for each in read_po(file) if each.id and each.string}
