"""A change, tried quickly on the frames that decide it, and how far it leaves each score from its limit."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ...body.model import ShapedBody
from ...core.arrays import Bools, Floats
from ...ergonomics.assessment import Assessment
from ...ergonomics.change import WhatIf
from ...ergonomics.lifts.handling import Move, covered
from ...ergonomics.lifts.rating import Lift
from ...ergonomics.methods.entry import FrameMethod, TaskMethod, worse_side
from ...ergonomics.methods.registry import frame_methods, frame_methods_by_precedence, point_methods, task_methods
from ...ergonomics.task.rows import Task
from ...ergonomics.timing import first_of_each, frames_in, smoothed
from ...results.result import Result
from ..aims import working_hands
from ..changed_work import task_for
from ..what_if import what_if

_PERIOD_S, _AROUND_S = 0.2, 0.6
_MOST_LIFTS, _MOST_S = 6, 12.0


@dataclass(frozen=True)
class Scores:
    """Of the work that is to change: its lifts, or with none its hand work. Each is the likeliest, not the sure."""

    values: Mapping[str, float]
    """By each method's key."""
    limits: Mapping[str, float]
    feasible: bool
    of_lifts: bool

    @property
    def leading(self) -> str | None:
        """The key of the score that the search goes by: the first that rates the work as a whole, if any does."""
        return next((method.key for method in task_methods() if method.key in self.values), None)

    @property
    def shares(self) -> dict[str, float]:
        """Each score as a share of its limit."""
        return {key: value / self.limits[key] for key, value in self.values.items()}

    @property
    def enough(self) -> bool:
        return self.feasible and max(self.shares.values()) <= 1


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
    work, values, limits = result.assessment, dict[str, float](), dict[str, float]()
    lifts = tuple(part.lifts(work))
    methods: list[FrameMethod | TaskMethod] = [*task_methods(), *frame_methods()]
    for method in methods:
        limit = method.limit.most(work.settings, of_lifts=bool(lifts))
        if limit is not None and (value := _score(method, work, lifts, frames)) is not None:
            values[method.key], limits[method.key] = value, limit
    # Limits are listed with those on the load first, and those on the posture's points after them.
    points = [method.key for method in frame_methods_by_precedence() if not method.unit]
    order = [*(key for key in limits if key not in points), *(key for key in points if key in limits)]
    return Scores(values, {key: limits[key] for key in order}, not result.infeasible, bool(lifts))


def _score(method: FrameMethod | TaskMethod, work: Assessment, lifts: tuple[Lift, ...], frames: Bools) -> float | None:
    if method.limit.score:
        return method.limit.score(replace(work, lifts=lifts))
    if isinstance(method, TaskMethod):
        return method.rate(replace(work, lifts=lifts)).value
    course = Course(work, method)
    return float(course.lasting(course.likeliest)[frames].max())


def _hand_work_points(work: Assessment) -> Floats:
    """Return the (frames,) sum of the points that hand work is limited by, each of its worse side."""
    limited = (method for method in point_methods() if method.limit.hand_work is not None)
    return sum((worse_side(work.scores[method.key].value) for method in limited), np.zeros(len(work.time_s)))


class Trial:
    """Holds an excerpt: the worst few lifts or seconds of a part of a result, at five frames a second."""

    def __init__(self, result: Result, part: WhatIf) -> None:
        work, self.part = result.assessment, part
        self.lifts = sorted(part.lifts(work), key=lambda lift: lift.comparable_index, reverse=True)[:_MOST_LIFTS]
        if self.lifts:
            frames = _lifting(result, self.lifts)
        else:
            frames, second = work_frames(result, part), frames_in(work.time_s, 1.0)
            severity = smoothed(_hand_work_points(work) * frames, second) * frames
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
