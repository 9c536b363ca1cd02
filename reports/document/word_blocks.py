"""A document's blocks as Word's paragraphs and tables.

They are written as XML text. python-docx's calls search the whole file for each paragraph, table or picture that they
add, so their time grows with the square of its length.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any
from unicodedata import east_asian_width

from docx.image.image import Image
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.oxml.shape import CT_Inline
from docx.parts.image import ImagePart
from docx.shared import Mm

from ...core.cancelling import stop_if_cancelled
from . import blocks as b
from . import layout
from .cells import RISK_CODES, RISK_INKS, Cell
from .word_markup import Flow, Paragraph, cell, element, run, table

HEADING_STYLES = {1: "Heading 1", 3: "Heading 2", 2: "Heading 3"}
_ALL_ROUND = ("top", "left", "bottom", "right")


class Album:
    """The pictures of a Word file. One that is shown twice is stored once."""

    def __init__(self, file: Any) -> None:
        self._relationships, self._shapes = file.part.rels, count(1)
        self._names: dict[bytes, str] = {}

    def shown(self, content: bytes, width_mm: float, height_mm: float, description: str = "") -> str:
        """Store a picture, and return a run that shows it."""
        if content not in self._names:
            image, number = Image.from_blob(content), len(self._names) + 1
            part = ImagePart.from_image(image, PackURI(f"/word/media/image{number}.{image.ext}"))
            self._names[content] = f"rIdImage{number}"
            self._relationships.add_relationship(RELATIONSHIP_TYPE.IMAGE, part, self._names[content])
        shape = CT_Inline.new_pic_inline(next(self._shapes), self._names[content], "", Mm(width_mm), Mm(height_mm))
        shape.attrib.update(dict.fromkeys(("distT", "distB", "distL", "distR"), "0"))
        shape.docPr.set("descr", description)
        return element("r", element("drawing", shape.xml))


@dataclass(frozen=True)
class BlockWriter:
    """Writes for the file's body, or for one cell. Each kind of block has a method of its name."""

    album: Album
    lang: str
    width_mm: float = b.WIDTH_MM
    in_cell: bool = False
    together: bool = False
    """Whether each paragraph stays on the sheet of the next."""

    def flow(self, blocks: Sequence[b.Block]) -> Flow:
        """Return the paragraphs and tables of some blocks."""
        stop_if_cancelled()
        return [each for block in blocks for each in getattr(self, b.writer_name(block))(block)]

    def _inside(self, blocks: Sequence[b.Block], width_mm: float) -> Flow:
        return BlockWriter(self.album, self.lang, width_mm, in_cell=True).flow(blocks)

    def _run(self, text: object, points: float | None = None, colour: str = b.INK, **look: Any) -> str:
        return run(layout.printable(text, self.lang), points, colour, **look)

    def _text(self, text: object, points: float, colour: str, *, bold: bool = False, **look: Any) -> Paragraph:
        return Paragraph(self._run(text, points, colour, bold=bold), layout.LEADING * points, **look)

    def _closed(self, written: str) -> Flow:
        """Word joins two tables that have no paragraph between them."""
        return [written, Paragraph(line_points=1 if self.in_cell else 3, keep_with_next=self.together)]

    def heading(self, block: b.Heading) -> Flow:
        runs = self._run(block.text)
        if block.aside:
            runs += run("\t" if block.level == 1 else "  ")
            runs += self._run(block.aside, 10 if block.level == 1 else 7.6, b.FAINT)
        if block.chip and (risk := block.chip.risk) is not None:
            runs += run("\t") + self._run(block.chip.text, 8, RISK_INKS[risk], bold=True, ground=RISK_CODES[risk])
        style, points = HEADING_STYLES[block.level].replace(" ", ""), layout.HEADING_POINTS[block.level]
        return [Paragraph(runs, 1.3 * points, style=style, rule_points=3 - block.level, right_tab_mm=self.width_mm)]

    def paragraph(self, block: b.Paragraph) -> Flow:
        colour, bold = b.FAINT if block.style == "note" else b.INK, block.style in ("strong", "action")
        text = self._text(
            block.text, layout.POINTS[block.style], colour, bold=bold, before_points=2, keep_with_next=self.together
        )
        if block.style not in ("notice", "box"):
            return [replace(text, style="ListBullet") if block.style == "bullet" else text]
        box = block.style == "box"
        only = cell([replace(text, after_points=30 if box else 2)], self.width_mm, ground="" if box else b.NOTICE)
        return self._closed(table([[only]], [self.width_mm], _ALL_ROUND * box, b.FAINT))

    def facts(self, block: b.Facts) -> Flow:
        third_mm, cells = self.width_mm / 3, []
        for number, (label, value) in enumerate((*block.given, *block.fields)):
            runs = self._run(label, 8.6, b.FAINT) + run("  ") + self._run(value, 8.6)
            text = Paragraph(runs, layout.LEADING * 8.6, before_points=3 if block.given else 12)
            cells.append(cell([text], third_mm, ruled=number >= len(block.given)))
        cells += [cell([], third_mm)] * (-len(cells) % 3)
        return self._closed(table([cells[first : first + 3] for first in range(0, len(cells), 3)], [third_mm] * 3))

    def grid(self, block: b.Grid) -> Flow:
        widths_mm, form = layout.column_widths_mm(block, self.lang, self.width_mm, _ems), "form" in block.kind
        alignments, rows = layout.alignments(block), []
        for number, placed in enumerate(layout.placed_cells(block, self.lang)):
            row = [
                self._cell(block, each, sum(widths_mm[at : at + each.span]), alignments[at], header=not number)
                for at, each in placed
            ]
            rows.append(row + [cell([], each) for each in widths_mm[sum(each.span for _at, each in placed) :]])
        lines = (*_ALL_ROUND, "insideH", "insideV") if form else ("bottom", "insideH")
        return self._closed(table(rows, widths_mm, lines, "#8a949d" if form else b.RULE, headed=True))

    def _cell(self, grid: b.Grid, content: Cell, width_mm: float, alignment: str, *, header: bool) -> str:
        form, points, risk = "form" in grid.kind, layout.grid_points(grid), content.risk
        if risk is None:
            ink, ground = (b.FAINT, "#eef1f4" * form) if header else (b.INK, "")
        else:
            ink, ground = RISK_INKS[risk], RISK_CODES[risk]
        if content.bar:
            runs, line = self.album.shown(layout.bar_png(content.bar), width_mm - 2 * layout.PAD_MM, 2.6), None
        else:
            runs, line = run(content.text, points, ink, bold=content.bold or risk is not None), layout.LEADING * points
        above, alignment = 2 if form else 0.3 if "dense" in grid.kind else 1, alignment if content.span == 1 else "left"
        text = Paragraph(runs, line, above, above, alignment=alignment, keep_with_next=header or self.together)
        return cell([text], width_mm, span=content.span, ground=ground)

    def banner(self, block: b.Banner) -> Flow:
        ground, ink = (b.PALE, b.INK) if block.risk is None else (RISK_CODES[block.risk], RISK_INKS[block.risk])
        widths_mm = [54, self.width_mm - 54] if block.beside else [self.width_mm]
        left: Flow = [
            self._text(block.label, 8.4, ink),
            self._text(block.title, 16, ink, bold=True),
            self._text(block.tag, 8.4, ink),
        ]
        right = [cell(self._inside(block.beside, each), each) for each in widths_mm[1:]]
        return self._closed(table([[cell(left, widths_mm[0], ground=ground), *right]], widths_mm, _ALL_ROUND))

    def key(self, block: b.Key) -> Flow:
        bar = [Paragraph(self.album.shown(layout.bar_png(block.bar.bar), self.width_mm, 3.5))] if block.bar else []
        entries = (run("■\xa0", 8, colour) + self._run(text, 8) + run("    ", 8) for text, colour in block.entries)
        return [*bar, Paragraph("".join(entries), layout.LEADING * 8)]

    def pictures(self, block: b.Pictures) -> Flow:
        widths_mm, cells = [], []
        for image, description in block.images:
            width_mm = block.height_mm * layout.width_over_height(image)
            shown = self.album.shown(image, width_mm, block.height_mm, layout.printable(description, self.lang))
            widths_mm.append(width_mm + 2 * layout.PAD_MM)
            cells.append(cell([Paragraph(shown, keep_with_next=self.together)], widths_mm[-1]))
        rest_mm = max(self.width_mm - sum(widths_mm), 3)
        row = table([[*cells, cell(self._inside(block.beside, rest_mm), rest_mm)]], [*widths_mm, rest_mm])
        return [Paragraph(line_points=4, keep_with_next=self.together), *self._closed(row)]

    def timeline_chart(self, block: b.TimelineChart) -> Flow:
        image = layout.timeline_png(block, self.lang)
        return [Paragraph(self.album.shown(image, self.width_mm, self.width_mm / layout.width_over_height(image)))]

    def section(self, block: b.Section) -> Flow:
        flow = replace(self, together=layout.stays_together(block)).flow(block.blocks)
        return flow[:-1] + self._kept(flow[-1:])

    def columns(self, block: b.Columns) -> Flow:
        half_mm = self.width_mm / 2
        flows = (self._inside(blocks, half_mm - layout.GAP_MM / 2) for blocks in (block.left, block.right))
        cells = [cell(self._kept(flow[:1]) + flow[1:], half_mm) for flow in flows]
        return self._closed(table([cells], [half_mm] * 2))

    def _kept(self, flow: Flow) -> Flow:
        return [replace(each, keep_with_next=self.together) if isinstance(each, Paragraph) else each for each in flow]


def _ems(text: str) -> float:
    return sum(1 if east_asian_width(letter) in "WFA" else 0.3 if letter in " .,:il" else 0.6 for letter in text)
