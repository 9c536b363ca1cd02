"""The state of the place that is filmed: its room, which way is up, its floor, and whether the camera is as described.

It knows of people only what they show of the place.
"""

from collections.abc import Callable
from dataclasses import replace

from ...core.arrays import Floats
from ...core.camera import DepthFrame, Intrinsics
from ...core.faults import CameraFault
from ..network.joint_network import JointNetwork
from ..scene.background import EmptyRoom, SegmentedFrame, working_depth_m, working_step
from ..scene.floor import UPRIGHT, Floor
from ..scene.room import Room
from ..tracks.track import Sighting
from .floor_check import FloorCheck
from .mounting_check import MountingCheck
from .scale_check import ScaleCheck

RoomSurvey = Callable[[DepthFrame], EmptyRoom]
"""Gives the room, at the working resolution, as it is from a frame on."""


class Site:
    """``background_m`` and ``gravity`` are as a recording has them. ``earlier`` is the room of an earlier pass over
    the same frames, whose floor is taken over."""

    def __init__(
        self,
        intrinsics: Intrinsics,
        background_m: Floats | None = None,
        gravity: Floats | None = None,
        survey: RoomSurvey | None = None,
        earlier: Room | None = None,
    ) -> None:
        self.intrinsics, self.step = intrinsics, working_step(intrinsics)
        self._gravity, self._survey, self._earlier = gravity, survey, earlier
        self._given_m = None if background_m is None else background_m[:: self.step, :: self.step]
        self.network = JointNetwork()
        self._scale = ScaleCheck(self.network, intrinsics, self._given_m)
        self.room: Room | None = None
        """Lasts until the camera is moved, or its background is to be learned again."""
        self.floor = Floor(UPRIGHT, 1.0, seen=False, up_known=False)
        """The best that is known, which sets the world's frame."""
        self.stretch = 0
        """How often the camera has been moved."""
        self._gravity_wrong = self._anyone_seen = False

    @property
    def faults(self) -> tuple[CameraFault, ...]:
        """What seems wrong, so far, in the description of the camera."""
        return tuple(filter(None, (self._scale.fault, CameraFault("gravity") if self._gravity_wrong else None)))

    def relearn_background(self) -> None:
        self.room = self._given_m = None

    def room_at(self, frame: DepthFrame) -> Room:
        """Return the room of this frame: a new one at first, after a bump, or when one was asked for."""
        if self.room and not self.room.camera_moved:
            return self.room
        bumped, before = self.room is not None, self.floor
        if self._given_m is not None and not bumped:
            empty = EmptyRoom(self._given_m)
        else:
            empty = self._survey(frame) if self._survey else EmptyRoom(working_depth_m(frame, self.step))
        # Gravity was measured where the camera first stood.
        self._gravity = None if bumped else self._gravity
        self.room = room = Room(empty, self.intrinsics.every(self.step), self._gravity, frame.time_s)
        self._floor_check, self._mounting = FloorCheck(room, self.network), MountingCheck(self.network, frame.time_s)
        if earlier := self._earlier:
            self._mount(room, earlier.floor)
            room.stand_on(replace(earlier.floor, guides=False), earlier.feet_m)
            self._earlier = None
        elif self._anyone_seen:  # A bump seldom turns a camera over.
            room.keep_mounting(before.up)
        floor = room.floor
        shifted = before.seen and (
            floor.up @ before.up < 0.9995 or abs(floor.camera_height_m - before.camera_height_m) > 0.04
        )
        self.stretch += bool(bumped or shifted)
        return room

    def learn(self, frame: DepthFrame, segmented: SegmentedFrame, sightings: list[Sighting]) -> bool:
        """Check the place against this frame's plainest figure. Return whether the frames so far had a wrong floor."""
        assert self.room is not None
        room, time_s, overruled = self.room, frame.time_s, False
        figure = max(sightings, key=_plainness, default=None)
        confirmed = bool(figure and figure.trail.evidence.confirmed)
        person = figure.detection if figure and confirmed else None
        self._anyone_seen |= confirmed
        if len(room.floors) > 1 and (floor := self._mounting.decide(segmented, room.floors, person, time_s)):
            overruled = self._mount(room, floor)
        elif figure:
            overruled = self._floor_check.step(
                figure.segmented, figure.detection, figure.fit, time_s, confirmed=confirmed
            )
        self.floor = self._floor_check.floor
        self._scale.step(frame, segmented, room.floor, None if overruled else person)
        return overruled

    def _mount(self, room: Room, floor: Floor) -> bool:
        """Return whether that turned the camera over."""
        believed = room.floor
        room.keep_mounting(floor.up)
        if room.floor is believed:
            return False
        self._gravity_wrong |= self._gravity is not None
        self._floor_check = FloorCheck(room, self.network)
        return True


def _plainness(sighting: Sighting) -> tuple[bool, float]:
    return sighting.trail.evidence.confirmed, -sighting.detection.typical_error_m
