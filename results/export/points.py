"""TRC and C3D files: the joints as named points, with a gap wherever one was not measured.

The names are those of Pose2Sim and OpenCap, whose OpenSim models and marker sets use them.
"""

import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ...body.kinematics import forward_kinematics
from ...core.arrays import Floats
from ...core.joints import JOINT_NAMES, Source
from ...core.joints import Joint as J
from ...ergonomics.blocks import BLOCK_FRAMES, spans
from ...pipeline.mocap.axes import world_from_file
from ...pipeline.mocap.systems import EXPORTED_NAMES, HEAD_POINTS_M
from .timing import Clip

_ON_A_LEFT_FOOT_M = {"BigToe": (-0.015, -0.05, 0.19), "SmallToe": (0.045, -0.055, 0.15), "Heel": (0.0, -0.045, -0.055)}
"""From the ankle of the mean man."""
_MEAN_FOOT_M = 0.154
"""From his ankle to the ball of his foot."""


def _points(rest_joints_m: Floats) -> dict[str, tuple[int, int, Floats]]:
    """Return each point by its name: the bone that carries it, the joint whose source it has, and its (3,) offset."""
    points = dict[str, tuple[int, int, Floats]]()
    points |= {EXPORTED_NAMES[name]: (joint, joint, np.zeros(3)) for joint, name in enumerate(JOINT_NAMES)}
    hips_m = rest_joints_m[[J.LEFT_HIP, J.RIGHT_HIP]].mean(0) - rest_joints_m[J.PELVIS]
    points |= dict.fromkeys(("Hip", "midHip"), (J.PELVIS, J.PELVIS, hips_m))
    for name in [name for name in EXPORTED_NAMES if name in HEAD_POINTS_M]:
        points[EXPORTED_NAMES[name]] = J.HEAD, J.HEAD, np.array(HEAD_POINTS_M[name])
    scale = np.linalg.norm(rest_joints_m[J.LEFT_FOOT] - rest_joints_m[J.LEFT_ANKLE]) / _MEAN_FOOT_M
    for side, ankle, foot, sign in (("L", J.LEFT_ANKLE, J.LEFT_FOOT, 1), ("R", J.RIGHT_ANKLE, J.RIGHT_FOOT, -1)):
        for name, offset_m in _ON_A_LEFT_FOOT_M.items():
            points[side + name] = ankle, foot, scale * np.multiply(offset_m, (sign, 1, 1))
    return points


def _blocks(clip: Clip, rest_joints_m: Floats) -> Iterator[Floats]:
    """Yield the (frames, points, 3) world positions in order; NaN where not measured."""
    bones, sourced_by, offsets_m = map(np.array, zip(*_points(rest_joints_m).values(), strict=True))
    for frames in spans(len(clip.time_s), BLOCK_FRAMES):
        turned, joints_m = forward_kinematics(clip.rotvecs[frames], rest_joints_m, clip.pelvis_m[frames])
        points_m = joints_m[:, bones] + (turned[:, bones] @ offsets_m[..., None])[..., 0]
        points_m[clip.sources[frames][:, sourced_by] != Source.MEASURED] = np.nan
        yield points_m


def write_trc(clip: Clip, rest_joints_m: Floats, path: Path, title: str) -> None:
    """Write an even clip in metres with +Y up, as OpenSim wants it. A gap is NaN. ``title`` is the file's own name."""
    names, rate, count = [*_points(rest_joints_m)], f"{1 / clip.period_s:.6f}", str(len(clip.time_s))
    header = [
        ["PathFileType", "4", "(X/Y/Z)", title],
        "DataRate CameraRate NumFrames NumMarkers Units OrigDataRate OrigDataStartFrame OrigNumFrames".split(),  # noqa: SIM905
        [rate, rate, count, str(len(names)), "m", rate, "1", count],
        ["Frame#", "Time", *(cell for name in names for cell in (name, "", ""))],
        ["", "", *(f"{axis}{number}" for number in range(1, len(names) + 1) for axis in "XYZ")],
        [],
    ]
    row = "%d\t%.6f" + "\t%.5f" * 3 * len(names) + "\n"
    frames = (each for block in _blocks(clip, rest_joints_m) for each in block.reshape(len(block), -1).tolist())
    with path.open("w", encoding="utf-8") as file:
        file.writelines("\t".join(cells) + "\n" for cells in header)
        for number, (time_s, values) in enumerate(zip(clip.time_s, frames, strict=True), 1):
            file.write((row % (number, time_s, *values)).replace("nan", "NaN"))


def write_c3d(clip: Clip, rest_joints_m: Floats, path: Path) -> None:
    """Write an even clip in millimetres with +Z up, as laboratories have it. A gap has a residual of -1."""
    import c3d

    writer = c3d.Writer(point_rate=np.float32(1 / clip.period_s), point_units="mm")
    writer.set_point_labels([*_points(rest_joints_m)])
    writer.set_screen_axis("+X", "+Z")
    for points_m in _blocks(clip, rest_joints_m):
        rows = np.zeros((*points_m.shape[:2], 5), np.float32)
        rows[..., :3] = np.nan_to_num(1000 * points_m @ world_from_file("z"))
        rows[..., 3] = np.where(np.isnan(points_m[..., 0]), -1, 0)
        writer.add_frames([(each, np.zeros(0)) for each in rows])
    with path.open("wb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # It warns that there are no analogue channels.
        writer.write(file)
