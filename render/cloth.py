"""A mesh that is bound to a body, and the few operations that clothes are made with."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.spatial import ConvexHull

from ..body.aiming import unit
from ..core.arrays import Floats, Ints
from ..core.formats.gltf import vertex_normals

RING = 16
"""Vertices round a shoe or a cap."""


@dataclass(frozen=True, eq=False)
class Cloth:
    """A mesh at rest, each of whose vertices follows some of a body's."""

    vertices_m: Floats
    """(vertices, 3)."""
    normals: Floats
    """(vertices, 3)."""
    faces: Ints
    """(faces, 3) counter-clockwise seen from outside."""
    binding: sparse.csr_array
    """(vertices, the body's vertices); each row sums to one."""

    def resampled(self, mix: sparse.csr_array, faces: Ints) -> "Cloth":
        """Return a mesh whose vertices are (new vertices, vertices) weighted means of these."""
        return Cloth(mix @ self.vertices_m, unit(mix @ self.normals), faces, sparse.csr_array(mix @ self.binding))

    def clustered(self, cells: Ints) -> "Cloth":
        """Merge the vertices that share a row of (vertices, n) ``cells``. This is vertex clustering."""
        _, merged, counts = np.unique(cells, axis=0, return_inverse=True, return_counts=True)
        merged = merged.ravel()  # NumPy 2.0.0 gives a column.
        mix = sparse.csr_array((1 / counts[merged], (merged, np.arange(len(merged)))))
        faces = merged[self.faces]
        return self.resampled(mix, faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)])

    def cut(self, beyond_m: Floats) -> "Cloth":
        """Split the faces along the line where the (vertices,) ``beyond_m`` is zero."""
        count, sides = len(beyond_m), beyond_m[self.faces] > 0
        crossed = sides.any(1) & ~sides.all(1)
        alone = (sides[crossed] != (sides[crossed].sum(1, keepdims=True) == 2)).argmax(1)
        tip, left, right = np.take_along_axis(self.faces[crossed], (alone[:, None] + np.arange(3)) % 3, 1).T
        edges, edge_of = np.unique(np.sort(np.c_[np.r_[tip, tip], np.r_[left, right]]), axis=0, return_inverse=True)
        shares = np.abs(beyond_m[edges[:, ::-1]]) / np.abs(beyond_m[edges]).sum(1, keepdims=True)
        new = sparse.csr_array((shares.ravel(), (np.arange(edges.size) // 2, edges.ravel())), (len(edges), count))
        on_left, on_right = count + edge_of.reshape(2, -1)
        pieces = np.c_[tip, on_left, on_right], np.c_[on_left, left, right], np.c_[on_left, right, on_right]
        return self.resampled(
            sparse.vstack([sparse.eye_array(count), new], "csr"), np.vstack([self.faces[~crossed], *pieces])
        )

    def piece(self, faces: Ints) -> "Cloth":
        """Return some (faces, 3) of it, with vertices of their own."""
        kept, own = np.unique(faces, return_inverse=True)
        return Cloth(self.vertices_m[kept], self.normals[kept], own.reshape(-1, 3), self.binding[kept])


def sewn(pieces: list[Cloth]) -> Cloth:
    """Return several meshes as one."""
    starts = np.cumsum([0, *(len(each.vertices_m) for each in pieces)])
    return Cloth(
        np.vstack([each.vertices_m for each in pieces]),
        np.vstack([each.normals for each in pieces]),
        np.vstack([each.faces + start for each, start in zip(pieces, starts, strict=False)]),
        sparse.vstack([each.binding for each in pieces], "csr"),
    )


def to_hull_m(points_m: Floats, directions: Floats, hull_of_m: Floats) -> Floats:
    """Return how far (n, 3) points are from the convex hull of other points, along their (n, 3) unit directions."""
    planes = ConvexHull(hull_of_m).equations.astype(np.float32)
    inside_m = -(points_m @ planes[:, :3].T + planes[:, 3])
    return np.asarray((inside_m / np.maximum(directions @ planes[:, :3].T, 1e-6)).min(1).clip(0))


def ring_round(points_m: Floats, height_m: float, ease_m: float) -> Floats:
    """Return a level (RING, 3) oval at a height, which passes ``ease_m`` outside the outline of (n, 3) points."""
    low_m, high_m = points_m.min(0), points_m.max(0)
    turn = np.linspace(0, 2 * np.pi, RING, endpoint=False)
    around = np.column_stack([np.sin(turn), 0 * turn, np.cos(turn)])
    ring_m = (low_m + high_m) / 2 + ((high_m - low_m) / 2 + ease_m) * np.sign(around) * np.abs(around) ** 0.85
    ring_m[:, 1] = height_m
    return np.asarray(ring_m)


def lofted(rings_m: list[Floats], body_m: Floats, follows: Ints) -> Cloth:
    """Return the surface over (RING, 3) rings, from the bottom up.

    Each vertex follows the nearest of those vertices of the (vertices, 3) body that ``follows`` lists.
    """
    vertices_m, corner = np.vstack(rings_m), np.arange(RING * (len(rings_m) - 1))
    beside = corner - corner % RING + (corner + 1) % RING
    faces = np.vstack([np.c_[corner, beside, corner + RING], np.c_[beside, beside + RING, corner + RING]])
    nearest = follows[np.linalg.norm(vertices_m[:, None] - body_m[follows], axis=2).argmin(1)]
    binding = sparse.csr_array((np.ones(len(nearest)), (np.arange(len(nearest)), nearest)), (len(nearest), len(body_m)))
    return Cloth(vertices_m, vertex_normals(vertices_m, faces), faces, binding)
