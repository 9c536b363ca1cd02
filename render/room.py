"""The room as a shaded surface, the person's share of a depth image, and the floor as a grid."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from ..core.arrays import Bools, Floats, Ints
from ..core.camera import DepthFrame, Intrinsics
from ..core.jit import kernel
from ..core.joints import JOINT_COUNT, PARENTS
from ..core.joints import Joint as J
from . import colours as palette
from .viewpoint import LIGHT, transformed

_SHOWN_PIXELS = 256 * 216
_CELLS = 5_000
"""The room is sampled at about this many places. Software OpenGL takes a microsecond for each triangle."""
_STEEPEST = 5.0
"""A triangle whose depth changes by more than this many times its width spans a gap, and is left out."""
_SAME_SURFACE, _FOLLOWING = 0.05, 0.25
"""A reading within this share of the last is noise, and moves the surface only this share of the way."""
_NOISE_PER_M = 0.008
"""Of inverse depth. Ripples this small are smoothed away, and edges are kept."""
_OPACITY = 0.62
_FLOOR_M = 0.06
"""Points lower than this are the floor's, which the grid stands for."""
_FLESH_M = np.full(JOINT_COUNT, 0.13, np.float32)
"""How far from the bone that ends at each joint a reading is the person's, clothes and tracking error included."""
_FLESH_M[[J.LEFT_HIP, J.RIGHT_HIP, J.SPINE1, J.SPINE2, J.SPINE3, J.NECK, J.HEAD]] = 0.23
_FLESH_M[[J.LEFT_KNEE, J.RIGHT_KNEE]] = 0.16
_GRID_M, _GRID_REACH_M = 0.5, 4.0
_CLEAR_M, _GONE_M = 1.2, 3.2
"""Along the floor from the person, where the room starts to fade and where it has gone."""
_SHADED, _LIT, _GRID = np.array([[0.2, 0.26, 0.37], [0.74, 0.79, 0.87], [0.66, 0.7, 0.75]], np.float32)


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


@dataclass(frozen=True, eq=False)
class RoomSurface:
    """What the camera sees, but for the floor and the people."""

    vertices: Floats
    """(vertices, 7) float32 world XYZ, and RGBA from 0 to 1."""
    faces: Ints
    """(faces, 3) int32, which face the camera."""


class MeasuredRoom:
    """Follows the room from frame to frame. What a person hides stays as it was last seen."""

    def __init__(self) -> None:
        self._inverse_per_m = np.zeros((0, 0), np.float32)
        """(rows, columns) of the cells; zero where nothing has been seen."""
        self._lens: Floats = np.zeros(4)
        self._world_from_camera: Floats = np.eye(4)

    def see(self, depth_m: Floats, intrinsics: Intrinsics, world_from_camera: Floats, people: Bools) -> None:
        """Take in (rows, columns) depth, less the pixels of ``people``."""
        step = max(round(math.sqrt(depth_m.size / _CELLS)), 1)
        inverse = cv2.medianBlur(cv2.patchNaNs(1 / np.asarray(depth_m, np.float32), 0), 3)[::step, ::step]
        hidden = cv2.dilate(people.view(np.uint8), np.ones((2 * step + 1,) * 2, np.uint8))[::step, ::step] > 0
        inverse = np.where(inverse > 0, cv2.bilateralFilter(inverse, 5, _NOISE_PER_M, 2), 0)
        last = self._inverse_per_m
        if last.shape != inverse.shape or not np.array_equal(world_from_camera, self._world_from_camera):
            last = np.zeros_like(inverse)
        steadied = np.where(
            np.abs(inverse - last) < _SAME_SURFACE * last, last + _FOLLOWING * (inverse - last), inverse
        )
        self._inverse_per_m = np.where(hidden | (inverse == 0), last, steadied)
        self._lens, self._world_from_camera = intrinsics.every(step).pinhole, world_from_camera

    def surface(self, centre_m: Floats) -> RoomSurface:
        """Return it lit, and fading out away from (3,) ``centre_m``, which may be NaN."""
        cells = self._inverse_per_m.size
        vertices, faces = np.zeros((cells, 7), np.float32), np.empty((2 * cells, 3), np.int32)
        lens, matrix, centre_m = (
            np.array(each, np.float64) for each in (self._lens, self._world_from_camera, centre_m)
        )
        faces = faces[: _triangulate(self._inverse_per_m, lens, matrix, centre_m, vertices, faces)]
        # The nearest come first, so that what lies behind them is not drawn as well.
        return RoomSurface(vertices, faces[np.argsort(-self._inverse_per_m.ravel()[faces[:, 0]])])


@kernel
def _triangulate(inverse: Floats, lens: Floats, matrix: Floats, centre_m: Floats, out: Floats, faces: Ints) -> int:
    """Fill ``out`` and ``faces``, and return how many faces there are."""
    (rows, columns), flat, count = inverse.shape, inverse.ravel(), 0
    normals = np.zeros((rows * columns, 3))
    for cell in range(rows * columns):
        across, down = (cell % columns - lens[2]) / lens[0], (cell // columns - lens[3]) / lens[1]
        for axis in range(3):
            ray = matrix[axis, 0] * across + matrix[axis, 1] * down + matrix[axis, 2]
            out[cell, axis] = ray / max(flat[cell], 1e-3) + matrix[axis, 3]
        away_m = math.hypot(out[cell, 0] - centre_m[0], out[cell, 2] - centre_m[2])
        out[cell, 6] = _OPACITY * (max(_GONE_M - away_m, 0.0) / (_GONE_M - _CLEAR_M) if away_m > _CLEAR_M else 1.0)
        out[cell, 6] *= min(max(out[cell, 1] / (2 * _FLOOR_M) - 0.2, 0.01), 1.0)
    for row in range(rows - 1):
        for a in range(row * columns, (row + 1) * columns - 1):
            b, c, d = a + columns, a + columns + 1, a + 1
            # The diagonal runs along an edge and not across it, so that slanting outlines have no steps.
            halves = (
                ((a, b, c), (a, c, d)) if abs(flat[a] - flat[c]) < abs(flat[b] - flat[d]) else ((a, b, d), (b, c, d))
            )
            for p, q, r in halves:
                far, near = min(flat[p], flat[q], flat[r]), max(flat[p], flat[q], flat[r])
                joined = near - far < far * _STEEPEST / lens[0]
                if joined and max(out[p, 1], out[q, 1], out[r, 1]) > _FLOOR_M and out[p, 6] > 0:
                    faces[count, 0], faces[count, 1], faces[count, 2], count = p, q, r, count + 1
                    for i, j, k in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
                        part = (out[q, j] - out[p, j]) * (out[r, k] - out[p, k])
                        part -= (out[q, k] - out[p, k]) * (out[r, j] - out[p, j])
                        for corner in (p, q, r):
                            normals[corner, i] += part
    for cell in range(rows * columns):
        x, y, z = normals[cell]
        lit = (x * LIGHT[0] + y * LIGHT[1] + z * LIGHT[2]) / (math.sqrt(x * x + y * y + z * z) + 1e-12)
        for channel in range(3):
            out[cell, 3 + channel] = _SHADED[channel] + (0.3 + 0.7 * lit) * (_LIT[channel] - _SHADED[channel])
    return count


def floor_grid(centre_m: Floats) -> Floats:
    """Return rows of world XYZ and RGB, two for each piece of line, that fade out away from (3,) ``centre_m``."""
    ticks_m = np.arange(-_GRID_REACH_M, _GRID_REACH_M + _GRID_M, _GRID_M)
    x, z = np.meshgrid(*(ticks_m + round(centre_m[axis] / _GRID_M) * _GRID_M for axis in (0, 2)))
    fade = np.minimum(np.hypot(x - centre_m[0], z - centre_m[2]) / _GRID_REACH_M, 1.0)[..., None]
    knots = np.dstack([x, np.zeros_like(x), z, _GRID + fade * (palette.BACKDROP - _GRID)]).astype(np.float32)
    pieces = [np.stack([way[:-1], way[1:]], axis=2).reshape(-1, 2, 6) for way in (knots, knots.swapaxes(0, 1))]
    return np.concatenate(pieces).reshape(-1, 6)
