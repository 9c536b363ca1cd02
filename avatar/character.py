"""A glTF scene seen as one mesh and one skeleton, in the pose that they were bound in."""

import copy
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.formats.gltf import TRIANGLE_FAN, TRIANGLE_STRIP, TRIANGLES, Gltf, Json
from ..core.language import _
from .skeleton import Skeleton, transformed


@dataclass(frozen=True, eq=False)
class MeshPart:
    """One primitive of one node."""

    node: int
    primitive: Json
    """Part of the document's tree: editing it edits the document."""
    span: slice
    """Its vertices among the character's."""
    placement: Floats
    """(4, 4) from its stored positions into the character's frame."""
    holder: int
    """The joint that carries it rigidly, as a hand does a tool; -1 for skin."""


@dataclass(frozen=True, eq=False)
class Character:
    """A document, with all its geometry gathered into one mesh in the bind pose."""

    gltf: Gltf
    parts: tuple[MeshPart, ...]
    vertices: Floats
    """(vertices, 3) in the file's own order and unit."""
    faces: Ints
    """(triangles, 3); none for a point cloud."""
    skeleton: Skeleton | None
    joint_nodes: Ints
    """(joints,) each joint's node in the document."""

    def joints_of_nodes(self, nodes: list[int]) -> Ints:
        """Return the (nodes,) index in the skeleton of each of the document's nodes; -1 for one that is no joint."""
        joint_of = np.full(len(self.gltf.tree["nodes"]), -1)
        joint_of[self.joint_nodes] = np.arange(len(self.joint_nodes))
        return joint_of[nodes]

    def skin_only(self) -> tuple[Ints, Ints]:
        """Return the rows of the vertices that no joint carries rigidly, and their faces in that numbering."""
        is_skin = np.concatenate([np.full(part.span.stop - part.span.start, part.holder < 0) for part in self.parts])
        return np.flatnonzero(is_skin), (np.cumsum(is_skin) - 1)[self.faces[is_skin[self.faces[:, 0]]]]

    def stored_weights(self) -> tuple[Ints, Floats]:
        """Return the file's (vertices, 4) strongest joints and weights; all zero where it has no usable ones."""
        joints, weights = np.zeros((len(self.vertices), 4), np.int32), np.zeros((len(self.vertices), 4), np.float32)
        for part in self.parts:
            attributes, node = part.primitive["attributes"], self.gltf.tree["nodes"][part.node]
            sets = [name[8:] for name in attributes if name.startswith("WEIGHTS_")]
            if part.holder >= 0:
                joints[part.span, 0], weights[part.span, 0] = part.holder, 1
            elif sets and "skin" in node:
                slots = np.hstack([self.gltf.read(attributes[f"JOINTS_{number}"]) for number in sets]).astype(int)
                shares = np.hstack([self.gltf.read(attributes[f"WEIGHTS_{number}"]) for number in sets])
                known = self.joints_of_nodes(self.gltf.tree["skins"][node["skin"]]["joints"])
                usable = np.isfinite(shares).all(axis=1, keepdims=True) & (shares > 0) & (slots < len(known))
                shares, slots = np.where(usable, shares, 0), np.where(usable, slots, 0)
                order = np.argsort(-shares, axis=1)[:, :4]
                joints[part.span] = known[np.take_along_axis(slots, order, axis=1)]
                weights[part.span] = np.take_along_axis(shares, order, axis=1)
        return joints, weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-20)


def shown_primitives(gltf: Gltf) -> list[tuple[int, Json]]:
    """Return the node and the primitive of all geometry in the default scene."""
    nodes = gltf.tree.get("nodes", [])
    return [
        (node, primitive)
        for node in sorted(gltf.descendants(gltf.roots))
        if "mesh" in nodes[node]
        for primitive in gltf.tree["meshes"][nodes[node]["mesh"]]["primitives"]
        if "POSITION" in primitive["attributes"]
        and gltf.tree["accessors"][primitive["attributes"]["POSITION"]]["count"]
    ]


def character_of(gltf: Gltf) -> Character:
    """Gather a document's geometry and joints, without looking at its weights. The character owns the document."""
    _separate_instances(gltf)
    world, node_parents = gltf.world_matrices(), gltf.parents()
    joint_nodes = _joint_nodes(gltf)
    joint_of = {node: joint for joint, node in enumerate(joint_nodes)}
    binds, skin_placements = _bind_pose(gltf, world, joint_of)

    def joint_above(node: int) -> int:
        while node >= 0 and node not in joint_of:
            node = node_parents[node]
        return joint_of.get(node, -1)

    if not np.isfinite(binds).all():
        raise ValueError(_("its joints have no finite place"))
    shown = shown_primitives(gltf)
    # A file that is nothing but pieces hung from joints has no skin for them to be props of.
    has_skin = any("skin" in gltf.tree["nodes"][node] or joint_above(node) < 0 for node, _ in shown)
    vertices: list[Floats] = [np.empty((0, 3))]
    faces: list[Ints] = [np.empty((0, 3), np.int64)]
    parts, count = [], 0
    for node, primitive in shown:
        skin = gltf.tree["nodes"][node].get("skin")
        holder = joint_above(node) if skin is None else -1
        placement = world[node] if skin is None else skin_placements[skin]
        if holder >= 0:
            placement = binds[holder] @ np.linalg.pinv(world[joint_nodes[holder]]) @ placement
        with np.errstate(invalid="ignore"):
            vertices.append(transformed(placement, gltf.read(primitive["attributes"]["POSITION"])))
        triangles = _triangles(gltf, primitive, len(vertices[-1])) + count
        faces.append(triangles[:, ::-1] if np.linalg.det(placement) < 0 else triangles)
        parts.append(
            MeshPart(
                node, primitive, slice(count, count := count + len(vertices[-1])), placement, holder if has_skin else -1
            )
        )
    names = tuple(str(gltf.tree["nodes"][node].get("name", "")) for node in joint_nodes)
    parents = np.array([joint_above(node_parents[node]) for node in joint_nodes], int)
    skeleton = Skeleton(names, parents, binds) if joint_nodes else None
    return Character(gltf, tuple(parts), np.vstack(vertices), np.vstack(faces), skeleton, np.array(joint_nodes, int))


def _separate_instances(gltf: Gltf) -> None:
    """Two boots that share one mesh need two sets of weights. Their geometry stays shared."""
    seen = set()
    for node in gltf.tree.get("nodes", []):
        if "mesh" in node:
            if node["mesh"] in seen:
                node["mesh"] = gltf.append("meshes", copy.deepcopy(gltf.tree["meshes"][node["mesh"]]))
            seen.add(node["mesh"])


def _joint_nodes(gltf: Gltf) -> list[int]:
    """Return the nodes of every skin, parents first. Without skins, a branch of bare nodes is an unbound skeleton."""
    order = gltf.descendants(np.flatnonzero(gltf.parents() < 0).tolist())
    if listed := {node for skin in gltf.tree.get("skins", []) for node in skin["joints"]}:
        return [node for node in order if node in listed]
    nodes = gltf.tree.get("nodes", [])
    height: dict[int, float] = {}
    for node in reversed(order):
        bare = not nodes[node].keys() & {"mesh", "camera", "extensions"}
        height[node] = 1 + max((height[i] for i in nodes[node].get("children", [])), default=0) if bare else np.inf
    tops = [node for node in order if 3 <= height[node] < np.inf]
    return gltf.descendants([max(tops, key=height.__getitem__)]) if tops else []


def _bind_pose(gltf: Gltf, world: Floats, joint_of: dict[int, int]) -> tuple[Floats, list[Floats]]:
    """Return the joints' (joints, 4, 4) bind matrices and each skin's placement, all in one frame.

    The nodes may be saved in any pose, so only the inverse bind matrices say where a joint lies in its mesh.
    """
    binds, placed, placements = world[list(joint_of)], np.zeros(len(joint_of), bool), []
    for skin in gltf.tree.get("skins", []):
        joints = np.array([joint_of[node] for node in skin["joints"]])
        inverses: Any = np.tile(np.eye(4), (len(joints), 1, 1))
        if "inverseBindMatrices" in skin:
            inverses = gltf.read(skin["inverseBindMatrices"])[: len(joints)].reshape(-1, 4, 4).swapaxes(1, 2)
        if not np.isfinite(inverses).all():
            raise ValueError(_("its bind matrices are not finite"))
        known = placed[joints]
        proposals = (binds[joints] @ inverses)[known if known.any() else slice(None)]
        flat = proposals[:256].reshape(-1, 16)
        placements.append(proposals[np.abs(flat[:, None] - flat).sum(axis=(1, 2)).argmin()])
        binds[joints[~known]] = placements[-1] @ np.linalg.pinv(inverses[~known].astype(float))
        placed[joints] = True
    return binds, placements


def _triangles(gltf: Gltf, primitive: Json, vertex_count: int) -> Ints:
    mode = primitive.get("mode", TRIANGLES)
    order = (
        gltf.read(primitive["indices"])[:, 0].astype(np.int64) if "indices" in primitive else np.arange(vertex_count)
    )
    if order.max(initial=0) >= vertex_count:
        raise ValueError(_("a face names a vertex that is not there"))
    if mode == TRIANGLES:
        return order.reshape(-1, 3)
    step = np.arange(len(order) - 2 if mode in (TRIANGLE_STRIP, TRIANGLE_FAN) else 0)
    corners = (
        [step, step + 1 + step % 2, step + 2 - step % 2] if mode == TRIANGLE_STRIP else [0 * step, step + 1, step + 2]
    )
    return order[np.stack(corners, axis=1)]
