"""The survey's first page: the study's overview, on one sheet for a plant manager."""

import base64

from ...core.language import _, in_context, joined
from ...ergonomics.lifts.rating import OVER_LIMIT
from ...reports.assessment.moment_pictures import BODY_PICTURE
from ...reports.document.blocks import Block, Columns, Facts, Heading, Key, Paragraph, Part, Pictures, notes, section
from ...reports.document.cells import Cell, Rows, Table, level, number
from ..body_parts import BODY_PARTS
from ..columns import JOBS, OCCASIONS, SITE, TABLES
from ..overview import STAGE_CODES, STAGES, Measure, StudyOverview
from .cells import day_burdens, day_risk_cell, exposure_cell, provisional_note
from .task_hazards import causes_in_its_days

_JOBS_SHOWN, _URGENT_SHOWN, _POINTS_SHOWN = 10, 3, 5


def first_page(overview: StudyOverview, title: str) -> Part:
    """Long lists are cut short here, and stand in full on the pages that follow."""
    outcome, site = overview.outcome, overview.outcome.site
    counts = [
        (_("Processes"), str(len({job["process"] for job in outcome.entries[JOBS]}))),
        (in_context("a count", "Jobs"), str(len(outcome.jobs))),
        (_("Unit tasks"), str(len(outcome.tasks))),
    ]
    blocks: list[Block] = [
        Heading(title, 1, OCCASIONS.get(site["occasion"], "")),
        Facts(counts, [(TABLES[SITE].columns[name].label, site[name]) for name in ("site", "date", "surveyor")]),
        *notes(overview.conclusions, "strong"),
        *section(_jobs_table(overview), "form"),
        *_most_urgent(overview),
        Columns(_missing(overview), _progress(overview)),
    ]
    return Part(blocks, one_sheet=True)


def _most_urgent(overview: StudyOverview) -> list[Block]:
    """The first jobs' worst unit tasks, each with its picture, its first cause and what usually helps."""
    blocks, pictured = list[Block](), False
    for job in overview.jobs[:_URGENT_SHOWN]:
        if not (job.worst and job.worst.risk >= OVER_LIMIT):
            continue
        task = job.worst.task
        said = [Paragraph(joined(" / ", (job.day.name, task.name)), "action")]
        for cause in causes_in_its_days(overview.outcome, task)[:1]:
            helps = [_("What usually helps: {remedy}", remedy=cause.remedy)] * bool(cause.remedy)
            said += [Paragraph(cause.text), *notes(helps, "plain")]
        said += notes([task.worst.simulation] * bool(task.worst.simulation))
        pictures = [(base64.b64decode(each), BODY_PICTURE) for each in task.worst.pictures[:1]]
        blocks += [Pictures(pictures, 28, said)] if pictures else said
        pictured |= bool(pictures)
    hidden = _("Stripes on a figure and the sign † mean that the camera did not see that limb.")
    return [Heading(_("First to improve")), *blocks, *notes([hidden] * pictured)] if blocks else []


def _jobs_table(overview: StudyOverview) -> Table:
    jobs = overview.jobs[:_JOBS_SHOWN]
    rows: Rows = [
        [
            number(rank), job.day.name, number(job.day.people or None), f"{job.day.hours:.1f}",
            day_risk_cell(job.day),
            *(level(job.parts[part].risk) if part in job.parts else Cell("–") for part in BODY_PARTS),
            exposure_cell(job.day), day_burdens(job.day),
        ]
        for rank, job in enumerate(jobs, 1)
    ]  # fmt: skip
    header = [
        "#",
        in_context("study", "Job"),
        _("Head count"),
        _("Hours"),
        _("Day's risk"),
        *BODY_PARTS.values(),
        _("Exposure"),
        _("Burden task no."),
    ]
    said = [_("Exposure combines risk and hours, and sets the order. A dash means that the part was not assessed.")]
    said += provisional_note(job.day for job in jobs)
    said += [_("The next page has all {count} jobs.", count=len(overview.jobs))] * (len(overview.jobs) > len(jobs))
    return Table(_("Jobs, the most urgent first"), header, rows, [joined(" ", said)] * bool(rows))


def _missing(overview: StudyOverview) -> list[Block]:
    points = [each.text for each in overview.outcome.missing]
    said = [Paragraph(each, "bullet") for each in points[:_POINTS_SHOWN]] or [Paragraph(_("Nothing is missing."))]
    return [Heading(_("Still missing")), *said, *_and_more(len(points))]


def _progress(overview: StudyOverview) -> list[Block]:
    heading, measures, stages = Heading(_("The plan's progress")), overview.measures, overview.stages
    if not measures:
        return [heading, Paragraph(_("No work that was assessed needs a measure."))]
    bar = Cell("", bar=tuple((count / len(measures), STAGE_CODES[stage]) for stage, count in stages.items()))
    key = Key([(joined(" ", (STAGES[stage], count)), STAGE_CODES[stage]) for stage, count in stages.items()], bar)
    listed = (Paragraph(_measure_line(each), "bullet") for each in measures[:_POINTS_SHOWN])
    return [heading, key, *listed, *_and_more(len(measures))]


def _measure_line(measure: Measure) -> str:
    return joined(" · ", (measure.text, measure.change, STAGES[measure.stage])) if measure.change else measure.text


def _and_more(count: int) -> list[Paragraph]:
    return notes([_("And {count} more.", count=count - _POINTS_SHOWN)] * (count > _POINTS_SHOWN))
