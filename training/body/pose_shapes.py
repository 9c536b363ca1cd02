"""Learn pose blend shapes that keep a joint's volume, where linear blend skinning alone would collapse it.

There are no scans to learn from. The teacher bends one joint at a time as an elastic skin over incompressible flesh:
each vertex turns by its share of the angle, the surface then regains as much of its old curvature as it can, and it is
finally inflated to its old volume. Ridge regression fits each vertex's 27 numbers for that joint to the teacher.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu
from scipy.spatial.transform import Rotation

from ergodepth.body.limits import MIRROR_SIGNS
from ergodepth.body.mesh_measures import area_vectors_m2, vertex_areas_m2, volume_m3
from ergodepth.body.skinning import PoseShapes
from ergodepth.core.joints import JOINT_COUNT, MIRRORED, PARENTS, Joint
from training.body.rest_pose import curvature, laplacian

RANGES_DEG = {
    Joint.LEFT_HIP: ((-140, 25), (-35, 40), (-20, 50)),
    Joint.LEFT_KNEE: ((0, 160), (-12, 12), (-8, 8)),
    Joint.LEFT_ANKLE: ((-45, 60), (-25, 25), (-20, 20)),
    Joint.SPINE1: ((-20, 45), (-20, 20), (-20, 20)),
    Joint.LEFT_SHOULDER: ((-80, 70), (-120, 45), (-100, 95)),
    Joint.LEFT_ELBOW: ((-50, 50), (-155, 0), (-8, 8)),
    Joint.LEFT_WRIST: ((-70, 70), (-30, 30), (-70, 75)),
}
"""Of the rotation vector's components. The other joints turn too little to lose volume."""
STIFFNESS_M = {Joint.LEFT_SHOULDER: 0.06, Joint.LEFT_HIP: 0.035, Joint.SPINE1: 0.03}
"""The length over which the skin resists creasing; 15 mm at the joints not named, where it lies on bone."""
POSES = 160
LEAST_M = 0.0015
"""A vertex that never needs more correction than this gets none."""


def subtree_share(weights, joint):
    below = np.arange(JOINT_COUNT) == joint
    for child in range(1, JOINT_COUNT):
        below[child] |= below[PARENTS[child]]
    return weights[:, below].sum(1).astype(float).clip(0, 1)


class Teacher:
    def __init__(self, body, joint):
        self.faces, self.rest_m = body.model.faces, body.vertices_m - body.joints_m[joint]
        self.volume_m3 = volume_m3(self.rest_m, self.faces)
        self.share = subtree_share(body.model.weights, joint)
        self.turning, averaging = self.share.copy(), laplacian(self.faces, len(self.rest_m))
        for _ in range(4):
            self.turning -= 0.7 * averaging @ self.turning
        self.turning[self.rest_m[:, 0] + body.joints_m[joint, 0] < -1e-6] *= MIRRORED[joint] == joint
        if joint == Joint.LEFT_HIP:  # Trousers do not sink between the buttocks, so each hip carries some of the other.
            x, y, z = body.vertices_m.T
            above_crotch = y > y[abs(x) < 1e-5].min() + 0.01
            seat = np.exp(-((x / 0.08) ** 4)) * (z < body.joints_m[joint, 2] - 0.02) * above_crotch
            for _ in range(100):
                self.turning -= 0.7 * seat * (averaging @ self.turning)
        self.flesh = self.turning * (1 - self.turning)
        self.free = np.flatnonzero((self.flesh > 0.004) | (abs(self.share - self.turning) > 0.004))
        self.bending = curvature(self.rest_m, self.faces) * STIFFNESS_M.get(joint, 0.015) ** 2 / 2
        self.columns = self.bending.tocsc()[:, self.free]
        holding = sparse.diags(vertex_areas_m2(self.rest_m, self.faces)[self.free])
        self.solver = splu((self.columns.T @ self.columns + holding).tocsc())

    def __call__(self, rotvec):
        turns = Rotation.from_rotvec(self.turning[:, None] * rotvec)
        posed_m = turns.apply(self.rest_m)
        creases = turns.apply(self.bending @ self.rest_m) - self.bending @ posed_m
        posed_m[self.free] += self.solver.solve(self.columns.T @ creases)
        for _ in range(2):
            outward = area_vectors_m2(posed_m, self.faces)[self.free]
            swell = self.solver.solve(outward * self.flesh[self.free, None] ** 0.5)
            posed_m[self.free] += swell * (self.volume_m3 - volume_m3(posed_m, self.faces)) / (swell * outward).sum()
        return posed_m


def learn_joint(body, joint, random):
    """Return the vertices that one joint corrects, and their (vertices, 3, 9) blend shapes."""
    teacher, (low, high) = Teacher(body, joint), np.radians(RANGES_DEG[joint]).T
    rotvecs = random.uniform(low, high, (POSES, 3))
    rotvecs[::2] *= random.uniform(size=(POSES // 2, 3)) < 0.6  # Plain hinge movements are the common ones.
    rotvecs = rotvecs[np.linalg.norm(rotvecs, axis=1) < np.radians(160)]
    if MIRRORED[joint] == joint:
        rotvecs = np.r_[rotvecs, rotvecs * MIRROR_SIGNS]
    features = Rotation.from_rotvec(rotvecs).as_matrix() - np.eye(3)
    skinning = np.eye(3) + teacher.share[teacher.free, None, None] * features[:, None]
    taught_m = np.array([teacher(rotvec)[teacher.free] for rotvec in rotvecs])
    missed_m = taught_m - np.einsum("pvij,vj->pvi", skinning, teacher.rest_m[teacher.free])
    needed = np.linalg.norm(missed_m, axis=2).max(0) > LEAST_M
    skinning, missed_m, features = skinning[:, needed], missed_m[:, needed], features.reshape(-1, 9)
    # The error is taken after skinning, whose matrix is nearly singular in a deep bend and must not be inverted.
    outer = features[:, :, None] * features[:, None]
    normal = np.einsum("pvab,pfg->vafbg", skinning.swapaxes(2, 3) @ skinning, outer, optimize=True).reshape(-1, 27, 27)
    right = np.einsum("pvia,pvi,pf->vaf", skinning, missed_m, features, optimize=True).reshape(-1, 27, 1)
    return teacher.free[needed], np.linalg.solve(normal + 0.15 * np.eye(27), right).reshape(-1, 3, 9)


def learn_pose_shapes(body, mirror, seed=0):
    random, dense = np.random.default_rng(seed), np.zeros((len(mirror), 3, JOINT_COUNT - 1, 9))
    flip = -MIRROR_SIGNS
    for joint in RANGES_DEG:
        vertices, dirs = learn_joint(body, joint, random)
        dense[mirror[vertices], :, MIRRORED[joint] - 1] = dirs * flip[:, None] * np.outer(flip, flip).ravel()
        dense[vertices, :, joint - 1] = dirs
    return PoseShapes.from_dense(dense.reshape(len(mirror), 3, -1))
