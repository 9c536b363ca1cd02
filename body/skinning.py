"""Pose blend shapes and linear blend skinning, both sparse: a vertex answers to few joints."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.jit import kernel
from ..core.joints import JOINT_COUNT


@dataclass(frozen=True, eq=False)
class PoseShapes:
    """SMPL's pose blend shapes, as one entry for each pair of a vertex and a joint that moves it."""

    vertices: Ints
    """(entries,) int32."""
    joints: Ints
    """(entries,) int32; never the pelvis."""
    dirs: Floats
    """(entries, 3, 9) float32 metres per unit of the joint's rotation matrix less the identity, row by row."""

    @staticmethod
    def none() -> "PoseShapes":
        """Return blend shapes that move nothing."""
        return PoseShapes(np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros((0, 3, 9), np.float32))

    @staticmethod
    def from_dense(posedirs: Floats) -> "PoseShapes":
        """Read SMPL's (vertices, 3, 207) layout."""
        blocks = posedirs.reshape(len(posedirs), 3, JOINT_COUNT - 1, 9).swapaxes(1, 2)
        vertices, joints = np.nonzero(blocks.any(axis=(2, 3)))
        dirs = np.ascontiguousarray(blocks[vertices, joints], np.float32)
        return PoseShapes(vertices.astype(np.int32), joints.astype(np.int32) + 1, dirs)

    def dense(self, vertex_count: int) -> Floats:
        """Return SMPL's (vertices, 3, 207) layout."""
        posedirs = np.zeros((vertex_count, 3, JOINT_COUNT - 1, 9), np.float32)
        posedirs[self.vertices, :, self.joints - 1] = self.dirs
        return posedirs.reshape(vertex_count, 3, -1)

    def added_to(self, vertices_m: Floats, rotmats: Floats) -> Floats:
        """Return (vertices, 3) rest vertices corrected for (24, 3, 3) local rotations, ready to be skinned."""
        corrected_m = np.array(vertices_m, np.float32, order="C")
        features = (rotmats - np.eye(3)).reshape(JOINT_COUNT, 9).astype(np.float32)
        _add_pose_shapes(self.vertices, self.joints, self.dirs, features, corrected_m)
        return corrected_m


@dataclass(frozen=True, eq=False)
class SparseWeights:
    """Skinning weights in compressed rows."""

    starts: Ints
    joints: Ints
    values: Floats

    @staticmethod
    def of(weights: Floats) -> "SparseWeights":
        """Compress (vertices, joints) weights."""
        vertices, joints = np.nonzero(weights)
        starts = np.searchsorted(vertices, np.arange(len(weights) + 1))
        values = weights[vertices, joints].astype(np.float32)
        return SparseWeights(starts.astype(np.uint32), joints.astype(np.uint32), values)


def skin(vertices_m: Floats, weights: SparseWeights, turned: Floats, shifts_m: Floats) -> Floats:
    """Move (vertices, 3) float32 points by each joint's (24, 3, 3) rotation and then its (24, 3) shift."""
    transforms, posed_m = np.empty((JOINT_COUNT, 3, 4), np.float32), np.empty_like(vertices_m)
    transforms[:, :, :3], transforms[:, :, 3] = turned, shifts_m
    _skin(vertices_m, weights.starts, weights.joints, weights.values, transforms.reshape(JOINT_COUNT, 12), posed_m)
    return posed_m


@kernel
def _add_pose_shapes(vertices: Ints, joints: Ints, dirs: Floats, features: Floats, out: Floats) -> None:
    for entry in range(len(vertices)):
        vertex, joint = np.uint32(vertices[entry]), np.uint32(joints[entry])  # Unsigned skips wrap-around checks.
        for axis in range(3):
            total = out[vertex, axis]
            for index in range(9):
                total += dirs[entry, axis, index] * features[joint, index]
            out[vertex, axis] = total


@kernel
def _skin(points: Floats, starts: Ints, joints: Ints, values: Floats, transforms: Floats, out: Floats) -> None:
    for vertex in range(len(points)):
        x, y, z = points[vertex, 0], points[vertex, 1], points[vertex, 2]
        a = b = c = np.float32(0)
        for entry in range(starts[vertex], starts[vertex + 1]):
            j, share = joints[entry], values[entry]
            a += share * (transforms[j, 0] * x + transforms[j, 1] * y + transforms[j, 2] * z + transforms[j, 3])
            b += share * (transforms[j, 4] * x + transforms[j, 5] * y + transforms[j, 6] * z + transforms[j, 7])
            c += share * (transforms[j, 8] * x + transforms[j, 9] * y + transforms[j, 10] * z + transforms[j, 11])
        out[vertex, 0], out[vertex, 1], out[vertex, 2] = a, b, c
