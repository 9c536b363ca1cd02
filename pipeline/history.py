"""Every frame's pose so far. Poses are kept in the camera frame, because the floor is known better later on."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..body.kinematics import forward_kinematics, to_rotmats, to_rotvecs
from ..body.model import ShapedBody
from ..core.arrays import Bytes, Floats
from ..core.faults import CameraFault
from ..core.joints import JOINT_COUNT, Source
from ..core.motion import Motion, Placement
from ..core.postures import NOBODY
from ..tracking.foot_lock import FootLockIk
from ..tracking.plausibility import confidence
from ..tracking.room.floor import Floor

RECORD = np.dtype(
    [
        ("time_s", np.float64),
        ("poses", np.float32, (2, JOINT_COUNT, 3)),  # Repaired, and as fitted.
        ("pelvis_m", np.float32, 3),
        ("confidence", np.float16, JOINT_COUNT),
        ("sources", np.uint8, JOINT_COUNT),
        ("posture_confidence", np.float32),
        ("posture", np.int16),  # An index of the postures, or -1 for nobody.
        ("lost", np.bool_),
    ],
    align=True,
)
_BLOCK = 2048


def empty_records(count: int) -> np.ndarray[tuple[int], np.dtype[np.void]]:
    """Return frames with nobody in them."""
    records = np.zeros(count, RECORD)
    records["poses"] = records["pelvis_m"] = records["posture_confidence"] = np.nan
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

    guide_rotvecs: Floats
    """(24, 3) settles what the keypoints leave open."""
    fitted_rotvecs: Floats | None
    """(24, 3) before repair and smoothing; None or NaN where the person was not found."""
    keypoints_m: Floats
    """(26, 3)."""
    error_m: Floats
    sources: Bytes
    """(26,) both."""
    probabilities: Floats
    """Of each posture."""


class History:
    """A record for each frame, in blocks, and the floor of each stretch that the camera stood still."""

    def __init__(self, postures: Sequence[str]) -> None:
        self._names = np.array([*postures, NOBODY])
        self._blocks: list[np.ndarray[tuple[int], np.dtype[np.void]]] = []
        self._stretches: list[tuple[int, Floor]] = []
        self._foot_lock = FootLockIk()
        self.count = 0

    def append(self, time_s: float, *, lost: bool, stretch: int, floor: Floor) -> np.void:
        """Return the record of a new frame, to be filled in. The floor replaces what was known of its stretch's."""
        if stretch >= len(self._stretches):
            self._stretches.append((self.count, floor))
        self._stretches[-1] = self._stretches[-1][0], floor
        if self.count % _BLOCK == 0:
            self._blocks.append(empty_records(_BLOCK))
        record: np.void = self._blocks[-1][self.count % _BLOCK]
        record["time_s"], record["lost"] = time_s, lost
        self.count += 1
        return record

    def fill(self, record: np.void, pose: FinalPose, rest_joints_m: Floats, floor: Floor) -> None:
        """Put a person in a frame's record. Frames are to be filled in order, since planted feet carry over."""
        record["poses"][0], record["pelvis_m"] = self._foot_lock.posed(
            rest_joints_m, pose.guide_rotvecs, pose.keypoints_m, pose.error_m, floor, float(record["time_s"])
        )
        record["poses"][1] = np.nan if pose.fitted_rotvecs is None else pose.fitted_rotvecs
        record["sources"], record["confidence"] = pose.sources[:JOINT_COUNT], confidence(pose.error_m[:JOINT_COUNT])
        record["posture"], record["posture_confidence"] = pose.probabilities.argmax(), pose.probabilities.max()

    def _first_within(self, last_s: float) -> int:
        from_s = self._blocks[-1]["time_s"][(self.count - 1) % _BLOCK] - last_s
        block = max(int(np.searchsorted([block["time_s"][0] for block in self._blocks], from_s)) - 1, 0)
        times_s = self._blocks[block]["time_s"][: self.count - block * _BLOCK]
        return block * _BLOCK + int(np.searchsorted(times_s, from_s))

    def motion(
        self, body: ShapedBody, faults: tuple[CameraFault, ...], last_s: float | None = None, *, release: bool = False
    ) -> Motion:
        """Return all frames, or those of the last seconds. ``release`` frees each block once read, for good."""
        first = 0 if last_s is None or not self.count else self._first_within(last_s)
        count = self.count - first
        poses, joints_m = (
            np.empty((count, 2, JOINT_COUNT, 3), np.float32),
            np.empty((count, JOINT_COUNT, 3), np.float32),
        )
        copied = ("time_s", "confidence", "sources", "posture_confidence", "posture", "lost")
        columns = {name: np.empty(count, RECORD[name]) for name in copied}
        starts = [start for start, _ in self._stretches]
        cuts = sorted({cut for cut in (first, *starts, *range(0, self.count, _BLOCK), self.count) if cut >= first})
        for start, stop in pairwise(cuts):
            records, part = (
                self._blocks[start // _BLOCK][start % _BLOCK :][: stop - start],
                np.s_[start - first : stop - first],
            )
            floor = self._stretches[int(np.searchsorted(starts, start, "right")) - 1][1]
            poses[part], pelvis_m = in_world(records["poses"], records["pelvis_m"], floor)
            joints_m[part] = forward_kinematics(poses[part, 0], body.joints_m, pelvis_m)[1]
            for name, column in columns.items():
                column[part] = records[name]
            if release and stop % _BLOCK == 0:
                self._blocks[start // _BLOCK] = empty_records(0)
        current = max(int(np.searchsorted(starts, first, "right")) - 1, 0)
        return Motion(
            time_s=columns["time_s"],
            rotvecs=poses[:, 0],
            joints_m=joints_m,
            sources=columns["sources"],
            confidence=columns["confidence"].astype(np.float32),
            unrepaired_rotvecs=poses[:, 1],
            posture=self._names[columns["posture"]],
            posture_confidence=columns["posture_confidence"],
            lost=columns["lost"],
            sex=body.model.sex,
            betas=body.betas,
            placements=tuple(
                Placement(max(start - first, 0), floor.world_from_camera, floor.seen)
                for start, floor in self._stretches[current:]
            ),
            faults=faults,
        )
