"""Filling the worksheet of every frame from what the camera measured."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.arrays import Bools, Floats
from ..core.spill import releasing
from .angles import Angles, Geometry
from .settings import ScoreSettings
from .support import Support
from .timing import held_and_repeated, speed
from .worksheet import Worksheet, point

_HANGING_DEG = 25.0
_LEANING_DEG = 20.0
_SPEED_OVER_S = 0.5
_BEARS_WITHIN_M = 0.08
"""A foot bears weight while its ankle is no higher than this above the other."""
_LEG_M_PER_DEG = 0.003
"""How far a leg's joints are off for each degree that its knee is."""
_SCORED = [name for name in Angles.__annotations__ if name in vars(Worksheet()) and name != "knee_flexion_deg"]


@dataclass(frozen=True, eq=False)
class Observation:
    """All that the camera gives to the worksheet. Arrays are (frames,), or (2, frames) for left and right."""

    angles: Angles
    geometry: Geometry
    support: Support
    walking: Bools
    trunk_deg_per_s: Floats
    arms_rested: Bools
    """As the task states."""
    settings: ScoreSettings

    def values(self, frames: slice = slice(None), shifts: Angles | None = None) -> dict[str, Any]:
        """Return ``Worksheet`` values, for the measures as they are or with each of some draws added."""
        geometry, settings, walking = self.geometry, self.settings, self.walking[frames]

        def shift(name: str) -> Any:
            return getattr(shifts, name) if shifts else np.float32(0)

        def measure(name: str) -> Any:
            values = np.nan_to_num(getattr(self.angles, name)[..., frames])
            return (np.abs(values) if shifts and name.endswith(("twist_deg", "bend_deg")) else values) + shift(name)

        over_sides: dict[str, Any] = {"axis": -2, "keepdims": bool(shifts)}
        legs_m = _LEG_M_PER_DEG * shifts.knee_flexion_deg.mean(**over_sides) if shifts else 0
        seated = self.support.seated_margin_m[frames] - legs_m > 0
        kneeling = ~seated & (self.support.kneeling_margin_m[frames] + legs_m > 0)
        raised_m = geometry.ankle_height_m[:, frames] - geometry.ankle_height_m[:, frames].min(0)
        knees_deg, bears = measure("knee_flexion_deg"), ~(raised_m > _BEARS_WITHIN_M)
        straighter_deg = np.where(bears | walking, knees_deg, np.float32(180)).min(**over_sides)
        # A walker's knees bend in turn, under little weight.
        bearing_deg = np.where(walking, straighter_deg, (knees_deg * bears).max(**over_sides))
        measured, side_cm = {name: measure(name) for name in _SCORED}, 100 * measure("wrist_side_m")
        over_m = np.maximum(geometry.elbow_over_shoulder_m[:, frames], geometry.wrist_over_shoulder_m[:, frames])
        above = np.where(
            self.support.lying[frames], measured["upper_arm_deg"] >= 90, over_m + shift("hand_height_m") >= 0
        )
        hanging = (measured["trunk_flexion_deg"] > _LEANING_DEG) & (measure("upper_arm_elevation_deg") < _HANGING_DEG)
        trunk_deg_per_s = self.trunk_deg_per_s[frames] + shift("trunk_flexion_deg") / _SPEED_OVER_S
        return measured | {
            "knee_flexion_deg": bearing_deg,
            "straighter_knee_deg": straighter_deg,
            "shoulder_raised": 100 * measure("shoulder_raise_m") > settings.shoulder_raise_cm,
            "forearm_across_or_out": (side_cm < -settings.across_midline_cm) | (side_cm > settings.out_to_side_cm),
            "arms_above_shoulder": point(above).sum(dtype=np.int8, **over_sides),
            "one_foot": ~seated & ~kneeling & ~walking & (raised_m.max(0) + legs_m > settings.foot_raised_cm / 100),
            "walking": walking,
            "seated": seated,
            "kneeling": kneeling,
            "arm_supported": hanging | self.arms_rested[frames],
            "rapid_change": trunk_deg_per_s > settings.rapid_deg_per_s,
        }


def observation_of(
    time_s: Floats, angles: Angles, geometry: Geometry, support: Support, arms_rested: Bools, settings: ScoreSettings
) -> Observation:
    """Add what only time can tell: walking, and how fast the trunk tips."""
    moving = speed(time_s, geometry.ground_m.T, _SPEED_OVER_S) > settings.walking_m_per_s
    # The hips also travel when a person bends or squats, but then they sink or the trunk tips.
    trunk_speed = speed(time_s, angles.trunk_flexion_deg[:, None], _SPEED_OVER_S)
    walking = ~support.seated & ~support.kneeling & moving & (angles.knee_flexion_deg.min(0) < 45) & (trunk_speed < 45)
    return Observation(angles, geometry, support, walking, trunk_speed, arms_rested, settings)


def muscle_use(time_s: Floats, seen: Observation, excluded: Bools) -> dict[str, Any]:
    """Return the ``Worksheet``'s holds and repetition.

    A part is held while its first angle keeps still, and repeats as often as its busiest angle.
    """
    angles, settings, working, values = seen.angles, seen.settings, ~seen.walking, {}
    since_excluded_s = time_s - np.maximum.accumulate(np.where(excluded, time_s, -np.inf))
    parts = {
        "arm": [angles.upper_arm_deg, angles.elbow_flexion_deg],
        "body": [angles.trunk_flexion_deg, angles.neck_flexion_deg],
    }
    for part, signals in parts.items():
        held_s, per_min = np.zeros_like(signals[0]), np.zeros_like(signals[0])
        for side in np.ndindex(signals[0].shape[:-1]):
            for angle_deg in releasing(reversed(signals)):
                held_s[side], count = held_and_repeated(
                    time_s, angle_deg[side], working & ~excluded, settings.still_within_deg, settings.movement_deg
                )
                per_min[side] = np.maximum(per_min[side], count)
        values[f"{part}_held_s"] = np.minimum(held_s, since_excluded_s, dtype=np.float32) * working
        values[f"{part}_repeats_per_min"] = per_min * working
    return values
