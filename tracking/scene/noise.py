"""How noisy the depth is, measured from the frames themselves.

Noise is a deviation of inverse depth, in 1 / metres, in which a camera that triangulates errs evenly. Times the square
of a distance it is metres: a Kinect has about 0.001, and a RealSense 0.003 to 0.007.
"""

from collections import deque
from statistics import median

import numpy as np

from ...core.arrays import Floats

_STEP = 7
_LEAST_SHARE = 0.2
"""Of the picture. Fewer readings than this may be all on a person."""
_NOISIEST = 0.015
"""More than this between two frames is a camera that moves."""
_QUANTILE, _OF_A_DIFFERENCE = 0.6, 0.8416 * 2**0.5
"""That quantile of the size of a difference between two normal errors, in deviations of one."""
_EVERY_S, _KEPT = 0.25, 7


def noise_between(earlier_m: Floats, later_m: Floats) -> float | None:
    """Return the noise of two depth images. Most of any picture is room, so whoever moves in it does not count."""
    changes = np.abs(1 / earlier_m[::_STEP, ::_STEP] - 1 / later_m[::_STEP, ::_STEP])
    changes = changes[np.isfinite(changes)]
    if len(changes) < _LEAST_SHARE * earlier_m[::_STEP, ::_STEP].size:
        return None
    rank = int(_QUANTILE * len(changes))
    return min(float(np.partition(changes, rank)[rank]) / _OF_A_DIFFERENCE, _NOISIEST)


class NoiseMeter:
    """Measures each of the first frames, and then a few a second."""

    def __init__(self, noise: float | None = None) -> None:
        self._lately = deque([] if noise is None else [noise] * _KEPT, _KEPT)
        self._last_m: Floats | None = None
        self._due_s = -np.inf
        self.noise = noise or 0.0

    def measure(self, depth_m: Floats, time_s: float) -> None:
        if time_s < self._due_s:
            return
        last_m, self._last_m = self._last_m, depth_m
        if last_m is not None and (noise := noise_between(last_m, depth_m)) is not None:
            self._lately.append(noise)
            self.noise = median(self._lately)
        if len(self._lately) == _KEPT:
            self._due_s = time_s + _EVERY_S
