"""Velocities from noisy positions."""

import numpy as np

from .arrays import Floats

_SHORTEST_S = 0.01


class VelocityFilter:
    """Each step keeps a share of the last velocity and adds a share of the new. A sum under one damps it."""

    def __init__(self, kept: float, gain: float, stale_s: float = np.inf) -> None:
        self._kept, self._gain, self._stale_s = kept, gain, stale_s
        self._position_m: Floats | None = None
        self._time_s = -np.inf
        self.m_s: Floats = np.zeros(3)
        """Shaped as the positions are, or broadcasting to them."""

    def reset(self) -> None:
        """The next position does not follow on from the last."""
        self._position_m, self.m_s = None, np.zeros(3)

    def step(self, position_m: Floats, time_s: float) -> None:
        """Take in a (..., 3) position. One that comes ``stale_s`` or more after the last starts afresh."""
        elapsed_s = time_s - self._time_s
        if self._position_m is None or elapsed_s >= self._stale_s:
            self.reset()
        else:
            gain_per_s = self._gain / max(elapsed_s, _SHORTEST_S)
            self.m_s = self._kept * self.m_s + gain_per_s * (position_m - self._position_m)
        self._position_m, self._time_s = position_m, time_s
