"""A floor that agrees with the body: feet do not stand under it, nor float over it.

The widest level plane may be a bench, a bed, or a glossy floor that reads too far. The network believes any floor that
it is given, so the floor is checked by looks that are given none. Failing that, it is where the feet are.
"""

from collections import deque
from dataclasses import replace

import numpy as np

from ...body.aiming import unit
from ...body.contact import RADII_M
from ...core.arrays import Floats
from ...core.joints import JOINT_COUNT
from ...core.joints import Joint as J
from ..fitting.pose_fit import PoseFit
from ..keypoints import PARTS
from ..network.joint_network import Detection, JointNetwork
from ..scene.background import SegmentedFrame
from ..scene.floor import Floor
from ..scene.room import Room

_ANKLES = [J.LEFT_ANKLE, J.RIGHT_ANKLE]
_SURE_M, _SEEN_M = 0.04, 0.13
"""A frame whose ankles err by the first counts as one. Feet that err by more than the second are a guess."""
_SHANKS, _GLIMPSE_M2, _LOWEST_HEAD_M = PARTS[[J.LEFT_KNEE, J.RIGHT_KNEE]], 0.01, 1.42
"""The last is the head joint's height at a stature of 1.58 m."""
_STRAIGHT = 0.96
"""The cosine between legs and trunk of someone who stands straight."""
_SLACK_M, _WORKTOP_M = 0.09, 0.3
"""Feet agree with a floor to within the first, plus most of their error. A worktop is higher than the second."""
_NOISY = 0.0038
"""At this noise a floor's tilt is as unsure as a standing person's. On a real RealSense it was 7 degrees off."""
_GUIDING_FRAMES, _HIDDEN_M = 6, 0.12
"""After so many frames an inferred floor guides the network, if the feet err by more than the second."""
_EVERY = 8
"""The floor follows the person once in so many frames."""
_CHECKS, _CHECK_S, _PATIENT_S, _PATIENT_CHECK_S = 3, 0.2, 5.0, 2.0
"""It takes so many checks to accept or refuse a floor. They are made often at first, and later seldom."""


def sole_m(keypoints_m: Floats, up: Floats) -> Floats:
    """Return the (3,) lowest point of the skin about (26, 3) keypoints."""
    lowest = (keypoints_m[:JOINT_COUNT] @ up - RADII_M).argmin()
    return np.asarray(keypoints_m[lowest] - up * RADII_M[lowest])


class _Stance:
    """Where and which way up a person has stood, as means that count each frame by how well it showed that."""

    def __init__(self) -> None:
        self.ups: Floats = np.zeros(3)
        """The sum of the body's axes, over frames of standing straight."""
        self.soles_m: Floats = np.zeros(3)
        self.error_m = 1.0
        """Of the ankles."""
        self.frames, self._weight = 0, 0.0

    def learn(self, keypoints_m: Floats, errors_m: Floats, detection: Detection, floor: Floor) -> None:
        standing, error_m = detection.probability_of("stand"), float(errors_m[_ANKLES].mean())
        at_m = sole_m(keypoints_m, self.up(floor))
        if standing > 0.7 and detection.parts[:, _SHANKS].sum() * detection.cell_m2 < _GLIMPSE_M2:
            # Hidden legs are as long as the trunk suggests, which is too weak a sign to call anyone very short.
            at_m = at_m - self.up(floor) * max(_LOWEST_HEAD_M - (keypoints_m[J.HEAD] - at_m) @ self.up(floor), 0)
            error_m = max(error_m, _SEEN_M)
        ankles_m, weight = keypoints_m[_ANKLES].mean(0), min(_SURE_M / error_m, 1.0) ** 2
        legs, trunk = unit(np.array([keypoints_m[J.PELVIS] - ankles_m, keypoints_m[J.NECK] - keypoints_m[J.PELVIS]]))
        if standing > 0.7 and legs @ trunk > _STRAIGHT:
            self.ups = self.ups + weight * unit(keypoints_m[J.NECK] - ankles_m)
        weight *= 0.05 + standing
        self._weight += weight
        self.soles_m = self.soles_m + (at_m - self.soles_m) * weight / self._weight
        self.error_m += (error_m - self.error_m) * weight / self._weight
        self.frames += 1

    def up(self, floor: Floor) -> Floats:
        return floor.up if floor.up_known else unit(self.ups + 0.1 * floor.up)


class FloorCheck:
    """Holds one room's floor against whoever stands in it, and replaces it if they disagree."""

    def __init__(self, room: Room, network: JointNetwork) -> None:
        self._room, self._network = room, network
        self._checks: deque[tuple[Floats, float, float]] = deque(maxlen=_CHECKS + 2)
        """Where the sole was, its error, and the probability of standing."""
        self._agreed, self._checked = False, 0
        self._due_s = -np.inf
        self._noise, self._tipped = 0.0, (room.floor, -_EVERY, room.floor)
        self._stance = _Stance()

    def step(
        self, segmented: SegmentedFrame, detection: Detection, fit: PoseFit, time_s: float, *, confirmed: bool
    ) -> bool:
        """Set the floor by one frame of a figure. Return whether earlier frames were given a wrong one.

        A figure that is not yet confirmed may be a person whom a wrong floor disguises, so it is checked too.
        """
        floor, self._noise = self._room.floor, segmented.noise
        if confirmed and not floor.guides:
            self._stance.learn(fit.keypoints_m, fit.error_m, detection, floor)
        if floor.plane is None:
            if confirmed and (self._stance.frames <= _GUIDING_FRAMES or self._stance.frames % _EVERY == 0):
                self._infer()
            return False
        if self._agreed or time_s < self._due_s:
            return False
        free = self._network.centred(
            segmented, floor.withheld(), detection.centre_m, 2, stature_m=detection.scaled_to_m
        )
        self._checked += 1
        self._due_s = time_s + (_CHECK_S if self._checked * _CHECK_S < _PATIENT_S else _PATIENT_CHECK_S)
        if not free.confident:
            return False
        if floor.seen:
            return self._check(free, time_s)
        self._stance.learn(free.keypoints_m, free.error_m, free, floor)
        self._infer()
        return False

    @property
    def floor(self) -> Floor:
        """The room's floor, tipped about the feet towards how people stand on it, as far as the sensor is noisy."""
        floor = self._room.floor
        if not floor.seen or self._noise < _NOISY / 2 or not self._stance.frames:
            return floor
        if self._tipped[0] is not floor or self._stance.frames - self._tipped[1] >= _EVERY:
            upright = np.linalg.norm(self._stance.ups)
            share = upright / (upright + 1) / (1 + (_NOISY / self._noise) ** 4)
            up = unit(floor.up + share * (unit(self._stance.ups + 1e-6 * floor.up) - floor.up))
            under_m = self._stance.soles_m - floor.up * floor.height_m(self._stance.soles_m)
            self._tipped = floor, self._stance.frames, Floor(up, float(-up @ under_m))
        return self._tipped[2]

    def _check(self, free: Detection, time_s: float) -> bool:
        floor = self._room.floor
        at_m, error_m = sole_m(free.keypoints_m, floor.up), float(free.error_m[_ANKLES].min())
        if free.probability_of("stand", "bend", "sit") < 0.8:
            return False
        # Legs that go through the floor are asked about again at once, since every frame until then is wrong.
        if floor.height_m(at_m) < -_WORKTOP_M and len(self._checks) < _CHECKS:
            self._due_s = time_s
        self._checks.append((at_m, error_m, free.probability_of("stand")))
        if len(self._checks) < _CHECKS:
            return False
        soles_m, errors_m, standing = map(np.array, zip(*self._checks, strict=True))
        heights_m, error_m = floor.height_m(soles_m), float(np.median(errors_m))
        slack_m, feet_seen = _SLACK_M + 0.7 * error_m, error_m < _SEEN_M and np.median(standing) > 0.8
        if feet_seen and abs(np.median(heights_m)) < slack_m:
            self._agreed = True
            self._room.stand_on(floor, at_m)
        elif feet_seen or np.sort(heights_m)[_CHECKS - 1] < -max(_WORKTOP_M, slack_m):
            guess = Floor(floor.up, floor.camera_height_m - float(np.median(heights_m)), seen=False)
            self._room.stand_on(self._room.floor_near(guess, slack_m, at_m) or guess, at_m)
            self._checks.clear()
            self._stance = _Stance()
            return True
        return False

    def _infer(self) -> None:
        """People stand upright, and on the floor."""
        stance, floor = self._stance, self._room.floor
        up, guides = stance.up(floor), stance.frames >= _GUIDING_FRAMES and stance.error_m > _HIDDEN_M
        floor = replace(floor, up=up, camera_height_m=float(-up @ stance.soles_m), guides=guides)
        # A floor that had too much beneath it to be believed is believed once feet stand on it.
        due, within_m = stance.frames >= 4 and stance.frames.bit_count() == 1, _SLACK_M + 0.5 * stance.error_m
        plane = self._room.floor_near(floor, min(within_m, _WORKTOP_M), stance.soles_m) if due else None
        self._room.stand_on(plane or floor, stance.soles_m if plane else None)
