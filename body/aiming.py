"""A pose in closed form from joint positions alone: the start for inverse kinematics, and retargeting."""

from typing import cast

import numpy as np

from ..core.arrays import Floats
from ..core.jit import inner_kernel, kernel
from ..core.joints import JOINT_COUNT
from ..core.joints import Joint as J
from .kinematics import fill_rotvec, to_rotmats
from .limits import within_limits

# Numba compiles a kernel again for each of Python's integers that it is given as a constant, but not for NumPy's.
_HIP, _MIDDLE, _SHOULDER = cast(list[int], [*np.array([J.LEFT_HIP, J.SPINE2, J.LEFT_SHOULDER], np.int64)])
_SPINE = ((int(J.SPINE1), 0.4), (int(J.SPINE2), 0.35), (int(J.SPINE3), 0.25))
_LIMBS = tuple(
    (int(root), int(hinge), int(end), axis)
    for root, hinge, end, axis in (
        (J.LEFT_HIP, J.LEFT_KNEE, J.LEFT_ANKLE, (1.0, 0.0, 0.0)),
        (J.RIGHT_HIP, J.RIGHT_KNEE, J.RIGHT_ANKLE, (1.0, 0.0, 0.0)),
        (J.LEFT_SHOULDER, J.LEFT_ELBOW, J.LEFT_WRIST, (0.0, -1.0, 0.0)),
        (J.RIGHT_SHOULDER, J.RIGHT_ELBOW, J.RIGHT_WRIST, (0.0, 1.0, 0.0)),
    )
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


def aim_pose(rest_joints_m: Floats, joints_m: Floats) -> Floats:
    """Return (..., 24, 3) poses whose trunk and limbs point as those of (..., 24, 3) joints do.

    Only hips, knees, ankles, spine2, shoulders, elbows and wrists are read, and only their directions.
    """
    rotvecs, rest_m = np.zeros(joints_m.shape), np.array(rest_joints_m, np.float64, order="C")
    poses_m = np.array(joints_m, np.float64, order="C").reshape(-1, JOINT_COUNT, 3)
    poses = rotvecs.reshape(poses_m.shape)
    for index in range(len(poses)):
        _aim(rest_m, poses_m[index], poses[index])
    return within_limits(rotvecs)


# Vectors are tuples here, and a rotation is the tuple of its columns: arrays this small cost more than the sums.
Vector = tuple[float, float, float]
Axes = tuple[Vector, Vector, Vector]


@kernel
def _aim(rest_m: Floats, joints_m: Floats, rotvecs: Floats) -> None:
    pelvis = _turn(_trunk(rest_m, _HIP, -1.0), _trunk(joints_m, _HIP, -1.0))
    chest = _turn(_trunk(rest_m, _SHOULDER, 1.0), _trunk(joints_m, _SHOULDER, 1.0))
    _store(pelvis, 1.0, rotvecs[0])
    for joint, share in _SPINE:
        _store((_within(pelvis, chest[0]), _within(pelvis, chest[1]), _within(pelvis, chest[2])), share, rotvecs[joint])
    for root, hinge, end, axis in _LIMBS:
        parent, rest = pelvis if root < _SHOULDER else chest, _unit(_between(rest_m, root, hinge))
        upper = _unit(_within(parent, _between(joints_m, root, hinge)))
        lower = _unit(_within(parent, _between(joints_m, hinge, end)))
        # A straight limb does not show its twist, so the untwisted hinge axis has a small say.
        untwisted = _sum(axis, _sum(rest, upper, 1.0), -_dot(axis, upper) / (1.001 + _dot(rest, upper)))
        _store(_turn(_axes(rest, axis), _axes(upper, _sum(_cross(upper, lower), untwisted, 0.2))), 1.0, rotvecs[root])
        for index in range(3):
            rotvecs[hinge, index] = np.arccos(min(max(_dot(upper, lower), -1.0), 1.0)) * axis[index]


@inner_kernel
def _trunk(joints_m: Floats, left: int, above: float) -> Axes:
    """Across a pair of joints, and up. They lie above the middle of the spine (1) or below it (-1)."""
    outwards = _sum(_between(joints_m, _MIDDLE, left), _between(joints_m, _MIDDLE, left + 1), 1.0)
    return _axes(_between(joints_m, left + 1, left), _sum((0.0, 0.0, 0.0), outwards, above))


@inner_kernel
def _axes(first: Vector, second: Vector) -> Axes:
    """Along ``first``, towards ``second``, and across both."""
    along, across = _unit(first), _unit(_cross(first, second))
    return along, _cross(across, along), across


@inner_kernel
def _turn(start: Axes, end: Axes) -> Axes:
    """The rotation that takes some axes to others."""
    x, y, z = _within(start, (1.0, 0.0, 0.0)), _within(start, (0.0, 1.0, 0.0)), _within(start, (0.0, 0.0, 1.0))
    return _along(end, x), _along(end, y), _along(end, z)


@kernel
def _store(rotation: Axes, share: float, rotvec: Floats) -> None:
    rotmat = np.empty((3, 3))
    for row in range(3):
        for column in range(3):
            rotmat[row, column] = rotation[column][row]
    fill_rotvec(rotmat, rotvec)
    for index in range(3):
        rotvec[index] *= share


@inner_kernel
def _within(axes: Axes, vector: Vector) -> Vector:
    return _dot(axes[0], vector), _dot(axes[1], vector), _dot(axes[2], vector)


@inner_kernel
def _along(axes: Axes, amounts: Vector) -> Vector:
    return _sum(_sum(_sum((0.0, 0.0, 0.0), axes[0], amounts[0]), axes[1], amounts[1]), axes[2], amounts[2])


@inner_kernel
def _between(points: Floats, start: int, end: int) -> Vector:
    return points[end, 0] - points[start, 0], points[end, 1] - points[start, 1], points[end, 2] - points[start, 2]


@inner_kernel
def _sum(a: Vector, b: Vector, times_b: float) -> Vector:
    return a[0] + times_b * b[0], a[1] + times_b * b[1], a[2] + times_b * b[2]


@inner_kernel
def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inner_kernel
def _cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inner_kernel
def _unit(a: Vector) -> Vector:
    return _sum((0.0, 0.0, 0.0), a, 1 / np.sqrt(_dot(a, a) + 1e-18))
