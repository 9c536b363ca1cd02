"""Second derivatives of a track, after a low-pass filter whose cut-off follows the track's noise."""

from functools import lru_cache

import numpy as np
from scipy import signal

from ...core.arrays import Floats
from ..timing import before_gap, frame_durations, stretches

HIGHEST_HZ, LOWEST_HZ = 3.5, 0.5
"""Lifting has next to nothing above the first."""
NOISE_M_S2 = 0.05
"""The acceleration that noise may pass for. It is half a percent of gravity."""
WANDERING = 0.03
"""A tracked joint wanders by this share of its stated error, too slowly for that to be told from movement."""
_SETTLING_CYCLES = 0.5
"""At the ends of a stretch the filter knows too little, so accelerations fade in over so many of its cycles."""
_LEAST_FRAMES = 8


def accelerations_of(time_s: Floats, tracks: Floats, guide_m: Floats, error_m: Floats) -> Floats:
    """Return the second derivatives of (frames, n) ``tracks``. They are zero beside a gap, and NaN in it.

    Args:
        time_s: (frames,), which need not be evenly spaced.
        tracks: What to differentiate.
        guide_m: (frames, 3) the point whose noise sets the cut-off.
        error_m: (frames,) that point's stated error.
    """
    found, present = 0 * tracks, np.isfinite(guide_m[:, 0])
    for start, stop in stretches(present, before_gap(time_s, frame_durations(time_s))).tolist():
        if stop - start >= _LEAST_FRAMES:
            part = slice(start, stop)
            found[part] = _of_a_stretch(time_s[part], tracks[part], guide_m[part], float(np.median(error_m[part])))
    return found


def cut_off_hz(guide_m: Floats, rate_hz: float, error_m: float) -> float:
    """Return the highest cut-off at which the noise of an evenly spaced (frames, 3) track stays below ``NOISE_M_S2``."""
    # The fourth difference leaves the jitter alone. Its median passes over the frames of quick movement.
    jitter_m = float(np.median(np.abs(np.diff(guide_m, 4, axis=0)))) / 0.6745 / np.sqrt(70)
    density = np.hypot(jitter_m * np.sqrt(30 / rate_hz), WANDERING * error_m) / np.sqrt(15)
    # White noise of this density, through the filter and differentiated twice, has a deviation of 17 density f^2.5.
    return float(min(np.clip((NOISE_M_S2 / (17 * density + 1e-12)) ** 0.4, LOWEST_HZ, HIGHEST_HZ), rate_hz / 4))


def _of_a_stretch(time_s: Floats, tracks: Floats, guide_m: Floats, error_m: float) -> Floats:
    count = min(round((time_s[-1] - time_s[0]) / np.median(np.diff(time_s))) + 1, 4 * len(time_s))
    even_s, step_s = np.linspace(time_s[0], time_s[-1], max(count, _LEAST_FRAMES), retstep=True)
    hz = cut_off_hz(_resampled(guide_m, time_s, even_s), 1 / step_s, error_m)
    even, padding = _resampled(tracks, time_s, even_s), min(round(1 / hz / step_s), len(even_s) - 1)
    smooth = signal.sosfiltfilt(_low_pass(round(hz * step_s, 4)), even, axis=0, padlen=padding)
    second = np.pad(np.diff(smooth, 2, axis=0), ((1, 1), (0, 0))) / step_s**2
    settled = np.minimum(time_s - time_s[0], time_s[-1] - time_s) * hz / _SETTLING_CYCLES
    return np.asarray(_resampled(second, even_s, time_s) * settled.clip(max=1)[:, None])


@lru_cache(maxsize=64)
def _low_pass(cycles_a_frame: float) -> Floats:
    return np.asarray(signal.butter(2, 2 * cycles_a_frame, output="sos"))


def _resampled(values: Floats, from_s: Floats, to_s: Floats) -> Floats:
    place = np.interp(to_s, from_s, np.arange(len(from_s)))
    if len(from_s) == len(to_s) and np.abs(place - np.arange(len(place))).max() < 0.02:
        return values
    before = np.minimum(place.astype(int), len(from_s) - 2)
    return np.asarray(values[before] + (place - before)[:, None] * (values[before + 1] - values[before]))
