"""A pinhole depth camera and its frames. Camera frame: +X right, +Y down, +Z forward."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats


@dataclass(frozen=True)
class Intrinsics:
    """Focal lengths, principal point and image size, in pixels, with the centre of the top left pixel at (0, 0)."""

    fx: float
    fy: float
    cx: float
    cy: float
    columns: int
    rows: int

    @cached_property
    def pinhole(self) -> Floats:
        """(4,) fx, fy, cx and cy, as kernels take them."""
        return np.array([self.fx, self.fy, self.cx, self.cy], np.float64)

    def project(self, points_m: Floats) -> Floats:
        """Return the (..., 2) column and row of (..., 3) camera-frame points."""
        return np.asarray(points_m[..., :2] / points_m[..., 2:] * self.pinhole[:2] + self.pinhole[2:])

    def unproject(self, depth_m: Floats) -> Floats:
        """Return the (rows, columns, 3) camera-frame points of a depth image."""
        across = (np.arange(self.columns, dtype=np.float32) - self.cx) / self.fx
        down = (np.arange(self.rows, dtype=np.float32)[:, None] - self.cy) / self.fy
        return np.stack([across * depth_m, down * depth_m, depth_m], axis=-1)

    def every(self, step: int) -> "Intrinsics":
        """Return the intrinsics of ``image[::step, ::step]``."""
        columns, rows = -(-self.columns // step), -(-self.rows // step)
        return Intrinsics(self.fx / step, self.fy / step, self.cx / step, self.cy / step, columns, rows)


@dataclass(frozen=True, eq=False)
class DepthFrame:
    """One image as the sensor gave it, so that recording it loses nothing."""

    depth: NDArray[np.uint16] | NDArray[np.float32]
    """(rows, columns) distance along camera +Z in ``depth_unit_m``; 0 where the sensor saw nothing."""
    depth_unit_m: float
    time_s: float
    """Since the first frame of the session."""
    pose: Floats | None = None
    """(4, 4) ``world_from_camera`` as the device tracked it, in a world of its own whose +Y is up; or None."""

    @cached_property
    def depth_m(self) -> NDArray[np.float32]:
        """(rows, columns); NaN where the sensor saw nothing."""
        metres = np.multiply(self.depth, self.depth_unit_m, dtype=np.float32)
        metres[self.depth == 0] = np.nan
        return metres
