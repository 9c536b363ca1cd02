"""What one frame, taken by itself, says of one figure. Live and offline tracking start from the same."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from ..core.arrays import Bools, Bytes, Floats
from ..posture.features import Descriptors, descriptors_of
from ..posture.model import PostureModel
from ..posture.silhouette import silhouette
from ..tracking.fitting.loads import SeenLoad, seen_load
from ..tracking.fitting.pose_fit import PoseFit
from ..tracking.network.joint_network import Detection
from ..tracking.scene.background import SegmentedFrame
from ..tracking.scene.floor import Floor
from ..tracking.tracks.person_score import PLAIN_ODDS
from ..tracking.tracks.track import Sighting

_INSIDE = 0.97


@dataclass(frozen=True, eq=False)
class PersonPixels:
    """The person's pixels, worked out only when asked for."""

    segmented: SegmentedFrame
    floor: Floor
    detection: Detection

    @cached_property
    def mask(self) -> Bools:
        return self.detection.mask(self.segmented, self.floor)

    @cached_property
    def silhouette(self) -> Bytes:
        return silhouette(self.segmented.depth_m, self.mask)


@dataclass(frozen=True, eq=False)
class Estimate:
    """It holds no picture, so that many can wait for hindsight."""

    time_s: float
    fit: PoseFit
    descriptors: Descriptors
    probabilities: Floats
    """Of each of the posture model's answers."""
    load: SeenLoad
    clearness: float
    """From 0 to 1: how much of the figure was seen, and how sure it is to be a person."""
    had_moved: bool
    stir: float
    """From 0 to 1: how much the depth on the figure differs from that of a moment before."""
    outside: float
    """The share of the figure's joints that lie beyond a side of the picture."""
    noise_m: float
    """Of the depth at the figure's distance."""


def features_of(name: str, descriptors: Descriptors, pixels: PersonPixels) -> Floats | Bytes:
    """Return the vector that a model with these features takes."""
    return pixels.silhouette.ravel() if name == "pixels" else np.asarray(getattr(descriptors, name))


def estimate_of(
    sighting: Sighting,
    floor: Floor,
    model: PostureModel,
    earlier: SegmentedFrame | None = None,
    last: Estimate | None = None,
) -> tuple[Estimate, PersonPixels]:
    """Classify the posture of a sighting, and look for a load.

    ``earlier`` is the frame of a moment before. While the network rests, the ``last`` estimate's posture stands.
    """
    segmented, detection, fit = sighting.segmented, sighting.detection, sighting.fit
    pixels = PersonPixels(segmented, floor, detection)
    if last and detection.carried:
        descriptors, probabilities = last.descriptors, last.probabilities
    else:
        descriptors = descriptors_of(segmented, floor, detection, fit)
        probabilities = model.probabilities(features_of(model.features, descriptors, pixels))
    lens = segmented.intrinsics
    columns = lens.project(fit.keypoints_m)[:, 0]
    estimate = Estimate(
        sighting.time_s,
        fit,
        descriptors,
        probabilities,
        seen_load(segmented, floor, detection, fit.keypoints_m),
        float(np.count_nonzero(fit.trusted) / len(columns) * expit(2 * (sighting.odds - PLAIN_ODDS))),
        sighting.had_moved,
        detection.stir(earlier) if earlier else 1.0,
        np.count_nonzero(np.abs(columns - lens.columns / 2) > _INSIDE * lens.columns / 2) / len(columns),
        detection.noise_m,
    )
    return estimate, pixels
