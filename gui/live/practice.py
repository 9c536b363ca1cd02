"""A recording in the camera's place, for practice."""

from dataclasses import replace

from ...capture.recording import Recording
from ...capture.source import Playback
from ...core.camera import DepthFrame
from ...core.language import _

PLAYED = _("This was recorded for practice, from the played file {name}.")


class Practice(Playback):
    """Plays over and over while the user gets ready. After ``last_time`` it starts afresh, and plays to the end."""

    def __init__(self, recording: Recording) -> None:
        super().__init__(recording)
        self._asked = self._last_time = False
        self._offset_s = self._next_s = 0.0

    def last_time(self) -> None:
        """Safe on any thread."""
        self._asked = True

    def read(self, timeout_s: float) -> DepthFrame | None:
        frame = super().read(timeout_s)
        if not self._last_time and (self._asked or self.ended):
            self._last_time, self._offset_s = self._asked, self._next_s - float(self._recording.time_s[0])
            self.rewind()
            return None
        if frame is None:
            return None
        self._next_s = frame.time_s + self._offset_s + 1 / self.fps
        return replace(frame, time_s=frame.time_s + self._offset_s)
