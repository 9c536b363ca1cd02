"""The rigged characters that skinning is trained and scored on, their families, and how they are varied."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from ergodepth.avatar.character import character_of
from ergodepth.avatar.skeleton import Skeleton, blend_skin
from ergodepth.body.files.models import default_body
from ergodepth.core.formats.gltf import read_gltf, strongest_weights
from ergodepth.core.joints import JOINT_NAMES, PARENTS

TEST_FAMILIES = ("modular", "dinosaurs", "fox", "cyberpunk")
"""Never trained or tuned on: clothed people, dinosaurs, four-legged animals, robots. Chosen before any training."""
VALIDATION_FAMILIES = ("single_knight", "kaiju", "easy_enemies", "khronos")
"""Left out while settings are chosen; the shipped network trains on them too."""
BODIES = "bodies"


@dataclass(frozen=True, eq=False)
class Rig:
    name: str
    family: str
    vertices: np.ndarray
    faces: np.ndarray
    skeleton: Skeleton
    weights: np.ndarray
    """(vertices, joints) as the file's author made them; a row of zeros where they are NaN."""


def family_of(path: Path) -> str:
    """Characters of one pack, or on one base rig, are near copies. So are the modular men and women."""
    if path.parent.name == "khronos":
        return "khronos"
    family = path.stem.split("__")[0].split("-")[0].removesuffix("_pack")
    return "modular" if family.startswith("modular") else family


def read_rigs(folder: Path, wanted) -> list[Rig]:
    """Read the characters whose family passes ``wanted``, without the props that their joints carry."""
    rigs = []
    for path in sorted(folder.glob("*/*.gl*")):
        if wanted(family_of(path)):
            character = character_of(read_gltf(path))
            joints, shares = character.stored_weights()
            weights = np.zeros((len(joints), len(character.skeleton)), np.float32)
            np.add.at(weights, (np.arange(len(joints))[:, None], joints), shares)
            rows, faces = character.skin_only()
            rigs.append(
                Rig(path.stem, family_of(path), character.vertices[rows], faces, character.skeleton, weights[rows])
            )
    return rigs


def own_body(rng: np.random.Generator) -> Rig:
    body = default_body(rng.choice(["female", "male"])).shaped(rng.normal(0, 1.2, 10))
    skeleton = Skeleton.unrotated(JOINT_NAMES, PARENTS, body.joints_m)
    return Rig(BODIES, BODIES, body.vertices_m, body.model.faces, skeleton, np.asarray(body.model.weights))


def varied(rig: Rig, rng: np.random.Generator) -> Rig:
    """Return the character re-posed and reshaped, and now and then with fewer joints, with holes, or as a cloud."""
    rig = _stretched(_reposed(rig, rng), rng)
    if rng.random() < 0.3:
        rig = _with_fewer_joints(rig, rng)
    if rng.random() < 0.15:
        rig = replace(rig, skeleton=Skeleton.unrotated(rig.skeleton.names, rig.skeleton.parents, rig.skeleton.places))
    if rng.random() < 0.12:
        return as_cloud(rig, int(rng.integers(1500, 9000)), rng)
    return with_holes(rig, rng) if rng.random() < 0.1 else rig


def as_cloud(rig: Rig, count: int, rng: np.random.Generator) -> Rig:
    a, b, c = rig.vertices[rig.faces.T]
    areas = np.linalg.norm(np.cross(b - a, c - a), axis=1).astype(float)
    faces = rig.faces[rng.choice(len(areas), count, p=areas / areas.sum())]
    shares = rng.dirichlet(np.ones(3), count)
    vertices, weights = (np.einsum("pc,pci->pi", shares, values[faces]) for values in (rig.vertices, rig.weights))
    return replace(rig, vertices=vertices, faces=rig.faces[:0], weights=weights)


def with_holes(rig: Rig, rng: np.random.Generator) -> Rig:
    """Cut out twelve discs, each 6% of the character's size across."""
    centres = rig.vertices[rig.faces].mean(axis=1)
    distances = np.linalg.norm(centres[:, None] - centres[rng.integers(len(centres), size=12)], axis=2)
    faces = rig.faces[distances.min(axis=1) > 0.03 * np.ptp(rig.vertices, axis=0).max()]
    rows, faces = np.unique(faces, return_inverse=True)
    return replace(rig, vertices=rig.vertices[rows], faces=faces.reshape(-1, 3), weights=rig.weights[rows])


def _reposed(rig: Rig, rng: np.random.Generator) -> Rig:
    """Turn each joint a little, and swell or shrink the limb that hangs from it."""
    skeleton, spread = rig.skeleton, rng.uniform(0, 0.16)
    turns = Rotation.from_rotvec(rng.normal(0, spread, (len(skeleton), 3))).as_matrix()
    moves = np.tile(np.eye(4), (len(skeleton), 1, 1))
    for joint, (parent, place) in enumerate(zip(skeleton.parents, skeleton.places, strict=True)):
        # Feet that hang from the root would come off their legs if the joints above them turned.
        if len(skeleton.ancestors(joint)) > 2:
            turn = turns[joint] * np.exp(rng.normal(0, spread / 2))
            moves[joint, :3] = np.c_[turn, place - turn @ place]
            moves[joint] = moves[parent] @ moves[joint]
    known = rig.weights.sum(axis=1) > 0.5
    vertices = rig.vertices.copy()
    vertices[known] = blend_skin(vertices[known], *strongest_weights(rig.weights[known]), moves)
    return replace(rig, vertices=vertices, skeleton=replace(skeleton, binds=moves @ skeleton.binds))


def _stretched(rig: Rig, rng: np.random.Generator) -> Rig:
    mirror = rng.choice([-1, 1])
    turn = Rotation.from_rotvec(rng.normal(0, 0.05, 3) + np.array([0, rng.choice([0, 0, 0, 1, 2, 3]) * np.pi / 2, 0]))
    matrix = np.eye(4)
    matrix[:3, :3] = turn.as_matrix() * np.exp(rng.normal(0, 0.15, 3)) * (mirror, 1, 1)
    skeleton = replace(rig.skeleton, binds=matrix @ rig.skeleton.binds)
    return replace(rig, vertices=rig.vertices @ matrix[:3, :3].T, faces=rig.faces[:, ::mirror], skeleton=skeleton)


def _with_fewer_joints(rig: Rig, rng: np.random.Generator) -> Rig:
    """Fold some ends of chains, such as fingers, into the joints that they hang from."""
    skeleton, weights = rig.skeleton, rig.weights.copy()
    kept, chance = np.ones(len(skeleton), bool), rng.uniform(0.3, 0.9)
    for joint in reversed(range(len(skeleton))):
        parent, is_end = skeleton.parents[joint], not kept[skeleton.parents == joint].any()
        if is_end and len(skeleton.ancestors(joint)) > 3 and rng.random() < chance:
            kept[joint] = False
            weights[:, parent] += weights[:, joint]
    parents = np.where(skeleton.parents < 0, -1, (np.cumsum(kept) - 1)[skeleton.parents])[kept]
    names = tuple(np.array(skeleton.names)[kept].tolist())
    return replace(rig, skeleton=Skeleton(names, parents, skeleton.binds[kept]), weights=weights[:, kept])
