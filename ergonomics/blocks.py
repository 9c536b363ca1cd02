"""Walking through long per-frame arrays in little memory."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.spill import long_array, releasing

BLOCK_FRAMES = 4096
"""Chosen, so that a block of all of a motion's arrays is a few megabytes."""


def spans(count: int, length: int) -> Iterator[slice]:
    """Yield ``count`` frames in slices of ``length``. The pages of long arrays are released between the slices."""
    return (slice(start, start + length) for start in releasing(range(0, count, length)))


def blocks(*arrays: NDArray[Any]) -> Iterator[tuple[slice, list[NDArray[Any]]]]:
    """Yield successive ``spans`` of frames, with a copy of each array's part."""
    for frames in spans(len(arrays[0]), BLOCK_FRAMES):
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
