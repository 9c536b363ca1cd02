"""The verdict in words: what it calls for, what set it, how often that happens, and what could change it."""

from dataclasses import dataclass

import numpy as np

from ..core.language import Text, _, joined
from ..ergonomics.findings import Findings
from ..ergonomics.methods.burden import SAMPLE_S
from ..ergonomics.methods.entry import Finding
from ..ergonomics.methods.registry import method_of
from ..ergonomics.task.conditions import HEAVIEST_GUESS_KG
from ..ergonomics.task.rows import hours_by_name
from ..results.action_wording import action_title, how_often, score_text
from ..results.result import Result
from ..results.summary import coverage_seconds, length_s
from ..results.wording import NEEDS, UNDETERMINED_LABEL, duration_text, risk_label
from .assessor import as_measured

_MUCH_UNSEEN = 0.2
"""If this share of a recording has no worker in it, that is said beside the verdict. Chosen."""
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
    "steep": _("The camera looks down on the person too steeply to see their posture."),
}
_WORST = {
    False: _("At their worst, the risk is {risk}."),
    True: _("At their worst, with a load of {kg:g} kg, the risk is {risk}."),
}
"""By whether the load is among the inputs that are missing."""


@dataclass(frozen=True)
class Verdict:
    """``risk`` is None where there is none."""

    risk: int | None
    title: str
    action: str
    reasons: tuple[str, ...] = ()
    provisional: str = ""
    """Which inputs could change it, if any."""
    could_be: str = ""
    """The higher risk that the measurement's error allows, if there is one. It follows the title."""
    meaning: str = ""
    """What the deciding score calls for. ``action`` ends with it."""

    @property
    def full_title(self) -> Text:
        """As in ``Medium risk, could be high``."""
        return joined(", ", filter(None, (self.title, self.could_be)))


def verdict_of(result: Result, *, with_load: bool = True) -> Verdict:
    """Return the verdict, in the words of the method that set it. ``with_load``, its reasons tell of the load."""
    findings = result.findings
    if faults := result.motion.faults:
        causes = tuple(_FAULTS[each.cause](stature=f"{each.stature_m:.1f}") for each in faults)
        action = _("The camera seems wrongly described. Correct that, and analyse the recording again.")
        if all(each.cause == "steep" for each in faults):
            action = _("Record the work again, from a camera that looks down by 45° or less.")
        return Verdict(None, UNDETERMINED_LABEL, action, causes)
    if findings.infeasible:
        action = _("This body cannot do this work from where it stands. The scores are those of the nearest pose.")
        return Verdict(None, _("Infeasible"), action)
    if findings.undetermined:
        action = _("Too little of the worker was seen to call this work safe. Record it again with a clearer view.")
        return Verdict(None, UNDETERMINED_LABEL, action, _cautions(result))
    if findings.risk is None:
        action = _("Nobody was scored: no person was tracked, or the task excludes all of the recording.")
        return Verdict(None, _("No verdict"), action)
    meaning = [finding.meaning] if (finding := _deciding_finding(findings)) else []
    action = joined(". ", (what_decides(findings), *meaning))
    provisional = ""
    if findings.needs:
        provisional = _("Provisional until these are given: {inputs}.", inputs=needs_text(findings.needs))
        if findings.highest_risk and findings.highest_risk > findings.risk:
            worst = _WORST["load_kg" in findings.needs]
            said = worst(risk=risk_label(findings.highest_risk, in_sentence=True), kg=HEAVIEST_GUESS_KG)
            provisional = joined(" ", (provisional, said))
    reasons, could_be = (*_how_often(result), *(_load(result) if with_load else ()), *_cautions(result)), ""
    if findings.could_be is not None and findings.could_be > findings.risk:
        could_be = _("could be {risk}", risk=risk_label(findings.could_be, in_sentence=True))
    title = _("{risk} risk", risk=risk_label(findings.risk))
    return Verdict(findings.risk, title, action, reasons, provisional, could_be, *meaning)


def _deciding_finding(findings: Findings) -> Finding | None:
    if findings.deciding:
        return findings.deciding.typical.finding
    return findings.by_method[findings.strictest] if findings.strictest else None


def what_decides(findings: Findings) -> Text:
    """Name the element that set the verdict, with its score."""
    if not (findings.strictest and (finding := _deciding_finding(findings))):
        idle = all(element.typical.method is None for element in findings.elements)
        return _("Only walking, rest and changes of posture were seen") if idle else _("No action sets a risk")
    what = action_title(findings.deciding.typical) if findings.deciding else _("The whole recording")
    return joined(": ", (what, score_text(findings.strictest, finding)))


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


def _how_often(result: Result) -> list[Text]:
    if not (element := result.findings.deciding):
        return []
    work, time = result.assessment, duration_text(element.total_s)
    said = [
        _(
            "Seen {often}: {time} in all, {share:.0%} of the time.",
            often=how_often(element),
            time=time,
            share=element.share,
        )
    ]
    if worse := sum(action.risk > element.risk for action in element.actions):
        said.append(_("Repeats with a higher risk than the typical one: {count}.", count=worse))
    if hours := hours_by_name(list(result.task.rows)).get(element.typical.task):
        watched_s = float(work.exposure_s @ work.conditions.named(element.typical.task))
        if watched_s >= SAMPLE_S:
            day = duration_text(3600 * hours * element.total_s / watched_s)
            said.append(_("That is about {time} in the {hours:g} hours stated.", time=day, hours=hours))
    return said


def _load(result: Result) -> list[Text]:
    work, said = result.assessment, []
    if work.holding.any():
        heaviest_kg, time = float(np.max(work.worksheet.load_kg)), duration_text(work.exposure_s[work.holding].sum())
        said.append(
            _("Up to {load:g} kg is in the hands for {time}.", load=round(heaviest_kg, 2), time=time)
            if heaviest_kg
            else _("A load of unknown weight is in the hands for {time}.", time=time)
        )
    said += unplaced_load(result)
    if proposed := sum(lift.proposed for lift in work.lifts):
        said.append(_("Lifts proposed without clear sight of the load: {count}. Confirm them.", count=proposed))
    if paced := [lift.per_min for lift in work.lifts if lift.paced and lift.conditions.lifts_per_min is not None]:
        said.append(_("The lifts are rated at the {rate:.2g} a minute that you stated.", rate=max(paced)))
    return said or [_("Nothing was seen or stated to be in the hands.")]


def unseen_time(result: Result) -> list[Text]:
    """Return a warning if a verdict leaves out much of its recording, because the worker was not seen."""
    share = coverage_seconds(result)["missing"] / max(length_s(result), 1e-9)
    if result.findings.risk is None or share < _MUCH_UNSEEN:
        return []
    return [_("The worker was not seen in {share:.0%} of the recording. That time is not scored.", share=share)]


def too_short(result: Result) -> list[Text]:
    """Return a warning if a verdict rests on so little filmed work that it may leave some out."""
    scored_s = float(result.findings.risk_s.sum())
    if result.findings.risk is None or result.simulated or scored_s >= SAMPLE_S:
        return []
    return [_("Only {time} of work was scored. Check that it shows the whole task.", time=duration_text(scored_s))]


def unplaced_load(result: Result) -> list[Text]:
    """Return a warning if a load is stated that counts nowhere."""
    work = result.assessment
    if not (unplaced := work.conditions.unplaced(work.holding) & work.scored).any():
        return []
    problem = _(
        "{load:g} kg is stated, but no action could have moved it. Mark its lifts, or say that it is always held."
    )
    return [problem(load=work.conditions.at(int(unplaced.argmax())).load_kg)]


def _cautions(result: Result) -> tuple[Text, ...]:
    findings, measured, said = result.findings, as_measured(result).findings, []
    if findings.risk and all(findings.marked[key] for key, risk in findings.risks.items() if risk == findings.risk):
        said.append(_("Joints that were guessed, and not measured, could change the verdict. Check it on site."))
    if findings.for_review:
        guessed = _("Actions to review, whose deciding joints were not seen: {count}. They set no verdict.")
        said.append(guessed(count=len(findings.for_review)))
    if measured.verdict != findings.verdict:
        before = UNDETERMINED_LABEL if measured.risk is None else risk_label(measured.risk, in_sentence=True)
        said.append(_("Without the assessor's changes it is: {risk}.", risk=before))
    return tuple(said)
