"""A recording with its driver's faults undone."""

from dataclasses import replace

import numpy as np

from .recording import Depth, Recording


class CorrectedRecording(Recording):
    """Owns the recording that it corrects."""

    def __init__(self, recording: Recording, *, mirror: bool, ignore_gravity: bool) -> None:
        lens = recording.intrinsics
        lens = replace(lens, cx=lens.columns - 1 - lens.cx) if mirror else lens
        super().__init__(recording.path, lens, recording.depth_unit_m, recording.time_s)
        self._recording, self._columns = recording, slice(None, None, -1 if mirror else 1)
        self.notes, self.clock_ns = recording.notes, recording.clock_ns
        # A driver that mirrors the picture leaves the accelerometer and the poses as they are.
        if not ignore_gravity:  # The poses' world is set by gravity, so they go with it.
            self.gravity, self.poses = recording.gravity, recording.poses
        if recording.background_m is not None:
            self.background_m = np.ascontiguousarray(recording.background_m[:, self._columns])

    def _depth(self, index: int) -> Depth:
        frame, self.notes = self._recording.frame(index), self._recording.notes
        return frame.depth[:, self._columns].copy()

    def close(self) -> None:
        self._recording.close()
