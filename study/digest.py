"""What a study needs to know of one recording, or of typed values, as one unit task.

A recording's digest is kept under a name made from all that it rests on, so it is never read once that has changed.
"""

import base64
import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..core.arrays import Floats
from ..core.files import program_state, written_whole
from ..core.language import Text, _, joined
from ..core.result_folder import ABOUT
from ..ergonomics.actions.elements import Element
from ..ergonomics.actions.kinds import LIFTS
from ..ergonomics.actions.rating import Action
from ..ergonomics.hand_day import HandLoad
from ..ergonomics.lifts.day import Lifting, LiftKind
from ..ergonomics.lifts.rating import typed_limit
from ..ergonomics.methods.burden import BURDEN, typed_rates
from ..ergonomics.methods.entry import Finding, TaskMethod
from ..ergonomics.methods.liberty import LIBERTY
from ..ergonomics.methods.lifft import LIFFT
from ..ergonomics.methods.niosh import NIOSH
from ..ergonomics.methods.reba import REBA
from ..ergonomics.methods.registry import method_of
from ..ergonomics.settings import DEFAULT_SETTINGS
from ..ergonomics.typed import TYPED_ANGLES, typed_findings
from ..reports.assessment.moment_pictures import body_jpeg, depth_jpeg
from ..reports.assessment.tables_elements import decided_elements, element_standing
from ..reports.assessment.tables_verdict import simulation_notes
from ..reports.verdict import meaning_of, too_short, unseen_time, verdict_of
from ..results.action_wording import action_score, action_title, error_range, how_often, input_range, value_text
from ..results.result import Result
from ..results.scenery import recording_of
from ..results.store.about import stored_about
from ..results.store.entered import TASK_FILE
from ..results.store.files import load_result
from ..results.store.notes import restored_text, stored_text
from . import hazards, loads
from .body_parts import PartRisk, recorded_parts, typed_parts, worst_of
from .entries import Entry
from .files import content_mark
from .hazards import Hazard
from .recorded_task import Corrections, RecordedTask, hidden_risk, recorded_task

_LIFTED = slice(7, 10)
"""Among the burden tasks, those that are lifts."""
_NOT_APPLIED = _("{method} could not be applied, so the usual methods decide.")


@dataclass(frozen=True, kw_only=True)
class Digest:
    """Lists and plain values alone, so that JSON holds it."""

    risk: int | None
    """Of the task on its own. None if nothing could be assessed, or too little was seen."""
    hours: float | None
    steady_risk: int | None
    """By the methods that do not depend on the hours."""
    steady_shares: list[float]
    """Of the task's time at each such risk."""
    lifting: Lifting | None
    long_day_risk: int | None
    """Of its lifts by Liberty Mutual, which decides where a day's lifting is too long for NIOSH."""
    hands: list[HandLoad]
    recovery_ratio: float = DEFAULT_SETTINGS.niosh_recovery_ratio
    strain_limit: float = DEFAULT_SETTINGS.strain_index_limit
    burden_rates: list[list[float]]
    """For each burden task, the least, the likely and the most that an hour adds."""
    damage_per_hour: float | None
    """LiFFT's; zero with no lifts, and None if it is not known."""
    methods: list[list[Any]]
    """The key, the value in print, the risk and the meaning of each that was applied. One for reference has no risk."""
    unsettled: list[str]
    """The keys of those whose risk could be higher with the inputs that are missing."""
    unapplied: list[list[str]]
    """The key of each other method, and why."""
    causes: list[Hazard]
    exposures: list[Hazard]
    parts: list[PartRisk]
    """The highest first."""
    judged: list[str]
    """The kinds of hazard that were looked for."""
    needs: list[str]
    """The task's columns that could change the risk."""
    notes: list[str]
    name: str = ""
    """Of the result. This and the rest are empty for typed values."""
    scored_s: float = 0.0
    simulation: str = ""
    """What was simulated, if its poses were not filmed."""
    recording_mark: str = ""
    corrections: Corrections = ()
    elements: list[list[Any]] = field(default_factory=list)
    """The title, count, daily amount, score, risk and standing of each work element that a method decides."""
    pictures: list[str] = field(default_factory=list)
    """JPEG files in base 64, of the key posture that set the risk."""


def highest(risks: Iterable[int | None]) -> int | None:
    """Return the highest risk that is known."""
    return max((risk for risk in risks if risk is not None), default=None)


def typed_digest(task: Entry) -> Digest:
    """Assess a unit task that has no recording."""
    row, angles = task.conditions, {name: value for name in TYPED_ANGLES if (value := task.number(name)) is not None}
    findings = typed_findings(row, angles, task["posture"], DEFAULT_SETTINGS, task["method"])
    applied = task["method"] in findings and findings[task["method"]].assessed
    chosen = task["method"] if applied or task["method"] in loads.OF_THE_DAY else ""
    lifting, hands = loads.typed_lifting(row, chosen), loads.typed_hands(row, chosen)
    if chosen and not (applied or lifting or any(hand.strain or hand.level for hand in hands)):
        chosen, lifting, hands = "", loads.typed_lifting(row, ""), loads.typed_hands(row, "")
    too_long = bool(lifting and loads.within_scope(typed_limit(row, DEFAULT_SETTINGS)[1]) and not row.handling)
    steady = _steady(findings, without_liberty=too_long) if chosen not in loads.OF_THE_DAY else {}
    steady_risk, lift_causes = highest(each.risk for each in steady.values()), hazards.taped_lift_hazards(row, findings)
    unposed = [[REBA.key, _("No posture was typed or recorded")]] * (not angles)
    usual = typed_findings(row, angles, task["posture"], DEFAULT_SETTINGS) if chosen else {}
    risk = highest(each.risk for each in findings.values())
    return Digest(
        risk=risk,
        hours=row.hours_per_day,
        steady_risk=steady_risk,
        steady_shares=[float(level == (steady_risk or 0)) for level in range(5)],
        lifting=lifting,
        long_day_risk=typed_findings(row, {}, "", DEFAULT_SETTINGS, LIBERTY.key)[LIBERTY.key].risk,
        hands=hands,
        burden_rates=[[least, least, most] for least, most in typed_rates(row).values()],
        damage_per_hour=_damage(findings, row.hours_per_day, row.kind == "lift"),
        methods=_methods(findings),
        unsettled=_unsettled(findings),
        unapplied=unposed + _unapplied(findings),
        causes=lift_causes
        + hazards.method_hazards(_without(findings, NIOSH.key), of_postures=True)
        + hazards.typed_postures(angles, task["posture"]),
        exposures=hazards.exposures(row, [row.load_kg or 0], row.lifts_per_min, angles) + hazards.taped_lift(row),
        parts=typed_parts(findings, angles, task["posture"]),
        judged=hazards.judged_kinds(findings, row, recorded=False),
        needs=[*dict.fromkeys(column for each in findings.values() for column in each.needs if column != "effort")],
        notes=[_NOT_APPLIED(method=method_of(task["method"]).name)]
        if task["method"] != chosen
        else hidden_risk(task["task"], usual, risk),
    )


def recorded_digest(task: Entry, folder: Path, kept_in: Path, before: Sequence[Digest] = ()) -> tuple[Digest, Path]:
    """Assess a result as a unit task. Also return the file in which that is kept.

    If it is a what-if of a recording in the digests ``before``, what was taped there moves with the change.
    """
    about = stored_about(folder) if before else {}
    made_from = (each for each in before if about.get("what_if") and each.recording_mark == about["recording_mark"])
    corrections = next((each.corrections for each in made_from), [])
    texts = [path.read_bytes() for name in (ABOUT, TASK_FILE) if (path := folder / name).exists()]
    basis = task["task"], task["method"], task.conditions, folder.name, content_mark(folder), texts, program_state()
    path = kept_in / f"{hashlib.sha256(repr((basis, corrections)).encode()).hexdigest()[:32]}.json"
    with suppress(OSError, ValueError, TypeError, KeyError):
        return _restored(json.loads(path.read_bytes())), path
    digest = _digest_of(recorded_task(load_result(folder), task, corrections), task)
    with suppress(OSError), written_whole(path, overwrite=True) as scratch:  # The study may be read-only.
        scratch.write_text(
            json.dumps({each.name: _each(_stored, getattr(digest, each.name)) for each in fields(digest)})
        )
    return digest, path


def _stored(value: object) -> Any:
    return stored_text(value) if isinstance(value, Text) else value.item() if isinstance(value, np.generic) else value


def _each(change: Any, values: Any) -> Any:
    return [_each(change, each) for each in values] if isinstance(values, list | tuple) else change(values)


def _restored(stored: Mapping[str, Any]) -> Digest:
    values = {name: _each(restored_text, each) for name, each in stored.items()}
    if lifting := values["lifting"]:
        values["lifting"] = Lifting([LiftKind(*kind) for kind in lifting[0]], *lifting[1:])
    for name, kind in (("hands", HandLoad), ("causes", Hazard), ("exposures", Hazard), ("parts", PartRisk)):
        values[name] = [kind(*each) for each in values[name]]
    return Digest(**values)


def _digest_of(recorded: RecordedTask, task: Entry) -> Digest:
    result, hours = recorded.result, recorded.hours
    findings, work, row = result.findings, result.assessment, result.task.rows[0]
    by_method, elements = (findings.by_method, findings.elements) if findings.risk is not None else ({}, ())
    lifts = [each.typical.segment for each in elements if each.counts and each.kind in LIFTS]
    steady_risk, steady_shares = _steady_risk(result) if elements else (None, [0.0] * 5)
    causes = hazards.element_hazards(result, hours) if elements else []
    named = {key for each in elements if each.counts for key in (NIOSH.key, each.typical.method)}
    loads_kg = [lift.conditions.load_kg or 0 for lift in work.lifts] or [row.load_kg or 0]
    digest = Digest(
        risk=findings.risk,
        hours=hours,
        steady_risk=steady_risk,
        steady_shares=steady_shares,
        lifting=loads.recorded_lifting(work, elements),
        long_day_risk=LIBERTY.rate(work, lifts).risk if lifts else None,
        hands=loads.recorded_hands(work, elements),
        recovery_ratio=result.scoring.niosh_recovery_ratio,
        strain_limit=result.scoring.strain_index_limit,
        burden_rates=[[each / (hours or 1) for each in (one.least, one.likely, one.most)] for one in findings.burdens],
        damage_per_hour=_damage(findings.by_method, hours, bool(work.lifts)),
        methods=_methods(by_method, elements),
        unsettled=_unsettled(by_method),
        unapplied=_unapplied(by_method),
        causes=causes + hazards.method_hazards(_without(by_method, *named), of_postures=False),
        exposures=hazards.exposures(row, loads_kg, hazards.lifts_a_minute(result, row), {})
        + hazards.hardest_lift(result),
        parts=recorded_parts(result) if elements else [],
        judged=hazards.judged_kinds(by_method, row, recorded=True),
        needs=[*dict.fromkeys((*findings.needs, *_needs_of_a_day(result)))],
        notes=[*recorded.notes, *_open_points(result, task["method"]), *result.notes],
        name=result.name,
        scored_s=float(findings.risk_s.sum()),
        simulation=next(
            iter(simulation_notes(result)), _("This work was simulated, and not filmed.") if result.simulated else ""
        ),
        recording_mark=result.recording_mark,
        corrections=recorded.corrections,
        elements=_elements(result, hours),
        pictures=_pictures(result),
    )
    typed = typed_digest(task) if task["origin_v_cm"] and not work.lifts else None
    return _with_taped_lift(digest, typed) if typed and typed.lifting else digest


def _needs_of_a_day(result: Result) -> list[str]:
    """A recording may show no load or no rhythm of lifting. That does not tell what a whole day has."""
    work = result.assessment
    unsaid = {
        "load_kg": all(row.load_kg is None for row in work.conditions.rows),
        "lifts_per_min": not all(lift.paced for lift in work.lifts),
    }
    return [column for column, lacking in unsaid.items() if lacking and result.findings.risk is not None]


def _with_taped_lift(seen: Digest, typed: Digest) -> Digest:
    """Return a recording in which no lift was found, with the lift that was taped."""
    methods = [each for each in typed.methods if each[0] in (NIOSH.key, LIBERTY.key, LIFFT.key)]
    rates, applied = [*seen.burden_rates], {each[0] for each in methods}
    rates[_LIFTED] = typed.burden_rates[_LIFTED]
    return replace(
        seen,
        risk=highest((seen.risk, typed.risk)),
        steady_risk=highest((seen.steady_risk, typed.steady_risk)),
        steady_shares=floored(
            np.array(seen.steady_shares if seen.risk is not None else typed.steady_shares), typed.steady_risk
        ).tolist(),
        lifting=typed.lifting,
        long_day_risk=typed.long_day_risk,
        burden_rates=rates,
        damage_per_hour=typed.damage_per_hour,
        methods=methods + [each for each in seen.methods if each[0] not in applied],
        unsettled=[key for key in typed.unsettled if key in applied] + [*{*seen.unsettled} - applied],
        unapplied=[each for each in seen.unapplied if each[0] not in applied],
        causes=[*dict.fromkeys((*typed.causes, *seen.causes))],
        exposures=[*dict.fromkeys((*seen.exposures, *typed.exposures))],
        parts=worst_of((*seen.parts, *typed.parts)),
        judged=[*dict.fromkeys((*seen.judged, *typed.judged))],
        notes=[*seen.notes, _("No lift was found in {name}, so the taped lift is scored.", name=seen.name)],
    )


def floored(shares: Floats, risk: int | None) -> Floats:
    """Return (5,) shares by risk, with those below a risk moved up to it."""
    return np.bincount(np.maximum(range(5), risk or 0), shares, 5).astype(np.float64)


def _without(findings: Mapping[str, Finding], *keys: str | None) -> dict[str, Finding]:
    return {key: each for key, each in findings.items() if key not in keys}


def _steady(findings: Mapping[str, Finding], *, without_liberty: bool) -> dict[str, Finding]:
    return _without(findings, *loads.OF_THE_DAY, LIBERTY.key if without_liberty else None)


def _steady_risk(result: Result) -> tuple[int, list[float]]:
    """Return the verdict without the methods of the day, and the shares of time at each risk up to it."""

    def of_action(action: Action) -> dict[str, int]:
        lifts = action.segment.lifts if action.kind in LIFTS and action.segment.method != LIBERTY.key else ()
        only_too_long = bool(lifts) and all(each.out_of_scope == ("over_8_hours",) for each in lifts)
        found = _steady(action.by_method, without_liberty=only_too_long)
        return {key: each.risk or 0 for key, each in found.items() if action.counts and not each.guessed}

    findings, actions = result.findings, result.assessment.actions
    rated = [found for each in findings.elements for found in of_action(each.typical).items()]
    of_elements = [finding for each in findings.elements for finding in each.typical.by_method.values()]
    rated += [(key, risk) for key, risk in findings.risks.items() if findings.by_method[key] not in of_elements]
    risk = max((risk for _key, risk in rated), default=0)
    # A method that names a hazard judges the task as a whole, so its risk holds for all of the time.
    lasting = highest(risk for key, risk in rated if isinstance(method := method_of(key), TaskMethod) and method.hazard)
    risks = [min(max(of_action(each).values(), default=0), risk) for each in actions]
    seconds = np.bincount(risks, [each.end_s - each.start_s for each in actions], 5)
    return risk, floored(seconds / seconds.sum(), lasting).tolist()


def _elements(result: Result, hours: float | None) -> list[list[Any]]:
    return [
        [
            action_title(each.typical), how_often(each), hazards.daily_amount(result, each, hours),
            action_score(each.typical), each.risk if each.counts else None, element_standing(each) or "",
        ]
        for each in decided_elements(result.findings) * (result.findings.risk is not None)
    ]  # fmt: skip


def _pictures(result: Result) -> list[str]:
    with recording_of(result) as recording:
        pictures = [
            picture
            for frame in result.findings.moments[:1]
            for picture in (body_jpeg(result, frame), depth_jpeg(result, recording, frame))
        ]
    return [base64.b64encode(each).decode() for each in pictures if each]


def _open_points(result: Result, method: str) -> list[str]:
    findings, name, actions = result.findings, result.name, result.assessment.actions
    points: list[str] = []
    if findings.risk is None:
        verdict = verdict_of(result)
        points.append(joined(" ", (_("{name} has no verdict.", name=name), *verdict.reasons, verdict.action)))
    points += [*unseen_time(result), *too_short(result)]
    if count := len(findings.for_review):
        hidden = _(
            "{name} has actions whose deciding joints were not seen: {count}. Accept or dismiss them in that result."
        )
        points.append(hidden(name=name, count=count))
    if count := len({lift.origin.frame for action in actions if action.proposed for lift in action.segment.lifts}):
        unseen = _("{name}: lifts proposed without clear sight of the load: {count}. Confirm them.")
        points.append(unseen(name=name, count=count))
    if method and findings.risk and not any(action.method == method for action in actions):
        points.append(_NOT_APPLIED(method=method_of(method).name))
    return points


def _unsettled(findings: Mapping[str, Finding]) -> list[str]:
    return [key for key, each in findings.items() if each.risk is not None and each.highest_risk > each.risk]


def _methods(findings: Mapping[str, Finding], elements: Sequence[Element] = ()) -> list[list[Any]]:
    """Each meaning names the element that was scored, and any range that reaches a higher risk."""
    titles = {finding: action_title(each.typical) for each in elements for finding in each.typical.by_method.values()}
    unsettled = _unsettled(findings)

    def meaning(key: str, finding: Finding) -> Text:
        higher = finding.risk is not None and max(finding.error_risks or [0]) > finding.risk
        ranges = (*error_range(finding) * higher, *input_range(finding) * (key in unsettled))
        return joined("\n", (joined(": ", filter(None, (titles.get(finding), finding.meaning))), *ranges))

    return [
        [key, value_text(each), each.risk, meaning(key, each)]
        for key, each in findings.items()
        if each.value is not None or each.risk
    ]


def _unapplied(findings: Mapping[str, Finding]) -> list[list[str]]:
    return [
        [key, meaning_of(each)]
        for key, each in findings.items()
        if each.value is None and not each.risk and key != BURDEN.key and meaning_of(each)
    ]


def _damage(findings: Mapping[str, Finding], hours: float | None, lifts: bool) -> float | None:
    damage = findings[LIFFT.key].details
    return 0.0 if not lifts else damage / hours if damage is not None and hours else None
