"""Turn a MakeHuman figure from its A-pose into SMPL's T-pose, and fold its rig onto SMPL's 24 joints."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu
from scipy.spatial.transform import Rotation

from ergodepth.body.mesh_measures import vertex_areas_m2
from ergodepth.core.joints import JOINT_COUNT, JOINT_NAMES, MIRRORED
from training.body.makehuman import BODY_VERTICES

JOINT_CUBES = {
    "pelvis": {"pelvis": 0.35, "spine-4": 0.65},
    "spine1": {"spine-3": 1},
    "spine2": {"spine-2": 0.85, "spine-1": 0.15},
    "spine3": {"spine-1": 0.9, "spine-2": 0.1},
    "neck": {"neck": 1},
    "head": {"head": 1},
    "left_hip": {"l-upper-leg": 0.95, "r-upper-leg": 0.05},  # The rig's hips are further apart than femoral heads.
    "left_knee": {"l-knee": 1},
    "left_ankle": {"l-ankle": 1},
    "left_foot": {"l-toe-2-1": 0.5, "l-toe-3-1": 0.5},
    "left_collar": {"l-clavicle": 0.6, "l-scapula": 0.4},
    "left_shoulder": {"l-shoulder": 1},
    "left_elbow": {"l-elbow": 1},
    "left_wrist": {"l-hand": 1},
    "left_hand": {"l-finger-3-1": 1},
}
JOINT_BONES = {
    "pelvis": {"root": 1, "pelvis": 1, "spine05": 1, "spine04": 0.6},
    "spine1": {"spine04": 0.4, "spine03": 1},
    "spine2": {"spine02": 1, "breast": 0.4},
    "spine3": {"spine01": 1, "breast": 0.6},
    "neck": {"neck01": 1, "neck02": 1, "neck03": 0.5},
    "left_hip": {"upperleg": 1},
    "left_knee": {"lowerleg": 1},
    "left_ankle": {"foot": 1},
    "left_foot": {"toe": 1},
    "left_collar": {"clavicle": 1, "shoulder": 0.7},
    "left_shoulder": {"shoulder": 0.3, "upperarm": 1},
    "left_elbow": {"lowerarm": 1},
    "left_wrist": {"wrist": 1, "metacarpal": 1, "finger1": 1},
    "left_hand": {"finger2": 1, "finger3": 1, "finger4": 1, "finger5": 1},
}
"""Whatever is left over belongs to the head."""
CURL_DEG = {2: (0, 10, 4), 3: (0, 12, 6), 4: (2, 16, 6), 5: (4, 18, 6)}
"""Added at each finger's three joints: a hand at rest closes more towards the little finger."""
X, Y, Z = np.eye(3)


def skin_weights(human):
    """Return (skin vertices, 24) weights, at most four to a vertex as GPUs and glTF want."""
    weights = np.zeros((len(human.vertices_m), JOINT_COUNT))
    for name, bones in JOINT_BONES.items():
        joint, side = JOINT_NAMES.index(name), ".L" if name.startswith("left") else ""
        weights[:, joint] = sum(share * human.weight(bone, side=side) for bone, share in bones.items())
        if side:
            weights[:, MIRRORED[joint]] = weights[human.mirror, joint]
    weights[:, JOINT_NAMES.index("head")] = (1 - weights.sum(1)).clip(0)
    weights = (weights + weights[human.mirror][:, MIRRORED])[:BODY_VERTICES] / 2
    weights = (weights - np.maximum(np.sort(weights, axis=1)[:, -5:-4], 0.005)).clip(0)
    return weights / weights.sum(1, keepdims=True)


def laplacian(polygons, count):
    """Return the sparse operator that takes from each vertex the mean of its neighbours."""
    edges = sparse.coo_matrix(
        (np.ones(polygons.size), (polygons.ravel(), np.roll(polygons, 1, 1).ravel())), (count,) * 2
    )
    return (sparse.identity(count) - sparse.diags(1 / np.bincount(polygons.ravel())) @ edges).tocsr()


def curvature(vertices, faces):
    """Return the cotangent Laplacian, scaled so that its squared length is the surface's bending energy."""
    edges = sparse.csr_matrix((len(vertices),) * 2)
    for shift in range(3):
        apex, one, other = np.roll(faces, shift, 1).T
        a, b = vertices[one] - vertices[apex], vertices[other] - vertices[apex]
        cotangents = (a * b).sum(1) / np.linalg.norm(np.cross(a, b), axis=1)
        edges += sparse.coo_matrix((cotangents, (one, other)), edges.shape)
    edges += edges.T
    return sparse.diags(vertex_areas_m2(vertices, faces) ** -0.5) @ (sparse.diags(edges.sum(1).A1) - edges)


def filler(operator, free):
    """Return a function that moves the ``free`` vertices so that ``operator @ vertices`` comes nearest to a target."""
    columns = operator.tocsc()[:, free]
    solver = splu((columns.T @ columns).tocsc())

    def fill(vertices, target=0.0):
        filled = vertices.copy()
        filled[free] += solver.solve(columns.T @ (target - operator @ vertices))
        return filled

    return fill


def _between(start, end):
    return Rotation.align_vectors(end, start)[0]


class RestPose:
    """Poses the left half and mirrors it, so that every body is exactly symmetric."""

    def __init__(self, human):
        self.human = human
        hand = ("wrist", "metacarpal", "finger")
        self.hand = self._share(hand, ("l-hand", "l-finger"))
        self.forearm = self._share(("lowerarm", *hand), ("l-hand", "l-finger"))
        self.arm = self._share(("upperarm", "lowerarm", *hand), ("l-hand", "l-finger", "l-elbow"))
        self.arm[:BODY_VERTICES] += 0.3 * human.weight("shoulder", side=".L")[:BODY_VERTICES]
        self.foot = self._share(("foot", "toe"), ("l-toe",))
        self.shank = self._share(("lowerleg", "foot", "toe"), ("l-toe", "l-ankle"))
        self.leg = self._share(("upperleg", "lowerleg", "foot", "toe"), ("l-toe", "l-ankle", "l-knee"))
        self.fingers = {
            (finger, bone): self._share(
                tuple(f"finger{finger}-{n}" for n in range(bone, 4)),
                tuple(f"l-finger-{finger}-{n}" for n in range(bone + 1, 5)),
            )
            for finger in range(1, 6)
            for bone in (1, 2, 3)
        }
        self.operator = laplacian(human.quads, BODY_VERTICES)
        self.turning = self.arm[:BODY_VERTICES].copy()
        for _ in range(10):
            self.turning -= 0.7 * self.operator @ self.turning
        self.mend_shoulder = filler(self.operator, (self.turning > 0.01) & (self.turning < 0.97))

    def _share(self, bones, cubes):
        share = self.human.weight(*bones, side=".L")
        share[BODY_VERTICES:] = 0
        for group in self.human.groups:
            if group.startswith(tuple(f"joint-{cube}" for cube in cubes)):
                share[self.human.cube(group.removeprefix("joint-"))] = 1
        return share

    def _at(self, vertices, name):
        cubes = JOINT_CUBES.get(name, {name: 1})
        return sum(share * vertices[self.human.cube(cube)].mean(0) for cube, share in cubes.items())

    def _turn(self, vertices, share, about, rotation):
        moved, centre = np.flatnonzero(share), self._at(vertices, about)
        partial = Rotation.from_rotvec(share[moved, None] * rotation.as_rotvec())
        vertices[moved] = partial.apply(vertices[moved] - centre) + centre
        return rotation

    def _aim(self, vertices, share, start, end, direction):
        bone = self._at(vertices, end) - self._at(vertices, start)
        return self._turn(vertices, share, start, _between(bone, direction))

    def _leg(self, vertices):
        thigh = self._aim(vertices, self.leg, "left_hip", "left_knee", -Y)
        shank = self._aim(vertices, self.shank, "left_knee", "left_ankle", -Y)
        self._turn(vertices, self.foot, "left_ankle", (shank * thigh).inv())

    def _arm(self, vertices):
        detail = self.operator @ vertices[:BODY_VERTICES]
        raised = self._aim(vertices, self.arm, "left_shoulder", "left_elbow", X)
        # Turning alone swells the armpit; the surface that best keeps the old curvature does not.
        detail = Rotation.from_rotvec(self.turning[:, None] * raised.as_rotvec()).apply(detail)
        detail *= 1 - 1.2 * (self.turning * (1 - self.turning))[:, None]
        vertices[:BODY_VERTICES] = self.mend_shoulder(vertices[:BODY_VERTICES], detail)
        self._aim(vertices, self.forearm, "left_elbow", "left_wrist", X)
        self._aim(vertices, self.hand, "left_wrist", "left_hand", X)
        knuckles = self._at(vertices, "l-finger-2-1") - self._at(vertices, "l-finger-5-1")
        elbow, wrist = self._at(vertices, "left_elbow")[0], self._at(vertices, "left_wrist")[0]
        along = ((vertices[:, 0] - elbow) / (wrist - elbow)).clip(0, 1)
        self._turn(vertices, self.forearm * along, "left_wrist", _between(knuckles * (0, 1, 1), Z))

    def _hand(self, vertices):
        for finger, curls in CURL_DEG.items():
            root = f"l-finger-{finger}-1"
            reach = self._at(vertices, f"l-finger-{finger}-2") - self._at(vertices, root)
            self._turn(vertices, self.fingers[finger, 1], root, _between(reach * (1, 0, 1), reach * (1, 0, 0.25)))
            for bone, curl in enumerate(curls, 1):
                rotation = Rotation.from_rotvec(-curl * Z, degrees=True)
                self._turn(vertices, self.fingers[finger, bone], f"l-finger-{finger}-{bone}", rotation)
        self._aim(vertices, self.fingers[1, 1], "l-finger-1-1", "l-finger-1-3", np.array([0.8, -0.4, 0.42]))
        self._aim(vertices, self.fingers[1, 2], "l-finger-1-2", "l-finger-1-4", np.array([0.88, -0.42, 0.15]))

    def __call__(self, figure_m):
        """Return the skin's vertices, and below them the 24 joints, of a whole figure with its helpers."""
        vertices = figure_m.copy()
        self._leg(vertices)
        self._arm(vertices)
        self._hand(vertices)
        moved = (vertices - figure_m)[:BODY_VERTICES]
        skin = figure_m[:BODY_VERTICES] + 2 * moved
        skin = (skin + skin[self.human.mirror[:BODY_VERTICES]] * (-1, 1, 1)) / 2
        joints = np.array([self._at(vertices, name.replace("right", "left")) for name in JOINT_NAMES])
        joints[:, 0] *= [name.startswith("left") - name.startswith("right") for name in JOINT_NAMES]
        return np.concatenate([skin, joints])
