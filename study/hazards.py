"""A unit task's hazards of force, repetition and posture in words, each with its figures."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ..core.language import _, joined
from ..ergonomics.actions.elements import Element
from ..ergonomics.actions.kinds import LIFTS
from ..ergonomics.lifts.equation import WeightLimit
from ..ergonomics.lifts.rating import OVER_LIMIT, typed_limit
from ..ergonomics.methods.burden import SAMPLE_S
from ..ergonomics.methods.entry import Finding, TaskMethod
from ..ergonomics.methods.niosh import NIOSH
from ..ergonomics.methods.registry import method_of
from ..ergonomics.settings import DEFAULT_SETTINGS
from ..ergonomics.task.rows import HAND_FORCES, LIFT_GEOMETRY, TaskRow
from ..results.action_wording import ACTION_LABELS, action_score, action_title, score_text, work_title
from ..results.causes import Cause, causes_of, causes_of_taped_lift
from ..results.result import Result
from ..results.wording import ANGLE_LABELS, COLUMN_LABELS, POSTURE_LABELS

KINDS = ("repetition", "posture", "force")
_ELEMENTS_NAMED, _CAUSES_OF_EACH = 3, 3
"""For one kind of hazard; and of one element."""
_TIMES_A_DAY = _("{count:,.0f} times a day")
_CAUSED = _("{work}: {causes} ({score})")
_AWKWARD_DEG: dict[str, float] = {
    "trunk_flexion_deg": 20, "trunk_side_bend_deg": 20, "trunk_twist_deg": 20, "neck_flexion_deg": 20,
    "upper_arm_deg": 45, "knee_flexion_deg": 60,
}  # fmt: skip
"""The same as for a recording's key posture."""
_STATED = {
    "force": ("initial_force_kg", "sustained_force_kg", "effort", *HAND_FORCES),
    "repetition": ("exertions_per_min", "duty_percent", "moves_per_min"),
    "posture": ("wrist_flexion_deg", "wrist_extension_deg"),
}
"""The task's columns that are figures of each hazard."""


class Hazard(NamedTuple):
    """One line about one of ``KINDS``."""

    kind: str
    text: str
    remedy: str = ""


def lifts_a_minute(result: Result, row: TaskRow) -> float | None:
    """Return the stated rate; or else the rate that was seen, if enough was watched to stand for a day."""
    rates = [
        lift.per_min for lift in result.assessment.lifts if _stands_for_a_day(result) or lift.conditions.lifts_per_min
    ]
    return sum(rates) / len(rates) if rates else row.lifts_per_min


def _stands_for_a_day(result: Result) -> bool:
    return bool(result.findings.risk_s.sum() >= SAMPLE_S - 1e-3)


def daily_amount(result: Result, element: Element, hours: float | None) -> str:
    """Say how often or how long an element is done in a day. After a short recording, only a stated rate tells."""
    lift, watched = element.typical.lift, _stands_for_a_day(result)
    if hours and lift and element.kind in LIFTS and (watched or lift.conditions.lifts_per_min):
        return _TIMES_A_DAY(count=60 * hours * lift.per_min * len(element.actions) / len(result.assessment.lifts))
    if hours and watched and element.per_min and element.kind == "reach":
        return _TIMES_A_DAY(count=60 * hours * element.per_min)
    return _("{hours:.1f} h a day", hours=hours * element.share) if hours and watched else ""


def element_hazards(result: Result, hours: float | None) -> list[Hazard]:
    """Return the causes of elements of medium risk or more, the worst first; and the awkward postures of the rest."""
    found: list[Hazard] = []
    for element in (each for each in result.findings.elements if each.counts):
        action = element.typical
        work = joined(", ", filter(None, (action_title(action), daily_amount(result, element, hours))))
        causes = [
            each
            for each in causes_of(result.assessment, action)
            if action.risk >= OVER_LIMIT or each.hazard == "posture"
        ]
        found += _by_kind(causes, work, action_score(action) or "")
    kinds = [each.kind for each in found]
    return [each for at, each in enumerate(found) if kinds[:at].count(each.kind) < _ELEMENTS_NAMED]


def _by_kind(causes: Iterable[Cause], work: str, score: str) -> list[Hazard]:
    alike: dict[str, list[Cause]] = {}
    for cause in causes:
        alike.setdefault(cause.hazard, []).append(cause)
    return [
        Hazard(
            kind,
            _CAUSED(work=work, causes=joined("; ", (one.cause for one in each[:_CAUSES_OF_EACH])), score=score),
            each[0].remedy,
        )
        for kind, each in alike.items()
    ]


def taped_lift_hazards(row: TaskRow, findings: Mapping[str, Finding]) -> list[Hazard]:
    """Return the causes of a typed lift that is over its limit."""
    if (findings[NIOSH.key].risk or 0) < OVER_LIMIT:
        return []
    heights_cm = [round(each or 0) for each in (row.origin_v_cm, row.destination_v_cm)]
    title = work_title("lift" if heights_cm[0] <= heights_cm[1] else "lower", row.load_kg, heights_cm)
    work = joined(", ", (title, _TIMES_A_DAY(count=60 * (row.hours_per_day or 0) * (row.lifts_per_min or 0))))
    causes = causes_of_taped_lift(typed_limit(row, DEFAULT_SETTINGS)[0], [each / 100 for each in heights_cm])
    return _by_kind(causes, work, score_text(NIOSH.key, findings[NIOSH.key]))


def awkward_angles(angles: Mapping[str, float], posture: str) -> list[str]:
    """Return the names of the typed angles that are awkward."""
    least_deg = _AWKWARD_DEG | ({"knee_flexion_deg": math.inf} if posture == "sit" else {})
    return [name for name, value in angles.items() if abs(value) > least_deg.get(name, math.inf)]


def typed_postures(angles: Mapping[str, float], posture: str) -> list[Hazard]:
    """Return a line for the typed angles that are awkward."""
    over = _("{angle} over {least:g}°")
    said = [over(angle=ANGLE_LABELS[name], least=_AWKWARD_DEG[name]) for name in awkward_angles(angles, posture)]
    said += [POSTURE_LABELS["kneel"]] * (posture == "kneel")
    return [Hazard("posture", joined("; ", said))] * bool(said)


def taped_lift(row: TaskRow) -> list[Hazard]:
    """Return the measures of a typed lift, from which its index can be checked."""
    if row.origin_h_cm is None or row.origin_v_cm is None or row.destination_v_cm is None:
        return []
    origin = row.origin_h_cm, row.origin_v_cm, row.origin_a_deg or 0
    destination = row.destination_h_cm or row.origin_h_cm, row.destination_v_cm, row.destination_a_deg or 0
    return [_lift_line(origin, destination, typed_limit(row, DEFAULT_SETTINGS)[0], _("taped"))]


def hardest_lift(result: Result) -> list[Hazard]:
    """The same for the hardest of a recording's typical lifts."""
    lifts = [lift for each in result.findings.elements if each.counts and (lift := each.typical.lift)]
    if not (lift := max(lifts, key=lambda each: each.comparable_index, default=None)):
        return []
    taped = [getattr(lift.conditions, name) is not None for name in LIFT_GEOMETRY]
    source = _("taped") if all(taped) else _("partly taped") if any(taped) else _("by the camera")
    origin, destination = ((100 * end.h_m, 100 * end.v_m, end.a_deg) for end in (lift.origin, lift.destination))
    return [_lift_line(origin, destination, lift.as_if, source)]


def _lift_line(origin: Sequence[float], destination: Sequence[float], limit: WeightLimit, source: str) -> Hazard:
    first, last = ("H {:.0f} cm, V {:.0f} cm, A {:.0f}°".format(*end) for end in (origin, destination))
    factors = ", ".join(f"{name.upper()} {getattr(limit, name):.2f}" for name in ("hm", "vm", "dm", "am", "fm", "cm"))
    said = _("From {first} to {last} ({source}). {factors}", first=first, last=last, source=source, factors=factors)
    return Hazard("force", said)


def method_hazards(findings: Mapping[str, Finding], *, of_postures: bool) -> list[Hazard]:
    """Return a line for each method that finds medium risk or more, and that names a hazard or is one for postures."""
    over = [(method_of(key), each) for key, each in findings.items() if (each.risk or 0) >= OVER_LIMIT]
    return [
        Hazard(kind, joined(": ", (score_text(method.key, finding), finding.meaning)))
        for method, finding in over
        if (
            kind := method.hazard
            if isinstance(method, TaskMethod)
            else "posture" * (of_postures or finding.frame is None)
        )
    ]


def exposures(
    row: TaskRow, loads_kg: Sequence[float], per_min: float | None, angles: Mapping[str, float]
) -> list[Hazard]:
    """Return what the work asks of the body, whether or not that is too much."""
    found, hours = list[Hazard](), row.hours_per_day
    if loads_kg := sorted({*filter(None, loads_kg)}):
        load = _("Load: {load} kg", load="–".join(dict.fromkeys(f"{each:g}" for each in (loads_kg[0], loads_kg[-1]))))
        count = [_TIMES_A_DAY(count=60 * hours * per_min)] if hours and per_min else []
        found.append(Hazard("force", joined(", ", (load, *count))))
    if per_min:
        rate = _("{rate:.2g} lifts a minute", rate=per_min)
        found.append(
            Hazard("repetition", joined(", ", (rate, *[_("{hours:.1f} h a day", hours=hours or 0)] * bool(hours))))
        )
    stated = {kind: {COLUMN_LABELS[name]: getattr(row, name) for name in names} for kind, names in _STATED.items()}
    if angles:
        found.append(
            Hazard(
                "posture",
                joined(" · ", (joined(" ", (ANGLE_LABELS[name], f"{value:g}°")) for name, value in angles.items())),
            )
        )
    if row.handling:
        stated["force"][COLUMN_LABELS["distance_m"]] = row.distance_m
    for kind, values in stated.items():
        if said := [joined(": ", (label, f"{value:g}")) for label, value in values.items() if value]:
            action = [ACTION_LABELS[row.handling]] if row.handling and kind == "force" else []
            found.append(Hazard(kind, joined(" · ", (*action, *said))))
    return found


def judged_kinds(findings: Mapping[str, Finding], row: TaskRow, *, recorded: bool) -> list[str]:
    """Return the kinds of hazard that were looked for, so that finding none means something."""
    methods = [method_of(key) for key, each in findings.items() if each.assessed]
    kinds: set[str | None] = {each.hazard if isinstance(each, TaskMethod) else "posture" for each in methods}
    if (row.load_kg == 0 and not row.handling) or (row.effort and not row.load_kg and "repetition" in kinds):
        kinds.add("force")
    if row.lifts_per_min or row.moves_per_min or (recorded and row.hand_work == ("none",)):
        kinds.add("repetition")
    return [kind for kind in KINDS if kind in kinds]
