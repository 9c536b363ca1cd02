"""What a user entered for a result: its task, settings and language."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import inf
from pathlib import Path
from typing import Any

from ...core.errors import InputError
from ...core.language import ENGLISH
from ...ergonomics.settings import DEFAULT_SETTINGS, ScoreSettings
from ...ergonomics.task.files import read_task
from ...ergonomics.task.rows import NO_TASK, Task, TaskRow
from ..result import Result
from .about import is_of_another, stored_about
from .folder import spare_name
from .notes import restored_notes

TASK_FILE = "task.csv"
"""Within a result: the task as it is being edited. It is never older than the stored one."""
Scoring = ScoreSettings | Mapping[str, object] | None
"""Settings, or changes to those that a result has."""


def task_of(about: dict[str, Any]) -> Task:
    """Return the task that was stored."""
    notes = restored_notes(about["task_notes"], about.get("phrases", []))
    return Task(tuple(TaskRow(**row) for row in about["task"]), notes)


def edited_task(folder: Path, stem: str, stored: Task) -> Task:
    """Return the task of a result's own file, or the stored one if it has none."""
    path = folder / TASK_FILE
    return read_task(path).for_recording(stem, inf).after(stored) if path.exists() else stored


def retire_task_file(folder: Path, stem: str, stored: Task, new: Task) -> None:
    """Rename a result's task file once another task has been stored in its place."""
    if set(new.rows) != set(stored.rows) and is_stale_task_file(folder, stem, new):
        (folder / TASK_FILE).rename(spare_name(folder / TASK_FILE, "edited"))


def is_stale_task_file(folder: Path, stem: str, task: Task) -> bool:
    """Return whether a result's task file would change a task that is stored there."""
    try:
        return set(edited_task(folder, stem, task).rows) != set(task.rows)
    except InputError:
        return True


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
