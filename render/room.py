"""The room as coloured points, the person's share of a depth image, and the floor as a grid."""

import math

import numpy as np

from ..core.arrays import Bools, Floats
from ..core.camera import DepthFrame, Intrinsics
from ..core.jit import kernel
from ..core.joints import JOINT_COUNT, PARENTS
from ..core.joints import Joint as J
from . import colours as palette
from .viewpoint import LIGHT, transformed

_SHOWN_PIXELS = 256 * 216
MOST_POINTS = _SHOWN_PIXELS // 2
"""Every other pixel, as on a chessboard: software OpenGL takes a third of a microsecond for each."""
_FLOOR_M = 0.05
"""Points lower than this are the floor's, which the grid stands for."""
_FLESH_M = np.full(JOINT_COUNT, 0.13, np.float32)
"""How far from the bone that ends at each joint a reading is the person's, clothes and tracking error included."""
_FLESH_M[[J.LEFT_HIP, J.RIGHT_HIP, J.SPINE1, J.SPINE2, J.SPINE3, J.NECK, J.HEAD]] = 0.23
_FLESH_M[[J.LEFT_KNEE, J.RIGHT_KNEE]] = 0.16
_GRID_M, _GRID_REACH_M = 0.5, 4.0
_CLEAR_M, _GONE_M = 1.2, 3.2
"""Along the floor from the person, where the room starts to fade and where it has gone."""
_SHADED, _LIT, _GRID = np.array([[0.2, 0.27, 0.4], [0.6, 0.68, 0.79], [0.66, 0.7, 0.75]], np.float32)
_BACKDROP = palette.BACKDROP


def shown_depth(frame: DepthFrame, intrinsics: Intrinsics) -> tuple[Floats, Intrinsics]:
    """Return a frame's (rows, columns) depth in metres, thinned to what a panel shows, and its intrinsics."""
    step = math.ceil(math.sqrt(frame.depth.size / _SHOWN_PIXELS))
    return DepthFrame(frame.depth[::step, ::step], frame.depth_unit_m, frame.time_s).depth_m, intrinsics.every(step)


def person_mask(depth_m: Floats, intrinsics: Intrinsics, world_from_camera: Floats, joints_m: Floats) -> Bools:
    """Return the (rows, columns) readings that the body at (24, 3) world joints stands for.

    A limb that was tracked to the wrong place leaves its readings out, and so in the room for all to see.
    """
    mask = np.zeros(depth_m.shape, np.bool_)
    if np.isfinite(joints_m).all():
        ends_m = transformed(np.linalg.inv(world_from_camera), joints_m).astype(np.float32)
        floor = world_from_camera[1].astype(np.float32)
        _mark_flesh(np.ascontiguousarray(depth_m), intrinsics.pinhole.astype(np.float32), floor, ends_m, mask)
    return mask


@kernel
def _mark_flesh(depth_m: Floats, lens: Floats, floor: Floats, ends_m: Floats, mask: Bools) -> None:
    for joint in range(1, JOINT_COUNT):
        x0, y0, z0 = ends_m[PARENTS[joint]]
        dx, dy, dz = ends_m[joint, 0] - x0, ends_m[joint, 1] - y0, ends_m[joint, 2] - z0
        squared, middle_z = dx * dx + dy * dy + dz * dz + 1e-9, max(z0 + dz / 2, 0.2)
        reach = 1.3 * lens[0] * (math.sqrt(squared) / 2 + _FLESH_M[joint]) / middle_z
        u, v = lens[0] * (x0 + dx / 2) / middle_z + lens[2], lens[1] * (y0 + dy / 2) / middle_z + lens[3]
        for row in range(max(int(v - reach), 0), min(int(v + reach) + 1, mask.shape[0])):
            for column in range(max(int(u - reach), 0), min(int(u + reach) + 1, mask.shape[1])):
                z = depth_m[row, column]
                x, y = (column - lens[2]) / lens[0] * z, (row - lens[3]) / lens[1] * z
                along = min(max(((x - x0) * dx + (y - y0) * dy + (z - z0) * dz) / squared, 0.0), 1.0)
                away = (x - x0 - along * dx) ** 2 + (y - y0 - along * dy) ** 2 + (z - z0 - along * dz) ** 2
                if away < _FLESH_M[joint] ** 2 and floor[0] * x + floor[1] * y + floor[2] * z + floor[3] > _FLOOR_M:
                    mask[row, column] = True


def room_points(
    depth_m: Floats, intrinsics: Intrinsics, world_from_camera: Floats, person: Bools, centre_m: Floats
) -> Floats:
    """Return at most ``MOST_POINTS`` rows of world XYZ and RGB: what the camera sees, but for floor and person.

    The points are lit as the surfaces that they lie on, and fade out away from (3,) ``centre_m``, which may be NaN.
    """
    rows = np.empty((MOST_POINTS, 6), np.float32)
    transform, centre_m = world_from_camera.astype(np.float32), np.array(centre_m, np.float32)
    return rows[
        : _fill_points(
            np.ascontiguousarray(depth_m), intrinsics.pinhole.astype(np.float32), transform, person, centre_m, rows
        )
    ]


@kernel
def _fill_points(depth_m: Floats, lens: Floats, matrix: Floats, person: Bools, centre_m: Floats, out: Floats) -> int:
    count, (rows, columns) = 0, depth_m.shape
    light = [matrix[0, axis] * LIGHT[0] + matrix[1, axis] * LIGHT[1] + matrix[2, axis] * LIGHT[2] for axis in range(3)]
    for row in range(2, rows - 2):
        for column in range(2 + row % 2, columns - 2, 2):
            z, across, down = depth_m[row, column], (column - lens[2]) / lens[0], (row - lens[3]) / lens[1]
            point = out[count]
            for axis in range(3):
                point[axis] = (
                    z * (matrix[axis, 0] * across + matrix[axis, 1] * down + matrix[axis, 2]) + matrix[axis, 3]
                )
            away_m = math.hypot(point[0] - centre_m[0], point[2] - centre_m[2])
            fade = (away_m - _CLEAR_M) / (_GONE_M - _CLEAR_M) if away_m > _CLEAR_M else 0.0
            if not (point[1] > _FLOOR_M and fade < 1) or person[row, column]:
                continue
            nx = (depth_m[row, column + 2] - depth_m[row, column - 2]) * lens[0] / (4 * z)
            ny = (depth_m[row + 2, column] - depth_m[row - 2, column]) * lens[1] / (4 * z)
            nz = -1 - nx * across - ny * down
            lit = (nx * light[0] + ny * light[1] + nz * light[2]) / math.sqrt(nx * nx + ny * ny + nz * nz)
            lit = lit if lit > 0 else 0.0
            for channel in range(3):
                ink = _SHADED[channel] + lit * (_LIT[channel] - _SHADED[channel])
                point[3 + channel] = ink + fade * (_BACKDROP[channel] - ink)
            count += 1
            if count == len(out):
                return count
    return count


def floor_grid(centre_m: Floats) -> Floats:
    """Return rows of world XYZ and RGB, two for each piece of line, that fade out away from (3,) ``centre_m``."""
    ticks_m = np.arange(-_GRID_REACH_M, _GRID_REACH_M + _GRID_M, _GRID_M)
    x, z = np.meshgrid(*(ticks_m + round(centre_m[axis] / _GRID_M) * _GRID_M for axis in (0, 2)))
    fade = np.minimum(np.hypot(x - centre_m[0], z - centre_m[2]) / _GRID_REACH_M, 1.0)[..., None]
    knots = np.dstack([x, np.zeros_like(x), z, _GRID + fade * (palette.BACKDROP - _GRID)]).astype(np.float32)
    pieces = [np.stack([way[:-1], way[1:]], axis=2).reshape(-1, 2, 6) for way in (knots, knots.swapaxes(0, 1))]
    return np.concatenate(pieces).reshape(-1, 6)
