"""Points from one camera's picture, as Sports2D gives them: their depth is zero, or the same in every frame."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...core.arrays import Floats
from .axes import SIDES, ahead_m
from .centres import typical
from .cleaning import Tracks
from .systems import HEAD_POINTS_M


@dataclass(frozen=True)
class PlanarParameters:
    still_m: float = 1e-4
    """Along the depth, no point moves by more than this. Derived from the rounding of a text file."""
    moving_m: float = 0.002
    """Along the other axes, some point moves by more than this. Chosen."""
    side_view_m: float = 0.18
    """The person is seen from the side if their shoulders are nearer together than this in the picture. Chosen."""
    turning_s: float = 0.5
    """Which way they face is averaged by a Gaussian of this deviation. Chosen."""
    error_m: float = 0.08
    """Of each joint, since its depth is only assumed. Chosen."""


PLANAR = PlanarParameters()
_OUTWARD_M = {"shoulder": 0.18, "elbow": 0.2, "wrist": 0.18, "hand": 0.17, "ear": 0.075, "eye": 0.03}
_LEG_OUTWARD_M = 0.095


def depth_axis(points_m: Mapping[str, Floats]) -> int | None:
    """Return the level axis of Y-up (frames, 3) ``points_m`` along which nothing was measured, if there is one."""
    joints = [each for name, each in points_m.items() if name not in HEAD_POINTS_M]
    lows_m, highs_m = (np.array([reduce(each) for each in joints]) for reduce in (np.fmin.reduce, np.fmax.reduce))
    moves_m, extent_m = np.fmax.reduce(highs_m - lows_m), np.fmax.reduce(highs_m) - np.fmin.reduce(lows_m)
    for axis in (2, 0):
        if extent_m[axis] < PLANAR.still_m or (moves_m[axis] < PLANAR.still_m and moves_m[2 - axis] > PLANAR.moving_m):
            return axis
    return None


def with_depth(tracks: Tracks, axis: int) -> Tracks:
    """Give ``tracks`` of a side view a body's breadth along the depth ``axis``. A front view is left as it is."""
    points_m, along = tracks.points_m, 2 - axis
    if typical(np.abs(points_m["left_shoulder"] - points_m["right_shoulder"])[:, along]) > PLANAR.side_view_m:
        return tracks
    period_s = typical(np.diff(tracks.time_s)) if len(tracks.time_s) > 1 else 1.0
    facing = np.where(gaussian_filter1d(ahead_m(points_m)[:, along], PLANAR.turning_s / period_s) < 0, -1, 1)
    left = facing if axis == 0 else -facing
    deep = {name: each.copy() for name, each in points_m.items()}
    for name, each in deep.items():
        side, _mark, part = name.partition("_")
        outward_m = _OUTWARD_M.get(part, _LEG_OUTWARD_M) * {"left": 1, "right": -1}.get(side, 0)
        if part in ("hip", "shoulder"):  # The far one is often hidden behind the near one.
            each[:] = np.where(np.isnan(each), points_m[f"{SIDES[side == 'left']}_{part}"], each)
        each[:, axis] = left * outward_m + 0 * each[:, 1]
    hidden = {name: np.isnan(points_m[name][:, 0]) & np.isfinite(deep[name][:, 0]) for name in deep}
    return replace(tracks, points_m=deep, assumed=hidden)
