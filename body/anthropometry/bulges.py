"""Smooth free deformations, with which a population's mean can leave the shapes that the base body knows."""

import numpy as np

from ...core.arrays import Floats
from ...core.joints import Joint

_CENTRES = 90
_WIDTH_M = 0.07
_SD_M = 0.003


def bulges(template_m: Floats, joints_m: Floats) -> Floats:
    """Return (vertices, 3, n) mirror-symmetric Gaussian displacements, spread evenly from knees to elbows."""
    x, y, _ = template_m.T
    places_m = template_m[(x >= 0) & (x < joints_m[Joint.LEFT_WRIST, 0] - 0.2) & (y > joints_m[Joint.LEFT_KNEE, 1])]
    distances_m, fields = np.full(len(places_m), np.inf), []
    for _ in range(_CENTRES):
        centre_m = places_m[distances_m.argmax()]
        distances_m = np.minimum(distances_m, np.linalg.norm(places_m - centre_m, axis=1))
        left, right = (
            np.exp(-0.5 * ((template_m - centre_m * (side, 1, 1)) ** 2).sum(1) / _WIDTH_M**2) for side in (1, -1)
        )
        fields.append(np.stack([left - right, left + right, left + right], axis=1)[:, :, None] * np.eye(3))
    return _SD_M * np.concatenate(fields, axis=2, dtype=np.float32)
