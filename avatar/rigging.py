"""Giving a character skin weights, and a skeleton if it has none, while the rest of its file stays as it is."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.errors import InputError
from ..core.files import written_whole
from ..core.formats.gltf import Gltf
from ..core.joints import JOINT_NAMES, PARENTS
from ..core.language import _
from ..core.reasons import reason_of
from . import METHODS
from .character import Character, character_of
from .files import read_character
from .fitting import fit_skeleton
from .skeleton import Skeleton
from .weights import skin_weights


def skin_file(
    source: Path | str,
    out: Path | str,
    *,
    method: str = METHODS[0],
    new_skeleton: bool = False,
    overwrite: bool = False,
) -> Character:
    """Write a glTF, OBJ or PLY character as a .glb with new skin weights, and return it.

    It keeps its own skeleton, unless it has none or ``new_skeleton`` asks for ours.
    """
    source, out = Path(source), Path(out)
    if out.suffix.lower() != ".glb":
        raise InputError(_("A skinned character is written as .glb, not as {name}.", name=out.name))
    with written_whole(out, overwrite=overwrite) as scratch:
        character = read_character(source)
        weighted = with_new_weights if character.skeleton and not new_skeleton else with_our_skeleton
        try:
            character = weighted(character, method)
        except InputError as error:
            raise InputError(
                _("{source} cannot be skinned. {reason}", source=source, reason=reason_of(error))
            ) from error
        character.gltf.save(scratch)
    return character


def with_new_weights(character: Character, method: str = METHODS[0], *, only_missing: bool = False) -> Character:
    """Weight a character to its own skeleton. Props that hang from a joint stay as they are."""
    assert character.skeleton is not None
    rows, faces = character.skin_only()
    joints: Ints = np.zeros((len(character.vertices), 4), np.int32)
    weights: Floats = np.zeros(joints.shape)
    if only_missing:
        joints, weights = character.stored_weights()
    missing = ~weights[rows].any(axis=1)
    if not missing.any():
        return character
    new_joints, new_weights = skin_weights(character.vertices[rows], faces, character.skeleton, method)
    joints[rows[missing]], weights[rows[missing]] = new_joints[missing], new_weights[missing]
    return _with_stored_weights(character, joints, weights)


def with_our_skeleton(character: Character, method: str = METHODS[0]) -> Character:
    """Fit our 24 joints into a humanoid in place of any that it has, weight it, and stand it upright."""
    fit, gltf = fit_skeleton(character.vertices, character.faces), character.gltf
    upright_joints = Skeleton.unrotated(JOINT_NAMES, PARENTS, fit.joints @ fit.upright.T)
    upright = np.eye(4)
    upright[:3, :3] = fit.upright
    joints, weights = skin_weights(character.vertices @ fit.upright.T, character.faces, upright_joints, method)
    if not np.array_equal(upright, np.eye(4)):
        put_under_root(gltf, "upright", upright)
    if character.skeleton:
        gltf.tree.pop("animations", None)  # They move joints that no longer carry anything.
    nodes = gltf.add_skeleton(JOINT_NAMES, PARENTS, upright_joints.places)
    gltf.tree["skins"].clear()
    for node in gltf.tree["nodes"]:
        node.pop("skin", None)
    parts = tuple(replace(part, placement=upright @ part.placement, holder=-1) for part in character.parts)
    return _with_stored_weights(
        replace(character, parts=parts, skeleton=upright_joints, joint_nodes=np.array(nodes)), joints, weights
    )


def put_under_root(gltf: Gltf, name: str, matrix: Floats) -> None:
    """Move the whole scene by a (4, 4) transform."""
    gltf.roots[:] = [
        gltf.append("nodes", {"name": name, "matrix": matrix.T.ravel().tolist(), "children": [*gltf.roots]})
    ]


def _with_stored_weights(character: Character, joints: Ints, weights: Floats) -> Character:
    """Store (vertices, 4) weights in the character's document, and return the character as it now reads."""
    assert character.skeleton is not None
    gltf, new_skins = character.gltf, dict[bytes, int]()
    old_accessors = _weight_accessors(gltf)
    for part in character.parts:
        if part.holder >= 0:
            continue
        node = gltf.tree["nodes"][part.node]
        listed = gltf.tree["skins"][node["skin"]]["joints"] if "skin" in node else []
        # A part that had no skin, or one with only some of the joints, gets a skin of them all.
        if len(listed) < len(character.joint_nodes):
            if (key := part.placement.tobytes()) not in new_skins:
                inverses = np.linalg.pinv(character.skeleton.binds) @ part.placement
                inverses[:, 3] = 0, 0, 0, 1
                skin = {
                    "joints": character.joint_nodes.tolist(),
                    "inverseBindMatrices": gltf.add(inverses.swapaxes(1, 2)),
                }
                new_skins[key] = gltf.append("skins", skin)
            node["skin"], listed = new_skins[key], character.joint_nodes.tolist()
        slots = np.argsort(character.joints_of_nodes(listed))
        gltf.set_weights(part.primitive, slots[joints[part.span]], weights[part.span])
    _blank_unused(gltf, old_accessors)
    return character_of(gltf)


def _weight_accessors(gltf: Gltf) -> set[int]:
    return {
        index
        for mesh in gltf.tree["meshes"]
        for primitive in mesh["primitives"]
        for name, index in primitive["attributes"].items()
        if name.startswith("WEIGHTS_")
    }


def _blank_unused(gltf: Gltf, accessors: set[int]) -> None:
    """Cut the old weights off from their data, since validators reject a NaN even where nothing reads it."""
    for index in accessors - _weight_accessors(gltf):
        gltf.tree["accessors"][index] = {"componentType": 5126, "count": 1, "type": "VEC4"}
