"""Steady labels over time: a hidden Markov model in which any posture may follow any other.

The model only chooses the label. Its own belief would be too sure, since neighbouring frames err together, so the
confidence stays the frame's calibrated probability, and is at most about a half where the frame was overruled.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats


@dataclass(frozen=True)
class LabelParameters:
    changes_hz: float = 2.0
    """How often the posture is expected to change. Chosen."""
    independent_s: float = 0.05
    """Frames closer in time than this share their evidence, so that every frame rate gives the same labels. Chosen."""
    least_probability: float = 0.04
    """Added to each probability. Chosen so that one frame cannot overturn a label, and half a second at 75% does."""


LABELS = LabelParameters()


class LabelFilter:
    """Uses no later frame."""

    def __init__(self, answers: int) -> None:
        self._belief: Floats = np.full(answers, 1 / answers)
        self._time_s = -np.inf

    def step(self, probabilities: Floats, time_s: float) -> Floats:
        """Return a frame's (answers,) probabilities, with the steady label in the lead."""
        return _led_by(probabilities, self._take(probabilities, time_s)[1])

    def _take(self, probabilities: Floats, time_s: float) -> tuple[Floats, Floats]:
        """Return the belief before this frame, and after it."""
        passed_s, self._time_s = abs(time_s - self._time_s), time_s
        kept = math.exp(-LABELS.changes_hz * passed_s)
        before = kept * self._belief + (1 - kept) / len(probabilities)
        after = before * (probabilities + LABELS.least_probability) ** min(passed_s / LABELS.independent_s, 1.0)
        self._belief = after / after.sum()
        return before, self._belief


def smoothed_labels(probabilities: Floats, time_s: Floats) -> Floats:
    """Return (frames, answers) probabilities, smoothed from both sides. Rows of NaN, for nobody, stay so."""
    there = np.flatnonzero(~np.isnan(probabilities).any(1))
    belief, result = np.ones(probabilities.shape), np.array(probabilities, np.float64)
    for frames, part in ((there, 1), (there[::-1], 0)):
        label_filter = LabelFilter(probabilities.shape[1])
        for frame in frames:
            belief[frame] *= label_filter._take(probabilities[frame], time_s[frame])[part]
    for frame in there:
        result[frame] = _led_by(result[frame], belief[frame])
    return result


def _led_by(probabilities: Floats, belief: Floats) -> Floats:
    """Raise the probability of the most believed answer just enough that it leads."""
    led = probabilities.tolist()
    led[belief.argmax()] = max(led) + 1e-4
    return np.asarray(np.divide(led, sum(led)))
