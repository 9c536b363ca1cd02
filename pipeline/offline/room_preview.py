"""Looking ahead in a recording, to see its room without the people."""

import numpy as np

from ...capture.recording import Recording
from ...core.camera import DepthFrame
from ...tracking.checks.camera_setup import RoomSurvey
from ...tracking.scene.background import EmptyRoom, working_depth_m, working_step
from ...tracking.scene.noise import noise_between
from ...tracking.scene.room import surveyed_room

AHEAD_S = 60.0
_SURVEY_FRAMES, _NOISE_PAIRS = 40, 7


def survey_of(recording: Recording, origin_s: float, ahead_s: float = AHEAD_S) -> RoomSurvey:
    """Return a survey that is asked with times since ``origin_s``."""
    step, surveyed_s = working_step(recording.intrinsics), -np.inf

    def survey(frame: DepthFrame) -> EmptyRoom:
        nonlocal surveyed_s
        # A camera that is being carried is bumped all the time, and a look ahead would show nothing of this room.
        count, surveyed_s = _SURVEY_FRAMES if frame.time_s - surveyed_s > 1 else 1, frame.time_s
        first, stop = np.searchsorted(recording.time_s, np.add([-0.001, ahead_s + 0.001], origin_s + frame.time_s))
        indices = np.unique(np.linspace(first, stop - 1, count).astype(int))
        samples_m = (working_depth_m(recording.frame(int(index)), step) for index in indices)
        pairs = (
            [working_depth_m(recording.frame(int(each)), step) for each in (index, min(index + 2, stop - 1))]
            for index in indices[:: -(-len(indices) // _NOISE_PAIRS)]
        )
        noise = float(np.median([noise_between(*pair) or 0.0 for pair in pairs]))
        return surveyed_room(samples_m, recording.intrinsics.every(step), recording.gravity, noise)

    return survey
