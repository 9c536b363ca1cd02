"""The joint network's picture of a person: upright, at a fixed metric scale, whatever the camera and its mounting.

A view is a virtual camera that stands where the real one does and looks at the person. Its own coordinates run from
-1 to 1 across and down the picture; the third is the distance behind the point looked at, in half widths.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...core.arrays import Bools, Floats, Ints
from ...core.camera import Intrinsics
from ...core.jit import inner_kernel, kernel

SIZE = 96
CHANNELS = 7
_MOVED, _MOVED_DEPTH, _STILL, _STILL_DEPTH, _HEIGHT, _HOLES_AND_FLOOR, _RELIEF = range(CHANNELS)
_TICKS = (np.arange(SIZE, dtype=np.float32) + 0.5) * 2 / SIZE - 1


class ViewParameters(NamedTuple):
    """The network was trained with these values, so a change to one needs new weights."""

    half_width_m: float = 1.05
    """Half the side of a view. Chosen so that a tall person fits; the network also places joints beyond the edge."""
    floor_bottom_m: float = -0.15
    """Background readings from this height up are the floor. Lower ones show, since the floor may be wrong. Chosen."""
    floor_top_m: float = 0.03
    """Background readings up to this height are the floor. Chosen."""
    relief_reach_px: int = 3
    """Relief is how far a reading stands out from the readings this many pixels to each side. Chosen."""
    relief_m: float = 0.12
    """Each of those four neighbours counts for at most this. Chosen."""
    still_gain: float = 0.6
    """The strength of background readings, where foreground has 1. Chosen."""
    depth_gain: float = 3
    """The strength of depth, for each half width. Chosen."""
    hole_gain: float = 0.6
    """A hole has this value in its channel, and the floor has its negative. Chosen."""
    top_height_m: float = 1.6
    """The height channel has how far a reading is below this. Chosen."""
    least_below_top_m: float = 0.1
    """The least value of that channel, so that zero can mean an unknown floor. Chosen."""
    outside_m: float = 0.02
    """A depth smaller than this marks a pixel as outside the frame. Chosen nearer than any sensor reads."""
    beside_m: float = 0.1
    """Another person hides the subject if they are less than this behind the subject's centre. Chosen."""
    far_off_m: float = 11.0
    """Readings of people behind the subject are moved to this depth. Chosen beyond any view."""


VIEW = ViewParameters()


def blanked_m(depth_m: Floats, subject_m: float) -> Floats:
    """Return depths that take other people out of a view.

    Those in front of the subject look like the frame's edge, which hides limbs. Those behind do not show.

    Args:
        depth_m: Readings of the other people.
        subject_m: The depth of the subject's centre.
    """
    return np.where(depth_m < subject_m + VIEW.beside_m, VIEW.outside_m / 2, VIEW.far_off_m)


@dataclass(frozen=True, eq=False)
class View:
    """A virtual camera, at ``distance_m`` from the point that it looks at."""

    axes: Floats
    """(3, 3) rows: the view's right, down and forward in the camera frame. Left-handed in a mirrored view."""
    distance_m: float
    half_width_m: float = VIEW.half_width_m

    @staticmethod
    def at(centre_m: Floats, up: Floats, *, mirrored: bool = False, half_width_m: float = VIEW.half_width_m) -> "View":
        """Return the view of a point.

        Args:
            centre_m: (3,) camera-frame point at the middle of the view.
            up: (3,) camera-frame direction that is to point to the top of the view.
            mirrored: Whether the view is flipped from left to right.
            half_width_m: Half the side of the view, at that point.
        """
        (x, y, z), (a, b, c) = centre_m.tolist(), up.tolist()  # Python's floats are faster than arrays this small.
        distance_m = math.hypot(x, y, z) or math.nan
        x, y, z = x / distance_m, y / distance_m, z / distance_m
        along = a * x + b * y + c * z
        a, b, c = x * along - a, y * along - b, z * along - c
        length, hand = math.hypot(a, b, c) + 1e-12, -1 if mirrored else 1
        a, b, c = a / length, b / length, c / length
        right = hand * (b * z - c * y), hand * (c * x - a * z), hand * (a * y - b * x)
        return View(np.array([right, (a, b, c), (x, y, z)]), distance_m, half_width_m)

    @property
    def mirrored(self) -> bool:
        """Whether the view is flipped from left to right."""
        return bool(np.linalg.det(self.axes) < 0)

    def from_camera(self, points_m: Floats) -> Floats:
        """Return the view's coordinates of (..., 3) camera-frame ``points_m``."""
        local = points_m @ self.axes.T
        local[..., :2] *= self.distance_m / np.maximum(local[..., 2:], 0.1)
        local[..., 2] -= self.distance_m
        return np.asarray(local / self.half_width_m)

    def to_camera(self, coordinates: Floats) -> Floats:
        """Return the camera-frame points of the view's (..., 3) ``coordinates``."""
        local = coordinates.astype(np.float64) * self.half_width_m
        local[..., 2] += self.distance_m
        local[..., :2] *= local[..., 2:] / self.distance_m
        return np.asarray(local @ self.axes)

    def picture(
        self, depth_m: Floats, moved: Bools, intrinsics: Intrinsics, floor: Floats | None
    ) -> tuple[Floats, Ints]:
        """Return the (96, 96, CHANNELS) network input, and the (96, 96) flat index of each value's pixel (or -1).

        Args:
            depth_m: (rows, columns) float32.
            moved: (rows, columns) the foreground.
            intrinsics: Of those images.
            floor: (4,) the floor's normal and the camera's height; None if the network is not given it.
        """
        rays = self.axes * np.array([[self.half_width_m], [self.half_width_m], [self.distance_m]])
        channels, pixels = np.zeros((SIZE, SIZE, CHANNELS), np.float32), np.full((SIZE, SIZE), -1, np.int32)
        plane = np.zeros(4) if floor is None else floor
        _sample(depth_m, moved, intrinsics.pinhole, rays, plane, self.distance_m, self.half_width_m, channels, pixels)
        return channels, pixels


@kernel
def _sample(
    depth_m: Floats,
    moved: Bools,
    lens: Floats,
    rays: Floats,
    floor: Floats,
    distance_m: float,
    half_width_m: float,
    channels: Floats,
    pixels: Ints,
) -> None:
    (rows, columns), reach = depth_m.shape, VIEW.relief_reach_px
    behinds = np.full((SIZE + 2 * reach, SIZE + 2 * reach), np.nan, np.float32)
    f32, flat_m, flat_moved = np.float32, depth_m.ravel(), moved.ravel()
    places, behind_gains, height_gains = np.empty(SIZE, np.int32), np.empty(SIZE, f32), np.empty(SIZE, f32)
    (fx, fy, cx, cy), away = (
        (f32(lens[0]), f32(lens[1]), f32(lens[2] + 0.5), f32(lens[3] + 0.5)),
        f32(distance_m / half_width_m),
    )
    for row in range(SIZE):
        down = (row + 0.5) * 2 / SIZE - 1
        x0, y0, z0 = (
            f32(down * rays[1, 0] + rays[2, 0]),
            f32(down * rays[1, 1] + rays[2, 1]),
            f32(down * rays[1, 2] + rays[2, 2]),
        )
        dx, dy, dz, a, b, c = (
            f32(rays[0, 0]),
            f32(rays[0, 1]),
            f32(rays[0, 2]),
            f32(floor[0]),
            f32(floor[1]),
            f32(floor[2]),
        )
        for column in range(SIZE):  # This loop has no branch, so that it is vectorised.
            across = _TICKS[column]
            inverse = f32(1) / (z0 + across * dz)
            x, y = (x0 + across * dx) * inverse, (y0 + across * dy) * inverse
            u, v = fx * x + cx, fy * y + cy
            inside = (inverse > 0) & (u >= 0) & (u < f32(columns)) & (v >= 0) & (v < f32(rows))
            places[column] = np.int32(v) * np.int32(columns) + np.int32(u) if inside else np.int32(-1)
            behind_gains[column], height_gains[column] = inverse * away, x * a + y * b + c
        for column in range(SIZE):
            if places[column] < 0:
                channels[row, column, _STILL] = -1.0  # Outside the frame hides a limb, as a thing in front does.
                continue
            depth = flat_m[np.uint32(places[column])]
            behind = behinds[row + reach, column + reach] = depth * behind_gains[column] - away
            if np.isnan(depth):
                channels[row, column, _HOLES_AND_FLOOR] = VIEW.hole_gain
            elif behind < -1 or depth < VIEW.outside_m:
                channels[row, column, _STILL] = -1.0
            elif behind < 1:
                pixels[row, column] = places[column]
                height = depth * height_gains[column] + floor[3]
                is_moved = flat_moved[np.uint32(places[column])]
                if floor[3] == 0 or is_moved or not VIEW.floor_bottom_m < height < VIEW.floor_top_m:
                    gain = 1.0 if is_moved else VIEW.still_gain
                    channels[row, column, _MOVED if is_moved else _STILL] = gain
                    channels[row, column, _MOVED_DEPTH if is_moved else _STILL_DEPTH] = VIEW.depth_gain * gain * behind
                    below_top_m = VIEW.top_height_m - height * VIEW.half_width_m / half_width_m
                    if floor[3] != 0:
                        channels[row, column, _HEIGHT] = gain * max(below_top_m, VIEW.least_below_top_m)
                else:
                    channels[row, column, _HOLES_AND_FLOOR] = -VIEW.hole_gain
    _fill_relief(behinds, np.float32(VIEW.relief_m / half_width_m), pixels, channels)


@inner_kernel
def _fill_relief(behinds: Floats, most: np.float32, pixels: Ints, channels: Floats) -> None:
    reach = VIEW.relief_reach_px
    for row in range(SIZE):
        for column in range(SIZE):
            if pixels[row, column] >= 0:
                v, u = row + reach, column + reach
                here = behinds[v, u]
                total = _within(behinds[row, u] - here, most) + _within(behinds[v + reach, u] - here, most)
                total += _within(behinds[v, column] - here, most) + _within(behinds[v, u + reach] - here, most)
                channels[row, column, _RELIEF] = total / (most + most)


@inner_kernel
def _within(value: np.float32, most: np.float32) -> np.float32:
    return np.float32(0) if np.isnan(value) else min(max(value, -most), most)
