"""Noticing a camera that looks down too steeply. From above, head and shoulders hide the rest of a person.

With no accelerometer, a floor that faces the camera looks like a wall, and whoever stands on it seems to crawl.
"""

from collections import deque
from dataclasses import dataclass
from statistics import median

import numpy as np

from ...core.faults import CameraFault
from ...core.joints import Joint
from ...core.language import Text, _
from ..network.detection import Detection
from ..scene.floor import Floor
from ..scene.frame import SegmentedFrame
from ..scene.room import Room


@dataclass(frozen=True)
class SteepnessParameters:
    steepest_deg: float = 68.0
    """Someone who is seen from further above is not scored. Chosen from the errors on synthetic depth."""
    high_deg: float = 50.0
    """A view from further above is remarked on. Chosen a little beyond what the manual advises."""
    farthest_m: float = 4.5
    """So is a person who is farther away. Chosen: the depth's noise here reaches a forearm's thickness."""
    interval_s: float = 0.2
    """The view is judged this often. Chosen."""
    least_votes: int = 3
    """It takes this many votes to report a steep view. Chosen."""
    kept_votes: int = 300
    """The decision rests on at most this many of the last votes. Chosen."""
    majority_share: float = 0.6
    """A steep view needs this share of them. Chosen."""
    tall_m: float = 1.0
    """Someone who stands on a plane reaches at least this far from it. Chosen."""
    highest_m: float = 2.3
    """And at most this far. Chosen."""
    breadth_m: float = 1.15
    """Their readings spread no further than this along it. Chosen."""
    outlier_share: float = 0.02
    """This share of the readings, at each end, does not count. Chosen."""


STEEPNESS = SteepnessParameters()
TOO_FAR = _("The person is {metres:.1f} m away, where depth is noisy. Bring the camera within {farthest_m:g} m.")
_FROM_ABOVE = _(
    "The camera looks down on the person by {deg:.0f}°. The trunk hides the legs, so bends and lifts can be missed. "
    "Mount it lower or further away, at 45° or less."
)


class SteepnessCheck:
    """Votes on the angle from which a confirmed person is seen, and notes their distance."""

    def __init__(self) -> None:
        self._votes: deque[bool] = deque(maxlen=STEEPNESS.kept_votes)
        self._views: deque[tuple[float, float]] = deque(maxlen=STEEPNESS.kept_votes)
        """The degrees from above at which the pelvis was seen, and its distance in metres."""
        self._due_s = -np.inf
        self.remarks: dict[str, Text] = {}
        """What the usual view costs and what to change, under ``from_above`` and ``too_far``."""
        self.stands_out = False
        """Whether the person last stood out of the plane that faces the camera, and so seemed to crawl."""
        self.fault: CameraFault | None = None
        """That the view is too steep, if it mostly was."""

    def step(self, room: Room, segmented: SegmentedFrame, detection: Detection, time_s: float) -> None:
        """Take in the ``detection`` of a person in the frame ``segmented`` of a ``room``, at ``time_s``."""
        if time_s < self._due_s or not len(detection.pixels):
            return
        self._due_s = time_s + STEEPNESS.interval_s
        down_deg, distance_m = _view_of(room.floor, detection)
        facing = None if room.floor.up_known else room.facing_plane
        not_upright = detection.probability_of("stand", "sit") < 0.5
        self.stands_out = facing is not None and not_upright and stands_out_of(facing, segmented, detection)
        self._votes.append(self.stands_out or down_deg > STEEPNESS.steepest_deg)
        steep = sum(self._votes) >= max(STEEPNESS.least_votes, STEEPNESS.majority_share * len(self._votes))
        self.fault = CameraFault("steep") if steep else None
        self._views.append((down_deg, distance_m))
        down_deg, distance_m = map(median, zip(*self._views, strict=True))
        self.remarks = {"from_above": _FROM_ABOVE(deg=down_deg)} if down_deg > STEEPNESS.high_deg else {}
        if distance_m > STEEPNESS.farthest_m:
            self.remarks["too_far"] = TOO_FAR(metres=distance_m, farthest_m=STEEPNESS.farthest_m)


def _view_of(floor: Floor, detection: Detection) -> tuple[float, float]:
    """Return the degrees from above, and the distance. Someone who lies is seen best from above, so that is zero."""
    pelvis_m = detection.keypoints_m[Joint.PELVIS]
    distance_m = float(np.linalg.norm(pelvis_m))
    down_deg = float(np.degrees(np.arcsin(min(max(-(pelvis_m @ floor.up) / distance_m, -1), 1))))
    return down_deg * (detection.probability_of("lie") < 0.5), distance_m


def stands_out_of(plane: Floor, segmented: SegmentedFrame, detection: Detection) -> bool:
    """Return whether a ``detection`` in the frame ``segmented`` sticks out of a ``plane`` as if standing on it."""
    if not len(detection.pixels):
        return False
    p, points_m = STEEPNESS, segmented.points_m(detection.pixels)
    low_m, high_m = np.quantile(plane.to_world(points_m), (p.outlier_share, 1 - p.outlier_share), axis=0)
    return bool(p.tall_m < high_m[1] < p.highest_m and (high_m - low_m)[::2].max() < p.breadth_m)
