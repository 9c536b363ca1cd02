"""Rooms and furniture as boxes and ellipsoids, drawn by casting a ray through each pixel.

A solid is a row of 16 numbers: whether it is round, its centre, its half sizes, and its axes as a 3x3 matrix.
"""

import numpy as np

from ..core.arrays import Bools, Floats, Ints
from ..core.camera import Intrinsics
from ..core.jit import kernel

ROUND, CENTRE, HALF, AXES = 0, slice(1, 4), slice(4, 7), slice(7, 16)
Triple = Floats | tuple[float, float, float]
_UNTURNED = np.eye(3)


def box(centre_m: Triple, size_m: Triple, rotmat: Floats = _UNTURNED, *, rounded: bool = False) -> Floats:
    """Return one solid, as (1, 16)."""
    return np.array([[rounded, *centre_m, *(size / 2 for size in size_m), *rotmat.flat]])


def placed(solids: Floats, rotmat: Floats, shift_m: Triple) -> Floats:
    """Return (n, 16) solids turned about the origin and then shifted."""
    result = solids.copy()
    result[:, CENTRE] = solids[:, CENTRE] @ rotmat.T + shift_m
    result[:, AXES] = (rotmat @ solids[:, AXES].reshape(-1, 3, 3)).reshape(-1, 9)
    return result


def touches(solids: Floats, points_m: Floats, margin_m: float) -> Bools:
    """Return for each solid whether any of (points, 3) lies within the margin of its bounding box."""
    local = (points_m - solids[:, None, CENTRE]) @ solids[:, AXES].reshape(-1, 3, 3)
    return np.asarray((np.abs(local) < solids[:, None, HALF] + margin_m).all(-1).any(-1))


def draw_solids(solids: Floats, intrinsics: Intrinsics, depth_m: Floats, ids: Ints, label: int) -> None:
    """Draw camera-frame solids into ``depth_m`` where they are nearer, and write ``label`` to ``ids`` there."""
    lens = np.array([intrinsics.fx, intrinsics.fy, intrinsics.cx, intrinsics.cy], np.float64)
    _cast(np.ascontiguousarray(solids), lens, depth_m, ids, label)


@kernel
def _cast(solids: Floats, lens: Floats, depth_m: Floats, ids: Ints, label: int) -> None:
    rows, columns = depth_m.shape
    origin, scaled = np.empty(3), np.empty((3, 3))
    for solid in solids:
        left, right, top, bottom = _bounds(solid, lens)
        for axis in range(3):  # In these axes the solid is the unit cube or sphere.
            origin[axis] = 0.0
            for inner in range(3):
                scaled[axis, inner] = solid[7 + 3 * inner + axis] / solid[4 + axis]
                origin[axis] -= scaled[axis, inner] * solid[1 + inner]
        for row in range(int(max(top, 0.0)), int(min(bottom + 1, float(rows)))):
            y = (row - lens[3]) / lens[1]
            for column in range(int(max(left, 0.0)), int(min(right + 1, float(columns)))):
                x = (column - lens[2]) / lens[0]
                near, far, a, b, c = 0.0, 1e9, 0.0, 0.0, -1.0
                for axis in range(3):
                    step = scaled[axis, 0] * x + scaled[axis, 1] * y + scaled[axis, 2] + 1e-12
                    middle, half = -origin[axis] / step, abs(1 / step)
                    near, far = max(near, middle - half), min(far, middle + half)
                    a, b, c = a + step * step, b + step * origin[axis], c + origin[axis] * origin[axis]
                if solid[ROUND] and near < far:
                    near = (-b - np.sqrt(b * b - a * c)) / a
                if 0.05 < near < far and near < depth_m[row, column]:
                    depth_m[row, column], ids[row, column] = near, label


@kernel
def _bounds(solid: Floats, lens: Floats) -> tuple[float, float, float, float]:
    """The pixels that the corners span; everything, where some are behind the camera."""
    left, right, top, bottom, behind = 1e6, -1e6, 1e6, -1e6, 0
    for corner in range(8):
        x, y, z = solid[1], solid[2], solid[3]
        for axis in range(3):
            half = solid[4 + axis] * (1 if corner >> axis & 1 else -1)
            x, y, z = x + half * solid[7 + axis], y + half * solid[10 + axis], z + half * solid[13 + axis]
        behind += z < 0.05
        u, v = lens[0] * x / z + lens[2], lens[1] * y / z + lens[3]
        left, right, top, bottom = min(left, u), max(right, u), min(top, v), max(bottom, v)
    return (0.0, -1.0, 0.0, -1.0) if behind == 8 else (0.0, 1e6, 0.0, 1e6) if behind else (left, right, top, bottom)
