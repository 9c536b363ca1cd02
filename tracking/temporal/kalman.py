"""What the last frames say of this one, live: a Kalman filter on each keypoint."""

import numpy as np

from ...core.arrays import Floats
from ...core.velocity import VelocityFilter
from ..keypoints import KEYPOINT_COUNT

_STALE_S = 0.35
"""After this long the last pose says little."""
_UNFORESEEN_M_S = 1.8
"""How fast a joint strays from its course."""


class KalmanFilter:
    """Give it each frame's keypoints, the right way round."""

    def __init__(self) -> None:
        self._keypoints_m: Floats = np.zeros((KEYPOINT_COUNT, 3))
        self._velocity = VelocityFilter(kept=0.4, gain=0.35, stale_s=_STALE_S)
        self._variance_m2: Floats = np.zeros(KEYPOINT_COUNT)
        self._time_s = -np.inf
        self.dissent_m: Floats = np.zeros(KEYPOINT_COUNT)
        """How far the last frames were from where they were expected."""

    def step(self, seen_m: Floats, error_m: Floats, time_s: float) -> Floats:
        """Return the best (26, 3) keypoints, given those of a frame and their (26,) errors."""
        noise_m2, elapsed_s, self._time_s = error_m**2, time_s - self._time_s, time_s
        if elapsed_s >= _STALE_S:
            self._keypoints_m, self._variance_m2 = seen_m, noise_m2
            self.dissent_m = error_m / 2
        else:
            expected_m = self._keypoints_m + self._velocity.m_s * min(elapsed_s, 0.1)
            surprise_m = seen_m - expected_m
            surprise_m2, kept = (surprise_m * surprise_m).sum(1), np.exp(-elapsed_s / _STALE_S)
            self.dissent_m = np.sqrt(kept * self.dissent_m**2 + (1 - kept) * surprise_m2)
            variance_m2 = self._variance_m2 + (_UNFORESEEN_M_S * elapsed_s) ** 2
            # A surprise beyond both errors is a quick movement, and is followed at once.
            variance_m2 += np.maximum(surprise_m2 - variance_m2 - noise_m2, 0)
            gain = variance_m2 / (variance_m2 + noise_m2)
            self._keypoints_m, self._variance_m2 = expected_m + gain[:, None] * surprise_m, gain * noise_m2
        self._velocity.step(self._keypoints_m, self._time_s)
        return self._keypoints_m
