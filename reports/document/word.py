"""A document as a Word file, by python-docx: real headings, paragraphs and tables, which can all be edited."""

from pathlib import Path
from typing import Any
from unicodedata import east_asian_width
from uuid import UUID

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.oxml import serialize_part_xml
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Mm, Pt, RGBColor

from ...render.lettering import HANGUL_FONT
from . import blocks as b
from . import layout
from .word_blocks import HEADING_STYLES, Album, BlockWriter
from .word_markup import Flow, Paragraph

_FONTS = {"ascii": "Arial", "hAnsi": "Arial", "cs": "Arial", "eastAsia": "NanumGothic"}
"""The last travels in a file that needs it. For the others every program has a stand-in."""
_FONT_KEY = "7A1C5E30-4B2D-4F68-9C07-E5D3B8A6F214"
"""Word takes a font only with its first 32 bytes masked by some GUID (ECMA-376, part 1, 17.8.1)."""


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
    writer, flow = BlockWriter(Album(file), lang), Flow()
    for number, part in enumerate(document.parts):
        flow += [Paragraph(line_points=1, starts_sheet=True)] * bool(number and not part.follows)
        flow += writer.flow(part.blocks)
    _set_body(file, body := "".join(map(str, flow)))
    if any(east_asian_width(letter) == "W" for letter in set(body)):
        _embed_hangul(file)
    file.save(str(path))


def _set_body(file: Any, body: str) -> None:
    """The whole part is replaced: lxml moves a long table into another tree in time that grows as its square."""
    whole = parse_xml(f"<w:document {nsdecls('w', 'r')}><w:body>{body}</w:body></w:document>")
    whole[0].append(file.element.body.sectPr)
    file.part._element = whole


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
        name: layout.HEADING_POINTS[level] for level, name in HEADING_STYLES.items()
    }
    for name, points in sizes.items():
        style, heading = styles[name], name != "Normal"
        style.font.size, style.font.color.rgb = (
            Pt(points),
            RGBColor.from_string((b.NAVY if heading else b.INK)[1:].upper()),
        )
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
