"""What only time can tell: durations, stretches, holds and repetition. Holds and repetition look only backwards."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Bools, Floats, Ints
from ..core.jit import kernel
from ..core.motion import LONGEST_GAP_S
from .blocks import blocks

_SMOOTHING_S = 0.2


def frame_durations(time_s: Floats) -> Floats:
    """Return how long each frame stands for: until the next one, or one usual step before a gap and at the end."""
    steps = np.diff(time_s)
    if not len(steps):
        return np.zeros(len(time_s))
    usual = float(np.median(steps))
    return np.append(np.where(steps > max(LONGEST_GAP_S, 1.5 * usual), usual, steps), usual)


def before_gap(time_s: Floats, duration_s: Floats) -> Bools:
    """Return which frames are followed by time that has no frames."""
    return np.diff(time_s, append=time_s[-1:]) > duration_s + 1e-6


def stretches(flags: Bools, cut_after: Bools | None = None) -> Ints:
    """Return the (n, 2) first frame and one past the last of each run of set flags."""
    joined = flags[:-1] & flags[1:] & (True if cut_after is None else ~cut_after[:-1])
    starts, ends = flags & ~np.append(False, joined), flags & ~np.append(joined, False)
    return np.column_stack([np.flatnonzero(starts), np.flatnonzero(ends) + 1])


def bridged(flags: Bools, time_s: Floats, longest_s: float) -> Bools:
    """Return the flags with short breaks between them filled."""
    filled, runs = flags.copy(), stretches(flags)
    breaks = np.column_stack([runs[:-1, 1], runs[1:, 0]])
    for start, stop in breaks[time_s[breaks[:, 1]] - time_s[breaks[:, 0]] <= longest_s]:
        filled[start:stop] = True
    return filled


def frames_in(time_s: Floats, span_s: float) -> int:
    """Return how many frames, at the usual rate, make up a span; at least one."""
    return max(1, round(span_s / float(np.median(np.diff(time_s[:1000]))))) if len(time_s) > 1 else 1


def first_of_each(time_s: Floats, period_s: float) -> Bools:
    """Return the first frame of each period. Earlier frames coming or going do not change which those are."""
    return np.diff(time_s // period_s, prepend=-1) > 0


def sustained(values: NDArray[Any], frames: int) -> NDArray[Any]:
    """Return the least value among the ``frames`` round each frame."""
    frames = min(frames, len(values))
    padded = np.pad(values, (frames // 2, (frames - 1) // 2), constant_values=min(values.min(), 0))
    least = values.copy()
    for shift in range(frames):
        np.minimum(least, padded[shift : shift + len(values)], out=least)
    return least


def smoothed(values: Floats, frames: int) -> Floats:
    """Return the centred running mean along the first axis."""
    index, total = np.arange(len(values)), np.concatenate([np.zeros_like(values[:1]), np.cumsum(values, axis=0)])
    first, stop = np.maximum(index - frames // 2, 0), np.minimum(index + frames // 2 + 1, len(values))
    return np.asarray(((total[stop] - total[first]).T / (stop - first)).T)


def speed(time_s: Floats, values: Floats, over_s: float) -> Floats:
    """Return how fast (frames, axes) values changed over the last ``over_s``; the first frames share one span."""
    first_whole = min(int(np.searchsorted(time_s, time_s[0] + over_s)), len(time_s) - 1)
    speeds = np.empty(len(time_s), np.float32)
    for frames, (now_s,) in blocks(time_s):
        earlier = np.maximum(np.searchsorted(time_s, now_s - over_s + 1e-6, side="right") - 1, 0)
        later = np.maximum(frames.start + np.arange(len(now_s)), first_whole)
        moved = np.linalg.norm(values[later] - values[earlier], axis=1)
        speeds[frames] = moved / np.maximum(time_s[later] - time_s[earlier], 1e-6)
    return speeds


def held_and_repeated(
    time_s: Floats, angle_deg: Floats, counts: Bools, still_deg: float, movement_deg: float
) -> tuple[Floats, Floats]:
    """Return for each frame how long an angle has kept still, and how many movements it made in the last minute.

    A movement is a rise of ``movement_deg`` after a fall as large, on a frame that ``counts``. NaN ends a hold.
    """
    held_s, rose = _followed(time_s, angle_deg, still_deg, movement_deg)
    total = np.append(0, np.cumsum(rose & counts))
    return held_s, (total[1:] - total[np.searchsorted(time_s, time_s - 60, side="right")]).astype(np.float32)


def rises(time_s: Floats, values: Floats, least: float) -> Bools:
    """Return the frames at which a value has risen by ``least`` after a fall as large."""
    return _followed(time_s, values, 0, least)[1]


def _followed(time_s: Floats, values: Floats, still: float, movement: float) -> tuple[Floats, Bools]:
    held_s, rose = np.zeros(len(time_s), np.float32), np.zeros(len(time_s), np.bool_)
    _follow(np.array(time_s, np.float64), np.array(values, np.float64), float(still), float(movement), held_s, rose)
    return held_s, rose


@kernel
def _follow(time_s: Floats, angle: Floats, still: float, movement: float, held_s: Floats, rose: Bools) -> None:
    smooth = mean = extreme = since_s = count = 0.0
    last_s, rising = -1e9, False
    for frame in range(len(time_s)):
        if np.isnan(angle[frame]):
            continue
        step_s, last_s = time_s[frame] - last_s, time_s[frame]
        if step_s > 1.5 * LONGEST_GAP_S:
            smooth = extreme = angle[frame]
            count, rising = 0.0, False
        smooth += (angle[frame] - smooth) * step_s / (step_s + _SMOOTHING_S)
        if count == 0 or abs(smooth - mean) > still:
            mean, count, since_s = smooth, 0.0, last_s
        count += 1
        mean += (smooth - mean) / count
        held_s[frame] = last_s - since_s
        if (smooth > extreme) == rising:
            extreme = smooth
        elif abs(smooth - extreme) > movement:
            extreme, rising = smooth, not rising
            rose[frame] = rising


def valleys_of(values: Floats, least_depth: float) -> tuple[Ints, Floats]:
    """Return the middles of the valleys that are at least so deep, and their depths (their prominences).

    ``scipy.signal.find_peaks`` finds the same, but importing it adds half a second to every command.
    """
    starts = np.flatnonzero(np.diff(values, prepend=np.nan) != 0)
    levels, middles = values[starts], (starts + np.append(starts[1:], len(values)) - 1) // 2
    depths = np.minimum(_rims(levels), _rims(levels[::-1])[::-1]) - levels
    deep = (depths > 0) & (depths >= least_depth)
    return middles[deep], depths[deep]


def _rims(levels: Floats) -> Floats:
    """Return, for each level, the highest one since the last that was lower."""
    rims: list[float] = []
    open_valleys: list[tuple[float, float]] = []
    for level in levels.tolist():
        rim = level
        while open_valleys and open_valleys[-1][0] >= level:
            rim = max(rim, open_valleys.pop()[1])
        open_valleys.append((level, rim))
        rims.append(rim)
    return np.array(rims)
