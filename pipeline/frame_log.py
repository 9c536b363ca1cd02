"""Every frame so far, with its floor. It turns the camera-frame poses of tracklets into a motion in the world."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from operator import itemgetter
from typing import Any

import numpy as np

from ..body.contact import as_high_as
from ..body.kinematics import forward_kinematics, to_rotmats, to_rotvecs
from ..body.model import ShapedBody
from ..core.arrays import Floats, Ints
from ..core.faults import CameraFault
from ..core.joints import Source
from ..core.motion import PER_FRAME, Motion, Placement
from ..core.postures import NOBODY
from ..core.spill import long_rows
from ..tracking.scene.floor import Floor
from ..tracking.temporal.joint_errors import confidence
from ..tracking.tracks.pose_log import PoseLog, Records

_BLANKS = {"sources": Source.MISSING, "confidence": 0.0, "posture": NOBODY}
"""What a motion has in a frame with nobody in it, where that is not NaN."""


def in_world(rotvecs: Floats, pelvis_m: Floats, floor: Floor) -> tuple[Floats, Floats]:
    """Return camera-frame (..., 24, 3) ``rotvecs`` and (..., 3) ``pelvis_m`` in the world frame of a ``floor``."""
    turned = rotvecs.copy()
    turned[..., 0, :] = to_rotvecs(floor.world_from_camera[:3, :3] @ to_rotmats(rotvecs[..., 0, :]))
    turned[np.isnan(rotvecs)] = np.nan
    return turned, floor.to_world(pelvis_m)


class FrameLog:
    """The time of every frame, and the floor of each placement of the camera.

    Args:
        postures: The posture model's answers, which the records of poses refer to by index.
    """

    def __init__(self, postures: Sequence[str]) -> None:
        self.postures = np.array([*postures, NOBODY])
        self._time_s, self._lost = array("d"), array("b")
        self._placements: list[tuple[int, Floor]] = []
        """The first frame and the floor of each."""

    def __len__(self) -> int:
        return len(self._time_s)

    @property
    def lost(self) -> Ints:
        """The numbers of the frames that had no readings, or that live skipped."""
        return np.flatnonzero(self._lost)

    def append(self, time_s: float, *, lost: bool, placement: int, floor: Floor) -> None:
        """Add a frame.

        Args:
            time_s: As the recording has it.
            lost: Whether it had no readings, or live skipped it.
            placement: The index of the camera's placement.
            floor: Replaces the floor of all of that placement's frames.
        """
        if placement >= len(self._placements):
            self._placements.append((len(self), floor))
        self._placements[-1] = self._placements[-1][0], floor
        self._time_s.append(time_s)
        self._lost.append(lost)

    def extend(self, other: "FrameLog", frames: range) -> None:
        """Add some ``frames`` of the log ``other``. If its floor is like the last one here, that placement goes on."""
        shift, first = len(self) - frames.start, bisect_right(other._placements, frames.start, key=itemgetter(0)) - 1
        added = [(max(at, frames.start) + shift, floor) for at, floor in other._placements[first:] if at < frames.stop]
        goes_on = self._placements and self._placements[-1][1].is_like(added[0][1])
        self._placements += added[1:] if goes_on else added
        self._time_s += other._time_s[frames.start : frames.stop]
        self._lost += other._lost[frames.start : frames.stop]

    def first_within(self, last_s: float) -> int:
        """Return the number of the first frame that is within ``last_s`` seconds of the latest."""
        return bisect_left(self._time_s, self._time_s[-1] - last_s) if self._time_s else 0

    def motion(
        self, logs: Sequence[PoseLog], body: ShapedBody, faults: tuple[CameraFault, ...], first: int = 0
    ) -> Motion:
        """Return one person's motion.

        Args:
            logs: The poses of that person's tracklets.
            body: Their body.
            faults: Of the camera's description.
            first: The number of the motion's first frame. It goes on to the latest.
        """
        columns: dict[str, Any] = {}
        for name in PER_FRAME.keys() - {"time_s", "lost"}:
            dtype, shape = PER_FRAME[name]
            columns[name] = long_rows(
                (len(self) - first, *shape),
                self.postures.dtype if name == "posture" else dtype,
                _BLANKS.get(name, np.nan),
            )
        starts = [start for start, _ in self._placements]
        for log, block in ((each, block) for each in logs for block in each.since(first)):
            placements = np.searchsorted(starts, block["frame"], "right") - 1
            for placement in np.unique(placements):
                records, floor = block[placements == placement], self._placements[placement][1]
                for name, values in self._columns(records, floor, body, log.rest_joints_m).items():
                    columns[name][records["frame"] - first] = values
        return Motion(
            **columns,
            time_s=np.array(self._time_s[first:]),
            lost=np.array(self._lost[first:], np.bool_),
            sex=body.model.sex,
            betas=body.betas,
            placements=tuple(
                Placement(max(start - first, 0), floor.world_from_camera, floor.seen)
                for start, floor in self._placements[max(bisect_right(starts, first) - 1, 0) :]
            ),
            faults=faults,
        )

    def _columns(self, records: Records, floor: Floor, body: ShapedBody, made_for_m: Floats | None) -> dict[str, Any]:
        """Return the fields of a motion for some records. ``made_for_m`` are the rest joints they were posed on."""
        poses, pelvis_m = in_world(records["poses"], records["pelvis_m"], floor)
        joints_m = forward_kinematics(poses[:, 0], body.joints_m, pelvis_m)[1]
        if made_for_m is not None:  # That body's legs may have had another length.
            joints_m = as_high_as(joints_m, forward_kinematics(poses[:, 0], made_for_m, pelvis_m)[1])
        error_m = records["error_m"].astype(np.float32)
        records["load_m"][:, 0] = floor.to_world(records["load_m"][:, 0])
        return {name: records[name] for name in ("sources", "posture_confidence", "load_m")} | {
            "rotvecs": poses[:, 0],
            "unrepaired_rotvecs": poses[:, 1],
            "joints_m": joints_m,
            "error_m": error_m,
            "confidence": confidence(error_m),
            "posture": self.postures[records["posture"]],
        }
