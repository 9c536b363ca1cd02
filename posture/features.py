"""What a posture model may be told of a frame: the pose, the silhouette, or both.

The three descriptors are laid out alike, as seven probabilities and a pose.
"""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.joints import JOINT_COUNT
from ..tracking.fitting.pose_fit import PoseFit
from ..tracking.network.detection import Detection
from ..tracking.scene.floor import Floor
from ..tracking.scene.frame import SegmentedFrame
from .descriptor import POSE, describe, mirrored_descriptor
from .levelled import drawn_silhouette, levelled_points_m
from .silhouette_network import silhouette_layers

_POSE_FAILS_M, _POSTURE_FAILS_M = 0.22, 0.36
"""At these typical errors of the fitted joints, the silhouette has half the say in the pose, and most in the posture.
The first is where it does as well on simulated people. The second is chosen: few of them fail so badly."""
_LEAST_SAY = 0.35
"""The silhouette's, beside joints that are sure, as fitted on the same people."""
_NEVER = 0.003


class Descriptors(NamedTuple):
    """Each is named as a model's ``features`` are."""

    learned: Floats
    """The other two together."""
    pose: Floats
    silhouette: Floats


def descriptors_of(segmented: SegmentedFrame, floor: Floor, detection: Detection, fit: PoseFit) -> Descriptors:
    pose = describe(detection.probabilities, floor.to_world(fit.keypoints_m[:JOINT_COUNT]))
    points_m, hand = levelled_points_m(segmented, floor, detection)
    outline = silhouette_layers().describe(drawn_silhouette(points_m))
    outline = mirrored_descriptor(outline) if hand < 0 else outline
    return Descriptors(
        combined(pose, outline, float(np.exp(np.log(fit.error_m).sum() / len(fit.error_m)))), pose, outline
    )


def combined(pose: Floats, silhouette: Floats, error_m: float) -> Floats:
    """Return one descriptor, in which the silhouette takes over as the joints' typical error grows."""
    both = silhouette + (pose - silhouette) / np.float32(1 + (error_m / _POSE_FAILS_M) ** 3)
    trust = 1 / (1 + (error_m / _POSTURE_FAILS_M) ** 4)
    odds = (pose[: POSE.start] + _NEVER) ** trust * (silhouette[: POSE.start] + _NEVER) ** (
        1 - (1 - _LEAST_SAY) * trust
    )
    both[: POSE.start] = odds / odds.sum()
    return np.asarray(both)
