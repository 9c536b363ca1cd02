"""Skin weights for any points around any skeleton."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.errors import InputError
from ..core.language import _
from . import METHODS
from .features import features_of
from .geodesic import Falloff, geodesic_weights
from .geometry import RigGeometry, rig_geometry
from .network import load_network, network_weights
from .skeleton import Skeleton

_CHUNK_VALUES = 2**22


@dataclass(frozen=True)
class Smoothing:
    """How the network's weights are smoothed and thinned. Chosen on the validation families."""

    reach: float = 0.3
    """How far weights are smoothed along the surface, as a share of the distance to the nearest bone."""
    floor: float = 0.02
    """Taken off every weight, because a softmax never says zero."""


NO_SMOOTHING = Smoothing(reach=0, floor=0)


def skin_weights(vertices: Floats, faces: Ints, skeleton: Skeleton, method: str = METHODS[0]) -> tuple[Ints, Floats]:
    """Return (vertices, 4) joints, strongest first, and their weights. A point cloud has (0, 3) faces."""
    if method not in METHODS:
        raise InputError(
            _("No skinning method named {method!r}. Choose from: {names}.", method=method, names=", ".join(METHODS))
        )
    geometry = rig_geometry(vertices, faces, skeleton)
    if method == "geodesic":
        return vertex_weights(geometry, geodesic_weights(geometry.nearest, Falloff()), NO_SMOOTHING)
    return vertex_weights(geometry, network_weights(load_network(), features_of(geometry)), Smoothing())


def vertex_weights(geometry: RigGeometry, nearest_weights: Floats, smoothing: Smoothing) -> tuple[Ints, Floats]:
    """Carry the surface points' (points, k) weights to the character's vertices, four to each."""
    dense = geometry.nearest.spread(nearest_weights, max(5, len(geometry.bones.heads)))
    if smoothing.reach:
        dense = geometry.surface.diffuse(dense, smoothing.reach * (geometry.nearest.distances[:, 0] + 1e-3))
    spread = geometry.surface.to_vertices
    joints, weights = np.empty((spread.shape[0], 4), np.int32), np.empty((spread.shape[0], 4), np.float32)
    step = _CHUNK_VALUES // dense.shape[1]
    for start in range(0, len(joints), step):
        rows = slice(start, start + step)
        shares = spread[rows] @ dense
        strongest = np.argsort(-shares, axis=1)[:, :5]
        kept = np.take_along_axis(shares, strongest, axis=1)
        # Lowering all by the fifth lets a joint fade out. Cutting it off would leave a crease where the fourth changes.
        kept = (kept[:, :4] - np.maximum(kept[:, 4:], smoothing.floor)).clip(0)
        kept[:, 0] += 1e-6
        joints[rows], weights[rows] = np.where(kept > 0, strongest[:, :4], 0), kept / kept.sum(axis=1, keepdims=True)
    return joints, weights
