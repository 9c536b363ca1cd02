"""The Viterbi path of a hidden semi-Markov model, whose states each last some least time."""

from collections.abc import Sequence

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.jit import kernel


def decode(evidence: Sequence[Floats], least_steps: Sequence[int], switch_cost: float) -> Ints:
    """Return the (steps,) states that have the most evidence in all.

    Args:
        evidence: For each state, its (steps,) log likelihood.
        least_steps: For each state, the length of its shortest spell. The first state is exempt where nothing fits.
        switch_cost: What each change of state takes from the total.
    """
    totals = np.zeros((len(evidence[0]) + 1, len(evidence)))
    np.cumsum(np.column_stack(evidence), axis=0, out=totals[1:])
    states = np.zeros(len(totals) - 1, np.int8)
    _decode(totals, np.maximum(np.array(least_steps, np.int64), 1), float(switch_cost), states)
    return states


@kernel
def _decode(totals: Floats, least: Ints, switch_cost: float, states: Ints) -> None:
    steps, count = len(states), len(least)
    score, began = np.full(count, -1e30), np.zeros(count, np.int64)
    # The best path over the first so many steps: its total, its last state, and where that state began.
    best, last, since = np.full(steps + 1, -1e30), np.zeros(steps + 1, np.int64), np.zeros(steps + 1, np.int64)
    best[0] = 0.0
    for stop in range(1, steps + 1):
        for state in range(count):
            score[state] += totals[stop, state] - totals[stop - 1, state]
            start = stop - least[state]
            if start >= 0:
                fresh = best[start] - switch_cost + totals[stop, state] - totals[start, state]
                if fresh > score[state]:
                    score[state], began[state] = fresh, start
            if score[state] > best[stop]:
                best[stop], last[stop], since[stop] = score[state], state, began[state]
    stop = steps
    while stop > 0:
        states[since[stop] : stop] = last[stop]
        stop = since[stop]


def runs(states: Ints) -> list[tuple[int, int, int]]:
    """Return the state, the first step and one past the last of each spell."""
    starts = np.flatnonzero(np.diff(states, prepend=-1)).tolist()
    return [(int(states[start]), start, stop) for start, stop in zip(starts, [*starts[1:], len(states)], strict=True)]
