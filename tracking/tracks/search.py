"""Looking for people who are not followed yet: among what has moved, and in turn among what has not."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...core.arrays import Floats
from ..network.joint_network import Detection, JointNetwork
from ..scene.background import SegmentedFrame
from ..scene.candidates import STEP, places
from ..scene.floor import Floor
from .ownership import OWN_M, Owners, gaps_m
from .person_score import DOUBTFUL_ODDS, person_odds, trial_fit
from .track import NEAREST_M, plausible

STILL_PLACES = 20
_LEAST_M2 = 0.08
_EAGER_S = 2.0
_STILL_EVERY_S, _MOVED_EVERY_S = (0.3, 1.0), (0.0, 0.19)
"""While nobody is followed, and while someone is."""
_SAME_PLACE_M, _FIRST_PAUSE_S, _LONGEST_PAUSE_S = 0.25, 0.5, 4.0
"""Something that has moved and is nobody is left alone for a pause, which doubles each time."""

Found = tuple[Detection, float]
"""A figure, and the log odds that it is a person."""


@dataclass(frozen=True, eq=False)
class _Refused:
    centre_m: Floats
    pause_s: float
    time_s: float


class Search:
    """Of one room, in which anyone may at first be part of the background."""

    def __init__(self, network: JointNetwork, time_s: float) -> None:
        self._network = network
        self._still_m: list[Floats] | None = None
        self._refused: list[_Refused] = []
        self._eager_until_s, self._still_s, self._moved_s = time_s + _EAGER_S, -np.inf, -np.inf

    def candidates(
        self, segmented: SegmentedFrame, floor: Floor, known: Owners, time_s: float, *, busy: bool
    ) -> Iterator[Floats]:
        """Yield the places that are due, away from those who are known. ``busy`` asks for fewer of them."""
        if time_s - self._moved_s >= _MOVED_EVERY_S[busy]:
            self._moved_s, moved = time_s, segmented.moved.copy()
            moved[::STEP, ::STEP] &= known.every(STEP) < 0
            self._refused = [each for each in self._refused if time_s - each.time_s < 2 * each.pause_s]
            due = [
                (self._pause_s(m, time_s), m)
                for m in places(replace(segmented, moved=moved), floor, moved=True, most=8)
            ]
            # Those that were refused wait their turn, so that a moved trolley cannot hide a person for long.
            fresh = [(pause_s, centre_m) for pause_s, centre_m in due if pause_s]
            for pause_s, centre_m in fresh[:2] if fresh or busy else due[:1]:
                self._refused.append(_Refused(centre_m, pause_s, time_s))
                yield centre_m
        yield from self._still_places(segmented, floor, time_s, busy)

    def examined(self, floor: Floor, centre_m: Floats, known: Owners) -> Found | None:
        """Return who is at a place, if that may be a person and is none of the known."""
        if centre_m[2] < NEAREST_M or any(gaps_m(centre_m[None], each_m)[0] < OWN_M / 2 for each_m in known.people_m):
            return None
        segmented = known.without_others(centre_m)
        first = self._network.centred(segmented, floor, centre_m, 3)
        if first.presence < -1 or first.seen_m2 < _LEAST_M2 or not plausible(first):
            return None
        second = self._network.in_mirror(segmented, floor, first)
        if not plausible(second):
            return None
        odds = sum(person_odds(each, trial_fit(segmented, floor, each).comparison) for each in (first, second)) / 2
        return (first, odds) if odds > DOUBTFUL_ODDS else None

    def _pause_s(self, centre_m: Floats, time_s: float) -> float:
        """How long to leave a place alone after looking at it now; zero if it is being left alone."""
        near = [each for each in self._refused if np.linalg.norm(each.centre_m - centre_m) < _SAME_PLACE_M]
        if any(time_s - each.time_s < each.pause_s for each in near):
            return 0.0
        return min(max([_FIRST_PAUSE_S, *(2 * each.pause_s for each in near)]), _LONGEST_PAUSE_S)

    def _still_places(self, segmented: SegmentedFrame, floor: Floor, time_s: float, busy: bool) -> list[Floats]:
        """All of them in a new room, then one a frame, and after a while a few a second."""
        if self._still_m is None:
            self._still_m, self._still_s = [], time_s
            return places(segmented, floor, moved=False, most=STILL_PLACES)
        if time_s - self._still_s < _STILL_EVERY_S[busy] and (busy or time_s > self._eager_until_s):
            return []
        self._still_s = time_s
        self._still_m = self._still_m or places(segmented, floor, moved=False, most=STILL_PLACES)
        due, self._still_m = self._still_m[:1], self._still_m[1:]
        return due
