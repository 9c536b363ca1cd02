"""What every recording offers, whatever file it came from."""

import math
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Floats
from ..core.camera import DepthFrame, Intrinsics
from ..core.language import _
from ..core.reasons import reason_of
from .checks import require_camera
from .foreign_lens import describe_lens
from .poses import checked_poses, gravity_of
from .timing import checked_times, describe_gaps

Depth: TypeAlias = NDArray[np.uint16] | NDArray[np.float32]
SIMULATED = _("This recording is simulated: its depth images were drawn by a computer, and show no real person.")
"""A note that our own formats store, so that it reaches every copy and every result."""
_DAMAGE = _("Frames that are damaged and count as lost: {count}. The first is frame {first} ({reason}).")
_Self = TypeVar("_Self", bound="Recording")


class Recording(ABC):
    """Depth frames that are read one at a time, in any order and from any thread.

    A reader passes the camera's description to this constructor, which checks it, and implements ``_depth``.
    """

    background_m: NDArray[np.float32] | None = None
    """(rows, columns) the scene without the person, +inf where nothing is there; None if the file has none."""
    gravity: Floats | None = None
    """(3,) unit vector pointing down, in the first frame's camera frame, where the device measured it."""
    poses: Floats | None = None
    """(frames, 4, 4) each frame's ``DepthFrame.pose``, where the device tracked its own motion."""
    clock_ns: int = 0
    """What the recorder's clock read at ``time_s`` = 0."""

    def __init__(self, path: Path, intrinsics: Intrinsics, depth_unit_m: float, time_s: Floats) -> None:
        require_camera(path, intrinsics, depth_unit_m)
        self.path = path
        self.intrinsics = intrinsics
        self.depth_unit_m = float(depth_unit_m)
        self.time_s, repairs = checked_times(path, time_s)
        """(frames,) strictly increasing."""
        self.notes: tuple[str, ...] = (*repairs, *describe_gaps(self.time_s), *describe_lens(intrinsics))
        """What the user should know: a cut file, missing frames. Damage is added as reading meets it."""
        self._damaged: dict[int, str] = {}
        self._reading = threading.Lock()

    @abstractmethod
    def _depth(self, index: int) -> Depth:
        """Return the (rows, columns) image in ``depth_unit_m``, with 0 for no reading."""

    def _take_poses(self, poses: Floats) -> None:
        """Keep (frames, 4, 4) poses, which are NaN where unknown. The first gives gravity, if nothing else has."""
        self.poses, notes = checked_poses(poses)
        self.notes += notes
        if self.gravity is None and self.poses is not None:
            self.gravity = gravity_of(self.poses[0])

    def _lost(self, index: int, reason: object, like: np.dtype[Any]) -> Depth:
        """Return an image with no readings in place of a damaged one, and say so."""
        self._damaged.setdefault(index, reason_of(reason, 80))
        first, count = min(self._damaged), len(self._damaged)
        others = [note for note in self.notes if getattr(note, "template", None) != _DAMAGE]
        self.notes = (*others, _DAMAGE(count=count, first=first, reason=self._damaged[first]))
        return np.zeros((self.intrinsics.rows, self.intrinsics.columns), like)

    def close(self) -> None:  # noqa: B027  Recordings in memory have nothing to close.
        """Release the file."""

    def __len__(self) -> int:
        return len(self.time_s)

    def frame(self, index: int) -> DepthFrame:
        """Return one frame, counted from 0 or from the end if negative. A damaged one has no readings."""
        index = range(len(self))[index]
        pose = None if self.poses is None else self.poses[index]
        with self._reading:
            return DepthFrame(self._depth(index), self.depth_unit_m, float(self.time_s[index]), pose)

    def frames(self, start: int = 0) -> Iterator[DepthFrame]:
        """Yield the frames from the index ``start`` on."""
        return (self.frame(index) for index in range(start, len(self)))

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def as_depth(image: NDArray[np.generic]) -> Depth:
    """Return any numeric image as native uint16 or float32, with 0 for NaN, infinite and negative readings."""
    if image.dtype.kind == "u" and image.dtype.itemsize <= 2:
        return np.ascontiguousarray(image, dtype=np.uint16)
    with np.errstate(over="ignore", invalid="ignore"):
        values = np.array(image, dtype=np.float32, order="C")
        values[~((values > 0) & (values < np.inf))] = 0
    return values


def in_unit(depth: Depth, its_unit_m: float, unit_m: float) -> Depth:
    """Return an image in another unit. What 16 bits can then not hold is no reading."""
    if its_unit_m == unit_m or not 0 < its_unit_m <= 1:
        return depth
    steps = as_depth(depth * (its_unit_m / unit_m))
    return np.where(steps < 65535.5, np.rint(steps), 0).astype(np.uint16) if depth.dtype == np.uint16 else steps


def background_in_metres(background: NDArray[np.generic], depth_unit_m: float) -> NDArray[np.float32]:
    """Return a stored background, which has 0 where nothing is there, as ``Recording.background_m``."""
    return np.nan_to_num(DepthFrame(as_depth(background), depth_unit_m, 0.0).depth_m, nan=np.inf, posinf=np.inf)


def stored_background(background_m: NDArray[np.float32] | None, like: DepthFrame) -> Depth | None:
    """Return a background as files hold it: like a frame, with 0 where nothing is there."""
    if background_m is None:
        return None
    steps = as_depth(background_m / like.depth_unit_m)
    return np.rint(steps.clip(0, 65535)).astype(np.uint16) if like.depth.dtype == np.uint16 else steps


def cut_note(time_s: Floats) -> str:
    """Return the note for a file that ends early, of which the frames at (frames,) ``time_s`` were read."""
    return _(
        "The file is cut short or damaged. Its first {count} frames, up to {end_s:.2f} s, were read.",
        count=len(time_s),
        end_s=time_s[-1],
    )


def unit_vector(vector: Floats) -> Floats | None:
    """Return the (3,) direction of an accelerometer's reading, or None if it has none."""
    length = math.hypot(*vector)
    return np.asarray(vector, dtype=np.float64) / length if 1e-6 < length < math.inf else None


def shortest_decimal(value: float) -> float:
    """Return the decimal that a driver's float32 stands for: 0.001, not 0.0010000000475."""
    return float(str(np.float32(value))) if abs(value) < 1e30 else value
