"""The joint network's arithmetic, as matrix products: BLAS takes little over half of the time of OpenCV's ``dnn``.

training/tracker_net.py has the same layers in torch, and checks these against them whenever it writes weights.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from ..core.arrays import Floats
from .keypoints import KEYPOINT_COUNT
from .view import SIZE

WEIGHTS = Path(__file__).parent / "data" / "joints.npz"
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
    presence: Floats
    postures: Floats
    traits: Floats
    mask: Floats
    """(CELLS, CELLS, 3 * 4 * 4) of the person, a load and someone else."""
    parts: Floats
    """(CELLS, CELLS, 4 * 4 * PART_COUNT)."""
    backwards: Floats
    """(1,) that left and right, and so front and back, are the wrong way round."""


class Layers:
    """The trained weights."""

    def __init__(self, weights: Path = WEIGHTS) -> None:
        with np.load(weights) as stored:
            self._arrays = {name: stored[name].astype(np.float32) for name in stored}

    def run(self, view: Floats) -> Outputs:
        """Return the answers to a (SIZE, SIZE, CHANNELS) float32 view."""
        # Products this small gain little from more threads, and those spin while they wait.
        with _thread_pools().limit(limits=1):
            fine, whole = self._features(view)
            return self._answers(fine, whole)

    def _features(self, view: Floats) -> tuple[Floats, Floats]:
        dense, relu, block = self._dense, self._relu, self._block
        fine = block("stem.3", dense("stem.2", _tiles(relu("stem.0", _tiles(view, 4)), 2)))
        coarse = block("down.2", block("down.1", dense("down.0", _tiles(fine, 2))))
        shrunk = relu("shrink.0", _tiles(coarse, 2)).transpose(2, 0, 1).ravel()
        whole = block("gather.1", dense("gather.0", shrunk))
        back = relu("scatter", whole).reshape(-1, 3, 3).transpose(1, 2, 0)
        coarse = block("coarse", coarse + _doubled(dense("to_coarse", back)))
        return block("fine", fine + _doubled(dense("to_fine", coarse))), whole

    def _answers(self, fine: Floats, whole: Floats) -> Outputs:
        dense, count = self._dense, KEYPOINT_COUNT
        votes = dense("votes", fine).reshape(-1, 4, count)
        weights = np.exp(2 * (votes[:, 0] - votes[:, 0].max(0)))
        weights /= weights.sum(0)
        voted = 0.25 * np.einsum("cak,ck->ka", votes[:, 1:], weights) + weights.T @ CELL_PLACES
        evidence = weights.T @ dense("evidence", fine).reshape(len(weights), -1)
        seen = np.column_stack([4 * voted, 4 * (weights * weights).sum(0), evidence])
        whole = self._block("reason.1", self._block("reason.0", whole + dense("merge", seen.ravel())))
        answer, doubt = dense("answer", whole), dense("doubt.2", self._relu("doubt.0", whole))
        return Outputs(
            voted + 0.1 * answer[: 3 * count].reshape(count, 3),
            answer[3 * count : 4 * count] - 2.5,
            answer[4 * count : 4 * count + 1],
            answer[4 * count + 1 : -TRAITS],
            answer[-TRAITS:],
            dense("mask", fine),
            dense("parts", fine),
            doubt - 2,
        )

    def _dense(self, name: str, inputs: Floats) -> Floats:
        outputs = inputs.reshape(-1, inputs.shape[-1]) @ self._arrays[f"{name}.weight"]
        outputs += self._arrays[f"{name}.bias"]
        return np.asarray(outputs.reshape(*inputs.shape[:-1], -1))

    def _relu(self, name: str, inputs: Floats) -> Floats:
        outputs = self._dense(name, inputs)
        return np.asarray(np.maximum(outputs, 0, out=outputs))

    def _block(self, name: str, inputs: Floats) -> Floats:
        wide = self._relu(f"{name}.widen", _patches(inputs) if inputs.ndim == 3 else inputs)
        return np.asarray(inputs + self._dense(f"{name}.narrow", wide))


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def _tiles(image: Floats, size: int) -> Floats:
    """Each square of so many cells becomes one."""
    count = len(image) // size
    return image.reshape(count, size, count, -1).transpose(0, 2, 1, 3).reshape(count, count, -1)


def _doubled(image: Floats) -> Floats:
    """Four groups of channels become the four quarters of each cell."""
    count = len(image)
    return image.reshape(count, count, 2, -1).transpose(0, 2, 1, 3).reshape(2 * count, 2 * count, -1)


def _patches(image: Floats) -> Floats:
    """Each cell's channels become those of its 3x3 neighbourhood."""
    count, _, channels = image.shape
    padded = np.zeros((count + 2, count + 2, channels), np.float32)
    padded[1:-1, 1:-1] = image
    row, column, channel = padded.strides
    windows = np.ndarray((count, count, 3, 3 * channels), np.float32, padded, strides=(row, column, row, channel))
    return windows.reshape(count, count, -1)
