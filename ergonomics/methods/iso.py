"""Zones and holding times after ISO 11226. The figures are from secondary sources, so they only indicate."""

import math
from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.errors import InputError
from ..assessment import Assessment
from ..settings import DEFAULT_SETTINGS, ScoreSettings
from ..timing import before_gap, bridged, stretches
from ..worksheet import Flag, Score, Value, band

ZONES = ("acceptable", "time_limited", "not_recommended")
STATIC_S = 4.0
_EDGES_DEG = {"trunk": (20, 60), "head": (25, 85), "upper_arm": (20, 60), "trunk_turn": (10, 10)}
_FLICKER_S = 0.5


@dataclass(frozen=True)
class Hold:
    """Over four seconds on end outside the acceptable zone."""

    part: str
    start_s: float
    held_s: float
    angle_deg: float
    """The median."""
    limit_s: float
    """Zero where the posture is not recommended for any static hold."""
    marked: bool

    @property
    def too_long(self) -> bool:
        return self.held_s > self.limit_s


def iso_zone(part: str, angle_deg: Value, supported: Flag = False, settings: ScoreSettings = DEFAULT_SETTINGS) -> Score:
    """Return the index in ``ZONES`` of ``trunk``, ``head`` or ``upper_arm`` against gravity, or of ``trunk_turn``."""
    if part not in _EDGES_DEG:
        raise InputError(f"No part named {part!r}. Choose from: {', '.join(_EDGES_DEG)}.")
    if part in ("upper_arm", "trunk_turn"):
        angle_deg = np.abs(angle_deg)
    zone = band(angle_deg, _EDGES_DEG[part], (0, 1, 2))
    # Leaning back needs support. Its dead band is the neck's, as the head and the trunk both sway in standing.
    backward = np.less(angle_deg, -settings.neck_extension_deg)
    return np.where(supported, zone & 2, np.where(backward, np.int8(2), zone))[()]


def iso_holding_time_s(
    part: str, angle_deg: float, supported: bool = False, settings: ScoreSettings = DEFAULT_SETTINGS
) -> float:
    """Return the longest acceptable hold: infinite in the acceptable zone, zero where not recommended."""
    zone = iso_zone(part, angle_deg, supported, settings)
    if zone != 1:
        return 0.0 if zone else math.inf
    longest_s = {"trunk": 240, "head": 480, "upper_arm": settings.iso_upper_arm_hold_s}[part]
    return float(np.interp(abs(angle_deg), _EDGES_DEG[part], (longest_s, 60)))


def _signals(assessment: Assessment) -> dict[str, tuple[str, Floats, Flag, int]]:
    """By name: the standard's part, its angle, its support, and its row of ``Assessment.marked``."""
    angles, sheet = assessment.angles, assessment.worksheet
    arms = assessment.conditions.each(lambda row: row.support in ("arms", "both"))
    return {
        "trunk": ("trunk", angles.trunk_flexion_deg, sheet.trunk_supported, 1),
        "trunk_turn": (
            "trunk_turn",
            np.maximum(abs(angles.trunk_twist_deg), abs(angles.trunk_side_bend_deg)),
            False,
            1,
        ),
        "head": ("head", angles.trunk_flexion_deg + angles.neck_flexion_deg, False, 0),
        "left_arm": ("upper_arm", angles.upper_arm_elevation_deg[0], arms, 2),
        "right_arm": ("upper_arm", angles.upper_arm_elevation_deg[1], arms, 3),
    }


def iso_zones(assessment: Assessment) -> dict[str, Ints]:
    """Return each part's (frames,) zone; -1 where not scored."""
    return {
        name: np.where(assessment.scored, iso_zone(part, angle_deg, supported, assessment.settings), np.int8(-1))
        for name, (part, angle_deg, supported, _) in _signals(assessment).items()
    }


def iso_holds(assessment: Assessment) -> tuple[Hold, ...]:
    time_s, holds, zones = assessment.time_s, [], iso_zones(assessment)
    elapsed_s, gaps = np.append(0, np.cumsum(assessment.duration_s)), before_gap(time_s, assessment.duration_s)
    for name, (part, angle_deg, _, row) in _signals(assessment).items():
        strained = (zones[name] > 0) & np.logical_not(assessment.worksheet.walking & (part != "trunk"))
        runs = stretches(bridged(strained, time_s, _FLICKER_S) & assessment.scored, gaps)
        for start, stop in runs[elapsed_s[runs[:, 1]] - elapsed_s[runs[:, 0]] > STATIC_S + 1e-6]:
            median_deg = float(np.quantile(angle_deg[start:stop][strained[start:stop]], 0.5, method="nearest"))
            limit_s = iso_holding_time_s(part, median_deg, settings=assessment.settings)
            held_s, marked = (
                float(elapsed_s[stop] - elapsed_s[start]),
                bool(assessment.marked[row, start:stop].mean() > 0.5),
            )
            holds.append(Hold(name, float(time_s[start]), held_s, median_deg, limit_s, marked))
    return tuple(sorted(holds, key=lambda hold: hold.start_s))
