"""What a result says of itself, and which recording it is of: that is told by relative path and by content."""

import fnmatch
import json
import os
import zlib
from pathlib import Path
from typing import Any

from ...capture.files.finding import frames_in
from ...core.result_folder import ABOUT
from .folder import finish_writing

STILL_GROWING = "+"
"""After the mark of a file that is still being recorded."""
_SAMPLE_BYTES, _SAMPLES = 1 << 14, 16


def stored_about(folder: Path) -> dict[str, Any]:
    """Return nothing where there is no result, or a damaged one."""
    try:
        finish_writing(folder)
        return dict(json.loads((folder / ABOUT).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def recording_places(folder: Path, about: dict[str, Any]) -> list[Path]:
    """Return where a result's recording is if both were moved or copied together, and then where it first was."""
    if about.get("recording") is None:
        return []
    beside = (folder / (about.get("recording_from_here") or about["recording"]).replace("\\", "/")).resolve()
    return [*dict.fromkeys((beside, Path(about["recording"])))]


def recording_of(folder: Path, about: dict[str, Any]) -> Path | None:
    """Return where a result's recording is; or, if it is gone, where it first was."""
    places = recording_places(folder, about)
    existing = [place for place in places if place.exists()]
    if len(existing) > 1:
        return next((place for place in existing if has_mark(place, about.get("recording_mark", ""))), existing[-1])
    return next(iter(existing or places[-1:]), None)


def mark_of(recording: Path | None, size: int | None = None) -> str:
    """Return what tells a recording, or its first bytes, from another under its name, without reading all of it."""
    if recording is None or not recording.exists():
        return ""
    if recording.is_dir():
        return _mark_of_other_frames(recording) or _mark_of_pngs(recording)
    with recording.open("rb") as file:
        size, crc = file.seek(0, os.SEEK_END) if size is None else size, 0
        for sample in range(_SAMPLES + 1):
            file.seek(max(size - _SAMPLE_BYTES, 0) * sample // _SAMPLES)
            crc = zlib.crc32(file.read(min(size, _SAMPLE_BYTES)), crc)
    return f"{size}:{crc:08x}"


def _mark_of_other_frames(folder: Path) -> str | None:
    """The sizes of PNGs tell them apart. Other frames may all have one size, so some are read."""
    place, names = frames_in(folder)
    if not names or names[0].lower().endswith(".png"):
        return None
    samples = [mark_of(place / name) for name in (*names[:: len(names) // _SAMPLES + 1], names[-1])]
    return f"{len(names)}:{zlib.crc32(repr((names, samples)).encode()):08x}"


def _mark_of_pngs(folder: Path) -> str:
    """The checksum is of the ``repr`` of the sorted list of (name, size) pairs.

    A shift has nearly a million files. So each is held as one string that sorts as its pair would.
    """
    entries = sorted(
        f"{name}\0{os.path.getsize(f'{parent}/{name}'):012}"  # noqa: PTH202  Paths take far more memory.
        for parent, _folders, files in os.walk(folder)
        for name in fnmatch.filter(files, "*.png")
    )
    crc = zlib.crc32(b"[")
    for at, entry in enumerate(entries):
        name, size = entry.split("\0")
        crc = zlib.crc32(f"{', ' if at else ''}{(name, int(size))!r}".encode(), crc)
    return f"{len(entries)}:{zlib.crc32(b']', crc):08x}"


def has_mark(recording: Path, mark: str) -> bool:
    """Return whether a recording has the content that a mark was made from."""
    size = int(mark.partition(":")[0]) if mark.endswith(STILL_GROWING) else None
    return bool(mark) and mark.removesuffix(STILL_GROWING) == mark_of(recording, size)


def tells_apart(mark: str) -> bool:
    """Return whether a mark rests on any content. That of a folder with no pictures in it does not."""
    return bool(mark) and not mark.startswith("0:")


def is_of_another(folder: Path, recording: Path) -> bool:
    """Return whether a folder has the result of a different recording, though that may have had the same name."""
    about = stored_about(folder)
    if not (places := recording_places(folder, about)):
        return False
    mark, in_its_place = about.get("recording_mark", ""), recording.resolve() in places
    if not recording.exists():
        return not in_its_place
    if not in_its_place:
        return not (tells_apart(mark) and has_mark(recording, mark))
    if mark:
        return not has_mark(recording, mark)
    return recording.stat().st_mtime > (folder / ABOUT).stat().st_mtime + 2  # Before there were marks.
