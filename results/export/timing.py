"""Motion as animation formats want it: a pose in every frame, at an even rate."""

from dataclasses import dataclass

import numpy as np

from ...body.kinematics import slerp
from ...core.arrays import Bytes, Floats, Ints
from ...core.errors import InputError
from ...core.joints import JOINT_NAMES, SOURCE_NAMES, Source
from ...core.language import _
from ...core.motion import Motion
from ...core.spill import release_pages

MOST_FRAMES = 2_000_000
"""Over 18 hours at 30 frames a second."""
_LONE_FRAME_S = 1 / 30
"""How long a recording of one frame lasts."""
_ON_A_FRAME = 1e-3
"""A time within this share of a period of a recorded frame takes that frame unchanged."""
_CHUNK = 4096
SPAN_COLUMNS = ("joint", "source", "start_s", "end_s")


@dataclass(frozen=True, eq=False)
class Clip:
    """A motion with a pose in every frame, in the world frame."""

    time_s: Floats
    """(frames,) from zero."""
    rotvecs: Floats
    """(frames, 24, 3); where the person is missing, the last pose seen."""
    pelvis_m: Floats
    """(frames, 3)."""
    sources: Bytes
    """(frames, 24) which still says ``MISSING`` there."""
    recorded: Ints
    """(frames,) the nearest frame of the recording."""

    @property
    def period_s(self) -> float:
        return float(self.time_s[-1] / (len(self.time_s) - 1)) if len(self.time_s) > 1 else _LONE_FRAME_S


def held_clip(motion: Motion) -> Clip:
    """Return the recorded frames at their own times."""
    seen = np.asarray(np.isfinite(motion.rotvecs).all(axis=(1, 2)))
    if not seen.any():
        raise InputError(_("Nobody was found in this recording, so there is no motion to export."))
    frames = np.arange(len(seen))
    held = np.maximum.accumulate(np.where(seen, frames, seen.argmax()))
    time_s = motion.time_s - motion.time_s[0]
    clip = Clip(time_s, motion.rotvecs[held], motion.joints_m[held, 0], motion.sources, frames)
    release_pages()
    return clip


def even_times(time_s: Floats) -> Floats:
    """Return evenly spaced times with the same start and end, at the usual spacing of (frames,) ``time_s``."""
    if len(time_s) < 2:
        return time_s
    steps_s = np.diff(time_s)
    # Counting periods step by step keeps jitter and rounded timestamps from adding or dropping frames.
    periods = int(np.rint(steps_s / np.median(steps_s)).sum())
    if periods >= MOST_FRAMES:
        raise InputError(
            _(
                "At an even rate this would be {periods:,} frames, and an export holds {most:,}.",
                periods=periods,
                most=MOST_FRAMES,
            )
        )
    return np.linspace(time_s[0], time_s[-1], periods + 1)


def even_clip(motion: Motion) -> Clip:
    """Return the motion at an even rate, with rotations interpolated along the shortest way."""
    clip = held_clip(motion)
    time_s = even_times(clip.time_s)
    place = np.interp(time_s, clip.time_s, clip.recorded)
    before, after = np.floor(place + _ON_A_FRAME).astype(int), np.ceil(place - _ON_A_FRAME).astype(int)
    share = (place - before)[:, None]
    rotvecs, sources = clip.rotvecs[before], np.maximum(clip.sources[before], clip.sources[after])
    between = np.flatnonzero(after > before)
    for rows in np.array_split(between, len(between) // _CHUNK + 1):
        rotvecs[rows] = slerp(rotvecs[rows], clip.rotvecs[after[rows]], share[rows])
    pelvis_m = clip.pelvis_m[before] + share * (clip.pelvis_m[after] - clip.pelvis_m[before])
    even = Clip(time_s, rotvecs, pelvis_m, sources, np.rint(place).astype(int))
    away_s = np.abs(clip.time_s[even.recorded] - time_s)
    gap_s = clip.time_s[after] - clip.time_s[before]
    invented = np.where(gap_s > 1.0, Source.MISSING, Source.INTERPOLATED) * (away_s > 0.75 * even.period_s)
    np.maximum(sources, invented[:, None].astype(np.uint8), out=sources)
    return even


def unmeasured_spans(clip: Clip) -> list[tuple[str, str, float, float]]:
    """Return ``SPAN_COLUMNS`` for each stretch that was not measured; its times are its first and last frame's."""
    spans = []
    for name, sources in zip(JOINT_NAMES, clip.sources.T, strict=True):
        starts = np.flatnonzero(np.diff(sources.astype(int), prepend=-1))
        for first, last in zip(starts, np.append(starts[1:], len(sources)) - 1, strict=True):
            if sources[first] != Source.MEASURED:
                start_s, end_s = clip.time_s[[first, last]].round(4).tolist()
                spans.append((name, SOURCE_NAMES[sources[first]], start_s, end_s))
    return spans
