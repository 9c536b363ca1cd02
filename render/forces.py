"""The forces on the hands as arrows, and a ring round the joint that limits an action."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..body.aiming import unit
from ..core.arrays import Bytes, Floats
from ..core.camera import Intrinsics
from . import colours as palette
from .viewpoint import transformed

_ARROW_M, _AT_N = 0.3, 100.0
"""An arrow has this length at this force. It grows with the square root, so that small and large forces both show."""
_RING_M, _HEAD_M = 0.1, 0.06
_ALONG = np.linspace(0, 1, 60)[:, None]


@dataclass(frozen=True, eq=False)
class ForceMarks:
    """In the world."""

    hands_m: Floats
    """(n, 3) the hands that have a force on them."""
    forces_n: Floats
    """(n, 3)."""
    limiting_m: Floats | None
    """(3,) the joint."""

    @property
    def tips_m(self) -> Floats:
        """(n, 3) where the arrows end."""
        sizes = np.sqrt(np.linalg.norm(self.forces_n, axis=1, keepdims=True) / _AT_N)
        return np.asarray(self.hands_m + _ARROW_M * sizes.clip(max=2) * unit(self.forces_n))


def force_points(marks: ForceMarks | None) -> Floats:
    """Return rows of world XYZ and RGB, for a scene."""
    if marks is None:
        return np.empty((0, 6), np.float32)
    lines = []
    for hand_m, tip_m in zip(marks.hands_m, marks.tips_m, strict=True):
        way = unit(tip_m - hand_m)
        across = np.linalg.svd(way[None])[2][1:]
        barbs_m = tip_m - _HEAD_M * (way + 0.5 * np.concatenate([across, -across]))
        lines += [start_m + _ALONG * (tip_m - start_m) for start_m in (hand_m, *barbs_m)]
    if marks.limiting_m is not None:
        turn = np.linspace(0, 2 * np.pi, 160)
        circle_m = 1.6 * _RING_M * np.column_stack([np.cos(turn), np.sin(turn), 0 * turn])
        lines += [marks.limiting_m + np.roll(circle_m, axis, 1) for axis in range(3)]
    places_m = np.concatenate([np.empty((0, 3)), *lines])
    return np.hstack([places_m, np.broadcast_to(palette.FORCE, places_m.shape)], dtype=np.float32)


def draw_forces(picture: Bytes, intrinsics: Intrinsics, camera_from_world: Floats, marks: ForceMarks) -> None:
    """Draw over a picture, with a white edge so that the marks show on any colour."""

    def pixels(world_m: Floats) -> list[list[int]]:
        return list(intrinsics.project(transformed(camera_from_world, world_m)).round().astype(int).tolist())

    width = max(2, round(intrinsics.rows / 130))
    for ink, thickness in (((255, 255, 255), width + 4), ((255 * palette.FORCE).tolist(), width)):
        for start, tip in zip(pixels(marks.hands_m), pixels(marks.tips_m), strict=True):
            cv2.arrowedLine(picture, start, tip, ink, thickness, cv2.LINE_AA, tipLength=0.25)
        if marks.limiting_m is not None:
            radius = intrinsics.fy * _RING_M / transformed(camera_from_world, marks.limiting_m[None])[0, 2]
            cv2.circle(picture, pixels(marks.limiting_m[None])[0], round(radius), ink, thickness, cv2.LINE_AA)
