"""Tracking frame by frame with no look ahead, as a live session does."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from ...body.kinematics import forward_kinematics
from ...body.model import ShapedBody
from ...capture.checks import require_camera
from ...core.arrays import Bools, Bytes, Floats
from ...core.camera import DepthFrame, Intrinsics
from ...core.errors import InputError
from ...core.faults import CameraFault
from ...core.language import _
from ...core.motion import Motion
from ...posture.model import FEATURE_SIZES
from ...posture.silhouette import SILHOUETTE_SHAPE
from ...tracking.checks.camera_setup import RoomSurvey, Site
from ...tracking.scene.floor import Floor
from ...tracking.temporal.joint_errors import confidence
from ...tracking.tracks.reidentification import Person, Track
from ...tracking.tracks.tracklet import AWAY_S
from ..estimate import Estimate, PersonPixels, features_of
from ..frame_log import empty_records, in_world
from ..front_end import Perception
from ..people import People
from ..settings import TrackSettings
from .pose_filter import LivePose


@dataclass(frozen=True, eq=False)
class Observation:
    """One frame, with what ``Motion`` has for every frame. Missing values are NaN."""

    time_s: float
    posture: str
    body: ShapedBody
    faults: tuple[CameraFault, ...]
    _record: np.void
    _floor: Floor
    _seen: tuple[Estimate, PersonPixels] | None
    _intrinsics: Intrinsics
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
        """What the default classifier is told of this frame."""
        return np.asarray(self.features("learned"), np.float32)

    def features(self, name: str) -> Floats | Bytes:
        """Return what a model with these features is told of this frame."""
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
        require_camera(Path("Tracker"), intrinsics, 1.0)
        self._intrinsics = intrinsics
        self._site = Site(intrinsics, background_m, gravity, survey)
        self._perception = Perception(self._site, settings or TrackSettings(), hindsight=False)
        self._poses: dict[Track, LivePose] = {}
        self._followed: Track | None = None
        self._beside: set[Person] = set()
        """Those who were seen together with the one who is followed, and so are not they."""
        self._time_s = -np.inf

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
        return self._observed(frame.time_s, self._perception.step(frame))

    def skip(self, time_s: float) -> None:
        """Count a frame that there was no time for as lost."""
        self._advance(time_s)
        self._perception.skip(time_s, lost=True)
        self._observed(time_s, {})

    def relearn_background(self) -> None:
        self._site.relearn_background()

    def choose_person(self, column: int, row: int) -> None:
        """Make whoever is at this pixel the main worker; if nobody is, go on as before."""
        self._perception.choose_person(column, row)

    def motion(self, last_s: float | None = None) -> Motion:
        """Return the main worker over every frame so far, or whoever ``step`` shows over the last seconds."""
        people, roster = self.people(), self._perception.roster
        if last_s is None:
            return people.main
        return people.motion_of(roster.person_of(self._followed) if self._followed else None, last_s)

    def people(self) -> People:
        """Return everyone so far."""
        return self._perception.people()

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

    def _observed(self, time_s: float, seen: dict[Track, tuple[Estimate, PersonPixels]]) -> Observation:
        perception, floor, shown = self._perception, self._site.floor, dict[Track, Observation]()
        for track, (sighted, _pixels) in seen.items():
            if track.trail.evidence.confirmed:
                perception.roster.see(track)
                track.clear_s += sighted.clearness * perception.frame_s
                self._poses[track] = self._poses.get(track) or LivePose(perception.model)
        found = {perception.roster.person_of(track) for track in self._poses if track in seen}
        for track, filters in list(self._poses.items()):
            person, estimate = perception.roster.person_of(track), seen[track][0] if track in seen else None
            pose = filters.step(estimate, floor, perception.time_s, lost=perception.lost)
            if pose and (estimate or person not in found):
                frame, body = len(perception.timeline) - 1, person.body
                record = track.history.add(frame, perception.time_s, pose, body.joints_m, floor, live=True)
                shown[track] = self._observation(time_s, record, body, seen.get(track))
            elif perception.time_s - track.trail.last_s > AWAY_S:
                del self._poses[track]
        self._follow(list(shown))
        followed = shown.pop(self._followed, None) if self._followed else None
        body = perception.roster.person_of(self._followed).body if self._followed else perception.average_body
        followed = followed or self._observation(time_s, empty_records(1)[0], body, None)
        return replace(followed, others=tuple(shown.values())) if shown else followed

    def _follow(self, present: list[Track]) -> None:
        """The main worker while they are there. Else someone who has replaced them, but not a passer-by."""
        roster, last = self._perception.roster, self._followed
        people, main = {roster.person_of(track): track for track in present}, roster.main
        waits = last and self._perception.time_s - last.trail.last_s <= AWAY_S
        if last and last.chosen and waits:
            people = {person: track for person, track in people.items() if person is main}
        others = [person for person in people if main and not (waits and person in self._beside)]
        if person := main if main in people else max(others, key=lambda each: each.clear_s, default=None):
            self._beside = self._beside if last and roster.person_of(last) is person else set()
            self._followed = people.pop(person)
            self._beside.update(people)

    def _observation(
        self, time_s: float, record: np.void, body: ShapedBody, seen: tuple[Estimate, PersonPixels] | None
    ) -> Observation:
        posture, site = str(self._perception.timeline.postures[record["posture"]]), self._site
        return Observation(time_s, posture, body, site.faults, record, site.floor, seen, self._intrinsics)
