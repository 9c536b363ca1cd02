"""A recording that has a file for each frame."""

import os
from collections.abc import Callable, Sequence

import numpy as np

from ...core.errors import InputError
from ...core.language import _, joined
from ...core.reasons import reason_of
from ..checks import require_frame_count
from ..recording import Depth, Recording
from .file_tree import FileTree

_MOST_DAMAGED_AT_START = 100


class FrameFiles(Recording):
    """A reader calls ``_begin`` to learn the size of its images, and then the constructor of ``Recording``."""

    def _begin(self, tree: FileTree, names: Sequence[str], read: Callable[[str], Depth]) -> Depth:
        """Take over a tree, the names of its frames in order, and what reads one. Return the first intact image."""
        require_frame_count(tree.path, len(names))
        self._tree, self._read = tree, read
        self._names = np.array([os.fsencode(name) for name in names])  # As strings, a shift's names take 100 MB.
        errors = []
        for name in names[:_MOST_DAMAGED_AT_START]:
            try:
                self._first = read(name)
                return self._first
            except Exception as error:  # Each decoder has errors of its own.
                errors.append(error)
        problem = _("{path} cannot be read as a depth image: {reason}.")
        raise InputError(problem(path=tree.path / names[0], reason=_reason(errors[0]))) from errors[0]

    def close(self) -> None:
        self._tree.close()

    def _depth(self, index: int) -> Depth:
        file = os.fsdecode(self._names[index])
        name = file.rpartition("/")[2]
        try:
            depth = self._read(file)
        except Exception as error:  # Each decoder has errors of its own. The other frames are still good.
            return self._lost(index, joined(": ", (name, _reason(error))), self._first.dtype)
        if depth.shape != self._first.shape:
            return self._lost(index, _("{name} is not the size of the first image", name=name), self._first.dtype)
        if depth.dtype != self._first.dtype:
            return self._lost(index, _("its size or type is not the first frame's"), self._first.dtype)
        return depth


def _reason(error: Exception) -> str:
    if isinstance(error, ImportError):
        raise error
    return reason_of(getattr(error, "strerror", None) or error, 80) or type(error).__name__
