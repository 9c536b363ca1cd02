"""Lifts that are proposed: where a load is stated and not seen, the reaches that could have moved it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from ...core.arrays import Bools, Floats
from ...core.motion import Motion
from ...core.spill import releasing
from ..angles import HANDS
from ..lifts.handling import Move, covered, placing_m
from ..observation import Observation
from ..task.conditions import Conditions
from .kinds import IDLE, STAYS
from .parameters import PROPOSALS
from .segment import Segment, overlapping


def proposed_moves(
    motion: Motion,
    seen: Observation,
    conditions: Conditions,
    segments: Sequence[Segment],
    found: list[Move],
    free: Bools,
) -> list[Move]:
    """Return the moves to add to those that were ``found``. They lie in ``free`` frames that have a stated load.

    A task's two-handed reaches are proposed, unless its load was seen in most of them. If that leaves the task with no
    move, all its reaches are. If it still has none, so is each rise from work near the floor.
    """
    stated = free & conditions.each(lambda row: bool(row.load_kg) and row.handling not in ("push", "pull"))
    if not stated.any():
        return []
    open_frames = stated & ~covered(found, len(stated))

    def task_of(move: Move) -> tuple[str, float | None]:
        row = conditions.at(move.first)
        return row.name, row.load_kg

    def in_open(moves: list[Move | None]) -> list[Move]:
        return [move for move in moves if move and open_frames[move.first : move.last + 1].all()]

    reaches = [each for each in segments if each.kind == "reach" and open_frames[each.frames].all()]
    moves = in_open([move_in(motion, each.frames) for each in releasing(reaches)])
    two_handed = [move for move in moves if _two_handed(motion.joints_m[move.first])]
    known, possible = Counter(task_of(move) for move in found if not move.proposed), Counter(map(task_of, two_handed))
    proposed = [move for move in two_handed if known[task_of(move)] < possible[task_of(move)]]
    for others in (moves, in_open([_rise(motion, seen, run) for run in _low_work(segments)])):
        placed = {task_of(move) for move in (*found, *proposed)}
        proposed += [move for move in others if task_of(move) not in placed]
    return _with_carries(seen, sorted(proposed), open_frames)


def with_whole_carries(motion: Motion, segments: Sequence[Segment], moves: list[Move], free: Bools) -> list[Move]:
    """Paired hands show a move up to their first pause. If they walk on from there, it ends in the next reach."""
    found = list[Move]()
    for move, following in zip(moves, [*moves[1:], None], strict=False):
        after = overlapping(segments, move.last, following.first if following else len(free))[:3]
        reach = next((each for each in after if each.kind != "walk"), None)
        walked = any(each.kind == "walk" for each in overlapping(segments, move.first, reach.start if reach else 0))
        if move.proposed and not move.given and walked and reach and reach.kind == "reach" and free[reach.frames].all():
            place = move_in(motion, slice(reach.start, min(reach.stop, following.first if following else reach.stop)))
            soon = motion.time_s[reach.start] - motion.time_s[move.last] < PROPOSALS.pause_s
            move = replace(move, last=place.first) if place and place.first > move.last and soon else move
        found.append(move)
    return found


def move_in(motion: Motion, frames: slice) -> Move | None:
    """Return the move from where a reach goes furthest to where it ends. None if the hands do not come back."""
    every = np.arange(frames.start, frames.stop)
    first, last = int(every[placing_m(motion, every, HANDS).argmax()]), frames.stop - 1
    away_m = np.linalg.norm(motion.joints_m[last, HANDS] - motion.joints_m[first, HANDS], axis=1).max()
    return Move(first, last, proposed=True) if away_m > PROPOSALS.least_travel_m else None


def _two_handed(joints_m: Floats) -> bool:
    left_m, right_m = joints_m[HANDS]
    return bool(
        abs(left_m[1] - right_m[1]) < PROPOSALS.uneven_m and np.linalg.norm(left_m - right_m) < PROPOSALS.widest_m
    )


def _low_work(segments: Sequence[Segment]) -> list[slice]:
    """Return the frames from the start of each stay to the end of what follows it without a pause."""
    runs = ([*run] for busy, run in groupby(segments, lambda each: each.kind not in IDLE) if busy)
    stays = ((next((each for each in run[::-1] if each.kind in (*STAYS, "other")), None), run[-1]) for run in runs)
    return [slice(stay.start, last.stop) for stay, last in stays if stay]


def _rise(motion: Motion, seen: Observation, frames: slice) -> Move | None:
    heights_m = seen.angles.hand_height_m[:, frames].mean(0)
    low = np.flatnonzero(heights_m < np.nanmin(heights_m) + PROPOSALS.near_lowest_m)
    rises = heights_m[-1] - heights_m[low[-1]] > PROPOSALS.least_travel_m and not seen.support.seated[frames.stop - 1]
    return Move(frames.start + int(low[-1]), frames.stop - 1, proposed=True) if rises else None


def _with_carries(seen: Observation, moves: list[Move], open_frames: Bools) -> list[Move]:
    """Two reaches are one move, a taking up and a putting down, if the forearms stay raised between them."""
    found, may_join = list[Move](), False
    for move in moves:
        if may_join:
            between = slice(found[-1].last, move.first + 1)
            raised = seen.angles.elbow_flexion_deg[:, between].min(0) > PROPOSALS.carrying_elbow_deg
            if open_frames[between].all() and raised[: len(raised) * 2 // 3 + 1].mean() > PROPOSALS.carrying_share:
                found[-1], may_join = Move(found[-1].first, move.first, proposed=True), False
                continue
        found.append(move)
        may_join = True
    return found
