"""Cutting one stretch of a motion into actions, by what the body does. Loads come later.

1. A hidden semi-Markov model finds what supports the body. Each change of support is a transfer.
2. A second one divides the time between transfers into rest, walking, wheeling and being busy.
3. A busy spell is divided where the body returns to neutral, and each part is named by what happens in it.
"""

from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import groupby, pairwise

import numpy as np
from scipy.signal import find_peaks

from ...core.arrays import Bools, Floats, Ints
from ..timing import bridged, rises, smoothed, stretches
from .decoding import decode, runs
from .kinds import IDLE, STATIC_S, WHEELED
from .parameters import AWKWARD, CUTTING
from .signals import Signals


class Base(IntEnum):
    """What supports the body."""

    FEET = 0
    SEAT = 1
    LOW = 2
    """Squatting, kneeling or on all fours, for longer than a reach takes."""
    LYING = 3


@dataclass(frozen=True)
class Piece:
    """Some steps, and what is done in them."""

    kind: str
    start: int
    stop: int


def _sign(ratio: Floats, width: float = 0.5) -> Floats:
    """Return the evidence that a ratio is over 1: from -1 to 1, and full at ``width`` from the edge."""
    return np.asarray(np.clip((ratio - 1) / width, -1, 1))


class Cutter:
    """Holds what the three stages share."""

    def __init__(self, signals: Signals) -> None:
        self.signals = signals
        self.base = self._bases()
        self.awkward = self._awkward()
        """Over 1 where the posture is awkward."""
        self.departure = np.where(
            self.base == Base.LYING, self.awkward, np.maximum(self.awkward, signals.hands_out.max(0))
        )
        """Over 1 where the body is away from neutral: the posture is awkward, or a hand is at a place."""
        self.strained = np.maximum(self.awkward, signals.held_turn * (self.base != Base.LYING))
        """Over 1 where the posture is awkward if it is held."""

    def pieces(self) -> list[Piece]:
        """Return the actions, in order and with no gaps."""
        found, done = list[Piece](), 0
        for transfer in [*self._transfers(), Piece("transfer", len(self.signals), len(self.signals))]:
            if transfer.start > done:
                found += self._between_transfers(done, transfer.start)
            found += [transfer] * (transfer.stop > transfer.start)
            done = transfer.stop
        return _joined(found)

    def _decode(self, evidence: list[Floats], least_s: list[float], switch_s: float = CUTTING.switch_s) -> Ints:
        return decode(evidence, [*map(self.signals.steps_in, least_s)], switch_s / self.signals.step_s)

    def _bases(self) -> Ints:
        s = self.signals
        low = np.maximum(_sign(s.sunk / CUTTING.low_share, 0.2), 2 * s.kneeling - 1)
        seat, lying = 2 * (s.seated - s.lying) - 1, 2 * s.lying - 1
        # Passing through a low posture is neither for the feet nor against a seat.
        feet = np.where(low > 0, -0.3 - 0.7 * s.seated, np.minimum(-low, 1 - 2 * s.seated))
        evidence = [feet, seat, np.minimum(low, 1 - 1.5 * s.seated), lying]
        return self._decode(evidence, [0, CUTTING.seat_s, CUTTING.low_s, CUTTING.seat_s], 0.5)

    def _awkward(self) -> Floats:
        s, base = self.signals, self.base
        seated = base == Base.SEAT
        trunk = np.where(seated, s.trunk_deg / AWKWARD.seated_trunk_deg, np.abs(s.trunk_deg) / AWKWARD.trunk_deg)
        parts = [trunk, s.turn, s.arm_deg.max(0) / AWKWARD.arm_deg, ~seated * s.sunk / AWKWARD.sunk_share]
        overhead = s.wrist_m[1].max(0) / AWKWARD.lying_hand_m
        return np.asarray(np.where(base == Base.LYING, overhead, np.max(parts, axis=0)))

    def _transfers(self) -> list[Piece]:
        """Each lasts while the hips move, and a little longer while the trunk does."""
        s, found = self.signals, list[Piece]()
        hips = bridged(s.hips_moving > 1, s.time_s, CUTTING.speed_over_s)
        body, settling = bridged(s.body_moving > 1, s.time_s, CUTTING.speed_over_s), s.steps_in(CUTTING.settling_s)

        def last(step: int, way: int) -> int:
            for moving, most in ((hips, 4 * settling), (body, settling)):
                for _ in range(most):
                    step += way * bool(0 <= step + way < len(s) and moving[step + way])
            return step

        for _base, step, _stop in runs(self.base)[1:]:
            near = np.arange(max(step - settling, 0), min(step + settling, len(s)))
            middle = int(near[(s.hips_moving[near] / (1 + np.abs(near - step) / settling)).argmax()])
            start, stop = min(last(middle, -1), step - 1), max(last(middle, 1), step) + 1
            if found and start < found[-1].stop:
                start = found.pop().start
            found.append(Piece("transfer", start, stop))
        return found

    def _between_transfers(self, start: int, stop: int) -> list[Piece]:
        s, steps = self.signals, slice(start, stop)
        travel = np.hypot(*s.rate(s.ground_m)[:, steps]) / CUTTING.walk_m_per_s
        turning = np.degrees(np.abs(s.rate(s.heading)[steps])) / CUTTING.turn_deg_per_s
        going = np.where(self.base[steps] == Base.FEET, _sign(np.maximum(travel, turning)), -1)
        stooped = np.maximum(np.abs(s.trunk_deg) / CUTTING.walking_trunk_deg, s.sunk / AWKWARD.sunk_share)[steps]
        hindered = _sign(np.maximum(stooped, s.arm_deg[:, steps].max(0) / CUTTING.walking_arm_deg))
        moving = _sign(np.maximum(s.body_moving, s.hands_moving)[steps]) * (self.base[steps] != Base.LYING)
        busy = np.maximum(_sign(self.departure[steps], 0.3), 0.7 * moving)
        on_handle = _sign(s.wrist_m[0, :, steps].min(0) / CUTTING.handle_m, 0.3)
        walking = np.minimum(np.minimum(going, -hindered), 1 - _sign(s.body_moving[steps] / 2.5) - 1)
        evidence = [
            np.minimum(-going, -busy),
            np.minimum(walking, -on_handle),
            np.minimum(np.minimum(going, on_handle), -hindered),
            np.minimum(busy, -np.minimum(going, -hindered).clip(0) * 0.8 + (going < 0) * 1.0),
        ]
        least_s = [CUTTING.briefest_s, CUTTING.briefest_s, 3 * CUTTING.briefest_s, CUTTING.briefest_s]
        found = []
        for state, first, after in runs(self._decode(evidence, least_s)):
            piece = Piece(("rest", "walk", "push", "busy")[state], start + first, start + after)
            if piece.kind in ("walk", "push") and s.travel_m(piece.start, piece.stop) < CUTTING.walk_m:
                piece = replace(piece, kind="busy")
            found.append(piece)
        named = [each for piece in _joined(found, ("busy",)) for each in self._named(piece)]
        return self._with_handles(self._with_hand_work(named))

    def _named(self, piece: Piece) -> list[Piece]:
        s, steps = self.signals, slice(piece.start, piece.stop)
        if piece.kind == "busy":
            return [each for part in self._between_returns(piece) for each in self._busy(part)]
        if piece.kind == "push":
            velocity, heading = s.rate(s.ground_m)[:, steps], s.heading[steps]
            forwards = velocity[0] @ np.sin(heading) + velocity[1] @ np.cos(heading) > 0
            return [replace(piece, kind="push" if forwards else "pull")]
        return self._with_holds(piece) if piece.kind == "rest" else [piece]

    def _with_holds(self, rest: Piece) -> list[Piece]:
        """A bent neck or a slight twist is awkward only once it is held."""
        evidence = _sign(self.strained[rest.start : rest.stop], 0.3)
        states = self._decode([-evidence, evidence], [0, STATIC_S], 0.5)
        return [Piece("hold" if held else "rest", rest.start + a, rest.start + b) for held, a, b in runs(states)]

    def _between_returns(self, piece: Piece) -> list[Piece]:
        departure = smoothed(self.departure[piece.start : piece.stop], self.signals.steps_in(0.3))
        valleys, about = find_peaks(-departure, prominence=CUTTING.return_depth)
        peaks = departure[valleys] + about["prominences"]
        returns = (departure[valleys] < 1) & (peaks > 1) | (about["prominences"] > CUTTING.deep_return)
        edges = [piece.start, *(piece.start + valleys[returns]).tolist(), piece.stop]
        return [Piece("busy", start, stop) for start, stop in pairwise(edges)]

    def _busy(self, piece: Piece) -> list[Piece]:
        s, steps = self.signals, slice(piece.start, piece.stop)
        away = self.departure[steps] > 1
        upright = (self.base[steps] == Base.FEET).all()
        if self._longest_s(away, piece) > 2 and self._travels(piece):
            return [replace(piece, kind="other")]
        if self._steady_s(piece) >= STATIC_S - 1:
            if self._strokes(piece) >= CUTTING.strokes:
                return [replace(piece, kind="hand_work")]
            if self._longest_s(self.strained[steps] > 1, piece) >= STATIC_S:
                return [replace(piece, kind="hold")]
            if self._longest_s(away, piece) >= STATIC_S:
                return [replace(piece, kind="hand_work")]
        if away.sum() * s.step_s < 0.25 or self.departure[steps].max() < 1.15:
            return [replace(piece, kind="rest")]
        return [replace(piece, kind="reach" if upright or (self.base[steps] == Base.SEAT).all() else "other")]

    def _travels(self, piece: Piece) -> bool:
        """Whether the worker gets somewhere in an awkward posture, as in crawling."""
        away = piece.start + np.flatnonzero(self.departure[piece.start : piece.stop] > 1.5)
        least_m = CUTTING.crawl_m * (2 if self.base[piece.start] == Base.FEET else 1)
        return len(away) > 0 and self.signals.travel_m(away[0], away[-1] + 1) > least_m

    def _longest_s(self, flags: Bools, piece: Piece) -> float:
        spells = stretches(bridged(flags, self.signals.time_s[piece.start : piece.stop], CUTTING.briefest_s))
        return float(np.diff(spells).max(initial=0)) * self.signals.step_s

    def _steady_s(self, piece: Piece) -> float:
        """Return for how long the trunk and the hips keep their place."""
        return float((self.signals.body_moving[piece.start : piece.stop] < 1.5).sum()) * self.signals.step_s

    def _strokes(self, piece: Piece) -> float:
        """Return the strokes of the busier hand that is seen, along the line on which it moves most."""
        s, steps, counts = self.signals, slice(piece.start, piece.stop), [0.0]
        counted = s.body_moving[steps] < 1.5
        for side in (0, 1):
            wrist_m, seen = s.wrist_m[:, side, steps], s.arm_seen[side, steps] & counted
            if seen.sum() > 2:
                for along_m in wrist_m:
                    both = (rises(s.time_s[steps], sign * along_m, CUTTING.stroke_m) & seen for sign in (1, -1))
                    counts.append(float(sum(each.sum() for each in both)) / 2)
        return max(counts)

    def _with_hand_work(self, pieces: list[Piece]) -> list[Piece]:
        """Join quick movements of the arms alone that follow one another."""
        s, found = self.signals, list[Piece]()

        def stroke(piece: Piece) -> bool:
            steps = slice(piece.start, piece.stop)
            quick = (piece.stop - piece.start) * s.step_s < (CUTTING.stroke_s if piece.kind == "reach" else 1)
            of_arms = np.ptp(s.trunk_deg[steps]) < AWKWARD.trunk_deg and np.ptp(s.sunk[steps]) < AWKWARD.sunk_share
            return piece.kind == "hand_work" or (piece.kind in ("reach", "rest") and quick and bool(of_arms))

        for strokes, group in groupby(pieces, stroke):
            run = list(group)
            at_work = [piece for piece in run if piece.kind != "rest"]
            if strokes and (len(at_work) >= CUTTING.strokes or any(piece.kind == "hand_work" for piece in run)):
                whole = Piece("hand_work", at_work[0].start, at_work[-1].stop)
                run = [
                    whole if whole.start == each.start else each
                    for each in run
                    if not whole.start < each.start < whole.stop
                ]
            found += run
        return found

    def _with_handles(self, pieces: list[Piece]) -> list[Piece]:
        """Taking hold of a trolley, and letting go of it, belong to the push or the pull."""
        found = list(pieces)
        for at, piece in enumerate(pieces):
            for other, edge in ((at - 1, piece.start), (at + 1, piece.stop - 1)) if piece.kind in WHEELED else ():
                if 0 <= other < len(pieces) and pieces[other].kind == "reach" and self.departure[edge] > 0.8:
                    found[other] = replace(pieces[other], kind=piece.kind)
        return found


def _joined(pieces: list[Piece], kinds: tuple[str, ...] = (*IDLE, *WHEELED, "other")) -> list[Piece]:
    """Join neighbours that are of the same kind, if that is one of ``kinds``."""
    found = list[Piece]()
    for piece in pieces:
        joins = found and piece.kind in kinds and found[-1].kind == piece.kind
        found.append(replace(piece, start=found.pop().start) if joins else piece)
    return found
