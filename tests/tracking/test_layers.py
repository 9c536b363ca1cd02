"""The networks' arithmetic in eight bits, beside plain floats."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.ndimage import correlate

from ergodepth.tracking.network.layers import LEVELS, Dense, filtered


@pytest.mark.parametrize(("cells", "inputs", "outputs"), [((1, 1), 312, 1), ((3, 3), 64, 115), ((6, 5), 112, 32)])
def test_a_dense_layer_is_the_product_to_within_the_rounding_of_its_inputs(cells, inputs, outputs):
    rng = np.random.default_rng(inputs)
    weight, (steps, bias) = rng.integers(-LEVELS, LEVELS + 1, (inputs, outputs)), rng.random((2, outputs))
    image = (rng.normal(size=(*cells, inputs)) * 10 ** rng.uniform(-3, 3, (*cells, 1))).astype(np.float32)
    step = np.abs(image).max(2, keepdims=True) / np.float32(LEVELS)
    exact, layer = np.rint(image / step) * step @ (weight * steps) + bias, Dense(weight, steps, bias)
    assert (np.abs(layer(image) - exact) <= 0.01 * step + 1e-5).all()
    assert np.array_equal(layer(image, 0.0), layer(image).clip(0))
    assert np.allclose(layer(0 * image), bias)


def test_a_processor_with_no_byte_products_agrees_with_the_reference_too(tmp_path):
    """Numba compiles for the oldest processor of this family, which multiplies 16-bit integers."""
    code = (
        "import sys, numpy, pytest; from ergodepth.core import lanes; assert lanes.SMALL is numpy.int16;"
        "sys.exit(pytest.main(['-q', '-n0', '--noconftest', '-p', 'no:cacheprovider', sys.argv[1]]))"
    )
    oldest = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": str(tmp_path)}
    tests = Path(__file__).with_name("test_layers_reference.py")
    run = subprocess.run([sys.executable, "-c", code, tests], env=os.environ | oldest, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert list(tmp_path.rglob("*.nbc")), "It compiled nothing, so it ran machine code from another cache."


def test_each_channel_is_filtered_by_its_own_window():
    rng = np.random.default_rng(0)
    image, window = rng.normal(size=(4, 7, 32)).astype(np.float32), rng.normal(size=(5, 5, 32)).astype(np.float32)
    wanted = [correlate(image[..., at], window[..., at], mode="constant") for at in range(32)]
    np.testing.assert_allclose(filtered(image, window), np.dstack(wanted), atol=1e-4)
