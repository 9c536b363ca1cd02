"""HTML, PDF and Word come from one description, and say the same."""

import cProfile
import pstats
import re
import zipfile
from dataclasses import replace
from html import unescape

import docx
import pypdf
import pytest

from ergodepth import ExportSettings, Result, compare, export
from ergodepth.ergonomics import Task, TaskRow
from ergodepth.render.lettering import HANGUL_FONT
from ergodepth.reports.document.blocks import Document, Grid, Paragraph, Part, Section
from ergodepth.reports.document.cells import Cell, Table
from ergodepth.reports.document.writing import write_document

NAME = "=1+1 <b>상자</b> & Düse Иванов \x07{x}"


def text_of(path):
    if path.suffix == ".pdf":
        text = " ".join(page.extract_text() for page in pypdf.PdfReader(path).pages)
    elif path.suffix == ".docx":
        text = " ".join(each.text for each in docx.Document(path).element.xpath("//w:t"))
    else:
        text = unescape(re.sub(r"<style>.*</style>|<[^>]*>", " ", path.read_text(encoding="utf-8"), flags=re.S))
    return re.sub(r"[\s\x07]", "", text)


@pytest.fixture(scope="module")
def result(short_cycle):
    rows = TaskRow(name=NAME, load_kg=12), TaskRow(kind="about", item="remarks", value="word " * 300)
    return Result(short_cycle.truth, short_cycle.body, task=Task(rows))


@pytest.mark.parametrize(("lang", "heading"), [("en", "Workelements"), ("ko", "작업요소")])
def test_each_form_has_the_verdict_and_the_users_text_as_text(result, tmp_path, lang, heading):
    index = f"{result.assessment.lifts[0].governing.rwl:.1f}"
    for suffix in (".html", ".pdf", ".docx"):
        export(result, path := tmp_path / f"a{suffix}", ExportSettings(lang))
        text = text_of(path)
        assert all(words in text for words in (heading, index, "=1+1<b>상자</b>&DüseИванов{x}", "word" * 300)), suffix
    assert len(pypdf.PdfReader(tmp_path / "a.pdf").pages) <= 4
    assert len(docx.Document(tmp_path / "a.docx").inline_shapes) >= 2


def test_the_appendix_is_there_when_asked_for_and_nobody_gets_a_report_too(result, tmp_path):
    nobody = replace(result, task=Task((TaskRow(kind="exclude"),)))
    for suffix in (".pdf", ".docx"):
        export(result, whole := tmp_path / f"a{suffix}", ExportSettings(appendix=True))
        export(nobody, empty := tmp_path / f"b{suffix}")
        compare(result, result, both := tmp_path / f"c{suffix}")
        assert "Thresholdsanddisputedrules" in text_of(whole) and "Thresholds" not in text_of(empty)
        assert "Noverdict" in text_of(empty) and "Theverdictstays" in text_of(both)


def test_a_word_file_carries_the_korean_font_only_if_it_needs_it(tmp_path):
    for name, text in (("ko", "운반"), ("en", "Carrying")):
        write_document(Document(text, [Part([Paragraph(text)])]), tmp_path / f"{name}.docx", "en")
    with zipfile.ZipFile(tmp_path / "ko.docx") as korean, zipfile.ZipFile(tmp_path / "en.docx") as english:
        assert korean.read("word/fonts/font1.odttf")[32:] == HANGUL_FONT.read_bytes()[32:]
        assert b"embedRegular" in korean.read("word/fontTable.xml")
        assert not any("fonts/" in name for name in english.namelist())


def test_the_html_has_blanks_for_a_pen_and_nothing_to_type_in(result, tmp_path):
    export(result, path := tmp_path / "a.html")
    page = path.read_text(encoding="utf-8")
    assert '<dd class="field"></dd>' in page
    assert not re.search("contenteditable|<input|<textarea|<select|You can type", page)


def test_word_keeps_spans_line_breaks_and_pictures_and_stores_a_repeated_picture_once(tmp_path):
    bars = [Cell("", bar=((share, "#000000"),)) for share in (0.5, 0.5, 0.2)]
    rows = [[Cell("a\n<b> & c", span=2), "d"], ["short"], bars]
    write_document(Document("", [Part([Grid(Table("", "xyz", rows))])]), path := tmp_path / "a.docx", "en")
    file = docx.Document(path)
    texts = [[cell.text for cell in row.cells] for row in file.tables[0].rows]
    assert texts == [[*"xyz"], ["a\n<b> & c", "a\n<b> & c", "d"], ["short", "", ""], [""] * 3]
    assert len(set(file.element.xpath("//wp:docPr/@id"))) == 3
    assert len({file.part.related_parts[name].blob for name in file.element.xpath("//a:blip/@r:embed")}) == 2
    assert len(file.part.package.image_parts) == 2


@pytest.mark.parametrize("suffix", [".docx", ".pdf", ".html"])
def test_ten_times_the_sections_take_about_ten_times_the_calls(tmp_path, suffix):
    def calls(count):
        tables = (Table("", ["a", ""], [[str(at), Cell("", bar=((at / count, "#000000"),))]]) for at in range(count))
        document = Document("", [Part([Section([Grid(table), Paragraph("b")]) for table in tables])])
        profile = cProfile.Profile()
        profile.runcall(write_document, document, tmp_path / f"a{suffix}", "en")
        return pstats.Stats(profile).total_calls

    calls(1)  # Imports and fonts are loaded once.
    assert calls(300) <= 12 * calls(30)
