"""A tracklet: a stretch of one track that is surely of one person.

A track that was missed for long, or whose build jumps, may have passed to someone else. It then gets a new tracklet,
and re-identification decides who that is.
"""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass

import numpy as np

from ...body.model import BodyModel
from ...core.arrays import Floats
from ...core.spill import Shelf
from ..fitting.shape import ShapeEstimator
from ..network.detection import Detection
from .pose_log import PoseLog
from .track import Track


@dataclass(frozen=True)
class TrackletParameters:
    break_s: float = 1.0
    """A track that was missed for longer than this starts a new tracklet. Chosen."""
    other_stature_m: float = 0.16
    """A detection whose stature differs by more than this is of someone else. Chosen."""
    known_weight: float = 5.0
    """A jump in stature counts only once the build is worth this many precise detections. Chosen."""
    clear_error_m: float = 0.06
    """A jump in stature counts only in a detection with a smaller typical error than this. Chosen."""


TRACKLET = TrackletParameters()


class Tracklet:
    """Owns the body that is fitted to a stretch of a track, and the final poses of that stretch.

    Args:
        track: Of which it is a stretch.
        centre_m: (3,) camera-frame centre of its first detection.
        time_s: Of that detection.
        bodies: The body model for each sex.
        shelf: Where its poses are kept once they are many.
    """

    def __init__(
        self, track: Track, centre_m: Floats, time_s: float, bodies: Mapping[str, BodyModel], shelf: Shelf
    ) -> None:
        self.track, self._bodies = track, bodies
        self.shape, self.poses = ShapeEstimator(bodies), PoseLog(shelf)
        self.first_s = self.last_s = time_s
        self.first_m = self.last_m = centre_m
        self.last_m_s: Floats = np.zeros(3)
        self.clear_s = 0.0
        """Its time in view. Each frame counts by how much was seen, and by how sure it was to be a person."""
        self._last_stature_m: float | None = None
        self._carried_over = False

    def continued_by(self, detection: Detection, time_s: float) -> "Tracklet":
        """Return the tracklet of a ``detection`` at ``time_s``: this one, or a new one.

        It is new if it may be someone else, or if the camera has taken a new place.
        """
        doubtful = self.track.missed_s > TRACKLET.break_s or self._note_stature(detection)
        if not (doubtful or self._carried_over):
            return self
        following = Tracklet(self.track, detection.centre_m, time_s, self._bodies, self.poses.shelf)
        if not doubtful:
            following.shape = copy(self.shape)
        return following

    def carry_over(self, this_from_last: Floats) -> None:
        """End it where the camera takes a new place, by the (4, 4) ``this_from_last``. Its poses are in one frame."""
        turn, self._carried_over = this_from_last[:3, :3], True
        self.last_m, self.last_m_s = turn @ self.last_m + this_from_last[:3, 3], turn @ self.last_m_s

    def extend(self, centre_m: Floats, time_s: float) -> None:
        """Note that its track has accepted a detection with the (3,) ``centre_m`` at ``time_s``."""
        self.last_s, self.last_m, self.last_m_s = time_s, centre_m, self.track.velocity_m_s

    def extend_back(self, centre_m: Floats, time_s: float) -> None:
        """Note that tracking backwards has found it at the (3,) ``centre_m`` at the earlier ``time_s``."""
        self.first_s, self.first_m = time_s, centre_m

    def add_clear_time(self, seconds: float) -> None:
        """Add ``seconds`` to ``clear_s``."""
        self.clear_s += seconds

    def backwards(self, track: Track, centre_m: Floats, time_s: float) -> "Tracklet":
        """Return a tracklet of this build, for a ``track`` that runs back from ``centre_m`` at ``time_s``."""
        other = Tracklet(track, centre_m, time_s, self._bodies, self.poses.shelf)
        other.shape = copy(self.shape)
        return other

    def excerpt(self, start_s: float, end_s: float, poses: PoseLog) -> "Tracklet":
        """Return a copy that lies between ``start_s`` and ``end_s``, and has the given ``poses``."""
        part = copy(self)
        part.shape, part.poses = copy(self.shape), poses
        part.first_s, part.last_s = max(self.first_s, start_s), min(self.last_s, end_s)
        return part

    def _note_stature(self, detection: Detection) -> bool:
        """Remember a detection's stature. Return whether it is plainly someone else's, as in a spliced recording."""
        clear = detection.confident and detection.typical_error_m < TRACKLET.clear_error_m
        if not (clear and detection.probability_of("stand", "sit") > 0.5):  # In other postures, stature is a guess.
            return False
        stature_m = detection.stature_m
        last_m, self._last_stature_m = self._last_stature_m or stature_m, stature_m
        return self.shape.weight > TRACKLET.known_weight and all(
            abs(stature_m - known_m) > TRACKLET.other_stature_m for known_m in (last_m, self.shape.build[0])
        )
