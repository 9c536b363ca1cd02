"""Whether someone who appears is someone who was here before: by place, motion and build. No face is ever seen."""

from collections.abc import Mapping

import numpy as np

from ...body.model import BodyModel
from ...core.arrays import Floats
from ..fitting.shape import ShapeEstimator
from ..network.joint_network import Detection
from .person_score import Evidence

AWAY_S = 10.0
"""For this long, someone who has left is expected back."""
_BUILD_SIGMA, _LOOK_SIGMA = np.array([0.025, 0.09]), np.array([0.06, 0.15])
"""How stature and the logarithm of the body mass index differ between two views of one person, and in one look."""
_AMONG_PEOPLE = np.array([0.13, 0.22])
"""How they differ between two people."""
_JUMP_M, _STROLL_M_S, _SPRINT_M_S, _COAST_S = 0.5, 0.45, 3.0, 1.0
_ROOM_M = 3.5
"""A stranger appears about this far from where someone else was lost."""
_RETURN_ODDS, _LATE_RETURN_ODDS = 2.0, -1.0
"""Log odds that whoever comes next is the one who left, within ``AWAY_S`` and after it."""
_OTHER_STATURE_M, _KNOWN_WEIGHT, _PLAIN_M = 0.16, 5.0, 0.06


class Trail:
    """A figure for as long as it is followed without a break. It owns the body that is fitted to it."""

    def __init__(self, bodies: Mapping[str, BodyModel], evidence: Evidence, centre_m: Floats, time_s: float) -> None:
        self.evidence, self.shape, self._bodies = evidence, ShapeEstimator(bodies), bodies
        self.first_s = self.last_s = time_s
        self.first_m = self.last_m = centre_m
        self.last_m_s: Floats = np.zeros(3)
        self._stature_m: float | None = None

    def forget_build(self) -> None:
        self.shape = ShapeEstimator(self._bodies)

    def jumps_in_build(self, detection: Detection) -> bool:
        """Whether a detection is plainly of someone else than the last, as after a cut in a recording."""
        plain = detection.confident and detection.typical_error_m < _PLAIN_M
        if not (plain and detection.probability_of("stand", "sit") > 0.5):  # A crawler's stature is a guess.
            return False
        stature_m = float(detection.traits[0])
        before_m, self._stature_m = self._stature_m or stature_m, stature_m
        return self.shape.weight > _KNOWN_WEIGHT and all(
            abs(stature_m - known_m) > _OTHER_STATURE_M for known_m in (before_m, self.shape.build[0])
        )


def same_odds(left: Trail, best_known: Trail, later: Trail) -> float:
    """Return the log odds that ``later`` is the person who was last seen in ``left``, and best in ``best_known``."""
    away_s = later.first_s - left.last_s
    if away_s <= 0:
        return -np.inf
    odds = _build_odds(best_known.shape, later.shape)
    if away_s > AWAY_S:
        return odds + _LATE_RETURN_ODDS
    step_m = later.first_m - left.last_m
    if np.linalg.norm(step_m) > 2 * _JUMP_M + _SPRINT_M_S * away_s:
        return -np.inf
    sigma_m = min(_JUMP_M + _STROLL_M_S * away_s, _ROOM_M)
    # They went on as they were, or they stopped.
    miss_m = min(np.linalg.norm([step_m, step_m - left.last_m_s * min(away_s, _COAST_S)], axis=1))
    return float(odds + _RETURN_ODDS + 2 * np.log(_ROOM_M / sigma_m) - (miss_m / sigma_m) ** 2 / 2)


def _build_odds(one: ShapeEstimator, other: ShapeEstimator) -> float:
    unsure = _LOOK_SIGMA**2 * (1 / one.weight + 1 / other.weight)
    same, different, squares = _BUILD_SIGMA**2 + unsure, _AMONG_PEOPLE**2 + unsure, (one.build - other.build) ** 2
    return float((np.log(different / same) + squares / different - squares / same).sum() / 2)
