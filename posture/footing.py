"""The floor where none shows: people stand upright, and on it."""

import numpy as np

from ..body.aiming import unit
from ..body.contact import RADII_M
from ..capture.floor import Floor
from ..core.arrays import Floats
from ..core.joints import JOINT_COUNT
from ..core.joints import Joint as J

_ANKLES = [J.LEFT_ANKLE, J.RIGHT_ANKLE]
_SURE_M = 0.04
"""A frame whose ankles are known this well counts as one."""
_STRAIGHT = 0.96
"""The cosine between legs and trunk of someone who stands straight."""


class Footing:
    def __init__(self, guess: Floor, *, gravity_known: bool) -> None:
        self.floor = guess
        self._ups = guess.up * (1e9 if gravity_known else 0.1)
        self._contacts_m, self._weight, self._frames = np.zeros(3), 0.0, 0

    def learn(self, keypoints_m: Floats, error_m: Floats, standing: float) -> None:
        """Take in one frame's (26, 3) camera-frame keypoints, their (26,) errors and the chance of standing."""
        ankles_m, weight = keypoints_m[_ANKLES].mean(0), min(_SURE_M / error_m[_ANKLES].mean(), 1.0) ** 2
        legs, trunk = unit(np.array([keypoints_m[J.PELVIS] - ankles_m, keypoints_m[J.NECK] - keypoints_m[J.PELVIS]]))
        if standing > 0.7 and legs @ trunk > _STRAIGHT:
            self._ups = self._ups + weight * unit(keypoints_m[J.NECK] - ankles_m)
        up = unit(self._ups)
        lowest = (keypoints_m[:JOINT_COUNT] @ up - RADII_M).argmin()
        weight *= 0.05 + standing
        self._contacts_m += weight * (keypoints_m[lowest] - up * RADII_M[lowest])
        self._weight += weight
        self._frames += 1
        if self._frames <= 4 or self._frames % 8 == 0:
            self.floor = Floor(up, float(-up @ self._contacts_m / self._weight), seen=False)
