"""Writing files so that none is replaced unasked, and a crash never leaves half of one."""

import os
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import InputError
from .language import _


def require_free(path: Path, *, overwrite: bool) -> None:
    """Refuse a name that is taken, unless ``overwrite``. Call it before long work, so that the refusal comes early."""
    if path.exists() and not overwrite:
        raise InputError(_("{path} already exists. Choose another name, or pass --overwrite.", path=path))


def require_file(path: Path) -> None:
    """Refuse a path to read that is missing, or is a folder or a device."""
    if not path.is_file():
        raise InputError(
            _("{path} is not a file.", path=path) if path.exists() else _("{path} does not exist.", path=path)
        )


def is_same_file(path: Path, other: Path) -> bool:
    """Tell whether writing to ``path`` would replace ``other``, under whatever name or link."""
    return path.exists() and other.exists() and path.samefile(other)


@contextmanager
def written_whole(path: Path, *, overwrite: bool) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which becomes ``path`` only if the block succeeds."""
    require_free(path, overwrite=overwrite)
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.stem}.{os.getpid()}.partial{path.suffix}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def file_key(name: str) -> str:
    """Return a file's name without its letter case, or the Unicode form that a Mac or a network drive gave it."""
    return unicodedata.normalize("NFC", name).casefold()
