"""What the scene draws as a person: our own body, or the user's character."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ..body.kinematics import forward_kinematics, to_rotmats
from ..body.model import ShapedBody
from ..core.arrays import Bytes, Floats, Ints
from ..core.formats.gltf import strongest_weights
from ..core.joints import JOINT_COUNT
from . import colours as palette

if TYPE_CHECKING:
    from ..avatar.character import Character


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


def coarse_faces(vertices_m: Floats, faces: Ints, cell_m: float) -> Ints:
    """Return fewer (faces, 3) over the same (vertices, 3), by merging those that share a grid cell."""
    cells = np.floor(vertices_m / cell_m).astype(np.int64) @ (1 << 40, 1 << 20, 1)
    _, first, cell_of = np.unique(cells, return_index=True, return_inverse=True)
    merged = first[cell_of][faces]
    return np.asarray(merged[(merged != np.roll(merged, 1, axis=1)).all(axis=1)])


def coarse_figure(figure: Figure, cell_m: float) -> Figure:
    """Return a figure that is quicker to draw, with no pose blend shapes and no shadow."""
    kept, faces = np.unique(coarse_faces(figure.rest_m, figure.faces, cell_m), return_inverse=True)
    thinned: dict[str, Any] = {name: getattr(figure, name)[kept] for name in ("rest_m", "colours", "bones", "weights")}
    return replace(figure, **thinned, faces=faces.reshape(-1, 3), corrected_m=None, casts_shadow=False)


def figure_of(body: ShapedBody, character: "Character | None" = None) -> Figure:
    """Return the body itself, or a drivable character at the body's size."""
    if character is not None:
        from ..avatar.driving import avatar_of

        avatar = avatar_of(character, body)
        return Figure(
            avatar.rest_m, avatar.faces, avatar.colours, avatar.bones, avatar.weights, avatar.parts, avatar.transforms
        )

    def transforms(rotvecs: Floats, pelvis_m: Floats) -> Floats:
        turned, joints_m = forward_kinematics(rotvecs, body.joints_m, pelvis_m)
        return np.concatenate([turned, joints_m[:, :, None] - turned @ body.joints_m[:, :, None]], axis=2)

    return Figure(
        body.vertices_m,
        body.model.faces,
        np.broadcast_to(palette.PLAIN, body.vertices_m.shape),
        *strongest_weights(body.model.weights),
        np.arange(JOINT_COUNT),
        transforms,
        lambda rotvecs: body.model.pose_shapes.added_to(body.vertices_m, to_rotmats(rotvecs)),
        closed=True,
    )
