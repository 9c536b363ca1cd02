"""A body's skin as balls that are fixed to its bones, for finding what it touches."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.joints import MIRRORED
from ..core.joints import Joint as J
from .kinematics import forward_kinematics
from .model import ShapedBody

_SLICES = {
    J.PELVIS: (1, 1), J.SPINE1: (1, 2), J.SPINE2: (1, 1), J.SPINE3: (1, 2), J.HEAD: (1, 2),
    J.LEFT_HIP: (1, 5), J.LEFT_KNEE: (1, 5), J.LEFT_ANKLE: (2, 3), J.LEFT_FOOT: (2, 1),
    J.LEFT_SHOULDER: (0, 4), J.LEFT_ELBOW: (0, 4), J.LEFT_WRIST: (0, 2), J.LEFT_HAND: (0, 2),
}  # fmt: skip
"""The axis that each bone's skin is sliced along at rest, and the number of slices."""
_WIDE = 1.25
"""A slice that is so much wider than deep gets two balls."""
_EXTREME = 0.02
"""This share of a slice's skin may lie beyond its balls on each side."""


@dataclass(frozen=True, eq=False)
class Balls:
    """The first is on the pelvis."""

    bones: Ints
    offsets_m: Floats
    """(n, 3) from the bone's joint, in its axes."""
    radii_m: Floats
    rest_m: Floats
    """(24, 3) the body's joints at rest."""

    def centres_m(self, rotvecs: Floats, pelvis_m: Floats) -> Floats:
        """Return the (..., n, 3) centres in (..., 24, 3) poses."""
        turned, joints_m = forward_kinematics(rotvecs, self.rest_m, pelvis_m)
        offsets_m = np.einsum("...nij,nj->...ni", turned[..., self.bones, :, :], self.offsets_m)
        return np.asarray(joints_m[..., self.bones, :] + offsets_m)

    def without(self, bones: list[J]) -> "Balls":
        kept = ~np.isin(self.bones, bones)
        return Balls(self.bones[kept], self.offsets_m[kept], self.radii_m[kept], self.rest_m)


@lru_cache(32)
def balls_of(body: ShapedBody) -> Balls:
    """Fit balls to slices of a body's own skin, so that a deep belly or a wide hip takes the room that it needs."""
    owners, found = body.model.weights.argmax(1), []
    owners[np.isin(owners, (J.LEFT_COLLAR, J.RIGHT_COLLAR))] = J.SPINE3
    for joint, (axis, count) in _SLICES.items():
        skin_m = body.vertices_m[owners == joint].astype(np.float64) - body.joints_m[joint]
        edges_m = np.linspace(skin_m[:, axis].min(), skin_m[:, axis].max(), count + 1) if len(skin_m) else np.zeros(1)
        for first_m, last_m in pairwise(edges_m):
            if len(slice_m := skin_m[(skin_m[:, axis] >= first_m) & (skin_m[:, axis] <= last_m)]):
                balls = _balls(slice_m, axis, edges_m[0], edges_m[-1], joint in (J.HEAD, J.LEFT_ANKLE, J.LEFT_FOOT))
                found += [(joint, *ball) for ball in balls]
                found += [(MIRRORED[joint], -x, *rest) for x, *rest in balls if MIRRORED[joint] != joint]
    table = np.array(found)
    return Balls(table[:, 0].astype(np.int64), table[:, 1:4].copy(), table[:, 4].copy(), body.joints_m)


def _balls(slice_m: Floats, axis: int, first_m: float, last_m: float, ends_free: bool) -> list[list[float]]:
    """Return the centre and the radius of a slice's balls. Where the skin ends in the open, they end with it."""
    low_m, high_m = np.quantile(slice_m, (_EXTREME, 1 - _EXTREME), axis=0)
    centre_m, half_m = (low_m + high_m) / 2, (high_m - low_m) / 2
    narrow, wide = sorted({0, 1, 2} - {axis}, key=half_m.__getitem__)
    pair = half_m[wide] > _WIDE * half_m[narrow]
    radius_m = float(half_m[narrow] if pair else (half_m[narrow] + half_m[wide]) / 2)
    if ends_free:
        centre_m[axis] = max(min(centre_m[axis], last_m - radius_m), first_m + radius_m)
    apart_m = (half_m[wide] - radius_m) * np.eye(3)[wide]
    return [[*(centre_m + side * apart_m), radius_m] for side in ((-1, 1) if pair else (0,))]
