"""A short recording of a random person who moves through random poses of given postures."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from ..body.model import ShapedBody
from ..body.stance import Arm, Stance, Y, turn
from ..core.arrays import Floats
from ..core.errors import InputError
from ..core.joints import Joint as J
from ..core.language import _
from ..core.postures import POSTURES, UNKNOWN
from . import furniture
from .clothing import dress, sample_body
from .filming import Performance, SimulatedRecording, film
from .movement import joints_of
from .poses import HIPS, Pose, sample_pose
from .props import placed, touches
from .script import Actor, facing, on_floor
from .shot import SMALL, Shot

OVERHEAD = "overhead"
"""Standing with both hands above the head: a class of the kind that users add."""
_SEAT_M = on_floor(-0.6, 0.0)


def posture_tour(
    postures: Sequence[str] = POSTURES,
    seed: int = 0,
    shot: Shot | None = None,
    *,
    hold_s: float = 1.0,
    move_s: float = 0.8,
    body: ShapedBody | None = None,
) -> SimulatedRecording:
    """Film a new pose for each name, facing any way. Without a ``shot`` the seed also places the camera."""
    if not postures or not set(postures) <= {*POSTURES, OVERHEAD}:
        raise InputError(
            _("A tour takes one or more of: {names}, {overhead}.", names=", ".join(POSTURES), overhead=OVERHEAD)
        )
    rng = np.random.default_rng([seed, 1])
    person, heading_deg = dress(body or sample_body(rng), rng), rng.uniform(0, 360)
    rest_m = person.body.joints_m
    seated, seat = _seated(rest_m, heading_deg, rng) if "sit" in postures else (None, np.empty((0, 16)))
    poses = []
    for posture in postures:
        pose = tour_pose(posture, rest_m, rng)
        if seated and posture == "sit":
            pose = Pose(np.concatenate([seated.rotvecs[: J.NECK], pose.rotvecs[J.NECK :]]), seated.pelvis_m)
        else:
            pose = facing(pose, heading_deg + rng.normal(0, 20), on_floor(*rng.normal(0, 0.15, 2)))
            while touches(seat, joints_of(pose, rest_m), 0.2).any():
                pose = facing(pose, 0, on_floor(0.1, 0))
        poses.append(pose)
    actor = Actor(person.body, poses[0], postures[0])
    actor.hold(hold_s)
    for pose, posture in zip(poses[1:], postures[1:], strict=True):
        actor.move(pose, posture, move_s, UNKNOWN)
        actor.hold(hold_s)
    shot = shot or Shot(SMALL, height_m=rng.uniform(0.8, 2.3), distance_m=rng.uniform(2.8, 4.0))
    return film(Performance(person, actor.movement(), seat), shot, seed)


def tour_pose(posture: str, rest_joints_m: Floats, rng: Generator) -> Pose:
    """Return a random pose of a shipped posture, or of ``OVERHEAD``."""
    if posture != OVERHEAD:
        return sample_pose(posture, rest_joints_m, rng)
    u, pose = rng.uniform, sample_pose("stand", rest_joints_m, rng)
    left, right = (Arm(u(125, 165), u(5, 55), u(15, 70), u(-40, 10)) for _ in range(2))
    raised = Stance(neck=(u(-40, -5), 0, 0), arms=(left, right)).rotvecs()
    return Pose(np.concatenate([pose.rotvecs[: J.NECK], raised[J.NECK :]]), pose.pelvis_m)


def _seated(rest_joints_m: Floats, heading_deg: float, rng: Generator) -> tuple[Pose, Floats]:
    """Return a pose and the seat that it rests on."""
    height_m = 0.0
    while height_m < 0.25:
        pose = sample_pose("sit", rest_joints_m, rng)
        height_m = joints_of(pose, rest_joints_m)[HIPS, 1].mean() - 0.1
    return facing(pose, heading_deg, _SEAT_M), placed(furniture.seat(rng, height_m), turn(Y, heading_deg), _SEAT_M)
