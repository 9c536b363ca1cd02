"""An estimate: what one frame alone says of one tracklet. The live filter and the offline smoother both take these."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from ..core.arrays import Bools, Bytes, Floats
from ..posture.features import Descriptors, descriptors_of
from ..posture.model import PostureModel
from ..posture.silhouette import silhouette
from ..tracking.fitting.loads import LoadEvidence, load_evidence
from ..tracking.fitting.pose_fit import PoseFit
from ..tracking.network.detection import Detection
from ..tracking.scene.floor import Floor
from ..tracking.scene.frame import SegmentedFrame
from ..tracking.tracks.matching import Match
from ..tracking.tracks.person_score import PERSON_SCORE


@dataclass(frozen=True)
class EstimateParameters:
    inside_share: float = 0.97
    """A keypoint is in the picture if it is within this central share of the picture's width. Chosen."""
    clearness_slope: float = 2
    """How steeply clearness rises as the log odds of a person pass ``convincing_log_odds``. Chosen."""


ESTIMATE = EstimateParameters()


@dataclass(frozen=True, eq=False)
class PersonPixels:
    """The person's pixels, worked out only when asked for."""

    segmented: SegmentedFrame
    floor: Floor
    detection: Detection

    @cached_property
    def mask(self) -> Bools:
        """(rows, columns) at the working resolution."""
        return self.detection.mask(self.segmented, self.floor)

    @cached_property
    def silhouette(self) -> Bytes:
        """(90, 120) the paper's feature."""
        return silhouette(self.segmented.depth_m, self.mask)


@dataclass(frozen=True, eq=False)
class Estimate:
    """One tracklet in one frame. It holds no picture, so that many can wait for the smoother."""

    time_s: float
    fit: PoseFit
    descriptors: Descriptors
    probabilities: Floats
    """Of each of the posture model's answers."""
    load: LoadEvidence
    clearness: float
    """From 0 to 1: the share of keypoints that were seen, lowered if it may not be a person."""
    had_moved: bool
    """Whether the track had moved by this frame."""
    activity: float
    """From 0 to 1: how much the depth on the person differs from that of a moment before."""
    outside_share: float
    """The share of the keypoints that lie beyond a side of the picture."""
    noise_m: float
    """Of the depth, at the person's distance. Smoothing or coarse steps count in its place if they err more."""
    ground_m: float = 0.0
    """The height over the floor of what the person stands on."""


def features_of(name: str, descriptors: Descriptors, pixels: PersonPixels) -> Floats | Bytes:
    """Return the vector that a model with the features ``name`` takes, from a frame's ``descriptors`` or ``pixels``."""
    return pixels.silhouette.ravel() if name == "pixels" else np.asarray(getattr(descriptors, name))


def estimate_of(
    match: Match,
    floor: Floor,
    model: PostureModel,
    earlier: SegmentedFrame | None = None,
    last: Estimate | None = None,
) -> tuple[Estimate, PersonPixels]:
    """Classify the posture of a match, and look for a load.

    Args:
        match: The detection and its fit.
        floor: The best that is known.
        model: Classifies the posture.
        earlier: The frame of a moment before. Without it, the activity is 1.
        last: The tracklet's estimate in the last frame. If the detection was reused, so are its posture and its load.
    """
    segmented, detection, fit = match.segmented, match.detection, match.fit
    floor = floor.raised(match.ground_m)
    pixels = PersonPixels(segmented, floor, detection)
    if last and detection.reused:
        descriptors, probabilities, load = last.descriptors, last.probabilities, last.load
    else:
        descriptors = descriptors_of(segmented, floor, detection, fit)
        probabilities = model.probabilities(features_of(model.features, descriptors, pixels))
        load = load_evidence(segmented, floor, detection, fit.keypoints_m)
    lens = segmented.intrinsics
    columns = lens.project(fit.keypoints_m)[:, 0]
    outside = np.abs(columns - lens.columns / 2) > ESTIMATE.inside_share * lens.columns / 2
    sureness = expit(ESTIMATE.clearness_slope * (match.log_odds - PERSON_SCORE.convincing_log_odds))
    estimate = Estimate(
        match.time_s,
        fit,
        descriptors,
        probabilities,
        load,
        clearness=float(np.count_nonzero(fit.trusted) / len(columns) * sureness),
        had_moved=match.had_moved,
        activity=detection.activity(earlier) if earlier else 1.0,
        outside_share=np.count_nonzero(outside) / len(columns),
        noise_m=segmented.error_m(detection.view.distance_m),
        ground_m=match.ground_m,
    )
    return estimate, pixels
