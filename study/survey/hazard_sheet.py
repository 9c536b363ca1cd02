"""유해요인조사표, the hazard survey sheet of one job, with the results of the tools."""

import base64
import io
from collections.abc import Sequence
from operator import truediv
from pathlib import Path

from PIL import Image

from ...core.language import _, in_context, joined
from ...reports.document.blocks import (
    WIDTH_MM,
    Block,
    Facts,
    Grid,
    Heading,
    Paragraph,
    Part,
    Pictures,
    Section,
    notes,
    section,
)
from ...reports.document.cells import Cell, Rows, Table, level, number
from ...reports.verdict import method_name, needs_text
from ...results.wording import duration_text, risk_label
from ..columns import FREQUENCIES, JOBS, OCCASIONS, SITUATION, TABLES, WORKLOADS
from ..day import Day
from ..digest import Digest
from ..entries import Entry, says_none
from ..outcome import StudyOutcome
from ..photos import pixels_only
from ..unit_task import UnitTask
from .cells import day_burdens, mark_note, provisional_cell, risk_cell, task_burdens
from .task_hazards import TO_ASK, hazards_table

_ELEMENTS_SHOWN = 8
_PHOTOS_IN_A_ROW, _PHOTO_PIXELS, _PHOTO_MM, _PHOTO_GAPS_MM = 3, 800, 45, 10
_EDITION = _(
    "This follows form 1 of Ministry of Employment and Labor Notice 2020-12. Step 3-1 follows KOSHA GUIDE E-G-1-2025. "
    "Both were taken from secondary sources. Check it against the official form where that is compulsory, as after a "
    "case of illness."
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
    workers = outcome.workers_of(tasks)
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
        *section(_workload_table(outcome, tasks), "form"),
        *section(_day_table(job, workers), "form dense"),
    ]
    for at, task in enumerate(tasks):
        heading: list[Block] = [
            Heading(_("Step 3: hazards and their causes"), 3),
            Facts([(in_context("study", "Job"), job.name)], [(_("Workers"), ", ".join(day.name for day in workers))]),
        ]
        blocks += [Section([*heading * (not at), *_task_blocks(outcome, task)]), *_tool_blocks(task.worst)]
    return Part(blocks)


def _across(pairs: list[tuple[str, str]]) -> tuple[list[str], Rows]:
    return [label for label, _value in pairs], [[value for _label, value in pairs]]


def _change(text: str) -> str:
    return _("No change") if says_none(text) else text or TO_ASK


def _workload_table(outcome: StudyOutcome, tasks: list[UnitTask]) -> Table:
    rows: Rows = []
    for task in tasks:
        load, often = task.entry["workload"], task.frequency
        scales = [
            joined(" ", (score, words[score])) if score else TO_ASK
            for score, words in ((load, WORKLOADS), (often, FREQUENCIES))
        ]
        total = number(int(load) * int(often)) if load and often else ""
        rows.append([task.name, task_burdens(outcome, task), *scales, total])
    header = [_("Unit task"), _("Burden task no."), _("Workload (A)"), _("Frequency (B)"), _("Total (A×B)")]
    note = _(
        "A and B are the workers' own ratings, from 1 to 5. If B was not asked, it is taken from the hours of a "
        "task that lasts 4 hours a day or more."
    )
    return Table(_("Step 2: workload and frequency"), header, rows, [note])


def _day_table(job: Day, workers: Sequence[Day]) -> Table:
    """The job's day, and those of its workers who have another."""
    rows: Rows = []
    for day in (job, *(each for each in workers if each.spells != job.spells)):
        name = Cell(_("{job}: the whole day", job=day.name), bold=True)
        worst = ", ".join(
            dict.fromkeys(task.name for task, hours in day.spells if hours != 0 and day.risk_of(task) == day.risk)
        )
        said = [_("Its risk is that of: {tasks}", tasks=worst)] * bool(day.risk)
        burdens = joined("\n", (*said, joined(": ", (_("Burden task no."), day_burdens(day)))))
        rows.append([name, _("{amount} h", amount=round(day.hours, 1)), risk_cell(day.risk), burdens])
        rows += [
            [joined(", ", filter(None, (each.name, each.side))), each.value, _level(each.risk), each.meaning]
            for each in day.scores
        ]
    note = _(
        "All of a day's lifts are assessed together, and so is all of its hand work. Rest counts only where it was "
        "stated."
    )
    return Table(_("The whole day"), [_("Item"), _("Result"), _("Risk"), _("Meaning")], rows, [note])


def _level(risk: int | None) -> Cell | str:
    return "" if risk is None else level(risk)


def _task_blocks(outcome: StudyOutcome, task: UnitTask) -> list[Block]:
    worst, risk = task.worst, outcome.risk_of(task)
    beside = [Paragraph(_basis(task))]
    if task.risk is not None and risk is not None and risk > task.risk:
        said = _("On its own its risk is {risk}. It is higher with the day's other work.")
        beside += notes([said(risk=risk_label(task.risk, in_sentence=True))], "strong")
    waiting = _("Provisional until these are given: {inputs}.", inputs=needs_text(tuple(worst.needs)))
    beside += notes([waiting] * bool(worst.needs), "strong")
    beside += notes([*worst.notes, *filter(None, [task.entry["remarks"]])])
    pictures = [(base64.b64decode(each), _("Key posture")) for each in worst.pictures]
    aside = joined(": ", (_("Burden task no."), task_burdens(outcome, task)))
    return [
        Heading(task.name, 2, aside, None if risk is None else level(risk)),
        *([Pictures(pictures, 32, beside)] if pictures else beside),
        *_photo_rows([path for path in task.entry.paths("photos", outcome.folder) if path.exists()]),
        Grid(hazards_table(outcome, task), "form dense"),
    ]


def _photo_rows(paths: Sequence[Path]) -> list[Block]:
    """A row is made lower if its photographs would be wider than the page."""
    rows: list[Block] = []
    for at in range(0, len(paths), _PHOTOS_IN_A_ROW):
        photos = [pixels_only(path, _PHOTO_PIXELS) for path in paths[at : at + _PHOTOS_IN_A_ROW]]
        heights_wide = sum(truediv(*Image.open(io.BytesIO(each)).size) for each in photos)
        height_mm = min(_PHOTO_MM, (WIDTH_MM - _PHOTO_GAPS_MM) / heights_wide)
        rows.append(Pictures([(each, _("Photograph of the work")) for each in photos], height_mm))
    return rows


def _basis(task: UnitTask) -> str:
    """Say what the task's scores rest on."""
    count, scored = len(task.digests), duration_text(task.scored_s)
    said: list[str] = [_("Recordings: {count}, with {time} scored.", count=count, time=scored)]
    if not task.entry["recordings"]:
        said = [_("Not recorded: scored from typed values.")]
    said += [_("The details are from the worst recording, {name}.", name=task.worst.name)] * (count > 1)
    said += dict.fromkeys(each.simulation for each in task.digests if each.simulation)
    if task.entry["method"]:
        said.append(_("The assessor chose {method} to decide it.", method=method_name(task.entry["method"])))
    return joined(" ", said)


def _tool_blocks(digest: Digest) -> list[Block]:
    elements: Rows = [
        [
            joined("", (title, *[joined("", (" [", standing, "]"))] * bool(standing))),
            often,
            a_day or "–",
            score,
            _level(risk),
        ]
        for title, often, a_day, score, risk, standing in digest.elements[:_ELEMENTS_SHOWN]
    ]
    tools: Rows = [
        [method_name(key), value, provisional_cell(risk) if key in digest.unsettled else _level(risk), meaning]
        for key, value, risk, meaning in digest.methods
    ]
    tables = (
        Table("", [_("Work element"), _("As seen"), _("In a day"), _("Score"), _("Risk")], elements),
        Table("", [_("Step 3-1: tool"), _("Result"), _("Risk"), _("Meaning")], tools),
    )
    by_reason: dict[str, list[str]] = {}
    for key, why in digest.unapplied:
        by_reason.setdefault(why, []).append(method_name(key))
    reasons = [joined("", (joined(", ", names), " (", why, ")")) for why, names in by_reason.items()]
    said = [_("Not applied: {methods}.", methods=joined("; ", reasons))] * bool(reasons)
    if (more := len(digest.elements) - _ELEMENTS_SHOWN) > 0:
        said.insert(0, _("The recording's own report lists {count} more work elements.", count=more))
    return [
        *(Section([Grid(table, "form dense")]) for table in tables if table.rows),
        *notes([*said, *mark_note(elements)]),
    ]
