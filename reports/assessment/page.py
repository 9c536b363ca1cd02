"""The report of one result, as a document."""

from contextlib import nullcontext
from dataclasses import replace

from ...capture.recording import Recording
from ...core.language import _, joined
from ...render.colours import posture_colour
from ...results.result import Result
from ...results.scenery import recording_of
from ...results.summary import coverage_seconds, length_s, posture_seconds
from ...results.wording import duration_text, posture_label, risk_label
from ..document.blocks import (
    Banner,
    Block,
    Columns,
    Document,
    Facts,
    Grid,
    Heading,
    Key,
    Paragraph,
    Part,
    Pictures,
    Section,
    notes,
    section,
)
from ..document.cells import RISK_CODES, SEEN_CODES, colour_code, level, percent
from ..document.writing import document_html
from ..verdict import verdict_of
from . import (
    tables_assumed,
    tables_basis,
    tables_exposure,
    tables_lifting,
    tables_remedies,
    tables_rulings,
    tables_scene,
    tables_verdict,
)
from .moment_pictures import BODY_PICTURE, body_jpeg, depth_jpeg
from .tables_moment import moment_of
from .timeline_chart import timeline_chart_of

RISK_KEY = Key([(risk_label(at), code) for at, code in enumerate(RISK_CODES)])
_HOLDS_SHOWN, _ROWS_SHOWN = 12, 40
_WORST_LIFTS, _LIFTS_SHOWN = 3, 12
_FIRST_FEW = 3
"""Of the remedies, and of the moments that are not sure, fit on the first page."""
_HINT = _(
    "You can type in the blank fields before you print. To keep what you type, enter it in the window or the task file."
)
_PICTURES_NOTE = _(
    "Body parts are coloured by risk, and striped where they were not measured. In the depth image, white "
    "joints are measured, blue interpolated and pink from a template."
)


def report_html(result: Result, lang: str = "en", recording: Recording | None = None) -> str:
    """Return report.html."""
    return document_html(report_of(result, recording), lang)


def report_of(result: Result, recording: Recording | None = None) -> Document:
    """Depth pictures come from ``recording``, or else from the result's file if it is there."""
    parts = [_first_page(result)]
    if result.findings.peaks:
        with nullcontext(recording) if recording else recording_of(result) as depth:
            parts += [_evidence(result, depth), *_appendix(result)]
    return Document(joined(": ", (_("Ergonomic assessment"), result.name)), [*parts, _basis(result)], _HINT)


def seen_section(result: Result) -> Section:
    """Return how much was seen, as a bar."""
    table, whole_s = tables_verdict.seen_table(result), max(length_s(result), 1e-9)
    entries = [
        (
            joined(
                " ",
                (
                    tables_verdict.SEEN_LABELS[name],
                    percent(part_s / whole_s).text,
                    joined("", ("(", duration_text(part_s), ")")),
                ),
            ),
            SEEN_CODES[name],
        )
        for name, part_s in coverage_seconds(result).items()
        if part_s >= 5e-4 or name == "measured"
    ]
    return Section([Heading(table.title), Key(entries, tables_verdict.seen_bar(result)), *notes(table.notes)])


def signature(result: Result) -> Section:
    """Return the line to sign on."""
    about = tables_verdict.about_fields(result)
    made = _("Made by ergodepth from depth images alone. The scores screen for risk; the assessor judges it.")
    return Section([Facts(fields=[about["assessor"], about["date"], (_("Signature"), "")]), *notes([made])])


def _first_page(result: Result) -> Part:
    verdict, about, simulation = (
        verdict_of(result),
        tables_verdict.about_fields(result),
        tables_verdict.simulation_notes(result),
    )
    beside = [Paragraph(verdict.action, "action"), *notes(verdict.reasons, "plain")]
    beside += [Paragraph(verdict.provisional, "strong")] * bool(verdict.provisional)
    blocks: list[Block] = [
        Heading(_("What-if simulation") if simulation else _("Ergonomic assessment"), 1, result.name),
        Facts(tables_verdict.facts(result), [about[item] for item in ("site", "job", "recorded")]),
        *notes([*simulation, *result.all_notes], "notice"),
        Banner(_("Verdict"), verdict.title, verdict.risk, _("Provisional") if verdict.provisional else "", beside),
    ]
    if not result.findings.peaks:
        assumed = section(tables_assumed.assumptions_table(result), "assumptions")
        return Part([*blocks, seen_section(result), *assumed, signature(result)])
    blocks += section(tables_verdict.methods_table(result), "methods")
    blocks += section(tables_rulings.doubts_table(result, _FIRST_FEW), "doubts")
    blocks += section(tables_remedies.exposures_table(result, _FIRST_FEW), "figures exposures")
    return Part([*blocks, seen_section(result), signature(result)])


def _evidence(result: Result, depth: Recording | None) -> Part:
    blocks: list[Block] = [_moment(result, depth, *each) for each in enumerate(result.findings.moments, 1)]
    holds = tables_exposure.holds_table(result, _FIRST_FEW * bool(result.findings.risks.get("iso")))
    blocks += section(tables_rulings.changes_table(result), "changes-made")
    blocks += section(tables_assumed.assumptions_table(result), "assumptions")
    blocks += section(holds, "figures") * bool(holds.rows)
    blocks += section(tables_lifting.lifts_table(result, _WORST_LIFTS), "figures lifts dense")
    blocks += section(tables_scene.scene_table(result), "figures")
    blocks += section(tables_lifting.burden_table(result), "burden dense")
    remarks = Paragraph(tables_verdict.about_fields(result)["remarks"][1], "box")
    return Part([*blocks, Section([Heading(_("Assessor's remarks and agreed actions")), remarks])])


def _moment(result: Result, depth: Recording | None, number: int, frame: int) -> Section:
    moment, images = moment_of(result, frame), [(body_jpeg(result, frame), BODY_PICTURE)]
    beside = [Paragraph(note, "note") for note in (*moment.notes, *[_PICTURES_NOTE] * (number == 1))]
    if picture := depth_jpeg(result, depth, frame):
        images.append((picture, _("The depth image with the tracked joints")))
    elif result.out_of_reach is None:
        beside += notes([_("No depth picture: the recording is not at hand.")])
    else:
        beside += notes([_("No depth picture: this pose is simulated.")])
    title = joined(" · ", filter(None, (_("Moment {number}", number=number), moment.at, moment.posture, moment.task)))
    aside = joined(" · ", (moment.shows, _("frame {frame}", frame=moment.frame)))
    sheets = [Grid(sheet, "worksheet dense") for sheet in moment.worksheets.values()]
    heading = Heading(title, 2, aside, level(moment.risk), f"moment-{number}")
    pictures = Pictures(images, 36 if moment.in_full else 30, beside)
    return Section([heading, pictures, *[Columns(sheets[::2], sheets[1::2])] * moment.in_full])


def _appendix(result: Result) -> list[Part]:
    postures = Key([(posture_label(name), colour_code(posture_colour(name))) for name in posture_seconds(result)])
    legend = _(
        "Strips show the share of each slice of time, and lines its highest value; the pale area reaches the top of "
        "the range. Numbers mark the worst moments."
    )
    blocks: list[Block] = [
        Heading(_("Appendix"), 1),
        Section([Heading(_("Timeline")), timeline_chart_of(result), postures, RISK_KEY, *notes([legend])]),
        *section(tables_exposure.postures_table(result), "figures postures"),
        *section(tables_exposure.levels_table(result), "figures levels"),
        *section(tables_exposure.parts_table(result), "figures levels"),
    ]
    more: list[Block] = [
        *section(tables_exposure.tasks_table(result), "figures"),
        *section(tables_remedies.exposures_table(result), "figures exposures"),
        *section(tables_exposure.angles_table(result), "figures angles"),
        Columns(
            section(tables_exposure.owas_table(result), "figures owas"),
            section(tables_exposure.zones_table(result), "figures"),
        ),
        *section(tables_exposure.holds_table(result, _HOLDS_SHOWN), "figures"),
    ]
    if len(result.assessment.lifts) > _WORST_LIFTS:
        more += section(tables_lifting.lifts_table(result, _LIFTS_SHOWN), "figures lifts dense")
    return [Part(blocks, appendix=True), Part(more, appendix=True, follows=True)]


def _basis(result: Result) -> Part:
    settings, limits = tables_basis.settings_table(result), tables_basis.limits_table()
    middle = (len(settings.rows) + 1) // 2
    halves = (
        [Grid(replace(settings, rows=rows), "settings dense")]
        for rows in (settings.rows[:middle], settings.rows[middle:])
    )
    blocks = [
        *section(tables_basis.rows_table(result, _ROWS_SHOWN), "rows"),
        Section([Heading(settings.title), Columns(*halves), *notes(settings.notes)]),
        Section([Heading(limits.title), *(Paragraph(text, "bullet") for text in limits.notes)]),
    ]
    return Part(blocks, appendix=True)
