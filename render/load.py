"""What someone holds, as the edges of a box."""

from itertools import product

import numpy as np

from ..body.contact import UP
from ..core.arrays import Floats
from ..tracking.fitting.loads import level_axes
from . import colours as palette

_EDGES = np.concatenate(
    [np.roll([*product(np.linspace(-0.5, 0.5, 48), (-0.5, 0.5), (-0.5, 0.5))], axis, 1) for axis in range(3)]
)


def load_points(load_m: Floats | None, joints_m: Floats) -> Floats:
    """Return rows of world XYZ and RGB for one frame's (2, 3) ``Motion.load_m``; none if nothing is held."""
    if load_m is None or not np.isfinite(load_m).all():
        return np.empty((0, 6), np.float32)
    places_m = load_m[0] + _EDGES * load_m[1] @ level_axes(joints_m, UP)
    return np.hstack([places_m, np.broadcast_to(palette.LOAD, places_m.shape)], dtype=np.float32)
