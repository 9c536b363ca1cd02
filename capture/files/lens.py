"""Taking lens distortion out of depth images."""

from collections.abc import Callable

import cv2
import numpy as np

from ...core.arrays import Floats
from ...core.camera import Intrinsics
from ..recording import Depth, as_depth


def undistorter(intrinsics: Intrinsics, coefficients: Floats) -> Callable[[Depth], Depth]:
    """Return a function that gives the pinhole image of the same size and intrinsics.

    ``coefficients`` are OpenCV's k1, k2, p1, p2, k3 and optionally k4, k5, k6. Each pixel takes its nearest
    reading, since a blend across an edge would be a point in mid-air.
    """
    matrix = np.array([[intrinsics.fx, 0, intrinsics.cx], [0, intrinsics.fy, intrinsics.cy], [0, 0, 1]])
    size = (intrinsics.columns, intrinsics.rows)
    columns, rows = cv2.initUndistortRectifyMap(
        matrix, np.array(coefficients, dtype=np.float64), np.eye(3), matrix, size, cv2.CV_32FC1
    )
    return lambda depth: as_depth(cv2.remap(depth, columns, rows, cv2.INTER_NEAREST))
