"""Other values that the angles may truly have had: a few fixed draws from their errors, the same in every frame."""

from typing import Any

import numpy as np

from ..core.arrays import Bools, Floats
from .angles import Angles

DRAWS = 12
GUESSED = {"deg": 40.0, "m": 0.15}
"""The half width of a measure that rests on a template, in a motion that has no errors of its own."""
_ARMS = [2, 3]
_PARTS: dict[str, int | list[int]] = {"neck": 0, "trunk": 1, "knee": [4, 4]}
"""The rows of ``ObservedWork.marked`` that a measure rests on, by its first word; the rest are of the arms."""
_ERRS_WITH = {"upper_arm_elevation_deg": "upper_arm_deg", "hand_height_m": "upper_arm_deg"}


def _latin_hypercube() -> dict[str, Floats]:
    """In half widths of a Laplace distribution, whose long tails are like the tracker's."""
    shares, rng = (np.arange(DRAWS) + 0.5) / DRAWS * 2 - 1, np.random.default_rng(2)
    quantiles = (np.sign(shares) * np.log10(1 / (1 - np.abs(shares)))).astype(np.float32)
    own = {name: rng.permutation(quantiles)[:, None, None] for name in (*Angles.__annotations__, "mass")}
    return {name: own[_ERRS_WITH.get(name, name)] for name in own}


_HYPERCUBE = _latin_hypercube()
MASS_DRAWS = _HYPERCUBE.pop("mass")
"""(DRAWS, 1, 1) of the body's mass."""


def half_width(errors: Angles, marked: Bools, name: str, frames: Any, *, guesses_only: bool = False) -> Floats:
    """Return a measure's error at some frames, with no NaN. With ``guesses_only``, what was seen has none."""
    guessed = marked[:, frames][_PARTS.get(name.partition("_")[0], _ARMS)]
    known = getattr(errors, name)[..., frames]
    widths = np.where(np.isnan(known), guessed * np.float32(GUESSED[name.rpartition("_")[2]]), known)
    return np.asarray(widths * guessed if guesses_only else widths)


def drawn_shifts(errors: Angles, marked: Bools, frames: slice, *, guesses_only: bool = False) -> Angles:
    """Return (DRAWS, 1 or 2, frames) amounts to add. Both sides get the same draw, so a mirror changes nothing."""
    widths = {name: half_width(errors, marked, name, frames, guesses_only=guesses_only) for name in _HYPERCUBE}
    return Angles(**{name: _HYPERCUBE[name] * np.atleast_2d(widths[name]) for name in widths})
