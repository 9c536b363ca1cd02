"""A person's true poses over time, and the IK step that bends a pose to meet targets."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..body.contact import clearance_m, floor_rows
from ..body.ik import point_rows, solve_rows
from ..body.kinematics import forward_kinematics, slerp
from ..core.arrays import Floats
from ..core.joints import JOINT_COUNT
from ..core.joints import Joint as J
from .human.moves import RATE_HZ
from .poses import HIPS, Pose


@dataclass(frozen=True, eq=False)
class Movement:
    """World frame, at ``RATE_HZ``."""

    rotvecs: Floats
    """(frames, 24, 3)."""
    pelvis_m: Floats
    """(frames, 3)."""
    postures: NDArray[np.str_] | None = None
    """(frames,) the posture that is meant; empty where the joints are to tell."""

    @property
    def duration_s(self) -> float:
        return (len(self.rotvecs) - 1) / RATE_HZ

    def at(self, time_s: Floats) -> tuple[Floats, Floats, NDArray[np.str_]]:
        """Return the poses, pelvises and posture names at (n,) times."""
        before, after = _between(len(self.rotvecs), time_s)
        rotvecs = slerp(self.rotvecs[before], self.rotvecs[after], (time_s * RATE_HZ % 1)[:, None])
        names = np.full(len(self.rotvecs), "") if self.postures is None else self.postures
        return rotvecs, resampled(self.pelvis_m, time_s), names[before]


def resampled(values: Floats, time_s: Floats) -> Floats:
    """Return (frames, ...) values at ``RATE_HZ`` at (n,) times. The last one lasts."""
    before, after = (values[end] for end in _between(len(values), time_s))
    return np.asarray(before + ((after - before).T * (time_s * RATE_HZ % 1)).T)


def _between(count: int, time_s: Floats) -> NDArray[np.int_]:
    frames = np.floor(time_s * RATE_HZ).astype(int) + np.arange(2)[:, None]
    return np.asarray(frames.clip(0, count - 1))


def grounded(rotvecs: Floats, travel_m: Floats, rest_joints_m: Floats) -> Movement:
    """Return (frames, 24, 3) poses along a (frames, 3) path, centred over the origin and each touching the floor."""
    pelvis_m = travel_m - (travel_m.min(0) + travel_m.max(0)) / 2
    pelvis_m[:, 1] -= clearance_m(forward_kinematics(rotvecs, rest_joints_m, pelvis_m)[1]).min(1)
    return Movement(rotvecs, pelvis_m)


def joints_of(pose: Pose, rest_joints_m: Floats) -> Floats:
    """Return a pose's (24, 3) world joints."""
    return forward_kinematics(pose.rotvecs, rest_joints_m, pose.pelvis_m)[1]


def pinned(pose: Pose, rest_joints_m: Floats, targets_m: Mapping[J, Floats]) -> Pose:
    """Return the nearest pose above the floor that has these joints at these places. Limbs give way first."""
    trunk = np.array([*HIPS, J.SPINE1])
    joints = np.array([*trunk, *targets_m])
    places_m = np.array([*joints_of(pose, rest_joints_m)[trunk], *targets_m.values()])
    weights = np.where(np.arange(len(joints)) < len(trunk), 2e4, 3e5)
    rows = np.concatenate([floor_rows(), point_rows(joints, np.zeros_like(places_m), places_m, weights)])
    stiffness = np.full((JOINT_COUNT, 1), 20.0)
    stiffness[[J.SPINE1, J.SPINE2, J.SPINE3, J.LEFT_COLLAR, J.RIGHT_COLLAR, J.LEFT_WRIST, J.RIGHT_WRIST]] = 400.0
    return Pose(
        *solve_rows(
            rest_joints_m, pose.rotvecs, pose.pelvis_m, rows, preferred=pose.rotvecs, stiffness=stiffness, steps=6
        )
    )
