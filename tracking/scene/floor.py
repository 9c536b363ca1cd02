"""The floor as the room shows it: a wide level plane, with little beneath it. The body has the last word on it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...core.arrays import Bools, Floats
from ...core.camera import Intrinsics

UPRIGHT = np.array([0.0, -1.0, 0.0])
"""Up, for a level camera."""
_MOUNTINGS = (UPRIGHT, -UPRIGHT, np.array([1.0, 0.0, 0.0]), np.array([-1.0, 0.0, 0.0]))
"""Level, upside down and on either side."""
_STEEPEST_DEG, _MOST_ROLL_DEG, _GRAVITY_DEG = 65.0, 45.0, 8.0
_HEIGHTS_M = (0.2, 5.0)
_LEAST_SHARE = 0.012
"""Of the picture. Less than this is as likely a slice through walls and furniture."""
_BENEATH = 3.0
_ALIKE, _ALIKE_M = np.cos(np.radians(1.8)), 0.06
_CREASE = 0.008
"""Inverse depth that bends by more than this, in 1 / metres, is no plane."""
_POINTS, _TRIES, _JUDGES = 4000, 300, 3
"""Every so many of the points judge the planes that are tried."""


@dataclass(frozen=True, eq=False)
class Floor:
    """A plane in the camera frame, and how well it is known."""

    up: Floats
    """(3,) in the camera frame."""
    camera_height_m: float
    seen: bool = True
    """False where it is inferred from the person."""
    up_known: bool = True
    """False where that goes for its direction too: neither an accelerometer nor any level surface shows it."""
    guides: bool = False
    """Whether the network is shown it although it is inferred, so that it knows how high hidden legs must reach."""

    @cached_property
    def plane(self) -> Floats | None:
        """As ``View.picture`` takes it."""
        return np.append(self.up, self.camera_height_m) if self.seen or self.guides else None

    def withheld(self) -> "Floor":
        """Return the same, for a look that is not to be told where the floor is."""
        return replace(self, seen=False, guides=False)

    def is_like(self, other: "Floor") -> bool:
        """Return whether the two could be estimates of one floor."""
        alike = self.up @ other.up > _ALIKE and abs(self.camera_height_m - other.camera_height_m) < _ALIKE_M
        return bool(alike and self.seen == other.seen)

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


class Planes:
    """The level surfaces in a picture of the room. ``noise`` is in 1 / metres."""

    def __init__(self, depth_m: Floats, intrinsics: Intrinsics, noise: float) -> None:
        self._points_m, self._normals, pixels = _surface(depth_m, intrinsics, noise)
        self._askew = np.radians(_GRAVITY_DEG) + 12 * noise
        self._least = max(_LEAST_SHARE * pixels, 3)
        # A reading slides along its ray, so its height errs by its noise times its depth times the camera's height.
        self._tolerances_m = 0.012 + (0.006 + 1.6 * noise) * self._points_m[:, 2]

    def possible_floors(self, gravity: Floats | None = None) -> list[Floor]:
        """Return a floor for each way that the camera may be mounted, the likeliest first; unseen where none shows.

        To a camera on its side a wall looks like a floor, so only a person can settle which it is. ``gravity`` is
        believed until then.
        """
        if gravity is None:
            return [self._floor(mounting) for mounting in _MOUNTINGS]
        others = [self._floor(mounting) for mounting in _MOUNTINGS if abs(mounting @ gravity) < 0.5]
        return [self._floor_against(gravity), self._floor_against(-gravity), *others]

    def floor_near(self, guess: Floor, within_m: float, at_m: Floats) -> Floor | None:
        """Return a plane that lies about as the guess does, and this near to it at a point, whatever is beneath."""
        tilt = np.radians(_GRAVITY_DEG if guess.up_known else 2 * _GRAVITY_DEG)
        slack_m = within_m + self._tolerances_m + 0.5 * tilt * np.linalg.norm(self._points_m - at_m, axis=1)
        near = np.abs(guess.height_m(self._points_m)) < slack_m
        floor = self._widest(near & (self._normals @ guess.up > 0.85), beneath=0)
        if floor and floor.up @ guess.up > np.cos(tilt) and abs(floor.height_m(at_m) - guess.height_m(at_m)) < within_m:
            return floor
        return None

    def _floor(self, mounting: Floats) -> Floor:
        normals = self._normals
        level = normals[:, :2] @ mounting[:2] > np.cos(np.radians(_MOST_ROLL_DEG)) * np.hypot(*normals[:, :2].T)
        facing = level & (normals[:, 2] > -np.sin(np.radians(_STEEPEST_DEG))) & (normals[:, 2] < 0.5)
        for beneath in (_BENEATH, 0):
            floor = self._widest(facing, beneath)
            if floor and floor.up @ mounting > np.cos(np.radians(_STEEPEST_DEG)):
                # What has much beneath it is a worktop, or a floor that mirrors the room. Either is level.
                return replace(floor, seen=bool(beneath))
        return Floor(mounting, 1.0, seen=False, up_known=False)

    def _floor_against(self, gravity: Floats) -> Floor:
        floor = self._widest(self._normals @ -gravity > np.cos(np.radians(3 * _GRAVITY_DEG)), _BENEATH)
        return (
            floor if floor and floor.up @ -gravity > np.cos(np.radians(_GRAVITY_DEG)) else Floor(-gravity, 1.0, False)
        )

    def _widest(self, candidates: Bools, beneath: float) -> Floor | None:
        """RANSAC over the candidates. Each point that lies beneath a plane costs it so many of its own."""
        facing, points_m = np.flatnonzero(candidates), self._points_m
        if len(facing) < self._least:
            return None
        a, b, c = points_m[np.random.default_rng(0).choice(facing, (3, _TRIES))]
        ups = np.cross(b - a, c - a)
        ups *= -np.sign((ups * a).sum(1, keepdims=True)) / (np.linalg.norm(ups, axis=1, keepdims=True) + 1e-12)
        camera_heights_m = -(ups * a).sum(1)
        planes = np.vstack([ups.T, camera_heights_m], dtype=np.float32)
        scaled = (np.c_[points_m, np.ones(len(points_m))] / self._tolerances_m[:, None]).astype(np.float32)
        on = np.maximum(1 - np.square(scaled[facing] @ planes) / 2, 0)
        on *= self._normals[facing].astype(np.float32) @ planes[:3] > 0.85
        scores = on.sum(0)
        if beneath:
            scores -= beneath * _JUDGES * (scaled[::_JUDGES] @ planes < -4).sum(0, np.float32)
        scores[(camera_heights_m < _HEIGHTS_M[0]) | (camera_heights_m > _HEIGHTS_M[1])] = 0
        best = scores.argmax()
        if scores[best] < self._least:
            return None
        floor = Floor(ups[best], float(camera_heights_m[best]))
        for _ in range(3):
            floor = _refitted(floor, points_m[facing], self._tolerances_m[facing])
        # A plane through two strips at different heights fits their points, but not the way that they face.
        normal = np.median(self._normals[facing[on[:, best] > 0]], 0)
        return floor if normal @ floor.up > np.cos(self._askew) * np.linalg.norm(normal) else None


def _surface(depth_m: Floats, intrinsics: Intrinsics, noise: float) -> tuple[Floats, Floats, int]:
    """A few thousand points, their normals (NaN at holes and creases), and how many pixels were looked at."""
    step = max(round((depth_m.size / _POINTS) ** 0.5), 1)
    grid_m = intrinsics.every(step).unproject(np.where(np.isfinite(depth_m), depth_m, np.nan)[::step, ::step])
    padded_m = np.pad(grid_m, ((1, 1), (2, 2), (0, 0)), constant_values=np.nan).astype(np.float64)
    normals = np.cross(padded_m[2:, 2:-2] - padded_m[:-2, 2:-2], padded_m[1:-1, 4:] - padded_m[1:-1, :-4])
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True) + 1e-12
    # The line where a wall meets a strip of floor has a normal between theirs, and any plane passes through a line.
    inverse = 1 / padded_m[:, 2:-2, 2]
    normals[np.abs(inverse[2:] + inverse[:-2] - 2 * inverse[1:-1]) > _CREASE + 4 * noise] = np.nan
    read = np.isfinite(grid_m[..., 2])
    return grid_m[read].astype(np.float64), normals[read], read.size


def _refitted(floor: Floor, points_m: Floats, tolerances_m: Floats) -> Floor:
    weights = np.maximum(1 - (floor.height_m(points_m) / (2 * tolerances_m)) ** 2, 0) ** 2
    centre_m = np.average(points_m, 0, weights)
    up = np.linalg.eigh((points_m - centre_m).T * weights @ (points_m - centre_m))[1][:, 0]
    up *= np.sign(up @ floor.up)
    return Floor(up, float(-up @ centre_m))
