"""Walking through long per-frame arrays in little memory."""

import mmap
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

BLOCK_FRAMES = 4096


def blocks(*arrays: NDArray[Any]) -> Iterator[tuple[slice, list[NDArray[Any]]]]:
    """Yield successive frames, with a copy of each array's part."""
    for start in range(0, len(arrays[0]), BLOCK_FRAMES):
        frames = slice(start, start + BLOCK_FRAMES)
        yield frames, [taken(array, frames) for array in arrays]


def taken(array: NDArray[Any], frames: Any) -> NDArray[Any]:
    """Copy some frames. A stored array is mapped from its file, and gives back the pages that this touched."""
    part = np.array(array[frames])
    if isinstance(array.base, mmap.mmap) and not array.flags.writeable and hasattr(mmap, "MADV_DONTNEED"):
        array.base.madvise(mmap.MADV_DONTNEED)
    return part
