"""The joint network's arithmetic.

training/tracker/net.py has the same layers in torch, and checks these against them whenever it writes weights. The
scales and offsets below are part of that architecture.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...core import lanes
from ...core.arrays import Floats
from ...core.jit import kernel
from ...core.lanes import LANES
from ..keypoints import KEYPOINT_COUNT
from .layers import Layers, as_cell, tiles
from .view import SIZE

WEIGHTS = Path(__file__).parents[1] / "data" / "joints.npz"
HARD_WEIGHTS = WEIGHTS.with_name("joints_hard.npz")
"""The same network, trained further on steep views and poor depth alone."""
CELLS = SIZE // 8
TRAITS = 3
"""Stature, bulk and sex."""
_TICKS = (np.arange(CELLS, dtype=np.float32) + 0.5) * 2 / CELLS - 1
CELL_PLACES = np.stack([*np.meshgrid(_TICKS, _TICKS), np.zeros((CELLS, CELLS), np.float32)], -1).reshape(-1, 3)
"""(CELLS * CELLS, 3) in the view's coordinates."""


class Outputs(NamedTuple):
    """Positions are in the view's coordinates, and odds are log odds."""

    keypoints: Floats
    """(26, 3)."""
    log_error: Floats
    """(26,) logarithm of each keypoint's expected error."""
    presence: Floats
    """(1,) that a person is there."""
    postures: Floats
    """(7,) logits of ``POSTURES``."""
    traits: Floats
    """(TRAITS,) as ``build_of`` takes them."""
    mask: Floats
    """(CELLS, CELLS, 3 * 4 * 4) of the person, a load and someone else."""
    parts: Floats
    """(CELLS, CELLS, 4 * 4 * PART_COUNT)."""
    backwards: Floats
    """(1,) that left and right, and so front and back, are the wrong way round."""


class JointLayers(Layers):
    """The joint network's layers, with their trained weights."""

    def run(self, view: Floats) -> Outputs:
        """Return the answers to a (SIZE, SIZE, CHANNELS) float32 ``view``."""
        return self._answers(*self._features(view))

    def _features(self, view: Floats) -> tuple[Floats, Floats]:
        dense, relu, blocks = self.dense, self.relu, self.blocks
        fine = blocks("fine_in", dense("to_cells", tiles(blocks("stem", relu("patch", tiles(view, 4))), 2)))
        coarse = blocks("coarse_in", dense("down", tiles(fine, 2)))
        whole = blocks("consider", dense("gather", as_cell(relu("shrink", tiles(coarse, 2)))))
        coarse = blocks("coarse_out", coarse + _doubled(dense("to_coarse", relu("scatter", whole).reshape(3, 3, -1))))
        return blocks("fine_out", fine + _doubled(dense("to_fine", coarse))), whole

    def _answers(self, fine: Floats, whole: Floats) -> Outputs:
        dense, n = self.dense, KEYPOINT_COUNT
        votes, evidence = dense("votes", fine).reshape(-1, 4, n), dense("evidence", fine).reshape(CELLS**2, -1)
        seen = _tallied(votes.copy(), evidence.copy())
        voted = seen[:, :3] / 4
        whole = self.blocks("reason", whole + dense("merge", as_cell(seen)))
        answer, doubt = dense("answer", whole)[0, 0], dense("doubt.2", self.relu("doubt.0", whole))[0, 0]
        return Outputs(
            voted + 0.1 * answer[: 3 * n].reshape(n, 3),
            answer[3 * n : 4 * n] - 2.5,
            answer[4 * n : 4 * n + 1],
            answer[4 * n + 1 : -TRAITS],
            answer[-TRAITS:],
            dense("mask", fine),
            dense("parts", fine),
            doubt - 2,
        )


@cache
def joint_layers(weights: Path = WEIGHTS) -> JointLayers:
    """Return the layers stored in the file ``weights``, which is read only once."""
    with np.load(weights) as stored:
        return JointLayers(dict(stored))


def build_of(traits: Floats, scale: float) -> tuple[float, float, float]:
    """Return stature in metres, the logarithm of the body mass index, and the probability of a man's build.

    Args:
        traits: The network's output.
        scale: The size of the view, as a multiple of the usual one.
    """
    return float((1.7 + 0.1 * traits[0]) * scale), float(np.log(24 * np.exp(0.15 * traits[1]))), float(traits[2])


@kernel
def _tallied(votes: Floats, evidence: Floats) -> Floats:
    """Return a row for each keypoint: four times its place, four times how focused its votes are, and its evidence.

    ``votes`` is (cells, 4, 26): each cell's logit for each keypoint, and its offsets. A softmax weighs the cells.
    """
    f32, n, size = np.float32, KEYPOINT_COUNT, evidence.shape[1]
    odds, sums = np.empty((len(votes), n), f32), np.zeros((5 + size, n), f32)
    most, seen = votes[0, 0].copy(), np.empty((n, 4 + size), f32)
    for cell in range(len(votes)):
        for k in range(n):
            most[k] = max(most[k], votes[cell, 0, k])
    for cell in range(len(votes)):
        for k in range(n):
            odds[cell, k] = (votes[cell, 0, k] - most[k]) * f32(2 / np.log(2))
    for at in range(0, odds.size, LANES):  # The cells are a multiple of the lanes.
        lanes.store(odds, at, lanes.exp2(lanes.load(odds, at)))
    for cell in range(len(votes)):
        for k in range(n):
            weight = odds[cell, k]
            for axis in range(3):
                sums[axis, k] += weight * (votes[cell, 1 + axis, k] + f32(4) * CELL_PLACES[cell, axis])
            sums[3, k] += weight * weight
            sums[4 + size, k] += weight
        for at in range(size):
            for k in range(n):
                sums[4 + at, k] += odds[cell, k] * evidence[cell, at]
    for k in range(n):
        for at in range(4 + size):
            seen[k, at] = sums[at, k] / sums[4 + size, k]
        seen[k, 3] *= 4 / sums[4 + size, k]
    return seen


def _doubled(image: Floats) -> Floats:
    """Four groups of channels become the four quarters of each cell."""
    count = len(image)
    return image.reshape(count, count, 2, -1).transpose(0, 2, 1, 3).reshape(2 * count, 2 * count, -1)
