"""The silhouette that carries to other rooms: levelled, centred and at metric scale, wherever the camera hangs."""

import numpy as np

from ..core.arrays import Bytes, Floats, Ints
from ..core.jit import kernel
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
    count = _sample(segmented.depth_m, detection.pixels, lens.pinhole, detection.cell_m2**0.5 / 4, points_m)
    middle_m = np.ones(count, np.float32) @ points_m[:count] / max(count, 1)
    across, _down, _forward = View.at(middle_m + 1e-9, floor.up).axes
    (a, b, c), (x, y, z) = floor.up, across
    axes = np.array([across, floor.up, (b * z - c * y, c * x - a * z, a * y - b * x)], np.float32)
    levelled_m = (points_m[:count] - middle_m) @ axes.T
    hand = -1.0 if levelled_m[:, 0] @ levelled_m[:, 1] < 0 else 1.0
    levelled_m[:, 0] *= hand
    levelled_m[:, 1] += floor.height_m(middle_m)
    return levelled_m, hand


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


@kernel
def _sample(depth_m: Floats, pixels: Ints, lens: Floats, apart_m: float, points_m: Floats) -> int:
    """Take four readings about each of a mask's cells, where they are of the cell's own surface."""
    (rows, columns), count = depth_m.shape, 0
    for pixel in pixels:
        row, column = divmod(pixel, columns)
        own_m = depth_m[row, column]
        reach = max(round(apart_m * lens[0] / own_m), 1)
        for v in (max(row - reach, 0), min(row + reach, rows - 1)):
            for u in (max(column - reach, 0), min(column + reach, columns - 1)):
                z = depth_m[v, u]
                if abs(z - own_m) < _SAME_SURFACE_M:
                    points_m[count, 0], points_m[count, 1] = (u - lens[2]) / lens[0] * z, (v - lens[3]) / lens[1] * z
                    points_m[count, 2], count = z, count + 1
    return count
