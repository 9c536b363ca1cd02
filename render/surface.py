"""What shading needs to know about a triangle mesh."""

import numpy as np

from ..core.arrays import Floats, Ints

LIGHT = np.array([0.35, 0.85, 0.4]) / np.linalg.norm([0.35, 0.85, 0.4])
"""(3,) towards the lamp that casts the shadow, in the world."""

FLOOR_FROM_WORLD = np.eye(4)
"""(4, 4) drops a point along the light on to the floor."""
FLOOR_FROM_WORLD[:3, 1] -= LIGHT / LIGHT[1]


def vertex_normals(vertices_m: Floats, faces: Ints) -> Floats:
    """Return (vertices, 3) unit normals, weighted by area; zero for a vertex of no face."""
    a, b, c = (vertices_m[faces[:, corner]] for corner in range(3))
    of_faces = np.cross(b - a, c - a)
    sums = [np.bincount(faces.ravel(), np.repeat(of_faces[:, axis], 3), len(vertices_m)) for axis in range(3)]
    normals = np.stack(sums, axis=-1)
    return np.asarray(normals / np.maximum(np.linalg.norm(normals, axis=-1, keepdims=True), 1e-20), np.float32)
