"""Writing a folder of files whole, beside whatever its user keeps in it.

One writer at a time puts new files in ``.incoming``, by one rename. The old ones are then moved out, which Windows
may refuse, and only then the new ones in. A move that was interrupted is finished by whoever comes next.
"""

import json
import shutil
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout

from ...core.errors import ErgodepthError, UnavailableError
from ...core.files import unused_path
from ...core.language import _
from ...core.result_folder import INCOMING

_LEDGER = ".written.json"
"""The checksum of each file as we wrote it, which tells an edited file from one that may be replaced."""
_VERSION = 1
_LOCK, _PARTIAL, _OUTGOING, _CLEARED = ".lock", ".partial", ".outgoing", ".cleared"
_WAIT_S = 60.0
_Read = TypeVar("_Read")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Yield while no other writer has the folder."""
    try:
        with FileLock(folder / _LOCK, timeout=_WAIT_S):
            yield
    except Timeout:
        raise UnavailableError(
            _("Another program is writing {folder}. Try again when it has ended.", folder=folder)
        ) from None


@contextmanager
def written_folder(folder: Path, *, unchanged: Collection[str] = ()) -> Iterator[Path]:
    """Yield an empty folder, whose files replace those that we wrote in ``folder``, except the ``unchanged``."""
    folder = folder.resolve()
    new, scratch = not folder.exists(), folder / _PARTIAL
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with locked(folder):
            _move_in(folder)
            shutil.rmtree(scratch, ignore_errors=True)  # What a killed writer left.
            scratch.mkdir()
            try:
                yield scratch
                ledger = {name: checksum for name, checksum in _ledger(folder).items() if name in unchanged}
                ledger |= {name: _checksum(scratch / name) for name in _files(scratch)}
                (scratch / _LEDGER).write_text(
                    json.dumps({"format_version": _VERSION, "files": ledger}), encoding="utf-8"
                )
                scratch.rename(folder / INCOMING)
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
            _move_in(folder)
    finally:
        if new and {path.name for path in folder.iterdir()} <= {_LOCK}:
            shutil.rmtree(folder, ignore_errors=True)


def finish_writing(folder: Path) -> None:
    """Move into place whatever has arrived in a folder, or drop it if the old files are in use."""
    if (folder / INCOMING).exists():
        with locked(folder), suppress(UnavailableError):
            _move_in(folder)


def read_whole(folder: Path, read: Callable[[Path], _Read]) -> _Read:
    """Read a folder, and again if a writer replaced its files meanwhile. No lock is needed, so it may be read-only."""
    while True:
        finish_writing(folder)
        before = _ledger(folder)
        try:
            found = read(folder)
        except (ErgodepthError, OSError):
            if _is_still(folder, before):
                raise
        else:
            if _is_still(folder, before):
                return found


def _is_still(folder: Path, ledger: dict[str, str]) -> bool:
    return not (folder / INCOMING / _LEDGER).exists() and _ledger(folder) == ledger


def _move_in(folder: Path) -> None:
    incoming, outgoing = folder / INCOMING, folder / _OUTGOING
    if (incoming / _LEDGER).exists():
        if not (incoming / _CLEARED).exists():
            _move_out(folder)
            (incoming / _CLEARED).touch()
        before = _ledger(folder)
        for name in (path.relative_to(outgoing).as_posix() for path in _moved_out(folder)):
            if (outgoing / name).is_dir() or _checksum(outgoing / name) != before.get(name):
                (outgoing / name).rename(spare_name(folder / name, "edited"))
        for name in _files(incoming):
            _move(incoming / name, folder / name)
        (incoming / _LEDGER).replace(folder / _LEDGER)
    for done in (outgoing, incoming):
        shutil.rmtree(done, ignore_errors=True)


def _replaced(folder: Path) -> list[str]:
    """The files that arrive, and those of ours that go."""
    incoming = folder / INCOMING
    staying = _ledger(incoming).keys() - set(_files(incoming))
    names = {*_ledger(incoming), *_ledger(folder)} - staying
    return sorted(name for name in names if ".." not in name and (folder / name).is_relative_to(folder))


def _moved_out(folder: Path) -> list[Path]:
    names = sorted({*_ledger(folder / INCOMING), *_ledger(folder)})
    paths = (folder / _OUTGOING / name for name in names if ".." not in name)
    return [path for path in paths if path.is_relative_to(folder) and path.exists()]


def _move_out(folder: Path) -> None:
    for name in _replaced(folder):
        try:
            if (folder / name).exists():
                _move(folder / name, folder / _OUTGOING / name)
        except PermissionError:
            for path in _moved_out(folder):
                path.rename(folder / path.relative_to(folder / _OUTGOING))
            (folder / INCOMING / _LEDGER).unlink()
            _move_in(folder)
            problem = _("{path} is open in another program, so nothing was changed. Close it, and try again.")
            raise UnavailableError(problem(path=folder / name)) from None


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)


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


def spare_name(path: Path, word: str) -> Path:
    """Return a name beside a file's that nothing has yet."""
    return unused_path(path.parent, f"{path.stem}.{word}", path.suffix)


def _files(folder: Path) -> list[str]:
    paths = (path for path in folder.rglob("*") if path.is_file() and path.name not in (_LEDGER, _LOCK, _CLEARED))
    return sorted(path.relative_to(folder).as_posix() for path in paths)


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
