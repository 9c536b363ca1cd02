"""Tracking a whole recording, with hindsight unless the settings forbid it."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...capture.recording import Recording
from ...core.errors import InputError
from ...core.language import _
from ...core.motion import Motion
from ..online.tracker import Observation, Tracker
from ..people import People
from ..settings import TrackSettings
from .parts import Helpers, tracked_in_parts
from .room_preview import AHEAD_S, survey_of
from .smoother import Progress, frame_at


def track(recording: Recording, settings: TrackSettings | None = None, progress: Progress | None = None) -> Motion:
    """Return the main worker's motion over every frame of a recording, in the world frame."""
    return track_people(recording, settings, progress).main


def track_people(
    recording: Recording,
    settings: TrackSettings | None = None,
    progress: Progress | None = None,
    helpers: Helpers | None = None,
) -> People:
    """Return the motions of everyone in a recording. ``helpers`` share a long one, and change nothing of them."""
    settings = settings or TrackSettings()
    if not any(map(settings.covers_time, recording.time_s)):
        first_s, last_s = recording.time_s[[0, -1]]
        problem = _("{path} runs from {first_s:.2f} to {last_s:.2f} s, and has no frame in the time range.")
        raise InputError(problem(path=recording.path, first_s=first_s, last_s=last_s))
    if not settings.causal:
        return tracked_in_parts(recording, settings, progress, helpers)
    tracker = Tracker(recording.intrinsics, settings, recording.background_m, recording.gravity)
    for index in range(len(recording)):
        tracker.step(frame_at(recording, index, settings, progress))
    return tracker.people()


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
