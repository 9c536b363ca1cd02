"""How far each joint is expected to be from the truth, once it has been fitted and filtered or smoothed."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...core.arrays import Bools, Floats
from ...core.fitted import fitted_weights
from ...core.jit import lean_kernel
from ...core.joints import JOINT_COUNT
from ..keypoints import LIMBS


class JointErrorParameters(NamedTuple):
    near_m: float = 0.1
    """A joint's confidence is its probability of being within this of the truth. Chosen."""
    least_m: float = 0.01
    """Added to residuals and to noise before their logarithms are taken. Chosen."""
    real_m: float = 0.02
    """Real people and sensors add this error to that of simulated ones. Chosen against Kinect's skeleton."""
    largest_m: float = 1.0
    """No expected error is larger than this. Chosen."""


JOINT_ERROR = JointErrorParameters()
WEIGHTS_FILE = Path(__file__).parents[1] / "data" / "joint_errors.json"
"""A regression of the error's logarithm on ``error_features``, which training/tracker/calibration.py fits."""
_KINDS = np.eye(3)[(LIMBS[:JOINT_COUNT] + 1) // 2]
"""(24, 3) whether each joint is of the trunk, a leg or an arm."""


def error_features(error_m: Floats, residual_m: Floats, seen: Bools, facing_doubt: Floats, noise_m: Floats) -> Floats:
    """Return the (frames, 24, features) from which the joints' errors are predicted.

    Args:
        error_m: (frames, 26) errors that the network and the comparison with the depth expect.
        residual_m: (frames, 26) how far the hypotheses about that time lie from the filtered or smoothed keypoints.
        seen: (frames, 26) which keypoints were measured.
        facing_doubt: (frames,) the probability that front and back are the wrong way round.
        noise_m: (frames,) of the depth, at the person's distance.
    """
    features = np.empty((len(error_m), JOINT_COUNT, 7 + _KINDS.shape[1]))
    one_layout = np.ascontiguousarray  # So that the kernel is compiled once.
    of_joints = one_layout(error_m), one_layout(residual_m), one_layout(seen)
    _fill_features(*of_joints, one_layout(facing_doubt), one_layout(noise_m), features)
    return features


@lean_kernel
def _fill_features(
    error_m: Floats, residual_m: Floats, seen: Bools, facing_doubt: Floats, noise_m: Floats, features: Floats
) -> None:
    for frame in range(len(features)):
        rows, log_errors, seen_count = features[frame], 0.0, 0
        for joint in range(JOINT_COUNT):
            rows[joint, 0], rows[joint, 2] = np.log(error_m[frame, joint]), seen[frame, joint]
            rows[joint, 1] = np.log(residual_m[frame, joint] + JOINT_ERROR.least_m)
            log_errors, seen_count = log_errors + rows[joint, 0], seen_count + seen[frame, joint]
        doubt, log_noise = np.sqrt(facing_doubt[frame]), np.log(noise_m[frame] + JOINT_ERROR.least_m)
        for joint in range(JOINT_COUNT):
            rows[joint, 3], rows[joint, 4] = log_errors / JOINT_COUNT, doubt
            rows[joint, 5], rows[joint, 6] = log_noise, seen_count / JOINT_COUNT
            for kind in range(_KINDS.shape[1]):
                rows[joint, 7 + kind] = _KINDS[joint, kind]


def expected_error_m(features: Floats, *, live: bool) -> Floats:
    """Return the (...) mean errors of joints with (..., features) ``features``, tracked ``live`` or else offline."""
    weights = fitted_weights(WEIGHTS_FILE)["live" if live else "offline"]
    return np.asarray(np.minimum(np.hypot(np.exp(features @ weights), JOINT_ERROR.real_m), JOINT_ERROR.largest_m))


def confidence(error_m: Floats) -> Floats:
    """Return the probability of being within 10 cm, if errors have the mean ``error_m`` and a gamma law of shape 2."""
    ratio = 2 * JOINT_ERROR.near_m / error_m
    return np.asarray(1 - (1 + ratio) * np.exp(-ratio))
