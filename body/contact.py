"""Where a skeleton meets the floor."""

import numpy as np

from ..core.arrays import Floats
from ..core.joints import JOINT_COUNT
from .ik import DISTANCE, NORMAL, ONE_SIDED, WEIGHT, plane_rows

JOINTS = np.arange(JOINT_COUNT)
UP = np.array([0.0, 1.0, 0.0])
RADII_M = 0.01 * np.array([10, 9, 9, 10, 5.5, 5.5, 10, 6, 6, 10, 2, 2, 6, 7, 7, 9, 5.5, 5.5, 4, 4, 3, 3, 2, 2])
"""(24,) how far the skin is from each joint, and so how near to the floor it comes."""
_FLOOR_ROWS = plane_rows(JOINTS, 0.0, UP, UP * RADII_M[:, None], 1.0, ONE_SIDED)


def clearance_m(joints_m: Floats) -> Floats:
    """Return the (..., 24) height of the skin beneath (..., 24, 3) joints."""
    return np.asarray(joints_m[..., 1] - RADII_M)


def as_high_as(joints_m: Floats, was_m: Floats) -> Floats:
    """Return (frames, 24, 3) joints, raised or lowered until they clear the floor as another body's did."""
    return np.asarray(joints_m + UP * (clearance_m(was_m).min(1) - clearance_m(joints_m).min(1))[:, None, None])


def floor_rows(up: Floats = UP, origin_height_m: float = 0.0, weight: float = 2e4) -> Floats:
    """Return rows for inverse kinematics that keep every joint above the floor."""
    rows = _FLOOR_ROWS.copy()
    rows[:, NORMAL:DISTANCE], rows[:, DISTANCE], rows[:, WEIGHT] = up, RADII_M - origin_height_m, weight
    return rows
