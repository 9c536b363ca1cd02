"""Users' tables, as spreadsheets and editors really save them, and CSV that is safe to open in a spreadsheet."""

import csv
import math
import re
import unicodedata
import zipfile
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ..errors import InputError
from ..files import require_file
from ..language import _, joined
from .table_files import FORMULA_STARTS, Lines, csv_lines, decoded, require_small, sheets_of
from .text import storable

_HEADER_WITHIN_ROWS = 50
BLANKS = {"", "-", "–", "—", "na", "n/a", "#n/a", "nan", "null"}
NOT_A_NUMBER = _("{column} is {text!r}, which is not a number.")
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_SURE_DECIMAL = re.compile(r"[+-]?(?:\d[\d.,]*)?([.,])(?:\d{1,2}|\d{4,})|[+-]?(?:0|\d{4,})([.,])\d{3}")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,'’ ])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")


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
    where: str = ""
    """In place of the file and the line, for a row that was typed elsewhere."""

    @property
    def place(self) -> str:
        return self.where or _("{path}, line {line}", path=self.path, line=self.line)

    def error(self, problem: str) -> InputError:
        """Return an error that puts the file and the line before ``problem``."""
        return InputError(joined(": ", (self.place, problem)))

    def text(self, column: str) -> str:
        """Return the cell; empty if the table has no such column."""
        return self.cells.get(column, "")

    def is_blank(self, column: str) -> bool:
        """Whether the cell is empty or holds a mark for "no value", such as a dash or NA."""
        return self.text(column).casefold() in BLANKS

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
        raise self.error(NOT_A_NUMBER(column=column, text=self.text(column)))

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
    return _table(path, *_table_lines(path, _known(spellings)), spellings, required)


def read_tables(path: Path, kinds: Mapping[str, Mapping[str, Iterable[str]]]) -> list[tuple[str, Table | None]]:
    """Read every sheet, or a CSV file, as the kind of table whose columns its header fits best.

    Return each with its kind; or, if it fits none, None with its title. These tables begin with names, and a name may
    begin with #. So a comment is only a line of a CSV file that has no other cell.
    """
    known = {kind: _known(spellings) for kind, spellings in kinds.items()}
    separator, lines = _table_lines(path, {key: name for each in known.values() for key, name in each.items()})
    found: list[tuple[str, Table | None]] = []
    for title, sheet in ({"": lines} if separator else sheets_of(path)).items():
        fits = {kind: (_header_index(sheet, each)[0], -len(kinds[kind])) for kind, each in known.items()}
        kind, place = max(fits, key=fits.__getitem__), path.with_name(f"{path.name} [{title}]") if title else path
        if sheet:
            found.append(
                (kind, _table(place, separator, sheet, kinds[kind], (), of_names=True))
                if fits[kind][0] > 1
                else (title, None)
            )
    return found


def _known(spellings: Mapping[str, Iterable[str]]) -> dict[str, str]:
    return {name_key(spelling): name for name, others in spellings.items() for spelling in (*others, name)}


def _table(
    path: Path,
    separator: str,
    lines: Lines,
    spellings: Mapping[str, Iterable[str]],
    required: Collection[str],
    *,
    of_names: bool = False,
) -> Table:
    known = _known(spellings)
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

    def is_comment(cells: Sequence[str]) -> bool:
        return _is_comment(cells) and (not of_names or (bool(separator) and not any(cells[1:])))

    for line, cells in lines[start + 1 :]:
        # Under a column of numbers it is a row that was switched off. Under a name, it may be the name.
        if is_comment(cells) and any(map(_is_number, cells[1:])) and not re.search(r"_[a-z]{1,3}$", names[0]):
            problem = _("{text!r} starts with # like a comment, and has values like a row. Remove the # or the row.")
            raise Row(path, line, {}).error(problem(text=cells[0]))
    body = [(line, cells) for line, cells in lines[start + 1 :] if cells != header and not is_comment(cells)]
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


def _table_lines(path: Path, known: Mapping[str, str]) -> tuple[str, Lines]:
    """Return the separator (none for a workbook) and the rows of the reading that shows the best header."""
    require_file(path)
    require_small(path, path.stat().st_size)
    if zipfile.is_zipfile(path) or path.suffix.lower() in (".xlsx", ".xls"):
        separator, lines = (
            "",
            max(sheets_of(path).values(), key=lambda sheet: _header_index(sheet, known)[0], default=[]),
        )
    else:
        text = decoded(path)
        heads = {mark: list(islice(csv_lines(path, text, mark, False), _HEADER_WITHIN_ROWS)) for mark in ",;\t|"}
        separator = max(heads, key=lambda mark: _header_index(heads[mark], known)[0])
        lines = list(csv_lines(path, text, separator, True))
    if not lines:
        raise InputError(_("{path} is empty.", path=path))
    if not _header_index(lines, known)[0]:
        expected = ", ".join(islice(dict.fromkeys(known.values()), 8))
        raise InputError(
            _("{path} has no header row. It should name columns such as: {expected}.", path=path, expected=expected)
        )
    return separator, lines


def _header_index(lines: Lines, known: Mapping[str, str]) -> tuple[int, int]:
    """Return how many known columns the best row names, and its index."""
    counts = [len({name_key(cell) for cell in cells} & known.keys()) for _, cells in lines[:_HEADER_WITHIN_ROWS]]
    return (max(counts), counts.index(max(counts))) if counts else (0, 0)


def _is_number(text: str) -> bool:
    return bool(re.fullmatch(r"\d[\d.,:]*", text))


def _is_comment(cells: Sequence[str]) -> bool:
    return cells[0].startswith("#") and (cells[0][1:2] == " " or not any(cells[1:]))


def _decimal_mark(lines: Lines, separator: str) -> str | None:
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
    """Return text that CSV can hold, and that a spreadsheet which opens it does not run as a formula."""
    text = storable(text)
    return f"'{text}" if text.startswith(FORMULA_STARTS) else text


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write CSV that Excel opens in any language. None and NaN become empty cells. Pair it with ``written_whole``."""

    def cell(value: object) -> object:
        return spreadsheet_text(str(value)) if isinstance(value, str | Path) else None if value != value else value

    with path.open("w", newline="", encoding="utf-8-sig") as file:
        writer = csv.writer(file)
        writer.writerow(map(cell, header))
        writer.writerows(map(cell, row) for row in rows)
