"""How near a body comes to the things of a scene."""

from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from ..body.contact import RADII_M
from ..body.ik import ONE_SIDED, plane_rows
from ..core.arrays import Bools, Floats
from ..core.joints import JOINT_COUNT, PARENTS
from ..core.joints import Joint as J
from ..core.motion import Motion
from ..core.things import FLOOR_M, MESH, MOST_THINGS, Surface, Thing, Things
from .angles import ELBOWS, HANDS, KNEES, WRISTS
from .assessment import Assessment
from .blocks import blocks

if TYPE_CHECKING:
    from scipy.spatial import KDTree

COLLIDES_M = 0.02
"""A body that is deeper in a thing than this collides with it. Less is clothing, or a touch."""
NEAR_M = 0.5
"""Clearance is measured up to here."""
_AT_HAND_M = 0.15
_SAMPLE_M, _MOST_SAMPLES = 0.015, 400_000
_LIMBS = (*KNEES, J.LEFT_ANKLE, J.RIGHT_ANKLE, *ELBOWS, *WRISTS)
_BALLS = [(joint, 1.0) for joint in range(1, JOINT_COUNT) if joint not in (*WRISTS, *HANDS)]
_BALLS += [(joint, share) for joint in _LIMBS for share in (0.25, 0.5, 0.75)] + [(J.HEAD, 1.8)]
"""The body without its hands, which are there to touch things: the joint that each ball lies towards, and how far."""
_ENDS, _SHARES = (np.array(each) for each in zip(*_BALLS, strict=True))
_BONES = PARENTS[_ENDS]
_RADII_M = np.where(_SHARES < 1, RADII_M[_BONES] + _SHARES * (RADII_M[_ENDS] - RADII_M[_BONES]), RADII_M[_ENDS])


@dataclass(frozen=True)
class Contact:
    """One thing, over a recording."""

    thing: Thing
    clearance_m: float
    """The least; negative in a collision, and infinite beyond ``NEAR_M``."""
    nearest_at_s: float | None
    colliding_s: float
    at_hand_s: float
    reach_m: float | None
    """The furthest that a hand is from the ankles while it is at the thing."""


@lru_cache(MOST_THINGS)
def _samples(surface: Surface, imported: bool) -> tuple["KDTree", Floats]:
    """Return points all over a surface, and the normal at each."""
    from scipy.spatial import KDTree

    corners = surface.vertices_m[surface.faces].astype(np.float64)
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    areas, rng = np.linalg.norm(normals, axis=1) / 2 + 1e-12, np.random.default_rng(0)
    count = int(np.clip(areas.sum() / _SAMPLE_M**2, 100, _MOST_SAMPLES))
    faces = np.searchsorted(np.cumsum(areas), (np.arange(count) + 0.5) / count * areas.sum())
    points = np.einsum("pc,pcx->px", rng.dirichlet(np.ones(3), count), corners[faces])
    # A model's own floor is in nobody's way.
    kept = (points[:, 1] > FLOOR_M) | (not imported or points[:, 1].max() <= FLOOR_M)
    return KDTree(points[kept], balanced_tree=False), (normals / (2 * areas[:, None]))[faces[kept]]


def distances_m(thing: Thing, points_m: Floats, within_m: float = NEAR_M) -> tuple[Floats, Floats]:
    """Return how far (..., 3) points are from a thing, or infinity beyond ``within_m``, and the way away from it.

    Inside furniture it is negative. An imported mesh need not be closed, so it has no inside.
    """
    local_m, (low_m, high_m) = (points_m - thing.place_m) @ thing.rotmat, thing.bounds_m
    near = ((local_m > low_m - within_m) & (local_m < high_m + within_m)).all(-1)
    found_m, away = np.full(near.shape, np.inf), np.zeros_like(local_m)
    if near.any():
        tree, normals = _samples(thing.surface, thing.kind == MESH)
        gaps_m, nearest = tree.query(local_m[near], eps=0.02, distance_upper_bound=within_m)
        nearest = np.minimum(nearest, len(normals) - 1)
        ways = (local_m[near] - tree.data[nearest]) / np.maximum(gaps_m, 1e-6)[:, None]
        signs = np.where((thing.kind != MESH) & ((ways * normals[nearest]).sum(1) < -0.7), -1.0, 1.0)
        found_m[near], away[near] = signs * gaps_m, signs[:, None] * ways @ thing.rotmat.T
    return found_m, away


def _balls_m(joints_m: Floats) -> Floats:
    return np.asarray(
        joints_m[..., _BONES, :] + _SHARES[:, None] * (joints_m[..., _ENDS, :] - joints_m[..., _BONES, :])
    )


def clearance_m(thing: Thing, joints_m: Floats, within_m: float = NEAR_M) -> Floats:
    """Return the gap between a thing and the body at (..., 24, 3) joints; infinite beyond ``within_m``."""
    gaps_m = (distances_m(thing, _balls_m(joints_m), within_m + _RADII_M.max())[0] - _RADII_M).min(-1)
    return np.where(gaps_m > within_m, np.inf, gaps_m)


def colliding(things: Things, joints_m: Floats) -> list[int]:
    """Return the indices of the things that the body at (24, 3) joints is in."""
    return [at for at, thing in enumerate(things) if clearance_m(thing, joints_m, 0.0) < -COLLIDES_M]


def at_hand(thing: Thing, joints_m: Floats) -> Bools:
    """Return (..., 2) whether each hand of (..., 24, 3) joints is at a thing."""
    return np.asarray(distances_m(thing, joints_m[..., HANDS, :], _AT_HAND_M)[0] < _AT_HAND_M)


def avoiding_rows(things: Things, joints_m: Floats, rest_m: Floats) -> Floats:
    """Return rows for inverse kinematics that push a body out of the things that it is in."""
    balls_m, offsets_m = _balls_m(joints_m), _SHARES[:, None] * (rest_m[_ENDS] - rest_m[_BONES])
    rows = [plane_rows(_BONES[:0], 0.0, balls_m[:0], balls_m[:0], 0.0, ONE_SIDED)]
    for thing in things:
        gaps_m, away = distances_m(thing, balls_m, 2 * _RADII_M.max())
        inside = gaps_m < _RADII_M - COLLIDES_M / 2
        clear_m = balls_m[inside] + (_RADII_M - gaps_m)[inside, None] * away[inside]
        rows.append(plane_rows(_BONES[inside], offsets_m[inside], away[inside], clear_m, 1e5, ONE_SIDED))
    return np.concatenate(rows)


def contacts_of(things: Things, motion: Motion, assessment: Assessment) -> tuple[Contact, ...]:
    """Return what each thing comes to over the scored frames."""
    return tuple(_contact(thing, motion, assessment) for thing in things)


def _contact(thing: Thing, motion: Motion, assessment: Assessment) -> Contact:
    gaps_m, hands = np.full(len(motion.time_s), np.inf), np.zeros((len(motion.time_s), 2), np.bool_)
    for frames, (joints_m,) in blocks(motion.joints_m):
        gaps_m[frames], hands[frames] = clearance_m(thing, joints_m), at_hand(thing, joints_m)
    gaps_m[~assessment.scored], hands[~assessment.scored] = np.inf, False
    return Contact(
        thing,
        float(gaps_m.min()),
        float(motion.time_s[gaps_m.argmin()]) if np.isfinite(gaps_m.min()) else None,
        float(assessment.exposure_s @ (gaps_m < -COLLIDES_M)),
        float(assessment.exposure_s @ hands.any(1)),
        float(assessment.angles.hand_reach_m[hands.T].max()) if hands.any() else None,
    )
