"""The first page: the verdict, each method's result, and how much was seen."""

from dataclasses import dataclass, replace

import numpy as np

from ...core.language import Text, _, joined
from ...ergonomics.assessment import PARTS, RISK_NAMES
from ...ergonomics.methods.entry import Finding
from ...ergonomics.methods.registry import METHODS
from ..result import Result
from ..summary import coverage_seconds, length_s
from ..wording import (
    UNDETERMINED_LABEL,
    clock,
    duration_text,
    risk_label,
)
from .cells import (
    MARK_NOTE,
    SEEN_CODES,
    Cell,
    Rows,
    Table,
    duration,
    level,
    marked,
    number,
    percent,
    shares_of,
)

BLANK_FIELDS = {
    "workplace": _("Workplace"),
    "job": _("Job"),
    "recorded": _("Date recorded"),
    "assessor": _("Assessor"),
    "date": _("Date"),
    "signature": _("Signature"),
    "remarks": _("Assessor's remarks and agreed actions"),
}
"""What the assessor fills in."""
SEEN_LABELS = {
    "measured": _("Measured"),
    "interpolated": _("Gap bridged"),
    "template": _("Partly hidden"),
    "excluded": _("Excluded"),
    "missing": _("Not seen"),
}
_PARTS_IN_A_SENTENCE = {
    "neck": _("neck"),
    "trunk": _("trunk"),
    "left_arm": _("left arm"),
    "right_arm": _("right arm"),
    "legs": _("legs"),
}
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
_ACTIONS = {
    "negligible": _("No change is called for by the postures seen."),
    "low": _("Acceptable for short spells; look closer if it goes on for long."),
    "medium": _("Investigate this task, and plan a change soon."),
    "high": _("Change this task as soon as possible."),
    "very_high": _("Change this task now."),
}
_SEXES = {
    "female": _("woman"),
    "male": _("man"),
}


@dataclass(frozen=True)
class Verdict:
    """The verdict in words. ``risk`` is None where there is none."""

    risk: int | None
    title: str
    action: str
    reasons: tuple[str, ...] = ()


def verdict_of(result: Result) -> Verdict:
    """Return the verdict, what it calls for, and what set it."""
    findings = result.findings
    if findings.undetermined:
        causes = (_FAULTS[each.cause](stature=f"{each.stature_m:.1f}") for each in result.motion.faults)
        return Verdict(
            None,
            UNDETERMINED_LABEL,
            _("The camera seems wrongly described. Correct that, and analyse the recording again."),
            tuple(causes),
        )
    if findings.risk is None:
        return Verdict(
            None,
            _("No verdict"),
            _("Nobody was scored: no person was tracked, or the task excludes all of the recording."),
        )
    deciding = [method for method, risk in findings.risks.items() if risk == findings.risk]
    shares, reasons = shares_of(findings.risk_s), []
    if findings.risk:
        methods = joined(", ", map({method.key: method.name for method in METHODS}.get, deciding))
        reasons.append(
            _(
                "Set by {methods}, from the worst posture kept for {moment:g} s.",
                methods=methods,
                moment=result.scoring.moment_s,
            )
        )
    reasons.append(
        _(
            "Of the scored time, {medium} is at medium risk or above, and {high} at high or above.",
            medium=percent(sum(shares[2:])).text,
            high=percent(sum(shares[3:])).text,
        )
    )
    if findings.highest_risk and findings.highest_risk > findings.risk:
        reasons.append(
            _(
                "If what was assumed is at its worst, the risk is {risk}.",
                risk=risk_label(findings.highest_risk, in_sentence=True),
            )
        )
    if findings.risk and all(findings.marked[method] for method in deciding):
        reasons.append(_("The verdict is reached only where joints came from a template: check it on site."))
    title = _("{risk} risk", risk=risk_label(findings.risk))
    return Verdict(findings.risk, title, _ACTIONS[RISK_NAMES[findings.risk]], tuple(reasons))


def facts(result: Result) -> list[tuple[str, str]]:
    """Return the recording, its length and the worker, each with its label."""
    assessment = result.assessment
    known = (
        _("{stature} cm (estimated), {mass} kg (stated)")
        if result.scoring.body_mass_kg
        else _("{stature} cm, {mass} kg (estimated)")
    )
    if result.what_if and result.what_if.sex:
        known = _("{stature} cm, {mass} kg (simulated)")
    body = known(stature=round(100 * result.body.stature_m), mass=round(assessment.body_mass_kg))
    length = _("{length}, {frames:,} frames", length=duration_text(length_s(result)), frames=len(assessment.time_s))
    return [
        (_("Recording"), result.recording.name if result.recording else result.name),
        (_("Length"), length),
        (_("Worker"), body if assessment.scored.any() else "–"),
    ]


def simulation_notes(result: Result) -> list[Text]:
    """Return what a what-if changed and whether it can be reached; nothing for a recorded result."""
    if not (change := result.what_if):
        return []
    changes = []
    if change.load_kg is not None:
        changes.append(_("a load of {value:g} kg", value=change.load_kg))
    if change.raise_m is not None:
        changes.append(_("the work moved by {value:+.0f} cm in height", value=100 * change.raise_m))
    if change.work_height_m is not None:
        changes.append(_("the work at {value:.0f} cm", value=100 * change.work_height_m))
    if change.sex and change.stature_m:
        changes.append(_("a {sex} of {value} cm", sex=_SEXES[change.sex], value=round(100 * change.stature_m)))
    notes = [_("This is a simulation, not an observation. Changed: {changes}.", changes=joined(", ", changes))]
    if (missed := result.out_of_reach) is None:
        return notes
    if not missed.any():
        return [*notes, _("All of the work is within reach.")]
    time = duration_text(result.assessment.duration_s[missed].sum())
    return [
        *notes,
        _(
            "The work is out of reach for {time}, first at {start}; there the nearest pose is scored.",
            time=time,
            start=clock(result.assessment.time_s[missed.argmax()]),
        ),
    ]


def methods_table(result: Result) -> Table:
    """One row for each method of the registry."""
    findings = result.findings
    rows: Rows = [[method.name, *_finding_cells(findings.by_method[method.key])] for method in METHODS]
    header = [_("Method"), _("Result"), _("Range"), _("Risk"), _("Meaning")]
    return Table(_("Results by method"), header, rows, [MARK_NOTE] * any(findings.marked.values()))


def _finding_cells(finding: Finding) -> list[Cell | str]:
    if finding.risk is None and finding.value is None:
        return [Cell(finding.meaning, span=4)]
    known = finding.value is not None or bool(finding.risk)
    value = replace(number(finding.value, finding.digits, f" {finding.unit}".rstrip()), bold=True)
    rated = level(finding.risk) if known and finding.risk is not None else Cell("")
    return [marked(value, known and finding.marked), finding.span, rated, finding.meaning]


def seen_table(result: Result) -> Table:
    """How the recording's length divides, with cautions on what was not seen."""
    seconds, whole_s = coverage_seconds(result), max(length_s(result), 1e-9)
    rows: Rows = [[SEEN_LABELS[name], duration(part_s), percent(part_s / whole_s)] for name, part_s in seconds.items()]
    return Table(_("How much was seen"), [_("Seen"), _("Time"), _("Share")], rows, _seen_notes(result))


def seen_bar(result: Result) -> Cell:
    """Draw the shares of ``seen_table``."""
    seconds = coverage_seconds(result)
    shares = shares_of(np.array(list(seconds.values())))
    return Cell("", bar=tuple(zip(shares, (SEEN_CODES[name] for name in seconds), strict=True)))


def _seen_notes(result: Result) -> list[Text]:
    assessment, motion, notes = result.assessment, result.motion, []
    scored_s, seconds = assessment.exposure_s.sum(), coverage_seconds(result)
    hidden = [
        joined(" ", (_PARTS_IN_A_SENTENCE[part], percent(share).text))
        for part, flags in zip(PARTS, assessment.marked, strict=True)
        if (share := assessment.duration_s[flags].sum() / max(scored_s, 1e-9)) >= 0.005
    ]
    if hidden:
        notes.append(_("Filled from templates: {parts}.", parts=joined(", ", hidden)))
    if seconds["missing"] + seconds["excluded"] > 0.05:
        notes.append(_("Time not seen or excluded does not count as exposure."))
    known = assessment.scored | assessment.conditions.excluded
    starts_s = np.append(assessment.time_s[0], (assessment.time_s + assessment.duration_s)[known])
    gaps_s = np.append(assessment.time_s[known], assessment.time_s[0] + length_s(result)) - starts_s
    if gaps_s.max() >= 1:
        notes.append(
            _(
                "The longest stretch not seen is {length}, from {start}.",
                length=duration_text(gaps_s.max()),
                start=clock(starts_s[gaps_s.argmax()]),
            )
        )
    cautions = {
        _("Frames with no depth: {count:,}.", count=motion.lost.sum()): motion.lost.any(),
        _("Under a minute was scored, too little to show long holds, or the pace of a day."): 0 < scored_s < 60,
        _("The floor was not in view: heights and the vertical were taken from the person."): scored_s > 0
        and not all(placement.floor_seen for placement in motion.placements),
        _("The camera was moved during the recording."): len(motion.placements) > 1,
    }
    return notes + [caution for caution, applies in cautions.items() if applies]
