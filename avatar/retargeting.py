"""Posing another humanoid's skeleton by ours."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..body.aiming import swing, unit
from ..core.arrays import Floats, Ints
from ..core.joints import PARENTS
from ..core.joints import Joint as J
from .fitting import snapped_to_axes
from .skeleton import Skeleton

_LIMBS = (
    (J.LEFT_HIP, J.LEFT_KNEE, J.LEFT_ANKLE),
    (J.RIGHT_HIP, J.RIGHT_KNEE, J.RIGHT_ANKLE),
    (J.LEFT_SHOULDER, J.LEFT_ELBOW, J.LEFT_WRIST),
    (J.RIGHT_SHOULDER, J.RIGHT_ELBOW, J.RIGHT_WRIST),
)


@dataclass(frozen=True, eq=False)
class Retargeting:
    """Every limb points as ours does and keeps its own length."""

    places_m: Floats
    """(joints, 3) in the bind pose, upright."""
    hips_m: Floats
    """(3,) midway between the hips in the bind pose."""
    parts: Ints
    """(joints,) which of our joints turns each."""
    to_t_pose: Floats
    """(joints, 3, 3) turns each bone from the bind pose into our rest pose."""
    chain: tuple[tuple[int, int], ...]
    """Each joint and the joint that carries it, carriers first; -1 for the hips."""

    def transforms(self, turned: Floats, hips_m: Floats) -> Floats:
        """Return (..., joints, 3, 4) from bind pose to world, for our (..., 24, 3, 3) world rotations."""
        turns = turned[..., self.parts, :, :] @ self.to_t_pose
        shifts = np.empty((*turns.shape[:-1], 1))
        for joint, carrier in self.chain:
            if carrier < 0:
                shifts[..., joint, :, 0] = hips_m - turns[..., joint, :, :] @ self.hips_m
            else:
                difference = turns[..., carrier, :, :] - turns[..., joint, :, :]
                shifts[..., joint, :, 0] = shifts[..., carrier, :, 0] + difference @ self.places_m[joint]
        return np.concatenate([turns, shifts], axis=-1)


def _places_of(places: Floats, drivers: dict[int, J]) -> dict[J, Floats]:
    return {driver: places[joint] for joint, driver in drivers.items()}


def upright_rotation(skeleton: Skeleton, drivers: dict[int, J]) -> Floats:
    """Return the (3, 3) turn that brings a rig to +X left, +Y up, +Z forward."""
    at = _places_of(skeleton.places, drivers)
    left = unit(at[J.LEFT_HIP] - at[J.RIGHT_HIP] + at[J.LEFT_SHOULDER] - at[J.RIGHT_SHOULDER])
    up = at[J.LEFT_SHOULDER] + at[J.RIGHT_SHOULDER] - at[J.LEFT_KNEE] - at[J.RIGHT_KNEE]
    forward = unit(np.cross(left, up))
    return snapped_to_axes(np.stack([left, np.cross(forward, left), forward]), 20)


def retargeting(parents: Ints, places_m: Floats, drivers: dict[int, J], our_joints_m: Floats) -> Retargeting:
    """Tie a rig's (joints, 3) upright bind places to our (24, 3) rest joints. ``drivers`` is from ``match_joints``."""
    at = _places_of(places_m, drivers)
    straightening: dict[J, Floats] = {}
    for limb in _LIMBS:
        turn = np.eye(3)
        for joint, onward in pairwise(limb):
            if onward in at:
                turn = swing(turn @ (at[onward] - at[joint]), our_joints_m[onward] - our_joints_m[joint]) @ turn
            straightening[joint] = turn
        # A hand follows its forearm up into the T. A foot is flat on the floor already.
        if limb[2] in (J.LEFT_WRIST, J.RIGHT_WRIST):
            straightening[limb[2]] = straightening[J(limb[2] + 2)] = turn
    parts = np.zeros(len(parents), int)
    for index, parent in enumerate(parents):
        parts[index] = drivers.get(index, parts[parent] if parent >= 0 else J.PELVIS)
    to_t_pose = np.array([straightening.get(part, np.eye(3)) for part in parts])
    hips_m = (at[J.LEFT_HIP] + at[J.RIGHT_HIP]) / 2
    return Retargeting(places_m, hips_m, parts, to_t_pose, _chain(parents, parts, drivers))


def _chain(parents: Ints, parts: Ints, drivers: dict[int, J]) -> tuple[tuple[int, int], ...]:
    """Rigs made for inverse kinematics hang their feet from the root. Here every joint hangs from its own limb."""
    joint_of = {driver: joint for joint, driver in sorted(drivers.items())}
    chain = []
    for joint in np.argsort(parts, kind="stable").tolist():
        above = PARENTS[parts[joint]]
        while above >= 0 and above not in joint_of:
            above = PARENTS[above]
        is_attached = parents[joint] >= 0 and parts[parents[joint]] in (parts[joint], above)
        chain.append((joint, -1 if above < 0 else int(parents[joint]) if is_attached else joint_of[above]))
    return tuple(chain)
