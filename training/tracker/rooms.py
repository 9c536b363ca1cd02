"""Real rooms for the joint network to learn in: stills of NYU Depth v2, with places where a person fits."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from ergodepth.body.stance import Y, turn
from ergodepth.core.camera import Intrinsics
from ergodepth.tracking.scene.floor import UPRIGHT, Floor

ROOM_BLOCK, HELD_OUT_EVERY = 50, 8
"""Neighbouring stills share a room, so whole blocks of indices are held out, less a margin at each end."""
_MARGIN = 4
_TRIES = 48


@dataclass(frozen=True, eq=False)
class Still:
    """One real picture. Its world is that of its floor, or of a level camera where no floor shows."""

    depth_m: np.ndarray
    """Infinite where there is no reading."""
    intrinsics: Intrinsics
    floor: Floor
    person: np.ndarray | None = None

    @cached_property
    def points_m(self) -> np.ndarray:
        """(n, 3) some of the readings, in the world."""
        points_m = self.intrinsics.every(4).unproject(np.minimum(self.depth_m[::4, ::4], 99))
        return self.floor.to_world(points_m[points_m[..., 2] < 6.5]).astype(np.float32)

    def scaled(self, factor: float) -> "Still":
        floor = replace(self.floor, camera_height_m=self.floor.camera_height_m * factor)
        return replace(self, depth_m=self.depth_m * np.float32(factor), floor=floor)

    def layer(self, image: np.ndarray, intrinsics: Intrinsics, rotmat: np.ndarray, outside: float) -> np.ndarray:
        """Return an image of this still as another camera in the same place sees it, turned by world-from-camera."""
        homography = _matrix(self.intrinsics) @ self._from(rotmat) @ np.linalg.inv(_matrix(intrinsics))
        flags, size = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP, (intrinsics.columns, intrinsics.rows)
        return cv2.warpPerspective(image, homography, size, flags=flags, borderValue=outside)

    def depth_from(self, intrinsics: Intrinsics, rotmat: np.ndarray) -> np.ndarray:
        """Return the depth that such a camera reads; infinite where this one read nothing."""
        rays = intrinsics.unproject(np.ones((intrinsics.rows, intrinsics.columns), np.float32))
        along = np.maximum(rays @ self._from(rotmat)[2].astype(np.float32), 0)
        return np.minimum(self.layer(self.depth_m, intrinsics, rotmat, np.inf) / (along + np.float32(1e-9)), np.inf)

    def _from(self, rotmat: np.ndarray) -> np.ndarray:
        return self.floor.world_from_camera[:3, :3].T @ rotmat

    def place_for(
        self, keypoints_m: np.ndarray, seat_m: float, may_rise: bool, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray] | None:
        """Return a turn and a shift that put a figure where most of it shows and none is inside anything.

        With ``seat_m`` it sits on something about that high, and with ``may_rise`` it rests on a bed or the like.
        """
        points_m = self.points_m
        if seat_m or may_rise:
            low_m, high_m = (seat_m - 0.08, seat_m + 0.12) if seat_m else (0.3, 0.8)
            points_m = points_m[(points_m[:, 1] > low_m) & (points_m[:, 1] < high_m)]
        if len(points_m) < 30:
            return None
        shifts_m = points_m[rng.integers(len(points_m), size=_TRIES)].astype(float)
        if not (seat_m or may_rise):
            shifts_m *= rng.uniform(0.55, 1.15, (_TRIES, 1))
        shifts_m[:, 1] *= may_rise
        turns = np.array([turn(Y, angle) for angle in rng.uniform(0, 360, 6)]).repeat(_TRIES // 6, 0)
        world_from_camera = self.floor.world_from_camera
        world_m = keypoints_m @ turns.transpose(0, 2, 1) + shifts_m[:, None]
        before_m, inside = self._before_m((world_m - world_from_camera[:3, 3]) @ world_from_camera[:3, :3])
        buried = inside & (before_m < -0.02) & (before_m > -0.35)
        shown = inside & (before_m >= -0.02)
        fits = (buried.sum(1) <= (4 if seat_m or may_rise else 1)) & (shown.mean(1) > rng.uniform(0.35, 0.9))
        fits &= np.hypot(shifts_m[:, 0], shifts_m[:, 2]) > 1.3
        if seat_m or may_rise:  # What carries the person must be level: it shows nowhere far behind their hips.
            hips_m = shifts_m + (0, seat_m - 0.03, 0) + rng.normal(0, 0.12, (4, _TRIES, 3)) * (1, 0, 1)
            fits &= (self._before_m((hips_m - world_from_camera[:3, 3]) @ world_from_camera[:3, :3])[0] < 0.1).all(0)
        return (turns[fits.argmax()], shifts_m[fits.argmax()]) if fits.any() else None

    def _before_m(self, points_m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How far camera-frame points lie before the room, and whether they are in the picture."""
        pixels = np.rint(self.intrinsics.project(np.maximum(points_m, (-99, -99, 0.1)))).astype(int)
        pixels = pixels.clip(0, (self.intrinsics.columns - 1, self.intrinsics.rows - 1))
        seen_m = self.depth_m[pixels[..., 1], pixels[..., 0]]
        return seen_m - points_m[..., 2], np.isfinite(seen_m) & (points_m[..., 2] > 0.7)


def _matrix(lens: Intrinsics) -> np.ndarray:
    return np.array([[lens.fx, 0, lens.cx], [0, lens.fy, lens.cy], [0, 0, 1]])


def _floor_of(points_m: np.ndarray) -> Floor:
    """The plane of (n, 3) readings of the floor, if they are enough to fix it."""
    if len(points_m) > 200:
        for _ in range(3):
            centre_m = points_m.mean(0)
            spreads, axes = np.linalg.eigh(np.cov(points_m.T))
            up = axes[:, 0] * -np.sign(axes[1, 0])
            off_m = np.abs((points_m - centre_m) @ up)
            points_m = points_m[off_m <= np.quantile(off_m, 0.85)]
        if spreads[1] > 0.12**2 and up @ UPRIGHT > 0.8 and 0.7 < -up @ centre_m < 2.2:
            return Floor(up.astype(float), float(-up @ centre_m))
    return Floor(np.array([0, -0.98, -0.199]), 1.35, seen=False)  # How those pictures were mostly taken.


def read_stills(path: Path, *, held_out: bool) -> list[Still]:
    with np.load(path) as stored:
        arrays = dict(stored)
    depths_m = np.where(arrays["depth"] > 0, arrays["depth"] * np.float32(arrays["depth_unit_m"]), np.float32(np.inf))
    intrinsics = Intrinsics(*arrays["intrinsics"], *depths_m.shape[:0:-1])
    phase = arrays["index"] % (ROOM_BLOCK * HELD_OUT_EVERY)
    chosen = (phase >= _MARGIN) & (phase < ROOM_BLOCK - _MARGIN) if held_out else phase >= ROOM_BLOCK
    stills = []
    for index in np.flatnonzero(chosen):
        on_floor = arrays["floor_mask"][index] if "floor_mask" in arrays else False
        depth_m = depths_m[index]
        floor = _floor_of(intrinsics.unproject(np.minimum(depth_m, 99))[on_floor & np.isfinite(depth_m)][::3])
        stills.append(
            Still(depth_m, intrinsics, floor, arrays["person_mask"][index] if "person_mask" in arrays else None)
        )
    return stills
