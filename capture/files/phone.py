"""What the recordings of iPhone and iPad apps share: numbered frames, ARKit's confidence, and its colour intrinsics."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ...core.arrays import Floats, Ints
from ...core.language import _
from ..hints import CameraHints
from ..recording import Depth
from .file_tree import FileTree

_LOWEST_CONFIDENCE = 0
"""ARKit's levels are 0, 1 and 2."""


def numbered_frames(tree: FileTree, folder: str, suffixes: Collection[str]) -> tuple[Ints, list[str]]:
    """Return the (frames,) rising numbers and the names of the files in a folder that are named by a number."""
    found = {}
    for name in sorted(tree.names(folder)):
        stem, dot, suffix = name.partition(".")
        if stem.isdecimal() and len(stem) < 10 and dot + suffix.lower() in suffixes:
            found[int(stem)] = f"{folder}/{name}"
    numbers = sorted(found)
    return np.array(numbers, dtype=np.int64), [found[number] for number in numbers]


def confident(depth: Depth, confidence: NDArray[np.generic]) -> Depth:
    """Return an image without its readings of the lowest confidence."""
    if confidence.shape != depth.shape:
        raise ValueError(_("its confidence map has another size"))
    kept = depth.copy()
    kept[confidence == _LOWEST_CONFIDENCE] = 0
    return kept


def usual_lens(lenses: Floats) -> tuple[float, ...] | None:
    """Return the median of the (frames, 4) fx, fy, cx, cy that are known. Focusing changes them a little."""
    known = lenses[np.isfinite(lenses).all(axis=1) & (lenses[:, 0] > 0)]
    return tuple(np.median(known, axis=0).tolist()) if len(known) else None


def frame_times(numbers: Ints, stamps_s: Floats | None, hints: CameraHints) -> tuple[Floats | None, CameraHints]:
    """Return (frames,) times from the first, and the hints less their rate. A missing number then leaves a gap."""
    stamps_s = stamps_s if hints.fps is None else numbers / hints.fps
    with np.errstate(all="ignore"):
        return None if stamps_s is None else stamps_s - stamps_s[:1], replace(hints, fps=None)


def unlisted_note(count: int, table: str) -> tuple[str, ...]:
    """Return a note if some depth images have no entry in the app's table."""
    note = _("Depth images that were left out, since {table} is cut short or has no time for them: {count}.")
    return (note(table=table, count=count),) if count else ()
