"""Accelerations of tracked points, which tracking noise must not pass for.

1. The noise is measured as the acceleration in a band just below ``HIGHEST_HZ``, in the quietest fifth of the time.
2. The more noise the trunk has, the lower is the cut-off of the filter that all points get.
3. A point's acceleration is kept only where it stands out from the noise that is left (a Wiener gain).
"""

import numpy as np
from scipy import fft, ndimage

from ...core.arrays import Floats
from ..timing import before_gap, frame_durations, stretches

HIGHEST_HZ, LOWEST_HZ = 3.5, 0.8
"""Lifting has next to nothing above the first."""
_BAND = 0.7
"""The band in which noise is measured begins at this share of the highest cut-off."""
_QUIET_SHARE, _OVER_S = 0.2, 0.8
_CLEAN_M_S2 = 0.1
"""Marker tracks of real lifts have less than this in that band."""
_NOISE_OVER_BAND, _GROWTH = 2.0, 2.5
"""All the noise below a cut-off is so many times that in the band, and grows with the cut-off to this power. Both were
measured on tracked people who stand still."""
_STANDS_OUT = 2.0
"""An acceleration of up to so many times the noise is taken for noise."""
_SETTLING_CYCLES = 0.5
"""At the ends of a stretch the filter knows too little, so accelerations fade in over so many of its cycles."""
_PADDING_CYCLES = 2
"""The filter forgets within so many of its cycles, so a stretch is continued by so many at each end."""
_LEAST_FRAMES = 8


def accelerations_of(time_s: Floats, tracks: Floats, trunk: int) -> Floats:
    """Return the second derivatives of some tracks. They are zero beside a gap, and NaN in it.

    Args:
        time_s: (frames,), which need not be evenly spaced.
        tracks: (things, n, 3, frames). Each thing has a point in metres, and after it any vectors that go with it.
        trunk: The thing whose noise sets the cut-off.
    """
    found, present = 0 * tracks, np.isfinite(tracks[trunk, 0, 0])
    for start, stop in stretches(present, before_gap(time_s, frame_durations(time_s))).tolist():
        if stop - start >= _LEAST_FRAMES:
            found[..., start:stop] = _of_a_stretch(time_s[start:stop], tracks[..., start:stop], trunk)
    return found


def _of_a_stretch(time_s: Floats, tracks: Floats, trunk: int) -> Floats:
    count = min(round((time_s[-1] - time_s[0]) / np.median(np.diff(time_s))) + 1, 4 * len(time_s))
    even_s, step_s = np.linspace(time_s[0], time_s[-1], max(count, _LEAST_FRAMES), retstep=True)
    even, top_hz = _resampled(tracks, time_s, even_s), min(HIGHEST_HZ, 0.35 / step_s)

    def second(values: Floats, hz: float) -> Floats:
        return filtered_second_differences(values, hz * step_s) / float(step_s) ** 2

    def power(accelerations: Floats) -> Floats:
        return np.asarray(ndimage.uniform_filter1d((accelerations**2).sum(1), round(_OVER_S / step_s) | 1).clip(0))

    in_band = second(even[:, 0], top_hz) - second(even[:, 0], _BAND * top_hz)
    band_m_s2 = np.sqrt(np.quantile(power(in_band), _QUIET_SHARE, axis=1))
    hz = min(max(top_hz * (_CLEAN_M_S2 / max(band_m_s2[trunk], _CLEAN_M_S2)) ** (1 / _GROWTH), LOWEST_HZ), top_hz)
    found, noise_m_s2 = second(even, hz), _NOISE_OVER_BAND * band_m_s2 * (hz / top_hz) ** _GROWTH
    gains = (1 - (_STANDS_OUT * noise_m_s2[:, None]) ** 2 / (power(found[:, 0]) + 1e-12)).clip(0)
    gains *= (np.minimum(even_s - even_s[0], even_s[-1] - even_s) * hz / _SETTLING_CYCLES).clip(max=1)
    found *= gains[:, None, None].astype(found.dtype)
    return _resampled(found, even_s, time_s)


def filtered_second_differences(values: Floats, cycles_a_frame: float) -> Floats:
    """Return second differences along the last axis, through a second-order Butterworth filter run both ways.

    The filter is applied to the spectrum, because importing ``scipy.signal`` adds half a second to every command.
    """
    count, padding = values.shape[-1], round(_PADDING_CYCLES / cycles_a_frame) + _LEAST_FRAMES
    length = fft.next_fast_len(count + 2 * padding, real=True)
    padded = np.pad(values, [(0, 0)] * (values.ndim - 1) + [(padding + 1, padding + 1)], "reflect", reflect_type="odd")
    spectrum = fft.rfft(np.diff(padded, 2), length)
    spectrum /= 1 + (np.tan(np.pi * fft.rfftfreq(length)) / np.tan(np.pi * cycles_a_frame)) ** 4
    return np.asarray(fft.irfft(spectrum, length)[..., padding : padding + count])


def _resampled(values: Floats, from_s: Floats, to_s: Floats) -> Floats:
    place = np.interp(to_s, from_s, np.arange(len(from_s)))
    if len(from_s) == len(to_s) and np.abs(place - np.arange(len(place))).max() < 0.02:
        return values
    before = np.minimum(place.astype(int), len(from_s) - 2)
    share = (place - before).astype(values.dtype)
    return np.asarray(values[..., before] * (1 - share) + values[..., before + 1] * share)
