"""The joint network's arithmetic, as matrix products: BLAS takes little over half of the time of OpenCV's ``dnn``.

training/tracker_net.py has the same layers in torch, and checks these against them whenever it writes weights.
"""

from functools import cache
from itertools import count, takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from ..core.arrays import Floats
from ..core.jit import kernel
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
        dense, relu, blocks = self._dense, self._relu, self._blocks
        fine = blocks("fine_in", dense("to_cells", _tiles(blocks("stem", relu("patch", _tiles(view, 4))), 2)))
        coarse = blocks("coarse_in", dense("down", _tiles(fine, 2)))
        whole = blocks("consider", dense("gather", relu("shrink", _tiles(coarse, 2)).ravel()))
        coarse = blocks("coarse_out", coarse + _doubled(dense("to_coarse", relu("scatter", whole).reshape(3, 3, -1))))
        return blocks("fine_out", fine + _doubled(dense("to_fine", coarse))), whole

    def _answers(self, fine: Floats, whole: Floats) -> Outputs:
        dense, n = self._dense, KEYPOINT_COUNT
        votes = dense("votes", fine).reshape(-1, 4, n)
        weights = np.exp(2 * (votes[:, 0] - votes[:, 0].max(0)))
        weights /= weights.sum(0)
        voted = 0.25 * np.einsum("cak,ck->ka", votes[:, 1:], weights) + weights.T @ CELL_PLACES
        evidence = weights.T @ dense("evidence", fine).reshape(len(weights), -1)
        seen = np.column_stack([4 * voted, 4 * (weights * weights).sum(0), evidence])
        whole = self._blocks("reason", whole + dense("merge", seen.ravel()))
        answer, doubt = dense("answer", whole), dense("doubt.2", self._relu("doubt.0", whole))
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

    def _dense(self, name: str, inputs: Floats, least: float = -np.inf) -> Floats:
        outputs = inputs.reshape(-1, inputs.shape[-1]) @ self._arrays[f"{name}.weight"]
        _add_bias(outputs, self._arrays[f"{name}.bias"], np.float32(least))
        return np.asarray(outputs.reshape(*inputs.shape[:-1], -1))

    def _relu(self, name: str, inputs: Floats) -> Floats:
        return self._dense(name, inputs, 0)

    def _blocks(self, stage: str, values: Floats) -> Floats:
        for name in takewhile(lambda name: f"{name}.narrow.bias" in self._arrays, (f"{stage}.{n}" for n in count())):
            if f"{name}.affinity" in self._arrays:
                inner = self._attended(name, values)
            elif f"{name}.window" in self._arrays:
                inner = self._relu(f"{name}.widen", _filtered(values, self._arrays[f"{name}.window"]))
            else:
                inner = self._relu(f"{name}.widen", values)
            values = values + self._dense(f"{name}.narrow", inner)
        return values

    def _attended(self, name: str, image: Floats) -> Floats:
        affinity = self._arrays[f"{name}.affinity"]
        heads, cells, _ = affinity.shape
        queries, keys, values = self._dense(f"{name}.widen", image).reshape(cells, 3, heads, -1).transpose(1, 2, 0, 3)
        logits = keys @ queries.transpose(0, 2, 1) * np.float32(keys.shape[2] ** -0.5) + affinity.transpose(0, 2, 1)
        weights = np.exp(logits - logits.max(1, keepdims=True))
        weights /= weights.sum(1, keepdims=True)
        return np.asarray((weights.transpose(0, 2, 1) @ values).transpose(1, 0, 2).reshape(*image.shape[:2], -1))


@kernel
def _add_bias(rows: Floats, bias: Floats, least: np.float32) -> None:
    for row in range(len(rows)):
        for channel in range(len(bias)):
            value = rows[row, channel] + bias[channel]
            rows[row, channel] = value if value > least else least


@kernel
def _filtered(image: Floats, window: Floats) -> Floats:
    """Each channel of an image, convolved with its own of a (size, size, channels) window."""
    cells, size, filtered = len(image), len(window), np.zeros_like(image)
    reach = size // 2
    for row in range(cells):
        for column in range(cells):
            total = filtered[row, column]
            for v in range(max(row - reach, 0), min(row + reach + 1, cells)):
                for u in range(max(column - reach, 0), min(column + reach + 1, cells)):
                    near, weights = image[v, u], window[v - row + reach, u - column + reach]
                    for channel in range(len(total)):
                        total[channel] += near[channel] * weights[channel]
    return filtered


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
