"""A figure's keypoints as its frames showed them, each taken by itself."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...core.arrays import Bools, Floats
from ...core.joints import JOINT_COUNT
from ...core.joints import Joint as J
from ..fitting.pose_fit import PoseFit
from ..keypoints import KEYPOINT_COUNT, MIRRORED_KEYPOINTS

_POINT_FORWARDS = np.isin(np.arange(KEYPOINT_COUNT), [J.LEFT_FOOT, J.RIGHT_FOOT, JOINT_COUNT + 1])
_TURNED_M = np.where(_POINT_FORWARDS, 0.3, 0.06)
"""The further error of a reading that had front and back the wrong way round."""


@dataclass(frozen=True, eq=False)
class Readings:
    """In the camera frame, in the order of their times."""

    time_s: Floats
    """(n,)."""
    keypoints_m: Floats
    """(n, 26, 3)."""
    error_m: Floats
    """(n, 26) expected."""
    trusted: Bools
    """(n, 26) seen, and plausible."""
    facing_odds: Floats
    """(n,) log odds that left and right, and so front and back, are this way round."""

    @staticmethod
    def of(frames: Sequence[tuple[float, PoseFit]]) -> "Readings":
        """Gather the fits of frames with these times."""
        rows = [(time_s, fit.keypoints_m, fit.error_m, fit.trusted, fit.facing_odds) for time_s, fit in frames]
        return Readings(*map(np.array, zip(*rows, strict=True)))

    def exchanged(self, which: Bools) -> "Readings":
        """Return the same with (n, 26) keypoints in place of those of the other side."""
        order = np.arange(len(which))[:, None], np.where(which, MIRRORED_KEYPOINTS, np.arange(KEYPOINT_COUNT))
        return replace(
            self, keypoints_m=self.keypoints_m[order], error_m=self.error_m[order], trusted=self.trusted[order]
        )

    def turned(self, which: Bools) -> "Readings":
        """Return the same with front and back exchanged in (n,) of them."""
        if not which.any():
            return self
        turned = self.exchanged(which[:, None])
        return replace(turned, error_m=np.hypot(turned.error_m, which[:, None] * _TURNED_M))
