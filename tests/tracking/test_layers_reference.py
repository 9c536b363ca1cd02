"""The eight-bit kernels beside a plain NumPy reference.

``.ci/other-cpu`` runs this file on an emulated processor, so it uses no fixture of ``conftest.py`` and starts no
process.
"""

import inspect
import os

import numpy as np
import pytest
from numba.extending import is_jitted
from scipy.special import softmax

from ergodepth.core import lanes
from ergodepth.tracking.network import layers
from ergodepth.tracking.network.inference import Outputs, joint_layers
from ergodepth.tracking.network.layers import LEVELS, Dense, attended, by_key, filtered

EPSILON = float(np.finfo(np.float32).eps)
TIE_WIDTH = 4 * LEVELS * EPSILON
"""In steps. The kernel scales in float32, so an input this near to half a step may be rounded either way."""


def in_steps(image):
    """Return each cell's values in steps of its own, not yet rounded, and the (rows, columns, 1) steps."""
    steps = np.maximum(np.abs(image.astype(np.float64)).max(-1, keepdims=True), 1e-20) / LEVELS
    return image / steps, steps


class ReferenceDense:
    """What ``Dense`` means, in 64-bit integers and floats."""

    def __init__(self, weight, steps, bias):
        self.weight, self.steps, self.bias = weight.astype(np.int64), steps.astype(np.float32), bias.astype(np.float32)

    def __call__(self, image, least=-np.inf):
        scaled, cell_steps = in_steps(image)
        sums = np.rint(scaled).astype(np.int64) @ self.weight
        return np.maximum(sums * cell_steps * self.steps + self.bias, least).astype(np.float32)

    def tolerance(self, image):
        """Return how far each output may differ: by float32's rounding, and by a step for each input at a tie."""
        scaled, cell_steps = in_steps(image)
        at_tie = np.abs(np.abs(scaled - np.rint(scaled)) - 0.5) < TIE_WIDTH
        by_ties = at_tie @ np.abs(self.weight) * cell_steps * np.abs(self.steps)
        return by_ties + 4 * EPSILON * (np.abs(self(image)) + 2 * np.abs(self.bias) + by_ties) + 1e-30


def reference_filtered(image, window):
    """What ``filtered`` means: each channel is correlated with its own window, with zeros beyond the edge."""
    (rows, columns, _), reach = image.shape, len(window) // 2
    padded = np.pad(image.astype(np.float64), [(reach, reach), (reach, reach), (0, 0)])
    terms = (padded[v : v + rows, u : u + columns] * window[v, u] for v, u in np.ndindex(window.shape[:2]))
    return sum(terms).astype(np.float32)


def assert_dense_agrees(outputs, reference, image, *least):
    assert outputs.dtype == np.float32 and outputs.shape == (*image.shape[:2], len(reference.bias))
    assert (np.abs(outputs - reference(image, *least)) <= reference.tolerance(image)).all()


def assert_filter_agrees(outputs, image, window):
    """Each of the window's terms may add one rounding."""
    tolerance = len(window) ** 2 * EPSILON * reference_filtered(np.abs(image), np.abs(window))
    assert outputs.shape == image.shape and (np.abs(outputs - reference_filtered(image, window)) <= tolerance).all()


def plain_product(weight):
    return Dense(weight, np.ones(weight.shape[1]), np.zeros(weight.shape[1]))


def odd_shape(rng):
    """Return rows, columns, inputs and outputs, on both sides of the kernels' groups of 4 cells and 16 lanes."""
    return *rng.integers(1, 8, 2), *rng.choice([1, 2, 3, 15, 16, 17, 31, 32, 33, 63, 64, 115, 312], 2)


@pytest.mark.parametrize("seed", range(40))
def test_the_products_of_whole_numbers_are_exact(seed):
    rows, columns, inputs, outputs = odd_shape(rng := np.random.default_rng(seed))
    weight = rng.integers(-LEVELS, LEVELS + 1, (inputs, outputs))
    whole = rng.integers(-LEVELS, LEVELS + 1, (rows, columns, inputs))
    whole[..., rng.integers(inputs)] = rng.choice([-LEVELS, LEVELS], (rows, columns))  # Every cell's step is then 1.
    np.testing.assert_array_equal(plain_product(weight)(whole.astype(np.float32)), whole @ weight)


@pytest.mark.parametrize("inputs", [1, 2, 3, 4, 5, 864, 1024])
def test_the_largest_products_neither_overflow_nor_saturate(inputs):
    """Three of them exceed 16 bits. The sum of 1,024 is still a whole number in float32."""
    signs = np.array([np.ones(inputs), -np.ones(inputs), np.resize([1, -1], inputs), np.resize([1, 1, -1, -1], inputs)])
    whole = (LEVELS * signs).astype(np.int64)
    np.testing.assert_array_equal(plain_product(whole.T)(whole[None].astype(np.float32))[0], whole @ whole.T)


def test_an_input_goes_to_the_nearest_step_and_a_tie_to_the_even_one():
    halves = np.arange(-LEVELS, LEVELS) + 0.5
    cells = np.array([[[LEVELS, *(halves + offset)] for offset in (-0.001, 0, 0.001)]], np.float32)
    below, ties, above = plain_product(np.eye(cells.shape[2], dtype=int))(cells)[0, :, 1:]
    np.testing.assert_array_equal(below, halves - 0.5)
    np.testing.assert_array_equal(ties, 2 * np.floor(halves / 2 + 0.5))
    np.testing.assert_array_equal(above, halves + 0.5)


@pytest.mark.parametrize("seed", range(40))
def test_a_dense_layer_agrees_with_the_reference_whatever_the_size_of_each_cell(seed):
    rows, columns, inputs, outputs = odd_shape(rng := np.random.default_rng(seed))
    stored = rng.integers(-LEVELS, LEVELS + 1, (inputs, outputs)), *rng.normal(size=(2, outputs))
    sizes = rng.choice([0, 1e-40, 1e-25, 1e-10, 1e-3, 1, 1e3, 1e20], (rows, columns, 1))
    image = (rng.standard_cauchy((rows, columns, inputs)) * sizes).astype(np.float32)
    before, layer, reference = image.copy(), Dense(*stored), ReferenceDense(*stored)
    assert_dense_agrees(layer(image), reference, image)
    assert_dense_agrees(layer(image, 0.0), reference, image, 0.0)
    np.testing.assert_array_equal(image, before)


def test_an_image_that_is_a_view_of_a_wider_one_gives_the_same_answers():
    """A dense layer returns such a view when its outputs do not fill their last lanes."""
    rng = np.random.default_rng(0)
    view = rng.normal(size=(3, 5, 48)).astype(np.float32)[..., :32]
    layer, window = plain_product(rng.integers(-LEVELS, LEVELS + 1, (32, 7))), rng.random((3, 3, 32), np.float32)
    np.testing.assert_array_equal(layer(view), layer(view.copy()))
    np.testing.assert_array_equal(filtered(view, window), filtered(view.copy(), window))


@pytest.mark.parametrize("seed", range(30))
def test_the_filter_agrees_with_the_reference_even_on_images_smaller_than_its_window(seed):
    rng = np.random.default_rng(seed)
    size, channels = rng.choice([1, 3, 5, 7]), lanes.LANES * rng.integers(1, 4)
    shapes = (*rng.integers(1, 9, 2), channels), (size, size, channels)
    image, window = (rng.integers(-100, 101, shape).astype(np.float32) for shape in shapes)
    np.testing.assert_array_equal(filtered(image, window), reference_filtered(image, window))
    image, window = (
        (rng.normal(size=shape) * 10 ** rng.uniform(-9, 9, channels)).astype(np.float32) for shape in shapes
    )
    assert_filter_agrees(filtered(image, window), image, window)


def test_the_filter_refuses_channels_that_do_not_fill_the_lanes():
    """It would otherwise write past the end of its result."""
    with pytest.raises(AssertionError):
        filtered(np.zeros((2, 2, lanes.LANES + 1), np.float32), np.zeros((3, 3, lanes.LANES + 1), np.float32))


@pytest.mark.parametrize(("side", "heads", "size", "spread"), [(6, 4, 24, 1), (2, 1, 2, 1), (4, 2, 8, 10)])
def test_attention_is_the_mean_of_the_values_by_the_softmax_of_the_keys(side, heads, size, spread):
    rng, cells = np.random.default_rng(side), side**2
    widened = rng.normal(0, spread, (side, side, 3 * heads * size)).astype(np.float32)
    affinity = rng.normal(size=(heads, cells, cells))
    queries, keys, values = widened.astype(np.float64).reshape(cells, 3, heads, size).transpose(1, 2, 0, 3)
    wanted = (softmax(queries @ keys.mT / size**0.5 + affinity, -1) @ values).transpose(1, 0, 2).reshape(side, side, -1)
    np.testing.assert_allclose(attended(widened, by_key(affinity)), wanted, atol=2e-5 * spread**2)


def standing_figure():
    """Return the network's (96, 96, 7) view of a figure of rounded limbs, who stands and faces the camera."""
    down, across = (np.mgrid[:96, :96] + 0.5) / 48 - 1
    places, nearest = np.dstack([np.abs(across), down]), np.full((96, 96), np.inf)
    head, trunk = ((0, -0.7), (0, -0.66), 0.09), ((0.04, -0.44), (0.04, -0.04), 0.12)
    arm, leg = ((0.18, -0.5), (0.3, 0.06), 0.045), ((0.09, 0), (0.13, 0.76), 0.065)
    for start, end, radius in (head, trunk, arm, leg):
        bone, offsets = np.subtract(end, start), places - start
        beside = offsets - (offsets @ bone / (bone @ bone)).clip(0, 1)[..., None] * bone
        squared = radius**2 - (beside**2).sum(-1)
        nearest = np.minimum(nearest, np.where(squared > 0, -np.sqrt(np.abs(squared)), np.inf))
    seen, view = np.isfinite(nearest), np.zeros((96, 96, 7), np.float32)
    view[seen, 0], view[seen, 1], view[seen, 4] = 1, 3 * nearest[seen], 0.75 + 1.05 * down[seen]
    return view


def shipped_network_on(monkeypatch, dense, depthwise):
    """Return the shipped network's answers to the figure, with other arithmetic in its layers."""
    with monkeypatch.context() as patch:
        patch.setattr(layers, "Dense", dense)
        patch.setattr(layers, "filtered", depthwise)
        return inspect.unwrap(joint_layers)().run(standing_figure())  # Unwrapped, so that it is not cached.


def test_every_layer_of_the_shipped_network_agrees_with_the_reference(monkeypatch):
    made, checked = [], []

    def checked_dense(*stored):
        made.append(reference := ReferenceDense(*stored))

        def layer(image, *least):
            assert_dense_agrees(outputs := Dense(*stored)(image, *least), reference, image, *least)
            checked.append(reference)
            return outputs

        return layer

    def checked_filter(image, window):
        assert_filter_agrees(outputs := filtered(image, window), image, window)
        checked.append(window)
        return outputs

    shipped_network_on(monkeypatch, checked_dense, checked_filter)
    assert len(checked) > len(made) > 0 and {*map(id, made)} <= {*map(id, checked)}


def test_the_whole_shipped_network_finds_the_same_joints_on_the_reference(monkeypatch):
    """One tie that is rounded the other way changes the rounding in all later layers, so this cannot be exact.

    Each limit is at least twice the largest difference over 60 noisy copies of the figure.
    """
    reference = shipped_network_on(monkeypatch, ReferenceDense, reference_filtered)
    answers = joint_layers().run(standing_figure())
    assert answers.presence > 0 and answers.postures.argmax() == reference.postures.argmax()
    apart = Outputs(*(np.abs(ours - theirs) for ours, theirs in zip(answers, reference, strict=True)))
    assert apart.keypoints.mean() < 0.008 and apart.keypoints.max() < 0.04  # Half the view is about a metre.
    assert apart.mask.mean() < 0.3 and apart.parts.mean() < 0.3  # Log odds.


@pytest.mark.skipif("ERGODEPTH_REQUIRE_INSTRUCTION" not in os.environ, reason="only .ci/other-cpu knows the processor")
def test_the_products_use_the_instruction_that_the_processor_has():
    """Numba shows only assembly that it has just compiled, so this needs an empty cache folder."""
    instruction = os.environ["ERGODEPTH_REQUIRE_INSTRUCTION"]
    assert lanes.SMALL is {"pmaddwd": np.int16, "sdot": np.int8}[instruction]
    plain_product(np.ones((16, 16), int))(np.ones((1, 1, 16), np.float32))
    kernels = [each for each in vars(layers).values() if is_jitted(each)]
    assert any(instruction in kernel.inspect_asm(kind) for kernel in kernels for kind in kernel.signatures[:1])
