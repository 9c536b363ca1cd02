"""A unit task: what was entered of it, the assessor's rulings on its burden tasks, and its digests."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from ..core.arrays import Floats
from ..ergonomics.hand_day import HandLoad
from ..ergonomics.lifts.day import Lifting
from ..ergonomics.methods.burden import COUNTED, LIFTED, THRESHOLDS
from .digest import Digest, highest
from .entries import Entry
from .from_results import own_answers, redesigns_of

EXEMPT_DAYS = 60


@dataclass(frozen=True, eq=False)
class UnitTask:
    """It has a digest for each of its recordings, or one of its typed values."""

    entry: Entry
    digests: Sequence[Digest]
    rulings: Mapping[int, Entry] = field(default_factory=dict)
    """By the burden task's number."""
    results: Sequence[Path | None] = (None,)
    """The folder of each digest's result. Typed values have none."""

    @property
    def name(self) -> str:
        return self.entry["task"]

    @cached_property
    def own_answers(self) -> dict[str, str]:
        """The cells that all of its results give alike, with no need of the study."""
        first, *others = (own_answers(each) if each else {} for each in self.results)
        return {name: text for name, text in first.items() if all(each.get(name) == text for each in others)}

    @cached_property
    def redesigns(self) -> list[Path]:
        """The what-ifs that were kept beside its results."""
        return [found for each in self.results if each for found in redesigns_of(each)]

    @cached_property
    def hours(self) -> float | None:
        return max((each.hours for each in self.digests if each.hours is not None), default=None)

    @property
    def exempt(self) -> bool:
        """Whether it is done too seldom to be a burden task."""
        return (self.entry.number("days_per_year") or math.inf) <= EXEMPT_DAYS

    @cached_property
    def worst(self) -> Digest:
        return max(self.digests, key=lambda each: (each.risk is not None, each.risk, each.steady_shares[::-1]))

    @property
    def risk(self) -> int | None:
        """On its own. In a day with other work it can be higher: see ``Day.risk_of``."""
        return self.worst.risk

    @property
    def steady_risk(self) -> int | None:
        return highest(each.steady_risk for each in self.digests)

    @property
    def frequency(self) -> str:
        """As the interview gave it; or else from the hours, where they settle it."""
        daily = self.hours if not self.exempt and self.hours else 0
        return self.entry["frequency"] or ("5" if daily >= 8 else "4" if daily >= 4 else "")

    @cached_property
    def steady_shares(self) -> Floats:
        """(5,) over its recordings that have a verdict, each by its scored time."""
        return self._mean([each.steady_shares for each in self.digests])

    @cached_property
    def lifting(self) -> Lifting | None:
        """The lifts of all its recordings, each recording by its scored time."""
        found = [(each.lifting, each.scored_s + 1e-9) for each in self.digests if each.lifting]
        whole_s = sum(seconds for _lifting, seconds in found)
        kinds = [kind._replace(share=kind.share * seconds / whole_s) for each, seconds in found for kind in each.kinds]
        in_scope, paced = any(each.in_scope for each, _s in found), all(each.paced for each, _s in found)
        return found[0][0]._replace(kinds=kinds, in_scope=in_scope, paced=paced) if found else None

    def hands(self, side: str) -> list[HandLoad]:
        """Return the loads of the left or the right hand."""
        return [hand for each in self.digests for hand in each.hands if hand.side in ("", side)]

    @cached_property
    def burden_rates(self) -> dict[int, Floats]:
        """For each burden task, the (3,) least, likely and most that an hour adds, after what the assessor said."""
        return {number: self._ruled(number, *rates) for number, rates in self._unruled_rates.items()}

    @cached_property
    def _unruled_rates(self) -> dict[int, list[float]]:
        return dict(zip(THRESHOLDS, self._mean([each.burden_rates for each in self.digests]).tolist(), strict=True))

    @property
    def scored_s(self) -> float:
        return sum(each.scored_s for each in self.digests)

    def camera_estimate(self, number: int) -> float | None:
        """Return a burden task's hours or lifts in a day that is all like the recordings, whatever the ruling."""
        least, likely, _most = self._unruled_rates[number]
        return max(least, likely) * self.hours if self.hours and self.scored_s else None

    def is_estimated(self, number: int) -> bool:
        """Return whether a burden task was confirmed with no amount, so that an estimate stands in."""
        ruling = self.rulings.get(number)
        return bool(ruling and ruling["ruling"] == "confirm" and ruling.number("amount") is None)

    def _ruled(self, number: int, least: float, likely: float, most: float) -> Floats:
        likely, seen = max(least, likely), self.entry["burden"].split()
        whole = (60 * (self.entry.number("lifts_per_min") or 0) or None) if number in COUNTED else 1.0
        if (ruling := self.rulings.get(number)) and ruling["ruling"] == "reject":
            return np.zeros(3)
        if ruling and self.hours:
            # With no amount, the ruling says no more than that the criterion is met.
            stated = ruling.number("amount")
            rate = max(likely, THRESHOLDS[number] / self.hours) if stated is None else stated / self.hours
            return np.full(3, rate if number in COUNTED else min(rate, 1))
        if str(number) in seen:
            return np.array([least, likely, math.inf]) if whole is None else np.full(3, whole)
        # A list of the tasks that were seen clears the others. What the camera proposes needs a ruling and its reason.
        # Nor does a list clear the lifts that were recorded, while their rate is not known.
        uncounted = number in LIFTED and self.lifting and not self.lifting.paced
        return np.array([least, likely, likely if seen and not uncounted else max(likely, most)])

    @property
    def damage_per_hour(self) -> float | None:
        damages = [each.damage_per_hour for each in self.digests]
        return None if None in damages else float(self._mean(damages))

    def _mean(self, values: Sequence[object]) -> Floats:
        weights = [each.scored_s * (each.risk is not None) + 1e-9 for each in self.digests]
        return np.asarray(np.average(np.array(values, np.float64), 0, weights))
