"""From a motion and its task to the segments that are rated, and the lifts in them."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np

from ...body.model import ShapedBody
from ...core.arrays import Bools, Floats, Ints
from ...core.motion import Motion
from ...core.spill import release_pages, releasing
from ..angles import Angles
from ..lifts.handling import covered, handling_of
from ..lifts.rating import Lift, rated_lifts
from ..observation import Observation
from ..task.conditions import Conditions
from ..task.rows import Task
from ..timing import before_gap, stretches
from .cutting import Cutter
from .edits import edited_moves, given_segments, with_choices, with_given
from .kinds import HANDLING, IDLE, LIFTS, WHEELED
from .loads import with_carries, with_moves, with_stated_work
from .parameters import CUTTING, ELEMENTS, PROPOSALS
from .proposals import completed, proposed_moves
from .segment import Segment, frames_of_kinds
from .signals import Signals, signals_of


@dataclass(frozen=True, eq=False)
class Segmentation:
    """The segments cover every scored frame once."""

    segments: tuple[Segment, ...]
    lifts: tuple[Lift, ...]
    lifting: Bools
    holding: Bools


def segmentation_of(
    motion: Motion,
    body: ShapedBody,
    seen: Observation,
    errors: Angles,
    marked: Bools,
    tracked: Bools,
    duration_s: Floats,
    task: Task,
    conditions: Conditions,
) -> Segmentation:
    """Cut by the body, then by the load, then by what the assessor gives.

    What the task excludes is taken out last, so that leaving time out changes no other action.
    """
    time_s, scored = np.asarray(motion.time_s), tracked & ~conditions.excluded
    segments, awkward = cut_by_the_body(
        time_s,
        stretches(tracked, before_gap(time_s, duration_s)),
        partial(signals_of, time_s, seen, errors, marked, body),
    )

    release_pages()
    # A load that is close, and at the height of the waist, is taken up without a reach.
    held_out = tracked & (seen.geometry.wrist_ahead_m.max(0) > PROPOSALS.held_out_m) & ~seen.support.seated
    held_out &= ~frames_of_kinds(segments, len(time_s), "walk")  # Nobody puts a load down on the way.
    reaching = frames_of_kinds(segments, len(time_s), "reach", "hand_work", "hold") | held_out
    working = tracked & ~frames_of_kinds(segments, len(time_s), *IDLE, *WHEELED)
    working |= held_out & frames_of_kinds(segments, len(time_s), "rest")
    handling = handling_of(motion, task, conditions, tracked, seen.support, reaching, working)
    given = given_segments(task, time_s, tracked)
    moves = with_carries(motion, segments, completed(motion, seen, segments, handling.moves, handling.free))
    proposed = proposed_moves(motion, seen, conditions, segments, moves, handling.free & tracked)
    moves = edited_moves(motion, sorted(moves + with_carries(motion, segments, proposed)), given, tracked)
    in_hands = covered(moves, len(time_s)) | handling.held
    for segment in (each for each in given if each.kind in (*IDLE, "reach")):
        in_hands[segment.frames] = False
    moves = [move for each in moves if (move := each.within(scored))]

    segments = with_moves(segments, moves, time_s, seen, conditions)
    segments = with_stated_work(segments, time_s, conditions.holding(in_hands), conditions)
    segments = with_given(segments, given, time_s, awkward)
    for segment in segments:
        if segment.kind in ("carry", *WHEELED):
            in_hands[segment.frames] = segment.kind == "carry"
    holding = conditions.holding(in_hands) & scored
    lifts = rated_lifts(motion, moves, conditions, duration_s * scored, seen.support, errors, seen.settings)
    segments = with_choices(_within(segments, scored), task, time_s)
    segments = _with_frequent(_with_loads(segments, lifts, holding, conditions), time_s)
    return Segmentation(tuple(segments), lifts, covered(moves, len(time_s)), holding)


def cut_by_the_body(time_s: Floats, unbroken: Ints, signals: Callable[[slice], Signals]) -> tuple[list[Segment], Bools]:
    """Return the segments of (n, 2) unbroken stretches of frames, and the frames whose posture is awkward.

    A long stretch is cut a window at a time, to bound the memory.
    """
    segments, awkward = list[Segment](), np.zeros(len(time_s), np.bool_)
    for first, last in unbroken.tolist():
        edges_s = np.arange(time_s[first], time_s[last - 1] - CUTTING.margin_s, CUTTING.window_s)[1:]
        for start, stop in releasing(pairwise([first, *np.searchsorted(time_s, edges_s).tolist(), last])):
            around = np.searchsorted(time_s, (time_s[start] - CUTTING.margin_s, time_s[stop - 1] + CUTTING.margin_s))
            cutter = Cutter(signals(slice(*around.clip(first, last).tolist())))
            frames = cutter.signals.frames.tolist()
            awkward[start:stop] = np.repeat(cutter.awkward > 1, np.diff(frames))[start - frames[0] : stop - frames[0]]
            for piece in (each for each in cutter.pieces() if frames[each.stop] > start and frames[each.start] < stop):
                goes_on = frames[piece.start] < start and segments[-1].kind == piece.kind
                began = segments.pop().start if goes_on else max(frames[piece.start], start)
                segments.append(Segment(piece.kind, began, min(frames[piece.stop], stop)))
    return segments, awkward


def _within(segments: Sequence[Segment], scored: Bools) -> list[Segment]:
    return [
        replace(each, start=each.start + start, stop=each.start + stop)
        for each in segments
        for start, stop in stretches(scored[each.frames]).tolist()
    ]


def _with_loads(
    segments: Sequence[Segment], lifts: Sequence[Lift], holding: Bools, conditions: Conditions
) -> list[Segment]:
    origins, destinations = ([getattr(lift, end).frame for lift in lifts] for end in ("origin", "destination"))
    found = []
    for segment in segments:
        own = []
        for lift in lifts[bisect_right(destinations, segment.start - 1) : bisect_left(origins, segment.stop)]:
            inside = segment.start <= lift.origin.frame, segment.start < lift.destination.frame <= segment.stop
            if segment.kind == "carry":
                own.append(lift)
            elif segment.kind in LIFTS and any(inside):
                own.append(replace(lift, counted=tuple(end for end in (0, 1) if inside[end])))
        rows = np.unique(conditions.index[segment.frames][holding[segment.frames]]).tolist()
        loads_kg = [conditions.rows[at].load_kg for at in rows]
        unknown = None in loads_kg or (segment.kind in HANDLING and conditions.at(segment.middle).load_kg is None)
        load_kg = max(filter(None, loads_kg), default=None if unknown else 0.0)
        found.append(replace(segment, lifts=tuple(own), load_kg=load_kg))
    return found


def _with_frequent(segments: list[Segment], time_s: Floats) -> list[Segment]:
    times_s = time_s[[each.start for each in segments if each.kind == "transfer"]]

    def frequent(segment: Segment) -> bool:
        first, stop = np.searchsorted(times_s, time_s[segment.start] + ELEMENTS.frequent_s * np.array([-1, 1]))
        return bool(stop - first >= ELEMENTS.frequent_transfers)

    return [replace(each, frequent=frequent(each)) if each.kind == "transfer" else each for each in segments]
