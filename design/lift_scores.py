"""A rehearsed lift's score, for the worker and for a small and a large body who do the same lift."""

from dataclasses import dataclass, replace

import numpy as np

from ..core.language import Text, _
from ..ergonomics.actions.kinds import HANDLING
from ..ergonomics.task.rows import Task, TaskRow
from ..results.action_wording import action_score
from ..results.result import Result
from .bodies import SIZES, percentile_body
from .rehearsal import Handled
from .what_if import what_if

_BEFORE_S, _AFTER_S = 2.0, 1.0


@dataclass(frozen=True)
class LiftScore:
    """One body's."""

    who: Text
    risk: int | None
    """None if the body cannot do the lift."""
    score: Text


def lift_scores(rehearsed: Result, lift: Handled) -> list[LiftScore]:
    """Return the scores of one of a rehearsal's lifts, the worker's first; none if the lift was not scored."""
    time_s = rehearsed.motion.time_s
    rated = [each for each in rehearsed.assessment.lifts if lift.grasp_s - 1e-3 <= each.origin.time_s < lift.release_s]
    if not rated:
        return []
    frames = np.arange(*np.searchsorted(time_s, (lift.grasp_s - _BEFORE_S, lift.release_s + _AFTER_S)))
    start_s, end_s = (round(end.time_s, 6) for end in (rated[0].origin, rated[0].destination))
    own = TaskRow(start_s, end_s, "lift", load_kg=lift.origin.mass_kg, lifts_per_min=rated[0].per_min)
    task = Task((*rehearsed.task.of_kind("task"), own, TaskRow(kind="no_lift")))
    alone = replace(rehearsed, motion=rehearsed.motion.at(frames), task=task, props=())
    others = {name: what_if(alone, body=percentile_body(*SIZES[name])) for name in [*SIZES][::2]}
    return [_score(who, each, lift) for who, each in {_("Worker"): rehearsed, **others}.items()]


def _score(who: Text, result: Result, lift: Handled) -> LiftScore:
    own = [
        each
        for each in result.assessment.actions
        if each.kind in HANDLING and each.end_s > lift.grasp_s and each.start_s < lift.release_s
    ]
    worst = max(own, key=lambda each: each.risk, default=None)
    if result.infeasible or worst is None:
        return LiftScore(who, None, _("Out of reach") if result.infeasible else _("Not assessed"))
    return LiftScore(who, worst.risk, action_score(worst) or _("Not assessed"))
