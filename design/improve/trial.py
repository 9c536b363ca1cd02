"""A change, tried quickly on the frames that decide it, and how far it leaves each score from its limit."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ...body.model import ShapedBody
from ...core.arrays import Bools
from ...core.language import _
from ...ergonomics.change import WhatIf
from ...ergonomics.lifts.handling import Move, covered
from ...ergonomics.lifts.rating import Lift, composite_indices
from ...ergonomics.methods.liberty import LIBERTY
from ...ergonomics.methods.registry import frame_methods
from ...ergonomics.peaks import Course
from ...ergonomics.task.rows import Task
from ...ergonomics.timing import first_of_each, frames_in, smoothed
from ...results.result import Result
from ..aims import working_hands
from ..changed_work import task_for
from ..what_if import what_if

INDEX, INCAPABLE = "niosh", "liberty"
LIFTING_LIMITS = {INDEX: 1.0, "l5s1": 3400.0, "reba": 7.0}
"""The load alone makes REBA medium, so a lift is only to stay below high."""
HAND_WORK_LIMITS = {"reba": 3.0, "rula": 4.0}
LABELS = {
    INDEX: _("lifting index"),
    "l5s1": _("L5/S1 (N)"),
    "reba": "REBA",
    "rula": "RULA",
    INCAPABLE: _("women not capable (%)"),
}
_NO_LIMIT_INDEX = 10.0
"""Stands for the index of a lift whose weight limit is zero."""
_PERIOD_S, _AROUND_S = 0.2, 0.6
_MOST_LIFTS, _MOST_S = 6, 12.0


@dataclass(frozen=True)
class Scores:
    """Of the work that is to change: its lifts, or with none its hand work. Each is the likeliest, not the sure."""

    values: Mapping[str, float]
    limits: Mapping[str, float]
    feasible: bool

    @property
    def shares(self) -> dict[str, float]:
        """Each score as a share of its limit."""
        return {key: value / self.limits[key] for key, value in self.values.items()}

    @property
    def enough(self) -> bool:
        return self.feasible and max(self.shares.values()) <= 1


def _index(lift: Lift) -> float:
    return (lift.as_if.index or 0.0) if lift.as_if.rwl else _NO_LIMIT_INDEX


def _lifting(result: Result, lifts: list[Lift]) -> Bools:
    return covered([Move(lift.origin.frame, lift.destination.frame) for lift in lifts], len(result.motion.time_s))


def work_frames(result: Result, part: WhatIf) -> Bools:
    """Return the frames of a part's lifts, or with none of its hand work."""
    work = result.assessment
    if lifts := part.lifts(work):
        return _lifting(result, lifts)
    return np.asarray(working_hands(work).any(0) & part.frames(work))


def scores_of(result: Result, part: WhatIf, frames: Bools) -> Scores:
    """Return a result's scores over the ``work_frames`` of the recorded one."""
    work, values = result.assessment, dict[str, float]()
    limits = dict(LIFTING_LIMITS if (lifts := part.lifts(work)) else HAND_WORK_LIMITS)
    if lifts:
        values[INDEX] = max(*map(_index, lifts), *filter(None, composite_indices(tuple(lifts)).values()), 0.0)
        if (capable := LIBERTY.rate(replace(work, lifts=tuple(lifts))).value) is not None:
            values[INCAPABLE], limits[INCAPABLE] = 100 - capable, 100 - work.settings.capable_percent
    for course in (Course(work, method) for method in frame_methods() if method.key in limits):
        values[course.method.key] = float(course.lasting(course.likeliest)[frames].max())
    return Scores(values, limits, not result.infeasible)


class Trial:
    """Holds an excerpt: the worst few lifts or seconds of a part of a result, at five frames a second."""

    def __init__(self, result: Result, part: WhatIf) -> None:
        work, self.part = result.assessment, part
        self.lifts = sorted(part.lifts(work), key=_index, reverse=True)[:_MOST_LIFTS]
        if self.lifts:
            frames = _lifting(result, self.lifts)
        else:
            frames, second = work_frames(result, part), frames_in(work.time_s, 1.0)
            severity = smoothed((work.reba.final.max(0) + work.rula.final.max(0)) * frames * 1.0, second) * frames
            frames &= severity >= np.sort(severity)[-round(_MOST_S * second) :][0]
            frames &= np.cumsum(frames) <= 2 * _MOST_S * second
        near = smoothed(frames * 1.0, frames_in(work.time_s, 2 * _AROUND_S)) > 1e-9
        kept = near & first_of_each(work.time_s, _PERIOD_S)
        kept[[end.frame for lift in self.lifts for end in (lift.origin, lift.destination)]] = True
        rows = []
        for row in task_for(result.motion, work, WhatIf()).rows:
            if row.kind != "lift":
                rows.append(row)
            elif lift := next(
                (each for each in self.lifts if row.start_s - 1e-6 <= each.origin.time_s < row.end_s), None
            ):
                rows.append(replace(row, lifts_per_min=lift.per_min) if lift.paced else row)
        self.excerpt = replace(result, motion=result.motion.at(np.flatnonzero(kept)), task=Task(tuple(rows)))
        self._frames = frames[kept]
        self._tried: dict[tuple[object, ...], Scores] = {}

    @cached_property
    def now(self) -> Scores:
        return scores_of(self.excerpt, self.part, self._frames)

    def scores(self, changes: Mapping[str, Any], body: ShapedBody | None = None) -> Scores:
        """Return what ``WhatIf``'s changes come to, for the worker or for another body."""
        if not (changes or body):
            return self.now
        if (key := (id(body), *sorted(changes.items()))) not in self._tried:
            changed = what_if(self.excerpt, body=body, between_s=self.part.between_s, task=self.part.task, **changes)
            self._tried[key] = scores_of(changed, self.part, self._frames)
        return self._tried[key]
