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
    """The skin is sampled at this many vertices. Chosen."""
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


@dataclass(frozen=True, eq=False)
class FrontSkin:
    """The n samples of a posed body that face the camera."""

    samples: Floats
    """(6, n or more) positions and normals in the camera frame."""
    bones: Ints
    """(n,) the bone that moves each."""
    joints: Ints
    """(n,) the joint that each lies about."""
    shown_m2: Floats
    """(n,) the area that each shows to the camera."""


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
        self.body = body
        self._samples = samples = _samples(body.model)
        self._rest_m = (body.vertices_m[samples.vertices] + SKIN.clothes_m * samples.normals).astype(np.float32)

    def _facing(self, rotmats: Floats, joints_m: Floats) -> tuple[Floats, Ints]:
        """Return the (6, n) positions and normals of the samples that face the camera, and their (n,) indices."""
        shifts_m = joints_m - (rotmats @ self.body.joints_m[:, :, None])[:, :, 0]
        posed_m = skin(self._rest_m, self._samples.weights, rotmats, shifts_m)
        facing, indices = np.empty((6, SKIN.samples), np.float32), np.empty(SKIN.samples, np.int64)
        count = _keep_facing(posed_m, self._samples.normals, self._samples.bones, rotmats, facing, indices)
        return facing, indices[:count]

    def pulling_rows(self, rotmats: Floats, joints_m: Floats, points_m: Floats, parts: Floats, weight: float) -> Floats:
        """Return rows for inverse kinematics that pull the skin towards readings.

        Args:
            rotmats: (24, 3, 3) camera-frame orientation of each bone, as ``forward_kinematics`` returns it.
            joints_m: (24, 3) in the camera frame.
            points_m: (n, 3) float32 readings.
            parts: (n, 14) the probability that each reading is on each part.
            weight: Of each reading.
        """
        facing, indices = self._facing(rotmats, joints_m)
        rows = np.zeros((len(points_m), ROW_LENGTH))
        bones = self._samples.bones[indices]
        starts = np.searchsorted(PARTS[bones], np.arange(PART_COUNT + 1))
        _pair(points_m, parts, facing, bones, starts, rotmats, joints_m, rows)
        rows[:, WEIGHT] *= weight
        return rows

    def front(self, rotmats: Floats, joints_m: Floats) -> FrontSkin:
        """Return the samples that face the camera. ``rotmats`` and ``joints_m`` are as for ``pulling_rows``."""
        facing, indices = self._facing(rotmats, joints_m)
        places_m, normals = facing[:3, : len(indices)], facing[3:, : len(indices)]
        shown_m2 = -self._samples.area_m2 * (places_m * normals).sum(0) / np.maximum(places_m[2], 0.05)
        return FrontSkin(facing, self._samples.bones[indices], self._samples.joints[indices], shown_m2)


skin_samples_of = lru_cache(maxsize=32)(SkinSamples)
"""Keeps the samples of the bodies in use: one for each track, and the trial bodies."""


@kernel
def _keep_facing(posed_m: Floats, normals: Floats, bones: Ints, rotmats: Floats, facing: Floats, indices: Ints) -> int:
    count = 0
    for sample in range(len(posed_m)):
        towards, bone = 0.0, bones[sample]
        for axis in range(3):
            normal = 0.0
            for inner in range(3):
                normal += rotmats[bone, axis, inner] * normals[sample, inner]
            facing[axis, count], facing[3 + axis, count] = posed_m[sample, axis], normal
            towards -= normal * posed_m[sample, axis]
        indices[count] = sample
        count += towards > 0
    return count


@kernel
def _pair(
    points_m: Floats,
    parts: Floats,
    facing: Floats,
    bones: Ints,
    starts: Ints,
    rotmats: Floats,
    joints_m: Floats,
    rows: Floats,
) -> None:
    """Fill in a row for each reading, which pulls on the nearest sample of the parts that the reading may be on."""
    for index in range(len(points_m)):
        x, y, z = points_m[index, 0], points_m[index, 1], points_m[index, 2]
        least, sample, probability = SKIN.farthest_m**2, -1, 0.0
        for part in range(PART_COUNT):
            if parts[index, part] > SKIN.least_part_probability:
                setback = -(SKIN.label_m**2) * np.log(parts[index, part])
                for other in range(max(starts[part], 0), starts[part + 1]):  # max() spares a test for wrapping.
                    a, b, c = facing[0, other] - x, facing[1, other] - y, facing[2, other] - z
                    if a * a + b * b + c * c + setback < least:
                        least, sample, probability = a * a + b * b + c * c + setback, other, parts[index, part]
        if sample < 0:
            continue
        a, b, c = x - facing[0, sample], y - facing[1, sample], z - facing[2, sample]
        out = a * facing[3, sample] + b * facing[4, sample] + c * facing[5, sample]
        # Beside its sample a reading pulls along the normal; beyond the edge of its part it pulls sideways too.
        aside = np.sqrt(max(a * a + b * b + c * c - out * out, 1e-12))
        beyond = max(aside - SKIN.spacing_m, 0.0)
        miss, bone = np.sqrt(out * out + beyond * beyond) + 1e-9, bones[sample]
        rows[index, BONE], rows[index, DISTANCE] = bone, miss
        rows[index, WEIGHT], rows[index, REACH] = np.sqrt(probability), SKIN.half_pull_m
        for axis in range(3):
            normal = out * facing[3 + axis, sample]
            way = (normal + (points_m[index, axis] - facing[axis, sample] - normal) * beyond / aside) / miss
            rows[index, NORMAL + axis] = way
            rows[index, DISTANCE] += way * facing[axis, sample]
            for inner in range(3):
                along = facing[inner, sample] - joints_m[bone, inner]
                rows[index, OFFSET + axis] += rotmats[bone, inner, axis] * along
