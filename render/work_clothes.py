"""The work clothes in which every body is drawn: a jacket, trousers, boots, gloves and a cap.

They are cut from the body model's own mesh by its joints, so they fit any model. Nothing is measured on them.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..body.aiming import unit
from ..body.mesh_measures import blurred
from ..body.model import BodyModel, ShapedBody
from ..core.arrays import Floats
from ..core.formats.gltf import vertex_normals
from ..core.joints import Joint as J
from .cloth import Cloth, lofted, ring_round, sewn, to_hull_m
from .colours import rgb

_EASE_M, _GLOVE_M = 0.011, 0.002
"""How far the cloth stands off the body, and the gloves off the hands."""
_LOOSE, _LOOSE_M = [J.LEFT_KNEE, J.RIGHT_KNEE, J.LEFT_ELBOW, J.RIGHT_ELBOW], 0.01
"""Sleeves and trouser legs hang this much looser below the elbow and the knee."""
_CELL_M, _FINE_CELL_M = 0.042, 0.019
"""The grain of the clothes, and of the face and the gloves. Software OpenGL takes a microsecond for each triangle."""
_TRUNK = [J.PELVIS, J.SPINE1, J.SPINE2, J.SPINE3, J.LEFT_COLLAR, J.RIGHT_COLLAR]
_LIMBS = (
    [J.LEFT_HIP, J.LEFT_KNEE],
    [J.RIGHT_HIP, J.RIGHT_KNEE],
    [J.LEFT_SHOULDER, J.LEFT_ELBOW],
    [J.RIGHT_SHOULDER, J.RIGHT_ELBOW],
)
_BROW_M = 0.075
"""Below the crown, where the cap ends."""


class Fabric(NamedTuple):
    """What a piece is made of."""

    colour: Floats
    """(3,) RGB from 0 to 1."""
    takes_risk: bool = False
    """Whether the risk's colour replaces its own."""


_JACKET, _TROUSERS, _CAP = (Fabric(colour, True) for colour in rgb("8fa3bb", "66768c", "66768c"))
_TRIM, _TAPE, _GLOVES, _BOOTS, _SKIN, _HAIR = map(
    Fabric, rgb("39414d", "f2f4f5", "747d89", "5a4636", "dfc0a4", "3b322d")
)


@dataclass(frozen=True, eq=False)
class WorkClothes:
    """The dressed mean body of one model."""

    cloth: Cloth
    colours: Floats
    """(vertices, 3)."""
    takes_risk: Floats
    """(vertices,) 1 where the risk's colour shows, and else 0."""


@lru_cache(4)
def work_clothes(model: BodyModel) -> WorkClothes:
    """Dress a model's mean body."""
    body = model.shaped()
    pieces = [*_garments(body), *_boot(body, J.LEFT_ANKLE), *_boot(body, J.RIGHT_ANKLE), *_cap(body)]
    counts = [len(cloth.vertices_m) for cloth, _fabric in pieces]
    return WorkClothes(
        sewn([cloth for cloth, _fabric in pieces]),
        np.repeat([fabric.colour for _cloth, fabric in pieces], counts, axis=0),
        np.repeat([float(fabric.takes_risk) for _cloth, fabric in pieces], counts),
    )


def _draped(body: ShapedBody) -> Cloth:
    """Return the body's mesh, coarser, and stretched over the hollows of the trunk and of each limb."""
    faces, weights = body.model.faces, body.model.weights
    covered = weights[:, [*_TRUNK, *np.ravel(_LIMBS)]].sum(1)

    def smoothed(vectors: Floats, steps: int) -> Floats:
        return np.apply_along_axis(blurred, 0, vectors, faces, steps)

    # The face is smoothed too, so that it is nobody's. Fingers are too thin for that.
    blurring = (covered + weights[:, [J.NECK, J.HEAD]].sum(1))[:, None]
    smooth_m = body.vertices_m + blurring * (smoothed(body.vertices_m, 3) - body.vertices_m)
    normals, bridged_m = unit(smoothed(vertex_normals(smooth_m, faces), 12)), np.zeros(len(smooth_m))
    for joints in (_TRUNK, *_LIMBS):
        share = weights[:, joints].sum(1)
        own = share > 0.2
        bridged_m[own] += share[own] * to_hull_m(smooth_m[own], normals[own], smooth_m[share > 0.5]).clip(max=0.05)
    ease_m = _GLOVE_M + _EASE_M * covered + _LOOSE_M * weights[:, _LOOSE].sum(1)
    draped_m = smooth_m + normals * (bridged_m + ease_m)[:, None]
    draped_m += blurring * (smoothed(draped_m, 4) - draped_m)
    cloth = Cloth(draped_m, vertex_normals(draped_m, faces), faces, sparse.eye_array(len(draped_m), format="csr"))
    fine = covered < 0.5
    cells = np.floor(draped_m / np.where(fine, _FINE_CELL_M, _CELL_M)[:, None]).astype(int)
    # The two thighs are never merged.
    return cloth.clustered(np.column_stack([cells, fine, body.vertices_m[:, 0] > 0]))


def _garments(body: ShapedBody) -> list[tuple[Cloth, Fabric]]:
    """Cut the draped body along its seams. A face is of the first fabric that has it within all of its seams."""
    joints_m, cloth = body.joints_m, _draped(body)
    waist_m, chest_m = joints_m[J.PELVIS, 1] + 0.02, joints_m[J.SPINE2, 1] + 0.01
    ankle_m, wrist_m, neck_m = joints_m[J.LEFT_ANKLE, 1], joints_m[J.LEFT_WRIST, 0], joints_m[J.NECK]

    def beyond_m(points_m: Floats) -> dict[str, Floats]:
        x, y, z = points_m.T
        throat_m = y - neck_m[1] - 0.012 + 0.5 * (z - neck_m[2])
        zip_m = np.min([z - joints_m[J.SPINE2, 2], y - waist_m + 0.05, 0.05 - throat_m], axis=0)
        return {
            "boot": ankle_m + 0.045 - y,
            "shin": y - ankle_m - 0.17,
            "shin top": ankle_m + 0.21 - y,
            "waist": y - waist_m,
            "belt top": waist_m + 0.035 - y,
            "chest": y - chest_m,
            "chest top": chest_m + 0.045 - y,
            "cuff": np.abs(x) - wrist_m + 0.045,
            "wrist": np.abs(x) - wrist_m + 0.015,
            "collar": np.minimum(throat_m + 0.035, 0.105 - np.hypot(x, z - neck_m[2])),
            "throat": np.minimum(throat_m, 0.05 + 1.2 * (y - neck_m[1]).clip(0) - np.abs(x)),
            "zip left": np.minimum(0.006 - x, zip_m),
            "zip right": np.minimum(0.006 + x, zip_m),
            "hairline": np.minimum(y - body.stature_m + 0.115 - 0.8 * (z - joints_m[J.HEAD, 2]).clip(-0.07), throat_m),
        }

    for seam in beyond_m(cloth.vertices_m):
        cloth = cloth.cut(beyond_m(cloth.vertices_m)[seam])
    within = {seam: beyond > 0 for seam, beyond in beyond_m(cloth.vertices_m[cloth.faces].mean(1)).items()}
    left, pieces = ~within["boot"], []
    for fabric, seams in (
        (_HAIR, ["hairline"]),
        (_SKIN, ["throat"]),
        (_TRIM, ["collar"]),
        (_GLOVES, ["wrist"]),
        (_TRIM, ["cuff"]),
        (_TRIM, ["zip left", "zip right", "waist"]),
        (_TAPE, ["chest", "chest top"]),
        (_TRIM, ["waist", "belt top"]),
        (_JACKET, ["waist"]),
        (_TAPE, ["shin", "shin top"]),
        (_TROUSERS, []),
    ):
        own = np.all([left, *(within[seam] for seam in seams)], axis=0)
        pieces.append((cloth.piece(cloth.faces[own]), fabric))
        left = left & ~own
    return pieces


def _boot(body: ShapedBody, ankle: J) -> list[tuple[Cloth, Fabric]]:
    skin_m, ankle_m = body.vertices_m, body.joints_m[ankle]
    top_m = ankle_m[1] + 0.06
    foot = np.flatnonzero((skin_m[:, 1] < top_m) & (skin_m[:, 0] * ankle_m[0] > 0))

    def ring(height_m: float) -> Floats:
        return ring_round(skin_m[foot][skin_m[foot, 1] > height_m - 0.022], height_m, 0.008)

    upper = [ring(height_m) for height_m in np.linspace(0.02, top_m - 0.005, 7)]
    sole = [np.tile(ring(0).mean(0), (len(upper[0]), 1)), ring(0), upper[0]]
    return [(lofted(sole, skin_m, foot), _TRIM), (lofted(upper, skin_m, foot), _BOOTS)]


def _cap(body: ShapedBody) -> list[tuple[Cloth, Fabric]]:
    skin_m = body.vertices_m
    crown_m = skin_m[:, 1].max()
    scalp = np.flatnonzero(skin_m[:, 1] > crown_m - _BROW_M - 0.01)
    band_m = ring_round(skin_m[scalp], crown_m - _BROW_M, 0.008)
    middle_m = band_m.mean(0)
    dome = [
        middle_m + (band_m - middle_m) * np.cos(rise) ** 0.6 + (0, (_BROW_M + 0.016) * np.sin(rise), 0)
        for rise in np.linspace(0, np.pi / 2 - 1e-9, 7)
    ]
    forward = (unit(band_m - middle_m)[:, 2:] - 0.35).clip(0) / 0.65
    edge_m = band_m + forward**0.7 * (0, -0.012, 0.072)
    under, over = [band_m - (0, 0.004, 0), edge_m], [edge_m, band_m + (0, 0.006, 0) * (forward > 0)]
    return [(lofted(rings, skin_m, scalp), fabric) for rings, fabric in ((dome, _CAP), (over, _CAP), (under, _TRIM))]
