"""What the assessor changed, set beside what was measured."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..core.arrays import Ints
from ..core.language import _, joined
from ..ergonomics.task.conditions import frames_of
from ..ergonomics.task.items import ANGLES, SUB_SCORES
from ..ergonomics.task.rows import LIFT_GEOMETRY, Task, TaskRow
from ..results.readout import points_line
from ..results.result import Result
from ..results.wording import KIND_LABELS, item_label, posture_label


@dataclass(frozen=True)
class Change:
    """One value or one ruling, in words."""

    row: TaskRow
    what: str
    measured: str
    given: str


def _is_change(row: TaskRow) -> bool:
    taped = any(getattr(row, name) is not None for name in LIFT_GEOMETRY)
    return (
        row.kind in ("override", "pin", "dismiss", "action")
        or taped
        or bool(row.reason and row.kind in ("lift", "no_lift"))
    )


def as_measured(result: Result) -> Result:
    """Return the result without the assessor's changes. A lift that they added stays, as the camera measures it."""
    untaped: dict[str, Any] = dict.fromkeys(LIFT_GEOMETRY)
    rows = [replace(row, **untaped) for row in result.task.rows if not _is_change(row) or row.kind == "lift"]
    return result if tuple(rows) == result.task.rows else replace(result, task=Task(tuple(rows)))


def changes_of(result: Result) -> list[Change]:
    """Return them in order of time."""
    rows = sorted(filter(_is_change, result.task.rows), key=lambda row: row.start_s)
    measured = as_measured(result)
    return [change for row in rows for change in _changes(measured, row)]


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
    worst = points_line(work, int(frames[work.risk[frames].argmax()])) if len(frames) else "–"
    return taped or [
        Change(row, _("Moment") if row.kind in ("pin", "dismiss") else _("Lift"), worst, KIND_LABELS[row.kind])
    ]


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
