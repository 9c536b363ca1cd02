"""Where a person might be: heaps of points, seen from above."""

import cv2
import numpy as np

from ...core.arrays import Bools, Floats
from .background import SegmentedFrame
from .floor import Floor

RANGE_M = 7.0
STEP = 3
"""Only every so many rows and columns are looked at."""
_CELL_M = 0.15
_LEAST_M2 = 0.06
"""About a head and a shoulder."""
_APART_M = 0.6
_BULGE_M, _LEAST_BULGE, _BULGE_REACHES = 0.03, 0.004, (3, 8)
"""A bulge stands out by the first, plus the second in 1 / metres, from what lies so many thinned pixels aside."""


def places(segmented: SegmentedFrame, floor: Floor, *, moved: bool, most: int) -> list[Floats]:
    """Return camera-frame centres of what has moved, or of what has not, the most like a person first."""
    depth_m, lens = segmented.depth_m[::STEP, ::STEP], segmented.intrinsics.every(STEP)
    chosen = (depth_m < RANGE_M) & (segmented.moved[::STEP, ::STEP] if moved else _rounded(depth_m, segmented.noise))
    if not chosen.any():
        return []
    points_m = lens.unproject(depth_m)[chosen]
    world_m = floor.to_world(points_m)
    kept = (np.abs(world_m[:, ::2]) < RANGE_M).all(1)
    if floor.seen:
        kept &= (world_m[:, 1] > 0.06) & (world_m[:, 1] < 2.1)
    world_m, areas_m2 = world_m[kept], points_m[kept, 2] ** 2 / (lens.fx * lens.fy)
    cells, size = ((world_m[:, ::2] + RANGE_M) / _CELL_M).astype(int), int(2 * RANGE_M / _CELL_M) + 1
    plan_m2 = np.bincount(cells @ (size, 1), areas_m2, size * size).astype(np.float32).reshape(size, size)
    near_m2, around_m2 = (cv2.boxFilter(plan_m2, -1, (n, n), normalize=False) for n in (5, 11))
    # Clutter goes on and a person does not. Among moved things, the largest is likeliest.
    appeal = near_m2 if moved else np.minimum(near_m2, 0.15) * near_m2 / (around_m2 + 0.02)
    appeal = np.where(
        near_m2 > (_LEAST_M2 if moved else _LEAST_M2 / 2), appeal + (0.1 if moved else 1) * cv2.blur(plan_m2, (3, 3)), 0
    )
    centres_m: list[Floats] = []
    while len(centres_m) < most and appeal.max() > 0:
        row, column = divmod(int(appeal.argmax()), size)
        heap_m = world_m[(np.abs(cells - (row, column)) <= 3).all(1)]
        centre_m = heap_m.mean(0)
        centre_m[1] = np.quantile(heap_m[:, 1], (0.03, 0.97)).mean() - floor.camera_height_m
        centres_m.append(centre_m @ floor.world_from_camera[:3, :3])
        cv2.circle(appeal, (column, row), round(_APART_M / _CELL_M), 0.0, -1)
    return centres_m


def _rounded(depth_m: Floats, noise: float) -> Bools:
    """Return where the surface bulges towards the camera. Bodies do all over; walls, floors and table tops do not."""
    inverse = np.asarray(cv2.medianBlur(np.nan_to_num(1 / depth_m), 3))
    least = np.maximum(_BULGE_M * inverse * inverse + _LEAST_BULGE, 2 * noise)
    rounded = np.zeros(depth_m.shape, np.bool_)
    for reach in _BULGE_REACHES:
        around = np.pad(inverse, reach, constant_values=np.nan)
        inner, before, after = np.s_[reach:-reach], np.s_[: -2 * reach], np.s_[2 * reach :]
        for one, other in (
            (around[before, inner], around[after, inner]),
            (around[inner, before], around[inner, after]),
        ):
            # On a plane, inverse depth is the mean of its two neighbours'. A hole on one side alone says nothing.
            rounded |= (inverse - (one + other) / 2 > least) & ((one == 0) == (other == 0))
    return rounded
