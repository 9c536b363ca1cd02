"""The arithmetic that our networks share. Images are (rows, columns, channels) float32; a vector is one cell.

Weights and inputs are rounded to eight bits, each column and each cell on a scale of its own. That takes under
half of the time of BLAS, and leaves room in the cache for the rest of the analysis.
"""

from collections.abc import Mapping
from itertools import count, takewhile
from typing import Any, NamedTuple

import numpy as np

from ...core import lanes
from ...core.arrays import Floats, Ints
from ...core.jit import kernel
from ...core.lanes import LANES, SMALL

LEVELS = 127
"""Values are rounded to whole numbers of at most this size."""
MOST_LOGIT = 40
"""A softmax clips its logits to this size, so that it need not look for the largest."""
_ROWS = 4
"""The rows of sums that ``_multiplied`` keeps in registers."""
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
        outputs = _multiplied(image, self._words, self._terms, least)
        return outputs[..., : self._outputs] if self._outputs % LANES else outputs


class _Block(NamedTuple):
    """A residual block. It may mix the cells, by a depthwise window or by attention."""

    widen: Dense
    narrow: Dense
    window: Floats | None
    affinity: Floats | None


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
        self._stages = {
            stage: [
                _Block(
                    self._dense[f"{name}.widen"],
                    self._dense[f"{name}.narrow"],
                    stored.get(f"{name}.window"),
                    by_key(stored[f"{name}.affinity"]) if f"{name}.affinity" in stored else None,
                )
                for name in takewhile(lambda name: f"{name}.narrow" in names, (f"{stage}.{n}" for n in count()))
            ]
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
        for widen, narrow, window, affinity in self._stages[stage]:
            if affinity is not None:
                change = narrow(attended(widen(values), affinity))
            else:
                change = narrow(widen(values if window is None else filtered(values, window), 0.0))
            change += values
            values = change
        return values


def tiles(image: Floats, size: int) -> Floats:
    """Stack the channels of each square of ``size`` by ``size`` cells of an ``image`` into one cell."""
    rows, columns = image.shape[0] // size, image.shape[1] // size
    return image.reshape(rows, size, columns, -1).transpose(0, 2, 1, 3).reshape(rows, columns, -1)


def probabilities_of(logits: Floats) -> Floats:
    """Return the softmax along the last axis, of a few classes whose ``logits`` are modest."""
    odds = np.exp(np.minimum(np.maximum(logits, -MOST_LOGIT), MOST_LOGIT))
    return np.asarray(odds / odds.sum(-1, keepdims=True))


def as_cell(values: Floats) -> Floats:
    """Return ``values`` as the channels of an image of one cell."""
    return values.reshape(1, 1, -1)


def _having(stored: Mapping[str, Any], suffix: str) -> list[str]:
    return [name.removesuffix(suffix) for name in stored if name.endswith(suffix)]


def by_key(affinity: Floats) -> Floats:
    """Lay out a (heads, queries, keys) ``affinity`` for ``attended``: as (heads, keys, queries), in whole lanes."""
    return np.pad(affinity.mT, [(0, 0), (0, 0), (0, -affinity.shape[1] % LANES)]).astype(np.float32, order="C")


@kernel
def attended(widened: Floats, affinity: Floats) -> Floats:
    """Run multi-head self-attention over the cells. ``affinity`` is a learned bias for each pair, from ``by_key``.

    Each cell of ``widened`` has its queries, its keys and its values. The lanes hold queries.
    """
    f32, (heads, cells, padded), width = np.float32, affinity.shape, widened.shape[2] // 3
    flat, size = widened.reshape(cells, 3 * width), width // heads
    assert cells % 2 == 0 and size % 2 == 0
    queries, odds, sums = np.zeros((size, LANES), f32), np.empty((cells, LANES), f32), np.empty((3, LANES), f32)
    result, zero = np.empty((widened.shape[0], widened.shape[1], width), f32), lanes.full(f32(0))
    by_cell, to_bits = result.reshape(cells, width), lanes.full(f32(1 / np.log(2)))
    for head in range(heads):
        key_at, value_at = np.uint64(width + head * size), np.uint64(2 * width + head * size)
        for first in range(0, cells, LANES):
            count, most, total = min(LANES, cells - first), lanes.full(f32(_UNCLIPPED)), zero
            for lane in range(count):
                for at in range(size):
                    queries[at, lane] = flat[np.uint64(first + lane), np.uint64(head * size + at)] * f32(size**-0.5)
            for pair in range(cells // 2):
                key, start = 2 * pair, (head * cells + 2 * pair) * padded + first
                a, b = lanes.load(affinity, start), lanes.load(affinity, start + padded)
                for at in range(size):
                    query, place = lanes.load(queries, at * LANES), key_at + np.uint64(at)
                    a = lanes.times_plus(query, lanes.full(flat[key, place]), a)
                    b = lanes.times_plus(query, lanes.full(flat[key + 1, place]), b)
                lanes.store(odds, key * LANES, a)
                lanes.store(odds, (key + 1) * LANES, b)
                most = lanes.larger(most, lanes.larger(a, b))
            most = lanes.times(most, lanes.full(f32(-1 / np.log(2))))
            for key in range(cells):
                a = lanes.exp2(lanes.times_plus(lanes.load(odds, key * LANES), to_bits, most))
                lanes.store(odds, key * LANES, a)
                total = lanes.plus(total, a)
            lanes.store(sums, 2 * LANES, total)
            for pair in range(size // 2):
                a, b, place = zero, zero, value_at + np.uint64(2 * pair)
                for key in range(cells):
                    weights = lanes.load(odds, key * LANES)
                    a = lanes.times_plus(weights, lanes.full(flat[key, place]), a)
                    b = lanes.times_plus(weights, lanes.full(flat[key, place + np.uint64(1)]), b)
                lanes.store(sums, 0, a)
                lanes.store(sums, LANES, b)
                for lane in range(count):
                    for at in range(2):
                        by_cell[np.uint64(first + lane), np.uint64(head * size + 2 * pair + at)] = (
                            sums[at, lane] / sums[2, lane]
                        )
    return result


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
    """Round each cell to small integers. Return them packed as a row of 64-bit pairs of words, and each row's step."""
    count, width = image.shape[0] * image.shape[1], image.shape[2]
    padded_count, padded, rows = -(-count // _ROWS) * _ROWS, -(-width // LANES) * LANES, image.ravel()
    if padded != width:
        narrow, rows = rows, np.zeros(count * padded, np.float32)
        for row in range(count):
            for at in range(width):
                rows[row * padded + at] = narrow[row * width + at]
    # The rows beyond the count are left unset, since their products are thrown away.
    small, steps = np.empty((padded_count, padded), SMALL), np.empty(padded_count, np.float32)
    for row in range(count):
        most = lanes.full(np.float32(1e-20))
        for group in range(padded // LANES):
            most = lanes.larger(most, lanes.sizes(lanes.load(rows, row * padded + group * LANES)))
        steps[row] = lanes.largest(most) / np.float32(LEVELS)
    for row in range(count):
        scale = lanes.full(np.float32(1) / steps[row])
        for group in range(padded // LANES):
            at = row * padded + group * LANES
            lanes.store(small, at, lanes.times(lanes.load(rows, at), scale))
    return small.view(np.int64), steps


@kernel
def _multiplied(image: Floats, words: Ints, terms: Floats, least: float) -> Floats:
    """``words`` is (outputs / LANES, words, LANES), and ``terms`` has each output's step and bias."""
    (inputs, steps), (blocks, depth, _) = _rounded(image), words.shape
    assert 2 * inputs.shape[1] == depth
    outputs = np.empty((image.shape[0], image.shape[1], blocks * LANES), np.float32)
    floor = lanes.full(np.float32(least))
    for block in range(blocks):
        for quartet in range(len(inputs) // _ROWS):
            row, a = quartet * _ROWS, lanes.full(np.int32(0))
            b = c = d = a
            alone = row + 1 == image.shape[0] * image.shape[1]  # A vector is one row, and spares the other three.
            for at in range(inputs.shape[1]):
                first = lanes.load(words, (block * depth + 2 * at) * LANES)
                second = lanes.load(words, (block * depth + 2 * at + 1) * LANES)
                a = lanes.add_dots(a, first, second, inputs[row, at])
                if alone:
                    continue
                b = lanes.add_dots(b, first, second, inputs[row + 1, at])
                c = lanes.add_dots(c, first, second, inputs[row + 2, at])
                d = lanes.add_dots(d, first, second, inputs[row + 3, at])
            for offset, sums in ((0, a), (1, b), (2, c), (3, d)):
                at = ((row + offset) * blocks + block) * LANES
                if at < outputs.size:
                    scales, bias = lanes.load(terms, block * LANES), lanes.load(terms, (blocks + block) * LANES)
                    scaled = lanes.times(lanes.floats(sums), lanes.full(steps[row + offset]))
                    lanes.store(outputs, at, lanes.larger(lanes.times_plus(scaled, scales, bias), floor))
    return outputs
