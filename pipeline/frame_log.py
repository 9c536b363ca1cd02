"""Every frame so far, with its floor. It turns the camera-frame poses of tracklets into a motion in the world."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import chain, repeat
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from ..body.contact import as_high_as
from ..body.kinematics import forward_kinematics, to_rotmats, to_rotvecs
from ..body.model import ShapedBody
from ..core.arrays import Floats, Ints
from ..core.faults import CameraFault
from ..core.joints import Source
from ..core.motion import PER_FRAME, Motion, Placement
from ..core.postures import NOBODY
from ..core.spill import long_rows, spilled
from ..tracking.checks.camera_setup import CameraSetup
from ..tracking.scene.floor import Floor
from ..tracking.temporal.joint_errors import confidence
from ..tracking.tracks.pose_log import PoseLog, Records

_BLANKS = {"sources": Source.MISSING, "confidence": 0.0, "posture": NOBODY, "ground_m": 0.0}
"""What a motion has in a frame with nobody in it, where that is not NaN."""


class _Placed(NamedTuple):
    """One place of the camera."""

    first: int
    floor: Floor
    last_from_this: Floats | None = None
    """(4, 4) into the frame of the place before, if the camera was followed from there."""


def in_world(rotvecs: Floats, pelvis_m: Floats, world_from_camera: Floats) -> tuple[Floats, Floats]:
    """Return camera-frame (..., 24, 3) ``rotvecs`` and (..., 3) ``pelvis_m`` in the world, by ``world_from_camera``."""
    turned = rotvecs.copy()
    turned[..., 0, :] = to_rotvecs(world_from_camera[:3, :3] @ to_rotmats(rotvecs[..., 0, :]))
    turned[np.isnan(rotvecs)] = np.nan
    return turned, _moved(world_from_camera, pelvis_m)


def _moved(transform: Floats, points_m: Floats) -> Floats:
    return np.asarray(points_m @ transform[:3, :3].T + transform[:3, 3])


class FrameLog:
    """The time of every frame, and the floor of each placement of the camera.

    Args:
        postures: The posture model's answers, which the records of poses refer to by index.
    """

    def __init__(self, postures: Sequence[str]) -> None:
        self.postures = np.array([*postures, NOBODY])
        self._time_s, self._lost = array("d"), array("b")
        self._placements: list[_Placed] = []
        self._sways = array("f")
        """Six numbers for each frame, up to the last in which the camera was away from its place."""

    def __len__(self) -> int:
        return len(self._time_s)

    @property
    def lost(self) -> Ints:
        """The numbers of the frames that had no readings, or that live skipped."""
        return np.flatnonzero(self._lost)

    def append(self, time_s: float, *, lost: bool, setup: CameraSetup) -> None:
        """Add a frame.

        Args:
            time_s: As the recording has it.
            lost: Whether it had no readings, or live skipped it.
            setup: Of the camera. Its floor replaces that of all the frames of its placement.
        """
        if setup.moves >= len(self._placements):
            self._placements.append(_Placed(len(self), setup.floor, setup.last_from_this))
        self._placements[-1] = self._placements[-1]._replace(floor=setup.floor)
        if (sway := setup.sway) is not None:
            self._add_sways(np.append(to_rotvecs(sway[:3, :3]), sway[:3, 3]).tolist())
        self._time_s.append(time_s)
        self._lost.append(lost)

    def _add_sways(self, values: Sequence[float]) -> None:
        if values:
            self._sways.extend(chain(repeat(0.0, 6 * len(self) - len(self._sways)), values))

    def extend(self, other: "FrameLog", frames: range) -> None:
        """Add some ``frames`` of the log ``other``. If its floor is like the last one here, that placement goes on."""
        shift, first = len(self) - frames.start, bisect_right(other._placements, frames.start, key=itemgetter(0)) - 1
        added = [
            _Placed(max(at, frames.start) + shift, floor, link if at > frames.start else None)
            for at, floor, link in other._placements[first:]
            if at < frames.stop
        ]
        sways = other._sways[6 * frames.start : 6 * frames.stop]
        goes_on = self._placements and self._placements[-1].floor.is_like(added[0].floor) and not any(sways[:6])
        self._placements += added[1:] if goes_on else added
        self._add_sways(sways)
        self._time_s += other._time_s[frames.start : frames.stop]
        self._lost += other._lost[frames.start : frames.stop]

    def _transforms(self) -> list[Floats]:
        """Return each placement's ``world_from_camera``. Where the camera was followed, the world stays where it is."""
        transforms: list[Floats] = []
        for _first, floor, last_from_this in self._placements:
            planar = np.eye(4)
            if transforms and last_from_this is not None:
                wanted = transforms[-1] @ last_from_this @ np.linalg.inv(floor.world_from_camera)
                planar[:3, :3] = to_rotmats(np.array([0, np.arctan2(wanted[0, 2], wanted[0, 0]), 0]))
                planar[[0, 2], 3] = (transforms[-1] @ last_from_this)[[0, 2], 3]
            transforms.append(planar @ floor.world_from_camera)
        return transforms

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
        for name in PER_FRAME.keys() - {"time_s", "lost", "camera_sway"}:
            dtype, shape = PER_FRAME[name]
            columns[name] = long_rows(
                (len(self) - first, *shape),
                self.postures.dtype if name == "posture" else dtype,
                _BLANKS.get(name, np.nan),
            )
        starts, transforms = [each.first for each in self._placements], self._transforms()
        for log, block in ((each, block) for each in logs for block in each.since(first)):
            placements = np.searchsorted(starts, block["frame"], "right") - 1
            for placement in np.unique(placements):
                records = block[placements == placement]
                for name, values in self._columns(records, transforms[placement], body, log.rest_joints_m).items():
                    columns[name][records["frame"] - first] = values
        if not columns["ground_m"].any():
            del columns["ground_m"]
        if sways := self._sways[6 * first :]:
            columns["camera_sway"] = long_rows((len(self) - first, 2, 3), np.float32, 0.0)
            columns["camera_sway"][: len(sways) // 6] = np.reshape(sways, (-1, 2, 3))
        since = max(bisect_right(starts, first) - 1, 0)
        return Motion(
            **columns,
            time_s=spilled(np.array(self._time_s[first:]), len(self) - first),
            lost=np.array(self._lost[first:], np.bool_),
            sex=body.model.sex,
            betas=body.betas,
            placements=tuple(
                Placement(max(each.first - first, 0), transform, each.floor.seen)
                for each, transform in zip(self._placements[since:], transforms[since:], strict=True)
            ),
            faults=faults,
        )

    def _columns(
        self, records: Records, transform: Floats, body: ShapedBody, made_for_m: Floats | None
    ) -> dict[str, Any]:
        """Return the fields of a motion for some records. ``made_for_m`` are the rest joints they were posed on."""
        poses, pelvis_m = in_world(records["poses"], records["pelvis_m"], transform)
        joints_m = forward_kinematics(poses[:, 0], body.joints_m, pelvis_m)[1]
        if made_for_m is not None:  # That body's legs may have had another length.
            joints_m = as_high_as(joints_m, forward_kinematics(poses[:, 0], made_for_m, pelvis_m)[1])
        error_m = records["error_m"].astype(np.float32)
        records["load_m"][:, 0] = _moved(transform, records["load_m"][:, 0])
        return {name: records[name] for name in ("sources", "posture_confidence", "load_m", "ground_m")} | {
            "rotvecs": poses[:, 0],
            "unrepaired_rotvecs": poses[:, 1],
            "joints_m": joints_m,
            "error_m": error_m,
            "confidence": confidence(error_m),
            "posture": self.postures[records["posture"]],
        }
