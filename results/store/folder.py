"""Writing a folder of files whole, beside whatever its user keeps in it.

New files are written elsewhere and arrive by one rename: as the folder itself, or as ``.incoming`` inside it. From
there they are moved into place, and a move that was interrupted is finished by whoever comes next.
"""

import glob
import json
import os
import shutil
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from ...core.result_folder import INCOMING

_LEDGER = ".written.json"
"""The checksum of each file as we wrote it, which tells an edited file from one that may be replaced."""
_VERSION = 1


@contextmanager
def written_folder(folder: Path, *, unchanged: Collection[str] = ()) -> Iterator[Path]:
    """Yield an empty folder, whose files replace those that we wrote in ``folder``, except the ``unchanged``."""
    folder = folder.resolve()
    finish_writing(folder)
    scratch = (folder if folder.exists() else folder.parent) / f".{folder.name[:100]}.{os.getpid()}.partial"
    for place in (folder, folder.parent):  # What a killed writer left.
        for stale in place.glob(f".{glob.escape(folder.name[:100])}.*.partial"):
            if stale.name.removeprefix(f".{folder.name[:100]}.").removesuffix(".partial").isdigit():
                shutil.rmtree(stale, ignore_errors=True)
    scratch.mkdir(parents=True)
    try:
        yield scratch
        ledger = {name: checksum for name, checksum in _ledger(folder).items() if name in unchanged}
        ledger |= {name: _checksum(scratch / name) for name in _files(scratch)}
        (scratch / _LEDGER).write_text(json.dumps({"format_version": _VERSION, "files": ledger}), encoding="utf-8")
        scratch.rename(folder / INCOMING if folder.exists() else folder)
        finish_writing(folder)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def finish_writing(folder: Path) -> None:
    """Move into place whatever has arrived in a folder. With nothing there, do nothing."""
    incoming = folder / INCOMING
    if (incoming / _LEDGER).exists():
        before, arriving = _ledger(folder), _files(incoming)
        stale = [name for name in _files(folder, before) if name not in _ledger(incoming)]
        for name in arriving + stale:
            path = folder / name
            if path.is_dir() or (path.exists() and _checksum(path) != before.get(name)):
                _set_aside(path)
            if name in stale:
                path.unlink(missing_ok=True)
            else:
                path.parent.mkdir(exist_ok=True)
                (incoming / name).replace(path)
        (incoming / _LEDGER).replace(folder / _LEDGER)
    shutil.rmtree(incoming, ignore_errors=True)


def discard(folder: Path) -> None:
    """Remove the files that we wrote in a folder, and the folder too unless its user keeps something in it."""
    if folder.exists():
        with written_folder(folder):
            pass
        if not _files(folder):
            shutil.rmtree(folder)


def edited_files(folder: Path) -> set[Path]:
    """Return the user's versions of our files, which were renamed to make room."""
    return set(folder.glob("*.edited*"))


def _files(folder: Path, among: Collection[str] | None = None) -> list[str]:
    paths = folder.rglob("*") if among is None else (folder / name for name in among if ".." not in name)
    return sorted(
        path.relative_to(folder).as_posix()
        for path in paths
        if path.is_relative_to(folder) and path.is_file() and path.name != _LEDGER
    )


def _ledger(folder: Path) -> dict[str, str]:
    try:
        return dict(json.loads((folder / _LEDGER).read_bytes())["files"])
    except (OSError, ValueError, KeyError, TypeError):
        return {}  # Then every file counts as the user's.


def _checksum(path: Path) -> str:
    crc = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            crc = zlib.crc32(block, crc)
        return f"{file.tell()}:{crc:08x}"


def _set_aside(path: Path) -> None:
    names = (f"{path.stem}.edited{f'-{number}' if number > 1 else ''}{path.suffix}" for number in count(1))
    path.rename(next(other for other in map(path.with_name, names) if not other.exists()))
