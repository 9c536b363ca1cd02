"""A result in one line, for a terminal."""

from pathlib import Path

from ..ergonomics.assessment import RISK_NAMES
from .result import Result
from .store.folder import edited_files
from .summary import length_s


def headline(result: Result) -> str:
    findings, assessment = result.findings, result.assessment
    seen = f"{assessment.exposure_s.sum():.1f} of {length_s(result):.1f} s scored"
    if findings.undetermined:
        return "undetermined: the camera seems wrongly described"
    if findings.risk is None:
        return f"nobody to score; {seen}"
    parts = []
    for method in ("rula", "reba", "owas"):
        peak = findings.peaks[method]
        span = f" ({peak.lowest}-{peak.highest})" if peak.lowest != peak.highest else ""
        parts.append(f"{method.upper()} {peak.value}{span}" + " from templates" * peak.marked)
    if assessment.lifts:
        parts.append(f"{len(assessment.lifts)} lift" + "s" * (len(assessment.lifts) > 1))
    if result.out_of_reach is not None and result.out_of_reach.any():
        parts.append(f"out of reach for {assessment.duration_s[result.out_of_reach].sum():.1f} s")
    return f"{RISK_NAMES[findings.risk].replace('_', ' ')} risk; {', '.join(parts)}; {seen}"


def remarks(result: Result, edited_before: set[Path]) -> tuple[str, ...]:
    """Return what the user should hear after a result was stored."""
    kept = sorted(edited_files(result.folder) - edited_before) if result.folder else []
    faults = (fault.text for fault in result.motion.faults)
    return (*faults, *result.notes, *result.task.notes, *(f"Your edited file is kept as {path.name}." for path in kept))
