"""Rapid Upper Limb Assessment (McAtamney and Corlett 1993)."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ...core.language import _, in_context
from ..settings import DEFAULT_SETTINGS, ScoreSettings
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
    12222333 22223333 23333344
    23333444 33333444 34444455
    33444455 34444455 44444555
    44444555 44444555 44455566
    55555667 56666777 66677778
    77777889 88888999 99999999
    """,
    *(6, 3, 4, 2),
)
"""Upper arm, lower arm, wrist, wrist twist."""
TABLE_B = digits(
    """
    13 23 34 55 66 77
    23 23 45 55 67 77
    33 34 45 56 67 77
    55 56 67 77 77 88
    77 77 78 88 88 88
    88 88 88 89 99 99
    """,
    *(6, 6, 2),
)
"""Neck, trunk, legs."""
TABLE_C = digits(
    """
    1233455
    2234455
    3334456
    3334566
    4445677
    4456677
    5566777
    5567777
    """,
    *(8, 7),
)
"""Arm total up to 8, body total up to 7."""
LEVEL_EDGES = (2, 4, 6)
"""The highest score of action levels 1 to 3."""
_REPEATS_PER_MIN = 4
_SQUAT_KNEE_DEG = 90


@dataclass(frozen=True, eq=False)
class Rula:
    """The points of each step of the worksheet: integers, or arrays shaped as the values that were scored."""

    upper_arm: Score
    lower_arm: Score
    wrist: Score
    wrist_twist: Score
    table_a: Score
    arm_muscle: Score
    arm_force: Score
    arm_total: Score
    neck: Score
    trunk: Score
    legs: Score
    table_b: Score
    body_muscle: Score
    body_force: Score
    body_total: Score
    final: Score

    @property
    def level(self) -> Score:
        """The action level, 1 to 4."""
        return rula_level(self.final)


def rula_level(final: Score) -> Score:
    """Return the action level of a final score, 1 to 4."""
    return band(final, LEVEL_EDGES, (1, 2, 3, 4))[()]


def rula_from_scores(
    *, upper_arm: Score, lower_arm: Score, wrist: Score, wrist_twist: Score, neck: Score, trunk: Score, legs: Score,
    muscle: Score = 0, force: Score = 0, body_muscle: Score = None, body_force: Score = None,
) -> Rula:  # fmt: skip
    """Work the tables. ``muscle`` and ``force`` count for the body too, unless it is given its own."""
    body_muscle = muscle if body_muscle is None else body_muscle
    body_force = force if body_force is None else body_force
    for used, pushed in ((muscle, force), (body_muscle, body_force)):
        require_score("muscle", used, 0, 1)
        require_score("force", pushed, 0, 3)
    table_a = look_up(TABLE_A, upper_arm=upper_arm, lower_arm=lower_arm, wrist=wrist, wrist_twist=wrist_twist)
    table_b = look_up(TABLE_B, neck=neck, trunk=trunk, legs=legs)
    arm_total, body_total = table_a + muscle + force, table_b + body_muscle + body_force
    final = look_up(TABLE_C, arm_total=np.minimum(arm_total, 8), body_total=np.minimum(body_total, 7))
    arm = (upper_arm, lower_arm, wrist, wrist_twist, table_a, muscle, force, arm_total)
    return Rula(*arm, neck, trunk, legs, table_b, body_muscle, body_force, body_total, final)


def rula(sheet: Worksheet, settings: ScoreSettings = DEFAULT_SETTINGS) -> Rula:
    """Score one side from angles and conditions."""
    neck_turned, trunk_turned = turned_points(sheet, settings, each=settings.rula_twist_and_bend_each)
    lean_deg = np.abs(sheet.trunk_flexion_deg)
    rested = np.logical_and(sheet.seated, sheet.trunk_supported) & np.less_equal(sheet.trunk_flexion_deg, 20)
    # The method has no band for leaning back; it gets the first band's score.
    trunk = np.where((lean_deg <= settings.upright_deg) | rested, 1, band(sheet.trunk_flexion_deg, (20, 60), (2, 3, 4)))
    squatting = np.greater(sheet.knee_flexion_deg, _SQUAT_KNEE_DEG)
    unbalanced = (squatting | sheet.one_foot | sheet.kneeling) & np.logical_not(sheet.seated)
    muscle, body_muscle = (
        np.greater(held_s, settings.rula_static_s) | np.greater_equal(per_min, _REPEATS_PER_MIN)
        for held_s, per_min in (
            (sheet.arm_held_s, sheet.arm_repeats_per_min),
            (sheet.body_held_s, sheet.body_repeats_per_min),
        )
    )
    wrist = band(np.abs(sheet.wrist_deg), (min(settings.wrist_neutral_deg, 15), 15), (1, 2, 3))
    return rula_from_scores(
        upper_arm=upper_arm_score(sheet, settings.rula_upper_arm_deg, settings),
        lower_arm=lower_arm_score(sheet) + point(sheet.forearm_across_or_out),
        wrist=wrist + point(sheet.wrist_deviated),
        wrist_twist=1 + point(sheet.wrist_twisted),
        neck=neck_band(sheet, (10, 20), (4, 1, 2, 3), settings) + neck_turned,
        trunk=trunk + trunk_turned,
        legs=1 + point(unbalanced),
        muscle=point(muscle)[()],
        force=_force(sheet, muscle, settings),
        body_muscle=point(body_muscle)[()],
        body_force=_force(sheet, body_muscle, settings),
    )


def _force(sheet: Worksheet, static_or_repeated: Score, settings: ScoreSettings) -> Score:
    loaded, heavy = np.greater_equal(sheet.load_kg, 2), np.greater(sheet.load_kg, 10)
    worse = (loaded & static_or_repeated) | (heavy & settings.rula_heavy_scores_3)
    return np.where(sheet.shock, 3, point(loaded) + point(heavy) + point(worse))[()]


_ACTIONS = {
    1: _("Action level 1: tolerable if brief"),
    2: _("Action level 2: look closer"),
    3: _("Action level 3: change soon"),
    4: _("Action level 4: change now"),
}
_POINTS = Points(
    "rula",
    rula,
    lambda arm_muscle, arm_force, **rest: rula_from_scores(muscle=arm_muscle, force=arm_force, **rest),
    "final",
)
RULA = FrameMethod(
    key="rula",
    name="RULA",
    label="RULA",
    decides=lambda work, segment: segment.is_like("hand_work"),
    score=_POINTS.scores,
    rework=_POINTS.rework,
    typed=lambda sheet, settings: rula(sheet, settings).final,
    risk=lambda final: rula_level(final) - 1,
    meaning=lambda final: _ACTIONS[rula_level(final)],
    columns=partial(worksheet_columns, "rula"),
    summary=lambda work, scores: {"rula_level_seconds": level_seconds(work, scores.steps.level, range(1, 5))},
    ranked={"rula": "value", "rula_highest": "highest"},
    steps={
        "upper_arm": in_context("worksheet", "Upper arm"),
        "lower_arm": _("Lower arm"),
        "wrist": _("Wrist"),
        "wrist_twist": _("Wrist twist"),
        "table_a": _("Table A"),
        "arm_muscle": _("Muscle use"),
        "arm_force": _("Force"),
        "arm_total": _("Arm and wrist"),
        "neck": _("Neck"),
        "trunk": _("Trunk"),
        "legs": _("Legs"),
        "table_b": _("Table B"),
        "body_muscle": _("Muscle use"),
        "body_force": _("Force"),
        "body_total": _("Neck, trunk, legs"),
        "final": _("Final score"),
    },
    limit=ScoreLimit(hand_work=4.0),
    guides=(3, 5, 7),
    top=7.3,
)
