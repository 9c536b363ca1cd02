"""Walking and turning along a path, with each foot fixed to the floor while it bears weight."""

from collections.abc import Sequence

import numpy as np
from scipy.interpolate import CubicSpline

from ..body.kinematics import slerp, to_rotmats, to_rotvecs
from ..body.stance import Arm, Leg, Stance, X, Y
from ..core.arrays import Floats
from ..core.joints import Joint as J
from .movement import RATE_HZ, eased, joints_of, pinned
from .poses import ANKLES, FEET, HIPS, Pose, settled

STANDING = Stance(2, 3, legs=(Leg(4, 8, 0, 7), Leg(4, 8, 0, 7)))
_STEP_S, _STEP_M = 0.53, 0.5
_TURN_PER_STEP = np.radians(50)


def heading_of(joints_m: Floats) -> float:
    """Return the angle about +Y from +Z to where the hips of (24, 3) joints face."""
    across = joints_m[J.LEFT_HIP] - joints_m[J.RIGHT_HIP]
    return float(np.arctan2(-across[2], across[0]))


def walk(
    start: Pose, rest_joints_m: Floats, way_m: Sequence[Floats], heading: float, *, backwards: bool = False
) -> list[Pose]:
    """Return the poses that lead from a standing one through (3,) floor points, to stand at the last of them."""
    start_m = joints_of(start, rest_joints_m)
    standing = settled(STANDING.rotvecs(), FEET + ANKLES, rest_joints_m)
    standing_m = joints_of(standing, rest_joints_m)
    standing_m -= standing_m[ANKLES, :].mean(0) * (1, 0, 1)
    points_m = np.array([start_m[ANKLES, :].mean(0) * (1, 0, 1), *way_m])
    about = np.pi * backwards
    phase, root_m, headings = _route(points_m, heading_of(start_m) + about, heading + about)
    headings -= about
    facing = to_rotmats(headings[:, None] * Y)
    feet = [_foot(side, phase, root_m, facing, start_m, standing_m) for side in (0, 1)]
    toes_m, ankles_m = np.stack(feet, 2)

    walking = eased(phase) * eased(phase[-1] - phase)
    pelvis_m = (
        root_m + facing @ standing_m[J.PELVIS] + facing[:, :, 0] * (-0.02 * walking * np.sin(np.pi * phase))[:, None]
    )
    hips_m = pelvis_m[:, None] + (standing_m[HIPS, :] - standing_m[J.PELVIS]) @ facing.swapaxes(1, 2)
    leg_m, span_m = np.linalg.norm(standing_m[HIPS, :] - standing_m[ANKLES, :], axis=1), hips_m - ankles_m
    reach_m = leg_m * (1 - 0.012 * walking[:, None])  # A knee snaps when it is pulled straight.
    short_m = (span_m[..., 1] - np.sqrt(reach_m**2 - span_m[..., 0] ** 2 - span_m[..., 2] ** 2)).max(1)
    pelvis_m[:, 1] -= np.convolve(short_m.clip(0), np.hanning(9) / 4, "same")
    ahead = np.einsum("fsk,fk->fs", -span_m, facing[:, :, 2]) / leg_m

    poses = []
    for frame, blend in enumerate(eased(phase)):
        rotvecs = _striding(np.degrees(ahead[frame])).rotvecs()
        rotvecs[J.PELVIS] = to_rotvecs(facing[frame] @ to_rotmats(rotvecs[J.PELVIS]))
        place_m = pelvis_m[frame] + (1 - blend) * (start.pelvis_m - pelvis_m[0])
        targets_m = dict(zip(FEET + ANKLES, [*toes_m[frame], *ankles_m[frame]], strict=True))
        poses.append(pinned(Pose(slerp(start.rotvecs, rotvecs, blend), place_m), rest_joints_m, targets_m))
    return poses[1:]


def _route(points_m: Floats, start_heading: float, end_heading: float) -> tuple[Floats, Floats, Floats]:
    """Return for each frame the steps taken so far, the place between the feet, and the heading."""
    along_m = np.append(0, np.cumsum(np.linalg.norm(np.diff(points_m, axis=0), axis=1) + 1e-6))
    path, far = CubicSpline(along_m, points_m, bc_type="natural"), along_m[-1] > 1.3 * _STEP_M
    directions = np.arctan2(*path(np.linspace(0, along_m[-1], 20), 1).T[::2]) if far else np.full(20, start_heading)
    first, *middle, last = np.unwrap([start_heading, *directions, end_heading])
    away, into = (max(abs(angle) / _TURN_PER_STEP, 2.0) for angle in (middle[0] - first, last - middle[-1]))
    # Most of a sharp turn is made on the spot, or the hip over a planted foot would twist past its limit.
    steps = max(round(along_m[-1] / _STEP_M + 1.5 + (away - 2) + (into - 2)), int(np.ceil(max(away, into))))
    phase = np.linspace(0, steps, round(steps * _STEP_S * RATE_HZ) + 1)
    gone = np.cumsum(eased((phase - (away - 2)) / 1.2) * eased((steps - 0.3 - (into - 2) - phase) / 1.2))
    gone /= gone[-1]
    headings = np.interp(gone, np.linspace(0, 1, 20), middle)
    headings += (first - middle[0]) * (1 - eased(phase / away))
    headings += (last - middle[-1]) * eased((phase - steps) / min(steps, into + 1) + 1)
    return phase, path(gone * along_m[-1]), headings


def _foot(side: int, phase: Floats, root_m: Floats, facing: Floats, start_m: Floats, standing_m: Floats) -> Floats:
    """Return the (2, frames, 3) toe and ankle. A foot lands where the body will be in the middle of its stance."""
    joints, steps = [FEET[side], ANKLES[side]], round(phase[-1])
    here_m = start_m[joints]
    foot_m = np.tile(here_m[:, None], (1, len(phase), 1))
    heel_up, rise_m = np.zeros(len(phase)), np.zeros(len(phase))
    for step in range(side, steps, 2):
        frame = -1 if step >= steps - 2 else np.searchsorted(phase, step + 1.45)
        there_m = root_m[frame] + standing_m[joints] @ facing[frame].T
        swing, stride = (phase - step - 0.08) / 0.86, min(np.linalg.norm(there_m[0] - here_m[0]) / (2 * _STEP_M), 1.0)
        foot_m += (there_m - here_m)[:, None] * eased(swing)[:, None]
        heel_up += stride * np.radians(48) * eased((swing + 0.45) / 0.6) * eased((0.85 - swing) / 0.7)
        rise_m += (0.015 + 0.02 * stride) * np.sin(np.pi * eased(swing))
        here_m = there_m
    rolled = to_rotmats(facing @ X * (heel_up * eased(phase * 3))[:, None])
    foot_m[1] = foot_m[0] + np.einsum("fij,fj->fi", rolled, foot_m[1] - foot_m[0])
    foot_m[..., 1] += rise_m
    return foot_m


def _striding(ahead_deg: Floats) -> Stance:
    """Arms and chest swing against the legs, which are (2,) degrees ahead of the hips."""
    stride = float(ahead_deg[0] - ahead_deg[1]) / 2
    left, right = (
        Arm(np.hypot(forward, 8), np.degrees(np.arctan2(8, forward)), 15 + 0.5 * abs(stride) + 0.4 * forward)
        for forward in (1.4 - 0.7 * stride, 1.4 + 0.7 * stride)
    )
    legs = [Leg(4 + angle + 0.3 * abs(stride), 8 + 0.6 * abs(stride), 0, 7) for angle in ahead_deg.tolist()]
    return Stance(2, 3, twist=0.3 * stride, neck=(5, -0.3 * stride, 0), legs=(legs[0], legs[1]), arms=(left, right))
