"""The report of one result, as a document."""

from contextlib import nullcontext
from dataclasses import replace

from ...capture.recording import Recording
from ...core.language import _, joined
from ...core.spill import release_pages
from ...ergonomics.actions.elements import Element
from ...render.colours import posture_colour
from ...results.action_wording import ACTION_LABELS
from ...results.result import Result
from ...results.scenery import force_marks, recording_of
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
from ..document.cells import RISK_CODES, SEEN_CODES, Table, colour_code, percent
from ..document.writing import document_html
from ..verdict import unseen_time, verdict_of, what_decides
from . import (
    tables_assumed,
    tables_basis,
    tables_elements,
    tables_exposure,
    tables_forces,
    tables_lifting,
    tables_rulings,
    tables_scene,
    tables_verdict,
    worksheets,
)
from .moment_pictures import BODY_PICTURE, LARGE_BODY_SIZE, body_jpeg, depth_jpeg
from .tables_load import load_lines
from .timeline_chart import ACTION_CODES, timeline_chart_of

RISK_KEY = Key([(risk_label(at), code) for at, code in enumerate(RISK_CODES)])
_HOLDS_SHOWN, _ROWS_SHOWN, _LIFTS_SHOWN, _WAITING_SHOWN, _WORKSHEETS = 12, 40, 12, 8, 12
_ELEMENTS_FIRST, _CHANGES_FIRST = 7, 3
"""So many fit on the first page. Changes take the place of some elements."""
_PICTURE_MM = (88, 70)
"""The height of the first page's picture: over a short table, and over a long one."""
_HINT = _("Fill in the blank fields on paper, or enter their text in the window or the task file.")


def report_html(result: Result, lang: str | None = None, recording: Recording | None = None) -> str:
    """Return report.html."""
    return document_html(report_of(result, recording), lang or result.lang)


def report_of(result: Result, recording: Recording | None = None, *, signed: bytes | None = None) -> Document:
    """Depth pictures come from ``recording``, or else from the result's file. ``signed`` is a signature as JPEG."""
    changes = tables_rulings.changes_table(result)
    parts, scored = [_first_page(result, changes, signed)], bool(result.findings.elements)
    if tables_elements.decided_elements(result.findings):
        with nullcontext(recording) if recording else recording_of(result) as depth:
            parts.append(_evidence(result, depth, changes))
    parts += _appendix(result) if scored else []
    parts.append(Part(_basis(result), appendix=True, follows=scored))
    return Document(joined(": ", (_("Ergonomic assessment"), result.name)), parts, _HINT)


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


def signature(result: Result, signed: bytes | None = None) -> Section:
    """Return the line to sign on, or the name and the date beside a signature that was drawn."""
    about, made = tables_verdict.about_fields(result), notes([tables_verdict.made_by(result)])
    if signed is None:
        return Section([Facts(fields=[about["assessor"], about["date"], (_("Signature"), "")]), *made])
    by = _("Signed by {name} on {date}.", name=about["assessor"][1], date=about["date"][1])
    return Section(
        [Heading(_("Signature")), Pictures([(signed, _("Signature"))], 14, [Paragraph(by, "strong"), *made])]
    )


def _first_page(result: Result, changes: Table, signed: bytes | None) -> Part:
    about, simulation = tables_verdict.about_fields(result), tables_verdict.simulation_notes(result)
    blocks: list[Block] = [
        Heading(tables_verdict.title(result), 1, result.name),
        Facts(
            tables_verdict.facts(result),
            [about[item] for item in ("site", "job", "recorded")[: 2 if result.plan else 3]],
        ),
        *notes([*simulation, *result.all_notes], "notice"),
        _verdict(result, len(changes.rows)),
    ]
    first = changes.rows[:_CHANGES_FIRST]
    more = [_("{count} more follow the worksheets.", count=len(changes.rows) - len(first))] * (
        len(changes.rows) > len(first)
    )
    if result.findings.elements:
        blocks += section(tables_elements.elements_table(result, _ELEMENTS_FIRST - 2 * bool(first)), "elements")
    blocks += section(replace(changes, rows=first, notes=more), "changes-made dense")
    if result.findings.elements:
        load = Section([Heading(_("Load")), *map(Paragraph, load_lines(result))])
        blocks.append(load if result.plan else Columns([load], [seen_section(result)]))
    elif not result.plan:
        blocks.append(seen_section(result))
    if not tables_elements.decided_elements(result.findings):  # A second page would have little else.
        blocks += _closing(result, changes)
    return Part([*blocks, signature(result, signed)], one_sheet=True)


def _verdict(result: Result, changes: int) -> Block:
    """The picture is of the key posture that set the verdict, or else of the first element's."""
    verdict, findings = verdict_of(result, with_load=False), result.findings
    banner = Banner(_("Verdict"), verdict.full_title, verdict.risk, _("Provisional") if verdict.provisional else "")
    beside = [Paragraph(what_decides(findings) if verdict.meaning else verdict.action, "action")]
    beside += notes([joined("", (verdict.meaning, "."))] * bool(verdict.meaning), "plain") + notes(
        verdict.reasons, "plain"
    )
    beside += notes([*filter(None, [verdict.provisional]), *unseen_time(result)], "strong")
    if applying := [str(each.number) for each in findings.burdens if each.status == "applies"]:
        beside.append(Paragraph(_("Korea's burden tasks that apply: no. {numbers}.", numbers=", ".join(applying))))
        if proposed := [str(each.number) for each in findings.burdens if each.proposed]:
            beside.append(Paragraph(_("The camera also proposes no. {numbers}.", numbers=", ".join(proposed))))
    if not findings.moments:
        return replace(banner, beside=beside)
    frame = findings.moments[0]
    caption = _("The body is coloured by risk, and striped where it was not measured.")
    beside += notes([joined("", (worksheets.key_posture_text(result, frame), ".")), caption])
    beside += notes(
        [tables_forces.FORCES_CAPTION] * bool(force_marks(result.assessment, frame, result.motion.joints_m[frame]))
    )
    height_mm = _PICTURE_MM[len(findings.moments) + changes > 4]
    return Pictures([(body_jpeg(result, frame, LARGE_BODY_SIZE), BODY_PICTURE)], height_mm, [banner, *beside, RISK_KEY])


def _evidence(result: Result, depth: Recording | None, changes: Table) -> Part:
    """What follows the last worksheet stays with it, so that no sheet has only a short table or the remarks."""
    decided = tables_elements.decided_elements(result.findings)
    *sheets, last = (_worksheet(result, depth, *each) for each in enumerate(decided[:_WORKSHEETS], 1))
    left_out = worksheets.LEFT_OUT(count=len(decided) - _WORKSHEETS)
    if result.from_motion_file:
        pictured = _("In a picture, striped parts had no points in the motion file, and dotted ones are interpolated.")
    elif result.simulated:
        pictured = _("No depth picture: this pose is simulated.")
    else:
        pictured = worksheets.DEPTH_NOTE if depth else _("No depth picture: the recording is not at hand.")
    closing = [last, *notes([pictured, *[left_out] * (len(decided) > _WORKSHEETS)])]
    closing += section(tables_elements.review_table(result, _WAITING_SHOWN), "waiting")
    closing += section(tables_elements.proposed_table(result, _WAITING_SHOWN), "waiting")
    return Part([*sheets, Section([*closing, *_closing(result, changes)])])


def _closing(result: Result, changes: Table) -> list[Block]:
    remarks = Paragraph(tables_verdict.about_fields(result)["remarks"][1], "box")
    return [
        *section(replace(changes, rows=changes.rows[_CHANGES_FIRST:]), "changes-made dense"),
        *section(tables_scene.scene_table(result), "figures"),
        Section(
            [
                *section(tables_assumed.assumptions_table(result), "assumptions"),
                Section([Heading(_("Assessor's remarks and agreed actions")), remarks]),
            ]
        ),
    ]


def _worksheet(result: Result, depth: Recording | None, at: int, element: Element) -> Block:
    action = element.typical
    assert action.method
    images = [(body_jpeg(result, action.key_frame), BODY_PICTURE)]
    if picture := depth_jpeg(result, depth, action.key_frame):
        images.append((picture, _("The depth image with the tracked joints")))
    table = worksheets.worksheet_table(result, action, action.method)
    left: list[Block] = [Pictures(images, 36), *notes([worksheets.key_posture_text(result, action.key_frame)])]
    left += map(Paragraph, worksheets.findings_beside(result, element))
    others = [Paragraph(line, "note") for line in worksheets.other_scores(result, action)]
    kind = "steps" if len(table.rows) > 12 else "inputs"
    right: list[Block] = [Grid(table, f"worksheet {kind} dense")]
    right += [Paragraph(worksheets.decision_text(action, action.method)), *notes(table.notes)]
    (left if kind == "steps" else right).extend(others)
    chip = tables_elements.risk_cell(result.findings, action, element.could_be)
    heading = Heading(
        worksheets.worksheet_title(at, element), 2, chip.text if chip.risk is None else "", chip, f"element-{at}"
    )
    return Section([heading, Columns(left, right)])


def _appendix(result: Result) -> list[Part]:
    kinds = {action.kind for action in result.assessment.actions}
    actions = Key([(ACTION_LABELS[kind], code) for kind, code in ACTION_CODES.items() if kind in kinds])
    postures = Key([(posture_label(name), colour_code(posture_colour(name))) for name in posture_seconds(result)])
    legend = _(
        "The risk row shows the risk of each action. It is blank where an action sets no verdict. Numbers mark the key "
        "postures of the work elements. The lines are the scores of single frames, for reference. The pale area shows "
        "how much higher the missing inputs could make them."
    )
    release_pages()
    numbered = min(len(tables_elements.decided_elements(result.findings)), _WORKSHEETS)
    timeline: list[Block] = [Heading(_("Timeline")), timeline_chart_of(result, numbered), actions, RISK_KEY, postures]
    blocks: list[Block] = [
        Heading(_("Appendix"), 1),
        Section([*timeline, *notes([legend])]),
        *section(tables_verdict.methods_table(result), "methods"),
        *section(tables_exposure.tasks_table(result), "tasks"),
        *section(tables_lifting.lifts_table(result, _LIFTS_SHOWN), "figures lifts dense"),
        *section(tables_forces.forces_table(result, _WORKSHEETS), "figures dense"),
        *_strength_of_the_worst(result),
    ]
    more: list[Block] = [
        *section(tables_lifting.burden_table(result), "burden dense"),
        Columns(
            section(tables_exposure.postures_table(result), "figures"),
            section(tables_exposure.awkward_table(result), "figures"),
        ),
        *section(tables_exposure.angles_table(result), "figures angles"),
        Columns(
            section(tables_exposure.owas_table(result), "figures owas"),
            section(tables_exposure.zones_table(result), "figures"),
        ),
        *section(tables_exposure.holds_table(result, _HOLDS_SHOWN), "figures") * bool(result.findings.holds),
    ]
    return [Part(blocks, appendix=True), Part(more, appendix=True, follows=True)]


def _strength_of_the_worst(result: Result) -> list[Block]:
    """The workbook has this table for every element."""
    worst = next(iter(tables_elements.decided_elements(result.findings)), None)
    if worst is None or worst.typical.method == "strength":
        return []
    table = tables_forces.strength_table(result.assessment, worst.typical)
    return section(
        replace(table, title=joined(": ", (table.title, worksheets.worksheet_title(1, worst))), notes=[]),
        "figures dense",
    )


def _basis(result: Result) -> list[Block]:
    settings, limits = tables_basis.settings_table(result), tables_basis.limits_table(result)
    middle = (len(settings.rows) + 1) // 2
    halves = (
        [Grid(replace(settings, rows=rows), "settings dense")]
        for rows in (settings.rows[:middle], settings.rows[middle:])
    )
    return [
        *section(tables_basis.rows_table(result, _ROWS_SHOWN), "rows"),
        Section([Heading(settings.title), Columns(*halves), *notes(settings.notes)]),
        Section([Heading(limits.title), *(Paragraph(text, "bullet") for text in limits.notes)]),
    ]
