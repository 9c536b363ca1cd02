"""Tracking a whole recording, with hindsight unless the settings forbid it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..capture.recording import Recording
from ..core.arrays import Bytes, Floats
from ..core.camera import DepthFrame
from ..core.joints import JOINT_COUNT, Source
from ..core.motion import Motion
from ..posture.interpolation import TrackSegment, smoothed
from ..posture.label_filter import smoothed_labels
from ..tracking.evidence import Evidence
from ..tracking.keypoints import KEYPOINT_COUNT
from ..tracking.room.background import EmptyRoom, working_depth_m, working_step
from ..tracking.room.noise import noise_between
from ..tracking.room.state import surveyed_room
from .history import FinalPose, History
from .perception import Perception
from .person_track import Estimate
from .settings import TrackSettings
from .site import RoomSurvey, Site
from .tracker import Observation, Tracker

Progress = Callable[[int, int], None]
"""Is told the frames done, and all there are."""

_SURVEY_S, _SURVEY_FRAMES = 60.0, 40
_ATTEMPTS = 3
"""Tracking starts again when the body overrules the mounting or the floor, so that its first frames are right too."""
_REDONE_FRAMES = 2000
_NOISE_PAIRS = 7
_BATCH_S, _CONTEXT_S = 30.0, 3.0
"""Frames are smoothed a batch at a time, with this much on either side, so that memory stays flat."""


def track(recording: Recording, settings: TrackSettings | None = None, progress: Progress | None = None) -> Motion:
    """Return one person's motion over every frame of a recording, in the world frame."""
    settings = settings or TrackSettings()
    if settings.causal:
        tracker = Tracker(recording.intrinsics, settings, recording.background_m, recording.gravity)
        for frame in _reporting(recording, progress):
            tracker.step(frame)
        return tracker.motion()
    room = None
    for attempts_left in reversed(range(_ATTEMPTS)):
        site = Site(
            recording.intrinsics, recording.background_m, recording.gravity, _survey(recording, _SURVEY_S), room
        )
        perception = Perception(site, settings)
        smoother = _OfflineSmoother(perception)
        for frame in _reporting(recording, progress):
            smoother.step(frame)
            if perception.floor_overruled and attempts_left and not site.stretch and smoother.worth_redoing:
                room = site.room
                break
        else:
            break
    return smoother.motion()


def observe(
    recording: Recording, settings: TrackSettings | None = None, frames: Sequence[int] | None = None
) -> Iterator[Observation]:
    """Yield what the tracker makes of all frames, or of those with these ascending indices, reading no others."""
    settings = settings or TrackSettings()
    survey = None if settings.causal else _survey(recording, _SURVEY_S if frames is None else np.inf)
    tracker = Tracker(recording.intrinsics, settings, recording.background_m, recording.gravity, survey)
    for index in range(len(recording)) if frames is None else frames:
        yield tracker.step(recording.frame(int(index)))


def _reporting(recording: Recording, progress: Progress | None) -> Iterator[DepthFrame]:
    for done, frame in enumerate(recording.frames(), 1):
        yield frame
        if progress and (done % 10 == 0 or done == len(recording)):
            progress(done, len(recording))


def _survey(recording: Recording, ahead_s: float) -> RoomSurvey:
    step, surveyed_s = working_step(recording.intrinsics), -np.inf

    def survey(frame: DepthFrame) -> EmptyRoom:
        nonlocal surveyed_s
        # A camera that is being carried is bumped all the time, and a look ahead would show nothing of this room.
        count, surveyed_s = _SURVEY_FRAMES if frame.time_s - surveyed_s > 1 else 1, frame.time_s
        first, stop = np.searchsorted(recording.time_s, [frame.time_s, frame.time_s + ahead_s])
        indices = np.unique(np.linspace(first, stop - 1, count).astype(int))
        samples_m = (working_depth_m(recording.frame(int(index)), step) for index in indices)
        pairs = (
            [working_depth_m(recording.frame(int(each)), step) for each in (index, min(index + 2, stop - 1))]
            for index in indices[:: -(-len(indices) // _NOISE_PAIRS)]
        )
        noise = float(np.median([noise_between(*pair) or 0.0 for pair in pairs]))
        return surveyed_room(samples_m, recording.intrinsics.every(step), recording.gravity, noise)

    return survey


@dataclass(frozen=True, eq=False)
class _Waiting:
    """A frame that has its record, but is not smoothed yet."""

    record: np.void
    rotvecs: Floats
    keypoints_m: Floats
    error_m: Floats
    sources: Bytes
    probabilities: Floats
    evidence: Evidence | None = None
    had_moved: bool = False


class _OfflineSmoother:
    def __init__(self, perception: Perception) -> None:
        self._perception, self._history = perception, History(perception.postures)
        self._waiting: list[_Waiting] = []
        self._scored = 0
        self._done = 0
        """How many of the waiting frames are only there as context."""
        self._floor, self._stretch = perception.site.floor, 0
        shapes = (JOINT_COUNT, 3), (KEYPOINT_COUNT, 3), KEYPOINT_COUNT
        self._nobody = [np.full(shape, np.nan) for shape in (*shapes, len(perception.postures))]

    def step(self, frame: DepthFrame) -> None:
        perception = self._perception
        estimate = perception.step(frame)
        if perception.site.stretch != self._stretch:
            self._finish(np.inf)
        self._floor, self._stretch = perception.site.floor, perception.site.stretch
        record = self._history.append(frame.time_s, lost=perception.lost, stretch=self._stretch, floor=self._floor)
        self._waiting.append(self._entry(record, estimate))
        self._scored += bool(estimate and estimate.evidence.confirmed)
        if frame.time_s - self._waiting[self._done].record["time_s"] > _BATCH_S:
            self._finish(frame.time_s - _CONTEXT_S)

    @property
    def worth_redoing(self) -> bool:
        """Whether starting again costs little beside what is wrong so far."""
        return len(self._waiting) > 1 and self._history.count < _REDONE_FRAMES + 2 * self._scored

    def motion(self) -> Motion:
        self._finish(np.inf)
        return self._history.motion(self._perception.shape.body, self._perception.site.faults, release=True)

    def _entry(self, record: np.void, estimate: Estimate | None) -> _Waiting:
        if estimate is None:
            rotvecs, keypoints_m, error_m, probabilities = self._nobody
            sources = np.full(KEYPOINT_COUNT, Source.MISSING, np.uint8)
            return _Waiting(record, rotvecs, keypoints_m, error_m, sources, probabilities)
        fit, sources = estimate.fit, estimate.sources
        return _Waiting(
            record,
            fit.rotvecs,
            estimate.keypoints_m,
            fit.error_m,
            sources,
            estimate.probabilities,
            estimate.evidence,
            estimate.had_moved,
        )

    def _finish(self, until_s: float) -> None:
        """Smooth what waits, and fill in the records of the frames before a time."""
        if not self._waiting:
            return
        self._waiting = [
            frame
            if frame.evidence and frame.evidence.upholds(had_moved=frame.had_moved)
            else self._entry(frame.record, None)
            for frame in self._waiting
        ]
        time_s = np.array([frame.record["time_s"] for frame in self._waiting])
        names = ("rotvecs", "keypoints_m", "error_m", "sources", "probabilities")
        *fields, probabilities = (np.array([getattr(frame, name) for frame in self._waiting]) for name in names)
        rest_m = self._perception.shape.body.joints_m
        smooth = smoothed(TrackSegment(time_s, *fields), rest_m)
        there = np.isfinite(smooth.error_m[:, 0])
        if (found := np.isfinite(probabilities[:, 0])).any():
            probabilities = np.transpose(
                [np.interp(time_s, time_s[found], column) for column in probabilities[found].T]
            )
        probabilities[~there] = np.nan
        probabilities, stop = smoothed_labels(probabilities, time_s), int(np.searchsorted(time_s, until_s))
        for index in self._done + np.flatnonzero(there[self._done : stop]):
            frame, per_keypoint = self._waiting[index], (smooth.keypoints_m, smooth.error_m, smooth.sources)
            keypoints_m, error_m, sources = (values[index] for values in per_keypoint)
            pose = FinalPose(smooth.rotvecs[index], frame.rotvecs, keypoints_m, error_m, sources, probabilities[index])
            self._history.fill(frame.record, pose, rest_m, self._floor)
        kept = int(np.searchsorted(time_s, until_s - _CONTEXT_S))
        self._waiting, self._done = self._waiting[kept:], stop - kept
