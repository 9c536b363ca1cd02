"""Long arrays that live in nameless temporary files, so that a shift takes little more memory than a minute.

Such an array is mapped from its file. Each page of it that is read or written stays in memory until
``release_pages`` is called. So a loop that walks through long arrays goes over ``releasing(...)``, which calls that
after each step. A missed release changes no value: the process only holds pages that the system is free to take back.
"""

import ctypes
import mmap
from collections.abc import Iterable, Iterator
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from tempfile import SpooledTemporaryFile, TemporaryFile
from threading import Lock
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary, finalize

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .cancelling import stop_if_cancelled

Value = TypeVar("Value")

LONG_FRAMES = 20_000
"""An array of fewer frames than this stays in memory. Chosen: 11 minutes at 30 frames a second."""
_FILE_BYTES_PER_FRAME = 128
"""The least size of a temporary file. Narrow arrays share a file, because a process may have few files open. Chosen."""
_ALIGNMENT_BYTES = 64
"""Each array in a shared file starts on a cache line."""
_WRITE_BYTES = 32 * 1024
"""A new file is written in pieces of this size, because Linux maps a whole piece when one byte of it is read."""
_COPY_FRAMES = 200_000
"""An array is moved to its file in pieces of this length, so that it is never in memory twice. Chosen."""
_SHELF_MEMORY_BYTES = 8 * 1024 * 1024
"""A shelf moves from memory to a file at this size. Chosen."""

_FREE_BYTES: WeakKeyDictionary[mmap.mmap, int] = WeakKeyDictionary()
"""Every map of a long array, with the room that is left in it. A map is filled from its end towards its start."""
_LOCK = Lock()
"""Guards ``_FREE_BYTES``."""
_TRIM_HEAP = getattr(ctypes.pythonapi, "malloc_trim", None)
"""glibc keeps the memory of freed arrays until it is asked for it. Other C libraries have no such call."""


def long_array(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Return an array of a ``shape`` and ``dtype`` to fill in. Its longest axis counts as the frames."""
    if max(shape) < LONG_FRAMES:
        return np.empty(shape, dtype)
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    size += -size % _ALIGNMENT_BYTES
    with _LOCK:
        pages = next((pages for pages, free in _FREE_BYTES.items() if free >= size), None)
        pages = pages or _new_map(max(size, _FILE_BYTES_PER_FRAME * max(shape)))
        offset = _FREE_BYTES[pages] = _FREE_BYTES.get(pages, len(pages)) - size
    return np.ndarray(shape, dtype, pages, offset)


def long_rows(shape: tuple[int, ...], dtype: DTypeLike, value: Any) -> NDArray[Any]:
    """Return an array of a ``shape`` and ``dtype`` with a row for each frame, and ``value`` in every row."""
    array = long_array(shape, dtype)
    for start in releasing(range(0, len(array), LONG_FRAMES)):
        array[start : start + LONG_FRAMES] = value
    return array


def mapped(path: Path) -> NDArray[Any]:
    """Return the array in the .npy file at ``path``, read-only and without reading it."""
    if len(array := np.load(path, mmap_mode="r")) >= LONG_FRAMES:
        with _LOCK:
            _FREE_BYTES[array.base] = 0
    return cast(NDArray[Any], array)


def spilled(value: Value, frames: int) -> Value:
    """Return ``value`` with each of its arrays that has an axis of ``frames`` moved to a file.

    ``value`` is an array, or dictionaries and dataclasses of them to any depth. A view of an array is not moved.
    """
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
    axis = value.shape.index(frames)
    for start in releasing(range(0, frames, _COPY_FRAMES)):
        part = (slice(None),) * axis + (slice(start, start + _COPY_FRAMES),)
        array[part] = value[part]
    return cast(Value, array)


def release_pages() -> None:
    """Free the memory of every long array. The files keep the values, and the arrays stay usable in any thread.

    On Windows this does nothing: the system takes the pages back when it needs them.
    """
    if hasattr(mmap, "MADV_DONTNEED"):
        with _LOCK:
            for pages in _FREE_BYTES:
                pages.madvise(mmap.MADV_DONTNEED)
            if _FREE_BYTES and _TRIM_HEAP:
                _TRIM_HEAP(0)


def releasing(steps: Iterable[Value]) -> Iterator[Value]:
    """Yield each of ``steps``, and call ``release_pages`` before the first and after each.

    Work that has been cancelled ends here.
    """
    release_pages()
    for step in steps:
        stop_if_cancelled()
        yield step
        release_pages()


def _new_map(size: int) -> mmap.mmap:
    with TemporaryFile() as file:
        # Zeros are written, so that a full disk is an error here. With a sparse file it would be a crash later.
        zeros = bytes(_WRITE_BYTES)
        file.writelines(zeros for _ in range(0, size, len(zeros)))
        file.flush()
        return mmap.mmap(file.fileno(), size)


class Shelf:
    """An append-only store for blocks of bytes, which moves to a temporary file once it is large.

    Threads may share a shelf, and a pickled shelf takes its blocks with it.
    """

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(_SHELF_MEMORY_BYTES)  # noqa: SIM115
        self._lock = Lock()
        finalize(self, self._file.close)

    def put(self, block: bytes) -> tuple[int, int]:
        """Store a ``block``, and return its place: its offset and its length."""
        with self._lock:
            return self._file.seek(0, 2), self._file.write(block)

    def get(self, place: tuple[int, int]) -> bytes:
        """Return the block at a ``place`` that ``put`` gave.

        Blocks are read back one by one to fill long arrays, so this also releases the pages that the last one filled.
        """
        release_pages()
        with self._lock:
            self._file.seek(place[0])
            return self._file.read(place[1])

    def __reduce__(self) -> tuple[Any, ...]:
        return Shelf, (), self.get((0, -1))

    def __setstate__(self, content: bytes) -> None:
        self.put(content)
