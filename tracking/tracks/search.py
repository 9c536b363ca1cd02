"""Searching for people who have no track yet: in the foreground, and one candidate at a time in the background."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats
from ..fitting.capsules import gaps_m
from ..fitting.trial_fit import trial_fit
from ..network.detection import DETECTION, Detection
from ..network.joint_network import JointNetwork
from ..scene.candidates import CANDIDATES, candidates_m
from ..scene.floor import Floor
from ..scene.frame import SegmentedFrame
from .ownership import Ownership
from .person_score import PERSON_SCORE, person_log_odds


@dataclass(frozen=True)
class SearchParameters:
    moved_candidates: int = 8
    """The foreground is searched for this many candidates. Chosen."""
    moved_per_frame: int = 2
    """At most this many foreground candidates are examined in one frame. Chosen."""
    moved_beside_person_s: float = 0.19
    """Beside a sure person the foreground is searched this often, and otherwise in every frame. Chosen."""
    still_candidates: int = 20
    """The background is searched for this many candidates. In a new room, all are examined at once. Chosen."""
    eager_s: float = 2.0
    """For this long in a new room with nobody in it, a still candidate is examined in every frame. Chosen."""
    still_interval_s: float = 0.3
    """After ``eager_s``, a still candidate is examined this often. Chosen."""
    still_beside_person_s: float = 1.0
    """Beside a sure person, a still candidate is examined this often. Chosen."""
    first_pause_s: float = 0.5
    """A foreground candidate that was examined is left alone for this long. Chosen."""
    pause_growth: int = 2
    """The pause grows by this factor each time that the same candidate is examined. Chosen."""
    longest_pause_s: float = 4.0
    """No candidate is left alone for longer than this. Chosen."""
    same_place_m: float = 0.25
    """Candidates closer than this are the same one. Chosen."""
    taken_m: float = 0.11
    """A candidate within this of a tracked body is that body. Chosen."""
    most_runs: int = 3
    """The network runs at most this many times to centre a candidate. Chosen."""
    least_presence: float = -1
    """A candidate below these log odds from the network is dropped before any body is fitted. Chosen."""
    least_seen_m2: float = 0.08
    """A candidate must show this area to start a track. Chosen."""


SEARCH = SearchParameters()


class Found(NamedTuple):
    """A candidate that may be a person."""

    detection: Detection
    log_odds: float
    """That it is one."""


@dataclass(frozen=True, eq=False)
class _Examined:
    centre_m: Floats
    pause_s: float
    time_s: float


class Search:
    """Decides which candidates to examine in each frame, so that the search costs little.

    Args:
        network: The detector.
        time_s: Of the room's first frame. Anyone who is there then may be part of the background.
    """

    def __init__(self, network: JointNetwork, time_s: float) -> None:
        self._network = network
        self._still_m: list[Floats] | None = None
        """The background's candidates that wait their turn; None before the first frame."""
        self._examined: list[_Examined] = []
        self._eager_until_s, self._still_s, self._moved_s = time_s + SEARCH.eager_s, -np.inf, -np.inf

    def due_candidates_m(
        self, segmented: SegmentedFrame, floor: Floor, ownership: Ownership, time_s: float, *, beside_person: bool
    ) -> Iterator[Floats]:
        """Yield the (3,) camera-frame centres to examine in one frame.

        Args:
            segmented: The frame.
            floor: Of the room.
            ownership: Of the frame's readings. Those of tracked people are no candidates.
            time_s: Of the frame.
            beside_person: Whether a sure person is tracked. The search is then slower.
        """
        if not beside_person or time_s - self._moved_s >= SEARCH.moved_beside_person_s:
            yield from self._moved_candidates_m(segmented, floor, ownership, time_s, beside_person)
        yield from self._still_candidates_m(segmented, floor, time_s, beside_person)

    def examine(self, centre_m: Floats, floor: Floor, ownership: Ownership) -> Found | None:
        """Return who is at a place, if that may be a person who has no track.

        The log odds are the mean of two detections, of which the second is mirrored.

        Args:
            centre_m: (3,) camera-frame point.
            floor: Of the room.
            ownership: The frame, shared among the tracked people.
        """
        taken = any(gaps_m(centre_m[None], each_m)[0] < SEARCH.taken_m for each_m in ownership.people_m)
        if taken or centre_m[2] < DETECTION.nearest_m:
            return None
        segmented = ownership.without_others(centre_m)
        first = self._network.detect_centred(segmented, floor, centre_m, SEARCH.most_runs)
        if first.presence < SEARCH.least_presence or first.seen_m2 < SEARCH.least_seen_m2 or not first.plausible:
            return None
        second = self._network.detect_mirrored(segmented, floor, first)
        if not second.plausible:
            return None
        log_odds = (
            sum(person_log_odds(each, trial_fit(segmented, floor, each).comparison) for each in (first, second)) / 2
        )
        return Found(first, log_odds) if log_odds > PERSON_SCORE.doubtful_log_odds else None

    def _moved_candidates_m(
        self, segmented: SegmentedFrame, floor: Floor, ownership: Ownership, time_s: float, beside_person: bool
    ) -> list[Floats]:
        """Return the foreground candidates that are due. They take turns, so that a trolley cannot hide a person."""
        self._moved_s, step, unowned = time_s, CANDIDATES.step_px, segmented.moved.copy()
        unowned[::step, ::step] &= ownership.owners(step) < 0
        self._examined = [each for each in self._examined if time_s - each.time_s < SEARCH.pause_growth * each.pause_s]
        centres_m = candidates_m(replace(segmented, moved=unowned), floor, moved=True, most=SEARCH.moved_candidates)
        every = [_Examined(centre_m, self._next_pause_s(centre_m, time_s), time_s) for centre_m in centres_m]
        due = [each for each in every if each.pause_s][: SEARCH.moved_per_frame]
        if not (due or beside_person):  # With nobody tracked there is time to spare for the likeliest.
            due = every[:1]
        self._examined += due
        return [each.centre_m for each in due]

    def _next_pause_s(self, centre_m: Floats, time_s: float) -> float:
        """Return how long to leave a place alone after examining it now; zero if it is still being left alone."""
        near = [each for each in self._examined if np.linalg.norm(each.centre_m - centre_m) < SEARCH.same_place_m]
        if any(time_s - each.time_s < each.pause_s for each in near):
            return 0.0
        return min(
            max([SEARCH.first_pause_s, *(SEARCH.pause_growth * each.pause_s for each in near)]), SEARCH.longest_pause_s
        )

    def _still_candidates_m(
        self, segmented: SegmentedFrame, floor: Floor, time_s: float, beside_person: bool
    ) -> list[Floats]:
        if self._still_m is None:
            self._still_m, self._still_s = [], time_s
            return candidates_m(segmented, floor, moved=False, most=SEARCH.still_candidates)
        eager = not beside_person and time_s <= self._eager_until_s
        interval_s = SEARCH.still_beside_person_s if beside_person else SEARCH.still_interval_s
        if time_s - self._still_s < interval_s and not eager:
            return []
        self._still_s = time_s
        self._still_m = self._still_m or candidates_m(segmented, floor, moved=False, most=SEARCH.still_candidates)
        due, self._still_m = self._still_m[:1], self._still_m[1:]
        return due
