"""Staying with one figure. Its past says where to look, and nothing of what is seen there."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ...body.model import BodyModel
from ...core.arrays import Floats
from ...core.velocity import VelocityFilter
from ..fitting.pose_fit import PoseFit, fit_pose
from ..network.joint_network import HOPELESS_ODDS, Detection, JointNetwork, view_stature_m
from ..scene.background import SegmentedFrame
from ..scene.floor import Floor
from .person_score import SURE_ODDS, Evidence, person_odds
from .tracklet import Trail

LEAST_M2 = 0.04
NEAREST_M = 0.6
"""Nearer than this, too little of a person is in the picture to tell them from a hand over the lens."""
_JUMP_M, _FASTEST_M_S, _WANDER_M_S = 0.35, 3.0, 0.6
"""A person's centre is within the first, plus a sprint for a moment, plus a stroll for the rest of the time."""
_COAST_S = 0.3
"""Someone who is not seen is expected to go on as they were for this long, or while another hides them."""
BREAK_S, _WAIT_S, _TRIAL_WAIT_S = 1.0, 4.0, 0.2
"""Whoever is found after the first may be someone else. A person is waited for until the second."""
_LONGEST_FRAME_S, _MISSED_EVERY_S = 0.2, 0.09
_REST_S = 0.045


@dataclass(frozen=True, eq=False)
class Sighting:
    """What one frame shows of one figure."""

    trail: Trail
    time_s: float
    segmented: SegmentedFrame
    """Without the other people."""
    detection: Detection
    fit: PoseFit
    odds: float
    """Log odds of a person."""
    had_moved: bool
    """Whether the figure had moved by this frame."""


class Follower:
    """Time may run backwards for it, as negative times that rise."""

    def __init__(self, network: JointNetwork, bodies: Mapping[str, BodyModel], trail: Trail, keypoints_m: Floats):
        self._network, self._bodies = network, bodies
        self.trail, self.evidence = trail, trail.evidence
        self._keypoints_m, self._centre_m = keypoints_m, trail.first_m
        self._velocity = VelocityFilter(kept=0.7, gain=0.3, stale_s=_COAST_S + 1e-3)
        self._last: Detection | None = None
        self._mirrored = False
        self._seen_s = self._time_s = self._looked_s = trail.first_s
        self._seen_for_s = self.missed_s = 0.0
        """Frames that were lost or skipped count for neither."""

    @staticmethod
    def of(
        network: JointNetwork, bodies: Mapping[str, BodyModel], detection: Detection, odds: float, time_s: float
    ) -> "Follower":
        """Start on a detection with these log odds of a person."""
        evidence = Evidence(odds, detection.moved_share, detection.noise, time_s)
        return Follower(network, bodies, Trail(bodies, evidence, detection.centre_m, time_s), detection.keypoints_m)

    @property
    def given_up(self) -> bool:
        waits_s = min(_WAIT_S, self._seen_for_s) if self.evidence.confirmed else 0.0
        return self.missed_s > _TRIAL_WAIT_S + waits_s

    def expected_m(self, time_s: float) -> tuple[Floats, Floats]:
        """Return the (3,) centre and the (26, 3) keypoints."""
        shift_m = self._velocity.m_s * min(time_s - self._seen_s, _COAST_S)
        return self._centre_m + shift_m, self._keypoints_m + shift_m

    def can_reach(self, centre_m: Floats, time_s: float) -> bool:
        elapsed_s = time_s - self._seen_s
        reach_m = _JUMP_M + _FASTEST_M_S * min(elapsed_s, 0.1) + _WANDER_M_S * elapsed_s
        return bool(np.linalg.norm(centre_m - self._centre_m) < reach_m)

    def look(self, segmented: SegmentedFrame, floor: Floor, time_s: float, *, may_rest: bool) -> Detection | None:
        """Return what is where the figure is expected. With ``may_rest``, that may be the last frame's detection."""
        last, self._last = self._last, None
        self.missed_s += min(time_s - self._time_s, _LONGEST_FRAME_S)
        self._time_s = time_s
        rests = may_rest and time_s - self._seen_s < _REST_S and self.evidence.belief > SURE_ODDS
        if last and rests and not last.carried and (carried := last.carried_to(segmented)):
            return replace(carried, keypoints_m=self.expected_m(time_s)[1], facing_odds=0.0)
        if self.missed_s > _COAST_S and time_s - self._looked_s < _MISSED_EVERY_S:
            return None
        self._looked_s, stature_m = time_s, view_stature_m(self.trail.shape.body.stature_m, segmented.noise)
        # Lying people's limbs are mostly guessed, and otherwise in a mirror. Hindsight averages looks from both ways.
        self._mirrored = bool(last and not (may_rest or self._mirrored) and last.probability_of("lie") > 0.5)
        centre_m = self.expected_m(time_s)[0]
        detection = self._network.centred(segmented, floor, centre_m, 2, stature_m=stature_m, mirrored=self._mirrored)
        if plausible(detection) and self.can_reach(detection.centre_m, time_s):
            return detection
        self.evidence.fade(time_s)
        return None

    def take(self, segmented: SegmentedFrame, floor: Floor, detection: Detection, time_s: float) -> Sighting | None:
        """Fit the body to a detection. Only if the depth bears it out is it where the figure is."""
        trail = self.trail
        if self.missed_s > BREAK_S or trail.jumps_in_build(detection):
            trail = Trail(self._bodies, self.evidence, detection.centre_m, time_s)
        trail.shape.learn(detection)
        fit, centre_m = fit_pose(trail.shape.body, segmented, floor, detection), detection.centre_m
        odds = person_odds(detection, fit.comparison)
        if not self.evidence.weigh(odds, detection.moved_share, detection.noise, time_s):
            return None
        self._velocity.step(centre_m, time_s)
        self._seen_for_s, self.missed_s = self._seen_for_s + min(time_s - self._seen_s, _LONGEST_FRAME_S), 0.0
        self._last, self._centre_m, self._keypoints_m, self._seen_s = detection, centre_m, fit.keypoints_m, time_s
        self.trail, trail.last_s, trail.last_m, trail.last_m_s = trail, time_s, centre_m, self._velocity.m_s
        return Sighting(trail, time_s, segmented, detection, fit, odds, self.evidence.has_moved)


def plausible(detection: Detection) -> bool:
    return detection.centre_m[2] > NEAREST_M and detection.presence > HOPELESS_ODDS and detection.seen_m2 > LEAST_M2
