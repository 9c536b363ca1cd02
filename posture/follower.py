"""Finding one person, and staying with them among others."""

import numpy as np

from ..capture.background import Scene
from ..capture.floor import Floor
from ..capture.regions import places
from ..core.arrays import Floats
from .network import JointNetwork, Sighting

KEEP_ODDS, MOVED_ODDS, STILL_ODDS = -1.0, 3.0, 4.0
"""Log odds of a person that it takes to stay with one, and to start on something that has moved or never has."""
_MOVED_SHARE = 0.55
_LEAST_M2, _LEAST_AT_FIRST_M2 = 0.04, 0.1
_JUMP_M, _FASTEST_M_S, _WANDER_M_S = 0.35, 3.0, 0.6
"""A person's centre is within the first, plus a sprint for a moment, plus a stroll for the rest of the time."""
_WAIT_S = 4.0
"""The longest wait for a worker who was hidden, before anyone else is taken up."""
_OFF_CENTRE_M = 0.16
_STILL_PLACES, _EAGER_S, _STILL_EVERY_S = 16, 2.0, 0.3
_NEAREST_M = 0.6
"""Nearer than this, too little of a person is in the picture to tell them from a hand over the lens."""
_CLICK_S = 1.0
_REST_S = 0.045


class Follower:
    def __init__(self, network: JointNetwork) -> None:
        self._network = network
        self._mirrored = False
        self._wanted: tuple[Floats, float] | None = None
        self._centre_m: Floats | None = None
        self._last: Sighting | None = None
        self._velocity_m_s = np.zeros(3)
        self._seen_s = self._since_s = -np.inf
        self._belief = 0.0
        self._has_moved = False
        self.new_person = False
        """Whether the last sighting began a new track."""
        self.new_room(-np.inf)

    def new_room(self, time_s: float) -> None:
        """Whoever is there now may be part of the background."""
        self._still_m: list[Floats] | None = None
        self._last = None
        self._eager_until_s, self._still_due_s = time_s + _EAGER_S, -np.inf

    def choose(self, pixel: Floats, time_s: float | None) -> None:
        """Follow whoever is at a (column, row) of the scene about now, or else, with no time, whoever comes there."""
        self._wanted = pixel, np.inf if time_s is None else time_s + _CLICK_S

    def whereabouts_m(self, time_s: float) -> Floats | None:
        """Return the centre of the person who is followed or waited for."""
        waited_s = min(_WAIT_S, 0.2 + self._seen_s - self._since_s) if self._centre_m is not None else 0.0
        return self._centre_m if time_s - self._seen_s <= waited_s else None

    def find(self, scene: Scene, floor: Floor, time_s: float) -> Sighting | None:
        self.new_person = False
        # The network is most of a frame's cost, so it rests every other frame while the person moves slowly.
        last, self._last = self._last, None
        rests = last and not last.carried and time_s - self._seen_s < _REST_S and self._belief > STILL_ODDS
        if last and rests and self._wanted is None and (carried := last.carried_to(scene)):
            return self._keep(carried, time_s)
        # The network errs differently in a mirror, so taking turns lets smoothing cancel part of its error.
        self._mirrored = not self._mirrored
        if self._wanted is not None:
            pixel, until_s = self._wanted
            if chosen := self._at_pixel(scene, floor, pixel):
                self._wanted = None
                return self._begin(chosen, time_s)
            if until_s == np.inf:
                return None
            self._wanted = self._wanted if time_s < until_s else None
        sighting = self._again(scene, floor, time_s)
        if sighting is not None and (self._has_moved or self._belief > STILL_ODDS):
            return self._keep(sighting, time_s)
        # A doubtful figure that has never moved may be a coat on a chair, so it yields to anyone who does move.
        near_m = self.whereabouts_m(time_s) if sighting is None and self._has_moved else None
        if other := self._search(scene, floor, time_s, near_m, still=sighting is None):
            return self._keep(other, time_s) if near_m is not None else self._begin(other, time_s)
        return sighting and self._keep(sighting, time_s)

    def _reach_m(self, time_s: float) -> float:
        elapsed_s = time_s - self._seen_s
        return _JUMP_M + _FASTEST_M_S * min(elapsed_s, 0.1) + _WANDER_M_S * elapsed_s

    def _again(self, scene: Scene, floor: Floor, time_s: float) -> Sighting | None:
        if self._centre_m is None or (self.whereabouts_m(time_s) is None and self._belief < 0):
            return None
        elapsed_s = time_s - self._seen_s
        sighting = self._centred(scene, floor, self._centre_m + self._velocity_m_s * min(elapsed_s, 0.3), looks=2)
        self._belief += 0.25 * (np.clip(sighting.presence, -4, 6) - self._belief)
        there = sighting.presence > (KEEP_ODDS - 2 if self._belief > 2 else KEEP_ODDS) and self._belief > KEEP_ODDS / 2
        near = np.linalg.norm(sighting.centre_m - self._centre_m) < self._reach_m(time_s)
        near &= sighting.centre_m[2] > _NEAREST_M
        return sighting if there and near and sighting.seen_m2 > _LEAST_M2 else None

    def _centred(self, scene: Scene, floor: Floor, centre_m: Floats, looks: int) -> Sighting:
        for _ in range(looks):
            sighting = self._network.look(scene, floor, centre_m, mirrored=self._mirrored)
            if sighting.presence < 2 * KEEP_ODDS or np.linalg.norm(sighting.centre_m - centre_m) < _OFF_CENTRE_M:
                break
            centre_m = sighting.centre_m
        return sighting

    def _confirmed(self, scene: Scene, floor: Floor, centre_m: Floats) -> Sighting | None:
        if centre_m[2] < _NEAREST_M:
            return None
        first = self._centred(scene, floor, centre_m, looks=3)
        if first.presence < 0 or first.seen_m2 < _LEAST_AT_FIRST_M2:
            return None
        second = self._network.look(scene, floor, first.centre_m, mirrored=not self._mirrored)
        least = MOVED_ODDS if second.moved_share > _MOVED_SHARE else STILL_ODDS
        return second if (first.presence + second.presence) / 2 > least and second.seen_m2 > _LEAST_M2 else None

    def _search(self, scene: Scene, floor: Floor, time_s: float, near_m: Floats | None, still: bool) -> Sighting | None:
        def within_reach(centre_m: Floats, slack_m: float = 0.0) -> bool:
            return near_m is None or bool(np.linalg.norm(centre_m - near_m) < self._reach_m(time_s) + slack_m)

        centres_m = [centre_m for centre_m in places(scene, floor, moved=True, most=4) if within_reach(centre_m, 0.3)]
        # The two likeliest, and the others in turn, so that a moved trolley cannot hide a person for long.
        centres_m = centres_m[:1] + centres_m[1:][int(time_s * 10) % max(len(centres_m) - 1, 1) :][:1]
        for centre_m in centres_m:
            if (sighting := self._confirmed(scene, floor, centre_m)) and within_reach(sighting.centre_m):
                return sighting
        if not still or near_m is not None:
            return None
        found = (self._confirmed(scene, floor, centre_m) for centre_m in self._still_places(scene, floor, time_s))
        return max(filter(None, found), key=lambda sighting: sighting.presence, default=None)

    def _still_places(self, scene: Scene, floor: Floor, time_s: float) -> list[Floats]:
        """All of them in a new room, then one a frame, and after a while a few a second."""
        if self._still_m is None:
            self._still_m = []
            return places(scene, floor, moved=False, most=_STILL_PLACES)
        if time_s < self._still_due_s:
            return []
        self._still_due_s = time_s + (0 if time_s < self._eager_until_s else _STILL_EVERY_S)
        self._still_m = self._still_m or places(scene, floor, moved=False, most=_STILL_PLACES)
        due, self._still_m = self._still_m[:1], self._still_m[1:]
        return due

    def _at_pixel(self, scene: Scene, floor: Floor, pixel: Floats) -> Sighting | None:
        column, row = np.rint(pixel).astype(int)
        point_m = scene.points_m(np.array([row * scene.intrinsics.columns + column]))[0]
        sighting = self._confirmed(scene, floor, point_m) if np.isfinite(point_m[2]) else None
        return sighting if sighting and np.linalg.norm(sighting.keypoints_m - point_m, axis=1).min() < 0.3 else None

    def _begin(self, sighting: Sighting, time_s: float) -> Sighting:
        self._centre_m, self._since_s, self._has_moved, self.new_person = None, time_s, False, True
        self._belief = min(sighting.presence, 6.0)
        return self._keep(sighting, time_s)

    def _keep(self, sighting: Sighting, time_s: float) -> Sighting:
        elapsed_s = time_s - self._seen_s
        if self._centre_m is None or elapsed_s > 0.3:
            self._velocity_m_s = np.zeros(3)
            self._belief = max(self._belief, min(sighting.presence, 2.0))
        else:
            self._velocity_m_s += 0.3 * ((sighting.centre_m - self._centre_m) / elapsed_s - self._velocity_m_s)
        self._last, self._centre_m, self._seen_s = sighting, sighting.centre_m, time_s
        self._has_moved |= sighting.moved_share > _MOVED_SHARE
        return sighting
