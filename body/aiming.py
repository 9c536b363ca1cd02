"""A pose in closed form from joint positions alone: the start for inverse kinematics, and retargeting."""

import numpy as np

from ..core.arrays import Floats
from ..core.joints import Joint as J
from .kinematics import to_rotmats, to_rotvecs
from .limits import within_limits

_LIMBS = (
    (J.LEFT_HIP, J.LEFT_KNEE, J.LEFT_ANKLE, (1.0, 0.0, 0.0)),
    (J.RIGHT_HIP, J.RIGHT_KNEE, J.RIGHT_ANKLE, (1.0, 0.0, 0.0)),
    (J.LEFT_SHOULDER, J.LEFT_ELBOW, J.LEFT_WRIST, (0.0, -1.0, 0.0)),
    (J.RIGHT_SHOULDER, J.RIGHT_ELBOW, J.RIGHT_WRIST, (0.0, 1.0, 0.0)),
)
"""Root, hinge, end, and the axis about which the hinge flexes."""


def unit(vectors: Floats) -> Floats:
    """Scale (..., 3) vectors to length one; zero stays zero."""
    return np.asarray(vectors / np.sqrt((vectors * vectors).sum(-1, keepdims=True) + 1e-18))


def swing(start: Floats, end: Floats) -> Floats:
    """Return the (..., 3, 3) least rotations that turn (..., 3) directions into others."""
    axis = np.cross(start, end)
    angle = np.arctan2(np.linalg.norm(axis, axis=-1), (start * end).sum(-1))
    return to_rotmats(unit(axis) * angle[..., None])


def _frame(first: Floats, second: Floats) -> Floats:
    """Columns: along ``first``, towards ``second``, and across both."""
    first, third = unit(first), unit(np.cross(first, second))
    return np.stack([first, np.cross(third, first), third], axis=-1)


def _trunk_frames(joints_m: Floats) -> tuple[Floats, Floats]:
    hips = joints_m[..., (J.LEFT_HIP, J.RIGHT_HIP), :]
    shoulders = joints_m[..., (J.LEFT_SHOULDER, J.RIGHT_SHOULDER), :]
    middle = joints_m[..., J.SPINE2, :]
    pelvis = _frame(hips[..., 0, :] - hips[..., 1, :], middle - hips.mean(-2))
    return pelvis, _frame(shoulders[..., 0, :] - shoulders[..., 1, :], shoulders.mean(-2) - middle)


def aim_pose(rest_joints_m: Floats, joints_m: Floats) -> Floats:
    """Return (..., 24, 3) poses whose trunk and limbs point as those of (..., 24, 3) joints do.

    Only hips, knees, ankles, spine2, shoulders, elbows and wrists are read, and only their directions.
    """
    frames = zip(_trunk_frames(joints_m), _trunk_frames(rest_joints_m), strict=True)
    pelvis, chest = (frame @ rest.T for frame, rest in frames)
    rotvecs = np.zeros(joints_m.shape)
    rotvecs[..., J.PELVIS, :] = to_rotvecs(pelvis)
    spine = to_rotvecs(pelvis.swapaxes(-1, -2) @ chest)
    rotvecs[..., (J.SPINE1, J.SPINE2, J.SPINE3), :] = spine[..., None, :] * np.array([[0.4], [0.35], [0.25]])
    for (root, hinge, end, axis), parent in zip(_LIMBS, (pelvis, pelvis, chest, chest), strict=True):
        bones = unit(np.diff(joints_m[..., (root, hinge, end), :], axis=-2) @ parent)
        upper, lower, rest = bones[..., 0, :], bones[..., 1, :], unit(rest_joints_m[hinge] - rest_joints_m[root])
        # A straight limb does not show its twist, so the untwisted hinge axis has a small say.
        seen_axis = np.cross(upper, lower) + 0.2 * swing(rest, upper) @ axis
        rotvecs[..., root, :] = to_rotvecs(_frame(upper, seen_axis) @ _frame(rest, np.array(axis)).T)
        rotvecs[..., hinge, :] = np.arccos(np.clip((upper * lower).sum(-1), -1, 1))[..., None] * axis
    return within_limits(rotvecs)
