"""The one real frame that stands for the hardest part of an action."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.arrays import Bools, Floats
from ..angles import Angles

_DEG_A_POINT = {"trunk_flexion_deg": 25, "knee_flexion_deg": 50, "upper_arm_elevation_deg": 60, "trunk_twist_deg": 45}
"""Each of these angles adds a point to ``bend`` at this size. Chosen, to weigh about as much as REBA's own points."""


def bend(angles: Angles, frames: slice) -> Floats:
    """Return how far from upright some frames are, in points. Unlike a score, it has no steps."""
    sizes = (
        np.atleast_2d(abs(getattr(angles, name)[..., frames])).max(0) / full for name, full in _DEG_A_POINT.items()
    )
    return np.asarray(sum(sizes))


def key_posture(points: NDArray[Any], bends: Floats, allowed: Bools, window: int) -> int:
    """Return the typical frame of the worst ``window`` frames on end.

    Args:
        points: (frames,) scores.
        bends: (frames,) which are added to them, so that a flicker over a band's edge does not outweigh a deep bend.
        allowed: (frames,) those that may be chosen. At least one is.
        window: So many frames are looked at together, so that a flicker is not chosen.

    Returns:
        The index of a frame that has the window's median score. Of several, it is the one nearest to the middle.
    """
    frames = np.flatnonzero(allowed)
    window = min(window, len(frames))
    total = np.append(0, np.cumsum(points[frames] + bends[frames], dtype=np.float64))
    sums = np.round(total[window:] - total[:-window], 3)
    worst = np.flatnonzero(sums == sums.max())
    chosen = frames[worst[len(worst) // 2] :][:window]
    typical = np.flatnonzero(points[chosen] == np.sort(points[chosen])[window // 2])
    return int(chosen[typical[np.abs(typical - (window - 1) / 2).argmin()]])
