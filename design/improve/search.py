"""The smallest sets of changes that bring every score within its limit, for the worker and a small and a large body."""

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ...body.model import ShapedBody
from ...core.errors import InputError
from ...core.language import _
from ...ergonomics.lifts.equation import FREQUENCIES_PER_MIN
from ..aims import nearest_m, reached_places, working_hands
from .population import SIZES, percentile_body
from .scores import Scores
from .trial import Trial

HEIGHT, DESTINATION, CLOSER, TURN, RATE, LOAD = (
    "work_height_m", "destination_height_m", "closer_m", "turn_deg", "lifts_per_min", "load_kg",
)  # fmt: skip
KINDS = {"height": HEIGHT, "destination": DESTINATION, "distance": CLOSER, "turn": TURN, "rate": RATE, "load": LOAD}
MOST_OPTIONS = 3
_STEP_M, _STEP_DEG, _SCAN_M = 0.05, 5.0, 0.15
_MARGIN = 0.98
"""An index is to stay below this share of its limit: the excerpt's may differ from the whole's."""
Changes = dict[str, float]


@dataclass(frozen=True)
class Limits:
    """What the designer can do."""

    height_m: tuple[float, float] = (0.2, 1.6)
    """The lowest and the highest that the hands' work can be put."""
    closer_m: float = 0.4
    least_per_min: float | None = None
    """By default, half of the present rate."""
    least_load_kg: float = 1.0
    fixed: Sequence[str] = ()
    """Of ``KINDS``: what may not change."""

    def __post_init__(self) -> None:
        if unknown := [kind for kind in self.fixed if kind not in KINDS]:
            raise InputError(
                _("No change is named {name!r}. Choose from: {known}.", name=unknown[0], known=", ".join(KINDS))
            )
        least = self.least_per_min or 0, self.least_load_kg
        if not (0 <= self.height_m[0] <= self.height_m[1] <= 3 and 0 <= self.closer_m <= 1 and min(least) >= 0):
            raise InputError(
                _("Heights must rise within 0 to 300 cm, the step closer be up to 100 cm, and no limit be negative.")
            )


@dataclass(frozen=True)
class Lever:
    """One thing that can change, with its values from the least change to the most."""

    now: float
    values: Sequence[float]
    per_effort: float
    """The change that counts as much as any other lever's: a matter of judgement, which only orders the options."""


class Search:
    """``tick`` is called at every try, and may raise to stop."""

    def __init__(self, trial: Trial, limits: Limits, tick: Callable[[], None]) -> None:
        self._trial, self._limits, self._tick = trial, limits, tick
        small, _middle, large = self._sizes = [percentile_body(*size) for size in SIZES.values()]
        self._bodies = None, small, large
        self.heights_m = np.arange(0.15, 1.7, _SCAN_M).round(2).tolist()
        self.by_height = [
            [self._scores(self._at(height_m), body) for height_m in self.heights_m] for body in self._sizes
        ]
        """For each of ``SIZES``, with the work, or both ends of each lift, at each of ``heights_m``."""
        fixed = [KINDS[kind] for kind in limits.fixed]
        self.levers = {name: lever for name, lever in self._levers().items() if lever.values and name not in fixed}

    def _at(self, height_m: float) -> Changes:
        return dict.fromkeys((HEIGHT, DESTINATION) if self._trial.lifts else (HEIGHT,), height_m)

    def _scores(self, changes: Mapping[str, float], body: ShapedBody | None) -> Scores:
        self._tick()
        return self._trial.scores(changes, body)

    def _levers(self) -> dict[str, Lever]:
        trial, limits, work = self._trial, self._limits, self._trial.excerpt.assessment
        strains = [
            sum(sum(each.shares.values()) + 9 * (not each.feasible) for each in row)
            for row in zip(*self.by_height, strict=True)
        ]
        best_m = float(np.clip(self.heights_m[int(np.argmin(strains))], *limits.height_m))

        def height(now_m: float) -> Lever:
            values = _steps(now_m, best_m, _STEP_M)
            return Lever(now_m, [each for each in values if limits.height_m[0] <= each <= limits.height_m[1]], 0.3)

        def closer(room_m: float) -> Lever:
            return Lever(0, _steps(0, max(min(room_m, limits.closer_m), 0) // _STEP_M * _STEP_M, _STEP_M), 0.12)

        if not (lifts := work.lifts):
            if places := reached_places(work, 0, len(work.time_s)):
                now_m = max((place.height_m for place in places), key=lambda height_m: abs(height_m - best_m))
                out_m = max(place.reach_m for place in places)
                return {HEIGHT: height(now_m), CLOSER: closer(out_m - nearest_m(trial.excerpt.motion))}
            hands = working_hands(work)
            room_m = float(np.median(work.angles.hand_reach_m[hands])) - nearest_m(trial.excerpt.motion)
            return {HEIGHT: height(float(np.median(work.angles.hand_height_m[hands]))), CLOSER: closer(room_m)}
        ends = [
            (end, nearest_m(trial.excerpt.motion, lift)) for lift in lifts for end in (lift.origin, lift.destination)
        ]
        origin_m, destination_m = (
            max((end.v_m for end, _least in ends[at::2]), key=lambda v_m: abs(v_m - best_m)) for at in (0, 1)
        )
        turn_deg, load_kg = max(end.a_deg for end, _least in ends), max(lift.conditions.load_kg or 0 for lift in lifts)
        rate = max(lift.per_min for lift in lifts)
        slowest = min(
            max(rate / 2 if limits.least_per_min is None else limits.least_per_min, FREQUENCIES_PER_MIN[0]), rate
        )
        return {
            HEIGHT: height(origin_m),
            DESTINATION: height(destination_m),
            CLOSER: closer(max(end.h_m - least_m for end, least_m in ends)),
            TURN: Lever(turn_deg, _steps(turn_deg, 0, _STEP_DEG), 30),
            RATE: Lever(rate, _steps(rate, slowest, 0.5 if rate > 2 else 0.1), rate / 8),
            LOAD: Lever(load_kg, _steps(load_kg, min(limits.least_load_kg, load_kg), 0.5), 1e-3),
        }

    def enough(self, changes: Mapping[str, float]) -> bool:
        """Return whether changes do for the worker and for the small and the large body."""
        tried = (self._scores(changes, body) for body in self._bodies)
        return all(
            scores.enough and all(each.share <= _MARGIN for each in scores.by_key.values() if each.finding.digits)
            for scores in tried
        )

    def options(self) -> list[Changes]:
        """Return sets of changes that are enough, of which none holds another's levers, the least effort first.

        The load is lowered only if fewer than two do without.
        """
        others, found = [name for name in self.levers if name != LOAD], list[Changes]()
        for extra in ([], [LOAD]) if LOAD in self.levers else ([],):
            families: list[set[str]] = [set(each) for each in found]
            for names in (each for size in range(len(others) + 1) for each in combinations(others, size)):
                family = {*names, *extra}
                if family and not any(known <= family for known in families) and self.enough(self._utmost(family)):
                    families.append(family)
            trimmed = sorted((self._trimmed(family) for family in families[len(found) :]), key=self._effort)
            found += trimmed[: 2 - len(found) if extra else None]
            if len(found) >= 2:
                break
        return found[:MOST_OPTIONS]

    def best_effort(self) -> Changes:
        """Return the changes, short of the load, that help the worst score most. There may be none."""
        changes = self._utmost({*self.levers} - {LOAD})
        for name in [*changes]:
            fewer = {other: value for other, value in changes.items() if other != name}
            changes = fewer if self._strain(fewer) <= self._strain(changes) else changes
        return changes

    def _strain(self, changes: Changes) -> float:
        tried = [self._scores(changes, body) for body in self._bodies]
        return sum(
            sum(max(share - 1, 0) for share in each.shares.values()) + 99 * (not each.feasible) for each in tried
        )

    def _utmost(self, family: set[str]) -> Changes:
        return {name: lever.values[-1] for name, lever in self.levers.items() if name in family}

    def _trimmed(self, family: set[str]) -> Changes:
        """Take each lever back as far as it will go, the dearest first."""
        changes = self._utmost(family)
        for name in sorted(changes, key=lambda name: -self._effort({name: changes[name]})):
            values = self.levers[name].values
            least = bisect_left(
                values, True, 0, len(values) - 1, key=lambda value: self.enough(changes | {name: value})
            )
            changes[name] = values[least]
        return changes

    def _effort(self, changes: Changes) -> float:
        levers = self.levers
        return sum(0.5 + abs(value - levers[name].now) / levers[name].per_effort for name, value in changes.items())


def _steps(now: float, last: float, step: float) -> list[float]:
    """Return the round values from ``now`` to ``last``, and that, less any that is hardly a change."""
    rounds = step * np.arange(np.ceil(min(now, last) / step), np.floor(max(now, last) / step) + 1)
    values = dict.fromkeys(round(float(each), 6) for each in (*rounds[:: 1 if last > now else -1], last))
    return [each for each in values if abs(each - now) > step / 2]
