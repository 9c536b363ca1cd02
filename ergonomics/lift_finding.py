"""Finding two-handed lifts in a skeleton's motion. The load itself is not seen.

Hands that hold one object stay level, in front of the body and a fixed distance apart. A lift takes such a pair
from one standstill to another at a different height.
"""

from itertools import pairwise

import numpy as np

from ..core.arrays import Bools, Floats, Ints
from ..core.joints import Joint as J
from .angles import HANDS, HIPS, dot, facing
from .blocks import blocks
from .timing import bridged, frames_in, stretches

_SMOOTHING_S = 0.3
_WIDTH_M = (0.12, 0.80)
_UNEVEN_M = 0.20
_IN_FRONT_M = 0.17
_SLIP_M = 0.07
_STILL_M_PER_S = 0.2
_LEAST_RISE_M = 0.20
_CLOSE_M = 0.40


def find_lifts(time_s: Floats, joints_m: Floats, upright: Bools) -> list[tuple[int, int]]:
    """Return the frame at the origin and at the destination of each lift. Only ``upright`` frames can lift."""
    if len(time_s) < 3:
        return []
    middle_m, width_m, paired = _hands(joints_m)
    lifts = []
    for start, stop in stretches(bridged(paired & upright, time_s, 0.3) & np.isfinite(width_m)):
        if stop - start >= 3 and np.ptp(middle_m[start:stop, 1]) >= _LEAST_RISE_M:
            part = slice(start, stop)
            lifts += [(int(start + a), int(start + b)) for a, b in _moves(time_s[part], middle_m[part], width_m[part])]
    return lifts


def _hands(joints_m: Floats) -> tuple[Floats, Floats, Bools]:
    middle_m, width_m, paired = np.empty((len(joints_m), 3)), np.empty(len(joints_m)), np.empty(len(joints_m), np.bool_)
    for frames, (joints,) in blocks(joints_m):
        middle_m[frames], apart = joints[:, HANDS].mean(1), joints[:, J.LEFT_HAND] - joints[:, J.RIGHT_HAND]
        width_m[frames] = width = np.linalg.norm(apart, axis=1)
        ahead_m = dot(middle_m[frames] - joints[:, HIPS].mean(1), facing(joints[:, J.LEFT_HIP], joints[:, J.RIGHT_HIP]))
        paired[frames] = (
            (width > _WIDTH_M[0]) & (width < _WIDTH_M[1]) & (abs(apart[:, 1]) < _UNEVEN_M) & (ahead_m > _IN_FRONT_M)
        )
    return middle_m, width_m, paired


def smoothed(values: Floats, frames: int) -> Floats:
    """Return the centred running mean along the first axis."""
    index, total = np.arange(len(values)), np.concatenate([np.zeros_like(values[:1]), np.cumsum(values, axis=0)])
    first, stop = np.maximum(index - frames // 2, 0), np.minimum(index + frames // 2 + 1, len(values))
    return np.asarray(((total[stop] - total[first]).T / (stop - first)).T)


def _moves(time_s: Floats, middle_m: Floats, width_m: Floats) -> list[tuple[int, int]]:
    window = frames_in(time_s, _SMOOTHING_S)
    middle_m, width_m = smoothed(middle_m, window), smoothed(width_m, window)
    pace = np.linalg.norm(np.gradient(middle_m, time_s, axis=0), axis=1)
    stills: Ints = stretches(pace < _STILL_M_PER_S)
    return [
        (left[1] - 1, right[0])
        for left, right in pairwise(stills)
        if abs(middle_m[left[1] - 1, 1] - middle_m[right[0], 1]) >= _LEAST_RISE_M
        and np.ptp(width_m[left[1] - 1 : right[0] + 1]) < 2 * _SLIP_M
    ]
