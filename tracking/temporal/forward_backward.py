"""A chain of binary choices, each with odds of its own and a bond to the next. All are log odds."""

import math

import numpy as np

from ...core.arrays import Floats


def _passed(own: Floats, bonds: Floats) -> Floats:
    """What the earlier links say of each, from (n,) links and their (n,) bonds to the next: (n + 1,)."""
    said = [0.0]
    for odds, bond in zip(own.tolist(), bonds.tolist(), strict=True):
        said.append(2 * math.atanh(math.tanh((said[-1] + odds) / 2) * math.tanh(bond / 2)))
    return np.array(said)


def believed(own: Floats, bonds: Floats) -> Floats:
    """Return each of (n,) links' odds by the whole chain, which has (n - 1,) bonds."""
    return np.asarray(_passed(own[:-1], bonds) + own + _passed(own[:0:-1], bonds[::-1])[::-1])
