"""Finding which way is up from a person. To a camera that is turned over, a wall or a ceiling looks like a floor."""

from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats
from ..network.detection import Detection
from ..network.joint_network import JointNetwork
from ..scene.candidates import candidates_m
from ..scene.floor import Floor
from ..scene.frame import SegmentedFrame
from ..scene.ground import sole_m


@dataclass(frozen=True)
class MountingParameters:
    eager_s: float = 2.0
    """For this long in a new room, the other mountings are tried in every frame. Chosen."""
    interval_s: float = 0.25
    """After ``eager_s``, the other mountings are tried this often. Chosen."""
    most_runs: int = 2
    """The network runs at most this many times for one try. Chosen."""
    still_candidates: int = 6
    """While nothing moves, this many candidates are tried for each mounting. Chosen."""
    votes: int = 2
    """Another mounting wins after this many frames in a row. Chosen."""
    level_probability: float = 0.2
    """The assumed mounting is right if a confident person is less likely than this to lie or crawl. Chosen."""
    upright_probability: float = 0.8
    """Another mounting gets a vote only if the person is this likely to be upright in it. Chosen."""
    upside_down_cosine: float = -0.3
    """A mounting is upside down if its cosine with the assumed one is below this. Chosen."""
    on_floor_m: float = 0.25
    """A body is on a floor if its lowest point is within this of it. Chosen."""
    clear_log_odds: float = 5.5
    """A vote needs this presence in the other mounting. Chosen."""
    clearer_log_odds: float = 3.0
    """A vote needs this much more presence there than in the assumed mounting, unless the person lies. Chosen."""


MOUNTING = MountingParameters()


class MountingCheck:
    """Changes the assumed mounting only if someone stands in another one, and looks more like a person there.

    Args:
        network: Is run on each mounting's view.
        time_s: Of the room's first frame.
    """

    def __init__(self, network: JointNetwork, time_s: float) -> None:
        self._network = network
        self._due_s, self._eager_until_s = -np.inf, time_s + MOUNTING.eager_s
        self._still: list[tuple[int, Floats]] = []
        self._votes: list[tuple[int, Floats]] = []
        """Each has the index of a floor, and the centre of the person who stood on it."""

    def decide(
        self, segmented: SegmentedFrame, floors: list[Floor], detection: Detection | None, time_s: float
    ) -> Floor | None:
        """Take in a frame. Return the floor of the true mounting, or None while that is not known.

        Args:
            segmented: The frame.
            floors: One for each possible mounting. The first is the assumed one.
            detection: Of a confirmed track, made in the assumed mounting; None if there is no such track.
            time_s: Of the frame.
        """
        assumed = floors[0]
        if detection and detection.confident and detection.probability_of("crawl", "lie") < MOUNTING.level_probability:
            return assumed
        if time_s < self._due_s:
            return None
        self._due_s = time_s + (0 if time_s < self._eager_until_s else MOUNTING.interval_s)
        for index, centre_m in self._votes[-1:] or self._candidates(segmented, floors, detection):
            floor, mirrored = floors[index], bool(self._votes)
            turned = self._network.detect_centred(segmented, floor, centre_m, MOUNTING.most_runs, mirrored=mirrored)
            if _stands_on(turned, floor, assumed) and self._is_clearer(segmented, turned, assumed):
                self._votes.append((index, turned.centre_m))
                self._due_s = time_s
                return floor if len(self._votes) >= MOUNTING.votes else None
        self._votes = []
        return None

    def _is_clearer(self, segmented: SegmentedFrame, turned: Detection, assumed: Floor) -> bool:
        """Return whether a detection is much more like a person than the same place is in the assumed mounting.

        A sliver of someone at the picture's edge passes for a person in any mounting.
        """
        if turned.presence <= MOUNTING.clear_log_odds:
            return False
        as_assumed = self._network.detect(segmented, assumed.withheld(), turned.centre_m)
        lies = as_assumed.probability_of("crawl", "lie") > 0.5
        return lies or turned.presence > as_assumed.presence + MOUNTING.clearer_log_odds

    def _candidates(
        self, segmented: SegmentedFrame, floors: list[Floor], detection: Detection | None
    ) -> list[tuple[int, Floats]]:
        """Return floors' indices with places to try: the tracked person, or the foreground, or one still candidate."""
        others = range(1, len(floors))
        if detection is not None:
            return [(index, detection.centre_m) for index in others]

        def found(*, moved: bool, most: int) -> list[tuple[int, Floats]]:
            return [(at, m) for at in others for m in candidates_m(segmented, floors[at], moved=moved, most=most)]

        if moving := found(moved=True, most=1):
            return moving
        self._still = self._still or found(moved=False, most=MOUNTING.still_candidates)
        due, self._still = self._still[:1], self._still[1:]
        return due


def _stands_on(detection: Detection, floor: Floor, assumed: Floor) -> bool:
    # Turned sideways, a lying person can pass for a sitting or bending one, so only standing on the floor counts.
    # Turned upside down, nobody passes for any upright posture by chance.
    if floor.up @ assumed.up < MOUNTING.upside_down_cosine:
        upright, floats = detection.probability_of("stand", "sit", "squat", "bend"), False
    else:
        upright = detection.probability_of("stand")
        floats = floor.seen and float(floor.height_m(sole_m(detection.keypoints_m, floor.up))) > MOUNTING.on_floor_m
    return detection.confident and upright > MOUNTING.upright_probability and not floats
