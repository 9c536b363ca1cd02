"""How often and for how long each task has a hand at work: as typed, or else as the hands' motion shows it.

A camera sees no force and no fingers. What it counts as an exertion is one stroke of a hand, out and back.
"""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Bools
from .task.rows import TaskRow
from .timing import bridged, rises, speed
from .work import ObservedWork

_STROKE_M = 0.06
_BUSY_M_PER_S, _OVER_S, _PAUSE_S = 0.15, 0.3, 0.3
"""A hand is at work while it holds a load or moves this fast, and through a pause as short as the last."""
_LEAST_S, _LEAST_STROKES, _LEAST_SEEN = 10.0, 3, 0.7
"""With less, a recording shows no rhythm."""


@dataclass(frozen=True)
class HandWork:
    """One hand in one task. None is neither typed nor seen."""

    conditions: TaskRow
    per_min: float | None
    duty_percent: float | None
    side: str = ""
    """``left`` or ``right`` if anything was measured; otherwise it is the harder worked hand."""

    @property
    def unsaid(self) -> tuple[str, ...]:
        """The task's columns that a method for the hands still needs."""
        row = self.conditions
        given = {
            "effort": row.effort,
            "hours_per_day": row.hours_per_day,
            "exertions_per_min": self.per_min,
            "duty_percent": self.duty_percent,
        }
        return tuple(column for column, value in given.items() if value is None)


def hand_task(row: TaskRow) -> Hashable:
    """Return what rows have in common that describe the same work of the hands."""
    said = row.effort, row.exertions_per_min, row.duty_percent, row.wrist_flexion_deg, row.wrist_extension_deg
    return row.name, row.wrist, row.strokes, *said


def typed_hand_work(row: TaskRow) -> list[HandWork]:
    """Return what a row alone says of the hands; nothing unless it gives their effort."""
    return [HandWork(row, row.exertions_per_min, row.duty_percent)] if row.effort is not None else []


def seen_hand_work(work: ObservedWork) -> list[HandWork]:
    """Return each hand's work wherever the task gives an effort."""
    found, kinds = list[HandWork](), dict[Hashable, list[int]]()
    for at in np.unique(work.conditions.index[work.scored]).tolist():
        if (row := work.conditions.rows[at]).effort is not None:
            kinds.setdefault(hand_task(row), []).append(at)
    for rows in kinds.values():
        row, frames = work.conditions.rows[rows[0]], np.isin(work.conditions.index, rows) & work.scored
        if row.strokes is False or None not in (row.exertions_per_min, row.duty_percent):
            found += typed_hand_work(row)
            continue
        sides = [side for side in ("left", "right") if row.hands in (None, "both", side)]
        found += [*filter(None, (_measured(work, row, frames, side) for side in sides))] or typed_hand_work(row)
    return found


def _measured(work: ObservedWork, row: TaskRow, frames: Bools, side: str) -> HandWork | None:
    at, exposure_s = int(side == "right"), work.exposure_s * frames
    seconds = float(exposure_s.sum())
    if seconds < _LEAST_S or exposure_s @ ~work.marked[2 + at] < _LEAST_SEEN * seconds:
        return None
    hand_m = np.c_[work.angles.hand_reach_m[at], work.geometry.wrist_over_shoulder_m[at], work.angles.wrist_side_m[at]]
    able = frames & np.logical_not(work.worksheet.walking)  # Arms also swing.
    if able.sum() < 2:
        return None
    along_m = hand_m @ np.linalg.eigh(np.cov(hand_m[able].T))[1][:, -1]
    # Either end of a stroke may be taken for its start, and a mirror image must give the same count.
    strokes = sum(int((rises(work.time_s, sign * along_m, _STROKE_M) & able).sum()) for sign in (1, -1)) / 2
    if strokes < _LEAST_STROKES:
        return None
    moving = bridged((speed(work.time_s, hand_m, _OVER_S) > _BUSY_M_PER_S) & able, work.time_s, _PAUSE_S)
    duty_percent = 100 * float(exposure_s @ (moving | work.holding)) / seconds
    return HandWork(
        row,
        60 * strokes / seconds if row.exertions_per_min is None else row.exertions_per_min,
        duty_percent if row.duty_percent is None else row.duty_percent,
        side,
    )
