"""What the user has said about a recording, and what saying more about a range of time makes of it."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from ..ergonomics.actions.kinds import HANDLING
from ..ergonomics.task.rows import JUDGEMENTS, LIFT_GEOMETRY, Task, TaskRow, outer_first
from ..posture.labels import Label

_Ranged = TypeVar("_Ranged", Label, TaskRow)
_COMPANIONS = {"name": ("hours_per_day",)}
"""Values that mean nothing without the one that they are listed under, and so keep its range."""


class Span(NamedTuple):
    """From ``start_s`` up to, but without, ``end_s``."""

    start_s: float
    end_s: float


WHOLE = Span(0.0, math.inf)
"""All of any recording."""


@dataclass(frozen=True)
class Edits:
    """All that the window can change about a result. ``labels`` may be of several recordings."""

    labels: tuple[Label, ...]
    task: Task


def span_of(ranged: Label | TaskRow) -> Span:
    """Return the time that a label or a task's row covers."""
    return Span(ranged.start_s, ranged.end_s)


def file_span(start_s: float, end_s: float) -> Span:
    """Return a range cut to the millisecond, as a file holds it. The frames that start at its ends keep their side."""
    start_s, end_s = (math.floor(edge_s * 1000 + 1e-6) / 1000 for edge_s in (start_s, end_s))
    return Span(start_s, max(end_s, start_s + 1e-3))


def _overlaps(ranged: Label | TaskRow, span: Span) -> bool:
    return ranged.start_s < span.end_s and span.start_s < ranged.end_s


def _outside(ranged: _Ranged, span: Span) -> list[_Ranged]:
    """Return the parts of a label or row that lie before and after a span."""
    parts = (ranged.start_s, min(ranged.end_s, span.start_s)), (max(ranged.start_s, span.end_s), ranged.end_s)
    return [replace(ranged, start_s=start_s, end_s=end_s) for start_s, end_s in parts if start_s < end_s]


def labelled(
    labels: tuple[Label, ...], recording: Path, span: Span, posture: str | None, person: str
) -> tuple[Label, ...]:
    """Return the labels with one range of a recording given a posture, or cleared by None."""
    own = [part for label in labels if label.recording == recording for part in _outside(label, span)]
    own += [Label(recording, *span, posture, person)] if posture else []
    joined: list[Label] = []
    for label in sorted(own, key=span_of):
        last = joined[-1] if joined else None
        if last and (last.end_s, last.posture, last.person) == (label.start_s, label.posture, label.person):
            joined[-1] = replace(last, end_s=label.end_s)
        else:
            joined.append(label)
    return (*(label for label in labels if label.recording != recording), *joined)


def with_value(task: Task, span: Span, name: str, value: object) -> Task:
    """Return the task with one value throughout a range, or unsaid there by None. All other values stay as they were.

    ``WHOLE`` sets what holds wherever no shorter range says otherwise.
    """
    if name in LIFT_GEOMETRY:
        return _task([_given(row, {name: value}) if _is(row, "lift", span) else row for row in task.rows])
    if name == "hours_per_day" and (named := _name_at(task, span)):
        return _task([_given(row, {name: value}) if row.name == named else row for row in task.rows])
    rows: list[TaskRow] = []
    for row in outer_first(list(task.rows)):
        around = row.start_s <= span.start_s and span.end_s <= row.end_s and span_of(row) != span
        spared = span_of(row) != span if span == WHOLE else around and value is not None
        if name not in row.stated() or spared or not _overlaps(row, span):
            rows.append(row)
            continue
        moved: dict[str, Any] = {each: getattr(row, each) for each in (name, *_COMPANIONS.get(name, ()))}
        renamed = value is not None and span_of(row) == span and all(other.name != value for other in task.rows)
        rows.append(_given(row, dict.fromkeys([name] if renamed else moved)))
        if row.kind == "task":
            rows += _outside(TaskRow(row.start_s, row.end_s, **moved), span)
    return _task([*rows, _given(TaskRow(*span), {name: value})])


def with_kind(task: Task, span: Span, kind: str, *, present: bool = True) -> Task:
    """Return the task with a range marked as ``exclude``, ``lift`` or ``no_lift``, or with that mark taken off."""
    rivals = ("exclude",) if kind == "exclude" else ("lift", "no_lift")
    rows = [row for row in task.rows if row.kind not in rivals or not _overlaps(row, span)]
    # Part of a lift is no lift.
    rows += [
        part
        for row in task.of_kind(*rivals)
        if row.kind != "lift" and _overlaps(row, span)
        for part in _outside(row, span)
    ]
    same = next((row for row in task.rows if _is(row, kind, span)), TaskRow(*span, kind))
    if present and kind != "exclude":
        rows, same = [*filter(None, (_agreeing(row, span, kind) for row in rows))], replace(same, confirmed=None)
    return _task([*rows, same] if present else rows)


def _agreeing(row: TaskRow, span: Span, kind: str) -> TaskRow | None:
    """A given action outranks a ``lift`` or ``no_lift`` row. So one that says the opposite keeps only its choices."""
    if not (row.action and _overlaps(row, span)) or (row.action in HANDLING) == (kind == "lift"):
        return row
    return replace(row, action=None) if row.method or row.key_s is not None else None


def with_judgement(task: Task, row: TaskRow) -> Task:
    """Return the task with a row in place of those that it contradicts. An ``about`` with no text only removes."""
    rivals = ("pin", "dismiss") if row.kind in ("pin", "dismiss") else (row.kind,)
    same = [each for each in task.of_kind(*rivals) if each.item == row.item and _overlaps(each, span_of(row))]
    rest = [part for each in same for part in _outside(each, span_of(row))]
    return _task(
        [*(each for each in task.rows if each not in same), *rest, *[row] * (row.kind != "about" or bool(row.value))]
    )


def with_answers(task: Task, entered: Task, *, but: Collection[str]) -> Task:
    """Return a task with what another says of the whole work, whatever its timing, ``but`` for some columns."""
    for row in (row for row in entered.of_kind("task") if span_of(row) == WHOLE):
        for name, value in row.stated().items():
            task = task if name in but else with_value(task, WHOLE, name, value)
    return reduce(with_judgement, entered.of_kind("about"), task)


def from_start(task: Task, start_s: float) -> Task:
    """Return what was said in a session, on the clock of a recording that began ``start_s`` into it."""
    moved = (
        replace(row, start_s=round(max(row.start_s - start_s, 0), 3), end_s=round(row.end_s - start_s, 3))
        for row in task.rows
        if row.end_s > start_s + 1e-3
    )
    return Task(tuple(moved))


def without_row(task: Task, row: TaskRow) -> Task:
    """Return the task less one row."""
    return Task(tuple(each for each in task.rows if each != row))


def _is(row: TaskRow, kind: str, span: Span) -> bool:
    return row.kind == kind and span_of(row) == span


def _given(row: TaskRow, values: dict[str, Any]) -> TaskRow:
    """Return a row with some values replaced; None unsays one."""
    blanks: dict[str, Any] = {"name": ""} if values.get("name", "") is None else {}
    return replace(row, **values | blanks)


def _name_at(task: Task, span: Span) -> str:
    """Return the name of the innermost task that holds a span, or an empty one."""
    around = [row.name for row in task.of_kind("task") if row.start_s <= span.start_s and span.end_s <= row.end_s]
    return next(filter(None, reversed(around)), "")


def _task(rows: list[TaskRow]) -> Task:
    """Join rows of the same range, where the later, which lay inside the earlier, wins. Drop those that say nothing."""
    joined: dict[tuple[str, str, Span], TaskRow] = {}
    for row in (row for row in rows if row.kind != "action"):
        earlier = joined.get(key := (row.kind, row.item * (row.kind in JUDGEMENTS), span_of(row)))
        if earlier and earlier.name and row.name:
            earlier = replace(earlier, hours_per_day=None)
        joined[key] = _given(earlier, row.stated()) if earlier else row
    kept = [row for row in joined.values() if row.kind != "task" or row.stated() or row.note]
    kept += [row for row in rows if row.kind == "action"]
    return Task(tuple(sorted(kept, key=lambda row: (row.start_s, -row.end_s, row.kind))))
