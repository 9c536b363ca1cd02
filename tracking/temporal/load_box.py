"""The box of a load that is held: its size, its place in the hands, and the place of hidden hands on it.

A box is (2, 3): its centre in the camera frame, and its width, height and depth as the person faces it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...core.arrays import Bools, Floats
from ...core.joints import Joint as J
from ..fitting.loads import HANDS, LoadEvidence


@dataclass(frozen=True)
class LoadBoxParameters:
    size_quantile: float = 0.55
    """A load's size is this quantile of its seen extents, since most frames show only a part of it. Chosen."""
    size_rate: float = 0.3
    """Live, the learning rate of that quantile. Chosen."""
    smallest_m: float = 0.1
    """No side of a load is shorter than this. Chosen."""
    smoothing_s: float = 0.1
    """Offline, the centre is smoothed by a Gaussian of this deviation. Chosen."""
    grasp_m: float = 0.2
    """A hidden hand within this of a load is moved onto it. Chosen."""


LOAD_BOX = LoadBoxParameters()


def smoothed_boxes_m(time_s: Floats, loads: Sequence[LoadEvidence], grips_m: Floats) -> Floats | float:
    """Return the (frames, 2, 3) boxes of one spell of holding; NaN if the load never showed.

    The load has one size throughout. While it is out of sight, it keeps its place in the hands.

    Args:
        time_s: (frames,).
        loads: What each frame shows at the hands.
        grips_m: (frames, 3) the point between the hands.
    """
    p, shown = LOAD_BOX, {index: each.corners_m for index, each in enumerate(loads) if each.corners_m is not None}
    if not shown:
        return np.nan
    size_m = np.maximum(np.quantile(np.diff([*shown.values()], axis=1)[:, 0], p.size_quantile, axis=0), p.smallest_m)
    offsets_m = np.array(
        [_centre_m(corners_m, loads[at].axes, size_m) - grips_m[at] for at, corners_m in shown.items()]
    )
    centres_m = grips_m + np.transpose([np.interp(time_s, time_s[[*shown]], axis_m) for axis_m in offsets_m.T])
    centres_m = gaussian_filter1d(centres_m, p.smoothing_s * len(time_s) / (np.ptp(time_s) + p.smoothing_s), axis=0)
    return np.stack(np.broadcast_arrays(centres_m, size_m), 1)


class LoadBoxFilter:
    """Estimates the box from the frames so far."""

    def __init__(self) -> None:
        self._size_m: Floats | None = None
        self._offset_m: Floats = np.zeros(3)

    def step(self, load: LoadEvidence, grip_m: Floats, *, held: bool) -> Floats | None:
        """Take in a frame, and return its box; None if nothing is held, or if the load has not shown yet.

        Args:
            load: What the frame shows at the hands.
            grip_m: (3,) the point between the hands.
            held: Whether a load is held.
        """
        p = LOAD_BOX
        if not held:
            self._size_m = None
        elif load.corners_m is not None:
            extent_m = np.maximum(load.corners_m[1] - load.corners_m[0], p.smallest_m)
            size_m = extent_m if self._size_m is None else self._size_m
            rate = np.where(extent_m > size_m, p.size_quantile, 1 - p.size_quantile) * p.size_rate
            self._size_m = size_m + rate * (extent_m - size_m)
            self._offset_m = _centre_m(load.corners_m, load.axes, self._size_m) - grip_m
        return None if self._size_m is None else np.array([grip_m + self._offset_m, self._size_m])


def hands_on(box_m: Floats, axes: Floats, keypoints_m: Floats, seen: Bools) -> Floats:
    """Return keypoints in which each hidden hand that is near a load lies on the nearest face of its box.

    Args:
        box_m: (2, 3) of the load.
        axes: (3, 3) rows: the directions of the box's sides.
        keypoints_m: (26, 3).
        seen: (26,) which of them were measured.
    """
    keypoints_m, half_m = keypoints_m.copy(), box_m[1] / 2
    for hand, wrist in zip(HANDS, (J.LEFT_WRIST, J.RIGHT_WRIST), strict=True):
        at_m = axes @ (keypoints_m[hand] - box_m[0])
        on_m, face = at_m.clip(-half_m, half_m), int((np.abs(at_m) - half_m).argmax())
        on_m[face] = np.copysign(half_m[face], at_m[face])
        if not seen[hand] and np.linalg.norm(on_m - at_m) < LOAD_BOX.grasp_m:
            keypoints_m[[hand] if seen[wrist] else [hand, wrist]] += (on_m - at_m) @ axes
    return keypoints_m


def _centre_m(corners_m: Floats, axes: Floats, size_m: Floats) -> Floats:
    """Return the centre of a load of which a part is seen. The rest lies on the side away from the camera."""
    middle_m, unseen_m = corners_m.mean(0), np.maximum(size_m - corners_m[1] + corners_m[0], 0)
    return np.asarray((middle_m + unseen_m / 2 * middle_m / np.linalg.norm(middle_m)) @ axes)
