"""What supports the body, and the transfers from one support to another."""

from dataclasses import replace
from enum import IntEnum
from itertools import pairwise

import numpy as np

from ...core.arrays import Floats, Ints
from ..timing import stretches
from .decoding import runs
from .kinds import STATIC_S
from .parameters import TRANSFERS
from .signals import Piece, Signals, evidence


class Base(IntEnum):
    """What supports the body."""

    FEET = 0
    SEAT = 1
    LOW = 2
    """Squatting, kneeling or on all fours, for longer than a reach takes."""
    LYING = 3


def bases_of(signals: Signals) -> Ints:
    """Return the (steps,) ``Base``."""
    s, p = signals, TRANSFERS
    low = np.maximum(evidence(s.sunk / p.low_share, 0.2), 2 * s.kneeling - 1)
    # A brief squat is done on the feet, so being low is only weak evidence against them.
    feet = np.where(
        low > 0,
        -0.3 - 0.7 * s.seated,
        np.minimum(-low, 1 - 2 * s.seated) + (s.sunk < 2 * p.settled_share) * (1 - s.seated),
    )
    lying = _stays_lying(s)
    states = [feet, 2 * (s.seated - lying) - 1, np.minimum(low, 1 - 1.5 * s.seated), 2 * lying - 1]
    bases = s.decode(states, [0, p.seat_s, STATIC_S, p.seat_s], p.switch_s)
    for base, start, stop in runs(bases):
        if (
            base == Base.LOW
            and (low[start:stop] > 0).sum() < s.steps_in(STATIC_S)
            and Base.LYING not in bases[max(start - 1, 0) : stop + 1]
        ):
            bases[start:stop] = Base.FEET
    spells = runs(bases)
    for (before, *_), (base, start, stop), (after, *_) in zip(spells, spells[1:], spells[2:], strict=False):
        if base in (Base.SEAT, Base.LYING) and before == after and stop - start < s.steps_in(p.visit_s):
            bases[start:stop] = before
    return bases


def _stays_lying(signals: Signals) -> Floats:
    """Whoever lies has not sat up until the trunk rises, wherever their feet seem to be. Those are often guessed."""
    lying = signals.lying.copy()
    for start, stop in stretches((signals.seated > 0.5) & (np.abs(signals.trunk_deg) > TRANSFERS.risen_deg)):
        if lying[start:stop].mean() > 0.5:
            lying[start:stop] = signals.seated[start:stop]
    return lying


def transfers_of(signals: Signals, bases: Ints) -> list[Piece]:
    """Return an action for each change of base. It lasts from leaving one posture to settling in the next."""
    spells, found = runs(bases), list[Piece]()
    for (before, first, change), (after, _change, stop) in pairwise(spells):
        start = _settled(signals, Base(before), np.arange(change - 1, first - 1, -1))
        start, end = max(start, 0), _settled(signals, Base(after), np.arange(change, stop)) + 1
        passing = before == Base.SEAT and change - first < signals.steps_in(TRANSFERS.visit_s)
        if found and (passing or start < found[-1].stop):
            # Standing up in order to get down again is two transfers. Sitting on the way to lying is one.
            previous = found.pop()
            start = (previous.stop + start) // 2 if before == Base.FEET else previous.start
            found += [Piece("transfer", previous.start, start)] * (start > previous.start)
        found.append(Piece("transfer", start, end))
    return [replace(each, kind="other") if _reaches_the_floor(signals, bases, each) else each for each in found]


def _reaches_the_floor(signals: Signals, bases: Ints, transfer: Piece) -> bool:
    """Lying down on the floor, or getting up from it, is done on all fours. That is awkward, as crawling is."""
    margin = signals.steps_in(TRANSFERS.longest_s)
    near = slice(max(transfer.start - margin, 0), transfer.stop + margin)
    lies = bases[near] == Base.LYING
    if not (bases[transfer.steps] == Base.LYING).any():  # A brief time on the floor can get no base of its own.
        near, lies = transfer.steps, signals.lying[transfer.steps] > 0.5
        if lies.sum() < signals.steps_in(TRANSFERS.seat_s):
            return False
    return bool(np.quantile(signals.hips_m[near][lies], 0.3) < TRANSFERS.floor_m)


def _settled(signals: Signals, base: Base, steps: Ints) -> int:
    """Return the step at which the body has a base's posture, of steps that lead away from the change of base."""
    s, p = signals, TRANSFERS
    steps = steps[: s.steps_in(p.longest_s)]
    sunk, trunk_deg = s.sunk[steps], np.abs(s.trunk_deg[steps]) if base == Base.LYING else s.trunk_deg[steps]
    if base == Base.FEET:
        apart = np.maximum((sunk - np.quantile(sunk, 0.3).clip(0)) / p.settled_share, trunk_deg / p.upright_deg)
    else:
        later = slice(len(steps) // 3, None)
        usual_deg = np.quantile(trunk_deg[later], 0.3 if base == Base.SEAT else 0.5)
        apart = np.maximum(
            abs(sunk - np.median(sunk[later])) / p.settled_share, abs(trunk_deg - usual_deg) / p.settled_deg
        )
    # The next action may begin before the body is quite there.
    nearest = np.minimum.accumulate(apart)
    apart = apart[: np.argmax(np.append((nearest < p.leaving) & (apart > nearest + p.leaving), True))]
    arrives = int(np.argmax(apart <= max(1, apart.min())))
    return int(steps[min(arrives + s.steps_in(p.easing_s), len(steps) - 1)])
