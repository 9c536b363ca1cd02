"""The survey's parts in their order, and its second: the ranking in full, and what is open."""

from ...core.language import _, joined
from ...reports.document.blocks import Block, Document, Heading, Paragraph, Part, Section, notes, section
from ..columns import JOBS
from ..outcome import StudyOutcome
from ..overview import overview_of
from .cells import signatures
from .checklist import checklist
from .first_page import first_page
from .hazard_sheet import hazard_sheet
from .plan import improvement_plan
from .ranking import follow_up_table, ranking_table, workers_table

_POINTS_SHOWN = 12


def hazard_survey_of(outcome: StudyOutcome, lang: str) -> Document:
    """Of the symptom answers it tells only which jobs they raise."""
    title = _("Survey of musculoskeletal hazards")
    sheets = [
        hazard_sheet(outcome, entry, job) for entry in outcome.entries[JOBS] if (job := outcome.job(entry["job"]))
    ]
    parts = [
        first_page(overview_of(outcome), title),
        _findings(outcome),
        checklist(outcome, lang),
        *sheets,
        improvement_plan(outcome),
    ]
    return Document(joined(": ", filter(None, (title, outcome.site["site"]))), parts)


def _findings(outcome: StudyOutcome) -> Part:
    points = outcome.open_points
    more = [_("And {count} more, which the study's window lists.", count=len(points) - _POINTS_SHOWN)]
    bullets = [Paragraph(point, "bullet") for point in points[:_POINTS_SHOWN] + more * (len(points) > _POINTS_SHOWN)]
    made = _("The scores come from recordings and typed values. The symptom survey is reported apart.")
    summary: list[Block] = [Heading(_("Summary of findings")), Paragraph(outcome.site["summary"], "box")]
    blocks: list[Block] = [
        Heading(_("Findings"), 1, outcome.site["site"]),
        *section(ranking_table(outcome), "form ranking"),
        *section(workers_table(outcome), "form ranking"),
        *(section(follow_up_table(outcome, outcome.baseline), "form") if outcome.baseline else ()),
        *[Section([Heading(_("Open points and remarks")), *bullets])] * bool(points),
        Section([*summary, signatures(outcome.site), *notes([made])]),
    ]
    return Part(blocks)
