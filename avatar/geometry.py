"""The geometry that both methods start from."""

from dataclasses import dataclass, replace

import numpy as np

from ..core.arrays import Floats, Ints
from .bones import Bones, bones_of
from .geodesic import NearestJoints, nearest_joints
from .skeleton import Skeleton
from .solid import Solid, solid_of
from .welded_mesh import WeldedMesh, welded_mesh_of


@dataclass(frozen=True, eq=False)
class RigGeometry:
    """A character and its skeleton, scaled into the cube from -0.5 to 0.5."""

    surface: WeldedMesh
    solid: Solid
    bones: Bones
    nearest: NearestJoints


def unit_cube(vertices: Floats) -> tuple[Floats, float]:
    """Return the centre and the side of the cube around (vertices, 3) points."""
    low, high = vertices.min(axis=0), vertices.max(axis=0)
    return (low + high) / 2, float((high - low).max())


def rig_geometry(vertices: Floats, faces: Ints, skeleton: Skeleton) -> RigGeometry:
    """Scale (vertices, 3) points and their skeleton into the unit cube, and find surface, inside and bones."""
    centre, side = unit_cube(vertices)
    binds = skeleton.binds.copy()
    binds[:, :3, 3] = (skeleton.places - centre) / side
    surface = welded_mesh_of((np.asarray(vertices, float) - centre) / side, faces)
    solid = solid_of(surface)
    bones = bones_of(replace(skeleton, binds=binds), solid)
    return RigGeometry(surface, solid, bones, nearest_joints(surface.points, bones, solid))
