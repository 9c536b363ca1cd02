"""A user's character that follows the captured pose."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from ..body.kinematics import forward_kinematics, to_rotvecs
from ..body.model import ShapedBody
from ..core.arrays import Floats, Ints
from ..core.errors import InputError
from ..core.formats.gltf import Gltf, reading_gltf, strongest_weights
from ..core.joints import Joint
from ..core.language import _
from ..core.reasons import reason_of
from .character import Character
from .colours import vertex_colours
from .files import read_character
from .names import match_joints
from .retargeting import Retargeting, retargeting, upright_rotation
from .rigging import put_under_root, with_new_weights, with_our_skeleton
from .skeleton import blend_skin, transformed

_FRAMES_AT_ONCE = 512
_STATURE_LEEWAY = 0.08
"""How much taller or shorter than the worker a character may be made, to bring its hips to the worker's height."""


@dataclass(frozen=True, eq=False)
class Avatar:
    """A character sized to one worker, ready to be posed in the world frame."""

    rest_m: Floats
    """(vertices, 3) in the bind pose, upright and scaled to the worker."""
    faces: Ints
    """(faces, 3); empty for a point cloud."""
    colours: Floats
    """(vertices, 3) sRGB from 0 to 1."""
    bones: Ints
    """(vertices, 4) the character's joints that carry each vertex."""
    weights: Floats
    """(vertices, 4)."""
    character: Character
    rest_from_file: Floats
    """(4, 4)."""
    body: ShapedBody
    retargeting: Retargeting
    outline: Floats
    """(points, bones * 4) the character's outermost points, as factors of the bones' transforms."""
    body_outline: Floats
    """(points, 24 * 4) the same for the worker's body."""

    @property
    def parts(self) -> Ints:
        """(bones,) which of our 24 joints turns each bone."""
        return self.retargeting.parts

    def transforms(self, rotvecs: Floats, pelvis_m: Floats) -> Floats:
        """Return the (..., bones, 3, 4) transforms from rest to world, for (..., 24, 3) poses and (..., 3) pelvises."""
        turned, joints_m = forward_kinematics(rotvecs, self.body.joints_m, pelvis_m)
        moves = self.retargeting.transforms(turned, joints_m[..., (Joint.LEFT_HIP, Joint.RIGHT_HIP), :].mean(axis=-2))
        ours = np.concatenate([turned, joints_m[..., None] - turned @ self.body.joints_m[..., None]], axis=-1)
        # Limbs of other lengths would hover or sink, so the character's lowest point is set at the worker's.
        moves[..., 1, 3] += _lowest(ours, self.body_outline) - _lowest(moves, self.outline)
        return moves

    def posed(self, rotvecs: Floats, pelvis_m: Floats) -> Floats:
        """Return the (vertices, 3) surface in one pose."""
        return blend_skin(self.rest_m, self.bones, self.weights, self.transforms(rotvecs, pelvis_m))

    def animated(self, time_s: Floats, rotvecs: Floats, pelvis_m: Floats) -> Gltf:
        """Return the character's own document, materials and all, animated by (frames, 24, 3) finite poses."""
        gltf, nodes = self.character.gltf.copy(), self.character.joint_nodes.tolist()
        gltf.tree.pop("animations", None)
        turns, shifts = np.empty((2, len(nodes), len(time_s), 3), np.float32)
        for start in range(0, len(time_s), _FRAMES_AT_ONCE):
            rows = slice(start, start + _FRAMES_AT_ONCE)
            local = self._local_matrices(self.transforms(rotvecs[rows], pelvis_m[rows])).swapaxes(0, 1)
            scales = np.linalg.norm(local[:, 0, :3, :3], axis=1) * np.sign(np.linalg.det(local[:, 0]))[:, None]
            turns[:, rows], shifts[:, rows] = to_rotvecs(local[..., :3, :3] / scales[:, None, None]), local[..., :3, 3]
        for node, turn, shift, scale in zip(nodes, turns[:, 0], shifts[:, 0], scales, strict=True):
            gltf.tree["nodes"][node].pop("matrix", None)
            rotation = Rotation.from_rotvec(turn).as_quat().tolist()
            gltf.tree["nodes"][node].update(rotation=rotation, translation=shift.tolist(), scale=scale.tolist())
        put_under_root(gltf, "worker's size", self.rest_from_file)
        gltf.add_animation(time_s, _changing(nodes, turns), _changing(nodes, shifts) | {nodes[0]: shifts[0]})
        return gltf

    def _local_matrices(self, moves: Floats) -> Floats:
        """Turn (frames, bones, 3, 4) transforms into the joint nodes' (frames, bones, 4, 4) against their parents."""
        skeleton, nodes = self.character.skeleton, self.character.joint_nodes
        assert skeleton is not None
        square = np.concatenate([moves, np.broadcast_to((0.0, 0, 0, 1), (*moves.shape[:2], 1, 4))], axis=2)
        world = square @ self.rest_from_file @ skeleton.binds
        above = np.where((skeleton.parents < 0)[:, None, None], self.rest_from_file, world[:, skeleton.parents])
        # Nodes that are no joints, such as an armature's, may stand between a joint and the joint above it.
        still = np.concatenate([self.character.gltf.world_matrices(), np.eye(4)[None]])
        joints_above = np.where(skeleton.parents < 0, -1, nodes[skeleton.parents])
        between = np.linalg.inv(still[joints_above]) @ still[self.character.gltf.parents()[nodes]]
        return np.asarray(np.linalg.solve(above @ between, world))


def load_avatar(path: Path | str, body: ShapedBody) -> Avatar:
    """Read a humanoid and size it to a body. What it lacks, weights or a skeleton with known names, is made for it."""
    return avatar_of(drivable_character(Path(path)), body)


def drivable_character(path: Path) -> Character:
    """The slow half of ``load_avatar``, which does not depend on the body."""
    character = read_character(path)
    with reading_gltf(path):
        if character.skeleton and match_joints(character.skeleton):
            return with_new_weights(character, only_missing=True)
    try:
        return with_our_skeleton(character)
    except InputError as error:
        raise InputError(
            _(
                "{path} has no joints named as hips, knees, shoulders and elbows, and ours do not fit into it. "
                "{reason}",
                path=path,
                reason=reason_of(error),
            )
        ) from error


def avatar_of(character: Character, body: ShapedBody) -> Avatar:
    """Stand a ``drivable_character`` upright and scale it to a body."""
    skeleton = character.skeleton
    drivers = match_joints(skeleton) if skeleton else None
    assert skeleton is not None and drivers is not None
    upright = upright_rotation(skeleton, drivers)
    heights = character.vertices[character.skin_only()[0]] @ upright[1]
    hip = next(skeleton.places[joint] for joint, driver in drivers.items() if driver == Joint.LEFT_HIP) @ upright[1]
    by_hips = body.joints_m[Joint.LEFT_HIP, 1] / max(hip - heights.min(), 1e-9)
    by_stature = body.stature_m / np.ptp(heights)
    rest_from_file = np.eye(4)
    rest_from_file[:3, :3] = (
        upright * by_stature * np.clip(by_hips / by_stature, 1 - _STATURE_LEEWAY, 1 + _STATURE_LEEWAY)
    )
    rest_m, places_m = (transformed(rest_from_file, points) for points in (character.vertices, skeleton.places))
    bones, weights = character.stored_weights()
    rows = character.skin_only()[0]
    return Avatar(
        rest_m.astype(np.float32),
        character.faces,
        vertex_colours(character),
        bones,
        weights,
        character,
        rest_from_file,
        body,
        retargeting(skeleton.parents, places_m, drivers, body.joints_m),
        _outline(rest_m[rows], bones[rows], weights[rows], len(skeleton)),
        _outline(body.vertices_m, *strongest_weights(body.model.weights), len(body.joints_m)),
    )


def _outline(vertices_m: Floats, bones: Ints, weights: Floats, bone_count: int) -> Floats:
    """Keep the vertices that reach furthest in 26 directions, on each bone."""
    directions = np.argwhere(np.ones((3, 3, 3))) - 1
    groups = (np.flatnonzero(bones[:, 0] == bone) for bone in np.unique(bones[:, 0]))
    rows = np.unique([group[(vertices_m[group] @ directions.T).argmax(axis=0)] for group in groups])
    shares = np.zeros((len(rows), bone_count))
    np.add.at(shares, (np.arange(len(rows))[:, None], bones[rows]), weights[rows])
    return np.asarray(shares[..., None] * np.c_[vertices_m[rows], np.ones(len(rows))][:, None]).reshape(len(rows), -1)


def _lowest(moves: Floats, outline: Floats) -> Floats:
    return np.asarray((moves[..., 1, :].reshape(*moves.shape[:-3], -1) @ outline.T).min(axis=-1, keepdims=True))


def _changing(nodes: list[int], tracks: Floats) -> dict[int, Floats]:
    moving = np.ptp(tracks, axis=1).max(axis=1) > 1e-5 * np.abs(tracks).max(axis=(1, 2)) + 1e-7
    return {node: track for node, track, moves in zip(nodes, tracks, moving, strict=True) if moves}
