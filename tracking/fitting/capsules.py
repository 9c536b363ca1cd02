"""A body as ten capsules, for telling quickly how near a reading is to it."""

import numpy as np

from ...core.arrays import Floats
from ...core.jit import kernel
from ...core.joints import Joint as J
from ..keypoints import CROWN

# Each has two keypoints and a radius in metres, chosen for an average adult in clothes.
_CAPSULES = (
    (J.PELVIS, J.SPINE3, 0.15),
    (J.NECK, CROWN, 0.1),
    (J.LEFT_HIP, J.LEFT_KNEE, 0.08),
    (J.LEFT_KNEE, J.LEFT_ANKLE, 0.06),
    (J.LEFT_SHOULDER, J.LEFT_ELBOW, 0.05),
    (J.LEFT_ELBOW, J.LEFT_HAND, 0.04),
    (J.RIGHT_HIP, J.RIGHT_KNEE, 0.08),
    (J.RIGHT_KNEE, J.RIGHT_ANKLE, 0.06),
    (J.RIGHT_SHOULDER, J.RIGHT_ELBOW, 0.05),
    (J.RIGHT_ELBOW, J.RIGHT_HAND, 0.04),
)
ENDS = np.array([(start, end) for start, end, _radius_m in _CAPSULES])
"""(capsules, 2) the keypoints at each capsule's ends."""
RADII_M = np.array([radius_m for _start, _end, radius_m in _CAPSULES])
_FAR_M = 9.0


def gaps_m(points_m: Floats, keypoints_m: Floats) -> Floats:
    """Return how far (n, 3) ``points_m`` are from the surface of a body with (26, 3) ``keypoints_m``."""
    gaps = np.empty(len(points_m), np.float32)
    _fill_gaps(np.ascontiguousarray(points_m.T, np.float32), keypoints_m.take(ENDS, 0).astype(np.float32), gaps)
    return gaps


@kernel
def _fill_gaps(points_m: Floats, ends_m: Floats, gaps: Floats) -> None:
    """``points_m`` is (3, n), so that the inner loop is vectorised."""
    gaps.fill(_FAR_M)
    for capsule in range(len(ends_m)):
        x, y, z = ends_m[capsule, 0, 0], ends_m[capsule, 0, 1], ends_m[capsule, 0, 2]
        a, b, c = ends_m[capsule, 1, 0] - x, ends_m[capsule, 1, 1] - y, ends_m[capsule, 1, 2] - z
        zero, one, radius_m = np.float32(0), np.float32(1), np.float32(RADII_M[capsule])
        inverse = one / (a * a + b * b + c * c + np.float32(1e-9))
        for index in range(len(gaps)):
            u, v, w = points_m[0, index] - x, points_m[1, index] - y, points_m[2, index] - z
            share = (u * a + v * b + w * c) * inverse
            share = zero if share < zero else one if share > one else share
            u, v, w = u - share * a, v - share * b, w - share * c
            gap_m = np.sqrt(u * u + v * v + w * w) - radius_m
            gaps[index] = gap_m if gap_m < gaps[index] else gaps[index]
