"""Long tables of numbers that a program wrote, read a line at a time. A spreadsheet may have saved them again."""

import csv
import io
import math
from array import array
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import IO

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..language import _
from .table_files import encoding_of
from .tables import BLANKS, NOT_A_NUMBER, Row, name_key

_START_LINES = 50


def read_columns(
    path: Path, file: IO[bytes], names: Sequence[str], unnamed: Sequence[Sequence[str]] = (), rows: int | None = None
) -> dict[str, Floats]:
    """Return those of the named columns that a table has, each (rows,), with NaN for an empty cell.

    A table without a header has the columns of the entry of ``unnamed`` that is as wide as it is. A last line that was
    cut short is left out. ``path`` is for messages, and ``rows`` is the most to read.
    """
    lines, places, width = _lines(path, file), dict[str, int](), 0
    for number, cells in lines:
        if _is_data(cells):
            layout = next((each for each in unnamed if len(each) == len(cells)), ())
            places, lines = {name: at for at, name in enumerate(layout)}, chain([(number, cells)], lines)
            break
        keys = [name_key(cell.partition("(")[0]) for cell in cells]
        if len(found := {name: keys.index(name_key(name)) for name in names if name_key(name) in keys}) > 1:
            places = found
            break
    if not places:
        problem = _("{path} has no header row. It should name columns such as: {expected}.")
        raise InputError(problem(path=path, expected=", ".join(names[:9])))
    values, wanted, failure = array("d"), list(places.values()), None
    for number, cells in islice(lines, rows):
        if not _is_data(cells):
            continue
        if failure:
            raise failure
        try:
            values.extend(_numbers(Row(path, number, {}), cells, places, wanted, width := width or len(cells)))
        except InputError as error:
            failure = error
    return dict(zip(places, np.frombuffer(values).reshape(-1, len(places)).T, strict=True))


def read_matrix(path: Path, file: IO[bytes], shape: tuple[int, int]) -> Floats:
    """Return a small table that holds nothing but a matrix of a shape, perhaps under a title."""
    rows = [cells for _number, cells in islice(_lines(path, file), _START_LINES) if _is_data(cells)]
    values = [_number(cell) for cells in rows for cell in cells if cell.strip()]
    if len(values) != math.prod(shape) or not all(value is not None and math.isfinite(value) for value in values):
        raise InputError(
            _("{path} must hold {rows} rows of {columns} numbers.", path=path, rows=shape[0], columns=shape[1])
        )
    return np.array(values, dtype=np.float64).reshape(shape)


def _lines(path: Path, file: IO[bytes]) -> Iterator[tuple[int, list[str]]]:
    """The separator is the one that gives the most numbers."""
    text = io.TextIOWrapper(file, encoding_of(path, file), errors="replace")
    start = list(islice(text, _START_LINES))

    def split(lines: Iterator[str], mark: str) -> Iterator[list[str]]:
        return csv.reader(
            (line.replace("\0", "").strip(" \n\x1a") for line in lines), delimiter=mark, skipinitialspace=True
        )

    def fit(mark: str) -> int:
        return sum(
            -1 if _number(cell) is None else 1
            for cells in split(iter(start), mark)
            if _is_data(cells)
            for cell in cells
            if cell
        )

    return enumerate(split(chain(start, text), max(",;\t| ", key=fit)), 1)


def _is_data(cells: Sequence[str]) -> bool:
    """Titles, comments, headers and empty rows are not."""
    numbers = (cell for cell in cells if cell and (value := _number(cell)) is not None and not math.isnan(value))
    return len([*islice(numbers, 2)]) == 2 and not cells[0].startswith("#")


def _numbers(row: Row, cells: Sequence[str], places: dict[str, int], wanted: list[int], width: int) -> list[float]:
    """``width`` is that of the first row, which tells a line that has lost a cell or gained one."""
    if len(cells) <= max(wanted) < width or (any(cells[width:]) and width > max(wanted)):
        raise row.error(_("the row has {count} cells, and the first has {width}.", count=len(cells), width=width))
    numbers = []
    for name, at in places.items():
        if (value := _number(cells[at]) if at < len(cells) else math.nan) is None:
            raise row.error(NOT_A_NUMBER(column=name, text=cells[at][:40]))
        numbers.append(value)
    return numbers


def _number(cell: str) -> float | None:
    try:
        return float(cell)
    except ValueError:
        if cell.strip().casefold() in BLANKS:
            return math.nan
    try:
        return float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None
