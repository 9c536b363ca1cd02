"""A descriptor from a levelled silhouette alone. training/posture/silhouette_train.py has the same layers in torch."""

from functools import cache
from pathlib import Path

import numpy as np

from ..core.arrays import Bytes, Floats
from ..core.jit import kernel
from ..tracking.network.layers import Layers, as_cell, probabilities_of, tiles
from .descriptor import POSE
from .levelled import MIDDLE
from .silhouette import STEP_M

WEIGHTS = Path(__file__).parent / "data" / "silhouette_network.npz"
TILE, CELLS = 8, (12, 16)
POSE_SCALE = 0.2
"""The spread of a descriptor's pose."""


@kernel
def tiled(picture: Bytes) -> Floats:
    """Return a (90, 120) silhouette as cells, each with the outline and the depth of its pixels."""
    cells = np.zeros((*CELLS, 2 * TILE * TILE), np.float32)
    for row in range(picture.shape[0]):
        for column in range(picture.shape[1]):
            if picture[row, column]:
                down, across, at = row // TILE, column // TILE, row % TILE * TILE + column % TILE
                cells[down, across, 2 * at] = 1
                cells[down, across, 2 * at + 1] = 3 * STEP_M * (picture[row, column] - float(MIDDLE))
    return cells


class SilhouetteLayers(Layers):
    """The trained weights."""

    def describe(self, picture: Bytes) -> Floats:
        """Return the postures' probabilities and the likeliest pose, laid out as a descriptor."""
        fine = self.blocks("fine", self.relu("patch", tiled(picture)))
        coarse = self.blocks("coarse", self.dense("down", tiles(fine, 2)))
        whole = self.dense("gather", as_cell(self.relu("shrink", tiles(coarse, 2))))
        answer = self.dense("answer", self.blocks("reason", whole))[0, 0]
        return np.concatenate([probabilities_of(answer[: POSE.start]), POSE_SCALE * answer[POSE]])


@cache
def silhouette_layers() -> SilhouetteLayers:
    with np.load(WEIGHTS) as stored:
        return SilhouetteLayers(dict(stored))
