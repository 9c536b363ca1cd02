"""The pose that is drawn: the tracked one, bent to the angles that the assessor gives."""

from typing import TypeAlias

import numpy as np

from ..body.kinematics import forward_kinematics, to_rotmats, to_rotvecs
from ..core.arrays import Floats
from ..core.joints import JOINT_COUNT
from ..core.joints import Joint as J
from ..ergonomics.angles import ANKLES, ELBOWS, FEET, HIPS, KNEES, SHOULDERS, Angles, measure
from ..ergonomics.assessment import Assessment
from ..ergonomics.task.items import ANGLES
from .result import Result

Pose: TypeAlias = tuple[Floats, Floats]
"""(24, 3) rotation vectors, and the (24, 3) joints that they give."""

_BALLS = [J.PELVIS, *HIPS, *ANKLES, J.SPINE1, J.SPINE2, J.SPINE3, J.NECK, J.HEAD, *SHOULDERS]
_FREE = [(joint, axis) for joint in _BALLS for axis in range(3)]
_FREE += [*((joint, 0) for joint in KNEES), *((joint, 1) for joint in ELBOWS)]
"""The joints that may turn, each with an axis. The knees and the elbows are hinges, and come last."""
_FLEXES = np.array([1, 1, -1, 1])
"""The way that each of those four hinges bends."""
_KEPT = [item for item in ANGLES if item.startswith(("trunk", "neck")) or "knee" in item]
"""These stay as measured unless they are given. The arms simply follow the trunk."""
_PLANTED = ANKLES + FEET
_DEG_PER_M, _STIFFNESS_DEG, _STEPS, _LONGEST_STEP = 300.0, 6.0, 10, 0.4
"""Chosen, so that any given angle is met within a degree or two, and the feet stay within a centimetre."""


def drawn_pose(result: Result, frame: int) -> Pose:
    """Return the pose to draw at a frame. Only an override of an angle makes it differ from the motion's."""
    rotvecs, joints_m = np.array(result.motion.rotvecs[frame]), np.array(result.motion.joints_m[frame])
    work = result.assessment
    if not (work.overridden[frame] and np.isfinite(joints_m).all()):
        return rotvecs, joints_m
    time_s = work.time_s[frame]
    given = {row.item for row in work.task.of_kind("override") if row.start_s - 1e-6 <= time_s < row.end_s - 1e-6}
    if not given & ANGLES.keys():
        return rotvecs, joints_m
    return _bent(work, frame, rotvecs, joints_m, [item for item in ANGLES if item in given or item in _KEPT])


def _bent(work: Assessment, frame: int, rotvecs: Floats, joints_m: Floats, items: list[str]) -> Pose:
    """Damped Gauss-Newton on the angles that the scores use, with the feet planted."""
    rest_m, rotmats, (joints, axes) = work.body.joints_m, to_rotmats(rotvecs), np.transpose(_FREE)

    def angles_deg(angles: Angles, frames: slice = slice(None)) -> Floats:
        named = (ANGLES[item] for item in items)
        return np.array([np.atleast_2d(getattr(angles, name))[side or 0, frames] for name, side in named])

    def posed(changes: Floats) -> Pose:
        turns = np.zeros((len(changes), JOINT_COUNT, 3))
        turns[:, joints, axes] = changes[:, :-3]
        turned = to_rotvecs(rotmats @ to_rotmats(turns))
        return turned, forward_kinematics(turned, rest_m, joints_m[J.PELVIS] + changes[:, -3:])[1]

    def misses(changes: Floats) -> Floats:
        pose = posed(changes)
        slid_m = (pose[1][:, _PLANTED] - joints_m[_PLANTED]).reshape(len(changes), -1)
        return np.hstack([angles_deg(measure(*pose, rest_m)[0]).T - wanted_deg, _DEG_PER_M * slid_m])

    wanted_deg = angles_deg(work.angles, slice(frame, frame + 1))[:, 0]
    change, nudges = np.zeros(len(_FREE) + 3), 1e-2 * np.eye(len(_FREE) + 4)[:, 1:]
    change[-7:-3] = 0.05 * _FLEXES  # A straight hinge has no slope that tells which way it bends.
    for _ in range(_STEPS):
        miss, *nudged = misses(change + nudges)
        slopes = (np.array(nudged) - miss) / 1e-2
        step = np.linalg.solve(slopes @ slopes.T + _STIFFNESS_DEG**2 * np.eye(len(change)), -slopes @ miss)
        change += step * min(1, _LONGEST_STEP / (np.abs(step).max() + 1e-9))
        if np.abs(step).max() < 2e-3:
            break
    turned, bent_m = posed(change[None])
    return turned[0].astype(np.float32), bent_m[0].astype(np.float32)
