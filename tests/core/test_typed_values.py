"""Typed files mean what was typed."""

import datetime
import unicodedata
from pathlib import PurePosixPath, PureWindowsPath

import openpyxl
import pytest

from ergodepth import InputError, Intrinsics, Tracker, read_labels
from ergodepth.capture.files.sqlite_bag import sqlite_uri
from ergodepth.ergonomics import ScoreSettings, TaskRow, WhatIf, Worksheet, niosh, read_task


def from_sheet(tmp_path, column, value, pattern="General", **cells):
    book = openpyxl.Workbook()
    book.active.append([column])
    book.active.append([value])
    book.active["A2"].number_format = pattern
    for place, text in cells.items():
        book.active[place] = text
    book.save(tmp_path / "task.xlsx")
    (row,) = read_task(tmp_path / "task.xlsx").rows
    return getattr(row, column)


@pytest.mark.parametrize(
    ("stored", "pattern", "seconds"),
    [
        (datetime.time(0, 20), "h:mm", 20),
        (datetime.time(4, 30), "h:mm", 270),
        (datetime.time(1, 5), "h:mm:ss", 3900),
        (datetime.timedelta(hours=25, minutes=30), "[h]:mm:ss", 1530),
        (datetime.time(0, 0, 20, 500_000), "mm:ss.0", 20.5),
    ],
)
def test_a_time_that_excel_took_for_hours_is_read_as_typed(tmp_path, stored, pattern, seconds):
    assert from_sheet(tmp_path, "end_s", stored, pattern) == seconds


def test_hours_may_be_typed_as_a_time(tmp_path):
    assert from_sheet(tmp_path, "hours_per_day", datetime.time(1, 30), "h:mm") == 1.5


def test_a_stray_cell_far_out_changes_nothing(tmp_path):
    assert from_sheet(tmp_path, "load_kg", 17, XFD1048576=" ") == 17


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        ("운반 포장 조립 검사 적재 용접 도장 세척 상차 절단", "cp949"),
        ("Größe Düse été Ärger café Fräsen année", "cp1252"),
    ],
)
def test_a_name_under_an_english_header_keeps_its_letters(tmp_path, names, encoding):
    for name in names.split():
        (tmp_path / "task.csv").write_bytes(f"name,load_kg\r\n{name},5\r\n".encode(encoding))
        assert read_task(tmp_path / "task.csv").rows[0].name == name


def test_a_file_name_in_another_unicode_form_is_the_same_recording(tmp_path):
    on_disk = tmp_path / unicodedata.normalize("NFD", "운반.npz")
    on_disk.touch()
    (tmp_path / "a.csv").write_text("recording,start_s,end_s,posture\n운반.npz,0,1,네발 자세\n", encoding="utf-8")
    (label,) = read_labels(tmp_path / "a.csv")
    assert label.recording.samefile(on_disk) and label.posture == "crawl"
    assert len(read_task(tmp_path / "a.csv").for_recording(on_disk.stem, 5).rows) == 1


def test_a_row_whose_name_starts_like_a_comment_does_not_vanish(tmp_path):
    (tmp_path / "task.csv").write_text("name,load_kg\n# by Kim, Monday\n# 3 press,12\n")
    with pytest.raises(InputError, match=r"line 3.*like a comment"):
        read_task(tmp_path / "task.csv")


def test_metres_are_refused_where_centimetres_are_meant():
    for wrong in (lambda: TaskRow(0, 1, "lift", origin_h_cm=0.45), lambda: niosh(h=0.4, v=0.3, d=0.6)):
        with pytest.raises(InputError, match="like metres"):
            wrong()
    assert TaskRow(0, 1, "lift", origin_v_cm=0).origin_v_cm == 0


def test_a_network_path_has_no_host_for_sqlite():
    assert sqlite_uri(PureWindowsPath(r"\\nas\line 3\a.db3")) == "file:////nas/line%203/a.db3"
    assert sqlite_uri(PurePosixPath("/a.db3")) == "file:///a.db3"


@pytest.mark.parametrize(
    "call",
    [
        lambda: niosh(h=400, v=300, d=500),
        lambda: Worksheet(load_kg=12_000),
        lambda: ScoreSettings(shoulder_raise_cm=0.05),
        lambda: WhatIf(raise_m=0.004),
        lambda: WhatIf(work_height_m=75),
        lambda: Tracker(Intrinsics(1.0, 1.0, 0.5, 0.5, 320, 240)),
    ],
)
def test_python_calls_refuse_another_unit(call):
    with pytest.raises(InputError):
        call()
