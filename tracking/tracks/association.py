"""Association: deciding which detection belongs to which track, and when to start a new one."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...body.model import BodyModel
from ...core.arrays import Floats
from ...core.joints import Joint as J
from ...core.spill import Shelf
from ..network.detection import Detection
from ..network.joint_network import JointNetwork
from ..scene.floor import Floor
from ..scene.frame import SegmentedFrame
from .matching import Match, Matcher, measurement_of
from .ownership import Ownership
from .person_score import PERSON_SCORE
from .search import Search
from .track import TRACK, Track, TrackState
from .tracklet import Tracklet


@dataclass(frozen=True)
class AssociationParameters:
    most_in_view: int = 8
    """No new track starts while this many confirmed ones are in view. Chosen."""
    owning_s: float = 0.5
    """A lost track keeps the readings about its predicted place from other tracks for this long. Chosen."""
    same_target_m: float = 0.25
    """Two trunks that are closer than this are one target. Chosen."""
    moving_share: float = 0.5
    """Beside a sure person, a new detection must be convincing. With this much foreground, sure is enough. Chosen."""
    click_m: float = 0.3
    """The user must point within this of a keypoint. Chosen."""


ASSOCIATION = AssociationParameters()
_TRUNK = [J.PELVIS, J.SPINE2, J.NECK, J.HEAD]


def same_target(one_m: Floats, other_m: Floats) -> bool:
    """Return whether the (26, 3) keypoints ``one_m`` and ``other_m`` are too close to be of two people."""
    return bool(np.linalg.norm(one_m[_TRUNK] - other_m[_TRUNK], axis=1).mean() < ASSOCIATION.same_target_m)


class TrackManager:
    """Holds the active tracks. In each frame it matches them, searches for more, and drops those that have stopped.

    Args:
        network: The detector.
        bodies: The body model for each sex.
        live: As for ``Matcher``.
    """

    def __init__(self, network: JointNetwork, bodies: Mapping[str, BodyModel], *, live: bool) -> None:
        self._network, self._bodies, self._live, self._shelf = network, bodies, live, Shelf()
        self._matchers: list[Matcher] = []
        self._matches: dict[Track, Match] = {}
        """Of the last frame."""
        self._search = Search(network, -np.inf)
        self.overflowed = False
        """Whether someone was left out because ``most_in_view`` were in view."""

    @property
    def matches(self) -> list[Match]:
        """Those of the last frame. Some may yet turn out to be furniture."""
        return list(self._matches.values())

    def predicted_centres_m(self, time_s: float) -> list[Floats]:
        """Return the (3,) camera-frame centre at which each track is expected at ``time_s``."""
        return [each.track.predicted_m(time_s)[0] for each in self._matchers]

    def enter_new_room(self, time_s: float, last_from_this: Floats | None) -> None:
        """Note that the background is learned again from ``time_s`` on. Whoever is there may be part of it.

        If the camera was followed to a new place, ``last_from_this`` is the (4, 4) way back, and the tracks go along.
        """
        self._search = Search(self._network, time_s)
        if last_from_this is not None:
            for each in self._matchers:
                each.carry_over(np.linalg.inv(last_from_this))

    def step(self, segmented: SegmentedFrame, floor: Floor, time_s: float) -> None:
        """Take in the frame ``segmented`` at ``time_s``, over this ``floor``. The outcome is in ``matches``."""
        self._matches = {}
        self._match_tracks(segmented, floor, time_s)
        beside_person = any(track.is_confirmed_or_lost and track.is_sure for track in self._matches)
        self._match_candidates(segmented, floor, time_s, beside_person)
        self._expire_tracks(time_s, beside_person)

    def choose(self, segmented: SegmentedFrame, floor: Floor, pixel: Floats, time_s: float) -> Match | None:
        """Confirm whoever the user points at, starting a track if need be. Return their match; None if nobody is there.

        Args:
            segmented: The frame that ``step`` has just had.
            floor: Of the room.
            pixel: The (column, row) in that frame.
            time_s: Of the frame.
        """
        column, row = np.rint(pixel).astype(int)
        point_m = segmented.points_m(np.array([row * segmented.intrinsics.columns + column]))[0]

        def miss_m(keypoints_m: Floats) -> float:
            return float(np.linalg.norm(keypoints_m - point_m, axis=1).min())

        nearest = min(self.matches, key=lambda each: miss_m(each.fit.keypoints_m), default=None)
        if nearest and miss_m(nearest.fit.keypoints_m) < ASSOCIATION.click_m:
            nearest.track.confirm_by_user()
            return nearest
        found = np.isfinite(point_m[2]) and self._search.examine(point_m, floor, self._ownership(segmented, floor))
        if not found or miss_m(found.detection.keypoints_m) > ASSOCIATION.click_m:
            return None
        matcher = self._start_track(*found, time_s)
        matcher.track.confirm_by_user()
        if match := matcher.match(segmented, floor, found.detection, time_s):
            self._matches[matcher.track] = match
        return match

    def _match_tracks(self, segmented: SegmentedFrame, floor: Floor, time_s: float) -> None:
        """Look for each track at its predicted place, in a frame from which the other people are taken out."""
        owners = [
            m.track for m in self._matchers if m.track.is_confirmed_or_lost and m.track.missed_s < ASSOCIATION.owning_s
        ]
        predicted_m = {each.track: each.track.predicted_m(time_s) for each in self._matchers}
        ownership = Ownership(segmented, floor, [predicted_m[track][1] for track in owners])
        # If two tracks find one target, it goes to the track that was seen most recently.
        for matcher in sorted(self._matchers, key=lambda each: each.track.missed_s):
            track = matcher.track
            own = owners.index(track) if track in owners else None
            shown = ownership.without_others(predicted_m[track][0], own)
            if detection := matcher.detect(shown, floor, time_s):
                self._assign(matcher, shown, floor, detection, time_s)

    def _match_candidates(self, segmented: SegmentedFrame, floor: Floor, time_s: float, beside_person: bool) -> None:
        """Give each person that the search finds to a lost track, or else to a new one."""
        ownership = self._ownership(segmented, floor)
        for centre_m in self._search.due_candidates_m(segmented, floor, ownership, time_s, beside_person=beside_person):
            found = self._search.examine(centre_m, floor, ownership)
            if not found or self._is_taken(found.detection):
                continue
            detection, log_odds = found
            if matcher := self._lost_near(detection, time_s):
                matcher.track.reacquire(log_odds)
            elif beside_person and log_odds < _least_log_odds_beside_person(detection):
                continue
            elif sum(track.is_confirmed_or_lost for track in self._matches) >= ASSOCIATION.most_in_view:
                self.overflowed = True
                continue
            else:
                matcher = self._start_track(detection, log_odds, time_s)
            self._assign(matcher, ownership.without_others(detection.centre_m), floor, detection, time_s)
            ownership = self._ownership(segmented, floor)

    def _expire_tracks(self, time_s: float, beside_person: bool) -> None:
        beside_established = beside_person and any(
            track.has_moved and time_s - match.tracklet.first_s > TRACK.unconvincing_s
            for track, match in self._matches.items()
        )
        for each in self._matchers:
            each.track.expire(time_s - each.tracklet.first_s, beside_established=beside_established)
        self._matchers = [each for each in self._matchers if each.track.is_active]
        self._matches = {track: match for track, match in self._matches.items() if track.is_active}

    def _assign(
        self, matcher: Matcher, shown: SegmentedFrame, floor: Floor, detection: Detection, time_s: float
    ) -> None:
        """Give a detection to a track, unless another track has its target."""
        if self._is_taken(detection):
            matcher.track.mark_missed()
        elif match := matcher.match(shown, floor, detection, time_s):
            self._matches[matcher.track] = match

    def _is_taken(self, detection: Detection) -> bool:
        """Return whether a track is already matched with a detection's target in this frame."""
        return any(same_target(match.fit.keypoints_m, detection.keypoints_m) for match in self._matches.values())

    def _lost_near(self, detection: Detection, time_s: float) -> Matcher | None:
        """Return the matcher of the nearest lost person who could have got to a detection."""
        lost = [
            each
            for each in self._matchers
            if each.track.state is TrackState.LOST
            and each.track.is_person
            and each.track.can_reach(detection.centre_m, time_s)
        ]
        return min(
            lost,
            key=lambda each: float(np.linalg.norm(each.track.predicted_m(time_s)[0] - detection.centre_m)),
            default=None,
        )

    def _start_track(self, detection: Detection, log_odds: float, time_s: float) -> Matcher:
        track = Track(measurement_of(detection, log_odds), time_s)
        tracklet = Tracklet(track, detection.centre_m, time_s, self._bodies, self._shelf)
        self._matchers.append(Matcher(self._network, tracklet, live=self._live))
        return self._matchers[-1]

    def _ownership(self, segmented: SegmentedFrame, floor: Floor) -> Ownership:
        """Share the readings among the tracks that are matched so far."""
        return Ownership(segmented, floor, [match.fit.keypoints_m for match in self._matches.values()])


def _least_log_odds_beside_person(detection: Detection) -> float:
    moving = detection.moved_share > ASSOCIATION.moving_share
    return PERSON_SCORE.sure_log_odds if moving else PERSON_SCORE.convincing_log_odds
