"""What a posture model may be told of a frame: the pose, the silhouette, or both.

The three descriptors are laid out alike, as seven probabilities and a pose.
"""

from dataclasses import dataclass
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


@dataclass(frozen=True)
class BlendParameters:
    pose_fails_m: float = 0.22
    """At this typical error of the joints, the silhouette gives half the pose. Fitted on simulated people."""
    posture_fails_m: float = 0.36
    """At this typical error, the silhouette decides most of the posture. Chosen."""
    least_silhouette_weight: float = 0.35
    """The silhouette's weight in the posture beside joints that are sure. Fitted on simulated people."""
    least_probability: float = 0.003
    """Added to each probability, so that neither source can rule a posture out. Chosen."""


BLEND = BlendParameters()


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
    both = silhouette + (pose - silhouette) / np.float32(1 + (error_m / BLEND.pose_fails_m) ** 3)
    trust = 1 / (1 + (error_m / BLEND.posture_fails_m) ** 4)
    odds = (pose[: POSE.start] + BLEND.least_probability) ** trust * (
        silhouette[: POSE.start] + BLEND.least_probability
    ) ** (1 - (1 - BLEND.least_silhouette_weight) * trust)
    both[: POSE.start] = odds / odds.sum()
    return np.asarray(both)
