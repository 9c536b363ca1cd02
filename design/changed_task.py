"""The task of the same work after a change."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from ..core.arrays import Bools
from ..core.motion import Motion
from ..ergonomics.actions.kinds import HANDLING
from ..ergonomics.actions.rating import Action
from ..ergonomics.assessment import Assessment
from ..ergonomics.change import WhatIf
from ..ergonomics.lifts.ends import ENDS
from ..ergonomics.task.conditions import conditions_of, frames_of
from ..ergonomics.task.items import WORKER
from ..ergonomics.task.rows import JUDGEMENTS, Task, TaskRow
from ..ergonomics.timing import stretches
from ..results.rescoring import is_light, lift_row
from ..results.result import Result
from .aims import nearest_m, step_closer_m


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


def task_for(motion: Motion, assessment: Assessment, change: WhatIf) -> Task:
    """Return the task with the new load and rate, and with the lifts fixed to those of the recording."""
    rows = [*assessment.task.of_kind("task", "exclude"), *_rulings(assessment, change)]
    given, chosen = assessment.task.of_kind("lift"), change.frames(assessment)
    for lift in assessment.lifts:
        own = next((row for row in given if row.start_s - 1e-6 <= lift.origin.time_s < row.end_s - 1e-6), None)
        row = own or lift_row(lift)
        if chosen[lift.origin.frame]:
            stated = {"lifts_per_min": change.lifts_per_min, "load_kg": None if chosen.all() else change.load_kg}
            values: dict[str, Any] = stated | _taped(row, change, nearest_m(motion, lift))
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


def _taped(row: TaskRow, change: WhatIf, least_m: float) -> dict[str, float]:
    """What was measured with a tape moves with the work. Dropping it would count the camera's error as a gain."""
    moved = {}
    for end, height_m in zip(ENDS, (change.work_height_m, change.destination_height_m), strict=True):
        if (h_cm := getattr(row, f"{end}_h_cm")) is not None:
            moved[f"{end}_h_cm"] = h_cm - 100 * step_closer_m(change.closer_m, h_cm / 100, least_m)
        if (v_cm := getattr(row, f"{end}_v_cm")) is not None:
            moved[f"{end}_v_cm"] = max(v_cm + 100 * (change.raise_m or 0), 0) if height_m is None else 100 * height_m
        if (a_deg := getattr(row, f"{end}_a_deg")) is not None and change.turn_deg is not None:
            moved[f"{end}_a_deg"] = min(a_deg, change.turn_deg)
    return moved
