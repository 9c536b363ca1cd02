"""Where the scene is seen from: a level camera that orbits a target."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from ..core.arrays import Floats
from ..core.camera import Intrinsics

View: TypeAlias = Literal["front", "side", "top", "oblique"]

# Turn from the person's front towards their left, and rise above the horizon, in degrees.
_VIEWS_DEG: dict[View, tuple[float, float]] = {"front": (0, 6), "side": (90, 6), "top": (180, 89), "oblique": (50, 16)}
FOCAL_LENGTH = 1.6
"""In picture heights: a vertical field of 35 degrees."""

LIGHT = np.array([0.35, 0.85, 0.4]) / np.linalg.norm([0.35, 0.85, 0.4])
"""(3,) towards the lamp that casts the shadow, in the world."""


@dataclass(frozen=True, eq=False)
class Viewpoint:
    """An eye that looks at a target from a distance. Angles are in radians."""

    target_m: Floats
    """(3,) in the world."""
    yaw: float
    """Of the eye about +Y; at zero it looks from +Z."""
    pitch: float
    """Of the eye above the horizon."""
    distance_m: float

    @cached_property
    def camera_from_world(self) -> Floats:
        """(4, 4), into a camera frame with +X right, +Y down and +Z forward."""
        level = np.cos(self.pitch)
        back = np.array([np.sin(self.yaw) * level, np.sin(self.pitch), np.cos(self.yaw) * level])
        right = np.array([np.cos(self.yaw), 0.0, -np.sin(self.yaw)])
        matrix = np.eye(4)
        matrix[:3, :3] = right, np.cross(right, back), -back
        matrix[:3, 3] = -matrix[:3, :3] @ (self.target_m + back * self.distance_m)
        return matrix

    def framing(self, points_m: Floats, size: tuple[int, int]) -> "Viewpoint":
        """Return the view from this direction in which (n, 3) points fill a picture of (columns, rows)."""
        centre_m = (points_m.min(0) + points_m.max(0)) / 2
        flat_m = transformed(Viewpoint(centre_m, self.yaw, self.pitch, 0).camera_from_world, points_m)
        reach_m = np.abs(flat_m[:, :2]) * (size[1] / size[0], 1) * 2.2 * FOCAL_LENGTH - flat_m[:, 2:]
        return Viewpoint(centre_m, self.yaw, self.pitch, float(reach_m.max()))


def shadow_from_world(height_m: float) -> Floats:
    """Return the (4, 4) transform that drops a point along the light, on to the level plane at a height."""
    matrix = np.eye(4)
    matrix[:3, 1] -= LIGHT / LIGHT[1]
    matrix[:3, 3] = height_m * LIGHT / LIGHT[1]
    return matrix


def lens(columns: int, rows: int) -> Intrinsics:
    """Return the pinhole that every view of the scene uses."""
    return Intrinsics(FOCAL_LENGTH * rows, FOCAL_LENGTH * rows, (columns - 1) / 2, (rows - 1) / 2, columns, rows)


def named_viewpoint(view: View, facing: float, target_m: Floats, distance_m: float) -> Viewpoint:
    """Return a view of (3,) ``target_m`` in the world, for a person who faces the yaw ``facing``, in radians."""
    yaw, pitch = np.radians(_VIEWS_DEG[view])
    return Viewpoint(target_m, facing + yaw, pitch, distance_m)


def transformed(matrix: Floats, points_m: Floats) -> Floats:
    """Apply a (4, 4) rigid transform to (..., 3) points."""
    return np.asarray(points_m @ matrix[:3, :3].T + matrix[:3, 3])
