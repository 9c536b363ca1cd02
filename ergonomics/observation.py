"""Filling the worksheet of every frame from what the camera measured."""

import numpy as np

from ..core.arrays import Bools, Floats
from ..core.motion import Motion
from .angles import Angles, Geometry
from .settings import ScoreSettings
from .timing import held_and_repeated, speed
from .worksheet import Worksheet, point

_KNEE_ON_FLOOR_M = 0.16
"""The knee's centre is 6 cm up when kneeling, and over 20 cm in the deepest squat."""
_HANGING_DEG = 25.0
_LEANING_DEG = 20.0
_SPEED_OVER_S = 0.5


def observed(motion: Motion, angles: Angles, geometry: Geometry, scored: Bools, settings: ScoreSettings) -> Worksheet:
    """Return (frames,) or (2, frames) values, neutral in all that a camera cannot see."""
    lying = motion.posture == "lie"
    seated = lying | (motion.posture == "sit")
    kneeling = ~seated & (
        (geometry.knee_height_m.min(0) < _KNEE_ON_FLOOR_M) | np.isin(motion.posture, ("kneel", "crawl"))
    )
    on_feet = ~seated & ~kneeling
    moving = speed(motion.time_s, geometry.ground_m.T, _SPEED_OVER_S) > settings.walking_m_per_s
    # The hips also travel when a person bends or squats, but then they sink or the trunk tips.
    trunk_speed = speed(motion.time_s, angles.trunk_flexion_deg[:, None], _SPEED_OVER_S)
    walking = on_feet & moving & (angles.knee_flexion_deg.min(0) < 45) & (trunk_speed < 45)
    one_foot = on_feet & ~walking & (np.ptp(geometry.ankle_height_m, axis=0) > settings.foot_raised_cm / 100)
    above = np.maximum(geometry.elbow_over_shoulder_m, geometry.wrist_over_shoulder_m) >= 0
    side_cm = 100 * angles.wrist_side_m
    arm_s, arm_per_min = _over_time(
        motion, [angles.upper_arm_deg, angles.elbow_flexion_deg], scored, ~walking, settings
    )
    body_s, body_per_min = _over_time(
        motion, [angles.trunk_flexion_deg, angles.neck_flexion_deg], scored, ~walking, settings
    )
    measured = {
        name: np.nan_to_num(values) if not scored.all() else values
        for name, values in vars(angles).items()
        if name in vars(Worksheet()) and name != "knee_flexion_deg"
    }
    return Worksheet(
        **measured,
        knee_flexion_deg=np.nan_to_num(angles.knee_flexion_deg.min(0)),
        shoulder_raised=100 * angles.shoulder_raise_m > settings.shoulder_raise_cm,
        forearm_across_or_out=(side_cm < -settings.across_midline_cm) | (side_cm > settings.out_to_side_cm),
        arms_above_shoulder=point(np.where(lying, angles.upper_arm_deg >= 90, above)).sum(0, dtype=np.int8),
        one_foot=one_foot,
        walking=walking,
        seated=seated,
        kneeling=kneeling,
        arm_supported=(angles.trunk_flexion_deg > _LEANING_DEG) & (angles.upper_arm_elevation_deg < _HANGING_DEG),
        arm_held_s=np.where(walking, np.float32(0), arm_s),
        body_held_s=np.where(walking, np.float32(0), body_s),
        arm_repeats_per_min=np.where(walking, np.float32(0), arm_per_min),
        body_repeats_per_min=np.where(walking, np.float32(0), body_per_min),
        rapid_change=trunk_speed > settings.rapid_deg_per_s,
    )


def _over_time(
    motion: Motion, signals: list[Floats], scored: Bools, working: Bools, settings: ScoreSettings
) -> tuple[Floats, Floats]:
    """A part is held while its first angle keeps still, and repeats as often as its busiest angle."""
    held_s, per_min = np.zeros_like(signals[0]), np.zeros_like(signals[0])
    for side in np.ndindex(signals[0].shape[:-1]):
        for angle_deg in reversed(signals):
            held_s[side], count = held_and_repeated(
                motion.time_s,
                np.where(scored, angle_deg[side], np.nan),
                working,
                settings.still_within_deg,
                settings.movement_deg,
            )
            per_min[side] = np.maximum(per_min[side], count)
    return held_s, per_min
