"""The Ovako Working Posture Analysing System (Karhu et al. 1977)."""

import math
from dataclasses import dataclass

import numpy as np

from ...core.errors import InputError
from ..settings import DEFAULT_SETTINGS, ScoreSettings
from ..worksheet import Score, Worksheet, digits, look_up, point, turned_points

CATEGORIES = digits(
    """
    111 111 111 222 222 111 111
    111 111 111 222 222 111 111
    111 111 111 223 223 111 112
    223 223 223 333 333 222 233
    223 223 233 344 344 334 234
    334 223 333 344 444 444 234
    111 111 112 333 444 111 111
    223 111 112 444 444 333 111
    223 111 233 444 444 444 111
    233 223 223 444 444 444 234
    334 234 334 444 444 444 234
    444 234 334 444 444 444 234
    """,
    *(4, 3, 7, 3),
)
"""Back, arms, legs, load."""
SHARE_CATEGORIES = {
    "back": digits("1111111111 1112222233 1122233333 1223333444", 4, 10),
    "arms": digits("1111111111 1112222233 1122222333", 3, 10),
    "legs": digits("1111111112 1111111122 1112222233 1223333444 1223333444 1122233333 1111111122", 7, 10),
}
"""By code, and by tenth of the working time."""


@dataclass(frozen=True, eq=False)
class Owas:
    back: Score
    arms: Score
    legs: Score
    load: Score
    category: Score

    @property
    def code(self) -> Score:
        """The four digits as one number."""
        return (
            np.multiply(self.back, 1000, dtype=np.int16)
            + np.multiply(self.arms, 100, dtype=np.int16)
            + 10 * self.legs
            + self.load
        )


def owas_from_codes(*, back: Score, arms: Score, legs: Score, load: Score = 1) -> Owas:
    return Owas(back, arms, legs, load, look_up(CATEGORIES, back=back, arms=arms, legs=legs, load=load))


def owas(sheet: Worksheet, settings: ScoreSettings = DEFAULT_SETTINGS) -> Owas:
    """Code a posture from angles and conditions."""
    bent = point(np.abs(sheet.trunk_flexion_deg) > settings.owas_bent_deg)
    standing = 2 + point(sheet.one_foot) + 2 * point(np.greater(sheet.knee_flexion_deg, settings.owas_knee_deg))
    return owas_from_codes(
        back=1 + bent + 2 * turned_points(sheet, settings, each=False)[1],
        arms=1 + sheet.arms_above_shoulder,
        legs=np.where(sheet.seated, 1, np.where(sheet.kneeling, 6, np.where(sheet.walking, 7, standing)))[()],
        load=1 + point(np.greater_equal(sheet.load_kg, 10)) + point(np.greater(sheet.load_kg, 20)),
    )


def owas_share_category(part: str, code: int, share: float, settings: ScoreSettings = DEFAULT_SETTINGS) -> int:
    """Return the action category for keeping the back, arms or legs in one code for a share (0 to 1) of the time."""
    if part not in SHARE_CATEGORIES or not 0 <= share <= 1:
        raise InputError(f"OWAS rates a share from 0 to 1 of: {', '.join(SHARE_CATEGORIES)}.")
    tenths = (math.floor if settings.owas_share_rounds_down else math.ceil)(round(10 * share, 9))
    return int(look_up(SHARE_CATEGORIES[part], code=code, share=max(tenths, 1)))
