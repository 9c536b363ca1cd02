"""What the scene draws as a person: our own body, or the user's character."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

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
    """From a (24, 3) pose, ``rest_m`` with its pose blend shapes. Only our own, closed, bodies have them."""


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
    )
