"""Volume, area and normals of a closed triangle mesh."""

import numpy as np

from ..core.arrays import Floats, Ints


def volume_m3(vertices_m: Floats, faces: Ints) -> float:
    a, b, c = vertices_m.astype(np.float64)[faces.T]
    return float((a * np.cross(b, c)).sum() / 6)


def area_vectors_m2(vertices_m: Floats, faces: Ints) -> Floats:
    """Return each vertex's (vertices, 3) outward share of the surface, which is also the volume's gradient."""
    a, b, c = vertices_m[faces.T]
    thirds = np.cross(b - a, c - a) / 6
    return np.stack([np.bincount(faces.ravel(), axis.repeat(3), len(vertices_m)) for axis in thirds.T], axis=1)


def vertex_areas_m2(vertices_m: Floats, faces: Ints) -> Floats:
    return np.asarray(np.linalg.norm(area_vectors_m2(vertices_m, faces), axis=1))


def vertex_normals(vertices_m: Floats, faces: Ints) -> Floats:
    vectors = area_vectors_m2(vertices_m, faces)
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12))
