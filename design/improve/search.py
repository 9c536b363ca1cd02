"""Changes that bring every score within its limit, for the worker and a small and a large body.

Supports and distances change first. The rate and the load change only by what is still needed.
"""

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...body.model import ShapedBody
from ...core.errors import InputError
from ...core.language import Text, _
from ...ergonomics.lifts.equation import FREQUENCIES_PER_MIN
from ...ergonomics.methods.reba import REBA_POSTURE
from ..bodies import SIZES, percentile_body
from ..redo.places import grouped, nearest_m
from ..redo.visits import DESTINATION as ENDS_LIFT
from ..redo.visits import Visit
from .scores import Scores
from .trial import Trial

HEIGHT, DESTINATION, CLOSER, TURN, RATE, LOAD = (
    "work_height_m", "destination_height_m", "closer_m", "turn_deg", "lifts_per_min", "load_kg",
)  # fmt: skip
KINDS = {"height": HEIGHT, "destination": DESTINATION, "distance": CLOSER, "turn": TURN, "rate": RATE, "load": LOAD}
LAYOUT = HEIGHT, DESTINATION, CLOSER, TURN
MOST_OPTIONS = 3
_STEP_M, _STEP_DEG, _SCAN_M = 0.05, 5.0, 0.15
_CANDIDATES, _POSTURE_COUNTS = 3, 4
"""So many heights are tried on the worker too. A posture over its limit counts so many times,
because no lighter load mends it."""
_EASIEST_M, _STRAIN_PER_M = (1.0, 0.8), 0.3
"""Points change in steps, so heights often tie. Hand work is then drawn to the elbows, and a lift to the knuckles."""
_HELPS = 0.02
"""A change is left out if the scores come this near without it, in shares of their limits."""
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
                _(
                    "The range of heights must run upwards, within 0 to 300 cm. The work may come closer by up to "
                    "100 cm. No limit may be negative."
                )
            )


@dataclass(frozen=True)
class Lever:
    """One thing that can change, with its values from the least change to the most."""

    now: float
    values: Sequence[float]


class Search:
    """``tick`` is called at every try, and may raise to stop."""

    def __init__(self, trial: Trial, limits: Limits, tick: Callable[[], None]) -> None:
        self._trial, self._limits, self._tick = trial, limits, tick
        small, _middle, large = self._sizes = [percentile_body(*size) for size in SIZES.values()]
        self._bodies = None, small, large
        fixed = [KINDS[kind] for kind in limits.fixed]
        others = {name: lever for name, lever in self._other_levers().items() if lever.values and name not in fixed}
        near = {name: lever.values[-1] for name, lever in others.items() if name in LAYOUT}
        self.heights_m = np.arange(0.3, 1.6, _SCAN_M).round(2).tolist()
        self.by_height = [
            [self._scores(self._at(each) | near, body) for each in self.heights_m] for body in self._sizes
        ]
        """For each of ``SIZES``, with the work, or both ends of each lift, close and ahead at each of ``heights_m``."""
        heights = {
            name: lever for name, lever in self._height_levers(near).items() if lever.values and name not in fixed
        }
        self.levers = heights | others

    def _at(self, height_m: float) -> Changes:
        return dict.fromkeys((HEIGHT, DESTINATION) if self._trial.lifts else (HEIGHT,), height_m)

    def _scores(self, changes: Mapping[str, float], body: ShapedBody | None) -> Scores:
        self._tick()
        return self._trial.scores(changes, body)

    def _height_levers(self, near: Changes) -> dict[str, Lever]:
        visits, (lowest_m, highest_m) = self._trial.visits, self._limits.height_m
        allowed_m = np.clip(self.heights_m, lowest_m, highest_m).tolist()
        rows = dict(zip(self.heights_m, zip(*self.by_height, strict=True), strict=True))
        easiest_m = _EASIEST_M[bool(self._trial.lifts)]

        def strain(height_m: float, *more: Scores) -> float:
            return _strain([*rows[height_m], *more]) + _STRAIN_PER_M * abs(height_m - easiest_m)

        likeliest = sorted(rows, key=strain)[:_CANDIDATES]
        best_m = min(likeliest, key=lambda each: strain(each, self._scores(self._at(each) | near, None)))
        best_m = allowed_m[self.heights_m.index(best_m)]

        def height(own: list[Visit]) -> Lever:
            now_m = max((float(each.centre_m[1]) for each in own), key=lambda each: abs(each - best_m), default=best_m)
            return Lever(now_m, [each for each in _steps(now_m, best_m, _STEP_M) if lowest_m <= each <= highest_m])

        # Where the load goes back the way that it came, the first lift tells which end is which.
        starts = [each for each in visits if (each.role != ENDS_LIFT) != _is_return(each, visits)]
        return {HEIGHT: height(starts), DESTINATION: height([each for each in visits if each not in starts])}

    def _other_levers(self) -> dict[str, Lever]:
        trial, limits = self._trial, self._limits
        room_m = min(max((each.reach_m - nearest_m(each) for each in trial.visits), default=0), limits.closer_m)
        closer = {
            CLOSER: Lever(
                0, _steps(0, min(max(room_m + _STEP_M / 2, 0) // _STEP_M * _STEP_M, limits.closer_m), _STEP_M)
            )
        }
        if not (lifts := trial.excerpt.assessment.lifts):
            return closer
        turn_deg = max(end.a_deg for lift in lifts for end in (lift.origin, lift.destination))
        load_kg, rate = max(lift.conditions.load_kg or 0 for lift in lifts), max(lift.per_min for lift in lifts)
        slowest = min(
            max(rate / 2 if limits.least_per_min is None else limits.least_per_min, FREQUENCIES_PER_MIN[0]), rate
        )
        return closer | {
            TURN: Lever(turn_deg, _steps(turn_deg, 0, _STEP_DEG)),
            RATE: Lever(rate, _steps(rate, slowest, 0.5 if rate > 2 else 0.1)),
            LOAD: Lever(load_kg, _steps(load_kg, min(limits.least_load_kg, load_kg), 0.5)),
        }

    def enough(self, changes: Mapping[str, float]) -> bool:
        """Return whether changes do for the worker and for the small and the large body."""
        tried = (self._scores(changes, body) for body in self._bodies)
        return all(
            scores.enough and all(each.share <= _MARGIN for each in scores.by_key.values() if each.finding.digits)
            for scores in tried
        )

    def options(self) -> list[Changes]:
        """Return sets of changes that are enough, the best first.

        If the layout alone will do, they are its best, and then its smallest change. Otherwise the best layout comes
        with the highest rate that will do; or with the heaviest load, at the present rate and at the slowest.
        """
        layout = self.best_layout
        if layout and self.enough(layout):
            found = [layout, self._trimmed(self._fewest(layout))]
        else:
            slowest = {RATE: self.levers[RATE].values[-1]} if RATE in self.levers else {}
            slower, lighter = self._least(layout, RATE), self._least(layout, LOAD)
            both = None if slower or not slowest else self._least(layout | slowest, LOAD)
            gains = both and (not lighter or both[LOAD] > lighter[LOAD])
            found = [
                each for each in (slower, lighter, both and gains and self._least(_without(both, RATE), RATE)) if each
            ]
        return [*{tuple(each.items()): each for each in found}.values()][:MOST_OPTIONS]

    @cached_property
    def best_layout(self) -> Changes:
        """The changes of supports and distances that help most. There may be none."""
        changes = {name: lever.values[-1] for name, lever in self.levers.items() if name in LAYOUT}
        for name in [*changes][::-1]:
            fewer = _without(changes, name)
            changes = fewer if self._strain(fewer) <= self._strain(changes) + _HELPS else changes
        return changes

    def for_others(self, changes: Changes) -> dict[Text, Scores]:
        """Return what changes come to for the small and for the large body, by their names."""
        return {name: self._scores(changes, body) for name, body in zip([*SIZES][::2], self._bodies[1:], strict=True)}

    def _strain(self, changes: Changes) -> float:
        return _strain([self._scores(changes, body) for body in self._bodies])

    def _fewest(self, changes: Changes) -> Changes:
        for name in [*changes][::-1]:
            changes = fewer if (fewer := _without(changes, name)) and self.enough(fewer) else changes
        return changes

    def _least(self, changes: Changes, name: str) -> Changes | None:
        """Return changes with the least of one lever added that is enough; None if none is."""
        values = self.levers[name].values if name in self.levers else ()
        if not values or not self.enough(changes | {name: values[-1]}):
            return None
        at = bisect_left(values, True, 0, len(values) - 1, key=lambda value: self.enough(changes | {name: value}))
        return changes | {name: values[at]}

    def _trimmed(self, changes: Changes) -> Changes:
        """Take each lever back as far as it will go."""
        for name in changes:
            changes = self._least(changes, name) or changes
        return changes


def _without(changes: Changes, name: str) -> Changes:
    return {other: value for other, value in changes.items() if other != name}


def _strain(tried: Sequence[Scores]) -> float:
    """Return how hard some work is for some bodies. What is over a limit counts most."""
    overs = (
        share / 4 + max(share - 1, 0) * (_POSTURE_COUNTS if key == REBA_POSTURE.key else 1)
        for each in tried
        for key, share in each.shares.items()
    )
    return (sum(overs) + 99 * sum(not each.feasible for each in tried)) / len(tried)


def _is_return(visit: Visit, visits: Sequence[Visit]) -> bool:
    """Return whether an earlier lift had its other end at the same place."""
    group = next(each for each in grouped(visits, range(len(visits))) if visits.index(visit) in each)
    return visits[group[0]].role != visit.role


def _steps(now: float, last: float, step: float) -> list[float]:
    """Return the round values from ``now`` to ``last``, and that, less any that is hardly a change."""
    rounds = step * np.arange(np.ceil(min(now, last) / step), np.floor(max(now, last) / step) + 1)
    values = dict.fromkeys(round(float(each), 6) for each in (*rounds[:: 1 if last > now else -1], last))
    return [each for each in values if abs(each - now) > step / 2]
