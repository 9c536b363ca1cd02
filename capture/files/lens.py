"""Taking lens distortion out of depth images."""

from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from ...core.arrays import Floats
from ...core.camera import Intrinsics
from ..recording import Depth, as_depth

_WIDEST_DEG = 62.0
"""From the axis. A pinhole picture of more would have few pixels left for its middle."""


def undistorter(raw: Intrinsics, coefficients: Floats) -> tuple[Intrinsics, Callable[[Depth], Depth]]:
    """Return the pinhole of the same size that sees as far to each side, and a function that gives its image.

    ``coefficients`` are OpenCV's k1, k2, p1, p2, k3 and optionally k4, k5, k6. Each pixel takes its nearest
    reading, since a blend across an edge would be a point in mid-air.
    """
    coefficients = np.array(coefficients, dtype=np.float64)
    if not coefficients.any():
        return raw, as_depth
    k1, k2, _p1, _p2, k3, k4, k5, k6 = np.pad(coefficients, (0, 8 - len(coefficients)))
    slopes = np.tan(np.radians(np.arange(0, 80, 0.05)))
    with np.errstate(all="ignore"):
        bent = slopes * np.polyval([k3, k2, k1, 1], slopes**2) / np.polyval([k6, k5, k4, 1], slopes**2)
        holds = np.logical_and.accumulate(np.diff(bent, prepend=-1) > 0)  # Further out, the model folds back.
    if not holds[0]:
        return raw, as_depth
    edges = np.abs([raw.cx, raw.columns - 1 - raw.cx, raw.cy, raw.rows - 1 - raw.cy]).clip(1)
    edges /= (raw.fx, raw.fx, raw.fy, raw.fy)
    seen = np.interp(edges, bent[holds], slopes[holds]).clip(1e-3, np.tan(np.radians(_WIDEST_DEG)))
    scale = min(float((edges / seen).min()), 1.0)
    pinhole = replace(raw, fx=raw.fx * scale, fy=raw.fy * scale)
    columns, rows = cv2.initUndistortRectifyMap(
        _matrix(raw), coefficients, np.eye(3), _matrix(pinhole), (raw.columns, raw.rows), cv2.CV_32FC1
    )
    rays = pinhole.unproject(np.ones(columns.shape, np.float32))
    columns[np.hypot(rays[..., 0], rays[..., 1]) > slopes[holds][-1]] = -1
    return pinhole, lambda depth: as_depth(cv2.remap(depth, columns, rows, cv2.INTER_NEAREST))


def _matrix(lens: Intrinsics) -> Floats:
    return np.array([[lens.fx, 0, lens.cx], [0, lens.fy, lens.cy], [0, 0, 1]])
