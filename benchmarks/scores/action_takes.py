"""Cameras for simulated action sequences."""

from dataclasses import replace

import numpy as np

from ergodepth.simulate.actions import action_sequence
from ergodepth.simulate.shot import Shot
from training.tracker.takes import random_shot

MARGIN_M = 0.1
"""The flesh and clothes around a joint, which must be in the picture too."""
STEP_BACK_M = 0.1


def action_shot(sensor: str, seed: int) -> Shot:
    """Return a random camera for ``action_sequence(seed, shot)``, moved back until the worker never leaves its view."""
    shot = replace(random_shot(sensor, np.random.default_rng(seed)), fps=15 if seed % 8 < 4 else 10)
    joints_m = action_sequence(seed, shot).truth.joints_m.reshape(-1, 3)
    while not _shows(shot, joints_m):
        shot = replace(shot, distance_m=shot.distance_m + STEP_BACK_M)
    return shot


def _shows(shot: Shot, joints_m: np.ndarray) -> bool:
    lens, world_from_camera = shot.intrinsics, shot.world_from_camera
    points_m = (joints_m - world_from_camera[:3, 3]) @ world_from_camera[:3, :3]
    half_view = np.array([lens.cx / lens.fx, lens.cy / lens.fy])
    return bool((np.abs(points_m[:, :2]) + MARGIN_M < half_view * points_m[:, 2:]).all())
