"""How noisy the depth is, measured from the frames themselves.

Noise is the standard deviation of inverse depth, in 1 / metres. A camera that triangulates has the same such noise at
every distance. Times the square of a distance it is metres. A Kinect has about 0.001, and a RealSense 0.003 to 0.007.
"""

from collections import deque
from dataclasses import dataclass
from statistics import median

import numpy as np

from ...core.arrays import Floats


@dataclass(frozen=True)
class NoiseParameters:
    step_px: int = 7
    """Only every so many rows and columns are compared. Chosen."""
    least_share: float = 0.2
    """Readings must cover this share of the picture. Fewer may all be on a moving person. Chosen."""
    quantile: float = 0.6
    """The noise is taken from this quantile of the changes, so that people who move do not count. Chosen."""
    quantile_deviations: float = 0.8416 * 2**0.5
    """The size of a difference of two normal errors at ``quantile``, in deviations of one. Derived."""
    most_per_m: float = 0.015
    """The noise is capped here. A larger change between frames is a camera that moves. Chosen."""
    interval_s: float = 0.25
    """After the first frames, the noise is measured this often. Chosen."""
    measurements: int = 7
    """The noise is the median of this many of the last measurements. Chosen."""
    wavy_per_m: float = 0.004
    """From about this noise, a stereo sensor's waves can take the shapes of people. Chosen."""
    most_waviness: float = 2.0
    """The cap of ``waviness``. Chosen."""


NOISE = NoiseParameters()


def noise_between(earlier_m: Floats, later_m: Floats) -> float | None:
    """Return the noise of the depth images ``earlier_m`` and ``later_m``; None if they have too few readings."""
    thinned = np.s_[:: NOISE.step_px, :: NOISE.step_px]
    changes = np.abs(1 / earlier_m[thinned] - 1 / later_m[thinned])
    changes = changes[np.isfinite(changes)]
    if len(changes) < NOISE.least_share * earlier_m[thinned].size:
        return None
    rank = int(NOISE.quantile * len(changes))
    return min(float(np.partition(changes, rank)[rank]) / NOISE.quantile_deviations, NOISE.most_per_m)


def relative_variance(noise: float) -> float:
    """Return the variance of a ``noise`` in 1 / metres, as a multiple of the one at which waves look like people."""
    return (noise / NOISE.wavy_per_m) ** 2


def waviness(noise: float) -> float:
    """Return how much a ``noise`` in 1 / metres is like a smoothed RealSense's: near 0 for a Kinect, and at most 2."""
    return min(relative_variance(noise), NOISE.most_waviness)


class NoiseMeter:
    """Measures the noise in each of the first frames, and then a few times a second.

    Args:
        noise: In 1 / metres, if it is already known.
    """

    def __init__(self, noise: float | None = None) -> None:
        self._recent = deque([] if noise is None else [noise] * NOISE.measurements, NOISE.measurements)
        self._last_m: Floats | None = None
        self._due_s = -np.inf
        self.noise = noise or 0.0
        """In 1 / metres; zero until it is measured."""

    def measure(self, depth_m: Floats, time_s: float) -> None:
        """Take in the (rows, columns) image ``depth_m`` of the frame at ``time_s``."""
        if time_s < self._due_s:
            return
        last_m, self._last_m = self._last_m, depth_m
        if last_m is not None and (noise := noise_between(last_m, depth_m)) is not None:
            self._recent.append(noise)
            self.noise = median(self._recent)
        if len(self._recent) == NOISE.measurements:
            self._due_s = time_s + NOISE.interval_s
