"""Long arrays that live in nameless temporary files, so that a shift takes little more memory than a minute."""

import mmap
import sys
import time
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from tempfile import SpooledTemporaryFile, TemporaryFile
from threading import Lock, Thread
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary, finalize

import numpy as np
from numpy.typing import DTypeLike, NDArray

Value = TypeVar("Value")

LONG_FRAMES = 20_000
"""Arrays of less than about ten minutes stay in memory."""
_FILE_BYTES_A_FRAME = 128
"""Narrow arrays share a file, since a process may have few open."""
_SPOOLED_BYTES, _TOUCHED_BYTES, _WATCH_S = 8 << 20, 8 << 20, 0.005
_WRITTEN_BYTES = 1 << 15
"""Linux maps as much at a touch as was written at once."""
_FREE_BYTES: WeakKeyDictionary[mmap.mmap, int] = WeakKeyDictionary()
"""Every map of a long array, with the room that is left at its start."""
_LOCK, _WATCHING = Lock(), Lock()


def long_array(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Return an array to fill in, whose longest axis is the frames."""
    if max(shape) < LONG_FRAMES:
        return np.empty(shape, dtype)
    size = -(-int(np.prod(shape)) * np.dtype(dtype).itemsize // 64) * 64
    with _LOCK:
        pages = next((pages for pages, free in _FREE_BYTES.items() if free >= size), None)
        pages = pages or _new_map(max(size, _FILE_BYTES_A_FRAME * max(shape)))
        _watch(pages, offset := _FREE_BYTES.get(pages, len(pages)) - size)
    return np.ndarray(shape, dtype, pages, offset)


def long_rows(shape: tuple[int, ...], dtype: DTypeLike, value: Any) -> NDArray[Any]:
    """Return an array with a row for each frame, full of a value."""
    array = long_array(shape, dtype)
    for start in range(0, len(array), LONG_FRAMES):
        array[start : start + LONG_FRAMES] = value
        give_back()
    return array


def mapped(path: Path) -> NDArray[Any]:
    """Open a stored array without reading it."""
    if len(array := np.load(path, mmap_mode="r")) >= LONG_FRAMES:
        with _LOCK:
            _watch(array.base, 0)
    return cast(NDArray[Any], array)


def spilled(value: Value, frames: int) -> Value:
    """Return the same with its arrays of so many frames in files, through any dictionaries and dataclasses."""
    if frames < LONG_FRAMES:
        return value
    if isinstance(value, dict):
        return cast(Value, {key: spilled(each, frames) for key, each in value.items()})
    if is_dataclass(value) and not isinstance(value, type):
        olds = {field.name: getattr(value, field.name) for field in fields(value)}
        moved = {name: new for name, old in olds.items() if (new := spilled(old, frames)) is not old}
        return cast(Value, replace(value, **moved)) if moved else value
    if not (isinstance(value, np.ndarray) and value.flags.owndata and frames in value.shape):
        return value
    array = long_array(value.shape, value.dtype)
    array[:] = value
    return cast(Value, array)


def _new_map(size: int) -> mmap.mmap:
    with TemporaryFile() as file:
        # Written and not just reserved: a full disk is then an error here, and no crash when a page is touched.
        zeros = bytes(_WRITTEN_BYTES)
        file.writelines(zeros for _ in range(0, size, len(zeros)))
        file.flush()
        return mmap.mmap(file.fileno(), size)


def _watch(pages: mmap.mmap, free_bytes: int) -> None:
    _FREE_BYTES[pages] = free_bytes
    if hasattr(mmap, "MADV_DONTNEED") and _WATCHING.acquire(blocking=False):
        Thread(target=_keep_giving_back, daemon=True).start()


def give_back() -> None:
    """Free the pages that were touched; their files keep the values. Windows does so itself when it needs them."""
    with _LOCK:
        for pages in _FREE_BYTES if hasattr(mmap, "MADV_DONTNEED") else ():
            pages.madvise(mmap.MADV_DONTNEED)


def _keep_giving_back() -> None:
    """Any code may touch a map, so a thread watches for as long as there is one."""
    import psutil

    process, least = psutil.Process(), 0
    while True:
        time.sleep(_WATCH_S)
        with _LOCK:
            if not _FREE_BYTES:
                return _WATCHING.release()
        if process.memory_info().rss > least + _TOUCHED_BYTES:
            give_back()
            least = sys.maxsize
        least = min(least, process.memory_info().rss)


class Shelf:
    """Blocks that are finished, which go to a file once they are many."""

    def __init__(self) -> None:
        self._file, self._lock = SpooledTemporaryFile(_SPOOLED_BYTES), Lock()  # noqa: SIM115
        finalize(self, self._file.close)

    def put(self, block: bytes) -> tuple[int, int]:
        """Return its place."""
        with self._lock:
            return self._file.seek(0, 2), self._file.write(block)

    def get(self, place: tuple[int, int]) -> bytes:
        with self._lock:
            self._file.seek(place[0])
            return self._file.read(place[1])

    def __reduce__(self) -> tuple[Any, ...]:
        return Shelf, (), self.get((0, -1))

    def __setstate__(self, content: bytes) -> None:
        self.put(content)
