"""Principal components of body shape."""

import numpy as np

from ..core.arrays import Floats, Ints
from .model import COMPONENTS
from .surface import area_vectors_m2, vertex_areas_m2


def principal_dirs(template_m: Floats, faces: Ints, dirs: Floats, covariance: Floats) -> tuple[Floats, Floats]:
    """Return the (vertices, 3, 10) components of a population, and the (10,) share of its variance that each explains.

    Its bodies are the template plus a mix of (vertices, 3, n) ``dirs``, whose amounts have an (n, n) ``covariance``.
    This is PCA of the meshes without ever forming them. A vertex counts by its area, so that the finely meshed face
    and fingers do not outvote the trunk.
    """
    variances, axes = np.linalg.eigh(covariance)
    spread = dirs.reshape(-1, len(covariance)) @ (axes * np.sqrt(variances.clip(0)))
    weighted = spread * np.sqrt(vertex_areas_m2(template_m, faces)).repeat(3)[:, None]
    variances, axes = np.linalg.eigh(weighted.T @ weighted)
    components = (spread @ axes[:, ::-1][:, :COMPONENTS]).reshape(-1, 3, COMPONENTS)
    swelling = np.tensordot(area_vectors_m2(template_m, faces), components, 2)
    return components * np.where(swelling < 0, -1, 1), variances[::-1][:COMPONENTS] / variances.sum()
