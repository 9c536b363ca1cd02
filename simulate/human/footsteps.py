"""Steps from one stance to another. A foot moves only while it is off the floor."""

import math
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np

from ...core.arrays import Floats
from ...core.solids import overlaps_m, solids_at
from . import posture as p
from .reading import spun, wrapped, yaw_of

STEP_S = 0.53
"""A step's time at a working pace."""
_STEP_M, _SIDESTEP_M, _BACKSTEP_M, _TURN = 0.6, 0.28, 0.35, math.radians(55)
"""The most of each that one step makes, for a size of 1."""
_TWO_STEPS = 2.0
"""A move of up to so many steps' worth is made with one step of each foot."""
WALK_M, _SIDESTEPS_M, _SWERVE_M = 0.6, 1.3, 0.22
"""On a way shorter than the first nobody turns to face where they go, and on one longer than the second all do. A turn
is spread over the third."""
_STAYS_M, _STAYS_YAW = 0.004, 0.03
_FEET_APART_M = 0.14
_FOOT_M = np.array([0.13, 0.2, 0.29])
"""The room that a foot takes in a step."""
_ASIDE_M = np.array([(x, 0, z) for x, z in product(np.linspace(-0.2, 0.2, 9), repeat=2)])
_HEEL_UP, _RISE_M = math.radians(40), (0.035, 0.02)
"""In a full stride; the second rise is added for one."""


def smoothstep(share: Floats | float) -> Floats:
    """From 0 to 1 with no jump in speed, and flat beyond."""
    share = np.clip(share, 0, 1)
    return np.asarray(share * share * (3 - 2 * share))


@dataclass(frozen=True, eq=False)
class Footsteps:
    """Feet are (2, 5) rows in the world, whose yaws run on without jumps."""

    start: Floats
    sides: list[int]
    prints: Floats
    """(steps, 5) where each step lands."""

    @property
    def duration_s(self) -> float:
        return STEP_S * len(self.sides)

    def feet_at(self, shares: Floats) -> Floats:
        """Return the (n, 2, 5) feet at (n,) shares of the walk. Only stepping raises them or their heels."""
        here = self.start * (1, 0, 1, 1, 0)
        feet, phase = np.tile(here, (len(shares), 1, 1)), shares.clip(0, 1) * len(self.sides)
        for step, (side, there) in enumerate(zip(self.sides, self.prints, strict=True)):
            swing, way = (phase - step - 0.08) / 0.88, there - here[side]
            if np.abs(way[:3]).max() < _STAYS_M and abs(way[p.YAW]) < _STAYS_YAW:
                feet[:, side] += np.outer(smoothstep(swing), way)
            else:
                stride = np.clip(spun(way[:3], -there[p.YAW])[2] / (2 * _STEP_M), 0, 1)
                feet[:, side] += np.outer(smoothstep((swing - 0.1) / 0.8), way)
                feet[:, side, p.RISE] += np.dot(_RISE_M, (1, stride)) * smoothstep(4 * np.minimum(swing, 1 - swing))
                heel = smoothstep((swing + 0.5) / 0.6) * smoothstep((0.85 - swing) / 0.7) * smoothstep(3 * phase)
                feet[:, side, p.PITCH] += stride * _HEEL_UP * heel
            here[side] = there
        return feet


def footsteps(
    human: p.Human, start: Floats, end: Floats, way_m: Floats, solids: Floats, *, backwards: bool = False
) -> Footsteps:
    """Return the steps from some feet to others, along a way of (n, 3) corners.

    The walker faces as the feet do until the way's first corner, and from its last one on.
    """
    start, end = start.copy(), end * (1, 0, 1, 1, 0)
    for feet in (start, end):
        feet[1, p.YAW] = feet[0, p.YAW] + wrapped(feet[1, p.YAW] - feet[0, p.YAW])
    # A short way is made by steps to the side or backwards, unless turning to face it takes fewer.
    length_m = np.linalg.norm(np.diff(way_m, axis=0), axis=1).sum()
    manners = [False] * bool(length_m < _SIDESTEPS_M) + [True] * bool(length_m > WALK_M)
    ways = (_stances(start.mean(0), end.mean(0), way_m, math.pi * backwards, faces=each) for each in manners)
    stances = min(ways, key=lambda each: np.linalg.norm(_in_steps(human, each), axis=0).sum())
    end[:, p.YAW] += stances[-1, 3] - end[:, p.YAW].mean()
    if np.ptp(stances, axis=0).max() < _STAYS_YAW and np.abs(end - start)[:, 0:3:2].max() < _STAYS_M:
        return Footsteps(start, [], end[:0])
    moves, in_steps = np.diff(stances, axis=0), _in_steps(human, stances)
    gone = np.append(0, np.cumsum(np.linalg.norm(in_steps, axis=0) + 1e-9))
    straight = np.linalg.norm(moves[:, :3], axis=1).sum() < np.linalg.norm(moves[:, :3].sum(0)) + 0.1
    two_will_do = straight and gone[-1] <= _TWO_STEPS and abs(moves[:, 3]).sum() < 1.7 * _TURN
    count = 2 if two_will_do else max(math.ceil(gone[-1] - 0.2) + 1, 3 if straight else 4)
    # The foot on the side that the move goes to leads, unless the other is already in the air.
    towards = (in_steps[0] + in_steps[2])[gone[:-1] < 1].sum()
    first = int(start[:, p.RISE].argmax() if start[:, p.RISE].any() else towards < 0)
    sides, prints, here = [(first + step) % 2 for step in range(count)], np.empty((count, 5)), start.copy()
    for step, side in enumerate(sides):
        *spot_m, heading = (np.interp((step + 1) / (count - 1) * gone[-1], gone, each) for each in stances.T)
        foot = human.feet[side]
        other_m = spun(here[1 - side, :3] - spot_m, -heading)[0]
        foot[p.ANKLE_X] = max(foot[0], other_m + _FEET_APART_M) if side == 0 else min(foot[0], other_m - _FEET_APART_M)
        foot[:3], foot[p.YAW] = spun(foot[:3], heading) + spot_m, foot[p.YAW] + heading
        prints[step] = here[side] = end[side] if step >= count - 2 else foot
    low = solids[solids[:, 1] - solids[:, 4] < _FOOT_M[1]]
    for step in range(count - 2 if len(low) else 0):
        before = prints[step - 2] if step > 1 else start[sides[step]]
        prints[step] = _clear_print(human, prints[step], [before, *[prints[step + 2]] * (step >= count - 4)], low)
    return Footsteps(start, sides, prints)


def _in_steps(human: p.Human, stances: Floats) -> Floats:
    """Return (3, n) how many steps' worth each move between stances goes to the left, ahead and round."""
    moves = np.diff(stances, axis=0)
    left_m, _up, ahead_m = spun(moves[:, :3], -(stances[:-1, 3] + moves[:, 3] / 2)).T / human.size
    return np.array([left_m / _SIDESTEP_M, ahead_m / np.where(ahead_m > 0, _STEP_M, _BACKSTEP_M), moves[:, 3] / _TURN])


def _clear_print(human: p.Human, foot: Floats, neighbours: list[Floats], solids: Floats) -> Floats:
    """Return the nearest place to put a foot at which it hits nothing, nor on its way from or to some other places."""

    def hits_m(tried: Floats) -> Floats:
        way = np.concatenate([np.linspace(tried, np.broadcast_to(each, tried.shape), 8)[:-1] for each in neighbours])
        centres_m = way[..., :3] * (1, 0, 1) + spun(np.array([0, _FOOT_M[1] / 2, 0.065]) * human.size, way[..., p.YAW])
        swept = solids_at(centres_m, _FOOT_M * human.size, way[..., p.YAW])
        return np.asarray(overlaps_m(swept.reshape(-1, 8), solids).reshape(way.shape[:2]).max(0))

    if not hits_m(foot[None])[0]:
        return foot
    tried = foot + np.pad(_ASIDE_M, ((0, 0), (0, 2)))
    return np.asarray(tried[np.argmin(hits_m(tried) + 0.03 * np.linalg.norm(_ASIDE_M, axis=1))])


def _stances(start: Floats, end: Floats, way_m: Floats, about: float, *, faces: bool) -> Floats:
    """Return (n, 4) spots and headings, between which the walker moves and turns evenly."""
    first, last = (np.array([foot[0], 0, foot[2], foot[p.YAW]]) for foot in (start, end))
    found, lengths_m = [first, np.append(way_m[0], first[3])], np.linalg.norm(np.diff(way_m, axis=0), axis=1)
    if not faces:
        shares = np.cumsum(lengths_m) / max(lengths_m.sum(), 1e-9)
        found += [*np.column_stack([way_m[1:], first[3] + shares * wrapped(last[3] - first[3])])[:-1]]
    else:
        for (one_m, other_m), length_m in zip(pairwise(way_m), lengths_m, strict=True):
            swerve_m = (other_m - one_m) * min(_SWERVE_M / max(length_m, 1e-9), 0.5)
            found += [
                np.append(at_m, yaw_of(other_m - one_m) + about) for at_m in (one_m + swerve_m, other_m - swerve_m)
            ]
    stances = np.array([*found, np.append(way_m[-1], last[3]), last])
    stances[:, 3] = np.unwrap(stances[:, 3])
    return stances
