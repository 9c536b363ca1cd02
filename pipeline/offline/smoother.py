"""Tracking frames in order, and solving each track once the frames after it are known."""

from collections.abc import Callable

import numpy as np

from ...capture.recording import Recording
from ...core.camera import DepthFrame
from ...tracking.checks.camera_setup import Site
from ...tracking.scene.room import Room
from ...tracking.tracks.reidentification import Track
from ..estimate import Estimate
from ..front_end import Perception
from ..settings import TrackSettings
from .room_preview import survey_of
from .solve import solved

Progress = Callable[[int, int], None]
"""Is told the frames done, and all there are."""

_ATTEMPTS = 3
"""Tracking starts again when the body overrules the mounting or the floor, so that its first frames are right too."""
_REDONE_FRAMES = 2000
_BATCH_S, _CONTEXT_S = 30.0, 3.0
"""Frames are smoothed a batch at a time, with this much on either side, so that memory stays flat."""


def frame_at(recording: Recording, index: int, settings: TrackSettings, progress: Progress | None) -> DepthFrame:
    """One outside the time range is not read."""
    if progress and (index % 10 == 9 or index == len(recording) - 1):
        progress(index + 1, len(recording))
    if settings.covers_time(time_s := float(recording.time_s[index])):
        return recording.frame(index)
    return DepthFrame(
        np.broadcast_to(np.uint16(0), (recording.intrinsics.rows, recording.intrinsics.columns)), 1.0, time_s
    )


class Pass:
    """Goes through a recording from one frame on, knowing nothing of those before it."""

    def __init__(self, recording: Recording, settings: TrackSettings, first: int, progress: Progress | None) -> None:
        self._recording, self._settings, self.first, self._progress = recording, settings, first, progress
        self._attempts_left = _ATTEMPTS
        self._start(None)

    def until(self, stop: int) -> None:
        while (index := self.first + len(self.perception.timeline)) < stop:
            self._hindsight.step(frame_at(self._recording, index, self._settings, self._progress))
            site, may_redo = self.perception.site, self._attempts_left and self._hindsight.worth_redoing
            if self.perception.floor_overruled and may_redo and not site.stretch:
                self._start(site.room)

    def finish(self) -> None:
        self._hindsight.finish(np.inf)

    def _start(self, earlier: Room | None) -> None:
        recording, origin_s = self._recording, float(self._recording.time_s[0])
        background_m = None if self.first else recording.background_m  # By then the furniture may have been moved.
        site = Site(recording.intrinsics, background_m, recording.gravity, survey_of(recording, origin_s), earlier)
        self.perception = Perception(site, self._settings, hindsight=True, origin_s=origin_s)
        self._hindsight, self._attempts_left = Hindsight(self.perception), self._attempts_left - 1


class Hindsight:
    """Lets each track's estimates wait, and solves them a batch at a time."""

    def __init__(self, perception: Perception) -> None:
        self._perception = perception
        self._waiting: dict[Track, list[Estimate]] = {}
        self._time_s: list[float] = []
        """Of the frames since the first that may still be needed."""
        self._first = self._looked_at = self._scored = 0
        self._done_s = -np.inf
        """Frames before this have their records, and wait only as context."""
        self._floor, self._stretch = perception.site.floor, 0

    def step(self, frame: DepthFrame) -> None:
        perception = self._perception
        seen = perception.step(frame)
        if perception.site.stretch != self._stretch:
            self.finish(np.inf)
        self._floor, self._stretch = perception.site.floor, perception.site.stretch
        self._time_s.append(perception.time_s)
        for track, (estimate, _pixels) in seen.items():
            waiting = self._waiting.setdefault(track, [])
            waiting.append(estimate)
            if track.trail.evidence.confirmed:
                waiting[:0] = [*perception.before(track)][::-1]
        self._looked_at += perception.settings.covers_time(frame.time_s)
        self._scored += any(track.trail.evidence.confirmed for track in seen)
        if perception.time_s - self._time_s[0] > _BATCH_S + _CONTEXT_S:
            self.finish(perception.time_s - _CONTEXT_S)

    @property
    def worth_redoing(self) -> bool:
        """Whether starting again costs little beside what is wrong so far."""
        return 1 < self._looked_at < _REDONE_FRAMES + 2 * self._scored

    def finish(self, until_s: float) -> None:
        """Solve what waits, and make the records of the frames before a time."""
        perception, time_s = self._perception, np.array(self._time_s)
        lasts_s = np.diff(time_s, append=perception.time_s + perception.frame_s).clip(0, 0.5)
        for track, waiting in sorted(self._waiting.items(), key=lambda pair: pair[0].trail.first_s):
            upheld = [each for each in waiting if track.trail.evidence.upholds(had_moved=each.had_moved)]
            if not upheld or upheld[0].time_s >= until_s:
                continue
            rest_m, clearness = perception.roster.see(track).body.joints_m, {e.time_s: e.clearness for e in upheld}
            for index, pose in solved(time_s, upheld, rest_m, perception.model, self._floor).items():
                if self._done_s <= time_s[index] < until_s:
                    track.history.add(self._first + index, time_s[index], pose, rest_m, self._floor, live=False)
                    track.clear_s += clearness.get(time_s[index], 0.0) * lasts_s[index]
        kept_s = until_s - _CONTEXT_S
        kept = {track: [each for each in waiting if each.time_s >= kept_s] for track, waiting in self._waiting.items()}
        self._waiting, done = (
            {track: each for track, each in kept.items() if each},
            int(np.searchsorted(time_s, kept_s)),
        )
        self._time_s, self._first = self._time_s[done:], self._first + done
        self._done_s = min(until_s, perception.time_s)
