"""What PDF and Word both need worked out for them, as a browser would: columns' widths, and drawings as pictures."""

import io
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ...core.formats.text import storable
from ...core.language import translated
from ...render.lettering import HANGUL_FONT
from .blocks import FAINT, INK, NAVY, Grid, Section, TimelineChart
from .cells import Cell

POINTS = {"plain": 8.6, "strong": 8.6, "bullet": 8.6, "notice": 8.6, "box": 8.6, "action": 11.0, "note": 7.6}
HEADING_POINTS = {1: 17.0, 2: 10.5, 3: 12.0}
LEADING = 1.28
"""The height of a line over the size of its letters."""
PAD_MM, GAP_MM = 1.0, 6.0
"""Beside a cell's text, and between two columns of blocks."""
_BAR_MM, _BLANK_MM, _LONGEST_WORD_MM = 40.0, 9.0, 32.0
_MM_PER_POINT = 25.4 / 72
_KEPT_ROWS, _ZOOM = 14, 3


def grid_points(grid: Grid) -> float:
    """Return the size of a table's letters."""
    return 7.2 if "dense" in grid.kind else 8.0


def stays_together(section: Section) -> bool:
    """A section with a long table may go on over the sheet's end."""
    return not any(isinstance(each, Grid) and len(each.table.rows) > _KEPT_ROWS for each in section.blocks)


def placed_cells(grid: Grid, lang: str) -> Iterator[list[tuple[int, Cell]]]:
    """Yield the header and then each row, as translated cells with the column that each starts in."""
    for row in (grid.table.header, *grid.table.rows):
        cells = [Cell(each) if isinstance(each, str) else each for each in row]
        starts = accumulate((cell.span for cell in cells), initial=0)
        yield [(at, replace(cell, text=printable(cell.text, lang))) for at, cell in zip(starts, cells, strict=False)]


def printable(text: object, lang: str) -> str:
    """Return text in a language, with no control character but the line feed."""
    return storable(translated(text, lang)).replace("\r", "").replace("\t", " ")


def column_widths_mm(grid: Grid, lang: str, whole_mm: float, ems: Callable[[str], float]) -> list[float]:
    """Give each column its longest word, and share the rest by how much more each could use."""
    count, em_mm = len(grid.table.header), grid_points(grid) * _MM_PER_POINT
    least, wanted = np.full((2, count), 2 * PAD_MM)
    for number, row in enumerate(placed_cells(grid, lang)):
        for at, cell in (each for each in row if each[1].span == 1):
            line_mm = (
                _BAR_MM if cell.bar else em_mm * ems(cell.text) if cell.text else _BLANK_MM * ("form" in grid.kind)
            )
            line_mm *= 1.15 if cell.bold or cell.risk is not None else 1
            whole = number and (cell.value is not None or (cell.risk is not None and len(cell.text.split()) < 3))
            word_mm = line_mm if whole else em_mm * max(map(ems, cell.text.split()), default=0)
            least[at] = max(least[at], min(word_mm, _LONGEST_WORD_MM) + 2 * PAD_MM + 0.4)
            wanted[at] = max(
                wanted[at],
                least[at],
                min(line_mm, whole_mm) / (2 if cell.risk is not None and not whole else 1 if number else 1.3)
                + 2 * PAD_MM
                + 0.4,
            )
    if least.sum() >= whole_mm:
        return list(least * whole_mm / least.sum())
    if wanted.sum() <= whole_mm:
        return list(wanted + (whole_mm - wanted.sum()) * wanted**1.5 / (wanted**1.5).sum())
    # A column of short phrases is spared its wrapping before one of long sentences.
    spare, caps = wanted - least, np.linspace(0, whole_mm, 400)
    cap = caps[(np.minimum(spare, caps[:, None] + spare / 6).sum(1) <= whole_mm - least.sum()).sum() - 1]
    more = np.minimum(spare, cap + spare / 6)
    return list(least + more * (whole_mm - least.sum()) / more.sum())


def alignments(grid: Grid) -> list[str]:
    """Return ``left``, ``center`` or ``right`` for each column: numbers go right, and levels in the middle."""
    columns: list[list[Cell]] = [[] for _name in grid.table.header]
    for row in [*placed_cells(grid, "en")][1:]:
        for at, cell in row:
            columns[at] += [cell] * (cell.span == 1 and cell.text not in ("", "–"))

    def alignment(cells: list[Cell]) -> str:
        if cells and all(cell.risk is not None or cell.text in "○×?" for cell in cells):
            return "center"
        return (
            "right" if (cells or "figures" in grid.kind) and all(cell.value is not None for cell in cells) else "left"
        )

    return ["left", *map(alignment, columns[1:])]


def bar_png(shares: Sequence[tuple[float, str]]) -> bytes:
    """Draw shares of a whole from left to right."""
    picture, left = Image.new("RGB", (1000, 2), "#f3f5f7"), 0.0
    for share, colour in shares:
        picture.paste(colour, (round(left), 0, round(left := left + 1000 * share), 2))
    return _png(picture)


def timeline_png(timeline: TimelineChart, lang: str) -> bytes:
    """Draw what the HTML has as SVG."""
    strips, height = timeline.placed
    picture = Image.new("RGB", ((timeline.slices + 128) * _ZOOM, (height + 12) * _ZOOM), "white")
    pen, font = ImageDraw.Draw(picture), ImageFont.truetype(str(HANGUL_FONT), 9 * _ZOOM)

    def at(x: float, y: float) -> tuple[float, float]:
        return (x + 88) * _ZOOM, y * _ZOOM

    for top, strip in strips:
        pen.text(at(-8, top + strip.height / 2), translated(strip.label, lang), INK, font, "rm")
        pen.rectangle((at(0, top), at(timeline.slices, top + strip.height)), "#f3f5f7")
        for path, colour in strip.areas:
            for corners in _corners(path):
                pen.polygon([at(x, top + y) for x, y in corners], colour)
        for y, label in strip.guides:
            pen.line((at(0, top + y), at(timeline.slices, top + y)), "#8a949d")
            pen.text(at(timeline.slices + 4, top + y), label, FAINT, font, "lm")
        for corners in _corners(strip.line):
            pen.line([at(x, top + y) for x, y in corners], NAVY, _ZOOM)
    for x, label in timeline.ticks:
        pen.text(at(x, height + 2), label, FAINT, font, "mm")
    for number, x in enumerate(timeline.moments, 1):
        pen.line((at(x, 15), at(x, height - 7)), INK)
        pen.ellipse((at(x - 7, 2), at(x + 7, 16)), NAVY)
        pen.text(at(x, 9), str(number), "white", font, "mm")
    return _png(picture)


def _corners(path: str) -> list[list[tuple[float, float]]]:
    lines: list[list[tuple[float, float]]] = []
    for step, first, second in re.findall(r"([MHV])([\d.]+) ?([\d.]*)", path):
        if step == "M":
            lines.append([(float(first), float(second))])
        else:
            x, y = lines[-1][-1]
            lines[-1].append((float(first), y) if step == "H" else (x, float(first)))
    return lines


def width_over_height(image: bytes) -> float:
    """Return a picture's shape."""
    with Image.open(io.BytesIO(image)) as picture:
        return picture.width / picture.height


def _png(picture: Image.Image) -> bytes:
    picture.save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()
