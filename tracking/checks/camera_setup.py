"""How the camera is set up: its room, which way is up, its floor, and whether it is as its recording describes it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats
from ...core.camera import DepthFrame, Intrinsics
from ...core.faults import CameraFault
from ...core.language import Text, _
from ..fitting.pose_fit import PoseFit
from ..network.detection import Detection
from ..network.joint_network import JointNetwork
from ..scene.background import EmptyRoom
from ..scene.floor import UPRIGHT, Floor
from ..scene.frame import SegmentedFrame, working_step
from ..scene.quality import QualityMeter
from ..scene.room import Room
from ..scene.steadying import Steadier, is_near
from .floor_check import FloorCheck
from .mounting_check import MountingCheck
from .scale_check import ScaleCheck
from .steepness_check import SteepnessCheck

RoomPreview = Callable[[DepthFrame], EmptyRoom]
"""Looks ahead from a frame, and gives the background at the working resolution."""


@dataclass(frozen=True)
class SetupParameters:
    same_up_cosine: float = 0.9995
    """After the background is learned again, the camera has moved if up agrees less than this. Chosen."""
    same_height_m: float = 0.04
    """After the background is learned again, the camera has moved if its height differs by more than this. Chosen."""
    least_swings: int = 2
    """It is remarked on once a camera has turned or shifted too far this often. Chosen: once may be a bump."""


SETUP = SetupParameters()
_SLOPING = _(
    "The person stands {deg:.0f}° from square to the floor. If the floor slopes, the angles of bends are wrong by as "
    "much. Use a camera with an accelerometer, or have two walls in view."
)
_SWUNG = _("The camera was swung so far that the room had to be learned again. Hold it stiller, or use a tripod.")


class Reference(NamedTuple):
    """The person by whom the set-up is checked in one frame."""

    segmented: SegmentedFrame
    """The frame without the other people."""
    detection: Detection
    fit: PoseFit
    confirmed: bool
    """Whether their track is."""


class CameraSetup:
    """Keeps the room up to date, and runs the checks of mounting, floor and scale.

    Args:
        intrinsics: Of the camera, at its full resolution.
        background_m: (rows, columns) the empty room, if the recording has it.
        gravity: (3,) unit vector down in the camera frame, if the recording has it.
        preview: Gives the background where ``background_m`` does not. Without it, the first frame stands in.
        earlier: The room of an earlier pass over the same frames. Its floor is taken over.
    """

    def __init__(
        self,
        intrinsics: Intrinsics,
        background_m: Floats | None = None,
        gravity: Floats | None = None,
        preview: RoomPreview | None = None,
        earlier: Room | None = None,
    ) -> None:
        self.intrinsics, self.stride_px = intrinsics, working_step(intrinsics)
        self._gravity, self._preview, self._earlier = gravity, preview, earlier
        self._background_m = None if background_m is None else background_m[:: self.stride_px, :: self.stride_px]
        self.network = JointNetwork()
        self._scale_check = ScaleCheck(self.network, intrinsics, self._background_m)
        self._steepness_check, self.meter = SteepnessCheck(), QualityMeter(intrinsics)
        self.room: Room | None = None
        """Lasts until the camera is moved, or its background is to be learned again."""
        self.floor = Floor.unseen(UPRIGHT, up_known=False)
        """The best that is known. It sets the world frame."""
        self.moves = 0
        """How often the camera has been moved."""
        self.last_from_this: Floats | None = None
        """(4, 4) from the camera's frame at its present place to that at its last, if it was followed from there."""
        self._steadier: Steadier | None = None
        self._gravity_wrong = self._anyone_seen = False
        self._swings = 0

    @property
    def faults(self) -> tuple[CameraFault, ...]:
        """What seems wrong, so far, in the description of the camera."""
        if steep := self._steepness_check.fault:  # From above, sizes and mountings cannot be judged either.
            return (steep,)
        return tuple(filter(None, (self._scale_check.fault, CameraFault("gravity") if self._gravity_wrong else None)))

    @property
    def remarks(self) -> dict[str, Text]:
        """What makes the results less sure so far, with what to change.

        The keys are ``smoothed``, ``coarse``, ``from_above``, ``too_far``, ``sloping`` and ``swung``.
        """
        remarks = self.meter.quality.remarks | ({} if self.faults else self._steepness_check.remarks)
        if self.room and (askew_deg := self._floor_check.askew_deg):
            remarks["sloping"] = _SLOPING(deg=askew_deg)
        if self._swings >= SETUP.least_swings:
            remarks["swung"] = _SWUNG
        return remarks

    def relearn_background(self) -> None:
        """Forget the background, and learn it again from the next frame on."""
        self.room = self._background_m = None

    @property
    def sway(self) -> Floats | None:
        """(4, 4) from the last frame's camera to the room's; None while the camera stands there."""
        return None if not self._steadier or self._steadier.pose is None else np.linalg.inv(self._steadier.pose)

    def room_at(self, frame: DepthFrame, people_m: Sequence[Floats] = ()) -> tuple[Room, Floats]:
        """Return the room of a ``frame``, and the frame at the working resolution as the room's camera would see it.

        The room is a new one at first, when the camera has taken a new place, and when one was asked for. The (3,)
        centres ``people_m`` are of people, who are no part of the room.
        """
        depth_m, steadier = self.meter.working_m(frame), self._steadier
        followed = self.room is not None and not self.room.camera_moved
        if (
            self.room
            and followed
            and steadier
            and (seen_m := steadier.steadied_m(frame, depth_m, people_m)) is not None
        ):
            return self.room, seen_m
        self.last_from_this = self.sway if followed or self.room is None else None
        if self.room is not None or self.last_from_this is not None:  # Both were measured where the camera first stood.
            self._background_m, down = None, self._gravity
            self._gravity = None if down is None or self.last_from_this is None else down @ self.last_from_this[:3, :3]
        if frame.pose is not None:
            self._gravity = -frame.pose[1, :3]
        lens, held = self.intrinsics.every(self.stride_px), bool(steadier and steadier.held)
        self._swings += self.last_from_this is not None and not is_near(self.last_from_this)
        self._steadier = Steadier(frame, depth_m, lens, held=held)
        return self._new_room(frame, depth_m, bumped=self.room is not None or self.last_from_this is not None), depth_m

    def _new_room(self, frame: DepthFrame, depth_m: Floats, *, bumped: bool) -> Room:
        before = self.floor
        if self._background_m is not None:
            empty = EmptyRoom(self._background_m)
        else:
            empty = self._preview(frame) if self._preview else EmptyRoom(depth_m)
        self.room = room = Room(empty, self.intrinsics.every(self.stride_px), self._gravity, frame.time_s)
        self._floor_check = FloorCheck(room, self.network)
        self._mounting_check = MountingCheck(self.network, frame.time_s)
        if earlier := self._earlier:
            self._mount(room, earlier.floor)
            room.gravity = earlier.gravity
            room.set_floor(replace(earlier.floor, guides_network=False), earlier.feet_m)
            self._earlier = None
        elif self._anyone_seen:  # A bump seldom turns a camera over.
            room.keep_mounting(before.up)
        tilted = room.floor.up @ before.up < SETUP.same_up_cosine
        raised = abs(room.floor.camera_height_m - before.camera_height_m) > SETUP.same_height_m
        self.moves += bool(bumped or (before.seen and (tilted or raised)))
        return room

    def check(self, frame: DepthFrame, segmented: SegmentedFrame, reference: Reference | None) -> bool:
        """Run the checks on one frame. Return whether the frames so far were tracked over a wrong floor.

        Args:
            frame: As the camera gave it. ``room_at`` must have been called for it.
            segmented: The same frame at the working resolution.
            reference: The match with the least error, preferring confirmed tracks; None if there is none.
        """
        assert self.room is not None
        room, time_s, overruled = self.room, frame.time_s, False
        person = reference.detection if reference and reference.confirmed else None
        self._anyone_seen |= person is not None
        if len(room.floors) > 1 and (floor := self._mounting_check.decide(segmented, room.floors, person, time_s)):
            overruled = self._mount(room, floor)
        elif reference:
            overruled = self._floor_check.step(
                reference.segmented, reference.detection, reference.fit, time_s, confirmed=reference.confirmed
            )
        self.floor = self._floor_check.best_floor()
        self._scale_check.step(frame, segmented, room.floor, None if overruled else person)
        if person and reference and not overruled:
            (steepness := self._steepness_check).step(room, reference.segmented, person, time_s)
            if steepness.fault and steepness.stands_out and self._floor_check.take_facing_plane(person):
                self.floor, overruled = room.floor, True
        return overruled

    def _mount(self, room: Room, floor: Floor) -> bool:
        """Settle on the mounting of a floor. Return whether it is another than the assumed one."""
        assumed = room.floor
        room.keep_mounting(floor.up)
        if room.floor is assumed:
            return False
        self._gravity_wrong |= self._gravity is not None
        self._floor_check = FloorCheck(room, self.network)
        return True
