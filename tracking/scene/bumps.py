"""Noticing that the camera was moved."""

import cv2
import numpy as np

from ...core.arrays import Bools, Floats
from ...core.camera import Intrinsics
from .background import margin_m
from .floor import Floor

_STEP, _TILES = 6, 4


def _tiled(flags: Bools) -> Floats:
    return np.asarray(cv2.resize(flags.astype(np.float32), (_TILES, _TILES), interpolation=cv2.INTER_AREA), np.float32)


class BumpDetector:
    """A coarse copy of the room, to tell whether a later frame was taken from the same place."""

    def __init__(self, background_m: Floats, intrinsics: Intrinsics, floor: Floor, noise: float) -> None:
        # Beside an edge either surface may answer, so it is the farthest or nearest neighbour that must be passed.
        around = np.ones((3, 3), np.uint8)
        farthest_m, nearest_m = (
            spread(background_m, around)[::_STEP, ::_STEP].astype(np.float32) for spread in (cv2.dilate, cv2.erode)
        )
        self._beyond_m = farthest_m + margin_m(farthest_m, 1.3 * noise)
        self._before_m = nearest_m - margin_m(nearest_m, 1.3 * noise)
        self._floor, self._level_m = floor, 0.05 + 8 * noise
        self._rises = intrinsics.every(_STEP).unproject(np.ones(farthest_m.shape, np.float32)) @ floor.up
        self._on_floor = floor.seen & (np.abs(self._heights_m(background_m)) < 0.04)
        self._furnished = _tiled(np.isfinite(farthest_m) & ~self._on_floor) > 0.4

    def _heights_m(self, depth_m: Floats) -> Floats:
        return np.asarray(np.minimum(depth_m[::_STEP, ::_STEP], 1e3) * self._rises + self._floor.camera_height_m)

    def shifted(self, depth_m: Floats) -> bool:
        """Whether the room has changed all over and receded in part, or its floor has tipped. People do neither."""
        coarse_m, tiles = depth_m[::_STEP, ::_STEP], self._furnished.sum()
        beyond, before = (
            _tiled(off)[self._furnished] for off in (coarse_m > self._beyond_m, coarse_m < self._before_m)
        )
        if tiles >= _TILES and (beyond > 0.06).sum() > 0.3 * tiles and (beyond + before > 0.06).sum() > 0.8 * tiles:
            return True
        off_m = np.abs(self._heights_m(depth_m)[self._on_floor])
        off_m = off_m[np.isfinite(off_m)]
        return len(off_m) > 30 and (off_m < self._level_m).mean() < 0.25 and (off_m < 0.5).mean() > 0.8
