"""The paper's test of a joint: can a body be like that, and does the depth show it there?

The fitted body keeps its joint limits and bone lengths, so a joint that breaks either shows as a distance between
the network's answer and the fit.
"""

import numpy as np

from ...core.arrays import Bools, Floats
from ...core.joints import JOINT_COUNT, PARENTS
from ...core.joints import Joint as J
from ..keypoints import BONES, PART_COUNT, PARTS
from ..network.joint_network import Detection
from .comparison import Comparison, Visibility

_SEEN_SHARE = 0.22
_LABEL_GAIN = 1.4
"""Labels count by the square of their probability, which is about 0.7 where they are right."""
_MOST_ERROR_M, _MOST_TRUNK_ERROR_M = 0.18, 0.25
_FLOATING_M = 0.2
"""The error of a joint all of whose skin the camera saw through."""

_LOWER_TRUNK = [J.PELVIS, J.LEFT_HIP, J.RIGHT_HIP, J.SPINE1]
_UPPER_TRUNK = [J.SPINE2, J.SPINE3, J.NECK, J.LEFT_COLLAR, J.RIGHT_COLLAR, J.LEFT_SHOULDER, J.RIGHT_SHOULDER]
_ENDS = [[J.LEFT_WRIST + side, J.LEFT_HAND + side] for side in (0, 1)]


def _pools() -> Floats:
    """(26, 24) whose skin vouches for each keypoint. One side of the trunk places the other."""
    pools = np.eye(JOINT_COUNT)
    for joints in (_LOWER_TRUNK, _UPPER_TRUNK, *_ENDS):
        pools[np.ix_(np.array(joints), np.array(joints))] = 1
    return np.asarray(pools[BONES])


_POOLS = _pools()
_ABOUT = np.eye(PART_COUNT)[PARTS[BONES]] + np.eye(PART_COUNT)[PARTS[PARENTS[BONES]]]
_ABOUT[[J.LEFT_HAND, J.RIGHT_HAND, J.LEFT_FOOT, J.RIGHT_FOOT]] = _ABOUT[
    [J.LEFT_WRIST, J.RIGHT_WRIST, J.LEFT_ANKLE, J.RIGHT_ANKLE]
]
"""(26, 14) the parts that meet at each keypoint."""
_ON_TRUNK = np.isin(BONES, _LOWER_TRUNK + _UPPER_TRUNK)
_LEAST_SHARES = np.where(_ON_TRUNK, 0.5 * _SEEN_SHARE, _SEEN_SHARE)
_MOST_ERRORS_M = np.where(_ON_TRUNK, _MOST_TRUNK_ERROR_M, _MOST_ERROR_M)


def judged(fitted_m: Floats, detection: Detection, comparison: Comparison) -> tuple[Floats, Bools]:
    """Return the expected (26,) errors of fitted keypoints, and which to trust."""
    misses_m = fitted_m - detection.keypoints_m
    about_m2 = comparison.about_joints_m2 @ _POOLS.T
    shares = about_m2[Visibility.EXPLAINED] / (about_m2.sum(0) + 1e-4)
    floating = about_m2[Visibility.FLOATING] / (about_m2.sum(0) + 1e-4)
    error_m = np.sqrt(detection.error_m**2 + 0.5 * (misses_m * misses_m).sum(1) + (_FLOATING_M * floating**2) ** 2)
    # A hand that hangs beside a thigh matches the thigh's depth, so the readings must also be labelled as its own.
    labelled = _ABOUT @ (detection.parts**2).sum(0) * detection.cell_m2 / (_ABOUT @ comparison.parts_m2 + 1e-4)
    shares = np.where(_ON_TRUNK, shares, np.minimum(shares, _LABEL_GAIN * labelled))
    trusted = (shares > _LEAST_SHARES) & (error_m < _MOST_ERRORS_M)
    return np.where(trusted, error_m, np.maximum(1.2 * error_m, 0.06)), trusted
