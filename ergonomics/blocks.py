"""Walking through long per-frame arrays in little memory."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.spill import long_array

BLOCK_FRAMES = 4096


def blocks(*arrays: NDArray[Any]) -> Iterator[tuple[slice, list[NDArray[Any]]]]:
    """Yield successive frames, with a copy of each array's part."""
    for start in range(0, len(arrays[0]), BLOCK_FRAMES):
        frames = slice(start, start + BLOCK_FRAMES)
        yield frames, [np.array(array[frames]) for array in arrays]


def assembled(count: int, parts: Iterable[tuple[slice, Mapping[str, Any]]]) -> dict[str, NDArray[Any]]:
    """Return (..., count) arrays, from those of successive frames."""
    whole: dict[str, NDArray[Any]] = {}
    for frames, part in parts:
        for name, values in part.items():
            if name not in whole:
                whole[name] = long_array((*values.shape[:-1], count), values.dtype)
            whole[name][..., frames] = values
    return whole
