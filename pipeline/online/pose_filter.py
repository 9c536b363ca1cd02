"""One track's pose from its frames so far, with no look ahead."""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from ...core.arrays import Bools, Floats
from ...core.joints import Source
from ...core.motion import LONGEST_GAP_S
from ...core.velocity import VelocityFilter
from ...posture.interpolation import DRIFT_M_S
from ...posture.label_filter import LabelFilter
from ...posture.model import PostureModel
from ...posture.repair import TemplateRepair
from ...tracking.scene.floor import Floor
from ...tracking.temporal.facing import FacingFilter
from ...tracking.temporal.holding import HoldingFilter, hands_on
from ...tracking.temporal.hypotheses import Readings
from ...tracking.temporal.joint_errors import error_signs
from ...tracking.temporal.kalman import KalmanFilter
from ..estimate import Estimate
from ..frame_log import FinalPose

_UNFOUND_S = 0.25
"""How long a pose is carried on when frames have readings but the person is not found in them."""
_COAST_S = 0.08
"""A carried pose moves on at its last speed for about this long."""


class LivePose:
    """Call ``step`` for every frame."""

    def __init__(self, model: PostureModel) -> None:
        self._answers, self._repair = model.answers, TemplateRepair(model.templates)
        self._facing, self._kalman, self._labels = FacingFilter(), KalmanFilter(), LabelFilter(len(model.answers))
        self._velocity = VelocityFilter(kept=0.4, gain=0.6, stale_s=_UNFOUND_S)
        self._last: FinalPose | None = None
        self._holding, self._seen_s = HoldingFilter(), -np.inf
        self._doubt = self._noise_m = 0.0

    def step(self, estimate: Estimate | None, floor: Floor, time_s: float, *, lost: bool) -> FinalPose | None:
        """Return the frame's pose. Without an estimate, that is the last one carried on for a while."""
        if estimate:
            self._last, self._seen_s = self._settled(estimate, floor), time_s
            self._velocity.step(self._last.keypoints_m, time_s)
            return self._last
        away_s = time_s - self._seen_s
        if self._last is None or away_s > (LONGEST_GAP_S + 1e-6 if lost else _UNFOUND_S):
            self._last = None
            return None
        last, error_m = self._last, np.hypot(self._last.error_m, 2 * DRIFT_M_S * away_s)
        return replace(
            last,
            fitted_rotvecs=None,
            keypoints_m=last.keypoints_m + self._velocity.m_s * _COAST_S * (1 - np.exp(-away_s / _COAST_S)),
            error_m=error_m,
            sources=np.maximum(last.sources, np.uint8(Source.INTERPOLATED)),
            error_signs=self._signs(error_m, np.zeros(len(error_m), np.bool_)),
        )

    def _signs(self, error_m: Floats, seen: Bools) -> Floats:
        dissent_m, noise_m = self._kalman.dissent_m[None], np.array([self._noise_m])
        return np.asarray(error_signs(error_m[None], dissent_m, seen[None], np.array([self._doubt]), noise_m)[0])

    def _settled(self, estimate: Estimate, floor: Floor) -> FinalPose:
        time_s, odds = estimate.time_s, self._facing.step(estimate.fit, estimate.time_s)
        read = Readings.of([(time_s, estimate.fit)]).turned(np.array([odds < 0]))
        error_m, seen = read.error_m[0], read.trusted[0]
        self._doubt, self._noise_m = float(expit(-abs(odds))), estimate.noise_m
        keypoints_m = self._kalman.step(read.keypoints_m[0], error_m, time_s)
        probabilities = self._labels.step(estimate.probabilities, time_s)
        load_m, posture = self._holding.step(estimate.load, keypoints_m, time_s), self._answers[probabilities.argmax()]
        keypoints_m = self._repair.repaired_m(keypoints_m, error_m, seen, str(posture), floor, time_s)
        return FinalPose(
            estimate.fit.rotvecs,
            keypoints_m if load_m is None else hands_on(load_m, estimate.load.axes, keypoints_m, seen),
            error_m,
            np.where(seen, np.uint8(Source.MEASURED), np.uint8(Source.TEMPLATE)),
            self._signs(error_m, seen),
            probabilities,
            np.full((2, 3), np.nan) if load_m is None else load_m,
        )
