"""Word's paragraphs and tables as XML text (ECMA-376, part 1, 17.3 and 17.4).

Word wants an element's children in the order of its schema, which is the order in which they are written here.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from xml.sax.saxutils import escape

from .blocks import FAINT, INK, NAVY, RULE
from .layout import PAD_MM

_TWIPS_PER_MM, _TWIPS_PER_POINT = 1440 / 25.4, 20
_BREAKS = {"\n": "<w:br/>", "\t": "<w:tab/>"}


def element(tag: str, *children: str, **attributes: object) -> str:
    """Return an element of Word's namespace, without the attributes that are None. Nothing is escaped."""
    given = "".join(f' w:{name}="{value}"' for name, value in attributes.items() if value is not None)
    return f"<w:{tag}{given}>{''.join(children)}</w:{tag}>" if children else f"<w:{tag}{given}/>"


def run(text: str, points: float | None = None, colour: str = INK, *, bold: bool = False, ground: str = "") -> str:
    """Return text in one look. With no ``points`` it has the look of its paragraph's style."""
    pieces = (
        _BREAKS.get(piece) or f'<w:t xml:space="preserve">{escape(piece)}</w:t>'
        for piece in filter(None, re.split(r"([\n\t])", text))
    )
    if points is None:
        return element("r", *pieces)
    ink, size = element("color", val=colour[1:]), element("sz", val=round(2 * points))
    return element("r", element("rPr", element("b", val=int(bold)), ink, size, _shading(ground)), *pieces)


@dataclass(frozen=True)
class Paragraph:
    """What is None is left to its style. ``str`` gives its XML."""

    runs: str = ""
    line_points: float | None = None
    """The exact height of each line."""
    before_points: float | None = None
    after_points: float | None = None
    style: str | None = None
    alignment: str | None = None
    keep_with_next: bool = False
    starts_sheet: bool = False
    rule_points: float = 0
    """The thickness of a line under it."""
    right_tab_mm: float = 0

    def __str__(self) -> str:
        look = [element("pStyle", val=self.style)] if self.style else []
        look.append(element("keepNext") * self.keep_with_next + element("pageBreakBefore") * self.starts_sheet)
        if self.rule_points:
            look.append(element("pBdr", _border("bottom", NAVY, self.rule_points)))
        if self.right_tab_mm:
            look.append(element("tabs", element("tab", val="right", pos=_twips(self.right_tab_mm))))
        before, after, line = (
            None if points is None else round(points * _TWIPS_PER_POINT)
            for points in (self.before_points, self.after_points, self.line_points)
        )
        look.append(element("spacing", before=before, after=after, line=line, lineRule="exact" if line else None))
        if self.alignment:
            look.append(element("jc", val=self.alignment))
        return element("p", element("pPr", *look), self.runs)


Flow = list[Paragraph | str]
"""Paragraphs, and the XML of tables. It ends in a paragraph, as Word requires of a cell."""


def cell(flow: Flow, width_mm: float, *, span: int = 1, ground: str = "", ruled: bool = False) -> str:
    """Return a table's cell. One that is ``ruled`` has a line to write on."""
    look = element("tcW", w=_twips(width_mm), type="dxa")
    look += element("gridSpan", val=span) if span > 1 else ""
    look += element("tcBorders", _border("bottom", FAINT)) if ruled else ""
    return element("tc", element("tcPr", look, _shading(ground)), *map(str, flow or [Paragraph()]))


def table(
    rows: Sequence[Sequence[str]],
    widths_mm: Sequence[float],
    lines: Sequence[str] = (),
    colour: str = RULE,
    *,
    headed: bool = False,
) -> str:
    """Return rows of cells, with ``lines`` on those sides. If it is ``headed``, each sheet repeats its first row."""
    look = element(
        "tblPr",
        element("tblW", w=0, type="auto"),
        element("tblBorders", *(_border(side, colour) for side in lines)),
        element("tblLayout", type="fixed"),
        element("tblCellMar", *(element(side, w=_twips(PAD_MM), type="dxa") for side in ("left", "right"))),
    )
    columns = element("tblGrid", *(element("gridCol", w=_twips(each)) for each in widths_mm))
    written = (
        element("tr", element("trPr", element("cantSplit"), element("tblHeader") * (headed and not number)), *cells)
        for number, cells in enumerate(rows)
    )
    return element("tbl", look, columns, *written)


def _border(side: str, colour: str, points: float = 0.5) -> str:
    return element(side, val="single", sz=round(8 * points), color=colour[1:])


def _shading(colour: str) -> str:
    return element("shd", val="clear", fill=colour[1:]) if colour else ""


def _twips(length_mm: float) -> int:
    return round(length_mm * _TWIPS_PER_MM)
