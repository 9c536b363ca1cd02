"""The report as a workbook that can be edited."""

from pathlib import Path

import numpy as np
from openpyxl import Workbook
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from ...core.language import _, in_context, joined, require_language
from ...ergonomics.methods.entry import worse_side
from ...ergonomics.methods.registry import frame_methods, point_methods
from ...ergonomics.task.edited_cells import LEDGER, LEDGER_VERSION, Editable
from ...ergonomics.task.files import COLUMNS, row_cells
from ...ergonomics.task.rows import CHOICES, MAX_ROWS
from ...results.rescoring import editable_task
from ...results.result import Result
from ...results.scenery import recording_of
from ...results.summary import coverage_frames, length_s
from ..document.cells import Cell, moment, number, percent
from ..document.sheets import Sheet, save_book
from ..verdict import verdict_of
from . import (
    tables_assumed,
    tables_basis,
    tables_elements,
    tables_exposure,
    tables_forces,
    tables_lifting,
    tables_rulings,
    tables_verdict,
    worksheets,
)
from .moment_pictures import body_jpeg, depth_jpeg
from .tables_load import load_lines
from .timeline_chart import Slices
from .workbook_formulas import TO_KEEP, write_lifts, write_score_tables, write_worksheet

_SHEETS = {
    "summary": _("Summary"),
    "worksheets": in_context("sheet name", "Worksheets"),
    "actions": _("Actions"),
    "lifts": _("Lifts"),
    "burden": _("Burden tasks"),
    "exposure": _("Exposure"),
    "timeline": in_context("sheet name", "Timeline"),
    "task": in_context("sheet name", "Task"),
    "basis": _("Basis"),
    "tables": _("Score tables"),
}
_TIMELINE_ROWS, _WORKSHEETS = 1200, 40
_EXPOSURE = (
    tables_exposure.tasks_table, tables_exposure.postures_table, tables_exposure.awkward_table,
    tables_exposure.angles_table, tables_exposure.owas_table, tables_exposure.zones_table, tables_exposure.holds_table,
)  # fmt: skip


def write_workbook(result: Result, path: Path, lang: str | None = None) -> None:
    """Write an .xlsx file. Its task sheet makes it a task file too."""
    require_language(lang := lang or result.lang)
    book, scored = Workbook(), bool(result.findings.elements)
    book.remove(book.active)
    editables, sheets = list[Editable](), list[Sheet]()

    def sheet(name: str, *widths: float) -> Sheet:
        sheets.append(Sheet(book, _SHEETS[name], widths, lang, editables))
        return sheets[-1]

    _write_summary(sheet("summary", 22, 32, 22, 16, 22, 24, 32, 40), result)
    if tables_elements.decided_elements(result.findings):
        _write_worksheets(sheet("worksheets", 30, 36, 11, 13, 12, 13, 13, 30), result)
    if scored:
        sheet("actions", 9, 9, 9, 34, 9, 18, 12, 8, 22, 9, 12, 12).table(tables_elements.actions_table(result))
        write_lifts(sheet("lifts", 7, 12, 10, *[8] * 14, 9, 12, 11, 11, 30), result)
        sheet("burden", 5, 56, 28, 16, 16, 28).table(tables_lifting.burden_table(result))
        exposure = sheet("exposure", 32, 30, 14, 14, 30, 20, 20)
        for table in _EXPOSURE:
            exposure.table(table(result))
        _write_timeline(sheet("timeline", *[14] * 9), result)
    _write_task(sheet("task", *(max(len(name) + 3, 22 * (name == "name"), 11) for name in COLUMNS)), result)
    basis = sheet("basis", 44, 36, 14)
    basis.table(tables_basis.settings_table(result))
    basis.table(tables_basis.limits_table(result))
    if scored:
        write_score_tables(sheet("tables", *[8] * 12))
    ledger = book.create_sheet(LEDGER)
    ledger.sheet_state = "hidden"
    for row in ((LEDGER_VERSION,), *editables):
        ledger.append(row)
    for cell in ledger["B"]:  # What a user typed stays text here too.
        cell.data_type = "s" if isinstance(cell.value, str) else cell.data_type
    save_book(book, sheets, path)


def _write_summary(sheet: Sheet, result: Result) -> None:
    verdict, simulation = verdict_of(result, with_load=False), tables_verdict.simulation_notes(result)
    sheet.title(joined(": ", (tables_verdict.title(result), result.name)))
    for fact in tables_verdict.facts(result):
        sheet.line(fact)
    for item, (label, text) in tables_verdict.about_fields(result).items():
        sheet.line([label, Cell(text, span=5)])
        sheet.editable(sheet.row - 1, 2, "about", item)
    sheet.line([_("Signature"), Cell("", span=5)])
    sheet.notes([*simulation, *result.all_notes])
    sheet.title(_("Verdict"))
    sheet.line([Cell(verdict.full_title, risk=verdict.risk), Cell(verdict.action, bold=True, span=7)])
    sheet.notes(filter(None, (*verdict.reasons, verdict.provisional)))
    if result.findings.elements:
        sheet.table(tables_elements.elements_table(result))
        sheet.title(_("Load"))
        sheet.notes(load_lines(result))
        sheet.table(tables_elements.review_table(result))
        sheet.table(tables_elements.proposed_table(result))
        sheet.table(tables_verdict.methods_table(result))
        sheet.table(tables_forces.forces_table(result))
    sheet.table(tables_rulings.changes_table(result))
    if not result.plan:
        sheet.table(tables_verdict.seen_table(result))
    sheet.table(tables_assumed.assumptions_table(result))
    sheet.notes([tables_verdict.made_by(result)])


def _write_worksheets(sheet: Sheet, result: Result) -> None:
    """Each element has the worksheet of the method that decides it, and then those of its other methods."""
    applies = _("A change applies to the repeat that is shown, from its start to its end.")
    sheet.notes([_("Change a yellow cell and the scores below it follow."), applies, TO_KEEP])
    sheet.notes([worksheets.DEPTH_NOTE] * (not result.from_motion_file))
    decided = tables_elements.decided_elements(result.findings)
    if len(decided) > _WORKSHEETS:
        sheet.notes([worksheets.LEFT_OUT(count=len(decided) - _WORKSHEETS)])
    with recording_of(result) as recording:
        for at, element in enumerate(decided[:_WORKSHEETS], 1):
            action, frame = element.typical, element.typical.key_frame
            assert action.method
            sheet.title(worksheets.worksheet_title(at, element))
            decision = Cell(worksheets.decision_text(action, action.method), bold=True, span=7)
            sheet.line([tables_elements.risk_cell(result.findings, action, element.could_be), decision])
            sheet.pictures([("A", body_jpeg(result, frame)), ("B", depth_jpeg(result, recording, frame))], 11)
            beside = worksheets.findings_beside(result, element) + worksheets.other_scores(result, action)
            sheet.notes([worksheets.key_posture_text(result, frame), *beside])
            for key in sorted(action.by_method, key=lambda key: key != action.method):
                write_worksheet(sheet, result.assessment, action, key, worksheets.worksheet_table(result, action, key))
            if "strength" not in action.by_method:
                sheet.table(tables_forces.strength_table(result.assessment, action))


def _write_timeline(sheet: Sheet, result: Result) -> None:
    assessment = result.assessment
    slices = Slices(result, int(np.clip(round(length_s(result)), 1, _TIMELINE_ROWS)))
    columns = {method.name: worse_side(assessment.scores[method.key].value) for method in point_methods()}
    columns[_("Trunk flexion")] = assessment.angles.trunk_flexion_deg
    columns |= {each.name: worse_side(assessment.scores[each.key].value) for each in frame_methods() if each.unit}
    peaks = np.transpose([slices.highest(values, assessment.scored) for values in columns.values()])
    shares = np.transpose([slices.shares(coverage_frames(result)[name]) for name in ("measured", "template")])
    sheet.notes(
        [
            _("Each row has the highest values in its slice of time. frames.csv has every frame."),
            _("The scores of single frames are for reference."),
        ]
    )
    sheet.header([_("From"), *columns, _("Measured"), _("Partly hidden")])
    sheet.cells.freeze_panes = f"A{sheet.row}"
    for start_s, values, seen in zip(slices.edges_s, peaks.tolist(), shares.tolist(), strict=False):
        sheet.line([moment(start_s), *map(number, values), *map(percent, seen)])


def _write_task(sheet: Sheet, result: Result) -> None:
    sheet.notes(
        [
            _(
                "Fill this in, save, and run: ergodepth rescore RESULT --task THIS.xlsx. To drop a lift, make its "
                "kind no_lift."
            )
        ]
    )
    sheet.header(COLUMNS)
    sheet.cells.freeze_panes = f"A{sheet.row}"
    for name, choices in CHOICES.items():
        letter = get_column_letter(COLUMNS.index(name) + 1)
        area = f"{letter}{sheet.row}:{letter}{MAX_ROWS}"
        sheet.cells.add_data_validation(DataValidation("list", f'"{",".join(choices)}"', sqref=area, allow_blank=True))
    for row in editable_task(result).rows:
        for column, value in enumerate(row_cells(row), 1):
            if value is not None:
                sheet.put(sheet.row, column, Cell("", value) if isinstance(value, float | int) else str(value))
        sheet.row += 1
