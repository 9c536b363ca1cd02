"""The floor: a wide plane with nothing beneath it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.camera import Intrinsics

UPRIGHT = np.array([0.0, -1.0, 0.0])
"""Up, for a level camera."""
_MOUNTINGS = (UPRIGHT, np.array([1.0, 0.0, 0.0]), np.array([-1.0, 0.0, 0.0]), -UPRIGHT)
"""Level, on either side and upside down."""
_STEEPEST_DEG, _MOST_ROLL_DEG, _GRAVITY_DEG = 65.0, 45.0, 8.0
_HEIGHTS_M = (0.2, 5.0)
_LEAST_SHARE = 0.012
"""Of the picture. Less than this is as likely a slice through walls and furniture."""
_POINTS, _TRIES, _JUDGES = 4000, 300, 3
"""Every so many of the points judge the planes that are tried."""


@dataclass(frozen=True, eq=False)
class Floor:
    up: Floats
    """(3,) in the camera frame."""
    camera_height_m: float
    seen: bool = True
    """False where it is inferred from the person."""

    @cached_property
    def plane(self) -> Floats | None:
        """As ``View.picture`` takes it."""
        return np.append(self.up, self.camera_height_m) if self.seen else None

    def height_m(self, points_m: Floats) -> Floats:
        return np.asarray(points_m @ self.up + self.camera_height_m)

    @cached_property
    def world_from_camera(self) -> Floats:
        """(4, 4). The world's origin is beneath the camera, which looks along -Z."""
        back = self.up * self.up[2] - (0.0, 0.0, 1.0)
        back /= np.linalg.norm(back)
        transform = np.eye(4)
        transform[:3, :3], transform[1, 3] = (np.cross(self.up, back), self.up, back), self.camera_height_m
        return transform

    def to_world(self, points_m: Floats) -> Floats:
        return np.asarray(points_m @ self.world_from_camera[:3, :3].T + self.world_from_camera[:3, 3])


def possible_floors(depth_m: Floats, intrinsics: Intrinsics, gravity: Floats | None = None) -> list[Floor]:
    """Return the floor for each way that the camera may be mounted, level first; unseen where none shows.

    To a camera on its side a wall looks like a floor, so without gravity only a person can settle which it is.
    """
    points_m, normals, pixels = _surface(depth_m, intrinsics)
    floors = []
    for mounting in _MOUNTINGS if gravity is None else (-gravity,):
        if gravity is None:
            level = normals[:, :2] @ mounting[:2] > np.cos(np.radians(_MOST_ROLL_DEG)) * np.hypot(*normals[:, :2].T)
            facing = level & (normals[:, 2] > -np.sin(np.radians(_STEEPEST_DEG))) & (normals[:, 2] < 0.5)
        else:
            facing = normals @ mounting > np.cos(np.radians(3 * _GRAVITY_DEG))
        floor = _widest(points_m, normals, np.flatnonzero(facing), _LEAST_SHARE * pixels)
        if floor and floor.up @ mounting > np.cos(np.radians(_STEEPEST_DEG if gravity is None else _GRAVITY_DEG)):
            floors.append(floor)
        elif not floors:
            floors.append(Floor(mounting, 1.0, seen=False))
    return floors


def _surface(depth_m: Floats, intrinsics: Intrinsics) -> tuple[Floats, Floats, int]:
    """A few thousand points, their normals towards the camera (NaN at holes), and how many pixels were looked at."""
    step = max(round((depth_m.size / _POINTS) ** 0.5), 1)
    grid_m = intrinsics.every(step).unproject(np.where(np.isfinite(depth_m), depth_m, np.nan)[::step, ::step])
    padded_m = np.pad(grid_m, ((1, 1), (2, 2), (0, 0)), mode="edge").astype(np.float64)
    normals = np.cross(padded_m[2:, 2:-2] - padded_m[:-2, 2:-2], padded_m[1:-1, 4:] - padded_m[1:-1, :-4])
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True) + 1e-12
    read = np.isfinite(grid_m[..., 2])
    return grid_m[read].astype(np.float64), normals[read], read.size


def _tolerance_m(points_m: Floats) -> Floats:
    return 0.012 + 0.006 * points_m[:, 2]


def _widest(points_m: Floats, normals: Floats, facing: Ints, least: float) -> Floor | None:
    """RANSAC over the points that face the right way. A table top loses by what shows beneath it."""
    if len(facing) < max(least, 3):
        return None
    a, b, c = points_m[np.random.default_rng(0).choice(facing, (3, _TRIES))]
    ups = np.cross(b - a, c - a)
    ups *= -np.sign((ups * a).sum(1, keepdims=True)) / (np.linalg.norm(ups, axis=1, keepdims=True) + 1e-12)
    camera_heights_m = -(ups * a).sum(1)
    planes = np.vstack([ups.T, camera_heights_m], dtype=np.float32)
    scaled = (np.c_[points_m, np.ones(len(points_m))] / _tolerance_m(points_m)[:, None]).astype(np.float32)
    on = np.maximum(1 - np.square(scaled[facing] @ planes) / 2, 0)
    on *= normals[facing].astype(np.float32) @ planes[:3] > 0.85
    scores = on.sum(0) - 3 * _JUDGES * (scaled[::_JUDGES] @ planes < -4).sum(0, np.float32)
    scores[(camera_heights_m < _HEIGHTS_M[0]) | (camera_heights_m > _HEIGHTS_M[1])] = 0
    best = scores.argmax()
    if scores[best] < least:
        return None
    floor = Floor(ups[best], camera_heights_m[best])
    for _ in range(3):
        floor = _refitted(floor, points_m[facing])
    return floor


def _refitted(floor: Floor, points_m: Floats) -> Floor:
    weights = np.maximum(1 - (floor.height_m(points_m) / (2 * _tolerance_m(points_m))) ** 2, 0) ** 2
    centre_m = np.average(points_m, 0, weights)
    up = np.linalg.eigh((points_m - centre_m).T * weights @ (points_m - centre_m))[1][:, 0]
    up *= np.sign(up @ floor.up)
    return Floor(up, float(-up @ centre_m))
