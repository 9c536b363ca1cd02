"""What a PDF's writer must know of Unicode: which characters have ink, belong together, and run from the right."""

import re
import unicodedata

SPACES = " \n\xa0"
JOINERS = r"\u200c\u200d\u180b-\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef"
"""For a pattern, with the variation selectors. They have no ink, and choose the forms of the letters beside them."""
_UNSEEN = re.compile(r"[\xad\u034f\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u206f\ufeff\U000e0000-\U000e007f]")
"""Marks of direction and of where a line may break, and tags."""
_OTHER_SPACES = re.compile(rf"[^\S{SPACES}]|[\u2800\u3164\uffa0]")
"""With the blanks of Braille and Hangul."""


def plain(text: str) -> str:
    """Return text with its accents composed, with no space but ``SPACES``, and without invisible marks."""
    return unicodedata.normalize("NFC", _OTHER_SPACES.sub(" ", _UNSEEN.sub("", text)))


def inked(text: str) -> str:
    """Return the characters that a font must be able to draw."""
    return re.sub(f"[{JOINERS}{SPACES}]", "", text)


def letters_with_marks(text: str) -> list[str]:
    """Divide text so that each combining mark and each joiner stays with the letter before it."""
    letters: list[str] = []
    for each in text:
        follows = unicodedata.category(each).startswith("M") or each in "\u200c\u200d"
        if follows and letters and letters[-1] not in SPACES:
            letters[-1] += each
        else:
            letters.append(each)
    return letters


def is_right_to_left(text: str) -> bool:
    """Whether text has letters of a script such as Arabic. Its digits run from the left."""
    return any(unicodedata.bidirectional(each) in ("R", "AL") for each in text)
