"""Pose hypotheses: the keypoints of each frame as that frame alone showed them.

A hypothesis has rivals. Its front and back may be the other way round, and so may its arms or its legs.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...core.arrays import Bools, Floats
from ...core.joints import Joint as J
from ..fitting.pose_fit import PoseFit
from ..keypoints import KEYPOINT_COUNT, MIRRORED_KEYPOINTS, NOSE


@dataclass(frozen=True)
class HypothesisParameters:
    turned_error_m: float = 0.06
    """The further error of a keypoint whose hypothesis had front and back the wrong way round. Chosen."""
    turned_tip_error_m: float = 0.3
    """The further error of the toes and the nose of such a hypothesis, which point the wrong way. Chosen."""


HYPOTHESIS = HypothesisParameters()
_IS_TIP = np.isin(np.arange(KEYPOINT_COUNT), [J.LEFT_FOOT, J.RIGHT_FOOT, NOSE])
_TURNED_ERRORS_M = np.where(_IS_TIP, HYPOTHESIS.turned_tip_error_m, HYPOTHESIS.turned_error_m)


@dataclass(frozen=True, eq=False)
class Hypotheses:
    """One hypothesis for each of n frames, in order of time and in the camera frame."""

    time_s: Floats
    """(n,)."""
    keypoints_m: Floats
    """(n, 26, 3)."""
    error_m: Floats
    """(n, 26) expected."""
    trusted: Bools
    """(n, 26) which keypoints are both seen and plausible."""
    facing_log_odds: Floats
    """(n,) that left and right, and so front and back, are this way round."""

    @staticmethod
    def of(frames: Sequence[tuple[float, PoseFit]]) -> "Hypotheses":
        """Gather ``frames``, each of which is a time and the fit at that time."""
        rows = [(time_s, fit.keypoints_m, fit.error_m, fit.trusted, fit.facing_log_odds) for time_s, fit in frames]
        return Hypotheses(*map(np.array, zip(*rows, strict=True)))

    def exchanged(self, which: Bools) -> "Hypotheses":
        """Return these with the keypoints marked in the (n, 26) ``which`` taken from the other side of the body."""
        order = np.arange(len(which))[:, None], np.where(which, MIRRORED_KEYPOINTS, np.arange(KEYPOINT_COUNT))
        return replace(
            self, keypoints_m=self.keypoints_m[order], error_m=self.error_m[order], trusted=self.trusted[order]
        )

    def turned(self, which: Bools) -> "Hypotheses":
        """Return these with front and back exchanged in the frames marked in the (n,) ``which``."""
        if not which.any():
            return self
        turned = self.exchanged(which[:, None])
        return replace(turned, error_m=np.hypot(turned.error_m, which[:, None] * _TURNED_ERRORS_M))
