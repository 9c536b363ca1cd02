"""The actions that the assessor gives, and the methods and key postures that they choose."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...core.arrays import Bools, Floats
from ...core.motion import Motion
from ..lifts.handling import Move
from ..task.conditions import frames_of
from ..task.rows import Task
from ..timing import stretches
from .kinds import HANDLING, IDLE, LIFTS
from .parameters import CUTTING
from .proposals import move_in
from .segment import Segment, laid_over, overlapping


def given_segments(task: Task, time_s: Floats, tracked: Bools) -> list[Segment]:
    """Return the actions that a task gives, each from its first tracked frame to its last."""
    found = []
    for row in task.of_kind("action"):
        frames = frames_of(row, time_s)
        if row.action and len(inside := frames.start + np.flatnonzero(tracked[frames])):
            found.append(Segment(row.action, int(inside[0]), int(inside[-1]) + 1, given=True))
    return found


def edited_moves(motion: Motion, moves: list[Move], given: Sequence[Segment], tracked: Bools) -> list[Move]:
    """A given lift confirms the move that has an end in it, or makes one. Any other kind takes that move away,
    as it does in the middle of a carry."""
    kept, placed = [], set[Segment]()
    for move in moves:
        at_ends = [each for end in (move.first, move.last - 1) for each in overlapping(given, end, end + 1)]
        between = overlapping(given, sum(move.carry) // 2, sum(move.carry) // 2 + 1) if move.carry else []
        if all(each.kind in HANDLING for each in (*at_ends, *between)):
            kept.append(replace(move, proposed=False) if at_ends else move)
            placed.update(at_ends)
    for segment in given:
        if segment.kind in LIFTS and segment not in placed:
            kept = [move for move in kept if not move.first < segment.start < move.last]
            kept.append(_move_of(motion, segment, tracked))
    return sorted(kept)


def _move_of(motion: Motion, segment: Segment, tracked: Bools) -> Move:
    """The load goes from the furthest place to the end; or in a lowering to a low place, from the start to there."""
    start, stop = max((segment.start + stretches(tracked[segment.frames])).tolist(), key=lambda each: each[1] - each[0])
    if not (move := move_in(motion, slice(start, stop))):
        return Move(start, stop - 1, given=True)
    rises = motion.joints_m[move.last, -2:, 1].mean() > motion.joints_m[move.first, -2:, 1].mean()
    if rises == (segment.kind == "lift") or move.first == start:
        return Move(move.first, move.last, given=True)
    return Move(start, move.first, given=True)


def with_given(segments: Sequence[Segment], given: Sequence[Segment], time_s: Floats, awkward: Bools) -> list[Segment]:
    """Lay the given actions over the found ones.

    What is left of a found action that was mostly replaced is rest, or ``other`` where it is still awkward.
    """

    def replaced(segment: Segment) -> Segment:
        over = overlapping(given, segment.start, segment.stop)
        shared = sum(min(each.stop, segment.stop) - max(each.start, segment.start) for each in over)
        return (
            replace(segment, kind="")
            if segment.kind not in IDLE and 2 * shared > segment.stop - segment.start
            else segment
        )

    def left_over(segment: Segment) -> Segment:
        lasts_s = awkward[segment.frames].mean() * np.ptp(time_s[segment.frames])
        return Segment("other" if lasts_s >= CUTTING.briefest_s else "rest", segment.start, segment.stop)

    def placed(segment: Segment) -> Segment:
        """A lift that is confirmed stays a part of the stay that it was found in."""
        under = overlapping(segments, segment.middle, segment.middle + 1)
        return replace(segment, during=under[0].during) if under and segment.kind in LIFTS else segment

    laid = laid_over([*map(replaced, segments)], [*map(placed, given)])
    return [each if each.kind else left_over(each) for each in laid]


def with_choices(segments: list[Segment], task: Task, time_s: Floats) -> list[Segment]:
    """A row's method is for each action whose middle lies in its range, and its key posture for the one it is in."""
    chosen = {segment: segment for segment in segments}
    for row in task.of_kind("action"):
        frames = frames_of(row, time_s)
        for segment in overlapping(segments, frames.start, frames.stop):
            if row.method and frames.start <= segment.middle < frames.stop:
                chosen[segment] = replace(chosen[segment], method=row.method)
        if row.key_s is not None and frames.stop > frames.start:
            frame = frames.start + int(np.abs(time_s[frames] - row.key_s).argmin())
            for segment in overlapping(segments, frame, frame + 1):
                chosen[segment] = replace(chosen[segment], key_frame=frame)
    return [*chosen.values()]
