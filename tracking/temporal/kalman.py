"""A Kalman filter on each keypoint, which steadies the live pose."""

from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats
from ...core.velocity import VelocityFilter
from ..keypoints import KEYPOINT_COUNT


@dataclass(frozen=True)
class KalmanParameters:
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
        noise_m2, elapsed_s, self._time_s = error_m**2, time_s - self._time_s, time_s
        if elapsed_s >= KALMAN.stale_s:
            self._keypoints_m, self._variance_m2 = measured_m, noise_m2
            self.residual_m = KALMAN.first_residual_share * error_m
        else:
            predicted_m = self._keypoints_m + self._velocity.m_s * min(elapsed_s, KALMAN.longest_prediction_s)
            innovation_m = measured_m - predicted_m
            innovation_m2, kept = (innovation_m * innovation_m).sum(1), np.exp(-elapsed_s / KALMAN.stale_s)
            self.residual_m = np.sqrt(kept * self.residual_m**2 + (1 - kept) * innovation_m2)
            variance_m2 = self._variance_m2 + (KALMAN.process_noise_m_s * elapsed_s) ** 2
            # An innovation beyond both errors is a quick movement, and is followed at once.
            variance_m2 += np.maximum(innovation_m2 - variance_m2 - noise_m2, 0)
            gain = variance_m2 / (variance_m2 + noise_m2)
            self._keypoints_m, self._variance_m2 = predicted_m + gain[:, None] * innovation_m, gain * noise_m2
        self._velocity.step(self._keypoints_m, self._time_s)
        return self._keypoints_m
