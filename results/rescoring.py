"""A result under another task or other settings, without tracking again."""

from dataclasses import replace
from pathlib import Path

from ..ergonomics.lifts.rating import given_lift
from ..ergonomics.settings import ScoreSettings
from ..ergonomics.task.files import as_task
from ..ergonomics.task.rows import NO_TASK, Task, TaskRow
from .result import Result


def rescore(result: Result, task: Task | Path | str | None = None, scoring: ScoreSettings | None = None) -> Result:
    """Return the result under another task or other settings, without tracking again. None keeps what it has.

    The assessor's judgements stay, unless the new task has a say on them.
    """
    if task is not None and task is not NO_TASK:
        task = as_task(task).for_recording(result.stem, float(result.motion.time_s[-1])).after(result.task)
    return replace(result, task=task or result.task, scoring=scoring or result.scoring)


def editable_task(result: Result) -> Task:
    """Return the task with a row for the whole recording if it has none, and a row for each lift that was found."""
    rows = list(result.task.rows) if result.task.of_kind("task") else [TaskRow(name=result.name), *result.task.rows]
    found = [lift for lift in result.assessment.lifts if lift.conditions.kind != "lift"]
    lifts = (given_lift(lift, round(lift.origin.time_s, 6), round(lift.destination.time_s, 6)) for lift in found)
    return Task((*rows, *lifts))
