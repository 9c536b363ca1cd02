"""Tracking a whole recording, with the smoother unless the settings ask for what live would have shown."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...capture.recording import Recording
from ...core.errors import InputError
from ...core.language import _
from ...core.motion import Motion
from ..online.observation import Observation
from ..online.tracker import Tracker
from ..people import People
from ..settings import TrackSettings
from .parts import Helpers, track_in_parts
from .room_preview import PREVIEW, preview_of
from .tracking_pass import Progress, frame_at


def track(recording: Recording, settings: TrackSettings | None = None, progress: Progress | None = None) -> Motion:
    """Return the main worker's motion over every frame, in the world frame.

    Args:
        recording: Is tracked.
        settings: How to track.
        progress: Is told the frames done, and how many there are.
    """
    return track_people(recording, settings, progress).main


def track_people(
    recording: Recording,
    settings: TrackSettings | None = None,
    progress: Progress | None = None,
    helpers: Helpers | None = None,
) -> People:
    """Return the motions of everyone who was seen.

    Args:
        recording: Is tracked.
        settings: How to track.
        progress: Is told the frames done, and how many there are.
        helpers: Processes that share a long recording. The motions are the same without them.
    """
    settings = settings or TrackSettings()
    if not any(map(settings.covers_time, recording.time_s)):
        first_s, last_s = recording.time_s[[0, -1]]
        problem = _("{path} runs from {first_s:.2f} to {last_s:.2f} s, and has no frame in the time range.")
        raise InputError(problem(path=recording.path, first_s=first_s, last_s=last_s))
    if not settings.causal:
        return track_in_parts(recording, settings, progress, helpers)
    tracker = Tracker(recording.intrinsics, settings, recording.background_m, recording.gravity)
    for index in range(len(recording)):
        tracker.step(frame_at(recording, index, settings, progress))
    return tracker.people()


def observe(
    recording: Recording, settings: TrackSettings | None = None, frames: Sequence[int] | None = None
) -> Iterator[Observation]:
    """Yield the live tracker's observation of each frame.

    Args:
        recording: Is tracked.
        settings: How to track. Unless they are ``causal``, the background is first learned from later frames.
        frames: The ascending indices of the frames to track. By default all are.
    """
    settings = settings or TrackSettings()
    origin_s = recording.time_s[frames[0] if frames is not None and len(frames) else 0]
    preview = (
        None if settings.causal else preview_of(recording, origin_s, PREVIEW.ahead_s if frames is None else np.inf)
    )
    tracker = Tracker(recording.intrinsics, settings, recording.background_m, recording.gravity, preview)
    for index in range(len(recording)) if frames is None else frames:
        yield tracker.step(recording.frame(int(index)))
