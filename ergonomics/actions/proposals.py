"""Lifts that are proposed: where a load is stated and not seen, the reaches that could have moved it."""

from bisect import bisect_right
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

    A task's two-handed reaches are proposed, unless its load was seen in most of them. Two with the hands held out
    between them always are. If that leaves the task with no move, all its reaches are.
    If it still has none, so is each rise from work near the floor.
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
    pairs = sorted({*_paired_up(seen, two_handed, open_frames)} - {*two_handed})
    in_pairs = {frame for move in pairs for frame in (move.first, move.last)}
    proposed = [each for each in two_handed if each.first in in_pairs or known[task_of(each)] < possible[task_of(each)]]
    for others in (moves, in_open([_rise(motion, seen, run) for run in _low_work(segments)])):
        placed = {task_of(move) for move in (*found, *proposed)}
        proposed += [move for move in others if task_of(move) not in placed]
    return _paired_up(seen, sorted(proposed), open_frames)


def completed(
    motion: Motion, seen: Observation, segments: Sequence[Segment], moves: list[Move], free: Bools
) -> list[Move]:
    """Paired hands show a move only up to their first pause. It ends at the place that they go to from there.

    That place lies in the same reach, or in the next one if the load is carried there.
    """
    found = list[Move]()
    for move in releasing(moves):
        if found and move.first < found[-1].last:  # It is the putting down of the one before.
            found[-1] = replace(found[-1], last=max(move.last, found[-1].last))
            continue
        if move.proposed and not move.given and (last := _put_down(motion, seen, segments, move)):
            following = (each for each in moves[bisect_right(moves, move) :][:1] if each.first < last)
            if free[move.last : last + 1].all() and all(each.proposed for each in following):
                move = replace(move, last=last)
        found.append(move)
    return found


def _put_down(motion: Motion, seen: Observation, segments: Sequence[Segment], move: Move) -> int | None:
    """Return the later frame at which a move's load is put down, if there is one."""
    soon = int(np.searchsorted(motion.time_s, motion.time_s[move.last] + PROPOSALS.longest_carry_s))
    busy = [each for each in overlapping(segments, move.last, soon) if each.kind not in IDLE][:2]
    for reach in (each for each in busy[::-1] if each.kind == "reach"):
        frames = np.arange(max(reach.start, move.last), reach.stop)
        place = int(frames[placing_m(motion, frames, HANDS).argmax()])
        if reach.start <= move.last:
            heights_m = seen.angles.hand_height_m[:, [move.last, place]].mean(0)
            return place if np.ptp(heights_m) < PROPOSALS.uneven_m and _carries(seen, move.last, place) else None
        walks = any(each.kind == "walk" for each in overlapping(segments, move.first, reach.start))
        if walks and _carries(seen, move.last, reach.start):
            return place
    return None


def _carries(seen: Observation, first: int, last: int) -> bool:
    """Return whether the hands stay ahead of the body between two frames."""
    ahead = seen.geometry.hands_ahead_m[first : last + 1] > PROPOSALS.carrying_m
    return bool(ahead.mean() > PROPOSALS.carrying_share)


def move_in(motion: Motion, frames: slice) -> Move | None:
    """Return the move from where a reach goes furthest to where it ends. None if the hands do not come back."""
    every = np.arange(frames.start, frames.stop)
    hands_m = motion.joints_m[frames][:, HANDS]
    away = np.linalg.norm(hands_m - hands_m[-1], axis=2).max(1) > PROPOSALS.least_travel_m
    # Before the hands have left, they are at rest and not at a place.
    left = int(away.argmax())
    first = left + int(placing_m(motion, every, HANDS)[left:].argmax())
    return Move(int(every[first]), frames.stop - 1, proposed=True) if away[first] else None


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
    frames = slice(
        frames.start, int(np.searchsorted(motion.time_s, motion.time_s[frames.stop - 1] + PROPOSALS.rising_s))
    )
    heights_m = seen.angles.hand_height_m[:, frames].min(0)
    low = np.flatnonzero(heights_m < np.nanmin(heights_m) + PROPOSALS.near_lowest_m)
    rises = heights_m[-1] - heights_m[low[-1]] > PROPOSALS.least_travel_m and not seen.support.seated[frames.stop - 1]
    return Move(frames.start + int(low[-1]), frames.stop - 1, proposed=True) if rises else None


def _paired_up(seen: Observation, moves: list[Move], open_frames: Bools) -> list[Move]:
    """Two reaches are one move, a taking up and a putting down, if the hands stay ahead of the body between them."""
    found, may_join = list[Move](), False
    for move in moves:
        if may_join and open_frames[found[-1].last : move.first].all() and _carries(seen, found[-1].last, move.first):
            found[-1], may_join = Move(found[-1].first, move.first, proposed=True), False
        else:
            found.append(move)
            may_join = True
    return found
