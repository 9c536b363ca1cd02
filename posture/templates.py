"""Typical poses of each posture, from which hidden limbs are taken."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..body.contact import clearance_m
from ..body.files.models import default_body
from ..body.kinematics import forward_kinematics
from ..core.arrays import Floats
from .descriptor import neutral_pose


@dataclass(frozen=True, eq=False)
class Templates:
    """Poses, each with the name of its posture."""

    postures: NDArray[np.str_]
    """(templates,)."""
    rotvecs: Floats
    """(templates, 24, 3) in the world, facing any way. Rotations fit a body of any size."""

    def joined(self, other: "Templates") -> "Templates":
        return Templates(np.concatenate([self.postures, other.postures]), np.concatenate([self.rotvecs, other.rotvecs]))


def resting_poses(rotvecs: Floats) -> Floats:
    """Return (poses, 24, 3) rotations as joints that touch the floor, in the form of ``neutral_pose``."""
    joints_m = forward_kinematics(rotvecs, default_body("female").shaped().joints_m, np.zeros(3))[1]
    joints_m[..., 1] -= clearance_m(joints_m).min(-1, keepdims=True)
    return np.array([neutral_pose(joints) for joints in joints_m]).reshape(joints_m.shape)


def templates_from(posture: str, rotvecs: Floats, count: int, seed: int = 0) -> Templates:
    """Return up to ``count`` of (poses, 24, 3), each the nearest to the middle of a cluster of them."""
    if len(rotvecs) > count:
        from sklearn.cluster import KMeans

        poses = resting_poses(rotvecs).reshape(len(rotvecs), -1)
        clusters = KMeans(min(count, len(np.unique(poses, axis=0))), n_init=1, random_state=seed)
        rotvecs = rotvecs[np.unique(clusters.fit_transform(poses).argmin(0))]
    return Templates(np.full(len(rotvecs), posture), np.asarray(rotvecs, np.float32))
