"""The state of one figure that is followed: its filters, and what it has shown of being a person."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..body.model import ShapedBody
from ..core.arrays import Bools, Bytes, Floats
from ..core.joints import JOINT_COUNT, Source
from ..posture.descriptor import describe
from ..posture.label_filter import LabelFilter
from ..posture.model import PostureModel
from ..posture.repair import TemplateRepair
from ..posture.silhouette import silhouette
from ..tracking.evidence import Evidence
from ..tracking.fit import PoseFit, PoseFitter
from ..tracking.network import Detection
from ..tracking.room.background import SegmentedFrame
from ..tracking.room.floor import Floor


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
    """What one frame, and those before it, say of a figure."""

    pixels: PersonPixels
    fit: PoseFit
    keypoints_m: Floats
    """(26, 3) repaired, in the camera frame."""
    descriptor: Floats
    probabilities: Floats
    """Of each of the posture model's answers, from this frame alone."""
    filtered_probabilities: Floats
    evidence: Evidence
    """Of this frame's track. It goes on changing, so a later look at it has hindsight."""
    had_moved: bool
    """Whether the figure had moved by this frame."""

    @property
    def sources(self) -> Bytes:
        return np.where(self.fit.trusted, np.uint8(Source.MEASURED), np.uint8(Source.TEMPLATE))


class PersonTrack:
    """A new figure gets a new one, so that nothing passes from one to the next."""

    def __init__(self, evidence: Evidence, body: ShapedBody, model: PostureModel) -> None:
        self.evidence, self.fitter, self._model = evidence, PoseFitter(body), model
        self._repair, self._label_filter = TemplateRepair(model.templates), LabelFilter(len(model.answers))

    def estimate(self, pixels: PersonPixels, fit: PoseFit, time_s: float) -> Estimate:
        """Classify the posture of a frame's fit, and repair what was hidden from that posture's templates."""
        model, floor = self._model, pixels.floor
        descriptor = describe(pixels.detection.probabilities, floor.to_world(fit.keypoints_m[:JOINT_COUNT]))
        probabilities = model.probabilities(descriptor if model.features == "learned" else pixels.silhouette.ravel())
        filtered = self._label_filter.step(probabilities, time_s)
        keypoints_m = self._repair.repaired_m(fit, str(model.answers[filtered.argmax()]), floor, time_s)
        return Estimate(
            pixels, fit, keypoints_m, descriptor, probabilities, filtered, self.evidence, self.evidence.has_moved
        )
