"""What the network is told about a character, its joints, and each point against its nearest joints."""

from dataclasses import dataclass

import numpy as np

from ..body.aiming import unit
from ..core.arrays import Floats, Ints
from .geodesic import NEAREST, Falloff, geodesic_weights
from .geometry import RigGeometry

OCTAVES = 4
"""The paper's L."""
_TINY = 2e-3
"""Of the character's size: keeps logarithms of lengths finite."""


@dataclass(frozen=True, eq=False)
class SkinFeatures:
    """The network's input for one character. Places are in the unit cube's frame."""

    sdf: Floats
    """(32, 32, 32)."""
    joint_places: Floats
    """(joints, 3)."""
    joints: Floats
    """(joints, features)."""
    edges: Ints
    """(2, edges) from and to: every bone both ways, and every joint to itself."""
    places: Floats
    """(points, 3)."""
    nearest: Ints
    """(points, NEAREST) joints."""
    nearest_parents: Ints
    """(points, NEAREST) the joint whose bone each of those continues."""
    valid: Floats
    """(points, NEAREST) 0 for padding, otherwise 1."""
    pairs: Floats
    """(points, NEAREST, features)."""


def positional_encoding(places: Floats) -> Floats:
    """NeRF's positional encoding of (n, 3) places, as (n, 2 * OCTAVES * 3)."""
    angles = (places[:, None] * (np.pi * 2.0 ** np.arange(OCTAVES))[:, None]).reshape(len(places), -1)
    return np.hstack([np.sin(angles), np.cos(angles)]).astype(np.float32)


def features_of(geometry: RigGeometry, rows: Ints | slice = slice(None)) -> SkinFeatures:
    """Describe the surface points in ``rows``."""
    bones, nearest = geometry.bones, geometry.nearest
    owned = geodesic_weights(nearest, Falloff(alpha=0.0, power=12.0))
    shares = geometry.surface.areas @ nearest.spread(owned, len(bones.heads)) + 1e-12
    girths = geometry.surface.areas @ nearest.spread(owned * nearest.distances.clip(max=1), len(bones.heads))
    radii = np.where(shares > 1e-7, girths / shares, 0.03) + _TINY
    normals, facing = _facing(geometry)
    columns = _bone_pairs(geometry, rows, radii, normals)
    columns += [column[rows] for column in _heat_pairs(geometry, owned, facing) + _piece_pairs(geometry, owned)]
    children = np.flatnonzero(bones.parents >= 0)
    links = np.stack([children, bones.parents[children]])
    return SkinFeatures(
        sdf=geometry.solid.sdf_grid(),
        joint_places=bones.heads,
        joints=_stacked(_joints(geometry, shares / shares.sum(), radii)),
        edges=np.hstack([links, links[::-1], np.tile(np.arange(len(radii)), (2, 1))]),
        places=geometry.surface.points[rows],
        nearest=nearest.joints[rows],
        nearest_parents=bones.parents[nearest.joints[rows]],
        valid=np.isfinite(nearest.distances[rows]).astype(np.float32),
        pairs=_stacked(columns),
    )


def _stacked(columns: list[Floats]) -> Floats:
    return np.stack(np.broadcast_arrays(*columns), axis=-1, dtype=np.float32).clip(-6, 6)


def _log_length(length: Floats) -> Floats:
    return np.log((length + _TINY) / 0.05)


def _dot(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.einsum("...i,...i->...", a, b))


def _facing(geometry: RigGeometry) -> tuple[Floats, Floats]:
    """Return (points, 3) outward normals, and the (points, k) cosines of their angles to the way from each bone."""
    surface = geometry.surface
    facing = _dot(surface.normals[:, None], unit(geometry.bones.offsets(surface.points, geometry.nearest.joints)))
    # Some exporters wind a whole piece inside out.
    outward = np.where(np.bincount(surface.pieces, facing[:, 0] + 0.25) >= 0, 1, -1)[surface.pieces, None]
    return surface.normals * outward, facing * outward


def _joints(geometry: RigGeometry, shares: Floats, radii: Floats) -> list[Floats]:
    bones = geometry.bones
    has_parent = bones.parents >= 0
    depths = geometry.solid.signed_distance(bones.along(np.array([0, 0.5, 1])))
    children = np.bincount(bones.parents[has_parent], minlength=len(radii))
    gaps = np.linalg.norm(bones.heads - bones.tails[bones.parents], axis=1) * has_parent
    flags = [has_parent, bones.open_ended, children == 0, children > 1, bones.deforming, gaps > 1e-3]
    return [
        *(flag.astype(float) for flag in flags),
        *np.arcsinh(depths.T / 0.02),
        *np.arcsinh(depths.T / radii),
        geometry.solid.contains(bones.along(np.linspace(0, 1, 8))).mean(axis=1),
        _log_length(bones.lengths),
        _log_length(radii),
        np.log(shares * len(shares) + 0.01) / 2,
        np.arcsinh(gaps / radii),
        _dot(bones.directions, bones.directions[bones.parents]) * has_parent,
        bones.directions[:, 1],
        np.abs(bones.directions[:, 0]),
    ]


def _bone_pairs(geometry: RigGeometry, rows: Ints | slice, radii: Floats, normals: Floats) -> list[Floats]:
    """Where a point lies against each of its bones, mostly in units of the limb's own thickness."""
    bones, joints = geometry.bones, geometry.nearest.joints[rows]
    points, normals = geometry.surface.points[rows], normals[rows, None]
    geodesic = geometry.nearest.distances[rows].clip(max=2) + _TINY
    offsets = bones.offsets(points, joints)
    straight = np.linalg.norm(offsets, axis=-1) + _TINY
    from_head, from_tail = points[:, None] - bones.heads[joints], points[:, None] - bones.tails[joints]
    directions, radius, closest = bones.directions[joints], radii[joints], geodesic[:, :1]
    along = _dot(from_head, directions)
    mitres = unit(bones.directions + bones.directions[bones.parents] * (bones.parents >= 0)[:, None])
    seen = sum(geometry.solid.contains(points[:, None] - share * offsets) for share in (0.15, 0.35, 0.55, 0.8)) / 4
    return [
        np.arange(NEAREST) / NEAREST * 4 - 2,
        _log_length(geodesic),
        _log_length(closest),
        np.log(geodesic / closest),
        (closest / geodesic) ** 6 * 2,
        np.log(straight / straight.min(axis=1, keepdims=True)),
        np.log(geodesic / straight) * 3,
        np.log(straight / radius),
        np.log(np.linalg.norm(from_head, axis=-1) / straight + 0.1),
        np.log(np.linalg.norm(from_tail, axis=-1) / straight + 0.1),
        np.arcsinh(2 * along / bones.lengths[joints] - 1),
        np.arcsinh(2 * along / radius),
        np.arcsinh(2 * _dot(from_tail, directions) / radius),
        np.arcsinh(2 * _dot(from_head, mitres[joints]) / closest),
        _dot(unit(from_head), directions),
        _dot(unit(from_tail), directions),
        _dot(normals, directions),
        unit(offsets)[..., 1],
        np.asarray(seen) * 2 - 1,
    ]


def _heat_pairs(geometry: RigGeometry, owned: Floats, facing: Floats) -> list[Floats]:
    """Each bone's heat after it has spread along the surface (Baran and Popović, 2007).

    Once from the nearest bone, and once from the nearest that lies behind the skin: a flank is not the arm's beside it.
    """
    surface, nearest = geometry.surface, geometry.nearest
    behind = (nearest.distances.clip(max=2) + _TINY) / np.where(surface.meshed[:, None], 0.5 * facing + 0.501, 1)
    closest = behind.min(axis=1, keepdims=True)
    backed = (closest / behind) ** 40
    backed /= backed.sum(axis=1, keepdims=True)
    columns = [facing, np.log(behind / closest)]
    direct = nearest.distances[:, 0] + _TINY
    for sources, lengths, reaches in (owned, direct, (0.4, 2.0)), (backed, closest[:, 0], (0.4, 0.7)):
        for reach in reaches:
            heat = surface.diffuse(nearest.spread(sources, len(geometry.bones.heads)), reach * lengths)
            heat = np.take_along_axis(heat, nearest.joints, axis=1)
            columns += [3 * heat, np.log(heat + 3e-3) / 2 + 1]
    return columns


def _piece_pairs(geometry: RigGeometry, owned: Floats) -> list[Floats]:
    """How much of a point's connected piece each bone owns: a buckle or an armour plate moves as one."""
    surface, nearest = geometry.surface, geometry.nearest
    sources = nearest.spread(owned, len(geometry.bones.heads))
    piece_areas = np.bincount(surface.pieces, surface.areas)
    piece_sums = np.zeros((len(piece_areas), sources.shape[1]))
    np.add.at(piece_sums, surface.pieces, sources * surface.areas[:, None])
    piece_shares = (piece_sums / piece_areas[:, None])[surface.pieces[:, None], nearest.joints]
    return [
        3 * piece_shares,
        np.log(piece_shares + 3e-3) / 2 + 1,
        (piece_sums.max(axis=1) / piece_areas)[surface.pieces, None] * 2 - 1,
        np.log(piece_areas / piece_areas.sum())[surface.pieces, None] / 3 + 1,
        _log_length(np.sqrt(surface.areas))[:, None] + 1,
        surface.meshed[:, None].astype(float),
    ]
