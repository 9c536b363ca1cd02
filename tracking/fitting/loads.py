"""What one frame shows at a person's hands: foreground that the body does not explain, and what lies beneath it."""

import math
from dataclasses import dataclass

import numpy as np

from ...core.arrays import Bools, Floats
from ...core.jit import kernel
from ...core.joints import Joint as J
from ..network.joint_network import Detection
from ..scene.background import SegmentedFrame
from ..scene.floor import Floor
from ..tracks.ownership import gaps_m

HANDS = [J.LEFT_HAND, J.RIGHT_HAND]
SIGNS = ("marked", "surest", "moved", "still", "between", "beyond", "hidden", "beneath", "apart", "ahead", "height")
"""What tells a load from empty hands. Areas are logarithms, and distances are metres."""
_MARKED, _SUREST, _MOVED, _STILL, _BETWEEN, _BEYOND, _HIDDEN, _BENEATH, _APART, _AHEAD, _HEIGHT = range(len(SIGNS))
_AREAS = np.array([_MARKED, *range(_MOVED, _APART)])
_AT_HAND_M, _CLEAR_M, _SPECK_M2 = 0.3, 0.07, 0.005
"""A load is within the first of the hands, or of the line between them, and beyond the second from the body."""
_ABOUT_M, _LEAST_M2 = 0.7, 0.02
_HIGH_M = 0.8
"""Hands higher than this cannot have a load on the floor, and their height says no more."""


@dataclass(frozen=True, eq=False)
class SeenLoad:
    """There may be none: ``tracking.holding`` decides."""

    signs: Floats
    """(len(SIGNS),)."""
    corners_m: Floats | None
    """(2, 3) the least and greatest of the load's readings along ``axes``, from the camera; None if too few show."""
    axes: Floats
    """(3, 3) rows: the person's left, up and forward, in the camera frame."""


def grip_of(keypoints_m: Floats) -> Floats:
    """Return the (..., 3) point between the hands of (..., 26, 3) keypoints."""
    return np.asarray((keypoints_m[..., J.LEFT_HAND, :] + keypoints_m[..., J.RIGHT_HAND, :]) / 2)


def level_axes(keypoints_m: Floats, up: Floats) -> Floats:
    """Return the (3, 3) left, up and forward of a person's shoulders."""
    (a, b, c), (x, y, z) = keypoints_m[J.LEFT_SHOULDER] - keypoints_m[J.RIGHT_SHOULDER], up
    forward = np.array([b * z - c * y, c * x - a * z, a * y - b * x])
    a, b, c = forward = forward / np.sqrt(forward @ forward + 1e-12)
    return np.array([(y * c - z * b, z * a - x * c, x * b - y * a), up, forward])


def seen_load(segmented: SegmentedFrame, floor: Floor, detection: Detection, keypoints_m: Floats) -> SeenLoad:
    """Look about the hands of a body that was fitted to a detection."""
    hands_m, axes = keypoints_m[HANDS], level_axes(keypoints_m, floor.up)
    grip_m, size = grip_of(keypoints_m), len(detection.cell_pixels)
    (across, down, _), reach = (detection.view.from_camera(grip_m) + 1) * size / 2, _ABOUT_M / detection.cell_m2**0.5
    about = tuple(slice(int(max(middle - reach, 0)), int(max(middle + reach, 0))) for middle in (down, across))
    shown = detection.cell_pixels[about] >= 0
    pixels = detection.cell_pixels[about][shown]
    odds = np.array([detection.mask_odds[about][shown], detection.load_odds[about][shown]], np.float64)
    points_m, signs, of_load = segmented.points_m(pixels), np.zeros(len(SIGNS)), np.zeros(len(pixels), np.bool_)
    clear = gaps_m(points_m, keypoints_m) > _CLEAR_M
    _count(points_m, odds, segmented.moved.ravel()[pixels], clear, hands_m, floor.up, signs, of_load)
    signs[_AREAS] = np.log1p(signs[_AREAS] * (detection.cell_m2 / _SPECK_M2))
    signs[_APART] = math.dist(*hands_m)
    signs[_AHEAD] = math.hypot(*axes[::2] @ (grip_m - keypoints_m[J.PELVIS]))
    signs[_HEIGHT] = min(float(floor.height_m(grip_m)), _HIGH_M)
    if np.count_nonzero(of_load) * detection.cell_m2 < _LEAST_M2:
        return SeenLoad(signs, None, axes)
    along_m = np.sort(points_m[of_load] @ axes.T, axis=0)
    return SeenLoad(signs, along_m[[len(along_m) // 30, -1 - len(along_m) // 30]], axes)


@kernel
def _count(
    points_m: Floats,
    odds: Floats,
    moved: Bools,
    clear: Bools,
    hands_m: Floats,
    up: Floats,
    signs: Floats,
    of_load: Bools,
) -> None:
    """Count readings by where they are from the hands. ``odds`` are the network's, of the person and of a load."""
    (x, y, z), (a, b, c) = hands_m[0], hands_m[1]
    a, b, c, x, y, z = (a - x) / 2, (b - y) / 2, (c - z) / 2, (x + a) / 2, (y + b) / 2, (z + c) / 2
    signs[_SUREST] = -8.0
    for index in range(len(points_m)):
        u, v, w = points_m[index, 0] - x, points_m[index, 1] - y, points_m[index, 2] - z
        share = min(max((u * a + v * b + w * c) / (a * a + b * b + c * c + 1e-9), -1.0), 1.0)
        away_m = np.sqrt((u - share * a) ** 2 + (v - share * b) ** 2 + (w - share * c) ** 2)
        rise_m, ray = u * up[0] + v * up[1] + w * up[2], z / points_m[index, 2]
        unexplained = clear[index] and odds[0, index] < 0
        if away_m < 2.5 * _AT_HAND_M:
            signs[_MARKED] += 1 / (1 + np.exp(-odds[1, index]))
            signs[_SUREST] = max(signs[_SUREST], odds[1, index])
            of_load[index] = odds[1, index] > 0 or (odds[1, index] > -2 and unexplained and moved[index])
        if unexplained and away_m < _AT_HAND_M:
            signs[_MOVED if moved[index] else _STILL] += 1
        if unexplained and odds[1, index] < 0 and -0.55 < rise_m < 0 and u * u + v * v + w * w - rise_m**2 < 0.09:
            signs[_BENEATH] += 1
        if (points_m[index, 0] * ray - x) ** 2 + (points_m[index, 1] * ray - y) ** 2 < 0.12**2:
            signs[_HIDDEN if w < -0.25 or (w < 0 and odds[0, index] > 0) else _BEYOND if w > 0.1 else _BETWEEN] += 1
