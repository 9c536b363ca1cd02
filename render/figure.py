"""What is drawn as a person: our own body in work clothes, or the user's character."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..body.aiming import unit
from ..body.kinematics import forward_kinematics, to_rotmats
from ..body.model import ShapedBody
from ..core.arrays import Bytes, Floats, Ints
from ..core.formats.gltf import strongest_weights, vertex_normals
from ..core.joints import JOINT_COUNT, Joint
from .work_clothes import work_clothes

if TYPE_CHECKING:
    from ..avatar.character import Character

_SUPPORT_CELL_M = 0.05


@dataclass(frozen=True, eq=False)
class Figure:
    """A mesh or point cloud that is skinned on the GPU."""

    rest_m: Floats
    """(vertices, 3)."""
    faces: Ints
    """(faces, 3); empty for a point cloud."""
    colours: Floats
    """(vertices, 3) RGB from 0 to 1."""
    bones: Ints
    """(vertices, 4) the bones that carry each vertex."""
    weights: Floats
    """(vertices, 4)."""
    parts: Ints
    """(bones,) which of our 24 joints turns each bone, and so gives it its risk colour and its source."""
    transforms: Callable[[Floats, Floats], Floats]
    """From a (24, 3) pose and a (3,) pelvis, the (bones, 3, 4) transforms from rest to world."""
    corrected_m: Callable[[Floats], Floats] | None = None
    """From a (24, 3) pose, ``rest_m`` with its pose blend shapes. Only our own bodies have them."""
    closed: bool = False
    """Whether the backs of its faces never show."""
    casts_shadow: bool = True
    normals: Floats | None = None
    """(vertices, 3) at rest, for a mesh whose seams should not show. With None, the faces give them."""
    takes_risk: Floats | float = 1.0
    """(vertices,) how much of a part's colour covers the figure's own."""

    @cached_property
    def rest_normals(self) -> Floats:
        """(vertices, 3) unit vectors."""
        return vertex_normals(self.rest_m, self.faces) if self.normals is None else self.normals

    @cached_property
    def _supports(self) -> Ints:
        """Enough of the vertices to find the lowest by. Fingers are left out: they are not tracked, and may dip."""
        spread = np.unique(np.floor(self.rest_m / _SUPPORT_CELL_M), axis=0, return_index=True)[1]
        return np.asarray(spread[self.parts[self.bones[spread, 0]] < Joint.LEFT_WRIST])

    def blended(self, of_bones: Floats, vertices: Ints | slice = slice(None)) -> Floats:
        """Return (bones, ...) values at the vertices, by the skinning weights."""
        return np.asarray(np.einsum("vk,vk...->v...", self.weights[vertices], of_bones[self.bones[vertices]]))

    def ground_m(self, transforms: Floats) -> float:
        """Return the height of what it stands on, which is its lowest point under (bones, 3, 4) transforms."""
        rows = self.blended(transforms[:, 1], self._supports)
        return float(((rows[:, :3] * self.rest_m[self._supports]).sum(1) + rows[:, 3]).min(initial=np.inf))


@dataclass(frozen=True, eq=False)
class PosedFigure:
    """A figure in one pose."""

    figure: Figure
    rotvecs: Floats
    """(24, 3)."""
    pelvis_m: Floats
    """(3,)."""
    sources: Bytes
    """(24,) template limbs are striped, and interpolated ones dotted."""
    colours: Floats | None = None
    """(24, 3) RGB for the part that each joint turns; None for the figure's own colours."""

    @cached_property
    def surface(self) -> tuple[Floats, Floats, Floats]:
        """Its (vertices, 3) places and normals in the world, and its colours, skinned on the CPU."""
        figure = self.figure
        skin = figure.blended(figure.transforms(self.rotvecs, self.pelvis_m))
        rest_m = figure.corrected_m(self.rotvecs) if figure.corrected_m else figure.rest_m
        world_m, normals = (np.einsum("vij,vj->vi", skin[..., :3], each) for each in (rest_m, figure.rest_normals))
        colours = figure.colours
        if self.colours is not None:
            colours = colours + np.c_[figure.takes_risk] * (figure.blended(self.colours[figure.parts]) - colours)
        return world_m + skin[..., 3], unit(normals), colours


def coarse_faces(vertices_m: Floats, faces: Ints, cell_m: float) -> Ints:
    """Return fewer (faces, 3) over the same (vertices, 3), by merging those that share a grid cell."""
    cells = np.floor(vertices_m / cell_m).astype(np.int64) @ (1 << 40, 1 << 20, 1)
    _, first, cell_of = np.unique(cells, return_index=True, return_inverse=True)
    merged = first[cell_of][faces]
    return np.asarray(merged[(merged != np.roll(merged, 1, axis=1)).all(axis=1)])


def figure_of(body: ShapedBody, character: "Character | None" = None) -> Figure:
    """Return the body in work clothes, or a drivable character at the body's size."""
    if character is not None:
        from ..avatar.driving import avatar_of

        avatar = avatar_of(character, body)
        return Figure(
            avatar.rest_m, avatar.faces, avatar.colours, avatar.bones, avatar.weights, avatar.parts, avatar.transforms
        )

    def transforms(rotvecs: Floats, pelvis_m: Floats) -> Floats:
        turned, joints_m = forward_kinematics(rotvecs, body.joints_m, pelvis_m)
        return np.concatenate([turned, joints_m[:, :, None] - turned @ body.joints_m[:, :, None]], axis=2)

    model, clothes = body.model, work_clothes(body.model)
    cloth = clothes.cloth
    offsets_m = cloth.vertices_m - cloth.binding @ model.template_m

    def corrected_m(rotvecs: Floats) -> Floats:
        return np.asarray(offsets_m + cloth.binding @ model.pose_shapes.added_to(body.vertices_m, to_rotmats(rotvecs)))

    return Figure(
        offsets_m + cloth.binding @ body.vertices_m,
        cloth.faces,
        clothes.colours,
        *strongest_weights(cloth.binding @ model.weights),
        np.arange(JOINT_COUNT),
        transforms,
        corrected_m,
        closed=True,
        normals=cloth.normals,
        takes_risk=clothes.takes_risk,
    )
