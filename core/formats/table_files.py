"""The text of each cell of a CSV file or a workbook."""

import csv
import datetime
import io
import re
import unicodedata
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, TYPE_CHECKING, TextIO

from ..errors import InputError
from ..language import _
from ..reasons import reason_of

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

MAX_TABLE_BYTES = 50_000_000
"""Of a CSV file, or of a workbook once unpacked. A survey of 6,000 people by 100 items is 3 MB as CSV."""
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "cp949", "cp1252"]
_SAMPLE_BYTES = 1 << 16
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")

Lines = list[tuple[int, list[str]]]
"""Rows, each with its number."""


def require_small(path: Path, size: int) -> None:
    """Refuse a table of too many bytes."""
    if size > MAX_TABLE_BYTES:
        raise InputError(
            _(
                "{path} holds {size_mb:.0f} MB, and a table may hold {limit_mb:.0f} MB.",
                path=path,
                size_mb=size / 1e6,
                limit_mb=MAX_TABLE_BYTES / 1e6,
            )
        )


def decoded(path: Path) -> str:
    """Return a file's text."""
    return str(_best_reading(path, path.read_bytes()))


def opened_text(path: Path) -> TextIO:
    """Open a text file that may be too large to hold. Its encoding is found from its start."""
    with path.open("rb") as file:
        return path.open(encoding=encoding_of(path, file), errors="replace")


def encoding_of(path: Path, file: IO[bytes]) -> str:
    """Return the encoding of an open file, and leave it at its start. ``path`` is for the message."""
    encoding = _best_reading(path, file.read(_SAMPLE_BYTES)).encoding
    file.seek(0)
    return "utf_8_sig" if encoding == "utf_8" else encoding


def _best_reading(path: Path, content: bytes) -> "CharsetMatch":
    from charset_normalizer import from_bytes

    # Accented UTF-8 is also valid Korean, and a few Korean words are valid Western: either can look the likelier.
    matches = from_bytes(content, cp_isolation=_ENCODINGS, threshold=1.0)
    match = max(
        matches,
        key=lambda match: (match.encoding == "utf_8", _is_korean(match.encoding, match.raw)) * ("\0" not in str(match)),
        default=None,
    )
    if match is None:
        raise InputError(_("{path} is not text. Save it as CSV (UTF-8) or as .xlsx.", path=path))
    return match


def _is_korean(encoding: str, raw: bytes | bytearray) -> bool:
    """Everyday Hangul has both of its bytes high, as hardly any pair of Western letters does."""
    return encoding == "cp949" and bool(re.search(rb"[\xb0-\xc8][\xa1-\xfe]", raw))


def csv_lines(path: Path, text: str, separator: str, whole: bool) -> Iterator[tuple[int, list[str]]]:
    """Yield the rows that hold anything. A trial reading, not ``whole``, just ends where it fails."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if whole and any(cell.count(separator) >= 2 and "\n" in cell for cell in cells):
                raise csv.Error(_("a quotation mark is not closed"))
            if any(trimmed := [_trimmed(cell) for cell in cells]):
                yield line, trimmed
            line = reader.line_num + 1
    except csv.Error as error:
        if whole:
            raise InputError(
                _("{path}, line {line}: {reason}.", path=path, line=line, reason=reason_of(error))
            ) from error


def _trimmed(cell: str) -> str:
    """Also takes off the apostrophe with which spreadsheets, and ``write_table``, keep text as text."""
    cell = unicodedata.normalize("NFC", cell).replace("\xa0", " ").strip().strip("\ufeff\u200b\x1a")
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell


def sheets_of(path: Path) -> dict[str, Lines]:
    """Return a workbook's rows that hold anything, by sheet, the visible ones first."""
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            require_small(path, sum(member.file_size for member in archive.infolist()))
        content = path.read_bytes()
        values = openpyxl.load_workbook(io.BytesIO(content), data_only=True)
        formulas = openpyxl.load_workbook(io.BytesIO(content), read_only=True)
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError) as error:
        raise InputError(
            _("{path} is not a workbook that can be read. Save it as .xlsx or as CSV.", path=path)
        ) from error
    sheets = {}
    for sheet in sorted(values.worksheets, key=lambda sheet: sheet.sheet_state != "visible"):
        lines, typed = {}, formulas[sheet.title]
        typed.reset_dimensions()  # Or every row would be padded out to the furthest cell.
        for line, cells in enumerate(typed.iter_rows(min_row=1, min_col=1), 1):
            if filled := [(at, cell.value) for at, cell in enumerate(cells) if cell.value is not None]:
                lines[line] = [""] * (filled[-1][0] + 1)
            for at, formula in filled:
                # A formula that no spreadsheet has worked out yet keeps its text, so that it is not taken for a blank.
                cell = sheet.cell(line, at + 1)
                value = formula if cell.value is None and cell.data_type == "n" else cell.value
                lines[line][at] = _cell_text(value, cell.number_format)
        for merged in sheet.merged_cells.ranges:
            first, column = lines.get(merged.min_row, []), merged.min_col
            for line in lines.keys() & range(merged.min_row + 1, merged.max_row + 1) if len(first) >= column else ():
                lines[line] += [""] * (column - len(lines[line]))
                lines[line][column - 1] = first[column - 1]
        sheets[sheet.title] = [(line, cells) for line, cells in lines.items() if any(cells)]
    return sheets


def _cell_text(value: object, pattern: str) -> str:
    """Excel takes a typed 4:30 for hours and minutes, and shows it with no seconds. It is given back as typed."""
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(datetime.date.min, value) - datetime.datetime.min
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(value.total_seconds(), 3), 60)
        clock = f"{minutes // 60:.0f}:{minutes % 60:02.0f}"
        return clock if not seconds and "s" not in pattern.lower() else f"{clock}:{seconds:06.3f}"
    return "" if value is None else _trimmed(str(value))
