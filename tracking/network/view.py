"""The joint network's picture of a person: upright, at a fixed metric scale, whatever the camera and its mounting.

A view is a virtual camera that stands where the real one does and looks at the person. Its own coordinates run from
-1 to 1 across and down the picture; the third is the distance behind the point looked at, in half widths.
"""

from dataclasses import dataclass

import numpy as np

from ...core.arrays import Bools, Floats, Ints
from ...core.camera import Intrinsics
from ...core.jit import kernel

SIZE = 96
CHANNELS = 7
"""Moved, its depth, still, its depth, height above the floor, holes and floor, and relief."""
FLOOR_BAND_M = (-0.15, 0.03)
"""Still readings at these heights are the floor. Lower ones are kept: the floor may be wrong."""
RELIEF_M, RELIEF_REACH = 0.12, 3
"""Relief is how far a reading stands out from those this many pixels around, each counting for at most the first."""
HALF_WIDTH_M = 1.05
"""A tall person fits. Raised hands may not, but the network places joints beyond the edge too."""
OUTSIDE_M = 0.02
"""No sensor reads this near. A smaller depth marks a pixel as outside the frame."""
_BESIDE_M, _FAR_OFF_M = 0.1, 11.0


def blanked_m(depth_m: Floats, subject_m: float) -> Floats:
    """Return readings of other people as depths that a view shows only to hide its subject, or not at all."""
    return np.where(depth_m < subject_m + _BESIDE_M, OUTSIDE_M / 2, _FAR_OFF_M)


@dataclass(frozen=True, eq=False)
class View:
    """A virtual camera, at ``distance_m`` from the point that it looks at."""

    axes: Floats
    """(3, 3) rows: the view's right, down and forward in the camera frame. Left-handed in a mirrored view."""
    distance_m: float
    half_width_m: float = HALF_WIDTH_M

    @staticmethod
    def at(centre_m: Floats, up: Floats, *, mirrored: bool = False, half_width_m: float = HALF_WIDTH_M) -> "View":
        """Look at a camera-frame point, with the direction ``up`` towards the top of the picture."""
        distance_m = float(np.sqrt(centre_m @ centre_m))
        forward = centre_m / distance_m
        down = forward * (up @ forward) - up
        down /= np.sqrt(down @ down) + 1e-12
        (a, b, c), (x, y, z) = down, forward
        right = np.array([b * z - c * y, c * x - a * z, a * y - b * x])
        return View(np.array([-right if mirrored else right, down, forward]), distance_m, half_width_m)

    @property
    def mirrored(self) -> bool:
        return bool(np.linalg.det(self.axes) < 0)

    def from_camera(self, points_m: Floats) -> Floats:
        """Return the view's coordinates of (..., 3) camera-frame points."""
        local = points_m @ self.axes.T
        local[..., :2] *= self.distance_m / np.maximum(local[..., 2:], 0.1)
        local[..., 2] -= self.distance_m
        return np.asarray(local / self.half_width_m)

    def to_camera(self, coordinates: Floats) -> Floats:
        local = coordinates.astype(np.float64) * self.half_width_m
        local[..., 2] += self.distance_m
        local[..., :2] *= local[..., 2:] / self.distance_m
        return np.asarray(local @ self.axes)

    def picture(
        self, depth_m: Floats, moved: Bools, intrinsics: Intrinsics, floor: Floats | None
    ) -> tuple[Floats, Ints]:
        """Return the (96, 96, CHANNELS) network input, and the (96, 96) flat index of each value's pixel.

        ``floor`` is the plane (up, camera height) in the camera frame, or None where it is not known.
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
    rows, columns = depth_m.shape
    behinds = np.full((SIZE + 2 * RELIEF_REACH, SIZE + 2 * RELIEF_REACH), np.nan, np.float32)
    for row in range(SIZE):
        down = (row + 0.5) * 2 / SIZE - 1
        for column in range(SIZE):
            across = (column + 0.5) * 2 / SIZE - 1
            z = across * rays[0, 2] + down * rays[1, 2] + rays[2, 2]
            x = (across * rays[0, 0] + down * rays[1, 0] + rays[2, 0]) / z
            y = (across * rays[0, 1] + down * rays[1, 1] + rays[2, 1]) / z
            u, v = lens[0] * x + lens[2] + 0.5, lens[1] * y + lens[3] + 0.5
            if not (z > 0 and 0 <= u < columns and 0 <= v < rows):
                channels[row, column, 2] = -1.0  # Outside the frame hides a limb, as a thing in front does.
                continue
            depth = depth_m[int(v), int(u)]
            behind = (depth / z - 1) * distance_m / half_width_m
            behinds[row + RELIEF_REACH, column + RELIEF_REACH] = behind
            if np.isnan(depth):
                channels[row, column, 5] = 0.6
            elif behind < -1 or depth < OUTSIDE_M:
                channels[row, column, 2] = -1.0
            elif behind < 1:
                pixels[row, column] = int(v) * columns + int(u)
                height = depth * (x * floor[0] + y * floor[1] + floor[2]) + floor[3]
                is_moved = moved[int(v), int(u)]
                if floor[3] == 0 or is_moved or not FLOOR_BAND_M[0] < height < FLOOR_BAND_M[1]:
                    first, gain = (0, 1.0) if is_moved else (2, 0.6)
                    channels[row, column, first], channels[row, column, first + 1] = gain, 3 * gain * behind
                    channels[row, column, 4] = (
                        0.0 if floor[3] == 0 else gain * max(1.6 - height * HALF_WIDTH_M / half_width_m, 0.1)
                    )
                else:
                    channels[row, column, 5] = -0.6
    _fill_relief(behinds, RELIEF_M / half_width_m, pixels, channels)


@kernel
def _fill_relief(behinds: Floats, most: float, pixels: Ints, channels: Floats) -> None:
    for row in range(SIZE):
        for column in range(SIZE):
            if pixels[row, column] >= 0:
                v, u, total = row + RELIEF_REACH, column + RELIEF_REACH, 0.0
                for other in (
                    behinds[row, u],
                    behinds[v + RELIEF_REACH, u],
                    behinds[v, column],
                    behinds[v, u + RELIEF_REACH],
                ):
                    total += 0.0 if np.isnan(other) else min(max(other - behinds[v, u], -most), most)
                channels[row, column, 6] = total / (2 * most)
