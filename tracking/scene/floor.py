"""The floor as a plane in the camera frame. It defines the world frame."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...core.arrays import Floats


@dataclass(frozen=True)
class FloorParameters:
    same_tilt_deg: float = 1.8
    """Two estimates of one floor differ in tilt by less than this. Chosen."""
    same_height_m: float = 0.06
    """Two estimates of one floor differ in the camera's height by less than this. Chosen."""
    unknown_height_m: float = 1.0
    """The camera's height until a floor or a person shows it. Chosen."""


FLOOR = FloorParameters()
UPRIGHT = np.array([0.0, -1.0, 0.0])
"""Up, for a level camera."""


@dataclass(frozen=True, eq=False)
class Floor:
    """A plane in the camera frame, and how well it is known."""

    up: Floats
    """(3,) unit normal in the camera frame."""
    camera_height_m: float
    seen: bool = True
    """False where the floor is not in the depth, and is inferred from the person."""
    up_known: bool = True
    """False where neither an accelerometer nor any level surface shows its direction."""
    guides_network: bool = False
    """Whether the network is given this floor although it is inferred, to tell it how far hidden legs reach."""

    @staticmethod
    def unseen(up: Floats, *, up_known: bool) -> "Floor":
        """Return a floor of unknown height, whose (3,) normal ``up`` is measured if ``up_known`` and else assumed."""
        return Floor(up, FLOOR.unknown_height_m, seen=False, up_known=up_known)

    @cached_property
    def plane(self) -> Floats | None:
        """(4,) the normal and the camera's height, for the network; None if the network is not to be given it."""
        return np.append(self.up, self.camera_height_m) if self.seen or self.guides_network else None

    def withheld(self) -> "Floor":
        """Return a floor with the same direction, whose height the network is not given."""
        return replace(self, seen=False, guides_network=False)

    def raised(self, height_m: float) -> "Floor":
        """Return the level that lies ``height_m`` higher."""
        return replace(self, camera_height_m=self.camera_height_m - height_m) if height_m else self

    def is_like(self, other: "Floor") -> bool:
        """Return whether this and ``other`` could be estimates of one floor."""
        return bool(
            self.up @ other.up > np.cos(np.radians(FLOOR.same_tilt_deg))
            and abs(self.camera_height_m - other.camera_height_m) < FLOOR.same_height_m
            and self.seen == other.seen
        )

    def height_m(self, points_m: Floats) -> Floats:
        """Return the (...) heights above the floor of (..., 3) camera-frame ``points_m``."""
        return np.asarray(points_m @ self.up + self.camera_height_m)

    @cached_property
    def world_from_camera(self) -> Floats:
        """(4, 4). The world's origin is beneath the camera, which looks along -Z."""
        back = self.up * self.up[2] - (0.0, 0.0, 1.0)
        back = back if back.any() else -UPRIGHT  # A camera that looks straight down has its top ahead.
        back = back / np.linalg.norm(back)
        transform = np.eye(4)
        transform[:3, :3], transform[1, 3] = (np.cross(self.up, back), self.up, back), self.camera_height_m
        return transform

    def to_world(self, points_m: Floats) -> Floats:
        """Return (..., 3) camera-frame ``points_m`` in the world frame."""
        turn, shift_m = self._turn_and_shift
        return np.asarray(points_m @ turn + shift_m)

    @cached_property
    def _turn_and_shift(self) -> tuple[Floats, Floats]:
        return self.world_from_camera[:3, :3].T.copy(), self.world_from_camera[:3, 3].copy()
