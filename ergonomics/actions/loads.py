"""What a load, and what the task says, make of the body's actions: lifts, lowerings, carries, pushes and pulls."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...core.arrays import Bools, Floats
from ...core.motion import Motion
from ...core.spill import releasing
from ..angles import ANKLES
from ..lifts.handling import CARRIED_M, Move
from ..observation import Observation
from ..task.conditions import Conditions
from ..task.rows import TaskRow
from ..timing import stretches
from .kinds import BETWEEN_WORK, IDLE, LEAST_LOAD_KG, STAYS, WHEELED
from .parameters import CUTTING
from .segment import Segment, laid_over, overlapping

_STAY_OVER_MOVE = 2.5
"""A stay that is no longer than so many times a move in it is that move alone. Chosen."""
_GOING = ("walk", *WHEELED, "other")


def with_carries(motion: Motion, segments: Sequence[Segment], moves: list[Move]) -> list[Move]:
    """Mark the walk in each move that has one. A trolley that was taken for a load makes no move."""
    found = []
    for move in releasing(moves):
        inside = overlapping(segments, move.first, move.last + 1)
        going = [each for each in inside if each.kind in _GOING]
        feet_m = motion.joints_m[[move.first, move.last]][:, ANKLES].mean(1)
        if going and np.linalg.norm(feet_m[1] - feet_m[0]) > CARRIED_M:
            sets_off = max(going[0].start, move.first + 1)
            move = replace(move, carry=(sets_off, max(min(going[-1].stop, move.last - 1), sets_off + 1)))
        wheeled = sum(
            min(each.stop, move.last) - max(each.start, move.first) for each in inside if each.kind in WHEELED
        )
        reached = bool(inside) and inside[0].kind == inside[-1].kind == "reach"
        if move.given or reached or 3 * wheeled < move.last - move.first or _changes_height(motion, move):
            found.append(move)
    return found


def _changes_height(motion: Motion, move: Move) -> bool:
    """Return whether a load was seen to go up or down in a move. A trolley stays level."""
    heights_m = np.array([]) if motion.load_m is None else motion.load_m[move.first : move.last + 1, 0, 1]
    heights_m = heights_m[np.isfinite(heights_m)]
    return bool(len(heights_m) and np.ptp(heights_m) > CUTTING.unwheeled_m)


def with_moves(
    segments: Sequence[Segment], moves: list[Move], time_s: Floats, seen: Observation, conditions: Conditions
) -> list[Segment]:
    """Lay each move over the body's actions. It begins with the reach for its load, and ends with the way back."""
    spans = [_span(segments, move, time_s) for move in moves]
    for (before, after), (one, other) in zip(pairwise(spans), pairwise(moves), strict=True):
        if before[1] > after[0]:
            before[1] = after[0] = max((one.last + other.first + 1) // 2, one.first + 1)
    height_m, over = seen.angles.hand_height_m, list[Segment]()

    def lifted(start: int, stop: int, first: int, last: int, *, level: str = "lift") -> Segment:
        rise_m = float(np.mean(height_m[:, last] - height_m[:, first]))
        kind = level if abs(rise_m) < CUTTING.level_m else "lift" if rise_m > 0 else "lower"
        stays = (each for each in overlapping(segments, start, stop) if _goes_on(each, stop - start))
        return Segment(
            kind,
            start,
            stop,
            during=next((each.kind for each in stays if each.start <= (start + stop) // 2 < each.stop), ""),
        )

    for move, (start, stop) in releasing(zip(moves, spans, strict=True)):
        sets_off, arrives = move.carry or (stop, stop)
        middle = (sets_off + arrives) // 2 if move.carry else move.last
        parts = [lifted(start, sets_off, move.first, middle), Segment("carry", sets_off, arrives)]
        parts.append(lifted(arrives, stop, middle, move.last, level="lower"))
        if not _is_lifted(conditions.at((move.first + move.last) // 2).load_kg, move):
            parts = [replace(each, kind="reach") for each in parts[::2] if not each.during]
        over += parts
    return laid_over(segments, [each for each in over if each.stop > each.start])


def _goes_on(segment: Segment, frames: int) -> bool:
    """Return whether a segment is a stay that is much longer than a move of so many frames."""
    return segment.kind in STAYS and segment.stop - segment.start > _STAY_OVER_MOVE * frames


def _is_lifted(load_kg: float | None, move: Move) -> bool:
    return load_kg is None or load_kg >= LEAST_LOAD_KG or (move.given and not move.proposed and load_kg > 0)


def _span(segments: Sequence[Segment], move: Move, time_s: Floats) -> list[int]:
    """A move takes in the reaches at its ends, or a moment of rest. A long stay or a walk keeps its other frames."""

    def takes_in(segment: Segment) -> bool:
        if segment.kind in WHEELED:  # Arms that hold a load out look like arms on a handle.
            return not move.given and move.first <= segment.middle <= move.last
        return segment.kind in ("reach", *STAYS) and not _goes_on(segment, move.last + 1 - move.first)

    inside = overlapping(segments, move.first, move.last + 1)
    start = inside[0].start if inside and takes_in(inside[0]) else move.first
    stop = inside[-1].stop if inside and takes_in(inside[-1]) else move.last + 1
    start, stop = min(start, move.first), max(stop, move.last + 1)
    way_s = CUTTING.letting_go_s
    early, late = np.searchsorted(time_s, (time_s[move.first] - way_s, time_s[move.last] + way_s)).tolist()
    for before in (each for each in overlapping(segments, start - 1, start) if each.kind == "rest"):
        start = min(start, max(early, before.start))
    for after in (each for each in overlapping(segments, stop, stop + 1) if each.kind == "rest"):
        stop = max(stop, min(late, after.stop))
    return [start, stop]


def with_stated_work(
    segments: Sequence[Segment], time_s: Floats, holding: Bools, conditions: Conditions
) -> list[Segment]:
    """Name the actions in which a load is held though it is not lifted, or in which the task says that work is done."""
    loaded = holding & conditions.each(lambda row: (row.load_kg or 0) >= LEAST_LOAD_KG)

    def named(segment: Segment) -> list[Segment]:
        handling = conditions.at(segment.middle).handling
        if segment.kind in WHEELED and handling:
            return [replace(segment, kind=handling)]
        if segment.kind == "reach" and loaded[segment.frames].mean() > 0.5:
            return [replace(segment, kind="other")]
        if segment.kind not in IDLE:
            return [segment]
        kind, spells = (
            (handling or "carry") if segment.kind == "walk" else "hold",
            segment.start + stretches(loaded[segment.frames]),
        )
        lasting = (
            Segment(kind, *each) for each in spells.tolist() if np.ptp(time_s[slice(*each)]) >= CUTTING.briefest_s
        )
        return laid_over([segment], [*lasting])

    found = [each for segment in segments for each in named(segment)]
    found = _filled(found, conditions, lambda row: row.handling, ("walk", "rest"))
    busy = {conditions.at(each.middle).name for each in found if each.kind not in BETWEEN_WORK}
    found = _filled(found, conditions, lambda row: None if row.name in busy else _stated_hand_work(row), ("rest",))
    return _with_stated_forces(found, conditions)


def _with_stated_forces(segments: list[Segment], conditions: Conditions) -> list[Segment]:
    """Where a force is stated and no work was found, it is exerted while standing, or failing that while walking."""
    over = list[Segment]()
    for start, stop in stretches(conditions.each(lambda row: row.exerts)).tolist():
        inside = overlapping(segments, start, stop)
        if not any(each.kind not in BETWEEN_WORK and start <= each.middle < stop for each in inside):
            resting = [each for each in inside if each.kind == "rest"]
            idle, kind = (resting, "hold") if resting else ([each for each in inside if each.kind == "walk"], "other")
            over += [Segment(kind, max(each.start, start), min(each.stop, stop)) for each in idle]
    return laid_over(segments, over) if over else segments


def _stated_hand_work(row: TaskRow) -> str | None:
    return "hand_work" if row.effort or set(row.hand_work or ()) - {"none"} else None


def _filled(
    segments: list[Segment], conditions: Conditions, kind_of: Callable[[TaskRow], str | None], idle: tuple[str, ...]
) -> list[Segment]:
    """Where a task states a kind of work that was not found, it is done in the first of the ``idle`` kinds there is."""
    rows = [conditions.at(each.middle) for each in segments]
    for kind in idle:
        done = {(row.name, each.kind) for row, each in zip(rows, segments, strict=True)}
        segments = [
            replace(each, kind=meant)
            if each.kind == kind and (meant := kind_of(row)) and (row.name, meant) not in done
            else each
            for row, each in zip(rows, segments, strict=True)
        ]
    return segments
