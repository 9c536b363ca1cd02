import datetime

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ergodepth.core.errors import InputError
from ergodepth.core.formats import table_files
from ergodepth.core.formats.tables import Row, read_table, write_table

COLUMNS = {"name": ["이름"], "load_kg": ["무게"]}


def read(tmp_path, text, encoding="utf-8", **options):
    path = tmp_path / "table.csv"
    path.write_bytes(text.encode(encoding))
    return read_table(path, COLUMNS, **options)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("name,load_kg\n상자 운반,12.5\n", "utf-8"),
        ("이름,무게\r\n상자 운반,12.5\r\n", "cp949"),
        ("name,load_kg\r\n상자 운반,12.5\r\n", "cp949"),
        ("name\tload_kg\r\n상자 운반\t12.5\r\n", "utf-16"),
        ("name,load_kg\n상자\xa0운반,12.5\n", "utf-8"),
        ("sep=;\nName;Load (kg)\n상자 운반;12,5\n", "utf-8-sig"),
        ("Line 3, morning\n\nLOAD_KG , name,,\n,,\n# a note\n 12.5 kg ,상자 운반,,\nLOAD_KG , name,,\n", "utf-8"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text, encoding):
    (row,) = read(tmp_path, text, encoding).rows
    assert (row.text("name"), row.number("load_kg")) == ("상자 운반", 12.5)


@pytest.mark.parametrize(("name", "encoding"), [("Kisten für Müller", "cp1252"), ("Nië Févä-Tuçdîgä", "utf-8")])
def test_western_text_is_not_taken_for_korean(tmp_path, name, encoding):
    assert read(tmp_path, f"name;load_kg\n{name};3\n", encoding).rows[0].text("name") == name


@pytest.mark.parametrize(
    ("cells", "value"),
    [("1,250\nb;2,5", 1.25), ("1,250\nb;2.5", 1250), ("1.250\nb;2,5", 1250), ("1 250,5", 1250.5), ("0,125", 0.125)],
)
def test_the_rest_of_the_table_settles_the_decimal_mark(tmp_path, cells, value):
    assert read(tmp_path, f"name;load_kg\na;{cells}\n").rows[0].number("load_kg") == value


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name;load_kg\n\na;1,250\n", "line 3.*two ways"),
        ("name,load_kg\na,12 lb\n", "line 2.*not a number"),
        ("name,load_kg\na,1e999\n", "not a number"),
        ("name,load_kg\na,12,5\n", "more cells"),
        ('name,load_kg\n"a,1\nb,2\n', "not closed"),
        ("name,load_kg,무게\n", "two columns"),
        ("name\na\n", "no column load_kg"),
        ("a,1\n", "no header"),
        ("", "empty"),
    ],
)
def test_what_cannot_be_read_says_why(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        [row.number("load_kg") for row in read(tmp_path, text, required=["load_kg"]).rows]


def test_a_huge_file_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(table_files, "MAX_TABLE_BYTES", 5)
    with pytest.raises(InputError, match="may hold"):
        read(tmp_path, "name,load_kg\n")


def test_a_workbook_with_a_cover_sheet_merged_cells_and_times(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Cover"])
    sheet = book.create_sheet()
    for row in (["Title"], [], ["name", "load_kg", "at"], ["box", 1.125, datetime.time(0, 1, 30)], [None, "=1+1"]):
        sheet.append(row)
    sheet.merge_cells("A4:A5")
    book.save(tmp_path / "table.xlsx")
    first, second = read_table(tmp_path / "table.xlsx", COLUMNS).rows
    assert (first.line, first.number("load_kg"), first.seconds("at"), second.text("name")) == (4, 1.125, 90, "box")
    with pytest.raises(InputError, match="not a number"):
        second.number("load_kg")


def test_written_text_stays_text_and_reads_back(tmp_path):
    path = tmp_path / "table.csv"
    write_table(path, ["name", "load_kg"], [["=SUM(A1)", -2.5], ["a,b", float("nan")]])
    assert "'=SUM(A1),-2.5" in path.read_text(encoding="utf-8-sig")
    rows = read_table(path, COLUMNS).rows
    assert [(row.text("name"), row.number("load_kg")) for row in rows] == [("=SUM(A1)", -2.5), ("a,b", None)]


@settings(derandomize=True, max_examples=100)
@given(st.floats(allow_nan=False, allow_infinity=False), st.sampled_from(".,"))
def test_any_number_reads_back(value, mark):
    assert Row("t", 1, {"x": repr(value).replace(".", mark)}, mark).number("x") == value
