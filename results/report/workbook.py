"""The report as a workbook that can be edited."""

from pathlib import Path

import numpy as np
from openpyxl import Workbook
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from ...ergonomics.task.files import COLUMNS, row_cells
from ...ergonomics.task.rows import CHOICES, MAX_ROWS
from ..changes import editable_task
from ..result import Result
from ..scenery import recording_of
from ..summary import coverage_frames, length_s
from ..words import Words
from . import tables_basis, tables_exposure, tables_lifting, tables_verdict
from .cells import Cell, level, moment, number, percent
from .moment_pictures import body_jpeg, depth_jpeg
from .sheets import Sheet
from .tables_moment import moment_of
from .timeline import Slices
from .workbook_formulas import write_lifts, write_score_tables, write_worksheet

_TIMELINE_ROWS = 1200
_EXPOSURE = (
    tables_exposure.postures_table, tables_exposure.levels_table, tables_exposure.parts_table,
    tables_exposure.tasks_table, tables_exposure.exposures_table, tables_exposure.angles_table,
    tables_exposure.owas_table, tables_exposure.zones_table, tables_exposure.holds_table,
)  # fmt: skip


def write_workbook(result: Result, path: Path, lang: str = "en") -> None:
    """Write an .xlsx file. Its task sheet makes it a task file too."""
    book, words, scored = Workbook(), Words(lang), result.findings.risk is not None
    book.remove(book.active)

    def sheet(name: str, *widths: float) -> Sheet:
        return Sheet(book, words(f"sheet.{name}"), widths)

    _write_summary(sheet("summary", 24, 34, 26, 13, 46), result, words)
    if scored:
        exposure = sheet("exposure", 32, 26, 14, 14, 14, 40, 15, 10)
        for table in _EXPOSURE:
            exposure.table(table(result, words))
        write_lifts(sheet("lifts", 7, 12, 10, *[8] * 14, 11, 11), tables_lifting.lifts_table(result, words), words)
        sheet("burden", 5, 56, 28, 16, 16, 28).table(tables_lifting.burden_table(result, words))
        _write_moments(sheet("moments", 30, 44, 8, 8, 10, 10), result, words)
        _write_timeline(sheet("timeline", *[14] * 9), result, words)
    _write_task(sheet("task", *(max(len(name) + 3, 22 * (name == "name"), 11) for name in COLUMNS)), result, words)
    basis = sheet("basis", 44, 36, 14)
    basis.table(tables_basis.settings_table(result, words))
    basis.table(tables_basis.limits_table(words))
    if scored:
        write_score_tables(sheet("tables", *[8] * 12), words)
    book.save(path)


def _write_summary(sheet: Sheet, result: Result, words: Words) -> None:
    verdict, simulation = tables_verdict.verdict_of(result, words), tables_verdict.simulation_notes(result, words)
    sheet.title(f"{words('report.simulation' if simulation else 'report.title')}: {result.name}")
    for fact in tables_verdict.facts(result, words):
        sheet.line(fact)
    for name in ("workplace", "job", "recorded", "assessor", "date", "signature", "remarks"):
        sheet.editable(sheet.row, 2)
        sheet.line([words(f"report.{name}"), Cell("", span=4)])
    sheet.notes([*simulation, *result.notes])
    sheet.title(words("verdict"))
    sheet.line([Cell(verdict.title, risk=verdict.risk), Cell(verdict.action, bold=True, span=4)])
    sheet.notes(verdict.reasons)
    if verdict.risk is not None:
        sheet.table(tables_verdict.methods_table(result, words))
    sheet.table(tables_verdict.seen_table(result, words))
    sheet.table(tables_verdict.assumptions_table(result, words))
    sheet.notes([words("report.made")])


def _write_moments(sheet: Sheet, result: Result, words: Words) -> None:
    sheet.notes([words("book.edit_note"), words("moment.key")])
    with recording_of(result) as recording:
        for rank, frame in enumerate(result.findings.moments, 1):
            found = moment_of(result, frame, words)
            sheet.title(" · ".join(filter(None, (words("moment", number=rank), found.at, found.posture, found.task))))
            sheet.pictures([("A", body_jpeg(result, frame)), ("B", depth_jpeg(result, recording, frame))], 11)
            sheet.notes(found.notes)
            for method, table in found.worksheets.items():
                write_worksheet(sheet, method, table, words)


def _write_timeline(sheet: Sheet, result: Result, words: Words) -> None:
    assessment = result.assessment
    slices = Slices(result, int(np.clip(round(length_s(result)), 1, _TIMELINE_ROWS)))
    columns = {
        "method.rula": assessment.rula.final.max(0),
        "method.reba": assessment.reba.final.max(0),
        "method.owas": assessment.owas.category,
        "timeline.trunk": assessment.angles.trunk_flexion_deg,
        "method.l5s1": assessment.l5s1_n,
    }
    peaks = np.transpose([slices.highest(values, assessment.scored) for values in (assessment.risk, *columns.values())])
    shares = np.transpose([slices.shares(coverage_frames(result)[name]) for name in ("measured", "template")])
    sheet.notes([words("book.slices")])
    sheet.header(map(words, ("rows.from", "risk", *columns, "seen.measured", "seen.template")))
    sheet.cells.freeze_panes = f"A{sheet.row}"
    for start_s, (risk, *values), seen in zip(slices.edges_s, peaks.tolist(), shares.tolist(), strict=False):
        rated = level(int(risk), words) if risk >= 0 else ""
        sheet.line([moment(start_s), rated, *map(number, values), *map(percent, seen)])


def _write_task(sheet: Sheet, result: Result, words: Words) -> None:
    sheet.notes([words("book.task_note")])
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
