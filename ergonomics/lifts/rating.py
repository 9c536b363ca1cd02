"""The lifts of a recording, rated by the NIOSH equation."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ...core.arrays import Floats
from ...core.language import _
from ...core.motion import Motion
from ...core.spill import releasing
from ..angles import HANDS, Angles
from ..settings import ScoreSettings
from ..support import Support
from ..task.conditions import HEAVIEST_GUESS_KG, Conditions
from ..task.rows import TaskRow
from .ends import ENDS, LiftEnd, lift_end
from .equation import (
    FREQUENCIES_PER_MIN,
    UNITS,
    LiftingTask,
    WeightLimit,
    composite_index,
    lifting_duration,
    niosh,
)
from .handling import Move

_WINDOW_S = 15 * 60
_FASTEST_M_PER_S = 0.76
_NO_LIMIT_INDEX = 10.0
"""Stands for the index of a lift whose weight limit is zero. Chosen."""
OVER_LIMIT = 2
"""The risk of a load that is over a method's limit."""
NO_LIFT = _("No lift was found")
SCOPE_REASONS = {
    "one_hand": _("one hand"),
    "over_8_hours": _("over 8 hours a day"),
    "seated_or_kneeling": _("seated or kneeling"),
    "too_fast": _("faster than 0.76 m/s"),
}


@dataclass(frozen=True)
class Lift:
    """One lift or lowering, measured at both ends. Distances are in metres, and limits in kg."""

    origin: LiftEnd
    destination: LiftEnd
    per_min: float
    """As the task states it, or else as seen; the table's slowest rate if it is not ``paced``."""
    seen_per_min: float
    paced: bool
    """False for a task's only lift in a short recording, which shows no rhythm."""
    duration: str | None
    conditions: TaskRow
    out_of_scope: tuple[str, ...]
    """Keys of ``SCOPE_REASONS``."""
    hands: str
    """``both``, ``left`` or ``right``."""
    limits: Mapping[str, Sequence[WeightLimit]]
    """At both ends, as if inside the equation's scope: the ``usual`` ones; with H ``nearer`` and ``further`` by its
    error; and the ``worst``, with a poor grip and a whole day's lifting where the task does not say otherwise."""
    unsaid: tuple[str, ...]
    proposed: bool = False
    """Whether its load was not clearly seen, and the assessor has not confirmed the lift."""
    carried_at_m: float | None = None
    """The hands' height between its ends, if the load is carried. Each end is then a lift to or from that height."""
    counted: tuple[int, ...] = (0, 1)
    """The ends that its limit and its risk are of. A lift that is carried is two actions, each with one end."""

    def limit(self, case: str) -> WeightLimit:
        """Return one of ``limits``, at the end that is worse in that case."""
        return self.limits[case][self._worse(case)]

    def _worse(self, case: str) -> int:
        return _worse_end(self.conditions, self.limits[case], self.counted)

    @property
    def as_if(self) -> WeightLimit:
        """``governing``; or outside the equation's scope, what that would be inside it. The true limit is lower."""
        return self.limit("usual")

    @property
    def governing(self) -> WeightLimit | None:
        """The lower of the two limits, or the origin's if the task says that the load is not placed with control."""
        return None if self.out_of_scope else self.as_if

    @property
    def worse_end(self) -> LiftEnd:
        return (self.origin, self.destination)[self._worse("usual")]

    @property
    def lowest_rwl_kg(self) -> float | None:
        """With all that is ``unsaid`` at its worst."""
        return None if self.out_of_scope else self.limit("worst").rwl

    @property
    def risk(self) -> int | None:
        """None if the equation cannot tell: the load is not known, or the lift is outside its scope and not over it."""
        risk = None if self.as_if.load is None else limit_risk(self.as_if)
        return None if self.out_of_scope and (risk or 0) < OVER_LIMIT else risk

    @property
    def error_risks(self) -> tuple[int, int]:
        """The lowest and the highest risk that the error of H allows."""
        return limit_risk(self.limit("nearer")) or 0, limit_risk(self.limit("further")) or 0

    @property
    def highest_risk(self) -> int:
        """With all that is ``unsaid`` at its worst."""
        worst = self.limit("worst")
        return limit_risk(replace(worst, load=HEAVIEST_GUESS_KG) if worst.load is None else worst) or 0

    @property
    def marked(self) -> bool:
        """Whether a hand or a foot came from a template at an end that was not taped, and could change the risk."""
        guessed = any((self.origin, self.destination)[end].guessed for end in self.counted)
        return guessed and (len(set(self.error_risks)) > 1 or self.conditions.load_kg is None)

    @property
    def comparable_index(self) -> float:
        """A lifting index that every lift has: as if it were in scope, and zero if its load is not known."""
        return (self.as_if.index or 0.0) if self.as_if.rwl else _NO_LIMIT_INDEX

    @property
    def d_m(self) -> float:
        """The hands' vertical travel: between the ends, or between the worse one and the height of carrying."""
        if self.carried_at_m is None:
            return abs(self.destination.v_m - self.origin.v_m)
        return abs(self.worse_end.v_m - self.carried_at_m)


def given_lift(lift: Lift, start_s: float, end_s: float) -> TaskRow:
    """Return the row that stands for a lift that was found. One that was proposed stays so."""
    hands = None if lift.hands == "both" else lift.hands
    return TaskRow(start_s, end_s, "lift", hands=hands, confirmed=False if lift.proposed else None)


def limit_risk(limit: WeightLimit) -> int | None:
    """Return low up to an index of 1, medium up to 3, and high above that or for a limit of zero.

    Without a load there is no index, and no risk.
    """
    if limit.index is None:
        return None if limit.rwl else 3
    return index_risk(limit.index)


def index_risk(index: float) -> int:
    """Return the risk of a lifting index."""
    return 3 if index > 3 + 1e-9 else OVER_LIMIT if index > 1 + 1e-9 else 1


def rated_lifts(
    motion: Motion,
    moves: list[Move],
    conditions: Conditions,
    exposure_s: Floats,
    support: Support,
    errors: Angles,
    settings: ScoreSettings,
) -> tuple[Lift, ...]:
    """``exposure_s`` is each frame's share of the observed time."""
    rows = [conditions.at((move.first + move.last) // 2) for move in moves]
    rates = _rates_per_min(motion.time_s, moves, rows, conditions, exposure_s)
    # Tasks that lift follow one another, unless they state their spells and the rest between them.
    day_hours = sum({row.name: row.hours_per_day or 0 for row in rows if _spell_hours(row) is None}.values())
    off_feet, lifts = support.seated | support.kneeling, []
    for move, row, (count, seen_per_min) in releasing(zip(moves, rows, rates, strict=True)):
        frames, hands = [move.first, move.last], row.hands or move.hands
        origin, destination = (
            lift_end(motion, slice(move.first, move.last + 1), hands, errors, row, end) for end in ENDS
        )
        hours = spell if (spell := _spell_hours(row)) is not None else row.hours_per_day and day_hours
        duration = _duration(hours or 0, row, settings)
        carried_at_m = move.carry and float(np.median(motion.joints_m[slice(*move.carry), HANDS, 1].min(1)))
        rise_m, lasts_s = abs(destination.v_m - origin.v_m), destination.time_s - origin.time_s
        reasons = {
            "one_hand": hands != "both",
            "over_8_hours": duration is None,
            "seated_or_kneeling": off_feet[frames].any(),
            "too_fast": rise_m > _FASTEST_M_PER_S * lasts_s,
        }
        paced = row.lifts_per_min is not None or count > 1 or seen_per_min <= FREQUENCIES_PER_MIN[0]
        fastest = seen_per_min if row.lifts_per_min is None else row.lifts_per_min
        per_min = fastest if paced else FREQUENCIES_PER_MIN[0]
        at_ends = partial(_limits, (origin, destination), row, settings, carried_at_m=carried_at_m)
        usual = partial(at_ends, per_min, duration or "long", row.grip or "good")
        limits = {"usual": usual(), "nearer": usual(-1), "further": usual(1)}
        limits["worst"] = at_ends(fastest, "long" if hours is None else duration or "long", row.grip or "poor")
        if not (outside := tuple(name for name in reasons if reasons[name])):
            origin, destination = (
                replace(end, limit=limit) for end, limit in zip((origin, destination), limits["usual"], strict=True)
            )
        given = {"load_kg": row.load_kg, "hours_per_day": hours, "lifts_per_min": paced or None, "grip": row.grip}
        unsaid = tuple(column for column, value in given.items() if value is None)
        lifts.append(
            Lift(
                origin, destination, per_min, seen_per_min, paced, duration, row, outside, hands, limits, unsaid,
                move.proposed, carried_at_m,
            )
        )  # fmt: skip
    return tuple(lifts)


def typed_limit(row: TaskRow, settings: ScoreSettings) -> tuple[WeightLimit, tuple[str, ...]]:
    """Return the limit of a lift that was taped and not recorded, and why it is out of scope, if it is."""

    def end(name: str) -> LiftEnd:
        h_cm, v_cm, a_deg = (getattr(row, f"{name}_{size}") for size in ("h_cm", "v_cm", "a_deg"))
        return LiftEnd(0, 0.0, (h_cm or row.origin_h_cm or 0) / 100, (v_cm or 0) / 100, a_deg or 0)

    duration = _duration(_spell_hours(row) or row.hours_per_day or 0, row, settings)
    ends = end("origin"), end("destination")
    limits = _limits(ends, row, settings, row.lifts_per_min or 0, duration or "long", row.grip or "good")
    reasons = {"one_hand": row.hands in ("left", "right"), "over_8_hours": duration is None}
    return limits[_worse_end(row, limits)], tuple(name for name in reasons if reasons[name])


def _spell_hours(row: TaskRow) -> float | None:
    """Spells with no stated rest between them run together, for all of the task's hours."""
    return row.lifting_hours if row.recovery_hours is not None or row.hours_per_day is None else None


def _duration(hours: float, row: TaskRow, settings: ScoreSettings) -> str | None:
    return lifting_duration(hours, math.inf if row.recovery_hours is None else row.recovery_hours, settings)


def composite_indices(lifts: tuple[Lift, ...]) -> dict[str, float | None]:
    """Return, for each task whose loads are known, the composite index of its lifts; None where a limit is zero."""
    groups: dict[str, list[tuple[Lift, WeightLimit]]] = {}
    for lift in lifts:
        if (limit := lift.governing) and limit.load is not None:
            groups.setdefault(lift.conditions.name, []).append((lift, limit))
    indices: dict[str, float | None] = dict.fromkeys(groups)
    for name, group in groups.items():
        if all(limit.rwl > 0 for _lift, limit in group):
            tasks = [
                LiftingTask(
                    (limit.load or 0) / limit.frequency_free_rwl,
                    lift.per_min / len(group),
                    100 * lift.origin.v_m < UNITS["metric"].best_height,
                )
                for lift, limit in group
            ]
            indices[name] = composite_index(tasks, group[0][0].duration or "long")
    return indices


def _rates_per_min(
    time_s: Floats, moves: list[Move], rows: list[TaskRow], conditions: Conditions, exposure_s: Floats
) -> list[list[float]]:
    """Return the count of a task's lifts in the 15 minutes round each, and their rate while the task was seen."""
    starts_s, names = time_s[[move.first for move in moves]], np.array([row.name for row in rows], object)
    found = np.zeros((len(moves), 2))
    for name in set(names):
        seen_s, own_s = np.append(0, np.cumsum(exposure_s * conditions.named(name))), starts_s[names == name]
        window_s = np.stack([own_s - _WINDOW_S / 2, own_s + _WINDOW_S / 2])
        (count,) = np.diff(np.searchsorted(own_s, window_s), axis=0)
        (span_s,) = np.diff(seen_s[np.searchsorted(time_s, window_s)], axis=0)
        found[names == name] = np.column_stack([count, 60 * count / np.maximum(span_s, 1)])
    return list(found.tolist())


def _limits(
    ends: tuple[LiftEnd, LiftEnd],
    row: TaskRow,
    settings: ScoreSettings,
    per_min: float,
    duration: str,
    grip: str,
    errors: float = 0,
    carried_at_m: float | None = None,
) -> list[WeightLimit]:
    """Each end's limit, with H so many of its error's half widths further out."""
    limits = []
    for end in ends:
        column_m = end.v_m if settings.niosh_destination_v_for_frequency else ends[0].v_m
        rise_m = ends[1].v_m - ends[0].v_m if carried_at_m is None else end.v_m - carried_at_m
        sizes_m = max(end.h_m + errors * end.h_error_m, 0), end.v_m, abs(rise_m), column_m
        h, v, d, origin_v = (round(100 * size_m, 6) for size_m in sizes_m)
        work: dict[str, Any] = {"per_min": per_min, "duration": duration, "coupling": grip, "load": row.load_kg}
        limits.append(niosh(h=h, v=v, d=d, a=end.a_deg, origin_v=origin_v, **work))
    return limits


def _worse_end(row: TaskRow, limits: Sequence[WeightLimit], ends: tuple[int, ...] = (0, 1)) -> int:
    """The end with the lower limit; or the first, if the task says that the load is not placed with control."""
    return (
        ends[0]
        if row.control is False
        else min(ends, key=lambda end: (limits[end].rwl, limits[end].frequency_free_rwl))
    )
