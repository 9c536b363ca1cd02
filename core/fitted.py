"""Small models whose weights a script of training/ fits, and which ship as JSON."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from .arrays import Floats


@cache
def fitted_weights(path: Path) -> dict[str, Floats]:
    """Return a model's arrays by name."""
    return {name: np.array(values) for name, values in json.loads(path.read_bytes()).items()}


def store_weights(path: Path, weights: Mapping[str, Floats]) -> None:
    """Replace a model's arrays, with one line for each."""
    lines = (f' "{name}": {np.round(values, 3).tolist()}' for name, values in weights.items())
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
    fitted_weights.cache_clear()
