"""The same work, tried on bodies that stand for the adult population."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ...core.errors import InputError
from ...core.language import _
from ...ergonomics.change import WhatIf
from ...results.result import Result
from ..bodies import percentile_body
from ..what_if import changeable
from .excerpt import excerpt_of
from .scores import COMPOSITE, Score, Scores, work_frames
from .trial import Trial

_PERCENTILES = range(5, 100, 10)


@dataclass(frozen=True)
class Population:
    """Shares of twenty bodies: the middle of each tenth of Korean women and men, by stature and mass."""

    can_reach: float
    under_limit: Mapping[str, float]
    """By method: those who can reach, and whose score stays within its limit or does not decide their work."""
    scores: Mapping[str, Score]
    """One body's for each of those methods, for its name and its limit."""
    within_all: float
    """Those who can reach, and stay within every limit."""

    @property
    def limits(self) -> dict[str, float]:
        return {key: each.limit for key, each in self.scores.items() if each.limit is not None}


def _by_size(trial: Trial, changes: Mapping[str, Any], sex: str, percentiles: range) -> list[Scores]:
    """Return each size's scores. Sizes between two that pass and fail the same limits are taken to do so too."""
    small, large = (trial.scores(changes, percentile_body(sex, each)) for each in (percentiles[0], percentiles[-1]))
    outcomes = [
        (each.feasible, {key for key, score in each.by_key.items() if not score.within}) for each in (small, large)
    ]
    if outcomes[0] == outcomes[1] or len(percentiles) == 2:
        return [small] * (len(percentiles) - 1) + [large]
    half = len(percentiles) // 2
    return (
        _by_size(trial, changes, sex, percentiles[: half + 1]) + _by_size(trial, changes, sex, percentiles[half:])[1:]
    )


def population_in(trial: Trial, changes: Mapping[str, Any]) -> Population:
    """Try changes on the bodies of the sample."""
    tried = [each for sex in ("female", "male") for each in _by_size(trial, changes, sex, _PERCENTILES)]
    able = [scores for scores in tried if scores.feasible]
    limited = {key: each for scores in tried for key, each in scores.by_key.items() if each.limit is not None}
    over = Counter(key for scores in able for key, each in scores.by_key.items() if not each.within)
    # A lift with no weight limit at all has no composite index.
    over[COMPOSITE] += sum(COMPOSITE not in each.by_key and not each.enough for each in able)
    under = {key: (len(able) - over[key]) / len(tried) for key in limited}
    return Population(len(able) / len(tried), under, limited, sum(scores.enough for scores in tried) / len(tried))


def trial_of(result: Result, change: WhatIf) -> Trial:
    """Return the trial of the part that a change is for, or refuse one with no work to try."""
    result = changeable(result, change)
    if not work_frames(result, change).any():
        raise InputError(_("There is no lift and no hand work here to change."))
    if change.load_kg is None and any(lift.conditions.load_kg is None for lift in change.lifts(result.assessment)):
        raise InputError(
            _("The weight of the load is not given. Enter it under Questions, or as load_kg in the task file.")
        )
    return Trial(result, WhatIf(between_s=change.between_s, task=change.task))


def population(result: Result, **changes: Any) -> Population:
    """Return who can do a result's lifts, or with none its hand work, after any of ``WhatIf``'s changes."""
    real = {name: value for name, value in changes.items() if value is not None and name not in ("between_s", "task")}
    change = WhatIf(**changes)
    return population_in(trial_of(excerpt_of(result, change), change), real)
