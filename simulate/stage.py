"""A camera, and the true depth of what is put before it."""

import numpy as np

from ..body.aiming import unit
from ..body.contact import UP
from ..body.kinematics import forward_kinematics
from ..body.raster import rasterize
from ..body.stance import Z, turn
from ..core.arrays import Floats
from ..core.camera import Intrinsics
from .clothing import Person
from .poses import Pose
from .props import draw_solids, placed

NOTHING, FIXED, LOOSE, BYSTANDER, WORN = -1, -2, -3, -4, 1 << 20
"""What a pixel shows. The person's skin is its triangle's index, so all of the person is at least zero."""


def looking_at(eye_m: Floats, target_m: Floats, roll_deg: float = 0.0) -> Floats:
    """Return the (4, 4) ``world_from_camera``."""
    forward = unit(target_m - eye_m)
    right = unit(np.cross(forward, UP))
    world_from_camera = np.eye(4)
    world_from_camera[:3, :3] = np.stack([right, np.cross(forward, right), forward], -1) @ turn(Z, roll_deg)
    world_from_camera[:3, 3] = eye_m
    return world_from_camera


class Stage:
    """One picture in the making."""

    def __init__(self, intrinsics: Intrinsics, world_from_camera: Floats) -> None:
        self.intrinsics = intrinsics
        self._rotmat = world_from_camera[:3, :3].T
        self._shift_m = -self._rotmat @ world_from_camera[:3, 3]
        self.depth_m = np.full((intrinsics.rows, intrinsics.columns), np.inf, np.float32)
        self.ids = np.full(self.depth_m.shape, NOTHING, np.int32)

    def to_camera(self, points_m: Floats) -> Floats:
        return np.asarray(points_m @ self._rotmat.T.astype(points_m.dtype) + self._shift_m.astype(points_m.dtype))

    def add_solids(self, solids: Floats, label: int = FIXED) -> None:
        draw_solids(placed(solids, self._rotmat, self._shift_m), self.intrinsics, self.depth_m, self.ids, label)

    def add_person(self, person: Person, pose: Pose) -> None:
        turned, joints_m = forward_kinematics(pose.rotvecs, person.body.joints_m, pose.pelvis_m)
        skin_m = self.to_camera(person.dressed.posed(pose.rotvecs, pose.pelvis_m))
        rasterize(skin_m, person.body.model.faces, self.intrinsics, self.depth_m, self.ids)
        self.add_solids(person.worn_solids(turned, joints_m), WORN)
        if person.hem:
            cloth_m, faces = person.coat(turned, joints_m)
            rasterize(self.to_camera(cloth_m), faces, self.intrinsics, self.depth_m, self.ids, WORN + 1)

    def add_bystander(self, person: Person, pose: Pose) -> None:
        """Call this before the person who matters is added."""
        self.add_person(person, pose)
        self.ids[self.ids >= 0] = BYSTANDER
