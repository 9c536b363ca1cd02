"""The room as coloured points, and the floor as a grid."""

import math

import cv2
import numpy as np

from ..core.arrays import Bools, Floats
from ..core.camera import Intrinsics
from . import colours as palette
from .viewpoint import transformed

MOST_POINTS = 14_000
"""Software OpenGL takes half a microsecond for each."""
_FLOOR_M = 0.06
"""Points lower than this are the floor's, which the grid stands for."""
_GRID_M, _GRID_REACH_M = 0.5, 4.0
_LOW, _HIGH, _GRID = np.array([[0.27, 0.33, 0.43], [0.62, 0.68, 0.76], [0.6, 0.64, 0.7]], np.float32)


def room_points(depth_m: Floats, intrinsics: Intrinsics, world_from_camera: Floats, person: Bools | None) -> Floats:
    """Return at most ``MOST_POINTS`` rows of world XYZ and RGB: what the camera sees but for floor and person."""
    step = math.ceil(math.sqrt(depth_m.size / MOST_POINTS))
    sparse = intrinsics.every(step)
    points_m = transformed(world_from_camera.astype(np.float32), sparse.unproject(depth_m[::step, ::step]))
    kept = points_m[..., 1] > _FLOOR_M
    if person is not None:
        small = cv2.resize(person.astype(np.uint8), (sparse.columns, sparse.rows), interpolation=cv2.INTER_NEAREST)
        kept &= cv2.dilate(small, np.ones((3, 3), np.uint8)) == 0
    points_m = points_m[kept][:MOST_POINTS]
    height = np.minimum(points_m[:, 1:2] / 2.0, 1.0)
    return np.hstack([points_m, _LOW + height * (_HIGH - _LOW)])


def floor_grid(centre_m: Floats) -> Floats:
    """Return rows of world XYZ and RGB, two for each piece of line, that fade out away from (3,) ``centre_m``."""
    ticks_m = np.arange(-_GRID_REACH_M, _GRID_REACH_M + _GRID_M, _GRID_M)
    x, z = np.meshgrid(*(ticks_m + round(centre_m[axis] / _GRID_M) * _GRID_M for axis in (0, 2)))
    fade = np.minimum(np.hypot(x - centre_m[0], z - centre_m[2]) / _GRID_REACH_M, 1.0)[..., None]
    knots = np.dstack([x, np.zeros_like(x), z, _GRID + fade * (palette.BACKDROP - _GRID)]).astype(np.float32)
    pieces = [np.stack([way[:-1], way[1:]], axis=2).reshape(-1, 2, 6) for way in (knots, knots.swapaxes(0, 1))]
    return np.concatenate(pieces).reshape(-1, 6)
