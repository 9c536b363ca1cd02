"""Laying tables out on a workbook's sheet. Text is always stored as text, so nothing that a user typed can run."""

import io
import re
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from openpyxl.drawing.image import Image
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.workbook.defined_name import DefinedName

from ...core.formats.text import storable
from ...core.language import translated
from ...ergonomics.task.edited_cells import Editable
from .cells import RISK_CODES, RISK_INKS, Cell, Table

_NAVY = "1F3D52"
_BOLD, _TITLE, _NOTE = Font(bold=True), Font(bold=True, size=13, color=_NAVY), Font(size=9, color="4D5862")
_HEADER = Font(bold=True, color="FFFFFF"), PatternFill("solid", fgColor=_NAVY)
_RISKS = [
    (Font(bold=True, color=ink[1:]), PatternFill("solid", fgColor=code[1:]))
    for ink, code in zip(RISK_INKS, RISK_CODES, strict=True)
]
_EDITABLE = PatternFill("solid", fgColor="FFF6C8")
_WRAPPED, _RULE = Alignment(wrap_text=True, vertical="top"), Border(bottom=Side("thin", color="D9DEE3"))
_TOP = Alignment(vertical="top")
_LINE_PT, _ROW_PIXELS = 15, 20


class Sheet:
    """Writes downwards, in one language. ``row`` is the next free one; rows and columns count from 1."""

    def __init__(self, book: Any, title: str, widths: Sequence[float], lang: str, editables: list[Editable]) -> None:
        self._editables = editables
        self.cells, self.row = book.create_sheet(translated(title, lang)), 1
        self.worked_out: dict[str, float] = {}
        self._widths, self._lang = widths, lang
        self.cells.sheet_view.showGridLines = False
        self.cells.page_setup.paperSize, self.cells.page_setup.fitToHeight = self.cells.PAPERSIZE_A4, 0
        self.cells.sheet_properties.pageSetUpPr.fitToPage = True
        for column, width in enumerate(widths, 1):
            self.cells.column_dimensions[get_column_letter(column)].width = width

    def put(self, row: int, column: int, content: Cell | str) -> Any:
        cell, target = Cell(content) if isinstance(content, str) else content, self.cells.cell(row, column)
        if cell.value is not None:
            target.value, target.number_format, target.alignment = cell.value, cell.pattern, _TOP
        elif cell.text != "–" and (text := storable(translated(cell.text, self._lang))):
            target.value, target.data_type, target.alignment = text, "s", _WRAPPED
            self._make_room(row, column, Cell(text, span=cell.span))
        if cell.span > 1:
            self.cells.merge_cells(None, row, column, row, column + cell.span - 1)
        if cell.risk is not None:
            target.font, target.fill = _RISKS[cell.risk]
        elif cell.bold:
            target.font = _BOLD
        return target

    def editable(
        self,
        row: int,
        column: int,
        kind: str,
        item: str,
        span_s: tuple[float, float] | None = None,
        reason: str | None = None,
    ) -> None:
        """Have a cell that was written read back as ``Editable`` says, with the ``reason`` in a ``named`` cell."""
        written, (start_s, end_s) = self.cells.cell(row, column).value, span_s or (0.0, None)
        self._editables.append(Editable(self.named(row, column), written, kind, item, start_s, end_s, reason))

    def named(self, row: int, column: int) -> str:
        """Make a cell yellow, and return a name that follows it."""
        names, cell = self.cells.parent.defined_names, self.cells.cell(row, column)
        name, cell.fill = f"typed_{len(names)}", _EDITABLE
        names[name] = DefinedName(name, attr_text=f"'{self.cells.title}'!${cell.column_letter}${row}")
        return name

    def formula(self, row: int, column: int, formula: str, like: tuple[int, int], pattern: str = "0") -> None:
        """Until a spreadsheet works it out, it shows the number in the row and column that it is ``like``."""
        if isinstance(value := self.cells.cell(*like).value, int | float):
            self.worked_out[f"{get_column_letter(column)}{row}"] = value
        target = self.cells.cell(row, column, f"={formula}")
        target.font, target.number_format = _BOLD, pattern

    def title(self, text: str) -> None:
        self.row += self.row > 1
        self.put(self.row, 1, Cell(text, span=len(self._widths))).font = _TITLE
        self.cells.row_dimensions[self.row].height = 21
        self.row += 1

    def notes(self, texts: Iterable[str]) -> None:
        for text in texts:
            self.put(self.row, 1, Cell(text, span=len(self._widths))).font = _NOTE
            self.row += 1

    def header(self, names: Iterable[str]) -> None:
        for column, name in enumerate(names, 1):
            target = self.put(self.row, column, name)
            target.font, target.fill = _HEADER
        self.row += 1

    def line(self, contents: Iterable[Cell | str]) -> None:
        column = 1
        for content in contents:
            self.put(self.row, column, content).border = _RULE
            column += 1 if isinstance(content, str) else content.span
        self.row += 1

    def table(self, table: Table, more: Sequence[str] = ()) -> int:
        """Write a table without its bars, with ``more`` names in its header, and return the row of its first line."""
        if not (table.rows or table.notes):
            return self.row
        self.title(table.title)
        if table.rows:
            self.header([*filter(None, table.header), *more])
        first = self.row
        for row in table.rows:
            self.line(content for content, name in zip(row, table.header, strict=False) if name)
        self.notes(table.notes)
        return first

    def pictures(self, placed: Iterable[tuple[str, bytes | None]], rows: int) -> None:
        """Put JPEG files side by side, each at its column's letter and ``rows`` high."""
        for letter, content in placed:
            if content:
                image = Image(io.BytesIO(content))
                image.width, image.height = rows * _ROW_PIXELS * image.width / image.height, rows * _ROW_PIXELS
                self.cells.add_image(image, f"{letter}{self.row}")
        self.row += rows

    def _make_room(self, row: int, column: int, cell: Cell) -> None:
        """Spreadsheets do not fit a row to merged cells. Hangul is twice as wide as a digit."""
        length = sum(1 + (letter > "\u1100") for letter in cell.text)
        width = sum(self._widths[column - 1 : column - 1 + cell.span]) or length + 1
        lines = 1 + int(length / width) + cell.text.count("\n")
        if lines > 1:
            size = self.cells.row_dimensions[row]
            size.height = max(size.height or 0, min(lines, 20) * _LINE_PT)


def save_book(book: Any, sheets: Iterable[Sheet], path: Path) -> None:
    """Save with each formula's value, which openpyxl leaves out and Excel's Protected View does not work out."""
    book.save(plain := io.BytesIO())
    values = {sheet.cells.path.lstrip("/"): sheet.worked_out for sheet in sheets}
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as target:
        for name in source.namelist():
            content = source.read(name)
            target.writestr(name, _with_values(content.decode(), values[name]) if values.get(name) else content)


def _with_values(xml: str, values: dict[str, float]) -> str:
    return re.sub(
        r'(<c r="(\w+)"[^>]*><f>[^<]*</f>)<v(?: ?/>|></v>)',
        lambda cell: f"{cell[1]}<v>{values[cell[2]]}</v>" if cell[2] in values else cell[0],
        xml,
    )
