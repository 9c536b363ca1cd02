"""When a load is moved: as it was seen, as the hands show one that is stated, and as the task gives it."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...core.arrays import Bools, Bytes, Floats, Ints
from ...core.joints import Joint, Source
from ...core.motion import Motion
from ...core.spill import releasing
from ..angles import ANKLES, HANDS, KNEES, WRISTS
from ..blocks import blocks
from ..support import Support
from ..task.conditions import Conditions, frames_of
from ..task.rows import Task
from ..timing import bridged, frames_in, smoothed, stretches
from .finding import find_lifts

SIDES_OF = {"both": [0, 1], "left": [0], "right": [1]}
CARRIED_M = 1.5
"""The manual allows a step or two."""
_GETTING_UP_S, _KNEE_SHIFT_M = 2.0, 0.2
_LEAST_SEEN = 0.25
"""Of a lift's frames must show a wrist."""
_LOST_S, _BRIEFEST_S = 0.5, 0.7
_LEAST_RISE_M = 0.2
_NEAR_M = 0.36
"""A hand on a load is this near to its centre, or within half of its width."""
_ONE_HAND_M = 0.22
"""A hand that is further from the load than the other by this much has no part in it."""
_CARRY_M = (0.2, 0.9)
"""Out from the pelvis and up from the floor, where the hands are with a load that is neither taken nor placed."""
_SEARCH_S = 2.5
"""The body often hides a load, so it may be taken up this long before it is first seen, or placed this long after."""
_STILL_OVER_S = 0.3
_M_PER_M_S = 0.5
"""In that search, the hands' speed times this is taken off how far out they are."""
_M_PER_S_OFF = 0.05
"""So is the time from when the load was seen, times this."""
_UNSEEN_S = 2.0
"""A load that is out of sight for up to this long is still held, unless the hands go ``_PLACED_M`` meanwhile."""
_PLACED_M = 0.25
"""Hands this far from ``_CARRY_M`` have put the load down."""


@dataclass(frozen=True, order=True)
class Move:
    """One lift, lowering or carry, from the frame at its origin to that at its destination."""

    first: int
    last: int
    hands: str = "both"
    given: bool = False
    proposed: bool = False
    """Whether its load was not clearly seen, and the assessor has not confirmed it."""
    carry: tuple[int, int] | None = None
    """The first frame of the walk between its ends, and one past the last, if the load is carried."""

    def within(self, scored: Bools) -> "Move | None":
        """Return it if it is scored at both ends; or if it was given, the part of it that is."""
        if not self.given:
            return self if scored[self.first] and scored[self.last] else None
        frames = self.first + np.flatnonzero(scored[self.first : self.last + 1])
        return replace(self, first=int(frames[0]), last=int(frames[-1])) if len(frames) else None


@dataclass(frozen=True, eq=False)
class Handling:
    """It takes no notice of what the task excludes, so that leaving time out moves no load to another time."""

    moves: list[Move]
    held: Bools
    """Where a load is seen in the hands outside of any move."""
    free: Bools
    """Where the task leaves it to the camera to find moves."""


def covered(moves: list[Move], count: int) -> Bools:
    """Return which of so many frames lie in a move."""
    flags = np.zeros(count, np.bool_)
    for move in moves:
        flags[move.first : move.last + 1] = True
    return flags


def handling_of(
    motion: Motion,
    task: Task,
    conditions: Conditions,
    tracked: Bools,
    support: Support,
    reaching: Bools,
    working: Bools,
) -> Handling:
    """Return the moves that were found, less those that the task removes, plus those that it gives.

    ``reaching`` has the frames in which the hands are at a place. A load is taken up and put down in those.
    ``working`` has those too, with all others in which the worker could take a load up.
    """
    time_s, free, given = motion.time_s, conditions.each(lambda row: row.load_kg != 0), []
    for row in task.of_kind("lift", "no_lift"):
        frames = frames_of(row, time_s)
        free[frames] = False
        if row.kind == "lift" and frames.stop > frames.start:
            given.append(Move(frames.start, frames.stop - 1, given=True, proposed=row.confirmed is False))
    seen, stated = np.zeros_like(tracked), conditions.each(lambda row: bool(row.load_kg)) | (motion.load_m is None)
    for frames, parts in blocks(motion.load_m, motion.joints_m, motion.sources) if motion.load_m is not None else ():
        seen[frames] = _in_hand(*parts)
    seen = bridged(seen, time_s, _LOST_S) & tracked & ~support.lying
    # Hands also leave the floor as a pair when a person gets up from all fours.
    down = smoothed(support.trunk_rests.astype(float), frames_in(time_s, _GETTING_UP_S))
    spans = find_lifts(time_s, motion.joints_m, tracked & (down < 0.1))
    paired, found = [Move(*span) for span in releasing(spans) if _believable(motion, support, *span)], list[Move]()
    for start, stop in releasing(_spells(motion, seen, tracked)):
        inside = paired[bisect_left(paired, Move(start, 0)) : bisect_left(paired, Move(stop, 0))]
        # Someone who never lets go may still lift and lower many times.
        if len(inside) > 2:
            found += inside
        elif move := _seen_move(motion, tracked, reaching, start, stop):
            found += _if_credible(move, found[-1:], time_s, tracked, working)
            seen[start:stop] &= bool(found) and found[-1].last == move.last
        if found and found[-1].last >= start:  # A move has its own ends, unless the load is still in the hands.
            seen[start : stop if tracked[stop:].any() else found[-1].last] = False
    busy = covered(found, len(time_s))
    unseen = (move for move in paired if stated[move.first] and not busy[move.first : move.last + 1].any())
    found += [replace(move, proposed=True) for move in unseen]
    moves = sorted(given + [move for move in _apart(sorted(found)) if free[move.first : move.last + 1].all()])
    return Handling(moves, seen & free, free)


def _if_credible(move: Move, before: list[Move], time_s: Floats, tracked: Bools, working: Bools) -> list[Move]:
    """A load is taken up and put down at work, or out of view. A move with only one such end is proposed.

    Hands that leave a load often seem to take it again, so that is no such end.
    """
    first, stop = np.searchsorted(time_s, time_s[[move.first, move.last]] + np.array([-_SEARCH_S, _SEARCH_S]))
    again = bool(before) and working[before[0].last : move.first + 1].all() and working[move.first]
    taken = not again and (working[move.first] or not (first and tracked[first : move.first].all()))
    placed = working[move.last] or not (stop < len(time_s) and tracked[move.last : stop].all())
    return [replace(move, proposed=not (taken and placed))] if taken or placed else []


def _in_hand(load_m: Floats, joints_m: Floats, sources: Bytes) -> Bools:
    """A thing that no hand is on, such as a trolley or a stand that the worker passes, is no load."""
    nearest_m = np.linalg.norm(joints_m[:, HANDS] - load_m[:, :1], axis=2).min(1)
    hidden = sources[:, WRISTS].min(1) >= Source.TEMPLATE
    return np.asarray(np.isfinite(load_m[:, 0, 0]) & (hidden | (nearest_m < np.maximum(_NEAR_M, load_m[:, 1, 0] / 2))))


def _apart(moves: list[Move]) -> list[Move]:
    """A move begins no sooner than the one before it ends."""
    ends = [-1, *(move.last for move in moves)]
    return [
        replace(move, first=max(move.first, end)) for move, end in zip(moves, ends, strict=False) if move.last > end
    ]


def _believable(motion: Motion, support: Support, first: int, last: int) -> bool:
    """Template arms follow the trunk as a pair, and so do the hands of someone who kneels down or gets up."""
    if (motion.sources[first : last + 1, WRISTS].min(1) < Source.TEMPLATE).mean() < _LEAST_SEEN:
        return False
    before_m, after_m = motion.joints_m[[first, last]][:, KNEES]
    kneels = (support.kneeling_margin_m[[first, last]] > 0).any()
    return not (kneels and np.linalg.norm(after_m - before_m, axis=1).max() > _KNEE_SHIFT_M)


def placing_m(motion: Motion, frames: Ints, grips: Sequence[int]) -> Floats:
    """Return how much some tracked frames look like taking or placing a load: the hands are out or low, and at rest."""
    time_s, joints_m = motion.time_s[frames], motion.joints_m[frames]
    grip_m = smoothed(joints_m[:, grips].mean(1), frames_in(time_s, _STILL_OVER_S))
    reach_m = np.linalg.norm((grip_m - joints_m[:, Joint.PELVIS])[:, ::2], axis=1)
    speed_m_s = np.linalg.norm(np.gradient(grip_m, time_s, axis=0), axis=1) if len(frames) > 1 else 0
    return np.asarray(np.hypot((reach_m - _CARRY_M[0]).clip(0), grip_m[:, 1] - _CARRY_M[1]) - _M_PER_M_S * speed_m_s)


def _spells(motion: Motion, seen: Bools, tracked: Bools) -> list[list[int]]:
    """Return the first frame and one past the last of each spell of holding."""
    time_s, spells = motion.time_s, list[list[int]]()
    for start, stop in stretches(seen).tolist():
        if spells and time_s[start] - time_s[spells[-1][1]] < _UNSEEN_S:
            between = np.arange(spells[-1][1], start)
            if tracked[between].all() and placing_m(motion, between, HANDS).max() < _PLACED_M:
                start = spells.pop()[0]
        spells.append([start, stop])
    return [[start, stop] for start, stop in spells if time_s[stop - 1] - time_s[start] >= _BRIEFEST_S]


def _seen_move(motion: Motion, tracked: Bools, reaching: Bools, start: int, stop: int) -> Move | None:
    """Return the move that a spell of holding is, unless the load is only held."""
    assert motion.load_m is not None
    time_s = motion.time_s
    joints_m, load_m = motion.joints_m[start:stop], motion.load_m[start:stop]
    left_m, right_m = np.nanmedian(np.linalg.norm(joints_m[:, HANDS] - load_m[:, :1], axis=2), axis=0)
    hands = "both" if abs(left_m - right_m) < _ONE_HAND_M else "left" if left_m < right_m else "right"
    grips, middle_s = [HANDS[side] for side in SIDES_OF[hands]], (time_s[start] + time_s[stop - 1]) / 2

    def end(at_s: float, from_s: float, to_s: float) -> int:
        first, after = np.searchsorted(time_s, (max(from_s, at_s - _SEARCH_S), min(to_s, at_s + _SEARCH_S) + 1e-6))
        frames = first + np.flatnonzero((reaching if reaching[first:after].any() else tracked)[first:after])
        return int(frames[(placing_m(motion, frames, grips) - _M_PER_S_OFF * np.abs(time_s[frames] - at_s)).argmax()])

    first, last = end(time_s[start], -np.inf, middle_s), end(time_s[stop - 1], middle_s, np.inf)
    joints_m = motion.joints_m[first : last + 1]
    heights_m, feet_m = joints_m[:, grips, 1].mean(1), joints_m[[0, -1]][:, ANKLES].mean(1)
    moved = np.nanmax(heights_m) - np.nanmin(heights_m) > _LEAST_RISE_M
    # Hands that leave a load may still seem to hold it, but then it stays where it is.
    shifted = np.linalg.norm(np.nanmax(load_m[:, 0], axis=0) - np.nanmin(load_m[:, 0], axis=0)) > _LEAST_RISE_M
    carried = np.linalg.norm(feet_m[1] - feet_m[0]) > CARRIED_M
    if shifted and (moved or carried):
        return Move(first, last, hands)
    # For the same reason a spell can outlast its move, so far that the middle falls after the putting down.
    half = int(np.searchsorted(time_s, middle_s))
    rose = np.nanmax(load_m[:, 0, 1]) - np.nanmin(load_m[:, 0, 1]) > _LEAST_RISE_M
    return (
        _seen_move(motion, tracked, reaching, start, half) if rose and middle_s - time_s[start] > _BRIEFEST_S else None
    )
