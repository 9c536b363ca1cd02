"""유해요인조사표, the hazard survey sheet of one job, with the results of the tools."""

import base64

from ..core.language import _, in_context, joined
from ..reports.document.blocks import Block, Facts, Grid, Heading, Paragraph, Part, Pictures, Section, notes, section
from ..reports.document.cells import Cell, Rows, Table, level, number
from ..reports.verdict import method_name, needs_text
from ..results.wording import NOT_ASSESSED_LABEL, duration_text
from .columns import ASKED_HAZARDS, FREQUENCIES, JOBS, OCCASIONS, SITUATION, TABLES, TASKS, WORKLOADS
from .entries import Entry, says_none
from .outcome import Day, StudyOutcome, UnitTask

TO_ASK = _("to be asked")
_HAZARDS = {
    "repetition": _("Repetition"),
    "posture": _("Awkward posture"),
    "force": _("Excessive force"),
    **{name: TABLES[TASKS].columns[name].label for name in (*ASKED_HAZARDS, "other_hazard")},
}
_EDITION = _(
    "After form 1 of Ministry of Employment and Labor Notice 2020-12, and for step 3-1 KOSHA GUIDE E-G-1-2025, from "
    "secondary sources. Check it against the official form where that is compulsory, as after a case of illness."
)


def hazard_sheet(outcome: StudyOutcome, entry: Entry, job: Day) -> Part:
    """Return one job's sheets."""
    site, columns, tasks = outcome.site, TABLES[JOBS].columns, [task for task, _hours in job.spells]
    overview = [
        (_("Survey date"), site["date"]),
        (_("Surveyor"), site["surveyor"]),
        (_("Department"), entry["department"]),
    ]
    named = [
        (_("Process"), entry["process"]),
        (in_context("study", "Job"), job.name),
        (_("Occasion"), OCCASIONS.get(site["occasion"], "")),
    ]
    situation: Rows = [[columns[name].label, _change(entry[name])] for name in SITUATION]
    workers = ", ".join(day.name for day in outcome.workers if any(task in tasks for task, _hours in day.spells))
    listed = joined("   ", (f"{at}) {task.name}" for at, task in enumerate(tasks, 1)))
    blocks: list[Block] = [
        Heading(_("Hazard survey sheet"), 1, job.name),
        *notes([_EDITION]),
        Section([Heading(_("A. Overview")), Grid(Table("", *_across([*overview, *named])), "form")]),
        *section(Table(_("B. Workplace situation"), [_("Item"), _("Change")], situation), "form"),
        Section(
            [
                Heading(_("C. Work conditions, step 1: the job's unit tasks")),
                *notes([entry["description"]] * bool(entry["description"]), "plain"),
                Paragraph(listed),
            ]
        ),
        *section(_workload_table(tasks), "form"),
    ]
    for at, task in enumerate(tasks):
        heading: list[Block] = [
            Heading(_("Step 3: hazards and their causes"), 3),
            Facts([(in_context("study", "Job"), job.name)], [(_("Workers"), workers)]),
        ]
        blocks.append(Section([*heading * (not at), *_task_blocks(task)]))
    return Part(blocks)


def _across(pairs: list[tuple[str, str]]) -> tuple[list[str], Rows]:
    return [label for label, _value in pairs], [[value for _label, value in pairs]]


def _change(text: str) -> str:
    return _("No change") if says_none(text) else text or TO_ASK


def burden_text(day: Day) -> str:
    """Return the numbers of the burden tasks that apply, and of those that are still open."""
    applies, unsettled = (", ".join(map(str, day.burden_numbers(status))) for status in ("applies", "needs_input"))
    if day.spells and all(task.exempt for task, _hours in day.spells):
        return _("exempt")
    parts = [applies] * bool(applies) + [_("open: {numbers}", numbers=unsettled)] * bool(unsettled)
    return joined("; ", parts) if parts else _("none")


def alone(task: UnitTask) -> Day:
    """Return a unit task's own hours as a day."""
    return Day(task.name, [(task, task.hours)])


def risk_cell(risk: int | None) -> Cell:
    """Name a risk, or that there is none."""
    return Cell(NOT_ASSESSED_LABEL) if risk is None else level(risk)


def _workload_table(tasks: list[UnitTask]) -> Table:
    rows: Rows = []
    for task in tasks:
        load, often = task.entry["workload"], task.frequency
        scales = [
            joined(" ", (score, words[score])) if score else TO_ASK
            for score, words in ((load, WORKLOADS), (often, FREQUENCIES))
        ]
        rows.append(
            [task.name, burden_text(alone(task)), *scales, number(int(load) * int(often)) if load and often else ""]
        )
    header = [_("Unit task"), _("Burden task no."), _("Workload (A)"), _("Frequency (B)"), _("Total (A×B)")]
    note = _("A and B are the workers' own ratings, from 1 to 5. Where B was not asked, 4 or more hours a day give it.")
    return Table(_("Step 2: workload and frequency"), header, rows, [note])


def _task_blocks(task: UnitTask) -> list[Block]:
    worst, scored_s = task.worst, sum(each.scored_s for each in task.digests)
    basis = _("Recordings: {count}, with {time} scored.", count=len(task.digests), time=duration_text(scored_s))
    beside = [Paragraph(basis if task.entry["recordings"] else _("Not recorded: scored from typed values."))]
    beside += notes(
        [_("Provisional until these are given: {inputs}.", inputs=needs_text(tuple(worst.needs)))] * bool(worst.needs),
        "strong",
    )
    beside += notes([*worst.notes, *filter(None, [task.entry["remarks"]])])
    pictures = [(base64.b64decode(each), _("Key posture")) for each in worst.pictures]
    causes = [(hazard, cause) for hazard, cause, _remedy in worst.causes]
    causes += [(name, task.entry[name] or TO_ASK) for name in ASKED_HAZARDS if not says_none(task.entry[name])]
    causes += [("other_hazard", task.entry["other_hazard"])] * bool(task.entry["other_hazard"])
    by_hazard: Rows = [
        [label, joined("\n", found)]
        for name, label in _HAZARDS.items()
        if (found := [cause for hazard, cause in causes if hazard == name])
    ]
    tools: Rows = [
        [method_name(key), value, "" if risk is None else level(risk), meaning]
        for key, value, risk, meaning in worst.methods
    ]
    aside = joined(": ", (_("Burden task no."), burden_text(alone(task))))
    return [
        Heading(task.name, 2, aside, None if task.risk is None else level(task.risk)),
        *([Pictures(pictures, 32, beside)] if pictures else beside),
        Grid(Table("", [_("Hazard"), _("Cause")], by_hazard or [[_("none"), ""]]), "form dense"),
        *[Grid(Table("", [_("Step 3-1: tool"), _("Result"), _("Risk"), _("Meaning")], tools), "form dense")]
        * bool(tools),
    ]
