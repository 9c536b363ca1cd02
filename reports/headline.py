"""A result in one line, for a terminal."""

from pathlib import Path

from ..core.language import Text, _, joined
from ..results.result import Result
from ..results.store.folder import edited_files
from ..results.summary import length_s
from ..results.wording import risk_label
from .verdict import needs_text, what_decides


def headline(result: Result) -> Text:
    """Return the verdict, the score that set it, and how much was scored."""
    findings, assessment = result.findings, result.assessment
    seen = _(
        "{scored:.1f} of {length:.1f} s scored", scored=float(assessment.exposure_s.sum()), length=length_s(result)
    )
    if any(fault.cause == "steep" for fault in result.motion.faults):
        return _("undetermined: the camera looks down too steeply")
    if result.motion.faults:
        return _("undetermined: the camera seems wrongly described")
    missed_s = 0.0 if result.out_of_reach is None else float(assessment.duration_s[result.out_of_reach].sum())
    out_of_reach = _("out of reach for {seconds:.1f} s", seconds=missed_s)
    if findings.infeasible:
        return _("infeasible: {why}", why=out_of_reach)
    if findings.undetermined:
        return _("undetermined: too little was seen; {seen}", seen=seen)
    if findings.risk is None:
        return _("nobody to score; {seen}", seen=seen)
    risk = _("{risk} risk", risk=risk_label(findings.risk, in_sentence=True))
    if findings.could_be is not None and findings.could_be > findings.risk:
        risk = _("{risk}, could be {higher}", risk=risk, higher=risk_label(findings.could_be, in_sentence=True))
    said = [risk, what_decides(findings), seen]
    said += [_("cycle time {seconds:.1f} s", seconds=result.cycle_s)] if result.cycle_s else []
    said += [out_of_reach] * bool(missed_s)
    said += [_("collides with the scene")] * any(contact.colliding_s for contact in result.contacts)
    said += [_("provisional without: {inputs}", inputs=needs_text(findings.needs))] * bool(findings.needs)
    said += [_("actions to review: {count}", count=len(findings.for_review))] * bool(findings.for_review)
    return joined("; ", said)


def remarks(result: Result, edited_before: set[Path]) -> tuple[str, ...]:
    """Return what the user should hear after a result was stored."""
    kept = sorted(edited_files(result.folder) - edited_before) if result.folder else []
    faults = (fault.text for fault in result.motion.faults)
    renamed = (_("Your edited file is kept as {name}.", name=path.name) for path in kept)
    return (*faults, *result.all_notes, *result.task.notes, *renamed)
