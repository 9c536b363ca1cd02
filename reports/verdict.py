"""The verdict in words: what it calls for, what set it, how often that happens, and what could change it."""

from dataclasses import dataclass

import numpy as np

from ..core.language import Text, _, joined
from ..ergonomics.methods.entry import Doubt, Finding, FrameMethod, worse_side
from ..ergonomics.methods.registry import method_of
from ..ergonomics.task.rows import hours_by_name
from ..ergonomics.timing import bridged, stretches
from ..results.result import Result
from ..results.wording import NEEDS, UNDETERMINED_LABEL, clock, duration_text, risk_label
from .assessor import as_measured

_FAULTS = {
    "unit": _(
        "The person comes out {stature} m tall. The depth unit is probably wrong (--depth-unit-m), or else "
        "the focal length (--intrinsics)."
    ),
    "focal": _(
        "The person comes out {stature} m tall. The focal length is probably wrong (--intrinsics), or else "
        "the depth unit (--depth-unit-m)."
    ),
    "gravity": _(
        "The person does not stand against the recorded gravity. The accelerometer's sign or axes are "
        "probably wrong (--ignore-gravity)."
    ),
}


@dataclass(frozen=True)
class Verdict:
    """``risk`` is None where there is none."""

    risk: int | None
    title: str
    action: str
    reasons: tuple[str, ...] = ()
    provisional: str = ""
    """Which inputs could change it, if any."""


def verdict_of(result: Result) -> Verdict:
    """Return the verdict, in the words of the method that set it."""
    findings = result.findings
    if faults := result.motion.faults:
        causes = tuple(_FAULTS[each.cause](stature=f"{each.stature_m:.1f}") for each in faults)
        action = _("The camera seems wrongly described. Correct that, and analyse the recording again.")
        return Verdict(None, UNDETERMINED_LABEL, action, causes)
    if findings.infeasible:
        action = _("This body cannot do this work from where it stands. The scores are those of the nearest pose.")
        return Verdict(None, _("Infeasible"), action)
    if findings.undetermined:
        action = _("Too little of the worker was seen to call this work safe. Record it again with a clearer view.")
        return Verdict(None, UNDETERMINED_LABEL, action, _cautions(result))
    if findings.risk is None or findings.strictest is None:
        action = _("Nobody was scored: no person was tracked, or the task excludes all of the recording.")
        return Verdict(None, _("No verdict"), action)
    action = joined(": ", (method_name(findings.strictest), findings.by_method[findings.strictest].meaning))
    provisional = ""
    if findings.needs:
        provisional = _("Provisional until these are given: {inputs}.", inputs=needs_text(findings.needs))
        if findings.highest_risk and findings.highest_risk > findings.risk:
            worst = _("At their worst, the risk is {risk}.", risk=risk_label(findings.highest_risk, in_sentence=True))
            provisional = joined(" ", (provisional, worst))
    reasons = (*_how_often(result, findings.strictest), *_lifting(result), *_cautions(result))
    return Verdict(findings.risk, _("{risk} risk", risk=risk_label(findings.risk)), action, reasons, provisional)


def method_name(key: str) -> str:
    """Name a method of the registry."""
    return method_of(key).name


def needs_text(needs: tuple[str, ...]) -> Text:
    """List inputs that are wanted."""
    return joined(", ", (NEEDS.get(name, name) for name in needs))


def meaning_of(finding: Finding) -> Text:
    """Say what a finding means; and if the method could not be applied, what it needs."""
    needs = [_("Needs {inputs}", inputs=needs_text(finding.needs))] * bool(finding.needs and not finding.meaning)
    return joined("", (finding.meaning, *needs))


def doubt_text(doubt: Doubt) -> Text:
    """Say when a moment that is not sure is, and what it may come to."""
    return _(
        "{start} to {end}: {risk} by {method}",
        start=clock(doubt.start_s),
        end=clock(doubt.end_s),
        risk=risk_label(doubt.risk, in_sentence=True),
        method=method_name(doubt.method),
    )


def _how_often(result: Result, key: str) -> list[Text]:
    work, risk = result.assessment, result.findings.risk
    method = method_of(key)
    if not (risk and isinstance(method, FrameMethod)):
        return []
    flags = (method.risk(np.nan_to_num(worse_side(work.scores[key].value))) >= risk) & ~work.conditions.dismissed
    spells = len(stretches(bridged(flags, work.time_s, 1.0)))
    said = [
        _(
            "At this level for {time} of the {scored} scored; spells: {spells}.",
            time=duration_text(work.exposure_s @ flags),
            scored=duration_text(work.exposure_s.sum()),
            spells=spells,
        )
    ]
    hours = hours_by_name(list(result.task.rows))
    tasks = {name: work.exposure_s * work.conditions.named(name) for name in hours}
    day_s = sum(3600 * hours[name] * (seen_s @ flags) / seen_s.sum() for name, seen_s in tasks.items() if seen_s.any())
    if day_s:
        said.append(
            _(
                "That is about {time} in the {hours:g} hours stated.",
                time=duration_text(day_s),
                hours=sum(hours.values()),
            )
        )
    return said


def _lifting(result: Result) -> list[Text]:
    work = result.assessment
    heaviest_kg = float(np.max(work.worksheet.load_kg))
    if not work.holding.any():
        return [_("Nothing was seen or stated to be in the hands.")]
    time = duration_text(work.exposure_s[work.holding].sum())
    said = [
        _("Up to {load:g} kg is in the hands for {time}.", load=round(heaviest_kg, 2), time=time)
        if heaviest_kg
        else _("A load of unknown weight is in the hands for {time}.", time=time)
    ]
    if paced := [lift.per_min for lift in work.lifts if lift.paced]:
        said.append(_("Lifts a minute: {rate:.2g}.", rate=max(paced)))
    return said


def _cautions(result: Result) -> tuple[Text, ...]:
    findings, measured, said = result.findings, as_measured(result).findings, []
    if findings.risk and all(findings.marked[key] for key, risk in findings.risks.items() if risk == findings.risk):
        said.append(_("Joints that came from a template could change the verdict: check it on site."))
    if measured.verdict != findings.verdict:
        before = UNDETERMINED_LABEL if measured.risk is None else risk_label(measured.risk, in_sentence=True)
        said.append(_("Without the assessor's changes it is: {risk}.", risk=before))
    return tuple(said)
