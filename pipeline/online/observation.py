"""An observation: what the live tracker makes of one frame."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from ...body.kinematics import forward_kinematics
from ...body.model import ShapedBody
from ...core.arrays import Bools, Bytes, Floats
from ...core.camera import Intrinsics
from ...core.faults import CameraFault
from ...core.language import Text
from ...posture.model import FEATURE_SIZES
from ...posture.silhouette import SILHOUETTE_SHAPE
from ...tracking.scene.floor import Floor
from ...tracking.temporal.joint_errors import confidence
from ..estimate import Estimate, PersonPixels, features_of
from ..frame_log import in_world


@dataclass(frozen=True, eq=False)
class Observation:
    """One person in one frame. It has the fields that ``Motion`` has for every frame. Missing values are NaN."""

    time_s: float
    posture: str
    body: ShapedBody
    faults: tuple[CameraFault, ...]
    _record: np.void
    _floor: Floor
    _seen: tuple[Estimate, PersonPixels] | None
    _intrinsics: Intrinsics
    _sway: Floats | None = None
    remarks: Mapping[str, Text] = field(default_factory=dict)
    """What makes the results less sure, with what to change. The keys are those of ``CameraSetup.remarks``."""
    others: tuple["Observation", ...] = ()
    """Everyone else in the picture."""

    @property
    def posture_confidence(self) -> float:
        return float(self._record["posture_confidence"])

    @property
    def sources(self) -> Bytes:
        return np.asarray(self._record["sources"])

    @property
    def error_m(self) -> Floats:
        return np.asarray(self._record["error_m"], np.float32)

    @property
    def confidence(self) -> Floats:
        return np.nan_to_num(confidence(self.error_m))

    @property
    def load_m(self) -> Floats:
        centre_m, size_m = self._record["load_m"]
        return np.array([self._floor.to_world(centre_m), size_m])

    @cached_property
    def _in_world(self) -> tuple[Floats, Floats]:
        return in_world(self._record["poses"], self._record["pelvis_m"], self._floor.world_from_camera)

    @property
    def rotvecs(self) -> Floats:
        return np.asarray(self._in_world[0][0])

    @property
    def unrepaired_rotvecs(self) -> Floats:
        return np.asarray(self._in_world[0][1])

    @cached_property
    def joints_m(self) -> Floats:
        return forward_kinematics(self.rotvecs, self.body.joints_m, self._in_world[1])[1]

    @property
    def world_from_camera(self) -> Floats:
        return self._floor.world_from_camera if self._sway is None else self._floor.world_from_camera @ self._sway

    @property
    def floor_seen(self) -> bool:
        return self._floor.seen

    @property
    def descriptor(self) -> Floats:
        """What the default classifier is told of this frame."""
        return np.asarray(self.features("learned"), np.float32)

    def features(self, name: str) -> Floats | Bytes:
        """Return what a posture model with the features ``name`` is told of this frame."""
        if not self._seen:
            return np.full(FEATURE_SIZES[name], np.nan, np.float32)
        return features_of(name, self._seen[0].descriptors, self._seen[1])

    @cached_property
    def mask(self) -> Bools:
        """(rows, columns) the person's pixels in the whole frame."""
        mask = self._seen[1].mask if self._seen else np.zeros((1, 1), np.bool_)
        size = self._intrinsics.columns, self._intrinsics.rows
        return np.asarray(cv2.resize(mask.view(np.uint8), size, interpolation=cv2.INTER_NEAREST) > 0)

    @property
    def silhouette(self) -> Bytes:
        """(90, 120) the paper's feature."""
        return self._seen[1].silhouette if self._seen else np.zeros(SILHOUETTE_SHAPE, np.uint8)
