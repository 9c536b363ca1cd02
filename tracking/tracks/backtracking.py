"""Tracking backwards from where a tracklet starts. Offline, this recovers the frames in which someone walks in."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ...core.arrays import Floats
from ..network.joint_network import JointNetwork
from ..scene.floor import Floor
from ..scene.frame import SegmentedFrame
from .association import same_target
from .matching import Match, Matcher, measurement_of
from .ownership import Ownership
from .track import Track
from .tracklet import Tracklet


@dataclass(frozen=True)
class BacktrackingParameters:
    longest_s: float = 1.5
    """A tracklet is followed back for at most this long. Chosen."""
    most_frames: int = 45
    """At most this many frames are kept for that. Chosen to bound the memory at high frame rates."""


BACKTRACKING = BacktrackingParameters()


@dataclass(frozen=True, eq=False)
class _PastFrame:
    time_s: float
    segmented: SegmentedFrame
    people_m: list[Floats]
    """The (26, 3) keypoints of each confirmed track."""


class Backtracker:
    """Keeps the last frames, and the first match of each young tracklet.

    Args:
        network: The detector.
    """

    def __init__(self, network: JointNetwork) -> None:
        self._network = network
        self._frames: deque[_PastFrame] = deque(maxlen=BACKTRACKING.most_frames)
        self._firsts: dict[Tracklet, Match] = {}

    def remember(self, segmented: SegmentedFrame, matches: Sequence[Match], time_s: float) -> None:
        """Keep the frame ``segmented`` at ``time_s``, with its ``matches``."""
        self._firsts = {
            key: each for key, each in self._firsts.items() if time_s - each.time_s < BACKTRACKING.longest_s
        }
        self._firsts |= {each.tracklet: each for each in matches if each.tracklet.first_s == each.time_s}
        people_m = [each.fit.keypoints_m for each in matches if each.track.is_confirmed_or_lost]
        self._frames.append(_PastFrame(time_s, segmented, people_m))

    def forget_frames(self) -> None:
        """Drop the frames so far, as when the camera has been moved."""
        self._frames.clear()

    def oldest_frame(self, time_s: float, within_s: float) -> SegmentedFrame | None:
        """Return the oldest kept frame that is less than ``within_s`` before ``time_s``."""
        return next((each.segmented for each in self._frames if 0 < time_s - each.time_s < within_s), None)

    def matches_before(self, tracklet: Tracklet, floor: Floor) -> Iterator[Match]:
        """Yield the matches before a ``tracklet``'s first, latest first, over this ``floor``.

        This moves the tracklet's start back. A second call yields nothing.
        """
        if not (first := self._firsts.pop(tracklet, None)):
            return
        # A spare track runs on negated times, which rise as the frames go back.
        track = Track(measurement_of(first.detection, tracklet.track.recent_log_odds, first.fit), -first.time_s)
        matcher = Matcher(
            self._network,
            tracklet.backwards(track, first.detection.centre_m, -first.time_s),
            live=False,
            ground_m=first.ground_m,
        )
        for past in [
            each for each in reversed(self._frames) if 0 < first.time_s - each.time_s < BACKTRACKING.longest_s
        ]:
            centre_m, keypoints_m = track.predicted_m(-past.time_s)
            shown = Ownership(past.segmented, floor, [keypoints_m, *past.people_m]).without_others(centre_m, 0)
            detection = matcher.detect(shown, floor, -past.time_s)
            if detection and any(same_target(detection.keypoints_m, other_m) for other_m in past.people_m):
                return
            if detection and (match := matcher.match(shown, floor, detection, -past.time_s)):
                tracklet.extend_back(detection.centre_m, past.time_s)
                yield replace(match, tracklet=tracklet, time_s=past.time_s, had_moved=first.had_moved)
            track.expire()
            if not track.is_active:
                return
