"""Finding the frames in which a limb was mistaken.

First, forward-backward decides in which frames left and right legs, or arms, were exchanged. Then Viterbi finds each
limb's cheapest path through its hypotheses. A path pays for each jump that it makes, and for each frame that it skips.
"""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Bools, Floats
from ...core.jit import kernel
from ...core.joints import Joint as J
from ..keypoints import LEFT_ARM, LEFT_LEG, LIMBS, RIGHT_ARM, RIGHT_LEG, TRUNK
from .forward_backward import posterior_log_odds
from .hypotheses import Hypotheses


class LimbParameters(NamedTuple):
    trunk_m_s: float = 1.2
    """How fast the trunk usually moves. Chosen."""
    leg_m_s: float = 1.8
    """How fast a leg usually moves. Chosen."""
    arm_m_s: float = 2.0
    """How fast an arm usually moves. Chosen."""
    jitter_share: float = 0.35
    """The share of a keypoint's error that changes from frame to frame. Chosen."""
    as_detected_log_odds: float = 0.7
    """The log odds that a pair of limbs is the way round that it was detected. Chosen."""
    most_coupling: float = 8.0
    """The most log odds that a neighbouring frame counts for. Chosen."""
    skip_cost: float = 4.0
    """The negative log likelihood of a frame in which the limb is mistaken. Chosen."""
    large_jump_cost: float = 30.0
    """Beyond this negative log likelihood, a jump's cost grows only as a logarithm. Chosen."""
    most_skipped_frames: int = 24
    """A path goes back at most this many frames in one step. Chosen."""


LIMB = LimbParameters()
_JOINTS = {
    TRUNK: [J.PELVIS, J.NECK, J.HEAD],
    LEFT_LEG: [J.LEFT_KNEE, J.LEFT_ANKLE],
    RIGHT_LEG: [J.RIGHT_KNEE, J.RIGHT_ANKLE],
    LEFT_ARM: [J.LEFT_ELBOW, J.LEFT_WRIST],
    RIGHT_ARM: [J.RIGHT_ELBOW, J.RIGHT_WRIST],
}
"""The joints by which two hypotheses of a limb are compared."""
_SPEEDS_M_S = (LIMB.trunk_m_s, LIMB.leg_m_s, LIMB.leg_m_s, LIMB.arm_m_s, LIMB.arm_m_s)


def best_limb_paths(hypotheses: Hypotheses) -> tuple[Hypotheses, Bools]:
    """Return the hypotheses with exchanged limbs put back, and which (n, 26) keypoints lie on their limb's best path.

    Args:
        hypotheses: With front and back already the right way round.
    """
    legs, arms = _exchanged(hypotheses, LEFT_LEG, RIGHT_LEG), _exchanged(hypotheses, LEFT_ARM, RIGHT_ARM)
    hypotheses = hypotheses.exchanged(np.array([np.zeros_like(legs), legs, legs, arms, arms]).T[:, LIMBS])
    on_path = []
    for limb, joints in _JOINTS.items():
        limb_m = hypotheses.keypoints_m[:, joints]
        if limb in (LEFT_ARM, RIGHT_ARM):  # An arm is carried along by the trunk.
            limb_m = limb_m - hypotheses.keypoints_m[:, None, J.NECK]
        jitter_m = np.ascontiguousarray(LIMB.jitter_share * hypotheses.error_m[:, joints])
        on_path.append(_viterbi(hypotheses.time_s, np.ascontiguousarray(limb_m), jitter_m, _SPEEDS_M_S[limb]))
    return hypotheses, np.array(on_path).T[:, LIMBS]


def _exchanged(hypotheses: Hypotheses, left: int, right: int) -> Bools:
    """Return which (n,) hypotheses have a pair of limbs the wrong way round."""
    lefts, rights = _JOINTS[left], _JOINTS[right]
    apart_m = hypotheses.keypoints_m[:, lefts] - hypotheses.keypoints_m[:, rights]
    jitter_m2 = LIMB.jitter_share**2 * (hypotheses.error_m[:, lefts + rights] ** 2).mean(1)
    spread_m2 = jitter_m2[1:] + jitter_m2[:-1] + (_SPEEDS_M_S[left] * np.diff(hypotheses.time_s)) ** 2
    couplings = 3 * (apart_m[1:] * apart_m[:-1]).sum(2).mean(1) / spread_m2  # Each of three axes has a third.
    couplings = LIMB.most_coupling * np.tanh(couplings / LIMB.most_coupling)
    return posterior_log_odds(np.full(len(apart_m), LIMB.as_detected_log_odds), couplings) < 0


@kernel
def _viterbi(time_s: Floats, limb_m: Floats, jitter_m: Floats, speed_m_s: float) -> Bools:
    """Return which of a limb's (n, joints, 3) hypotheses lie on its cheapest path."""
    (count, joints, _), p = limb_m.shape, LIMB
    costs, came_from = np.empty(count), np.full(count, -1)
    for now in range(count):
        costs[now] = p.skip_cost * now + p.large_jump_cost * (now > p.most_skipped_frames)
        for then in range(max(now - p.most_skipped_frames, 0), now):
            jump, drift_m2 = 0.0, (speed_m_s * (time_s[now] - time_s[then])) ** 2
            for joint in range(joints):
                spread_m2 = jitter_m[now, joint] ** 2 + jitter_m[then, joint] ** 2 + drift_m2
                for axis in range(3):  # A normal law's cost, with a third of the spread on each axis.
                    jump += 1.5 * (limb_m[now, joint, axis] - limb_m[then, joint, axis]) ** 2 / spread_m2 / joints
            cost = costs[then] + p.large_jump_cost * np.log1p(jump / p.large_jump_cost) + p.skip_cost * (now - then - 1)
            if cost < costs[now]:
                costs[now], came_from[now] = cost, then
    node, on_path = int(np.argmin(costs - p.skip_cost * np.arange(count))), np.zeros(count, np.bool_)
    while node >= 0:
        on_path[node], node = True, came_from[node]
    return on_path
