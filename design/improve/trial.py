"""A change, tried quickly on the frames that decide it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ...body.model import ShapedBody
from ...core.arrays import Bools
from ...core.things import Prop
from ...ergonomics.actions.elements import Element
from ...ergonomics.actions.kinds import IDLE
from ...ergonomics.assessment import Assessment
from ...ergonomics.change import WhatIf
from ...ergonomics.lifts.rating import Lift
from ...ergonomics.task.rows import Task
from ...ergonomics.timing import first_of_each, frames_in, smoothed
from ...results.result import Result
from ..redo.task import task_for, with_actions
from ..redo.visits import visits_of
from ..what_if import changed_result, fixed_props
from .scores import (
    Scores,
    elements_in,
    frames_of_actions,
    is_in,
    lifting_frames,
    scores_of,
    with_points_added,
    work_frames,
)

_PERIOD_S, _AROUND_S, _SAME_LIFT_M = 0.2, 0.6, 0.25
_MOST_LIFTS, _MOST_ELEMENTS, _MOST_S = 2, 3, 12.0


def _deciding_lifts(lifts: list[Lift], elements: list[Element]) -> list[Lift]:
    """Return those that stand for the worst elements, and then those with the highest index."""
    ranked = sorted(lifts, key=lambda lift: -lift.comparable_index)
    origins = [lift.origin.frame for each in elements for lift in each.typical.segment.lifts]
    rank = {frame: at for at, frame in enumerate(dict.fromkeys(origins))}
    chosen = sorted(ranked, key=lambda lift: rank.get(lift.origin.frame, len(rank)))[:_MOST_LIFTS]
    # The first lift says which of two supports is the origin, where the load goes both ways.
    chosen.sort(key=lambda lift: lift.origin.frame)
    return chosen if not chosen or _goes_as(chosen[0], lifts[0]) else [lifts[0], *chosen]


def _goes_as(one: Lift, other: Lift) -> bool:
    return abs(one.origin.v_m - other.origin.v_m) + abs(one.destination.v_m - other.destination.v_m) < _SAME_LIFT_M


def _deciding_seconds(work: Assessment, frames: Bools, elements: list[Element]) -> Bools:
    """Return the frames round the worst elements' key postures; or with no element, the first of the work."""
    if not (typical := [each.typical for each in elements[:_MOST_ELEMENTS]]):
        return np.asarray(frames & (np.cumsum(frames) <= frames_in(work.time_s, _MOST_S)))
    near, half = np.zeros_like(frames), frames_in(work.time_s, _MOST_S / len(typical) / 2)
    for action in typical:
        near[max(action.key_frame - half, 0) : action.key_frame + half + 1] = True
    return near & frames_of_actions(work, typical)


class Trial:
    """Holds an excerpt: the lifts or the seconds that decide a part of a result, at five frames a second.

    A try works out only the key postures.
    """

    def __init__(self, result: Result, part: WhatIf) -> None:
        work, self.part, frames = result.assessment, part, work_frames(result, part)
        elements, self.whole = elements_in(work, part, frames), scores_of(result, part, frames)
        self.lifts = _deciding_lifts(part.lifts(work), elements)
        frames = lifting_frames(work, self.lifts) if self.lifts else _deciding_seconds(work, frames, elements)
        near = smoothed(frames * 1.0, frames_in(work.time_s, 2 * _AROUND_S)) > 1e-9
        kept = near & first_of_each(work.time_s, _PERIOD_S)
        kept[[end.frame for lift in self.lifts for end in (lift.origin, lift.destination)]] = True
        actions = [each for each in work.actions if is_in(work, each, frames) and each.kind not in IDLE]
        keys = [finding.frame for each in actions for finding in each.by_method.values() if finding.frame is not None]
        kept[keys] |= frames[keys]
        task = with_actions(self._task(result), work, actions)
        stay = (*fixed_props(result), *{*(result.scene or ())} - {*result.fixtures})
        props = tuple(Prop(each, 0, int(kept.sum())) for each in stay)
        self.excerpt = replace(result, motion=result.motion.at(np.flatnonzero(kept)), task=task, props=props)
        self._frames = frames[kept]
        visits = visits_of(self.excerpt.motion, self.excerpt.assessment)
        self.visits = [each for each in visits if each.role or (not self.lifts and self._frames[each.action].any())]
        self._tried: dict[tuple[object, ...], Scores] = {}

    def _task(self, result: Result) -> Task:
        """It has only the excerpt's lifts, at the rate that they have in the whole."""
        rows = []
        for row in task_for(result.assessment, WhatIf()).rows:
            own = (each for each in self.lifts if row.start_s - 1e-6 <= each.origin.time_s < row.end_s - 1e-6)
            if row.kind != "lift":
                rows.append(row)
            elif lift := next(own, None):
                rows.append(replace(row, lifts_per_min=lift.per_min) if lift.paced else row)
        return Task(tuple(rows))

    @cached_property
    def now(self) -> Scores:
        return with_points_added(scores_of(self.excerpt, self.part, self._frames), self._lost_points)

    @cached_property
    def _lost_points(self) -> dict[str, float]:
        """A few seconds show neither repetition nor a long hold. The points for those are added to every try."""
        own, whole = scores_of(self.excerpt, self.part, self._frames).values, self.whole.values
        return {key: max(whole[key] - own[key], 0) for key in own.keys() & whole.keys()}

    def scores(self, changes: Mapping[str, Any], body: ShapedBody | None = None) -> Scores:
        """Return what ``WhatIf``'s changes come to, for the worker or for another body."""
        if not (changes or body):
            return self.now
        if (key := (id(body), *sorted(changes.items()))) not in self._tried:
            size: dict[str, Any] = {"sex": body.model.sex, "stature_m": body.stature_m} if body else {}
            changed = changed_result(self.excerpt, replace(self.part, **changes, **size), body, visits=self.visits)
            self._tried[key] = with_points_added(scores_of(changed, self.part, self._frames), self._lost_points)
        return self._tried[key]
