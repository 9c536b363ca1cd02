"""A Kalman filter on each keypoint, which steadies the live pose."""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats
from ...core.jit import lean_kernel
from ...core.velocity import VelocityFilter
from ..keypoints import KEYPOINT_COUNT


class KalmanParameters(NamedTuple):
    stale_s: float = 0.35
    """After a gap this long the filter starts afresh. It is also the time constant of the residuals. Chosen."""
    process_noise_m_s: float = 1.8
    """How fast a keypoint strays from its predicted course. Chosen."""
    longest_prediction_s: float = 0.1
    """A keypoint is predicted to keep its velocity for at most this long. Chosen."""
    velocity_kept: float = 0.4
    """The velocity keeps this share of its last value. Chosen."""
    velocity_gain: float = 0.35
    """The velocity adds this share of the newest step. Chosen so that the two add up to under one, which damps it."""
    first_residual_share: float = 0.5
    """A fresh filter's residuals are this share of the expected errors. Chosen."""


KALMAN = KalmanParameters()


class KalmanFilter:
    """Filters the keypoints of one tracklet."""

    def __init__(self) -> None:
        self._keypoints_m: Floats = np.zeros((KEYPOINT_COUNT, 3))
        self._velocity = VelocityFilter(KALMAN.velocity_kept, KALMAN.velocity_gain, KALMAN.stale_s)
        self._variance_m2: Floats = np.zeros(KEYPOINT_COUNT)
        self._time_s = -np.inf
        self.residual_m: Floats = np.zeros(KEYPOINT_COUNT)
        """(26,) root mean square distance of the last frames' keypoints from their predictions."""

    def step(self, measured_m: Floats, error_m: Floats, time_s: float) -> Floats:
        """Return the (26, 3) filtered keypoints.

        Args:
            measured_m: (26, 3) keypoints of one frame, with front and back the right way round.
            error_m: (26,) their expected errors.
            time_s: Of the frame.
        """
        elapsed_s, self._time_s = time_s - self._time_s, time_s
        if elapsed_s >= KALMAN.stale_s:
            self._keypoints_m, self._variance_m2 = measured_m, error_m**2
            self.residual_m = KALMAN.first_residual_share * error_m
        else:
            self._keypoints_m = self._keypoints_m + self._velocity.m_s * min(elapsed_s, KALMAN.longest_prediction_s)
            _correct(measured_m, error_m, elapsed_s, self._keypoints_m, self._variance_m2, self.residual_m)
        self._velocity.step(self._keypoints_m, self._time_s)
        return self._keypoints_m


@lean_kernel
def _correct(
    measured_m: Floats,
    error_m: Floats,
    elapsed_s: float,
    keypoints_m: Floats,
    variances_m2: Floats,
    residuals_m: Floats,
) -> None:
    """Move the predicted ``keypoints_m`` towards the measured ones, and update their variances and residuals."""
    kept = np.exp(-elapsed_s / KALMAN.stale_s)
    for at in range(len(keypoints_m)):
        innovation_m2, noise_m2 = 0.0, error_m[at] ** 2
        for axis in range(3):
            innovation_m2 += (measured_m[at, axis] - keypoints_m[at, axis]) ** 2
        residuals_m[at] = np.sqrt(kept * residuals_m[at] ** 2 + (1 - kept) * innovation_m2)
        # An innovation beyond both errors is a quick movement, and is followed at once.
        variance_m2 = max(variances_m2[at] + (KALMAN.process_noise_m_s * elapsed_s) ** 2, innovation_m2 - noise_m2)
        gain = variance_m2 / (variance_m2 + noise_m2)
        variances_m2[at] = gain * noise_m2
        for axis in range(3):
            keypoints_m[at, axis] += gain * (measured_m[at, axis] - keypoints_m[at, axis])
