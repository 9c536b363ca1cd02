"""A result under another task or other settings, without tracking again."""

from dataclasses import replace
from pathlib import Path

from ..ergonomics.actions.kinds import LEAST_LOAD_KG
from ..ergonomics.lifts.rating import Lift, given_lift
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
    """Return the task with a row for the whole recording if it has none, and a row for each lift that was found.

    Read back, it gives the same actions. A move of too little to be a lift has no row, which would make it one.
    """
    rows = list(result.task.rows) if result.task.of_kind("task") else [TaskRow(name=result.name), *result.task.rows]
    found = [
        lift for lift in result.assessment.lifts if lift.conditions.kind != "lift" and not is_light(lift.conditions)
    ]
    return Task((*rows, *map(lift_row, found)))


def lift_row(lift: Lift) -> TaskRow:
    """Return the row that gives a lift where it was found."""
    start_s, end_s = (round(end.time_s, 6) for end in (lift.origin, lift.destination))
    return given_lift(lift, start_s, max(end_s, start_s + 1e-3))


def is_light(row: TaskRow) -> bool:
    """Return whether a row's load is so light that moving it is a reach."""
    return row.load_kg is not None and row.load_kg < LEAST_LOAD_KG
