"""Every frame so far, and each figure's poses. Those are kept in the camera frame, since the floor is known better
later on."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ..body.kinematics import forward_kinematics, to_rotmats, to_rotvecs
from ..body.model import ShapedBody
from ..core.arrays import Bytes, Floats
from ..core.faults import CameraFault
from ..core.joints import JOINT_COUNT, Source
from ..core.motion import Motion, Placement
from ..core.postures import NOBODY
from ..tracking.foot_lock import FootLockIk
from ..tracking.joint_errors import confidence, expected_error_m
from ..tracking.room.floor import Floor

RECORD = np.dtype(
    [
        ("frame", np.int32),
        ("poses", np.float32, (2, JOINT_COUNT, 3)),  # Repaired, and as fitted.
        ("pelvis_m", np.float32, 3),
        ("error_m", np.float16, JOINT_COUNT),
        ("sources", np.uint8, JOINT_COUNT),
        ("posture_confidence", np.float32),
        ("posture", np.int16),  # An index of the postures, or -1 for nobody.
        ("load_m", np.float32, (2, 3)),  # Its centre, and its size.
    ],
    align=True,
)
Records: TypeAlias = np.ndarray[tuple[int], np.dtype[np.void]]
_BLOCK = 256


def empty_records(count: int) -> Records:
    """Return frames with nobody in them."""
    records = np.zeros(count, RECORD)
    for name in ("poses", "pelvis_m", "error_m", "posture_confidence", "load_m"):
        records[name] = np.nan
    records["sources"], records["posture"] = Source.MISSING, -1
    return records


def in_world(poses: Floats, pelvis_m: Floats, floor: Floor) -> tuple[Floats, Floats]:
    """Return (..., 24, 3) camera-frame poses and (..., 3) pelvises in the world."""
    turned = poses.copy()
    turned[..., 0, :] = to_rotvecs(floor.world_from_camera[:3, :3] @ to_rotmats(poses[..., 0, :]))
    turned[np.isnan(poses)] = np.nan
    return turned, floor.to_world(pelvis_m)


@dataclass(frozen=True, eq=False)
class FinalPose:
    """What live or offline tracking has settled on for one frame, in the camera frame."""

    fitted_rotvecs: Floats | None
    """(24, 3) before repair and smoothing; None where the person was not found."""
    keypoints_m: Floats
    """(26, 3)."""
    error_m: Floats
    sources: Bytes
    """(26,) both."""
    error_signs: Floats
    """(24, signs) from which the errors of the final joints follow."""
    probabilities: Floats
    """Of each posture."""
    load_m: Floats
    """(2, 3) the centre and the size of what is held; NaN for nothing."""


class History:
    """A record for each frame in which one figure has a pose."""

    def __init__(self) -> None:
        self._blocks: list[Records] = []
        self._foot_lock = FootLockIk()
        self.count = 0

    def add(
        self, frame: int, time_s: float, pose: FinalPose, rest_joints_m: Floats, floor: Floor, *, live: bool
    ) -> np.void:
        """Return a new record. Frames are to come in order, since planted feet carry over."""
        if self.count % _BLOCK == 0:
            self._blocks.append(empty_records(_BLOCK))
        record: np.void = self._blocks[-1][self.count % _BLOCK]
        self.count += 1
        record["poses"][0], record["pelvis_m"] = self._foot_lock.posed(
            rest_joints_m, pose.keypoints_m, pose.error_m, floor, time_s
        )
        record["poses"][1] = np.nan if pose.fitted_rotvecs is None else pose.fitted_rotvecs
        record["sources"], record["error_m"] = pose.sources[:JOINT_COUNT], expected_error_m(pose.error_signs, live=live)
        record["posture"], record["posture_confidence"] = pose.probabilities.argmax(), pose.probabilities.max()
        record["frame"], record["load_m"] = frame, pose.load_m
        return record

    def since(self, frame: int) -> Iterator[Records]:
        """Yield the records from a frame on, in blocks."""
        first = max(bisect_right(self._blocks, frame, key=lambda block: int(block["frame"][0])) - 1, 0)
        for index in range(first, len(self._blocks)):
            records = self._blocks[index][: self.count - index * _BLOCK]
            yield records[np.searchsorted(records["frame"], frame) :]


class Timeline:
    """The time of every frame, and the floor of each stretch that the camera stood still."""

    def __init__(self, postures: Sequence[str]) -> None:
        self.postures = np.array([*postures, NOBODY])
        self._time_s, self._lost = array("d"), array("b")
        self._stretches: list[tuple[int, Floor]] = []

    def __len__(self) -> int:
        return len(self._time_s)

    def append(self, time_s: float, *, lost: bool, stretch: int, floor: Floor) -> None:
        """Add a frame. The floor replaces what was known of its stretch's."""
        if stretch >= len(self._stretches):
            self._stretches.append((len(self), floor))
        self._stretches[-1] = self._stretches[-1][0], floor
        self._time_s.append(time_s)
        self._lost.append(lost)

    def first_within(self, last_s: float) -> int:
        return bisect_left(self._time_s, self._time_s[-1] - last_s) if self._time_s else 0

    def motion(
        self, histories: Sequence[History], body: ShapedBody, faults: tuple[CameraFault, ...], first: int = 0
    ) -> Motion:
        """Return one person over the frames from ``first`` on."""
        count, nobody = len(self) - first, empty_records(1)
        copied = ("poses", "error_m", "sources", "posture_confidence", "posture", "load_m")
        columns = {name: nobody[name].repeat(count, 0) for name in copied}
        joints_m, sure = (
            np.full((count, JOINT_COUNT, 3), np.nan, np.float32),
            np.zeros((count, JOINT_COUNT), np.float32),
        )
        starts = [start for start, _ in self._stretches]
        for block in (block for history in histories for block in history.since(first)):
            stretches = np.searchsorted(starts, block["frame"], "right") - 1
            for stretch in np.unique(stretches):
                records, floor = block[stretches == stretch], self._stretches[stretch][1]
                frames = records["frame"] - first
                poses, pelvis_m = in_world(records["poses"], records["pelvis_m"], floor)
                records["poses"], records["load_m"][:, 0] = poses, floor.to_world(records["load_m"][:, 0])
                joints_m[frames] = forward_kinematics(poses[:, 0], body.joints_m, pelvis_m)[1]
                sure[frames] = confidence(records["error_m"].astype(np.float32))
                for name, column in columns.items():
                    column[frames] = records[name]
        return Motion(
            time_s=np.array(self._time_s[first:]),
            rotvecs=columns["poses"][:, 0],
            joints_m=joints_m,
            sources=columns["sources"],
            confidence=sure,
            unrepaired_rotvecs=columns["poses"][:, 1],
            posture=self.postures[columns["posture"]],
            posture_confidence=columns["posture_confidence"],
            lost=np.array(self._lost[first:], np.bool_),
            sex=body.model.sex,
            betas=body.betas,
            placements=tuple(
                Placement(max(start - first, 0), floor.world_from_camera, floor.seen)
                for start, floor in self._stretches[max(bisect_right(starts, first) - 1, 0) :]
            ),
            faults=faults,
            error_m=columns["error_m"].astype(np.float32),
            load_m=columns["load_m"],
        )
