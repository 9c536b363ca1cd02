"""The posture that someone takes with their feet and their hands in given places."""

import numpy as np

from ...core.arrays import Floats
from ...core.solids import NO_SOLIDS
from . import posture as p
from .posture import Demands, Human
from .reading import feet_in_stance, wrapped
from .solver import FIXED, Solved, solve
from .weights import WEIGHTS, Weights

EASE = np.full(p.SIZE, FIXED)
"""The stiffness with which each part is drawn to ``UPRIGHT``, for the discomfort that the effort leaves out. Chosen."""
EASE[[p.KNEE, p.TILT, p.BEND, p.HIPS_AHEAD]] = 0.02
EASE[[p.HIPS_LEFT, p.PELVIS_TURN, p.ROLL, p.TWIST, p.SIDE_BEND]] = 4.0, 1.2, 2.5, 1.0, 1.5
EASE[[p.HEEL, p.SPLAY]], EASE[p.ARMS] = (1.5, 0.6), 0.5
_STARTS = np.tile(p.UPRIGHT, (3, 1))
_STARTS[1:, [p.HIPS_AHEAD, p.KNEE, p.TILT, p.BEND, p.SPLAY]] = (-0.12, 0.5, 1.0, 0.6, 0), (-0.2, 2.0, 0.6, 0.3, 0.3)
"""Upright, in a stoop and in a squat."""
_LOW = 0.55
"""Hands below this share of the shoulders' height may call for a stoop or a squat."""
_STOOPS, _SQUATS = np.radians((45, 100))


def manner_of(knees: Floats | float) -> Floats:
    """Return a demand's ``squats`` for someone who bent their knees so far. Between a stoop and a squat it is free."""
    return np.asarray(1.0 * (knees > _SQUATS) - (knees < _STOOPS))


def least_effort(
    human: Human,
    demands: Demands,
    preferred: Floats,
    stiffness: Floats = EASE,
    solids: Floats = NO_SOLIDS,
    *,
    starts: Floats | None = None,
    weights: Weights = WEIGHTS,
) -> Solved:
    """Return the best posture for each of (n,) demands, searching from upright, and for low work from both bends.

    ``preferred`` and ``stiffness`` are (n, 26), and so are the ``starts``, if the search is not to begin at the first.
    """
    heights_m = np.where(demands["firm"] > 0, demands["hands_m"][..., 1], np.inf).min(1)
    low, resting = heights_m < _LOW * 1.4 * human.size, (demands["seat"][:, 3] > 0) | demands["kneels"].any(1)
    which, start = np.nonzero(np.column_stack([np.ones_like(low), low & ~resting, low & ~resting]))
    preferred, stiffness = (np.broadcast_to(each, (len(demands), p.SIZE))[which] for each in (preferred, stiffness))
    starts = preferred.copy() if starts is None else starts[which]
    starts[start > 0, p.TRUNK] = _STARTS[start[start > 0], p.TRUNK]
    found = solve(human, demands[which], preferred, stiffness, solids, starts=starts, weights=weights)
    order = np.lexsort((found.costs, which))
    return found[order[np.unique(which[order], return_index=True)[1]]]


def predicted(
    human: Human,
    feet: Floats,
    hands_m: Floats,
    load_kg: Floats | float,
    squats: Floats | float,
    weights: Weights = WEIGHTS,
) -> Solved:
    """Return the postures for (n, 2, 5) feet in the world, (n, 2, 3) hands, and a load that both hands share."""
    postures, demands = np.tile(p.UPRIGHT, (len(feet), 1)), np.zeros(len(feet), p.DEMAND)
    postures[:, [p.SPOT_X, p.SPOT_Z]] = feet[..., 0:3:2].mean(1)
    postures[:, p.HEADING] = feet[:, 0, p.YAW] + wrapped(feet[:, 1, p.YAW] - feet[:, 0, p.YAW]) / 2
    demands["feet"], demands["hands_m"], demands["squats"] = feet_in_stance(postures, feet), hands_m, squats
    demands["guided"] = demands["firm"] = demands["effort"] = demands["balanced"] = 1
    demands["load_kg"] = np.divide(load_kg, 2)[..., None]
    return least_effort(human, demands, postures, weights=weights)
