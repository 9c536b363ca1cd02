"""The posture of least effort that meets a demand, by Levenberg and Marquardt's method."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...body.kinematics import to_rotvecs
from ...core.arrays import Floats, Ints
from ...core.cancelling import stop_if_cancelled
from ...core.jit import lean_kernel
from ...core.joints import JOINT_COUNT, PARENTS
from ...core.solids import NO_SOLIDS, distance_m
from . import posture as p
from .effort import FIRMLY, SHORT, TERMS, fill_collisions, fill_terms
from .limbs import fill_pose
from .posture import Demands, Human
from .weights import WEIGHTS, Weights

FIXED = 1e6
"""As a stiffness: that part of the posture does not change."""
_NUDGE, _AROUND_M, _MOST_PAIRS = 1e-5, 1.6, 4096
_LONGEST_STEP, _SETTLED, _MOST_DAMPING = 0.35, 2e-4, 1e7


class _Problem(NamedTuple):
    human: Human
    weights: Weights
    demand: Any
    spring: Floats
    """(2, 26) the preferred posture and the stiffness."""
    solids: Floats
    pose: Floats


class _Scratch(NamedTuple):
    """Memory for the kernels to work in."""

    trial: Floats
    terms: Floats
    seen: Floats
    sums: Floats
    balls_m: Floats
    pairs: Ints
    solids: Floats
    free: Ints
    slopes: Floats
    system: Floats


@dataclass(frozen=True, eq=False)
class Solved:
    """Arrays have a row for each demand."""

    postures: Floats
    poses: Floats
    """(n, 24, 4, 3) each joint's axes and its place."""
    terms: Floats
    costs: Floats

    @property
    def joints_m(self) -> Floats:
        return self.poses[:, :, 3]

    @property
    def rotvecs(self) -> Floats:
        """(n, 24, 3)."""
        local = self.poses[:, :, :3].swapaxes(2, 3).copy()
        local[:, 1:] = self.poses[:, PARENTS[1:], :3] @ local[:, 1:]
        return to_rotvecs(local)

    @property
    def short_m(self) -> Floats:
        """How far the worse hand stays from its target, about."""
        return np.asarray(self.terms[:, SHORT : SHORT + 2].max(1) * 1.3 / FIRMLY)

    @property
    def inside_m(self) -> Floats:
        """How far the body or the load is inside anything, its margin included."""
        return np.asarray(np.maximum(self.terms[:, TERMS], self.terms[:, TERMS + 2 :].max(1)) / FIRMLY)

    def __getitem__(self, rows: Any) -> "Solved":
        return Solved(self.postures[rows], self.poses[rows], self.terms[rows], self.costs[rows])


def solve(
    human: Human,
    demands: Demands,
    preferred: Floats,
    stiffness: Floats | float,
    solids: Floats = NO_SOLIDS,
    *,
    starts: Floats | None = None,
    steps: int = 40,
    weights: Weights = WEIGHTS,
) -> Solved:
    """Solve each of (n,) demands.

    Args:
        human: Who is to do it.
        demands: What is asked.
        preferred: (n, 26) postures, to which the answers are drawn.
        stiffness: The weight of each part's distance from its preferred value.
        solids: (m, 8) what is in the way.
        starts: (n, 26) where each search begins. Without them the demands are the frames of a motion, and each search
            begins as far from its preferred posture as the last one ended.
        steps: The most that a search takes. With none, the postures are only posed.
        weights: Of the effort.
    """
    stop_if_cancelled()
    count, shape = len(demands), (len(demands), p.SIZE)
    springs = np.empty((count, 2, p.SIZE))
    springs[:, 0], springs[:, 1] = preferred, stiffness
    postures = np.array(np.broadcast_to(preferred if starts is None else starts, shape), order="C")
    poses, terms = np.empty((count, 4 * JOINT_COUNT, 3)), np.empty((count, TERMS + 2 + len(human.balls_m)))
    costs, demands, follows = np.empty(count), np.ascontiguousarray(demands), starts is None and steps > 0
    scratch = _Scratch(
        np.empty(p.SIZE), np.empty(terms.shape[1]), np.empty(3), np.empty((6, 4)), np.empty((len(human.balls_m), 3)),
        np.empty((_MOST_PAIRS, 2), np.int64), np.empty((len(solids) + 1, 8)), np.empty(p.SIZE, np.int64),
        np.empty((p.SIZE, terms.shape[1])), np.empty((p.SIZE, p.SIZE + 1)),
    )  # fmt: skip
    solids = np.ascontiguousarray(solids)
    _solve_each(human, weights, demands, springs, solids, follows, steps, scratch, postures, poses, terms, costs)
    return Solved(postures, poses.reshape(count, JOINT_COUNT, 4, 3), terms, costs)


@lean_kernel
def _solve_each(
    human: Human, weights: Weights, demands: Demands, springs: Floats, solids: Floats, follows: bool, steps: int,
    scratch: _Scratch, postures: Floats, poses: Floats, terms: Floats, costs: Floats,
) -> None:  # fmt: skip
    for at in range(len(demands)):
        posture, near = postures[at], 1
        for part in range(p.SIZE):
            if follows and at and springs[at, 1, part] < FIXED:
                posture[part] += postures[at - 1, part] - springs[at - 1, 0, part]
            posture[part] = min(max(posture[part], p.LEAST[part]), p.MOST[part])
        for other in range(len(solids)):
            if distance_m(solids, other, posture[p.SPOT_X], solids[other, 1], posture[p.SPOT_Z]) < _AROUND_M:
                _copy(solids[other], scratch.solids[near])
                near += 1
        problem = _Problem(human, weights, demands[at], springs[at], scratch.solids[:near], poses[at])
        costs[at] = _descend(problem, steps, scratch, posture, terms[at])


@lean_kernel
def _copy(source: Floats, target: Floats) -> None:
    for at in range(len(source)):
        target[at] = source[at]


@lean_kernel
def _evaluate(problem: _Problem, scratch: _Scratch, touching: int) -> int:
    """Write the pose and the terms of the trial posture. ``touching`` and the answer are as in ``fill_collisions``."""
    human, weights, demand, _spring, solids, pose = problem
    fill_pose(human.rest_m, scratch.trial, demand, pose, scratch.seen)
    fill_terms(human, weights, scratch.trial, demand, pose, scratch.seen, scratch.sums, scratch.terms)
    return fill_collisions(
        human, weights, scratch.trial, demand, pose, solids, scratch.balls_m, scratch.pairs, touching, scratch.terms
    )


@lean_kernel
def _descend(problem: _Problem, steps: int, scratch: _Scratch, posture: Floats, terms: Floats) -> float:
    """Improve a posture in place, write its terms and its pose, and return its cost."""
    trial, spring, count, anew = scratch.trial, problem.spring, 0, -len(posture)
    for part in range(p.SIZE):
        scratch.free[count], trial[part] = part, posture[part]
        count += int(spring[1, part] < FIXED)
    free = scratch.free[:count]
    cost = math.inf
    damping = 1.0
    for step in range(steps + 1):
        touching = _evaluate(problem, scratch, anew)
        tried = _cost(scratch.terms, trial, spring)
        if tried <= cost:
            settled = tried < _SETTLED or (cost - tried < _SETTLED * (tried + 0.05) and damping < 10)
            cost = tried
            damping /= 3
            _copy(trial, posture)
            _copy(scratch.terms, terms)
            if settled or step == steps:
                return cost
            for one in range(count):
                trial[free[one]] += _NUDGE
                _evaluate(problem, scratch, touching)
                trial[free[one]] = posture[free[one]]
                for term in range(len(terms)):
                    scratch.slopes[one, term] = (scratch.terms[term] - terms[term]) / _NUDGE
        elif damping > _MOST_DAMPING:
            break
        else:
            damping = 6 * damping + 1
        _step(scratch.slopes, terms, free, posture, spring, damping, scratch.system, trial)
    _copy(posture, trial)
    _evaluate(problem, scratch, anew)
    return cost


@lean_kernel
def _cost(terms: Floats, posture: Floats, spring: Floats) -> float:
    cost = 0.0
    for term in terms:
        cost += term * term
    for part in range(len(posture)):
        cost += (spring[1, part] < FIXED) * (spring[1, part] * (posture[part] - spring[0, part])) ** 2
    return cost


@lean_kernel
def _step(
    slopes: Floats,
    terms: Floats,
    free: Ints,
    posture: Floats,
    spring: Floats,
    damping: float,
    system: Floats,
    trial: Floats,
) -> None:
    """Write the next posture to try. A part that presses against its limit stays there."""
    count = len(free)
    for one in range(count):
        part, gradient = free[one], 0.0
        for other in range(one + 1):
            total = 0.0
            for term in range(len(terms)):
                total += slopes[one, term] * slopes[other, term]
            system[one, other] = system[other, one] = total
        for term in range(len(terms)):
            gradient += slopes[one, term] * terms[term]
        gradient += spring[1, part] ** 2 * (posture[part] - spring[0, part])
        pressed = posture[part] <= p.LEAST[part] if gradient > 0 else posture[part] >= p.MOST[part]
        system[one, one] += 1e12 if pressed else spring[1, part] ** 2 + damping
        system[one, count] = gradient
    for pivot in range(count):
        for other in range(count):
            factor = (other != pivot) * system[other, pivot] / system[pivot, pivot]
            for column in range(pivot, count + 1):
                system[other, column] -= factor * system[pivot, column]
    longest = _LONGEST_STEP
    for one in range(count):
        longest = max(longest, abs(system[one, count] / system[one, one]))
    for one in range(count):
        moved = posture[free[one]] - _LONGEST_STEP / longest * system[one, count] / system[one, one]
        trial[free[one]] = min(max(moved, p.LEAST[free[one]]), p.MOST[free[one]])
