"""Choosing between front and back over time.

The network gives each hypothesis its own odds, people walk forwards, and nobody turns round between two frames. That
makes a chain of yes-or-no choices. Offline it is solved by forward-backward, and live by the forward pass alone.
"""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...core.arrays import Floats
from ...core.jit import inner_kernel, kernel
from ...core.joints import Joint as J
from ...core.velocity import VelocityFilter
from ..fitting.pose_fit import PoseFit
from .forward_backward import passed_on, posterior_log_odds
from .hypotheses import Hypotheses


class FacingParameters(NamedTuple):
    most_log_odds: float = 5.0
    """The network's log odds for one hypothesis count up to this. Chosen."""
    independent_s: float = 0.25
    """Hypotheses closer in time than this share their errors, so each counts for less. Chosen."""
    walking_m_s: float = 0.3
    """A slower pelvis says nothing of the way that the person faces. Chosen."""
    walking_log_odds_per_m_s: float = 2.5
    """The log odds from forward speed beyond that. Chosen."""
    velocity_smoothing_s: float = 0.15
    """Offline, the pelvis's velocity is smoothed by a Gaussian of this deviation. Chosen."""
    velocity_kept: float = 0.8
    """Live, the velocity keeps this share of its last value. Chosen."""
    velocity_gain: float = 0.2
    """Live, the velocity adds this share of the newest step. Chosen."""
    velocity_stale_s: float = 0.5
    """Live, the velocity starts afresh after a gap this long. Chosen."""
    turning_m_s: float = 0.9
    """How fast hips and shoulders swing round. Chosen."""
    jitter_share: float = 0.7
    """The share of their error that changes from frame to frame. Chosen."""
    most_coupling: float = 14.0
    """The most log odds that a neighbouring frame counts for. Chosen."""
    most_live_coupling: float = 5.0
    """The most log odds that the last frame counts for, live. Chosen low, so that a wrong start is soon put right."""


FACING = FacingParameters()
_LEFT_HIP, _LEFT_SHOULDER, _NECK, _PELVIS = map(int, (J.LEFT_HIP, J.LEFT_SHOULDER, J.NECK, J.PELVIS))


def facing_log_odds(hypotheses: Hypotheses) -> Floats:
    """Return the (n,) log odds that each of the ``hypotheses`` faces the right way, given all of them."""
    if len(hypotheses.time_s) < 2:
        return hypotheses.facing_log_odds
    steps_s = np.gradient(hypotheses.time_s)
    pelvis_m_s = np.gradient(hypotheses.keypoints_m[:, J.PELVIS], hypotheses.time_s, axis=0)
    pelvis_m_s = gaussian_filter1d(pelvis_m_s, FACING.velocity_smoothing_s / np.median(steps_s), axis=0)
    evidence = _evidence(hypotheses.facing_log_odds, hypotheses.keypoints_m, pelvis_m_s, steps_s)
    couplings = _couplings(hypotheses.time_s, hypotheses.keypoints_m, hypotheses.error_m, FACING.most_coupling)
    return posterior_log_odds(evidence, couplings)


class FacingFilter:
    """Chooses between front and back from the frames so far."""

    def __init__(self) -> None:
        self._last: tuple[float, PoseFit] | None = None
        self._log_odds = 0.0
        self._velocity = VelocityFilter(FACING.velocity_kept, FACING.velocity_gain, FACING.velocity_stale_s)

    def step(self, fit: PoseFit, time_s: float) -> float:
        """Return the log odds that the ``fit`` of the frame at ``time_s`` faces the right way."""
        (last_s, last), self._last = self._last or (time_s - FACING.independent_s / 2, fit), (time_s, fit)
        self._velocity.step(fit.keypoints_m[J.PELVIS], time_s)
        keypoints_m, error_m = np.array([last.keypoints_m, fit.keypoints_m]), np.array([last.error_m, fit.error_m])
        own, step_s = np.array([fit.facing_log_odds]), np.array([time_s - last_s])
        evidence = _evidence(own, keypoints_m[1:], self._velocity.m_s[None], step_s).item()
        coupling = _couplings(np.array([last_s, time_s]), keypoints_m, error_m, FACING.most_live_coupling).item()
        self._log_odds = passed_on(self._log_odds, coupling) + evidence
        return self._log_odds


@kernel
def _evidence(log_odds: Floats, keypoints_m: Floats, pelvis_m_s: Floats, steps_s: Floats) -> Floats:
    """Return each frame's own log odds: the network's, plus those from walking forwards."""
    evidence, p = np.empty(len(log_odds)), FACING
    for at in range(len(log_odds)):
        points_m = keypoints_m[at]
        speed_m_s, squared = 0.0, 1e-18
        for axis in range(3):
            j, k = (axis + 1) % 3, (axis + 2) % 3
            forward = _left(points_m, j) * _up(points_m, k) - _left(points_m, k) * _up(points_m, j)
            speed_m_s, squared = speed_m_s + forward * pelvis_m_s[at, axis], squared + forward * forward
        speed_m_s /= np.sqrt(squared)
        walking = p.walking_log_odds_per_m_s * (speed_m_s - min(max(speed_m_s, -p.walking_m_s), p.walking_m_s))
        evidence[at] = (min(log_odds[at], p.most_log_odds) + walking) * min(steps_s[at] / p.independent_s, 1.0)
    return evidence


@inner_kernel
def _left(points_m: Floats, axis: int) -> float:
    hips_m = points_m[_LEFT_HIP, axis] - points_m[_LEFT_HIP + 1, axis]
    return float(hips_m + points_m[_LEFT_SHOULDER, axis] - points_m[_LEFT_SHOULDER + 1, axis])


@inner_kernel
def _up(points_m: Floats, axis: int) -> float:
    return float(points_m[_NECK, axis] - points_m[_PELVIS, axis])


@kernel
def _couplings(time_s: Floats, keypoints_m: Floats, error_m: Floats, most: float) -> Floats:
    """Return the (n - 1,) log odds that each hypothesis and the next are the same way round."""
    couplings = np.empty(len(time_s) - 1)
    for at in range(len(couplings)):
        alike_m2, spread_m2 = 0.0, (FACING.turning_m_s * (time_s[at + 1] - time_s[at])) ** 2
        for left in (_LEFT_HIP, _LEFT_SHOULDER):
            for axis in range(3):
                across_m = keypoints_m[at, left, axis] - keypoints_m[at, left + 1, axis]
                alike_m2 += across_m * (keypoints_m[at + 1, left, axis] - keypoints_m[at + 1, left + 1, axis])
            for joint in (left, left + 1):
                spread_m2 += FACING.jitter_share**2 * (error_m[at, joint] ** 2 + error_m[at + 1, joint] ** 2) / 4
        couplings[at] = most * np.tanh(2 * alike_m2 / spread_m2 / most)
    return couplings
