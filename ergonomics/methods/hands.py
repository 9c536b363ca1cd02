"""What the methods for the hands share: each rates every hand in every task, and the worst is its finding."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ...core.language import _, joined
from ..hand_work import HandWork, seen_hand_work, typed_hand_work
from ..settings import ScoreSettings
from .entry import Finding, TaskMethod

_SIDES = {"left": _("left hand"), "right": _("right hand")}


@dataclass(frozen=True)
class HandRating:
    """With no ``risk``, the ``meaning`` says why the method does not apply."""

    meaning: str
    risk: int | None = None
    value: float | None = None


def hand_method(
    key: str, name: str, digits: int, rate: Callable[[HandWork, ScoreSettings], HandRating], *, in_plan: bool = True
) -> TaskMethod:
    """Return the registry's entry. ``rate`` is given only hands of which all is known."""

    def finding(hands: Sequence[HandWork], settings: ScoreSettings) -> Finding:
        rated = [(rate(hand, settings), hand) for hand in hands if not hand.unsaid]
        needs = tuple(dict.fromkeys(column for hand in hands for column in hand.unsaid)) if hands else ("effort",)
        listed = [{**vars(hand), **vars(rating), "conditions": hand.conditions.name} for rating, hand in rated]
        nothing = Finding(risk=None, assessed=False, meaning="", needs=needs, summary={key: listed}, ranked={key: None})
        worst = max(rated, key=lambda each: (each[0].risk is not None, each[0].risk, each[0].value or 0), default=None)
        if worst is None or worst[0].risk is None:
            return replace(nothing, meaning=worst[0].meaning if worst else "")
        rating, hand = worst
        pace = _(
            "{per_min:.0f} exertions a minute, {duty:.0f}% of the time", per_min=hand.per_min, duty=hand.duty_percent
        )
        source = _("{pace}, as the {side} moved", pace=pace, side=_SIDES[hand.side]) if hand.side else pace
        return replace(
            nothing,
            risk=rating.risk,
            assessed=True,
            meaning=joined(". ", (rating.meaning, source)),
            value=rating.value,
            digits=digits,
            ranked={key: rating.value and round(rating.value, digits)},
        )

    return TaskMethod(
        key=key,
        name=name,
        rate=lambda work: finding(seen_hand_work(work), work.settings),
        typed=lambda row, settings: finding(typed_hand_work(row), settings),
        hazard="repetition",
        in_plan=in_plan,
    )
