"""The trunk, from the hips and shoulders alone."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...body.aiming import unit
from ...core.arrays import Floats
from .axes import between
from .centres import across, length


@dataclass(frozen=True)
class TrunkParameters:
    spine_share: float = 0.5
    """The share of a forward bend that the spine gives, where the hips give the rest. Chosen."""
    most_curve: float = np.radians(55)
    """The spine's share never comes to more than this. Chosen."""
    shortening_m: float = 0.035
    """A curve brings the shoulders nearer the hips by this for each radian. Derived from the mean bodies."""
    squared_shortening_m: float = 0.04
    """It also does by this times its square. Derived from the trunk's length."""


TRUNK = TrunkParameters()


@dataclass(frozen=True, eq=False)
class Trunk:
    """Arrays are (frames, 3) or (frames,)."""

    hips_m: Floats
    """Between them."""
    up: Floats
    """The direction from there to between the shoulders."""
    length_m: Floats
    front: Floats
    """At right angles to ``up``, halfway between the way that the hips face and the way that the shoulders do."""
    curve: Floats
    """How far forward the spine is likely to be curved, in radians."""

    @property
    def straight_m(self) -> Floats:
        """The length that it would have without its curve."""
        return np.asarray(self.length_m + TRUNK.shortening_m * self.curve + TRUNK.squared_shortening_m * self.curve**2)


def trunk_of(points_m: Mapping[str, Floats]) -> Trunk:
    """Return the trunk of (frames, 3) ``points_m`` in the world."""
    hips_m = between(points_m, "hip")
    chord_m = between(points_m, "shoulder") - hips_m
    up = unit(chord_m)
    hips_left, left = (unit(points_m[f"left_{part}"] - points_m[f"right_{part}"]) for part in ("hip", "shoulder"))
    front = unit(np.cross(hips_left, up))
    # Someone who lies on their face leans as far as someone who stoops, but their hips are not bent.
    thighs = unit(across(between(points_m, "knee") - hips_m, hips_left))
    hips_bent = np.arctan2(np.abs(np.vecdot(thighs, front)), -np.vecdot(thighs, up))
    bend = np.fmin(np.arctan2(np.maximum(-front[:, 1], 0), np.maximum(up[:, 1], 1e-6)), hips_bent)
    curve = TRUNK.most_curve * np.tanh(TRUNK.spine_share * bend / TRUNK.most_curve)
    return Trunk(hips_m, up, length(chord_m), unit(np.cross(hips_left + left, up)), curve)
