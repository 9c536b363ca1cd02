"""Angles and distances of a pose. docs/scores.md defines each in words."""

from dataclasses import dataclass, fields

import numpy as np

from ..body.aiming import unit
from ..body.contact import UP
from ..body.kinematics import to_rotmats
from ..core.arrays import Floats
from ..core.joints import Joint as J
from .blocks import assembled, blocks

SIDES = ("left", "right")
HIPS, KNEES = [J.LEFT_HIP, J.RIGHT_HIP], [J.LEFT_KNEE, J.RIGHT_KNEE]
ANKLES, FEET = [J.LEFT_ANKLE, J.RIGHT_ANKLE], [J.LEFT_FOOT, J.RIGHT_FOOT]
SHOULDERS, ELBOWS = [J.LEFT_SHOULDER, J.RIGHT_SHOULDER], [J.LEFT_ELBOW, J.RIGHT_ELBOW]
WRISTS, HANDS = [J.LEFT_WRIST, J.RIGHT_WRIST], [J.LEFT_HAND, J.RIGHT_HAND]

_WHOLE_BODY = {J.SPINE3: 0.35, J.HEAD: 0.08, **dict.fromkeys(HIPS, 0.225), **dict.fromkeys(KNEES, 0.06)}
"""The whole mass, coarsely, on joints that are seldom far off."""
_KNUCKLE_SHARE = 0.75
"""Of the way from the wrist to the hand joint."""
_TOE_M = 0.06
"""From the foot joint, at the ball, to the tips of the toes."""
_HANGING_DEG = 30.0
"""Within this of hanging, an arm's angle tends to its angle in the side view, as the worksheets draw it. Otherwise an
arm that hangs a little out would jump between plus and minus."""
_TRAILING_DEG = 45.0
"""That limit for an arm that trails."""
_BEHIND_DEG = 15.0
"""An arm trails if it points this far behind the shoulders."""
_OUTWARD = np.array([[1.0], [-1.0]])


@dataclass(frozen=True, eq=False)
class Angles:
    """Each is (frames,), or (2, frames) for left and right; NaN where the person is missing.

    Flexion is positive forwards; side bends and twists are positive to the person's left.
    """

    trunk_flexion_deg: Floats
    trunk_side_bend_deg: Floats
    trunk_twist_deg: Floats
    neck_flexion_deg: Floats
    neck_side_bend_deg: Floats
    neck_twist_deg: Floats
    upper_arm_deg: Floats
    """Against the trunk, in any plane; negative where the arm points mainly backwards."""
    abduction_deg: Floats
    upper_arm_elevation_deg: Floats
    """Against gravity."""
    elbow_flexion_deg: Floats
    knee_flexion_deg: Floats
    shoulder_raise_m: Floats
    wrist_side_m: Floats
    """Outwards from the trunk's middle plane."""
    hand_height_m: Floats
    hand_reach_m: Floats
    """Horizontally from the midpoint of the ankles."""


@dataclass(frozen=True, eq=False)
class Geometry:
    """Further distances that the rules need, shaped like ``Angles``."""

    ground_m: Floats
    """(2, frames) the pelvis's x and z."""
    facing: Floats
    """(2, frames) x and z of the level direction that the hips face."""
    hips_height_m: Floats
    lean_deg: Floats
    """Of the trunk from the vertical, whichever way."""
    feet_ahead_m: Floats
    """From the centre of mass to between the ankles, the way that the hips face."""
    feet_away_m: Floats
    """The same along the floor, in any direction."""
    ankle_height_m: Floats
    knee_height_m: Floats
    knee_past_toes_m: Floats
    elbow_over_shoulder_m: Floats
    wrist_over_shoulder_m: Floats
    wrist_ahead_m: Floats
    """Of its shoulder, the way that the hips face."""
    wrist_over_head_m: Floats
    hands_ahead_m: Floats
    """Of the pelvis, the way that the hips face."""


def knuckles_m(joints_m: Floats) -> Floats:
    """Return the (2, 3) middle knuckles of (24, 3) joints. Our hand joint lies further out, in the grip."""
    return np.asarray(joints_m[WRISTS] + _KNUCKLE_SHARE * (joints_m[HANDS] - joints_m[WRISTS]))


def mass_centre_m(joints_m: Floats) -> Floats:
    """Return the (..., 3) centre of mass of (24, ..., 3) joints."""
    return np.tensordot(list(_WHOLE_BODY.values()), joints_m[list(_WHOLE_BODY)], 1)


def measure(rotvecs: Floats, joints_m: Floats, rest_joints_m: Floats) -> tuple[Angles, Geometry]:
    """Measure (frames, 24, 3) poses and joints. The body's upright stance is zero."""
    rest_spine = rest_joints_m[J.NECK] - rest_joints_m[HIPS].mean(0)
    rest_lean = np.arctan2(rest_spine[2], rest_spine[1])
    rest_drop_m = rest_joints_m[J.NECK, 1] - rest_joints_m[SHOULDERS, 1].mean()

    def of_block(pose: Floats, joints: Floats) -> dict[str, Floats]:
        measured = _measured(pose, np.array(joints.swapaxes(0, 1), np.float64), rest_lean, rest_drop_m)
        return {name: values.astype(np.float32) for name, values in measured.items()}

    found = assembled(len(rotvecs), ((frames, of_block(*parts)) for frames, parts in blocks(rotvecs, joints_m)))
    return Angles(*(found[f.name] for f in fields(Angles))), Geometry(*(found[f.name] for f in fields(Geometry)))


def dot(a: Floats, b: Floats) -> Floats:
    """Return the (...) products of (..., 3) vectors."""
    return np.asarray(np.einsum("...i,...i->...", a, b))


def facing(left_hip_m: Floats, right_hip_m: Floats) -> Floats:
    """Return the level (..., 3) direction that the hips face. Their axis stays level in a bend or a crawl."""
    return unit((left_hip_m - right_hip_m)[..., ::-1] * (-1.0, 0.0, 1.0))


def _asin_deg(sine: Floats) -> Floats:
    return np.degrees(np.arcsin(np.clip(sine, -1, 1)))


def _between_deg(a: Floats, b: Floats) -> Floats:
    return 90 - _asin_deg(dot(unit(a), unit(b)))


def _atan_deg(y: Floats, x: Floats) -> Floats:
    return np.degrees(np.arctan2(y, x))


def _upper_arm_deg(forward: Floats, outward: Floats, upward: Floats) -> Floats:
    """From the parts of the arm's direction."""
    raised_deg, forwards_deg = 90 + _asin_deg(upward), _atan_deg(forward, -upward)
    behind = np.clip(_atan_deg(-forward, np.abs(outward)) / _BEHIND_DEG, 0, 1)
    share = np.minimum(raised_deg / (_HANGING_DEG + behind * (_TRAILING_DEG - _HANGING_DEG)), 1) ** 4
    backward = -forward > np.maximum(np.abs(outward), upward)
    return np.asarray(forwards_deg + share * (np.where(backward, -raised_deg, raised_deg) - forwards_deg))


def _measured(rotvecs: Floats, at: Floats, rest_lean: float, rest_drop_m: float) -> dict[str, Floats]:
    """``at`` is (24, frames, 3)."""
    ahead = facing(at[J.LEFT_HIP], at[J.RIGHT_HIP])
    spine = unit(at[J.NECK] - at[HIPS].mean(0))
    front = unit(np.cross(at[J.LEFT_SHOULDER] - at[J.RIGHT_SHOULDER], spine))
    left = np.cross(spine, front)
    hips_front = np.cross(at[J.LEFT_HIP] - at[J.RIGHT_HIP], spine)
    up = spine * np.cos(rest_lean) - front * np.sin(rest_lean)
    front = np.cross(left, up)

    chain = to_rotmats(rotvecs[:, [J.PELVIS, J.SPINE1, J.SPINE2, J.SPINE3, J.NECK, J.HEAD]]).swapaxes(0, 1)
    head = chain[0] @ chain[1] @ chain[2] @ chain[3] @ chain[4] @ chain[5]
    ear, crown = head[..., 0], head[..., 1]

    arm, forearm = unit(at[ELBOWS] - at[SHOULDERS]), at[WRISTS] - at[ELBOWS]
    outward = _OUTWARD * dot(arm, left)
    from_feet = at[HANDS] - at[ANKLES].mean(0)
    toes = (at[FEET] - at[ANKLES]) * (1, 0, 1)
    to_feet = at[ANKLES].mean(0) - mass_centre_m(at)
    height = at[..., 1]
    return {
        "trunk_flexion_deg": _atan_deg(dot(up, ahead), up[:, 1]),
        "trunk_side_bend_deg": _asin_deg(dot(up, np.cross(UP, ahead))),
        "trunk_twist_deg": _atan_deg(-dot(hips_front, left), dot(hips_front, front)),
        "neck_flexion_deg": _atan_deg(dot(crown, front), dot(crown, up)),
        "neck_side_bend_deg": _asin_deg(-dot(ear, up)),
        "neck_twist_deg": _atan_deg(-dot(ear, front), dot(ear, left)),
        "upper_arm_deg": _upper_arm_deg(dot(arm, front), outward, dot(arm, up)),
        "abduction_deg": _asin_deg(outward),
        "upper_arm_elevation_deg": _between_deg(arm, -UP),
        "elbow_flexion_deg": _between_deg(arm, forearm),
        "knee_flexion_deg": _between_deg(at[KNEES] - at[HIPS], at[ANKLES] - at[KNEES]),
        "shoulder_raise_m": dot(at[SHOULDERS] - at[J.NECK], up) + rest_drop_m,
        "wrist_side_m": _OUTWARD * dot(at[WRISTS] - at[J.NECK], left),
        "hand_height_m": height[HANDS],
        "hand_reach_m": np.hypot(from_feet[..., 0], from_feet[..., 2]),
        "ground_m": at[J.PELVIS, :, ::2].T,
        "facing": ahead[:, ::2].T,
        "hips_height_m": height[HIPS].mean(0),
        "lean_deg": _between_deg(up, UP),
        "feet_ahead_m": dot(to_feet, ahead),
        "feet_away_m": np.hypot(to_feet[:, 0], to_feet[:, 2]),
        "ankle_height_m": height[ANKLES],
        "knee_height_m": height[KNEES],
        "knee_past_toes_m": dot(at[KNEES] - at[FEET], unit(toes)) - _TOE_M,
        "elbow_over_shoulder_m": height[ELBOWS] - height[SHOULDERS],
        "wrist_over_shoulder_m": height[WRISTS] - height[SHOULDERS],
        "wrist_ahead_m": dot(at[WRISTS] - at[SHOULDERS], ahead),
        "wrist_over_head_m": height[WRISTS] - height[J.HEAD],
        "hands_ahead_m": dot(at[HANDS].mean(0) - at[J.PELVIS], ahead),
    }
