"""Checking the floor against the body: feet do not stand under it, and do not float over it.

The widest level plane may be a bench, a bed, or a glossy floor that reads too far. The network believes any floor that
it is given, so the check runs the network with the floor withheld. With no floor in view, it is where the feet are.
A floor that slopes against both the walls and people who stand straight is a ramp.
"""

import math
from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from ...body.aiming import unit
from ...core.arrays import Floats
from ...core.joints import Joint as J
from ..fitting.pose_fit import PoseFit
from ..keypoints import PARTS
from ..network.detection import DETECTION, Detection
from ..network.joint_network import JointNetwork
from ..scene.floor import Floor
from ..scene.frame import SegmentedFrame
from ..scene.ground import sole_m
from ..scene.room import Room
from .steepness_check import stands_out_of


@dataclass(frozen=True)
class FloorCheckParameters:
    checks: int = 3
    """It takes this many checks to accept or refuse a floor. Chosen."""
    kept_checks: int = 5
    """The decision rests on at most this many of the last checks. Chosen."""
    check_s: float = 0.2
    """At first, checks are this far apart. Chosen."""
    eager_s: float = 5.0
    """After this much checking with no decision, checks become rarer. Chosen."""
    later_check_s: float = 2.0
    """Later checks are this far apart. Chosen."""
    most_runs: int = 2
    """The network runs at most this many times for one check. Chosen."""
    on_feet_probability: float = 0.8
    """A check counts only if the person is this likely to have their feet on the floor. Chosen."""
    seen_error_m: float = 0.13
    """Feet with a larger error are a guess. Chosen."""
    slack_m: float = 0.09
    """Feet agree with a floor to within this, plus ``error_share`` of their error. Chosen."""
    error_share: float = 0.7
    """This share of the feet's error adds to ``slack_m``. Chosen."""
    worktop_m: float = 0.3
    """A plane more than this above even guessed feet is a worktop. Chosen."""
    precise_error_m: float = 0.04
    """A frame whose ankles have this error has full weight in the stance. Chosen."""
    standing_probability: float = 0.7
    """Above this, a frame counts as standing. Chosen."""
    not_standing_weight: float = 0.05
    """The weight in the stance of a frame that is surely not standing. Chosen."""
    straight_cosine: float = 0.96
    """Someone stands straight, and so shows which way is up, if legs and trunk agree this well. Chosen."""
    assumed_up_weight: float = 0.1
    """The assumed direction of up counts as this many frames of standing straight. Chosen."""
    shanks_seen_m2: float = 0.01
    """The legs are hidden if less than this of the shanks shows. Chosen."""
    lowest_head_m: float = 1.42
    """With hidden legs, a standing person's head joint is at least this high. Derived from a stature of 1.58 m."""
    guiding_frames: int = 6
    """After this many frames, an inferred floor may guide the network. Chosen."""
    guiding_error_m: float = 0.12
    """An inferred floor guides the network only if the feet err by more than this, and so are hidden. Chosen."""
    update_frames: int = 8
    """A floor that depends on the stance is updated once in this many frames. Chosen."""
    settled_s: float = 0.2
    """Once the floor is accepted and ``askew_weight`` is reached, the stance learns only this often. Chosen."""
    presence_slack: float = 2.0
    """A plane that faces the camera is no floor if the presence falls by more than this over it. Chosen."""
    lowest_reading_m: float = 0.7
    """Someone who stands on that plane has a reading nearer to it than this. Chosen: the knees may be hidden."""
    plumb_weight: float = 4.0
    """The walls are compared with the floor once this many clear frames of standing straight were seen. Chosen."""
    askew_weight: float = 20.0
    """A slope is remarked on only after this many such frames. Chosen."""
    askew_deg: float = 8.0
    """And only if people stand further than this from square to the floor. Chosen."""
    unsure_tilt_noise_per_m: float = 0.0038
    """At this noise a plane's tilt is as unsure as a standing person's. Chosen: a real RealSense's was 7° off."""
    least_tilt_noise_per_m: float = 0.0019
    """With less noise than this, the floor is never tilted towards how people stand. Chosen."""
    tilt_power: int = 4
    """How steeply the tilt passes from the plane to the people as the noise grows. Chosen."""


FLOOR_CHECK = FloorCheckParameters()
_ANKLES = [J.LEFT_ANKLE, J.RIGHT_ANKLE]
_SHANKS = PARTS[[J.LEFT_KNEE, J.RIGHT_KNEE]]


class _Stance:
    """Where and which way up people have stood. Each frame counts by how well it showed that."""

    def __init__(self) -> None:
        self.up_sum: Floats = np.zeros(3)
        """The weighted sum of the body's axis, over frames of standing straight."""
        self.sole_m: Floats = np.zeros(3)
        """The mean lowest point."""
        self.error_m = 1.0
        """The mean error of the ankles."""
        self.frames, self._weight = 0, 0.0

    def learn(self, keypoints_m: Floats, errors_m: Floats, detection: Detection, floor: Floor) -> None:
        p, up = FLOOR_CHECK, self.up(floor)
        standing, error_m = (
            detection.probability_of("stand"),
            float(errors_m[J.LEFT_ANKLE] + errors_m[J.RIGHT_ANKLE]) / 2,
        )
        at_m = sole_m(keypoints_m, up)
        stands = standing > p.standing_probability
        if stands and detection.parts.take(_SHANKS, 1).sum() * detection.cell_m2 < p.shanks_seen_m2:
            # The length of hidden legs is guessed from the trunk. That is too weak a reason to call anyone very short.
            at_m = at_m - up * max(p.lowest_head_m - (keypoints_m[J.HEAD] - at_m) @ up, 0)
            error_m = max(error_m, p.seen_error_m)
        weight = min(p.precise_error_m / error_m, 1.0) ** 2
        if stands:
            ankles_m = (keypoints_m[J.LEFT_ANKLE] + keypoints_m[J.RIGHT_ANKLE]) / 2
            legs_m, trunk_m = keypoints_m[J.PELVIS] - ankles_m, keypoints_m[J.NECK] - keypoints_m[J.PELVIS]
            if legs_m @ trunk_m > p.straight_cosine * math.hypot(*legs_m.tolist()) * math.hypot(*trunk_m.tolist()):
                axis_m = legs_m + trunk_m
                self.up_sum = self.up_sum + weight / math.hypot(*axis_m.tolist()) * axis_m
        weight *= p.not_standing_weight + standing
        self._weight += weight
        self.sole_m = self.sole_m + (at_m - self.sole_m) * (weight / self._weight)
        self.error_m += (error_m - self.error_m) * weight / self._weight
        self.frames += 1

    def up(self, floor: Floor) -> Floats:
        return floor.up if floor.up_known else unit(self.up_sum + FLOOR_CHECK.assumed_up_weight * floor.up)


class FloorCheck:
    """Compares a room's floor with the feet of whoever stands in it, and replaces the floor if they disagree.

    Args:
        room: Whose floor is checked and set.
        network: Is run with the floor withheld.
    """

    def __init__(self, room: Room, network: JointNetwork) -> None:
        self._room, self._network = room, network
        self._checks: deque[tuple[Floats, float, float]] = deque(maxlen=FLOOR_CHECK.kept_checks)
        """Where the sole was, its error, and the probability of standing."""
        self._accepted, self._plumbed, self._attempts, self._due_s = False, False, 0, -np.inf
        self._beneath_votes = 0
        self._stance, self._noise, self._stance_due_s = _Stance(), 0.0, -np.inf
        self._tilted, self._tilted_from, self._tilted_at_frame = room.floor, room.floor, -FLOOR_CHECK.update_frames

    def step(
        self, segmented: SegmentedFrame, detection: Detection, fit: PoseFit, time_s: float, *, confirmed: bool
    ) -> bool:
        """Take in one frame of one track. Return whether the floor was wrong, and has been replaced.

        Args:
            segmented: The frame.
            detection: Of the track.
            fit: Of the body to that detection.
            time_s: Of the frame.
            confirmed: Whether the track is. A tentative one is checked too, as a wrong floor can disguise a person.
        """
        p, stance = FLOOR_CHECK, self._stance
        floor, self._noise = self._room.floor, segmented.noise
        if confirmed and not floor.guides_network and time_s >= self._stance_due_s:
            stance.learn(fit.keypoints_m, fit.error_m, detection, floor)
            if self._accepted and stance.up_sum @ stance.up_sum > p.askew_weight**2:
                self._stance_due_s = time_s + p.settled_s
        if floor.plane is None:
            if confirmed and (stance.frames <= p.guiding_frames or stance.frames % p.update_frames == 0):
                self._infer()
                return self._find_beneath(segmented, detection)
            return False
        if self._accepted and not self._plumbed and np.linalg.norm(stance.up_sum) > p.plumb_weight:
            return self._plumb()
        if self._accepted or time_s < self._due_s:
            return False
        unguided = self._network.detect_centred(
            segmented, floor.withheld(), detection.centre_m, p.most_runs, stature_m=detection.view_stature_m
        )
        self._attempts += 1
        self._due_s = time_s + (p.check_s if self._attempts * p.check_s < p.eager_s else p.later_check_s)
        if not unguided.confident:
            return False
        if floor.seen:
            return self._check(unguided)
        stance.learn(unguided.keypoints_m, unguided.error_m, unguided, floor)
        self._infer()
        return False

    @property
    def askew_deg(self) -> float:
        """How far people stand from square to a floor that may slope unnoticed; zero if there is no such sign."""
        up_sum, floor = self._stance.up_sum, self._tilted if self._tilted_from is self._room.floor else self._room.floor
        if (
            self._room.gravity is not None
            or not floor.seen
            or (weight := np.linalg.norm(up_sum)) < FLOOR_CHECK.askew_weight
        ):
            return 0.0
        askew_deg = float(np.degrees(np.arccos(min(float(up_sum @ floor.up / weight), 1.0))))
        return askew_deg * (askew_deg > FLOOR_CHECK.askew_deg)

    def best_floor(self) -> Floor:
        """Return the room's floor. With a noisy sensor it is tilted, about the feet, towards how people stand on it."""
        p, floor, stance = FLOOR_CHECK, self._room.floor, self._stance
        if not floor.seen or self._noise < p.least_tilt_noise_per_m or not stance.frames:
            return floor
        if self._tilted_from is not floor or stance.frames - self._tilted_at_frame >= p.update_frames:
            weight = np.linalg.norm(stance.up_sum)
            share = weight / (weight + 1) / (1 + (p.unsure_tilt_noise_per_m / self._noise) ** p.tilt_power)
            up = unit(floor.up + share * (unit(stance.up_sum + 1e-6 * floor.up) - floor.up))
            under_m = stance.sole_m - floor.up * floor.height_m(stance.sole_m)
            self._tilted, self._tilted_from, self._tilted_at_frame = (
                Floor(up, float(-up @ under_m)),
                floor,
                stance.frames,
            )
        return self._tilted

    def _check(self, unguided: Detection) -> bool:
        """Count one check of a seen floor. Return whether the floor has been replaced."""
        p, floor = FLOOR_CHECK, self._room.floor
        at_m, error_m = sole_m(unguided.keypoints_m, floor.up), float(unguided.error_m[_ANKLES].min())
        if unguided.probability_of("stand", "bend", "sit") < p.on_feet_probability:
            return False
        self._checks.append((at_m, error_m, unguided.probability_of("stand")))
        if len(self._checks) < p.checks:
            return False
        soles_m, errors_m, standing = map(np.array, zip(*self._checks, strict=True))
        heights_m, error_m = floor.height_m(soles_m), float(np.median(errors_m))
        slack_m = p.slack_m + p.error_share * error_m
        feet_seen = error_m < p.seen_error_m and np.median(standing) > p.on_feet_probability
        if feet_seen and abs(np.median(heights_m)) < slack_m:
            self._accepted = True
            self._room.set_floor(floor, at_m)
        elif feet_seen or np.sort(heights_m)[p.checks - 1] < -max(p.worktop_m, slack_m):
            guess = Floor(floor.up, floor.camera_height_m - float(np.median(heights_m)), seen=False)
            self._room.set_floor(self._room.floor_near(guess, slack_m, at_m) or guess, at_m)
            self._checks.clear()
            self._stance = _Stance()
            return True
        return False

    def _plumb(self) -> bool:
        """Take up from the walls, if people stand more as they do than square to the floor. Return whether it was."""
        self._plumbed, room, stance = True, self._room, self._stance
        if (up := room.plumb()) is None or stance.up_sum @ up < stance.up_sum @ room.floor.up:
            return False
        room.set_up(up, stance.sole_m)
        return True

    def _find_beneath(self, segmented: SegmentedFrame, detection: Detection) -> bool:
        """Under a ceiling camera the floor passes for a wall, until someone stands on it. Return whether one has."""
        p, room = FLOOR_CHECK, self._room
        if room.floor.up_known or not (facing := room.facing_plane) or not stands_out_of(facing, segmented, detection):
            return False
        guided = self._network.detect(segmented, facing, detection.centre_m)
        on_feet = guided.probability_of("stand", "bend") > p.on_feet_probability
        lowest_m = facing.height_m(segmented.points_m(detection.pixels)).min()
        clear = guided.presence > max(detection.presence - p.presence_slack, DETECTION.confident_log_odds)
        self._beneath_votes += on_feet and clear and lowest_m < p.lowest_reading_m
        return self._beneath_votes >= p.checks and self.take_facing_plane(guided)

    def take_facing_plane(self, standing: Detection) -> bool:
        """Make the plane that faces the camera the floor of someone ``standing``. Return False if up is known."""
        if (room := self._room).floor.up_known or not (facing := room.facing_plane):
            return False
        room.set_floor(facing, sole_m(standing.keypoints_m, facing.up))
        room.keep_mounting(facing.up)
        self._stance = _Stance()
        return True

    def _infer(self) -> None:
        """Set the floor from the stance: people stand upright, and on the floor."""
        p, stance, floor = FLOOR_CHECK, self._stance, self._room.floor
        up, guides = stance.up(floor), stance.frames >= p.guiding_frames and stance.error_m > p.guiding_error_m
        floor = replace(floor, up=up, camera_height_m=float(-up @ stance.sole_m), guides_network=guides)
        self._room.set_floor(floor, None)
