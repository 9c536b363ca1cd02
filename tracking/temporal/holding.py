"""When a load is held, and where it is.

The hands are empty, or on something that rests, or they hold it; and a load is only taken up and put down by way of
resting. So a load that goes behind the body stays held until the hands are seen to be empty.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...core.arrays import Bools, Floats
from ...core.fitted import fitted_weights
from ...core.joints import Joint as J
from ...core.velocity import VelocityFilter
from ..fitting.loads import HANDS, SIGNS, SeenLoad, grip_of
from ..network.layers import probabilities_of

STATES = EMPTY, RESTING, HELD = range(3)
WEIGHTS_FILE = Path(__file__).parents[1] / "data" / "holding.json"
"""A small network for each state's likelihood from ``holding_signs``; training/tracker/calibration.py fits it."""
_RATES = np.array([[-0.051, 0.05, 0.001], [0.5, -1.0, 0.5], [0.001, 0.1, -0.101]])
"""Changes a second, from the row's state to the column's."""
_AT_FIRST: Floats = np.array([0.9, 0.05, 0.05])
_SIGNS_S, _FRESH_S = 0.1, {"live": 0.15, "offline": 0.25}
"""Signs are averaged over the first. Frames less than the second apart share their errors."""
_ABOUT_S = (-0.4, 0.4)
"""Offline, a frame is also judged by what showed this much later. Given more, it learns the simulator's scripts."""
_ENDS = np.array([(J.NECK, J.LEFT_WRIST, J.RIGHT_WRIST), (J.PELVIS, J.LEFT_ELBOW, J.RIGHT_ELBOW)])
_MARKED_ODDS, _UNSEEN_ODDS = -0.5, 0.1
_WHOLE = 0.55
"""The quantile of the seen extents that is a load's size: most frames show only a part."""
_SMALLEST_M, _GRASP_M = 0.1, 0.2
"""A hidden hand within the second of a load is on it."""


def _frame_signs(seen: SeenLoad, keypoints_m: Floats) -> Floats:
    """What shows at the hands, and how the person stands: one who has turned away hides their load."""
    _left, up, forward = seen.axes
    lines_m = keypoints_m[_ENDS[0]] - keypoints_m[_ENDS[1]]
    spine, *forearms = lines_m @ up / np.sqrt((lines_m * lines_m).sum(1) + 1e-9)
    pelvis_m = keypoints_m[J.PELVIS]
    hands_m, away = grip_of(keypoints_m) - pelvis_m, forward @ pelvis_m / np.sqrt(pelvis_m @ pelvis_m + 1e-9)
    return np.array([*seen.signs, away, spine, max(forearms), min(forearms), hands_m @ forward, hands_m @ up])


def holding_signs(signs: Floats, hands_m_s: Floats, pelvis_m_s: Floats, up: Floats) -> Floats:
    """Return the signs of one frame or of many, from their averaged ones and the velocities of hands and pelvis."""
    all_m_s, rise_m_s = np.array([hands_m_s, hands_m_s - pelvis_m_s, pelvis_m_s]), hands_m_s @ up
    return np.concatenate(
        [signs, np.array([*np.vecdot(all_m_s, all_m_s) ** 0.25, abs(rise_m_s) ** 0.5, rise_m_s]).T], -1
    )


def signs_with_hindsight(time_s: Floats, seen: Sequence[SeenLoad], keypoints_m: Floats, up: Floats) -> Floats:
    """Return the ``holding_signs`` of two or more frames, and after them those of the times about each."""
    rate_hz = 1 / np.median(np.diff(time_s))
    hands_m_s, pelvis_m_s = (
        gaussian_filter1d(np.gradient(place_m, time_s, axis=0), _SIGNS_S * rate_hz, axis=0)
        for place_m in (grip_of(keypoints_m), keypoints_m[:, J.PELVIS])
    )
    averaged = gaussian_filter1d([*map(_frame_signs, seen, keypoints_m)], _SIGNS_S * rate_hz, axis=0)
    signs = holding_signs(averaged, hands_m_s, pelvis_m_s, up)
    frames = (np.searchsorted(time_s, time_s + after_s - 1e-4).clip(max=len(time_s) - 1) for after_s in _ABOUT_S)
    about = (gaussian_filter1d(signs, abs(after_s) / 2 * rate_hz, axis=0) for after_s in _ABOUT_S)
    return np.concatenate([signs, *(values[at] for values, at in zip(about, frames, strict=True))], 1)


def held_loads(time_s: Floats, seen: Sequence[SeenLoad], keypoints_m: Floats, up: Floats) -> Floats:
    """Return the (frames, 2, 3) camera-frame centre and the size of what is held; NaN for nothing."""
    loads_m = np.full((len(time_s), 2, 3), np.nan)
    if len(time_s) < 2:
        return loads_m
    steps_s = np.gradient(time_s)
    likelihoods = _likelihoods(signs_with_hindsight(time_s, seen, keypoints_m, up), steps_s[:, None], "offline")
    beliefs, ahead, behind = np.empty_like(likelihoods), _AT_FIRST, np.ones_like(_AT_FIRST)
    for frame, changes in enumerate(all_changes := _changes(steps_s[:, None, None])):
        beliefs[frame] = ahead = _normalised(ahead @ changes * likelihoods[frame])
    for frame in reversed(range(len(time_s))):
        beliefs[frame] = _normalised(beliefs[frame] * behind)
        behind = _normalised(all_changes[frame] @ (likelihoods[frame] * behind))
    edges = np.flatnonzero(np.diff(beliefs[:, HELD] > 0.5, prepend=False, append=False))
    for start, stop in edges.reshape(-1, 2):
        loads_m[start:stop] = _boxes_m(time_s[start:stop], seen[start:stop], grip_of(keypoints_m[start:stop]))
    return loads_m


class HoldingFilter:
    """The same with no look ahead."""

    def __init__(self) -> None:
        self._belief, self._time_s = _AT_FIRST, -np.inf
        self._signs: Floats | float = 0.0
        self._velocity = VelocityFilter(kept=0.7, gain=0.3, stale_s=0.5)
        self._size_m: Floats | None = None
        self._offset_m: Floats = np.zeros(3)

    def signs(self, seen: SeenLoad, keypoints_m: Floats, time_s: float) -> Floats:
        """Take in a frame, and return its ``holding_signs``."""
        signs = _frame_signs(seen, keypoints_m)
        self._signs = signs + (self._signs - signs) * np.exp((self._time_s - time_s) / _SIGNS_S)
        self._velocity.step(np.array([grip_of(keypoints_m), keypoints_m[J.PELVIS]]), time_s)
        self._time_s = time_s
        hands_m_s, pelvis_m_s = self._velocity.m_s + np.zeros((2, 3))
        return holding_signs(np.asarray(self._signs), hands_m_s, pelvis_m_s, seen.axes[1])

    def step(self, seen: SeenLoad, keypoints_m: Floats, time_s: float) -> Floats | None:
        """Return the (2, 3) centre and size of what is held in a frame."""
        step_s, grip_m = min(time_s - self._time_s, 1.0), grip_of(keypoints_m)
        likelihoods = _likelihoods(self.signs(seen, keypoints_m, time_s), step_s, "live")
        self._belief = _normalised(self._belief @ _changes(step_s) * likelihoods)
        if self._belief[HELD] < 0.5:
            self._size_m = None
        elif seen.corners_m is not None:
            extent_m = np.maximum(seen.corners_m[1] - seen.corners_m[0], _SMALLEST_M)
            size_m = extent_m if self._size_m is None else self._size_m
            self._size_m = size_m + np.where(extent_m > size_m, _WHOLE, 1 - _WHOLE) * 0.3 * (extent_m - size_m)
            self._offset_m = _centre_m(seen.corners_m, seen.axes, self._size_m) - grip_m
        return None if self._size_m is None else np.array([grip_m + self._offset_m, self._size_m])


def hands_on(load_m: Floats, axes: Floats, keypoints_m: Floats, seen: Bools) -> Floats:
    """Return (26, 3) keypoints whose unseen hands lie on a (2, 3) load, if they are near it."""
    keypoints_m, half_m = keypoints_m.copy(), load_m[1] / 2
    for hand, wrist in zip(HANDS, (J.LEFT_WRIST, J.RIGHT_WRIST), strict=True):
        at_m = axes @ (keypoints_m[hand] - load_m[0])
        on_m, face = at_m.clip(-half_m, half_m), int((np.abs(at_m) - half_m).argmax())
        on_m[face] = np.copysign(half_m[face], at_m[face])
        if not seen[hand] and np.linalg.norm(on_m - at_m) < _GRASP_M:
            keypoints_m[[hand] if seen[wrist] else [hand, wrist]] += (on_m - at_m) @ axes
    return keypoints_m


def _likelihoods(signs: Floats, lasts_s: Floats | float, mode: str) -> Floats:
    weights = fitted_weights(WEIGHTS_FILE)
    hidden = np.tanh(signs @ weights[f"{mode}.0.weight"] + weights[f"{mode}.0.bias"])
    odds = hidden @ weights[f"{mode}.1.weight"] + weights[f"{mode}.1.bias"]
    # Whatever else hints at a load, there is no evidence of one that the joint network does not mark.
    times = signs.reshape(*signs.shape[:-1], 1 + len(_ABOUT_S) * (mode == "offline"), -1)
    unmarked = times[..., SIGNS.index("surest")].max(-1) < _MARKED_ODDS
    odds[..., HELD] = np.where(unmarked, np.minimum(odds[..., HELD], odds[..., EMPTY] - _UNSEEN_ODDS), odds[..., HELD])
    return np.asarray((probabilities_of(odds) + 0.005) ** np.minimum(lasts_s / _FRESH_S[mode], 1))


def _changes(step_s: Floats | float) -> Floats:
    return np.asarray(np.eye(len(STATES)) + _RATES * np.minimum(step_s, 0.5))


def _normalised(belief: Floats) -> Floats:
    return np.asarray(belief / belief.sum())


def _boxes_m(time_s: Floats, seen: Sequence[SeenLoad], grips_m: Floats) -> Floats | float:
    """One size for a whole spell of holding. While the load is out of sight it keeps its place in the hands."""
    shown = {index: each.corners_m for index, each in enumerate(seen) if each.corners_m is not None}
    if not shown:
        return np.nan
    size_m = np.maximum(np.quantile(np.diff([*shown.values()], axis=1)[:, 0], _WHOLE, axis=0), _SMALLEST_M)
    offsets_m = np.array([_centre_m(corners_m, seen[at].axes, size_m) - grips_m[at] for at, corners_m in shown.items()])
    centres_m = grips_m + np.transpose([np.interp(time_s, time_s[[*shown]], axis_m) for axis_m in offsets_m.T])
    centres_m = gaussian_filter1d(centres_m, _SIGNS_S * len(time_s) / (np.ptp(time_s) + _SIGNS_S), axis=0)
    return np.stack(np.broadcast_arrays(centres_m, size_m), 1)


def _centre_m(corners_m: Floats, axes: Floats, size_m: Floats) -> Floats:
    """What does not show of a load lies beyond what does."""
    middle_m, unseen_m = corners_m.mean(0), np.maximum(size_m - corners_m[1] + corners_m[0], 0)
    return np.asarray((middle_m + unseen_m / 2 * middle_m / np.linalg.norm(middle_m)) @ axes)
