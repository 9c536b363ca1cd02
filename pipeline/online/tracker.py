"""Tracking frame by frame with no look ahead, as a live session does."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ...body.model import ShapedBody
from ...capture.checks import require_camera
from ...core.arrays import Floats
from ...core.camera import DepthFrame, Intrinsics
from ...core.errors import InputError
from ...core.language import Text, _
from ...core.motion import Motion
from ...tracking.checks.camera_setup import CameraSetup, RoomPreview
from ...tracking.tracks.pose_log import empty_records
from ...tracking.tracks.reidentification import REIDENTIFICATION, Person
from ...tracking.tracks.tracklet import Tracklet
from ..estimate import Estimate, PersonPixels
from ..front_end import FrontEnd
from ..people import People
from ..settings import TrackSettings
from .observation import Observation
from .pose_filter import PoseFilter


@dataclass(frozen=True)
class TrackerParameters:
    remarks_s: float = 0.2
    """The observations' remarks are worded again this often. Chosen."""


TRACKER = TrackerParameters()


class Tracker:
    """Tracks the frames of one camera, which must come in order.

    Args:
        intrinsics: Of the camera.
        settings: How to track. ``causal`` makes no difference here.
        background_m: (rows, columns) the empty room, if it is known.
        gravity: (3,) unit vector down in the camera frame, if an accelerometer gave one.
        preview: Looks ahead in a recording for the background. A camera has none.
    """

    def __init__(
        self,
        intrinsics: Intrinsics,
        settings: TrackSettings | None = None,
        background_m: Floats | None = None,
        gravity: Floats | None = None,
        preview: RoomPreview | None = None,
    ) -> None:
        require_camera(Path("Tracker"), intrinsics, 1.0)
        self._intrinsics = intrinsics
        self._setup = CameraSetup(intrinsics, background_m, gravity, preview)
        self._front_end = FrontEnd(self._setup, settings or TrackSettings(), live=True)
        self._identities = self._front_end.identities
        self._filters: dict[Tracklet, PoseFilter] = {}
        self._shown: Tracklet | None = None
        """Whose observation ``step`` returns."""
        self._bystanders: set[Person] = set()
        """Those who were seen together with the shown person, and so cannot be that person."""
        self._remarks: Mapping[str, Text] = {}
        self._time_s = self._remarks_due_s = -np.inf

    def step(self, frame: DepthFrame) -> Observation:
        """Track the next ``frame``. Return the worker's observation, whose ``others`` has everyone else's."""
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
        return self._observe(frame.time_s, self._front_end.step(frame))

    def skip(self, time_s: float) -> None:
        """Count the frame at ``time_s`` as lost, because there was no time to track it."""
        self._advance(time_s)
        self._front_end.skip(time_s, lost=True)
        self._observe(time_s, {})

    def relearn_background(self) -> None:
        """Forget the background, as after the room has changed."""
        self._setup.relearn_background()

    def choose_person(self, column: int, row: int) -> None:
        """Make whoever is at this ``column`` and ``row`` of the depth the main worker, if anyone is."""
        self._front_end.choose_person(column, row)

    def motion(self, last_s: float | None = None) -> Motion:
        """Return the main worker's motion so far. With ``last_s``, return so many seconds of whoever ``step`` shows."""
        if last_s is None:
            return self.people().main
        return self.people().motion_of(self._identities.person_of(self._shown) if self._shown else None, last_s)

    def people(self) -> People:
        """Return everyone so far."""
        return self._front_end.people()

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

    def _observe(self, time_s: float, found: dict[Tracklet, tuple[Estimate, PersonPixels]]) -> Observation:
        if self._front_end.time_s >= self._remarks_due_s:
            self._remarks, self._remarks_due_s = self._setup.remarks, self._front_end.time_s + TRACKER.remarks_s
        for tracklet, (estimate, _pixels) in found.items():
            if tracklet.track.is_confirmed_or_lost:
                self._identities.assign(tracklet)
                tracklet.add_clear_time(estimate.clearness * self._front_end.frame_s)
                self._filters[tracklet] = self._filters.get(tracklet) or PoseFilter(self._front_end.model)
        # Assigning a newcomer can make room for them by forgetting someone else.
        self._filters = {key: each for key, each in self._filters.items() if self._identities.knows(key)}
        self._shown = self._shown if self._shown and self._identities.knows(self._shown) else None
        observations = self._filtered(time_s, found)
        self._choose_shown(list(observations))
        if self._shown in observations:
            shown = observations.pop(self._shown)
        else:
            body = self._identities.person_of(self._shown).body if self._shown else self._front_end.average_body
            shown = self._observation(time_s, empty_records(1)[0], body, None)
        return replace(shown, others=tuple(observations.values())) if observations else shown

    def _filtered(
        self, time_s: float, found: dict[Tracklet, tuple[Estimate, PersonPixels]]
    ) -> dict[Tracklet, Observation]:
        """Step every filter, and record the poses. A coasting pose is dropped if another tracklet has its person."""
        front_end, floor, observations = self._front_end, self._setup.floor, dict[Tracklet, Observation]()
        present = {self._identities.person_of(tracklet) for tracklet in self._filters if tracklet in found}
        for tracklet, pose_filter in list(self._filters.items()):
            person, estimate = self._identities.person_of(tracklet), found[tracklet][0] if tracklet in found else None
            pose = pose_filter.step(estimate, floor, front_end.time_s, frame_lost=front_end.frame_lost)
            if pose and (estimate or person not in present):
                frame, body = len(front_end.frames) - 1, person.body
                record = tracklet.poses.add(frame, front_end.time_s, pose, body.joints_m, floor, live=True)
                observations[tracklet] = self._observation(time_s, record, body, found.get(tracklet))
            elif front_end.time_s - tracklet.last_s > REIDENTIFICATION.away_s:
                del self._filters[tracklet]
        return observations

    def _choose_shown(self, present: list[Tracklet]) -> None:
        """Show the main worker while they are present. Otherwise show whoever has taken over, but no bystander."""
        identities, last = self._identities, self._shown
        tracklet_of, main = {identities.person_of(tracklet): tracklet for tracklet in present}, identities.main
        expected_back = last is not None and self._front_end.time_s - last.last_s <= REIDENTIFICATION.away_s
        if expected_back and last is identities.chosen:
            tracklet_of = {person: tracklet for person, tracklet in tracklet_of.items() if person is main}
        stand_ins = [person for person in tracklet_of if main and not (expected_back and person in self._bystanders)]
        if person := main if main in tracklet_of else max(stand_ins, key=lambda each: each.clear_s, default=None):
            if not (last and identities.person_of(last) is person):
                self._bystanders = set()
            self._shown = tracklet_of.pop(person)
            self._bystanders.update(tracklet_of)

    def _observation(
        self, time_s: float, record: np.void, body: ShapedBody, found: tuple[Estimate, PersonPixels] | None
    ) -> Observation:
        posture, setup = str(self._front_end.frames.postures[record["posture"]]), self._setup
        return Observation(
            time_s,
            posture,
            body,
            setup.faults,
            record,
            setup.floor,
            found,
            self._intrinsics,
            setup.sway,
            self._remarks,
        )
