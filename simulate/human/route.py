"""The way to walk from one spot to another, round whatever stands between them."""

import numpy as np

from ...core.arrays import Floats
from ...core.solids import gaps_m
from ...core.things import FLOOR_M
from .footsteps import WALK_M

ROOM_M, HEADROOM_M = 0.48, 1.75
"""What a walker of size 1 likes to have on each side of their middle, and needs above the floor."""
_NO_WAY_M = 1000.0
_NARROWEST_M = 0.24
"""Half the width of the narrowest gap that is tried."""
_AT_AN_END_M, _OPENS = 0.3, 0.5
"""People stand closer to what they work at than to what they pass."""
_CELL_M, _MOST_CELLS, _DETOURS_M = 0.05, 60_000, (2.0, 8.0)
_CROWDED_COST = 30.0
_NEIGHBOURS = (0, 1), (1, 0), (1, 1), (1, -1)


def way_between(start_m: Floats, end_m: Floats, solids: Floats, height_m: float, room_m: float) -> Floats | None:
    """Return the (n, 3) corners of a short way that keeps ``room_m`` from things where it can, or None."""
    walls = solids[(solids[:, 1] + solids[:, 4] > FLOOR_M) & (solids[:, 1] - solids[:, 4] < height_m)]
    walls[:, 1], ends_m = 0, np.array([start_m, end_m])

    def clearances_m(points_m: Floats) -> Floats:
        return np.minimum(gaps_m(walls, points_m[..., None, :], 0.0, room_m), room_m)

    def lacking_m(points_m: Floats) -> Floats:
        """Room is wanted more and more with the distance from the ends."""
        wanted_m = ends_free_m + _OPENS * np.linalg.norm(points_m[:, None] - ends_m, axis=2)
        return np.asarray((np.minimum(wanted_m.min(1), room_m) - clearances_m(points_m)).clip(0))

    def most_lacking_m(one_m: Floats, other_m: Floats) -> float:
        return float(lacking_m(np.linspace(one_m, other_m, 2 + int(np.linalg.norm(other_m - one_m) / _CELL_M))).max())

    ends_free_m = clearances_m(ends_m)
    sidesteps = (
        np.linalg.norm(end_m - start_m) < 1.5 * WALK_M
        and clearances_m(np.linspace(start_m, end_m, 9)).min() > ends_free_m.min() - _CELL_M
    )
    if sidesteps or most_lacking_m(start_m, end_m) < _CELL_M / 2:
        return ends_m
    for detour_m in _DETOURS_M:
        low_m, high_m = ends_m.min(0) - detour_m, ends_m.max(0) + detour_m
        cell_m = max(_CELL_M, float(np.sqrt(np.prod((high_m - low_m)[::2]) / _MOST_CELLS)))
        x, z = np.meshgrid(*(np.arange(low_m[axis], high_m[axis], cell_m) for axis in (0, 2)), indexing="ij")
        cells_m = np.stack([x, 0 * x, z], -1)
        if (found_m := _cheapest(cells_m, clearances_m(cells_m), ends_m, room_m)) is not None:
            break
    else:
        return None
    # Corners are cut wherever that takes the walker no nearer to anything.
    corners, lacked_m = [0], lacking_m(found_m)
    for at in range(2, len(found_m)):
        if most_lacking_m(found_m[corners[-1]], found_m[at]) > lacked_m[corners[-1] : at + 1].max() + cell_m:
            corners.append(at - 1)
    return np.asarray(found_m[[*corners, -1]])


def walk_length_m(start_m: Floats, end_m: Floats, solids: Floats) -> float:
    """Return the length of the way between two spots; a very long one if there is none."""
    way_m = way_between(start_m, end_m, solids, HEADROOM_M, ROOM_M)
    return _NO_WAY_M if way_m is None else float(np.linalg.norm(np.diff(way_m, axis=0), axis=1).sum())


def _cheapest(cells_m: Floats, free_m: Floats, ends_m: Floats, room_m: float) -> Floats | None:
    """Dijkstra's method on a (rows, columns, 3) grid, whose cells cost more the nearer they are to something."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import dijkstra

    apart_m = np.linalg.norm(cells_m[:, :, None] - ends_m, axis=3)
    passable = (free_m >= _NARROWEST_M) | ((apart_m.min(2) < _AT_AN_END_M) & (free_m > _CELL_M))
    start, end = apart_m.reshape(-1, 2).argmin(0)
    passable.flat[[start, end]] = True
    costs, numbers = (
        1 + _CROWDED_COST * (1 - free_m.ravel() / room_m) ** 2,
        np.arange(free_m.size).reshape(free_m.shape),
    )
    edges = []
    for down, across in _NEIGHBOURS:
        one, other = numbers[1:-1, 1:-1].ravel(), np.roll(numbers, (-down, -across), (0, 1))[1:-1, 1:-1].ravel()
        both = passable.flat[one] & passable.flat[other]
        edges.append((one[both], other[both], np.hypot(down, across) * (costs[one] + costs[other])[both]))
    one, other, weights = map(np.concatenate, zip(*edges, strict=True))
    graph = coo_array((weights, (one, other)), (free_m.size,) * 2).tocsr()
    after, path = dijkstra(graph, False, end, return_predecessors=True)[1], [start]
    while after[path[-1]] >= 0:
        path.append(after[path[-1]])
    return np.array([ends_m[0], *cells_m.reshape(-1, 3)[path[1:-1]], ends_m[1]]) if path[-1] == end else None
