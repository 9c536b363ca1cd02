"""SMPL parameters under the names and axes of the AMASS collection."""

from pathlib import Path

import numpy as np

from ...body.kinematics import to_rotmats, to_rotvecs
from ...body.model import ShapedBody
from ...core.arrays import Floats
from ...core.joints import SOURCE_NAMES
from .timing import Clip

FORMAT_VERSION = 1
AMASS_FROM_WORLD = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])
"""AMASS's world has +Z up."""
_SMPL_X_JOINTS = 55
_SMPL_X_PELVIS_M: Floats = np.array([0.0, -0.35, 0.01])
"""Of its mean body, at rest."""


def write_smpl(clip: Clip, body: ShapedBody, path: Path, *, smpl_x: bool = False) -> None:
    """Write an even clip. As in SMPL, the pelvis is at its rest position plus ``trans``."""
    poses = clip.rotvecs.astype(np.float64)
    poses[:, 0] = to_rotvecs(AMASS_FROM_WORLD @ to_rotmats(poses[:, 0]))
    rate_fps = round(1 / clip.period_s, 4)  # Some readers cut 29.99999999 down to 29.
    betas, rest_pelvis_m = body.betas, body.smpl_pelvis_m
    if smpl_x:  # It shares the first 22 joints, and its mean body is the only shape that means the same there.
        poses = np.pad(poses[:, :22], ((0, 0), (0, _SMPL_X_JOINTS - 22), (0, 0)))
        betas, rest_pelvis_m, rate_fps = np.zeros(10), _SMPL_X_PELVIS_M, max(round(rate_fps), 1)
    with path.open("wb") as file:  # Given a name that ends in .NPZ, NumPy would add .npz to it.
        np.savez_compressed(
            file,
            format_version=FORMAT_VERSION,
            poses=poses.reshape(len(poses), -1),
            trans=clip.pelvis_m @ AMASS_FROM_WORLD.T - rest_pelvis_m,
            betas=betas,
            gender=body.model.sex,
            mocap_framerate=rate_fps,
            mocap_frame_rate=rate_fps,
            up_axis="z",
            rest_joints=body.joints_m,
            sources=clip.sources,
            source_names=np.array(SOURCE_NAMES),
        )
