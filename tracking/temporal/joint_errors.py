"""How far each joint is expected to be from the truth, once it is fitted, chosen among its rivals and smoothed."""

from pathlib import Path

import numpy as np

from ...core.arrays import Bools, Floats
from ...core.fitted import fitted_weights
from ...core.joints import JOINT_COUNT
from ..keypoints import LIMBS

NEAR_M = 0.1
"""Confidence is the probability that a joint is within this of the truth."""
WEIGHTS_FILE = Path(__file__).parents[1] / "data" / "joint_errors.json"
"""A regression of the error's logarithm on ``error_signs``, which training/tracker/calibration.py fits."""
_KINDS = np.eye(3)[(LIMBS[:JOINT_COUNT] + 1) // 2]
_STEADY_M, _LARGEST_M = 0.01, 1.0


def error_signs(error_m: Floats, dissent_m: Floats, seen: Bools, doubt: Floats, noise_m: Floats) -> Floats:
    """Return the (frames, 24, signs) of (frames, 26) keypoints.

    ``error_m`` is what the network and the comparison with the depth expect, and ``dissent_m`` how far the readings
    about that time lie from the path. Each frame has a ``doubt`` of its facing, and the depth's noise at its distance.
    """
    own = np.log(error_m[:, :JOINT_COUNT])
    of_frames = own.mean(1), np.sqrt(doubt), np.log(noise_m + _STEADY_M), seen[:, :JOINT_COUNT].mean(1)
    signs = np.empty((*own.shape, 7 + _KINDS.shape[1]))
    signs[..., 0], signs[..., 1] = own, np.log(dissent_m[:, :JOINT_COUNT] + _STEADY_M)
    signs[..., 2], signs[..., 3:7], signs[..., 7:] = seen[:, :JOINT_COUNT], np.transpose(of_frames)[:, None], _KINDS
    return signs


def expected_error_m(signs: Floats, *, live: bool) -> Floats:
    """Return the (...) mean errors of joints with (..., signs)."""
    return np.asarray(
        np.minimum(np.exp(signs @ fitted_weights(WEIGHTS_FILE)["live" if live else "offline"]), _LARGEST_M)
    )


def confidence(error_m: Floats) -> Floats:
    """Return the probability of lying within ``NEAR_M``, for errors of this mean that follow a gamma law of shape 2."""
    ratio = 2 * NEAR_M / error_m
    return np.asarray(1 - (1 + ratio) * np.exp(-ratio))
