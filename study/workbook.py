"""A study's tables as a workbook to fill in, and the workbooks of the symptom survey."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from openpyxl import Workbook, load_workbook
from openpyxl.comments import Comment
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from ..core.formats.text import storable
from ..core.language import _, joined, translated
from ..reports.document.cells import Cell
from ..reports.document.sheets import Sheet
from .columns import CONDITIONS, TABLES, Column
from .entries import MOST_ROWS, Entries
from .symptoms.questions import PART_COLUMNS, PERSON_COLUMNS, QUESTIONS

_WIDE = (
    "recordings",
    "summary",
    "description",
    "problem",
    "measure",
    "remarks",
    "after",
    "baseline",
    "task",
    "site",
    "reason",
)
_REVISION = "ergodepth "
"""Begins the name of a hidden sheet. Some spreadsheet programs drop a workbook's properties, and none drops a sheet."""


def write_study_book(entries: Entries, revision: str, path: Path, lang: str) -> None:
    """It carries the study's ``revision``, which tells what was changed in it when it is read back."""
    book = _book()
    for name, table in TABLES.items():
        sheet = _headed(book, table.title, table.columns, lang)
        for entry in entries[name]:
            sheet.line(_cell(key, column, entry[key]) for key, column in table.columns.items())
    book.create_sheet(_REVISION + revision).sheet_state = "hidden"
    book.save(path)


def revision_of(path: Path) -> str | None:
    """Return the revision that a workbook was written from, if it is one of ours."""
    if path.suffix.lower() != ".xlsx":
        return None
    with path.open("rb") as file:
        book = load_workbook(file, read_only=True)
        named = (title.removeprefix(_REVISION) for title in book.sheetnames if title.startswith(_REVISION))
        return next(named, book.properties.identifier or None)  # Release 0.2.0 wrote the second.


def write_answer_book(jobs: Sequence[str], path: Path, lang: str, codes: Sequence[str] = ()) -> None:
    """Write a table with a row for each questionnaire. Its numbers are those of the questionnaire's boxes."""
    columns = {name: Column(label) for name, label in PERSON_COLUMNS.items()}
    columns["job"] = Column(PERSON_COLUMNS["job"], joined(", ", jobs))
    columns["symptoms"] = Column(PERSON_COLUMNS["symptoms"], words={"0": _("no"), "1": _("yes")})
    for name, label in PART_COLUMNS.items():
        answers = QUESTIONS[name.partition("_")[2]][1]
        columns[name] = Column(label, words={str(number): answer for number, answer in enumerate(answers, 1)})
    # Without codes the job comes first, where a program that fills the table in expects it.
    if not codes:
        columns["code"] = columns.pop("code")
    write_list(_("Symptom answers"), columns, [[code] for code in codes], path, lang)


def write_list(title: str, columns: Mapping[str, Column], rows: Iterable[Sequence[str]], path: Path, lang: str) -> None:
    """Write a workbook of one table."""
    sheet = _headed(book := _book(), title, columns, lang)
    for row in rows:
        sheet.line(row)
    book.save(path)


def _book() -> Any:
    book = Workbook()
    book.remove(book.active)
    return book


def _headed(book: Any, title: str, columns: Mapping[str, Column], lang: str) -> Sheet:
    sheet = Sheet(book, title, [32 if name in _WIDE else 16 for name in columns], lang, [])
    sheet.cells.sheet_view.showGridLines, sheet.cells.freeze_panes = True, "B2"
    sheet.header(column.label for column in columns.values())
    for at, column in enumerate(columns.values(), 1):
        numbered = all(word.isdecimal() for word in column.words)
        meanings: Iterable[str] = [joined(" ", each) for each in column.words.items()] * numbered
        if hint := translated(joined("\n", filter(None, (column.hint, *meanings))), lang):
            sheet.cells.cell(1, at).comment = Comment(storable(hint)[:2000], "ergodepth", 130, 280)
        if column.words:
            letter, offered = (
                get_column_letter(at),
                (word if numbered else translated(each, lang) for word, each in column.words.items()),
            )
            area = f"{letter}2:{letter}{MOST_ROWS + 1}"
            sheet.cells.add_data_validation(
                DataValidation("list", f'"{",".join(offered)}"', sqref=area, allow_blank=True)
            )
    return sheet


def _cell(name: str, column: Column, text: str) -> Cell:
    numeric = column.range or name in CONDITIONS or column.words
    if numeric and text.lstrip("-").replace(".", "", 1).isdecimal():
        return Cell("", float(text))
    return Cell(column.words.get(text, text))
