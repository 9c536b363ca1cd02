"""A PDF holds every letter that it prints, whatever fonts its reader has."""

import io
import unicodedata
from pathlib import Path

import pypdf
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTCollection, TTFont

import ergodepth
from ergodepth import Study, UnavailableError
from ergodepth.reports.document import system_fonts
from ergodepth.reports.document.blocks import Document, Facts, Grid, Heading, Paragraph, Part
from ergodepth.reports.document.cells import Cell, Table
from ergodepth.reports.document.pdf_fonts import Lettering
from ergodepth.reports.document.writing import write_document


@pytest.fixture(autouse=True)
def installed(tmp_path, monkeypatch):
    """The only folder of system fonts. It starts empty."""
    (folder := tmp_path / "fonts").mkdir()
    monkeypatch.setattr(system_fonts, "font_folders", lambda: [folder])
    return folder


def font_with(letters, *, postscript=False, advance=1000, blank=False, features="", name="Test", **os2):
    """Each glyph is an arch, 1000 units to the em."""
    glyph_of = {ord(letter): f"u{ord(letter):X}" for letter in letters}
    names, builder = [".notdef", "joined", *glyph_of.values()], FontBuilder(1000, isTTF=not postscript)
    builder.setupGlyphOrder(names)
    builder.setupCharacterMap(glyph_of)
    pen = T2CharStringPen(advance, None) if postscript else TTGlyphPen(None)
    if not blank:
        pen.moveTo((0, 0))
        (pen.curveTo if postscript else pen.qCurveTo)((0, 700), (500, 700), (500, 0))
        pen.closePath()
    if postscript:
        builder.setupCFF(name, {}, dict.fromkeys(names, pen.getCharString()), {})
    else:
        builder.setupGlyf(dict.fromkeys(names, pen.glyph()))
    builder.setupHorizontalMetrics(dict.fromkeys(names, (advance, 0)))
    builder.setupHorizontalHeader()
    builder.setupNameTable({"psName": name})
    builder.setupOS2(**{"fsType": 0} | os2)
    if features:
        builder.addOpenTypeFeatures(features)
    return builder.font


def printed(path, *blocks):
    """Return the PDF's text and its fonts, which must all be inside it."""
    write_document(Document("", [Part(blocks)]), path := path / "a.pdf", "en")
    pages = pypdf.PdfReader(path).pages
    fonts = [font.get_object() for font in pages[0]["/Resources"]["/Font"].values()]
    assert all("/FontFile2" in font["/FontDescriptor"] for font in fonts)
    return "\n".join(page.extract_text() for page in pages), fonts


def borrowed_glyphs(fonts):
    """Return the advance and the width of the ink, in ems, of each borrowed glyph that has ink."""
    (font,) = (each for each in fonts if "Borrowed" in each["/BaseFont"])
    file = TTFont(io.BytesIO(font["/FontDescriptor"]["/FontFile2"].get_data()))
    glyphs = [(font["/Widths"][code], file["glyf"][name]) for code, name in file["cmap"].tables[0].cmap.items()]
    em = file["head"].unitsPerEm
    return [(round(width / 1000, 2), round(each.xMax / em, 2)) for width, each in glyphs if each.numberOfContours]


@pytest.mark.parametrize(
    "name", ["Nguyễn Thị Hương", "Иванов Қодир Өлзий", "Παπαδόπουλος", "Şükrü G`ulom Oʻrinov", "Ива́нов", "김Łukasz −5"]
)
def test_european_and_vietnamese_names_need_no_font_of_the_system(tmp_path, name):
    grid = Grid(Table("", [name], [[Cell(name, bold=True)]]))
    decomposed = Paragraph(unicodedata.normalize("NFD", name), "bullet")
    text, _fonts = printed(tmp_path, Heading(name), Facts(fields=[("a", name)]), grid, decomposed)
    assert text.count(name) == 5


def test_our_own_wording_needs_no_font_of_the_system(tmp_path):
    root = Path(ergodepth.__file__).parent
    folders = ("core/language", "design", "ergonomics", "reports/assessment", "results", "study")
    files = (path for folder in folders for path in (root / folder).rglob("*.p[yo]"))
    letters = {letter for path in files for letter in path.read_text(encoding="utf-8")}
    assert "†" in printed(tmp_path, Paragraph(" ".join(sorted(letters))))[0]


@pytest.mark.parametrize("postscript", [False, True])
def test_other_letters_come_from_installed_fonts_of_either_outline(tmp_path, installed, postscript):
    (installed / "deep").mkdir()
    (installed / "damaged.ttf").write_bytes(b"\0\1\0\0 not a font")
    (installed / "folder.otf").mkdir()
    collection = TTCollection()
    collection.fonts = [font_with(letters, postscript=postscript) for letters in ("สมชาย", "金𠮷")]
    collection.save(installed / "deep" / "both.TTC")
    text, fonts = printed(tmp_path, Paragraph("สมชาย 金𠮷(김)ม"))
    assert "สมชาย 金𠮷(김)ม" in text
    assert borrowed_glyphs(fonts) == [(1, 0.5)] * 7


def test_many_borrowed_letters_wrap_and_can_all_be_found(tmp_path, installed):
    font_with(letters := "".join(map(chr, range(0x4E00, 0x4E00 + 600)))).save(installed / "a.ttf")
    text, _fonts = printed(tmp_path, Paragraph(letters))
    assert letters not in text and letters in text.replace("\n", "")


def test_letters_that_join_are_printed_joined_and_found_apart(tmp_path, installed):
    font_with("金李", features="feature ccmp { sub u91D1 u674E by joined; } ccmp;").save(installed / "a.ttf")
    text, fonts = printed(tmp_path, Paragraph("金李"))
    assert "金李" in text and len(borrowed_glyphs(fonts)) == 1


def test_right_to_left_words_are_set_from_the_right(installed):
    font_with("אבג").save(installed / "a.ttf")
    lettering = Lettering(["א ב ג אב"])
    first, second, third = (lettering.runs(letter)[0][1] for letter in "אבג")
    assert "".join(run for _font, run in lettering.runs("A אב ג B")) == f"A {third} {second}{first} B"


def test_a_regular_korean_font_is_preferred(tmp_path, installed):
    font_with("金", advance=700, name="NotoSansCJKkr-Bold", usWeightClass=700).save(installed / "a.ttf")
    font_with("金", advance=800, name="NotoSansCJKjp-Regular").save(installed / "b.ttf")
    font_with("金", advance=900, name="NotoSansCJKkr-Regular").save(installed / "c.ttf")
    assert borrowed_glyphs(printed(tmp_path, Paragraph("金"))[1]) == [(0.9, 0.5)]


def test_invisible_characters_need_no_font_and_signs_are_spelled_out_without_one(tmp_path):
    text, _fonts = printed(tmp_path, Paragraph("\ufeff㈜한국\u3000a\u200bb\u200dc ☎\ufe0f 5㎏ \u200d"))
    assert "(주)한국 abc ☎ 5kg" in text


@pytest.mark.parametrize("unusable", [None, {"fsType": 2}, {"blank": True}, {"name": "LastResort"}])
def test_a_word_that_no_font_has_is_named_and_the_earlier_file_stays(tmp_path, installed, unusable):
    if unusable:
        font_with("สมชาย", **unusable).save(installed / "a.ttf")
    study = Study.create(tmp_path / "site")
    study.put("jobs", process="P", job="Packing by สมชาย(A) at night")
    (out := tmp_path / "out").mkdir()
    (out / "a.pdf").write_text("earlier")
    with pytest.raises(UnavailableError, match=r"'สมชาย\(A\):?' cannot be printed.*U\+0E2A"):
        study.export(out / "a.pdf", overwrite=True)
    assert [path.read_text() for path in out.iterdir()] == ["earlier"]
