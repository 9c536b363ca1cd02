"""Frame times: checking them, and saying where frames are missing."""

from pathlib import Path

import numpy as np

from ..core.arrays import Bools, Floats
from ..core.errors import InputError
from ..core.language import _
from .checks import require_frame_count

GAP_INTERVALS = 1.75
"""A wait this many times the usual one has lost a frame; jitter stays well below."""
SLOWEST_INTERVAL_S = 5.0
"""Times in milliseconds show as intervals of 11 to 170, which no depth camera has in seconds."""


def checked_times(path: Path, time_s: Floats) -> tuple[Floats, tuple[str, ...]]:
    """Return strictly increasing (frames,) times, and a note if repeated ones had to be spread out."""
    time_s = np.array(time_s, dtype=np.float64)
    require_frame_count(path, len(time_s))
    if (unusable := np.flatnonzero(~(np.abs(time_s) < 1e9))).size:
        raise InputError(
            _(
                "{path}: frame {frame} has the time {time_s:g}, which is not in seconds.",
                path=path,
                frame=unusable[0],
                time_s=time_s[unusable[0]],
            )
        )
    steps_s = np.diff(time_s)
    if (backwards := np.flatnonzero(steps_s < 0)).size:
        at = backwards[0]
        raise InputError(
            _(
                "{path}: time runs backwards at frame {frame}, from {before_s:g} s to {after_s:g} s. Sort the "
                "frames, or give an even rate with --fps.",
                path=path,
                frame=at + 1,
                before_s=time_s[at],
                after_s=time_s[at + 1],
            )
        )
    if steps_s.size and not steps_s.any():
        raise InputError(_("{path}: every frame has the same time. Give the rate with --fps.", path=path))
    if steps_s.size and np.median(steps_s) > SLOWEST_INTERVAL_S:
        raise InputError(
            _(
                "{path}: frames are {step_s:g} s apart, so the times cannot be in seconds. Correct them, or give "
                "the rate with --fps.",
                path=path,
                step_s=np.median(steps_s),
            )
        )
    if steps_s.all():
        return time_s, ()
    fresh = np.flatnonzero(np.r_[True, steps_s > 0])
    end_s = time_s[0] + (time_s[-1] - time_s[0]) * len(time_s) / fresh[-1]
    spread_s = np.interp(np.arange(len(time_s)), np.r_[fresh, len(time_s)], np.r_[time_s[fresh], end_s])
    return spread_s, (
        _(
            "Some frames had the same time as the frame before, and were spaced evenly: {count}.",
            count=len(time_s) - len(fresh),
        ),
    )


def clock_jumped(camera_step_s: Floats | float, host_step_s: Floats | float, slack_s: float) -> Bools:
    """Return where a camera's clock stood still or was reset, as when a RealSense changes from its own time to ours."""
    return np.asarray((camera_step_s <= 0) | (camera_step_s >= host_step_s + slack_s))


def usual_interval_s(time_s: Floats) -> float:
    """Return the time from one frame to the next where none is missing; 0 for a single frame."""
    return float(np.median(np.diff(time_s))) if len(time_s) > 1 else 0.0


def describe_gaps(time_s: Floats) -> tuple[str, ...]:
    """Return a note if frames are missing between the (frames,) times, and otherwise none."""
    steps_s, usual_s = np.diff(time_s), usual_interval_s(time_s)
    gaps = np.flatnonzero(steps_s > GAP_INTERVALS * usual_s)
    if not gaps.size or usual_s < 1e-6:
        return ()
    missing = int(np.sum(np.round(steps_s[gaps] / usual_s) - 1))
    longest = np.argmax(steps_s)
    return (
        _(
            "Frames missing from the recording: about {missing}. The longest gap is {gap_s:.2f} s, from "
            "{start_s:.2f} s.",
            missing=missing,
            gap_s=steps_s[longest],
            start_s=time_s[longest],
        ),
    )
