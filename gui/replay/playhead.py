"""Where in a recording the user is, and what they have selected."""

import numpy as np

from ...core.arrays import Floats
from ..edits import Span, file_span

SPEEDS = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0)


class Playhead:
    """The present time, the speed and the selection. Times are the recording's, in seconds."""

    def __init__(self, time_s: Floats, end_s: float) -> None:
        """``end_s`` is when the last of (frames,) ``time_s`` is over."""
        self._edges_s = np.append(time_s, max(end_s, time_s[-1] + 0.002))
        self.whole = Span(float(time_s[0]), float(self._edges_s[-1]))
        self.time_s, self.speed = self.whole.start_s, 1.0
        self.playing = self.looping = True
        self.selection: Span | None = None

    @property
    def frame(self) -> int:
        """The index of the present frame."""
        return self.frame_at(self.time_s)

    def frame_at(self, time_s: float) -> int:
        """Return the index of the frame on show at a time, or of the nearest end."""
        # Times in files are cut to the millisecond, and so may fall just short of their frame.
        return min(max(int(np.searchsorted(self._edges_s, time_s + 1e-3)) - 1, 0), len(self._edges_s) - 2)

    def advance(self, passed_s: float) -> None:
        """Play on. A loop goes round the selection, if there is one."""
        if not self.playing:
            return
        start_s, end_s = (self.looping and self.selection) or self.whole
        self.time_s += passed_s * self.speed
        if self.looping and not start_s <= self.time_s < end_s - 1e-3:
            self.time_s = start_s
        elif self.time_s >= end_s:
            self.go_to(len(self._edges_s))

    def toggle(self) -> None:
        """Play or pause. From the last frame, playing starts again at the first."""
        if not self.playing and self.frame == len(self._edges_s) - 2:
            self.time_s = self.whole.start_s
        self.playing = not self.playing

    def go_to(self, frame: int) -> None:
        """Stop at a frame."""
        self.time_s, self.playing = float(self._edges_s[min(max(frame, 0), len(self._edges_s) - 2)]), False

    def go_among(self, frames: list[int], direction: int) -> None:
        """Go to the next or previous of some frames in time, and round at the ends."""
        if frames:
            self.go_to(min(frames, key=lambda frame: (direction * (frame - self.frame) - 1) % len(self._edges_s)))

    def change_speed(self, steps: int) -> None:
        """Move up or down ``SPEEDS``."""
        self.speed = SPEEDS[min(max(SPEEDS.index(self.speed) + steps, 0), len(SPEEDS) - 1)]

    def select(self, one: int, other: int) -> None:
        """Select two frames and those between them."""
        self.selection = file_span(*self._edges_s[[min(one, other), max(one, other) + 1]].tolist())

    def selected_frames(self) -> tuple[int, int]:
        """Return the first and last frame of the selection, or else of the recording."""
        start_s, end_s = self.selection or self.whole
        return self.frame_at(start_s), self.frame_at(end_s - 1.5e-3)
