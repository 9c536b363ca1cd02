"""What an observer notes about one posture, and the steps that RULA and REBA share in scoring it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Bools, Floats
from ..core.errors import InputError
from ..core.language import _
from ..core.spill import LONG_FRAMES, release_pages
from .settings import ScoreSettings

Value: TypeAlias = float | Floats
Flag: TypeAlias = bool | Bools
Score: TypeAlias = Any
"""An integer for typed values; an array of them for arrays."""

GRIPS = ("good", "fair", "poor", "unacceptable")

_FORWARDS_SINE = 0.342
"""Of 20 degrees, within which RULA and REBA call an arm neither flexed nor extended."""
HEAVIEST_KG = 500
"""More is grams."""


@dataclass(frozen=True, eq=False)
class Worksheet:
    """One side of one posture; the defaults are neutral. Any value may be an array, and arrays broadcast.

    Flexion is positive and extension negative. The sign of a twist or a side bend does not matter.
    """

    trunk_flexion_deg: Value = 0.0
    trunk_side_bend_deg: Value = 0.0
    trunk_twist_deg: Value = 0.0
    neck_flexion_deg: Value = 0.0
    neck_side_bend_deg: Value = 0.0
    neck_twist_deg: Value = 0.0
    upper_arm_deg: Value = 0.0
    abduction_deg: Value = 0.0
    shoulder_raised: Flag = False
    elbow_flexion_deg: Value = 90.0
    forearm_across_or_out: Flag = False
    wrist_deg: Value = 0.0
    wrist_deviated: Flag = False
    wrist_twisted: Flag = False
    arms_above_shoulder: Score = 0
    """How many: 0, 1 or 2."""
    knee_flexion_deg: Value = 0.0
    """The more bent of the knees that bear the weight."""
    one_foot: Flag = False
    walking: Flag = False
    seated: Flag = False
    kneeling: Flag = False
    arm_supported: Flag = False
    """Also where the person leans over and the arm hangs."""
    trunk_supported: Flag = False
    load_kg: Value = 0.0
    shock: Flag = False
    grip: Score = 0
    """A name in ``GRIPS``, or its index."""
    arm_held_s: Value = 0.0
    body_held_s: Value = 0.0
    arm_repeats_per_min: Value = 0.0
    body_repeats_per_min: Value = 0.0
    rapid_change: Flag = False
    straighter_knee_deg: Value = 180.0
    """The other of them, if it is less bent: OWAS asks whether both are."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "grip", grip_index(self.grip))
        for name, value in vars(self).items():
            if not np.isfinite(value).all():
                raise InputError(_("{name} must be a finite number.", name=name))
            if np.size(value) >= LONG_FRAMES:
                release_pages()
        if np.any(np.less(self.load_kg, 0) | np.greater(self.load_kg, HEAVIEST_KG)):
            raise InputError(_("load_kg must be from 0 to {most}.", most=HEAVIEST_KG))


def grip_index(grip: Score) -> Score:
    """Return the index in ``GRIPS`` of a name; an index stays as it is."""
    if not isinstance(grip, str):
        return grip
    if grip.lower() not in GRIPS:
        raise InputError(_("No grip named {name!r}. Choose from: {known}.", name=grip, known=", ".join(GRIPS)))
    return GRIPS.index(grip.lower())


def point(flag: Any) -> NDArray[np.int8]:
    """Return 1 where the flag is set. Adding flags themselves would "or" them."""
    return np.asarray(flag, np.bool_).astype(np.int8)


def band(value: Value, edges: Sequence[float], scores: Sequence[int]) -> NDArray[np.int8]:
    """Return the score of the band that holds the value. A value on an edge belongs to the band below it."""
    return np.asarray(np.array(scores, np.int8)[sum(point(np.greater(value, edge)) for edge in edges)])


def digits(text: str, *shape: int) -> NDArray[np.int8]:
    """Return a table written with one digit a cell, last axis fastest; a, b and c are 10, 11 and 12."""
    return np.array([int(digit, 16) for digit in "".join(text.split())], np.int8).reshape(shape)


def require_score(name: str, score: Score, lowest: int, highest: int) -> None:
    """Refuse points that are not whole numbers within their range."""
    values = np.asarray(score)
    if values.dtype.kind not in "iu" or (values.size and not lowest <= values.min() <= values.max() <= highest):
        raise InputError(
            _(
                "The score for {name} must be a whole number from {lowest} to {highest}.",
                name=name,
                lowest=lowest,
                highest=highest,
            )
        )


def look_up(table: NDArray[np.int8], **scores: Score) -> Score:
    """Return the cell of scores that count from 1, given in the order of the table's axes."""
    for (name, score), size in zip(scores.items(), table.shape, strict=True):
        require_score(name, score, 1, size)
    return table[tuple(np.asarray(score) - 1 for score in scores.values())]


def upper_arm_score(sheet: Worksheet, neutral_deg: float, settings: ScoreSettings) -> Score:
    """Return 1 to 6. The arm scores 1 within ``neutral_deg`` of the trunk, either way."""
    raised = band(sheet.upper_arm_deg, (-neutral_deg, neutral_deg, 45, 90), (2, 1, 2, 3, 4))
    added = point(adds_abduction(sheet, settings)) + point(sheet.shoulder_raised)
    return np.maximum(raised + added - point(sheet.arm_supported), 1)


def adds_abduction(sheet: Worksheet, settings: ScoreSettings) -> Flag:
    """Return whether the upper arm gets the point for abduction.

    Its angle is taken in any plane, so an arm that is raised straight to the side is counted by that angle alone. The
    point is added only if the arm also points forwards or backwards. An angle that is smaller than the abduction can
    only be a typed flexion, and gets the point too.
    """
    raised, sideways = (np.sin(np.radians(each)) ** 2 for each in (sheet.upper_arm_deg, sheet.abduction_deg))
    forwards = np.abs(raised - sideways) > _FORWARDS_SINE**2
    return np.asarray(np.greater(sheet.abduction_deg, settings.abduction_deg) & forwards)


def lower_arm_score(sheet: Worksheet) -> Score:
    """Return 1 for an elbow bent over 60° and up to 100°, and otherwise 2."""
    return band(sheet.elbow_flexion_deg, (60, 100), (2, 1, 2))[()]


def neck_band(sheet: Worksheet, edges: Sequence[float], scores: Sequence[int], settings: ScoreSettings) -> Score:
    """Return the score of the neck's flexion; the first of ``scores`` is for extension beyond the dead band."""
    flexion_deg = sheet.neck_flexion_deg + (sheet.trunk_flexion_deg if settings.neck_against_gravity else 0.0)
    extended = np.less(flexion_deg, -settings.neck_extension_deg)
    return np.where(extended, np.int8(scores[0]), band(flexion_deg, edges, scores[1:]))


def turned_points(sheet: Worksheet, settings: ScoreSettings, *, each: bool) -> tuple[Score, Score]:
    """Return what twisting and side bending add to the neck, and to the trunk."""
    neck = point(np.abs(sheet.neck_twist_deg) > settings.neck_twist_deg)
    trunk = point(np.abs(sheet.trunk_twist_deg) > settings.trunk_twist_deg)
    combine = np.add if each else np.maximum
    return (
        combine(neck, point(np.abs(sheet.neck_side_bend_deg) > settings.neck_side_bend_deg)),
        combine(trunk, point(np.abs(sheet.trunk_side_bend_deg) > settings.trunk_side_bend_deg)),
    )
