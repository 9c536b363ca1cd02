"""Tracking a whole recording, with hindsight unless the settings forbid it."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ..capture.recording import Recording
from ..core.camera import DepthFrame
from ..core.errors import InputError
from ..core.language import _
from ..core.motion import Motion
from .estimate import Estimate
from .people import People
from .perception import Perception
from .roster import Track
from .settings import TrackSettings
from .site import Site
from .solve import solved
from .survey import AHEAD_S, survey_of
from .tracker import Observation, Tracker

Progress = Callable[[int, int], None]
"""Is told the frames done, and all there are."""

_ATTEMPTS = 3
"""Tracking starts again when the body overrules the mounting or the floor, so that its first frames are right too."""
_REDONE_FRAMES = 2000
_BATCH_S, _CONTEXT_S = 30.0, 3.0
"""Frames are smoothed a batch at a time, with this much on either side, so that memory stays flat."""


def track(recording: Recording, settings: TrackSettings | None = None, progress: Progress | None = None) -> Motion:
    """Return the main worker's motion over every frame of a recording, in the world frame."""
    return track_people(recording, settings, progress).main


def track_people(
    recording: Recording, settings: TrackSettings | None = None, progress: Progress | None = None
) -> People:
    """Return the motions of everyone in a recording."""
    settings = settings or TrackSettings()
    if not any(map(settings.covers_time, recording.time_s)):
        first_s, last_s = recording.time_s[[0, -1]]
        problem = _("{path} runs from {first_s:.2f} to {last_s:.2f} s, and has no frame in the time range.")
        raise InputError(problem(path=recording.path, first_s=first_s, last_s=last_s))
    if settings.causal:
        tracker = Tracker(recording.intrinsics, settings, recording.background_m, recording.gravity)
        for frame in _frames(recording, settings, progress):
            tracker.step(frame)
        return tracker.people()
    room = None
    for attempts_left in reversed(range(_ATTEMPTS)):
        site = Site(
            recording.intrinsics,
            recording.background_m,
            recording.gravity,
            survey_of(recording, recording.time_s[0]),
            room,
        )
        perception = Perception(site, settings, hindsight=True)
        hindsight = _Hindsight(perception)
        for frame in _frames(recording, settings, progress):
            hindsight.step(frame)
            if perception.floor_overruled and attempts_left and not site.stretch and hindsight.worth_redoing:
                room = site.room
                break
        else:
            break
    hindsight.finish(np.inf)
    return People(perception)


def observe(
    recording: Recording, settings: TrackSettings | None = None, frames: Sequence[int] | None = None
) -> Iterator[Observation]:
    """Yield what the tracker makes of all frames, or of those with these ascending indices, reading no others."""
    settings = settings or TrackSettings()
    origin_s = recording.time_s[frames[0] if frames is not None and len(frames) else 0]
    survey = None if settings.causal else survey_of(recording, origin_s, AHEAD_S if frames is None else np.inf)
    tracker = Tracker(recording.intrinsics, settings, recording.background_m, recording.gravity, survey)
    for index in range(len(recording)) if frames is None else frames:
        yield tracker.step(recording.frame(int(index)))


def _frames(recording: Recording, settings: TrackSettings, progress: Progress | None) -> Iterator[DepthFrame]:
    """Those outside the time range are not read."""
    unread = np.zeros((recording.intrinsics.rows, recording.intrinsics.columns), np.uint16)
    for done, time_s in enumerate(recording.time_s.tolist(), 1):
        yield recording.frame(done - 1) if settings.covers_time(time_s) else DepthFrame(unread, 1.0, time_s)
        if progress and (done % 10 == 0 or done == len(recording)):
            progress(done, len(recording))


class _Hindsight:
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
