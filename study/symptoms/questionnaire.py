"""The symptom questionnaire, as a blank to hand out. It asks for no name."""

from collections.abc import Sequence

from ...core.language import _, in_context, joined
from ...reports.document.blocks import Block, Document, Facts, Grid, Heading, Paragraph, Part, Section, notes
from ...reports.document.cells import Rows, Table
from .questions import BODY_PARTS, PERSON_COLUMNS, QUESTIONS

_TITLE = _("Musculoskeletal symptom questionnaire")
EDITION = _(
    "This follows form 2 of Ministry of Employment and Labor Notice 2020-12, as secondary sources give it. Check it "
    "against the official form where that is compulsory."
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


def questionnaire(site: str, codes: Sequence[str] = ("",)) -> Document:
    """Return a blank for each code. The boxes that are typed into the table for the answers have its numbers."""
    return Document(_TITLE, [part for code in codes for part in _blank(site, code)])


def _blank(site: str, code: str) -> list[Part]:
    person = (
        _("Age"), _("Sex"), _("Department"), in_context("study", "Job"), _("Years here"), _("Married"),
        _("Years in this job"), _("Hours a day"), _("Breaks, minutes"), _("Previous job"), _("Years in it"),
    )  # fmt: skip
    unnamed = _("Do not write your name. Only the health manager knows whose code this is, so as to offer you care.")
    blocks: list[Block] = [
        Heading(_TITLE, 1, site),
        Heading(_("I. About you")),
        Facts(fields=[(PERSON_COLUMNS["code"], code), *((label, "") for label in person)]),
        *notes([unnamed]),
    ]
    for at, (question, options) in enumerate(_ABOUT_YOU.items(), 1):
        blocks += [Paragraph(joined(". ", (at, question)), "strong"), Paragraph(_boxes(options, "    "))]
    gate = _("In the past year, has your work given you pain, aching, stiffness, burning, numbness or tingling?")
    sides = _boxes((_("right"), _("left"), _("both sides")))
    rows: Rows = [[_("Which side"), *("" if part in ("neck", "back") else sides for part in BODY_PARTS)]]
    for asked, answers in QUESTIONS.values():
        rows.append([asked, *[_boxes(_numbered(answers, 1))] * 6])
    rows += [[_("Also in the past week"), *[_boxes(_YES_NO)] * 6], [_("What it led to"), *[_boxes(_LED_TO)] * 6]]
    second: list[Block] = [
        Heading(_("II. Symptoms"), 2, code),
        Paragraph(gate, "strong"),
        Paragraph(
            _boxes(
                _numbered((_("no: you have finished"), _("yes: fill in a column for each part that hurts")), 0), "    "
            )
        ),
        Grid(Table("", [_("Body part"), *BODY_PARTS.values()], rows), "form dense"),
    ]
    severities = _(
        "Mild: not noticed while busy. Moderate: felt at work, and gone after rest at home. Severe: it goes on at "
        "home. Very severe: it hinders work and daily life."
    )
    purpose = _("Your answers serve to prevent illness. They cannot be used to prove or to deny one.")
    return [Part(blocks), Part([Section([*second, *notes([severities]), *notes([purpose, EDITION])])], follows=True)]


def _numbered(options: Sequence[str], first: int) -> list[str]:
    return [joined(".\xa0", each) for each in enumerate(options, first)]


def _boxes(options: Sequence[str], between: str = "\n") -> str:
    return joined(
        between.replace(" ", "\xa0") + " " * (between != "\n"), (joined("\xa0", ("□", each)) for each in options)
    )
