"""Things as upright boxes, so that distances and overlaps are quick to find.

A solid is a row of 8 numbers: its centre, its half sides, and the cosine and the sine of its turn about +Y.
"""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

import numpy as np

from .arrays import Floats, Ints
from .jit import kernel, lean_kernel
from .things import FLOOR_M, MOST_THINGS, Surface, Thing

Corner = tuple[float, float, float]
CENTRE, HALF, TURN = slice(0, 3), slice(3, 6), slice(6, 8)
NO_SOLIDS = np.empty((0, 8))
_SAMPLE_M, _MOST_SAMPLES = 0.012, 400_000
_OVERHEAD_M = 3.0
"""Nobody reaches what is higher."""
_FLAT_M, _SMALL_M = 0.008, 0.04
"""A mesh is divided until each part is this flat and has no hole, or is this small."""
_HOLE_M2, _HOLE_SHARE = 0.03, 0.3
_CULL_M, _FEW_BALLS = 0.3, 8


def solids_at(centres_m: Floats, sides_m: Floats, yaws: Floats | float) -> Floats:
    """Return (..., 8) solids of (..., 3) centres and sides, turned by (...) radians."""
    solids = np.empty((*np.shape(centres_m)[:-1], 8))
    solids[..., CENTRE], solids[..., HALF] = centres_m, np.divide(sides_m, 2)
    solids[..., 6], solids[..., 7] = np.cos(yaws), np.sin(yaws)
    return solids


@lru_cache(4 * MOST_THINGS)
def _solids(thing: Thing) -> Floats:
    whole = replace(thing, kind="box", size_m=thing.sides_m) if thing.kind == "pallet" else thing  # No toe goes in it.
    blocks_m = _mesh_blocks_m(thing.mesh) if thing.mesh else whole.blocks_m
    blocks_m = blocks_m[thing.place_m[1] + blocks_m[:, 0, 1] + blocks_m[:, 1, 1] / 2 > FLOOR_M - 1e-6]
    return solids_at(blocks_m[:, 0] @ thing.rotmat.T + thing.place_m, blocks_m[:, 1], math.radians(thing.turn_deg))


def solids_of(things: Iterable[Thing]) -> Floats:
    """Return the (n, 8) solids of some things, in the world. Those of a mesh cover its surface, and not its inside."""
    return np.concatenate([NO_SOLIDS, *map(_solids, things)])


def near(solids: Floats, centre_m: Floats, within_m: float) -> Floats:
    """Return the solids that come within a distance of a (3,) point, along the floor."""
    x, z = (centre_m[::2] - solids[:, 0:3:2]).T
    cos, sin = solids[:, TURN].T
    beyond_m = np.abs([x * cos - z * sin, x * sin + z * cos]) - solids[:, 3:6:2].T
    return np.asarray(solids[np.hypot(*beyond_m.clip(0)) < within_m])


def top_under(solids: Floats, centre_m: Floats, width_m: float, below_m: float) -> float:
    """Return the highest top that is no higher than ``below_m``, within half a width of a point; or the floor's."""
    tops_m = near(solids, centre_m, width_m / 2)[:, [1, 4]].sum(1)
    return float(tops_m[tops_m <= below_m].max(initial=0.0))


@lean_kernel
def distance_m(solids: Floats, at: int, x: float, y: float, z: float) -> float:
    """Return how far a point is from one of some solids; negative inside it."""
    dx, dz, cos, sin = x - solids[at, 0], z - solids[at, 2], solids[at, 6], solids[at, 7]
    a, c = abs(dx * cos - dz * sin) - solids[at, 3], abs(dx * sin + dz * cos) - solids[at, 5]
    b = abs(y - solids[at, 1]) - solids[at, 4]
    if a < 0 and b < 0 and c < 0:
        return float(max(a, b, c))
    return math.sqrt(max(a, 0.0) ** 2 + max(b, 0.0) ** 2 + max(c, 0.0) ** 2)


@lean_kernel
def bounds_m(balls_m: Floats, radii_m: Floats, margin_m: float) -> tuple[Corner, Corner]:
    """Return the lowest and the highest corner of a box round (n, 3) balls, with a margin."""
    x = y = z = math.inf
    a = b = c = -math.inf
    for ball in range(len(balls_m)):
        out_m = radii_m[ball] + margin_m
        x, y, z = min(x, balls_m[ball, 0] - out_m), min(y, balls_m[ball, 1] - out_m), min(z, balls_m[ball, 2] - out_m)
        a, b, c = max(a, balls_m[ball, 0] + out_m), max(b, balls_m[ball, 1] + out_m), max(c, balls_m[ball, 2] + out_m)
    return (x, y, z), (a, b, c)


@lean_kernel
def may_touch(solids: Floats, at: int, low_m: Corner, high_m: Corner) -> bool:
    """Return False if one of some solids is surely outside the box with these corners."""
    across_m = solids[at, 3] + solids[at, 5]
    return bool(
        low_m[0] - across_m <= solids[at, 0] <= high_m[0] + across_m
        and low_m[2] - across_m <= solids[at, 2] <= high_m[2] + across_m
        and low_m[1] - solids[at, 4] <= solids[at, 1] <= high_m[1] + solids[at, 4]
    )


@lean_kernel
def overlap_m(some: Floats, one: int, others: Floats, other: int) -> float:
    """Return the least move that parts two solids, by their separating axes; negative if they are apart."""
    dx, dz = others[other, 0] - some[one, 0], others[other, 2] - some[one, 2]
    cos, sin, other_cos, other_sin = some[one, 6], some[one, 7], others[other, 6], others[other, 7]
    along, across = abs(cos * other_cos + sin * other_sin), abs(sin * other_cos - cos * other_sin)
    a, b, c, d = some[one, 3], some[one, 5], others[other, 3], others[other, 5]
    return float(
        min(
            some[one, 4] + others[other, 4] - abs(others[other, 1] - some[one, 1]),
            a + c * along + d * across - abs(dx * cos - dz * sin),
            b + c * across + d * along - abs(dx * sin + dz * cos),
            c + a * along + b * across - abs(dx * other_cos - dz * other_sin),
            d + a * across + b * along - abs(dx * other_sin + dz * other_cos),
        )
    )


def overlaps_m(moving: Floats, solids: Floats) -> Floats:
    """Return how deep each of (n, 8) solids is in the deepest of some others; at least zero."""
    found_m = np.zeros(len(moving))
    _fill_overlaps(np.ascontiguousarray(moving), np.ascontiguousarray(solids), found_m)
    return found_m


@kernel
def _fill_overlaps(moving: Floats, solids: Floats, found_m: Floats) -> None:
    for one in range(len(moving)):
        for other in range(len(solids)):
            found_m[one] = max(found_m[one], overlap_m(moving, one, solids, other))


def free_heights_m(moving: Floats, solids: Floats) -> Floats:
    """Return (2, n) how low and how high the centre of each of (n, 8) solids can go, straight down and up.

    Something that it is already in counts as beneath it, unless that reaches above it.
    """
    found_m = np.array([moving[:, 4], np.full(len(moving), np.inf)])
    columns = np.array(moving, order="C")
    columns[:, 4] = _OVERHEAD_M
    _fill_free_heights(np.ascontiguousarray(moving), columns, np.ascontiguousarray(solids), found_m)
    return found_m


@kernel
def _fill_free_heights(moving: Floats, columns: Floats, solids: Floats, found_m: Floats) -> None:
    for one in range(len(moving)):
        for other in range(len(solids)):
            if overlap_m(columns, one, solids, other) > 0:
                apart_m, above_m = solids[other, 4] + moving[one, 4], solids[other, 1] - moving[one, 1]
                if above_m + solids[other, 4] < moving[one, 4]:
                    found_m[0, one] = max(found_m[0, one], solids[other, 1] + apart_m)
                elif above_m > solids[other, 4]:
                    found_m[1, one] = min(found_m[1, one], solids[other, 1] - apart_m)


def gaps_m(solids: Floats, balls_m: Floats, radii_m: Floats | float, within_m: float) -> Floats:
    """Return the (...) least gap between solids and each group of (..., n, 3) balls; infinite beyond ``within_m``.

    It is quickest if each group lies near the one before it.
    """
    groups_m = np.array(balls_m, np.float64, order="C").reshape(-1, *balls_m.shape[-2:])
    found_m = np.full(len(groups_m), np.inf)
    _fill_gaps(np.ascontiguousarray(solids), groups_m, radii_m + np.zeros(balls_m.shape[-2]), within_m + 0.0, found_m)
    return found_m.reshape(balls_m.shape[:-2])


@kernel
def _fill_gaps(solids: Floats, groups_m: Floats, radii_m: Floats, within_m: float, found_m: Floats) -> None:
    close, count, x, y, z, reach_m = np.empty(len(solids), np.int64), 0, 0.0, 0.0, 0.0, -1.0
    for group in range(len(groups_m)):
        balls_m = groups_m[group]
        if np.isnan(balls_m[0, 0]):
            continue
        if _furthest_m(balls_m, radii_m, x, y, z) > reach_m:
            count, x, y, z = 0, balls_m[0, 0], balls_m[0, 1], balls_m[0, 2]
            reach_m = _furthest_m(balls_m, radii_m, x, y, z) + _CULL_M
            for at in range(len(solids)):
                if distance_m(solids, at, x, y, z) < reach_m + within_m:
                    close[count], count = at, count + 1
        _fill_gap(solids, close[:count], balls_m, radii_m, within_m, found_m[group:])


@lean_kernel
def _fill_gap(solids: Floats, close: Ints, balls_m: Floats, radii_m: Floats, within_m: float, found_m: Floats) -> None:
    """The balls are taken a few at a time, since most solids of a mesh are far from the box round those few."""
    for first in range(0, len(balls_m), _FEW_BALLS):
        few_m, few_radii_m = balls_m[first : first + _FEW_BALLS], radii_m[first : first + _FEW_BALLS]
        low_m, high_m = bounds_m(few_m, few_radii_m, max(min(within_m, found_m[0]), 0.0))
        for at in close:
            for ball in range(len(few_m) * may_touch(solids, at, low_m, high_m)):
                gap_m = distance_m(solids, at, few_m[ball, 0], few_m[ball, 1], few_m[ball, 2]) - few_radii_m[ball]
                if gap_m <= min(within_m, found_m[0]):
                    found_m[0] = gap_m


@kernel
def _furthest_m(balls_m: Floats, radii_m: Floats, x: float, y: float, z: float) -> float:
    furthest_m = 0.0
    for ball in range(len(balls_m)):
        apart_m = math.sqrt((balls_m[ball, 0] - x) ** 2 + (balls_m[ball, 1] - y) ** 2 + (balls_m[ball, 2] - z) ** 2)
        furthest_m = max(furthest_m, apart_m + radii_m[ball])
    return furthest_m


@lru_cache(MOST_THINGS)
def _mesh_blocks_m(surface: Surface) -> Floats:
    """Return (n, 2, 3) centres and sides. Points on the surface are halved into groups until a box fits each."""
    points_m, normals, each_m2 = _samples(surface)
    # Faces that lie square to the axes are kept apart by their axis, so that each can become one thin box.
    axes = np.where(np.abs(normals).max(1, initial=0) > 0.999, np.abs(normals).argmax(1), 3)
    groups, blocks_m = axes, [np.empty((0, 2, 3))]
    while len(points_m):
        order = np.argsort(groups, kind="stable")
        points_m, axes = points_m[order], axes[order]
        _labels, starts, groups, counts = np.unique(groups[order], True, True, True)
        low_m, high_m = np.minimum.reduceat(points_m, starts), np.maximum.reduceat(points_m, starts)
        sides_m, middle_m, axis = high_m - low_m, (low_m + high_m) / 2, axes[starts]
        least_m, *others_m = np.sort(sides_m).T
        area_m2 = np.prod(others_m, axis=0)
        whole = area_m2 - counts * each_m2 <= np.minimum(_HOLE_M2, _HOLE_SHARE * area_m2)
        done = ((least_m <= _FLAT_M) & whole) | (others_m[1] <= _SMALL_M)
        blocks_m.append(np.stack([middle_m[done], sides_m[done]], 1))
        layered = (axis < 3) & (sides_m[np.arange(len(axis)), axis % 3] > _FLAT_M)
        cut, left = np.where(layered, axis, sides_m.argmax(1))[groups], ~done[groups]
        groups = 2 * groups + (points_m[np.arange(len(cut)), cut] > middle_m[groups, cut])
        points_m, axes, groups = points_m[left], axes[left], groups[left]
    return np.concatenate(blocks_m)


def _samples(surface: Surface) -> tuple[Floats, Floats, float]:
    """Return points all over what can be in somebody's way, the normal at each, and the area that each stands for."""
    corners = surface.vertices_m[surface.faces].astype(np.float64)
    corners = corners[(corners[..., 1].max(1) > FLOOR_M) & (corners[..., 1].min(1) < _OVERHEAD_M)]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    areas, rng = np.linalg.norm(normals, axis=1) / 2 + 1e-12, np.random.default_rng(0)
    count = int(np.clip(areas.sum() / _SAMPLE_M**2, 100, _MOST_SAMPLES)) * bool(len(corners))
    faces = np.searchsorted(np.cumsum(areas), (np.arange(count) + 0.5) / max(count, 1) * areas.sum())
    points_m = np.einsum("pc,pcx->px", rng.dirichlet(np.ones(3), count), corners[faces])
    return points_m, (normals / (2 * areas[:, None]))[faces], float(areas.sum() / max(count, 1))
