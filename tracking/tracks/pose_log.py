"""The final poses of one tracklet. They are kept in the camera frame, since the floor is known better later on."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import TypeAlias

import numpy as np

from ...core.arrays import Bytes, Floats
from ...core.joints import JOINT_COUNT, Source
from ...core.spill import Shelf
from ..scene.floor import Floor
from ..scene.ground import sole_m
from ..temporal.foot_lock import FootLockIk
from ..temporal.joint_errors import expected_error_m

RECORD = np.dtype(
    [
        ("frame", np.int32),
        ("poses", np.float32, (2, JOINT_COUNT, 3)),  # The rotvecs after repair, and as fitted.
        ("pelvis_m", np.float32, 3),
        ("error_m", np.float16, JOINT_COUNT),
        ("sources", np.uint8, JOINT_COUNT),
        ("posture_confidence", np.float32),
        ("posture", np.int16),  # An index of the postures, or -1 for nobody.
        ("load_m", np.float32, (2, 3)),  # Its centre, and its size.
        ("ground_m", np.float32),
    ],
    align=True,
)
Records: TypeAlias = np.ndarray[tuple[int], np.dtype[np.void]]
_BLOCK_FRAMES = 256


def empty_records(count: int) -> Records:
    """Return ``count`` records with nobody in them."""
    records = np.zeros(count, RECORD)
    for name in ("poses", "pelvis_m", "error_m", "posture_confidence", "load_m"):
        records[name] = np.nan
    records["sources"], records["posture"] = Source.MISSING, -1
    return records


@dataclass(frozen=True, eq=False)
class FinalPose:
    """What the live filter or the offline smoother has settled on for one frame, in the camera frame."""

    fitted_rotvecs: Floats | None
    """(24, 3) before repair and smoothing; None where the person was not found."""
    keypoints_m: Floats
    """(26, 3)."""
    error_m: Floats
    """(26,) expected, before filtering or smoothing."""
    sources: Bytes
    """(26,) values of ``Source``."""
    error_features: Floats
    """(24, features) from which the errors of the final joints are predicted."""
    probabilities: Floats
    """Of each of the posture model's answers."""
    load_m: Floats
    """(2, 3) the centre and the size of what is held; NaN for nothing."""
    ground_m: float = 0.0
    """The height over the floor of what the person stands on."""


class PoseLog:
    """A record for each frame in which one tracklet has a pose.

    Args:
        shelf: Keeps the finished blocks of records. Many logs can share one.
        rest_joints_m: (24, 3) of the body that the poses were made for, if that may differ from the person's own.
    """

    def __init__(self, shelf: Shelf, rest_joints_m: Floats | None = None) -> None:
        self.shelf, self.rest_joints_m = shelf, rest_joints_m
        self._shelved: list[tuple[int, tuple[int, int]]] = []
        """The last frame of each finished block, and its place on the shelf."""
        self._block, self._filled = empty_records(0), 0
        self._foot_lock = FootLockIk()

    def add(
        self, frame: int, time_s: float, pose: FinalPose, rest_joints_m: Floats, floor: Floor, *, live: bool
    ) -> np.void:
        """Pose the body to a frame's keypoints, and return the new record. Frames must come in order.

        Args:
            frame: Its number.
            time_s: Its time.
            pose: Its keypoints and posture.
            rest_joints_m: (24, 3) of the body to pose.
            floor: The body stays above it, and feet are planted on it.
            live: Whether the pose is from the live filter, whose errors are larger than the smoother's.
        """
        if self._filled == len(self._block):
            self._shelve(self._block)
            self._block, self._filled = empty_records(_BLOCK_FRAMES), 0
        record: np.void = self._block[self._filled]
        self._filled += 1
        record["ground_m"] = lowest_m = pose.ground_m
        if pose.ground_m:  # On the way from one level to another, a foot is still on the lower.
            lowest_m = min(pose.ground_m, max(float(floor.height_m(sole_m(pose.keypoints_m, floor.up))), 0))
        record["poses"][0], record["pelvis_m"] = self._foot_lock.posed(
            rest_joints_m, pose.keypoints_m, pose.error_m, floor.raised(lowest_m), time_s
        )
        record["poses"][1] = np.nan if pose.fitted_rotvecs is None else pose.fitted_rotvecs
        record["error_m"] = expected_error_m(pose.error_features, live=live)
        record["posture"], record["posture_confidence"] = pose.probabilities.argmax(), pose.probabilities.max()
        record["frame"], record["sources"], record["load_m"] = frame, pose.sources[:JOINT_COUNT], pose.load_m
        return record

    def since(self, frame: int) -> Iterator[Records]:
        """Yield the records from the given ``frame`` on, in blocks."""
        shelved = (np.frombuffer(self.shelf.get(place), RECORD) for last, place in self._shelved if last >= frame)
        for records in chain(shelved, [self._block[: self._filled]]):
            yield records[np.searchsorted(records["frame"], frame) :]

    def pelvis_m(self, frame: int) -> Floats | None:
        """Return the (3,) pelvis in the given ``frame``; None if that frame has no record."""
        first = next((block[0] for block in self.since(frame) if len(block)), None)
        return first["pelvis_m"] if first is not None and first["frame"] == frame else None

    def excerpt(self, frames: range, shift: int, shelf: Shelf, rest_joints_m: Floats) -> "PoseLog | None":
        """Return a log of some frames' records; None if they have none.

        Args:
            frames: Which to take.
            shift: Is added to their numbers.
            shelf: Of the new log.
            rest_joints_m: (24, 3) of the body that the poses were made for.
        """
        part = PoseLog(shelf, rest_joints_m)
        for block in self.since(frames.start):
            records = block[block["frame"] < frames.stop]
            records["frame"] += shift
            part._shelve(records)
        return part if part._shelved else None

    def _shelve(self, records: Records) -> None:
        if len(records):
            self._shelved.append((int(records["frame"][-1]), self.shelf.put(records.tobytes())))
