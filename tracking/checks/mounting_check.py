"""Which way is up, where the room alone does not tell: turned over, a wall or a ceiling looks like a floor."""

import numpy as np

from ...core.arrays import Floats
from ..network.joint_network import Detection, JointNetwork
from ..scene.background import SegmentedFrame
from ..scene.candidates import places
from ..scene.floor import Floor
from .floor_check import sole_m

_EAGER_S, _EVERY_S = 2.0, 0.25
"""In a new room the other mountings are tried in every frame, and then at this interval."""
_ON_FLOOR_M, _ON_A_BED_M, _WALKED_M = 0.25, 0.8, 0.5
_CLEAR_ODDS, _CLEARER_ODDS = 5.5, 3.0
_VOTES, _STILL_PLACES = 2, 6


class MountingCheck:
    """The first of the floors is believed, unless someone stands on another who is not to be seen on it."""

    def __init__(self, network: JointNetwork, time_s: float) -> None:
        self._network = network
        self._due_s, self._eager_until_s = -np.inf, time_s + _EAGER_S
        self._first_m: Floats | None = None
        self._still: list[tuple[int, Floats]] = []
        self._votes: list[tuple[int, Floats]] = []

    def decide(
        self, segmented: SegmentedFrame, floors: list[Floor], detection: Detection | None, time_s: float
    ) -> Floor | None:
        """Return the true one of the floors, once it shows. The detection is of a person, made over the first."""
        first = floors[0]
        if detection is not None:
            if detection.confident and detection.probability_of("crawl", "lie") < 0.2:
                return first
            self._first_m = detection.centre_m if self._first_m is None else self._first_m
            walked = np.linalg.norm(detection.centre_m - self._first_m) > _WALKED_M
            clearance_m = abs(_clearance_m(detection, first)) if first.seen else np.inf
            if clearance_m < (_ON_FLOOR_M if walked else _ON_A_BED_M) and detection.confident:
                return None
        if time_s < self._due_s:
            return None
        self._due_s = time_s + (0 if time_s < self._eager_until_s else _EVERY_S)
        for index, centre_m in self._votes[-1:] or self._candidates(segmented, floors, detection):
            other = self._network.centred(segmented, floors[index], centre_m, 2, mirrored=bool(self._votes))
            if (
                _stands_on(other, floors[index], first)
                and self._clearer(segmented, other, first)
                and (detection is None or other.typical_error_m < detection.typical_error_m)
            ):
                self._votes.append((index, other.centre_m))
                self._due_s = time_s
                return floors[index] if len(self._votes) >= _VOTES else None
        self._votes = []
        return None

    def _clearer(self, segmented: SegmentedFrame, turned: Detection, believed: Floor) -> bool:
        """Whether a figure is much more of a person turned over. A sliver at the picture's edge is one either way."""
        if turned.presence <= _CLEAR_ODDS:
            return False
        as_believed = self._network.look(segmented, believed.withheld(), turned.centre_m)
        lies = as_believed.probability_of("crawl", "lie") > 0.5
        return lies or turned.presence > as_believed.presence + _CLEARER_ODDS

    def _candidates(
        self, segmented: SegmentedFrame, floors: list[Floor], detection: Detection | None
    ) -> list[tuple[int, Floats]]:
        """For each other mounting what has moved, or else the next of the things that have not."""
        others = range(1, len(floors))
        if detection is not None:
            return [(index, detection.centre_m) for index in others]
        if moved := [(index, m) for index in others for m in places(segmented, floors[index], moved=True, most=1)]:
            return moved
        self._still = self._still or [
            (index, centre_m)
            for index in others
            for centre_m in places(segmented, floors[index], moved=False, most=_STILL_PLACES)
        ]
        due, self._still = self._still[:1], self._still[1:]
        return due


def _stands_on(detection: Detection, floor: Floor, believed: Floor) -> bool:
    # Someone who lies, seen sideways, stands. Nobody seen upside down sits or squats by chance.
    upside_down = floor.up @ believed.up < -0.3
    upright = (
        detection.probability_of("stand", "sit", "squat", "bend") if upside_down else detection.probability_of("stand")
    )
    floats = floor.seen and _clearance_m(detection, floor) > _ON_FLOOR_M and not upside_down
    return detection.confident and upright > 0.8 and not floats


def _clearance_m(detection: Detection, floor: Floor) -> float:
    return float(floor.height_m(sole_m(detection.keypoints_m, floor.up)))
