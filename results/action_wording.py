"""Actions and work elements in words. The report, the window and the headline all take them from here."""

from collections.abc import Sequence

from ..core.language import Text, _, in_context, joined
from ..ergonomics.actions.elements import Element
from ..ergonomics.actions.kinds import HANDLING, LIFTS
from ..ergonomics.actions.rating import Action
from ..ergonomics.methods.entry import Finding, FrameMethod
from ..ergonomics.methods.registry import method_of
from .wording import MARK, duration_text, risk_label

ACTION_LABELS = {
    "walk": in_context("action", "Walk"),
    "rest": in_context("action", "Rest"),
    "transfer": in_context("action", "Get down or up"),
    "reach": in_context("action", "Reach"),
    "lift": in_context("action", "Lift"),
    "lower": in_context("action", "Lower"),
    "carry": in_context("action", "Carry"),
    "push": in_context("action", "Push"),
    "pull": in_context("action", "Pull"),
    "hold": in_context("action", "Hold a posture"),
    "hand_work": in_context("action", "Hand work"),
    "other": in_context("action", "Awkward posture"),
}
"""By ``KINDS``."""
_SCORES = {
    "niosh": _("Lifting index {value}"),
    "liberty": _("{value} of women capable"),
    "strength": _("Strength: {value} of women can keep it up"),
    "iso": _("ISO 11226, held {value}"),
}
"""For methods whose name does not say what their number is."""
_HEIGHT_STEP_CM = 5
_RHYTHM_S, _RHYTHM_REPEATS = 30.0, 3
"""With less time watched, or fewer repeats, a count is not given as a rate. Chosen."""


def action_title(action: Action) -> Text:
    """Say what is done, as in ``Lift 15 kg from 20 to 95 cm``."""
    steps = (round(100 * place.height_m / _HEIGHT_STEP_CM) for place in action.places)
    return work_title(action.kind, action.load_kg, [_HEIGHT_STEP_CM * each for each in steps])


def work_title(kind: str, load_kg: float | None, heights_cm: Sequence[int]) -> Text:
    """The same for a kind of action, with the heights of the hands where it begins and ends, if they are known."""
    label = ACTION_LABELS[kind]
    if load_kg and kind in HANDLING:
        label = _("{action} {load:g} kg", action=label, load=load_kg)
    elif load_kg:
        label = _("{action} with {load:g} kg", action=label, load=load_kg)
    if kind in LIFTS and len(heights_cm) > 1:
        rise_cm = heights_cm[-1] - heights_cm[0]
        # The ends of a level carry are a lift and a lowering, though the hands may go a little the other way.
        if rise_cm < 0 if kind == "lift" else rise_cm > 0:
            return _("{action}, hands at {height} cm", action=label, height=heights_cm[-(kind == "lower")])
        return _("{action} from {first} to {last} cm", action=label, first=heights_cm[0], last=heights_cm[-1])
    if kind in ("reach", "hand_work") and heights_cm:
        return _("{action}, hands at {height} cm", action=label, height=heights_cm[0])
    return label


def value_text(finding: Finding) -> str:
    """Return a finding's number with its unit, as it is printed everywhere."""
    if finding.value is None:
        return "–"
    space = "" if finding.unit in ("", "%") else "\xa0"
    return f"{finding.value:,.{finding.digits}f}{space}{finding.unit}"


def error_range(finding: Finding) -> list[Text]:
    """Return a sentence on the range that the measurement's error allows, if there is one."""
    return _range(_("The measurement's error allows {range}."), finding.error_span, finding.unit)


def input_range(finding: Finding) -> list[Text]:
    """The same for the inputs that are missing."""
    return _range(_("With the inputs that are not given, the score could be {range}."), finding.span, finding.unit)


def _range(sentence: Text, span: str, unit: str) -> list[Text]:
    return [sentence(range=f"{span}\xa0{unit}".rstrip())] if "–" in span else []


def score_text(key: str, finding: Finding, lowest: Finding | None = None) -> Text:
    """Return a method with its number, as in ``REBA 7`` or ``Lifting index 1.62``; or with a range from ``lowest``."""
    method, value = method_of(key), value_text(finding) + MARK * finding.marked
    if lowest and lowest.value is not None and value_text(lowest) != value_text(finding):
        value = f"{lowest.value:,.{lowest.digits}f}–{value}"
    if finding.value is None:
        # A lift beyond the equation's scope or reach has no index, and has a risk only if it is over the limit.
        name = _("Over NIOSH's limit") if key == "niosh" and finding.risk else method.name
        return joined("", (name, MARK * finding.marked))
    if key in _SCORES:
        return _SCORES[key](value=value)
    if isinstance(method, FrameMethod) and not method.listed:
        return _("{method} {value} without the load", method=method.label, value=value)
    return joined(" ", (method.label if isinstance(method, FrameMethod) else method.name, value))


def action_score(action: Action) -> Text | None:
    """Return the ``score_text`` of the method that decides an action; None if none does."""
    return score_text(action.method, action.by_method[action.method]) if action.method else None


def risk_text(risk: int, could_be: int | None, *, in_sentence: bool = False) -> Text:
    """Name a risk, and a higher one that the error allows, as in ``Medium, could be high``."""
    label = risk_label(risk, in_sentence=in_sentence)
    if could_be is None or could_be <= risk:
        return label
    return _("{risk}, could be {higher}", risk=label, higher=risk_label(could_be, in_sentence=True))


def how_often(element: Element) -> Text:
    """Return an element's count, with its rate if enough was watched to show one."""
    if not element.per_min:
        return _("once")
    count = len(element.actions)
    if (watched_s := 60 * count / element.per_min) < _RHYTHM_S or count < _RHYTHM_REPEATS:
        return _("{count} times in {time}", count=count, time=duration_text(watched_s))
    return _("{count} times, {rate:.2g} a minute", count=count, rate=element.per_min)


def standing_label(action: Action) -> Text | None:
    """Say in a word or two that an action sets no verdict, or that it waits to be confirmed."""
    if action.dismissed and action.method:
        return _("dismissed")
    return _("for review") if action.guessed else _("proposed") if action.proposed else None


def standing_text(element: Element) -> Text | None:
    """Say why an element sets no verdict, or that it waits to be confirmed."""
    if element.typical.dismissed and element.typical.method:
        return _("dismissed")
    if element.typical.guessed:
        return _("for review: its deciding joints were not seen")
    if element.proposed == len(element.actions):
        return _("proposed: the load was not clearly seen")
    if element.proposed:
        return _("proposed in {count} of its {all} repeats", count=element.proposed, all=len(element.actions))
    return None
