"""ACGIH's limit for hand activity (2018), with the level from Radwin and others (2015) or Akkas and others (2015)."""

import math

from ...core.language import _
from ...core.units import require_percent
from ..hand_work import HandWork
from ..settings import ScoreSettings
from .entry import require_within
from .hands import HandRating, hand_method

LEAST_HOURS = 4
TOO_SHORT = _("This method is for a task of 4 hours a day or more")


def hand_activity_level(*, per_min: float, duty_percent: float) -> float:
    """Return the level, from 0 to 10, of so many exertions that take up so much of the time."""
    require_within(per_min=(per_min, 0, 300), duty_percent=(duty_percent, 0, 100))
    require_percent("duty_percent", duty_percent)
    pace = (per_min / 60) ** 1.31
    return float(min(6.56 * math.log(duty_percent or 1) * pace / (1 + 3.18 * pace), 10))


def hand_activity_by_speed(*, speed_mm_per_s: float, duty_percent: float) -> float:
    """Return the same from the hand's root mean square speed. It was fitted to speeds in videos, not in space."""
    require_within(speed_mm_per_s=(speed_mm_per_s, 10, 10_000), duty_percent=(duty_percent, 0, 100))
    require_percent("duty_percent", duty_percent)
    return 10 / (1 + math.exp(15.87 - 0.02 * duty_percent - 2.25 * math.log(speed_mm_per_s)))


def hand_force_limits(level: float) -> tuple[float, float]:
    """Return the peak effort, in tenths of strength, at the action limit and at the threshold limit."""
    require_within(level=(level, 0, 10))
    return max(3.6 - 0.56 * level, 0), max(5.6 - 0.56 * level, 0)


def level_of(hand: HandWork) -> float:
    """Return the level of a hand whose pace and duty are known."""
    return hand_activity_level(per_min=hand.per_min or 0, duty_percent=max(hand.duty_percent or 0, 1))


def _rate(hand: HandWork, settings: ScoreSettings) -> HandRating:
    if (hand.conditions.hours_per_day or 0) < LEAST_HOURS:
        return HandRating(TOO_SHORT)
    return activity_rating(level_of(hand), hand.conditions.effort or 0)


def activity_rating(level: float, effort: float) -> HandRating:
    """Return what an effort means at a level of activity."""
    action, threshold = hand_force_limits(level)
    risk = 3 if effort > threshold else 2 if effort > action else 0
    meaning = {
        0: _("An effort of {effort:g} is within the action limit of {action:.1f}"),
        2: _("An effort of {effort:g} is over the action limit of {action:.1f}: watch it, and improve the task"),
        3: _("An effort of {effort:g} is over the threshold limit of {threshold:.1f}: redesign the task"),
    }[risk]
    return HandRating(meaning(effort=round(effort, 1), action=action, threshold=threshold), risk, level)


HAND_ACTIVITY = hand_method("hand_activity", _("ACGIH hand activity"), 1, _rate)
