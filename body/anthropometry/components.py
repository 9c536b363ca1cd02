"""Principal components of body shapes."""

import numpy as np

from ...core.arrays import Floats, Ints
from ..mesh_measures import area_vectors_m2, vertex_areas_m2
from ..model import COMPONENTS

_MEASUREMENT_WEIGHT = 0.2
"""A millimetre of one measurement counts as this much of a millimetre all over the skin. Without it, the ten components
would ignore the head, which has a twentieth of the skin and a fifth of the measurements."""


def principal_dirs(
    template_m: Floats, faces: Ints, dirs: Floats, covariance: Floats, slopes: Floats | None = None
) -> tuple[Floats, Floats]:
    """Return the (vertices, 3, 10) components of a population, and the (10,) share of its variance that each explains.

    Its bodies are the template plus a mix of (vertices, 3, n) ``dirs``, whose amounts have an (n, n) ``covariance`` and
    change the measured lengths by (lengths, n) ``slopes``. This equals PCA of all the centred meshes without making
    them. A vertex counts by its area, so that the finely meshed face and fingers do not outvote the trunk.
    """
    variances, axes = np.linalg.eigh(covariance)
    root = axes * np.sqrt(variances.clip(0))
    spread = dirs @ root
    shares = vertex_areas_m2(template_m, faces)
    shares /= shares.sum()
    weighted = ((spread - np.tensordot(shares, spread, 1)) * np.sqrt(shares)[:, None, None]).reshape(-1, len(root))
    of_skin = weighted.T @ weighted
    measured = np.zeros((1, len(root))) if slopes is None else _MEASUREMENT_WEIGHT * slopes @ root
    kept = np.linalg.eigh(of_skin + measured.T @ measured)[1][:, -COMPONENTS:]
    explained, turn = np.linalg.eigh(kept.T @ of_skin @ kept)
    components = spread @ (kept @ turn[:, ::-1])
    swelling = np.tensordot(area_vectors_m2(template_m, faces), components, 2)
    return components * np.where(swelling < 0, -1, 1), explained[::-1] / of_skin.trace()
