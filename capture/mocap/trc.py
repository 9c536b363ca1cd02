"""Track row column (TRC) files, as OpenSim, Pose2Sim, Sports2D, OpenCap and Motion Analysis write them.

The format is a table with five rows of header. OpenSim's own reader is too large to depend on, and refuses much that
other programs and spreadsheets write.
"""

import csv
import math
from collections.abc import Iterator, Sequence
from itertools import islice
from operator import itemgetter
from pathlib import Path

import numpy as np

from ...core.arrays import Floats
from ...core.errors import InputError
from ...core.formats.table_files import opened_text
from ...core.formats.tables import BLANKS, name_key
from ...core.language import _
from .point_file import BLOCK_ROWS, PointFile, Points

_HEADER_WITHIN_LINES = 30
_LONGEST_LINE = 1 << 20
_SEPARATORS = "\t;,| "
_ROUNDING_S = 0.0051
"""Times may be written with as few as two decimals."""

Rows = list[tuple[int, list[str]]]


class TrcFile(PointFile):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        with opened_text(path) as file:
            lines = [file.readline(_LONGEST_LINE) for _line in range(_HEADER_WITHIN_LINES)]
        found = next(((at, mark) for at, line in enumerate(lines) for mark in _SEPARATORS if _names(line, mark)), None)
        if found is None:
            raise InputError(_("{path} is not a TRC file: no row starts with Frame# and Time.", path=path))
        self._names_line, self._separator = found[0] + 1, found[1]
        self.names = _point_names(_cells(lines[found[0]], self._separator)[2:])
        self._facts = _facts([_cells(line, self._separator) for line in lines[: found[0]]])
        self.unit = self._facts.get("units", "")
        self.require_size(frames=self._fact("numframes"), points=len(self.names))

    def read(self, wanted: Sequence[int], turned: int | None = None) -> Points:
        columns = [0, 1, *(2 + 3 * point + axis for point in wanted for axis in range(3))]
        clocks, blocks, lines, comma = [], [], list[int](), None
        rows = self._rows()
        while block := list(islice(rows, BLOCK_ROWS)):
            comma = _has_decimal_comma(block) if comma is None else comma
            numbers = self._numbers(block, columns, comma=comma)
            clocks.append(numbers[:, :2].copy())
            blocks.append(numbers[:, 2:].clip(-1e30, 1e30).astype(np.float32))
            lines += map(itemgetter(0), block)
            self.require_size(frames=len(lines))
        notes = self.count_notes(len(lines), self._fact("numframes"))
        positions = np.concatenate(blocks).reshape(len(lines), -1, 3)
        frame_numbers, time_s = np.concatenate(clocks).T
        return Points(self._times(frame_numbers, time_s, lines), positions, notes=notes)

    def _fact(self, key: str) -> float:
        """Return a number of the header; NaN if it is not there."""
        try:
            return float(self._facts.get(key, "").replace(",", "."))
        except ValueError:
            return math.nan

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        """Yield each frame's line and cells, with as many cells as the header has."""
        width, spaced, broken = 2 + 3 * len(self.names), self._separator == " ", None
        with opened_text(self.path) as file:
            for line, text in islice(enumerate(file, 1), self._names_line, None):
                cells = _cells(text, self._separator)
                if not any(cell.strip(" \x1a") for cell in cells[:2]) or cells[0].startswith("#"):
                    if any(map(_is_number, cells[2:])) and not cells[0].startswith("#"):
                        raise self.error(line, _("the row has no frame number and no time"))
                    continue
                if spaced and name_key(cells[0]) in ("x1", "x"):
                    continue
                if broken:
                    raise broken
                while len(cells) > width and not cells[-1].strip():
                    cells.pop()
                # Some programs leave out the empty cells at a row's end. With spaces, nothing shows which are empty.
                short = len(cells) < width and (spaced or len(cells) % 3 != 2 or text[-1] != "\n")
                if short or len(cells) > width:
                    problem = _("the row has {count} cells, and the header's {points} points need {width}")
                    broken = self.error(line, problem(count=len(cells), points=len(self.names), width=width))
                    if not short or text[-1] == "\n":  # Only the last row of a file that was cut is passed over.
                        raise broken
                    continue
                yield line, cells + [""] * (width - len(cells))

    def _numbers(self, rows: Rows, columns: list[int], *, comma: bool) -> Floats:
        numbers, pick = np.empty((len(rows), len(columns))), itemgetter(*columns)
        for at, (line, cells) in enumerate(rows):
            try:
                numbers[at] = [float(cell or "nan") for cell in pick(cells)]
            except ValueError:
                numbers[at] = [self._number(cell, line, comma=comma) for cell in pick(cells)]
        return numbers

    def _number(self, cell: str, line: int, *, comma: bool) -> float:
        text = cell.strip().replace("−", "-")
        try:
            return math.nan if text.casefold() in BLANKS else float(text.replace(",", ".") if comma else text)
        except ValueError:
            raise self.error(line, _("{text!r} is not a number", text=cell[:40])) from None

    def _times(self, frame_numbers: Floats, time_s: Floats, lines: list[int]) -> Floats:
        """Rounded times would look like a jerky motion, so the header's rate is used where the times agree with it."""
        if not np.isfinite(time_s).all():
            raise self.error(lines[np.isfinite(time_s).argmin()], _("the row has no time"))
        if (rate_hz := self._fact("datarate")) > 0 and np.isfinite(frame_numbers).all():
            even_s = time_s[0] + (frame_numbers - frame_numbers[0]) / rate_hz
            time_s = even_s if np.abs(even_s - time_s).max() < 2 * _ROUNDING_S else time_s
        if (backwards := np.diff(time_s) <= 0).any():
            raise self.error(lines[backwards.argmax() + 1], _("the time is not later than that of the row before"))
        return time_s


def _cells(line: str, separator: str) -> list[str]:
    line = line.rstrip("\n").lstrip("\ufeff")
    if '"' in line:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return line.split(None if separator == " " else separator)


def _names(line: str, separator: str) -> bool:
    """Whether a line is the row of names."""
    return [name_key(cell) for cell in _cells(line[:200], separator)[:2]] in (["frame", "time"], ["frame", "times"])


def _point_names(cells: list[str]) -> tuple[str, ...]:
    """A name stands over the first of its three columns, or over all three. Some programs leave no room between."""
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    if all(cell in ("", cells[at - at % 3]) for at, cell in enumerate(cells)):
        return tuple(cells[::3])
    return tuple(filter(None, cells))


def _facts(rows: list[list[str]]) -> dict[str, str]:
    """Return the values in the row under the one that names them."""
    rows = [[cell.strip() for cell in row] for row in rows if any(row)]
    for keys, values in zip(rows, rows[1:], strict=False):  # noqa: RUF007
        if "datarate" in map(name_key, keys):
            return dict(zip(map(name_key, keys), values, strict=False))
    return {}


def _is_number(cell: str) -> bool:
    return cell.strip().lstrip("+-−")[:1].isdigit()


def _has_decimal_comma(rows: Rows) -> bool:
    """A comma beside points would separate thousands, and is then refused."""
    return not any("." in cell for _line, cells in rows for cell in cells)
