"""Volume and area of a closed triangle mesh."""

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.jit import kernel


def volume_m3(vertices_m: Floats, faces: Ints) -> float:
    """Return the volume inside (vertices, 3) points and their outward (faces, 3) triangles."""
    return float((vertices_m * area_vectors_m2(vertices_m, faces)).sum() / 3)


def area_vectors_m2(vertices_m: Floats, faces: Ints) -> Floats:
    """Return each vertex's (vertices, 3) outward share of the surface, which is also the volume's gradient."""
    vectors = np.zeros(vertices_m.shape)
    _add_area_vectors(np.array(vertices_m, np.float64, order="C"), faces.astype(np.uint32, order="C"), vectors)
    return vectors


def vertex_areas_m2(vertices_m: Floats, faces: Ints) -> Floats:
    """Return the (vertices,) share of the surface that each vertex stands for."""
    return np.asarray(np.linalg.norm(area_vectors_m2(vertices_m, faces), axis=1))


def blurred(values: Floats, faces: Ints, steps: int) -> Floats:
    """Give each of (vertices,) values, ``steps`` times over, the mean of the faces round it."""
    corners = faces.ravel()
    counts = np.maximum(np.bincount(corners, minlength=len(values)), 1)
    for _ in range(steps):
        values = np.bincount(corners, (values[faces] @ np.full(3, 1 / 3)).repeat(3), len(values)) / counts
    return values


@kernel
def _add_area_vectors(p: Floats, faces: Ints, out: Floats) -> None:
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        for i, j, k in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
            third = ((p[b, j] - p[a, j]) * (p[c, k] - p[a, k]) - (p[b, k] - p[a, k]) * (p[c, j] - p[a, j])) / 6
            out[a, i] += third
            out[b, i] += third
            out[c, i] += third
