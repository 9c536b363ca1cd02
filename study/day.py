"""A whole day of work: a job's or a worker's. Its risk is the same however it is divided into unit tasks.

Lifts are pooled by the variable lifting index, and the hands' work by the cumulative Strain Index and time-weighted
hand activity. A task has the risk that it comes to together with all of the day's work that is no harder; or, if that
is higher, the risk that it would have if it filled the hours of all such work, up to the day's.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import NamedTuple, TypeAlias

import numpy as np

from ..core.arrays import Floats
from ..core.language import _, joined
from ..ergonomics.hand_day import HandLoad, cumulative_strain_index, day_activity
from ..ergonomics.lifts.day import day_lifting
from ..ergonomics.lifts.rating import OVER_LIMIT
from ..ergonomics.methods.burden import THRESHOLDS, burden_status
from ..ergonomics.methods.lifft import lifft_percent
from ..ergonomics.methods.strain import strain_rating
from ..ergonomics.settings import DEFAULT_SETTINGS
from .digest import floored, highest
from .unit_task import UnitTask

RISK_WEIGHTS = (0.0, 0.25, 1.0, 3.0, 9.0)
"""An hour at each risk, in hours at medium risk. They are ours, and serve only to order jobs."""
_RAISED_WEIGHTS = (1.0, 1.0, 3.0, 9.0, 27.0)
"""The same in a job with many symptoms: one level higher, and at least medium."""
_ADDS_SHARE = 0.1
"""A task adds to a burden task if eight hours of it would make up this share of the criterion. Chosen."""
_HANDS = {"left": _("left hand"), "right": _("right hand")}
Hours: TypeAlias = Sequence[tuple[UnitTask, float]]


class DayScore(NamedTuple):
    """What one method makes of some of a day's tasks together."""

    hazard: str
    name: str
    value: str
    risk: int | None
    meaning: str
    side: str = ""
    lower_bound: bool = False
    """Whether the day is longer than the method is for."""


@dataclass(frozen=True, eq=False)
class Day:
    """Unit tasks with their hours: a job's, a worker's, or one alone. Hours of None are not known."""

    name: str
    spells: Sequence[tuple[UnitTask, float | None]]
    people: int = 0
    raised_with: Sequence[str] = ()
    """If symptoms raise its priority, the jobs whose answers were counted together. It is one of them."""

    @property
    def raised(self) -> bool:
        return bool(self.raised_with)

    @property
    def hours(self) -> float:
        return sum(hours or 0 for _task, hours in self.spells)

    @property
    def complete(self) -> bool:
        """Whether every task has its hours and a verdict. If not, the figures are only lower bounds."""
        return bool(self.spells) and all(None not in (hours, self.risk_of(task)) for task, hours in self.spells)

    @property
    def provisional(self) -> bool:
        """Whether an input that could change its risk is missing."""
        return any(each.needs for task, hours in self.spells if hours != 0 for each in task.digests)

    @cached_property
    def risk(self) -> int | None:
        return highest(self.risk_of(task) for task, hours in self.spells if hours != 0)

    def risk_of(self, task: UnitTask) -> int | None:
        """Return the risk of one of its tasks, in this day."""
        pooled = self._pooled[1]
        return highest((task.steady_risk, *pooled[task].values())) if task in pooled else task.risk

    def pooled_risk(self, task: UnitTask, hazard: str) -> int | None:
        """Return the risk of a task's lifts (``force``) or of its hand work (``repetition``), in this day."""
        return self._pooled[1].get(task, {}).get(hazard)

    @property
    def scores(self) -> list[DayScore]:
        """Of all its lifts, and of each hand's work. Hands that work alike are listed once."""
        return self._pooled[0]

    @cached_property
    def risk_hours(self) -> Floats:
        """(5,) at each risk. That of a task's lifts or hand work holds for all of its hours."""
        rated = [(task, hours) for task, hours in self.spells if hours and self.risk_of(task) is not None]
        shares = (floored(task.steady_shares, highest(self._pooled[1][task].values())) * hours for task, hours in rated)
        return sum(shares, np.zeros(5))

    @property
    def exposure(self) -> float:
        """Risk and time together, by ``RISK_WEIGHTS``."""
        return float(self.risk_hours @ RISK_WEIGHTS)

    @property
    def priority(self) -> float:
        """The exposure, after symptoms. Hours with no verdict then count too."""
        unrated_hours = self.hours - self.risk_hours.sum()
        return float(self.risk_hours @ _RAISED_WEIGHTS + unrated_hours) if self.raised else self.exposure

    @cached_property
    def _pooled(self) -> tuple[list[DayScore], dict[UnitTask, dict[str, int | None]]]:
        timed = [(task, hours) for task, hours in self.spells if hours]
        risks: dict[UnitTask, dict[str, int | None]] = {task: {} for task, _hours in timed}
        scores: dict[DayScore, list[str]] = {}
        for hardness, rate, side in _methods(timed):
            if not hardness:
                continue
            whole = rate(rated := [each for each in timed if each[0] in hardness])
            all_hours = sum(hours for _task, hours in rated)
            scores.setdefault(whole, []).append(side)
            for task, graded in _graded(timed, hardness, rate).items():
                filled = rate([(task, all_hours)]).risk
                risk = highest((graded, filled and min(filled, whole.risk or 0)))
                if whole.hazard == "force":
                    risk = _of_lifts(task, risk, too_long=whole.lower_bound)
                risks[task][whole.hazard] = highest((risk, risks[task].get(whole.hazard)))
        listed = [
            each._replace(side=_HANDS.get(sides[0], "") if len(sides) == 1 else "") for each, sides in scores.items()
        ]
        return listed, risks

    @cached_property
    def _burden_amounts(self) -> dict[int, Floats]:
        totals = {number: np.array([0, 0, 0 if self.spells else math.inf]) for number in THRESHOLDS}
        for task, hours in self.spells:
            for number, rates in task.burden_rates.items() if not task.exempt and hours != 0 else ():
                totals[number] = totals[number] + (rates * hours if hours else np.where(rates > 0, (0, 0, math.inf), 0))
        return totals

    @property
    def burdens(self) -> dict[int, tuple[float, float]]:
        """The least and the most hours, or lifts, of each burden task."""
        return {number: (float(each[0]), float(each[2])) for number, each in self._burden_amounts.items()}

    def likely(self, number: int) -> float:
        """Return the hours or the lifts of a burden task, if each task is all day like its recording."""
        return float(self._burden_amounts[number][1])

    def burden_status(self, number: int, task: UnitTask | None = None) -> str:
        """Return ``applies``, ``proposed``, ``needs_input`` or ``does_not_apply``; of a task, if it adds to that."""
        statuses = ("applies", "proposed", "needs_input")
        for at, (status, amount) in enumerate(zip(statuses, self._burden_amounts[number].tolist(), strict=True)):
            adds = task is None or (
                not task.exempt and 8 * task.burden_rates[number][at] >= _ADDS_SHARE * THRESHOLDS[number]
            )
            if adds and burden_status(number, amount) == "applies":
                return status
        return "does_not_apply"

    def burden_numbers(self, status: str = "applies", task: UnitTask | None = None) -> list[int]:
        """Return the burden tasks that have a status. Those that are proposed also need input."""
        wanted = (status, "proposed") if status == "needs_input" else (status,)
        return [number for number in THRESHOLDS if self.burden_status(number, task) in wanted]

    @property
    def lifft_percent(self) -> float | None:
        """From the damage of all the day's lifts; None if that of some is not known, or there are none."""
        damages = [(task.damage_per_hour, hours) for task, hours in self.spells if task.damage_per_hour != 0]
        if not damages or any(None in each for each in damages):
            return None
        return lifft_percent(sum((damage or 0) * (hours or 0) for damage, hours in damages))

    def with_task(self, old: UnitTask, new: UnitTask) -> "Day":
        """Return the day with one task in place of another, for the same hours unless the new one has its own."""
        spells = [(new, new.hours or hours) if task is old else (task, hours) for task, hours in self.spells]
        return replace(self, spells=spells)


def alone(task: UnitTask) -> Day:
    """Return a unit task's own hours as a day."""
    return Day(task.name, [(task, task.hours)])


def _methods(timed: Hours) -> list[tuple[dict[UnitTask, float], Callable[[Hours], DayScore], str]]:
    """Return for each method and hand how hard each of its tasks is, and what rates some of them together."""
    tasks = [task for task, _hours in timed]
    lifts = {task: task.lifting.hardest for task in tasks if task.lifting}
    found: list[tuple[dict[UnitTask, float], Callable[[Hours], DayScore], str]] = [(lifts, _lifting_score, "")]
    for side in _HANDS:
        strains = {task: max(each) for task in tasks if (each := [h.strain for h in task.hands(side) if h.strain])}
        loads = {
            task: max(active, key=lambda hand: (hand.activity, hand.effort))
            for task in tasks
            if (active := [hand for hand in task.hands(side) if hand.level is not None])
        }
        found.append((strains, partial(_strain_score, strains), side))
        found.append(({task: load.activity for task, load in loads.items()}, partial(_activity_score, loads), side))
    return found


def _graded(
    timed: Hours, hardness: Mapping[UnitTask, float], rate: Callable[[Hours], DayScore]
) -> dict[UnitTask, int | None]:
    """Return each task's risk together with those that are no harder. It rises with hardness, so bisection finds it."""
    steps = sorted({*hardness.values()})

    @cache
    def risk_up_to(step: float) -> int:
        risk = rate([each for each in timed if hardness.get(each[0], math.nan) <= step]).risk
        return -1 if risk is None else risk

    firsts = [bisect_left(steps, level, key=risk_up_to) for level in range(4)]
    return {
        task: highest(level for level, first in enumerate(firsts) if first < len(steps) and steps[first] <= own)
        for task, own in hardness.items()
    }


def _of_lifts(task: UnitTask, risk: int | None, *, too_long: bool) -> int | None:
    """Outside its scope the equation can show that lifts are over the limit, but not that they are within it."""
    in_scope = bool(task.lifting and task.lifting.in_scope) and not too_long
    others = [each.long_day_risk for each in task.digests if too_long]
    return highest((risk if in_scope or (risk or 0) >= OVER_LIMIT else None, *others))


def _lifting_score(timed: Hours) -> DayScore:
    ratio = max(each.recovery_ratio for task, _hours in timed for each in task.digests)
    spells = [(task.lifting, hours) for task, hours in timed if task.lifting]
    found = day_lifting(spells, replace(DEFAULT_SETTINGS, niosh_recovery_ratio=ratio))
    value = "≥\xa0" * (found.duration is None) + (f"{found.index:.2f}" if math.isfinite(found.index) else "∞")
    meaning = _("{lifts:,.0f} lifts in {hours:.3g} h", lifts=found.lifts, hours=found.hours)
    if not all(lifting.paced for lifting, _hours in spells):
        meaning = joined(". ", (meaning, _("Where no rate was seen or entered, one lift in five minutes is assumed")))
    return DayScore(
        "force", _("Variable lifting index"), value, found.risk, meaning, lower_bound=found.duration is None
    )


def _strain_score(strains: Mapping[UnitTask, float], timed: Hours) -> DayScore:
    index = cumulative_strain_index([(strains[task], hours) for task, hours in timed])
    rating = strain_rating(round(index, 9), min(each.strain_limit for task, _hours in timed for each in task.digests))
    return DayScore("repetition", _("Cumulative Strain Index"), f"{index:.1f}", rating.risk, rating.meaning)


def _activity_score(loads: Mapping[UnitTask, HandLoad], timed: Hours) -> DayScore:
    name = _("Time-weighted hand activity")
    if not (found := day_activity([(loads[task], hours) for task, hours in timed])):
        return DayScore("repetition", name, "–", None, _("This method is for 4 hours of hand work a day or more"))
    return DayScore("repetition", name, f"{found.level:.1f}", found.rating.risk, found.rating.meaning)
