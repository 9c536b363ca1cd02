"""Which way is up, where the room alone does not tell: to a camera on its side, a wall looks like a floor."""

import numpy as np

from ..body.contact import RADII_M
from ..capture.background import Scene
from ..capture.floor import Floor
from ..capture.regions import places
from ..core.arrays import Floats
from ..core.joints import JOINT_COUNT
from ..core.postures import POSTURES
from .follower import MOVED_ODDS
from .network import JointNetwork, Sighting

_STAND, _CRAWL, _LIE = (POSTURES.index(name) for name in ("stand", "crawl", "lie"))
_EVERY_S = 0.25
_ON_FLOOR_M, _ON_A_BED_M, _WALKED_M = 0.2, 0.8, 0.5


class Mounting:
    """The level floor is believed unless someone floats over it who stands on another."""

    def __init__(self, network: JointNetwork) -> None:
        self._network = network
        self._due_s = -np.inf
        self._first_m: Floats | None = None

    def decide(self, scene: Scene, floors: list[Floor], sighting: Sighting | None, time_s: float) -> Floor | None:
        """Return the true one of the floors, once it shows. The sighting was made over the first."""
        level, *others = floors
        if sighting is not None:
            lying = sighting.chances[[_CRAWL, _LIE]].sum() > 0.5
            clearance_m = abs(_clearance_m(sighting, level)) if level.seen else np.inf
            if not lying or clearance_m < _ON_FLOOR_M:
                return level if sighting.doubt_m < 0.08 else None
            self._first_m = sighting.centre_m if self._first_m is None else self._first_m
            if clearance_m < _ON_A_BED_M and np.linalg.norm(sighting.centre_m - self._first_m) < _WALKED_M:
                return None
        if time_s < self._due_s:
            return None
        self._due_s = time_s + _EVERY_S
        for floor in others:
            for centre_m in [sighting.centre_m] if sighting else places(scene, floor, moved=True, most=1):
                other = self._network.look(scene, floor, centre_m)
                stands = other.presence > MOVED_ODDS and other.chances[_STAND] > 0.8 and other.doubt_m < 0.08
                if stands and abs(_clearance_m(other, floor)) < _ON_FLOOR_M:
                    return floor
        return None


def _clearance_m(sighting: Sighting, floor: Floor) -> float:
    return float((floor.height_m(sighting.keypoints_m[:JOINT_COUNT]) - RADII_M).min())
