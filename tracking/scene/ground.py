"""What a person stands on: the floor, or a platform, a step or a ramp above or below it. And their seat."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...body.aiming import unit
from ...body.contact import RADII_M
from ...core.arrays import Floats
from ...core.joints import JOINT_COUNT, Joint
from .floor import Floor


@dataclass(frozen=True)
class GroundParameters:
    around_m: float = 0.33
    """The ground is looked for this far round the feet. Chosen."""
    least_points: int = 5
    """It takes this many level points to show it. Chosen."""
    same_level_m: float = 0.05
    """Points of one level are within this of it. Chosen."""
    floor_m: float = 0.07
    """A level within this of the floor is the floor. Chosen."""
    floor_noise_m2: float = 25.0
    """That grows by this times the depth's noise, in 1 / metres. Chosen."""
    soles_m: float = 0.11
    """Feet stand on a level that is within this of the soles. Chosen."""
    beneath_share: float = 0.75
    """A level is also the ground, if this share of all that is near the feet lies in it and it is no higher. Chosen."""
    check_s: float = 0.1
    """The ground is looked for this often. Chosen."""
    votes: int = 2
    """A new level must be found this many times in a row. Chosen."""
    on_feet_probability: float = 0.8
    """Only someone who is this likely to stand, bend or squat steps onto something. Chosen."""
    seen_error_m: float = 0.1
    """And only if their feet have a smaller error than this. Chosen."""
    lowest_share: float = 0.01
    """The soles are no higher than this quantile of the person's readings. Chosen."""
    seat_m: float = 0.16
    """A seat is looked for this far round the pelvis. Chosen."""
    seat_centre_m: float = 0.08
    """The middle of what is found must be this near. Chosen, so that a table beside the hips is no seat."""
    seated_thigh_deg: float = 25.0
    """On a seat, both thighs are further than this from plumb. Chosen."""
    least_drop_m: float = 0.04
    """A seat lies at least this far beneath the pelvis. Chosen: 0.15 is usual."""
    most_drop_m: float = 0.26
    """And at most this far. Chosen."""
    lowest_seat_m: float = 0.28
    """A seat is at least this high. Chosen."""
    step_s: float = 0.15
    """Offline, the ground's height is smoothed over about this long. Chosen."""


GROUND = GroundParameters()
_HIPS, _KNEES = [Joint.LEFT_HIP, Joint.RIGHT_HIP], [Joint.LEFT_KNEE, Joint.RIGHT_KNEE]


def sole_m(keypoints_m: Floats, up: Floats) -> Floats:
    """Return the (3,) lowest point of the skin about (26, 3) ``keypoints_m``, given the (3,) direction ``up``."""
    lowest = (keypoints_m[:JOINT_COUNT] @ up - RADII_M).argmin()
    return np.asarray(keypoints_m[lowest] - up * RADII_M[lowest])


def _middle(ordered: Floats) -> float:
    """Return the median of values that are in order."""
    return float(ordered[len(ordered) // 2] + ordered[(len(ordered) - 1) // 2]) / 2


@dataclass(frozen=True, eq=False)
class Terrain:
    """The level surfaces of a room."""

    points_m: Floats
    """(n, 3) in the camera frame."""
    noise: float
    """In 1 / metres."""

    @cached_property
    def _coordinates_m(self) -> Floats:
        """(3, n) the points, in the layout that NumPy works on fastest."""
        return np.ascontiguousarray(self.points_m.T)

    def level_under(self, sole_m: Floats, floor: Floor, *, steps_up: bool) -> float | None:
        """Return the height over the floor of what is under a (3,) sole; None if the room does not show that.

        Args:
            sole_m: The body's lowest point, in the camera frame.
            floor: Of the room.
            steps_up: Whether the feet are seen to stand. Otherwise only a level that is all round them counts.
        """
        p, apart_m = GROUND, self._coordinates_m - sole_m[:, None]
        rises_m = floor.up @ apart_m
        rises_m = np.sort(rises_m[(apart_m * apart_m).sum(0) - rises_m**2 < p.around_m**2])
        if len(rises_m) < p.least_points:
            return None
        level_m, at_soles_m = _middle(rises_m), rises_m[np.abs(rises_m) < p.soles_m]
        if steps_up and len(at_soles_m) >= p.least_points:
            level_m = _middle(at_soles_m)
        elif level_m > p.soles_m or np.mean(np.abs(rises_m - level_m) < p.same_level_m) < p.beneath_share:
            return None
        height_m = level_m + float(floor.height_m(sole_m))
        return height_m * (abs(height_m) > p.floor_m + p.floor_noise_m2 * self.noise)

    def has_seat(self, keypoints_m: Floats, ground: Floor) -> bool:
        """Return whether a body with (26, 3) ``keypoints_m`` rests its hips on a surface above the ``ground``."""
        p, pelvis_m, thighs_m = GROUND, keypoints_m[Joint.PELVIS], keypoints_m[_HIPS] - keypoints_m[_KNEES]
        if (unit(thighs_m) @ ground.up).max() > np.cos(np.radians(p.seated_thigh_deg)):
            return False
        drops_m = (pelvis_m - self.points_m) @ ground.up
        most_m = min(p.most_drop_m, float(ground.height_m(pelvis_m)) - p.lowest_seat_m)
        beneath = (drops_m > p.least_drop_m) & (drops_m < most_m)
        aside_m = pelvis_m - self.points_m[beneath] - drops_m[beneath, None] * ground.up
        aside_m = aside_m[np.linalg.norm(aside_m, axis=1) < p.seat_m]
        return bool(len(aside_m) >= p.least_points and np.linalg.norm(aside_m.mean(0)) < p.seat_centre_m)


class Footing:
    """The level that one track stands on.

    Args:
        height_m: Over the floor, at first.
    """

    def __init__(self, height_m: float = 0.0) -> None:
        self.height_m = height_m
        self._due_s, self._found_m, self._camera_height_m = -np.inf, list[float](), np.nan

    def under(self, floor: Floor) -> Floor:
        """Return the level as a floor. If the room's ``floor`` has been replaced, the track starts from that again."""
        if abs(floor.camera_height_m - self._camera_height_m) > GROUND.soles_m:
            self.height_m = 0.0
        self._camera_height_m = floor.camera_height_m
        return floor.raised(self.height_m)

    def is_due(self, time_s: float) -> bool:
        """Return whether to look for the ground in the frame at ``time_s``."""
        due = time_s >= self._due_s
        self._due_s = time_s + GROUND.check_s if due else self._due_s
        return due

    def learn(self, height_m: float | None, *, steps_up: bool) -> None:
        """Take in the ``height_m`` of a level that was found.

        A higher one counts only if the person ``steps_up``. Someone who lies on a bed has not stepped onto it.
        """
        if height_m is None or (height_m > max(self.height_m, 0) + GROUND.same_level_m and not steps_up):
            self._found_m = []
            return
        self._found_m = [*self._found_m, height_m][-GROUND.votes :]
        if len(self._found_m) == GROUND.votes and max(self._found_m) - min(self._found_m) < GROUND.same_level_m:
            self.height_m = height_m
