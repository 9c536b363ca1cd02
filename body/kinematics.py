"""Rotations and the skeleton's forward kinematics, compiled because every frame needs them many times."""

import numpy as np

from ..core.arrays import Floats
from ..core.jit import kernel, ordered_kernel
from ..core.joints import JOINT_COUNT, PARENTS


@kernel
def fill_rotmat(x: float, y: float, z: float, out: Floats) -> None:
    """Write the (3, 3) matrix of one rotation vector (Rodrigues' formula)."""
    squared = x * x + y * y + z * z
    angle = np.sqrt(squared)
    a = np.sin(angle) / angle if angle > 1e-6 else 1.0
    b = (1 - np.cos(angle)) / squared if angle > 1e-4 else 0.5
    out[0, 0], out[0, 1], out[0, 2] = 1 - b * (y * y + z * z), b * x * y - a * z, b * x * z + a * y
    out[1, 0], out[1, 1], out[1, 2] = b * x * y + a * z, 1 - b * (x * x + z * z), b * y * z - a * x
    out[2, 0], out[2, 1], out[2, 2] = b * x * z - a * y, b * y * z + a * x, 1 - b * (x * x + y * y)


@ordered_kernel
def fill_rotvec(m: Floats, out: Floats) -> None:
    """Write the (3,) rotation vector of one matrix, by way of its quaternion, which is stable up to a half turn."""
    trace = m[0, 0] + m[1, 1] + m[2, 2]
    i = 0 if m[0, 0] >= m[1, 1] and m[0, 0] >= m[2, 2] else 1 if m[1, 1] >= m[2, 2] else 2
    if trace > m[i, i]:
        w = 1 + trace
        out[0], out[1], out[2] = m[2, 1] - m[1, 2], m[0, 2] - m[2, 0], m[1, 0] - m[0, 1]
    else:
        j, k = (i + 1) % 3, (i + 2) % 3
        w = m[k, j] - m[j, k]
        out[i], out[j], out[k] = 1 - trace + 2 * m[i, i], m[j, i] + m[i, j], m[k, i] + m[i, k]
    length = np.sqrt(out[2] * out[2] + out[1] * out[1] + out[0] * out[0])
    scale = 2 * np.arctan2(length, abs(w)) / length if length > 1e-12 else 0.0
    for axis in range(3):
        out[axis] *= scale if w >= 0 else -scale


@kernel
def fill_chain(rotmats: Floats, rest_joints_m: Floats, pelvis_m: Floats, turned: Floats, joints_m: Floats) -> None:
    """Write one pose's (24, 3, 3) world rotations and (24, 3) joints, from its (24, 3, 3) local rotations."""
    for row in range(3):
        joints_m[0, row] = pelvis_m[row]
        for column in range(3):
            turned[0, row, column] = rotmats[0, row, column]
    for joint in range(1, JOINT_COUNT):
        parent = PARENTS[joint]
        for row in range(3):
            position = joints_m[parent, row]
            for column in range(3):
                position += turned[parent, row, column] * (rest_joints_m[joint, column] - rest_joints_m[parent, column])
                total = 0.0
                for inner in range(3):
                    total += turned[parent, row, inner] * rotmats[joint, inner, column]
                turned[joint, row, column] = total
            joints_m[joint, row] = position


@kernel
def _fill_rotmats(rotvecs: Floats, out: Floats) -> None:
    for index in range(len(rotvecs)):
        fill_rotmat(rotvecs[index, 0], rotvecs[index, 1], rotvecs[index, 2], out[index])


@kernel
def _fill_rotvecs(rotmats: Floats, out: Floats) -> None:
    for index in range(len(rotmats)):
        fill_rotvec(rotmats[index], out[index])


@kernel
def _fill_chains(rotvecs: Floats, rest_joints_m: Floats, turned: Floats, joints_m: Floats) -> None:
    """The first of each pose's joints is given."""
    rotmats = np.empty((JOINT_COUNT, 3, 3))
    for index in range(len(rotvecs)):
        _fill_rotmats(rotvecs[index], rotmats)
        fill_chain(rotmats, rest_joints_m, joints_m[index, 0], turned[index], joints_m[index])


def _doubles(array: Floats) -> Floats:
    """One layout and type, so that each kernel is compiled once."""
    return np.array(array, np.float64, order="C")


def to_rotmats(rotvecs: Floats) -> Floats:
    """Turn (..., 3) rotation vectors into (..., 3, 3) matrices."""
    out = np.empty((*rotvecs.shape, 3))
    _fill_rotmats(_doubles(rotvecs).reshape(-1, 3), out.reshape(-1, 3, 3))
    return out


def to_rotvecs(rotmats: Floats) -> Floats:
    """Turn (..., 3, 3) matrices into (..., 3) rotation vectors."""
    out = np.empty(rotmats.shape[:-1])
    _fill_rotvecs(_doubles(rotmats).reshape(-1, 3, 3), out.reshape(-1, 3))
    return out


def forward_kinematics(rotvecs: Floats, rest_joints_m: Floats, pelvis_m: Floats) -> tuple[Floats, Floats]:
    """Return (..., 24, 3, 3) world rotations and (..., 24, 3) joints of (..., 24, 3) poses with (..., 3) pelvises."""
    turned, joints_m = np.empty((*rotvecs.shape, 3)), np.empty(rotvecs.shape)
    joints_m[..., 0, :] = pelvis_m
    _fill_chains(
        _doubles(rotvecs).reshape(-1, JOINT_COUNT, 3),
        _doubles(rest_joints_m),
        turned.reshape(-1, JOINT_COUNT, 3, 3),
        joints_m.reshape(-1, JOINT_COUNT, 3),
    )
    return turned, joints_m


def heading(rotvecs: Floats) -> float:
    """Return the yaw, in radians, that a (24, 3) pose faces. The hips' axis stays level in a bend or a crawl."""
    left = to_rotmats(rotvecs[0])[:, 0]
    return float(np.arctan2(-left[2], left[0]))


def slerp(start_rotvecs: Floats, end_rotvecs: Floats, share: Floats | float) -> Floats:
    """Turn ``share`` of the shortest way between (..., 3) rotations; ``share`` broadcasts against (...)."""
    start = to_rotmats(start_rotvecs)
    way = to_rotvecs(start.swapaxes(-1, -2) @ to_rotmats(end_rotvecs))
    return to_rotvecs(start @ to_rotmats(way * np.asarray(share)[..., None]))
