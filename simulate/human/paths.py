"""The path of a load, or of an empty hand, from one place to another."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d, grey_dilation

from ...core.arrays import Floats
from ...core.solids import free_heights_m, overlaps_m, solids_at
from .footsteps import smoothstep

_CLEAR_M, _LEVEL_M = 0.025, 0.15
_LIFT_OFF_S = 0.3
_VERTICAL_M_PER_S, _FORESIGHT_S, _ROUNDING_S = 1.6, 2.0, 0.2
"""How fast a path rises or falls to pass something, how long beforehand it may begin, and how round its corners are."""


@dataclass(frozen=True, eq=False)
class Pace:
    """When a move leaves its first key and comes to its second. Between them the body is upright and the arms in."""

    time_s: Floats
    """(frames,) since the first key. The last is that of the second."""
    leaving_s: float
    arriving_s: float

    @property
    def shares(self) -> tuple[Floats, Floats]:
        """(frames,) how much there is of each key. Together they are at most 1."""
        return 1 - smoothstep(self.time_s / self.leaving_s), 1 - smoothstep(self.left_s / self.arriving_s)

    @property
    def left_s(self) -> Floats:
        return np.asarray(self.time_s[-1] - self.time_s)

    def apart(self) -> "Pace":
        """Return it quickened until leaving is over before arriving begins."""
        scale = min(self.time_s[-1] / (self.leaving_s + self.arriving_s), 1)
        return Pace(self.time_s, scale * self.leaving_s, scale * self.arriving_s)

    def lifted(self, ends: tuple[bool, bool]) -> Floats:
        """Return (frames,) shares that are 1, but fall to 0 just at those ends that are named."""
        ramp_s = min(_LIFT_OFF_S, self.time_s[-1] / 3)
        both = smoothstep(np.array([self.time_s, self.left_s]) / ramp_s)
        return np.asarray(np.where(np.array(ends)[:, None], both, 1).prod(0))


def mixed(shares: tuple[Floats, Floats], ends: Sequence[Floats] | Floats, between: Floats | float) -> Floats:
    """Return (frames, ...) values that go from one key's, by way of those ``between``, to the other's."""
    first, second = ends
    one, other = (each.reshape(-1, *[1] * np.ndim(first)) for each in shares)
    return np.asarray(one * first + other * second + (1 - one - other) * between)


def path_m(
    pace: Pace, ends_m: Floats, held_m: Floats, sides_m: Floats, yaws: Floats, clear_m: Floats, solids: Floats
) -> Floats:
    """Return the (frames, 3) centre of a box that goes between (2, 3) ends, over what is below and under what is above.

    Args:
        pace: Its times.
        ends_m: Where it starts and ends.
        held_m: (frames, 3) where it is while it is carried.
        sides_m: (3,) its size.
        yaws: (frames,).
        clear_m: (frames, 3) is added, to take it off what it stands on.
        solids: What it must not touch.
    """
    # A load that changes its height is drawn in first, which is what takes it past an edge.
    level = (pace.apart() if np.ptp(ends_m[:, 1]) > _LEVEL_M else pace).shares
    centres_m, wanted_m = (
        mixed(level, ends_m, held_m) + clear_m,
        mixed(pace.shares, ends_m, held_m)[:, 1] + clear_m[:, 1],
    )
    lowest_m, highest_m = _free_m(
        centres_m, ends_m[:, 1], wanted_m, sides_m + _CLEAR_M * np.array([2, 0, 2]), yaws, solids
    )
    room_m = np.minimum(_CLEAR_M, (highest_m - lowest_m) / 2)
    frame_s = pace.time_s[-1] / len(pace.time_s)
    apart_s = frame_s * np.arange(-(count := int(_FORESIGHT_S / frame_s)), count + 1)
    cone_m = _VERTICAL_M_PER_S * (_ROUNDING_S - np.hypot(apart_s, _ROUNDING_S))
    lowest_m = grey_dilation(lowest_m + room_m * (lowest_m > sides_m[1] / 2), structure=cone_m, mode="nearest")
    highest_m = -grey_dilation(room_m - np.minimum(highest_m, 9), structure=cone_m, mode="nearest")
    forced_m = np.minimum(np.maximum(wanted_m, lowest_m), highest_m) - wanted_m
    centres_m[:, 1] = wanted_m + gaussian_filter1d(forced_m, _ROUNDING_S / 3 / frame_s) * pace.lifted((True, True))
    return centres_m


def _free_m(
    centres_m: Floats, ends_m: Floats, wanted_m: Floats, sides_m: Floats, yaws: Floats, solids: Floats
) -> Floats:
    """Return the (2, frames) heights that a box keeps between. It stays on an end's level until it is clear."""
    low_m, high_m = min(ends_m.min(), wanted_m.min()), max(ends_m.max(), wanted_m.max())
    middles_m = centres_m * (1, 0, 1) + (0, (low_m + high_m) / 2 + _CLEAR_M, 0)
    swept = solids_at(middles_m, sides_m + np.array([0, high_m - low_m, 0]), yaws)
    in_the_open, frames = np.flatnonzero(overlaps_m(swept, solids) == 0), np.arange(len(yaws))
    first, last = in_the_open[[0, -1]] if len(in_the_open) else (len(frames) // 2, len(frames) // 2 - 1)
    middles_m[:, 1] = np.select([frames < first, frames > last], ends_m, wanted_m)
    return free_heights_m(solids_at(middles_m, sides_m, yaws), solids)
