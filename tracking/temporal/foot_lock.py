"""The last step: a body that meets repaired keypoints, above the floor, with its planted feet still."""

import math

import numpy as np

from ...body.aiming import aim_pose
from ...body.contact import floor_rows
from ...core.arrays import Floats
from ...core.joints import JOINT_COUNT
from ...core.joints import Joint as J
from ..fitting.pose_fit import keypoint_rows, on_rows
from ..keypoints import BONES
from ..scene.floor import Floor

_FEET = np.array([(J.LEFT_ANKLE, J.LEFT_FOOT), (J.RIGHT_ANKLE, J.RIGHT_FOOT)])
_LIFTED_M = 0.13
_SLIP_M, _LOOSEST_M = 0.035, 0.3
"""A foot has stepped once it is the first from where it stood; up to the second if it is poorly seen."""
_LOOSEST_ERRORS_M = np.where(np.isin(BONES, (J.LEFT_KNEE, J.RIGHT_KNEE)), 0.2, 0.08)
"""A hidden joint still guides the pose. A hidden knee does so least, since hip and foot settle most of it."""
_UNSURE_M = 0.06
_PLANTED_S = 0.1
_FOLLOWS_S = 0.15


class FootLockIk:
    """Inverse kinematics for one person's frames in turn, which remembers where each foot was planted."""

    def __init__(self) -> None:
        self._time_s = -np.inf
        self._stands_m = np.zeros((2, 2, 3))
        self._stood_s = np.zeros(2)

    def posed(
        self, rest_joints_m: Floats, keypoints_m: Floats, error_m: Floats, floor: Floor, time_s: float
    ) -> tuple[Floats, Floats]:
        """Return the camera-frame pose and pelvis that meet (26, 3) keypoints with these (26,) errors."""
        elapsed_s, self._time_s = time_s - self._time_s, time_s
        if elapsed_s >= _FOLLOWS_S:
            self._stood_s[:] = 0
        keypoints_m, error_m = keypoints_m.astype(np.float64), error_m.astype(np.float64)
        unsure = error_m[:JOINT_COUNT] > _UNSURE_M
        self._plant(keypoints_m, error_m, floor, min(elapsed_s, _FOLLOWS_S))
        above = floor_rows(floor.up, floor.camera_height_m + 0.005, 1e5)
        # A floor that is only inferred may be wrong, so it does not overrule a joint that is well seen.
        rows = np.concatenate(
            [keypoint_rows(keypoints_m, 0.5 * np.minimum(error_m, _LOOSEST_ERRORS_M)), above[floor.seen | unsure]]
        )
        start = aim_pose(rest_joints_m, keypoints_m[:JOINT_COUNT])
        return on_rows(rest_joints_m, start, keypoints_m[J.PELVIS], rows, 4)

    def _plant(self, keypoints_m: Floats, error_m: Floats, floor: Floor, elapsed_s: float) -> None:
        """Put each foot that has stayed in one place at the mean of where it was seen there."""
        feet_m = keypoints_m[_FEET]
        slips_m, heights_m = feet_m - self._stands_m, floor.height_m(feet_m).tolist()
        for side, foot in enumerate(_FEET):
            slip_m = math.hypot(*(slips_m[side, 0] + slips_m[side, 1]).tolist()) / 2
            stays = slip_m < min(max(_SLIP_M, error_m[foot[0]]), _LOOSEST_M)
            low = not floor.seen or min(heights_m[side]) < _LIFTED_M
            self._stood_s[side] = elapsed_s + (self._stood_s[side] if stays and low else 0)
            self._stands_m[side] += slips_m[side] * (elapsed_s / self._stood_s[side])
            if self._stood_s[side] > _PLANTED_S:
                keypoints_m[foot], error_m[foot] = self._stands_m[side], 0.02
