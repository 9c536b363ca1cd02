"""Where hidden feet are, from the pelvis's height and travel, and from the frames on both sides.

Someone at their full height has their feet beneath them, and steps only while they travel. Someone who sinks into a
squat or back into a chair leaves their feet where they were, and the knees make up the difference.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d
from scipy.special import expit

from ..body.aiming import unit
from ..core.arrays import Floats
from ..core.joints import Joint as J
from ..tracking.scene.floor import Floor

FEET = [J.LEFT_ANKLE, J.RIGHT_ANKLE, J.LEFT_FOOT, J.RIGHT_FOOT]


@dataclass(frozen=True)
class HiddenFeetParameters:
    window_s: float = 3.0
    """Someone's full height is the highest that their pelvis is within this long, before or after. Chosen."""
    sunk_m: float = 0.05
    """A guess at the feet counts for half once the pelvis is this far below that height. Chosen."""
    least_trust: float = 0.02
    """A guess at the feet never counts for less than this. Chosen."""
    lunge_m: float = 0.08
    """Someone who sinks this far ahead of where they stood has stepped, or they would fall. Chosen."""
    shuffle_drift: float = 0.018
    """How the feet of someone who stays in one place may drift, in m / s ** 0.5. Chosen."""
    stepping_drift_per_m_s: float = 3.0
    """The further drift for the speed of the pelvis beyond a sway. Chosen."""
    sway_m_s: float = 0.08
    """A slower pelvis only sways. Chosen."""
    smoothing_s: float = 0.2
    """The pelvis is smoothed by a Gaussian of this deviation. Chosen."""


HIDDEN_FEET = HiddenFeetParameters()


@dataclass(frozen=True, eq=False)
class Footing:
    """What the rest of the body says of the ``FEET``, in each frame."""

    feet_m: Floats
    """(frames, 4, 3) their guesses, at the height that they have when the person stands tall."""
    trust: Floats
    """(frames,) what those are worth, from 0 to 1."""
    drift: Floats
    """(frames,) how fast they can move, in m / s ** 0.5."""


def footing(time_s: Floats, keypoints_m: Floats, floor: Floor) -> Footing:
    """``keypoints_m`` is (frames, 26, 3) in the camera frame, of someone whose feet are flat on the floor."""
    p = HIDDEN_FEET
    step_s, feet_m = float(np.median(np.diff(time_s))), keypoints_m[:, FEET]
    pelvis_m = gaussian_filter1d(keypoints_m[:, J.PELVIS], p.smoothing_s / step_s, axis=0, mode="nearest")
    height_m = floor.height_m(pelvis_m)
    sunk_m = maximum_filter1d(height_m, 2 * round(p.window_s / step_s) + 1) - height_m
    tall = 1 / (1 + (sunk_m / p.sunk_m) ** 4)

    def when_tall(values: Floats) -> Floats:
        sums = gaussian_filter1d(np.c_[values, np.ones(len(values))] * tall[:, None], p.window_s / 2 / step_s, axis=0)
        return np.asarray(sums[:, :-1] / sums[:, -1:])

    forward = unit(np.cross(keypoints_m[:, J.LEFT_HIP] - keypoints_m[:, J.RIGHT_HIP], floor.up))
    free = np.maximum(tall, expit(4 * (((pelvis_m - when_tall(pelvis_m)) * forward).sum(1) / p.lunge_m - 1)))
    travel_m_s = np.linalg.norm(np.cross(np.gradient(pelvis_m, time_s, axis=0), floor.up), axis=1)
    soles_m = floor.height_m(feet_m)
    return Footing(
        feet_m + (when_tall(soles_m) - soles_m)[..., None] * floor.up,
        np.maximum(free, p.least_trust),
        p.shuffle_drift + p.stepping_drift_per_m_s * np.maximum(travel_m_s - p.sway_m_s, 0) * free,
    )
