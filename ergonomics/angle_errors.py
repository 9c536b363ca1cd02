"""How far each angle may be off: the half width of the interval that holds the truth in nine frames of ten."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..core.arrays import Bytes, Floats
from ..core.fitted import fitted_weights
from ..core.joints import Joint as J
from ..core.joints import Source
from ..core.motion import Motion
from ..core.spill import long_array
from .angles import ANKLES, ELBOWS, HANDS, HIPS, KNEES, SHOULDERS, WRISTS, Angles
from .blocks import blocks

COVERED = 0.9
WEIGHTS_FILE = Path(__file__).parent / "data" / "angle_errors.json"
"""Regressions of the half widths' logarithms on ``angle_signs``, which training/tracker/calibration.py fits."""
HIDDEN_SIGN = 1
"""The place among them of the sign that is 1 for a hidden limb."""
_TRUNK, _HEAD = [[J.PELVIS], [J.NECK]], [[J.NECK], [J.HEAD]]
RESTS_ON = {
    "trunk_flexion_deg": _TRUNK,
    "trunk_side_bend_deg": _TRUNK,
    "trunk_twist_deg": [[joint] for joint in HIPS + SHOULDERS],
    "neck_flexion_deg": _HEAD,
    "neck_side_bend_deg": _HEAD,
    "neck_twist_deg": _HEAD,
    "upper_arm_deg": [SHOULDERS, ELBOWS],
    "abduction_deg": [SHOULDERS, ELBOWS],
    "upper_arm_elevation_deg": [SHOULDERS, ELBOWS],
    "elbow_flexion_deg": [ELBOWS, WRISTS],
    "knee_flexion_deg": [KNEES, ANKLES],
    "shoulder_raise_m": [SHOULDERS],
    "wrist_side_m": [WRISTS],
    "hand_height_m": [HANDS],
    "hand_reach_m": [HANDS, ANKLES],
}
"""The joints of each of ``Angles``: a row for each, with a column for each side."""
_WIDEST = {"deg": 180.0, "m": 1.0}


def angle_errors(motion: Motion, angles: Angles) -> Angles:
    """Return the half widths of a motion's angles; NaN where its joints have no errors, as in the first release."""
    found, weights = (
        {name: long_array(each.shape, each.dtype) for name, each in vars(angles).items()},
        fitted_weights(WEIGHTS_FILE),
    )
    error_m = np.broadcast_to(np.nan, motion.sources.shape) if motion.error_m is None else motion.error_m
    for frames, parts in blocks(error_m, motion.sources):
        for name, signs in angle_signs(angles, frames, *parts):
            found[name][..., frames] = np.minimum(np.exp(signs @ weights[name]), _WIDEST[name.rpartition("_")[2]])
    return Angles(**found)


def angle_signs(angles: Angles, frames: slice, error_m: Floats, sources: Bytes) -> Iterator[tuple[str, Floats]]:
    """Yield each angle's name and its (sides, frames, signs), given those frames of a motion's fields."""
    logs, unseen = np.log(error_m.T + 1e-6), sources.T != Source.MEASURED
    shared = logs.mean(0), np.abs(angles.trunk_flexion_deg[frames]).clip(0, 90) / 90, 1.0
    for name, joints in RESTS_ON.items():
        own, hidden = logs[joints].mean(0), unseen[joints].any(0)
        yield name, np.stack(np.broadcast_arrays(own, hidden, hidden * own, *shared), -1)
