"""One moment of work: a pose, what the person rests on or works at, and what they hold.

The person is over the origin and faces +Z.
"""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.random import Generator

from ..body.contact import UP
from ..body.kinematics import forward_kinematics, to_rotmats
from ..body.stance import X, Y, turn, turned_whole
from ..core.arrays import Floats
from ..core.joints import Joint as J
from . import furniture
from .movement import joints_of, pinned
from .poses import HANDS, HIPS, KNEES, Pose
from .props import box, placed, touches

_UNTURNED = np.eye(3)
_SHOULDERS = (J.LEFT_SHOULDER, J.RIGHT_SHOULDER)


def _nothing() -> Floats:
    return np.empty((0, 16))


@dataclass(frozen=True, eq=False)
class Work:
    """A pose and its things, in the world's frame."""

    pose: Pose
    posture: str | None
    """None between two postures."""
    fixtures: Floats = field(default_factory=_nothing)
    """(n, 16) solids that belong to the room."""
    held: Floats = field(default_factory=_nothing)
    """(n, 16) solids in the hands."""
    worktop_m: float | None = None
    """The height of the bench or desk among the fixtures."""

    def moved(self, rotmat: Floats, shift_m: Floats) -> "Work":
        """Return the same, turned about the origin and then shifted."""
        pose = Pose(turned_whole(self.pose.rotvecs, rotmat), rotmat @ self.pose.pelvis_m + shift_m)
        fixtures, held = (placed(solids, rotmat, shift_m) for solids in (self.fixtures, self.held))
        return replace(self, pose=pose, fixtures=fixtures, held=held)

    def beside(self, solids: Floats) -> "Work":
        return replace(self, fixtures=np.concatenate([self.fixtures, solids]))


def seat_height_m(work: Work, rest_joints_m: Floats) -> float:
    """Return how high the seat is that a sitting person needs; zero for anyone else, or on the floor."""
    height_m = float(joints_of(work.pose, rest_joints_m)[HIPS, 1].mean()) - 0.1
    return height_m if work.posture == "sit" and height_m > 0.15 else 0.0


def seated(work: Work, rest_joints_m: Floats, rng: Generator) -> Work:
    """Put a chair, a stool or a sofa under a sitting person."""
    height_m = seat_height_m(work, rest_joints_m)
    if rng.random() < 0.22:
        sofa, depth_m = furniture.sofa(rng, height_m + rng.uniform(0, 0.06))
        return work.beside(placed(sofa, _UNTURNED, (rng.uniform(-0.3, 0.3), 0, rng.uniform(0.1, 0.33) - depth_m / 2)))
    return work.beside(placed(furniture.seat(rng, height_m), _UNTURNED, (0, 0, rng.uniform(-0.33, 0.09))))


def raised(work: Work, height_m: float) -> Work:
    """Return the work with its things lifted off the floor."""
    return work.moved(_UNTURNED, UP * height_m)


def on_bed(work: Work, rest_joints_m: Floats, rng: Generator) -> Work:
    """Lift someone who lies, or sits on the floor, onto a mattress that gives under them."""
    u, joints_m = rng.uniform, joints_of(work.pose, rest_joints_m)
    height_m, size_m = u(0.3, 0.7), np.maximum(np.ptp(joints_m, axis=0) + u(-0.1, 1.2, 3), 0.6)
    middle_m = joints_m.mean(0) * (1, 0, 1)
    parts = [furniture.block(size_m[0], height_m, size_m[2])]
    if rng.random() < 0.4:
        parts.append(placed(furniture.heap(rng, 0.4, 3), _UNTURNED, size_m * u(-0.45, 0.45, 3) * (1, 0, 1) + UP * 0.3))
    if rng.random() < 0.5:  # A pillow.
        under_m = (joints_m[J.HEAD] - middle_m) * (1.15, 0, 1.15) + UP * height_m
        parts.append(box(under_m, (u(0.4, 0.8), 2 * joints_m[J.HEAD, 1] - u(0, 0.15), u(0.4, 0.8)), rounded=True))
    if rng.random() < 0.4:
        back_m = (rng.choice([-1, 1]) * (size_m[0] / 2 + 0.15), height_m, 0)
        parts.append(box(back_m, (0.25, u(0.5, 1.0), size_m[2])))
    return raised(work, height_m - u(0, 0.12)).beside(placed(np.concatenate(parts), _UNTURNED, middle_m))


def at_worktop(work: Work, rest_joints_m: Floats, rng: Generator) -> Work:
    """Put a desk before someone who sits or a bench before someone who stands, mostly with their hands at work."""
    u, joints_m, sits = rng.uniform, joints_of(work.pose, rest_joints_m), work.posture == "sit"
    top_m = max(u(0.68, 0.8), joints_m[KNEES, 1].max() + 0.12) if sits else rng.triangular(0.68, 0.9, 1.12)
    edge_m = joints_m[[*HIPS, J.SPINE1], 2].max() + 0.14 + rng.exponential(0.12)
    width_m, depth_m = u(0.9, 3.5), u(0.5, 1.3)
    top = furniture.worktop(rng, width_m, top_m, depth_m, closed=not sits and rng.random() < 0.6)
    top = placed(top, _UNTURNED, (u(-0.3, 0.3) * width_m, 0, edge_m + depth_m / 2))
    wanted_m = {}
    for side, hand in enumerate(HANDS):
        if rng.random() < 0.6 or touches(top, joints_m[[hand]], 0.0).any():
            place_m = (joints_m[_SHOULDERS[side], 0] + rng.normal(0, 0.16), top_m + 0.03, edge_m + u(-0.03, 0.4))
            wanted_m[hand] = place_m + UP * rng.exponential(0.08)
    pose = _reaching(work.pose, rest_joints_m, wanted_m)
    top = top[~touches(top, joints_of(pose, rest_joints_m)[[J.SPINE1, J.SPINE3, J.HEAD]], 0.06)]
    return replace(work, pose=pose, worktop_m=top_m).beside(top)


def carrying(work: Work, rest_joints_m: Floats, rng: Generator) -> Work:
    """Put a carton, a sack or a panel between the hands, before the trunk."""
    u, joints_m = rng.uniform, joints_of(work.pose, rest_joints_m)
    panel = rng.random() < 0.2
    size_m = np.array([u(0.45, 0.95), u(0.4, 1.2), u(0.02, 0.06)] if panel else u(0.2, (0.7, 0.6, 0.45)))
    shoulders_m = joints_m[_SHOULDERS, :].mean(0)
    height_m = max(shoulders_m[1] - rng.triangular(-0.1, 0.45, 0.7), size_m[1] / 2)
    beside_it = np.abs(joints_m[: J.LEFT_ELBOW, 1] - height_m) < size_m[1] / 2 + 0.1
    front_m = max(joints_m[: J.LEFT_ELBOW, 2][beside_it].max(initial=-1) + 0.12, shoulders_m[2] - size_m[2] / 2)
    centre_m = np.array([shoulders_m[0] + rng.normal(0, 0.04), height_m, front_m + size_m[2] / 2 + u(0, 0.14)])
    grip = np.array([0.5, u(-0.5, 0.4), u(-0.45, 0.2)])
    wanted_m = {hand: centre_m + size_m * grip * (1 - 2 * side, 1, 1) for side, hand in enumerate(HANDS)}
    load = box(centre_m, size_m, to_rotmats(rng.normal(0, 0.08, 3)), rounded=not panel and rng.random() < 0.15)
    return replace(work, pose=_reaching(work.pose, rest_joints_m, wanted_m), held=load)


def with_tool(work: Work, rest_joints_m: Floats, rng: Generator) -> Work:
    """Put a hand tool, a long handle or a bag in one hand."""
    u, kind, hand = rng.uniform, rng.random(), HANDS[rng.integers(2)]
    turned, joints_m = forward_kinematics(work.pose.rotvecs, rest_joints_m, work.pose.pelvis_m)
    if kind < 0.4:
        tool = placed(box((0, 0, u(0, 0.15)), u(0.03, (0.15, 0.15, 0.4))), turned[hand], joints_m[hand])
    elif kind < 0.7:
        slant = turn(Y, u(0, 360)) @ turn(X, u(0, 80))
        tool = placed(box((0, u(-0.4, 0.1), 0), (0.04, u(0.7, 1.7), 0.04)), slant, joints_m[hand])
    else:
        size_m = u(0.12, (0.25, 0.45, 0.5))
        tool = box(joints_m[hand] - UP * (size_m[1] / 2 + 0.05), size_m, turn(Y, u(-30, 30)), rounded=kind > 0.85)
    return replace(work, held=tool)


def _reaching(pose: Pose, rest_joints_m: Floats, wanted_m: dict[J, Floats]) -> Pose:
    """Move the hands as near to their places as the arms alone allow."""
    if not wanted_m:
        return pose
    joints_m, targets_m = joints_of(pose, rest_joints_m), {}
    arm_m = 0.97 * np.linalg.norm(rest_joints_m[J.LEFT_HAND] - rest_joints_m[J.LEFT_SHOULDER])
    for hand, place_m in wanted_m.items():
        shoulder_m = joints_m[_SHOULDERS[HANDS.index(hand)]]
        targets_m[hand] = shoulder_m + (place_m - shoulder_m) * min(arm_m / np.linalg.norm(place_m - shoulder_m), 1)
    start = pose.rotvecs.copy()
    for hand in wanted_m:  # From an arm that is half bent before the body, the elbow finds its natural side.
        out = 1 - 2 * HANDS.index(hand)
        start[[hand - 6, hand - 4]] = np.radians([(0, -20 * out, -70 * out), (0, -65 * out, 0)])
    arms = pinned(Pose(start, pose.pelvis_m), rest_joints_m, targets_m | {J.NECK: joints_m[J.NECK]})
    return Pose(np.concatenate([pose.rotvecs[: J.LEFT_SHOULDER], arms.rotvecs[J.LEFT_SHOULDER :]]), pose.pelvis_m)
