"""The survey's parts in their order, and its first: what was found."""

from ...core.language import _, in_context, joined
from ...ergonomics.lifts.rating import OVER_LIMIT
from ...reports.document.blocks import Block, Document, Facts, Heading, Paragraph, Part, Section, notes, section
from ...results.wording import risk_label
from ..columns import JOBS, OCCASIONS, PLAN, SITE, TABLES
from ..outcome import StudyOutcome
from .cells import signatures
from .checklist import checklist
from .hazard_sheet import hazard_sheet
from .plan import improvement_plan, wanting_measures
from .ranking import follow_up_table, ranking_table, workers_table

_POINTS_SHOWN = 12


def hazard_survey_of(outcome: StudyOutcome, lang: str) -> Document:
    """Of the symptom answers it tells only which jobs they raise."""
    title = _("Survey of musculoskeletal hazards")
    sheets = [
        hazard_sheet(outcome, entry, job) for entry in outcome.entries[JOBS] if (job := outcome.job(entry["job"]))
    ]
    parts = [_findings(outcome, title), checklist(outcome, lang), *sheets, improvement_plan(outcome)]
    return Document(joined(": ", filter(None, (title, outcome.site["site"]))), parts)


def conclusions(outcome: StudyOutcome) -> list[str]:
    """Return what the study comes to, in a few sentences."""
    jobs, said = outcome.jobs, list[str]()
    tasks = [[task for task, _hours in job.spells] for job in jobs]
    burdened = sum(any(map(outcome.burdens_of, each)) for each in tasks)
    unsettled = sum(
        any(outcome.burdens_of(task, "needs_input") for task in each)
        for each in tasks
        if not any(map(outcome.burdens_of, each))
    )
    said.append(_("Jobs with a burden task: {count} of {all}.", count=burdened, all=len(jobs)))
    said += [_("Jobs for which that is still open: {count}.", count=unsettled)] * bool(unsettled)
    risky = sum((job.risk or 0) >= OVER_LIMIT for job in jobs)
    said.append(_("Jobs of medium risk or more: {count} of {all}.", count=risky, all=len(jobs)))
    if unrated := sum(job.risk is None for job in jobs):
        said.append(_("Jobs that could not be assessed: {count}.", count=unrated))
    if jobs and (risk := jobs[0].risk) is not None and (risk >= OVER_LIMIT or jobs[0].raised):
        said.append(
            _("First to improve: {job} ({risk} risk).", job=jobs[0].name, risk=risk_label(risk, in_sentence=True))
        )
    planned, wanted = len(outcome.entries[PLAN]), len(wanting_measures(outcome))
    return said + [
        _("Measures planned: {planned}. Still to be decided: {wanted}.", planned=planned, wanted=wanted)
    ] * bool(planned or wanted)


def _findings(outcome: StudyOutcome, title: str) -> Part:
    site, points = outcome.site, outcome.open_points
    fields = [(TABLES[SITE].columns[name].label, site[name]) for name in ("site", "date", "surveyor")]
    more = [_("And {count} more, which ergodepth study update lists.", count=len(points) - _POINTS_SHOWN)]
    bullets = [Paragraph(point, "bullet") for point in points[:_POINTS_SHOWN] + more * (len(points) > _POINTS_SHOWN)]
    made = _("The scores come from recordings and typed values. The symptom survey is reported apart.")
    counts = [
        (_("Processes"), str(len({job["process"] for job in outcome.entries[JOBS]}))),
        (in_context("a count", "Jobs"), str(len(outcome.jobs))),
        (_("Unit tasks"), str(len(outcome.tasks))),
    ]
    blocks: list[Block] = [
        Heading(title, 1, OCCASIONS.get(site["occasion"], "")),
        Facts(counts, fields),
        *notes(conclusions(outcome), "strong"),
        *section(ranking_table(outcome), "form ranking"),
        *section(workers_table(outcome), "form ranking"),
        *(section(follow_up_table(outcome, outcome.baseline), "form") if outcome.baseline else ()),
        *[Section([Heading(_("Open points and remarks")), *bullets])] * bool(points),
        Section(
            [Heading(_("Summary of findings")), Paragraph(site["summary"], "box"), signatures(site), *notes([made])]
        ),
    ]
    return Part(blocks)
