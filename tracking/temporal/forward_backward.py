"""The forward-backward algorithm for a chain of yes-or-no choices, in log odds."""

import math

import numpy as np

from ...core.arrays import Floats


def posterior_log_odds(evidence: Floats, couplings: Floats) -> Floats:
    """Return the (n,) log odds of yes for each choice, given the whole chain.

    Args:
        evidence: (n,) log odds of yes from each choice's own evidence.
        couplings: (n - 1,) log odds that each choice and the next are the same.
    """
    forward, backward = _messages(evidence[:-1], couplings), _messages(evidence[:0:-1], couplings[::-1])[::-1]
    return np.asarray(forward + evidence + backward)


def passed_on(log_odds: float, coupling: float) -> float:
    """Return what the ``log_odds`` of one choice say of the next, given the log odds ``coupling`` that they agree."""
    return 2 * math.atanh(math.tanh(log_odds / 2) * math.tanh(coupling / 2))


def _messages(evidence: Floats, couplings: Floats) -> Floats:
    """Return the (n + 1,) log odds of each choice given those before it, from the first n choices."""
    messages = [0.0]
    for log_odds, coupling in zip(evidence.tolist(), couplings.tolist(), strict=True):
        messages.append(passed_on(messages[-1] + log_odds, coupling))
    return np.array(messages)
