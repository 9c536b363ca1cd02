"""Velocities from noisy positions."""

import numpy as np
import pytest

from ergodepth.core.velocity import VelocityFilter


def test_a_velocity_settles_on_a_steady_motion_and_is_forgotten_after_a_gap():
    velocity = VelocityFilter(kept=0.7, gain=0.3, stale_s=0.5)
    for time_s in np.arange(30) / 30:
        velocity.step(np.array([2.0, 0, -1]) * time_s, time_s)
    assert velocity.m_s == pytest.approx([2, 0, -1], abs=0.01)
    velocity.step(np.zeros(3), 2.0)
    assert not velocity.m_s.any()
