"""From a posture to every joint. Legs and arms are solved in closed form, so a planted foot cannot slide."""

import math
from typing import Any

from ...core.arrays import Floats
from ...core.jit import lean_kernel
from ...core.joints import PARENTS
from ...core.joints import Joint as J
from . import posture as p
from .vectors import (
    WORLD,
    Axes,
    Vector,
    X,
    Y,
    along,
    basis,
    cross,
    dot,
    length,
    minus,
    plus,
    put,
    row,
    spun,
    turned,
    within,
)
from .vectors import unit as direction

PELVIS, HIP, KNEE, ANKLE, FOOT = map(int, (J.PELVIS, J.LEFT_HIP, J.LEFT_KNEE, J.LEFT_ANKLE, J.LEFT_FOOT))
SPINE, CHEST, NECK, HEAD, COLLAR = map(int, (J.SPINE1, J.SPINE3, J.NECK, J.HEAD, J.LEFT_COLLAR))
SHOULDER, ELBOW, WRIST, HAND = map(int, (J.LEFT_SHOULDER, J.LEFT_ELBOW, J.LEFT_WRIST, J.LEFT_HAND))
"""As plain numbers. Add 1 for the right side."""
SPINE_SHARES, NECK_SHARE = (0.4, 0.35, 0.25), 0.55
STRETCH, GAZE_PITCH = 0, 2
"""In ``seen``: how far each hand's target is from its shoulder, as a share of the arm; and the gaze below the chest."""
_BOTH_LEGS_M, _BOTH_LEGS_SHARE = 0.002, 0.04
"""Rounds the corner where the other leg begins to set the height of the hips, and more in a longer stride."""
_TOES_BEND, _FOREARM_TURNS = 1.0, 1.6
_SOFT_KNEE, _SOFT_ELBOW = 1e-9, 0.07
"""An elbow that straightened fully would snap. A hand at full stretch stays 4 mm short for it."""
_HANGS = 0.99
"""A hanging arm reaches this share of its length."""
_EYES_PITCH, _HEAD_SHARE, _NECK_BENDS = 0.3, 0.55, 0.6
"""The eyes look this far down at ease. The head takes a share of the rest, up to a limit. In radians."""


@lean_kernel
def _place(pose: Floats, rest_m: Floats, joint: int, axes: Axes) -> None:
    """Write a joint's axes, and its place from its parent's."""
    for at in range(3):
        put(pose, 4 * joint + at, axes[at])
    if joint:
        put(pose, 4 * joint + 3, point(pose, PARENTS[joint], minus(row(rest_m, joint), row(rest_m, PARENTS[joint]))))


@lean_kernel
def axes_of(pose: Floats, joint: int) -> Axes:
    return row(pose, 4 * joint), row(pose, 4 * joint + 1), row(pose, 4 * joint + 2)


@lean_kernel
def place_of(pose: Floats, joint: int) -> Vector:
    return row(pose, 4 * joint + 3)


@lean_kernel
def point(pose: Floats, joint: int, offset_m: Vector) -> Vector:
    """Return where a point of a bone is."""
    return plus(place_of(pose, joint), along(axes_of(pose, joint), offset_m), 1.0)


@lean_kernel
def _limb(
    upper_m: Vector, lower_m: Vector, hinge: Vector, span_m: Vector, across: Vector, soft: float
) -> tuple[Axes, Axes]:
    """Return the axes of two bones that reach along a span, with their hinge as near to ``across`` as it can be.

    The hinge straightens gently once its cosine is within ``soft`` of 1.
    """
    level = dot(upper_m, hinge) * dot(lower_m, hinge)
    straight, skew = dot(upper_m, lower_m) - level, dot(upper_m, cross(hinge, lower_m))
    wanted = (dot(span_m, span_m) - dot(upper_m, upper_m) - dot(lower_m, lower_m)) / 2 - level
    cosine = max(wanted / math.hypot(straight, skew), -0.95)
    if cosine > 1 - soft:
        cosine = 1 - soft * math.exp((1 - soft - cosine) / soft)
    angle = math.atan2(skew, straight) + math.acos(cosine)
    own = basis(plus(upper_m, spun(lower_m, hinge, math.cos(angle), math.sin(angle)), 1.0), hinge)
    world = basis(span_m, across)
    axes = along(world, within(own, X)), along(world, within(own, Y)), along(world, within(own, WORLD[2]))
    return axes, turned(axes, plus((0.0, 0.0, 0.0), hinge, angle))


@lean_kernel
def _foot(rest_m: Floats, posture: Floats, demand: Any, stance: Axes, side: int) -> tuple[Vector, Axes, Axes]:
    """Return the ankle, and the axes of the foot and of its toes."""
    foot, shift = demand.feet[side], p.FOOT_SHIFT + 2 * side
    flat, pitch = turned(stance, (0.0, foot[p.YAW], 0.0)), foot[p.PITCH] + posture[p.HEEL]
    axes, to_ball_m = turned(flat, (pitch, 0.0, 0.0)), minus(row(rest_m, FOOT + side), row(rest_m, ANKLE + side))
    flat_m = foot[p.ANKLE_X] + posture[shift], rest_m[ANKLE, 1] + foot[p.RISE], foot[p.ANKLE_Z] + posture[shift + 1]
    ball_m = plus(along(stance, flat_m), along(flat, to_ball_m), 1.0)
    ankle_m = plus(minus(ball_m, along(axes, to_ball_m)), (posture[p.SPOT_X], 0.0, posture[p.SPOT_Z]), 1.0)
    return ankle_m, axes, turned(flat, (max(pitch - _TOES_BEND, 0.0), 0.0, 0.0))


@lean_kernel
def _fill_legs(rest_m: Floats, posture: Floats, demand: Any, stance: Axes, pose: Floats) -> None:
    pelvis = turned(turned(stance, (0.0, posture[p.PELVIS_TURN], 0.0)), (posture[p.TILT], 0.0, 0.0))
    pelvis = turned(pelvis, (0.0, 0.0, posture[p.ROLL]))
    feet = _foot(rest_m, posture, demand, stance, 0), _foot(rest_m, posture, demand, stance, 1)
    hips_m = along(stance, (posture[p.HIPS_LEFT], 0.0, posture[p.HIPS_AHEAD]))
    to_hips_m = plus(minus(row(rest_m, HIP), row(rest_m, PELVIS)), minus(row(rest_m, HIP + 1), row(rest_m, HIP)), 0.5)
    x, _y, z = minus(hips_m, along(pelvis, to_hips_m))
    put(pose, 3, (x + posture[p.SPOT_X], 0.0, z + posture[p.SPOT_Z]))
    _place(pose, rest_m, PELVIS, pelvis)
    thigh_m, shank_m = rest_m[HIP, 1] - rest_m[KNEE, 1], rest_m[KNEE, 1] - rest_m[ANKLE, 1]
    leg_m2, height_m = thigh_m**2 + shank_m**2 + 2 * thigh_m * shank_m * math.cos(posture[p.KNEE]), 0.0
    rounding_m = _BOTH_LEGS_M + _BOTH_LEGS_SHARE * abs(demand.feet[0, p.ANKLE_Z] - demand.feet[1, p.ANKLE_Z])
    for side in range(2):
        x, y, z = minus(feet[side][0], point(pose, PELVIS, minus(row(rest_m, HIP + side), row(rest_m, PELVIS))))
        own_m = y + math.sqrt(max(leg_m2 - x * x - z * z, 1e-4))
        height_m = (own_m + height_m - math.hypot(own_m - height_m, rounding_m)) / 2 if side else own_m
    pose[3, 1] = height_m
    for side in range(2):
        ankle_m, foot, toes = feet[side]
        _place(pose, rest_m, HIP + side, pelvis)
        splay = (1 - 2 * side) * posture[p.SPLAY]
        thigh, shank = _limb(
            minus(row(rest_m, KNEE + side), row(rest_m, HIP + side)),
            minus(row(rest_m, ANKLE + side), row(rest_m, KNEE + side)),
            X,
            minus(ankle_m, place_of(pose, HIP + side)),
            spun(foot[0], Y, math.cos(splay), math.sin(splay)),
            _SOFT_KNEE,
        )
        for at, axes in enumerate((thigh, shank, foot, toes)):
            _place(pose, rest_m, HIP + 3 * at + side, axes)


@lean_kernel
def hand_shift_m(posture: Floats, demand: Any, side: int) -> Vector:
    """Two hands on one load both take the left one's shift."""
    at = p.HAND_SHIFT + 3 * side * (demand.grips[0] * demand.grips[1] == 0)
    return posture[at], posture[at + 1], posture[at + 2]


@lean_kernel
def _fill_arm(rest_m: Floats, posture: Floats, demand: Any, stance: Axes, side: int, pose: Floats) -> float:
    """Return how far the hand's target is, as a share of the arm."""
    out, chest = 1.0 - 2 * side, axes_of(pose, CHEST)
    upper_m = minus(row(rest_m, ELBOW + side), row(rest_m, SHOULDER + side))
    lower_m = minus(row(rest_m, HAND + side), row(rest_m, ELBOW + side))
    arm_m = length(upper_m) + length(lower_m)
    shoulder_m = point(pose, CHEST, minus(row(rest_m, SHOULDER + side), row(rest_m, CHEST)))
    hangs = direction(along(stance, (0.14 * out, -1.0, 0.07 + demand.swing_m[side] / arm_m)))
    target_m = plus(shoulder_m, hangs, _HANGS * arm_m)
    target_m = plus(target_m, minus(row(demand.hands_m, side), target_m), demand.guided[side])
    target_m = plus(target_m, hand_shift_m(posture, demand, side), 1.0)
    # The shoulder girdle follows a hand that goes far forwards or up.
    _left, up, ahead = within(chest, plus((0.0, 0.0, 0.0), minus(target_m, shoulder_m), 1 / arm_m))
    girdle = 0.0, -0.45 * out * min(max(ahead, 0.0), 1.0) ** 2, out * (0.5 * min(max(up + 0.2, 0.0), 1.2) - 0.05)
    _place(pose, rest_m, COLLAR + side, turned(chest, girdle))
    _place(pose, rest_m, SHOULDER + side, chest)
    span_m = minus(target_m, place_of(pose, SHOULDER + side))
    way, swing = direction(span_m), out * posture[p.ELBOW_OUT + side]
    across = minus(plus((0.0, 0.0, 0.0), chest[2], dot(way, chest[0])), chest[0])
    upper, lower = _limb(
        upper_m, lower_m, (0.0, -out, 0.0), span_m, spun(across, way, math.cos(swing), math.sin(swing)), _SOFT_ELBOW
    )
    _along, up, ahead = within(lower, row(demand.palms, side))
    roll = min(max(math.atan2(-ahead, -up), -_FOREARM_TURNS), _FOREARM_TURNS) * min(math.hypot(up, ahead), 1.0)
    hand = turned(lower, (roll, 0.0, 0.0))
    for at, axes in enumerate((upper, lower, hand, hand)):
        _place(pose, rest_m, SHOULDER + 2 * at + side, axes)
    return length(span_m) / arm_m


@lean_kernel
def fill_pose(rest_m: Floats, posture: Floats, demand: Any, pose: Floats, seen: Floats) -> None:
    """Write (96, 3) rows, which are each joint's three axes and its place; and the (3,) values of ``seen``."""
    stance = turned(WORLD, (0.0, posture[p.HEADING], 0.0))
    _fill_legs(rest_m, posture, demand, stance, pose)
    axes = axes_of(pose, PELVIS)
    for at, share in enumerate(SPINE_SHARES):
        axes = turned(axes, (share * posture[p.BEND], share * posture[p.TWIST], share * posture[p.SIDE_BEND]))
        _place(pose, rest_m, SPINE + 3 * at, axes)
    eyes_m = point(pose, CHEST, minus(row(rest_m, HEAD), row(rest_m, CHEST)))
    left, up, ahead = within(axes, minus((demand.gaze_m[0], demand.gaze_m[1], demand.gaze_m[2]), eyes_m))
    seen[GAZE_PITCH] = math.atan2(-up, math.hypot(left, ahead)) - _EYES_PITCH
    nod = min(max(_HEAD_SHARE * seen[GAZE_PITCH], -_NECK_BENDS), _NECK_BENDS)
    neck = demand.neck[0], demand.neck[1], demand.neck[2]
    neck = plus(neck, minus((nod, _HEAD_SHARE * math.atan2(left, math.hypot(up, ahead)), 0.0), neck), demand.looks)
    for at, share in enumerate((NECK_SHARE, 1 - NECK_SHARE)):
        axes = turned(axes, plus((0.0, 0.0, 0.0), neck, share))
        _place(pose, rest_m, NECK + 3 * at, axes)
    for side in range(2):
        seen[STRETCH + side] = _fill_arm(rest_m, posture, demand, stance, side, pose)
