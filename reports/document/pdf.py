"""A document as PDF, by ReportLab. Its text can be searched, and the letters that it uses are inside the file."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

from reportlab import platypus
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import mm
from reportlab.pdfbase import pdfmetrics

from ...core.cancelling import stop_if_cancelled
from . import blocks as b
from . import layout
from .cells import RISK_CODES, RISK_INKS, Cell
from .pdf_fonts import MAIN, Lettering

_ALIGNMENTS = {"left": 0, "center": 1, "right": 2}
_FLUSH = [(side + "PADDING", (0, 0), (-1, -1), 0) for side in ("LEFT", "RIGHT", "TOP", "BOTTOM")]
_HEIGHT, _SMALLEST = A4[1] - 25 * mm, 0.8
"""Of the type area, in points; and the least scale at which a part is fitted into it."""


def write_pdf(document: b.Document, path: Path, lang: str) -> None:
    """Write every part of a document, or nothing if no font has one of its letters."""
    lettering = Lettering(layout.printable(text, lang) for text in b.texts_in(document.parts))
    writer, story = _Writer(lang, lettering), list[Any]()
    for part in document.parts:
        flow = writer.flow(part.blocks, b.WIDTH_MM)
        story += [platypus.PageBreak()] * bool(story and not part.follows) + (_fitted(flow) if part.one_sheet else flow)

    def number_the_sheet(canvas: Any, _template: Any) -> None:
        stop_if_cancelled()
        canvas.setFont(MAIN, 8)
        canvas.drawRightString(A4[0] - b.MARGIN_MM * mm, 7 * mm, str(canvas.getPageNumber()))

    frame = platypus.Frame(b.MARGIN_MM * mm, 13 * mm, b.WIDTH_MM * mm, _HEIGHT, 0, 0, 0, 0)
    sheet = platypus.PageTemplate(frames=[frame], onPage=number_the_sheet)
    about = {"title": layout.printable(document.title, lang), "author": "", "creator": "ergodepth", "lang": lang}
    platypus.BaseDocTemplate(str(path), pagesize=A4, pageTemplates=[sheet], initialFontName=MAIN, **about).build(story)


def _fitted(flow: list[Any]) -> list[Any]:
    """Scale down what is a little too long for one sheet."""
    whole = _unbroken(flow)
    fits = _SMALLEST * _height(whole) < _HEIGHT
    return [platypus.KeepInFrame(b.WIDTH_MM * mm, _HEIGHT, whole, mode="shrink")] if fits else flow


def _height(flow: list[Any]) -> float:
    return float(
        sum(each.wrap(b.WIDTH_MM * mm, 1e6)[1] + each.getSpaceBefore() + each.getSpaceAfter() for each in flow)
    )


class _Bold(platypus.Paragraph):  # type: ignore[misc]
    """The font has one weight, so its outline is drawn as well."""

    def draw(self) -> None:
        self.canv.setStrokeColor(self.style.textColor)
        self.canv.setLineWidth(self.style.fontSize / 28)
        self.canv.addLiteral("2 Tr")
        super().draw()
        self.canv.addLiteral("0 Tr")


class _Together(platypus.KeepTogether):  # type: ignore[misc]
    """It tells what it holds, since ReportLab cannot keep one of these inside another."""

    def __init__(self, flow: list[Any]) -> None:
        super().__init__(flow)
        self.flow = flow


class _Writer:
    def __init__(self, lang: str, lettering: Lettering) -> None:
        self._lang, self._lettering = lang, lettering

    def flow(self, blocks: Sequence[b.Block], width_mm: float) -> list[Any]:
        """Return ReportLab's flowables. Each kind of block has a method of its name."""
        stop_if_cancelled()
        return [each for block in blocks for each in getattr(self, b.writer_name(block))(block, width_mm)]

    def _ems(self, text: str) -> float:
        return float(sum(pdfmetrics.stringWidth(run, font, 1) for font, run in self._lettering.runs(text)))

    def _marked_up(self, text: object) -> str:
        runs = self._lettering.runs(layout.printable(text, self._lang))
        marked = (escape(run) if font == MAIN else f'<font face="{font}">{escape(run)}</font>' for font, run in runs)
        return "".join(marked).replace("\n", "<br/>")

    def _text(self, text: object, points: float, colour: str = b.INK, *, bold: bool = False, **style: Any) -> Any:
        look = ParagraphStyle(
            "", fontName=MAIN, fontSize=points, leading=layout.LEADING * points, textColor=colour, **style
        )
        return (_Bold if bold else platypus.Paragraph)(self._marked_up(text), look)

    def _side_by_side(self, cells: list[Any], widths_mm: Sequence[float], *style: Any, **options: Any) -> Any:
        look = [*_FLUSH, ("VALIGN", (0, 0), (-1, -1), "TOP"), ("FONTNAME", (0, 0), (-1, -1), MAIN), *style]
        return platypus.Table([cells], [each * mm for each in widths_mm], style=look, hAlign="LEFT", **options)

    def heading(self, block: b.Heading, width_mm: float) -> list[Any]:
        points = layout.HEADING_POINTS[block.level]
        own_mm = min(
            self._ems(layout.printable(block.text, self._lang)) * points / mm + 3,
            width_mm * (0.7 if block.aside else 1),
        )
        chip = block.chip.text if block.chip and block.chip.risk is not None else ""
        chip_mm = max(self._ems(layout.printable(chip, self._lang)) * 8 / mm + 5, 18) * bool(chip)
        aside = self._text(block.aside, 10 if block.level == 1 else 7.6, b.FAINT, alignment=2 * (block.level == 1))
        cells = [self._text(block.text, points, b.NAVY, bold=True), aside if block.aside else ""]
        style: list[Any] = [("VALIGN", (0, 0), (-1, -1), "BOTTOM"), ("BOTTOMPADDING", (0, 0), (-1, -1), 1.5)]
        style += [("LINEBELOW", (0, 0), (-1, -1), 3 - block.level, b.NAVY)] * (block.level < 3)
        if block.chip and block.chip.risk is not None:
            cells.append(self._text(block.chip.text, 8, RISK_INKS[block.chip.risk], bold=True, alignment=1))
            style.append(("BACKGROUND", (2, 0), (2, 0), RISK_CODES[block.chip.risk]))
        own_mm = min(own_mm, width_mm - chip_mm - 0.1)
        widths_mm = [own_mm, width_mm - own_mm - chip_mm, chip_mm][: len(cells)]
        line = self._side_by_side(cells, widths_mm, *style, spaceBefore=3.2 * mm, spaceAfter=1 * mm)
        return [platypus.CondPageBreak(18 * mm), line]

    def paragraph(self, block: b.Paragraph, width_mm: float) -> list[Any]:
        points, style = layout.POINTS[block.style], block.style
        more: dict[str, Any] = (
            {"leftIndent": 4 * mm, "bulletText": "•", "bulletFontName": MAIN} if style == "bullet" else {}
        )
        text = self._text(
            block.text,
            points,
            b.FAINT if style == "note" else b.INK,
            bold=style in ("strong", "action"),
            spaceBefore=2,
            **more,
        )
        if style not in ("notice", "box"):
            return [text]
        padding = [(name, start, stop, 4) for name, start, stop, _none in _FLUSH]
        look = ("BACKGROUND", (0, 0), (0, 0), b.NOTICE) if style == "notice" else ("BOX", (0, 0), (0, 0), 0.6, b.FAINT)
        least = [16 * mm * (style == "box")]
        return [
            self._side_by_side(
                [text], [width_mm], *padding, look, minRowHeights=least, splitInRow=1, spaceBefore=2, spaceAfter=3
            )
        ]

    def facts(self, block: b.Facts, width_mm: float) -> list[Any]:
        cells = []
        for number, (label, value) in enumerate((*block.given, *block.fields)):
            label_mm = min(self._ems(layout.printable(label, self._lang)) * 8.6 / mm + 2, 30)
            rule = [("LINEBELOW", (1, 0), (1, 0), 0.5, b.FAINT)] * (number >= len(block.given))
            pair = [self._text(label, 8.6, b.FAINT), self._text(value, 8.6)]
            cells.append(self._side_by_side(pair, [label_mm, width_mm / 3 - label_mm - 4], *rule))
        rows = [cells[first : first + 3] for first in range(0, len(cells), 3)]
        gap = 1.5 * mm if block.given else 5 * mm
        return [self._side_by_side(row, [width_mm / 3] * len(row), spaceBefore=gap, spaceAfter=mm) for row in rows]

    def grid(self, block: b.Grid, width_mm: float) -> list[Any]:
        widths_mm = layout.column_widths_mm(block, self._lang, width_mm, self._ems)
        points, alignments, form = layout.grid_points(block), layout.alignments(block), "form" in block.kind
        everywhere, above = ((0, 0), (-1, -1)), 2.2 if form else 0.5 if "dense" in block.kind else 1.2
        style: list[Any] = [
            ("GRID", *everywhere, 0.4, "#8a949d") if form else ("LINEBELOW", *everywhere, 0.4, b.RULE),
            ("BACKGROUND", (0, 0), (-1, 0), "#eef1f4" if form else "white"),
            ("VALIGN", *everywhere, "MIDDLE"),
            ("FONT", *everywhere, MAIN, points),
            *((f"{side}PADDING", *everywhere, layout.PAD_MM * mm) for side in ("LEFT", "RIGHT")),
            *((f"{side}PADDING", *everywhere, above) for side in ("TOP", "BOTTOM")),
        ]
        rows = []
        for number, placed in enumerate(layout.placed_cells(block, self._lang)):
            rows.append(row := list[Any]([""] * len(widths_mm)))
            for at, cell in placed:
                span = (at, number), (at + cell.span - 1, number)
                style += [("SPAN", *span)] * (cell.span > 1)
                style += [] if cell.risk is None else [("BACKGROUND", *span, RISK_CODES[cell.risk])]
                alignment = _ALIGNMENTS[alignments[at]] * (cell.span == 1)
                row[at] = self._cell(cell, points, widths_mm[at], b.INK if number else b.FAINT, alignment)
        return [
            platypus.Table(
                rows, [each * mm for each in widths_mm], style=style, repeatRows=1, splitInRow=1, hAlign="LEFT"
            )
        ]

    def _cell(self, cell: Cell, points: float, width_mm: float, colour: str, alignment: int) -> Any:
        if cell.bar:
            return _image(layout.bar_png(cell.bar), width_mm - 2 * layout.PAD_MM, 2.6)
        ink = colour if cell.risk is None else RISK_INKS[cell.risk]
        return self._text(cell.text, points, ink, bold=cell.bold or cell.risk is not None, alignment=alignment)

    def banner(self, block: b.Banner, width_mm: float) -> list[Any]:
        ground, ink = (b.PALE, b.INK) if block.risk is None else (RISK_CODES[block.risk], RISK_INKS[block.risk])
        left = [
            self._text(block.label, 8.4, ink),
            self._text(block.title, 16, ink, bold=True),
            self._text(block.tag, 8.4, ink),
        ]
        left_mm = 54 if block.beside else width_mm - 0.1
        style = [
            ("BACKGROUND", (0, 0), (0, 0), ground),
            ("BOX", (0, 0), (-1, -1), 0.6, b.RULE),
            ("VALIGN", (0, 0), (-1, -1), "MIDDLE"),
        ]
        padding = [(name, start, (len(block.beside[:1]), 0), 7) for name, start, _stop, _none in _FLUSH]
        cells = [left, self.flow(block.beside, width_mm - left_mm - 5) or ""]
        return [
            self._side_by_side(
                cells, [left_mm, width_mm - left_mm], *style, *padding, spaceBefore=2 * mm, spaceAfter=2 * mm
            )
        ]

    def key(self, block: b.Key, width_mm: float) -> list[Any]:
        entries = (f'<font color="{colour}">■</font>\xa0{self._marked_up(text)}' for text, colour in block.entries)
        look = ParagraphStyle("", fontName=MAIN, fontSize=7.8, leading=10.5, textColor=b.INK, spaceBefore=2)
        bar = [_image(layout.bar_png(block.bar.bar), width_mm, 3.5)] if block.bar else []
        return [*bar, platypus.Paragraph("\xa0\xa0 ".join(entries), look)]

    def pictures(self, block: b.Pictures, width_mm: float) -> list[Any]:
        widths_mm = [block.height_mm * layout.width_over_height(image) + 2 for image, _description in block.images]
        cells = [
            _image(image, each - 2, block.height_mm)
            for (image, _description), each in zip(block.images, widths_mm, strict=True)
        ]
        rest_mm = max(width_mm - sum(widths_mm), 0.1)
        return [
            self._side_by_side(
                [*cells, self.flow(block.beside, rest_mm) or ""],
                [*widths_mm, rest_mm],
                spaceBefore=(3 if block.beside else 1) * mm,
                spaceAfter=mm,
            )
        ]

    def timeline_chart(self, block: b.TimelineChart, width_mm: float) -> list[Any]:
        image = layout.timeline_png(block, self._lang)
        return [_image(image, width_mm, width_mm / layout.width_over_height(image))]

    def section(self, block: b.Section, width_mm: float) -> list[Any]:
        flow = self.flow(block.blocks, width_mm)
        if not (layout.stays_together(block) and width_mm == b.WIDTH_MM):
            return flow
        # One that is longer than a sheet still keeps the sections inside it together.
        return flow if _height(_unbroken(flow)) > _HEIGHT else [_Together(_unbroken(flow))]

    def columns(self, block: b.Columns, width_mm: float) -> list[Any]:
        half_mm = (width_mm - layout.GAP_MM) / 2
        left, right = (_unbroken(self.flow(blocks, half_mm)) or "" for blocks in (block.left, block.right))
        return [self._side_by_side([left, "", right], [half_mm, layout.GAP_MM, half_mm], spaceBefore=2 * mm)]


def _unbroken(flow: list[Any]) -> list[Any]:
    inner = (each for item in flow for each in (item.flow if isinstance(item, _Together) else [item]))
    return [each for each in inner if not isinstance(each, platypus.CondPageBreak)]


def _image(content: bytes, width_mm: float, height_mm: float) -> Any:
    return platypus.Image(io.BytesIO(content), width_mm * mm, height_mm * mm, hAlign="LEFT")
