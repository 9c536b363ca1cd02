"""How likely a detection is to be a person and not furniture: in one frame, and over the frames of a track."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...core.arrays import Floats
from ...core.fitted import fitted_weights
from ...core.joints import Joint
from ..fitting.comparison import Comparison, Visibility
from ..network.detection import Detection
from ..scene.noise import waviness


@dataclass(frozen=True)
class PersonScoreParameters:
    doubtful_log_odds: float = 1.0
    """A score below this is furniture. A new track needs more, and so does the mean of one that has moved. Chosen."""
    sure_log_odds: float = 3.0
    """A detection above this counts towards confirming its track. Chosen."""
    convincing_log_odds: float = 4.5
    """Furniture seldom stays above this. Chosen."""
    most_log_odds: float = 8.0
    """One frame's log odds count up to this size. Chosen."""
    least_presence: float = -6.0
    """The network's log odds of a person are clipped to at least this. Chosen."""
    most_presence: float = 10.0
    """The network's log odds of a person are clipped to at most this. Chosen."""
    prior_area_m2: float = 0.01
    """Added to an area before dividing by it, so that a speck decides nothing. Chosen."""
    moved_share: float = 0.55
    """A detection has moved if more than this share of its readings are foreground. Chosen."""
    ripple_log_odds: float = 1.5
    """A still detection loses this times the waviness, since a stereo sensor has ripples that stay put. Chosen."""
    memory_s: float = 0.25
    """Time constant of the recent score. Chosen."""
    independent_s: float = 0.1
    """Frames closer in time than this share their errors, so each counts for less. Chosen."""
    most_debt: float = 2.5
    """The credit never falls further below zero than this. Chosen."""


PERSON_SCORE = PersonScoreParameters()
FEATURES = ("presence", "floating", "head", "moved")
WEIGHTS_FILE = Path(__file__).parents[1] / "data" / "person_score.json"
"""A logistic regression on the features, which training/tracker/person_score.py fits."""


def person_features(detection: Detection, comparison: Comparison) -> Floats:
    """Return the ``FEATURES`` of a ``detection``, given the ``comparison`` of the body that was fitted to it.

    They are the network's presence, the share of the skin that the camera saw through, whether the depth shows a
    head (zero if the camera cannot say), and how much has moved.
    """
    p, about_head_m2 = PERSON_SCORE, comparison.about_joints_m2[:, Joint.HEAD].tolist()
    explained_m2, floating_m2 = comparison.total_m2(Visibility.EXPLAINED), comparison.total_m2(Visibility.FLOATING)
    head_m2, no_head_m2 = (about_head_m2[each] for each in (Visibility.EXPLAINED, Visibility.FLOATING))
    return np.array(
        [
            min(max(detection.presence, p.least_presence), p.most_presence),
            floating_m2 / (explained_m2 + floating_m2 + p.prior_area_m2),
            (head_m2 - no_head_m2) / (head_m2 + no_head_m2 + p.prior_area_m2),
            min(detection.moved_share / p.moved_share, 1.0),
        ]
    )


def person_log_odds(detection: Detection, comparison: Comparison) -> float:
    """Return the log odds that a ``detection`` is a person, given the ``comparison`` of the body fitted to it."""
    features, weights = person_features(detection, comparison), fitted_weights(WEIGHTS_FILE)
    rippled = PERSON_SCORE.ripple_log_odds * waviness(detection.noise) * (1 - features[FEATURES.index("moved")])
    return float(min(features @ weights["weight"] + weights["bias"] - rippled, PERSON_SCORE.most_log_odds))


class RunningScore:
    """Three summaries of a track's log odds of being a person: recent, cumulative and mean.

    Args:
        log_odds: Of the first detection.
        time_s: Of its frame.
    """

    def __init__(self, log_odds: float, time_s: float) -> None:
        self.recent = log_odds
        """An exponential moving average."""
        self.credit = log_odds - PERSON_SCORE.sure_log_odds
        """The sum of the frames' log odds beyond ``sure_log_odds``, as in a CUSUM test."""
        self._frames = 1
        self.duration_s = 0.0
        """From the first detection to the last."""
        self._sum, self._start_s, self._time_s = log_odds, time_s, time_s

    @property
    def mean(self) -> float:
        """Over all the detections."""
        return self._sum / self._frames

    def add(self, log_odds: float, time_s: float) -> None:
        """Take in the ``log_odds`` of a detection in the frame at ``time_s``."""
        p = PERSON_SCORE
        weight = min((time_s - self._time_s) / p.independent_s, 1)
        self.credit = max(self.credit + (log_odds - p.sure_log_odds) * weight, -p.most_debt)
        self.drift_towards(max(log_odds, -p.most_log_odds), time_s)
        self._sum, self._frames, self.duration_s = self._sum + log_odds, self._frames + 1, time_s - self._start_s

    def drift_towards(self, log_odds: float, time_s: float) -> None:
        """Move only the recent score towards ``log_odds``, for the frame at ``time_s``."""
        elapsed_s, self._time_s = min(time_s - self._time_s, PERSON_SCORE.independent_s), time_s
        self.recent += (1 - np.exp(-elapsed_s / PERSON_SCORE.memory_s)) * (log_odds - self.recent)

    def raise_to(self, log_odds: float) -> None:
        """Make the recent score at least ``log_odds``."""
        self.recent = max(self.recent, log_odds)

    def add_outside_evidence(self, log_odds: float) -> None:
        """Take in ``log_odds`` that come from no frame. They replace the recent score, and raise the mean."""
        self.recent, self._sum = log_odds, self._sum + log_odds
