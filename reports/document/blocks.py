"""What a document is made of. Its words stay ``Text`` until it is written in a language."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, is_dataclass
from typing import TypeAlias

from ...core.language import joined
from ...core.spill import release_pages
from .cells import Cell, Table

WIDTH_MM, MARGIN_MM = 184, 13
"""Of the type area of an A4 sheet, and beside it."""
INK, NAVY, FAINT, RULE, PALE, NOTICE = "#16212b", "#1f3d52", "#4d5862", "#d9dee3", "#e3e6ea", "#fff6dc"


@dataclass(frozen=True)
class Heading:
    """Level 1 is a sheet's title, with ``aside`` at its right, 2 that of a section, and 3 that of several."""

    text: str
    level: int = 2
    aside: str = ""
    chip: Cell | None = None
    anchor: str = ""


@dataclass(frozen=True)
class Paragraph:
    text: str
    style: str = "plain"
    """Or ``strong``, ``action``, ``note``, ``notice``, ``bullet``, or ``box`` for one to write in."""


@dataclass(frozen=True)
class Facts:
    """Labelled values, three to a line. Those that are ``fields`` are ruled, to be filled in on paper."""

    given: Sequence[tuple[str, str]] = ()
    fields: Sequence[tuple[str, str]] = ()


@dataclass(frozen=True)
class Grid:
    """A table's header and rows."""

    table: Table
    kind: str = ""
    """Classes of the style sheet. PDF and Word know ``form``, which is ruled all round, and ``dense``."""


@dataclass(frozen=True)
class Banner:
    """A verdict in its colour, with what follows from it at its side."""

    label: str
    title: str
    risk: int | None
    tag: str = ""
    beside: Sequence[Paragraph] = ()


@dataclass(frozen=True)
class Key:
    """Colours with their meanings, under a bar of their shares if there is one."""

    entries: Sequence[tuple[str, str]]
    bar: Cell | None = None


@dataclass(frozen=True)
class Pictures:
    """JPEG files side by side, each with a description, and then other blocks."""

    images: Sequence[tuple[bytes, str]]
    height_mm: float
    beside: Sequence["Block"] = ()


@dataclass(frozen=True)
class Strip:
    """One row of a ``TimelineChart``."""

    label: str
    height: int
    areas: list[tuple[str, str]]
    """SVG paths of level and upright steps, with their colours, the farthest back first."""
    line: str = ""
    guides: tuple[tuple[float, str], ...] = ()
    """Heights from the top, with their labels."""


@dataclass(frozen=True)
class TimelineChart:
    """Places along it are from 0 to ``slices``."""

    slices: int
    groups: list[list[Strip]]
    ticks: list[tuple[float, str]]
    moments: list[float]

    @property
    def placed(self) -> tuple[list[tuple[int, Strip]], int]:
        """Each strip with its top, and the height of them all."""
        tops, top = [], 20
        for group in self.groups:
            for strip in group:
                tops.append((top, strip))
                top += strip.height + (5 if strip.line else 2)
            top += 5
        return tops, top


@dataclass(frozen=True)
class Section:
    """Blocks that stay on one sheet if they can."""

    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Columns:
    left: Sequence["Block"]
    right: Sequence["Block"]


Block: TypeAlias = Heading | Paragraph | Facts | Grid | Banner | Key | Pictures | TimelineChart | Section | Columns


@dataclass(frozen=True)
class Part:
    """It starts a new sheet, unless it ``follows``."""

    blocks: Sequence[Block]
    appendix: bool = False
    """Whether it is printed only when asked for."""
    follows: bool = False
    one_sheet: bool = False
    """Whether PDF makes it a little smaller where it would otherwise run over."""


@dataclass(frozen=True)
class Document:
    title: str
    parts: Sequence[Part]
    hint: str = ""
    """Shown on a screen, and not printed."""


def notes(texts: Sequence[str], style: str = "note") -> list[Paragraph]:
    """Return sentences as one paragraph, or nothing if there are none."""
    return [Paragraph(joined(" ", texts), style)] if texts else []


def section(table: Table, kind: str = "") -> list[Block]:
    """Return a table under its title and over its notes, or nothing if it has neither rows nor notes."""
    release_pages()  # A shift's table has just read its long arrays.
    grid: list[Block] = [Grid(table, kind)] if table.rows else []
    return [Section([Heading(table.title), *grid, *notes(table.notes)])] if table.rows or table.notes else []


def texts_in(content: object) -> Iterator[str]:
    """Yield every string of some parts, blocks or cells, however deep it lies."""
    if isinstance(content, str):
        yield content
    elif is_dataclass(content):
        yield from texts_in([*vars(content).values()])
    elif isinstance(content, Iterable) and not isinstance(content, bytes):
        for each in content:
            yield from texts_in(each)


def writer_name(block: Block) -> str:
    """Return the name of the method that writes a block in PDF or Word: that of its class, in snake case."""
    return re.sub(r"(?<=.)(?=[A-Z])", "_", type(block).__name__).lower()
