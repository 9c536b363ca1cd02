"""A whole day's work of one hand: the cumulative Strain Index, and time-weighted hand activity.

Both are the same however the day is divided into tasks, and neither falls when work is added.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .hand_work import HandWork
from .methods.hand_activity import LEAST_HOURS, activity_rating, hand_force_limits, level_of
from .methods.hands import HandRating
from .methods.strain import hours_multiplier, strain_per_day


class HandLoad(NamedTuple):
    """One hand's work in a task, apart from its hours. None is for a method that is not to decide it."""

    side: str
    """``left``, ``right``, or empty for the harder worked hand, which may be either."""
    effort: float
    strain: float | None
    """The Revised Strain Index without its multiplier for hours."""
    level: float | None
    """Of hand activity."""

    @property
    def activity(self) -> float:
        """Orders work as ACGIH's limits do, which fall by 0.56 of effort with each level."""
        return self.effort + hand_force_limits(0)[1] - hand_force_limits(self.level or 0)[1]


def hand_load(hand: HandWork) -> HandLoad:
    """Return the load of a hand whose effort, pace and duty are known."""
    return HandLoad(hand.side, hand.conditions.effort or 0.0, strain_per_day(hand), level_of(hand))


@dataclass(frozen=True)
class DayActivity:
    """Hand activity and effort, each weighted by time over the day's hardest four hours."""

    level: float
    effort: float

    @property
    def rating(self) -> HandRating:
        return activity_rating(self.level, self.effort)


def cumulative_strain_index(tasks: Sequence[tuple[float, float]]) -> float:
    """Return CUSI (Garg and others, 2017), of tasks given as a ``HandLoad.strain`` and hours.

    The hardest task counts in full. Each further one adds what its hours add to the multiplier for hours.
    """
    index = hours = before = 0.0
    for strain, own_hours in sorted(tasks, reverse=True):
        hours += own_hours
        after = hours_multiplier(round(hours, 6))
        index, before = index + strain * (after - before), after
    return index


def day_activity(tasks: Sequence[tuple[HandLoad, float]]) -> DayActivity | None:
    """Return None for under four hours, which the limit is not for. Easier hours would only thin the mean."""
    left, level, effort = float(LEAST_HOURS), 0.0, 0.0
    for load, hours in sorted(tasks, key=lambda each: (each[0].activity, each[0].effort), reverse=True):
        taken = min(hours, left)
        level, effort, left = level + taken * (load.level or 0), effort + taken * load.effort, left - taken
    return DayActivity(round(level / LEAST_HOURS, 9), round(effort / LEAST_HOURS, 9)) if left < 1e-6 else None
