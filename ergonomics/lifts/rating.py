"""The lifts of a recording, measured and rated by the NIOSH equation."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ...core.arrays import Bools, Floats
from ...core.joints import Joint, Source
from ...core.motion import Motion
from ..angles import ANKLES, HANDS, HIPS, KNEES, WRISTS, facing
from ..blocks import taken
from ..settings import ScoreSettings
from ..task.conditions import Conditions, frames_of
from ..task.rows import Task, TaskRow
from ..timing import frames_in, smoothed
from .equation import (
    FREQUENCIES_PER_MIN,
    UNITS,
    LiftingTask,
    WeightLimit,
    composite_index,
    lifting_duration,
    niosh,
)
from .finding import find_lifts

_WINDOW_S = 15 * 60
_FASTEST_M_PER_S = 0.76
_CARRIED_M = 1.5
"""The manual allows a step or two."""
_MEASURED_OVER_S = 0.1
_PLANTED_S, _SWAY_M = 2.0, 0.35
"""The feet are taken to stay in place for this long, while the hips keep this near."""
_GETTING_UP_S, _KNEE_SHIFT_M = 2.0, 0.2
_LEAST_SEEN = 0.25
"""Of a lift's frames must show a wrist."""


@dataclass(frozen=True)
class LiftEnd:
    """Where a load is taken up or set down. ``v_m`` is the hands' height above the floor."""

    frame: int
    time_s: float
    h_m: float
    """Along the floor, from between the ankles to between the hands."""
    v_m: float
    a_deg: float
    """Between that line and the way that the hips face."""
    limit: WeightLimit | None = None
    """In kg; None outside the equation's scope."""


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
    """Any of: one_hand, over_8_hours, seated_or_kneeling, carried, too_fast."""
    marked: bool
    """Whether hands or feet came from a template at either end."""
    lowest_rwl_kg: float | None
    """With a poor grip and a whole day's lifting at the rate seen, where the task does not say otherwise."""

    @property
    def d_m(self) -> float:
        """The hands' vertical travel."""
        return abs(self.destination.v_m - self.origin.v_m)

    @property
    def governing(self) -> WeightLimit | None:
        """The lower of the two limits, or the origin's if the task says that the load is not placed with control."""
        ends = (self.origin,) if self.conditions.control is False else (self.origin, self.destination)
        return min((end.limit for end in ends if end.limit), key=lambda limit: limit.rwl, default=None)


def lift_frames(motion: Motion, task: Task, scored: Bools) -> list[tuple[int, int]]:
    """Return the first and last frame of each lift: those found, less those the task removes, plus those it gives."""
    free, given = scored.copy(), []
    for row in task.of_kind("lift", "no_lift"):
        frames = frames_of(row, motion.time_s)
        free[frames] = False
        if row.kind == "lift" and len(seen := frames.start + np.flatnonzero(scored[frames])):
            given.append((int(seen[0]), int(seen[-1])))
    # Hands also leave the floor as a pair when a person gets up from all fours.
    down = smoothed(np.isin(motion.posture, ("crawl", "lie")).astype(float), frames_in(motion.time_s, _GETTING_UP_S))
    found = find_lifts(motion.time_s, motion.joints_m, scored & (down < 0.1))
    return sorted(given + [span for span in found if free[span[0] : span[1] + 1].all() and _believable(motion, *span)])


def _believable(motion: Motion, first: int, last: int) -> bool:
    """Template arms follow the trunk as a pair, and so do the hands of someone who kneels down or gets up."""
    if (motion.sources[first : last + 1, WRISTS].min(1) < Source.TEMPLATE).mean() < _LEAST_SEEN:
        return False
    before_m, after_m = taken(motion.joints_m, [first, last])[:, KNEES]
    kneels = "kneel" in motion.posture[[first, last]]
    return not (kneels and np.linalg.norm(after_m - before_m, axis=1).max() > _KNEE_SHIFT_M)


def rated_lifts(
    motion: Motion,
    spans: list[tuple[int, int]],
    conditions: Conditions,
    exposure_s: Floats,
    off_feet: Bools,
    settings: ScoreSettings,
) -> tuple[Lift, ...]:
    """``exposure_s`` is each frame's share of the observed time; ``off_feet`` is seated or kneeling."""
    rows = [conditions.at((first + last) // 2) for first, last in spans]
    rates = _rates_per_min(motion.time_s, spans, rows, conditions, exposure_s)
    lifts = []
    for (first, last), row, (count, seen_per_min) in zip(spans, rows, rates, strict=True):
        paced = row.lifts_per_min is not None or count > 1 or seen_per_min <= FREQUENCIES_PER_MIN[0]
        fastest = seen_per_min if row.lifts_per_min is None else row.lifts_per_min
        origin, destination = _end(motion, first, row, "origin"), _end(motion, last, row, "destination")
        hours = row.hours_per_day if row.lifting_hours is None else row.lifting_hours
        duration = lifting_duration(
            hours or 0, math.inf if row.recovery_hours is None else row.recovery_hours, settings
        )
        feet_m = taken(motion.joints_m, [first, last])[:, ANKLES].mean(1)
        rise_m = abs(destination.v_m - origin.v_m)
        reasons = {
            "one_hand": row.hands in ("left", "right"),
            "over_8_hours": duration is None,
            "seated_or_kneeling": off_feet[first] or off_feet[last],
            "carried": np.linalg.norm(feet_m[1] - feet_m[0]) > _CARRIED_M,
            "too_fast": rise_m > _FASTEST_M_PER_S * (destination.time_s - origin.time_s),
        }
        marked = bool((motion.sources[[first, last]][:, HANDS + ANKLES] >= Source.TEMPLATE).any())
        outside = tuple(name for name in reasons if reasons[name])
        lift = Lift(origin, destination, fastest, seen_per_min, paced, duration, row, outside, marked, None)
        worst = _with_limits(
            lift, "long" if hours is None else duration or "long", row.grip or "poor", settings
        ).governing
        lift = lift if paced else replace(lift, per_min=FREQUENCIES_PER_MIN[0])
        if duration and worst and not outside:
            lift = replace(_with_limits(lift, duration, row.grip or "good", settings), lowest_rwl_kg=worst.rwl)
        lifts.append(lift)
    return tuple(lifts)


def composite_indices(lifts: tuple[Lift, ...]) -> dict[str, float | None]:
    """Return, for each task whose loads are known, the composite index of its lifts; None where a limit is zero."""
    groups: dict[str, list[tuple[Lift, WeightLimit]]] = {}
    for lift in lifts:
        if (limit := lift.governing) and limit.load is not None:
            groups.setdefault(lift.conditions.name, []).append((lift, limit))
    indices: dict[str, float | None] = dict.fromkeys(groups)
    for name, group in groups.items():
        if all(limit.rwl > 0 for _, limit in group):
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
    time_s: Floats, spans: list[tuple[int, int]], rows: list[TaskRow], conditions: Conditions, exposure_s: Floats
) -> list[list[float]]:
    """Return the count of a task's lifts in the 15 minutes round each, and their rate while the task was seen."""
    starts_s, names = time_s[[first for first, _ in spans]], np.array([row.name for row in rows], object)
    found = np.zeros((len(spans), 2))
    for name in set(names):
        seen_s, own_s = np.append(0, np.cumsum(exposure_s * conditions.named(name))), starts_s[names == name]
        window_s = np.stack([own_s - _WINDOW_S / 2, own_s + _WINDOW_S / 2])
        (count,) = np.diff(np.searchsorted(own_s, window_s), axis=0)
        (span_s,) = np.diff(seen_s[np.searchsorted(time_s, window_s)], axis=0)
        found[names == name] = np.column_stack([count, 60 * count / np.maximum(span_s, 1)])
    return list(found.tolist())


def _end(motion: Motion, frame: int, row: TaskRow, end: str) -> LiftEnd:
    time_s = float(motion.time_s[frame])
    first, stop = np.searchsorted(motion.time_s, (time_s - _MEASURED_OVER_S, time_s + _MEASURED_OVER_S + 1e-6))
    joints_m = np.nanmedian(taken(motion.joints_m, slice(first, stop)), axis=0)
    hands_m = joints_m[HANDS].mean(0)
    seen = (motion.sources[first:stop, WRISTS] == Source.MEASURED).mean(0) > 0.5
    if seen.any():  # The load often hides one hand, which is as high as the other.
        hands_m[1] = joints_m[HANDS][seen, 1].mean()
    line_m = (hands_m - _feet_m(motion, frame, joints_m)) * (1, 0, 1)
    ahead = facing(*joints_m[HIPS])
    a_deg = np.degrees(np.arctan2(abs(np.cross(ahead, line_m)[1]), ahead @ line_m))
    h_cm, v_cm, stated_deg = (getattr(row, f"{end}_{size}") for size in ("h_cm", "v_cm", "a_deg"))
    return LiftEnd(
        frame,
        time_s,
        float(np.linalg.norm(line_m)) if h_cm is None else h_cm / 100,
        max(float(hands_m[1]), 0.0) if v_cm is None else v_cm / 100,
        float(a_deg) if stated_deg is None else stated_deg,
    )


def _feet_m(motion: Motion, frame: int, joints_m: Floats) -> Floats:
    """Return the point between the ankles. A load often hides them, but they stay where they were last seen."""
    first, stop = np.searchsorted(motion.time_s, motion.time_s[frame] + np.array([-_PLANTED_S, _PLANTED_S]))
    around_m, seen = taken(motion.joints_m, slice(first, stop)), motion.sources[first:stop, ANKLES] == Source.MEASURED
    stayed = np.linalg.norm((around_m[:, Joint.PELVIS] - joints_m[Joint.PELVIS])[:, ::2], axis=1) < _SWAY_M
    ankles_m = joints_m[ANKLES]
    for side, ankle in enumerate(ANKLES):
        if not seen[frame - first, side] and len(known := np.flatnonzero(seen[:, side] & stayed)):
            nearest = known[np.argsort(abs(known - (frame - first)), kind="stable")[:5]]
            ankles_m[side] = np.median(around_m[nearest, ankle], axis=0)
    return np.asarray(ankles_m.mean(0))


def _with_limits(lift: Lift, duration: str, grip: str, settings: ScoreSettings) -> Lift:
    def rated(end: LiftEnd) -> LiftEnd:
        column_m = end.v_m if settings.niosh_destination_v_for_frequency else lift.origin.v_m
        h, v, d, origin_v = (round(100 * size_m, 6) for size_m in (end.h_m, end.v_m, lift.d_m, column_m))
        load = lift.conditions.load_kg
        limit = niosh(
            h=h,
            v=v,
            d=d,
            a=end.a_deg,
            per_min=lift.per_min,
            duration=duration,
            coupling=grip,
            load=load,
            origin_v=origin_v,
        )
        return replace(end, limit=limit)

    return replace(lift, origin=rated(lift.origin), destination=rated(lift.destination))
