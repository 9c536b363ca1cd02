"""A body's skin as samples: those that face the camera, and their pairing with readings, as in ICP."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...body.aiming import unit
from ...body.ik import BONE, DISTANCE, NORMAL, OFFSET, REACH, ROW_LENGTH, WEIGHT
from ...body.mesh_measures import area_vectors_m2
from ...body.model import BodyModel, ShapedBody
from ...body.skinning import SparseWeights, skin
from ...core.arrays import Floats, Ints
from ...core.jit import kernel
from ...core.joints import JOINT_COUNT, PARENTS
from ..keypoints import PART_COUNT, PARTS


class SkinParameters(NamedTuple):
    samples: int = 1024
    """The skin is sampled at this many vertices, which must be a power of two. Chosen."""
    spacing_m: float = 0.028
    """No point of the skin is farther than this from a sample. Derived from their number."""
    clothes_m: float = 0.01
    """The samples stand this far out from the bare skin. Chosen."""
    farthest_m: float = 0.35
    """A reading farther than this from every sample belongs to something else. Chosen."""
    half_pull_m: float = 0.05
    """A reading's pull is halved at this distance from the skin. Chosen."""
    least_part_probability: float = 0.03
    """A reading is paired only with parts that the network makes likelier than this. Chosen."""
    label_m: float = 0.03
    """In pairing, a part that is e times less likely counts as if it were this far off. Chosen."""


SKIN = SkinParameters()


class FrontSkin(NamedTuple):
    """The n samples of a posed body that face the camera, in the order of their parts."""

    samples: Floats
    """(7, n or more) positions and normals in the camera frame, and the area that each shows to the camera."""
    bones: Ints
    """(n,) the bone that moves each."""
    joints: Ints
    """(n,) the joint that each lies about."""


@dataclass(frozen=True, eq=False)
class _ModelSamples:
    vertices: Ints
    weights: SparseWeights
    normals: Floats
    bones: Ints
    joints: Ints
    """The joint that each lies about: its bone's own, or the next one out."""
    area_m2: float


@lru_cache(maxsize=4)
def _samples(model: BodyModel) -> _ModelSamples:
    """Pick vertices that are spread evenly over the area, in the order of their parts."""
    vectors_m2 = area_vectors_m2(model.template_m, model.faces)
    order = np.lexsort((model.template_m[:, 1], model.weights.argmax(1), PARTS[model.weights.argmax(1)]))
    areas_m2 = np.linalg.norm(vectors_m2[order], axis=1).cumsum()
    vertices = order[np.searchsorted(areas_m2, (np.arange(SKIN.samples) + 0.5) / SKIN.samples * areas_m2[-1])]
    bones, joints = model.weights[vertices].argmax(1), np.arange(JOINT_COUNT)
    distances_m = np.linalg.norm(model.template_m[vertices, None] - model.shaped().joints_m, axis=2)
    about = np.where((bones[:, None] == joints) | (bones[:, None] == PARENTS), distances_m, np.inf).argmin(1)
    return _ModelSamples(
        vertices,
        SparseWeights.of(model.weights[vertices]),
        unit(vectors_m2[vertices]),
        bones,
        about,
        areas_m2[-1] / SKIN.samples,
    )


class SkinSamples:
    """The samples of one shaped ``body``."""

    def __init__(self, body: ShapedBody) -> None:
        self._rest_joints_m = body.joints_m[:, None].astype(np.float64)
        self._samples = samples = _samples(body.model)
        self._rest_m = (body.vertices_m[samples.vertices] + SKIN.clothes_m * samples.normals).astype(np.float32)

    def pulling_rows(self, rotmats: Floats, joints_m: Floats, points_m: Floats, parts: Floats, weight: float) -> Floats:
        """Return rows for inverse kinematics that pull the skin towards readings.

        Args:
            rotmats: (24, 3, 3) camera-frame orientation of each bone, as ``forward_kinematics`` returns it.
            joints_m: (24, 3) in the camera frame.
            points_m: (n, 3) float32 readings.
            parts: (n, 14) the probability that each reading is on each part.
            weight: Of each reading.
        """
        facing, bones, _joints = self.front(rotmats, joints_m)
        rows = np.zeros((len(points_m), ROW_LENGTH))
        _pair(points_m, parts, weight, facing, bones, rotmats, joints_m, rows)
        return rows

    def front(self, rotmats: Floats, joints_m: Floats) -> FrontSkin:
        """Return the samples that face the camera. ``rotmats`` and ``joints_m`` are as for ``pulling_rows``."""
        own, facing = self._samples, np.empty((7, SKIN.samples), np.float32)
        posed_m = skin(self._rest_m, own.weights, rotmats, joints_m - np.vecdot(rotmats, self._rest_joints_m))
        bones, joints = np.empty(SKIN.samples, np.int64), np.empty(SKIN.samples, np.int64)
        count = _keep_facing(posed_m, own.normals, own.bones, own.joints, own.area_m2, rotmats, facing, bones, joints)
        return FrontSkin(facing, bones[:count], joints[:count])


skin_samples_of = lru_cache(maxsize=32)(SkinSamples)
"""Keeps the samples of the bodies in use: one for each track, and the trial bodies."""


@kernel
def _keep_facing(
    posed_m: Floats,
    normals: Floats,
    bones: Ints,
    joints: Ints,
    area_m2: float,
    rotmats: Floats,
    facing: Floats,
    kept_bones: Ints,
    kept_joints: Ints,
) -> int:
    count = np.uint64(0)
    for sample in range(len(posed_m)):
        towards, bone = 0.0, np.uint64(bones[sample])
        for axis in range(3):
            normal = 0.0
            for inner in range(3):
                normal += rotmats[bone, axis, inner] * normals[sample, inner]
            facing[axis, count], facing[3 + axis, count] = posed_m[sample, axis], normal
            towards -= normal * posed_m[sample, axis]
        facing[6, count] = area_m2 * towards / max(posed_m[sample, 2], 0.05)
        kept_bones[count], kept_joints[count] = bone, joints[sample]
        count += np.uint64(towards > 0)
    return int(count)


@kernel
def _pair(
    points_m: Floats,
    parts: Floats,
    weight: float,
    facing: Floats,
    bones: Ints,
    rotmats: Floats,
    joints_m: Floats,
    rows: Floats,
) -> None:
    """Fill in a row for each reading, which pulls on the nearest sample of the parts that the reading may be on."""
    f32, starts = np.float32, np.zeros(PART_COUNT + 1, np.uint64)
    for bone in bones:
        starts[PARTS[bone] + 1] += np.uint64(1)
    for part in range(PART_COUNT):
        starts[part + 1] += starts[part]
    for index in range(len(points_m)):
        x, y, z = points_m[index, 0], points_m[index, 1], points_m[index, 2]
        least, sample, probability, likeliest = f32(SKIN.farthest_m**2), -1, 0.0, 0
        for part in range(PART_COUNT):
            likeliest = part if parts[index, part] > parts[index, likeliest] else likeliest
        for turn in range(PART_COUNT):  # The likeliest part goes first, which mostly rules the others out.
            part = likeliest if turn == 0 else 0 if turn == likeliest else turn
            if parts[index, part] <= SKIN.least_part_probability:
                continue
            setback, nearest = f32(-(SKIN.label_m**2)) * np.log(parts[index, part]), np.int32(0x7F000000)
            if setback >= least:
                continue
            for other in range(starts[part], starts[part + 1]):
                # Positive floats sort as their bits do. With the sample in the last bits, the search is vectorised.
                a, b, c = facing[0, other] - x, facing[1, other] - y, facing[2, other] - z
                bits = np.float32(a * a + b * b + c * c).view(np.int32)
                nearest = min(nearest, np.int32(bits & -SKIN.samples | np.int32(other)))
            cost = np.int32(nearest).view(np.float32) + setback
            if cost < least:
                least, sample, probability = cost, int(nearest & (SKIN.samples - 1)), parts[index, part]
        if sample < 0:
            continue
        a, b, c = x - facing[0, sample], y - facing[1, sample], z - facing[2, sample]
        out = a * facing[3, sample] + b * facing[4, sample] + c * facing[5, sample]
        # Beside its sample a reading pulls along the normal; beyond the edge of its part it pulls sideways too.
        aside = np.sqrt(max(a * a + b * b + c * c - out * out, 1e-12))
        beyond = max(aside - SKIN.spacing_m, 0.0)
        miss, bone = np.sqrt(out * out + beyond * beyond) + 1e-9, bones[sample]
        rows[index, BONE], rows[index, DISTANCE] = bone, miss
        rows[index, WEIGHT], rows[index, REACH] = weight * np.sqrt(probability), SKIN.half_pull_m
        for axis in range(3):
            normal = out * facing[3 + axis, sample]
            way = (normal + (points_m[index, axis] - facing[axis, sample] - normal) * beyond / aside) / miss
            rows[index, NORMAL + axis] = way
            rows[index, DISTANCE] += way * facing[axis, sample]
            for inner in range(3):
                along = facing[inner, sample] - joints_m[bone, inner]
                rows[index, OFFSET + axis] += rotmats[bone, inner, axis] * along
