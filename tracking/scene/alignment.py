"""The pose of one depth image against another, by point-to-plane ICP; and drawing one as the other.

A pose is the (4, 4) transform from the reference camera's frame to the current camera's.
"""

from collections.abc import Sequence
from copy import copy
from typing import NamedTuple

import cv2
import numpy as np

from ...core.arrays import Floats
from ...core.camera import Intrinsics
from ...core.jit import kernel


class AlignmentParameters(NamedTuple):
    points: int = 1200
    """The reference is thinned to about this many points. Chosen."""
    least_points: int = 120
    """With fewer matched points than this, no pose is found. Chosen."""
    crease_per_m: float = 0.03
    """Where inverse depth bends by more than this between neighbouring points, there is no plane. Chosen."""
    person_m: float = 1.1
    """Points within this of a person's centre are left out. Chosen."""
    deviation_m: float = 0.003
    """A point's distance from its plane errs by this at the camera. Chosen."""
    deviation_per_m: float = 0.001
    """And by this noise of inverse depth, which is a Kinect's. Both are scaled to fit the sensor. Chosen."""
    outlier_deviations: float = 4.0
    """A point that is further from its plane has no weight, and the greatest loss. Chosen."""
    steps: int = 4
    """Of Gauss-Newton, at the final scale. Chosen."""
    stays_m: float = 0.008
    """Where the room shows no shift, as along a bare wall, the camera is held to its place this firmly. Chosen."""
    stays_rad: float = 0.01
    """A step that turns it by more than this is damped. Chosen."""
    crack_share: float = 0.04
    """Two neighbours are of one surface if their depths differ by less than this share. Chosen."""


ALIGNMENT = AlignmentParameters()


class Aligned(NamedTuple):
    """A pose, and how well it fits."""

    pose: Floats
    scale: float
    """Of the points' distances from their planes, in deviations of a Kinect. Infinite if too few points match."""


class Landmarks:
    """Points on the smooth surfaces of a depth image, with their normals.

    Args:
        depth_m: (rows, columns); NaN where there is no reading.
        intrinsics: Of that image, and of those that are aligned to it.
    """

    def __init__(self, depth_m: Floats, intrinsics: Intrinsics) -> None:
        step = max(round((depth_m.size / ALIGNMENT.points) ** 0.5), 2)
        # Normals come from a blurred image, since noise would otherwise tip them.
        blurred = cv2.blur(np.nan_to_num(1 / depth_m), (5, 5))[::step, ::step]
        read = cv2.blur(np.isfinite(depth_m).astype(np.float32), (5, 5))[::step, ::step]
        inverse = np.where(read > 0.7, blurred / np.maximum(read, 0.7), np.nan)
        grid_m = intrinsics.every(step).unproject(1 / inverse).astype(np.float64)
        normals = np.cross(grid_m[2:, 1:-1] - grid_m[:-2, 1:-1], grid_m[1:-1, 2:] - grid_m[1:-1, :-2])
        middle = 2 * inverse[1:-1, 1:-1]
        bend = abs(inverse[2:, 1:-1] + inverse[:-2, 1:-1] - middle) + abs(
            inverse[1:-1, 2:] + inverse[1:-1, :-2] - middle
        )
        flat = bend < ALIGNMENT.crease_per_m
        normals = normals[flat] / np.linalg.norm(normals[flat], axis=1, keepdims=True)
        self._points, self._lens = np.hstack([grid_m[1:-1, 1:-1][flat], normals]), intrinsics.pinhole

    def without(self, people_m: Sequence[Floats]) -> "Landmarks":
        """Return those that are not near the (3,) centres ``people_m``."""
        kept = copy(self)
        for centre_m in people_m:
            kept._points = kept._points[np.linalg.norm(kept._points[:, :3] - centre_m, axis=1) > ALIGNMENT.person_m]
        return kept

    def loss(self, depth_m: Floats, pose: Floats, scale: float) -> float:
        """Return how badly the image ``depth_m`` fits at a ``pose``, from 0 to 1, if the noise has a ``scale``."""
        return _loss(self._points, depth_m, self._lens, pose, scale)

    def align(self, depth_m: Floats, pose: Floats, widest_scale: float) -> Aligned:
        """Improve the ``pose`` of the image ``depth_m``. ``widest_scale`` sets how far off the first guess may be."""
        better = pose.copy()
        return Aligned(better, _align(self._points, depth_m, self._lens, better, widest_scale))


def redrawn_m(depth_m: Floats, intrinsics: Intrinsics, pose: Floats) -> Floats:
    """Return the float32 image ``depth_m``, taken with ``intrinsics`` at a ``pose``, as the reference camera saw it.

    What that camera could not see is NaN.
    """
    drawn_m = np.full(depth_m.shape, np.inf, np.float32)
    _splat(depth_m, intrinsics.pinhole, np.linalg.inv(pose), drawn_m)
    mended_m = drawn_m.copy()
    _fill_cracks(drawn_m, mended_m)
    return mended_m


def size_of(pose: Floats) -> tuple[float, float]:
    """Return the turn of a ``pose`` in degrees, and its shift in metres."""
    cosine = min((pose[0, 0] + pose[1, 1] + pose[2, 2] - 1) / 2, 1.0)
    return float(np.degrees(np.arccos(max(cosine, -1.0)))), float(np.linalg.norm(pose[:3, 3]))


@kernel
def _residuals(points: Floats, depth_m: Floats, lens: Floats, pose: Floats, rows: Floats) -> int:
    """Write for each matched point its 6 slopes and its distance from its plane, in deviations. Return the count."""
    count = 0
    for at in range(len(points)):
        px, py, pz, ux, uy, uz = (
            points[at, 0],
            points[at, 1],
            points[at, 2],
            points[at, 3],
            points[at, 4],
            points[at, 5],
        )
        z = pose[2, 0] * px + pose[2, 1] * py + pose[2, 2] * pz + pose[2, 3]
        x = pose[0, 0] * px + pose[0, 1] * py + pose[0, 2] * pz + pose[0, 3]
        y = pose[1, 0] * px + pose[1, 1] * py + pose[1, 2] * pz + pose[1, 3]
        u, v = lens[0] * x / z + lens[2] + 0.5, lens[1] * y / z + lens[3] + 0.5
        if not (z > 0 and 0 <= u < depth_m.shape[1] and 0 <= v < depth_m.shape[0]):
            continue
        sz = float(depth_m[int(v), int(u)])
        if not sz > 0:
            continue
        sx, sy = (int(u) - lens[2]) / lens[0] * sz, (int(v) - lens[3]) / lens[1] * sz
        nx = pose[0, 0] * ux + pose[0, 1] * uy + pose[0, 2] * uz
        ny = pose[1, 0] * ux + pose[1, 1] * uy + pose[1, 2] * uz
        nz = pose[2, 0] * ux + pose[2, 1] * uy + pose[2, 2] * uz
        weight = 1 / (ALIGNMENT.deviation_m + ALIGNMENT.deviation_per_m * z * abs(nx * x + ny * y + nz * z))
        rows[count, 0], rows[count, 1] = weight * (sy * nz - sz * ny), weight * (sz * nx - sx * nz)
        rows[count, 2] = weight * (sx * ny - sy * nx)
        rows[count, 3], rows[count, 4], rows[count, 5] = weight * nx, weight * ny, weight * nz
        rows[count, 6] = weight * (nx * (sx - x) + ny * (sy - y) + nz * (sz - z))
        count += 1
    return count


@kernel
def _loss(points: Floats, depth_m: Floats, lens: Floats, pose: Floats, scale: float) -> float:
    rows, total = np.empty((len(points), 7)), 0.0
    count = _residuals(points, depth_m, lens, pose, rows)
    for at in range(count):
        total += min((rows[at, 6] / (ALIGNMENT.outlier_deviations * scale)) ** 2, 1.0)
    return total / count if count >= ALIGNMENT.least_points else 1.0


@kernel
def _align(points: Floats, depth_m: Floats, lens: Floats, pose: Floats, scale: float) -> float:
    """Tukey's biweight, whose scale is halved at each step until it is that of the residuals."""
    rows, system, settled, own = np.empty((len(points), 7)), np.empty((6, 7)), 0, np.inf
    while settled < ALIGNMENT.steps:
        count = _residuals(points, depth_m, lens, pose, rows)
        if count < ALIGNMENT.least_points:
            return np.inf
        own = _spread(rows, count)
        settled += scale <= 2 * own
        scale = max(scale / 2, own)
        system[:] = 0
        for at in range(count):
            weight = max(1 - (rows[at, 6] / (ALIGNMENT.outlier_deviations * scale)) ** 2, 0.0) ** 2
            for one in range(6):
                for other in range(7):
                    system[one, other] += weight * rows[at, one] * rows[at, other]
        for one in range(6):
            system[one, one] += (own / (ALIGNMENT.stays_rad if one < 3 else ALIGNMENT.stays_m)) ** 2
        for axis in range(3):
            system[3 + axis, 6] -= (own / ALIGNMENT.stays_m) ** 2 * pose[axis, 3]
        for pivot in range(6):
            for one in range(6):
                factor = (one != pivot) * system[one, pivot] / system[pivot, pivot]
                for other in range(7):
                    system[one, other] -= factor * system[pivot, other]
        _move(pose, system)
    return own


@kernel
def _spread(rows: Floats, count: int) -> float:
    """Return the residuals' standard deviation, from their median size. It is never under half a Kinect's."""
    low, high = 0.33, 300.0
    for _ in range(10):
        middle, within = (low * high) ** 0.5, 0
        for at in range(count):
            within += abs(rows[at, 6]) < middle
        low, high = (low, middle) if 2 * within > count else (middle, high)
    return 1.48 * high


@kernel
def _move(pose: Floats, system: Floats) -> None:
    """Turn the pose about each axis in turn, and shift it, by the solution of a diagonal system."""
    for axis in range(3):
        angle, one, other = system[axis, 6] / system[axis, axis], (axis + 1) % 3, (axis + 2) % 3
        for column in range(4):
            a, b = pose[one, column], pose[other, column]
            pose[one, column] = np.cos(angle) * a - np.sin(angle) * b
            pose[other, column] = np.sin(angle) * a + np.cos(angle) * b
    for axis in range(3):
        pose[axis, 3] += system[3 + axis, 6] / system[3 + axis, 3 + axis]


@kernel
def _splat(depth_m: Floats, lens: Floats, back: Floats, drawn_m: Floats) -> None:
    rows, columns = depth_m.shape
    for row in range(rows):
        down = (row - lens[3]) / lens[1]
        for column in range(columns):
            depth, across = depth_m[row, column], (column - lens[2]) / lens[0]
            z = depth * (back[2, 0] * across + back[2, 1] * down + back[2, 2]) + back[2, 3]
            if z > 0:
                u = lens[0] * (depth * (back[0, 0] * across + back[0, 1] * down + back[0, 2]) + back[0, 3]) / z
                v = lens[1] * (depth * (back[1, 0] * across + back[1, 1] * down + back[1, 2]) + back[1, 3]) / z
                u, v = u + lens[2] + 0.5, v + lens[3] + 0.5
                if 0 <= u < columns and 0 <= v < rows:
                    drawn_m[int(v), int(u)] = min(drawn_m[int(v), int(u)], z)


@kernel
def _fill_cracks(drawn_m: Floats, mended_m: Floats) -> None:
    """A pixel that nothing fell on, or only something behind, takes the surface of two opposite neighbours."""
    rows, columns = drawn_m.shape
    for row in range(rows):
        for column in range(columns):
            own = drawn_m[row, column]
            if 0 < row < rows - 1 and 0 < column < columns - 1:
                for down, across in ((0, 1), (1, 0), (1, 1)):
                    one, other = drawn_m[row - down, column - across], drawn_m[row + down, column + across]
                    within_m = ALIGNMENT.crack_share * min(one, other)
                    if abs(one - other) < within_m and own > one + 2 * within_m:
                        own = (one + other) / 2
                if own == np.inf:
                    own = min(drawn_m[row, column - 1], drawn_m[row - 1, column])
            mended_m[row, column] = own if own < np.inf else np.nan
