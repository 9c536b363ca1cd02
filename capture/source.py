"""Frames as they happen: from a camera, or from a recording played as one."""

import time
from abc import ABC, abstractmethod
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Floats
from ..core.camera import DepthFrame, Intrinsics
from ..core.errors import InputError
from ..core.language import _
from .recording import Recording
from .timing import usual_interval_s


class FrameSource(ABC):
    """Read from one thread. Its description is known from the start, and frames flow from the first ``read``."""

    name: str
    intrinsics: Intrinsics
    depth_unit_m: float
    fps: float
    gravity: Floats | None = None
    background_m: NDArray[np.float32] | None = None
    clock_ns: int = 0
    """As in ``Recording``."""
    path: Path | None = None
    """The recording behind it, if any."""
    notes: tuple[str, ...] = ()
    missed: int = 0
    """Frames that the camera numbered but that never arrived."""
    shows_losses: bool = True
    """False if the computer numbers the frames as they come, so that ``missed`` stays 0."""
    connected: bool = True
    ended: bool = False
    stuck: bool = False
    """Whether a call into the driver never came back, so that the process may not exit by itself."""

    @abstractmethod
    def read(self, timeout_s: float) -> DepthFrame | None:
        """Return the next frame, or None if there is none within about ``timeout_s``."""

    @abstractmethod
    def close(self) -> None:
        """Stop the stream, and release the camera or the file."""


class Playback(FrameSource):
    """Gives each frame of a recording when its time has come, and closes the recording at the end."""

    def __init__(self, recording: Recording, speed: float = 1.0) -> None:
        if not speed > 0:
            raise InputError(_("--speed must be above 0, not {speed:g}.", speed=speed))
        self.name, self.path, self.notes = recording.path.name, recording.path, recording.notes
        self.intrinsics, self.depth_unit_m = recording.intrinsics, recording.depth_unit_m
        self.gravity, self.background_m, self.clock_ns = recording.gravity, recording.background_m, recording.clock_ns
        self.fps = 1 / (usual_interval_s(recording.time_s) or 1)
        self._recording, self._speed = recording, speed
        self.rewind()

    def rewind(self) -> None:
        """Play from the first frame again."""
        self._index, self.ended = 0, False
        self._upcoming: DepthFrame | None = None
        self._began_s: float | None = None

    def read(self, timeout_s: float) -> DepthFrame | None:
        if self.ended:
            return None
        frame = self._upcoming = self._upcoming or self._recording.frame(self._index)
        if self._began_s is None:
            self._began_s = time.monotonic()
        wait_s = self._began_s + (frame.time_s - self._recording.time_s[0]) / self._speed - time.monotonic()
        time.sleep(min(max(wait_s, 0), timeout_s))
        if wait_s > timeout_s:
            return None
        self._index, self._upcoming = self._index + 1, None
        self.ended, self.notes = self._index == len(self._recording), self._recording.notes
        return frame

    def close(self) -> None:
        self._recording.close()
