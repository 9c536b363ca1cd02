"""A depth frame as the tracker works on it: thinned, in metres, and divided into background and foreground."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.arrays import Bools, Floats, Ints
from ...core.camera import DepthFrame, Intrinsics
from ...core.jit import kernel
from .ground import Terrain


class FrameParameters(NamedTuple):
    farthest_m: float = 12.0
    """Readings beyond this are dropped. Chosen."""
    least_focal_px: int = 200
    """Images are thinned down to about this focal length. Chosen so that a pixel spans only 2 cm at 4 m."""


FRAME = FrameParameters()


@dataclass(frozen=True, eq=False)
class SegmentedFrame:
    """One frame at the working resolution."""

    depth_m: Floats
    """(rows, columns) float32; NaN where the sensor saw nothing."""
    moved: Bools
    """(rows, columns) the foreground: readings that stand in front of the background."""
    intrinsics: Intrinsics
    noise: float = 0.0
    """Standard deviation of inverse depth, in 1 / metres."""
    smoothing: float = 0.0
    """The width of edges, as an angle, if the depth is smoothed."""
    step_per_m: float = 0.0
    """Of inverse depth, if its steps were coarse."""
    terrain: Terrain | None = None
    """What there is to stand on in the room; None while no floor is seen."""

    def error_m(self, distance_m: float) -> float:
        """Return how far a reading at ``distance_m`` errs, by the worst of noise, steps and smoothing."""
        return max(max(self.noise, self.step_per_m / 12**0.5) * distance_m**2, self.smoothing * distance_m / 2)

    def points_m(self, pixels: Ints) -> Floats:
        """Return the (n, 3) camera-frame points of ``pixels``, which are (n,) flat indices."""
        return _points_m(self.depth_m, self.intrinsics.pinhole, np.asarray(pixels, np.int64))


def working_step(intrinsics: Intrinsics) -> int:
    """Return n, where the tracker works on every nth row and column of a camera with these ``intrinsics``."""
    return max(int(intrinsics.fx / FRAME.least_focal_px), 1)


def working_depth_m(frame: DepthFrame, step: int) -> Floats:
    """Return every ``step``-th row and column of a ``frame`` as float32 metres; NaN for no reading, or out of range."""
    if frame.depth.dtype == np.uint16:  # One layout, so that the kernel is compiled once.
        depth = np.require(frame.depth, np.uint16, ["C", "W"])
        return _looked_up(depth, step, _metres_by_reading(frame.depth_unit_m))
    return _in_metres(frame.depth[::step, ::step], frame.depth_unit_m)


def _in_metres(depth: NDArray[np.generic], unit_m: float) -> Floats:
    image = depth.astype(np.float32, order="C")
    _to_metres(image.ravel(), float(unit_m))
    return image


@lru_cache(maxsize=4)
def _metres_by_reading(unit_m: float) -> Floats:
    return _in_metres(np.arange(1 << 16), unit_m)


@kernel
def _looked_up(depth: NDArray[np.uint16], step: int, table_m: Floats) -> Floats:
    image = np.empty((-(-len(depth) // step), -(-depth.shape[1] // step)), np.float32)
    for row in range(len(image)):
        for column in range(image.shape[1]):
            image[row, column] = table_m[depth[row * step, np.uint64(column * step)]]
    return image


@kernel
def _points_m(depth_m: Floats, lens: Floats, pixels: Ints) -> Floats:
    points_m = np.empty((len(pixels), 3))
    for index in range(len(pixels)):
        row, column = divmod(pixels[index], depth_m.shape[1])
        z = points_m[index, 2] = depth_m[row, column] if row < len(depth_m) else np.nan
        points_m[index, 0], points_m[index, 1] = (column - lens[2]) / lens[0] * z, (row - lens[3]) / lens[1] * z
    return points_m


@kernel
def _to_metres(values: Floats, unit_m: float) -> None:
    """Multiply in double precision, so that the same depth in any unit gives the same metres."""
    for index in range(len(values)):
        depth = values[index] * unit_m
        values[index] = depth if 0 < depth < FRAME.farthest_m else np.float32(np.nan)
