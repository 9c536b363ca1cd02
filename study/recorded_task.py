"""A result, seen as one unit task of a study: with the study's values where it has none of its own."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..core.formats.tables import name_key
from ..core.language import _
from ..ergonomics.lifts.ends import ENDS
from ..ergonomics.lifts.rating import Lift
from ..ergonomics.task.conditions import conditions_of
from ..ergonomics.task.rows import LIFT_GEOMETRY, Task, TaskRow, hours_by_name
from ..ergonomics.timing import stretches
from ..results.rescoring import is_light, lift_row
from ..results.result import Result
from ..results.store.entered import edited_task
from ..results.wording import COLUMN_LABELS
from .entries import Entry

_OVERRULED = _("{column} differs between the study and {name}, whose own value is used.")


@dataclass(frozen=True)
class RecordedTask:
    result: Result
    hours: float | None
    notes: list[str]
    """Where the result overrules the study."""


def recorded_task(result: Result, task: Entry) -> RecordedTask:
    """If the result's task file has a task of the unit task's name, only that part counts."""
    own = edited_task(result.folder, result.stem, result.task) if result.folder else result.task
    time_s, stated_hours, typed = result.motion.time_s, hours_by_name(list(own.rows)), task.conditions
    part = next((row.name for row in own.of_kind("task") if name_key(row.name) == name_key(task["task"])), None)
    untaped: dict[str, Any] = dict.fromkeys(LIFT_GEOMETRY)
    said = replace(typed, kind="task", end_s=math.inf, name=task["task"], **untaped)
    hours = said.hours_per_day or (stated_hours.get(part) if part else sum(stated_hours.values())) or None
    rows, overruled = [], list[str]()
    for row in own.rows:
        row = replace(row, recording="", **({"name": "", "hours_per_day": None} if row.kind == "task" else {}))  # type: ignore[arg-type]
        if row.kind != "task" or (row.start_s, row.end_s) != (0, math.inf):
            rows.append(row)
        else:
            overruled += [name for name, value in row.stated().items() if said.stated().get(name, value) != value]
            said = replace(said, **row.stated())  # type: ignore[arg-type]
    ends_s = np.append(time_s, math.inf)
    for start, stop in stretches(~conditions_of(own, time_s).named(part)) if part else ():
        rows.append(TaskRow(max(float(ends_s[start]), 0), float(ends_s[stop]), "exclude"))
    result = replace(result, task=Task((replace(said, hours_per_day=hours), *rows)))
    if taped := {name: value for name in LIFT_GEOMETRY if (value := getattr(typed, name)) is not None}:
        result = _with_taped_lifts(result, taped, overruled)
    if task["method"]:
        result = _decided_by(result, task["method"])
    notes = [_OVERRULED(column=COLUMN_LABELS[name], name=result.name) for name in dict.fromkeys(overruled)]
    return RecordedTask(result, hours, [*notes])


def _with_taped_lifts(result: Result, taped: dict[str, float], overruled: list[str]) -> Result:
    """Give every lift the taped values. Add to ``overruled`` those for which the result has others."""
    lifts = [lift for lift in result.assessment.lifts if not is_light(lift.conditions)]
    rows = [row for row in result.task.rows if row.kind != "lift"]
    given = {(row.start_s, row.end_s): row for row in result.task.of_kind("lift")}
    for lift in lifts:
        row = (
            given.pop((lift.conditions.start_s, lift.conditions.end_s), None)
            if lift.conditions.kind == "lift"
            else None
        )
        values: dict[str, Any] = _swapped(taped) if _goes_back(lift, lifts[0], taped) else dict(taped)
        own = {name: value for name, value in (row.stated() if row else {}).items() if name in values}
        overruled += [name for name in own if own[name] != values[name]]
        values |= own
        rows.append(replace(row or lift_row(lift), **values))
    return replace(result, task=Task((*rows, *given.values())))


def _swapped(taped: dict[str, float]) -> dict[str, float]:
    other = dict(zip(ENDS, ENDS[::-1], strict=True))
    return {f"{other[end]}_{size}": value for name, value in taped.items() for end, size in [name.split("_", 1)]}


def _goes_back(lift: Lift, first: Lift, taped: dict[str, float]) -> bool:
    """Return whether it runs from the taped destination to the origin. With no taped height, the first lift tells."""
    heights_m = {at: taped[f"{end}_v_cm"] / 100 for at, end in enumerate(ENDS) if f"{end}_v_cm" in taped}
    wanted_m = heights_m or {0: first.origin.v_m, 1: first.destination.v_m}
    seen_m = lift.origin.v_m, lift.destination.v_m
    there, back = (sum(abs(ends_m[at] - v_m) for at, v_m in wanted_m.items()) for ends_m in (seen_m, seen_m[::-1]))
    return back < there


def _decided_by(result: Result, method: str) -> Result:
    """The method is for each action that needs a score, unless the result names one for it."""
    rows = [
        TaskRow(action.start_s, action.end_s, "action", method=method)
        for action in result.assessment.actions
        if action.method and not action.segment.method
    ]
    return replace(result, task=Task((*result.task.rows, *rows)))
