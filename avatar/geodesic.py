"""Distances from bones through the inside voxels, and geodesic voxel binding (Dionne and de Lasa, 2013)."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from ..core.arrays import Bools, Floats, Ints
from ..core.jit import kernel
from .bones import Bones
from .solid import Solid

NEAREST = 10
"""The paper's k: how many joints compete for each point."""
_AIR_COST = 3.0
"""How much longer a path counts outside the body, from a joint that lies outside or across to a loose part."""
_TICKS = 10
"""Path lengths are whole numbers, this many to a voxel."""
_UNREACHED = np.iinfo(np.uint16).max


@dataclass(frozen=True, eq=False)
class NearestJoints:
    """Each point's nearest joints, nearest first. With few joints, the last columns are padding."""

    joints: Ints
    """(points, NEAREST)."""
    distances: Floats
    """(points, NEAREST) through the body; infinite for padding."""

    def spread(self, values: Floats, joint_count: int) -> Floats:
        """Turn (points, NEAREST) values into (points, joints)."""
        dense = np.zeros((len(values), joint_count), np.float32)
        rows, columns = np.nonzero(np.isfinite(self.distances))
        dense[rows, self.joints[rows, columns]] = values[rows, columns]
        return dense


@dataclass(frozen=True)
class Falloff:
    """Weight is ((1 - alpha) d + alpha d^2)^-power. Tuned for L1 by ``benchmarks/skinning/accuracy.py tune``."""

    alpha: float = 0.0
    power: float = 12.0
    influences: int = 4


def geodesic_weights(nearest: NearestJoints, falloff: Falloff) -> Floats:
    """Return (points, NEAREST) weights."""
    distances = nearest.distances.clip(1e-4, 1e3)
    lengths = (1 - falloff.alpha) * distances + falloff.alpha * distances**2
    weights = (lengths[:, :1] / lengths) ** falloff.power * np.isfinite(nearest.distances)
    weights[:, falloff.influences :] = 0
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def nearest_joints(points: Floats, bones: Bones, solid: Solid) -> NearestJoints:
    """Return the joints nearest through the body to each of (points, 3), in the unit cube's frame."""
    joints, ticks = _flood_from_bones(bones, solid)
    voxels, gaps = _anchors(solid, joints[:, 0] >= 0, solid.nearest(points))
    joints, ticks = joints[voxels], ticks[voxels]
    found, joints = joints >= 0, joints.clip(0)
    # Only the detour is read from the voxels. The straight part is exact, so weights do not step from voxel to voxel.
    detours = ticks * solid.step / _TICKS - np.linalg.norm(bones.offsets(solid.centres[voxels], joints), axis=-1)
    straight = np.linalg.norm(bones.offsets(points, joints), axis=-1)
    detours = (detours - 0.1 * straight - solid.step / 2).clip(0) + (_AIR_COST - 1) * gaps[:, None]
    distances = np.where(found, straight + detours, np.inf)
    order = np.argsort(distances, axis=1)
    return NearestJoints(np.take_along_axis(joints, order, axis=1), np.take_along_axis(distances, order, axis=1))


def _anchors(solid: Solid, reached: Bools, voxels: Ints) -> tuple[Ints, Floats]:
    """Move the voxels of loose parts to the nearest that a bone reaches; return them and how far they moved."""
    voxels, gaps, loose = voxels.copy(), np.zeros(len(voxels)), ~reached[voxels]
    if loose.any():
        gaps[loose], found = KDTree(solid.centres[reached]).query(solid.centres[voxels[loose]])
        voxels[loose] = np.flatnonzero(reached)[found]
    return voxels, gaps


def _flood_from_bones(bones: Bones, solid: Solid) -> tuple[Ints, Ints]:
    """Return each inside voxel's (voxels, NEAREST) nearest joints, padded with -1, and their distances in ticks."""
    counts = np.where(bones.deforming, np.minimum(bones.lengths / solid.step * 2, 400).astype(int) + 2, 0)
    owners = np.arange(len(counts)).repeat(counts)
    shares = np.concatenate([np.linspace(0, 1, count) for count in counts])
    samples = bones.heads[owners] + shares[:, None] * (bones.tails - bones.heads)[owners]
    voxels = solid.nearest(samples)
    gaps = np.linalg.norm(samples - solid.centres[voxels], axis=1) / solid.step
    costs = np.minimum(_TICKS * (gaps + (_AIR_COST - 1) * (gaps - 1).clip(0)), 20_000).astype(np.int64)
    moves = np.delete(np.argwhere(np.ones((3, 3, 3))) - 1, 13, axis=0)
    strides = moves @ (np.array(solid.numbers.strides) // solid.numbers.itemsize)
    neighbours = solid.numbers.ravel()[np.flatnonzero(solid.inside)[:, None] + strides]
    lengths = np.rint(_TICKS * np.linalg.norm(moves, axis=1)).astype(np.int64)
    joints, ticks = np.full((2, len(neighbours), NEAREST), -1, np.int32)
    best = np.full((len(counts), len(neighbours)), _UNREACHED, np.uint16)
    queue = np.empty((8 * NEAREST * len(neighbours) + len(costs), 3), np.int32)
    first = np.full(_UNREACHED, -1, np.int32)
    _flood(np.stack([owners, voxels, costs], axis=1), neighbours, lengths, best, queue, first, joints, ticks)
    return joints, ticks


@kernel
def _flood(
    seeds: Ints, neighbours: Ints, lengths: Ints, best: Ints, queue: Ints, first: Ints, joints: Ints, ticks: Ints
) -> None:
    """Dijkstra's search from all bones at once, with a linked list for each distance.

    A voxel passes on only the first ``NEAREST`` joints to arrive, so the cost does not grow with the skeleton.
    """
    used = 0
    for joint, voxel, distance in seeds:
        best[joint, voxel] = min(best[joint, voxel], distance)
        queue[used, 0], queue[used, 1], queue[used, 2] = joint, voxel, first[distance]
        first[distance] = used
        used += 1
    filled = np.zeros(len(neighbours), np.uint8)
    for distance in range(len(first) - 2 * _TICKS):
        entry = first[distance]
        while entry >= 0:
            joint, voxel, entry = queue[entry, 0], queue[entry, 1], queue[entry, 2]
            if best[joint, voxel] != distance or filled[voxel] == NEAREST:
                continue
            if filled[voxel] and joint in joints[voxel, : filled[voxel]]:
                continue
            joints[voxel, filled[voxel]], ticks[voxel, filled[voxel]] = joint, distance
            filled[voxel] += 1
            for move in range(len(lengths)):
                onward, further = neighbours[voxel, move], distance + lengths[move]
                if onward >= 0 and further < best[joint, onward] and filled[onward] < NEAREST and used < len(queue):
                    best[joint, onward] = further
                    queue[used, 0], queue[used, 1], queue[used, 2] = joint, onward, first[further]
                    first[further] = used
                    used += 1
