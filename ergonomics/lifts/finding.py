"""Finding two-handed lifts in a skeleton's motion, for a load that is stated but was not seen.

Hands that hold one object stay level, in front of the body and a fixed distance apart. A lift takes such a pair
from a pause at one height to a pause at another. Hands that only reach for something have no such pause at the top:
there they hang at the sides, or are already moving.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...core.arrays import Bools, Floats
from ...core.joints import Joint as J
from ...core.spill import releasing
from ..angles import HANDS, HIPS, dot, facing
from ..blocks import blocks
from ..timing import bridged, frames_in, smoothed, stretches

_SMOOTHING_S = 0.3
_WIDTH_M = (0.12, 0.80)
_UNEVEN_M = 0.22
_IN_FRONT_M = 0.15
_HELD_OUT_M = (0.18, 0.23)
"""Ahead of the hips, at the lower end and at the upper. A hand that hangs is under 0.15 m ahead."""
_SLIP_M, _SLIP_PER_M = 0.08, 0.25
"""Of the distance between the hands, and more for each metre of travel, because the load hides the far hand."""
_LEAST_RISE_M = 0.33
"""A stooping person moves empty hands by less, between hanging and working."""
_QUICKEST_S = 0.5
_LEVEL_M_PER_S = 0.15
_STILL_M_PER_S = 0.2
_NEAR_END_M = 0.12
"""A load is raised a little over a shelf before it is set down."""
_SETTLING_S, _PLACING_S = 0.15, 3.0


@dataclass(frozen=True, eq=False)
class _Hands:
    """(frames,) smoothed, over one stretch in which they are a pair."""

    time_s: Floats
    height_m: Floats
    width_m: Floats
    ahead_m: Floats
    level: Bools
    still: Bools


def find_lifts(time_s: Floats, joints_m: Floats, able: Bools) -> list[tuple[int, int]]:
    """Return the frame at the origin and at the destination of each lift, among the frames ``able`` to lift."""
    paired, finite = np.empty((2, len(time_s)), np.bool_)
    for frames, (joints,) in blocks(joints_m):
        _middle_m, width_m, _ahead_m, paired[frames] = _hands(joints)
        finite[frames] = np.isfinite(width_m)
    window, lifts = frames_in(time_s, _SMOOTHING_S), []
    for start, stop in releasing(stretches(bridged(paired & able, time_s, 0.4) & finite).tolist()):
        part = slice(start, stop)
        middle_m, width_m, ahead_m, _paired = _hands(joints_m[part])
        if stop - start >= 3 and np.ptp(middle_m[:, 1]) >= _LEAST_RISE_M:
            place_m, *sizes_m = (smoothed(values, window) for values in (middle_m, width_m, ahead_m))
            velocity = np.gradient(place_m, time_s[part], axis=0)
            level, still = abs(velocity[:, 1]) < _LEVEL_M_PER_S, np.linalg.norm(velocity, axis=1) < _STILL_M_PER_S
            hands = _Hands(time_s[part], place_m[:, 1], sizes_m[0], sizes_m[1], level, still)
            lifts += [(start + first, start + last) for first, last in _loaded(hands)]
    return lifts


def _hands(joints_m: Floats) -> tuple[Floats, Floats, Floats, Bools]:
    middle_m, (width_m, ahead_m, uneven_m) = np.empty((len(joints_m), 3)), np.empty((3, len(joints_m)))
    for frames, (joints,) in blocks(joints_m):
        middle_m[frames], apart = joints[:, HANDS].mean(1), joints[:, J.LEFT_HAND] - joints[:, J.RIGHT_HAND]
        width_m[frames], uneven_m[frames] = np.linalg.norm(apart, axis=1), abs(apart[:, 1])
        forwards = facing(joints[:, J.LEFT_HIP], joints[:, J.RIGHT_HIP])
        ahead_m[frames] = dot(middle_m[frames] - joints[:, HIPS].mean(1), forwards)
    paired = (width_m > _WIDTH_M[0]) & (width_m < _WIDTH_M[1]) & (uneven_m < _UNEVEN_M) & (ahead_m > _IN_FRONT_M)
    return middle_m, width_m, ahead_m, paired


def _turns(height_m: Floats) -> list[int]:
    """Return the highs and lows that are a lift's height from the ones before and after."""
    heights_m, turns, low, high, rising = height_m.tolist(), list[int](), 0, 0, None
    for frame, now_m in enumerate(heights_m):
        low, high = frame if now_m < heights_m[low] else low, frame if now_m > heights_m[high] else high
        if rising is not True and now_m - heights_m[low] >= _LEAST_RISE_M:
            turns.append(low)
            rising, high = True, frame
        elif rising is not False and heights_m[high] - now_m >= _LEAST_RISE_M:
            turns.append(high)
            rising, low = False, frame
    return [*turns, high if rising else low]


def _loaded(hands: _Hands) -> list[tuple[int, int]]:
    turns = _turns(hands.height_m)
    middles = [
        start + int(abs(hands.height_m[start:stop] - hands.height_m[[start, stop]].mean()).argmin())
        for start, stop in pairwise(turns)
    ]
    bounds, moves = [-1, *middles, len(hands.time_s)], list[tuple[int, int] | None]()
    for at, middle in enumerate(middles):
        first = _end(hands, turns[at], middle, bounds[at])
        last = _end(hands, turns[at + 1], middle, bounds[at + 2])
        moves.append((first, last) if first is not None and last is not None and _holds(hands, first, last) else None)
    # Down and up again is one pick-up or one setting down: the other way, the hands are empty and nearer the body.
    for at, (down, up) in enumerate(pairwise(moves)):
        if down and up and hands.height_m[down[0]] > hands.height_m[down[1]]:
            moves[at + bool(hands.ahead_m[down[0]] > hands.ahead_m[up[1]] + 0.1)] = None
    return [move for move in moves if move]


def _end(hands: _Hands, turn: int, middle: int, bound: int) -> int | None:
    """Return the pause near a turn's height that is next to a move's middle: a standstill, if there is one."""
    frames = np.arange(middle, bound, 1 if bound > middle else -1)
    frames = frames[hands.level[frames] & (abs(hands.height_m[frames] - hands.height_m[turn]) < _NEAR_END_M)]
    # Smoothing flattens the ends of a stretch, which is no pause.
    frames = frames[(frames > 0) & (frames < len(hands.time_s) - 1)]
    if not len(frames):
        return None
    apart_s = abs(hands.time_s[frames] - hands.time_s[frames[0]])
    stills = frames[hands.still[frames] & (apart_s < _PLACING_S)]
    frames = stills if len(stills) else frames
    return int(frames[abs(hands.time_s[frames] - hands.time_s[frames[0]]) <= _SETTLING_S][-1])


def _holds(hands: _Hands, first: int, last: int) -> bool:
    ends = sorted((first, last), key=lambda frame: hands.height_m[frame])
    rise_m = np.ptp(hands.height_m[ends])
    return bool(
        hands.time_s[last] - hands.time_s[first] >= _QUICKEST_S
        and rise_m >= _LEAST_RISE_M
        and (hands.ahead_m[ends] >= _HELD_OUT_M).all()
        and np.ptp(np.quantile(hands.width_m[first : last + 1], (0.1, 0.9))) < _SLIP_M + _SLIP_PER_M * rise_m
    )
