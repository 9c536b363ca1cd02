"""Finding one person, and staying with them among others."""

import numpy as np

from ..core.arrays import Floats
from ..core.faults import USUAL_STATURE_M
from ..core.velocity import VelocityFilter
from .comparison import Comparison
from .evidence import DOUBTFUL_ODDS, SURE_ODDS, Evidence, examine, person_odds
from .network import HOPELESS_ODDS, Detection, JointNetwork
from .room.background import SegmentedFrame
from .room.floor import Floor
from .room.regions import places

_LEAST_M2, _LEAST_AT_FIRST_M2 = 0.04, 0.08
_JUMP_M, _FASTEST_M_S, _WANDER_M_S = 0.35, 3.0, 0.6
"""A person's centre is within the first, plus a sprint for a moment, plus a stroll for the rest of the time."""
_WAIT_S = 4.0
"""The longest wait for a worker who was hidden, before anyone else is taken up."""
STILL_PLACES, _EAGER_S, _STILL_EVERY_S = 20, 2.0, 0.3
_NEAREST_M = 0.6
"""Nearer than this, too little of a person is in the picture to tell them from a hand over the lens."""
_COAST_S = 0.3
"""Someone who is not seen is expected to go on as they were for this long."""
_CLICK_S, _CHOSEN_ODDS = 1.0, 20.0
"""How long a click is tried for, and what the user's word counts for."""
_REST_S = 0.045
_SAME_FIGURE_M = 0.5

Found = tuple[Detection, float]
"""A figure, and the log odds that it is a person."""


class PersonTracker:
    """Call ``find`` for each frame, and ``weigh`` for each detection once a body has been fitted to it."""

    def __init__(self, network: JointNetwork) -> None:
        self._network = network
        self.stature_m = USUAL_STATURE_M
        """Of the person who is followed."""
        self.evidence = Evidence(2 * HOPELESS_ODDS, 0.0, 0.0, -np.inf)
        """Of the present track. A new track has a new one."""
        self._mirrored = False
        self._wanted: tuple[Floats, float] | None = None
        self._centre_m: Floats | None = None
        self._last: Detection | None = None
        self._velocity = VelocityFilter(kept=0.7, gain=0.3, stale_s=_COAST_S + 1e-3)
        self._seen_s = self._since_s = -np.inf
        self.new_room(-np.inf)

    def new_room(self, time_s: float) -> None:
        """Whoever is there now may be part of the background."""
        self._still_m: list[Floats] | None = None
        self._last, self.evidence.has_moved = None, False
        self._eager_until_s, self._still_due_s = time_s + _EAGER_S, -np.inf

    def choose(self, pixel: Floats, time_s: float | None) -> None:
        """Follow whoever is at a (column, row) of the frame about now, or else, with no time, whoever comes there."""
        self._wanted = pixel, np.inf if time_s is None else time_s + _CLICK_S

    def whereabouts_m(self, time_s: float) -> Floats | None:
        """Return the centre of the person who is followed or waited for."""
        waited_s = min(_WAIT_S, 0.2 + self._seen_s - self._since_s) if self.evidence.confirmed else 0.2
        return self._centre_m if time_s - self._seen_s <= waited_s else None

    def find(self, segmented: SegmentedFrame, floor: Floor, time_s: float) -> Detection | None:
        # The network is most of a frame's cost, so it rests every other frame while the person moves slowly.
        last, self._last = self._last, None
        rests = last and not last.carried and time_s - self._seen_s < _REST_S and self.evidence.belief > SURE_ODDS
        if last and rests and self._wanted is None and (carried := last.carried_to(segmented)):
            return carried
        # The network errs differently in a mirror, so taking turns lets smoothing cancel part of its error.
        self._mirrored = not self._mirrored
        if self._wanted is not None:
            pixel, until_s = self._wanted
            if chosen := self._at_pixel(segmented, floor, pixel):
                self._wanted = None
                return self._begin(chosen[0], max(chosen[1], _CHOSEN_ODDS), time_s)
            if until_s == np.inf:
                return None
            self._wanted = self._wanted if time_s < until_s else None
        detection, evidence = self._again(segmented, floor, time_s), self.evidence
        if detection is not None and evidence.confirmed and (evidence.has_moved or evidence.belief > SURE_ODDS):
            return detection
        # A doubtful figure may be a coat on a chair, so it yields to a likelier one.
        near_m = self.whereabouts_m(time_s) if detection is None and evidence.confirmed and evidence.upheld else None
        other = self._search(segmented, floor, time_s, near_m, detection)
        if other and near_m is not None:
            evidence.belief = max(evidence.belief, other[1])
            return other[0]
        return self._begin(*other, time_s) if other and (detection is None or other[1] > evidence.belief) else detection

    def weigh(self, detection: Detection, comparison: Comparison, time_s: float) -> bool:
        """Return whether the depth bears the detection out. Only then is it where the person is."""
        if not self.evidence.weigh(person_odds(detection, comparison), detection.moved_share, detection.noise, time_s):
            return False
        self._velocity.step(detection.centre_m, time_s)
        self._last, self._centre_m, self._seen_s = detection, detection.centre_m, time_s
        return True

    def _reach_m(self, time_s: float) -> float:
        elapsed_s = time_s - self._seen_s
        return _JUMP_M + _FASTEST_M_S * min(elapsed_s, 0.1) + _WANDER_M_S * elapsed_s

    def _again(self, segmented: SegmentedFrame, floor: Floor, time_s: float) -> Detection | None:
        if self._centre_m is None or (self.whereabouts_m(time_s) is None and self.evidence.belief < DOUBTFUL_ODDS):
            return None
        expected_m = self._centre_m + self._velocity.m_s * min(time_s - self._seen_s, _COAST_S)
        detection = self._network.centred(
            segmented, floor, expected_m, 2, stature_m=self.stature_m, mirrored=self._mirrored
        )
        near = np.linalg.norm(detection.centre_m - self._centre_m) < self._reach_m(time_s)
        if (
            near
            and detection.centre_m[2] > _NEAREST_M
            and detection.presence > HOPELESS_ODDS
            and detection.seen_m2 > _LEAST_M2
        ):
            return detection
        self.evidence.fade(time_s)
        return None

    def _examined(self, segmented: SegmentedFrame, floor: Floor, centre_m: Floats) -> Found | None:
        if centre_m[2] < _NEAREST_M:
            return None
        first = self._network.centred(segmented, floor, centre_m, 3, mirrored=self._mirrored)
        if first.presence < -1 or first.seen_m2 < _LEAST_AT_FIRST_M2 or first.centre_m[2] < _NEAREST_M:
            return None
        second = self._network.look(segmented, floor, first.centre_m, mirrored=not self._mirrored)
        if second.presence < HOPELESS_ODDS or second.seen_m2 < _LEAST_M2:
            return None
        odds = sum(person_odds(each, examine(segmented, floor, each)) for each in (first, second)) / 2
        return (second, odds) if odds > DOUBTFUL_ODDS else None

    def _search(
        self, segmented: SegmentedFrame, floor: Floor, time_s: float, near_m: Floats | None, besides: Detection | None
    ) -> Found | None:
        def wanted(centre_m: Floats, slack_m: float = 0.0) -> bool:
            if besides is not None:
                return bool(np.linalg.norm(centre_m - besides.centre_m) > _SAME_FIGURE_M)
            return near_m is None or bool(np.linalg.norm(centre_m - near_m) < self._reach_m(time_s) + slack_m)

        centres_m = [centre_m for centre_m in places(segmented, floor, moved=True, most=4) if wanted(centre_m, 0.3)]
        # The likeliest, and the others in turn, so that a moved trolley cannot hide a person for long.
        centres_m = centres_m[:1] + centres_m[1:][int(time_s * 10) % max(len(centres_m) - 1, 1) :][:1]
        if near_m is None:
            centres_m += filter(wanted, self._still_places(segmented, floor, time_s))
        best: Found | None = None
        for centre_m in centres_m:
            if (found := self._examined(segmented, floor, centre_m)) and wanted(found[0].centre_m):
                if found[1] > SURE_ODDS and found[0].moved_share > 0.5:
                    return found
                best = best if best and best[1] > found[1] else found
        return best

    def _still_places(self, segmented: SegmentedFrame, floor: Floor, time_s: float) -> list[Floats]:
        """All of them in a new room, then one a frame, and after a while a few a second."""
        if self._still_m is None:
            self._still_m = []
            return places(segmented, floor, moved=False, most=STILL_PLACES)
        if time_s < self._still_due_s:
            return []
        self._still_due_s = time_s + (0 if time_s < self._eager_until_s else _STILL_EVERY_S)
        self._still_m = self._still_m or places(segmented, floor, moved=False, most=STILL_PLACES)
        due, self._still_m = self._still_m[:1], self._still_m[1:]
        return due

    def _at_pixel(self, segmented: SegmentedFrame, floor: Floor, pixel: Floats) -> Found | None:
        column, row = np.rint(pixel).astype(int)
        point_m = segmented.points_m(np.array([row * segmented.intrinsics.columns + column]))[0]
        found = self._examined(segmented, floor, point_m) if np.isfinite(point_m[2]) else None
        return found if found and np.linalg.norm(found[0].keypoints_m - point_m, axis=1).min() < 0.3 else None

    def _begin(self, detection: Detection, odds: float, time_s: float) -> Detection:
        self._velocity.reset()
        self.evidence.ended = True
        self._centre_m, self._since_s, self.evidence = (
            None,
            time_s,
            Evidence(odds, detection.moved_share, detection.noise, time_s),
        )
        return detection
