"""What tracking makes of a recording. World frame: right-handed, +Y up, floor at zero."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import Bytes, Floats, Ints
from .faults import CameraFault
from .joints import JOINT_COUNT

LONGEST_GAP_S = 1.0
"""A gap of up to this long is interpolated. A longer one is missing, and is not exposure."""
PER_FRAME: dict[str, tuple[type[np.generic], tuple[int, ...]]] = {
    "time_s": (np.float64, ()),
    "rotvecs": (np.float32, (JOINT_COUNT, 3)),
    "joints_m": (np.float32, (JOINT_COUNT, 3)),
    "sources": (np.uint8, (JOINT_COUNT,)),
    "confidence": (np.float32, (JOINT_COUNT,)),
    "unrepaired_rotvecs": (np.float32, (JOINT_COUNT, 3)),
    "posture": (np.str_, ()),
    "posture_confidence": (np.float32, ()),
    "lost": (np.bool_, ()),
    "error_m": (np.float32, (JOINT_COUNT,)),
    "load_m": (np.float32, (2, 3)),
    "ground_m": (np.float32, ()),
    "camera_sway": (np.float32, (2, 3)),
}
"""The fields of a ``Motion`` that have a row for each frame, with their stored type and the shape of a row."""


@dataclass(frozen=True, eq=False)
class Placement:
    """Where the camera stood from one frame on."""

    first_frame: int
    world_from_camera: Floats
    """(4, 4)."""
    floor_seen: bool
    """False where no floor showed, so that floor and gravity were taken from the person."""


@dataclass(frozen=True, eq=False)
class Motion:
    """One person over the frames of one recording, lost frames included. Missing values are NaN."""

    time_s: Floats
    """(frames,)."""
    rotvecs: Floats
    """(frames, 24, 3) SMPL pose: each joint against its parent, the pelvis against the world."""
    joints_m: Floats
    """(frames, 24, 3) in the world; exactly the forward kinematics of ``rotvecs`` on the shaped body."""
    sources: Bytes
    """(frames, 24) values of ``Source``."""
    confidence: Floats
    """(frames, 24) estimated chance that the joint is within 10 cm of the truth; 0 where missing."""
    unrepaired_rotvecs: Floats
    """(frames, 24, 3) the pose before templates and interpolation, about the same pelvis position."""
    posture: NDArray[np.str_]
    """(frames,) a posture's name, ``unknown`` or ``none``."""
    posture_confidence: Floats
    """(frames,)."""
    lost: NDArray[np.bool_]
    """(frames,) whether the frame had no readings, or live skipped it."""
    sex: str
    """Which default body the shape belongs to: ``female`` or ``male``."""
    betas: Floats
    """(shape parameters,) of the body that was tracked."""
    placements: tuple[Placement, ...]
    """One for each stretch that the camera stayed in one place; the first starts at frame 0."""
    faults: tuple[CameraFault, ...] = ()
    """Signs that the camera's unit, focal length or gravity was stated wrongly."""
    error_m: Floats | None = None
    """(frames, 24) how far each joint is expected to be from the truth. None where that is not known."""
    load_m: Floats | None = None
    """(frames, 2, 3) the world centre of what is held, and its width, height and depth as the person faces it. NaN
    while nothing is seen to be held, and None where loads were not looked for."""
    ground_m: Floats | None = None
    """(frames,) the height of what the person stands on, such as a platform or a ramp. None if that is the floor."""
    camera_sway: Floats | None = None
    """(frames, 2, 3) the rotvec and the position of a hand-held camera, in the camera frame of its placement. None for
    a camera that stood."""

    @property
    def furthest_ground_m(self) -> float:
        """How far above or below the floor the person ever stands."""
        return 0.0 if self.ground_m is None else float(np.nanmax(np.abs(self.ground_m)))

    def levelled(self) -> "Motion":
        """Return it with every height counted from what the person stands on."""
        if self.ground_m is None:
            return self
        joints_m, load_m = np.array(self.joints_m), None if self.load_m is None else np.array(self.load_m)
        joints_m[..., 1] -= self.ground_m[:, None]
        if load_m is not None:
            load_m[:, 0, 1] -= self.ground_m
        return replace(self, joints_m=joints_m, load_m=load_m, ground_m=None)

    def at(self, frames: Ints) -> "Motion":
        """Return some of its frames, in order."""
        arrays: dict[str, Any] = {
            name: np.array(values[frames]) for name in PER_FRAME if (values := getattr(self, name)) is not None
        }
        moved = (replace(each, first_frame=int(np.searchsorted(frames, each.first_frame))) for each in self.placements)
        return replace(self, **arrays, placements=tuple(moved))
