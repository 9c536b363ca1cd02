"""The depth's last word: the fitted body is drawn into the camera, and compared with the readings limb by limb."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.jit import kernel
from ...core.joints import JOINT_COUNT
from ..keypoints import PART_COUNT, PARTS
from ..scene.background import SegmentedFrame
from .skin_samples import Skin

_MATCH_M, _LEAST_NOISE, _DEVIATIONS = 0.06, 0.003, 2.5
"""A reading is the body's within the first, plus its square times the second or that many deviations of the noise."""
_ASIDE_M = 0.025
"""Clothes and ragged edges put an outline this far from where it is drawn."""
_CELL_M, _CELLS = 0.05, 64
"""The body is drawn on a grid that is a little coarser than its samples, so that it has no gaps."""
_OWN_M = 0.07
"""Skin this far behind another part is hidden by it."""
_OF_PART = np.eye(PART_COUNT)[PARTS]


class Visibility(IntEnum):
    """What the camera has to say of a piece of skin that faces it."""

    EXPLAINED = 0
    """There is a reading where it is."""
    FLOATING = 1
    """The camera saw through it to something farther, so it cannot be there."""
    HIDDEN = 2
    """Something nearer hides it, or it is outside the picture."""
    BLANK = 3
    """There is no reading."""
    BEHIND_BODY = 4


_EXPLAINED, _FLOATING, _HIDDEN, _BLANK, _BEHIND_BODY = map(int, Visibility)


@dataclass(frozen=True, eq=False)
class Comparison:
    """Areas are as the camera sees them."""

    about_joints_m2: Floats
    """(len(Visibility), 24) of the skin about each joint."""
    parts_m2: Floats
    """(14,) of the skin of each part that faces the camera."""

    def total_m2(self, visibility: Visibility) -> float:
        return float(self.about_joints_m2[visibility].sum())


def compare(skin: Skin, segmented: SegmentedFrame) -> Comparison:
    """Hold a posed body's skin against a frame's readings."""
    lens, visibilities = segmented.intrinsics, np.empty(len(skin.bones), np.int64)
    noise = max(_LEAST_NOISE, _DEVIATIONS * segmented.noise)
    _compare(skin.samples, PARTS[skin.bones], segmented.depth_m, lens.pinhole, noise, visibilities)
    about_m2 = np.bincount(visibilities * JOINT_COUNT + skin.joints, skin.shown_m2, len(Visibility) * JOINT_COUNT)
    parts_m2 = np.bincount(skin.bones, skin.shown_m2, JOINT_COUNT) @ _OF_PART
    return Comparison(np.asarray(about_m2, np.float64).reshape(len(Visibility), JOINT_COUNT), parts_m2)


@kernel
def _compare(samples: Floats, parts: Ints, depth_m: Floats, lens: Floats, noise: float, visibilities: Ints) -> None:
    """Fill in each sample's ``Visibility``."""
    count = len(parts)
    if count == 0:
        return
    away_m = max(samples[2, :count].mean(), 0.3)
    step = _CELL_M / away_m
    left = samples[0, :count].mean() / away_m - step * _CELLS / 2
    top = samples[1, :count].mean() / away_m - step * _CELLS / 2
    front, cells = np.full(_CELLS * _CELLS, -1, np.int16), np.zeros(count, np.int64)
    for index in range(count):
        z = max(samples[2, index], 0.05)
        column = min(max((samples[0, index] / z - left) / step, 0.0), _CELLS - 1.0)
        row = min(max((samples[1, index] / z - top) / step, 0.0), _CELLS - 1.0)
        cell = cells[index] = int(row) * _CELLS + int(column)
        if front[cell] < 0 or z < samples[2, front[cell]]:
            front[cell] = index
    for index in range(count):
        z, nearest = max(samples[2, index], 0.05), front[cells[index]]
        x, y, within_m = samples[0, index] / z, samples[1, index] / z, _MATCH_M + noise * z * z
        if parts[nearest] != parts[index] and z > samples[2, nearest] + _OWN_M:
            visibilities[index] = _BEHIND_BODY
            continue
        visibilities[index] = _visibility(depth_m, lens, x, y, z, within_m)


@kernel
def _visibility(depth_m: Floats, lens: Floats, x: float, y: float, z: float, within_m: float) -> int:
    """Of the skin at depth ``z`` along the ray (x, y, 1)."""
    behind_m = _reading_m(depth_m, lens, x, y) - z
    if behind_m <= within_m:
        return _EXPLAINED if behind_m >= -within_m else _HIDDEN
    visibility, aside = _FLOATING if behind_m > 0 else _BLANK, _ASIDE_M / z
    # Beside a hole, one reading may be of the next limb. Two are of the same cloth.
    wanted = 1 if visibility == _FLOATING else 2
    for across, down in ((1, 0), (-1, 0), (0, 1), (0, -1)):
        behind_m = _reading_m(depth_m, lens, x + aside * across, y + aside * down) - z
        wanted -= abs(behind_m) <= within_m
        if wanted == 0:
            return _EXPLAINED
        if behind_m < -within_m:
            visibility = _HIDDEN
    return visibility


@kernel
def _reading_m(depth_m: Floats, lens: Floats, x: float, y: float) -> float:
    """Zero outside the picture, whose edge hides things as something near would."""
    column, row = lens[0] * x + lens[2] + 0.5, lens[1] * y + lens[3] + 0.5
    inside = 0 <= column < depth_m.shape[1] and 0 <= row < depth_m.shape[0]
    return depth_m[int(row), int(column)] * 1.0 if inside else 0.0
