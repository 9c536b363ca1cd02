"""Users' tables, as spreadsheets and editors really save them, and CSV that is safe to open in a spreadsheet."""

import csv
import datetime
import io
import math
import re
import unicodedata
import zipfile
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ..errors import InputError
from ..files import require_file
from ..language import _
from ..reasons import reason_of

MAX_TABLE_BYTES = 50_000_000
"""Of a CSV file, or of a workbook once unpacked. A survey of 6,000 people by 100 items is 3 MB as CSV."""
_HEADER_WITHIN_ROWS = 50
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "cp949", "cp1252"]
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_BLANKS = {"", "-", "–", "—", "na", "n/a", "#n/a", "nan", "null"}
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_SURE_DECIMAL = re.compile(r"[+-]?(?:\d[\d.,]*)?([.,])(?:\d{1,2}|\d{4,})|[+-]?(?:0|\d{4,})([.,])\d{3}")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,'’ ])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")

_Lines = list[tuple[int, list[str]]]


@dataclass(frozen=True)
class Row:
    """One row of a user's table, whose errors name the file and the line."""

    path: Path
    line: int
    """As an editor or a spreadsheet numbers it."""
    cells: Mapping[str, str]
    """Trimmed text, by the caller's name for a column that it knows and by the file's for any other."""
    decimal_mark: str | None = "."
    """What the rest of the table shows to be its decimal mark; None if nothing does."""

    def error(self, problem: str) -> InputError:
        """Return an error that puts the file and the line before ``problem``."""
        return InputError(_("{path}, line {line}: {problem}", path=self.path, line=self.line, problem=problem))

    def text(self, column: str) -> str:
        """Return the cell; empty if the table has no such column."""
        return self.cells.get(column, "")

    def is_blank(self, column: str) -> bool:
        """Whether the cell is empty or holds a mark for "no value", such as a dash or NA."""
        return self.text(column).casefold() in _BLANKS

    def number(self, column: str) -> float | None:
        """Return the cell's finite number, or None if it is blank. The unit that ends the column's name may follow."""
        if self.is_blank(column):
            return None
        if "hours" in column and (clock := re.fullmatch(r"(\d{1,2}):([0-5]\d)(:00(\.0+)?)?", self.text(column))):
            return int(clock[1]) + int(clock[2]) / 60
        text = unicodedata.normalize("NFKC", self.text(column)).replace("−", "-").lower()
        text = text.removesuffix(column.rpartition("_")[2].lower()).strip()
        if (doubt := _EITHER_WAY.fullmatch(text)) and self.decimal_mark is None:
            whole, rest = text.split(doubt[1])
            raise self.error(
                _(
                    "{column} is {text}, which can be read two ways. Write {whole}{rest} or {whole}.{rest}0.",
                    column=column,
                    text=text,
                    whole=whole,
                    rest=rest,
                )
            )
        if (grouped := _GROUPED.fullmatch(text)) and not (doubt and doubt[1] == self.decimal_mark):
            text = text.replace(grouped[1], "")
        if re.fullmatch(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", text):
            value = float(text.replace(",", "."))
            if math.isfinite(value):
                return value
        raise self.error(_("{column} is {text!r}, which is not a number.", column=column, text=self.text(column)))

    def seconds(self, column: str) -> float | None:
        """Return a time written as seconds, m:ss or h:mm:ss, or None if the cell is blank."""
        clock = re.fullmatch(r"(?:(\d{1,4}):)?(\d{1,4}):([0-5]\d(?:[.,]\d+)?)", self.text(column))
        if clock is None:
            return self.number(column)
        hours, minutes, seconds = int(clock[1] or 0), int(clock[2]), float(clock[3].replace(",", "."))
        # No recording lasts a day: that is a typed 25:30, which Excel made 25:30:00.
        return 60.0 * hours + minutes if hours >= 24 and not seconds else 3600 * hours + 60 * minutes + seconds


@dataclass(frozen=True)
class Table:
    """A user's CSV file or sheet, as text under the caller's column names."""

    path: Path
    columns: tuple[str, ...]
    """The known columns that the file has, by the caller's names."""
    other_columns: tuple[str, ...]
    """The rest, as the file spells them."""
    rows: tuple[Row, ...]
    """Without empty rows, comments (#) and repeats of the header."""


def name_key(name: str) -> str:
    """Return a name without case, spaces and punctuation, so that "Load (kg)" equals "load_kg"."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def read_table(
    path: Path, columns: Mapping[str, Iterable[str]] | Iterable[str], *, required: Collection[str] = ()
) -> Table:
    """Read a CSV or .xlsx file, whose header is the row that names the most ``columns``.

    ``columns`` holds names, or maps each name to its other spellings. Names are compared by ``name_key``.
    """
    spellings = columns if isinstance(columns, Mapping) else dict.fromkeys(columns, ())
    known = {name_key(spelling): name for name, others in spellings.items() for spelling in (*others, name)}
    separator, lines = _table_lines(path, known)
    start = _header_index(lines, known)[1]
    header_line, header = lines[start]
    names = [known.get(name_key(cell), cell) for cell in header]
    if repeated := next((name for name in names if name in spellings and names.count(name) > 1), None):
        raise InputError(
            _(
                "{path}, line {header_line}: two columns both mean {repeated}. Remove one.",
                path=path,
                header_line=header_line,
                repeated=repeated,
            )
        )
    if absent := [name for name in required if name not in names]:
        raise InputError(
            _(
                "{path} has no column {names}. Its header is: {header}.",
                path=path,
                names=", ".join(absent),
                header=", ".join(header),
            )
        )
    for line, cells in lines[start + 1 :]:
        # Under a column of numbers it is a row that was switched off. Under a name, it may be the name.
        if _is_comment(cells) and any(map(_is_number, cells[1:])) and not re.search(r"_[a-z]{1,3}$", names[0]):
            problem = _("{text!r} starts with # like a comment, and has values like a row. Remove the # or the row.")
            raise Row(path, line, {}).error(problem(text=cells[0]))
    body = [(line, cells) for line, cells in lines[start + 1 :] if cells != header and not _is_comment(cells)]
    mark = _decimal_mark(body, separator) if separator else "."
    rows = tuple(Row(path, line, dict(zip(names, cells, strict=False)), mark) for line, cells in body)
    for row, (_line, cells) in zip(rows, body, strict=True):
        if separator and any(cells[len(names) :]):
            raise row.error(
                _(
                    "there are more cells than the header has. Put quotes round text with a {separator!r}.",
                    separator=separator,
                )
            )
    others = tuple(name for name in names if name and name not in spellings)
    return Table(path, tuple(name for name in names if name in spellings), others, rows)


def read_pairs(path: Path, names: Collection[str]) -> Row:
    """Read a table that has a name and its value on each line, as one row."""
    known = {name_key(name): name for name in names}
    separator, lines = _table_lines(path, known)
    pairs = {known[key]: cells[1] for _line, cells in lines if cells[1:] and (key := name_key(cells[0])) in known}
    return Row(path, lines[0][0], pairs, _decimal_mark(lines, separator))


def _table_lines(path: Path, known: Mapping[str, str]) -> tuple[str, _Lines]:
    """Return the separator (none for a workbook) and the rows of the reading that shows the best header."""
    require_file(path)
    _require_small(path, path.stat().st_size)
    if zipfile.is_zipfile(path) or path.suffix.lower() in (".xlsx", ".xls"):
        separator, lines = "", max(_sheets(path), key=lambda sheet: _header_index(sheet, known)[0], default=[])
    else:
        text = _decoded(path)
        heads = {mark: list(islice(_csv_lines(path, text, mark, False), _HEADER_WITHIN_ROWS)) for mark in ",;\t|"}
        separator = max(heads, key=lambda mark: _header_index(heads[mark], known)[0])
        lines = list(_csv_lines(path, text, separator, True))
    if not lines:
        raise InputError(_("{path} is empty.", path=path))
    if not _header_index(lines, known)[0]:
        expected = ", ".join(islice(dict.fromkeys(known.values()), 8))
        raise InputError(
            _("{path} has no header row. It should name columns such as: {expected}.", path=path, expected=expected)
        )
    return separator, lines


def _require_small(path: Path, size: int) -> None:
    if size > MAX_TABLE_BYTES:
        raise InputError(
            _(
                "{path} holds {size_mb:.0f} MB, and a table may hold {limit_mb:.0f} MB.",
                path=path,
                size_mb=size / 1e6,
                limit_mb=MAX_TABLE_BYTES / 1e6,
            )
        )


def _decoded(path: Path) -> str:
    from charset_normalizer import from_path

    # Accented UTF-8 is also valid Korean, and a few Korean words are valid Western: either can look the likelier.
    matches = from_path(path, cp_isolation=_ENCODINGS, threshold=1.0)
    match = max(
        matches,
        key=lambda match: (match.encoding == "utf_8", _is_korean(match.encoding, match.raw)) * ("\0" not in str(match)),
        default=None,
    )
    if match is None:
        raise InputError(_("{path} is not text. Save it as CSV (UTF-8) or as .xlsx.", path=path))
    return str(match)


def _is_korean(encoding: str, raw: bytes | bytearray) -> bool:
    """Everyday Hangul has both of its bytes high, as hardly any pair of Western letters does."""
    return encoding == "cp949" and bool(re.search(rb"[\xb0-\xc8][\xa1-\xfe]", raw))


def _csv_lines(path: Path, text: str, separator: str, whole: bool) -> Iterator[tuple[int, list[str]]]:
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
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA_STARTS) else cell


def _sheets(path: Path) -> list[_Lines]:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            _require_small(path, sum(member.file_size for member in archive.infolist()))
        content = path.read_bytes()
        values = openpyxl.load_workbook(io.BytesIO(content), data_only=True)
        formulas = openpyxl.load_workbook(io.BytesIO(content), read_only=True)
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError) as error:
        raise InputError(
            _("{path} is not a workbook that can be read. Save it as .xlsx or as CSV.", path=path)
        ) from error
    sheets = []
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
        sheets.append([(line, cells) for line, cells in lines.items() if any(cells)])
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


def _header_index(lines: _Lines, known: Mapping[str, str]) -> tuple[int, int]:
    """Return how many known columns the best row names, and its index."""
    counts = [len({name_key(cell) for cell in cells} & known.keys()) for _, cells in lines[:_HEADER_WITHIN_ROWS]]
    return (max(counts), counts.index(max(counts))) if counts else (0, 0)


def _is_number(text: str) -> bool:
    return bool(re.fullmatch(r"\d[\d.,:]*", text))


def _is_comment(cells: Sequence[str]) -> bool:
    return cells[0].startswith("#") and (cells[0][1:2] == " " or not any(cells[1:]))


def _decimal_mark(lines: _Lines, separator: str) -> str | None:
    marks, doubtful = set(), set()
    for cell in {cell for _line, cells in lines for cell in cells if "." in cell or "," in cell}:
        if sure := _SURE_DECIMAL.fullmatch(cell):
            marks.add(sure[1] or sure[2])
        elif doubt := _EITHER_WAY.fullmatch(cell):
            doubtful.add(doubt[1])
    if marks:
        return marks.pop() if len(marks) == 1 else None
    return "." if separator != ";" and "," not in doubtful else None


def spreadsheet_text(text: str) -> str:
    """Return text so that a spreadsheet which opens it from CSV does not run it as a formula."""
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write CSV that Excel opens in any language. None and NaN become empty cells. Pair it with ``written_whole``."""

    def cell(value: object) -> object:
        return spreadsheet_text(value) if isinstance(value, str) else None if value != value else value

    with path.open("w", newline="", encoding="utf-8-sig") as file:
        writer = csv.writer(file)
        writer.writerow(map(cell, header))
        writer.writerows(map(cell, row) for row in rows)
