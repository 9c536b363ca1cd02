"""When a load is held: a hidden Markov model, solved by forward-backward offline and by the forward pass live.

The hands are empty, or on something that rests, or holding it. A load is taken up and put down by way of resting. So
a load that goes behind the body stays held until the hands are seen to be empty.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...core.arrays import Floats
from ...core.fitted import fitted_weights
from ...core.joints import Joint as J
from ...core.velocity import VelocityFilter
from ..fitting.loads import LoadEvidence, LoadFeature
from ..keypoints import KEYPOINT_COUNT, grip_of
from ..network.layers import probabilities_of
from .load_box import LoadBoxFilter, smoothed_boxes_m


@dataclass(frozen=True)
class HoldingParameters:
    touch_hz: float = 0.05
    """How often empty hands go to a resting load. Chosen."""
    leave_rest_hz: float = 0.5
    """How often hands on a resting load let it go, and how often they lift it. Chosen."""
    put_down_hz: float = 0.1
    """How often a held load comes to rest. Chosen."""
    jump_hz: float = 0.001
    """How often a load is taken or lost with no rest between. Chosen."""
    longest_step_s: float = 0.5
    """A longer gap between frames counts as this long. Chosen."""
    first_loaded_probability: float = 0.05
    """The probability of resting in the first frame, and also that of holding. Chosen."""
    least_likelihood: float = 0.005
    """Added to each state's likelihood, so that no one frame rules a state out. Chosen."""
    live_independent_s: float = 0.15
    """Live, frames closer in time than this share their errors, so each counts for less. Chosen."""
    offline_independent_s: float = 0.25
    """Offline, frames closer in time than this share their errors. Chosen."""
    smoothing_s: float = 0.1
    """Features are averaged over this long. Chosen."""
    context_s: float = 0.4
    """Offline, a frame also gets the features this far to each side. Chosen: more learns the simulator's scripts."""
    marked_log_odds: float = -0.5
    """The joint network has marked a load if its highest log odds are above this. Chosen."""
    unmarked_log_odds: float = 0.1
    """With no such mark, holding is at least this much less likely than empty hands. Chosen."""
    clear_log_odds: float = 1.5
    """In poor depth, a load counts only if it is once marked above this. Chosen: synthetic loads all pass 2."""
    velocity_kept: float = 0.7
    """Live, the velocities keep this share of their last values. Chosen."""
    velocity_gain: float = 0.3
    """Live, the velocities add this share of the newest step. Chosen."""
    velocity_stale_s: float = 0.5
    """Live, the velocities start afresh after a gap this long. Chosen."""


HOLDING = HoldingParameters()
STATES = EMPTY, RESTING, HELD = range(3)
WEIGHTS_FILE = Path(__file__).parents[1] / "data" / "holding.json"
"""A small network that gives each state's likelihood from the features. training/tracker/calibration.py fits it."""
_CHANGES_HZ = np.array(
    [
        [0, HOLDING.touch_hz, HOLDING.jump_hz],
        [HOLDING.leave_rest_hz, 0, HOLDING.leave_rest_hz],
        [HOLDING.jump_hz, HOLDING.put_down_hz, 0],
    ]
)
"""From the row's state to the column's."""
_GENERATOR_HZ = _CHANGES_HZ - np.diag(_CHANGES_HZ.sum(1))
_PRIOR: Floats = np.array([1 - 2 * HOLDING.first_loaded_probability, *[HOLDING.first_loaded_probability] * 2])
_CONTEXTS_S = (-HOLDING.context_s, HOLDING.context_s)
_PICKS = np.eye(KEYPOINT_COUNT)
_LINES = np.array(
    [
        _PICKS[J.NECK] - _PICKS[J.PELVIS],
        _PICKS[J.LEFT_WRIST] - _PICKS[J.LEFT_ELBOW],
        _PICKS[J.RIGHT_WRIST] - _PICKS[J.RIGHT_ELBOW],
        _PICKS[J.PELVIS],
        grip_of(_PICKS) - _PICKS[J.PELVIS],
    ]
)
"""Weights of the keypoints, which give the spine, the forearms, the way to the pelvis, and from there to the grip."""
_SHORTEST_M = 1e-9**0.5
_UNCHANGED = np.eye(len(STATES))


def offline_features(time_s: Floats, loads: Sequence[LoadEvidence], keypoints_m: Floats, up: Floats) -> Floats:
    """Return the (frames, features) of each frame, followed by those of the moments before and after it.

    Args:
        time_s: (frames,) of two frames or more.
        loads: What each frame shows at the hands.
        keypoints_m: (frames, 26, 3) in the camera frame.
        up: (3,) in the camera frame.
    """
    rate_hz = 1 / np.median(np.diff(time_s))
    hands_m_s, pelvis_m_s = (
        gaussian_filter1d(np.gradient(place_m, time_s, axis=0), HOLDING.smoothing_s * rate_hz, axis=0)
        for place_m in (grip_of(keypoints_m), keypoints_m[:, J.PELVIS])
    )
    averaged = gaussian_filter1d([*map(_frame_features, loads, keypoints_m)], HOLDING.smoothing_s * rate_hz, axis=0)
    features = _with_velocities(averaged, hands_m_s, pelvis_m_s, up)
    context = gaussian_filter1d(features, HOLDING.context_s / 2 * rate_hz, axis=0)
    frames = (np.searchsorted(time_s, time_s + after_s - 1e-4).clip(max=len(time_s) - 1) for after_s in _CONTEXTS_S)
    return np.concatenate([features, *(context[at] for at in frames)], 1)


def held_loads(time_s: Floats, loads: Sequence[LoadEvidence], keypoints_m: Floats, up: Floats) -> Floats:
    """Return the (frames, 2, 3) camera-frame centre and the size of what is held; NaN for nothing.

    ``time_s``, ``loads``, ``keypoints_m`` and ``up`` are as for ``offline_features``, but one frame is enough.
    """
    boxes_m = np.full((len(time_s), 2, 3), np.nan)
    if len(time_s) < 2:
        return boxes_m
    steps_s = np.gradient(time_s)
    features = offline_features(time_s, loads, keypoints_m, up)
    likelihoods = _likelihoods(features, steps_s[:, None], live=False)
    transitions = _transitions(steps_s[:, None, None])
    posteriors, forward, backward = np.empty_like(likelihoods), _PRIOR, np.ones_like(_PRIOR)
    for frame in range(len(time_s)):
        posteriors[frame] = forward = _normalised(forward @ transitions[frame] * likelihoods[frame])
    for frame in reversed(range(len(time_s))):
        posteriors[frame] = _normalised(posteriors[frame] * backward)
        backward = _normalised(transitions[frame] @ (likelihoods[frame] * backward))
    for edges in np.flatnonzero(np.diff(posteriors[:, HELD] > 0.5, prepend=False, append=False)).reshape(-1, 2):
        held = slice(*edges)
        if _is_clear(loads[edges[1] - 1], features[held]):
            boxes_m[held] = smoothed_boxes_m(time_s[held], loads[held], grip_of(keypoints_m[held]))
    return boxes_m


class HoldingFilter:
    """Decides from the frames so far whether a load is held."""

    def __init__(self) -> None:
        self._probabilities, self._time_s = _PRIOR, -np.inf
        self._averaged: Floats | float = 0.0
        self._velocity = VelocityFilter(HOLDING.velocity_kept, HOLDING.velocity_gain, HOLDING.velocity_stale_s)
        self._box = LoadBoxFilter()
        self._was_clear = False
        """Whether a load was clear since the hands were last empty."""

    def step(self, load: LoadEvidence, keypoints_m: Floats, time_s: float) -> Floats | None:
        """Take in a frame. Return the (2, 3) camera-frame centre and the size of what is held; None for nothing.

        Args:
            load: What the frame shows at the hands.
            keypoints_m: (26, 3) in the camera frame.
            time_s: Of the frame.
        """
        step_s = time_s - self._time_s
        features = self.step_features(load, keypoints_m, time_s)
        likelihoods = _likelihoods(features, step_s, live=True)
        self._probabilities = _normalised(self._probabilities @ _transitions(step_s) * likelihoods)
        self._was_clear = self._probabilities[EMPTY] < 0.5 and (self._was_clear or _is_clear(load, features))
        return self._box.step(load, grip_of(keypoints_m), held=self._was_clear and self._probabilities[HELD] >= 0.5)

    def step_features(self, load: LoadEvidence, keypoints_m: Floats, time_s: float) -> Floats:
        """Take in a frame, and return its features. ``load``, ``keypoints_m`` and ``time_s`` are as in ``step``."""
        own = _frame_features(load, keypoints_m)
        self._averaged = own + (self._averaged - own) * math.exp((self._time_s - time_s) / HOLDING.smoothing_s)
        self._velocity.step(np.array([grip_of(keypoints_m), keypoints_m[J.PELVIS]]), time_s)
        self._time_s = time_s
        hands_m_s, pelvis_m_s = self._velocity.m_s + np.zeros((2, 3))
        return _with_velocities(np.asarray(self._averaged), hands_m_s, pelvis_m_s, load.axes[1])


def _is_clear(load: LoadEvidence, features: Floats) -> bool:
    """Return whether the ``features`` of one frame or of many are enough for a load, in depth like this ``load``'s."""
    return not load.poor_depth or bool(features[..., LoadFeature.SUREST].max() > HOLDING.clear_log_odds)


def _frame_features(load: LoadEvidence, keypoints_m: Floats) -> Floats:
    """Return what shows at the hands, and how the person stands. Someone who has turned away hides their load."""
    lines_m = (_LINES @ keypoints_m) @ load.axes.T
    spine_m, *forearms_m, pelvis_m, (_left_m, rise_m, ahead_m) = lines_m.tolist()
    spine, *forearms = (line_m[1] / math.hypot(*line_m, _SHORTEST_M) for line_m in (spine_m, *forearms_m))
    away = pelvis_m[2] / math.hypot(*pelvis_m, _SHORTEST_M)
    return np.array([*load.features.tolist(), away, spine, max(forearms), min(forearms), ahead_m, rise_m])


def _with_velocities(averaged: Floats, hands_m_s: Floats, pelvis_m_s: Floats, up: Floats) -> Floats:
    """Append the roots of speeds, and the hands' rate of rising, to the features of one frame or of many."""
    all_m_s, rise_m_s = np.array([hands_m_s, hands_m_s - pelvis_m_s, pelvis_m_s]), hands_m_s @ up
    motion = np.array([*np.vecdot(all_m_s, all_m_s) ** 0.25, abs(rise_m_s) ** 0.5, rise_m_s]).T
    return np.concatenate([averaged, motion], -1)


def _likelihoods(features: Floats, step_s: Floats | float, *, live: bool) -> Floats:
    p, weights, mode = HOLDING, fitted_weights(WEIGHTS_FILE), "live" if live else "offline"
    hidden = np.tanh(features @ weights[f"{mode}.0.weight"] + weights[f"{mode}.0.bias"])
    logits = hidden @ weights[f"{mode}.1.weight"] + weights[f"{mode}.1.bias"]
    # The way that someone moves may hint at a load. That counts only if the joint network also marks one.
    surest = features[..., LoadFeature.SUREST :: features.shape[-1] // (1 if live else 1 + len(_CONTEXTS_S))]
    ceiling = np.where(surest.max(-1) < p.marked_log_odds, logits[..., EMPTY] - p.unmarked_log_odds, np.inf)
    np.minimum(logits[..., HELD], ceiling, out=logits[..., HELD])
    weight = np.minimum(step_s / (p.live_independent_s if live else p.offline_independent_s), 1)
    return np.asarray((probabilities_of(logits) + p.least_likelihood) ** weight)


def _transitions(step_s: Floats | float) -> Floats:
    return np.asarray(_UNCHANGED + _GENERATOR_HZ * np.minimum(step_s, HOLDING.longest_step_s))


def _normalised(probabilities: Floats) -> Floats:
    return np.asarray(probabilities / probabilities.sum())
