"""Static strength of the joints, and the share of women and of men who have enough of it.

Each joint's mean strength is a setting, at the angle where it is greatest or was measured. The way that it changes with
the angle is Chaffin's for the arms, and that of Anderson and others (2007) for the legs.
"""

from collections.abc import Mapping

import numpy as np
from scipy.special import ndtr

from ...body.aiming import unit
from ...core.arrays import Floats
from ...core.errors import InputError
from ...core.joints import Joint as J
from ...core.language import _
from ...core.units import GRAVITY_M_S2
from ..angles import ELBOWS, HIPS, KNEES, SHOULDERS, WRISTS, Angles, dot
from ..settings import ScoreSettings
from .back import BENDING, muscle_force_n, on_the_disc
from .linkage import JOINTS, Linkage, Loads

PEOPLE = {"female": ("women", 61.9, 1.62), "male": ("men", 73.0, 1.75)}
"""Those whose strength is compared: the settings' word for them, their mass in kg and their stature in metres."""
STRAINED = (*JOINTS, "left_grip", "right_grip")
"""All that has a strength."""
STRAINED_LABELS = dict(zip(STRAINED, (
    _("Back"), _("Left shoulder"), _("Right shoulder"), _("Left elbow"), _("Right elbow"), _("Left hip"),
    _("Right hip"), _("Left knee"), _("Right knee"), _("Left grip"), _("Right grip"),
), strict=True))  # fmt: skip
ARMS = [1, 2, 3, 4, 9, 10]
"""The rows of ``STRAINED`` for the shoulders, the elbows and the grips."""
LEGS = slice(5, 9)
DAY_HOURS = 7.0
"""The working time that Potvin's equation is for."""
_LONGEST_DUTY = 0.9
"""The equation falls to zero for work with no pause. It is not followed past this."""
_LEG_CURVES = {
    "hip_extension": (0.83, 1.09),
    "hip_flexion": (0.69, -0.28),
    "knee_extension": (1.22, 1.2),
    "knee_flexion": (0.87, 0.58),
}
"""Strength falls as the cosine of the first figure times the angle from the second, in radians. They are the means of
the women's and the men's, which come from seven people each."""
_DEEPEST_DEG, _DEEPEST_HIP_FLEXION_DEG = 100.0, 60.0
"""The curves are not followed past these. Deeper than the first, the tissues take a part of the moment."""


def acceptable_effort(duty_percent: Floats | float) -> Floats:
    """Return the share of one's strength that can be used for a percentage of the working day (Potvin, 2012)."""
    if not np.all(np.greater_equal(duty_percent, 0) & np.less_equal(duty_percent, 100)):
        problem = _("{name} must be from {least:g} to {most:g}, not {value:g}.")
        raise InputError(problem(name="duty_percent", least=0, most=100, value=float(np.max(duty_percent))))
    duty = np.clip(np.divide(duty_percent, 100) - 1 / (3600 * DAY_HOURS), 0, _LONGEST_DUTY)
    return np.asarray(1 - duty**0.24)[()]


def percent_strong_enough(use: Floats | float, spread_percent: float) -> Floats:
    """Return how many in a hundred can meet a demand that is ``use`` times their mean strength."""
    return np.asarray(100 * ndtr((1 - np.asarray(use, np.float64)) / (spread_percent / 100)))


class Strengths:
    """The strength of each joint in some frames, in the direction of a load."""

    def __init__(self, linkage: Linkage, angles: Angles, frames: slice, settings: ScoreSettings) -> None:
        joints_m, turned, self._settings = linkage.joints_m, linkage.turned, settings
        self._disc = linkage.disc_axes
        arm, thigh = unit(joints_m[ELBOWS] - joints_m[SHOULDERS]), unit(joints_m[KNEES] - joints_m[HIPS])
        chest = turned[J.SPINE3]
        # An arm that hangs is raised forwards, and any other away from the trunk.
        self._raising = unit(np.cross(-chest[..., 1], arm + 0.2 * chest[..., 2]))
        self._elbow = turned[SHOULDERS][..., 1] * np.array([-1, 1], np.float32)[:, None, None]
        self._forearm = unit(joints_m[WRISTS] - joints_m[ELBOWS])
        self._hip, self._knee = -turned[J.PELVIS][..., 0], turned[HIPS][..., 0]
        raised, inner = np.abs(angles.upper_arm_deg[:, frames]), 180 - angles.elbow_flexion_deg[:, frames]
        hip_deg = np.degrees(np.arctan2(dot(thigh, turned[J.PELVIS][..., 2]), -dot(thigh, turned[J.PELVIS][..., 1])))
        self._legs_deg = {"hip": hip_deg, "knee": angles.knee_flexion_deg[:, frames]}
        self._arm_curves = {
            "shoulder_raising": (227.338 + 0.525 * inner - 0.296 * raised) / 295.198,
            "shoulder_lowering": (204.562 - 0.099 * raised) / 195.652,
            "elbow_flexion": (336.29 + 1.544 * inner - 0.0085 * inner**2 - 0.5 * raised) / 406.4,
            "elbow_extension": (264.153 - 0.575 * inner - 0.425 * raised) / 212.403,
        }

    def use(self, loads: Loads, hands_n: Floats, sex: str) -> Floats:
        """Return the (11, frames) share of each mean strength that it takes to hold some loads.

        The (2, frames, 3) forces on the hands are among them. A hand must grip against what pulls along its forearm.
        """
        held_nm, mean_nm = -loads.moment_nm, self._means_nm(sex)
        on_disc = on_the_disc(loads, self._disc)
        trunk_nm = muscle_force_n(on_disc, self._settings) * self._settings.back_lever_cm / 100
        # The shoulder's moment counts in full, whichever way it points. Its strength is known for only two.
        shoulders_nm = np.copysign(np.linalg.norm(held_nm[1:3], axis=-1), dot(held_nm[1:3], self._raising))
        signed = (
            (np.copysign(trunk_nm, on_disc[BENDING])[None], "trunk_extension", "trunk_flexion"),
            (shoulders_nm, "shoulder_raising", "shoulder_lowering"),
            (dot(held_nm[3:5], self._elbow), "elbow_flexion", "elbow_extension"),
            (dot(held_nm[5:7], self._hip), "hip_flexion", "hip_extension"),
            (dot(held_nm[7:9], self._knee), "knee_flexion", "knee_extension"),
        )
        joints = [np.maximum(each / mean_nm[one], -each / mean_nm[other]) for each, one, other in signed]
        grip_n = getattr(self._settings, f"grip_{PEOPLE[sex][0]}_kg") * GRAVITY_M_S2
        return np.concatenate([*joints, dot(hands_n, self._forearm).clip(0) / grip_n])

    def _means_nm(self, sex: str) -> Mapping[str, Floats | float]:
        curves: dict[str, Floats | float] = {"trunk_extension": 1.0, "trunk_flexion": 1.0, **self._arm_curves}
        for name, (slope, best) in _LEG_CURVES.items():
            most = _DEEPEST_HIP_FLEXION_DEG if name == "hip_flexion" else _DEEPEST_DEG
            angle = np.radians(self._legs_deg[name.partition("_")[0]].clip(10, most))
            curves[name] = np.cos(slope * (angle - best))
        return {name: getattr(self._settings, f"{name}_{PEOPLE[sex][0]}_nm") * each for name, each in curves.items()}
