"""Finding one track in a frame. Its past sets the view's place and scale. Live, its last detection may be reused."""

from dataclasses import dataclass, replace

import numpy as np

from ...core.arrays import Floats
from ...core.joints import Joint
from ..fitting.limb_search import with_limbs_found
from ..fitting.pose_fit import PoseFit, fit_pose
from ..network.detection import Detection
from ..network.joint_network import JointNetwork, view_stature_m
from ..scene.floor import Floor
from ..scene.frame import SegmentedFrame
from ..scene.ground import GROUND, Footing, Terrain, sole_m
from .person_score import person_log_odds
from .track import TRACK, Measurement, Track
from .tracklet import Tracklet


@dataclass(frozen=True)
class MatchingParameters:
    most_runs: int = 2
    """The network runs at most this many times for one track in one frame. Chosen."""
    reuse_s: float = 0.045
    """Live, a detection may be reused for the next frame if that comes within this. Chosen to suit 30 fps."""
    missed_interval_s: float = 0.09
    """Once a track has stopped coasting, the network looks for it only this often. Chosen."""


MATCHING = MatchingParameters()


@dataclass(frozen=True, eq=False)
class Match:
    """A detection that a track has accepted, with the body fitted to it."""

    tracklet: Tracklet
    time_s: float
    segmented: SegmentedFrame
    """The frame without the other people."""
    detection: Detection
    fit: PoseFit
    log_odds: float
    """That it is a person, from this frame alone."""
    had_moved: bool
    """Whether the track had moved by this frame."""
    ground_m: float = 0.0
    """The height over the floor of what the person stands on."""

    @property
    def track(self) -> Track:
        return self.tracklet.track


def measurement_of(detection: Detection, log_odds: float, fit: PoseFit | None = None) -> Measurement:
    """Return what a track is told of a ``detection``, with its ``log_odds`` of a person and any ``fit``."""
    keypoints_m = (fit or detection).keypoints_m
    return Measurement(detection.centre_m, keypoints_m, log_odds, detection.moved_share, detection.noise)


class Matcher:
    """Runs the network and the fit for one track, and tells the track the outcome.

    Args:
        network: The detector.
        tracklet: The first of the track.
        live: Live, the network is left out in every other frame of someone who moves slowly. Offline, the person
            is shown to it mirrored in every other frame, so that the smoother averages its two guesses.
        ground_m: The height over the floor of what the person stands on at first.
    """

    def __init__(self, network: JointNetwork, tracklet: Tracklet, *, live: bool, ground_m: float = 0.0) -> None:
        self._network, self._live, self._footing = network, live, Footing(ground_m)
        self.track, self.tracklet = tracklet.track, tracklet
        self._last: Detection | None = None
        """Of the last frame, if the track accepted it."""
        self._mirrored, self._seated, self._ran_s = False, False, tracklet.first_s

    def carry_over(self, this_from_last: Floats) -> None:
        """Follow the camera to a new place. ``this_from_last`` is the (4, 4) change of its frame."""
        self.track.carry_over(this_from_last)
        self.tracklet.carry_over(this_from_last)
        self._last = None

    def detect(self, segmented: SegmentedFrame, floor: Floor, time_s: float) -> Detection | None:
        """Advance the track to a frame. Return the detection at its predicted place, or None and mark it missed.

        Args:
            segmented: The frame without the other people.
            floor: Of the room.
            time_s: Of the frame.
        """
        track, last, self._last = self.track, self._last, None
        track.advance(time_s)
        centre_m, keypoints_m = track.predicted_m(time_s)
        may_reuse = self._live and track.is_sure and time_s - track.updated_s < MATCHING.reuse_s
        if may_reuse and last and not last.reused and (reused := last.reused_for(segmented)):
            return replace(reused, keypoints_m=keypoints_m, facing_log_odds=0.0)
        if track.missed_s > TRACK.coast_s and time_s - self._ran_s < MATCHING.missed_interval_s:
            track.mark_missed()
            return None
        self._ran_s, stature_m = time_s, view_stature_m(self.tracklet.shape.body.stature_m, segmented.noise)
        self._mirrored = bool(last and not (self._live or self._mirrored))
        detection = self._network.detect_centred(
            segmented,
            self._footing.under(floor),
            centre_m,
            MATCHING.most_runs,
            stature_m=stature_m,
            mirrored=self._mirrored,
        )
        if detection.plausible and track.can_reach(detection.centre_m, time_s):
            return detection
        track.mark_absent()
        return None

    def match(self, segmented: SegmentedFrame, floor: Floor, detection: Detection, time_s: float) -> Match | None:
        """Fit the body to a detection, and update the track with it. Return None if the track refuses it.

        Args:
            segmented: The frame without the other people.
            floor: Of the room.
            detection: From ``detect``, or from the search.
            time_s: Of the frame.
        """
        tracklet = self.tracklet.continued_by(detection, time_s)
        tracklet.shape.learn(detection)
        body, ground = tracklet.shape.body, self._footing.under(floor)
        fit = fit_pose(body, segmented, ground, detection)
        if self.track.is_sure:
            detection, fit = with_limbs_found(body, segmented, ground, detection, fit)
        log_odds = person_log_odds(detection, fit.comparison)
        if not self.track.update(measurement_of(detection, log_odds, fit)):
            return None
        tracklet.extend(detection.centre_m, time_s)
        self.tracklet, self._last = tracklet, detection
        if segmented.terrain and len(detection.pixels) and self._footing.is_due(time_s):
            self._find_ground(segmented, segmented.terrain, floor, detection)
            self._seated = segmented.terrain.has_seat(fit.keypoints_m, ground)
        detection = detection.seated() if self._seated else detection
        return Match(
            tracklet, time_s, segmented, detection, fit, log_odds, self.track.has_moved, self._footing.height_m
        )

    def _find_ground(self, segmented: SegmentedFrame, terrain: Terrain, floor: Floor, detection: Detection) -> None:
        """The network puts the feet on any floor that it is given. So readings that lie lower have the last word."""
        at_m = sole_m(detection.keypoints_m, floor.up)
        heights_m = floor.height_m(segmented.points_m(detection.pixels))
        lowest_m = np.partition(heights_m, rank := int(GROUND.lowest_share * len(heights_m)))[rank]
        at_m = at_m - floor.up * max(floor.height_m(at_m) - lowest_m, 0)
        steps_up = bool(
            detection.probability_of("stand", "bend", "squat") > GROUND.on_feet_probability
            and detection.error_m[[Joint.LEFT_ANKLE, Joint.RIGHT_ANKLE]].max() < GROUND.seen_error_m
        )
        self._footing.learn(terrain.level_under(at_m, floor, steps_up=steps_up), steps_up=steps_up)
