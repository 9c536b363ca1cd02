"""The symptom questionnaire as a blank to hand out, and its answers in tables."""

from collections.abc import Mapping, Sequence

from ..core.language import _, in_context, joined
from ..reports.document.blocks import Block, Document, Facts, Grid, Heading, Paragraph, Part, Section, notes, section
from ..reports.document.cells import Cell, Rows, Table, number
from .symptoms import BODY_PARTS, CLASSES, LEAST_GROUP, QUESTIONS, Answer, may_be_shown, shown_groups

_TITLE = _("Musculoskeletal symptom questionnaire")
_EDITION = _(
    "After form 2 of Ministry of Employment and Labor Notice 2020-12, from secondary sources. Check it against the "
    "official form where that is compulsory."
)
_YES_NO = (_("no"), _("yes"))
_ABOUT_YOU = {
    _("Do you do any of these for 30 minutes or more, at least twice a week?"): (
        _("computer"), _("playing an instrument"), _("knitting, embroidery, calligraphy"),
        _("tennis, badminton, squash"), _("football, foot volleyball, basketball, skiing"), _("none of these"),
    ),
    _("How much housework do you do in a day?"): (
        _("hardly any"), _("under 1 hour"), _("1 to 2 hours"), _("2 to 3 hours"), _("3 hours or more"),
    ),
    _("Has a doctor found rheumatoid arthritis, diabetes, lupus, gout or alcoholism in you?"): (
        _("no"), _("yes, and it is cured"), _("yes, under treatment or watch"),
    ),
    _("Have you been hurt in sport or in an accident? If so, where?"): (_("no"), *BODY_PARTS.values()),
    _("How hard is your present work on your body?"): (
        _("not hard at all"), _("bearable"), _("somewhat hard"), _("hard"), _("very hard"),
    ),
}  # fmt: skip
_LED_TO = (
    _("clinic"),
    _("pharmacy"),
    _("sick leave, compensation"),
    _("change of job"),
    _("none of these"),
    _("other"),
)


def questionnaire(site: str) -> Document:
    """Return the blank, for one worker."""
    person = (
        _("Full name"), _("Age"), _("Sex"), _("Department"), in_context("study", "Job"), _("Years here"), _("Married"),
        _("Years in this job"), _("Hours a day"), _("Breaks, minutes"), _("Previous job"), _("Years in it"),
    )  # fmt: skip
    blocks: list[Block] = [
        Heading(_TITLE, 1, site),
        Heading(_("I. About you")),
        Facts(fields=[(label, "") for label in person]),
    ]
    for at, (question, options) in enumerate(_ABOUT_YOU.items(), 1):
        blocks += [Paragraph(joined(". ", (at, question)), "strong"), Paragraph(_boxes(options, "    "))]
    gate = _("In the past year, has your work given you pain, aching, stiffness, burning, numbness or tingling?")
    sides = _boxes((_("right"), _("left"), _("both sides")))
    rows: Rows = [[_("Which side"), *("" if part in ("neck", "back") else sides for part in BODY_PARTS)]]
    for asked, answers in QUESTIONS.values():
        rows.append([asked, *[_boxes([joined(" ", (chr(0x2460 + at), each)) for at, each in enumerate(answers)])] * 6])
    rows += [[_("Also in the past week"), *[_boxes(_YES_NO)] * 6], [_("What it led to"), *[_boxes(_LED_TO)] * 6]]
    second: list[Block] = [
        Heading(_("II. Symptoms")),
        Paragraph(gate, "strong"),
        Paragraph(_boxes((_("no: you have finished"), _("yes: fill in a column for each part that hurts")), "    ")),
        Grid(Table("", [_("Body part"), *BODY_PARTS.values()], rows), "form dense"),
    ]
    severities = _(
        "Mild: not noticed while busy. Moderate: felt at work, and gone after rest at home. Severe: it goes on at "
        "home. Very severe: it hinders work and daily life."
    )
    purpose = _("Your answers serve to prevent illness. They cannot be used to prove or to deny one.")
    return Document(
        _TITLE,
        [Part(blocks), Part([Section([*second, *notes([severities]), *notes([purpose, _EDITION])])], follows=True)],
    )


def _boxes(options: Sequence[str], between: str = "\n") -> str:
    return joined(
        between.replace(" ", "\xa0") + " " * (between != "\n"), (joined("\xa0", ("□", each)) for each in options)
    )


def symptom_report(site: str, answers: Sequence[Answer], process_of: Mapping[str, str]) -> Document:
    """Return the answers by job and by body part, as far as nobody can be told from them."""
    title = _("Symptom survey: results")
    warning = _("Health data. Give it only to those who run the prevention programme.")
    rule = _(
        "A pain complainant has symptoms that last a week or more, come monthly or more, and are severe. Someone to be "
        "managed has the first or the second, and at least moderate pain. A person goes by their worst body part "
        "(KOSHA GUIDE E-G-1-2025). Neither is a diagnosis."
    )
    privacy = _(
        "Jobs are joined until each group has {least} or more people, not all of them unwell. "
        "Body parts are shown only for the whole site.",
        least=LEAST_GROUP,
    )
    blocks: list[Block] = [Heading(title, 1, site), *notes([warning], "notice")]
    if not may_be_shown(answers):
        withheld = _("Answers: {count}. No table is shown, since it could tell who gave which.", count=len(answers))
        return Document(title, [Part([*blocks, Paragraph(withheld), *notes([rule])])])
    groups = {", ".join(jobs): members for jobs, members in shown_groups(answers, process_of).items()}
    by_job: Rows = [[name, *_counts([max(each.classes) for each in members])] for name, members in groups.items()]
    by_job.append([Cell(_("Whole site"), bold=True), *_counts([max(each.classes) for each in answers])])
    by_part: Rows = [
        [label, *_counts([each.classes[at] for each in answers])] for at, label in enumerate(BODY_PARTS.values())
    ]
    header = [_("Answers"), *CLASSES[1:]]
    blocks += section(Table(_("By job"), [in_context("study", "Job"), *header], by_job, [rule, privacy]), "form")
    blocks += section(Table(_("By body part"), [_("Body part"), *header], by_part, [_EDITION]), "form")
    return Document(title, [Part(blocks)])


def _counts(classes: list[int]) -> list[Cell]:
    counts = [sum(max(each, 1) == level for each in classes) for level in (1, 2, 3)]
    return [number(len(classes)), *(Cell(f"{count} ({count / len(classes):.0%})", count) for count in counts)]
