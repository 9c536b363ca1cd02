"""The arithmetic that our networks share. Images are (rows, columns, channels) float32; a vector is one cell.

Weights and inputs are rounded to eight bits, each column and each cell on a scale of its own. That takes under
half of the time of BLAS, and leaves room in the cache for the rest of the analysis.
"""

from collections.abc import Mapping
from itertools import count, takewhile
from typing import Any

import cv2
import numpy as np

from ...core import lanes
from ...core.arrays import Floats, Ints
from ...core.jit import kernel
from ...core.lanes import LANES, SMALL

LEVELS = 127
"""Values are rounded to whole numbers of at most this size."""
_ROWS = 4
"""The rows of sums that ``_multiply`` keeps in registers."""
_UNCLIPPED = -1e30


class Dense:
    """A fully connected layer with eight-bit weights.

    Args:
        weight: (inputs, outputs) whole numbers.
        steps: (outputs,) the value of one unit of each output's weights.
        bias: (outputs,).
    """

    def __init__(self, weight: Ints, steps: Floats, bias: Floats) -> None:
        self._outputs = len(bias)
        packed = np.pad(weight, [(0, -size % LANES) for size in weight.shape]).astype(SMALL).T.copy().view(np.int32)
        self._words = packed.reshape(-1, LANES, packed.shape[1]).transpose(0, 2, 1).copy()
        self._terms = np.pad(np.array([steps, bias], np.float32), [(0, 0), (0, -len(bias) % LANES)])

    def __call__(self, image: Floats, least: float = _UNCLIPPED) -> Floats:
        """Apply the layer to each cell of a (rows, columns, inputs) ``image``. No output is below ``least``."""
        outputs = np.empty((*image.shape[:2], self._terms.shape[1]), np.float32)
        _multiply(image, self._words, self._terms, least, outputs)
        return outputs[..., : self._outputs] if self._outputs % LANES else outputs


class Layers:
    """A network's layers, by the names that they have in training.

    Args:
        stored: The arrays of its weights file.
    """

    def __init__(self, stored: Mapping[str, Any]) -> None:
        names = [name.removesuffix(".weight") for name in stored if name.endswith(".weight")]
        self._dense = {
            name: Dense(*(stored[f"{name}.{part}"] for part in ("weight", "steps", "bias"))) for name in names
        }
        self._windows = {name: stored[f"{name}.window"] for name in _having(stored, ".window")}
        self._affinities = {
            name: stored[f"{name}.affinity"].transpose(2, 0, 1).copy() for name in _having(stored, ".affinity")
        }
        self._stages = {
            stage: list(takewhile(lambda name: f"{name}.narrow" in names, (f"{stage}.{n}" for n in count())))
            for stage in _having(stored, ".0.narrow.bias")
        }

    def dense(self, name: str, inputs: Floats) -> Floats:
        """Apply the dense layer ``name`` to the image ``inputs``."""
        return self._dense[name](inputs)

    def relu(self, name: str, inputs: Floats) -> Floats:
        """Apply the dense layer ``name`` to the image ``inputs``, and clip the outputs at zero."""
        return self._dense[name](inputs, 0.0)

    def blocks(self, stage: str, values: Floats) -> Floats:
        """Run the residual blocks of a ``stage`` on the image ``values``."""
        for name in self._stages[stage]:
            if name in self._affinities:
                inner = _attended(self.dense(f"{name}.widen", values), self._affinities[name])
            else:
                mixed = filtered(values, self._windows[name]) if name in self._windows else values
                inner = self.relu(f"{name}.widen", mixed)
            values = values + self.dense(f"{name}.narrow", inner)
        return values


def tiles(image: Floats, size: int) -> Floats:
    """Stack the channels of each square of ``size`` by ``size`` cells of an ``image`` into one cell."""
    rows, columns = image.shape[0] // size, image.shape[1] // size
    return image.reshape(rows, size, columns, -1).transpose(0, 2, 1, 3).reshape(rows, columns, -1)


def softmax(logits: Floats) -> Floats:
    """Return the softmax down each column of ``logits``."""
    # OpenCV's exponential is vectorised on more processors than NumPy's.
    odds = np.asarray(cv2.exp(logits - logits.max(0)), np.float32)
    return np.asarray(odds / odds.sum(0))


def probabilities_of(logits: Floats) -> Floats:
    """Return the softmax along the last axis, of a few classes whose ``logits`` are modest."""
    odds = np.exp(logits.clip(-40, 40))
    return np.asarray(odds / odds.sum(-1, keepdims=True))


def as_cell(values: Floats) -> Floats:
    """Return ``values`` as the channels of an image of one cell."""
    return values.reshape(1, 1, -1)


def _having(stored: Mapping[str, Any], suffix: str) -> list[str]:
    return [name.removesuffix(suffix) for name in stored if name.endswith(suffix)]


def _attended(widened: Floats, affinity: Floats) -> Floats:
    """Run multi-head self-attention over the cells. ``affinity`` is a learned bias for each pair of cells."""
    cells, heads, _ = affinity.shape
    queries, keys, values = widened.reshape(cells, 3, heads, -1).transpose(1, 2, 0, 3)
    likeness = (keys @ queries.mT).transpose(1, 0, 2) * np.float32(keys.shape[2] ** -0.5)
    weights = softmax((likeness + affinity).reshape(cells, -1)).T.reshape(heads, cells, cells)
    return np.asarray((weights @ values).transpose(1, 0, 2).reshape(*widened.shape[:2], -1))


@kernel
def filtered(image: Floats, window: Floats) -> Floats:
    """Filter an ``image`` depthwise: each channel by the same channel of a (size, size, channels) ``window``."""
    (rows, columns, channels), size = image.shape, len(window)
    assert channels % LANES == 0
    image, result, reach = np.ascontiguousarray(image), np.empty(image.shape, np.float32), size // 2
    for row in range(rows):
        for column in range(columns):
            for channel in range(0, channels, LANES):
                total = lanes.full(np.float32(0))
                for v in range(max(row - reach, 0), min(row + reach + 1, rows)):
                    for u in range(max(column - reach, 0), min(column + reach + 1, columns)):
                        weights = lanes.load(
                            window, ((v - row + reach) * size + u - column + reach) * channels + channel
                        )
                        total = lanes.times_plus(
                            lanes.load(image, (v * columns + u) * channels + channel), weights, total
                        )
                lanes.store(result, (row * columns + column) * channels + channel, total)
    return result


@kernel
def _rounded(image: Floats) -> tuple[Ints, Floats]:
    """Round each cell to small integers. Return them packed as a row of 32-bit words, and each row's step."""
    count, width = image.shape[0] * image.shape[1], image.shape[2]
    padded_count, padded, rows = -(-count // _ROWS) * _ROWS, -(-width // LANES) * LANES, image.ravel()
    if padded != width:
        narrow, rows = rows, np.zeros(count * padded, np.float32)
        for at in range(len(narrow)):
            rows[at // width * padded + at % width] = narrow[at]
    small, steps = np.zeros((padded_count, padded), SMALL), np.zeros(padded_count, np.float32)
    for row in range(count):
        most = lanes.full(np.float32(1e-20))
        for at in range(row * padded, (row + 1) * padded, LANES):
            most = lanes.larger(most, lanes.sizes(lanes.load(rows, at)))
        steps[row] = lanes.largest(most) / np.float32(LEVELS)
        scale = lanes.full(np.float32(1) / steps[row])
        for at in range(row * padded, (row + 1) * padded, LANES):
            lanes.store(small, at, lanes.times(lanes.load(rows, at), scale))
    return small.view(np.int32), steps


@kernel
def _multiply(image: Floats, words: Ints, terms: Floats, least: float, outputs: Floats) -> None:
    """``words`` is (outputs / LANES, words, LANES), and ``terms`` has each output's step and bias."""
    (inputs, steps), (blocks, depth, _) = _rounded(image), words.shape
    assert inputs.shape[1] == depth
    floor = lanes.full(np.float32(least))
    for block in range(blocks):
        scales, bias = lanes.load(terms, block * LANES), lanes.load(terms, (blocks + block) * LANES)
        for quartet in range(len(inputs) // _ROWS):
            row, a = quartet * _ROWS, lanes.full(np.int32(0))
            b = c = d = a
            for at in range(depth):
                weights = lanes.load(words, (block * depth + at) * LANES)
                a, b = lanes.add_dots(a, weights, inputs[row, at]), lanes.add_dots(b, weights, inputs[row + 1, at])
                c, d = lanes.add_dots(c, weights, inputs[row + 2, at]), lanes.add_dots(d, weights, inputs[row + 3, at])
            for offset, sums in ((0, a), (1, b), (2, c), (3, d)):
                scaled = lanes.times(lanes.floats(sums), lanes.full(steps[row + offset]))
                at = ((row + offset) * blocks + block) * LANES
                if at < outputs.size:
                    lanes.store(outputs, at, lanes.larger(lanes.times_plus(scaled, scales, bias), floor))
