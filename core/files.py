"""Writing files so that none is replaced unasked, and a crash never leaves half of one."""

import os
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import count
from pathlib import Path

from .errors import InputError
from .language import _

_LONGEST_STEM = 60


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


def unused_path(folder: Path, stem: str, ending: str) -> Path:
    """Return a name in a folder that nothing has yet: the stem's own, or with -2, -3 ... after it."""
    paths = (folder / f"{stem}{f'-{number}' * (number > 1)}{ending}" for number in count(1))
    return next(path for path in paths if not path.exists())


def file_stem(name: str) -> str:
    """Return a name that the user typed as one that every system takes for a file."""
    stem = re.sub(r'[\\/:*?"<>|;\x00-\x1f]+', "-", name)[:_LONGEST_STEM].strip(" .-")
    if not stem:
        raise InputError(_("Give it a name first."))
    return stem


def file_key(name: str) -> str:
    """Return a file's name without its letter case, or the Unicode form that a Mac or a network drive gave it."""
    return unicodedata.normalize("NFC", name).casefold()


def file_state(path: Path) -> list[tuple[str, int, int]]:
    """Return the name, size and time of a file, or of each file in a folder."""
    try:
        files = [path] if not path.is_dir() else sorted(file for file in path.rglob("*") if file.is_file())
        return [(file.name, (status := file.stat()).st_size, status.st_mtime_ns) for file in files]
    except OSError:
        return []


@cache
def program_state() -> list[tuple[str, int, int]]:
    """Return the same of this program, which tells whether it has changed."""
    folders = sorted(path.parent for path in Path(__file__).parents[1].glob("*/__init__.py"))
    paths = (path for folder in folders for pattern in ("**/*.py", "data") for path in sorted(folder.glob(pattern)))
    return [each for path in paths for each in file_state(path)]
