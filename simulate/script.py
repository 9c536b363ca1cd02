"""Writing a movement step by step: walk there, take this stance, put the hands here.

The digital human makes the walks, the lifts and the low reaches. Stances that it would not choose are given by angles.
"""

from collections.abc import Sequence

import numpy as np

from ..body.contact import UP, clearance_m
from ..body.kinematics import slerp, to_rotmats, to_rotvecs
from ..body.model import ShapedBody
from ..body.stance import Arm, Leg, Stance, X, Y, turn, turned_whole
from ..core.arrays import Floats
from ..core.joints import Joint as J
from ..core.solids import NO_SOLIDS
from .human import posture as p
from .human.footsteps import smoothstep
from .human.keys import Key, at_ease
from .human.moves import RATE_HZ, Move, move
from .human.reading import read_poses, wrapped
from .movement import Movement, joints_of, pinned
from .poses import ANKLES, FEET, HANDS, HIPS, KNEES, WRISTS, Pose, settled

ON_FEET = FEET + ANKLES
STANDING = Stance(2, 3, legs=(Leg(4, 8, 0, 7), Leg(4, 8, 0, 7)))
_STAYS_M = 0.12
"""A foot, knee or hand that a new stance would shift by less than this stays where it is."""
_DOWN_M = 0.03
_ARMS = [J.LEFT_COLLAR, J.RIGHT_COLLAR, *range(J.LEFT_SHOULDER, len(J))]


def on_floor(x_m: float, z_m: float) -> Floats:
    """Return a (3,) world point on the floor."""
    return np.array([x_m, 0.0, z_m])


def facing(pose: Pose, heading_deg: float, shift_m: Floats) -> Pose:
    """Return a pose turned about the vertical through the origin, and then shifted."""
    rotmat = turn(Y, heading_deg)
    return Pose(turned_whole(pose.rotvecs, rotmat), rotmat @ pose.pelvis_m + shift_m)


class Actor:
    """Remembers the poses so far. Headings are degrees about +Y, from +Z towards +X."""

    def __init__(self, body: ShapedBody, pose: Pose, posture: str, heading_deg: float = 0.0) -> None:
        self.body, self.rest_joints_m = body, body.joints_m
        self.heading_deg = heading_deg
        self.posture = posture
        self._poses, self._postures = [pose], [posture]
        self._key: tuple[Pose, Key] | None = None
        """The last key that it went to, with its pose."""

    @staticmethod
    def standing(body: ShapedBody, spot_m: Floats, heading_deg: float) -> "Actor":
        pose = facing(settled(STANDING.rotvecs(), ON_FEET, body.joints_m), heading_deg, spot_m)
        shift_m = (spot_m - joints_of(pose, body.joints_m)[ANKLES, :].mean(0)) * (1, 0, 1)
        return Actor(body, facing(pose, 0, shift_m), "stand", heading_deg)

    @property
    def human(self) -> p.Human:
        return p.human_of(self.body)

    @property
    def key(self) -> Key:
        """The latest pose, in the digital human's terms."""
        if self._key and self._key[0] is self.pose:
            return self._key[1]
        postures, demands = read_poses(
            self.human, self.pose.rotvecs[None], self.pose.pelvis_m[None], np.radians([self.heading_deg])
        )
        return Key(self.human, postures[0], demands[0, ...], resting=False)

    @property
    def frame(self) -> int:
        """The latest."""
        return len(self._poses) - 1

    @property
    def pose(self) -> Pose:
        """The latest."""
        return self._poses[-1]

    def joints_m(self, frame: int = -1) -> Floats:
        return joints_of(self._poses[frame], self.rest_joints_m)

    def ahead(self, forward_m: float, height_m: float = 0.0, left_deg: float = 0.0) -> Floats:
        """Return the point at that distance from between the ankles, along the floor, and at that height."""
        between_m = self.joints_m()[ANKLES, :].mean(0) * (1, 0, 1)
        return np.asarray(between_m + turn(Y, self.heading_deg + left_deg) @ (0, height_m, forward_m))

    def movement(self) -> Movement:
        rotvecs, pelvis_m = ([getattr(pose, name) for pose in self._poses] for name in ("rotvecs", "pelvis_m"))
        return Movement(np.array(rotvecs), np.array(pelvis_m), np.array(self._postures))

    def walk(self, way_m: Sequence[Floats], heading_deg: float, *, backwards: bool = False) -> None:
        """Walk through floor points and stand at the last; someone who already stands there stays."""
        if np.linalg.norm(way_m[-1] - self.ahead(0)) > _STAYS_M or abs(heading_deg - self.heading_deg) > 1:
            there = at_ease(self.human, way_m[-1], float(np.radians(heading_deg)))
            self.go(there, via_m=np.array(way_m[:-1]).reshape(-1, 3), backwards=backwards)

    def go(
        self,
        key: Key,
        solids: Floats = NO_SOLIDS,
        *,
        carries: bool = False,
        via_m: Floats | None = None,
        backwards: bool = False,
    ) -> Move:
        """Go to a key, as ``move`` does. A walk through ``via_m`` is named standing; otherwise the joints tell."""
        moved = move(self.key, key, solids, carries=carries, via_m=via_m, backwards=backwards)
        poses = [*map(Pose, moved.acted.rotvecs, moved.acted.joints_m[:, J.PELVIS])]
        self._add(poses, "" if via_m is None else "stand")
        self.heading_deg += float(np.degrees(wrapped(key.posture[p.HEADING] - np.radians(self.heading_deg))))
        self.posture, self._key = "" if key.demand["firm"].any() else "stand", (poses[-1], key)
        return moved

    def keep(self, seconds: float) -> None:
        """Stay exactly as one is, as with the hands on something."""
        self._add([self.pose] * len(_shares(seconds)), self.posture)

    def take(self, stance: Stance, posture: str, seconds: float, touching: tuple[J, ...] = ON_FEET) -> None:
        """Move into a stance with these joints on the floor. The first of them does not move."""
        now_m = self.joints_m()
        pose = facing(settled(stance.rotvecs(), touching, self.rest_joints_m), self.heading_deg, np.zeros(3))
        joints_m = joints_of(pose, self.rest_joints_m)
        anchors = ANKLES if touching == ON_FEET else touching[:1]
        shift_m = (now_m - joints_m)[anchors, :].mean(0) * (1, 0, 1)
        stays = (np.linalg.norm(joints_m + shift_m - now_m, axis=1) < _STAYS_M) & (clearance_m(now_m) < _DOWN_M)
        targets_m = {joint: now_m[joint] if stays[joint] else joints_m[joint] + shift_m for joint in touching}
        self.move(pinned(facing(pose, 0, shift_m), self.rest_joints_m, targets_m), posture, seconds)

    def move(self, end: Pose, posture: str, seconds: float, between: str = "") -> None:
        """Move into a pose. What is on the floor at both ends stays there, or is lifted across.

        ``between`` names the frames that lead from another posture; left empty, their joints tell.
        """
        start, start_m, end_m = self._poses[-1], self.joints_m(), joints_of(end, self.rest_joints_m)
        down = np.maximum(clearance_m(start_m), clearance_m(end_m)) < _DOWN_M
        guided = [joint for joint in ON_FEET + KNEES + WRISTS if down[joint]]
        arcs_m = UP * np.minimum(0.15 * np.linalg.norm(end_m - start_m, axis=1), 0.06)[:, None]
        poses = []
        for share in smoothstep(_shares(seconds)):
            pose = Pose(
                slerp(start.rotvecs, end.rotvecs, share), start.pelvis_m + share * (end.pelvis_m - start.pelvis_m)
            )
            places_m = start_m + share * (end_m - start_m) + np.sin(np.pi * share) * arcs_m
            poses.append(pinned(pose, self.rest_joints_m, {joint: places_m[joint] for joint in guided}))
        self._add(poses, posture if posture == self.posture else between)
        self.posture = posture

    def hold(self, seconds: float) -> None:
        """Stay in the pose, breathing and glancing about as nobody can help doing."""
        still, shares = self._poses[-1], _shares(seconds)
        time_s = self.frame / RATE_HZ + shares * seconds
        sway = np.zeros((len(shares), *still.rotvecs.shape))
        sway[:, J.SPINE2], sway[:, J.NECK] = (
            size * np.sin(np.outer(time_s, rates))
            for size, rates in ((0.015, (1.7, 1.1, 0.7)), (0.06, (0.9, 1.4, 0.3)))
        )
        sway *= (min(seconds, 1.0) * np.sin(np.pi * shares) ** 2)[:, None, None]
        self._add([Pose(still.rotvecs + turns, still.pelvis_m) for turns in sway], self.posture)

    def reach(self, first: int, hands_m: Floats, shares: Floats) -> None:
        """Redo the frames from ``first`` on, with the hands some shares of the way to (frames, 2, 3) places."""
        for frame, (places_m, share) in enumerate(zip(hands_m, shares, strict=True), first):
            joints_m = self.joints_m(frame)
            joints_m[HANDS, :] += share * (places_m - joints_m[HANDS, :])
            targets_m = {joint: joints_m[joint] for joint in ON_FEET + KNEES + HANDS}
            self._poses[frame] = pinned(self._poses[frame], self.rest_joints_m, targets_m)

    def lean(self, first: int, lean_deg: Floats) -> None:
        """Redo the frames from ``first`` on, with the trunk tilted forward at the hips by (frames,) angles."""
        for frame, angle_deg in enumerate(lean_deg, first):
            pose, joints_m, tilt = self._poses[frame], self.joints_m(frame), turn(X, angle_deg)
            rotvecs = pose.rotvecs.copy()
            rotvecs[J.PELVIS] = to_rotvecs(to_rotmats(rotvecs[J.PELVIS]) @ tilt)
            rotvecs[HIPS, :] = to_rotvecs(tilt.T @ to_rotmats(rotvecs[HIPS, :]))
            shift_m = (joints_m - joints_of(Pose(rotvecs, pose.pelvis_m), self.rest_joints_m))[HIPS, :].mean(0)
            self._poses[frame] = Pose(rotvecs, pose.pelvis_m + shift_m)

    def pose_arms(self, first: int, arms: tuple[Arm, Arm], shares: Floats) -> None:
        """Redo the frames from ``first`` on, with the arms (frames,) shares of the way to these angles."""
        posed = Stance(arms=arms).rotvecs()
        for frame, share in enumerate(shares, first):
            pose = self._poses[frame]
            rotvecs = pose.rotvecs.copy()
            rotvecs[_ARMS] = slerp(pose.rotvecs, posed, share)[_ARMS]
            self._poses[frame] = Pose(rotvecs, pose.pelvis_m)

    def _add(self, poses: list[Pose], posture: str) -> None:
        self._poses += poses
        self._postures += [posture] * len(poses)


def _shares(seconds: float) -> Floats:
    return np.linspace(0, 1, max(round(seconds * RATE_HZ), 1) + 1)[1:]
