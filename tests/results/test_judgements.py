"""The assessor has the last word: in the task file and the workbook, in the report, and after a new analysis."""

import json
from dataclasses import replace

import numpy as np
import openpyxl
import pytest

from ergodepth import InputError, analyze, load_result, rescore, save_result
from ergodepth.capture.arrays import ArrayRecording
from ergodepth.ergonomics import Task, TaskRow, read_task, write_task
from ergodepth.ergonomics.methods.registry import method_of
from ergodepth.ergonomics.task.edited_cells import LEDGER
from ergodepth.ergonomics.task.items import RANGES
from ergodepth.reports.assessment.page import report_html
from ergodepth.reports.assessment.workbook import write_workbook
from ergodepth.reports.assessor import as_measured, changes_of
from ergodepth.results.result import Result
from ergodepth.results.wording import clock, item_label

SIGNED = {"reason": "<b>seen</b> on site", "assessor": "김"}


@pytest.fixture
def result(short_cycle):
    return Result(short_cycle.truth, short_cycle.body, task=Task((TaskRow(load_kg=12),)))


def override(item, value, *span):
    return TaskRow(*span, kind="override", item=item, value=value, **SIGNED)


def with_rows(result, *rows):
    return replace(result, task=Task((*result.task.rows, *rows)))


def test_an_angle_is_overridden_and_the_verdict_and_the_back_follow(result):
    result = replace(result, task=Task((TaskRow(load_kg=8),)))
    upright = with_rows(result, override("trunk_flexion_deg", 0), override("right_knee_flexion_deg", 7, 1, 2))
    assert upright.assessment.reba.trunk.max() <= 2 < result.assessment.reba.trunk.max()
    assert upright.findings.peaks["l5s1"].value < result.findings.peaks["l5s1"].value - 1000
    assert (upright.assessment.angles.knee_flexion_deg[:, 15:30] == 7).all(1).tolist() == [False, True]
    assert upright.findings.risk < result.findings.risk


def test_every_item_can_be_overridden_and_has_a_name(result):
    rows = [override(item, most) for item, (_, most) in RANGES.items()]
    changed = with_rows(result, *rows)
    assert changed.assessment.reba.final.min() == 15 and changed.assessment.owas.code.min() == 4373
    assert changed.assessment.scores["rula"].ranges["error_low"].min() == 7
    assert (changed.assessment.stature_m, changed.assessment.body_mass_kg) == (2.3, 300)
    assert len({str(item_label(item)) for item in RANGES}) == len(changes_of(changed)) == len(RANGES)


def test_the_report_shows_the_measured_value_beside_the_given_one(result):
    about = (TaskRow(kind="about", item=item, value=f"<{item}>") for item in ("site", "remarks"))
    changed = with_rows(result, override("reba_upper_arm_left", 6, 0, 0.2), *about)
    (change,) = changes_of(changed)
    assert (change.what, change.measured, change.given) == ("REBA · Upper arm (L)", "1", "6")
    html = report_html(changed)
    assert all(text in html for text in ("&lt;b&gt;seen", "김", "&lt;site&gt;", "&lt;remarks&gt;"))


def test_the_assessors_actions_are_listed_beside_those_that_were_found(result):
    unseen = replace(result, motion=replace(result.motion, load_m=None))
    lift = unseen.findings.deciding.typical
    span, found = (lift.start_s, lift.end_s), f"Lift {clock(lift.start_s)}–{clock(lift.end_s)}"
    rows = {
        TaskRow(*span, "action", action="lift"): ("Action", "Lift (proposed)", "confirmed"),
        TaskRow(*span, "action", action="reach"): ("Action", found, "Reach"),
        TaskRow(*span, "action", method="rula"): ("Decided by", method_of(lift.method).name, "RULA"),
        TaskRow(*span, "action", key_s=lift.start_s): (
            "Key posture", clock(unseen.motion.time_s[lift.key_frame]), clock(lift.start_s),
        ),
    }  # fmt: skip
    for row, said in rows.items():
        (change,) = changes_of(changed := with_rows(unseen, row))
        assert (change.what, change.measured, change.given) == said and as_measured(changed).task == unseen.task
    html = report_html(with_rows(unseen, TaskRow(*span, "action", method="strain_index")))
    assert "could not be applied to 1 of 1" in html and "chose Revised Strain Index, which could not be" in html


def test_a_task_file_holds_judgements_and_notes(tmp_path):
    (tmp_path / "task.csv").write_text(
        "Start;End;Kind;Item;Value;Reason;Note\n;;;Assessor;Kim;;\n1;2;;Trunk flexion deg;12,5°;tape;\n"
        "3;4;accept;;;I saw it;\n;;;Stature (cm);171 cm;asked;\n5;6;;posture;Sitting;stool;low\n;;;carton;;;mine\n"
    )
    task = read_task(tmp_path / "task.csv")
    assert [(row.kind, row.value, row.assessor, row.note) for row in task.rows] == [
        ("about", "Kim", "", ""), ("override", 12.5, "Kim", ""), ("pin", "", "Kim", ""), ("override", 171, "Kim", ""),
        ("override", "sit", "Kim", "low"), ("task", "", "", "mine"),
    ]  # fmt: skip
    write_task(tmp_path / "again.csv", task)
    assert read_task(tmp_path / "again.csv") == task


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("override,reba_trunk,6,r,a", "whole number from 1 to 5"),
        ("override,reba_trunk,,r,a", "whole number from 1 to 5"),
        ("override,reba_trunc,2,r,a", "reba_trunk"),
        ("override,stature_cm,1.7,r,a", "from 100 to 230"),
        ("override,posture,flying,r,a", "Choose from"),
        ("dismiss,,,,a", "needs a reason"),
        ("pin,,,r,", "needs a reason"),
    ],
)
def test_a_judgement_that_cannot_be_used_is_refused(tmp_path, row, message):
    (tmp_path / "task.csv").write_text(f"kind,item,value,reason,assessor\n{row}\n")
    with pytest.raises(InputError, match=f"line 2.*{message}"):
        read_task(tmp_path / "task.csv")


def test_judgements_outlast_another_task_unless_it_lists_them(result, tmp_path):
    judged = with_rows(result, override("mass_kg", 90))
    for text, mass_kg in (("load_kg\n5\n", 90), ("load_kg,item,reason\n5,,\n", result.assessment.body_mass_kg)):
        (tmp_path / "task.csv").write_text(text)
        again = rescore(judged, tmp_path / "task.csv").assessment
        assert (again.body_mass_kg, again.worksheet.load_kg.max()) == (mass_kg, 5)


def test_judgements_outlast_a_new_analysis(short_cycle, tmp_path):
    film = short_cycle.recording
    depth = np.array([film.frame(at).depth for at in range(8)])
    recording = ArrayRecording(depth, film.depth_unit_m, film.intrinsics, film.time_s[:8])
    first = analyze(recording, tmp_path, report=False, name="a")
    save_result(with_rows(first, TaskRow(load_kg=7), override("mass_kg", 90)), first.folder, report=False)
    for task, load_kg in ((None, 7), (Task((TaskRow(load_kg=3),)), 3)):
        analyze(recording, tmp_path, report=False, name="a", task=task)
        rows = json.loads((tmp_path / "a/summary.json").read_bytes())["task"]
        assert rows[0]["load_kg"] == load_kg and load_result(first.folder).assessment.body_mass_kg == 90


def edited(result, path, lang="en", **changes):
    """Export, and type a value, or a value and its reason, in the first yellow cell of each item."""
    write_workbook(result, path, lang)
    book = openpyxl.load_workbook(path)
    for item, typed in changes.items():
        row = next(row for row in book[LEDGER].values if row[3] == item)
        for name, value in zip((row[0], row[6]), typed, strict=False):
            ((title, address),) = book.defined_names[name].destinations
            book[title][address] = value
    book.save(path)
    return path


@pytest.mark.parametrize("lang", ["en", "ko"])
def test_the_workbooks_yellow_cells_are_read_back(result, tmp_path, lang):
    assert rescore(result, edited(result, tmp_path / "same.xlsx", lang)).findings.peaks == result.findings.peaks
    changes = {"assessor": ["Kim"], "site": ["Line 2"], "reba_neck": [3, "helmet"], "origin_h_cm": ["61 cm", "taped"]}
    changed = rescore(result, edited(result, tmp_path / "a.xlsx", lang, **changes))
    assert (changed.assessment.reba.neck[result.findings.deciding.typical.frames] == 3).all()
    assert changed.task.given("site") == "Line 2"
    assert changed.assessment.lifts[0].origin.h_m == 0.61
    assert {(each.row.reason, each.row.assessor) for each in changes_of(changed)} == {
        ("helmet", "Kim"),
        ("taped", "Kim"),
    }
    assert rescore(changed, edited(changed, tmp_path / "b.xlsx", lang)).findings.peaks == changed.findings.peaks


def test_a_yellow_cell_that_is_changed_without_a_reason_is_refused_by_its_place(result, tmp_path):
    with pytest.raises(InputError, match=r"Worksheets!F\d+: this cell was changed"):
        read_task(edited(result, tmp_path / "a.xlsx", assessor=["Kim"], reba_neck=[3]))
