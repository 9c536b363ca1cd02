"""The eye that keeps a moving person in the picture."""

import math
from typing import Literal, TypeAlias

import numpy as np

from ..body.kinematics import heading
from ..core.arrays import Floats
from .viewpoint import FOCAL_LENGTH, Viewpoint, named_viewpoint

SceneView: TypeAlias = Literal["front", "side", "top", "free"]
SCENE_VIEWS: tuple[SceneView, ...] = ("front", "side", "top", "free")

_PITCH_RANGE = (math.radians(-5), math.radians(89))
_DISTANCE_RANGE_M = (0.5, 25.0)
_LOOKED_AT_M = 0.92
_OBLIQUE, _MOST_ASIDE = math.radians(65), math.radians(45)
_LAG_S = 0.4
_CUT_S = 0.9
"""After a jump in time this long, the eye jumps too."""


def _telling_yaw(of_sensor: float, facing: float) -> float:
    """Return a yaw from which a bend shows, and from which the room, seen only by the sensor, still does."""
    aside = min((math.remainder(facing + side * _OBLIQUE - of_sensor, math.tau) for side in (1, -1)), key=abs)
    return of_sensor + min(max(aside, -_MOST_ASIDE), _MOST_ASIDE)


class FollowCamera:
    """Front, side and top turn with the person. The free view starts beside the sensor, and stays as it is put."""

    def __init__(self, view: SceneView = "free") -> None:
        self.view = view
        self._time_s = -math.inf
        self._person_m, self._facing = np.array([0.0, _LOOKED_AT_M, 0.0]), 0.0
        self.reset()

    def reset(self) -> None:
        """Undo the user's orbit, pan and zoom."""
        self._placed = False
        self._shift_m, self._yaw, self._pitch, self._distance_m = np.zeros(3), 0.0, math.radians(17), 4.3

    def follow(self, time_s: float, rotvecs: Floats, pelvis_m: Floats, world_from_camera: Floats) -> None:
        """Move towards a (24, 3) pose whose (3,) pelvis is in the world; ``world_from_camera`` is the sensor's.

        With nobody there, stay. Before anybody came, look where the sensor does.
        """
        ahead = world_from_camera[:3, 2]
        if not self._placed:
            self._yaw = math.atan2(-ahead[0], -ahead[2])
        if not np.isfinite(pelvis_m).all():
            if self._time_s == -math.inf:
                self._person_m[::2] = (world_from_camera[:3, 3] + 3 * ahead)[::2]
            return
        if not self._placed:
            self._yaw = _telling_yaw(self._yaw, heading(rotvecs))
        passed_s, self._time_s, self._placed = abs(time_s - self._time_s), time_s, True
        share = 1.0 if passed_s > _CUT_S else 1 - math.exp(-passed_s / _LAG_S)
        # The eye sinks only half as far as the pelvis, so that a crouch shows as one.
        self._person_m += share * (
            np.array([pelvis_m[0], (pelvis_m[1] + _LOOKED_AT_M) / 2, pelvis_m[2]]) - self._person_m
        )
        self._facing += share * math.remainder(heading(rotvecs) - self._facing, math.tau)

    @property
    def viewpoint(self) -> Viewpoint:
        """Where the eye is now, in the world."""
        target_m = self._person_m + self._shift_m
        if self.view == "free":
            return Viewpoint(target_m, self._yaw, self._pitch, self._distance_m)
        return named_viewpoint(self.view, self._facing, target_m, self._distance_m)

    def orbit(self, yaw: float, pitch: float) -> None:
        """Turn from the present view by radians, which makes it the free one."""
        now = self.viewpoint
        self.view, self._placed = "free", True
        self._yaw, self._pitch = now.yaw + yaw, float(np.clip(now.pitch + pitch, *_PITCH_RANGE))

    def zoom(self, factor: float) -> None:
        """Come nearer by a factor, within limits."""
        self._distance_m = float(np.clip(self._distance_m / factor, *_DISTANCE_RANGE_M))

    def pan(self, right: float, down: float) -> None:
        """Slide the scene by shares of the picture's height."""
        axes = self.viewpoint.camera_from_world[:2, :3]
        self._shift_m = self._shift_m - np.array([right, down]) @ axes * self._distance_m / FOCAL_LENGTH
