"""Front or back. Each reading has odds of its own, people walk forwards, and nobody turns round between two frames.

That makes a chain of binary choices. Live passes belief along it forwards, and offline both ways.
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...core.arrays import Floats
from ...core.jit import kernel
from ...core.joints import Joint as J
from ...core.velocity import VelocityFilter
from ..fitting.pose_fit import PoseFit
from .forward_backward import believed
from .hypotheses import Readings

_HIP, _SHOULDER, _NECK, _PELVIS = map(int, (J.LEFT_HIP, J.LEFT_SHOULDER, J.NECK, J.PELVIS))
_MOST_ODDS, _FRESH_S = 5.0, 0.25
"""A reading's log odds count up to the first. Those of readings less than the second apart share their errors."""
_WALKING_M_S, _WALKING_ODDS, _TRAVEL_S = 0.3, 2.5, 0.15
"""The second is the log odds for each metre a second, forwards, beyond the first."""
_TURNING_M_S, _JITTER = 0.9, 0.7
"""How fast hips and shoulders swing round, and the part of their error that changes from frame to frame."""
_FIRMEST, _FIRMEST_LIVE = 14.0, 5.0
"""The most that the neighbouring frames count for. Live must be able to mend a wrong start soon."""


def facing_odds(readings: Readings) -> Floats:
    """Return the (n,) log odds, by the whole track, that each reading is the right way round."""
    if len(readings.time_s) < 2:
        return readings.facing_odds
    steps_s, travel_m_s = (
        np.gradient(readings.time_s),
        np.gradient(readings.keypoints_m[:, J.PELVIS], readings.time_s, axis=0),
    )
    travel_m_s = gaussian_filter1d(travel_m_s, _TRAVEL_S / np.median(steps_s), axis=0)
    return _believed(readings, _own_odds(readings.facing_odds, readings.keypoints_m, travel_m_s, steps_s), _FIRMEST)


class FacingFilter:
    """The same with no look ahead."""

    def __init__(self) -> None:
        self._last: tuple[float, PoseFit] | None = None
        self._odds, self._travel = 0.0, VelocityFilter(kept=0.8, gain=0.2, stale_s=2 * _FRESH_S)

    def step(self, fit: PoseFit, time_s: float) -> float:
        """Return the log odds that a frame's fit is the right way round."""
        pair, self._last = Readings.of([self._last or (time_s - _FRESH_S / 2, fit), (time_s, fit)]), (time_s, fit)
        self._travel.step(fit.keypoints_m[J.PELVIS], time_s)
        own = _own_odds(
            pair.facing_odds, pair.keypoints_m, np.array([self._travel.m_s] * 2), time_s - pair.time_s[::-1]
        )
        self._odds = float(_believed(pair, np.array([self._odds, own[1]]), _FIRMEST_LIVE)[1])
        return self._odds


def _believed(readings: Readings, own: Floats, firmest: float) -> Floats:
    return believed(own, _bonds(readings.time_s, readings.keypoints_m, readings.error_m, firmest))


@kernel
def _own_odds(odds: Floats, keypoints_m: Floats, travel_m_s: Floats, lasts_s: Floats) -> Floats:
    own = np.empty(len(odds))
    for at in range(len(odds)):
        points_m = keypoints_m[at]
        speed_m_s, squared = 0.0, 1e-18
        for axis in range(3):
            j, k = (axis + 1) % 3, (axis + 2) % 3
            forward = _left(points_m, j) * _up(points_m, k) - _left(points_m, k) * _up(points_m, j)
            speed_m_s, squared = speed_m_s + forward * travel_m_s[at, axis], squared + forward * forward
        speed_m_s /= np.sqrt(squared)
        walking = _WALKING_ODDS * (speed_m_s - min(max(speed_m_s, -_WALKING_M_S), _WALKING_M_S))
        own[at] = (min(odds[at], _MOST_ODDS) + walking) * min(lasts_s[at] / _FRESH_S, 1.0)
    return own


@kernel
def _left(points_m: Floats, axis: int) -> float:
    hips_m = points_m[_HIP, axis] - points_m[_HIP + 1, axis]
    return float(hips_m + points_m[_SHOULDER, axis] - points_m[_SHOULDER + 1, axis])


@kernel
def _up(points_m: Floats, axis: int) -> float:
    return float(points_m[_NECK, axis] - points_m[_PELVIS, axis])


@kernel
def _bonds(time_s: Floats, keypoints_m: Floats, error_m: Floats, firmest: float) -> Floats:
    """The (n - 1,) log odds that each reading and the next are the same way round."""
    bonds = np.empty(len(time_s) - 1)
    for at in range(len(bonds)):
        alike_m2, spread_m2 = 0.0, (_TURNING_M_S * (time_s[at + 1] - time_s[at])) ** 2
        for left in (_HIP, _SHOULDER):
            for axis in range(3):
                across_m = keypoints_m[at, left, axis] - keypoints_m[at, left + 1, axis]
                alike_m2 += across_m * (keypoints_m[at + 1, left, axis] - keypoints_m[at + 1, left + 1, axis])
            for joint in (left, left + 1):
                spread_m2 += _JITTER**2 * (error_m[at, joint] ** 2 + error_m[at + 1, joint] ** 2) / 4
        bonds[at] = firmest * np.tanh(2 * alike_m2 / spread_m2 / firmest)
    return bonds
