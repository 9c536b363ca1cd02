"""Biovision hierarchy (BVH) files: SMPL's 24 joints, +Y up, at rest in a T-pose."""

import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from ...core.arrays import Floats
from ...core.joints import JOINT_NAMES, PARENTS, Joint
from .timing import Clip

_ROTATION_CHANNELS = "Zrotation Yrotation Xrotation"
_TIPS_M = {
    Joint.HEAD: (0.0, 0.16, 0.0),
    Joint.LEFT_HAND: (0.09, 0.0, 0.0),
    Joint.RIGHT_HAND: (-0.09, 0.0, 0.0),
    Joint.LEFT_FOOT: (0.0, 0.0, 0.06),
    Joint.RIGHT_FOOT: (0.0, 0.0, 0.06),
}
"""Importers draw the last bones to these; they move nothing."""


def _depth_first(joint: int = 0) -> list[int]:
    return [joint, *(below for child in np.flatnonzero(joint == PARENTS) for below in _depth_first(int(child)))]


def _offset(offset: Floats) -> str:
    return "OFFSET {:.6f} {:.6f} {:.6f}".format(*offset)


def _hierarchy(rest_joints_m: Floats, scale: float, joint: int = 0) -> Iterator[str]:
    if joint == 0:
        kind, inner = "ROOT", [_offset(np.zeros(3)), f"CHANNELS 6 Xposition Yposition Zposition {_ROTATION_CHANNELS}"]
    else:
        offset_m = rest_joints_m[joint] - rest_joints_m[PARENTS[joint]]
        kind, inner = "JOINT", [_offset(offset_m * scale), f"CHANNELS 3 {_ROTATION_CHANNELS}"]
    for child in np.flatnonzero(joint == PARENTS):
        inner += _hierarchy(rest_joints_m, scale, int(child))
    if joint in _TIPS_M:
        inner += ["End Site", "{", "\t" + _offset(np.multiply(_TIPS_M[Joint(joint)], scale)), "}"]
    yield from (f"{kind} {JOINT_NAMES[joint]}", "{", *(f"\t{line}" for line in inner), "}")


def continuous_euler(rotvecs: Floats) -> Floats:
    """Return (frames, 3) intrinsic Z, Y, X angles that do not jump, since players interpolate each one by itself."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Gimbal lock")  # The angles are still exact.
        angles = Rotation.from_rotvec(np.array(rotvecs)).as_euler("ZYX")
    # Every rotation has a second set of angles. Change sets wherever that makes the step shorter.
    others = angles * (1, -1, 1) + np.pi
    changes = np.cos(others[1:] - angles[:-1]).sum(axis=1) > np.cos(angles[1:] - angles[:-1]).sum(axis=1)
    use_other = np.cumsum(np.append(False, changes)) % 2 == 1
    return np.asarray(np.unwrap(np.where(use_other[:, None], others, angles), axis=0))


def write_bvh(clip: Clip, rest_joints_m: Floats, path: Path, *, centimetres: bool = False) -> None:
    """Write an even clip, in metres unless ``centimetres``."""
    scale = 100.0 if centimetres else 1.0
    angles_deg = [np.degrees(continuous_euler(clip.rotvecs[:, joint])) for joint in _depth_first()]
    timing = ["MOTION", f"Frames: {len(clip.time_s)}", f"Frame Time: {clip.period_s:.10f}"]
    header = "\n".join(["HIERARCHY", *_hierarchy(rest_joints_m, scale), *timing])
    np.savetxt(path, np.hstack([clip.pelvis_m * scale, *angles_deg]), "%.5f", header=header, comments="")
