"""What the assessor changed, set beside what was measured."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..core.arrays import Ints
from ..core.language import _, joined
from ..ergonomics.actions.rating import Action
from ..ergonomics.assessment import Assessment
from ..ergonomics.methods.registry import method_of
from ..ergonomics.task.conditions import frames_of
from ..ergonomics.task.items import ANGLES, SUB_SCORES
from ..ergonomics.task.rows import LIFT_GEOMETRY, Task, TaskRow
from ..results.action_wording import ACTION_LABELS, action_score, action_title
from ..results.result import Result
from ..results.wording import COLUMN_LABELS, KIND_LABELS, clock, item_label, posture_label

_SAME_S, _LISTED = 0.1, 3
"""Times as near as this are the same, since the window and the report round to it; and the most actions named."""


@dataclass(frozen=True)
class Change:
    """One value or one ruling, in words."""

    row: TaskRow
    what: str
    measured: str
    given: str


def _is_change(row: TaskRow, result: Result) -> bool:
    if result.simulated and row.kind == "action" and not (row.reason or row.method or row.key_s is not None):
        return False  # A simulation names its own actions.
    taped = any(getattr(row, name) is not None for name in LIFT_GEOMETRY)
    return (
        row.kind in ("override", "pin", "dismiss", "action")
        or taped
        or bool(row.reason and row.kind in ("lift", "no_lift"))
    )


def as_measured(result: Result) -> Result:
    """Return the result without the assessor's changes. A lift that they added stays, as the camera measures it."""
    untaped: dict[str, Any] = dict.fromkeys(LIFT_GEOMETRY)
    rows = [replace(row, **untaped) for row in result.task.rows if not _is_change(row, result) or row.kind == "lift"]
    return result if tuple(rows) == result.task.rows else replace(result, task=Task(tuple(rows)))


def changes_of(result: Result) -> list[Change]:
    """Return them in order of time."""
    rows = sorted((row for row in result.task.rows if _is_change(row, result)), key=lambda row: row.start_s)
    measured = as_measured(result)
    return [
        change
        for row in rows
        for change in (
            _of_actions(measured.assessment, result.assessment, row)
            if row.kind == "action"
            else _changes(measured, row)
        )
    ]


def unapplied_method(action: Action) -> str | None:
    """Return the name of the method that the assessor chose for an action, if it could not be applied."""
    key = action.segment.method
    return method_of(key).name if key and key not in action.by_method else None


def _actions_in(work: Assessment, row: TaskRow) -> list[Action]:
    """Return the actions whose middles lie in a row's range, or with none those that it touches."""
    touched = [each for each in work.actions if each.start_s < row.end_s and each.end_s > row.start_s + 1e-6]
    return [each for each in touched if row.start_s <= (each.start_s + each.end_s) / 2 < row.end_s] or touched


def _listed(texts: list[str]) -> str:
    texts = [*dict.fromkeys(texts)]
    return joined(", ", texts[:_LISTED] + ["…"] * (len(texts) > _LISTED)) or "–"


def _of_actions(measured: Assessment, given: Assessment, row: TaskRow) -> list[Change]:
    """Return a change for each of the kind, the method and the key posture that a row gives."""
    found, changes = _actions_in(measured, row), list[tuple[str, str, str]]()
    if row.action:
        named = [
            joined(" ", (ACTION_LABELS[each.kind], f"{clock(each.start_s)}–{clock(each.end_s)}")) for each in found
        ]
        same = [
            each
            for each in found
            if each.kind == row.action
            and abs(each.start_s - max(row.start_s, measured.actions[0].start_s)) <= _SAME_S
            and abs(each.end_s - min(row.end_s, measured.actions[-1].end_s)) <= _SAME_S
        ]
        if same and same[0].proposed:
            named = [joined("", (ACTION_LABELS[row.action], " (", _("proposed"), ")"))]
        changes.append(("action", _listed([*named]), _("confirmed") if same else ACTION_LABELS[row.action]))
    if row.method:
        names = [method_of(each.method).name for each in found if each.method]
        chosen, now = method_of(row.method).name, _actions_in(given, row)
        if failed := sum(bool(unapplied_method(each)) for each in now):
            problem = _("{method}: could not be applied to {count} of {all} actions")
            chosen = problem(method=chosen, count=failed, all=len(now))
        changes.append(("method", _listed(names), chosen))
    if row.key_s is not None:
        around = (each for each in measured.actions if each.start_s <= row.key_s < each.end_s)
        changes.append(
            ("key_s", _listed([clock(measured.time_s[each.key_frame]) for each in around]), clock(row.key_s))
        )
    return [Change(row, COLUMN_LABELS[column], before, after) for column, before, after in changes]


def _changes(measured: Result, row: TaskRow) -> list[Change]:
    work = measured.assessment
    span = frames_of(row, work.time_s)
    frames = span.start + np.flatnonzero(work.scored[span])
    if row.kind == "override":
        given = posture_label(row.value) if isinstance(row.value, str) else f"{row.value:g}"
        return [Change(row, item_label(row.item), _measured(measured, row.item, frames) if len(frames) else "–", given)]
    lift = next(
        (lift for lift in work.lifts if row.kind == "lift" and span.start <= lift.origin.frame < span.stop), None
    )
    taped = []
    for name in LIFT_GEOMETRY:
        if lift and (value := getattr(row, name)) is not None:
            end, size, unit = name.split("_")
            seen = getattr(getattr(lift, end), f"{size}_m" if unit == "cm" else "a_deg") * (100 if unit == "cm" else 1)
            taped.append(Change(row, item_label(name), f"{seen:.0f}", f"{value:g}"))
    worst = max(_actions_in(work, row), key=lambda each: each.risk, default=None)
    found = joined(": ", filter(None, (action_title(worst), action_score(worst)))) if worst else "–"
    what = COLUMN_LABELS["action"] if row.kind in ("pin", "dismiss") else _("Lift")
    return taped or [Change(row, what, found, KIND_LABELS[row.kind])]


def _measured(measured: Result, item: str, frames: Ints) -> str:
    work = measured.assessment
    if item == "posture":
        return joined(", ", map(posture_label, np.unique(work.posture[frames]).tolist()))
    if item in ANGLES:
        name, side = ANGLES[item]
        values = getattr(work.angles, name)
    elif item in SUB_SCORES:
        method, step, side = SUB_SCORES[item]
        values = getattr(work.scores[method].steps, step)
    else:
        return f"{100 * work.stature_m if item == 'stature_cm' else work.body_mass_kg:.0f}"
    values = (values if side is None or values.ndim == 1 else values[side])[..., frames]
    return " … ".join(dict.fromkeys(str(round(float(end))) for end in (values.min(), values.max())))
