"""The stretch of body that each joint moves. Files store joints only, so where a bone ends has to be inferred."""

import re
from dataclasses import dataclass

import numpy as np

from ..body.aiming import unit
from ..core.arrays import Bools, Floats, Ints
from .names import split_name
from .skeleton import Skeleton
from .solid import Solid

_MARKER = re.compile(r"\b(pole|target|pt|end|nub|ctrl|control|socket)\b")
_ALIGNED = np.cos(np.radians(8))


@dataclass(frozen=True, eq=False)
class Bones:
    """One for each joint, in the unit cube's frame."""

    heads: Floats
    """(joints, 3)."""
    tails: Floats
    """(joints, 3)."""
    parents: Ints
    """(joints,) the bone that each continues; -1 for none."""
    open_ended: Bools
    """(joints,) whether no joint marks the tail, which was then carried on to the surface."""
    deforming: Bools
    """(joints,) False for the handles and end marks of a rig, which carry no skin."""

    @property
    def lengths(self) -> Floats:
        """(joints,) never quite zero."""
        return np.asarray(np.linalg.norm(self.tails - self.heads, axis=1) + 1e-6)

    @property
    def directions(self) -> Floats:
        """(joints, 3) unit vectors from head to tail."""
        return (self.tails - self.heads) / self.lengths[:, None]

    def along(self, shares: Floats) -> Floats:
        """Return the (joints, shares, 3) points that far from head to tail."""
        return self.heads[:, None] + shares[:, None] * (self.tails - self.heads)[:, None]

    def offsets(self, points: Floats, joints: Ints) -> Floats:
        """Return the (points, k, 3) way to each of (points, 3) from the nearest place on its (points, k) bones."""
        offsets, directions = points[:, None] - self.heads[joints], self.directions[joints]
        along = np.einsum("pki,pki->pk", offsets, directions).clip(0, self.lengths[joints])
        return np.asarray(offsets - along[..., None] * directions)


def bones_of(skeleton: Skeleton, solid: Solid) -> Bones:
    """Find where each joint's bone ends. Skeleton and solid are in the unit cube's frame."""
    heads, axes = skeleton.places, _bone_axes(skeleton)
    tails, open_ended, parents = heads.copy(), np.zeros(len(heads), bool), skeleton.parents.copy()
    for joint, head in enumerate(heads):
        ways = heads - head
        distances = np.linalg.norm(ways, axis=1)
        children = (skeleton.parents == joint) & (distances > 1e-4)
        if axes is None:
            direction = _likely_direction(skeleton, joint, children)
            ahead = children & ((unit(ways) @ direction > _ALIGNED) | (children.sum() == 1))
        else:
            direction = axes[joint]
            ahead = children & (unit(ways) @ direction > _ALIGNED)
        room = _length_inside(solid, head, direction)
        if not children.any() and axes is not None:
            # A foot that hangs from the root, for inverse kinematics, still ends the shin that points at it.
            ahead = (unit(ways) @ direction > 0.997) & (distances > 1e-4) & (distances < room + solid.step)
            ahead[skeleton.ancestors(joint)] = False
        if ahead.any():
            end = np.flatnonzero(ahead)[distances[ahead].argmin()]
            tails[joint], parents[end] = heads[end], joint
        else:
            reach = np.median(distances[children]) if children.any() else np.inf
            tails[joint], open_ended[joint] = head + direction * max(min(0.85 * room, reach), solid.step / 2), True
    named = np.array([not _MARKER.search(split_name(name)) for name in skeleton.names])
    # A name alone could mislead, as in "rear end", so only joints with nothing below them can be marks.
    deforming = named | np.isin(np.arange(len(heads)), skeleton.parents)
    return Bones(heads, tails, parents, open_ended, deforming if deforming.any() else ~deforming)


def _bone_axes(skeleton: Skeleton) -> Floats | None:
    """Return (joints, 3) directions, if the rig follows the habit of pointing one local axis along every bone."""
    children = np.flatnonzero(skeleton.parents >= 0)
    parents = skeleton.parents[children]
    axes = unit(skeleton.binds[:, :3, :3].swapaxes(1, 2))
    axes = np.concatenate([axes, -axes], axis=1)
    aligned = np.einsum("jai,ji->ja", axes[parents], unit(skeleton.places[children] - skeleton.places[parents]))
    pointing = np.zeros((len(skeleton), 6), bool)
    np.logical_or.at(pointing, parents, aligned > _ALIGNED)
    votes = pointing.sum(axis=0)
    rotated = np.ptp(axes, axis=0).max() > 0.1
    return axes[:, votes.argmax()] if rotated and votes.max() > 0.6 * len(set(parents)) else None


def _likely_direction(skeleton: Skeleton, joint: int, children: Bools) -> Floats:
    """Return the direction in which a joint's bone most likely runs, from joint positions alone."""
    places = skeleton.places
    ways = places[children] - places[joint]
    if len(ways) > 1:
        # Limbs branch off in mirrored pairs, of equal length; what is left over carries the trunk on.
        lengths = np.linalg.norm(ways, axis=1)
        single = (np.abs(lengths[:, None] - lengths) < 0.03 * lengths).sum(axis=1) == 1
        ways = ways[single] if single.any() else ways
    if len(ways):
        return unit(unit(ways).sum(axis=0))
    for ancestor in skeleton.ancestors(joint):
        if np.linalg.norm(places[joint] - places[ancestor]) > 1e-4:
            return unit(places[joint] - places[ancestor])
    return np.array([0.0, 1.0, 0.0])


def _length_inside(solid: Solid, start: Floats, direction: Floats) -> float:
    """Return how far a ray stays inside, forgiving gaps of two voxels."""
    distances = np.arange(0, 1, solid.step / 2)
    inside = np.r_[0, np.flatnonzero(solid.contains(start + distances[:, None] * direction)), 10 * len(distances)]
    return float(distances[inside[(np.diff(inside) > 5).argmax()]])
