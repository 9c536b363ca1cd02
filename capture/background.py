"""The room without the person: at each pixel, the farthest surface that has lasted.

People only ever stand in front of the room, so no empty lead-in is needed: what they hid is learned as they leave it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ..core.arrays import Bools, Floats, Ints
from ..core.camera import DepthFrame, Intrinsics
from ..core.jit import kernel

MARGIN_M, MARGIN_PER_M = 0.045, 0.006
"""A reading differs from the room by more than the first plus the second times its square: some 3 sigma of a Kinect."""
FARTHEST_M = 12.0
_REVEALED_S = 0.09
"""A farther reading that lasts this long is the room, and not a stray."""
_SETTLED_S = 10.0
"""A nearer one that lasts this long, away from the person, is furniture that was moved."""
_FLICKER_S = 0.7
"""Where the room gave no reading, readings that add up to this long are a dark or distant surface."""
_GONE_S = 3.0
"""With no reading for this long, nothing is there any more."""
_LEAST_FOCAL = 200
"""Pixels are skipped down to about this focal length, where one still spans only 2 cm at 4 m."""


@dataclass(frozen=True, eq=False)
class Scene:
    """One frame at the working resolution."""

    depth_m: Floats
    """(rows, columns) float32; NaN where the sensor saw nothing."""
    moved: Bools
    """(rows, columns) what stands in front of the room."""
    intrinsics: Intrinsics

    def points_m(self, pixels: Ints) -> Floats:
        """Return the (n, 3) camera-frame points of (n,) flat pixel indices."""
        lens, depth_m = self.intrinsics, self.depth_m.ravel()[pixels]
        rows, columns = np.divmod(pixels, lens.columns)
        return np.stack([(columns - lens.cx) / lens.fx * depth_m, (rows - lens.cy) / lens.fy * depth_m, depth_m], -1)


def working_step(intrinsics: Intrinsics) -> int:
    return max(int(intrinsics.fx / _LEAST_FOCAL), 1)


def working_depth_m(frame: DepthFrame, step: int) -> Floats:
    image = frame.depth[::step, ::step].astype(np.float32, order="C")
    _to_metres(image.ravel(), np.float32(frame.depth_unit_m))
    return image


def margin_m(depth_m: Floats) -> Floats:
    return MARGIN_M + MARGIN_PER_M * depth_m * depth_m


def lasting_background_m(samples_m: Sequence[Floats]) -> Floats:
    """Return the room of (rows, columns) frames from all over a recording; +inf where nothing is there."""
    ordered_m = np.sort(samples_m, axis=0)  # NaN sorts last.
    readings = np.isfinite(ordered_m).sum(0)
    far_m = np.take_along_axis(ordered_m, ((readings - 1).clip(0) * 0.95).astype(int)[None], 0)[0]
    return np.where(readings > 0.3 * len(samples_m), far_m, np.float32(np.inf))


class Background:
    def __init__(self, first_m: Floats, intrinsics: Intrinsics) -> None:
        self.far_m = np.nan_to_num(first_m, nan=np.inf, posinf=np.inf).astype(np.float32, order="C")
        self._intrinsics = intrinsics
        self._timers_s = np.zeros((3, *first_m.shape), np.float32)

    def subtract(self, depth_m: Floats, elapsed_s: float, person_m: Floats | None) -> Scene:
        """Learn from a frame, but nothing nearer within reach of the person's (3,) camera-frame centre."""
        kept = np.zeros(4)
        if person_m is not None:
            reach = 1.3 * self._intrinsics.fx / max(person_m[2], 0.5)
            kept[:] = *self._intrinsics.project(person_m), reach, person_m[2] + 1.3
        moved = np.empty(depth_m.shape, np.bool_)
        # Edges wander by a pixel from frame to frame, so the nearest of the neighbours is what must be passed.
        nearest_m = np.asarray(cv2.erode(self.far_m, np.ones((3, 3), np.uint8)), np.float32)
        _update(depth_m, nearest_m, self.far_m, self._timers_s, min(elapsed_s, 0.05), kept, moved)
        return Scene(depth_m, moved, self._intrinsics)


@kernel
def _to_metres(values: Floats, unit_m: np.float32) -> None:
    for index in range(len(values)):
        depth = values[index] * unit_m
        values[index] = depth if 0 < depth < FARTHEST_M else np.float32(np.nan)


@kernel
def _update(
    depth_m: Floats, nearest_m: Floats, far_m: Floats, timers_s: Floats, elapsed_s: float, kept: Floats, moved: Bools
) -> None:
    """``timers_s`` are how long each pixel has read nearer, farther and nothing."""
    for row in range(depth_m.shape[0]):
        for column in range(depth_m.shape[1]):
            z, far = depth_m[row, column], far_m[row, column]
            margin = MARGIN_M + MARGIN_PER_M * z * z
            moved[row, column] = z < nearest_m[row, column] - margin
            if abs(z - far) <= margin:
                far_m[row, column] = far + 0.03 * (z - far)
                timers_s[0, row, column] = timers_s[1, row, column] = timers_s[2, row, column] = 0
                continue
            if z < far:
                if abs(column - kept[0]) < kept[2] and abs(row - kept[1]) < kept[2] and z < kept[3]:
                    continue
                timer, limit_s = 0, _SETTLED_S if far < np.inf else _FLICKER_S
            elif z > far:
                timer, limit_s = 1, _REVEALED_S
            else:
                timer, limit_s, z = 2, _GONE_S, np.float32(np.inf)
            timers_s[timer, row, column] += elapsed_s
            if timers_s[timer, row, column] > limit_s:
                far_m[row, column] = z
                timers_s[0, row, column] = timers_s[1, row, column] = timers_s[2, row, column] = 0
