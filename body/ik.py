"""Inverse kinematics: Gauss-Newton steps within the joint limits.

Every demand is a row that asks for one point of one bone to lie on a plane. Rows are summed into a 6x6 matrix for
each bone, so a step costs little more for a thousand depth points than for a dozen joints. The step is solved along the
tree, by Featherstone's articulated-body algorithm.
"""

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.jit import inner_kernel, kernel, ordered_kernel
from ..core.joints import JOINT_COUNT, PARENTS
from .kinematics import fill_chain, fill_rotmat, fill_rotvec
from .limits import LOWER, UPPER

BONE, OFFSET, NORMAL, DISTANCE, WEIGHT, REACH = 0, 1, 4, 7, 8, 9
ROW_LENGTH = 10
"""A row: its bone, the point in that bone's frame (3), the plane's normal (3) and distance, a weight, and a reach."""
ONE_SIDED = -1.0
"""As a reach: the point need only be above the plane. A positive reach is the miss at which the row's pull halves."""

_FREE_JOINT, _FREE_AXIS = np.argwhere(UPPER > LOWER).T.copy()
_UNKNOWNS = 3 + len(_FREE_JOINT)
_FIRST_UNKNOWNS = np.append(0, 3 + np.searchsorted(_FREE_JOINT, np.arange(1, JOINT_COUNT + 1)))
"""(25,) where each joint's unknowns start. The pelvis also has the first three, which are its place."""
_DAMPING = 4.0
_LONGEST_STEP = 0.6


def plane_rows(
    bones: Ints, offsets_m: Floats | float, normals: Floats, through_m: Floats, weights: Floats | float, reach_m: float
) -> Floats:
    """Return rows that put points of bones on the planes with these (..., 3) normals through these (..., 3) points."""
    distances_m = (normals * through_m).sum(-1)
    rows = np.empty((*np.broadcast_shapes(bones.shape, distances_m.shape), ROW_LENGTH))
    rows[..., BONE], rows[..., OFFSET:NORMAL], rows[..., NORMAL:DISTANCE] = bones, offsets_m, normals
    rows[..., DISTANCE], rows[..., WEIGHT], rows[..., REACH] = distances_m, weights, reach_m
    return rows.reshape(-1, ROW_LENGTH)


def point_rows(bones: Ints, offsets_m: Floats, targets_m: Floats, weights: Floats, reach_m: float = np.inf) -> Floats:
    """Return rows that put (n, 3) points of (n,) bones on (n, 3) targets; weights are 1 / variance in metres."""
    return plane_rows(bones[:, None], offsets_m[:, None], np.eye(3), targets_m[:, None], weights[:, None], reach_m)


def solve_rows(
    rest_joints_m: Floats,
    rotvecs: Floats,
    pelvis_m: Floats,
    rows: Floats,
    *,
    preferred: Floats,
    stiffness: Floats | float,
    steps: int,
) -> tuple[Floats, Floats]:
    """Return the (24, 3) pose and (3,) pelvis, from those given on, that best meet the rows.

    Each component is drawn to ``preferred`` with ``stiffness`` (1 / variance in radians); the pelvis only by the rows.
    """
    rotvecs, pelvis_m = np.array(rotvecs, np.float64, order="C"), np.array(pelvis_m, np.float64)
    springs = np.empty((2, JOINT_COUNT, 3))
    springs[0], springs[1] = preferred, stiffness
    _descend(np.array(rest_joints_m, np.float64, order="C"), rotvecs, pelvis_m, rows, springs, steps)
    return rotvecs, pelvis_m


def solve_pose(
    rest_joints_m: Floats, rotvecs: Floats, pelvis_m: Floats, targets_m: Floats, weights: Floats, steps: int = 20
) -> tuple[Floats, Floats]:
    """Return the pose and pelvis nearest to those given that put joints on (24, 3) targets.

    Of the (24,) weights, 1 holds a joint within a few millimetres if it can reach, and 0 leaves it free.
    """
    joints = np.flatnonzero(weights > 0)
    rows = point_rows(joints, np.zeros((len(joints), 3)), targets_m[joints], 1e5 * weights[joints])
    return solve_rows(rest_joints_m, rotvecs, pelvis_m, rows, preferred=rotvecs, stiffness=20.0, steps=steps)


def solve_frames(
    rest_joints_m: Floats,
    rotvecs: Floats,
    pelvis_m: Floats,
    rows: Floats,
    stiffness: Floats,
    damping: float,
    steps: int,
) -> tuple[Floats, Floats]:
    """Return the (frames, 24, 3) poses and (frames, 3) pelvises that best meet each frame's own (frames, n, 10) rows.

    Each pose is drawn to where it started with (24, 3) ``stiffness``. Levenberg's ``damping``, in the same unit, keeps
    a limb that cannot reach its target from swinging to and fro between the steps.
    """
    rotvecs, pelvis_m = np.array(rotvecs, np.float64, order="C"), np.array(pelvis_m, np.float64, order="C")
    _descend_each(np.array(rest_joints_m, np.float64, order="C"), rotvecs, pelvis_m, rows, stiffness, damping, steps)
    return rotvecs, pelvis_m


@kernel
def _descend_each(
    rest_m: Floats, rotvecs: Floats, pelvis_m: Floats, rows: Floats, stiffness: Floats, damping: float, steps: int
) -> None:
    springs, start = np.empty((2, JOINT_COUNT, 3)), np.empty((JOINT_COUNT, 3))
    for frame in range(len(rotvecs)):
        for step in range(steps):
            for joint in range(JOINT_COUNT):
                for axis in range(3):
                    angle, own = rotvecs[frame, joint, axis], stiffness[joint, axis]
                    if step == 0:
                        start[joint, axis] = angle
                    # Damping is one more spring, to where the joint is now. Two springs pull as one between them.
                    springs[0, joint, axis] = (own * start[joint, axis] + damping * angle) / (own + damping)
                    springs[1, joint, axis] = own + damping
            _descend(rest_m, rotvecs[frame], pelvis_m[frame], rows[frame], springs, 1)


@kernel
def _descend(rest_m: Floats, rotvecs: Floats, pelvis_m: Floats, rows: Floats, springs: Floats, steps: int) -> None:
    rotmats, turned = np.empty((JOINT_COUNT, 3, 3)), np.empty((JOINT_COUNT, 3, 3))
    joints_m, sums = np.empty((JOINT_COUNT, 3)), np.empty((JOINT_COUNT, 7, 6))
    twists, step = np.empty((_UNKNOWNS, 6)), np.empty(_UNKNOWNS)
    for _ in range(steps):
        for joint in range(JOINT_COUNT):
            fill_rotmat(rotvecs[joint, 0], rotvecs[joint, 1], rotvecs[joint, 2], rotmats[joint])
        fill_chain(rotmats, rest_m, pelvis_m, turned, joints_m)
        _sum_rows(rows, turned, joints_m, sums)
        _fill_twists(rotvecs, turned, joints_m, twists)
        _fill_step(sums, twists, rotvecs, springs, step)
        longest = _LONGEST_STEP
        for unknown in range(3, _UNKNOWNS):
            longest = max(longest, abs(step[unknown]))
        scale = _LONGEST_STEP / longest
        for axis in range(3):
            pelvis_m[axis] += scale * step[axis]
        for free in range(_UNKNOWNS - 3):
            joint, axis = _FREE_JOINT[free], _FREE_AXIS[free]
            moved = rotvecs[joint, axis] + scale * step[3 + free]
            rotvecs[joint, axis] = min(max(moved, LOWER[joint, axis]), UPPER[joint, axis])
        # Keep the pelvis's vector within a half turn: at a whole turn its derivative is singular.
        fill_rotmat(rotvecs[0, 0], rotvecs[0, 1], rotvecs[0, 2], rotmats[0])
        fill_rotvec(rotmats[0], rotvecs[0])


@inner_kernel
def _sum_rows(rows: Floats, turned: Floats, joints_m: Floats, sums: Floats) -> None:
    """For each bone, the 6x6 normal matrix of the rows on it, and beneath that their gradient."""
    for joint in range(JOINT_COUNT):
        for i in range(7):
            for j in range(6):
                sums[joint, i, j] = 0.0
    for index in range(len(rows)):
        bone, row = np.uint64(rows[index, BONE]), rows[index]
        u, v, w, a, b, c = row[OFFSET], row[OFFSET + 1], row[OFFSET + 2], row[NORMAL], row[NORMAL + 1], row[NORMAL + 2]
        x = joints_m[bone, 0] + turned[bone, 0, 0] * u + turned[bone, 0, 1] * v + turned[bone, 0, 2] * w
        y = joints_m[bone, 1] + turned[bone, 1, 0] * u + turned[bone, 1, 1] * v + turned[bone, 1, 2] * w
        z = joints_m[bone, 2] + turned[bone, 2, 0] * u + turned[bone, 2, 1] * v + turned[bone, 2, 2] * w
        miss, weight, reach = x * a + y * b + z * c - row[DISTANCE], row[WEIGHT], row[REACH]
        weight = weight / (1 + (miss / reach) ** 2) if reach > 0 else weight if miss < 0 else 0.0
        line = (y * c - z * b, z * a - x * c, x * b - y * a, a, b, c, miss)
        for i in range(7):
            for j in range(6):
                sums[bone, i, j] += weight * line[i] * line[j]


@inner_kernel
def _fill_twists(rotvecs: Floats, turned: Floats, joints_m: Floats, twists: Floats) -> None:
    """For each unknown, the angular and linear velocity that it gives to all that hangs from its joint."""
    for axis in range(3):
        for i in range(6):
            twists[axis, i] = i == 3 + axis
    a = b = 0.0
    for free in range(_UNKNOWNS - 3):
        joint, i = _FREE_JOINT[free], _FREE_AXIS[free]
        j, k = (i + 1) % 3, (i + 2) % 3
        x, y, z = rotvecs[joint, i], rotvecs[joint, j], rotvecs[joint, k]
        if free == 0 or joint != _FREE_JOINT[free - 1]:
            angle = max(np.sqrt(x * x + y * y + z * z), 1e-3)
            a, b = (1 - np.cos(angle)) / angle**2, (angle - np.sin(angle)) / angle**3
        along = (1 - b * (y * y + z * z), b * x * y - a * z, b * x * z + a * y)  # A column of SO(3)'s right Jacobian.
        for axis in range(3):
            twists[3 + free, axis] = (
                turned[joint, axis, i] * along[0]
                + turned[joint, axis, j] * along[1]
                + turned[joint, axis, k] * along[2]
            )
        for axis in range(3):
            j, k = (axis + 1) % 3, (axis + 2) % 3
            twists[3 + free, 3 + axis] = (
                joints_m[joint, j] * twists[3 + free, k] - joints_m[joint, k] * twists[3 + free, j]
            )


@ordered_kernel
def _fill_step(sums: Floats, twists: Floats, rotvecs: Floats, springs: Floats, step: Floats) -> None:
    """Solve the normal equations. Unknowns are eliminated from the leaves inwards, and then found from the pelvis out.

    Each bone's ``sums`` are overwritten with what is left of them, and of all that hangs from it.
    """
    gradients, gains = np.zeros((JOINT_COUNT, 6)), np.empty((_UNKNOWNS, 7))
    velocities, force = np.zeros((JOINT_COUNT, 6)), np.empty(7)
    for joint in range(JOINT_COUNT):
        for j in range(6):
            gradients[joint, j] = sums[joint, 6, j]
    for joint in range(JOINT_COUNT - 1, -1, -1):
        for unknown in range(_FIRST_UNKNOWNS[joint + 1] - 1, _FIRST_UNKNOWNS[joint] - 1, -1):
            gradient, pull, stiffness = 0.0, 0.0, _DAMPING
            for i in range(7):
                total = 0.0
                for j in range(6):
                    total += sums[joint, i, j] * twists[unknown, j]
                force[i] = total
            if joint > 0:
                axis = _FREE_AXIS[unknown - 3]
                angle = rotvecs[joint, axis]
                gradient = pull = springs[1, joint, axis] * (angle - springs[0, joint, axis])
                stiffness += springs[1, joint, axis]
                for j in range(6):
                    gradient += gradients[joint, j] * twists[unknown, j]
                if (angle <= LOWER[joint, axis] and gradient > 0) or (angle >= UPPER[joint, axis] and gradient < 0):
                    stiffness = 1e9  # Held at its limit, so that the other joints make up for it.
            force[6] += pull
            for j in range(6):
                stiffness += force[j] * twists[unknown, j]
            for i in range(7):
                gain = gains[unknown, i] = force[i] / stiffness
                for j in range(6):
                    sums[joint, i, j] -= gain * force[j]
        for j in range(6 if joint > 0 else 0):
            gradients[PARENTS[joint], j] += gradients[joint, j]
            for i in range(7):
                sums[PARENTS[joint], i, j] += sums[joint, i, j]
    for joint in range(JOINT_COUNT):
        for j in range(6 if joint > 0 else 0):
            velocities[joint, j] = velocities[PARENTS[joint], j]
        for unknown in range(_FIRST_UNKNOWNS[joint], _FIRST_UNKNOWNS[joint + 1]):
            change = -gains[unknown, 6]
            for j in range(6):
                change -= gains[unknown, j] * velocities[joint, j]
            step[unknown] = change
            for j in range(6):
                velocities[joint, j] += change * twists[unknown, j]
