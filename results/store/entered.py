"""What a user entered for a result: its task, settings and language, and the recording that they are about."""

import json
import os
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import inf
from pathlib import Path
from typing import Any

from ...core.errors import InputError
from ...core.language import ENGLISH
from ...core.result_folder import ABOUT
from ...ergonomics.settings import DEFAULT_SETTINGS, ScoreSettings
from ...ergonomics.task.files import read_task
from ...ergonomics.task.rows import NO_TASK, Task, TaskRow
from ..result import Result
from .folder import finish_writing, spare_name
from .notes import restored_notes

TASK_FILE = "task.csv"
"""Within a result: the task as it is being edited. It is never older than the stored one."""
Scoring = ScoreSettings | Mapping[str, object] | None
"""Settings, or changes to those that a result has."""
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


def task_of(about: dict[str, Any]) -> Task:
    """Return the task that was stored."""
    notes = restored_notes(about["task_notes"], about.get("phrases", []))
    return Task(tuple(TaskRow(**row) for row in about["task"]), notes)


def recording_of(folder: Path, about: dict[str, Any]) -> Path | None:
    """Return where it was, or else where it is if it was moved together with its result."""
    if about.get("recording") is None:
        return None
    places = [Path(about["recording"]), (folder / (about.get("recording_from_here") or about["recording"])).resolve()]
    return next((place for place in places if place.exists()), places[0])


def mark_of(recording: Path | None, size: int | None = None) -> str:
    """Return what tells a recording, or its first bytes, from another under its name, without reading all of it."""
    if recording is None or not recording.exists():
        return ""
    if recording.is_dir():
        sizes = sorted((path.name, path.stat().st_size) for path in recording.rglob("*.png"))
        return f"{len(sizes)}:{zlib.crc32(repr(sizes).encode()):08x}"
    with recording.open("rb") as file:
        size, crc = file.seek(0, os.SEEK_END) if size is None else size, 0
        for sample in range(_SAMPLES + 1):
            file.seek(max(size - _SAMPLE_BYTES, 0) * sample // _SAMPLES)
            crc = zlib.crc32(file.read(min(size, _SAMPLE_BYTES)), crc)
    return f"{size}:{crc:08x}"


def is_of_another(folder: Path, recording: Path) -> bool:
    """Return whether a folder has the result of a different recording, though that may have had the same name."""
    about = stored_about(folder)
    if (stored := recording_of(folder, about)) != recording.resolve() or not recording.exists():
        return stored not in (None, recording.resolve())
    if mark := about.get("recording_mark"):
        size = int(mark.partition(":")[0]) if mark.endswith(STILL_GROWING) else None
        return bool(mark.removesuffix(STILL_GROWING) != mark_of(recording, size))
    return recording.stat().st_mtime > (folder / ABOUT).stat().st_mtime + 2  # Before there were marks.


def edited_task(folder: Path, stem: str, stored: Task) -> Task:
    """Return the task of a result's own file, or the stored one if it has none."""
    path = folder / TASK_FILE
    return read_task(path).for_recording(stem, inf).after(stored) if path.exists() else stored


def retire_task_file(folder: Path, stem: str, stored: Task, new: Task) -> None:
    """Rename a result's task file once another task has been stored in its place."""
    if set(new.rows) != set(stored.rows) and (path := folder / TASK_FILE).exists():
        try:
            stale = set(edited_task(folder, stem, stored).rows) != set(new.rows)
        except InputError:
            stale = True
        if stale:
            path.rename(spare_name(path, "edited"))


@dataclass(frozen=True)
class Entered:
    """It outlasts every analysis of the same recording."""

    task: Task = NO_TASK
    scoring: ScoreSettings = DEFAULT_SETTINGS
    lang: str = ENGLISH

    @staticmethod
    def stored(about: dict[str, Any]) -> "Entered":
        """Return nothing if the result is damaged: analysing again is the remedy for that."""
        try:
            return Entered(task_of(about), DEFAULT_SETTINGS.changed(about["settings"]), about.get("lang", ENGLISH))
        except (ValueError, KeyError, TypeError):
            return Entered()


def scoring_over(base: ScoreSettings, scoring: Scoring) -> ScoreSettings:
    """Return the settings that ``scoring`` stands for."""
    return scoring if isinstance(scoring, ScoreSettings) else base.changed(scoring or {})


def with_entered(result: Result, folder: Path, scoring: Scoring) -> Result:
    """Return a new result with what was entered for the one that it is to replace. Its own task goes before that."""
    foreign = result.recording is not None and is_of_another(folder, result.recording)
    earlier = Entered() if foreign else Entered.stored(stored_about(folder))
    task = earlier.task if foreign else edited_task(folder, result.stem, earlier.task)
    task = result.task.after(task) if result.task.rows else task
    return replace(result, task=task, scoring=scoring_over(earlier.scoring, scoring))
