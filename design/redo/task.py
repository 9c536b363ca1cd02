"""The task of the same work after a change."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from ...core.arrays import Bools
from ...core.motion import Motion
from ...ergonomics.actions.kinds import HANDLING
from ...ergonomics.actions.rating import Action
from ...ergonomics.assessment import Assessment
from ...ergonomics.change import WhatIf
from ...ergonomics.lifts.ends import lift_end
from ...ergonomics.task.conditions import conditions_of, frames_of
from ...ergonomics.task.items import WORKER
from ...ergonomics.task.rows import JUDGEMENTS, LARGEST, LIFT_GEOMETRY, Task, TaskRow
from ...ergonomics.timing import stretches
from ...results.rescoring import is_light, lift_row
from ...results.result import Result

_NEAREST_M = 0.35
"""From the ankles to a usual load that touches the body."""


def with_added_load(result: Result, change: WhatIf) -> Result:
    """Return the recorded work with the change's load, if that goes where none was stated, and so proposes lifts."""
    if not change.load_kg:
        return result
    work = result.assessment
    rows = _loaded([replace(row, recording="") for row in work.task.rows], work, change)
    task = Task(tuple(rows))
    was, now = (
        each.each(lambda row: bool(row.load_kg)) for each in (work.conditions, conditions_of(task, work.time_s))
    )
    return replace(result, task=task) if (now & ~was).any() else result


def task_for(assessment: Assessment, change: WhatIf) -> Task:
    """Return the task with the new load and rate, and with the lifts fixed to those of the recording."""
    rows = [*assessment.task.of_kind("task", "exclude"), *_rulings(assessment, change)]
    given, chosen = assessment.task.of_kind("lift"), change.frames(assessment)
    for lift in assessment.lifts:
        own = next((row for row in given if row.start_s - 1e-6 <= lift.origin.time_s < row.end_s - 1e-6), None)
        row = own or lift_row(lift)
        if chosen[lift.origin.frame]:
            values: dict[str, Any] = {
                "lifts_per_min": change.lifts_per_min,
                "load_kg": None if chosen.all() else change.load_kg,
            }
            row = replace(row, **{name: value for name, value in values.items() if value is not None})
        rows.append(row)
    rows = _loaded([replace(row, recording="") for row in rows], assessment, change)
    # A load that is seen to be held between the lifts stays in the hands.
    held = assessment.holding & ~assessment.lifting & assessment.conditions.each(lambda row: row.held != "always")
    rows += [TaskRow(start_s, end_s, "no_lift") for start_s, end_s in _spans_s(assessment, ~held)]
    return Task(tuple(_light_moves_as_reaches(rows, assessment)))


def with_actions(task: Task, assessment: Assessment, actions: Iterable[Action]) -> Task:
    """Return a task that gives some actions as they were found, for a motion with too few frames to find them in."""
    rows = [row for row in task.rows if row.kind != "action"]
    for action in actions:
        start_s, end_s = round(action.start_s, 6), round(action.end_s, 6)
        if (stop := action.segment.stop) < len(assessment.time_s):
            end_s = min(end_s, round(float(assessment.time_s[stop]), 6))
        # A row of another kind would take away the move of a light load.
        light = action.kind not in HANDLING and assessment.lifting[action.frames].any()
        if end_s > start_s and not light:
            rows.append(TaskRow(start_s, end_s, "action", action=action.kind, method=action.segment.method))
    return Task(tuple(rows))


def _rulings(assessment: Assessment, change: WhatIf) -> list[TaskRow]:
    """The worker's size does not hold for another body.

    Pins and dismissals stay: they say whether the tracking can be trusted, and the new pose is made from that.
    """
    return [row for row in assessment.task.of_kind("action", *JUDGEMENTS) if not (change.sex and row.item in WORKER)]


def _spans_s(assessment: Assessment, frames: Bools) -> list[list[float]]:
    """Return the times of each run of some frames. The first and the last frame stand for all before and after."""
    return list(np.concatenate([[0], assessment.time_s[1:], [math.inf]])[stretches(frames)].tolist())


def _loaded(rows: list[TaskRow], assessment: Assessment, change: WhatIf) -> list[TaskRow]:
    """Give rows the new load. In a part that has lifts, only the rows of those lifts take it."""
    chosen, load_kg = change.frames(assessment), change.load_kg
    if load_kg is None or (not chosen.all() and change.lifts(assessment)):
        return rows
    if not chosen.all():
        rows = [
            replace(row, load_kg=load_kg)
            if row.load_kg is not None and chosen[frames_of(row, assessment.time_s)].all()
            else row
            for row in rows
        ]
        added = (TaskRow(start_s, end_s, load_kg=load_kg) for start_s, end_s in _spans_s(assessment, chosen))
        return [*dict.fromkeys([*rows, *added])]
    if heaviest_kg := max((row.load_kg or 0 for row in rows), default=0):
        # Lighter things stay as they are, unless they would become the heaviest.
        from_kg = min(heaviest_kg, max(load_kg, 1e-9))
        return [replace(row, load_kg=load_kg) if (row.load_kg or 0) >= from_kg else row for row in rows]
    return [replace(row, load_kg=None) for row in rows] + [TaskRow(load_kg=load_kg)]


def _light_moves_as_reaches(rows: list[TaskRow], assessment: Assessment) -> list[TaskRow]:
    """A confirmed row is a lift whatever it weighs, so a light move that the assessor did not give is unconfirmed."""
    time_s, given_s = assessment.time_s, {row.start_s for row in assessment.task.of_kind("lift")}
    conditions = conditions_of(Task(tuple(rows)), time_s)

    def light(row: TaskRow) -> bool:
        frames = frames_of(row, time_s)
        return row.start_s not in given_s and is_light(conditions.at((frames.start + frames.stop - 1) // 2))

    return [replace(row, confirmed=False) if row.kind == "lift" and light(row) else row for row in rows]


def with_moved_tape(task: Task, work: Assessment, recorded: Motion, changed: Motion, closer_m: float) -> Task:
    """What was measured with a tape moves by as much as the camera's measure does.

    Dropping it would count the camera's error as a gain. Where the tape shows more room than the camera does, the
    work comes ``closer_m`` nearer all the same.
    """

    def moved(row: TaskRow) -> TaskRow:
        frames, values = frames_of(row, work.time_s), dict[str, Any]()
        for name in (name for name in LIFT_GEOMETRY if getattr(row, name) is not None and frames.stop > frames.start):
            end, size, unit = name.split("_")
            hands = row.hands or work.conditions.at(frames.start).hands or "both"
            was, now = (
                lift_end(each, frames, hands, work.angle_errors, TaskRow(), end) for each in (recorded, changed)
            )
            by = (
                now.a_deg - was.a_deg
                if unit == "deg"
                else 100 * (getattr(now, f"{size}_m") - getattr(was, f"{size}_m"))
            )
            if size == "h" and closer_m > 0 and by < 0:
                by = min(by, max(-100 * closer_m, 100 * min(now.h_m, _NEAREST_M) - getattr(row, name)))
            value = float(np.clip(round(getattr(row, name) + np.nan_to_num(by), 1), 0, LARGEST[name]))
            values[name] = value * (value >= 2)
        return replace(row, **values)

    return replace(task, rows=tuple(map(moved, task.rows)))
