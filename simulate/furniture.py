"""Random furniture. Each piece stands over the origin, with its front towards +Z."""

import numpy as np
from numpy.random import Generator

from ..body.kinematics import to_rotmats
from ..body.stance import X, Y, turn
from ..core.arrays import Floats
from .props import box, placed

FLOOR = box((0, -0.5, 0), (60, 1, 60))


def _legs(width_m: float, depth_m: float, height_m: float, thick_m: float) -> list[Floats]:
    corners = [(x * (width_m - thick_m), z * (depth_m - thick_m)) for x in (-0.5, 0.5) for z in (-0.5, 0.5)]
    return [box((x, height_m / 2, z), (thick_m, height_m, thick_m)) for x, z in corners]


def block(width_m: float, height_m: float, depth_m: float) -> Floats:
    """Return the (1, 16) solid of a box that stands on the floor."""
    return box((0, height_m / 2, 0), (width_m, height_m, depth_m))


def seat(rng: Generator, height_m: float) -> Floats:
    """A chair, office chair, stool, bench, armchair or bed's edge."""
    u, kind = rng.uniform, rng.random()
    width, depth, thick = u(0.38, 0.56), u(0.38, 0.52), u(0.03, 0.12)
    if kind < 0.15:
        length = u(depth, 1.3)
        return placed(block(u(0.4, 2.0), height_m, length), np.eye(3), (u(-0.1, 0.1), 0, (depth - length) / 2))
    parts = [box((0, height_m - thick / 2, 0), (width, thick, depth))]
    if kind < 0.35:
        parts += [
            block(0.06, height_m, 0.06),
            *(box((0, 0.07, 0), (0.6, 0.05, 0.05), turn(Y, a)) for a in (0, 60, 120)),
        ]
    else:
        parts += _legs(width, depth, height_m, u(0.02, 0.06)) if kind < 0.88 else [block(width, height_m, depth)]
    if rng.random() < 0.85:
        top, gap, z = u(0.3, 0.7), u(0, 0.2), -depth / 2 - 0.05
        size = (width * u(0.85, 1.1), top - gap, u(0.03, 0.14))
        parts.append(box((0, height_m + (top + gap) / 2, z), size, turn(X, u(-15, 0)), rounded=rng.random() < 0.3))
        parts += [box((x * width, height_m + 0.1, z + 0.03), (0.03, 0.25, 0.03)) for x in (-0.4, 0.4)]
    if rng.random() < 0.35:
        size = (u(0.04, 0.14), u(0.03, 0.2), depth)
        parts += [box((x * (width + 0.12), height_m + 0.17, 0), size) for x in (-0.5, 0.5)]
    return np.concatenate(parts)


def heap(rng: Generator, size_m: float, count: int) -> Floats:
    """Bags, bedding, plants, tools: lumps of no particular shape."""
    lumps = []
    for _ in range(count):
        centre = rng.normal(0, size_m / 3, 3)
        centre[1] = abs(centre[1]) + 0.05
        size = size_m * rng.uniform(0.12, 1.0, 3)
        lumps.append(box(centre, size, to_rotmats(rng.normal(0, 0.6, 3)), rounded=rng.random() < 0.65))
    return np.concatenate(lumps)


def sofa(rng: Generator, height_m: float) -> tuple[Floats, float]:
    """A sofa or an armchair with its cushions, and the depth of its seat."""
    u = rng.uniform
    width, depth, top = u(0.7, 2.2), u(0.5, 0.8), u(0.35, 0.6)
    parts = [block(width, height_m, depth), box((0, height_m, -depth / 2 - 0.1), (width + 0.3, 2 * top, 0.24))]
    for x in (-0.5, 0.5):
        arm = (u(0.12, 0.3), 0.7, depth + 0.2)
        parts.append(box((x * (width + 0.2), height_m - 0.12, 0), arm, rounded=rng.random() < 0.5))
    for x in u(-0.45, 0.45, rng.integers(5)):
        centre = (x * width, height_m + u(0.1, 0.3), -depth / 2 + u(0, 0.1))
        parts.append(box(centre, u((0.3, 0.3, 0.12), (0.7, 0.6, 0.25)), turn(X, u(-30, 0)), rounded=True))
    return np.concatenate(parts), depth


def worktop(rng: Generator, width_m: float, height_m: float, depth_m: float, *, closed: bool) -> Floats:
    """A desk, or a bench that is closed to the floor, with cartons, screens and parts on it."""
    u = rng.uniform
    top = box((0, height_m - 0.025, 0), (width_m, 0.05, depth_m))
    parts = [block(width_m, height_m, depth_m)] if closed else [top, *_legs(width_m, depth_m, height_m, 0.06)]
    for _ in range(rng.integers(5)):
        size = u(0.04, (0.55, 0.4, 0.35))
        centre = (u(-0.5, 0.5) * width_m, height_m + size[1] / 2, u(-0.2, 0.4) * depth_m)
        parts.append(box(centre, size, turn(Y, rng.normal(0, 20)), rounded=rng.random() < 0.15))
    return np.concatenate(parts)


def _table(rng: Generator) -> Floats:
    width, depth, height = rng.uniform(0.5, 1.9), rng.uniform(0.45, 0.9), rng.uniform(0.45, 1.05)
    parts = [box((0, height, 0), (width, rng.uniform(0.03, 0.12), depth)), *_legs(width, depth, height, 0.05)]
    if rng.random() < 0.5:
        parts.append(box((0, rng.uniform(0.15, 0.4), 0), (width, 0.04, depth)))
    if rng.random() < 0.7:
        parts.append(placed(heap(rng, 0.4, 3), np.eye(3), (rng.uniform(-0.3, 0.3) * width, height, 0)))
    return np.concatenate(parts)


def _shelves(rng: Generator) -> Floats:
    width, depth, height = rng.uniform(0.5, 1.4), rng.uniform(0.25, 0.5), rng.uniform(1.0, 2.2)
    parts = _legs(width, depth, height, 0.05)
    for level in np.arange(0.1, height, rng.uniform(0.3, 0.5)):
        load = (rng.uniform(0.1, width / 2), 0.25, depth)
        parts += [box((0, level, 0), (width, 0.03, depth)), box((rng.normal(0, width / 5), level + 0.13, 0), load)]
    return np.concatenate(parts)


def _coat_stand(rng: Generator) -> Floats:
    u, height = rng.uniform, rng.uniform(1.3, 1.95)
    parts = [block(0.05, height, 0.05), block(0.35, 0.04, 0.35)]
    for _ in range(rng.integers(1, 5)):
        length = u(0.25, 1.2)
        centre = (u(-0.15, 0.15), height - length / 2 - u(0, 0.2), u(-0.15, 0.15))
        parts.append(box(centre, (u(0.2, 0.5), length, u(0.12, 0.3)), turn(Y, u(0, 180)), rounded=True))
    return np.concatenate(parts)


def _curtain(rng: Generator) -> Floats:
    fold, height = rng.uniform(0.08, 0.3), rng.uniform(1.8, 3)
    return np.concatenate(
        [box((i * fold, 1.2, rng.normal(0, 0.04)), (fold * 1.2, 2 * height, fold), rounded=True) for i in range(-2, 3)]
    )


def _doorway(rng: Generator) -> Floats:
    """A pillar, the end of a wall, or a door frame with its door ajar."""
    u, post = rng.uniform, block(rng.uniform(0.08, 0.5), 2.6, rng.uniform(0.08, 0.5))
    wall = box((-1.0, 1.3, 0), (2.0, 2.6, u(0.1, 0.3)))
    door = placed(box((0.4, 1.0, 0), (0.8, 2.0, 0.04)), turn(Y, u(-110, 110)), (0, 0, 0))
    return np.concatenate([part for part, chance in ((post, 1.0), (wall, 0.5), (door, 0.4)) if rng.random() < chance])


def any_piece(rng: Generator) -> Floats:
    """Return the (n, 16) solids of a random piece of furniture."""
    u = rng.uniform
    makers = [
        lambda: seat(rng, u(0.38, 0.6)),
        lambda: np.concatenate([seat(rng, 0.45), placed(heap(rng, 0.45, 3), np.eye(3), (0, 0.5, -0.1))]),
        lambda: _table(rng),
        lambda: _shelves(rng),
        lambda: _coat_stand(rng),
        lambda: _curtain(rng),
        lambda: heap(rng, u(0.25, 0.9), int(rng.integers(1, 7))),
        lambda: block(u(0.2, 1.2), u(0.2, 2.0), u(0.05, 0.7)),
        lambda: np.concatenate([block(u(0.8, 1.5), 0.45, 2), placed(heap(rng, 0.45, 2), np.eye(3), (0, 0.35, 0.6))]),
        lambda: _doorway(rng),
    ]
    return makers[rng.choice(len(makers), p=[0.18, 0.07, 0.14, 0.08, 0.08, 0.05, 0.1, 0.13, 0.06, 0.11])]()  # type: ignore[no-untyped-call]
