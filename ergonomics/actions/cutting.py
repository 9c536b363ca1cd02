"""Cutting one stretch of a motion into actions, by what the body does. Loads come later.

1. A hidden semi-Markov model finds what supports the body. Each change of support is a transfer.
2. A second one divides the time between transfers into rest, walking, wheeling, hand work and being busy.
3. A busy spell is divided where the body returns to neutral, and each part is named by what happens in it.
"""

from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np

from ...core.arrays import Bools, Floats
from ..timing import bridged, smoothed, stretches, valleys_of
from .decoding import runs
from .kinds import IDLE, STATIC_S, WHEELED
from .parameters import AWKWARD, CUTTING
from .signals import Piece, Signals, evidence
from .transfers import Base, bases_of, transfers_of

_STATES = ("rest", "walk", "push", "hand_work", "busy")
"""Of the second model. A push may turn out to be a pull."""


class Cutter:
    """Holds what the three stages share."""

    def __init__(self, signals: Signals) -> None:
        self.signals, self.base = signals, bases_of(signals)
        s, seated, lying = signals, self.base == Base.SEAT, self.base == Base.LYING
        trunk = np.where(seated, s.trunk_deg / AWKWARD.seated_trunk_deg, np.abs(s.trunk_deg) / AWKWARD.trunk_deg)
        self.body: Floats = np.max([trunk, s.turn, ~seated * s.sunk / AWKWARD.sunk_share], axis=0)
        """Over 1 where the trunk or the legs are awkward."""
        # Someone who leans back on a seat rests their arms further forwards.
        arms_deg = s.arm_deg.max(0) + seated * s.trunk_deg.clip(max=0)
        overhead = s.wrist_m[1].max(0) / AWKWARD.lying_hand_m
        self.awkward: Floats = np.where(lying, overhead, np.maximum(self.body, arms_deg / AWKWARD.arm_deg))
        """Over 1 where the posture is awkward."""
        out_m = np.hypot(s.ahead_m, s.wrist_m[2].clip(0)).max(0)
        out = out_m / np.where(seated, AWKWARD.seated_hand_m, AWKWARD.hand_m)
        self.departure: Floats = np.maximum(self.awkward, out * ~(lying | s.folded))
        """Over 1 where the body is away from neutral: the posture is awkward, or a hand is at a place."""
        self.strained: Floats = np.maximum(self.awkward, s.held_turn * ~lying)
        """Over 1 where the posture is awkward if it is held."""
        twisting = np.abs(s.rate(s.twist_deg)) / CUTTING.twist_deg_per_s
        self._steady = (s.body_moving < CUTTING.walking_body) & (twisting < 1)

    def pieces(self) -> list[Piece]:
        """Return the actions, in order and with no gaps."""
        states, found, done, count = self._evidence(), list[Piece](), 0, len(self.signals)
        for transfer in [*transfers_of(self.signals, self.base), Piece("transfer", count, count)]:
            if transfer.start > done:
                found += self._between_transfers([each[done : transfer.start] for each in states], done)
            found += [transfer] * (transfer.stop > transfer.start)
            done = transfer.stop
        found = _joined([*map(self._crawled, self._without_slivers(found))], (*IDLE, *WHEELED, "other", "hand_work"))
        return self._with_onsets(found)

    def _with_onsets(self, pieces: list[Piece]) -> list[Piece]:
        """A walk or a reach gathers speed for a moment before it is fast enough to be noticed."""
        pieces, steps = [*pieces], self.signals.steps_in(CUTTING.onset_s)
        for at, (before, piece) in enumerate(pairwise([*pieces])):
            if before.kind == "rest" and piece.kind in ("walk", "reach") and before.stop - before.start > 2 * steps:
                start = piece.start - steps
                pieces[at], pieces[at + 1] = replace(pieces[at], stop=start), replace(piece, start=start)
        return pieces

    def _without_slivers(self, pieces: list[Piece]) -> list[Piece]:
        """A moment's rest between two actions is no action. They share it."""
        found, least = list[Piece](), self.signals.steps_in(CUTTING.pause_s)
        for at, piece in enumerate(pieces := _joined(pieces, IDLE)):
            if piece.kind == "rest" and piece.stop - piece.start < least and 0 < at < len(pieces) - 1:
                middle = (piece.start + piece.stop) // 2
                found[-1], pieces[at + 1] = replace(found[-1], stop=middle), replace(pieces[at + 1], start=middle)
            else:
                found.append(piece)
        return found

    def _crawled(self, piece: Piece) -> Piece:
        """Someone who lies, and yet gets somewhere, does not rest."""
        if piece.kind != "rest" or self.base[piece.start] != Base.LYING:
            return piece
        thirds = np.array_split(self.signals.ground_m[:, piece.steps], min(3, piece.stop - piece.start), axis=1)
        gets_m = np.linalg.norm(np.median(thirds[-1], axis=1) - np.median(thirds[0], axis=1))
        return replace(piece, kind="other") if gets_m > CUTTING.lying_m else piece

    def _evidence(self) -> list[Floats]:
        """Return the (steps,) evidence for each of ``_STATES``. The least of several signs stands for "and"."""
        s, p, up = self.signals, CUTTING, self.base != Base.LYING
        going = np.where(self.base == Base.FEET, evidence(s.going), -1)
        stooped = np.maximum(np.abs(s.trunk_deg) / p.walking_trunk_deg, s.sunk / AWKWARD.sunk_share)
        easy = -evidence(np.maximum(stooped, s.arm_deg.max(0) / p.walking_arm_deg))
        walking = np.minimum(going, easy)
        handle_m = np.where(s.forwards_m_per_s < -p.walk_m_per_s / 2, p.pulled_handle_m, p.handle_m)
        on_handle = evidence(np.minimum(s.wrist_m[0].mean(0), 2 * s.wrist_m[0].min(0)) / handle_m, 0.2)
        moving = evidence(np.maximum(s.body_moving, s.hands_moving)) * up
        busy = np.maximum(evidence(self.departure, 0.3), p.moving_weight * moving)
        travels = np.hypot(*s.rate(s.ground_m, p.stroking_over_s)) / p.crawl_m_per_s
        lifted = s.raised & ((self.base == Base.FEET) | (s.wrist_m[1] > p.desk_m)) & (s.trunk_deg > -p.steady_deg / 2)
        at_bench = np.minimum(evidence((s.ahead_m * lifted).max(0) / p.bench_m, 0.2), -evidence(self.strained, 0.2))
        at_work = np.maximum(evidence(s.stroking, 0.3), p.moving_weight * at_bench)
        stroking = np.min([at_work, -evidence(travels), -evidence(s.unsteady)], axis=0)
        return [
            np.minimum(-going, -busy),
            np.min([walking, -on_handle, -evidence(s.body_moving / p.walking_body)], axis=0),
            np.minimum(walking, on_handle),
            np.where(up, p.hand_work_weight * stroking, -1),
            np.minimum(busy, np.where(walking > 0, -p.moving_weight * walking, 1)),
        ]

    def _between_transfers(self, states: list[Floats], start: int) -> list[Piece]:
        s, p, found = self.signals, CUTTING, list[Piece]()
        least_s = [p.briefest_s, p.briefest_s, p.wheeling_s, p.hand_work_s, p.briefest_s]
        spells, at_work = runs(s.decode(states, least_s, p.switch_s)), states[_STATES.index("hand_work")]
        # Brief strokes may have been padded to the least length. They are no hand work, so decode without them.
        for state, first, stop in spells:
            if _STATES[state] == "hand_work" and (at_work[first:stop] > 0).sum() < s.steps_in(p.stroking_s):
                at_work[first:stop] = -p.hand_work_weight
        for state, first, stop in runs(s.decode(states, least_s, p.switch_s)):
            piece = Piece(_STATES[state], start + first, start + stop)
            stays = piece.kind in ("walk", "push") and s.travel_m(piece.start, piece.stop) < p.walk_m
            found.append(replace(piece, kind="busy") if stays else piece)
        named = [each for piece in _joined(found, ("busy",)) for each in self._named(piece)]
        return self._with_approaches(self._with_rhythms(named))

    def _named(self, piece: Piece) -> list[Piece]:
        s, steps = self.signals, piece.steps
        if piece.kind == "busy":
            return [replace(part, kind=self._kind(part)) for part in self._between_returns(piece)]
        if piece.kind == "push":
            forwards = s.forwards_m_per_s[steps].sum() > 0
            # Someone who leans back with the hands in front carries something.
            carries = np.median(s.trunk_deg[steps]) < -CUTTING.leaning_back_deg
            return [replace(piece, kind="pull" if not forwards else "walk" if carries else "push")]
        if piece.kind == "rest" and piece.stop - piece.start >= s.steps_in(STATIC_S):
            # A bent neck or a slight twist is awkward only once it is held.
            held = evidence(self.strained[steps], 0.3)
            states = runs(s.decode([-held, held], [0, STATIC_S], CUTTING.briefest_s))
            return [Piece(("rest", "hold")[state], piece.start + a, piece.start + b) for state, a, b in states]
        return [piece]

    def _between_returns(self, piece: Piece) -> list[Piece]:
        """The hands may stay at work while the trunk comes up, so the body's own returns count too."""
        s, p = self.signals, CUTTING
        departure, body = (
            smoothed(each[piece.steps], s.steps_in(p.speed_over_s)) for each in (self.departure, self.body)
        )
        valleys, depths = valleys_of(departure, p.return_depth)
        peaks = departure[valleys] + depths
        returns = valleys[(departure[valleys] < np.maximum(p.return_share * peaks, 1)) & (peaks > 1)]
        deep = valleys_of(body, p.deep_return)[0]
        # A return of the body is the same one as any of the hands that no deeper bend lies between.
        own = [
            at
            for at in deep
            if not any(body[min(at, each) : max(at, each) + 1].max() < body[at] + p.return_depth for each in returns)
        ]
        edges = [piece.start, *sorted(piece.start + int(at) for at in (*returns, *own)), piece.stop]
        return [Piece("busy", start, stop) for start, stop in pairwise(edges)]

    def _kind(self, piece: Piece) -> str:
        s, steps = self.signals, piece.steps
        away, base = self.departure[steps] > 1, self.base[(piece.start + piece.stop) // 2]
        if self._travels(piece, base):
            return "other"
        if self._steady[steps].sum() * s.step_s >= CUTTING.hand_work_s:
            if self._longest_s(self.strained[steps] > 1, piece) >= STATIC_S:
                return "hand_work" if np.median(s.stroking[steps]) > CUTTING.fine_stroking else "hold"
            if self._longest_s(away, piece) >= STATIC_S:
                return "hand_work"  # Too fine for the camera to see.
        if away.sum() * s.step_s < CUTTING.least_away_s:
            return "rest"
        return "reach" if base in (Base.FEET, Base.SEAT) else "other"

    def _travels(self, piece: Piece, base: int) -> bool:
        """Whether the worker gets somewhere in an awkward posture, as in crawling."""
        bent = piece.start + np.flatnonzero(self.awkward[piece.steps] > CUTTING.travelling_departure)
        least_m = CUTTING.stooping_m if base == Base.FEET else CUTTING.crawl_m
        return len(bent) > 0 and self.signals.travel_m(bent[0], bent[-1] + 1) > least_m

    def _longest_s(self, flags: Bools, piece: Piece) -> float:
        spells = stretches(bridged(flags, self.signals.time_s[piece.steps], CUTTING.briefest_s))
        return float(np.diff(spells).max(initial=0)) * self.signals.step_s

    def _with_rhythms(self, pieces: list[Piece]) -> list[Piece]:
        """Quick reaches of the arms alone that follow one another are hand work."""
        s, found = self.signals, list[Piece]()

        def is_stroke(piece: Piece) -> bool:
            most_s = {"reach": CUTTING.stroke_s, "rest": CUTTING.pause_s}.get(piece.kind, 0)
            if (piece.stop - piece.start) * s.step_s >= most_s:
                return piece.kind == "hand_work"
            return bool(
                np.ptp(s.trunk_deg[piece.steps]) < CUTTING.steady_deg
                and np.ptp(s.sunk[piece.steps]) < AWKWARD.sunk_share
            )

        for strokes, group in groupby(pieces, is_stroke):
            run = list(group)
            busy = [piece for piece in run if piece.kind != "rest"]
            if strokes and (len(busy) >= CUTTING.strokes or any(piece.kind == "hand_work" for piece in busy)):
                run = [
                    replace(each, kind="hand_work") if busy[0].start <= each.start < busy[-1].stop else each
                    for each in run
                ]
            found += run
        return _joined(found, ("hand_work",))

    def _with_approaches(self, pieces: list[Piece]) -> list[Piece]:
        """Bringing the hands to a trolley or to their work, and taking them away, belong to that action.

        It grows into its neighbours for as long as the hands are near their place in it. A walk, and a reach that goes
        further, keep all of their time.
        """
        s, p, found = self.signals, CUTTING, list[Piece]()
        owner = np.repeat(np.arange(len(pieces)), [each.stop - each.start for each in pieces])
        first = pieces[0].start
        for at, piece in enumerate(pieces):
            if piece.kind not in (*WHEELED, "hand_work"):
                continue
            usual_m = np.median(s.wrist_m[..., piece.steps], axis=-1, keepdims=True)
            furthest = np.quantile(self.departure[piece.steps], 0.9) + p.return_depth
            for edge, way in ((piece.start - 1, -1), (piece.stop, 1)):
                steps = edge + way * np.arange(s.steps_in(p.approach_s))
                steps = steps[(steps >= first) & (steps < pieces[-1].stop)]
                near = np.linalg.norm(s.wrist_m[..., steps] - usual_m, axis=0).min(0) < p.approach_m
                gives = [
                    pieces[each].kind in ("rest", "reach", "other")
                    and self.departure[pieces[each].steps].max() < furthest
                    for each in owner[steps - first]
                ]
                count = min(_leading(near) + s.steps_in(p.arriving_s), _leading(np.array(gives, np.bool_)))
                owner[steps[:count] - first] = at
        for at, start, stop in runs(owner):
            piece = Piece(pieces[at].kind, first + start, first + stop)
            found.append(replace(piece, kind=self._kind(piece)) if piece.kind in ("reach", "other") else piece)
        return found


def _leading(flags: Bools) -> int:
    """Return how many flags are set before the first that is not."""
    return int(np.argmin(np.append(flags, False)))


def _joined(pieces: list[Piece], kinds: tuple[str, ...]) -> list[Piece]:
    """Join neighbours that are of the same kind, if that is one of ``kinds``."""
    found = list[Piece]()
    for piece in pieces:
        joins = found and piece.kind in kinds and found[-1].kind == piece.kind
        found.append(replace(piece, start=found.pop().start) if joins else piece)
    return found
