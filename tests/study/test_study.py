"""A study: what is entered, what it adds up to, and that it never goes stale."""

import shutil
from dataclasses import replace
from pathlib import Path

import openpyxl
import pytest

from ergodepth import InputError, Result, follow_up, load_result, save_result, write_recording
from ergodepth.cli.main import main
from ergodepth.ergonomics import Task, TaskRow, lifft_damage, lifft_percent, niosh, strain_index
from ergodepth.results.action_wording import action_title, value_text
from ergodepth.study import digest
from ergodepth.study.day import Day

from .typed import LIFT, ODD, html, values


def test_typed_values_are_scored_by_each_method(study):
    hand = {"effort": 3, "exertions_per_min": 12, "duty_percent": 40, "wrist_flexion_deg": 20}
    study.put("tasks", job="Sorting", task="Clips", hours_per_day=4, trunk_flexion_deg=70, knee_flexion_deg=70, **hand)
    tasks = study.outcome().tasks
    limit = niosh(h=45, v=20, d=80, per_min=2, duration="moderate", load=12)
    assert values(tasks["Loading", "Boxes"])["niosh"] == f"{limit.index:.2f}"
    found = values(tasks["Sorting", "Clips"])
    assert found["strain_index"] == f"{strain_index(effort=3, per_min=12, seconds=2, hours=4, flexion_deg=20):.1f}"
    assert int(found["reba"]) >= 6 and "niosh" not in found


@pytest.mark.parametrize(
    ("given", "deciding"),
    [
        ({}, {"reba"}),
        (LIFT, {"niosh", "reba_posture"}),
        (LIFT | {"load_kg": 4}, {"niosh", "reba"}),
        (LIFT | {"load_kg": 30, "hands": "left"}, {"niosh", "liberty", "reba_posture"}),
        ({"effort": 3, "exertions_per_min": 12, "duty_percent": 40}, {"rula", "strain_index", "hand_activity"}),
    ],
)
def test_the_method_that_was_made_for_typed_work_decides_it(study, given, deciding):
    study.put("tasks", job="Sorting", task="Typed", hours_per_day=4, trunk_flexion_deg=70, **given)
    task = study.outcome().tasks["Sorting", "Typed"]
    risks = {key: risk for key, _value, risk, _meaning in task.worst.methods if risk is not None}
    assert risks.keys() == deciding and task.risk == max(risks.values()) and "owas" in values(task)


def test_a_recorded_task_has_its_reports_scores_and_its_elements_causes(study, short_cycle):
    unseen = Result(replace(short_cycle.truth, load_m=None), short_cycle.body, task=Task((TaskRow(load_kg=12),)))
    result = save_result(unseen, "unseen", report=False)
    study.put("tasks", job="Loading", task="Seen", recordings=result.folder)
    task, findings = study.outcome().tasks["Loading", "Seen"], result.findings
    for key, value, risk, _meaning in task.worst.methods:
        assert (value, risk) == (value_text(findings.by_method[key]), findings.risks.get(key))
    assert task.risk == findings.risk == Day("", [(task, 1)]).risk and Day("", [(task, 1)]).risk_hours[
        2:
    ].sum() == pytest.approx(1)
    assert action_title(findings.deciding.typical) in task.worst.causes[0][1] and task.worst.causes[0][2]
    assert any("lifts proposed" in note for note in task.worst.notes)


def test_burden_and_damage_add_up_over_a_rotation(study):
    assert [10 in job.burden_numbers() for job in study.outcome().jobs] == [False, False]
    study.put("workers", worker="A", job="Loading", count=3)
    study.put("workers", worker="a ", job="Sorting", hours=2)
    outcome = study.outcome()
    (day,) = outcome.workers
    assert (day.hours, day.people, day.burdens[10], day.burden_numbers()) == (3.5, 3, (3.5, 3.5), [5, 9, 10])
    damage = lifft_damage(load_kg=12, lever_m=0.5, lifts=180) + lifft_damage(load_kg=5, lever_m=0.5, lifts=240)
    assert day.lifft_percent == pytest.approx(lifft_percent(damage))
    study.put("tasks", job="Sorting", task="Trays", days_per_year=60)
    assert study.outcome().workers[0].burden_numbers() == [9]


def test_what_is_not_said_clears_nothing_and_is_asked_for(study):
    study.put("tasks", job="Loading", task="Boxes", burden=None, hours_per_day=None)
    outcome = study.outcome()
    assert {3, 4, 5, 9} <= {*outcome.job("Loading").burden_numbers("needs_input")} and not outcome.job(
        "Loading"
    ).complete
    assert any("Boxes" in point and "Vibration" in point and "hours a day" in point for point in outcome.open_points)
    assert "to be asked" in html(study)


def test_two_hours_rank_above_three_minutes_of_worse_work(study):
    study.put("tasks", job="Loading", task="Boxes", load_kg=40, hours_per_day=0.05)
    study.put("tasks", job="Sorting", task="Trays", load_kg=12, hours_per_day=2)
    assert [(job.name, job.risk) for job in study.outcome().jobs] == [("Sorting", 2), ("Loading", 3)]


def test_it_follows_its_results_and_assesses_only_what_changed(study, stored, monkeypatch):
    other = shutil.copytree(stored, "other")
    for name, folder in (("One", stored), ("Two", other)):
        study.put("tasks", job="Loading", task=name, recordings=folder, hours_per_day=2, load_kg=5, lifts_per_min=3)
    before, opened = study.outcome().tasks["Loading", "One"], []
    monkeypatch.setattr(digest, "load_result", lambda folder: opened.append(folder.name) or load_result(folder))
    assert study.outcome().tasks["Loading", "One"].digests == before.digests and not opened
    save_result(replace(load_result(stored), task=Task((TaskRow(load_kg=26),))), stored, report=False)
    outcome = study.outcome()
    assert opened == ["lift"] and 8 in outcome.job("Loading").burden_numbers()
    assert any("differs between the study and lift" in point for point in outcome.open_points)
    (stored / "task.csv").write_text("load_kg\n5\n")
    assert values(study.outcome().tasks["Loading", "One"]) == values(before)


def test_a_named_part_of_a_recording_is_a_unit_task_with_its_hours(study, stored):
    (stored / "task.csv").write_text("start_s,end_s,name,hours_per_day\n0,1,Waiting,3\n1,,Lifting,1\n")
    study.put("tasks", job="Loading", task="waiting", recordings=stored)
    task = study.outcome().tasks["Loading", "waiting"]
    assert (task.hours, task.worst.scored_s) == (3, pytest.approx(1)) and task.risk <= 1


def test_a_folder_of_recordings_becomes_a_study_that_can_be_moved(short_cycle, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_recording(short_cycle.recording, Path("work/films/Store/Loading/boxes.npz"))
    assert main(["study", "new", "work/site", "--recordings", "work/films"]) == 0
    assert (
        main(["study", "set", "work/site", "tasks", "job=loading", "task=boxes", "hours_per_day=2", "load_kg=12kg"])
        == 0
    )
    assert main(["study", "update", "work/site"]) == 0 and "Store" in capsys.readouterr().out
    shutil.move("work", "moved")
    assert main(["export", "moved/site", "a.pdf", "--lang", "ko"]) == 0
    assert [path.name for path in Path("moved/site/results").iterdir()] == ["boxes"]


@pytest.mark.parametrize("lang", ["en", "ko"])
def test_the_workbook_comes_back_as_it_went_and_undoes_no_later_edit(study, stored, lang):
    study.put("site", site=ODD, occasion="first", date="2026-03-01")
    study.put(
        "tasks", job="Loading", task=ODD, recordings=[stored], grip="fair", wrist="bent twisted", shock=True, workload=4
    )
    study.put("plan", job="Loading", task=ODD, measure="007", kind="engineering")
    study.put("workers", worker="-", job="Loading", hours=2.25)
    before = study.entries
    study.export("book.xlsx", lang=lang)
    assert all(cell.data_type != "f" for sheet in openpyxl.load_workbook("book.xlsx") for row in sheet for cell in row)
    for _ in range(2):
        assert study.read("book.xlsx") == () and study.entries == before
    study.put("site", surveyor="B")
    assert study.read("book.xlsx") == () and study.entries["site"][0]["surveyor"] == "B"
    assert "&lt;i&gt;{x}" in html(study, lang=lang)


@pytest.mark.parametrize(
    ("table", "problem"),
    [
        (
            "job,task,hours_per_day\nLoading,A,1\nLodaing,B,1\n",
            r"line 3: there is no job 'Lodaing'. Did you mean 'Loading'",
        ),
        ("job,task,recordings\nLoading,A,gone.mcap\n", r"line 2: .*gone\.mcap does not exist"),
        ("job,task,hours_per_day\nLoading,A,12\nLoading,B,11\n", r"line 3: this takes the day of 'Loading' to 24\.5"),
        ("worker,job,hours\nA,Loading,13\nA,Sorting,12\n", "line 3: this takes the day of 'A' to 25"),
        ("worker,job,task\nA,Loading,Box\n", "line 2: its job has no unit task 'Box'"),
        ("job,task,load_kg\nLoading,A,1\nloading,a,2\n", "line 3: it repeats .*line 2"),
        ("job,task,origin_h_cm\nLoading,A,0.4\n", "line 2: .*looks like metres"),
        ("job,task,hours_per_day,workloda\nLoading,A,1,3\n", "Did you mean workload"),
    ],
)
def test_a_wrong_row_is_named_and_nothing_is_taken(study, table, problem):
    before = study.entries
    Path("t.csv").write_text(table)
    with pytest.raises(InputError, match=problem):
        study.read("t.csv")
    assert study.entries == before


def test_a_new_name_goes_to_the_rows_that_refer_to_it_and_those_keep_a_row_in(study):
    study.put("workers", worker="A", job="Loading", task="Boxes")
    study.change("jobs", study.entries["jobs"][0], job="Unloading")
    assert study.entries["workers"][0]["job"] == "Unloading"
    with pytest.raises(InputError, match="there is no job 'Unloading'"):
        study.remove("jobs", job="Unloading")
    study.remove("workers", worker="A", job="Unloading", task="Boxes")
    assert not study.entries["workers"]


def test_a_follow_up_is_set_beside_its_baseline_and_gives_the_plan_its_after(study):
    study.put("plan", job="Loading", task="Boxes", measure="A lift table")
    study.put("tasks", job="Loading", task="Boxes", workload=5)
    later = follow_up(study, "later")
    later.put("tasks", job="Loading", task="Boxes", origin_v_cm=75, origin_h_cm=30)
    outcome = later.outcome()
    before, after = (each.tasks["Loading", "Boxes"] for each in (outcome.baseline, outcome))
    assert (before.risk, after.risk, after.entry["workload"]) == (2, 1, "")
    assert before.worst.causes and not after.worst.causes
    page = html(later).rpartition("A lift table")[2]
    assert page.index(values(before)["niosh"]) < page.index(values(after)["niosh"])
