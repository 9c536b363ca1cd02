"""One frame's pose for another body or another target: feet planted, in balance, and clear of the scene."""

import math
from dataclasses import dataclass

import numpy as np

from ..body.aiming import unit
from ..body.contact import UP, floor_rows
from ..body.ik import ONE_SIDED, plane_rows, point_rows, solve_rows
from ..body.kinematics import forward_kinematics, heading, slerp, to_rotmats, to_rotvecs
from ..body.stance import Leg, Stance, turned_whole
from ..core.arrays import Bools, Floats
from ..core.joints import JOINT_COUNT
from ..core.joints import Joint as J
from ..core.things import Things
from ..ergonomics.angles import ANKLES, ELBOWS, FEET, HANDS, HIPS, KNEES, SHOULDERS, WRISTS, facing, mass_centre_m
from ..ergonomics.clearance import COLLIDES_M, avoiding_rows, clearance_m

OUT_OF_REACH_M = 0.05
LEVEL = np.array([1.0, 0.0, 1.0])
_SWAY_M = 0.02
_SOLE_M = 0.06
"""The sole reaches this far beyond the ankle and the ball of the foot."""
_SPINE = [J.SPINE1, J.SPINE2, J.SPINE3]
_CARRIAGE = [J.PELVIS, *HIPS, *KNEES, *ANKLES, *_SPINE, J.NECK, J.HEAD]
_STIFFNESS = np.full((JOINT_COUNT, 1), 150.0)
_STIFFNESS[HIPS + KNEES + ANKLES + SHOULDERS], _STIFFNESS[ELBOWS], _STIFFNESS[WRISTS] = 25.0, 20.0, 400.0
_STOOP = Stance(100, 40, legs=(Leg(25, 25),) * 2).rotvecs()
_SQUAT = Stance(50, 25, legs=(Leg(100, 135, 8),) * 2).rotvecs()
_DEPTHS = np.linspace(0, 1, 6)
_ARM_SHARE = 0.95
"""Of its length is what an arm hangs to, when it is to take something."""
_CORRECTIONS = 3
_HIPS_SHARE = 0.7
"""When the hips go back, the centre of mass goes back by this share of the distance."""


@dataclass(frozen=True, eq=False)
class Aim:
    """What one frame's hands are to do, beside what they did."""

    grip: Floats
    """(2,) from 0 for a free hand, to 1 for one on its target."""
    rise_m: float = 0.0
    closer_m: float = 0.0
    yaw: float = 0.0
    """About the feet."""
    rests_on: tuple[J, ...] = ()
    """The hips or the knees; nothing for someone on their feet."""
    load_kg: float = 0.0
    squat: float = 0.5
    """How the worker goes down: from 0 by stooping, to 1 by squatting."""


@dataclass(frozen=True, eq=False)
class Posed:
    rotvecs: Floats
    joints_m: Floats
    short: Bools
    """(2,) whether each hand stays short of its target, or gets there only through a thing."""


def posed(
    rotvecs: Floats, joints_m: Floats, was_m: Floats, rest_m: Floats, mass_kg: float, aim: Aim, things: Things = ()
) -> Posed:
    """Return a pose of the body whose joints rest at ``was_m`` as the one at ``rest_m`` takes it, for an aim."""
    grip, rests_on = aim.grip, [*aim.rests_on]
    things = things if grip.any() else ()
    on_feet = grip.any() and not rests_on
    moved = grip.any() and (aim.rise_m or aim.closer_m or aim.yaw)
    if was_m is rest_m and not moved and not len(avoiding_rows(things, joints_m, rest_m)):
        return Posed(rotvecs, joints_m, np.zeros(2, np.bool_))
    targets_m, weights = joints_m.astype(np.float64), np.zeros(JOINT_COUNT)
    targets_m[HANDS] = _moved_m(joints_m, aim)
    targets_m[ANKLES + FEET, 1] += rest_m[ANKLES + FEET, 1] - was_m[ANKLES + FEET, 1]
    preferred = _untwisted(rotvecs, aim.yaw * grip.max())
    if on_feet:
        preferred = _straightened(preferred, joints_m, was_m, aim.rise_m * grip.max())
        preferred = _lowered(preferred, rest_m, targets_m, aim)
    free_m, support = forward_kinematics(preferred, rest_m, np.zeros(3))[1], rests_on or ANKLES
    free_m += targets_m[support].mean(0) - free_m[support].mean(0)
    # Another foot is another length: it keeps its ankle's place and its direction.
    foot_m = np.linalg.norm(rest_m[FEET[0]] - rest_m[ANKLES[0]])
    targets_m[FEET] = targets_m[ANKLES] + foot_m * unit(joints_m[FEET] - joints_m[ANKLES])
    weights[ANKLES + FEET] = 1e4 if rests_on else 1e6
    weights[rests_on] = 1e6
    targets_m[HANDS] = free_m[HANDS] + grip[:, None] * (targets_m[HANDS] - free_m[HANDS])
    weights[HANDS] = 2e4 * grip
    targets_m[[J.PELVIS, J.NECK]], weights[[J.PELVIS, J.NECK]] = free_m[[J.PELVIS, J.NECK]], (200, 50)
    held = np.flatnonzero(weights)
    rows = np.concatenate([point_rows(held, np.zeros((len(held), 3)), targets_m[held], weights[held]), floor_rows()])
    if on_feet:  # Near work bends the elbows: the body does not back away from it.
        trunk, ahead = np.array([J.NECK]), facing(*free_m[HIPS])
        furthest_back_m = min(free_m[J.NECK] @ ahead, targets_m[ANKLES].mean(0) @ ahead) * ahead
        rows = np.concatenate([rows, plane_rows(trunk, 0.0, ahead, furthest_back_m, 2e4, ONE_SIDED)])
    # Someone who was past their feet as recorded was walking, or leaning on something.
    load_share = aim.load_kg / (aim.load_kg + mass_kg)
    leeway_m = np.linalg.norm(_overhang_m(joints_m, load_share)) if on_feet else math.inf
    pose, solved_m = _solved(rest_m, preferred, free_m, rows, things, load_share, float(leeway_m))
    blocked = any(clearance_m(thing, solved_m, 0.0) < -2 * COLLIDES_M for thing in things)
    return Posed(
        pose, solved_m, (np.linalg.norm(solved_m[HANDS] - targets_m[HANDS], axis=1) > OUT_OF_REACH_M) | blocked
    )


def _moved_m(joints_m: Floats, aim: Aim) -> Floats:
    feet_m = joints_m[ANKLES].mean(0) * LEVEL
    hands_m = (joints_m[HANDS] - feet_m) @ to_rotmats(UP * aim.yaw).T
    hands_m += feet_m + UP * aim.rise_m - aim.closer_m * unit(hands_m.mean(0) * LEVEL)
    hands_m[:, 1] = np.maximum(hands_m[:, 1], 0.03)
    return np.asarray(hands_m)


def _overhang_m(joints_m: Floats, load_share: float) -> Floats:
    """Return the (3,) level step by which the centre of mass of body and load lies outside the feet."""
    centre_m = (1 - load_share) * mass_centre_m(joints_m) + load_share * joints_m[HANDS].mean(0)
    ahead = facing(*joints_m[HIPS])
    axes = np.array([ahead, (ahead[2], 0, -ahead[0])])
    soles_m, centre_m = joints_m[ANKLES + FEET] @ axes.T, axes @ centre_m
    return np.asarray((centre_m - centre_m.clip(soles_m.min(0) - _SOLE_M, soles_m.max(0) + _SOLE_M)) @ axes)


def _solved(
    rest_m: Floats, preferred: Floats, free_m: Floats, rows: Floats, things: Things, load_share: float, leeway_m: float
) -> tuple[Floats, Floats]:
    """Return the pose nearest to the preferred one, whose joints are ``free_m``, and its own joints."""

    def solve(rows: Floats, start: Floats, pelvis_m: Floats) -> tuple[Floats, Floats]:
        pose, pelvis_m = solve_rows(rest_m, start, pelvis_m, rows, preferred=preferred, stiffness=_STIFFNESS, steps=12)
        return pose, forward_kinematics(pose, rest_m, pelvis_m)[1]

    (pose, solved_m), ahead = solve(rows, preferred, free_m[J.PELVIS]), facing(*free_m[HIPS])
    shift_m, trunk = (solved_m - free_m) @ ahead, np.array([J.PELVIS, J.NECK])
    if shift_m[J.NECK] - shift_m[J.PELVIS] < -_SWAY_M:
        # A target that comes nearer tips the trunk back more cheaply than it bends the elbows, but nobody works so.
        upright = plane_rows(trunk, 0.0, ahead, free_m[trunk] + shift_m[trunk].mean() * ahead, 1e4, np.inf)
        pose, solved_m = solve(rows := np.concatenate([rows, upright]), pose, solved_m[J.PELVIS])
    for _ in range(_CORRECTIONS):
        more, overhang_m = avoiding_rows(things, solved_m, rest_m), _overhang_m(solved_m, load_share)
        if (too_far_m := np.linalg.norm(overhang_m) - leeway_m) > _SWAY_M:
            back = -unit(overhang_m)
            hips = trunk[:1] if back @ ahead < -0.5 else trunk  # Only a bow is balanced by the hips alone.
            clear_m = solved_m[hips] + too_far_m / _HIPS_SHARE * back
            more = np.concatenate([more, plane_rows(hips, 0.0, back, clear_m, 2e5, ONE_SIDED)])
        if not len(more):
            break
        pose, solved_m = solve(rows := np.concatenate([rows, more]), pose, solved_m[J.PELVIS])
    return pose, solved_m


def _untwisted(rotvecs: Floats, yaw: float) -> Floats:
    """Turn the shoulders by a yaw: first by undoing the spine's twist, and then with the hips."""
    if not yaw:
        return rotvecs
    pose, twist = rotvecs.copy(), float(rotvecs[_SPINE, 1].sum())
    undone = min(-yaw / twist, 1) if yaw * twist < 0 else 0.0
    pose[_SPINE, 1] *= 1 - undone
    return turned_whole(pose, to_rotmats(UP * (yaw + undone * twist)))


def _towards(rotvecs: Floats, carriage: Floats, share: float, rest_m: Floats) -> Floats:
    """Return a pose part of the way to the trunk and legs of one that faces +Z. The arms keep their direction."""
    goal = rotvecs.copy()
    goal[_CARRIAGE] = turned_whole(carriage, to_rotmats(UP * heading(rotvecs)))[_CARRIAGE]
    pose, collars = slerp(rotvecs, goal, share), [J.LEFT_COLLAR, J.RIGHT_COLLAR]
    before, after = forward_kinematics(np.stack([rotvecs, pose]), rest_m, np.zeros((2, 3)))[0]
    pose[SHOULDERS] = to_rotvecs(after[collars].swapaxes(1, 2) @ before[collars] @ to_rotmats(rotvecs[SHOULDERS]))
    return pose


def _straightened(rotvecs: Floats, joints_m: Floats, rest_m: Floats, rise_m: float) -> Floats:
    """A person who stooped for low work stands up as it rises; the nearest pose would only bend the elbows."""
    stooped_m = rest_m[J.NECK, 1] - joints_m[J.NECK, 1]
    if rise_m <= 0 or stooped_m < 0.03:
        return rotvecs
    # Height is lost with the square of the angles.
    return _towards(rotvecs, np.zeros((JOINT_COUNT, 3)), 1 - math.sqrt(max(1 - rise_m / stooped_m, 0)), rest_m)


def _lowered(rotvecs: Floats, rest_m: Floats, targets_m: Floats, aim: Aim) -> Floats:
    """Go down for work that is lowered, in the worker's own way, until the arms get to it."""
    if aim.rise_m >= 0:
        return rotvecs
    deepest = slerp(_STOOP, _SQUAT, aim.squat)
    poses = slerp(rotvecs[None], _towards(rotvecs, deepest, 1.0, rest_m)[None], _DEPTHS[:, None])
    joints_m = forward_kinematics(poses, rest_m, np.zeros((len(poses), 3)))[1]
    shoulders_m = joints_m[:, SHOULDERS] + (targets_m[ANKLES] - joints_m[:, ANKLES]).mean(1, keepdims=True)
    arm_m = _ARM_SHARE * np.linalg.norm(rest_m[HANDS[0]] - rest_m[SHOULDERS[0]])
    apart_m = np.linalg.norm(shoulders_m - targets_m[HANDS], axis=2) @ aim.grip / aim.grip.sum()
    depth = np.interp(-arm_m, -np.minimum.accumulate(apart_m[: apart_m.argmin() + 1]), _DEPTHS[: apart_m.argmin() + 1])
    return _towards(rotvecs, deepest, float(depth * aim.grip.max()), rest_m)
