"""What the last frames say of this one: a Kalman filter on each keypoint, which also keeps front and back apart."""

from dataclasses import replace

import numpy as np

from ..body.aiming import unit
from ..core.arrays import Floats
from ..core.joints import Joint as J
from ..core.velocity import VelocityFilter
from .keypoints import KEYPOINT_COUNT
from .network import Detection

_STALE_S = 0.35
"""After this long the last pose says little."""
_UNFORESEEN_M_S = 1.8
"""How fast a joint strays from its course."""
_PAIRS = [J.LEFT_HIP, J.RIGHT_HIP, J.LEFT_SHOULDER, J.RIGHT_SHOULDER]
_MOST_ODDS, _FIRMEST_S = 3.5, 1.0
"""A frame's log odds for front or back count up to the first, and add up over time to at most the second."""
_WALKING_M_S, _WALKING_ODDS = 0.3, 2.5
"""People walk forwards: the log odds for each metre a second beyond the first."""


class KalmanFilter:
    """Call ``corrected`` with each detection, and ``observe`` with the keypoints that were then fitted."""

    def __init__(self) -> None:
        self._keypoints_m: Floats = np.zeros((KEYPOINT_COUNT, 3))
        self._velocity = VelocityFilter(kept=0.4, gain=0.35)
        self._variance_m2: Floats = np.zeros(KEYPOINT_COUNT)
        self._time_s, self._elapsed_s = -np.inf, np.inf
        self._travel = VelocityFilter(kept=0.8, gain=0.2, stale_s=_STALE_S)
        self._agreed_s = 0.0

    def corrected(self, detection: Detection, time_s: float) -> tuple[Floats, Detection, bool]:
        """Return the best (26, 3) keypoints, the detection the right way round, and whether the past was set aside."""
        self._elapsed_s, self._time_s = time_s - self._time_s, time_s
        flipped = self._elapsed_s < _STALE_S and self._flipped(detection.keypoints_m)
        stale = self._elapsed_s >= _STALE_S
        odds = min(detection.facing_odds, _MOST_ODDS) * (-1 if flipped else 1)
        if not stale:
            self._agreed_s = min(self._agreed_s + (odds + self._walking_odds()) * self._elapsed_s, _FIRMEST_S)
        if stale or (flipped and self._agreed_s < 0):
            self._variance_m2, self._elapsed_s, self._agreed_s = detection.error_m**2, np.inf, 0.05 * abs(odds)
            return detection.keypoints_m, detection, True
        self._agreed_s = max(self._agreed_s, -0.1)

        if flipped:
            detection = replace(detection, error_m=(1 + 0.15 * abs(odds)) * detection.error_m).swapped()
        expected_m = self._keypoints_m + self._velocity.m_s * min(self._elapsed_s, 0.1)
        if detection.carried:
            return (expected_m + detection.keypoints_m) / 2, detection, False
        surprise_m, noise_m2 = detection.keypoints_m - expected_m, detection.error_m**2
        variance_m2 = self._variance_m2 + (_UNFORESEEN_M_S * self._elapsed_s) ** 2
        # A surprise beyond both errors is a quick movement, and is followed at once.
        variance_m2 += np.maximum((surprise_m * surprise_m).sum(1) - variance_m2 - noise_m2, 0)
        gain = variance_m2 / (variance_m2 + noise_m2)
        self._variance_m2 = gain * noise_m2
        return expected_m + gain[:, None] * surprise_m, detection, False

    def observe(self, keypoints_m: Floats) -> None:
        """Take the fitted (26, 3) keypoints as this frame's."""
        if self._elapsed_s == np.inf:
            self._velocity.reset()
        self._velocity.step(keypoints_m, self._time_s)
        self._travel.step(keypoints_m[J.PELVIS], self._time_s)
        self._keypoints_m = keypoints_m

    def _walking_odds(self) -> float:
        """For the way round that the last frame was."""
        left_hip, right_hip, neck = self._keypoints_m[[J.LEFT_HIP, J.RIGHT_HIP, J.NECK]] - self._keypoints_m[J.PELVIS]
        (a, b, c), (x, y, z) = left_hip - right_hip, neck
        speed_m_s = float(unit(np.array([b * z - c * y, c * x - a * z, a * y - b * x])) @ self._travel.m_s)
        return _WALKING_ODDS * (speed_m_s - min(max(speed_m_s, -_WALKING_M_S), _WALKING_M_S))

    def _flipped(self, seen_m: Floats) -> bool:
        seen, last = (points[_PAIRS[::2]] - points[_PAIRS[1::2]] for points in (seen_m, self._keypoints_m))
        return bool((seen * last).sum() < -0.2 * (last * last).sum())
