"""One offline pass over a recording: the front end and the smoother, started again if the floor was wrong."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...capture.recording import Recording
from ...core.camera import DepthFrame
from ...tracking.checks.camera_setup import CameraSetup
from ...tracking.scene.room import Room
from ..front_end import FrontEnd
from ..settings import TrackSettings
from .room_preview import preview_of
from .smoother import Smoother

Progress = Callable[[int, int], None]
"""Is told the frames done, and how many there are."""


@dataclass(frozen=True)
class PassParameters:
    most_restarts: int = 2
    """When the floor or the mounting is corrected, a pass starts again, at most this many times. Chosen."""
    restart_frames: int = 2000
    """A pass starts again only if it has examined fewer frames than this, plus an allowance. Chosen."""
    restart_frames_per_person_frame: int = 2
    """``restart_frames`` grows by this for each frame that had a person in it, and so is now wrong. Chosen."""
    progress_frames: int = 10
    """Progress is reported once in this many frames. Chosen."""


PASS = PassParameters()


def frame_at(recording: Recording, index: int, settings: TrackSettings, progress: Progress | None) -> DepthFrame:
    """Return frame ``index`` of a ``recording``, and report ``progress``.

    A frame outside the time range of the ``settings`` is not read, and comes back blank.
    """
    if progress and ((index + 1) % PASS.progress_frames == 0 or index + 1 == len(recording)):
        progress(index + 1, len(recording))
    if settings.covers_time(time_s := float(recording.time_s[index])):
        return recording.frame(index)
    lens = recording.intrinsics
    return DepthFrame(np.broadcast_to(np.uint16(0), (lens.rows, lens.columns)), 1.0, time_s)


class TrackingPass:
    """Goes through a recording from one frame on. It knows nothing of the frames before that.

    Args:
        recording: Is tracked.
        settings: The user's.
        first: The index of the frame to start at.
        progress: Is told how far the pass has got.
    """

    def __init__(self, recording: Recording, settings: TrackSettings, first: int, progress: Progress | None) -> None:
        self._recording, self._settings, self.first, self._progress = recording, settings, first, progress
        self._restarts = 0
        self._start(None)

    def run_until(self, stop: int) -> None:
        """Track the frames before the index ``stop``."""
        while (index := self.first + len(self.front_end.frames)) < stop:
            frame = frame_at(self._recording, index, self._settings, self._progress)
            found = self.front_end.step(frame)
            self._smoother.add_frame({tracklet: estimate for tracklet, (estimate, _pixels) in found.items()})
            self._examined += self._settings.covers_time(frame.time_s)
            self._with_person += any(tracklet.track.is_confirmed_or_lost for tracklet in found)
            if self.front_end.floor_overruled and self._worth_restarting():
                self._restarts += 1
                self._start(self.front_end.setup.room)

    def finish(self) -> None:
        """Smooth and record all the frames that still wait."""
        self._smoother.flush()

    def _worth_restarting(self) -> bool:
        """A camera that has been moved had another floor at first, so its pass is never started again."""
        most_frames = PASS.restart_frames + PASS.restart_frames_per_person_frame * self._with_person
        moved = self.front_end.setup.moves > 0
        return not moved and self._restarts < PASS.most_restarts and 1 < self._examined < most_frames

    def _start(self, earlier: Room | None) -> None:
        recording, origin_s = self._recording, float(self._recording.time_s[0])
        background_m = None if self.first else recording.background_m  # Later, the furniture may have been moved.
        preview = preview_of(recording, origin_s)
        setup = CameraSetup(recording.intrinsics, background_m, recording.gravity, preview, earlier)
        self.front_end = FrontEnd(setup, self._settings, live=False, origin_s=origin_s)
        self._smoother = Smoother(self.front_end)
        self._examined = self._with_person = 0
