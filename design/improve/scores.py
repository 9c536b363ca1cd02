"""What the work that is to change comes to: the scores of its elements, each beside its limit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...core.arrays import Bools
from ...core.language import _
from ...ergonomics.actions.elements import Element, elements_of
from ...ergonomics.actions.rating import Action
from ...ergonomics.assessment import Assessment
from ...ergonomics.change import WhatIf
from ...ergonomics.lifts.rating import OVER_LIMIT, Lift, composite_indices
from ...ergonomics.methods.entry import Finding, FrameMethod, TaskMethod
from ...ergonomics.methods.liberty import LIBERTY
from ...ergonomics.methods.niosh import NIOSH
from ...ergonomics.methods.reba import REBA, REBA_POSTURE
from ...ergonomics.methods.registry import METHODS, method_of, task_methods
from ...ergonomics.settings import ScoreSettings
from ...results.action_wording import value_text
from ...results.result import Result
from ..redo.visits import working_hands

COMPOSITE = "composite"
"""The key of NIOSH's composite index, which is of all the lifts together."""
_SHARED_S = 0.5
"""An action that shares this long with the work is a part of it, wherever its key posture is. Chosen."""
_SHARE_PER_RISK = 0.75
"""Stands for the share of a score that has no number or no limit. Low is then within the limit, and medium over it."""


@dataclass(frozen=True)
class Score:
    """One method's worst finding among the elements that it is for."""

    label: str
    finding: Finding
    limit: float | None
    """The most that its value may be; None if only its risk tells."""
    share: float
    """Of the limit."""

    @property
    def text(self) -> str:
        """As the report prints it."""
        return value_text(self.finding)

    @property
    def within(self) -> bool:
        return self.share <= 1 and (self.finding.risk or 0) < OVER_LIMIT


@dataclass(frozen=True)
class Scores:
    """Of the work that is to change: its lifts, or with none its hand work."""

    by_key: Mapping[str, Score]
    """Of the methods that decide its elements, in the registry's order, and ``COMPOSITE``."""
    feasible: bool
    of_lifts: bool

    @property
    def values(self) -> dict[str, float]:
        return {key: each.finding.value for key, each in self.by_key.items() if each.finding.value is not None}

    @property
    def limits(self) -> dict[str, float]:
        return {key: each.limit for key, each in self.by_key.items() if each.limit is not None}

    @property
    def shares(self) -> dict[str, float]:
        """Each score as a share of its limit."""
        return {key: each.share for key, each in self.by_key.items()}

    @property
    def risk(self) -> int:
        """That of its worst element."""
        return max((each.finding.risk or 0 for each in self.by_key.values()), default=0)

    @property
    def enough(self) -> bool:
        return self.feasible and all(each.within for each in self.by_key.values())


def frames_of_actions(work: Assessment, actions: Sequence[Action]) -> Bools:
    """Return the frames that lie in some actions."""
    frames = np.zeros(len(work.time_s), np.bool_)
    for action in actions:
        frames[action.frames] = True
    return frames


def lifting_frames(work: Assessment, lifts: Sequence[Lift]) -> Bools:
    """Return the frames of the actions that some lifts are done in, from the reach for the load to the way back."""
    frames = np.zeros(len(work.time_s), np.bool_)
    for lift in lifts:
        frames[lift.origin.frame : lift.destination.frame + 1] = True
    origins = {lift.origin.frame for lift in lifts}
    own = [each for each in work.actions if any(lift.origin.frame in origins for lift in each.segment.lifts)]
    return frames | frames_of_actions(work, own)


def work_frames(result: Result, part: WhatIf) -> Bools:
    """Return the frames of a part's lifts, or with none of its hand work."""
    work = result.assessment
    if lifts := part.lifts(work):
        return lifting_frames(work, lifts)
    return np.asarray(working_hands(work).any(0) & part.frames(work))


def is_in(work: Assessment, action: Action, frames: Bools) -> bool:
    """Return whether an action is a part of the work in some frames."""
    return bool(frames[action.key_frame] or work.duration_s[action.frames] @ frames[action.frames] >= _SHARED_S)


def elements_in(work: Assessment, part: WhatIf, frames: Bools) -> list[Element]:
    """Return the elements of a part that are done in some frames and have a score, the worst first.

    One that is listed for review is among them: work is not called safe because it was hidden.
    """
    chosen = part.frames(work) | frames
    elements = elements_of(work, [action for action in work.actions if is_in(work, action, chosen)])
    scored = (each for each in elements if each.typical.method and not each.typical.dismissed)
    return [each for each in scored if any(is_in(work, action, frames) for action in each.actions)]


def scores_of(result: Result, part: WhatIf, frames: Bools) -> Scores:
    """Return a result's scores over the ``work_frames`` of the recorded one."""
    work, found = result.assessment, dict[str, list[Finding]]()
    lifts, typical = part.lifts(work), [each.typical for each in elements_in(work, part, frames)]
    for action in typical:
        for key, finding in action.by_method.items():
            # REBA keeps one name while the load changes, so that it can be compared.
            unloaded = bool(lifts) and key == REBA.key and action.segment.method != key and action.kind != "hold"
            found.setdefault(REBA_POSTURE.key if unloaded else key, []).append(finding)
    for whole in task_methods():
        if whole.of_recording and whole.limit.most(work.settings, of_lifts=bool(lifts)) is not None:
            found[whole.key] = [whole.rate(work, [action.segment for action in typical])]
    scores = {}
    for method in (method for method in METHODS if method.key in found):
        worst = max(found[method.key], key=lambda each: (each.risk or 0, each.severity))
        scores[method.key] = _score(method, worst, _limit(method, work.settings, of_lifts=bool(lifts)))
    if (
        NIOSH.key in scores
        and len(lifts) > 1
        and (index := max(filter(None, composite_indices(tuple(lifts)).values()), default=0))
    ):
        limit, together = scores[NIOSH.key].limit or 1, Finding(risk=None, meaning="", value=index, digits=2)
        scores[COMPOSITE] = Score(_("composite lifting index"), together, limit, index / limit)
    return Scores(scores, not result.infeasible, bool(lifts))


def with_points_added(scores: Scores, points: Mapping[str, float]) -> Scores:
    """Return scores with more points for some methods that score frames."""
    by_key = dict(scores.by_key)
    for key in (points.keys() & scores.values.keys()) - {COMPOSITE}:
        method, score = method_of(key), by_key[key]
        if isinstance(method, FrameMethod) and not method.unit:
            value = scores.values[key] + points[key]
            by_key[key] = _score(method, replace(score.finding, value=value, risk=int(method.risk(value))), score.limit)
    return replace(scores, by_key=by_key)


def _limit(method: FrameMethod | TaskMethod, settings: ScoreSettings, *, of_lifts: bool) -> float | None:
    """The limit of a method that gives points is never one at which its risk is medium."""
    limit = method.limit.most(settings, of_lifts=of_lifts)
    if isinstance(method, TaskMethod) or method.unit or not method.top:
        return limit if method.limit.per_body else None
    points = np.arange(1, int(method.top) + 1)
    highest = float(points[method.risk(points) < OVER_LIMIT].max(initial=1))
    return highest if limit is None else min(limit, highest)


def _score(method: FrameMethod | TaskMethod, finding: Finding, limit: float | None) -> Score:
    share = _SHARE_PER_RISK * (finding.risk or 0) if finding.value is None or not limit else finding.value / limit
    label = _("Women capable") if method is LIBERTY else method.limit.label if method is NIOSH else method.name
    return Score(label, finding, limit, share)
