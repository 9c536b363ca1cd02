"""Noticing that the camera was moved."""

from dataclasses import dataclass

import cv2
import numpy as np

from ...core.arrays import Bools, Floats
from ...core.camera import Intrinsics
from .background import margin_m
from .floor import Floor


@dataclass(frozen=True)
class BumpParameters:
    step_px: int = 6
    """Only every so many rows and columns are compared. Chosen."""
    tiles_across: int = 4
    """The picture is judged in this many tiles each way. Chosen."""
    noise_gain: float = 1.3
    """The background's margin is taken at this many times the noise. Chosen."""
    furnished_share: float = 0.4
    """A tile counts if this share of it shows something other than the floor. Chosen."""
    least_tiles: int = 4
    """With fewer such tiles, only the floor can show a bump. Chosen."""
    changed_share: float = 0.06
    """A tile has changed if this share of its readings have. Chosen."""
    changed_tiles_share: float = 0.8
    """A bump changes at least this share of the tiles. Chosen."""
    receded_tiles_share: float = 0.3
    """A bump also makes this share of the tiles farther, which a person cannot do. Chosen."""
    on_floor_m: float = 0.04
    """Background within this height of the floor is the floor. Chosen."""
    least_floor_readings: int = 30
    """With no more readings of the floor than this, it is not judged. Chosen."""
    level_m: float = 0.05
    """A reading of the floor is still level within this height, plus ``level_m2`` times the noise. Chosen."""
    level_m2: float = 8
    """Turns the noise, in 1 / metres, into further height. Chosen."""
    level_share: float = 0.25
    """The floor has tipped if less than this share of it is still level. Chosen."""
    tipped_m: float = 0.5
    """A tipped floor stays within this height of where it was, and a person in front of it does not. Chosen."""
    tipped_share: float = 0.8
    """This share of the floor's readings must stay within ``tipped_m``. Chosen."""


BUMP = BumpParameters()
_FINITE_M = 1e3
"""Stands for an infinite depth in products."""


class BumpDetector:
    """A coarse copy of the background, to tell whether a later frame was taken from the same place.

    Args:
        background_m: (rows, columns); +inf where there is no surface.
        intrinsics: Of that image.
        floor: In the camera frame.
        noise: In 1 / metres.
    """

    def __init__(self, background_m: Floats, intrinsics: Intrinsics, floor: Floor, noise: float) -> None:
        # Beside an edge the sensor may read either surface, so a change must pass the farthest or nearest neighbour.
        around = np.ones((3, 3), np.uint8)
        farthest_m, nearest_m = (
            _thinned(spread(background_m, around)).astype(np.float32) for spread in (cv2.dilate, cv2.erode)
        )
        self._beyond_m = farthest_m + margin_m(farthest_m, BUMP.noise_gain * noise)
        self._before_m = nearest_m - margin_m(nearest_m, BUMP.noise_gain * noise)
        self._floor, self._level_m = floor, BUMP.level_m + BUMP.level_m2 * noise
        self._rises = intrinsics.every(BUMP.step_px).unproject(np.ones(farthest_m.shape, np.float32)) @ floor.up
        self._on_floor = floor.seen & (np.abs(self._heights_m(_thinned(background_m))) < BUMP.on_floor_m)
        self._furnished = _tile_shares(np.isfinite(farthest_m) & ~self._on_floor) > BUMP.furnished_share

    def shifted(self, depth_m: Floats) -> bool:
        """Return whether the (rows, columns) image ``depth_m`` was taken from another place than the background."""
        coarse_m = _thinned(depth_m).copy()
        return self._room_changed(coarse_m) or self._floor_tipped(coarse_m)

    def _room_changed(self, coarse_m: Floats) -> bool:
        farther = _tile_shares(coarse_m > self._beyond_m)[self._furnished]
        tiles, receded = len(farther), np.count_nonzero(farther > BUMP.changed_share)
        if tiles < BUMP.least_tiles or receded <= BUMP.receded_tiles_share * tiles:
            return False
        nearer = _tile_shares(coarse_m < self._before_m)[self._furnished]
        return bool(np.count_nonzero(farther + nearer > BUMP.changed_share) > BUMP.changed_tiles_share * tiles)

    def _floor_tipped(self, coarse_m: Floats) -> bool:
        off_m = np.abs(self._heights_m(coarse_m)[self._on_floor])
        off_m = off_m[np.isfinite(off_m)]
        return bool(
            len(off_m) > BUMP.least_floor_readings
            and np.count_nonzero(off_m < self._level_m) < BUMP.level_share * len(off_m)
            and np.count_nonzero(off_m < BUMP.tipped_m) > BUMP.tipped_share * len(off_m)
        )

    def _heights_m(self, coarse_m: Floats) -> Floats:
        return np.asarray(np.minimum(coarse_m, _FINITE_M) * self._rises + self._floor.camera_height_m)


def _thinned(image: np.ndarray) -> Floats:
    return image[:: BUMP.step_px, :: BUMP.step_px]


def _tile_shares(flags: Bools) -> Floats:
    size = BUMP.tiles_across, BUMP.tiles_across
    return np.asarray(cv2.resize(flags.astype(np.float32), size, interpolation=cv2.INTER_AREA), np.float32)
