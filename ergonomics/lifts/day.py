"""The lifts of a whole day, by the variable lifting index (Waters and others, 2016).

It pools the lifts, so it is the same however the day is divided into tasks. The sequential index is not: it falls when
one task is cut in two.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..settings import DEFAULT_SETTINGS, ScoreSettings
from .equation import UNITS, LiftingTask, WeightLimit, composite_index, frequency_multiplier, lifting_duration
from .rating import index_risk

_CLASSES = 6


class LiftKind(NamedTuple):
    """One kind of lift within a task."""

    frequency_free_index: float
    """Infinite where the weight limit is zero at any rate."""
    low: bool
    """Whether its origin is below 75 cm."""
    per_min: float
    """Of all the task's lifts."""
    share: float = 1.0
    """Of those lifts."""


def lift_kind(limit: WeightLimit, origin_v_cm: float, per_min: float, share: float = 1.0) -> LiftKind:
    """Return the kind of a lift whose load is known."""
    index = (limit.load or 0) / limit.frequency_free_rwl if limit.frequency_free_rwl else math.inf
    return LiftKind(index, origin_v_cm < UNITS["metric"].best_height, per_min, share)


class Lifting(NamedTuple):
    """The lifts of one task, apart from its hours."""

    kinds: Sequence[LiftKind]
    spell_hours: float | None = None
    """With None, all of the task's hours are one spell."""
    recovery_hours: float | None = None
    """Of light work after each spell. With None there is no rest, and the next lifting follows at once."""
    in_scope: bool = True
    """False if the equation is for none of them. They can then be over its limit, but never within it."""
    paced: bool = True
    """False if a rate was neither seen nor stated, so that the table's slowest stands in."""

    @property
    def hardest(self) -> float:
        return max(kind.frequency_free_index for kind in self.kinds)


Spells = Sequence[tuple[Lifting, float]]
"""Tasks with their hours."""


@dataclass(frozen=True)
class DayLifting:
    """What a day's lifts come to."""

    index: float
    """Infinite where no weight is acceptable."""
    hours: float
    lifts: float
    duration: str | None
    """None beyond the equation's 8 hours. The index is then that of 8 hours, and the true one is higher."""

    @property
    def risk(self) -> int:
        return index_risk(self.index)


def day_lifting(spells: Spells, settings: ScoreSettings = DEFAULT_SETTINGS) -> DayLifting:
    """Return the variable lifting index, or that of one kind of lift at its own pace if that is higher.

    The second keeps slow, easy hours from thinning out a fast and hard one.
    """
    hours, duration = sum(hours for _lifting, hours in spells), _duration(spells, settings)
    counts = [(kind, 60 * each * kind.per_min * kind.share) for lifting, each in spells for kind in lifting.kinds]
    own = [_at_its_own_pace(kind, spells, settings) for kind in {kind for kind, _count in counts}]
    tasks = [LiftingTask(kind.frequency_free_index, count / (60 * hours), kind.low) for kind, count in counts if count]
    pooled = variable_lifting_index(tasks, duration or "long") if tasks else 0.0
    return DayLifting(max([pooled, *own]), hours, sum(count for _kind, count in counts), duration)


def variable_lifting_index(tasks: Sequence[LiftingTask], duration: str) -> float:
    """Return the composite index of six classes of equal width. Each ``per_min`` is over all the lifting hours.

    The hardest class stands at its highest index, and the others at their means. With a limit of zero it is infinite.
    """
    least, most = (extreme(task.frequency_free_index for task in tasks) for extreme in (min, max))
    if math.isinf(most):
        return most
    classes: dict[int, list[LiftingTask]] = {}
    for task in tasks:
        below = int(_CLASSES * (most - task.frequency_free_index) / (most - least + 1e-9))
        classes.setdefault(below, []).append(task)
    merged = []
    for below, members in classes.items():
        per_min = round(sum(each.per_min for each in members), 9)
        mean = sum(each.frequency_free_index * each.per_min for each in members) / (per_min or 1)
        merged.append(LiftingTask(mean if below else most, per_min, any(each.low for each in members)))
    index = composite_index(merged, duration)
    return math.inf if index is None else index


def _at_its_own_pace(kind: LiftKind, spells: Spells, settings: ScoreSettings) -> float:
    """It lasts for the hours of every task that has a lift as hard and as fast."""

    def as_bad(other: LiftKind) -> bool:
        return other.frequency_free_index >= kind.frequency_free_index and other.per_min >= kind.per_min

    duration = _duration([each for each in spells if any(map(as_bad, each[0].kinds))], settings)
    multiplier = frequency_multiplier(kind.per_min, duration or "long", low=kind.low)
    return kind.frequency_free_index / multiplier if multiplier else math.inf


def _duration(spells: Spells, settings: ScoreSettings) -> str | None:
    """Lifting with no stated rest runs together, and may run into the longest spell that has one."""
    rested = [(lifting, hours) for lifting, hours in spells if lifting.recovery_hours is not None]
    unbroken = sum(hours for lifting, hours in spells if lifting.recovery_hours is None)
    longest = max((lifting.spell_hours or hours for lifting, hours in rested), default=0)
    recovery = min((lifting.recovery_hours or 0 for lifting, _hours in rested), default=math.inf)
    return lifting_duration(round(unbroken + longest, 6), recovery, settings)
