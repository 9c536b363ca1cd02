"""A track: one target that is followed from frame to frame, and may be a person or furniture.

A track has a state, a running score of being a person, and a constant-velocity model of where it is. It sees no
images. docs/architecture.md has the diagram of its states.
"""

import math
from dataclasses import dataclass
from enum import Enum, auto

from ...core.arrays import Floats
from ...core.velocity import VelocityFilter
from ..scene.noise import relative_variance
from .person_score import PERSON_SCORE, RunningScore


@dataclass(frozen=True)
class TrackParameters:
    still_credit: float = 2.5
    """The credit that confirms a still track in depth with no noise. Chosen."""
    still_noise_credit: float = 4
    """A still track needs further credit: this times the noise's relative variance. Chosen."""
    moved_noise_credit: float = 1
    """The credit that confirms a track that has moved is this times the noise's relative variance. Chosen."""
    least_log_odds: float = -4.5
    """A measurement below this is refused. Chosen."""
    keep_log_odds: float = -1.5
    """A measurement is refused while the recent score is below this. Chosen."""
    background_share: float = 0.1
    """Once a track has moved, a measurement with less foreground than this must be sure. Chosen."""
    absent_log_odds: float = -3.0
    """While the network finds nobody at a track's place, its recent score falls towards this. Chosen."""
    chosen_log_odds: float = 20.0
    """What it counts for when the user points at a track. Chosen."""
    longest_frame_s: float = 0.2
    """A frame counts for at most this as time seen or missed, so that lost frames count for little. Chosen."""
    tentative_wait_s: float = 0.2
    """A tentative track stops after it has been missed for this long. Chosen."""
    lost_wait_s: float = 4.0
    """A lost track waits ``tentative_wait_s``, plus as long as it was seen, up to this. Chosen."""
    unconvincing_s: float = 5.0
    """Beside an established track, a tentative or unconvincing one stops once its tracklet is this old. Chosen."""
    brief_s: float = 3.0
    """A still track that fades within this time was furniture, since people do not leave without moving. Chosen."""
    confirmed_still_log_odds: float = 2.0
    """A confirmed still track that lasts longer was a person if its mean score is above this. Chosen."""
    coast_s: float = 0.3
    """A missed track is predicted to keep its velocity for this long. Chosen."""
    velocity_kept: float = 0.7
    """The velocity keeps this share of its last value. Chosen."""
    velocity_gain: float = 0.3
    """The velocity adds this share of the newest step. Chosen."""
    gate_m: float = 0.35
    """The gate is how far a detection may be from the track's last place. This is its least radius. Chosen."""
    sprint_m_s: float = 3.0
    """The gate first grows at this speed. Chosen."""
    sprint_s: float = 0.1
    """The gate grows at ``sprint_m_s`` for this long. Chosen."""
    stroll_m_s: float = 0.6
    """The gate also grows at this speed for all the time that the track is missed. Chosen."""


TRACK = TrackParameters()


class TrackState(Enum):
    TENTATIVE = auto()
    """Followed, but not yet known to be a person. Live shows nothing of it."""
    CONFIRMED = auto()
    """Taken to be a person, and found in the last frame."""
    LOST = auto()
    """Was confirmed, and was not found in the last frame."""
    ENDED = auto()
    """No longer followed. Judged by all its frames, it was a person."""
    REJECTED = auto()
    """No longer followed. Judged by all its frames, it was not a person."""


@dataclass(frozen=True, eq=False)
class Measurement:
    """What a track is told of one detection. Positions are in the camera frame."""

    centre_m: Floats
    """(3,)."""
    keypoints_m: Floats
    """(26, 3)."""
    log_odds: float
    """That it is a person."""
    moved_share: float
    """The share of its readings that are foreground."""
    noise: float
    """Of the depth, in 1 / metres."""


class Track:
    """One target. Only its own methods change its state.

    In each frame call ``advance``, then one of ``update``, ``mark_absent`` and ``mark_missed``, and then ``expire``.

    Args:
        first: The measurement that starts it.
        time_s: Of that frame. To track backwards, give negated times.
    """

    def __init__(self, first: Measurement, time_s: float) -> None:
        self._score = RunningScore(first.log_odds, time_s)
        self._has_moved = first.moved_share > PERSON_SCORE.moved_share
        self._was_person_while_still = False
        self._state = TrackState.TENTATIVE
        self._confirm_if_earned(first)
        self._centre_m, self._keypoints_m = first.centre_m, first.keypoints_m
        self._velocity = VelocityFilter(TRACK.velocity_kept, TRACK.velocity_gain, stale_s=TRACK.coast_s + 1e-3)
        self._time_s = self._updated_s = time_s
        self._seen_s = self._missed_s = 0.0

    @property
    def state(self) -> TrackState:
        return self._state

    @property
    def is_active(self) -> bool:
        """Whether it is still followed."""
        return self._state not in (TrackState.ENDED, TrackState.REJECTED)

    @property
    def is_confirmed_or_lost(self) -> bool:
        """Whether it is followed as a person."""
        return self._state in (TrackState.CONFIRMED, TrackState.LOST)

    @property
    def is_sure(self) -> bool:
        """Whether its recent detections are surely of a person."""
        return self._score.recent > PERSON_SCORE.sure_log_odds

    @property
    def is_convincing(self) -> bool:
        """Whether it has moved, or looks more like a person than furniture does. Only such get a result."""
        return self._has_moved or self._score.mean > PERSON_SCORE.convincing_log_odds

    @property
    def is_person(self) -> bool:
        """Whether it is a person, judged by all its frames so far. Furniture has lucky frames, but not many."""
        if not self.is_active:
            return self._state is TrackState.ENDED
        return self._judged_a_person(fading=self._score.recent < PERSON_SCORE.doubtful_log_odds)

    @property
    def has_moved(self) -> bool:
        """Whether one of its detections was mostly foreground."""
        return self._has_moved

    @property
    def recent_log_odds(self) -> float:
        """That its recent detections are of a person."""
        return self._score.recent

    @property
    def missed_s(self) -> float:
        """For how long frames have been examined without finding it."""
        return self._missed_s

    @property
    def updated_s(self) -> float:
        """The time of its last accepted measurement."""
        return self._updated_s

    @property
    def velocity_m_s(self) -> Floats:
        """(3,) of its centre."""
        return self._velocity.m_s

    def predicted_m(self, time_s: float) -> tuple[Floats, Floats]:
        """Return the (3,) centre and the (26, 3) keypoints that are expected at ``time_s``."""
        shift_m = self._velocity.m_s * min(time_s - self._updated_s, TRACK.coast_s)
        return self._centre_m + shift_m, self._keypoints_m + shift_m

    def can_reach(self, centre_m: Floats, time_s: float) -> bool:
        """Return whether the (3,) ``centre_m`` of a detection at ``time_s`` is within this track's gate."""
        elapsed_s = time_s - self._updated_s
        gate_m = TRACK.gate_m + TRACK.sprint_m_s * min(elapsed_s, TRACK.sprint_s) + TRACK.stroll_m_s * elapsed_s
        return math.dist(centre_m.tolist(), self._centre_m.tolist()) < gate_m

    def keeps_frame(self, *, had_moved: bool) -> bool:
        """Return whether offline analysis is to keep one of this track's frames.

        Frames from before the track first moved count only if it was already judged a person then. This drops a
        chair that someone later sits on.

        Args:
            had_moved: What ``has_moved`` was in that frame.
        """
        return self.is_person and (had_moved or not self._has_moved or self._was_person_while_still)

    def advance(self, time_s: float) -> None:
        """Start the frame at ``time_s``. It counts as missed until ``update`` accepts a measurement."""
        self._missed_s += min(time_s - self._time_s, TRACK.longest_frame_s)
        self._time_s = time_s

    def update(self, measurement: Measurement) -> bool:
        """Take in this frame's ``measurement``. Return whether it was accepted; if not, the track is missed."""
        self._score.add(measurement.log_odds, self._time_s)
        if measurement.moved_share > PERSON_SCORE.moved_share and not self._has_moved:
            self._was_person_while_still, self._has_moved = self.is_person, True
        self._confirm_if_earned(measurement)
        if not self._accepts(measurement):
            self.mark_missed()
            return False
        if self._state is TrackState.LOST:
            self._state = TrackState.CONFIRMED
        self._velocity.step(measurement.centre_m, self._time_s)
        self._seen_s += min(self._time_s - self._updated_s, TRACK.longest_frame_s)
        self._centre_m, self._keypoints_m = measurement.centre_m, measurement.keypoints_m
        self._updated_s, self._missed_s = self._time_s, 0.0
        return True

    def mark_missed(self) -> None:
        """Note that this frame has no measurement for it."""
        if self._state is TrackState.CONFIRMED:
            self._state = TrackState.LOST

    def mark_absent(self) -> None:
        """Note that the network found nobody at its predicted place. This also lowers its recent score."""
        self._score.drift_towards(TRACK.absent_log_odds, self._time_s)
        self.mark_missed()

    def reacquire(self, log_odds: float) -> None:
        """Note that the search has found it again, with these ``log_odds`` of a person. Call ``update`` next."""
        self._score.raise_to(log_odds)

    def carry_over(self, this_from_last: Floats) -> None:
        """Follow the camera to a new place. ``this_from_last`` is the (4, 4) change of its frame."""
        turn, shift_m = this_from_last[:3, :3], this_from_last[:3, 3]
        self._centre_m, self._keypoints_m = turn @ self._centre_m + shift_m, self._keypoints_m @ turn.T + shift_m
        self._velocity.reset()

    def confirm_by_user(self) -> None:
        """Take the user's word that it is a person."""
        self._score.add_outside_evidence(TRACK.chosen_log_odds)
        if self._state is TrackState.TENTATIVE:
            self._state = TrackState.CONFIRMED

    def expire(self, tracklet_age_s: float = 0.0, *, beside_established: bool = False) -> None:
        """Finish a frame. The track stops if it has been missed for too long, or is not worth its cost beside others.

        Args:
            tracklet_age_s: Since its current tracklet started.
            beside_established: Whether this frame has an established track: one that has moved, and whose tracklet is
                older than ``unconvincing_s``.
        """
        wait_s = TRACK.tentative_wait_s + (min(TRACK.lost_wait_s, self._seen_s) if self.is_confirmed_or_lost else 0.0)
        gets_no_result = not (self.is_confirmed_or_lost and self.is_convincing)
        if self._missed_s > wait_s or (beside_established and gets_no_result and tracklet_age_s > TRACK.unconvincing_s):
            self.stop()

    def stop(self) -> None:
        """Stop following it, and decide from all its frames whether it was a person."""
        if self.is_active:
            self._state = TrackState.ENDED if self._judged_a_person(fading=True) else TrackState.REJECTED

    def _confirm_if_earned(self, measurement: Measurement) -> None:
        variance = relative_variance(measurement.noise)
        if self._has_moved:
            needed = TRACK.moved_noise_credit * variance
        else:
            needed = TRACK.still_credit + TRACK.still_noise_credit * variance
        if self._state is TrackState.TENTATIVE and self._score.credit > needed:
            self._state = TrackState.CONFIRMED

    def _accepts(self, measurement: Measurement) -> bool:
        log_odds = measurement.log_odds
        if self._has_moved and measurement.moved_share < TRACK.background_share:
            # Background at the place where someone has just been is usually the chair that they have left.
            return log_odds > PERSON_SCORE.sure_log_odds
        return log_odds > TRACK.least_log_odds and self._score.recent > TRACK.keep_log_odds

    def _judged_a_person(self, *, fading: bool) -> bool:
        if not self.is_confirmed_or_lost:
            return False
        if self._has_moved:
            return self._score.mean > PERSON_SCORE.doubtful_log_odds
        brief = fading and self._score.duration_s < TRACK.brief_s
        return not brief and self._score.mean > TRACK.confirmed_still_log_odds
