"""Where each tape lies on a mesh: as mixes of vertices, so that it stays on the skin of any shape and pose."""

from dataclasses import dataclass

import numpy as np

from ...core.arrays import Bools, Floats, Ints
from ...core.joints import Joint
from ..items import Item
from ..mesh_measures import area_vectors_m2
from ..model import BodyModel

X, Y, Z = np.eye(3)
_OUTWARD = {"outer arm": Y, "inner arm": -Y, "back": -Z}
"""The side of the T-posed body along which a length runs."""
_NEAR_CHORD_M = 0.075
"""Skin further than this from the line between two landmarks is another part's, such as the flank under an arm."""
_ARMS = list(range(Joint.LEFT_SHOULDER, Joint.RIGHT_HAND + 1))


@dataclass(frozen=True, eq=False)
class SkinPoints:
    """Points on the edges of a mesh, which follow it into any shape."""

    vertices: Ints
    """(points, 2) the ends of the edge that each lies on."""
    shares: Floats
    """(points, 2). Both are zero for the origin, which is on the floor and on the midline."""

    def on(self, per_vertex: Floats) -> Floats:
        """Interpolate any (vertices, ...) values."""
        return np.asarray(np.einsum("pe,pe...->p...", self.shares, per_vertex[self.vertices]))

    def take(self, which: Ints | Bools) -> "SkinPoints":
        """Return the points at these indices, or under this mask."""
        return SkinPoints(self.vertices[which], self.shares[which])

    @staticmethod
    def joined(parts: "list[SkinPoints]") -> "SkinPoints":
        """Return all the parts' points, in order."""
        return SkinPoints(np.concatenate([p.vertices for p in parts]), np.concatenate([p.shares for p in parts]))


ORIGIN = SkinPoints(np.zeros((1, 2), int), np.zeros((1, 2)))


class Sections:
    """Cuts a model's mean body, in the T-pose, where no limb touches another."""

    def __init__(self, model: BodyModel, landmarks: dict[str, int]) -> None:
        self._landmarks, self._rest_m, self._joints_m = landmarks, model.template_m, model.shaped().joints_m
        edges = np.stack([model.faces, np.roll(model.faces, 1, axis=1)], axis=2).reshape(-1, 2)
        self._edges = edges[edges[:, 0] < edges[:, 1]]
        self._outward = area_vectors_m2(model.template_m, model.faces)
        left, arms = model.template_m[:, 0] > 1e-4, model.weights[:, _ARMS].sum(1) > 0.5
        upper = model.template_m[:, 1] > self._joints_m[Joint.SPINE2, 1]
        neck = model.weights[:, [Joint.NECK, Joint.HEAD]].sum(1) > 0.05
        self._regions = {"trunk": ~arms, "leg": left, "head": neck, "neck": neck, "back": ~arms}
        self._regions |= dict.fromkeys(("shoulder", "arm", "outer arm", "inner arm"), left & upper & ~neck)

    def of(self, item: Item) -> SkinPoints:
        """Return the points between or round which a measurement is taken."""
        marks = [self._mark(name) for name in item.landmarks]
        if item.method in ("height", "across"):
            return SkinPoints.joined([*marks, ORIGIN])
        if item.method in ("rise", "through"):
            return SkinPoints.joined(marks)
        places_m = [mark.on(self._rest_m)[0] for mark in marks]
        if item.method != "length":
            return self._cut(places_m[0], self._normal(item.region, places_m), item.region)
        path = marks[:1]
        for start_m, end_m, mark in zip(places_m, places_m[1:], marks[1:], strict=False):
            path += [self._between(start_m, end_m, item.region), mark]
        return SkinPoints.joined(path)

    def _mark(self, name: str) -> SkinPoints:
        return SkinPoints(np.full((1, 2), self._landmarks[name]), np.full((1, 2), 0.5))

    def _normal(self, region: str, places_m: list[Floats]) -> Floats:
        if len(places_m) == 2:
            return np.cross(places_m[1] - places_m[0], Z if region == "shoulder" else X)
        if region == "neck":
            return np.asarray(self._joints_m[Joint.HEAD] - self._joints_m[Joint.NECK])
        return np.asarray(X if region == "arm" else Y)

    def _cut(self, through_m: Floats, normal: Floats, region: str) -> SkinPoints:
        sides = ((self._rest_m - through_m) @ normal)[self._edges]
        crossing = ((sides[:, 0] > 0) != (sides[:, 1] > 0)) & self._regions[region][self._edges].all(1)
        reach = abs(sides[crossing])
        return SkinPoints(self._edges[crossing], reach[:, ::-1] / reach.sum(1, keepdims=True))

    def _between(self, start_m: Floats, end_m: Floats, region: str) -> SkinPoints:
        """Return the skin's profile from one landmark to the next, in order and without them."""
        chord_m, outward = end_m - start_m, _OUTWARD[region]
        cut = self._cut(start_m, np.cross(chord_m, outward), region)
        along = (cut.on(self._rest_m) - start_m) @ chord_m / (chord_m @ chord_m)
        beneath_m = (start_m + along[:, None] * chord_m - cut.on(self._rest_m)) @ outward
        facing = (cut.on(self._outward) @ outward > 0) & (abs(beneath_m) < _NEAR_CHORD_M)
        kept = np.flatnonzero((along > 0.02) & (along < 0.98) & facing)
        return cut.take(kept[np.argsort(along[kept])])
