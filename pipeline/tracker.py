"""Tracking frame by frame with no look ahead, as a live session does."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ..body.kinematics import forward_kinematics
from ..body.model import ShapedBody
from ..core.arrays import Bools, Bytes, Floats
from ..core.camera import DepthFrame, Intrinsics
from ..core.errors import InputError
from ..core.faults import CameraFault
from ..core.joints import Source
from ..core.language import _
from ..core.motion import LONGEST_GAP_S, Motion
from ..core.postures import NOBODY
from ..core.velocity import VelocityFilter
from ..posture.descriptor import DESCRIPTOR_SIZE
from ..posture.interpolation import DRIFT_M_S
from ..posture.silhouette import SILHOUETTE_SHAPE
from ..tracking.room.floor import Floor
from .history import FinalPose, History, in_world
from .perception import Perception
from .person_track import Estimate
from .settings import TrackSettings
from .site import RoomSurvey, Site

_UNFOUND_S = 0.25
"""How long a pose is carried on when frames have readings but the person is not found in them."""
_COAST_S = 0.08
"""A carried pose moves on at its last speed for about this long."""


@dataclass(frozen=True, eq=False)
class Observation:
    """One frame, with what ``Motion`` has for every frame. Missing values are NaN."""

    time_s: float
    posture: str
    posture_confidence: float
    sources: Bytes
    confidence: Floats
    body: ShapedBody
    faults: tuple[CameraFault, ...]
    _record: np.void
    _floor: Floor
    _estimate: Estimate | None
    _intrinsics: Intrinsics

    @cached_property
    def _in_world(self) -> tuple[Floats, Floats]:
        return in_world(self._record["poses"], self._record["pelvis_m"], self._floor)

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
        return self._floor.world_from_camera

    @property
    def floor_seen(self) -> bool:
        return self._floor.seen

    @property
    def descriptor(self) -> Floats:
        """What the classifier is told of this frame."""
        return self._estimate.descriptor if self._estimate else np.full(DESCRIPTOR_SIZE, np.nan, np.float32)

    @cached_property
    def mask(self) -> Bools:
        """(rows, columns) the person's pixels in the whole frame."""
        mask = self._estimate.pixels.mask if self._estimate else np.zeros((1, 1), np.bool_)
        size = self._intrinsics.columns, self._intrinsics.rows
        return np.asarray(cv2.resize(mask.view(np.uint8), size, interpolation=cv2.INTER_NEAREST) > 0)

    @property
    def silhouette(self) -> Bytes:
        """(90, 120) the paper's feature."""
        return self._estimate.pixels.silhouette if self._estimate else np.zeros(SILHOUETTE_SHAPE, np.uint8)


class Tracker:
    """Give it the frames of one camera in order. ``background_m`` and ``gravity`` are as a recording has them."""

    def __init__(
        self,
        intrinsics: Intrinsics,
        settings: TrackSettings | None = None,
        background_m: Floats | None = None,
        gravity: Floats | None = None,
        survey: RoomSurvey | None = None,
    ) -> None:
        self._intrinsics = intrinsics
        self._site = Site(intrinsics, background_m, gravity, survey)
        self._perception = Perception(self._site, settings or TrackSettings())
        self._history = History(self._perception.postures)
        self._last: Estimate | None = None
        self._velocity = VelocityFilter(kept=0.4, gain=0.6, stale_s=_UNFOUND_S)
        self._time_s = self._seen_s = -np.inf

    def step(self, frame: DepthFrame) -> Observation:
        if frame.depth.shape != (self._intrinsics.rows, self._intrinsics.columns):
            size = f"{self._intrinsics.columns}x{self._intrinsics.rows}"
            raise InputError(
                _(
                    "The camera gives {size} images, but this frame has the shape {shape}.",
                    size=size,
                    shape=frame.depth.shape,
                )
            )
        self._advance(frame.time_s)
        estimate = self._perception.step(frame)
        estimate = estimate if estimate and estimate.evidence.confirmed else None
        record = self._recorded(frame.time_s, estimate, lost=self._perception.lost)
        return Observation(
            frame.time_s,
            (*self._perception.postures, NOBODY)[record["posture"]],
            float(record["posture_confidence"]),
            record["sources"],
            record["confidence"].astype(np.float32),
            self._perception.shape.body,
            self._site.faults,
            record,
            self._site.floor,
            estimate,
            self._intrinsics,
        )

    def skip(self, time_s: float) -> None:
        """Count a frame that there was no time for as lost."""
        self._advance(time_s)
        self._recorded(time_s, None, lost=True)

    def relearn_background(self) -> None:
        self._site.relearn_background()

    def choose_person(self, column: int, row: int) -> None:
        """Follow whoever is at this pixel; if nobody is, go on as before."""
        self._perception.choose_person(column, row, max(self._time_s, 0.0))

    def motion(self, last_s: float | None = None) -> Motion:
        """Return every frame so far, or those of the last seconds."""
        return self._history.motion(self._perception.shape.body, self._site.faults, last_s)

    def _advance(self, time_s: float) -> None:
        if not time_s > self._time_s:
            raise InputError(
                _(
                    "Frames must come in the order of their times, but {time_s} s follows {last_s} s.",
                    time_s=time_s,
                    last_s=self._time_s,
                )
            )
        self._time_s = time_s

    def _recorded(self, time_s: float, estimate: Estimate | None, *, lost: bool) -> np.void:
        site, away_s = self._site, time_s - self._seen_s
        record = self._history.append(time_s, lost=lost, stretch=site.stretch, floor=site.floor)
        if estimate is not None:
            self._velocity.step(estimate.keypoints_m, time_s)
            self._last, self._seen_s, away_s = estimate, time_s, 0.0
        elif away_s > (LONGEST_GAP_S + 1e-6 if lost else _UNFOUND_S):
            self._last = None
        if (last := self._last) is None:
            return record
        keypoints_m = last.keypoints_m + self._velocity.m_s * _COAST_S * (1 - np.exp(-away_s / _COAST_S))
        error_m = np.hypot(last.fit.error_m, 2 * DRIFT_M_S * away_s)
        sources = np.maximum(last.sources, np.uint8(Source.MEASURED if estimate else Source.INTERPOLATED))
        fitted = estimate.fit.rotvecs if estimate else None
        pose = FinalPose(last.fit.rotvecs, fitted, keypoints_m, error_m, sources, last.filtered_probabilities)
        self._history.fill(record, pose, self._perception.shape.body.joints_m, site.floor)
        return record
