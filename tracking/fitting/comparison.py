"""Drawing the fitted body back into the camera, to compare it with the readings limb by limb."""

import math
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.jit import inner_kernel, lean_kernel
from ...core.joints import JOINT_COUNT
from ..keypoints import PART_COUNT, PARTS
from ..scene.frame import SegmentedFrame
from .skin_samples import FrontSkin


class ComparisonParameters(NamedTuple):
    match_m: float = 0.06
    """A reading is of the skin if it is within this of it, plus the allowance for noise. Chosen."""
    noise_deviations: float = 2.5
    """The allowance for noise is this many deviations. Chosen."""
    least_allowance_per_m: float = 0.003
    """The allowance for noise is at least this, in inverse depth. Chosen."""
    outline_m: float = 0.025
    """Clothes and ragged edges put an outline this far from where it is drawn. Chosen."""
    cell_m: float = 0.05
    """The body is drawn on a grid of this size. Chosen coarser than the samples, so that the drawing has no gaps."""
    cells_across: int = 64
    """The side of that grid. Chosen so that any body fits."""
    self_hidden_m: float = 0.07
    """Skin this far behind another part of the body is hidden by it. Chosen."""


COMPARISON = ComparisonParameters()


class Visibility(IntEnum):
    """What the depth shows at a piece of skin that faces the camera."""

    EXPLAINED = 0
    """There is a reading where it is."""
    FLOATING = 1
    """The camera saw through it to something farther, so it cannot be there."""
    HIDDEN = 2
    """Something nearer hides it, or it is outside the picture."""
    BLANK = 3
    """There is no reading."""
    BEHIND_BODY = 4
    """Another part of the body hides it."""


_EXPLAINED, _FLOATING, _HIDDEN, _BLANK, _BEHIND_BODY = map(int, Visibility)


@dataclass(frozen=True, eq=False)
class Comparison:
    """How much of a fitted body's skin the depth explains. Areas are as the camera sees them."""

    about_joints_m2: Floats
    """(len(Visibility), 24) the area with each visibility, of the skin about each joint."""
    parts_m2: Floats
    """(14,) of the skin of each part that faces the camera."""

    def total_m2(self, visibility: Visibility) -> float:
        """Return the area of all the skin that has this ``visibility``."""
        return math.fsum(self.about_joints_m2[visibility].tolist())


def compare(skin: FrontSkin, segmented: SegmentedFrame) -> Comparison:
    """Compare a posed body's ``skin`` with the readings of the frame ``segmented``."""
    comparison = Comparison(np.zeros((len(Visibility), JOINT_COUNT)), np.zeros(PART_COUNT))
    noise = max(COMPARISON.least_allowance_per_m, COMPARISON.noise_deviations * segmented.noise)
    lens, front = segmented.intrinsics.pinhole, np.full(COMPARISON.cells_across**2, -1, np.int16)
    cells = np.empty(len(skin.bones), np.uint32)
    _compare(*skin, segmented.depth_m, lens, noise, front, cells, comparison.about_joints_m2, comparison.parts_m2)
    return comparison


@lean_kernel
def _compare(
    samples: Floats,
    bones: Ints,
    joints: Ints,
    depth_m: Floats,
    lens: Floats,
    noise: float,
    front: Ints,
    cells: Ints,
    about_joints_m2: Floats,
    parts_m2: Floats,
) -> None:
    """Add up the samples' areas. ``front`` gets each cell's nearest sample, and ``cells`` each sample's cell."""
    count, size = len(bones), COMPARISON.cells_across
    x = y = z = 0.0
    for index in range(count):
        x, y, z = x + samples[0, index] / count, y + samples[1, index] / count, z + samples[2, index] / count
    away_m = max(z, 0.3)
    step = COMPARISON.cell_m / away_m
    left, top = x / away_m - step * size / 2, y / away_m - step * size / 2
    for index in range(count):
        z = max(samples[2, index], 0.05)
        column = min(max((samples[0, index] / z - left) / step, 0.0), size - 1.0)
        row = min(max((samples[1, index] / z - top) / step, 0.0), size - 1.0)
        cell = cells[index] = int(row) * size + int(column)
        if front[cell] < 0 or z < samples[2, front[cell]]:
            front[cell] = index
    for index in range(count):
        z, nearest = max(samples[2, index], 0.05), front[cells[index]]
        x, y, within_m = samples[0, index] / z, samples[1, index] / z, COMPARISON.match_m + noise * z * z
        part, visibility = PARTS[bones[index]], _BEHIND_BODY
        if PARTS[bones[nearest]] == part or z <= samples[2, nearest] + COMPARISON.self_hidden_m:
            visibility = _visibility(depth_m, lens, x, y, z, within_m)
        about_joints_m2[visibility, joints[index]] += samples[6, index]
        parts_m2[part] += samples[6, index]


@inner_kernel
def _visibility(depth_m: Floats, lens: Floats, x: float, y: float, z: float, within_m: float) -> int:
    """Return the visibility of the skin at depth ``z`` along the ray (x, y, 1)."""
    behind_m = _reading_m(depth_m, lens, x, y) - z
    if behind_m <= within_m:
        return _EXPLAINED if behind_m >= -within_m else _HIDDEN
    visibility, aside = _FLOATING if behind_m > 0 else _BLANK, COMPARISON.outline_m / z
    # Look at four places about it. Beside a hole, one match may be the next limb, so two are needed there.
    wanted = 1 if visibility == _FLOATING else 2
    for across, down in ((1, 0), (-1, 0), (0, 1), (0, -1)):
        behind_m = _reading_m(depth_m, lens, x + aside * across, y + aside * down) - z
        wanted -= abs(behind_m) <= within_m
        if wanted == 0:
            return _EXPLAINED
        if behind_m < -within_m:
            visibility = _HIDDEN
    return visibility


@inner_kernel
def _reading_m(depth_m: Floats, lens: Floats, x: float, y: float) -> float:
    """Return the depth along a ray. It is zero outside the picture, so the edge hides skin as a near thing does."""
    column, row = lens[0] * x + lens[2] + 0.5, lens[1] * y + lens[3] + 0.5
    inside = 0 <= column < depth_m.shape[1] and 0 <= row < depth_m.shape[0]
    return depth_m[int(row), int(column)] * 1.0 if inside else 0.0
