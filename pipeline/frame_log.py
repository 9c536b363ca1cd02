"""Every frame so far, and each figure's poses. Those are kept in the camera frame, since the floor is known better
later on."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from operator import itemgetter
from typing import Any, TypeAlias

import numpy as np

from ..body.contact import as_high_as
from ..body.kinematics import forward_kinematics, to_rotmats, to_rotvecs
from ..body.model import ShapedBody
from ..core.arrays import Bytes, Floats, Ints
from ..core.faults import CameraFault
from ..core.joints import JOINT_COUNT, Source
from ..core.motion import PER_FRAME, Motion, Placement
from ..core.postures import NOBODY
from ..core.spill import Shelf, long_rows
from ..tracking.scene.floor import Floor
from ..tracking.temporal.foot_lock import FootLockIk
from ..tracking.temporal.joint_errors import confidence, expected_error_m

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

    def __init__(self, shelf: Shelf | None = None) -> None:
        self._shelf = shelf or Shelf()
        self._shelved: list[tuple[int, tuple[int, int]]] = []
        """The last frame of each finished block, and its place."""
        self._block, self._filled = empty_records(0), 0
        self._foot_lock = FootLockIk()
        self.rest_joints_m: Floats | None = None
        """Of the body that the poses were made for, where that may not be the person's own."""

    def add(
        self, frame: int, time_s: float, pose: FinalPose, rest_joints_m: Floats, floor: Floor, *, live: bool
    ) -> np.void:
        """Return a new record. Frames are to come in order, since planted feet carry over."""
        if self._filled == len(self._block):
            self._shelve(self._block)
            self._block, self._filled = empty_records(_BLOCK), 0
        record: np.void = self._block[self._filled]
        self._filled += 1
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
        shelved = (np.frombuffer(self._shelf.get(place), RECORD) for last, place in self._shelved if last >= frame)
        for records in chain(shelved, [self._block[: self._filled]]):
            yield records[np.searchsorted(records["frame"], frame) :]

    def part(self, frames: range, shift: int, shelf: Shelf) -> "History | None":
        """Return the records of some frames, with so much added to their numbers; None if there are none."""
        part = History(shelf)
        for block in self.since(frames.start):
            records = block[block["frame"] < frames.stop]
            records["frame"] += shift
            part._shelve(records)
        return part if part._shelved else None

    def pelvis_m(self, frame: int) -> Floats | None:
        first = next((block[0] for block in self.since(frame) if len(block)), None)
        return first["pelvis_m"] if first is not None and first["frame"] == frame else None

    def _shelve(self, records: Records) -> None:
        if len(records):
            self._shelved.append((int(records["frame"][-1]), self._shelf.put(records.tobytes())))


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

    def extend(self, other: "Timeline", frames: range) -> None:
        """Add some frames of another. Its floor goes on with the last stretch, if they are alike."""
        shift, first = len(self) - frames.start, bisect_right(other._stretches, frames.start, key=itemgetter(0)) - 1
        stretches = [
            (max(at, frames.start) + shift, floor) for at, floor in other._stretches[first:] if at < frames.stop
        ]
        self._stretches += stretches[bool(self._stretches) and self._stretches[-1][1].is_like(stretches[0][1]) :]
        self._time_s += other._time_s[frames.start : frames.stop]
        self._lost += other._lost[frames.start : frames.stop]

    @property
    def lost(self) -> Ints:
        """The frames that had no readings."""
        return np.flatnonzero(self._lost)

    def first_within(self, last_s: float) -> int:
        return bisect_left(self._time_s, self._time_s[-1] - last_s) if self._time_s else 0

    def motion(
        self, histories: Sequence[History], body: ShapedBody, faults: tuple[CameraFault, ...], first: int = 0
    ) -> Motion:
        """Return one person over the frames from ``first`` on."""
        count, nobody = len(self) - first, empty_records(1)[0]
        blanks = {"sources": nobody["sources"], "confidence": 0.0, "posture": NOBODY}
        columns: dict[str, Any] = {}
        for name in PER_FRAME.keys() - {"time_s", "lost"}:
            dtype, shape = PER_FRAME[name]
            columns[name] = long_rows(
                (count, *shape), self.postures.dtype if name == "posture" else dtype, blanks.get(name, np.nan)
            )
        starts = [start for start, _ in self._stretches]
        for history, block in ((each, block) for each in histories for block in each.since(first)):
            stretches = np.searchsorted(starts, block["frame"], "right") - 1
            for stretch in np.unique(stretches):
                records, floor = block[stretches == stretch], self._stretches[stretch][1]
                for name, values in self._in_world(records, floor, body, history.rest_joints_m).items():
                    columns[name][records["frame"] - first] = values
        return Motion(
            **columns,
            time_s=np.array(self._time_s[first:]),
            lost=np.array(self._lost[first:], np.bool_),
            sex=body.model.sex,
            betas=body.betas,
            placements=tuple(
                Placement(max(start - first, 0), floor.world_from_camera, floor.seen)
                for start, floor in self._stretches[max(bisect_right(starts, first) - 1, 0) :]
            ),
            faults=faults,
        )

    def _in_world(self, records: Records, floor: Floor, body: ShapedBody, posed_m: Floats | None) -> dict[str, Any]:
        poses, pelvis_m = in_world(records["poses"], records["pelvis_m"], floor)
        joints_m = forward_kinematics(poses[:, 0], body.joints_m, pelvis_m)[1]
        if posed_m is not None:  # The poses were made for legs of another length.
            joints_m = as_high_as(joints_m, forward_kinematics(poses[:, 0], posed_m, pelvis_m)[1])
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
