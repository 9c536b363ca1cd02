"""What the methods for the hands share: each rates every hand in every task, and the worst is its finding."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ...core.language import _, joined
from ..actions.kinds import BETWEEN_WORK
from ..actions.segment import Segment
from ..hand_work import HandWork, hand_task, seen_hand_work, typed_hand_work
from ..settings import ScoreSettings
from ..work import ObservedWork
from .entry import Finding, TaskMethod

_UNCONFIRMED = _("Provisional until you confirm that each stroke of the arm is one exertion of the hand")
_SIDES = {"left": _("left hand"), "right": _("right hand")}


@dataclass(frozen=True)
class HandRating:
    """With no ``risk``, the ``meaning`` says why the method does not apply."""

    meaning: str
    risk: int | None = None
    value: float | None = None


def _decides(work: ObservedWork, segment: Segment) -> bool:
    """Where an effort is given, they decide a task's hand work; or if it has none, its other work with the hands."""
    row = work.conditions.at(segment.middle)
    if row.effort is None or segment.kind in BETWEEN_WORK:
        return False
    return segment.is_like("hand_work") or hand_task(row) not in work.once(_with_hand_work)


def _with_hand_work(work: ObservedWork) -> set[Hashable]:
    return {hand_task(work.conditions.at(each.middle)) for each in work.segments if each.is_like("hand_work")}


def hand_method(key: str, name: str, digits: int, rate: Callable[[HandWork, ScoreSettings], HandRating]) -> TaskMethod:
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
        unconfirmed = hand.conditions.exertions_per_min is None and not hand.conditions.strokes
        source = _("{pace}, as the {side} moved", pace=pace, side=_SIDES[hand.side]) if hand.side else pace
        return replace(
            nothing,
            risk=rating.risk,
            assessed=True,
            meaning=joined(". ", (rating.meaning, source, *[_UNCONFIRMED] * unconfirmed)),
            needs=needs + ("strokes",) * unconfirmed,
            provisional=unconfirmed,
            severity=min((rating.value or 0) / 10, 2),
            part=f"{hand.side or 'right'}_arm",
            value=rating.value,
            digits=digits,
            ranked={key: rating.value and round(rating.value, digits)},
        )

    def record(work: ObservedWork) -> Mapping[str, Any]:
        return finding(work.once(seen_hand_work), work.settings).summary

    def of_actions(work: ObservedWork, segments: Sequence[Segment]) -> Finding:
        tasks = {hand_task(work.conditions.at(each.middle)) for each in segments}
        hands = [hand for hand in work.once(seen_hand_work) if hand_task(hand.conditions) in tasks]
        return replace(finding(hands, work.settings), summary=work.once(record))

    return TaskMethod(
        key=key,
        name=name,
        decides=_decides,
        whole=False,
        rate=of_actions,
        typed=lambda row, settings: finding(typed_hand_work(row), settings),
        hazard="repetition",
    )
