"""Which font prints each letter of a PDF. Every one of them is embedded."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import groupby
from pathlib import Path

from reportlab.pdfbase import pdfmetrics, ttfonts

from ...render.lettering import HANGUL_FONT
from .scripts import JOINERS, SPACES, is_right_to_left, letters_with_marks, plain

MAIN, _EUROPEAN, _OTHER = "NanumGothic", "NotoSansEuropean", "other"
_SHIPPED = {_EUROPEAN: Path(__file__).parents[1] / "data" / "NotoSans-European.ttf", MAIN: HANGUL_FONT}

Run = tuple[str, str]
"""A font's name in ReportLab, and characters to set in it."""


class Lettering:
    """The fonts of one document. Those that we ship come first, and then the system's.

    It raises ``UnavailableError`` at once if no font has a letter of the ``texts``.
    """

    def __init__(self, texts: Iterable[str]) -> None:
        self._runs: dict[str, list[Run]] = {}
        self._borrowed: dict[str, Run] = {}
        words = dict.fromkeys(word for text in dict.fromkeys(texts) for word in plain(text).split())
        _shipped_letters()
        if word_of := {piece: word for word in words for font, piece in _pieces(word) if font == _OTHER}:
            from .borrowed_font import borrowed_runs  # Slow to import, and most documents do without it.

            self._borrowed = borrowed_runs(word_of, [*_SHIPPED.values()])

    def runs(self, text: str) -> list[Run]:
        """Return any whole words of the document's texts, divided by font, from left to right."""
        if text not in self._runs:
            pieces = _left_to_right(_pieces(plain(text)))
            runs = (self._borrowed[piece] if font == _OTHER else (font, piece) for font, piece in pieces)
            self._runs[text] = [
                (font, "".join(piece for _font, piece in same)) for font, same in groupby(runs, lambda run: run[0])
            ]
        return self._runs[text]


@cache
def _shipped_letters() -> dict[str, frozenset[str]]:
    """Register our fonts with ReportLab, and return the letters of each."""
    fonts = [ttfonts.TTFont(name, str(path)) for name, path in _SHIPPED.items()]
    for font in fonts:
        pdfmetrics.registerFont(font)
    letters = {font.fontName: frozenset(map(chr, font.face.charToGlyph)) for font in fonts}
    return letters | {MAIN: letters[MAIN] - {"`"}}  # Nanum Gothic draws it as a blank, and Uzbek names have it.


def _pieces(text: str) -> list[Run]:
    """Divide text at its spaces and where its font changes. A word with one accent is all in the font that has it."""
    pieces, main = [], _shipped_letters()[MAIN]
    for font, letters in groupby(letters_with_marks(text), _font_of):
        piece = "".join(letters)
        piece = piece if font == _OTHER else re.sub(f"[{JOINERS}]", "", piece)
        pieces.append((MAIN if font is None or main.issuperset(piece) else font, piece))
    return pieces


@cache
def _font_of(letter: str) -> str | None:
    """Return None for a space. A letter with a mark is shaped like one that we lack, so that the mark is in place."""
    bare = re.sub(f"[{JOINERS}]", "", letter)
    if bare in ("", *SPACES):
        return None
    return next((name for name, letters in _shipped_letters().items() if bare in letters), _OTHER)


def _left_to_right(pieces: list[Run]) -> list[Run]:
    """Reverse the order of each stretch of right-to-left words."""
    kinds = "".join("R" if is_right_to_left(piece) else " " if piece == " " else "L" for _font, piece in pieces)
    ordered = [*pieces]
    for stretch in re.finditer("R( R)+", kinds):
        ordered[stretch.start() : stretch.end()] = reversed(pieces[stretch.start() : stretch.end()])
    return ordered
