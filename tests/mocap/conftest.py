import numpy as np
import pytest

from ergodepth.body.kinematics import forward_kinematics, slerp
from ergodepth.body.stance import Arm, Leg, Stance
from ergodepth.core.joints import Joint as J
from ergodepth.simulate.movement import grounded

PARTS = ("Hip", "Knee", "Ankle", "Shoulder", "Elbow", "Wrist")
REACHING = Arm(raised=70, towards=10, elbow=35)


class Take:
    """A known body that stoops, reaches and twists, and stands up again, in two seconds."""

    def __init__(self, body, fps):
        stoop = Stance(60, 28, twist=20, legs=(Leg(25, 35), Leg(25, 35)), arms=(REACHING, REACHING))
        self.body, self.fps, self.time_s = body, fps, np.arange(2 * fps + 1) / fps
        shares = np.sin(np.pi * self.time_s / 2)[:, None] ** 2
        rotvecs = slerp(Stance().rotvecs()[None], stoop.rotvecs()[None], shares)
        poses = grounded(rotvecs, np.tile([2.0, 0, -3.0], (len(shares), 1)), body.joints_m)
        self.rotvecs = poses.rotvecs
        self.turned, self.joints_m = forward_kinematics(poses.rotvecs, body.joints_m, poses.pelvis_m)

    def on(self, joint, *offset_m):
        """A point that a bone carries."""
        return self.joints_m[:, joint] + self.turned[:, joint] @ np.array(offset_m)

    def points(self):
        """Named as Pose2Sim names them."""
        points = {
            f"{s[0]}{p}": self.joints_m[:, J[f"{s}_{p.upper()}"]].copy() for s in ("LEFT", "RIGHT") for p in PARTS
        }
        return points | {
            "LBigToe": self.joints_m[:, J.LEFT_FOOT].copy(),
            "RBigToe": self.joints_m[:, J.RIGHT_FOOT].copy(),
        }

    def text(self, points=None, unit="m"):
        points = self.points() if points is None else points
        rows = [
            ["PathFileType", 4, "(X/Y/Z)", "take.trc"],
            ["DataRate", "CameraRate", "NumFrames", "NumMarkers", "Units"],
            [self.fps, self.fps, len(self.time_s), len(points), unit],
            ["Frame#", "Time", *(cell for name in points for cell in (name, "", ""))],
            ["", "", *(f"{axis}{number + 1}" for number in range(len(points)) for axis in "XYZ")],
            [],
        ]
        for frame, values in enumerate(np.hstack([*points.values()])):
            rows.append([frame + 1, f"{self.time_s[frame]:.3f}", *("" if np.isnan(v) else f"{v:.5f}" for v in values)])
        return "".join("\t".join(map(str, row)) + "\n" for row in rows)

    def write(self, folder, points=None, unit="m", name="take.trc"):
        (folder / name).write_text(self.text(points, unit), encoding="utf-8")
        return folder / name


@pytest.fixture(scope="session")
def take(body):
    return Take(body, 30)


@pytest.fixture(scope="session")
def fast_take(body):
    return Take(body, 200)
