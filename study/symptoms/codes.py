"""The random code on a questionnaire. Its last letter is a check on the others, so a slip in typing it shows."""

import re
import secrets

_LETTERS, _DIGITS = "ACDFHJKMNPRTWXY", "234679"
"""None of them is mistaken for another in handwriting, and no code reads as a number or a date."""
_PLACES, _WEIGHTS = (_LETTERS, _DIGITS, _LETTERS, _LETTERS, _DIGITS, _LETTERS), (1, 2, 4, 8, 7, 11)
"""No weight shares a factor with the number of letters, so any one wrong character changes the check."""


def new_codes(count: int) -> list[str]:
    """Return distinct codes in order. They are long enough that two batches hardly ever share one."""
    starts: set[str] = set()
    while len(starts) < count:
        starts.add("".join(map(secrets.choice, _PLACES)))
    return [start + _check(start) for start in sorted(starts)]


def is_mistyped(code: str) -> bool:
    """Return whether a code has the form of ours and cannot be one. A site may also use codes of its own."""
    if not re.fullmatch(r"[A-Z]\d[A-Z]{2}\d[A-Z]{2}", code := code.upper()):
        return False
    return any(each not in place for each, place in zip(code, _PLACES, strict=False)) or code[-1] != _check(code[:-1])


def _check(start: str) -> str:
    total = sum(weight * place.index(each) for each, place, weight in zip(start, _PLACES, _WEIGHTS, strict=True))
    return _LETTERS[total % len(_LETTERS)]
