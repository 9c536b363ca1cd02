"""A simulation's loads and stands, as solids and as things."""

import math

import numpy as np

from ..core.arrays import Floats
from ..core.language import _
from ..core.solids import CENTRE, HALF, solids_at
from ..core.things import Prop, Thing, Triple


def box_on(point_m: Floats, size_m: Floats | Triple, yaw: float) -> Floats:
    """Return the solid of a box whose bottom has its middle at a (3,) point."""
    return solids_at(point_m + np.array([0, size_m[1] / 2, 0]), np.asarray(size_m), yaw)


def yaw_of_solid(solid: Floats) -> Floats:
    """Return the turn of (..., 8) solids, in radians."""
    return np.arctan2(solid[..., 7], solid[..., 6])


def triple(values: Floats) -> Triple:
    """Return three numbers to a tenth of a millimetre."""
    x, y, z = np.round(values, 4).tolist()
    return x, y, z


def load_thing(solid: Floats, load_kg: float | None, name: str = "") -> Thing:
    """Return a load as a box. One of unknown weight is drawn as a light one."""
    place_m, turn_deg = triple(solid[CENTRE] - (0, solid[4], 0)), round(math.degrees(yaw_of_solid(solid)), 1)
    return Thing("box", place_m, turn_deg, triple(2 * solid[HALF]), name or _("Load"), mass_kg=min(load_kg or 0.1, 200))


def held_prop(thing: Thing, loads: Floats, start: int) -> Prop:
    """Return the prop of a load that is in the hands, where its (frames, 8) solids are, from a frame on."""
    return Prop(thing, start, start + len(loads), tuple(np.degrees(yaw_of_solid(loads)).round(1).tolist()))


def as_seen(loads: Floats) -> Floats:
    """Return (frames, 8) solids as the (frames, 2, 3) rows of ``Motion.load_m``."""
    return np.stack([loads[:, CENTRE], 2 * loads[:, HALF]], 1)
