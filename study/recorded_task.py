"""A result, seen as one unit task of a study: with the study's values where it has none of its own."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from ..core.formats.tables import name_key
from ..core.language import _
from ..ergonomics.lifts.ends import ENDS
from ..ergonomics.lifts.rating import Lift
from ..ergonomics.methods.entry import Finding
from ..ergonomics.task.conditions import conditions_of
from ..ergonomics.task.rows import LARGEST, LIFT_GEOMETRY, Task, TaskRow, hours_by_name
from ..ergonomics.timing import stretches
from ..results.action_wording import score_text
from ..results.rescoring import is_light, lift_row
from ..results.result import Result
from ..results.store.entered import edited_task
from ..results.wording import COLUMN_LABELS, risk_label
from .entries import Entry

_OVERRULED = _("{column} differs between the study and {name}, whose own value is used.")

_HIDDEN = _("{name}: by the usual methods its risk would be {risk} ({score}).")
Corrections: TypeAlias = Sequence[Sequence[float | None]]
"""For each lift and each of ``LIFT_GEOMETRY``, the taped value less the camera's; None where nothing was taped."""


@dataclass(frozen=True)
class RecordedTask:
    result: Result
    hours: float | None
    notes: list[str]
    """Where the result overrules the study, and what the choice of a method hides."""
    corrections: Corrections


def recorded_task(result: Result, task: Entry, corrections: Corrections = ()) -> RecordedTask:
    """If the result's task file has a task of the unit task's name, only that part counts.

    A what-if takes the ``corrections`` of the recording that it was made from, in place of the taped values.
    """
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
    taped, notes = {name: value for name in LIFT_GEOMETRY if (value := getattr(typed, name)) is not None}, list[str]()
    lifts = [each for each in result.assessment.lifts if not is_light(each.conditions)] if taped or corrections else []
    measured = [_measures(lift) for lift in lifts]
    if taped:
        given = [_swapped(taped) if _goes_back(lift, lifts[0], taped) else taped for lift in lifts]
    else:
        given = [
            {
                name: _within(name, seen[name] + more)
                for name, more in zip(LIFT_GEOMETRY, own, strict=True)
                if more is not None
            }
            for seen, own in zip(measured, corrections, strict=False)
        ] * (len(corrections) == len(lifts))
    if given:
        result = _with_taped_lifts(result, [*zip(lifts, given, strict=True)], overruled if taped else [])
    if task["method"]:
        usual, result = result.findings, _decided_by(result, task["method"])
        notes += hidden_risk(result.name, usual.by_method if usual.risk else {}, result.findings.risk)
    notes += [_OVERRULED(column=COLUMN_LABELS[name], name=result.name) for name in dict.fromkeys(overruled)]
    made = [
        [own[name] - seen[name] if name in own else None for name in LIFT_GEOMETRY]
        for own, seen in zip(given, measured, strict=False)
    ]
    return RecordedTask(result, hours, notes, made)


def hidden_risk(name: str, usual: Mapping[str, Finding], risk: int | None) -> list[str]:
    """Return a remark if the usual methods find a higher risk than the one that the assessor chose."""
    key = max(usual, key=lambda each: usual[each].risk or 0, default=None)
    if key is None or (higher := usual[key].risk or 0) <= (risk or 0):
        return []
    return [_HIDDEN(name=name, risk=risk_label(higher, in_sentence=True), score=score_text(key, usual[key]))]


def _within(name: str, value: float) -> float:
    """A length of under 3 cm would be refused as one in metres."""
    return min(round(value, 6), LARGEST[name]) * (value >= 3 * name.endswith("cm"))


def _measures(lift: Lift) -> dict[str, float]:
    sizes = (size for end in (lift.origin, lift.destination) for size in (100 * end.h_m, 100 * end.v_m, end.a_deg))
    return dict(zip(LIFT_GEOMETRY, map(float, sizes), strict=True))


def _with_taped_lifts(result: Result, taped: Sequence[tuple[Lift, dict[str, float]]], overruled: list[str]) -> Result:
    """Give lifts their taped values. Add to ``overruled`` those for which the result has others."""
    rows = [row for row in result.task.rows if row.kind != "lift"]
    given = {(row.start_s, row.end_s): row for row in result.task.of_kind("lift")}
    for lift, measures in taped:
        span_s = lift.conditions.start_s, lift.conditions.end_s
        row = given.pop(span_s, None) if lift.conditions.kind == "lift" else None
        values: dict[str, Any] = dict(measures)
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
