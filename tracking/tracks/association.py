"""Everyone in the picture: a follower for each figure, and the search for more."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace

import numpy as np

from ...body.model import BodyModel
from ...core.arrays import Floats
from ...core.joints import Joint as J
from ..network.joint_network import Detection, JointNetwork
from ..scene.background import SegmentedFrame
from ..scene.floor import Floor
from .ownership import Owners
from .person_score import PLAIN_ODDS, SURE_ODDS, Evidence
from .search import Found, Search
from .track import BREAK_S, Follower, Sighting
from .tracklet import Trail

MOST_AT_ONCE = 8
_MOST_ON_TRIAL, _TRIAL_S = 2, 1.5
"""Beside a person, a figure that has not earned its scores after so long is let go."""
_DOUBTED_S = 5.0
"""So is a still, doubtful one, beside someone who has worked for this long: it would get no result."""
_TRUNK = [J.PELVIS, J.SPINE2, J.NECK, J.HEAD]
_SAME_FIGURE_M = 0.25
"""Two trunks cannot be nearer than this."""
_CHOSEN_ODDS, _CLICK_M = 20.0, 0.3
"""What the user's word counts for, and how near to a joint they must point."""


class Crowd:
    """With ``may_rest`` the network leaves out every other frame of someone who moves slowly."""

    def __init__(self, network: JointNetwork, bodies: Mapping[str, BodyModel], *, may_rest: bool) -> None:
        self._network, self._bodies, self._may_rest = network, bodies, may_rest
        self._followers: list[Follower] = []
        self._search = Search(network, -np.inf)
        self.overflowed = False
        """Whether someone was left out because ``MOST_AT_ONCE`` were followed."""

    def new_room(self, time_s: float) -> None:
        """Whoever is there now may be part of the background."""
        self._search = Search(self._network, time_s)
        for follower in self._followers:
            follower.evidence.has_moved = False

    def centres_m(self, time_s: float) -> list[Floats]:
        """Return where the figures are expected."""
        return [follower.expected_m(time_s)[0] for follower in self._followers]

    def step(self, segmented: SegmentedFrame, floor: Floor, time_s: float) -> list[Sighting]:
        """Return the figures of a frame, who may yet turn out to be furniture."""
        seen: dict[Follower, Sighting] = {}
        people = [each for each in self._followers if each.evidence.confirmed and each.missed_s < BREAK_S / 2]
        owners = Owners(segmented, floor, [each.expected_m(time_s)[1] for each in people])
        # Of two who find the same figure, it is the one who had it last.
        for follower in sorted(self._followers, key=lambda each: each.missed_s):
            own = people.index(follower) if follower in people else -1
            shown = owners.without_others(follower.expected_m(time_s)[0], own)
            if detection := follower.look(shown, floor, time_s, may_rest=self._may_rest):
                self._take(follower, shown, floor, detection, time_s, seen)
        busy = any(each.evidence.confirmed and each.evidence.belief > SURE_ODDS for each in seen)
        known = Owners(segmented, floor, _keypoints_m(seen))
        for centre_m in self._search.candidates(segmented, floor, known, time_s, busy=busy):
            found = self._search.examined(floor, centre_m, known)
            if found and (taker := self._follower_for(found, time_s, seen, busy)):
                self._take(taker, known.without_others(found[0].centre_m), floor, found[0], time_s, seen)
                known = Owners(segmented, floor, _keypoints_m(seen))
        trials = sorted((f for f in self._followers if not f.evidence.confirmed), key=lambda f: -f.evidence.belief)
        at_work = busy and any(each.evidence.has_moved and time_s - each.trail.first_s > _DOUBTED_S for each in seen)
        for follower in self._followers.copy():
            overdue = follower in trials and busy and time_s - follower.trail.first_s > _TRIAL_S
            overdue |= at_work and not follower.evidence.plain and time_s - follower.trail.first_s > _DOUBTED_S
            if follower.given_up or overdue or follower in trials[_MOST_ON_TRIAL + MOST_AT_ONCE * (not busy) // 2 :]:
                self._let_go(follower, seen)
        return list(seen.values())

    def at_pixel(
        self, segmented: SegmentedFrame, floor: Floor, pixel: Floats, seen: list[Sighting], time_s: float
    ) -> Sighting | None:
        """Return whoever is at a (column, row) of the frame, among its sightings or not. They count as a person."""
        column, row = np.rint(pixel).astype(int)
        point_m = segmented.points_m(np.array([row * segmented.intrinsics.columns + column]))[0]

        def miss_m(keypoints_m: Floats) -> float:
            return float(np.linalg.norm(keypoints_m - point_m, axis=1).min())

        sighting = min(seen, key=lambda each: miss_m(each.fit.keypoints_m), default=None)
        if sighting and miss_m(sighting.fit.keypoints_m) < _CLICK_M:
            sighting.trail.evidence.vouch(_CHOSEN_ODDS)
            return sighting
        known = Owners(segmented, floor, [each.fit.keypoints_m for each in seen])
        found = np.isfinite(point_m[2]) and self._search.examined(floor, point_m, known)
        if not found or miss_m(found[0].keypoints_m) > _CLICK_M:
            return None
        self._followers.append(Follower.of(self._network, self._bodies, found[0], _CHOSEN_ODDS, time_s))
        return self._followers[-1].take(segmented, floor, found[0], time_s)

    def before(
        self, first: Sighting, floor: Floor, earlier: Sequence[tuple[float, SegmentedFrame, list[Floats]]]
    ) -> Iterator[Sighting]:
        """Yield a trail's sightings before its first, going backwards.

        ``earlier`` has the times and frames, the latest first, each with the keypoints of its people.
        """
        trail, detection = first.trail, first.detection
        evidence = Evidence(trail.evidence.belief, detection.moved_share, detection.noise, -first.time_s)
        backwards = Trail(self._bodies, evidence, detection.centre_m, -first.time_s)
        backwards.shape = copy(trail.shape)
        follower = Follower(self._network, self._bodies, backwards, first.fit.keypoints_m)
        for time_s, segmented, others_m in earlier:
            centre_m, expected_m = follower.expected_m(-time_s)
            shown = Owners(segmented, floor, [expected_m, *others_m]).without_others(centre_m, 0)
            found = follower.look(shown, floor, -time_s, may_rest=False)
            if found and any(_same_figure(found.keypoints_m, other_m) for other_m in others_m):
                return
            if sighting := found and follower.take(shown, floor, found, -time_s):
                trail.first_s, trail.first_m = time_s, sighting.trail.last_m
                yield replace(sighting, trail=trail, time_s=time_s, had_moved=first.had_moved)
            elif follower.given_up:
                return

    def _take(
        self,
        follower: Follower,
        shown: SegmentedFrame,
        floor: Floor,
        detection: Detection,
        time_s: float,
        seen: dict[Follower, Sighting],
    ) -> None:
        twin = next((f for f in seen if _same_figure(seen[f].fit.keypoints_m, detection.keypoints_m)), None)
        if twin and follower.evidence.confirmed and not twin.evidence.confirmed:
            self._let_go(twin, seen)
        elif twin:
            return
        if sighting := follower.take(shown, floor, detection, time_s):
            seen[follower] = sighting

    def _follower_for(self, found: Found, time_s: float, seen: dict[Follower, Sighting], busy: bool) -> Follower | None:
        """Whoever was just lost near a figure that the search has found, or else a new one."""
        detection, odds = found
        if any(_same_figure(keypoints_m, detection.keypoints_m) for keypoints_m in _keypoints_m(seen)):
            return None
        lost = [each for each in self._followers if each not in seen and each.can_reach(detection.centre_m, time_s)]
        if lost := [each for each in lost if each.evidence.confirmed and each.evidence.upheld]:
            follower = min(
                lost, key=lambda each: float(np.linalg.norm(each.expected_m(time_s)[0] - detection.centre_m))
            )
            follower.evidence.belief = max(follower.evidence.belief, odds)
            return follower
        if busy and odds < (SURE_ODDS if detection.moved_share > 0.5 else PLAIN_ODDS):
            return None
        if sum(each.evidence.confirmed for each in seen) >= MOST_AT_ONCE:
            self.overflowed = True
            return None
        self._followers.append(Follower.of(self._network, self._bodies, detection, odds, time_s))
        return self._followers[-1]

    def _let_go(self, follower: Follower, seen: dict[Follower, Sighting]) -> None:
        follower.evidence.ended = True
        self._followers.remove(follower)
        seen.pop(follower, None)


def _keypoints_m(seen: dict[Follower, Sighting]) -> list[Floats]:
    return [sighting.fit.keypoints_m for sighting in seen.values()]


def _same_figure(one_m: Floats, other_m: Floats) -> bool:
    return bool(np.linalg.norm(one_m[_TRUNK] - other_m[_TRUNK], axis=1).mean() < _SAME_FIGURE_M)
