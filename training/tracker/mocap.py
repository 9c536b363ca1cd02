"""Read BVH and ASF/AMC motion capture, and retarget it to our skeleton by the directions of its bones."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from ergodepth.body.aiming import aim_pose
from ergodepth.body.files.models import default_body
from ergodepth.body.kinematics import forward_kinematics, to_rotmats, to_rotvecs
from ergodepth.body.limits import within_limits
from ergodepth.capture.mocap.bvh import BvhFile
from ergodepth.core.joints import Joint as J

HELD_OUT = ("cmu13", "cmu86")
"""Performers that only the benchmarks use."""
RATE_HZ = 30

_NAMES = {
    "HIP": "{Side}UpLeg {s}Thigh CC_Base_{S}_Thigh {s}hipjoint",
    "KNEE": "{Side}Leg {s}Shin CC_Base_{S}_Calf {s}femur",
    "ANKLE": "{Side}Foot {s}Foot CC_Base_{S}_Foot {s}tibia",
    "SHOULDER": "{Side}Arm {s}Shldr CC_Base_{S}_Upperarm {s}clavicle",
    "ELBOW": "{Side}ForeArm {s}ForeArm CC_Base_{S}_Forearm {s}humerus",
    "WRIST": "{Side}Hand {s}Hand CC_Base_{S}_Hand {s}radius",
}
_MID_SPINE = "Spine1 chest CC_Base_Spine02 upperback"


@dataclass(frozen=True, eq=False)
class Clip:
    name: str
    performer: str
    description: str
    rotvecs: np.ndarray
    travel: np.ndarray
    """(frames, 3) the pelvis's path, in lengths of the leg."""


def _read_bvh(path: Path, step: int) -> dict[str, np.ndarray]:
    file = BvhFile(path)
    positions = file.read(range(len(file.names))).positions[1::step]  # The first frame is often a T-pose.
    return dict(zip(file.names, positions.astype(np.float64).swapaxes(0, 1), strict=True))


def _read_amc(path: Path, step: int) -> dict[str, np.ndarray]:
    bone_text, tree_text = path.with_name(path.name[:2] + ".asf").read_text().split(":bonedata")[1].split(":hierarchy")
    bones = {}
    for block in re.findall(r"begin(.*?)\bend\b", bone_text, re.S):
        fields = {words[0]: words[1:] for line in block.splitlines() if (words := line.split())}
        bones[fields["name"][0]] = fields
    tracks = {}
    for words in map(str.split, path.read_text().splitlines()):
        if words[0] == "root" or words[0] in bones:
            tracks.setdefault(words[0], []).append(words[1:])
    tracks = {name: np.array(rows[::step], float) for name, rows in tracks.items()}
    ends, turns = {"root": tracks["root"][:, :3]}, {"root": Rotation.from_euler("xyz", tracks["root"][:, 3:], True)}
    for parent, *children in (line.split() for line in tree_text.strip().splitlines()[1:-1]):
        for name in children:
            bone, angles = bones[name], np.zeros_like(ends["root"])
            for index, dof in enumerate(bone.get("dof", [])):
                angles[:, "xyz".index(dof[1])] = tracks[name][:, index]
            axis = Rotation.from_euler("xyz", np.array(bone["axis"][:3], float), degrees=True)
            turns[name] = turns[parent] * axis * Rotation.from_euler("xyz", angles, degrees=True) * axis.inv()
            ends[name] = ends[parent] + turns[name].apply(np.array(bone["direction"], float) * float(bone["length"][0]))
    return ends


def _retarget(positions: dict[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    def find(names: str) -> np.ndarray:
        return next(positions[name] for name in names.split() if name in positions)

    joints = np.zeros((len(find(_MID_SPINE)), 24, 3))
    joints[:, J.SPINE2] = find(_MID_SPINE)
    for side in ("Left", "Right"):
        for part, names in _NAMES.items():
            joints[:, J[f"{side.upper()}_{part}"]] = find(names.format(Side=side, S=side[0], s=side[0].lower()))
    rest_m = default_body("male").shaped().joints_m
    rotvecs = aim_pose(rest_m, joints)
    # Rigs put their spines at different depths, so take out the curve that shows even when the trunk is upright.
    hips = joints[:, [J.LEFT_HIP, J.RIGHT_HIP]].mean(1)
    trunk = joints[:, [J.LEFT_SHOULDER, J.RIGHT_SHOULDER]].mean(1) - hips
    upright = trunk[:, 1] >= np.quantile(trunk[:, 1], 0.7)
    curve = np.median(rotvecs[upright][:, [J.SPINE1, J.SPINE2, J.SPINE3], 0], 0)
    rotvecs[:, [J.SPINE1, J.SPINE2, J.SPINE3], 0] -= curve
    tilt = to_rotmats(np.array([0.6 * curve.sum(), 0, 0]))
    rotvecs[:, 0] = to_rotvecs(to_rotmats(rotvecs[:, 0]) @ tilt)
    rotvecs[:, 1:3] = to_rotvecs(tilt.T @ to_rotmats(rotvecs[:, 1:3]))
    shanks = forward_kinematics(rotvecs, rest_m, np.zeros(3))[0][:, [J.LEFT_KNEE, J.RIGHT_KNEE]]
    lean = np.arctan2(shanks[..., 1, 2], shanks[..., 1, 1])
    rotvecs[:, [J.LEFT_ANKLE, J.RIGHT_ANKLE], 0] = np.where(np.abs(lean) < 0.9, 0.8 * lean, 0.5)
    leg = np.linalg.norm(np.diff(joints[0, [J.LEFT_HIP, J.LEFT_KNEE, J.LEFT_ANKLE]], axis=0), axis=1).sum()
    return within_limits(rotvecs), hips / leg


def read_clips(folder: Path, *, held_out: bool) -> list[Clip]:
    """Read the unpacked motion capture of the training performers, or of the others."""
    clips = []
    with (folder / "CLIPS.tsv").open() as table:
        for row in csv.DictReader(table, delimiter="\t"):
            if (row["subject"] in HELD_OUT) == held_out:
                path, step = folder / row["file"], int(row["capture_fps"]) // RATE_HZ
                positions = (_read_amc if path.suffix == ".amc" else _read_bvh)(path, step)
                clips.append(Clip(path.stem, row["subject"], row["description"], *_retarget(positions)))
    return clips
