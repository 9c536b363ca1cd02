"""The Revised Strain Index of one hand (Garg, Moore and Kapellusch, 2017)."""

import math
from dataclasses import replace

from ...core.errors import InputError
from ...core.language import _
from ..hand_work import HandWork
from ..settings import ScoreSettings
from ..task.conditions import WRIST_DEG
from ..task.rows import TaskRow
from .entry import require_within
from .hands import HandRating, hand_method


def strain_index(
    *, effort: float, per_min: float, seconds: float, hours: float, flexion_deg: float = 0, extension_deg: float = 0
) -> float:
    """``effort`` is in tenths of the hand's strength, as on Borg's CR-10 scale. ``seconds`` are of one exertion."""
    require_within(effort=(effort, 0, 10), per_min=(per_min, 0, 300), hours=(hours, 0, 24))
    require_within(
        seconds=(seconds, 0, math.inf), flexion_deg=(flexion_deg, 0, 90), extension_deg=(extension_deg, 0, 90)
    )
    if per_min * seconds > 60 + 1e-6:
        raise InputError(
            _("{per_min:g} exertions of {seconds:g} s do not fit in a minute.", per_min=per_min, seconds=seconds)
        )
    share = effort / 10
    cubic = (30.0, -15.6, 13.0, 0.4) if share <= 0.4 else (36.0, -33.3, 24.77, -1.86)
    intensity = sum(factor * share ** (3 - power) for power, factor in enumerate(cubic))
    rate = 0.1 + 0.25 * per_min if per_min <= 90 else 0.00334 * per_min**1.96
    length = 0.45 + 0.31 * seconds if seconds <= 60 else 19.17 * math.log(seconds) - 59.44
    posture = max(1.2 * math.exp(0.009 * flexion_deg) - 0.2, 1 + 0.00028 * max(extension_deg - 30, 0) ** 2)
    return float(intensity * rate * length * posture * hours_multiplier(hours))


def hours_multiplier(hours: float) -> float:
    """Return the factor for a task's hours a day. It is 1 at 8 hours."""
    return 0.2 if hours <= 0.05 else 0.042 * hours + 0.09 * math.log(hours) + 0.477


def strain_per_day(hand: HandWork) -> float | None:
    """Return a hand's index without the factor for its hours; None if it makes no exertion."""
    row = hand.conditions
    if not (row.effort and hand.per_min and hand.duty_percent):
        return None
    index = strain_index(
        effort=row.effort,
        per_min=hand.per_min,
        seconds=0.6 * hand.duty_percent / hand.per_min,
        hours=8,
        flexion_deg=(row.wrist_flexion_deg or 0) if _has_angle(row) else _flexion_in_words_deg(row),
        extension_deg=row.wrist_extension_deg or 0,
    )
    return index / hours_multiplier(8)


def strain_rating(index: float, limit: float) -> HandRating:
    """Return what an index means."""
    if index > limit:
        return HandRating(_("Hazardous to hand and wrist: lower the force or the pace"), 3, index)
    return HandRating(_("Safe"), 0, index)


def _has_angle(row: TaskRow) -> bool:
    return row.wrist_flexion_deg is not None or row.wrist_extension_deg is not None


def _flexion_in_words_deg(row: TaskRow) -> float:
    return max(WRIST_DEG.get(word, 0) for word in row.wrist or ("",))


def _rate(hand: HandWork, settings: ScoreSettings) -> HandRating:
    row = hand.conditions
    if (strain := strain_per_day(hand)) is None:
        return HandRating(_("The hands make no exertion"))
    rating = strain_rating(strain * hours_multiplier(row.hours_per_day or 0), settings.strain_index_limit)
    assumed = not (rating.risk or _has_angle(row) or row.wrist)
    return replace(rating, meaning=_("Safe with a straight wrist")) if assumed else rating


STRAIN = hand_method("strain_index", _("Revised Strain Index"), 1, _rate)
