"""A study's tables as a workbook to fill in, and an empty one for the symptom answers."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from openpyxl import Workbook, load_workbook
from openpyxl.comments import Comment
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from ..core.language import _, joined, translated
from ..reports.document.cells import Cell
from ..reports.document.sheets import Sheet
from .columns import CONDITIONS, TABLES, Column
from .entries import MOST_ROWS, Entries
from .symptoms import ANSWER_COLUMNS, QUESTIONS

_WIDE = ("recordings", "summary", "description", "problem", "measure", "remarks", "after", "baseline", "task", "site")


def write_study_book(entries: Entries, revision: str, path: Path, lang: str) -> None:
    """It carries the study's ``revision``, which tells whether reading it back would undo later edits."""
    book = _book()
    for name, table in TABLES.items():
        sheet = _headed(book, table.title, table.columns, lang)
        for entry in entries[name]:
            sheet.line(_cell(key, column, entry[key]) for key, column in table.columns.items())
    book.properties.identifier = revision
    book.save(path)


def revision_of(path: Path) -> str | None:
    """Return the revision that a workbook was written from, if it is one of ours."""
    if path.suffix.lower() != ".xlsx":
        return None
    with path.open("rb") as file:
        return load_workbook(file, read_only=True).properties.identifier or None


def write_answer_book(jobs: Sequence[str], path: Path, lang: str) -> None:
    """Write the header of a table with a row for each person."""
    columns = {"job": Column(ANSWER_COLUMNS["job"], joined(", ", jobs))}
    columns["symptoms"] = Column(ANSWER_COLUMNS["symptoms"], words={"no": _("no"), "yes": _("yes")})
    for name, label in list(ANSWER_COLUMNS.items())[2:]:
        answers = QUESTIONS[name.partition("_")[2]][1]
        columns[name] = Column(label, words={str(number): answer for number, answer in enumerate(answers, 1)})
    _headed(book := _book(), _("Symptom answers"), columns, lang)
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
            sheet.cells.cell(1, at).comment = Comment(hint[:2000], "ergodepth", 130, 280)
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
