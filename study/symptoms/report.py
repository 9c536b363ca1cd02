"""The symptom survey's results, by job and by body part."""

from collections.abc import Sequence

from ...core.language import _, in_context
from ...reports.document.blocks import Block, Document, Heading, Paragraph, Part, notes, section
from ...reports.document.cells import Cell, Rows, Table, number
from .groups import LEAST_GROUP, RAISING_COUNT, RAISING_SHARE, Group, Range
from .questionnaire import EDITION
from .questions import BODY_PARTS, CLASSES, COMPLAINANT

RAISING_RULE = _(
    "Symptoms raise a job's priority if at least {count} people are in the class “to be managed” or worse. They must "
    "also be at least {share:.0%} of those who answered.",
    count=RAISING_COUNT,
    share=RAISING_SHARE,
)
_CLASS_RULE = _(
    "A pain complainant has severe symptoms that last a week or more, and that come monthly or more often. Someone to "
    "be managed has at least moderate symptoms that last a week or more, or that come monthly or more often. A person "
    "is classed by their worst body part (KOSHA GUIDE E-G-1-2025). Neither class is a diagnosis."
)
_PRIVACY = _(
    "Jobs are joined until each group has {least} or more people. A count that is near nobody or near everybody is "
    "given as a range, so that no one can work out a colleague's answers.",
    least=LEAST_GROUP,
)
_MANAGED = _("To be managed, or worse")


def symptom_report(site: str, groups: Sequence[Group]) -> Document:
    """The last of ``groups`` is the whole site."""
    title, whole = _("Symptom survey: results"), groups[-1]
    warning = _("Health data. Give it only to those who run the prevention programme.")
    replaces = _("Withdraw any earlier copy of this report. Comparing two copies can reveal an answer that came late.")
    blocks: list[Block] = [Heading(title, 1, site), *notes([warning, replaces], "notice")]
    if not whole.managed:
        withheld = _(
            "Answers: {count}. No table is shown, since it could reveal who gave which answer.", count=whole.size
        )
        return Document(title, [Part([*blocks, Paragraph(withheld), *notes([_CLASS_RULE])])])
    named = [(Cell(", ".join(group.jobs) or _("Whole site"), bold=not group.jobs), group) for group in groups]
    by_job: Rows = [
        [
            name, number(group.size), _counted(group.normal, group),
            _counted(group.managed[0], group), _counted(group.complainants[0], group),
            Cell(_("raised"), risk=2) if group.raises_priority else "",
        ]
        for name, group in named
    ]  # fmt: skip
    crossed: Rows = [
        [name, number(group.size), *(_counted(each, group) for each in group.managed[1:])] for name, group in named
    ]
    by_part: Rows = [
        [label, number(whole.size), _counted(managed, whole), _counted(complainants, whole)]
        for label, managed, complainants in zip(
            BODY_PARTS.values(), whole.managed[1:], whole.complainants[1:], strict=True
        )
    ]
    first, counts = [in_context("study", "Job"), _("Answers")], [_MANAGED, CLASSES[COMPLAINANT]]
    tables = (
        Table(_("By job"), [*first, CLASSES[1], *counts, _("Priority")], by_job, [_CLASS_RULE, RAISING_RULE, _PRIVACY]),
        Table(_("Jobs by body part: to be managed, or worse"), [*first, *BODY_PARTS.values()], crossed),
        Table(_("By body part"), [_("Body part"), _("Answers"), *counts], by_part, [EDITION]),
    )
    return Document(title, [Part([*blocks, *(block for table in tables for block in section(table, "form"))])])


def _counted(count: Range, group: Group) -> Cell:
    least, most = count
    return Cell(f"{least} ({least / group.size:.0%})", least) if least == most else Cell(f"{least}–{most}")
