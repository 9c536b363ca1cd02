"""Rapid Entire Body Assessment (Hignett and McAtamney 2000)."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ...core.language import _, in_context
from ..actions.kinds import HANDLING, LEAST_LOAD_KG
from ..actions.segment import Segment
from ..settings import DEFAULT_SETTINGS, ScoreSettings
from ..work import ObservedWork
from ..worksheet import (
    Score,
    Worksheet,
    band,
    digits,
    look_up,
    lower_arm_score,
    neck_band,
    point,
    require_score,
    turned_points,
    upper_arm_score,
)
from .entry import FrameMethod, ScoreLimit
from .points import Points, level_seconds, worksheet_columns

TABLE_A = digits(
    """
    1234 2345 2456 3567 4678
    1234 3456 4567 5678 6789
    3356 4567 5678 6789 7899
    """,
    *(3, 5, 4),
)
"""Neck, trunk, legs."""
TABLE_B = digits(
    """
    122 123
    123 234
    345 455
    455 567
    678 788
    788 899
    """,
    *(6, 2, 3),
)
"""Upper arm, lower arm, wrist."""
TABLE_C = digits(
    """
    111233456777
    122344566778
    233345677888
    344456788999
    444567889999
    66678899aaaa
    7778999aabbb
    8889aaaaabbb
    999aaabbbccc
    aaabbbbccccc
    bbbbcccccccc
    cccccccccccc
    """,
    *(12, 12),
)
"""Score A, score B."""
LEVEL_EDGES = (1, 3, 7, 10)
"""The highest score of action levels 0 to 3."""
_STATIC_S = 60
_REPEATS_PER_MIN = 4


@dataclass(frozen=True, eq=False)
class Reba:
    """The points of each step of the worksheet: integers, or arrays shaped as the values that were scored."""

    neck: Score
    trunk: Score
    legs: Score
    table_a: Score
    load: Score
    score_a: Score
    upper_arm: Score
    lower_arm: Score
    wrist: Score
    table_b: Score
    coupling: Score
    score_b: Score
    table_c: Score
    activity: Score
    final: Score

    @property
    def level(self) -> Score:
        """The action level, 0 to 4."""
        return reba_level(self.final)


def reba_level(final: Score) -> Score:
    """Return the action level of a final score, 0 to 4."""
    return band(final, LEVEL_EDGES, (0, 1, 2, 3, 4))[()]


def reba_from_scores(
    *, neck: Score, trunk: Score, legs: Score, upper_arm: Score, lower_arm: Score, wrist: Score,
    load: Score = 0, coupling: Score = 0, activity: Score = 0,
) -> Reba:  # fmt: skip
    """Work the tables from the points of each part, which start at 1, and what is added, from 0 to 3."""
    for name, score in (("load", load), ("coupling", coupling), ("activity", activity)):
        require_score(name, score, 0, 3)
    table_a = look_up(TABLE_A, neck=neck, trunk=trunk, legs=legs)
    table_b = look_up(TABLE_B, upper_arm=upper_arm, lower_arm=lower_arm, wrist=wrist)
    score_a, score_b = table_a + load, table_b + coupling
    table_c = look_up(TABLE_C, score_a=score_a, score_b=score_b)
    arm = (upper_arm, lower_arm, wrist, table_b, coupling, score_b)
    return Reba(neck, trunk, legs, table_a, load, score_a, *arm, table_c, activity, table_c + activity)


def reba(sheet: Worksheet, settings: ScoreSettings = DEFAULT_SETTINGS) -> Reba:
    """Score one side from angles and conditions."""
    neck_turned, trunk_turned = turned_points(sheet, settings, each=settings.reba_twist_and_bend_each)
    leaning = band(sheet.trunk_flexion_deg, (-20, 20, 60), (3, 2, 3, 4))
    trunk = np.where(np.abs(sheet.trunk_flexion_deg) <= settings.upright_deg, 1, leaning)
    knee = np.where(sheet.kneeling, 2, band(sheet.knee_flexion_deg, (30, 60), (0, 1, 2)))
    held = np.maximum(sheet.arm_held_s, sheet.body_held_s) > _STATIC_S
    repeated = np.maximum(sheet.arm_repeats_per_min, sheet.body_repeats_per_min) > _REPEATS_PER_MIN
    return reba_from_scores(
        neck=np.minimum(neck_band(sheet, (20,), (2, 1, 2), settings) + neck_turned, 3),
        trunk=np.minimum(trunk + trunk_turned, 5),
        legs=np.where(sheet.seated, 1, 1 + point(sheet.one_foot) + knee)[()],
        upper_arm=upper_arm_score(sheet, 20, settings),
        lower_arm=lower_arm_score(sheet),
        wrist=band(np.abs(sheet.wrist_deg), (15,), (1, 2)) + point(sheet.wrist_deviated | sheet.wrist_twisted),
        load=point(np.greater_equal(sheet.load_kg, 5)) + point(np.greater(sheet.load_kg, 10)) + point(sheet.shock),
        coupling=sheet.grip,
        activity=point(held) + point(repeated) + point(sheet.rapid_change),
    )


_ACTIONS = {
    0: _("Action level 0: no action"),
    1: _("Action level 1: action may be needed"),
    2: _("Action level 2: action needed"),
    3: _("Action level 3: action needed soon"),
    4: _("Action level 4: action needed now"),
}


def _decides(_work: ObservedWork, segment: Segment) -> bool:
    """It also takes a lift that the lifting equation was not made for, and a load that is not known."""
    demanding = segment.frequent or (segment.load_kg or 0) >= LEAST_LOAD_KG
    if segment.kind in HANDLING:
        return segment.load_kg is None or any(
            {*each.out_of_scope} & {"one_hand", "seated_or_kneeling"} for each in segment.lifts
        )
    return segment.kind in ("reach", "hold", "other") or (segment.kind == "transfer" and demanding)


_POINTS = Points("reba", reba, reba_from_scores, "final")
REBA = FrameMethod(
    key="reba",
    name="REBA",
    label="REBA",
    decides=_decides,
    score=_POINTS.scores,
    rework=_POINTS.rework,
    typed=lambda sheet, settings: reba(sheet, settings).final,
    risk=reba_level,
    meaning=lambda final: _ACTIONS[reba_level(final)],
    columns=partial(worksheet_columns, "reba"),
    summary=lambda work, scores: {"reba_level_seconds": level_seconds(work, scores.steps.level, range(5))},
    ranked={"reba": "value", "reba_highest": "highest"},
    steps={
        "neck": _("Neck"),
        "trunk": _("Trunk"),
        "legs": _("Legs"),
        "table_a": _("Table A"),
        "load": _("Load"),
        "score_a": _("Score A"),
        "upper_arm": in_context("worksheet", "Upper arm"),
        "lower_arm": _("Lower arm"),
        "wrist": _("Wrist"),
        "table_b": _("Table B"),
        "coupling": _("Coupling"),
        "score_b": _("Score B"),
        "table_c": _("Table C"),
        "activity": _("Activity"),
        "final": _("Final score"),
    },
    # The load alone makes REBA medium, so a lift is only to stay below high.
    limit=ScoreLimit(lifts=7.0, hand_work=3.0),
    guides=(4, 8, 11),
    top=15,
)
_UNLOADED = Points(
    "reba", lambda sheet, settings: reba(replace(sheet, load_kg=0.0), settings), reba_from_scores, "final"
)
REBA_POSTURE = replace(
    REBA,
    key="reba_posture",
    name=_("REBA without the load"),
    decides=lambda work, segment: segment.kind in HANDLING,
    score=_UNLOADED.scores,
    rework=_UNLOADED.rework,
    typed=None,
    listed=False,
    whole=False,
    columns=lambda scores: {"reba_posture": scores.value},
    summary=lambda work, scores: {},
    limit=ScoreLimit(),
)
"""The least risk of handling a load: no lift is rated below the same movement with empty hands."""
