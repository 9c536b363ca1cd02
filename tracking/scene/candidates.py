"""Candidates: places where a person might be. They are the heaps of points in a plan view of the room."""

from dataclasses import dataclass

import cv2
import numpy as np

from ...core.arrays import Bools, Floats
from .floor import Floor
from .frame import SegmentedFrame


@dataclass(frozen=True)
class CandidateParameters:
    range_m: float = 7.0
    """Nobody is looked for beyond this. Chosen."""
    step_px: int = 3
    """Only every so many rows and columns are used. Chosen."""
    lowest_m: float = 0.06
    """Points lower than this are the floor. Chosen."""
    highest_m: float = 2.1
    """Points higher than this are no part of a person. Chosen."""
    cell_m: float = 0.15
    """The side of a cell of the plan view. Chosen."""
    body_cells: int = 5
    """A person fits in a square of this many cells. Chosen."""
    surroundings_cells: int = 11
    """A still heap is compared with a square of this many cells about it. Chosen."""
    heap_reach_cells: int = 3
    """A candidate's centre is that of the points within this many cells of its peak. Chosen."""
    outlier_share: float = 0.03
    """This share of the lowest points, and of the highest, does not count towards that centre. Chosen."""
    apart_m: float = 0.6
    """Two candidates are at least this far apart. Chosen."""
    least_moved_m2: float = 0.06
    """A heap of foreground must show this area, which is about a head and a shoulder. Chosen."""
    least_still_m2: float = 0.03
    """A heap of background must show this area of bulges. Chosen."""
    enough_still_m2: float = 0.15
    """More area than this makes a still heap no likelier. Chosen."""
    clutter_prior_m2: float = 0.02
    """Added to the area about a still heap, so that a lone speck does not win. Chosen."""
    moved_peak_weight: float = 0.1
    """Weight of the densest cells in a foreground heap's score, which centres its peak. Chosen."""
    bulge_m: float = 0.03
    """A bulge stands out from its surroundings by this, plus ``bulge_per_m``. Chosen."""
    bulge_per_m: float = 0.004
    """The part of that distance which is in inverse depth. Chosen."""
    bulge_deviations: float = 2
    """A bulge also stands out by this many deviations of the noise. Chosen."""
    limb_reach_px: int = 3
    """A narrow bulge is compared with what lies this many thinned pixels aside. Chosen."""
    trunk_reach_px: int = 8
    """A wide bulge is compared with what lies this many thinned pixels aside. Chosen."""


CANDIDATES = CandidateParameters()


def candidates_m(segmented: SegmentedFrame, floor: Floor, *, moved: bool, most: int) -> list[Floats]:
    """Return (3,) camera-frame centres at which a person might be, the likeliest first.

    Args:
        segmented: The frame.
        floor: Gives the plan view its direction.
        moved: Search the foreground if true. Otherwise search all rounded surfaces, to find someone who holds still.
        most: Return no more than this many.
    """
    p = CANDIDATES
    thinned, lens = np.s_[:: p.step_px, :: p.step_px], segmented.intrinsics.every(p.step_px)
    depth_m = segmented.depth_m[thinned]
    chosen = (depth_m < p.range_m) & (segmented.moved[thinned] if moved else _bulges(depth_m, segmented.noise))
    if not chosen.any():
        return []
    points_m = lens.unproject(depth_m).reshape(-1, 3).compress(chosen.ravel(), 0)
    world_m = floor.to_world(points_m)
    kept = (np.abs(world_m[:, ::2]) < p.range_m).all(1)
    if floor.seen:
        kept &= (world_m[:, 1] > p.lowest_m) & (world_m[:, 1] < p.highest_m)
    world_m, areas_m2 = world_m[kept], points_m[kept, 2] ** 2 / (lens.fx * lens.fy)
    cells, size = ((world_m[:, ::2] + p.range_m) / p.cell_m).astype(int), int(2 * p.range_m / p.cell_m) + 1
    plan_m2 = np.bincount(cells @ (size, 1), areas_m2, size * size).astype(np.float32).reshape(size, size)
    scores, centres_m = _scores(plan_m2, moved), list[Floats]()
    while len(centres_m) < most and scores.max() > 0:
        row, column = divmod(int(scores.argmax()), size)
        heap_m = world_m[(np.abs(cells - (row, column)) <= p.heap_reach_cells).all(1)]
        centre_m = heap_m.mean(0)
        centre_m[1] = np.quantile(heap_m[:, 1], (p.outlier_share, 1 - p.outlier_share)).mean() - floor.camera_height_m
        centres_m.append(centre_m @ floor.world_from_camera[:3, :3])
        cv2.circle(scores, (column, row), round(p.apart_m / p.cell_m), 0.0, -1)
    return centres_m


def _scores(plan_m2: Floats, moved: bool) -> Floats:
    """Return how like a person each cell of the plan is. In the foreground, that is the largest heap."""
    p = CANDIDATES
    body_m2, peak_m2 = _summed(plan_m2, p.body_cells), cv2.blur(plan_m2, (3, 3))
    if moved:
        return np.where(body_m2 > p.least_moved_m2, body_m2 + p.moved_peak_weight * peak_m2, 0)
    # Clutter spreads out, and a person stands apart.
    around_m2 = _summed(plan_m2, p.surroundings_cells)
    apart_m2 = np.minimum(body_m2, p.enough_still_m2) * body_m2 / (around_m2 + p.clutter_prior_m2)
    return np.where(body_m2 > p.least_still_m2, apart_m2 + peak_m2, 0)


def _summed(plan_m2: Floats, cells: int) -> Floats:
    return np.asarray(cv2.boxFilter(plan_m2, -1, (cells, cells), normalize=False), np.float32)


def _bulges(depth_m: Floats, noise: float) -> Bools:
    """Return where the surface bulges towards the camera. Bodies do all over; walls, floors and table tops do not."""
    p = CANDIDATES
    inverse = np.asarray(cv2.medianBlur(np.nan_to_num(1 / depth_m), 3))
    least = np.maximum(p.bulge_m * inverse * inverse + p.bulge_per_m, p.bulge_deviations * noise)
    bulges = np.zeros(depth_m.shape, np.bool_)
    for reach in (p.limb_reach_px, p.trunk_reach_px):
        around = np.pad(inverse, reach, constant_values=np.nan)
        inner, before, after = np.s_[reach:-reach], np.s_[: -2 * reach], np.s_[2 * reach :]
        for one, other in (
            (around[before, inner], around[after, inner]),
            (around[inner, before], around[inner, after]),
        ):
            # On a plane, inverse depth is the mean of its two neighbours'. A hole on one side alone says nothing.
            bulges |= (inverse - (one + other) / 2 > least) & ((one == 0) == (other == 0))
    return bulges
