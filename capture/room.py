"""What the camera knows of the place that it stands in, kept up to date from frame to frame."""

from collections.abc import Iterable

import numpy as np

from ..core.arrays import Floats
from ..core.camera import Intrinsics
from .background import Background, Scene, lasting_background_m
from .bumps import Landmarks
from .floor import Floor, possible_floors

_CHECK_S, _SHIFTED_S, _LANDMARKS_S = 0.1, 0.25, 2.0
_SAME_MOUNTING = 0.9


class Room:
    """Lasts until the camera is moved. Everything is at the working resolution."""

    def __init__(self, background_m: Floats, intrinsics: Intrinsics, gravity: Floats | None, time_s: float) -> None:
        self._intrinsics, self._gravity = intrinsics, gravity
        self._background = Background(background_m, intrinsics)
        self.floors = possible_floors(background_m, intrinsics, gravity)
        """The likeliest first."""
        self.since_s = time_s
        self.camera_moved = False
        self._time_s = self._steady_s = self._checked_s = self._marked_s = time_s
        self._landmarks = Landmarks(self._background.far_m, intrinsics, self.floors[0])
        self._floor_due_s = 0.5

    def scene(self, depth_m: Floats, time_s: float, person_m: Floats | None) -> Scene:
        scene = self._background.subtract(depth_m, time_s - self._time_s, person_m)
        self._time_s = time_s
        if time_s - self._checked_s >= _CHECK_S:
            if not self._landmarks.shifted(depth_m):
                self._steady_s = time_s
                self._review()
            elif self._steady_s == self._checked_s:
                self._steady_s = time_s - 1e-3  # A gap before this frame is not time spent shifted.
            self._checked_s = time_s
            self.camera_moved = time_s - self._steady_s > _SHIFTED_S
        return scene

    def settle(self, floor: Floor) -> None:
        """Keep this one of the possible floors."""
        self.floors = [floor]
        self._landmarks = Landmarks(self._background.far_m, self._intrinsics, floor)

    def keep_mounting(self, before: Floor) -> None:
        """A bump seldom turns a camera over, so a floor that lies much as the last one did is the floor."""
        self.floors = [floor for floor in self.floors if floor.seen and floor.up @ before.up > 0.8][:1] or self.floors

    def _review(self) -> None:
        if self._time_s - self.since_s > self._floor_due_s:  # The background has less noise and fewer people by now.
            self._floor_due_s *= 4
            found = possible_floors(self._background.far_m, self._intrinsics, self._gravity)
            self.floors = [_updated(floor, found) for floor in self.floors]
        if self._time_s - self._marked_s > _LANDMARKS_S:
            self._landmarks = Landmarks(self._background.far_m, self._intrinsics, self.floors[0])
            self._marked_s = self._time_s


def _updated(floor: Floor, found: list[Floor]) -> Floor:
    least = _SAME_MOUNTING if floor.seen else 0.7
    return next((other for other in found if other.seen and other.up @ floor.up > least), floor)


def surveyed_background_m(samples_m: Iterable[Floats], intrinsics: Intrinsics, gravity: Floats | None) -> Floats:
    """Return the room of frames from now on, as far as the camera stays where it is."""
    first_m, *others_m = samples_m
    room_m = np.nan_to_num(first_m, nan=np.inf)
    landmarks = Landmarks(room_m, intrinsics, possible_floors(room_m, intrinsics, gravity)[0])
    others_m = [depth_m for depth_m in others_m if np.isfinite(depth_m).any()]
    return lasting_background_m([first_m, *(depth_m for depth_m in others_m if not landmarks.shifted(depth_m))])
