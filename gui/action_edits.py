"""What the assessor's edits of actions make of a task. Each is written as rows of the kind ``action``."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from ..core.errors import InputError
from ..core.language import _
from ..ergonomics.actions.kinds import HANDLING
from ..ergonomics.actions.rating import Action
from ..ergonomics.assessment import Assessment
from ..ergonomics.methods.entry import TaskMethod
from ..ergonomics.methods.registry import method_of
from ..ergonomics.task.items import DECIDING
from ..ergonomics.task.rows import OF_ACTIONS, Task, TaskRow, outer_first
from .edits import Span, file_span, span_of

_WRITTEN = ("name", "reason", "assessor", "note")
"""What a person may have typed on a row. It stays with the action."""


def action_span(action: Action) -> Span:
    """Return the range that holds exactly an action's frames."""
    return file_span(action.start_s, action.end_s)


def frame_span(work: Assessment, frame: int) -> Span:
    """Return the range that holds exactly one frame."""
    return file_span(float(work.time_s[frame]), float(work.time_s[frame] + work.duration_s[frame]))


def index_at(work: Assessment, frame: int) -> int:
    """Return the index of the action at a frame, or else of the next one."""
    return bisect_right(work.actions, frame, key=lambda action: action.segment.stop)


def neighbour(work: Assessment, action: Action, direction: int) -> Action | None:
    """Return the action that follows or precedes another with no unscored frame between them."""
    frame = action.segment.stop if direction > 0 else action.segment.start - 1
    return work.action_at(frame) if 0 <= frame < len(work.time_s) else None


def actions_in(work: Assessment, span: Span) -> Sequence[Action]:
    """Return the actions whose middle lies in a range."""
    first, stop = (bisect_left(work.actions, each, key=lambda one: (one.start_s + one.end_s) / 2) for each in span)
    return work.actions[first:stop]


def actions_of_move(work: Assessment, action: Action) -> list[Action]:
    """Return the actions that move the same load: a carried one has its lift, its carry and its lowering."""
    found = [
        each
        for lift in action.segment.lifts
        for each in work.actions[index_at(work, lift.origin.frame) : index_at(work, lift.destination.frame) + 1]
        if any(other.origin.frame == lift.origin.frame for other in each.segment.lifts)
    ]
    return [*dict.fromkeys(found)] or [action]


def methods_for(work: Assessment, action: Action) -> list[str]:
    """Return the keys of the methods that come to a risk for an action."""

    def applies(key: str) -> bool:
        if isinstance(method := method_of(key), TaskMethod):
            return method.rate(work, [action.segment]).risk is not None
        return bool((work.scores[key].value[..., action.frames] > 0).any())

    return [*filter(applies, DECIDING)]


def with_action_kind(task: Task, work: Assessment, action: Action, kind: str) -> Task:
    """Return the task with an action of another kind."""
    return _laid(task, [_Rows(task, work).of(action, action=kind)])


def with_method(task: Task, work: Assessment, actions: Sequence[Action], method: str | None) -> Task:
    """Return the task with a method chosen for some actions, or with None unchosen. It confirms no proposed lift."""
    rows = _Rows(task, work)
    return _changed(task, [(rows.span(action), rows.values(action) | {"method": method}) for action in actions])


def with_key_posture(task: Task, work: Assessment, action: Action, frame: int) -> Task:
    """Return the task with one of an action's frames as its key posture."""
    rows = _Rows(task, work)
    return _changed(task, [(rows.span(action), rows.values(action) | {"key_s": frame_span(work, frame).start_s})])


def with_times(task: Task, work: Assessment, action: Action, span: Span) -> Task:
    """Return the task with an action moved to a range. A neighbour that the assessor gave takes the time set free."""
    if span.start_s >= span.end_s:
        raise InputError(_("An action must end after it starts."))
    rows = _Rows(task, work)
    row, beside = rows.of(action), []
    for direction in (-1, 1):
        if (other := neighbour(work, action, direction)) and other.segment.given:
            given = rows.of(other)
            if direction < 0 and given.end_s < span.start_s < row.end_s:
                beside.append(replace(given, end_s=span.start_s))
            if direction > 0 and row.start_s < span.end_s < given.start_s:
                beside.append(replace(given, start_s=span.end_s))
    return _laid(without_edits(task, span_of(row)), [*_moved(row, span), *beside])


def split_at(task: Task, work: Assessment, action: Action, frame: int) -> Task:
    """Return the task with an action as two of its kind, the second of which starts at a frame."""
    if not action.segment.start < frame < action.segment.stop:
        raise InputError(_("To split an action, go to a frame after its first."))
    row, at_s = _Rows(task, work).of(action), frame_span(work, frame).start_s
    return _laid(task, [*_moved(row, Span(row.start_s, at_s)), *_moved(row, Span(at_s, row.end_s))])


def merged(task: Task, work: Assessment, actions: Sequence[Action]) -> Task:
    """Return the task with some consecutive actions as one.

    Its kind is that of the one with the highest risk, unless the assessor gave a kind. It keeps their choices.
    """
    ranked = sorted(actions, key=lambda each: (not each.segment.given, -each.risk, each.start_s - each.end_s))
    rows = [*map(_Rows(task, work).of, ranked)]
    span = Span(min(row.start_s for row in rows), max(row.end_s for row in rows))
    return _changed(task, [(span, _first_said(rows, (*OF_ACTIONS, *_WRITTEN)))])


def confirmed(task: Task, work: Assessment, actions: Sequence[Action]) -> Task:
    """Return the task with the proposed moves that some actions belong to confirmed."""
    moves = dict.fromkeys(each for action in actions if action.proposed for each in actions_of_move(work, action))
    return _laid(task, [*map(_Rows(task, work).of, moves)])


def not_lifted(task: Task, work: Assessment, actions: Sequence[Action]) -> Task:
    """Return the task in which some actions' moves are done with empty hands. Reaches that a move joined part again."""
    rows, laid = _Rows(task, work), list[TaskRow]()
    moves = dict.fromkeys(each for action in actions for each in actions_of_move(work, action))
    for action in (each for each in moves if each.kind in HANDLING):
        segment = action.segment
        row = rows.of(action, action="walk" if action.kind == "carry" else segment.during or "reach")
        starts = sorted({each.start for each in segment.beneath if each.kind == row.action == "reach"})
        cuts_s = (frame_span(work, frame).start_s for frame in starts[1:] if segment.start < frame < segment.stop)
        laid += (part for ends in pairwise((row.start_s, *cuts_s, row.end_s)) for part in _moved(row, Span(*ends)))
    return _laid(task, laid)


def is_edited(action: Action) -> bool:
    """Return whether the assessor gave an action, its method or its key posture."""
    segment = action.segment
    return segment.given or segment.method is not None or segment.key_frame is not None


def as_found(task: Task, work: Assessment, actions: Sequence[Action]) -> Task:
    """Return the task without the edits of some actions."""
    rows = _Rows(task, work)
    return without_edits(task, *map(rows.span, actions))


def without_edits(task: Task, *spans: Span) -> Task:
    """Return the task with nothing said of the actions in some ranges, which are the same or do not overlap."""
    holes, kept = sorted(set(spans)), []
    for row in task.rows:
        if row.kind != "action":
            kept.append(row)
            continue
        inside = holes[
            bisect_right(holes, row.start_s, key=lambda hole: hole.end_s) : bisect_left(holes, (row.end_s, 0))
        ]
        edges_s = [row.start_s, *(edge_s for hole in inside for edge_s in hole), row.end_s]
        parts = (part for ends in zip(edges_s[::2], edges_s[1::2], strict=True) for part in _moved(row, Span(*ends)))
        kept += parts if inside else [row]
    return Task(tuple(kept))


class _Rows:
    """What a task says of each of an assessment's actions."""

    def __init__(self, task: Task, work: Assessment) -> None:
        self._work, rows = work, task.of_kind("action")
        self._given = [row for row in rows if row.action]
        self._choices = {span_of(row): row for row in rows if not row.action}

    def _giving(self, action: Action) -> TaskRow | None:
        time_s = self._work.time_s[action.segment.middle] + 1e-6
        at = bisect_right(self._given, time_s, key=lambda row: row.end_s)
        return self._given[at] if at < len(self._given) and self._given[at].start_s <= time_s else None

    def span(self, action: Action) -> Span:
        """That of the row which gives it, or else its own."""
        return span_of(row) if (row := self._giving(action)) else action_span(action)

    def values(self, action: Action) -> dict[str, Any]:
        """The values of one row that says all that is said of it."""
        segment, rows = action.segment, filter(None, (self._giving(action), self._choices.get(self.span(action))))
        key_s = None if segment.key_frame is None else frame_span(self._work, segment.key_frame).start_s
        chosen = {"method": segment.method, "key_s": key_s and max(key_s, self.span(action).start_s)}
        return _first_said([*rows], ("action", *_WRITTEN)) | chosen

    def of(self, found: Action, **changes: str) -> TaskRow:
        """The row that gives it as it is, but for some changes."""
        values: dict[str, Any] = {"action": found.kind, **self.values(found), **changes}
        return TaskRow(*self.span(found), "action", **values)


def _first_said(rows: Sequence[TaskRow], names: Sequence[str]) -> dict[str, Any]:
    return {name: value for row in reversed(rows) for name in names if (value := getattr(row, name)) not in (None, "")}


def _row(span: Span, values: dict[str, Any]) -> list[TaskRow]:
    """Return a row, or none if it would say nothing. A key posture outside its range is dropped."""
    if (key_s := values.get("key_s")) is not None and not span.start_s <= key_s < span.end_s:
        values = values | {"key_s": None}
    says = span.start_s < span.end_s and any(values.get(name) is not None for name in OF_ACTIONS)
    return [TaskRow(*span, "action", **values)] if says else []


def _moved(row: TaskRow, span: Span) -> list[TaskRow]:
    return _row(span, _first_said([row], (*OF_ACTIONS, *_WRITTEN)))


def _changed(task: Task, changes: Sequence[tuple[Span, dict[str, Any]]]) -> Task:
    cleared = without_edits(task, *(span for span, _values in changes))
    rows = (row for span, values in dict(changes).items() for row in _row(span, values))
    return Task(tuple(outer_first([*cleared.rows, *rows])))


def _laid(task: Task, rows: Sequence[TaskRow]) -> Task:
    return _changed(task, [(span_of(row), _first_said([row], (*OF_ACTIONS, *_WRITTEN))) for row in rows])
