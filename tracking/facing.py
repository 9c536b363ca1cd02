"""Front or back. Each reading has odds of its own, people walk forwards, and nobody turns round between two frames.

That makes a chain of binary choices. Live passes belief along it forwards, and offline both ways.
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..body.aiming import unit
from ..core.arrays import Floats
from ..core.joints import Joint as J
from ..core.velocity import VelocityFilter
from .chain import believed
from .fit import PoseFit
from .readings import Readings

_LEFT, _RIGHT = [J.LEFT_HIP, J.LEFT_SHOULDER], [J.RIGHT_HIP, J.RIGHT_SHOULDER]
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
    return believed(_own_odds(readings, travel_m_s, steps_s), _bonds(readings, _FIRMEST))


class FacingFilter:
    """The same with no look ahead."""

    def __init__(self) -> None:
        self._last: tuple[float, PoseFit] | None = None
        self._odds, self._travel = 0.0, VelocityFilter(kept=0.8, gain=0.2, stale_s=2 * _FRESH_S)

    def step(self, fit: PoseFit, time_s: float) -> float:
        """Return the log odds that a frame's fit is the right way round."""
        pair, self._last = Readings.of([self._last or (time_s - _FRESH_S / 2, fit), (time_s, fit)]), (time_s, fit)
        self._travel.step(fit.keypoints_m[J.PELVIS], time_s)
        own = _own_odds(pair, self._travel.m_s, time_s - pair.time_s[0])[1]
        self._odds = float(believed(np.array([self._odds, own]), _bonds(pair, _FIRMEST_LIVE))[1])
        return self._odds


def _own_odds(readings: Readings, travel_m_s: Floats, lasts_s: Floats | float) -> Floats:
    odds, keypoints_m = np.minimum(readings.facing_odds, _MOST_ODDS), readings.keypoints_m
    if np.abs(travel_m_s).max() > _WALKING_M_S / 2:
        left = (keypoints_m[:, _LEFT] - keypoints_m[:, _RIGHT]).sum(1)
        speed_m_s = (unit(np.cross(left, keypoints_m[:, J.NECK] - keypoints_m[:, J.PELVIS])) * travel_m_s).sum(1)
        odds = odds + _WALKING_ODDS * (speed_m_s - speed_m_s.clip(-_WALKING_M_S, _WALKING_M_S))
    return np.asarray(odds * np.minimum(lasts_s / _FRESH_S, 1))


def _bonds(readings: Readings, firmest: float) -> Floats:
    """The (n - 1,) log odds that each reading and the next are the same way round."""
    across_m = readings.keypoints_m[:, _LEFT] - readings.keypoints_m[:, _RIGHT]
    jitter_m2 = _JITTER**2 * (readings.error_m[:, _LEFT + _RIGHT] ** 2).mean(1)
    spread_m2 = jitter_m2[1:] + jitter_m2[:-1] + (_TURNING_M_S * np.diff(readings.time_s)) ** 2
    return np.asarray(firmest * np.tanh(2 * (across_m[1:] * across_m[:-1]).sum((1, 2)) / spread_m2 / firmest))
