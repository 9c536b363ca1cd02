"""The last step of a pose: inverse kinematics to the repaired keypoints, above the floor, with planted feet still."""

import math
from dataclasses import dataclass

import numpy as np

from ...body.contact import floor_rows
from ...core.arrays import Floats
from ...core.joints import JOINT_COUNT
from ...core.joints import Joint as J
from ..fitting.pose_fit import keypoint_rows, pose_on_rows
from ..keypoints import BONES
from ..scene.floor import Floor


@dataclass(frozen=True)
class FootLockParameters:
    lifted_m: float = 0.13
    """A foot is in the air if its ankle and its toes are both higher than this. Chosen."""
    slip_m: float = 0.035
    """A foot has stepped once it is this far from where it stood, or as far as its error if that is more. Chosen."""
    most_slip_m: float = 0.3
    """However large its error, a foot has stepped once it is this far from where it stood. Chosen."""
    planted_s: float = 0.1
    """A foot is planted once it has stood for this long. Chosen."""
    planted_error_m: float = 0.02
    """The error that a planted foot is given. Chosen."""
    stale_s: float = 0.15
    """After a gap this long, no foot is planted. Chosen."""
    most_error_m: float = 0.08
    """A keypoint pulls as if its error were at most this, so that a hidden one still guides the pose. Chosen."""
    most_knee_error_m: float = 0.2
    """A knee pulls as if its error were at most this. Chosen large, since hip and foot settle most of its place."""
    error_share: float = 0.5
    """Keypoints pull as if they had this share of their error, since they are already filtered. Chosen."""
    unsure_error_m: float = 0.06
    """An inferred floor may be wrong, so it holds up only the joints with a larger error than this. Chosen."""
    floor_slack_m: float = 0.005
    """The skin may sink this far into the floor. Chosen."""
    floor_weight_per_m2: float = 1e5
    """How firmly the floor holds the body up, as 1 / variance. Chosen."""
    steps: int = 4
    """Of Gauss-Newton. Chosen."""


FOOT_LOCK = FootLockParameters()
_FEET = np.array([(J.LEFT_ANKLE, J.LEFT_FOOT), (J.RIGHT_ANKLE, J.RIGHT_FOOT)])
_IS_KNEE = np.isin(BONES, (J.LEFT_KNEE, J.RIGHT_KNEE))
_MOST_ERRORS_M = np.where(_IS_KNEE, FOOT_LOCK.most_knee_error_m, FOOT_LOCK.most_error_m)


class FootLockIk:
    """Poses one person's frames in turn, and remembers where each foot was planted."""

    def __init__(self) -> None:
        self._time_s = -np.inf
        self._stands_m = np.zeros((2, 2, 3))
        self._stood_s = [0.0, 0.0]

    def posed(
        self, rest_joints_m: Floats, keypoints_m: Floats, error_m: Floats, floor: Floor, time_s: float
    ) -> tuple[Floats, Floats]:
        """Return the (24, 3) rotvecs and the (3,) pelvis of the next frame, in the camera frame.

        Args:
            rest_joints_m: (24, 3) of the body in its rest pose.
            keypoints_m: (26, 3) to be met.
            error_m: (26,) their expected errors.
            floor: The body stays above it.
            time_s: Of the frame.
        """
        p, elapsed_s, self._time_s = FOOT_LOCK, time_s - self._time_s, time_s
        if elapsed_s >= p.stale_s:
            self._stood_s = [0.0, 0.0]
        keypoints_m, error_m = keypoints_m.astype(np.float64), error_m.astype(np.float64)
        unsure = error_m[:JOINT_COUNT] > p.unsure_error_m
        self._plant(keypoints_m, error_m, floor, min(elapsed_s, p.stale_s))
        pulls = keypoint_rows(keypoints_m, p.error_share * np.minimum(error_m, _MOST_ERRORS_M))
        above = floor_rows(floor.up, floor.camera_height_m + p.floor_slack_m, p.floor_weight_per_m2)
        return pose_on_rows(rest_joints_m, keypoints_m, np.concatenate([pulls, above[floor.seen | unsure]]), p.steps)

    def _plant(self, keypoints_m: Floats, error_m: Floats, floor: Floor, elapsed_s: float) -> None:
        """Move each planted foot in ``keypoints_m`` to the mean of where it has been seen since it came down."""
        p, feet_m = FOOT_LOCK, keypoints_m.take(_FEET, 0)
        slips_m, heights_m = feet_m - self._stands_m, floor.height_m(feet_m).tolist()
        for side, (ankle, toes) in enumerate(_FEET.tolist()):
            slip_m = math.hypot(*(slips_m[side, 0] + slips_m[side, 1]).tolist()) / 2
            stays = slip_m < min(max(p.slip_m, error_m[ankle]), p.most_slip_m)
            low = not floor.seen or min(heights_m[side]) < p.lifted_m
            self._stood_s[side] = elapsed_s + (self._stood_s[side] if stays and low else 0)
            self._stands_m[side] += slips_m[side] * (elapsed_s / self._stood_s[side])
            if self._stood_s[side] > p.planted_s:
                keypoints_m[ankle], keypoints_m[toes] = self._stands_m[side, 0], self._stands_m[side, 1]
                error_m[ankle] = error_m[toes] = p.planted_error_m
