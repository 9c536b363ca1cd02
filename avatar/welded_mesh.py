"""The mesh that weights are computed on: welded, of bounded size, and with faces even for a point cloud."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import splu
from scipy.spatial import KDTree

from ..core.arrays import Bools, Floats, Ints
from ..core.formats.gltf import vertex_normals

MAX_POINTS = 24_000
"""Denser meshes are clustered down to about this many points, so that cost hardly grows with their size."""
_MAX_CLOUD_POINTS = 12_000
_CLOUD_NEIGHBOURS = 8
_LONGEST_CLOUD_EDGE = 0.12
"""As a share of the character's size. A stray point further off than this is left as a loose part."""
_STRAY_SPACING = 2.5
"""So is one that is this many times as far from its neighbours as they are from theirs."""


@dataclass(frozen=True, eq=False)
class WeldedMesh:
    """A character's skin, simplified, with the way back to its own vertices."""

    points: Floats
    """(points, 3) in the unit cube's frame."""
    faces: Ints
    """(triangles, 3). Those of a cloud join neighbours, overlap and face either way."""
    meshed: Bools
    """(points,) whether a point lies on the character's own faces."""
    to_vertices: Any
    """Sparse (vertices, points) interpolation back to the character's vertices."""

    @cached_property
    def normals(self) -> Floats:
        """(points, 3); zero in a cloud."""
        return vertex_normals(self.points, self.faces) * self.meshed[:, None]

    @cached_property
    def _face_areas(self) -> Floats:
        a, b, c = self.points[self.faces.T]
        return np.asarray(np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2)

    @cached_property
    def areas(self) -> Floats:
        """(points,) the share of the surface that each stands for."""
        return np.bincount(self.faces.ravel(), self._face_areas.repeat(3) / 3, len(self.points)) + 1e-10

    @cached_property
    def pieces(self) -> Ints:
        """(points,) which connected piece each belongs to."""
        return _pieces(_edges(self.faces), len(self.points))

    @cached_property
    def _laplacian(self) -> Any:
        """Cotangent weights, kept positive so that diffusion never overshoots on slivers."""
        corners = self.points[self.faces]
        ahead, behind = np.roll(corners, -1, axis=1) - corners, np.roll(corners, 1, axis=1) - corners
        cotangents = np.einsum("fci,fci->fc", ahead, behind) / (2 * self._face_areas[:, None] + 1e-14)
        ends = np.roll(self.faces, -1, axis=1).ravel(), np.roll(self.faces, 1, axis=1).ravel()
        links = sparse.csr_array((cotangents.clip(-20, 20).ravel() / 2, ends), shape=(len(self.points),) * 2)
        links = links + links.T
        links.data = np.maximum(links.data, 1e-3)
        return sparse.diags_array(links.sum(axis=1)) - links

    def diffuse(self, values: Floats, reach: Floats) -> Floats:
        """Smooth (points, columns) values along the surface, over about (points,) ``reach``."""
        hold = self.areas / reach**2
        system = (self._laplacian + sparse.diags_array(hold)).tocsc()
        solver = splu(system, permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
        return np.asarray(solver.solve(hold[:, None] * values), np.float32).clip(0)


def welded_mesh_of(vertices: Floats, faces: Ints) -> WeldedMesh:
    """Weld (vertices, 3) points of the unit cube, so that both sides of a seam get one weight and cannot tear."""
    welded = _cells(vertices, 1e-5)
    points, faces = _merged(vertices, faces, welded)
    meshed = np.bincount(faces.ravel(), minlength=len(points)) > 0
    clusters, cell = _clusters(points, faces, meshed)
    centres, faces = _merged(points, faces, clusters)
    meshed = np.bincount(faces.ravel(), minlength=len(centres)) > 0
    if not meshed.all():
        faces = np.vstack([faces, _cloud_faces(centres, np.flatnonzero(~meshed))])
    spread = sparse.csr_array((np.ones(len(points)), (np.arange(len(points)), clusters)))
    if cell:
        ends = _edges(faces)
        links = sparse.csr_array((np.ones(ends.shape[1]), tuple(ends)), shape=(len(centres),) * 2)
        spread = (spread @ (links + links.T + sparse.eye_array(len(centres)))).tocsr()
        offsets = points.repeat(np.diff(spread.indptr), axis=0) - centres[spread.indices]
        squared = np.einsum("ni,ni->n", offsets, offsets) / cell**2
        spread.data = np.exp(-2 * squared.clip(max=25))
        spread = sparse.diags_array(1 / spread.sum(axis=1)) @ spread
    return WeldedMesh(centres, faces, meshed, spread.tocsr().astype(np.float32)[welded])


def _cells(points: Floats, size: float) -> Ints:
    """Number the occupied cells of a grid, and return each point's."""
    steps = np.round(points / size).astype(np.int64) + 2**19
    return np.unique(steps @ (1, 2**20, 2**40), return_inverse=True)[1]


def _edges(faces: Ints) -> Ints:
    return np.stack([faces.ravel(), np.roll(faces, 1, axis=1).ravel()])


def _pieces(edges: Ints, count: int) -> Ints:
    links = sparse.coo_array((np.ones(edges.shape[1], bool), tuple(edges)), shape=(count, count))
    return np.asarray(connected_components(links, directed=False)[1])


def _merged(points: Floats, faces: Ints, groups: Ints) -> tuple[Floats, Ints]:
    """Return each group's centre, and the faces that still have three corners."""
    centres = np.stack([np.bincount(groups, column) for column in points.T], axis=1) / np.bincount(groups)[:, None]
    faces = groups[faces]
    return centres, faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]


def _clusters(points: Floats, faces: Ints, meshed: Bools) -> tuple[Ints, float]:
    """Return each point's cluster and the clusters' width; 0 if there are few enough points as it is."""
    limit = MAX_POINTS if meshed.mean() > 0.5 else _MAX_CLOUD_POINTS
    if len(points) <= limit:
        return np.arange(len(points)), 0.0
    cell = 0.002
    while (count := (cells := _cells(points, cell)).max() + 1) > limit:
        cell *= max(1.1, (count / limit) ** 0.5)
    # Two fingers in one cell stay apart, unless the mesh is such a heap of scraps that this keeps too many points.
    edges = _edges(faces)
    joined = _pieces(edges[:, cells[edges[0]] == cells[edges[1]]], len(points))
    clusters = np.unique(np.where(meshed, joined + count, cells), return_inverse=True)[1]
    return (clusters if clusters.max() < 2 * limit else cells), cell


def _cloud_faces(points: Floats, loose: Ints) -> Ints:
    """Span each loose point and pairs of its neighbours, which covers a surface however unevenly it is sampled."""
    count = min(_CLOUD_NEIGHBOURS, len(points) - 1)
    if count < 2:
        return np.empty((0, 3), np.int64)
    distances, near = KDTree(points).query(points, list(range(2, count + 2)))
    spacings = distances.mean(axis=1)
    loose = loose[spacings[loose] < _STRAY_SPACING * np.median(spacings[near[loose]], axis=1)]
    distances, near = distances[loose], near[loose]
    first, second = np.triu_indices(count, 1)
    first, second = first[second - first <= 2], second[second - first <= 2]
    faces = np.stack(np.broadcast_arrays(loose[:, None], near[:, first], near[:, second]), axis=-1)
    return np.asarray(faces[distances[:, second] < _LONGEST_CLOUD_EDGE])
