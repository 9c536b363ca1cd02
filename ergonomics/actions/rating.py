"""Rating each action by the methods that were made for its kind."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ...core.arrays import Bools
from ...core.spill import releasing
from ..angles import HANDS
from ..lifts.rating import OVER_LIMIT, Lift
from ..methods.entry import Finding, FrameMethod, FrameScores, TaskMethod, worse_side
from ..methods.reba import REBA, REBA_POSTURE
from ..methods.registry import METHODS, method_of
from ..methods.rula import RULA
from ..timing import frames_in
from ..work import ObservedWork
from .key_posture import bend, key_posture
from .kinds import BETWEEN_WORK, IDLE, WHEELED
from .parameters import ELEMENTS, PROPOSALS
from .segment import Segment


@dataclass(frozen=True)
class Place:
    """Where the hands are at one frame."""

    frame: int
    position_m: tuple[float, float, float]
    """In the world."""
    height_m: float
    reach_m: float
    """Along the floor, from between the ankles."""


@dataclass(frozen=True, eq=False)
class Action:
    """One action, with its score."""

    segment: Segment
    start_s: float
    end_s: float
    task: str
    """The name of the task that it is a part of."""
    key_frame: int
    places: tuple[Place, ...]
    """Where it begins and ends, if a load or the worker goes somewhere. Otherwise where the hands work."""
    hands: str | None
    """``both``, ``left`` or ``right``; None where they do no work."""
    method: str | None
    """The key of the method that decides it; None if none does."""
    by_method: Mapping[str, Finding]
    """What each method that is for it found. The one with the highest risk decides."""
    dismissed: bool
    pinned: bool

    @property
    def kind(self) -> str:
        return self.segment.kind

    @property
    def frames(self) -> slice:
        return self.segment.frames

    @property
    def load_kg(self) -> float | None:
        """None if something of unknown weight is in the hands."""
        return self.segment.load_kg

    @property
    def lift(self) -> Lift | None:
        """The hardest lift that it is a part of, counting only the ends that lie in this action."""
        return max(self.segment.lifts, key=lambda lift: lift.comparable_index, default=None)

    @property
    def finding(self) -> Finding | None:
        """That of the method that decides it."""
        return self.by_method[self.method] if self.method else None

    @property
    def score(self) -> float | None:
        return self.finding.value if self.finding else None

    @property
    def risk(self) -> int:
        """An index into ``RISK_NAMES``."""
        return (self.finding.risk or 0) if self.finding else 0

    @property
    def proposed(self) -> bool:
        """Whether it moves a load that was not seen, and the assessor has not confirmed that."""
        return any(lift.proposed for lift in self.segment.lifts)

    @property
    def guessed(self) -> bool:
        """Whether its score comes from joints that the camera did not see. It is then listed for review."""
        return bool(self.finding and self.finding.guessed)

    @property
    def counts(self) -> bool:
        """Whether it can set the verdict."""
        return self.method is not None and not (self.guessed or self.dismissed)


def rated_actions(work: ObservedWork, scores: Mapping[str, FrameScores]) -> tuple[Action, ...]:
    """Return the work's actions, in order of time."""
    return tuple(map(_Rater(work, scores).action, releasing(work.segments)))


def frame_finding(method: FrameMethod, scores: FrameScores, frame: int) -> Finding:
    """Return what a method makes of one frame, on its worse side."""
    value, highest = (float(np.max(each[..., frame])) for each in (scores.value, scores.highest))
    if np.isnan(value):
        return Finding(risk=None, assessed=False, meaning=method.meaning(0), unit=method.unit)
    return Finding(
        risk=int(method.risk(value)),
        highest_risk=int(method.risk(highest)),
        meaning=method.meaning(round(value)),
        value=round(value),
        severity=value / (method.top or value or 1),
        unit=method.unit,
        frame=frame,
        part=method.part,
        guessed=scores.guessed is not None and bool(scores.guessed[frame]),
    )


def _stands(seen: Finding, worst: Finding) -> bool:
    """Return whether what was seen may decide in place of something worse that was guessed."""
    return not seen.guessed and (seen.risk or 0) >= min(worst.risk or 0, OVER_LIMIT)


class _Rater:
    def __init__(self, work: ObservedWork, scores: Mapping[str, FrameScores]) -> None:
        self._work, self._scores = work, scores
        self._moment = frames_in(work.time_s, work.settings.moment_s)

    def action(self, segment: Segment) -> Action:
        work, conditions = self._work, self._work.conditions
        pinned = bool(conditions.pinned[segment.frames].any())
        found = self._findings([method_of(segment.method)] if segment.method else [], segment)
        if not found:
            found = self._findings([method for method in METHODS if method.decides(work, segment)], segment)
            # Nothing awkward goes unscored because its own method could not be applied.
            if (pinned or segment.kind not in BETWEEN_WORK) and not any(method_of(key).whole for key in found):
                found = self._findings([REBA], segment) | found
        # With no load to leave out, the two kinds of REBA are one.
        if REBA_POSTURE.key in found and REBA.key in found and not segment.load_kg:
            found.pop(REBA_POSTURE.key)
        # Of equal risks the first decides, unless it has no number.
        ranked = sorted(found, key=lambda key: (-(found[key].risk or 0), found[key].value is None))
        key = next((key for key in ranked if _stands(found[key], found[ranked[0]])), next(iter(ranked), None))
        frame = segment.key_frame if segment.key_frame is not None else found[key].frame if key else None
        if frame is None:
            frame = self._key_frame(RULA if segment.kind == "hand_work" else REBA, segment, seen_only=True)
        hands = self._hands(segment, frame)
        last = segment.stop - 1
        return Action(
            segment,
            float(work.time_s[segment.start]),
            float(work.time_s[last] + work.duration_s[last]),
            conditions.at(segment.middle).name,
            frame,
            self._places(segment, frame, hands),
            hands,
            key,
            found,
            bool(conditions.dismissed[frame]),
            pinned,
        )

    def _findings(self, methods: list[FrameMethod | TaskMethod], segment: Segment) -> dict[str, Finding]:
        """Return those that come to a risk."""
        found = {}
        for method in methods:
            if isinstance(method, TaskMethod):
                found[method.key] = method.rate(self._work, [segment])
                continue
            frame = self._key_frame(method, segment)
            found[method.key] = self._of_frames(method, segment, frame)
        return {key: each for key, each in found.items() if each.risk is not None}

    def _of_frames(self, method: FrameMethod, segment: Segment, frame: int) -> Finding:
        """A posture that was seen stands in for a guessed one, if it is about as hard."""
        scores = self._scores[method.key]
        finding = frame_finding(method, scores, frame)
        if finding.guessed and segment.key_frame is None:
            seen = frame_finding(method, scores, self._key_frame(method, segment, seen_only=True))
            if seen.assessed and _stands(seen, finding):
                return replace(seen, error_risks=(seen.risk or 0, finding.risk or 0))
        return finding

    def _key_frame(self, method: FrameMethod, segment: Segment, *, seen_only: bool = False) -> int:
        if segment.key_frame is not None:
            return segment.key_frame
        work, frames, scores = self._work, segment.frames, self._scores[method.key]
        points, bends = np.nan_to_num(worse_side(scores.value[..., frames])), bend(work.angles, frames)
        allowed, keys = self._allowed(method, segment, seen_only=seen_only), list[int]()
        parts = [slice(part.start - segment.start, part.stop - segment.start) for part in segment.parts]
        lasting = [part for part in parts if allowed[part].sum() >= self._moment]
        for part in lasting if lasting and not method.counts_instants else [slice(0, len(points))]:
            window = self._window(method, segment.kind, int(allowed[part].sum()))
            keys.append(part.start + key_posture(points[part], bends[part], allowed[part], window))
        chosen = max(keys, key=lambda key: (points[key], bends[key]))
        if (pinned := work.conditions.pinned[frames]).any():
            vouched = key_posture(points, bends, pinned, 1)
            chosen = vouched if method.risk(points[vouched]) >= method.risk(points[chosen]) else chosen
        return segment.start + chosen

    def _allowed(self, method: FrameMethod, segment: Segment, *, seen_only: bool) -> Bools:
        """Return the frames that may be its key posture. Each wish holds only if it leaves some."""
        work, frames, guessed = self._work, segment.frames, self._scores[method.key].guessed
        of_the_load = method.counts_instants or (method is not REBA_POSTURE and bool(segment.lifts and segment.load_kg))
        wishes = [~work.conditions.dismissed[frames], *[work.holding[frames]] * of_the_load]
        # The hard part of getting down or up is while the legs and arms bear the body.
        wishes += [~work.observation.support.lying[frames]] * (segment.kind == "other")
        wishes += [work.observation.support.seated_margin_m[frames] <= 0] * (segment.kind == "transfer")
        allowed = np.ones(segment.stop - segment.start, np.bool_)
        for wish in wishes + ([~guessed[frames]] if seen_only and guessed is not None else []):
            allowed = allowed & wish if (allowed & wish).any() else allowed
        return allowed

    def _window(self, method: FrameMethod, kind: str, frames: int) -> int:
        """Return how many frames a key posture stands for. That of a walk or a rest is typical of all of it."""
        if method.counts_instants or kind in IDLE:
            return 1 if method.counts_instants else frames
        return max(self._moment, min(round(ELEMENTS.hardest_share * frames), ELEMENTS.most_moments * self._moment))

    def _hands(self, segment: Segment, frame: int) -> str | None:
        if segment.kind in BETWEEN_WORK:
            return None
        if stated := segment.lifts[0].hands if segment.lifts else self._work.conditions.at(frame).hands:
            return stated
        joints_m, arms_deg = self._work.joints_m[frame], self._work.angles.upper_arm_deg[:, frame]
        left_m, right_m = joints_m[HANDS]
        together = abs(left_m[1] - right_m[1]) < PROPOSALS.uneven_m and np.ptp(arms_deg) < PROPOSALS.uneven_deg
        # Where the upper arms are alike, the higher hand is the one at work.
        left = arms_deg[0] > arms_deg[1] if np.ptp(arms_deg) >= PROPOSALS.uneven_deg else left_m[1] > right_m[1]
        return "both" if together else "left" if left else "right"

    def _places(self, segment: Segment, key_frame: int, hands: str | None) -> tuple[Place, ...]:
        work, sides = self._work, {"left": [0], "right": [1]}.get(hands or "", [0, 1])

        def place(frame: int) -> Place:
            x, y, z = work.joints_m[frame, HANDS][sides].mean(0).tolist()
            return Place(frame, (x, y, z), max(y, 0.0), float(work.angles.hand_reach_m[sides, frame].mean()))

        if segment.lifts and segment.kind != "carry":
            lift = max(segment.lifts, key=lambda each: each.comparable_index)
            ends = [
                replace(place(end.frame), height_m=end.v_m, reach_m=end.h_m) for end in (lift.origin, lift.destination)
            ]
            edges = place(segment.start), place(segment.stop - 1)
            return tuple(
                ends[end] if end in lift.counted or lift.carried_at_m is None else edges[end] for end in (0, 1)
            )
        goes = segment.kind in ("walk", "carry", "transfer", *WHEELED)
        return tuple(map(place, (segment.start, segment.stop - 1) if goes else (key_frame,)))
