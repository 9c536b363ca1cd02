"""The body posed to the landmarks. Each frame is solved by itself, so that smooth points give a smooth motion."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...body.aiming import aim_pose, unit
from ...body.ik import ROW_LENGTH, plane_rows, solve_frames
from ...body.kinematics import forward_kinematics
from ...core.arrays import Floats
from ...core.joints import JOINT_COUNT, JOINT_NAMES, PARENTS
from ...core.joints import Joint as J
from .axes import at
from .centres import length
from .trunk import trunk_of


@dataclass(frozen=True)
class PosingParameters:
    end_sigma_m: float = 0.004
    """How far a wrist or an ankle may be from its point. Chosen: heights and reaches are measured from them."""
    hip_sigma_m: float = 0.007
    """The same for a hip. Chosen."""
    shoulder_sigma_m: float = 0.01
    """The same for a shoulder. Chosen."""
    hinge_sigma_m: float = 0.012
    """The same for a knee or an elbow. Chosen."""
    tip_sigma_m: float = 0.025
    """The same for a foot or a hand. Chosen."""
    exact_sigma_m: float = 0.001
    """The same in a file of our own skeleton. Chosen."""
    assumed_sigma_m: float = 0.06
    """The same for a point that was only assumed. Chosen."""
    curve_sigma: float = 0.1
    """How far each joint of the spine may be flexed beyond its likely share, in radians. Chosen."""
    collar_sigma: float = 0.13
    """How far a collar bone may be from rest. Chosen."""
    other_sigma: float = 0.3
    """How far any other angle may be from where the directions of the bones put it. Chosen."""
    damping: float = 200.0
    """Of each step of inverse kinematics. Chosen so that no limb jitters in other systems' files."""
    steps: int = 6
    """So many are taken. Chosen."""
    exact_steps: int = 12
    """The same in a file of our own skeleton. Chosen."""


POSING = PosingParameters()
_JOINTS = np.arange(JOINT_COUNT)
_TIPS = [J.LEFT_FOOT, J.RIGHT_FOOT, J.LEFT_HAND, J.RIGHT_HAND]
_HIPS, _SHOULDERS = [J.LEFT_HIP, J.RIGHT_HIP], [J.LEFT_SHOULDER, J.RIGHT_SHOULDER]
_OF_PARTS_M = {
    "wrist": POSING.end_sigma_m,
    "ankle": POSING.end_sigma_m,
    "hip": POSING.hip_sigma_m,
    "shoulder": POSING.shoulder_sigma_m,
    "knee": POSING.hinge_sigma_m,
    "elbow": POSING.hinge_sigma_m,
    "foot": POSING.tip_sigma_m,
    "hand": POSING.tip_sigma_m,
}
_SIGMAS_M = np.array([_OF_PARTS_M.get(name.partition("_")[2], np.inf) for name in JOINT_NAMES])
_STIFFNESS = np.full((JOINT_COUNT, 3), POSING.other_sigma**-2)
_STIFFNESS[[J.SPINE1, J.SPINE2, J.SPINE3], 0] = POSING.curve_sigma**-2
_STIFFNESS[[J.LEFT_COLLAR, J.RIGHT_COLLAR]] = POSING.collar_sigma**-2


def targets_of(points_m: Mapping[str, Floats], rest_m: Floats) -> Floats:
    """Return the (frames, 24, 3) places of the joints among ``points_m``; NaN where there is none.

    Toes and fingers give only a direction, and the joints ``rest_m`` give the distance.
    """
    targets_m = np.stack([at(points_m, name) for name in JOINT_NAMES], 1).astype(np.float64)
    bones_m, roots_m = length(rest_m[_TIPS] - rest_m[PARENTS[_TIPS]]), targets_m[:, PARENTS[_TIPS]]
    targets_m[:, _TIPS] = roots_m + bones_m[:, None] * unit(targets_m[:, _TIPS] - roots_m)
    return targets_m


def posed(points_m: Mapping[str, Floats], trust: Floats, rest_m: Floats, *, exact: bool) -> tuple[Floats, Floats]:
    """Return (frames, 24, 3) poses and (frames, 3) pelvises.

    Args:
        points_m: (frames, 3) landmarks. The trunk and the limbs have no gaps.
        trust: (frames, 24) from 1 for a point that is known to 0 for one that is assumed.
        rest_m: (24, 3) the body's joints.
        exact: Whether the points are of our own skeleton.
    """
    targets_m = targets_of(points_m, rest_m)
    aimed_m = targets_m.copy()
    aimed_m[:, J.SPINE2] = np.where(
        np.isnan(aimed_m[:, J.SPINE2]), _mid_spine_m(points_m, rest_m), aimed_m[:, J.SPINE2]
    )
    rotvecs = aim_pose(rest_m, np.nan_to_num(aimed_m))
    pelvis_m = (targets_m - forward_kinematics(rotvecs, rest_m, np.zeros(3))[1])[:, _HIPS].mean(1)
    assumed = np.where(np.isfinite(_SIGMAS_M), POSING.assumed_sigma_m**-2, 0)
    weights = assumed + trust**4 * ((POSING.exact_sigma_m if exact else _SIGMAS_M) ** -2 - assumed)
    weights[np.isnan(targets_m[..., 0])] = 0
    used = _JOINTS[weights.any(0)]
    through_m = np.nan_to_num(targets_m[:, used, None])
    rows = plane_rows(used[:, None], 0.0, np.eye(3), through_m, weights[:, used, None], np.inf)
    rows, steps = rows.reshape(len(rotvecs), -1, ROW_LENGTH), POSING.exact_steps if exact else POSING.steps
    return solve_frames(rest_m, rotvecs, pelvis_m, rows, _STIFFNESS, POSING.damping, steps)


def _mid_spine_m(points_m: Mapping[str, Floats], rest_m: Floats) -> Floats:
    """Return the middle of the spine. It lies further behind the line from hips to shoulders as the spine curves."""
    trunk, hips_m = trunk_of(points_m), rest_m[_HIPS].mean(0)
    chord_m, middle_m = rest_m[_SHOULDERS].mean(0) - hips_m, rest_m[J.SPINE2] - hips_m
    share = middle_m @ chord_m / (chord_m @ chord_m)
    behind_m = length(middle_m - share * chord_m) + trunk.curve * share * (1 - share) * length(chord_m)
    return np.asarray(trunk.hips_m + share * trunk.length_m[:, None] * trunk.up - behind_m[:, None] * trunk.front)
