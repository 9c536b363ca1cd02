"""The Ovako Working Posture Analysing System (Karhu et al. 1977)."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.arrays import Bools
from ...core.errors import InputError
from ...core.language import _, in_context, joined
from ..actions.kinds import IDLE
from ..actions.segment import frames_of_kinds
from ..settings import DEFAULT_SETTINGS, ScoreSettings
from ..work import ObservedWork, seconds_by
from ..worksheet import Score, Worksheet, band, digits, look_up, point, turned_points
from .entry import Columns, Finding, FrameMethod, FrameScores
from .points import Points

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
_NEUTRAL = {"back": (1,), "arms": (1,), "legs": (2, 1, 7)}
"""Upright; and standing, sitting or walking. The method rates those too when they fill the day, which we leave out."""


@dataclass(frozen=True, eq=False)
class Owas:
    """A posture's four codes and its action category, 1 to 4: integers, or (frames,) arrays."""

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
    """Look up the action category of codes that count from 1."""
    return Owas(back, arms, legs, load, look_up(CATEGORIES, back=back, arms=arms, legs=legs, load=load))


def owas(sheet: Worksheet, settings: ScoreSettings = DEFAULT_SETTINGS) -> Owas:
    """Code a posture from angles and conditions."""
    bent = point(np.abs(sheet.trunk_flexion_deg) > settings.owas_bent_deg)
    knees_bent = np.minimum(sheet.knee_flexion_deg, sheet.straighter_knee_deg) > settings.owas_knee_deg
    standing = 2 + point(sheet.one_foot) + 2 * point(knees_bent)
    return owas_from_codes(
        back=1 + bent + 2 * turned_points(sheet, settings, each=False)[1],
        arms=1 + sheet.arms_above_shoulder,
        legs=np.where(sheet.seated, 1, np.where(sheet.kneeling, 6, np.where(sheet.walking, 7, standing)))[()],
        load=1 + point(np.greater_equal(sheet.load_kg, 10)) + point(np.greater(sheet.load_kg, 20)),
    )


def owas_share_category(part: str, code: int, share: float, settings: ScoreSettings = DEFAULT_SETTINGS) -> int:
    """Return the action category for keeping the back, arms or legs in one code for a share (0 to 1) of the time."""
    if part not in SHARE_CATEGORIES or not 0 <= share <= 1:
        raise InputError(_("OWAS rates a share from 0 to 1 of: {parts}.", parts=", ".join(SHARE_CATEGORIES)))
    tenths = (math.floor if settings.owas_share_rounds_down else math.ceil)(round(10 * share, 9))
    return int(look_up(SHARE_CATEGORIES[part], code=code, share=max(tenths, 1)))


def owas_shares(work: ObservedWork, codes: Owas) -> list[dict[str, Any]]:
    """Return each code of back, arms and legs that was seen, with its share of the time and that share's category.

    Walking and rest count towards the whole, and have the neutral code. A neutral code has category 1 at any share.
    """
    shares, working = [], _working(work)
    for part, table in SHARE_CATEGORIES.items():
        own = getattr(codes, part)
        counted = np.where(working | np.isin(own, _NEUTRAL[part]), own, _NEUTRAL[part][0])
        seconds = seconds_by(work, counted, len(table) + 1)
        for code in np.flatnonzero(seconds).tolist():
            share = float(seconds[code] / seconds.sum())
            category = 1 if code in _NEUTRAL[part] else owas_share_category(part, code, share, work.settings)
            shares.append({"part": part, "code": code, "share": share, "category": category})
    return shares


def _working(work: ObservedWork) -> Bools:
    """Return the frames of actions other than walking and rest, unless they are dismissed."""
    return work.scored & ~frames_of_kinds(work.segments, len(work.time_s), *IDLE) & ~work.conditions.dismissed


def _risk(category: Score) -> Score:
    return band(category, (1, 2, 3), (0, 2, 3, 4))[()]


def _of_recording(work: ObservedWork, codes: Owas) -> Finding:
    """A part that was hidden for most of the work sets no risk."""
    working_s = work.exposure_s * _working(work)
    if working_s.sum() < max(work.settings.owas_least_s, 1e-6):
        too_short = _(
            "OWAS's shares of time count only after {minutes:g} minutes of work",
            minutes=work.settings.owas_least_s / 60,
        )
        return Finding(risk=None, assessed=False, meaning=too_short)
    hidden = {"back": work.marked[1], "arms": work.marked[2] & work.marked[3], "legs": work.marked[4]}
    seen = [each for each in owas_shares(work, codes) if working_s @ hidden[each["part"]] < working_s.sum() / 2]
    worst: dict[str, Any] = max(seen, key=lambda each: (each["category"], each["share"]), default={"category": 1})
    meaning: str = _ACTIONS[worst["category"]]
    if worst["category"] > 1:
        posture = _SHARES_OF[worst["part"]](posture=CODE_LABELS[worst["part"]][worst["code"]], share=worst["share"])
        meaning = joined(". ", (meaning, posture))
    return Finding(risk=int(_risk(worst["category"])), meaning=meaning, value=worst["category"])


def _columns(scores: FrameScores) -> Columns:
    named = {"code": scores.steps.code, **vars(scores.steps)}
    named |= {f"category_{name}": values for name, values in scores.ranges.items() if name != "lowest"}
    return {f"owas_{name}": values for name, values in named.items()}


CODE_LABELS = {
    "back": {
        1: in_context("OWAS", "straight"),
        2: _("bent"),
        3: _("twisted or side-bent"),
        4: _("bent and twisted"),
    },
    "arms": {
        1: _("both below the shoulder"),
        2: _("one at or above the shoulder"),
        3: _("both at or above the shoulder"),
    },
    "legs": {
        1: _("seated"),
        2: _("on two straight legs"),
        3: _("on one straight leg"),
        4: _("on two bent knees"),
        5: _("on one bent knee"),
        6: _("kneeling"),
        7: _("walking"),
    },
    "load": {
        1: _("under 10 kg"),
        2: _("10 to 20 kg"),
        3: _("over 20 kg"),
    },
}
_SHARES_OF = {
    "back": _("The back is {posture} for {share:.0%} of the time"),
    "arms": _("The arms are {posture} for {share:.0%} of the time"),
    "legs": _("The worker is {posture} for {share:.0%} of the time"),
}
_ACTIONS = {
    1: _("Category 1: no action"),
    2: _("Category 2: act in the near future"),
    3: _("Category 3: act as soon as possible"),
    4: _("Category 4: act now"),
}
_POINTS = Points("owas", owas, owas_from_codes, "category")
OWAS = FrameMethod(
    key="owas",
    name="OWAS",
    label="OWAS",
    score=_POINTS.scores,
    rework=_POINTS.rework,
    typed=lambda sheet, settings: owas(sheet, settings).category,
    risk=_risk,
    of_recording=_of_recording,
    meaning=lambda category: _ACTIONS[category],
    columns=_columns,
    breaks_ties=False,  # Four categories are too coarse.
    summary=lambda work, scores: {"owas_shares": owas_shares(work, scores.steps)},
)
