"""What one frame shows at a person's hands: foreground that the body does not explain, and what lies beneath it.

``tracking.temporal.holding`` decides from these features whether a load is held.
"""

import math
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ...core.arrays import Bools, Floats, Ints
from ...core.jit import kernel
from ...core.joints import Joint as J
from ..keypoints import grip_of
from ..network.detection import Detection
from ..scene.floor import Floor
from ..scene.frame import SegmentedFrame
from .capsules import gaps_m


class LoadParameters(NamedTuple):
    """The holding model was fitted to features made with these values, so a change to one needs a new fit."""

    window_m: float = 0.7
    """Readings are examined within this of the grip, across the view. Chosen."""
    at_hand_m: float = 0.3
    """A reading is at the hands within this of the line between them. Chosen."""
    reach_m: float = 0.75
    """A load's readings are within this of that line. Chosen."""
    clear_m: float = 0.07
    """A reading is unexplained only if it is farther than this from the body, plus any blur. Chosen."""
    unexplained_log_odds: float = -2
    """Unexplained foreground is part of the load above these log odds from the network. Chosen."""
    least_log_odds: float = -8.0
    """The least value of ``LoadFeature.SUREST``. Chosen."""
    beneath_m: float = 0.55
    """A support is looked for this far beneath the grip. Chosen."""
    beneath_radius_m2: float = 0.09
    """The square of the radius within which a support is looked for. Chosen."""
    sight_radius_m: float = 0.12
    """A reading is on the line of sight to the grip if it is within this of it. Chosen."""
    in_front_m: float = 0.25
    """A reading on that line hides the grip if it is this far in front. Chosen."""
    beyond_m: float = 0.1
    """A reading on that line is beyond the grip if it is this far behind. Chosen."""
    speck_m2: float = 0.005
    """Areas are counted in this unit before their logarithm is taken. Chosen."""
    high_m: float = 0.8
    """The grip's height is capped here, since higher hands have no load on the floor. Chosen."""
    least_m2: float = 0.02
    """A load is measured only if it shows this area. Chosen."""
    outlier_one_in: int = 30
    """One reading in this many, at each side of the load, is left out of its box. Chosen."""


LOAD = LoadParameters()
HANDS = [J.LEFT_HAND, J.RIGHT_HAND]


class LoadFeature(IntEnum):
    """What tells a load from empty hands. Areas are logarithms, and distances are metres."""

    MARKED = 0
    """The area that the network marks as a load."""
    SUREST = 1
    """The network's highest log odds of a load."""
    MOVED = 2
    """The area of unexplained foreground at the hands."""
    STILL = 3
    """The area of unexplained background at the hands."""
    BETWEEN = 4
    """The area seen between the hands."""
    BEYOND = 5
    """The area seen through the gap between the hands."""
    HIDDEN = 6
    """The area that hides that gap."""
    BENEATH = 7
    """The area beneath the hands on which a load could rest."""
    APART = 8
    """The distance between the hands."""
    AHEAD = 9
    """The level distance from pelvis to grip."""
    HEIGHT = 10
    """The grip's height."""


_MARKED, _SUREST, _MOVED, _STILL, _BETWEEN, _BEYOND, _HIDDEN, _BENEATH, _APART, _AHEAD, _HEIGHT = map(int, LoadFeature)
_AREAS = np.array([_MARKED, _MOVED, _STILL, _BETWEEN, _BEYOND, _HIDDEN, _BENEATH])


@dataclass(frozen=True, eq=False)
class LoadEvidence:
    """What one frame shows at the hands, which may be empty."""

    features: Floats
    """(len(LoadFeature),)."""
    corners_m: Floats | None
    """(2, 3) the least and greatest of the load's readings along ``axes``, from the camera; None if too few show."""
    axes: Floats
    """(3, 3) rows: the person's left, up and forward, in the camera frame."""
    poor_depth: bool = False
    """Whether the depth is smoothed or coarse. The body's own edges can then pass for a load."""


def level_axes(keypoints_m: Floats, up: Floats) -> Floats:
    """Return the (3, 3) left, up and forward of the shoulders in ``keypoints_m``, given the (3,) direction ``up``."""
    (a, b, c), (x, y, z) = (keypoints_m[J.LEFT_SHOULDER] - keypoints_m[J.RIGHT_SHOULDER]).tolist(), up.tolist()
    a, b, c = b * z - c * y, c * x - a * z, a * y - b * x
    length = math.hypot(a, b, c, 1e-6)
    a, b, c = a / length, b / length, c / length
    return np.array([(y * c - z * b, z * a - x * c, x * b - y * a), (x, y, z), (a, b, c)])


def load_evidence(segmented: SegmentedFrame, floor: Floor, detection: Detection, keypoints_m: Floats) -> LoadEvidence:
    """Examine the readings about a person's hands.

    Args:
        segmented: The frame.
        floor: Gives heights.
        detection: Of the person, with the network's marks of a load.
        keypoints_m: (26, 3) of the body that was fitted to that detection.
    """
    hands_m, axes = keypoints_m.take(HANDS, 0), level_axes(keypoints_m, floor.up)
    grip_m, half = grip_of(keypoints_m), len(detection.cell_pixels) / 2
    (across, down, _), reach = detection.view.from_camera(grip_m).tolist(), LOAD.window_m / detection.cell_m2**0.5
    window = [int(max((middle + 1) * half + way, 0)) for middle in (down, across) for way in (-reach, reach)]
    pixels, log_odds = _shown(detection.cell_pixels, detection.mask_log_odds, detection.load_log_odds, *window)
    points_m, features = segmented.points_m(pixels), np.zeros(len(LoadFeature))
    clear, of_load = gaps_m(points_m, keypoints_m) > LOAD.clear_m + detection.blur_m, np.zeros(len(pixels), np.bool_)
    _count(points_m, log_odds, segmented.moved.take(pixels), clear, hands_m, axes, detection.cell_m2, features, of_load)
    features[_AHEAD] = math.hypot(*(axes[::2] @ (grip_m - keypoints_m[J.PELVIS])).tolist())
    features[_HEIGHT] = min(float(floor.height_m(grip_m)), LOAD.high_m)
    poor_depth = bool(segmented.smoothing or segmented.step_per_m)
    if np.count_nonzero(of_load) * detection.cell_m2 < LOAD.least_m2:
        return LoadEvidence(features, None, axes, poor_depth)
    along_m = np.sort(points_m[of_load] @ axes.T, axis=0)
    outliers = len(along_m) // LOAD.outlier_one_in
    return LoadEvidence(features, along_m[[outliers, -1 - outliers]], axes, poor_depth)


@kernel
def _shown(
    cell_pixels: Ints, person: Floats, load: Floats, top: int, bottom: int, left: int, right: int
) -> tuple[Ints, Floats]:
    """Return the (n,) pixels of the cells in a window that have one, and their (n, 2) log odds."""
    pixels, log_odds, count = np.empty(cell_pixels.size, np.int64), np.empty((cell_pixels.size, 2)), 0
    for row in range(top, min(bottom, len(cell_pixels))):
        for column in range(left, min(right, len(cell_pixels))):
            pixels[count] = cell_pixels[row, column]
            log_odds[count, 0], log_odds[count, 1] = person[row, column], load[row, column]
            count += cell_pixels[row, column] >= 0
    return pixels[:count], log_odds[:count]


@kernel
def _count(
    points_m: Floats,
    log_odds: Floats,
    moved: Bools,
    clear: Bools,
    hands_m: Floats,
    axes: Floats,
    cell_m2: float,
    features: Floats,
    of_load: Bools,
) -> None:
    """Fill in the ``features`` that come from where readings lie about the hands, and mark those ``of_load``.

    ``log_odds`` is (n, 2): the network's, that each reading is on the person and that it is on a load.
    """
    (x, y, z), (a, b, c) = hands_m[0], hands_m[1]
    a, b, c, x, y, z = (a - x) / 2, (b - y) / 2, (c - z) / 2, (x + a) / 2, (y + b) / 2, (z + c) / 2
    features[_SUREST], features[_APART], up = LOAD.least_log_odds, 2 * np.sqrt(a * a + b * b + c * c), axes[1]
    for index in range(len(points_m)):
        person, load = log_odds[index, 0], log_odds[index, 1]
        u, v, w = points_m[index, 0] - x, points_m[index, 1] - y, points_m[index, 2] - z
        share = min(max((u * a + v * b + w * c) / (a * a + b * b + c * c + 1e-9), -1.0), 1.0)
        away_m = np.sqrt((u - share * a) ** 2 + (v - share * b) ** 2 + (w - share * c) ** 2)
        rise_m, ray = u * up[0] + v * up[1] + w * up[2], z / points_m[index, 2]
        unexplained = clear[index] and person < 0
        if away_m < LOAD.reach_m:
            features[_MARKED] += 1 / (1 + np.exp(-load))
            features[_SUREST] = max(features[_SUREST], load)
            of_load[index] = load > 0 or (load > LOAD.unexplained_log_odds and unexplained and moved[index])
        if unexplained and away_m < LOAD.at_hand_m:
            features[_MOVED if moved[index] else _STILL] += 1
        aside_m2 = u * u + v * v + w * w - rise_m**2
        if unexplained and load < 0 and -LOAD.beneath_m < rise_m < 0 and aside_m2 < LOAD.beneath_radius_m2:
            features[_BENEATH] += 1
        if (points_m[index, 0] * ray - x) ** 2 + (points_m[index, 1] * ray - y) ** 2 < LOAD.sight_radius_m**2:
            hides = w < -LOAD.in_front_m or (w < 0 and person > 0)
            features[_HIDDEN if hides else _BEYOND if w > LOAD.beyond_m else _BETWEEN] += 1
    for area in _AREAS:
        features[area] = np.log1p(features[area] * cell_m2 / LOAD.speck_m2)
