"""The paper's test of a joint: can a body be like that, and does the depth show it there?

The fitted body keeps its joint limits and bone lengths. So a joint that breaks either shows as a distance between the
network's keypoint and the fitted one.
"""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Bools, Floats
from ...core.jit import kernel
from ...core.joints import JOINT_COUNT, PARENTS
from ...core.joints import Joint as J
from ..keypoints import BONES, PART_COUNT, PARTS
from ..network.detection import Detection
from .comparison import Comparison, Visibility


class PlausibilityParameters(NamedTuple):
    seen_share: float = 0.22
    """A keypoint is seen if readings explain more than this share of the skin about it. Chosen."""
    trunk_seen_share: float = 0.11
    """A keypoint of the trunk is seen if readings explain more than this share of the skin about it. Chosen."""
    label_gain: float = 1.4
    """Scales the squared probabilities of part labels. Derived: they are about 0.7 where the label is right."""
    most_error_m: float = 0.18
    """A keypoint with a larger expected error is not trusted. Chosen."""
    most_trunk_error_m: float = 0.25
    """A keypoint of the trunk with a larger expected error is not trusted. Chosen."""
    miss_share: float = 0.5
    """This share of the squared distance between detection and fit adds to the squared error. Chosen."""
    floating_error_m: float = 0.2
    """The further error of a keypoint if the camera saw through all the skin about it. Chosen."""
    untrusted_gain: float = 1.2
    """The error of a keypoint that is not trusted grows by this factor. Chosen."""
    least_untrusted_error_m: float = 0.06
    """The least error of a keypoint that is not trusted. Chosen."""


PLAUSIBILITY = PlausibilityParameters()
_LOWER_TRUNK = [J.PELVIS, J.LEFT_HIP, J.RIGHT_HIP, J.SPINE1]
_UPPER_TRUNK = [J.SPINE2, J.SPINE3, J.NECK, J.LEFT_COLLAR, J.RIGHT_COLLAR, J.LEFT_SHOULDER, J.RIGHT_SHOULDER]
_HANDS = [[J.LEFT_WRIST + side, J.LEFT_HAND + side] for side in (0, 1)]
_TINY_M2 = 1e-4
_EXPLAINED, _FLOATING = int(Visibility.EXPLAINED), int(Visibility.FLOATING)


def _pools() -> Floats:
    """Return (26, 24) the joints whose skin counts for each keypoint. Seeing one side of the trunk places the other."""
    pools = np.eye(JOINT_COUNT)
    for joints in (_LOWER_TRUNK, _UPPER_TRUNK, *_HANDS):
        pools[np.ix_(np.array(joints), np.array(joints))] = 1
    return np.asarray(pools[BONES])


def _parts_about() -> Floats:
    """Return (26, 14) the parts that meet at each keypoint. A hand counts as its wrist, and a foot as its ankle."""
    parts = np.eye(PART_COUNT)[PARTS[BONES]] + np.eye(PART_COUNT)[PARTS[PARENTS[BONES]]]
    tips = [J.LEFT_HAND, J.RIGHT_HAND, J.LEFT_FOOT, J.RIGHT_FOOT]
    parts[tips] = parts[PARENTS[tips]]
    return np.asarray(parts)


_POOLS = _pools()
_PARTS_ABOUT = _parts_about()
_ON_TRUNK = np.isin(BONES, _LOWER_TRUNK + _UPPER_TRUNK)
_LEAST_SHARES = np.where(_ON_TRUNK, PLAUSIBILITY.trunk_seen_share, PLAUSIBILITY.seen_share)
_MOST_ERRORS_M = np.where(_ON_TRUNK, PLAUSIBILITY.most_trunk_error_m, PLAUSIBILITY.most_error_m)


def errors_and_trust(fitted_m: Floats, detection: Detection, comparison: Comparison) -> tuple[Floats, Bools]:
    """Return the (26,) expected errors of fitted keypoints, and which of them are seen and plausible.

    Args:
        fitted_m: (26, 3) keypoints of the fitted body.
        detection: What the body was fitted to.
        comparison: Of the fitted body with the depth.
    """
    error_m, trusted = detection.error_m.copy(), np.empty(len(fitted_m), np.bool_)
    about_m2, misses_m = comparison.about_joints_m2 @ _POOLS.T, fitted_m - detection.keypoints_m
    _judge(misses_m, about_m2, comparison.parts_m2, detection.parts, detection.cell_m2, error_m, trusted)
    return error_m, trusted


@kernel
def _judge(
    misses_m: Floats,
    about_m2: Floats,
    parts_m2: Floats,
    labels: Floats,
    cell_m2: float,
    error_m: Floats,
    trusted: Bools,
) -> None:
    """Fill in ``trusted``, and add to the network's ``error_m``. ``about_m2`` is (visibilities, 26)."""
    p, labelled_m2 = PLAUSIBILITY, np.zeros(PART_COUNT)
    for reading in range(len(labels)):
        for part in range(PART_COUNT):
            labelled_m2[part] += labels[reading, part] ** 2 * cell_m2
    for at in range(len(error_m)):
        whole_m2, own_m2, shown_m2 = _TINY_M2, 0.0, _TINY_M2
        for visibility in range(len(about_m2)):
            whole_m2 += about_m2[visibility, at]
        seen, floating = about_m2[_EXPLAINED, at] / whole_m2, about_m2[_FLOATING, at] / whole_m2
        miss_m2 = misses_m[at, 0] ** 2 + misses_m[at, 1] ** 2 + misses_m[at, 2] ** 2
        error = np.sqrt(error_m[at] ** 2 + p.miss_share * miss_m2 + (p.floating_error_m * floating**2) ** 2)
        # A hand beside a thigh matches the thigh's depth, so the readings must also be labelled as the hand.
        for part in range(PART_COUNT):
            own_m2 += _PARTS_ABOUT[at, part] * labelled_m2[part]
            shown_m2 += _PARTS_ABOUT[at, part] * parts_m2[part]
        seen = seen if _ON_TRUNK[at] else min(seen, p.label_gain * own_m2 / shown_m2)
        trusted[at] = seen > _LEAST_SHARES[at] and error < _MOST_ERRORS_M[at]
        error_m[at] = error if trusted[at] else max(p.untrusted_gain * error, p.least_untrusted_error_m)
