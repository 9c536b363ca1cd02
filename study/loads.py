"""The parts of a unit task whose risk depends on the rest of the day: its lifts, and the work of its hands."""

from collections.abc import Sequence

from ..ergonomics.actions.elements import Element
from ..ergonomics.actions.kinds import LIFTS
from ..ergonomics.actions.rating import Action
from ..ergonomics.assessment import Assessment
from ..ergonomics.hand_day import HandLoad, hand_load
from ..ergonomics.hand_work import HandWork, hand_task, seen_hand_work, typed_hand_work
from ..ergonomics.lifts.day import Lifting, lift_kind
from ..ergonomics.lifts.rating import typed_limit
from ..ergonomics.methods.hand_activity import HAND_ACTIVITY
from ..ergonomics.methods.niosh import NIOSH
from ..ergonomics.methods.strain import STRAIN
from ..ergonomics.settings import DEFAULT_SETTINGS
from ..ergonomics.task.rows import TaskRow

OF_THE_DAY = (NIOSH.key, STRAIN.key, HAND_ACTIVITY.key)
"""The methods whose result depends on the hours, so that a day's tasks are assessed together."""
_TAPED = ("load_kg", "lifts_per_min", "origin_h_cm", "origin_v_cm", "destination_v_cm")


def within_scope(reasons: Sequence[str]) -> bool:
    """Return whether NIOSH's equation is for a lift, as long as the day is not too long."""
    return not set(reasons) - {"over_8_hours"}


def typed_lifting(row: TaskRow, method: str) -> Lifting | None:
    """Return None unless all is given of a lift, and the equation is to decide it."""
    if method not in ("", NIOSH.key) or any(getattr(row, column) is None for column in _TAPED):
        return None
    limit, outside = typed_limit(row, DEFAULT_SETTINGS)
    kind = lift_kind(limit, row.origin_v_cm or 0, row.lifts_per_min or 0)
    return Lifting([kind], row.lifting_hours, row.recovery_hours, within_scope(outside))


def recorded_lifting(work: Assessment, elements: Sequence[Element]) -> Lifting | None:
    """Return a kind of lift for each element that counts, whose load is known and whose ends were seen."""
    lifting = [(each, lift) for each in elements if each.kind in LIFTS and (lift := each.typical.lift)]
    count = sum(len(each.actions) for each, _lift in lifting)
    rated = [
        (each, lift)
        for each, lift in lifting
        if each.counts and _is_for(each.typical, NIOSH.key) and lift.as_if.load is not None
        and not NIOSH.rate(work, [each.typical.segment]).guessed
    ]  # fmt: skip
    if not rated:
        return None
    kinds = [
        lift_kind(lift.as_if, 100 * lift.origin.v_m, lift.per_min, len(each.actions) / count) for each, lift in rated
    ]
    row, in_scope = rated[0][1].conditions, any(within_scope(lift.out_of_scope) for _each, lift in rated)
    return Lifting(kinds, row.lifting_hours, row.recovery_hours, in_scope, all(lift.paced for _each, lift in rated))


def _is_for(action: Action, key: str) -> bool:
    """The assessor's choice of another method holds only if that could be applied."""
    return action.segment.method in (None, key) or action.segment.method not in action.by_method


def typed_hands(row: TaskRow, method: str) -> list[HandLoad]:
    """Return the harder worked hand's load, if all is given of it."""
    keys = {key for key in OF_THE_DAY if method in ("", key)}
    return [_load(hand, keys) for hand in typed_hand_work(row) if _is_known(hand)]


def recorded_hands(work: Assessment, elements: Sequence[Element]) -> list[HandLoad]:
    """Return each hand's load in the elements that count and that the hands' methods are for."""
    keys: dict[object, set[str]] = {}
    for action in (each.typical for each in elements if each.counts):
        if action.segment.method in OF_THE_DAY[1:] or STRAIN.decides(work, action.segment):
            task = hand_task(work.conditions.at(action.segment.middle))
            keys.setdefault(task, set()).update(key for key in OF_THE_DAY if _is_for(action, key))
    hands = [hand for hand in work.once(seen_hand_work) if _is_known(hand)]
    return [_load(hand, keys[task]) for hand in hands if (task := hand_task(hand.conditions)) in keys]


def _is_known(hand: HandWork) -> bool:
    return not set(hand.unsaid) - {"hours_per_day"}


def _load(hand: HandWork, keys: set[str]) -> HandLoad:
    load = hand_load(hand)
    return load._replace(
        strain=load.strain if STRAIN.key in keys else None, level=load.level if HAND_ACTIVITY.key in keys else None
    )
