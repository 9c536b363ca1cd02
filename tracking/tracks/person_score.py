"""Whether a figure is a person. The network proposes, the depth decides, and a track earns its scores over time."""

import json
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from ...body.files.models import default_body
from ...body.model import ShapedBody
from ...core.arrays import Floats
from ...core.joints import Joint
from ..fitting.comparison import Comparison, Visibility
from ..fitting.pose_fit import PoseFit, fit_pose
from ..fitting.shape import body_of_stature
from ..network.joint_network import NOISY, Detection, waviness
from ..scene.background import SegmentedFrame
from ..scene.floor import Floor

DOUBTFUL_ODDS, SURE_ODDS = 1.0, 3.0
"""Log odds of a person that it takes to follow a figure on trial, and to score it."""
PLAIN_ODDS = 4.5
"""Furniture seldom stays above this."""
_KEEP_ODDS = -1.5
_MOST_ODDS = 8.0
_MEMORY_S = 0.25
_STILL_CREDIT, _FRESH_S, _LEAST_FRAMES = 2.5, 0.1, 5
"""A figure that has never moved must pass ``SURE_ODDS`` by the first in all, counting frames the second apart."""
_LASTING_S = 3.0
_RIPPLE_ODDS = 1.5
"""A stereo sensor also has ripples that stay, which no time averages away: a still figure must be so much plainer."""
_MOVED_SHARE, _STILL_SHARE = 0.55, 0.1
SIGNS = ("presence", "floating", "head", "moved")
WEIGHTS_FILE = Path(__file__).parents[1] / "data" / "evidence.json"
"""A logistic regression on those, which training/tracker/person_score.py fits."""


@cache
def _weights() -> Floats:
    return np.array(list(json.loads(WEIGHTS_FILE.read_text()).values()))


def signs(detection: Detection, comparison: Comparison) -> Floats:
    """Return the ``SIGNS`` that tell a person from furniture."""
    explained_m2, floating_m2 = comparison.total_m2(Visibility.EXPLAINED), comparison.total_m2(Visibility.FLOATING)
    there_m2, not_there_m2 = comparison.about_joints_m2[[Visibility.EXPLAINED, Visibility.FLOATING], Joint.HEAD]
    return np.array(
        [
            min(max(detection.presence, -6.0), 10.0),
            floating_m2 / (explained_m2 + floating_m2 + 0.01),
            (there_m2 - not_there_m2) / (there_m2 + not_there_m2 + 0.01),  # Zero where the camera cannot say.
            min(detection.moved_share / _MOVED_SHARE, 1.0),
        ]
    )


def person_odds(detection: Detection, comparison: Comparison) -> float:
    """Return the log odds, from one frame, that a figure is a person."""
    found = signs(detection, comparison)
    rippled = _RIPPLE_ODDS * waviness(detection.noise) * (1 - found[SIGNS.index("moved")])
    return float(min(found @ _weights()[:-1] + _weights()[-1] - rippled, _MOST_ODDS))


@lru_cache(maxsize=16)
def _trial_body(sex: str, stature_m: float) -> ShapedBody:
    return body_of_stature(default_body(sex), stature_m)


def trial_fit(segmented: SegmentedFrame, floor: Floor, detection: Detection) -> PoseFit:
    """Fit an average body of about the figure's size to one detection."""
    stature_m = min(max(round(float(detection.traits[0]) / 0.06) * 0.06, 1.5), 1.92)
    body = _trial_body("male" if stature_m > 1.66 else "female", stature_m)
    return fit_pose(body, segmented, floor, detection)


class Evidence:
    """What one track has shown of being a person. Each frame gives its log odds, the share of the figure's readings
    that have moved, and the noise in 1 / metres."""

    def __init__(self, odds: float, moved_share: float, noise: float, time_s: float) -> None:
        self.belief = odds
        """Log odds, lately."""
        self.has_moved = moved_share > _MOVED_SHARE
        self._credit = odds - SURE_ODDS
        self.confirmed = self._credit > self._wanted_credit(noise)
        self.ended = False
        """Whether the figure is no longer followed."""
        self._since_s = self._seen_s = self._time_s = time_s
        self._sum, self._count = odds, 1
        self._upheld_while_still, self._noise = False, noise

    def weigh(self, odds: float, moved_share: float, noise: float, time_s: float) -> bool:
        """Take in a frame, and return whether the figure is still worth following."""
        fresh = min((time_s - self._time_s) / _FRESH_S, 1)
        self._credit = max(self._credit + (odds - SURE_ODDS) * fresh, -_STILL_CREDIT)
        self._believe(max(odds, -_MOST_ODDS), time_s)
        self._sum, self._count, self._seen_s = self._sum + odds, self._count + 1, time_s
        if moved_share > _MOVED_SHARE and not self.has_moved:
            self._upheld_while_still, self.has_moved = self.upheld, True
        self._noise = noise
        self.confirmed |= self._credit > self._wanted_credit(noise)
        # A figure that is part of the room, where someone has just been, is what they sat on.
        if self.has_moved and moved_share < _STILL_SHARE:
            return odds > SURE_ODDS
        return max(self.belief, odds - 2) > _KEEP_ODDS and odds > 3 * _KEEP_ODDS

    def _wanted_credit(self, noise: float) -> float:
        """Waves take a person's shape by chance, so the noisier the sensor, the longer a figure must keep it."""
        waves = (noise / NOISY) ** 2
        return waves if self.has_moved else _STILL_CREDIT + 4 * waves

    def vouch(self, odds: float) -> None:
        """Take the user's word that it is a person."""
        self.belief, self._sum, self.confirmed = odds, self._sum + odds, True

    def fade(self, time_s: float) -> None:
        """Take in a frame in which the figure was not where it had been."""
        self._believe(2 * _KEEP_ODDS, time_s)

    def _believe(self, odds: float, time_s: float) -> None:
        share, self._time_s = 1 - np.exp(-min(time_s - self._time_s, 0.1) / _MEMORY_S), time_s
        self.belief += share * (odds - self.belief)

    @property
    def plain(self) -> bool:
        """Whether it is worth reporting beside someone who is likelier."""
        return self.has_moved or self._sum / self._count > PLAIN_ODDS

    @property
    def upheld(self) -> bool:
        """Whether it was a person in hindsight. Furniture has lucky frames, but not many."""
        mean = self._sum / self._count
        if self.has_moved:
            return self.confirmed and mean > DOUBTFUL_ODDS
        # Nobody leaves without moving, so a still figure that soon fades was never there, unless something hid it.
        faded = (self.ended or self.belief < DOUBTFUL_ODDS) and self._seen_s - self._since_s < _LASTING_S
        if faded:
            return mean > 2 * SURE_ODDS
        least = SURE_ODDS + (self._noise / NOISY) ** 2 / 2
        return mean > SURE_ODDS - 1 if self.confirmed else mean > least and self._count > _LEAST_FRAMES

    def upholds(self, *, had_moved: bool) -> bool:
        """Whether a frame counts in hindsight. Someone who walks into a doubtful figure does not vouch for its past."""
        return self.upheld and (had_moved or not self.has_moved or self._upheld_while_still)
