"""The live filter: one tracklet's pose from its frames so far, with no look ahead."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from ...core.arrays import Bools, Floats
from ...core.joints import Source
from ...core.motion import LONGEST_GAP_S
from ...core.velocity import VelocityFilter
from ...posture.interpolation import INTERPOLATION
from ...posture.label_filter import LabelFilter
from ...posture.model import PostureModel
from ...posture.repair import TemplateRepair
from ...tracking.scene.floor import Floor
from ...tracking.temporal.facing import FacingFilter
from ...tracking.temporal.holding import HoldingFilter
from ...tracking.temporal.hypotheses import Hypotheses
from ...tracking.temporal.joint_errors import error_features
from ...tracking.temporal.kalman import KalmanFilter
from ...tracking.temporal.load_box import hands_on
from ...tracking.tracks.pose_log import FinalPose
from ..estimate import Estimate


@dataclass(frozen=True)
class PoseFilterParameters:
    missed_s: float = 0.25
    """A pose is extrapolated for this long when frames have readings but the person is not found. Chosen."""
    slowing_s: float = 0.08
    """An extrapolated pose slows down with this time constant. Chosen."""
    drift_m_s: float = 2 * INTERPOLATION.drift_m_s
    """The error of an extrapolated pose grows at this rate. Chosen faster than that of an interpolated one."""
    velocity_kept: float = 0.4
    """The keypoints' velocities keep this share of their last values. Chosen."""
    velocity_gain: float = 0.6
    """The keypoints' velocities add this share of the newest step. Chosen."""


POSE_FILTER = PoseFilterParameters()
_MEASURED, _TEMPLATE = np.uint8(Source.MEASURED), np.uint8(Source.TEMPLATE)


class PoseFilter:
    """Filters facing, keypoints, posture and load, and repairs hidden joints.

    Args:
        model: Has the postures' names and templates.
    """

    def __init__(self, model: PostureModel) -> None:
        self._answers, self._repair = model.answers, TemplateRepair(model.templates)
        self._facing, self._kalman, self._labels = FacingFilter(), KalmanFilter(), LabelFilter(len(model.answers))
        self._velocity = VelocityFilter(POSE_FILTER.velocity_kept, POSE_FILTER.velocity_gain, POSE_FILTER.missed_s)
        self._last: FinalPose | None = None
        self._holding, self._seen_s = HoldingFilter(), -np.inf
        self._facing_doubt = self._noise_m = 0.0

    def step(self, estimate: Estimate | None, floor: Floor, time_s: float, *, frame_lost: bool) -> FinalPose | None:
        """Return the pose in the next frame; None if the person has been away too long. Call it for every frame.

        Args:
            estimate: Of the tracklet in this frame. With None, the last pose is extrapolated.
            floor: The best that is known.
            time_s: Of the frame.
            frame_lost: Whether the frame had no readings, or was skipped. A pose is then extrapolated for longer.
        """
        p = POSE_FILTER
        if estimate:
            self._last, self._seen_s = self._filtered(estimate, floor), time_s
            self._velocity.step(self._last.keypoints_m, time_s)
            return self._last
        away_s = time_s - self._seen_s
        if self._last is None or away_s > (LONGEST_GAP_S + 1e-6 if frame_lost else p.missed_s):
            self._last = None
            return None
        last, error_m = self._last, np.hypot(self._last.error_m, p.drift_m_s * away_s)
        return replace(
            last,
            fitted_rotvecs=None,
            keypoints_m=last.keypoints_m + self._velocity.m_s * p.slowing_s * (1 - np.exp(-away_s / p.slowing_s)),
            error_m=error_m,
            sources=np.maximum(last.sources, np.uint8(Source.INTERPOLATED)),
            error_features=self._error_features(error_m, np.zeros(len(error_m), np.bool_)),
        )

    def _filtered(self, estimate: Estimate, floor: Floor) -> FinalPose:
        time_s, facing = estimate.time_s, self._facing.step(estimate.fit, estimate.time_s)
        keypoints_m, error_m, trusted = estimate.fit.keypoints_m, estimate.fit.error_m, estimate.fit.trusted
        if facing < 0:
            turned = Hypotheses.of([(time_s, estimate.fit)]).turned(np.array([True]))
            keypoints_m, error_m, trusted = turned.keypoints_m[0], turned.error_m[0], turned.trusted[0]
        self._facing_doubt, self._noise_m = float(expit(-abs(facing))), estimate.noise_m
        keypoints_m = self._kalman.step(keypoints_m, error_m, time_s)
        probabilities = self._labels.step(estimate.probabilities, time_s)
        load_m, posture = self._holding.step(estimate.load, keypoints_m, time_s), self._answers[probabilities.argmax()]
        keypoints_m = self._repair.repaired_m(
            keypoints_m, error_m, trusted, str(posture), floor.raised(estimate.ground_m), time_s
        )
        return FinalPose(
            estimate.fit.rotvecs,
            keypoints_m if load_m is None else hands_on(load_m, estimate.load.axes, keypoints_m, trusted),
            error_m,
            np.where(trusted, _MEASURED, _TEMPLATE),
            self._error_features(error_m, trusted),
            probabilities,
            np.full((2, 3), np.nan) if load_m is None else load_m,
            estimate.ground_m,
        )

    def _error_features(self, error_m: Floats, trusted: Bools) -> Floats:
        doubt, noise_m = np.array([self._facing_doubt]), np.array([self._noise_m])
        return np.asarray(
            error_features(error_m[None], self._kalman.residual_m[None], trusted[None], doubt, noise_m)[0]
        )
