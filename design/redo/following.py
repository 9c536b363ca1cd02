"""Another body, or other hand targets, frame by frame: for all that has no places to be done between."""

import numpy as np

from ...body.contact import as_high_as
from ...body.ik import point_rows, solve_frames
from ...body.kinematics import forward_kinematics
from ...core.arrays import Bools, Floats
from ...core.joints import JOINT_COUNT
from ...core.solids import NO_SOLIDS
from ...ergonomics.angles import ANKLES, FEET, HANDS, HIPS
from ...simulate.human import posture as p
from ...simulate.human.keys import KEPT
from ...simulate.human.moves import Acted
from ...simulate.human.reading import read_poses
from ...simulate.human.solver import solve

_PINNED, _DAMPING, _STEPS = [*ANKLES, *FEET, *HIPS], 30.0, 4
_STIFFNESS = np.full((JOINT_COUNT, 3), 25.0)


def pinned(
    rest_m: Floats, rotvecs: Floats, pelvis_m: Floats, targets_m: Floats, hips_weight: Floats | float
) -> tuple[Floats, Floats]:
    """Return the nearest (n, 24, 3) poses and joints whose feet and hips are at (n, 24, 3) targets."""
    weights = np.ones((len(rotvecs), len(_PINNED))) * (1e6, 1e6, 1e6, 1e6, 0, 0) + np.outer(
        hips_weight, (0, 0, 0, 0, 1, 1)
    )
    bones = np.tile(_PINNED, len(rotvecs))
    rows = point_rows(bones, np.zeros((len(bones), 3)), targets_m[:, _PINNED].reshape(-1, 3), weights.ravel())
    rotvecs, pelvis_m = solve_frames(
        rest_m, rotvecs, pelvis_m, rows.reshape(len(rotvecs), -1, rows.shape[1]), _STIFFNESS, _DAMPING, _STEPS
    )
    return rotvecs, forward_kinematics(rotvecs, rest_m, pelvis_m)[1]


def retargeted(
    rotvecs: Floats, joints_m: Floats, was_m: Floats, rest_m: Floats, seated: Bools
) -> tuple[Floats, Floats]:
    """Return (n, 24, 3) poses and joints of the body that rests at ``rest_m``, with its feet in another's prints."""
    own_m = as_high_as(forward_kinematics(rotvecs, rest_m, joints_m[:, 0])[1], joints_m)
    targets_m = np.where(seated[:, None, None], joints_m, own_m)
    # Another foot is another length: it keeps its ball's place, which is what it turns about.
    targets_m[:, FEET] = joints_m[:, FEET] + (0, rest_m[FEET[0], 1] - was_m[FEET[0], 1], 0)
    targets_m[:, ANKLES] = targets_m[:, FEET] + own_m[:, ANKLES] - own_m[:, FEET]
    return pinned(rest_m, rotvecs, own_m[:, 0], targets_m, np.where(seated, 1e4, 300.0))


def with_hands_on(
    human: p.Human, rotvecs: Floats, joints_m: Floats, hands_m: Floats, firm: Floats, solids: Floats = NO_SOLIDS
) -> Acted:
    """Return a body's own (n, 24, 3) poses, changed so that its hands are on (n, 2, 3) targets by (n, 2) shares."""
    postures, demands = read_poses(human, rotvecs, joints_m[:, 0])
    demands["hands_m"] = joints_m[:, HANDS] + firm[..., None] * (hands_m - joints_m[:, HANDS])
    demands["firm"], stiffness = firm, np.tile(KEPT, (len(firm), 1))
    stiffness[:, p.HAND_SHIFTS] = np.repeat(np.where(firm > 0.5, KEPT[p.HAND_SHIFT], 8.0), 3, axis=1)
    return Acted.of(solve(human, demands, postures, stiffness, solids, steps=8), demands)
