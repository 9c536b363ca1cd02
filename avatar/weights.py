"""Skin weights for any points around any skeleton."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.errors import InputError
from ..core.language import _
from . import METHODS
from .features import features_of
from .geodesic import Falloff, geodesic_weights
from .layout import Layout, layout_of
from .network import load_network, network_weights
from .skeleton import Skeleton

_CHUNK_VALUES = 2**22


@dataclass(frozen=True)
class Finish:
    """What is done to the network's answer. Chosen on the validation families."""

    reach: float = 0.3
    """How far weights are smoothed along the surface, as a share of the distance to the nearest bone."""
    floor: float = 0.02
    """Taken off every weight, because a softmax never says zero."""


UNFINISHED = Finish(reach=0, floor=0)


def skin_weights(vertices: Floats, faces: Ints, skeleton: Skeleton, method: str = METHODS[0]) -> tuple[Ints, Floats]:
    """Return (vertices, 4) joints, strongest first, and their weights. A point cloud has (0, 3) faces."""
    if method not in METHODS:
        raise InputError(
            _("No skinning method named {method!r}. Choose from: {names}.", method=method, names=", ".join(METHODS))
        )
    layout = layout_of(vertices, faces, skeleton)
    if method == "geodesic":
        return vertex_weights(layout, geodesic_weights(layout.nearest, Falloff()), UNFINISHED)
    return vertex_weights(layout, network_weights(load_network(), features_of(layout)), Finish())


def vertex_weights(layout: Layout, nearest_weights: Floats, finish: Finish) -> tuple[Ints, Floats]:
    """Carry the surface points' (points, k) weights to the character's vertices, four to each."""
    dense = layout.nearest.spread(nearest_weights, max(5, len(layout.bones.heads)))
    if finish.reach:
        dense = layout.surface.diffuse(dense, finish.reach * (layout.nearest.distances[:, 0] + 1e-3))
    spread = layout.surface.to_vertices
    joints, weights = np.empty((spread.shape[0], 4), np.int32), np.empty((spread.shape[0], 4), np.float32)
    step = _CHUNK_VALUES // dense.shape[1]
    for start in range(0, len(joints), step):
        rows = slice(start, start + step)
        shares = spread[rows] @ dense
        strongest = np.argsort(-shares, axis=1)[:, :5]
        kept = np.take_along_axis(shares, strongest, axis=1)
        # Lowering all by the fifth lets a joint fade out. Cutting it off would leave a crease where the fourth changes.
        kept = (kept[:, :4] - np.maximum(kept[:, 4:], finish.floor)).clip(0)
        kept[:, 0] += 1e-6
        joints[rows], weights[rows] = np.where(kept > 0, strongest[:, :4], 0), kept / kept.sum(axis=1, keepdims=True)
    return joints, weights
