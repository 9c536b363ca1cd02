"""The poses that a device tracked: (4, 4) ``world_from_camera``, in a world whose +Y is up."""

import numpy as np

from ..core.arrays import Bools, Floats
from ..core.language import _

_ROUNDING = 0.02
"""How far a rotation's length may be from 1. Chosen so that numbers with two decimals pass."""


def poses_of(positions_m: Floats, quats_xyzw: Floats) -> Floats:
    """Return the (frames, 4, 4) poses of (frames, 3) and (frames, 4) values; NaN where those are no pose."""
    from scipy.spatial.transform import Rotation

    with np.errstate(all="ignore"):
        known = np.abs(np.linalg.norm(quats_xyzw, axis=1) - 1) < _ROUNDING
    poses = np.full((len(known), 4, 4), np.nan)
    poses[:, :3, 3], poses[:, 3] = positions_m, (0, 0, 0, 1)
    if known.any():
        poses[known, :3, :3] = Rotation.from_quat(quats_xyzw[known]).as_matrix()
    return poses


def quat_xyzw_of(pose: Floats) -> Floats:
    """Return the (4,) rotation of one pose."""
    from scipy.spatial.transform import Rotation

    return np.asarray(Rotation.from_matrix(pose[:3, :3]).as_quat())


def gravity_of(pose: Floats) -> Floats:
    """Return the (3,) direction of down in the camera frame of one pose."""
    return np.asarray(-pose[1, :3] / np.linalg.norm(pose[1, :3]))


def checked_poses(poses: Floats) -> tuple[Floats | None, tuple[str, ...]]:
    """Return (frames, 4, 4) poses that are all rigid, or None if none is, and a note if some had to be filled in."""
    known = _is_rigid(poses)
    if known.all():
        return poses, ()
    if not known.any():
        return None, (_("The recording has no usable camera poses, so the camera is followed from the depth."),)
    latest = np.maximum.accumulate(np.where(known, np.arange(len(known)), known.argmax()))
    note = _(
        "Some frames have no camera pose, and take that of a neighbouring frame: {count}.", count=int((~known).sum())
    )
    return poses[latest], (note,)


def _is_rigid(poses: Floats) -> Bools:
    right, down, forward = (poses[:, :3, axis] for axis in range(3))
    with np.errstate(all="ignore"):
        errors = [np.linalg.norm(axis, axis=1) - 1 for axis in (right, down, forward)]
        errors += [np.linalg.norm(np.cross(right, down) - forward, axis=1)]
        errors += [np.linalg.norm(poses[:, 3] - (0, 0, 0, 1), axis=1)]
        return np.asarray((np.abs(errors) < _ROUNDING).all(axis=0) & np.isfinite(poses).all(axis=(1, 2)))
