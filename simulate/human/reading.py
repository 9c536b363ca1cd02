"""Recorded poses in the digital human's terms, so that it can take up a real person's stance and manner."""

import numpy as np

from ...body.aiming import unit
from ...body.contact import UP
from ...body.kinematics import forward_kinematics
from ...core.arrays import Floats
from ...core.joints import Joint as J
from ...ergonomics.angles import ANKLES, FEET, HANDS, HIPS, KNEES, SHOULDERS, dot
from . import posture as p
from .posture import Demands, Human
from .solver import solve

_RAISED_M = 0.05
"""A foot that seems to be less than this off the floor is on it."""


def wrapped(angles: Floats | float) -> Floats:
    """Return angles within half a turn of zero."""
    return np.asarray((angles + np.pi) % (2 * np.pi) - np.pi)


def yaw_of(ways: Floats) -> Floats:
    """Return the yaw of (..., 3) directions, from +Z towards +X."""
    return np.arctan2(ways[..., 0], ways[..., 2])


def spun(vectors: Floats, yaws: Floats | float) -> Floats:
    """Turn (..., 3) vectors about +Y."""
    (x, y, z), cos, sin = np.moveaxis(vectors, -1, 0), np.cos(yaws), np.sin(yaws)
    return np.stack(np.broadcast_arrays(x * cos + z * sin, y, z * cos - x * sin), -1)


def spot_of(postures: Floats) -> Floats:
    """Return the (..., 3) floor between the ankles of (..., 26) postures."""
    return np.asarray(postures[..., [p.SPOT_X, p.SPOT_X, p.SPOT_Z]] * (1, 0, 1))


def feet_in_world(postures: Floats, feet: Floats) -> Floats:
    """Return (..., 2, 5) feet that are relative to the stances of (..., 26) postures, in the world."""
    found, heading = feet.copy(), postures[..., p.HEADING, None]
    found[..., [p.ANKLE_X, p.ANKLE_Z]] += postures[..., p.FOOT_SHIFTS].reshape(*feet.shape[:-1], 2)
    found[..., :3] = spun(found[..., :3], heading) + spot_of(postures)[..., None, :]
    found[..., p.YAW] += heading
    return found


def feet_in_stance(postures: Floats, feet: Floats) -> Floats:
    """The reverse of ``feet_in_world``, for postures whose feet are not shifted."""
    found, heading = feet.copy(), postures[..., p.HEADING, None]
    found[..., :3] = spun(feet[..., :3] - spot_of(postures)[..., None, :], -heading)
    found[..., p.YAW] = wrapped(feet[..., p.YAW] - heading)
    return found


def read_poses(
    human: Human, rotvecs: Floats, pelvis_m: Floats, headings: Floats | None = None
) -> tuple[Floats, Demands]:
    """Return the (n, 26) postures and the demands that come nearest to a body's own (n, 24, 3) poses.

    Each demand has the pose's feet, hands and neck, and asks for nothing else. The stances have some (n,)
    ``headings``, if those are known.
    """
    turned, joints_m = forward_kinematics(rotvecs, human.rest_m, pelvis_m)
    postures, demands = np.zeros((len(rotvecs), p.SIZE)), np.zeros(len(rotvecs), p.DEMAND)
    feet, pelvis = _feet(human, turned, joints_m), turned[:, J.PELVIS]
    facing = yaw_of(np.cross(pelvis[..., 0], UP))
    # People face between where their hips and their feet point.
    turn = wrapped(wrapped(facing[:, None] - feet[..., p.YAW]).mean(1)).clip(-1, 1) / 2
    turn = turn if headings is None else wrapped(facing - headings)
    postures[:, [p.SPOT_X, p.SPOT_Z]], postures[:, p.HEADING] = feet[..., 0:3:2].mean(1), facing - turn
    hips_m = spun(joints_m[:, HIPS].mean(1) - spot_of(postures), turn - facing)
    postures[:, [p.HIPS_LEFT, p.HIPS_AHEAD]], postures[:, p.PELVIS_TURN] = hips_m[:, ::2], turn
    tilted = np.cross(unit(np.cross(UP, pelvis[..., 2]) + 1e-3 * pelvis[..., 0]), UP)
    tilted *= np.sign(dot(tilted, np.cross(pelvis[..., 0], UP)))[:, None]
    postures[:, p.PELVIS_TURN] += wrapped(yaw_of(tilted) - facing).clip(-0.3, 0.3)
    postures[:, p.TILT] = np.arctan2(-pelvis[:, 1, 2], pelvis[:, 1, 1])
    postures[:, p.ROLL] = np.arcsin(pelvis[:, 1, 0].clip(-1, 1))
    postures[:, p.BEND : p.HEEL] = rotvecs[:, [J.SPINE1, J.SPINE2, J.SPINE3]].sum(1)
    postures[:, p.KNEE] = rotvecs[:, KNEES, 0].min(1)
    hinges = yaw_of(np.cross(turned[:, KNEES][..., 0], UP))
    postures[:, p.SPLAY] = wrapped(hinges - feet[..., p.YAW]) @ (0.5, -0.5)
    postures = postures.clip(p.LEAST, p.MOST)
    demands["feet"], demands["neck"] = feet_in_stance(postures, feet), rotvecs[:, [J.NECK, J.HEAD]].sum(1)
    demands["hands_m"], demands["guided"] = joints_m[:, HANDS], 1
    usual = solve(human, demands, postures, 0, steps=0).poses[:, SHOULDERS, 1]
    real, way = turned[:, SHOULDERS][..., 1], unit(joints_m[:, HANDS] - joints_m[:, SHOULDERS])
    postures[:, p.ARMS] = np.arctan2(dot(np.cross(usual, real), way), dot(usual, real)) * (1, -1)
    return postures.clip(p.LEAST, p.MOST), demands


def _feet(human: Human, turned: Floats, joints_m: Floats) -> Floats:
    """Return (n, 2, 5) in the world."""
    feet, axes, to_ball_m = np.empty((len(turned), 2, 5)), turned[:, ANKLES], human.rest_m[FEET] - human.rest_m[ANKLES]
    feet[..., p.YAW] = yaw_of(np.cross(axes[..., 0], UP))
    feet[..., p.PITCH] = np.arctan2(-axes[..., 1, 2], axes[..., 1, 1]).clip(0)
    # The ankle is seen better than the ball, so it keeps its place.
    (_x, up_m, ahead_m), pitch = to_ball_m.T, feet[..., p.PITCH]
    rolled_m = ahead_m * (np.cos(pitch) - 1) + up_m * np.sin(pitch)
    feet[..., :3] = joints_m[:, ANKLES] + spun(rolled_m[..., None] * (0, 0, 1), feet[..., p.YAW])
    rise_m = joints_m[:, ANKLES, 1] + up_m * np.cos(pitch) - ahead_m * np.sin(pitch) - human.rest_m[FEET, 1]
    feet[..., p.RISE] = np.interp(rise_m, (_RAISED_M, 2 * _RAISED_M, 3), (0, 2 * _RAISED_M, 3))
    return feet
