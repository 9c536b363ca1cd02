"""No character in a user's text ends an export or spoils its file."""

import re
import zipfile
from xml.etree import ElementTree

import openpyxl
import pypdf
import pytest

from ergodepth import Result, Study, export, load_result, save_result
from ergodepth.core.formats.tables import write_table
from ergodepth.core.formats.text import storable
from ergodepth.ergonomics import Task, TaskRow
from ergodepth.ergonomics.task.files import read_task, write_task

ODD = "\x00\x01\x08\x0b\x0c\x1b\x1f\x7f\x9f\udfff\udc80\ud800\ufdd0\ufffe\uffff\U0001fffe\U0010ffff"
NAME = f"Car{ODD}ton"


@pytest.fixture(scope="module")
def result(short_cycle):
    about = (TaskRow(kind="about", item=item, value=text) for item, text in (("assessor", ODD), ("remarks", NAME)))
    return Result(short_cycle.truth, short_cycle.body, task=Task((TaskRow(name=NAME, load_kg=12), *about)))


def test_what_is_kept_of_all_characters_is_xml_and_keeps_every_letter():
    everything = "".join(map(chr, range(0x110000)))
    kept = storable(everything)
    ElementTree.fromstring(f"<a><![CDATA[{kept}]]></a>".encode())
    assert {*filter(str.isprintable, everything), *"\t\n\r\u200d"} <= set(kept)


@pytest.mark.parametrize("suffix", [".xlsx", ".docx", ".pdf", ".html"])
def test_each_export_has_the_rest_of_the_text(result, tmp_path, suffix):
    export(result, path := tmp_path / f"a{suffix}")
    if suffix == ".pdf":
        text = "".join(page.extract_text() for page in pypdf.PdfReader(path).pages)
    elif suffix == ".html":
        text = path.read_text(encoding="utf-8")
    else:
        with zipfile.ZipFile(path) as file:
            parts = [ElementTree.fromstring(file.read(name)) for name in file.namelist() if name.endswith(".xml")]
        text = " ".join(each for part in parts for each in part.itertext())
    assert "Carton" in text and not re.search(f"[{ODD}]", text)
    if suffix == ".xlsx":
        assert "Carton" in [row.name for row in read_task(path).rows]


def test_a_result_and_its_task_are_saved(result, tmp_path):
    save_result(result, tmp_path / "a")
    write_task(tmp_path / "task.csv", load_result(tmp_path / "a").task)
    for name in ("a/frames.csv", "a/report.html", "task.csv"):
        assert "Carton" in (tmp_path / name).read_text(encoding="utf-8")


def test_a_study_is_kept_and_exported(tmp_path):
    study = Study.create(tmp_path / "site")
    study.put_all({"jobs": [{"process": NAME, "job": NAME}], "tasks": [{"job": NAME, "task": NAME}]})
    for form in ("survey", "questionnaire"):
        for suffix in (".xlsx", ".docx", ".pdf", ".html"):
            study.export(tmp_path / f"{form}{suffix}", form=form)
    assert openpyxl.load_workbook(tmp_path / "survey.xlsx")["Jobs"]["B2"].value == "Carton"
    assert openpyxl.load_workbook(tmp_path / "questionnaire.xlsx").active["A1"].comment.text == "Carton"


def test_a_formula_cannot_hide_behind_a_character_that_is_taken_out(tmp_path):
    write_table(path := tmp_path / "a.csv", ["name"], [["\ufffe=1+1"]])
    assert path.read_text(encoding="utf-8-sig").split() == ["name", "'=1+1"]
