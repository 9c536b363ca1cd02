"""What the camera knows of the room that it stands in, kept up to date from frame to frame."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...core.arrays import Floats
from ...core.camera import Intrinsics
from .background import Background, EmptyRoom, lasting_room
from .bumps import BumpDetector
from .floor import Floor
from .frame import SegmentedFrame
from .ground import Terrain
from .planes import Planes, terrain_of


@dataclass(frozen=True)
class RoomParameters:
    bump_check_s: float = 0.1
    """The picture is checked for a bump this often. Chosen."""
    shifted_s: float = 0.25
    """The camera was moved if the picture stays shifted for this long. Chosen."""
    bump_reference_s: float = 2.0
    """The bump detector gets a new copy of the background this often. Chosen."""
    first_floor_review_s: float = 0.125
    """The floor is first looked for again after this long, when the background has less noise. Chosen."""
    sampled_floor_review_s: float = 2.0
    """A background that was averaged from many frames has its floor first looked for again after this. Chosen."""
    floor_review_growth: float = 4
    """Each later review comes when the room is this many times as old. Chosen."""
    terrain_s: float = 10.0
    """What there is to stand on is found again this often, and at each review of the floor. Chosen."""
    same_mounting_cosine: float = 0.7
    """Two floors are of one mounting if their normals agree this well. Derived: it is about 45 degrees."""
    same_floor_m: float = 0.08
    """Once feet have met the floor, a review may move it by no more than this. Chosen."""


ROOM = RoomParameters()


class Room:
    """The background and the floor, for as long as the camera stays where it is.

    Args:
        empty: The background to start from.
        intrinsics: At the working resolution, as are all the images.
        gravity: (3,) unit vector down in the camera frame, if an accelerometer gave one.
        time_s: Of the first frame.
    """

    def __init__(self, empty: EmptyRoom, intrinsics: Intrinsics, gravity: Floats | None, time_s: float) -> None:
        self._intrinsics, self.gravity = intrinsics, gravity
        self._background = Background(empty, intrinsics)
        self.floors = self._planes().possible_floors(gravity)
        """One for each mounting that is still possible, the likeliest first."""
        self.camera_moved = False
        self.feet_m: Floats | None = None
        """(3,) camera-frame point at which feet have met the floor."""
        self._start_s = self._time_s = self._steady_s = self._checked_s = time_s
        self._terrain: Terrain | None = None
        self._terrain_due_s = -np.inf
        self._renew_bump_detector()
        self._review_age_s = ROOM.first_floor_review_s if empty.noise is None else ROOM.sampled_floor_review_s

    @property
    def floor(self) -> Floor:
        """The likeliest one."""
        return self.floors[0]

    @cached_property
    def facing_plane(self) -> Floor | None:
        """The widest plane of the background that faces the camera."""
        return self._planes().facing()

    def segment(self, depth_m: Floats, time_s: float, people_m: Sequence[Floats] = ()) -> SegmentedFrame:
        """Learn from a frame, and return it with its foreground marked.

        Args:
            depth_m: (rows, columns) float32.
            time_s: Of the frame.
            people_m: (3,) camera-frame centres of people, who must not become background.
        """
        noise_was_unknown = not self._background.noise
        segmented = self._background.subtract(depth_m, time_s, people_m)
        self._time_s = time_s
        if noise_was_unknown and segmented.noise:  # Without an allowance for it, the noise would pass for a bump.
            self._renew_bump_detector()
        if time_s - self._checked_s >= ROOM.bump_check_s:
            if not self._bumps.shifted(depth_m):
                self._steady_s = time_s
                self._review()
            self._checked_s = time_s
            self.camera_moved = time_s - self._steady_s > ROOM.shifted_s
        if self.floor.seen and people_m and time_s >= self._terrain_due_s:
            self._terrain_due_s, background = time_s + ROOM.terrain_s, self._background
            self._terrain = terrain_of(background.depth_m(), self._intrinsics, background.noise, self.floor.up)
        return replace(segmented, terrain=self._terrain) if self.floor.seen else segmented

    def keep_mounting(self, up: Floats) -> None:
        """Keep only the floor whose normal is about the (3,) direction ``up``. If there is none, keep all."""
        best = max(self.floors, key=lambda floor: float(floor.up @ up))
        if len(self.floors) > 1 and best.up @ up > ROOM.same_mounting_cosine:
            self.floors, self._terrain_due_s = [best], -np.inf
            self._renew_bump_detector()

    def set_floor(self, floor: Floor, feet_m: Floats | None) -> None:
        """Replace the floor of the present mounting.

        Args:
            floor: The new one.
            feet_m: (3,) point at which feet met it. After one is given, reviews only refine this floor.
        """
        self.floors[0] = floor
        self.feet_m = self.feet_m if feet_m is None else feet_m

    def plumb(self) -> Floats | None:
        """Return the (3,) up that the walls show, if gravity is not known and the floor slopes against them."""
        return self._planes().plumb(self.floor) if self.gravity is None and self.floor.seen else None

    def set_up(self, up: Floats, feet_m: Floats) -> None:
        """Take the (3,) direction ``up`` against gravity. The floor becomes the level that it has at ``feet_m``."""
        self.gravity, self._terrain_due_s = -up, -np.inf
        self.set_floor(self._planes().levelled(self.floor, up, feet_m), feet_m)

    def floor_near(self, guess: Floor, within_m: float, at_m: Floats) -> Floor | None:
        """Return a plane of the background whose height is ``within_m`` of a ``guess`` at the (3,) point ``at_m``."""
        floor = (planes := self._planes()).floor_near(guess, within_m, at_m)
        return planes.levelled(floor, -self.gravity, at_m) if floor and self.gravity is not None else floor

    def _planes(self) -> Planes:
        return Planes(self._background.depth_m(), self._intrinsics, self._background.noise)

    def _renew_bump_detector(self) -> None:
        self._bumps = BumpDetector(self._background.depth_m(), self._intrinsics, self.floor, self._background.noise)
        self._renewed_s = self._time_s

    def _review(self) -> None:
        """Use the background again when that is due. It has less noise and fewer people in it as time goes on."""
        if (age_s := self._time_s - self._start_s) > self._review_age_s:
            self._review_age_s, self._terrain_due_s = ROOM.floor_review_growth * age_s, -np.inf
            if self.feet_m is None:
                found = self._planes().possible_floors(self.gravity)
                self.floors = [_updated(floor, found) for floor in self.floors]
            elif self.floor.seen:
                self.floors[0] = self.floor_near(self.floor, ROOM.same_floor_m, self.feet_m) or self.floor
        if self._time_s - self._renewed_s > ROOM.bump_reference_s:
            self._renew_bump_detector()


def _updated(floor: Floor, found: list[Floor]) -> Floor:
    """Return the newly found floor of the same mounting, unless less is known of it than of the old one."""
    other = max(found, key=lambda other: float(other.up @ floor.up))
    better = other.seen or (other.up_known and not floor.up_known)
    return other if better and other.up @ floor.up > ROOM.same_mounting_cosine else floor


def sampled_room(
    samples_m: Iterable[Floats], intrinsics: Intrinsics, gravity: Floats | None, noise: float
) -> EmptyRoom:
    """Return the background of those samples that were taken from the same place as the first.

    Args:
        samples_m: (rows, columns) depth images, in order of time.
        intrinsics: Of those images.
        gravity: (3,) unit vector down in the camera frame, if it is known.
        noise: In 1 / metres.
    """
    first_m, *others_m = samples_m
    room_m = np.nan_to_num(first_m, nan=np.inf)
    bumps = BumpDetector(room_m, intrinsics, Planes(room_m, intrinsics, noise).possible_floors(gravity)[0], noise)
    others_m = [depth_m for depth_m in others_m if np.isfinite(depth_m).any()]
    return lasting_room([first_m, *(depth_m for depth_m in others_m if not bumps.shifted(depth_m))], noise)
