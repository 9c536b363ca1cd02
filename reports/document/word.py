"""A document as a Word file, by python-docx: real headings, paragraphs and tables, which can all be edited."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from unicodedata import east_asian_width
from uuid import UUID

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_TAB_ALIGNMENT
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.oxml import serialize_part_xml
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor
from docx.table import _Cell

from ...render.lettering import HANGUL_FONT
from . import blocks as b
from . import layout
from .cells import RISK_CODES, RISK_INKS

_FONTS = {"ascii": "Arial", "hAnsi": "Arial", "cs": "Arial", "eastAsia": "NanumGothic"}
"""The last travels in a file that needs it. For the others every program has a stand-in."""
_FONT_KEY = "7A1C5E30-4B2D-4F68-9C07-E5D3B8A6F214"
"""Word takes a font only with its first 32 bytes masked by some GUID (ECMA-376, part 1, 17.8.1)."""
_ALIGNMENTS = {"left": WD_ALIGN_PARAGRAPH.LEFT, "center": WD_ALIGN_PARAGRAPH.CENTER, "right": WD_ALIGN_PARAGRAPH.RIGHT}
_HEADINGS = {1: "Heading 1", 3: "Heading 2", 2: "Heading 3"}
_TWIPS_PER_MM = 56.7


def write_word(document: b.Document, path: Path, lang: str) -> None:
    """Write every part of a document."""
    file: Any = docx.Document()
    sheet, about = file.sections[0], file.core_properties
    sheet.page_width, sheet.page_height, sheet.footer_distance = Mm(210), Mm(297), Mm(6)
    sheet.left_margin = sheet.right_margin = sheet.top_margin = sheet.bottom_margin = Mm(b.MARGIN_MM)
    about.title, about.author, about.comments = layout.printable(document.title, lang)[:255], "", ""
    _set_styles(file.styles, lang)
    sheet.footer.paragraphs[0].alignment = WD_ALIGN_PARAGRAPH.RIGHT
    _child(_child(sheet.footer.paragraphs[0]._p, "fldSimple", instr="PAGE"), "r")
    for number, part in enumerate(document.parts):
        if number and not part.follows:
            _spacer(file, 1).paragraph_format.page_break_before = True
        _Writer(file, b.WIDTH_MM, lang).add(part.blocks)
    if any(east_asian_width(letter) == "W" for text in file.element.xpath("//w:t/text()") for letter in text):
        _embed_hangul(file)
    file.save(str(path))


def _embed_hangul(file: Any) -> None:
    """The whole font goes in, so that new text can be typed in it."""
    font, key = bytearray(HANGUL_FONT.read_bytes()), UUID(_FONT_KEY).bytes[::-1]
    font[:32] = bytes(byte ^ mask for byte, mask in zip(font[:32], 2 * key, strict=True))
    kind = "application/vnd.openxmlformats-officedocument.obfuscatedFont"
    part = Part(PackURI("/word/fonts/font1.odttf"), kind, bytes(font), file.part.package)
    table = file.part.part_related_by(RELATIONSHIP_TYPE.FONT_TABLE)
    fonts = parse_xml(table.blob)
    _child(entry := _child(fonts, "font", name=_FONTS["eastAsia"]), "charset", val="81")
    _child(entry, "embedRegular", fontKey=f"{{{_FONT_KEY}}}").set(
        qn("r:id"), table.relate_to(part, RELATIONSHIP_TYPE.FONT)
    )
    table._blob = serialize_part_xml(fonts)
    file.settings.element.find(qn("w:zoom")).addnext(OxmlElement("w:embedTrueTypeFonts"))


def _set_styles(styles: Any, lang: str) -> None:
    sizes = {"Normal": layout.POINTS["plain"]} | {
        name: layout.HEADING_POINTS[level] for level, name in _HEADINGS.items()
    }
    for name, points in sizes.items():
        style, heading = styles[name], name != "Normal"
        style.font.size, style.font.color.rgb = Pt(points), _colour(b.NAVY if heading else b.INK)
        spacing = style.paragraph_format
        spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(7 * heading), Pt(2 * heading), 1.0
        fonts = style.element.get_or_add_rPr().get_or_add_rFonts()
        fonts.attrib.clear()
        fonts.attrib.update({qn(f"w:{script}"): font for script, font in _FONTS.items()})
    _child(styles["Normal"].element.rPr, "lang", val=lang, eastAsia="ko-KR")


def _child(parent: Any, tag: str, **attributes: object) -> Any:
    """What python-docx has no call for. Word wants an element's children in the order of its schema."""
    parent.append(element := OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(each) for name, each in attributes.items()}))
    return element


def _colour(code: str) -> RGBColor:
    return RGBColor.from_string(code[1:].upper())


def _ems(text: str) -> float:
    return sum(1 if east_asian_width(letter) in "WFA" else 0.3 if letter in " .,:il" else 0.6 for letter in text)


def _spacer(place: Any, points: float) -> Any:
    """Word joins two tables that have no paragraph between them."""
    paragraph = place.add_paragraph()
    paragraph.paragraph_format.line_spacing = Pt(points)
    return paragraph


class _Writer:
    """Writes into the file's body, or into one cell. Each kind of block has a method of its name."""

    def __init__(self, place: Any, width_mm: float, lang: str, *, together: bool = False) -> None:
        self._place, self._width_mm, self._lang, self._together = place, width_mm, lang, together

    def add(self, blocks: Sequence[b.Block]) -> None:
        for block in blocks:
            getattr(self, b.writer_name(block))(block)

    def _fill(self, cell: Any, blocks: Sequence[b.Block], width_mm: float) -> None:
        if blocks:
            cell._tc.remove(cell.paragraphs[0]._p)
            _Writer(cell, width_mm, self._lang).add(blocks)

    def _run(self, paragraph: Any, text: object, points: float, colour: str = b.INK, *, bold: bool = False) -> Any:
        run = paragraph.add_run(layout.printable(text, self._lang))
        run.font.size, run.font.color.rgb, run.bold = Pt(round(2 * points) / 2), _colour(colour), bold
        paragraph.paragraph_format.line_spacing = max(paragraph.paragraph_format.line_spacing or 0, Pt(1.28 * points))
        return run

    def _table(
        self, rows: int, widths_mm: Sequence[float], lines: Sequence[str] = (), colour: str = b.RULE
    ) -> list[list[Any]]:
        table = self._place.add_table(rows, len(widths_mm))
        table.autofit, look = False, table._tbl.tblPr
        fixed = look.find(qn("w:tblLayout"))
        fixed.addprevious(borders := OxmlElement("w:tblBorders"))
        fixed.addnext(margins := OxmlElement("w:tblCellMar"))
        for side in lines:
            _child(borders, side, val="single", sz=4, color=colour[1:])
        for side in ("left", "right"):
            _child(margins, side, w=round(layout.PAD_MM * _TWIPS_PER_MM), type="dxa")
        cells = [[_Cell(cell, table) for cell in row.tc_lst] for row in table._tbl.tr_lst]
        for column, width_mm, *below in zip(table.columns, widths_mm, *cells, strict=True):
            for each in (column, *below):
                each.width = Mm(width_mm)
        for row in table._tbl.tr_lst:
            _child(row.get_or_add_trPr(), "cantSplit")
        if isinstance(self._place, _Cell):
            self._place.paragraphs[-1].paragraph_format.line_spacing = Pt(1)
        else:
            _spacer(self._place, 3).paragraph_format.keep_with_next = self._together
        return cells

    def heading(self, block: b.Heading) -> None:
        paragraph = self._place.add_paragraph(layout.printable(block.text, self._lang), _HEADINGS[block.level])
        if block.level < 3:
            _child(
                _child(paragraph._p.get_or_add_pPr(), "pBdr"),
                "bottom",
                val="single",
                sz=24 - 8 * block.level,
                color=b.NAVY[1:],
            )
        paragraph.paragraph_format.tab_stops.add_tab_stop(Mm(self._width_mm), WD_TAB_ALIGNMENT.RIGHT)
        if block.aside:
            paragraph.add_run("\t" if block.level == 1 else "  ")
            self._run(paragraph, block.aside, 10 if block.level == 1 else 7.6, b.FAINT)
        if block.chip and block.chip.risk is not None:
            paragraph.add_run("\t")
            run = self._run(paragraph, block.chip.text, 8, RISK_INKS[block.chip.risk], bold=True)
            _child(run._r.rPr, "shd", val="clear", fill=RISK_CODES[block.chip.risk][1:])
        paragraph.paragraph_format.line_spacing = Pt(1.3 * layout.HEADING_POINTS[block.level])

    def paragraph(self, block: b.Paragraph) -> None:
        if block.style in ("notice", "box"):
            ((cell,),) = self._table(
                1, [self._width_mm], ("top", "left", "bottom", "right") * (block.style == "box"), b.FAINT
            )
            paragraph = cell.paragraphs[0]
            paragraph.paragraph_format.space_after = Pt(30 if block.style == "box" else 2)
            _shade(cell, b.NOTICE if block.style == "notice" else "#ffffff")
        else:
            paragraph = self._place.add_paragraph(style="List Bullet" if block.style == "bullet" else None)
        paragraph.paragraph_format.space_before, paragraph.paragraph_format.keep_with_next = Pt(2), self._together
        colour, bold = b.FAINT if block.style == "note" else b.INK, block.style in ("strong", "action")
        self._run(paragraph, block.text, layout.POINTS[block.style], colour, bold=bold)

    def facts(self, block: b.Facts) -> None:
        pairs = [*block.given, *block.fields]
        cells = [cell for row in self._table(-(-len(pairs) // 3), [self._width_mm / 3] * 3) for cell in row]
        for number, (cell, (label, value)) in enumerate(zip(cells, pairs, strict=False)):
            cell.paragraphs[0].paragraph_format.space_before = Pt(3 if block.given else 12)
            self._run(cell.paragraphs[0], label, 8.6, b.FAINT).add_text("  ")
            self._run(cell.paragraphs[0], value, 8.6)
            if number >= len(block.given):
                _child(_child(cell._tc.get_or_add_tcPr(), "tcBorders"), "bottom", val="single", sz=4, color=b.FAINT[1:])

    def grid(self, block: b.Grid) -> None:
        widths_mm, form = layout.column_widths_mm(block, self._lang, self._width_mm, _ems), "form" in block.kind
        lines = ("top", "left", "bottom", "right", "insideH", "insideV") if form else ("bottom", "insideH")
        rows = self._table(1 + len(block.table.rows), widths_mm, lines, "#8a949d" if form else b.RULE)
        _child(rows[0][0]._tc.getparent().trPr, "tblHeader")
        points, alignments = layout.grid_points(block), layout.alignments(block)
        above = Pt(2 if form else 0.3 if "dense" in block.kind else 1)
        for number, (cells, placed) in enumerate(zip(rows, layout.placed_cells(block, self._lang), strict=True)):
            for at, content in placed:
                cell = cells[at].merge(cells[at + content.span - 1]) if content.span > 1 else cells[at]
                paragraph, risk = cell.paragraphs[0], content.risk
                look = paragraph.paragraph_format
                look.space_before = look.space_after = above
                look.keep_with_next = not number or self._together
                look.alignment = _ALIGNMENTS[alignments[at] if content.span == 1 else "left"]
                if content.bar:
                    _picture(paragraph, layout.bar_png(content.bar), widths_mm[at] - 2 * layout.PAD_MM, 2.6)
                    continue
                ink = (b.INK if number else b.FAINT) if risk is None else RISK_INKS[risk]
                self._run(paragraph, content.text, points, ink, bold=content.bold or risk is not None)
                if risk is not None or (form and not number):
                    _shade(cell, "#eef1f4" if risk is None else RISK_CODES[risk])

    def banner(self, block: b.Banner) -> None:
        ground, ink = (b.PALE, b.INK) if block.risk is None else (RISK_CODES[block.risk], RISK_INKS[block.risk])
        widths_mm = [54, self._width_mm - 54] if block.beside else [self._width_mm]
        ((left, *right),) = self._table(1, widths_mm, ("top", "left", "bottom", "right"))
        _shade(left, ground)
        self._run(left.paragraphs[0], block.label, 8.4, ink)
        self._run(left.add_paragraph(), block.title, 16, ink, bold=True)
        self._run(left.add_paragraph(), block.tag, 8.4, ink)
        for cell in right:
            self._fill(cell, block.beside, widths_mm[1])

    def key(self, block: b.Key) -> None:
        if block.bar:
            _picture(self._place.add_paragraph(), layout.bar_png(block.bar.bar), self._width_mm, 3.5)
        paragraph = self._place.add_paragraph()
        for text, colour in block.entries:
            self._run(paragraph, "■\xa0", 8, colour)
            self._run(paragraph, text, 8).add_text("    ")

    def pictures(self, block: b.Pictures) -> None:
        widths_mm = [
            block.height_mm * layout.width_over_height(image) + 2 * layout.PAD_MM for image, _words in block.images
        ]
        rest_mm = max(self._width_mm - sum(widths_mm), 3)
        _spacer(self._place, 4).paragraph_format.keep_with_next = self._together
        ((*cells, beside),) = self._table(1, [*widths_mm, rest_mm])
        for cell, (image, description), width_mm in zip(cells, block.images, widths_mm, strict=True):
            shape = _picture(cell.paragraphs[0], image, width_mm - 2 * layout.PAD_MM, block.height_mm)
            shape._inline.docPr.set("descr", layout.printable(description, self._lang))
            cell.paragraphs[0].paragraph_format.keep_with_next = self._together
        self._fill(beside, block.beside, rest_mm)

    def timeline_chart(self, block: b.TimelineChart) -> None:
        image = layout.timeline_png(block, self._lang)
        _picture(self._place.add_paragraph(), image, self._width_mm, self._width_mm / layout.width_over_height(image))

    def section(self, block: b.Section) -> None:
        _Writer(self._place, self._width_mm, self._lang, together=layout.stays_together(block)).add(block.blocks)
        self._place.paragraphs[-1].paragraph_format.keep_with_next = self._together

    def columns(self, block: b.Columns) -> None:
        (cells,) = self._table(1, [self._width_mm / 2] * 2)
        for cell, blocks in zip(cells, (block.left, block.right), strict=True):
            self._fill(cell, blocks, (self._width_mm - layout.GAP_MM) / 2)
            cell.paragraphs[0].paragraph_format.keep_with_next = self._together


def _shade(cell: Any, colour: str) -> None:
    _child(cell._tc.get_or_add_tcPr(), "shd", val="clear", fill=colour[1:])


def _picture(paragraph: Any, image: bytes, width_mm: float, height_mm: float) -> Any:
    shape = paragraph.add_run().add_picture(io.BytesIO(image), Mm(width_mm), Mm(height_mm))
    shape._inline.attrib.update(dict.fromkeys(("distT", "distB", "distL", "distR"), "0"))
    return shape
