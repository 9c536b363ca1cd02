"""The silhouette that carries to other rooms: levelled, centred and at metric scale, wherever the camera hangs."""

import numpy as np

from ..core.arrays import Bytes, Floats, Ints
from ..core.jit import kernel, lean_kernel
from ..tracking.network.detection import Detection
from ..tracking.network.view import View
from ..tracking.scene.floor import Floor
from ..tracking.scene.frame import SegmentedFrame
from .silhouette import SILHOUETTE_SHAPE, STEP_M

MIDDLE = 128
"""The value of a reading at the person's mean distance."""
_ROWS, _COLUMNS = SILHOUETTE_SHAPE
_LOWEST_M = -0.07
_SAME_SURFACE_M = 0.08


def levelled_points_m(segmented: SegmentedFrame, floor: Floor, detection: Detection) -> tuple[Floats, float]:
    """Return the person's readings as (n, 3) float32 across, above the floor and behind, about a pixel apart.

    Across is turned so that the upper half leans its way, which gives a mirrored recording the same picture. The
    second value is -1 where that took a mirror, and else 1.
    """
    lens, points_m = segmented.intrinsics, np.empty((4 * len(detection.pixels), 3), np.float32)
    middle_m = np.zeros(3)
    count = _sample(segmented.depth_m, detection.pixels, lens.pinhole, detection.cell_m2**0.5 / 4, points_m, middle_m)
    across, _down, _forward = View.at(middle_m + 1e-9, floor.up).axes.tolist()
    (a, b, c), (x, y, z) = floor.up.tolist(), across
    axes = np.array([across, (a, b, c), (b * z - c * y, c * x - a * z, a * y - b * x)])
    return points_m[:count], _level(points_m[:count], middle_m, axes, float(floor.height_m(middle_m)))


@lean_kernel
def _level(points_m: Floats, middle_m: Floats, axes: Floats, height_m: float) -> float:
    """Turn points about their middle, which is put at ``height_m``. Return -1 if they were then mirrored, or 1."""
    lean_m2 = 0.0
    for index in range(len(points_m)):
        x, y, z = points_m[index, 0] - middle_m[0], points_m[index, 1] - middle_m[1], points_m[index, 2] - middle_m[2]
        for axis in range(3):
            points_m[index, axis] = axes[axis, 0] * x + axes[axis, 1] * y + axes[axis, 2] * z
        lean_m2 += points_m[index, 0] * points_m[index, 1]
    hand = -1.0 if lean_m2 < 0 else 1.0
    for index in range(len(points_m)):
        points_m[index, 0], points_m[index, 1] = hand * points_m[index, 0], height_m + points_m[index, 1]
    return hand


@kernel
def drawn_silhouette(points_m: Floats) -> Bytes:
    """Return the (90, 120) picture of levelled points, whose last rows are the floor; zero off the person."""
    picture = np.zeros((_ROWS, _COLUMNS), np.uint8)
    for index in range(len(points_m)):
        top = int(np.floor(_ROWS - 0.5 - (points_m[index, 1] - _LOWEST_M) / STEP_M))
        left = int(np.floor(_COLUMNS / 2 - 0.5 + points_m[index, 0] / STEP_M))
        value = int(min(max(MIDDLE + 0.5 + points_m[index, 2] / STEP_M, 1), 255))
        for row in range(max(top, 0), min(top + 2, _ROWS)):
            for column in range(max(left, 0), min(left + 2, _COLUMNS)):
                if picture[row, column] == 0 or value < picture[row, column]:
                    picture[row, column] = value
    return picture


@lean_kernel
def _sample(depth_m: Floats, pixels: Ints, lens: Floats, apart_m: float, points_m: Floats, middle_m: Floats) -> int:
    """Take four readings about each of a mask's cells, where they are of the cell's own surface. Note their mean."""
    (rows, columns), count = depth_m.shape, 0
    (fx, fy, cx, cy), total_m = (lens[0], lens[1], lens[2], lens[3]), (0.0, 0.0, 0.0)
    for pixel in pixels:
        row, column = divmod(pixel, columns)
        own_m = depth_m[row, column]
        reach = max(round(apart_m * fx / own_m), 1)
        for v in (max(row - reach, 0), min(row + reach, rows - 1)):
            for u in (max(column - reach, 0), min(column + reach, columns - 1)):
                z = depth_m[v, u]
                if abs(z - own_m) < _SAME_SURFACE_M:
                    x, y = (u - cx) / fx * z, (v - cy) / fy * z
                    points_m[count, 0], points_m[count, 1], points_m[count, 2] = x, y, z
                    total_m, count = (total_m[0] + x, total_m[1] + y, total_m[2] + z), count + 1
    for axis in range(3):
        middle_m[axis] = total_m[axis] / max(count, 1)
    return count
