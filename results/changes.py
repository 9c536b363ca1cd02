"""From one result to another, without tracking again."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ..body.model import ShapedBody
from ..core.errors import InputError
from ..core.language import _
from ..ergonomics.design.whatif import WhatIf, given_lift, motion_for, task_for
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


def what_if(
    result: Result,
    *,
    load_kg: float | None = None,
    raise_m: float | None = None,
    work_height_m: float | None = None,
    body: ShapedBody | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Result:
    """Return the same task with another load, work height or body. ``WhatIf`` describes the changes."""
    change = WhatIf(load_kg, raise_m, work_height_m, *((body.model.sex, body.stature_m) if body else (None, None)))
    if change == WhatIf():
        raise InputError(_("Say what to change: the load, the work's height or the body."))
    if result.what_if:
        raise InputError(
            _(
                "{name} is itself a what-if. Start from the recorded result, and give all the changes at once.",
                name=result.name,
            )
        )
    if not result.assessment.scored.any():
        raise InputError(_("Nobody was scored in {name}, so there is no task to change.", name=result.name))
    changed = replace(result, task=task_for(result.assessment, change), what_if=change, folder=None, others=())
    if change == WhatIf(load_kg):
        return changed
    motion, missed = motion_for(result.motion, result.assessment, change, body or result.body, progress)
    scoring = replace(result.scoring, body_mass_kg=0.0) if body else result.scoring
    return replace(changed, motion=motion, body=body or result.body, scoring=scoring, out_of_reach=missed)


def editable_task(result: Result) -> Task:
    """Return the task with a row for the whole recording if it has none, and a row for each lift that was found."""
    rows = list(result.task.rows) if result.task.of_kind("task") else [TaskRow(name=result.name), *result.task.rows]
    found = [lift for lift in result.assessment.lifts if lift.conditions.kind != "lift"]
    lifts = (given_lift(lift, round(lift.origin.time_s, 6), round(lift.destination.time_s, 6)) for lift in found)
    return Task((*rows, *lifts))
