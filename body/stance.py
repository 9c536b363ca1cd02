"""Poses from anatomical angles, the way that a person would describe them."""

from dataclasses import dataclass, field

import numpy as np

from ..core.arrays import Floats
from ..core.joints import JOINT_COUNT, MIRRORED
from ..core.joints import Joint as J
from .aiming import swing
from .kinematics import to_rotmats, to_rotvecs
from .limits import MIRROR_SIGNS, within_limits

X, Y, Z = np.eye(3)


@dataclass(frozen=True)
class Leg:
    """Degrees."""

    thigh: float = 0.0
    """Forward of straight down; against gravity, not the pelvis."""
    knee: float = 3.0
    spread: float = 2.0
    turn_out: float = 5.0
    ankle: float | None = None
    """Toes pointed; None keeps the sole level."""


@dataclass(frozen=True)
class Arm:
    """Degrees, against the chest."""

    raised: float = 8.0
    towards: float = 80.0
    """Where it is raised to: 0 forward, 90 to the side, 180 back."""
    elbow: float = 15.0
    turn_in: float = 15.0
    wrist: float = 0.0


@dataclass(frozen=True)
class Stance:
    """Degrees. The person faces +Z; positive side bends and twists go to their right and left."""

    trunk: float = 0.0
    """Forward lean of pelvis and spine together."""
    spine: float = 0.0
    """The part of that lean that the spine gives."""
    side_bend: float = 0.0
    twist: float = 0.0
    neck: tuple[float, float, float] = (5.0, 0.0, 0.0)
    """Flexion, twist and side bend."""
    legs: tuple[Leg, Leg] = field(default=(Leg(), Leg()))
    arms: tuple[Arm, Arm] = field(default=(Arm(), Arm()))

    def rotvecs(self) -> Floats:
        """Return the (24, 3) pose."""
        pose = np.zeros((JOINT_COUNT, 3))
        tilt = self.trunk - 0.6 * self.spine  # A curved spine moves the neck less than a tilted one.
        pose[J.PELVIS, 0] = np.radians(tilt)
        bend = np.radians([self.spine, self.twist, self.side_bend])
        pose[[J.SPINE1, J.SPINE2, J.SPINE3]] = np.outer([0.4, 0.35, 0.25], bend)
        pose[[J.NECK, J.HEAD]] = np.outer([0.55, 0.45], np.radians(self.neck))
        for side in (0, 1):
            for joint, rotvec in (_left_leg(self.legs[side], tilt) | _left_arm(self.arms[side])).items():
                pose[MIRRORED[joint] if side else joint] = rotvec * MIRROR_SIGNS if side else rotvec
        return within_limits(pose)


def turn(axis: Floats, degrees: float) -> Floats:
    """Return the (3, 3) rotation about a unit axis."""
    return to_rotmats(axis * np.radians(degrees))


def turned_whole(rotvecs: Floats, rotmat: Floats) -> Floats:
    """Return (..., 24, 3) poses with the whole body turned by a (3, 3) rotation."""
    turned = rotvecs.copy()
    turned[..., J.PELVIS, :] = to_rotvecs(rotmat @ to_rotmats(rotvecs[..., J.PELVIS, :]))
    return turned


def _left_leg(leg: Leg, pelvis_tilt: float) -> dict[J, Floats]:
    hip = turn(X, -leg.thigh - pelvis_tilt) @ turn(Z, leg.spread) @ turn(Y, leg.turn_out)
    ankle = leg.thigh - leg.knee if leg.ankle is None else leg.ankle
    return {J.LEFT_HIP: to_rotvecs(hip), J.LEFT_KNEE: X * np.radians(leg.knee), J.LEFT_ANKLE: X * np.radians(ankle)}


def _left_arm(arm: Arm) -> dict[J, Floats]:
    raised, towards = np.radians([arm.raised, arm.towards])
    direction = np.array([np.sin(raised) * np.sin(towards), -np.cos(raised), np.sin(raised) * np.cos(towards)])
    upper = swing(-Y, direction) @ turn(Z, -90) @ turn(X, arm.turn_in)
    # The shoulder girdle rises with the arm, and follows it forward.
    collar = np.radians([0.0, -10 * direction[2], max(arm.raised - 60, 0) * 0.22 - 4])
    return {
        J.LEFT_COLLAR: collar,
        J.LEFT_SHOULDER: to_rotvecs(to_rotmats(collar).T @ upper),
        J.LEFT_ELBOW: -Y * np.radians(arm.elbow),
        J.LEFT_WRIST: Z * np.radians(arm.wrist),
    }
