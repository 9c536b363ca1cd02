"""Looking ahead in a recording, to see its room without the people."""

from dataclasses import dataclass, replace

import numpy as np

from ...capture.recording import Recording
from ...core.arrays import Floats
from ...core.camera import DepthFrame
from ...tracking.checks.camera_setup import RoomPreview
from ...tracking.scene.background import EmptyRoom
from ...tracking.scene.frame import working_step
from ...tracking.scene.noise import noise_between
from ...tracking.scene.quality import QualityMeter
from ...tracking.scene.room import sampled_room
from ...tracking.scene.steadying import FromOnePlace


@dataclass(frozen=True)
class PreviewParameters:
    ahead_s: float = 60.0
    """Frames are sampled from this far ahead. Chosen."""
    samples: int = 40
    """This many frames are sampled. Chosen."""
    noise_pairs: int = 7
    """The noise is the median over this many pairs of frames. Chosen."""
    pair_frames: int = 2
    """The frames of a pair are this many apart. Chosen."""
    carried_s: float = 1
    """A camera that is bumped again within this is being carried. Later frames then show nothing useful. Chosen."""


PREVIEW = PreviewParameters()
_ROUNDING_S = 0.001


def preview_of(recording: Recording, origin_s: float, ahead_s: float = PREVIEW.ahead_s) -> RoomPreview:
    """Return a function that gives the background from a frame on.

    Args:
        recording: Is sampled.
        origin_s: The recording's time from which the times of the frames given to that function count.
        ahead_s: How far to look ahead.
    """
    step, previewed_s = working_step(recording.intrinsics), -np.inf

    def preview(frame: DepthFrame) -> EmptyRoom:
        nonlocal previewed_s
        count, previewed_s = PREVIEW.samples if frame.time_s - previewed_s > PREVIEW.carried_s else 1, frame.time_s
        span_s = np.add([-_ROUNDING_S, ahead_s + _ROUNDING_S], origin_s + frame.time_s)
        first, stop = np.searchsorted(recording.time_s, span_s)
        lens, meter = recording.intrinsics.every(step), QualityMeter(recording.intrinsics)
        seen = FromOnePlace(frame, meter.working_m(frame), lens)

        def depth_m(index: int) -> Floats:
            later = recording.frame(int(index))
            return seen.depth_m(later, meter.working_m(replace(later, time_s=frame.time_s)))

        indices = np.unique(np.linspace(first, stop - 1, count).astype(int))
        noises = [
            noise_between(depth_m(index), depth_m(min(index + PREVIEW.pair_frames, stop - 1))) or 0.0
            for index in indices[:: -(-len(indices) // PREVIEW.noise_pairs)]
        ]
        return sampled_room(
            map(depth_m, indices),
            lens,
            recording.gravity if frame.pose is None else -frame.pose[1, :3],
            float(np.median(noises)),
        )

    return preview
