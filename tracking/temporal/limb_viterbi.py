"""The best path through a track's rival readings, limb by limb.

A frame's arms may be the other way round, and so may its legs; and any limb may be mistaken altogether. A path pays
for every jump between two readings that it takes, and for every one that it leaves out.
"""

import numpy as np

from ...core.arrays import Bools, Floats
from ...core.jit import kernel
from ...core.joints import Joint as J
from ..keypoints import LIMBS
from .forward_backward import believed
from .hypotheses import Readings

_WITNESSES = (
    [J.PELVIS, J.NECK, J.HEAD],
    [J.LEFT_KNEE, J.LEFT_ANKLE],
    [J.RIGHT_KNEE, J.RIGHT_ANKLE],
    [J.LEFT_ELBOW, J.LEFT_WRIST],
    [J.RIGHT_ELBOW, J.RIGHT_WRIST],
)
"""The joints by which the readings of each of ``LIMBS`` are compared."""
_LEFT_LEG, _LEFT_ARM = 1, 3
_SPEEDS_M_S, _JITTER = (1.2, 1.8, 1.8, 2.0, 2.0), 0.35
"""How fast each limb moves, and the part of a joint's error that changes from frame to frame."""
_AS_READ_ODDS, _FIRMEST = 0.7, 8.0
"""Log odds that a pair of limbs is the way round that it was read, and the most that a neighbour counts for."""
_LEFT_OUT, _STEEP_JUMP = 4.0, 30.0
"""Negative log likelihoods. Beyond the second, a jump's cost grows ever more slowly."""
_REACH = 24
"""The most readings in a row that are left out."""


def best_path(readings: Readings) -> tuple[Readings, Bools]:
    """Return readings that face the right way with their limbs sorted out, and which (n, 26) keypoints to take."""
    legs, arms = (_exchanged(readings, left) for left in (_LEFT_LEG, _LEFT_ARM))
    readings = readings.exchanged(np.array([np.zeros_like(legs), legs, legs, arms, arms]).T[:, LIMBS])
    taken = []
    for limb, (joints, speed_m_s) in enumerate(zip(_WITNESSES, _SPEEDS_M_S, strict=True)):
        limb_m = readings.keypoints_m[:, joints] - (limb >= _LEFT_ARM) * readings.keypoints_m[:, None, J.NECK]
        jitter_m = np.ascontiguousarray(_JITTER * readings.error_m[:, joints])
        taken.append(_cheapest(readings.time_s, np.ascontiguousarray(limb_m), jitter_m, speed_m_s))
    return readings, np.array(taken).T[:, LIMBS]


def _exchanged(readings: Readings, left: int) -> Bools:
    """Which readings have a left limb and its right one the wrong way round."""
    lefts, rights = _WITNESSES[left], _WITNESSES[left + 1]
    apart_m = readings.keypoints_m[:, lefts] - readings.keypoints_m[:, rights]
    jitter_m2 = _JITTER**2 * (readings.error_m[:, lefts + rights] ** 2).mean(1)
    spread_m2 = jitter_m2[1:] + jitter_m2[:-1] + (_SPEEDS_M_S[left] * np.diff(readings.time_s)) ** 2
    bonds = 3 * (apart_m[1:] * apart_m[:-1]).sum(2).mean(1) / spread_m2
    return believed(np.full(len(apart_m), _AS_READ_ODDS), _FIRMEST * np.tanh(bonds / _FIRMEST)) < 0


@kernel
def _cheapest(time_s: Floats, limb_m: Floats, jitter_m: Floats, speed_m_s: float) -> Bools:
    """Return which of a limb's (n, joints, 3) readings the path takes."""
    count, joints, _ = limb_m.shape
    costs, came_from = np.empty(count), np.full(count, -1)
    for now in range(count):
        costs[now] = _LEFT_OUT * now + _STEEP_JUMP * (now > _REACH)
        for then in range(max(now - _REACH, 0), now):
            jump, drift_m2 = 0.0, (speed_m_s * (time_s[now] - time_s[then])) ** 2
            for joint in range(joints):
                spread_m2 = jitter_m[now, joint] ** 2 + jitter_m[then, joint] ** 2 + drift_m2
                for axis in range(3):
                    jump += 1.5 * (limb_m[now, joint, axis] - limb_m[then, joint, axis]) ** 2 / spread_m2 / joints
            cost = costs[then] + _STEEP_JUMP * np.log1p(jump / _STEEP_JUMP) + _LEFT_OUT * (now - then - 1)
            if cost < costs[now]:
                costs[now], came_from[now] = cost, then
    node, taken = int(np.argmin(costs - _LEFT_OUT * np.arange(count))), np.zeros(count, np.bool_)
    while node >= 0:
        taken[node], node = True, came_from[node]
    return taken
