"""Noticing that the camera was moved."""

import cv2
import numpy as np

from ..core.arrays import Floats
from ..core.camera import Intrinsics
from .background import margin_m
from .floor import Floor

_STEP, _TILES = 6, 4


class Landmarks:
    """A coarse copy of the room, to tell whether a later frame was taken from the same place."""

    def __init__(self, background_m: Floats, intrinsics: Intrinsics, floor: Floor) -> None:
        # Beside an edge either surface may answer, so the farthest neighbour is what must be passed.
        farthest_m = cv2.dilate(background_m, np.ones((3, 3), np.uint8))[::_STEP, ::_STEP]
        self._beyond_m = farthest_m + margin_m(farthest_m)
        self._floor = floor
        self._rises = intrinsics.every(_STEP).unproject(np.ones(farthest_m.shape, np.float32)) @ floor.up
        self._on_floor = floor.seen & (np.abs(self._heights_m(background_m)) < 0.04)

    def _heights_m(self, depth_m: Floats) -> Floats:
        return np.asarray(np.minimum(depth_m[::_STEP, ::_STEP], 1e3) * self._rises + self._floor.camera_height_m)

    def shifted(self, depth_m: Floats) -> bool:
        """Whether the room has receded all over the picture, or its floor has tipped. People do neither."""
        beyond = (depth_m[::_STEP, ::_STEP] > self._beyond_m).astype(np.float32)
        if (cv2.resize(beyond, (_TILES, _TILES), interpolation=cv2.INTER_AREA) > 0.06).mean() > 0.4:
            return True
        off_m = np.abs(self._heights_m(depth_m)[self._on_floor])
        off_m = off_m[np.isfinite(off_m)]
        return len(off_m) > 30 and (off_m < 0.05).mean() < 0.25 and (off_m < 0.5).mean() > 0.8
