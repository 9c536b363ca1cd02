"""What the camera knows of the place that it stands in, kept up to date from frame to frame."""

from collections.abc import Iterable, Sequence

import numpy as np

from ...core.arrays import Floats
from ...core.camera import Intrinsics
from .background import Background, EmptyRoom, SegmentedFrame, lasting_room
from .bumps import BumpDetector
from .floor import Floor, Planes

_CHECK_S, _SHIFTED_S, _LANDMARKS_S = 0.1, 0.25, 2.0
_SAME_MOUNTING, _SAME_FLOOR_M = 0.7, 0.08


class Room:
    """Lasts until the camera is moved. Everything is at the working resolution."""

    def __init__(self, empty: EmptyRoom, intrinsics: Intrinsics, gravity: Floats | None, time_s: float) -> None:
        self._intrinsics, self._gravity = intrinsics, gravity
        self._background = Background(empty, intrinsics)
        self.floors = self._planes().possible_floors(gravity)
        """One for each mounting that is still possible, the likeliest first."""
        self.since_s = time_s
        self.camera_moved = False
        self.feet_m: Floats | None = None
        """Where feet have met the floor, in the camera frame."""
        self._time_s = self._steady_s = self._checked_s = time_s
        self._mark()
        self._floor_due_s = 0.125 if empty.noise is None else 2.0

    @property
    def floor(self) -> Floor:
        return self.floors[0]

    def segment(self, depth_m: Floats, time_s: float, people_m: Sequence[Floats] = ()) -> SegmentedFrame:
        unmeasured = not self._background.noise
        segmented = self._background.subtract(depth_m, time_s, people_m)
        self._time_s = time_s
        if unmeasured and segmented.noise:
            self._mark()
        if time_s - self._checked_s >= _CHECK_S:
            if not self._bumps.shifted(depth_m):
                self._steady_s = time_s
                self._review()
            elif self._steady_s == self._checked_s:
                self._steady_s = time_s - 1e-3  # A gap before this frame is not time spent shifted.
            self._checked_s = time_s
            self.camera_moved = time_s - self._steady_s > _SHIFTED_S
        return segmented

    def keep_mounting(self, up: Floats) -> None:
        """Rule out the floors that do not lie about this way up, unless that is all of them."""
        best = max(self.floors, key=lambda floor: float(floor.up @ up))
        if len(self.floors) > 1 and best.up @ up > _SAME_MOUNTING:
            self.floors = [best]
            self._mark()

    def stand_on(self, floor: Floor, feet_m: Floats | None) -> None:
        """Take a floor for the present mounting. With a (3,) place where feet met it, no other is looked for."""
        self.floors[0] = floor
        self.feet_m = self.feet_m if feet_m is None else feet_m

    def floor_near(self, guess: Floor, within_m: float, at_m: Floats) -> Floor | None:
        return self._planes().floor_near(guess, within_m, at_m)

    def _planes(self) -> Planes:
        return Planes(self._background.depth_m(), self._intrinsics, self._background.noise)

    def _mark(self) -> None:
        self._bumps = BumpDetector(self._background.depth_m(), self._intrinsics, self.floor, self._background.noise)
        self._marked_s = self._time_s

    def _review(self) -> None:
        if self._time_s - self.since_s > self._floor_due_s:  # The background has less noise and fewer people by now.
            self._floor_due_s = 4 * (self._time_s - self.since_s)
            if self.feet_m is None:
                found = self._planes().possible_floors(self._gravity)
                self.floors = [_updated(floor, found) for floor in self.floors]
            elif self.floor.seen:
                self.floors[0] = self.floor_near(self.floor, _SAME_FLOOR_M, self.feet_m) or self.floor
        if self._time_s - self._marked_s > _LANDMARKS_S:
            self._mark()


def _updated(floor: Floor, found: list[Floor]) -> Floor:
    other = max(found, key=lambda other: float(other.up @ floor.up))
    better = other.seen or (other.up_known and not floor.up_known)
    return other if better and other.up @ floor.up > _SAME_MOUNTING else floor


def surveyed_room(
    samples_m: Iterable[Floats], intrinsics: Intrinsics, gravity: Floats | None, noise: float
) -> EmptyRoom:
    """Return the room of frames from now on, as far as the camera stays where it is."""
    first_m, *others_m = samples_m
    room_m = np.nan_to_num(first_m, nan=np.inf)
    bumps = BumpDetector(room_m, intrinsics, Planes(room_m, intrinsics, noise).possible_floors(gravity)[0], noise)
    others_m = [depth_m for depth_m in others_m if np.isfinite(depth_m).any()]
    return lasting_room([first_m, *(depth_m for depth_m in others_m if not bumps.shifted(depth_m))], noise)
