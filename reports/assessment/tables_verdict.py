"""The recording, each method's result, and how much was seen."""

import numpy as np

from ...core.language import Text, _, joined
from ...ergonomics.change import LIMBS
from ...ergonomics.findings import Findings
from ...ergonomics.methods.entry import Finding, Method, TaskMethod
from ...ergonomics.methods.registry import METHODS
from ...ergonomics.work import PARTS
from ...results.result import Result
from ...results.summary import coverage_seconds, length_s
from ...results.wording import ABOUT_LABELS, NOT_ASSESSED_LABEL, clock, duration_text
from ..document.cells import (
    MARK_NOTE,
    SEEN_CODES,
    Cell,
    Rows,
    Table,
    duration,
    level,
    number,
    percent,
    shares_of,
)
from ..verdict import meaning_of
from .tables_elements import decided_elements, risk_cell, score_cell

SEEN_LABELS = {
    "measured": _("Wholly measured"),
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
_RANGES_NOTE = _(
    "Each method shows its result for the worst element that it applies to. A risk is named only where the method "
    "decides that element. The two ranges show how far the result could move: by the measurement's error, and by the "
    "inputs that are not given."
)
_WORKER = {
    (False, False): _("{stature} cm, {mass} kg (estimated)"),
    (False, True): _("{stature} cm (estimated), {mass} kg (stated)"),
    (True, False): _("{stature} cm (stated), {mass} kg (estimated)"),
    (True, True): _("{stature} cm, {mass} kg (stated)"),
}
_STEPS_SHOWN = 8
_SEXES = {
    "female": _("woman"),
    "male": _("man"),
}


def title(result: Result) -> Text:
    """Return what kind of document it is."""
    if result.what_if:
        return _("What-if simulation")
    return _("Simulation of planned work") if result.plan else _("Ergonomic assessment")


def about_fields(result: Result) -> dict[str, tuple[str, str]]:
    """Return what the assessor fills in: each label, with what was given."""
    return {item: (label, str(result.task.given(item) or "")) for item, label in ABOUT_LABELS.items()}


def made_by(result: Result) -> Text:
    """Return what a document says of its own making."""
    if result.plan:
        return _(
            "Made by ergodepth from a plan, with a digital human. The scores screen for risk; the assessor judges it."
        )
    if result.from_motion_file:
        return _("Made by ergodepth from a motion file. The scores screen for risk; the assessor judges it.")
    return _("Made by ergodepth from depth images alone. The scores screen for risk; the assessor judges it.")


def facts(result: Result) -> list[tuple[str, str]]:
    """Return the recording, its length and the worker, each with its label."""
    assessment = result.assessment
    stated = result.task.given("stature_cm"), result.task.given("mass_kg") or result.scoring.body_mass_kg
    known = _WORKER[bool(stated[0]), bool(stated[1])]
    if result.plan or (result.what_if and result.what_if.sex):
        known = _("{stature} cm, {mass} kg (simulated)")
    body = known(stature=round(100 * assessment.stature_m), mass=round(assessment.body_mass_kg))
    length = _("{length}, {frames:,} frames", length=duration_text(length_s(result)), frames=len(assessment.time_s))
    return [
        (_("Plan"), result.plan.name or result.name)
        if result.plan
        else (
            _("Motion file") if result.from_motion_file else _("Recording"),
            result.recording.name if result.recording else result.name,
        ),
        (_("Cycle time"), _("{seconds:.1f} s", seconds=result.cycle_s)) if result.cycle_s else (_("Length"), length),
        (_("Worker"), body if assessment.scored.any() else "–"),
    ]


def simulation_notes(result: Result) -> list[Text]:
    """Return what was planned, or what a what-if changed and whether it can be reached; otherwise nothing."""
    if result.plan and not result.what_if:
        steps = joined("; ", (step.label for step in result.plan.steps[:_STEPS_SHOWN]))
        more = joined("", (steps, "; …" * (len(result.plan.steps) > _STEPS_SHOWN)))
        return [_("This is a simulation, not an observation. Planned: {steps}.", steps=more)] * bool(result.plan.steps)
    if not (change := result.what_if):
        return []
    changes = [_("{limb} locked", limb=LIMBS[lock.limb]) for lock in change.locks]
    if change.load_kg is not None:
        changes.append(_("a load of {value:g} kg", value=change.load_kg))
    if change.raise_m is not None:
        changes.append(_("the work moved by {value:+.0f} cm in height", value=100 * change.raise_m))
    if change.work_height_m is not None:
        changes.append(_("the work at {value:.0f} cm", value=100 * change.work_height_m))
    if change.destination_height_m is not None:
        changes.append(_("the load set down at {value:.0f} cm", value=100 * change.destination_height_m))
    if change.closer_m is not None:
        way = (
            _("the work up to {value:.0f} cm closer") if change.closer_m >= 0 else _("the work {value:.0f} cm further")
        )
        changes.append(way(value=abs(100 * change.closer_m)))
    if change.turn_deg is not None:
        changes.append(_("a turn of at most {value:g}°", value=change.turn_deg))
    if change.lifts_per_min is not None:
        changes.append(_("{value:g} lifts a minute", value=change.lifts_per_min))
    changes += [_("only in {task}", task=change.task)] * bool(change.task)
    if change.between_s:
        changes.append(_("only from {start:g} to {end:g} s", start=change.between_s[0], end=change.between_s[1]))
    changes += [_("giving way to the scene")] * change.in_scene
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
            "The work is out of reach for {time}, first at {start}. At those times the nearest pose is scored.",
            time=time,
            start=clock(result.assessment.time_s[missed.argmax()]),
        ),
    ]


def methods_table(result: Result) -> Table:
    """One row for each method that was applied, which says whether it counts or is for reference."""
    findings = result.findings
    rows: Rows = []
    names: dict[str, list[str]] = {}  # Methods that are not assessed for one reason share a row.
    for method in (each for each in METHODS if each.key in findings.by_method):
        if (finding := findings.by_method[method.key]).assessed:
            rows.append([method.name, *_finding_cells(findings, method, finding)])
        else:
            names.setdefault(meaning_of(finding), []).append(method.name)
    rows += [
        [Cell(joined(", ", skipped), span=4), NOT_ASSESSED_LABEL, Cell(why, span=2)] for why, skipped in names.items()
    ]
    header = [_("Method"), _("Result"), _("By error"), _("By inputs"), _("Risk"), _("Meaning"), _("Element")]
    guessed = any(finding.marked for finding in findings.by_method.values())
    return Table(_("Results by method"), header, rows, [_RANGES_NOTE, *[MARK_NOTE] * guessed])


def _finding_cells(findings: Findings, method: Method, finding: Finding) -> list[Cell | str]:
    if finding.risk is None and finding.value is None:
        return [Cell("", span=3), _("For reference"), Cell(finding.meaning, span=2)]
    if finding.risk is None and not (
        isinstance(method, TaskMethod) and method.of_recording
    ):  # Its meaning says that it is for reference.
        return [score_cell(finding), finding.error_span, finding.span, Cell(finding.meaning, span=3)]
    numbered = enumerate(decided_elements(findings), 1)
    at, element = next((each for each in numbered if finding in each[1].typical.by_method.values()), (None, None))
    if finding.risk is None or findings.risk is None:
        rated = Cell(_("For reference"))
    elif element is None:
        rated = level(finding.risk)
    else:
        decides = element.typical.finding is finding
        rated = risk_cell(findings, element.typical) if decides else Cell(_("Also counts"))
    return [score_cell(finding), finding.error_span, finding.span, rated, finding.meaning, number(at)]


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
        _(
            "The worker stood up to {cm:.0f} cm from the floor. Heights are counted from what they stood on.",
            cm=100 * motion.furthest_ground_m,
        ): motion.furthest_ground_m > 0,
        _("Frames with no depth: {count:,}.", count=motion.lost.sum()): motion.lost.any(),
        _("Under a minute was scored. That is too little to show long holds, or the pace of a day."): 0 < scored_s < 60,
        _("The floor was not in view: heights and the vertical were taken from the person."): scored_s > 0
        and not all(placement.floor_seen for placement in motion.placements),
        _("The camera was moved during the recording."): len(motion.placements) > 1,
    }
    return notes + [caution for caution, applies in cautions.items() if applies]
