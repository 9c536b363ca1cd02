"""A skeleton of any shape, in the pose that its skin was bound in."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Skeleton:
    """Parents come before their children. Lengths are in the character's own unit."""

    names: tuple[str, ...]
    parents: Ints
    """(joints,) the nearest ancestor that is a joint; -1 for none."""
    binds: Floats
    """(joints, 4, 4) from each joint's frame into the character's."""

    @classmethod
    def unrotated(cls, names: tuple[str, ...], parents: Ints, places: Floats) -> "Skeleton":
        """Return a skeleton of joints at (joints, 3) places, each with the character's own axes."""
        binds = np.tile(np.eye(4), (len(names), 1, 1))
        binds[:, :3, 3] = places
        return cls(names, parents, binds)

    def __len__(self) -> int:
        return len(self.names)

    @property
    def places(self) -> Floats:
        """(joints, 3)."""
        return self.binds[:, :3, 3]

    def ancestors(self, joint: int) -> list[int]:
        """Return the joints above one, nearest first."""
        chain = []
        while (joint := int(self.parents[joint])) >= 0:
            chain.append(joint)
        return chain


def transformed(matrix: Floats, points: Floats) -> Floats:
    """Apply one (4, 4) transform to (..., 3) points."""
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def blend_skin(vertices: Floats, joints: Ints, weights: Floats, matrices: Floats) -> Floats:
    """Move (vertices, 3) points by their (vertices, influences) joints' (joints, 4, 4) skinning matrices."""
    blended = np.einsum("vk,vkij->vij", weights, matrices[:, :3].astype(np.float32)[joints])
    return np.asarray(np.einsum("vij,vj->vi", blended[:, :, :3], vertices) + blended[:, :, 3])
