"""People as a depth camera sees them: of any build, in clothes that hide it, with hair, helmets and packs."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.random import Generator
from scipy import sparse

from ..body.aiming import unit
from ..body.files.models import default_body
from ..body.model import SEXES, BodyModel, ShapedBody
from ..core.arrays import Floats, Ints
from ..core.joints import Joint as J
from .props import box, placed

_REGIONS = ([0, 3, 6, 9, 13, 14], [16, 17, 18, 19], [1, 2, 4, 5], [7, 8, 10, 11])
"""The joints whose skin is under the jacket, the sleeves, the trousers and the shoes."""
_RING = 14


@dataclass(frozen=True, eq=False)
class Person:
    """A body and what it wears."""

    body: ShapedBody
    """Undressed: its joints are the truth."""
    dressed: ShapedBody
    worn: tuple[tuple[J, Floats], ...] = ()
    """Solids fixed to a joint, in its frame."""
    hem: float = 0.0
    """How far down the thighs a coat, apron or skirt reaches, from 0 to a little over 1."""

    def worn_solids(self, turned: Floats, joints_m: Floats) -> Floats:
        pieces = [placed(solid, turned[joint], joints_m[joint]) for joint, solid in self.worn]
        return np.concatenate([np.empty((0, 16)), *pieces])

    def coat(self, turned: Floats, joints_m: Floats) -> tuple[Floats, Ints]:
        """Return the vertices and faces of cloth stretched round both thighs."""
        angles = np.linspace(0, 2 * np.pi, _RING, endpoint=False)
        around = np.stack([np.cos(angles), np.zeros(_RING), np.sin(angles)], -1)
        side = (around[:, 0] < 0).astype(int)
        hips, knees = J.LEFT_HIP + side, J.LEFT_KNEE + side
        waist = joints_m[J.SPINE1] + (around * (0.15, 0, 0.11)) @ turned[J.PELVIS].T
        seat = joints_m[hips] + 0.115 * around @ turned[J.PELVIS].T
        hem = joints_m[hips] + self.hem * (joints_m[knees] - joints_m[hips])
        hem += 0.11 * (turned[hips] @ around[:, :, None])[..., 0]
        a = np.arange(2 * _RING)
        b = a - a % _RING + (a + 1) % _RING
        faces = np.concatenate([np.stack([a, b, a + _RING], -1), np.stack([b, b + _RING, a + _RING], -1)])
        return np.concatenate([waist, seat, hem]), faces


@cache
def _neighbours(model: BodyModel) -> tuple[sparse.csr_array, Floats]:
    """The matrix that averages each vertex's neighbours, and the mean body's normals."""
    faces, count = model.faces, len(model.template_m)
    links = sparse.csr_array((np.ones(faces.size, np.float32), (faces.ravel(), np.roll(faces, 1, 1).ravel())))
    corners = model.template_m[faces]
    normals = np.zeros((count, 3), np.float32)
    np.add.at(normals, faces, np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, None])
    average = sparse.csr_array(links / links.sum(1)[:, None])
    for _ in range(6):
        normals = average @ normals
    return average, unit(normals)


def sample_body(rng: Generator) -> ShapedBody:
    """Return an adult from about 1.45 to 2 m: the survey's shapes, exaggerated and stretched to cover other peoples."""
    betas = rng.normal(0, 1.15, 10).clip(-2.6, 2.6)
    betas[:2] = betas[:2] * (1.1, 1.35) + (0.5, 0.5)  # Stature and bulk.
    body = default_body(SEXES[rng.integers(2)]).shaped(betas)
    scale = np.clip(body.stature_m * rng.normal(1.02, 0.025), 1.45, 2.0) / body.stature_m
    stretch = scale * np.array([rng.normal(1.01, 0.025), 1.0, rng.normal(1.03, 0.06)])
    return replace(body, vertices_m=(body.vertices_m * stretch).astype(np.float32), joints_m=body.joints_m * stretch)


def dress(body: ShapedBody, rng: Generator) -> Person:
    """Return the body in random clothes."""
    u, model = rng.uniform, body.model
    average, normals = _neighbours(model)
    regions = np.stack([model.weights[:, joints].sum(1) for joints in _REGIONS], -1)
    covered = regions.sum(1, keepdims=True)
    smooth = body.vertices_m
    for _ in range(rng.integers(2, 14)):
        smooth = average @ smooth
    # Cloth bridges hollows but does not sink into bulges.
    bridged_m = np.maximum(((smooth - body.vertices_m) * normals).sum(1), 0) * covered[:, 0]
    loose = u(0.02, 0.05) if rng.random() < 0.2 else u(0.003, 0.02)
    bulk_m = regions @ np.array([loose, loose * u(0.3, 1.0), u(0.003, 0.028), u(0.002, 0.015)])
    waves = np.sin(body.vertices_m @ rng.normal(0, (6, 6, 12, 12, 25, 25), (3, 6)).astype(np.float32) + u(0, 6, 6))
    bulk_m = bridged_m + bulk_m * (1 + waves.sum(1) * u(0.1, 0.35))
    vertices_m = body.vertices_m + normals * bulk_m[:, None]
    vertices_m[:, 1] = np.maximum(vertices_m[:, 1], body.vertices_m[:, 1].min())
    worn = []
    if rng.random() < 0.7:
        size = u(0.16, 0.21) if rng.random() < 0.7 else u(0.21, 0.28)
        worn.append(
            (J.HEAD, box((0, u(0.06, 0.1), u(-0.01, 0.02)), (size * 0.92, u(0.16, 0.22), size * 1.15), rounded=True))
        )
    if rng.random() < 0.2:
        worn.append((J.NECK, box((0, u(0, 0.08), -0.06), (u(0.15, 0.26), u(0.15, 0.35), u(0.1, 0.2)), rounded=True)))
    if rng.random() < 0.05:
        worn.append((J.SPINE3, box((0, -0.03, -0.18), (0.32, u(0.3, 0.5), u(0.15, 0.3)), rounded=True)))
    hem = u(0.15, 1.15) if rng.random() < 0.17 else 0.0
    return Person(body, replace(body, vertices_m=vertices_m.astype(np.float32)), tuple(worn), hem)
