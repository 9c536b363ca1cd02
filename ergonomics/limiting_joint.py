"""The joint whose strength limits an action, for one effort and for a day of them."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Bools, Floats
from .actions.kinds import STAYS, WHEELED
from .actions.segment import Segment
from .forces.strength import ARMS, DAY_HOURS, STRAINED, acceptable_effort, percent_strong_enough
from .lifts.equation import FREQUENCIES_PER_MIN
from .rates import action_rates
from .work import ObservedWork

UNSTATED_HOURS = 1.0
"""A task that gives no hours is taken to be a short one, as it is for the lifting index."""
PART_ROWS = [1, 2, 3, 2, 3, 4, 4, 4, 4, 2, 3]
"""For each of ``STRAINED``, its row of ``ObservedWork.marked``."""
_OTHER_SIDE = [0, 2, 1, 4, 3, 6, 5, 8, 7, 10, 9]
_SEEN_ENOUGH = 0.5
"""A joint that is seen for this share of an action is judged by those frames alone. Chosen."""
_UNDER_EFFORT = 0.5
"""A joint is under effort while it needs more than this share of the most that the action asks of it. Chosen."""


@dataclass(frozen=True, eq=False)
class JointStrengths:
    """Of one action. Arrays are by ``STRAINED``, or (2, joints) for women and men; NaN for a joint with no load."""

    frames: tuple[int, ...]
    """Where each joint is worked hardest."""
    moment_nm: Floats
    """The worker's static moment there; NaN for a grip."""
    duty_percent: Floats
    """The share of the working day that each joint is under effort."""
    once_percent: Floats
    """How many in a hundred are strong enough for one effort."""
    percent: Floats
    """The same for that duty cycle."""
    use: Floats
    """(joints,) the share that it needs of what the average woman can keep up."""
    hidden: Bools
    """(joints,) whether it came from a template there."""
    stood_in: Bools
    """(joints,) whether it is hidden while both arms work, so that the seen one on the other side stands for it."""
    limiting: int
    """The joint that the fewest women are strong enough for. It is none of those."""

    @property
    def joint(self) -> str:
        """That joint's name."""
        return STRAINED[self.limiting]


def joint_strengths(work: ObservedWork, segment: Segment, hours: float | None = None) -> JointStrengths | None:
    """Return what an action asks of each joint; None if the trunk rests throughout.

    ``hours`` stands in for those that the task does not give.
    """
    forces, frames, settings = work.forces, segment.frames, work.settings
    use, own = (each[..., frames].astype(np.float32) for each in (forces.strength_use, forces.own_strength_use))
    known = np.isfinite(use[0]) & ~(work.conditions.dismissed[frames] & ~work.conditions.dismissed[frames].all())
    if not known.any():
        return None
    hidden = work.marked[:, frames][PART_ROWS] & ~work.vouched[frames]
    known &= ~hidden | ((known & ~hidden).sum(1, keepdims=True) < _SEEN_ENOUGH * known.sum(1, keepdims=True))
    # The arms tire under their own weight too. The trunk and the legs are made to bear theirs.
    tiring = np.where(known, (use - own).clip(0), 0) * settings.duty_of_trunk_and_legs
    tiring[:, ARMS] = np.where(known, use, 0)[:, ARMS]
    effort_s = (tiring[0] > _UNDER_EFFORT * tiring[0].max(1, keepdims=True)) @ work.duration_s[frames]
    stated_hours = work.conditions.at(segment.middle).hours_per_day
    day_share = (stated_hours if stated_hours is not None else hours or UNSTATED_HOURS) / DAY_HOURS
    duty_percent = 100 * np.minimum(np.minimum(effort_s * _per_s(work, segment), 1) * day_share, 1)
    demand = np.where(known, use + tiring * (1 / acceptable_effort(duty_percent)[:, None] - 1), -np.inf)
    at, joints, absent = demand[0].argmax(1), np.arange(len(STRAINED)), np.where(known.any(1), 0, np.nan)
    once, daily = (each.max(2).clip(0) + absent for each in (np.where(known, use, 0), demand))
    hidden, both_work = hidden[joints, at], forces.bearing(frames).all()
    stood_in = hidden & ~hidden[_OTHER_SIDE] & both_work
    return JointStrengths(
        tuple((segment.start + at).tolist()),
        np.append(forces.moments_nm[joints[:-2], segment.start + at[:-2]], [np.nan] * 2) + absent,
        duty_percent + absent,
        percent_strong_enough(once, settings.strength_spread_percent),
        percent_strong_enough(daily, settings.strength_spread_percent),
        daily[0],
        hidden,
        stood_in,
        int(np.nanargmax(np.where(stood_in, -1, daily[0]))),
    )


def _per_s(work: ObservedWork, segment: Segment) -> float:
    """Return how often an action comes. One hold stands for its share of the recording, and one of the rest is rare."""
    row = work.conditions.at(segment.middle)
    rate, stated = work.once(action_rates)[row.name, segment.kind], row.moves_per_min
    if stated is not None and segment.kind in ("carry", *WHEELED):
        return stated / 60
    if segment.lifts:
        return max(lift.per_min for lift in segment.lifts) / 60
    if segment.kind in STAYS or rate.per_min:
        return rate.count / rate.watched_s
    return FREQUENCIES_PER_MIN[0] / 60
