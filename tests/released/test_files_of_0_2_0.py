"""A result, a scene and a study that release 0.2.0 wrote still open, with all that was measured or entered.

The recording is 7 s of a simulated lift at 5 frames a second, and someone passes by near its end. Scoring rules change
between releases, so these tests check the data and not the verdicts.
"""

import csv
import json
import math
import re
from dataclasses import replace
from pathlib import Path

import docx
import numpy as np
import openpyxl
import pygltflib
import pytest

import ergodepth
from ergodepth.cli.main import main
from ergodepth.core.joints import Source
from ergodepth.ergonomics import RISK_NAMES, Task, TaskRow, read_task

RELEASE = "0.2.0"
pytestmark = pytest.mark.usefixtures("site")
RESULT, WHAT_IF, PASSER_BY = Path("results/shift"), Path("results/on-a-stand"), Path("results/shift/people/2")
TASK = (
    TaskRow(name="상자 들기", load_kg=12.5, grip="fair", wrist=("slight",), support="none", hours_per_day=3, effort=4),
    TaskRow(0, 0.4, "exclude"),
    TaskRow(1.6, 2.2, "pin", reason="Seen on site", assessor="A1"),
    TaskRow(5.8, 6.2, "dismiss", reason="Someone passes in front", assessor="A1"),
    TaskRow(3.4, 4, "override", item="trunk_flexion_deg", value=35, reason="경사계로 측정", assessor="A2"),
    TaskRow(4.2, 4.6, "override", item="reba_coupling", value=2, reason="Wet carton", assessor="A2"),
    TaskRow(4.8, 5.2, "override", item="posture", value="squat", reason="Seen on site", assessor="A1"),
    TaskRow(kind="override", item="mass_kg", value=82, reason="Weighed", assessor="A1"),
    TaskRow(kind="about", item="site", value="제1공장"),
    TaskRow(kind="about", item="assessor", value="A1"),
)
PER_FRAME = (
    "time_s", "lost", "posture", "posture_confidence", "rotvecs", "unrepaired_rotvecs", "joints_m", "sources",
    "confidence", "error_m", "load_m",
)  # fmt: skip


def run(command):
    assert main(command.split()) == 0


def summary_of(folder):
    return json.loads(Path(folder, "summary.json").read_bytes())


def column_of(folder, name):
    with Path(folder, "frames.csv").open(encoding="utf-8-sig", newline="") as file:
        return [row[name] for row in csv.DictReader(file)]


def text_of(page):
    return Path(page).read_text(encoding="utf-8")


def assert_has_the_motion_of(result, folder):
    """Compare with the release's own arrays. ``folder`` is in the repository, where no test has written."""
    for name in PER_FRAME:
        stored = np.load(Path(__file__).parent / RELEASE / folder / "motion" / f"{name}.npy")
        np.testing.assert_array_equal(getattr(result.motion, name), stored, err_msg=name)


def assert_is_the_scene(things):
    bench, pallet, chute = things
    assert bench == ergodepth.Thing("bench", (1.5, 0.0, -3.0), turn_deg=30.0, size_m=(1.2, 0.75, 0.6), name="작업대")
    assert pallet == ergodepth.Thing("pallet", (-1.6, 0.0, -2.5))
    assert (chute.name, chute.place_m, chute.turn_deg) == ("chute", (-1, 0, -5), 90)
    assert chute.sides_m == pytest.approx((0.6, 0.9, 0.4)) and len(chute.mesh.faces) == 4


def assert_is_the_result(folder):
    result = ergodepth.load_result(folder)
    assert_has_the_motion_of(result, RESULT)
    assert result.task.rows == TASK
    assert result.scoring.moment_s == 0.4
    assert result.recording.samefile("shift.mcap")
    assert_is_the_scene(result.scene)
    (other,) = result.others
    assert_has_the_motion_of(other, PASSER_BY)
    assert other.task.rows == ()


def test_a_result_has_its_motion_task_settings_scene_and_second_person():
    assert summary_of(RESULT)["format_version"] == 3
    assert_is_the_result(RESULT)
    assert read_task("task.csv").rows == TASK
    result = ergodepth.load_result(RESULT)
    assert result.body.stature_m == pytest.approx(summary_of(RESULT)["stature_m"], abs=1e-3)
    assert np.flatnonzero(np.isfinite(result.motion.load_m[:, 0, 0])).tolist() == list(range(12, 27))


def test_rescoring_in_place_keeps_all_that_was_entered_and_still_applies_it():
    joint_columns = {name: column_of(RESULT, name) for name in ("time_s", "pelvis_y_m", "right_wrist_z_m", "held_y_m")}
    run(f"rescore {RESULT}")
    assert_is_the_result(RESULT)
    assert not list(RESULT.rglob("*.edited.*")), "The release's own files were taken for the user's edits."
    assert {name: column_of(RESULT, name) for name in joint_columns} == joint_columns
    assert [float(cell) for cell in column_of(RESULT, "trunk_flexion_deg")[17:20]] == [35] * 3
    assert column_of(RESULT, "reba_coupling")[21:23] == ["2"] * 2
    assert column_of(RESULT, "posture")[24:26] == ["squat"] * 2
    assert column_of(RESULT, "excluded")[:3] == ["1", "1", "0"]
    summary = summary_of(RESULT)
    assert summary["verdict"] in RISK_NAMES and summary["body_mass_kg"] == 82
    assert summary["lifts"][0]["load_kg"] == 12.5
    report = text_of(RESULT / "report.html")
    assert 'lang="ko"' in report
    for typed in ("상자 들기", "제1공장", "작업대", *(row.reason for row in TASK if row.reason)):
        assert typed in report


def test_its_pin_dismissal_and_override_bear_on_the_actions():
    result = ergodepth.load_result(RESULT)

    def lift_with(*rows):
        return replace(result, task=Task((*TASK[:2], *rows))).assessment.action_at(10)

    pin, dismissal, angle = TASK[2:5]
    assert result.assessment.action_at(10).pinned and not lift_with().pinned
    assert result.assessment.conditions.dismissed[29] and result.assessment.overridden[17:20].all()
    # The release's ranges miss the lift's key posture, so they are widened to it.
    plain, whole = lift_with(), {"start_s": 0, "end_s": 7}
    assert plain.counts and not lift_with(replace(dismissal, **whole)).counts
    assert lift_with(replace(angle, **whole)).by_method["l5s1"].frame != plain.by_method["l5s1"].frame
    straighter = replace(result, task=Task((*TASK[:2], replace(angle, **whole)))).assessment
    assert straighter.l5s1_n[plain.by_method["l5s1"].frame] < plain.by_method["l5s1"].value - 300
    hidden = replace(result.motion, sources=np.full_like(result.motion.sources, Source.TEMPLATE))
    given = TaskRow(1, 3, "action", action="reach")
    guessed, pinned = (
        replace(result, motion=hidden, task=Task((given, *rows))).assessment.action_at(10) for rows in ((), (pin,))
    )
    assert guessed.guessed and pinned.counts


def test_the_judgements_outlast_a_new_task_and_a_new_analysis():
    Path("lighter.csv").write_text("load_kg\n5\n", encoding="utf-8")
    run(f"rescore {RESULT} --task lighter.csv --no-report")
    run("analyze shift.mcap --out results --no-report")
    result = ergodepth.load_result(RESULT)
    assert set(result.task.rows) == {TaskRow(load_kg=5), *TASK[2:]}
    assert_is_the_scene(result.scene)


def test_the_second_person_can_be_made_the_worker():
    result = ergodepth.choose_worker(RESULT, 2)
    assert_has_the_motion_of(result, PASSER_BY)
    assert_has_the_motion_of(result.others[0], RESULT)


def test_a_result_is_exported_with_its_scene():
    for name in ("smpl.npz", "scores.xlsx", "report.docx", "worker.glb"):
        run(f"export {RESULT} {name}")
    with np.load("smpl.npz") as exported:
        below_pelvis = exported["poses"].reshape(-1, 24, 3)[:, 1:]  # The pelvis is turned into SMPL's world.
    np.testing.assert_allclose(below_pelvis, np.load(RESULT / "motion/rotvecs.npy")[:, 1:], atol=1e-5)
    cells = [cell for sheet in openpyxl.load_workbook("scores.xlsx") for row in sheet.values for cell in row]
    assert any("상자 들기" in str(cell) for cell in cells)
    assert "경사계로 측정" in docx.Document("report.docx").element.xml
    assert {"작업대", "chute"} <= {node.name for node in pygltflib.GLTF2().load("worker.glb").nodes}


def test_a_what_if_has_its_change_and_is_compared_with_its_result():
    changed = ergodepth.load_result(WHAT_IF)
    assert_has_the_motion_of(changed, WHAT_IF)
    assert (changed.what_if.work_height_m, changed.what_if.load_kg) == (0.75, 8)
    assert changed.out_of_reach.tolist() == [False] * 35
    lift = changed.assessment.lifts[0]
    assert (lift.conditions.load_kg, lift.origin.v_m) == (8, pytest.approx(0.75, abs=0.03))
    run(f"compare {RESULT} {WHAT_IF} --out comparison.html")
    assert "on-a-stand" in text_of("comparison.html")


def test_a_scene_is_read_by_itself_and_used_in_a_new_what_if():
    assert_is_the_scene(scene := ergodepth.read_scene(RESULT / "scene.npz"))
    changed = ergodepth.what_if(ergodepth.load_result(RESULT), scene=scene, raise_m=0.2)
    saved = ergodepth.save_result(changed, "raised", report=False)
    stored = ergodepth.read_scene(saved.folder)
    assert_is_the_scene(stored[:3])
    assert {each.kind for each in stored[3:]} == {"stand"} and len(summary_of(saved.folder)["scene"]) == len(stored)


def assert_is_the_study(study):
    for table, rows in json.loads(text_of("typed.json")).items():
        for entry, typed in zip(study.entries[table], rows, strict=True):
            for column, value in typed.items():
                is_path = column in ("recordings", "after")  # A path is stored from the study's folder.
                assert entry[column] == "../" * is_path + value, (table, column)


def test_a_study_has_what_was_typed_and_is_updated():
    assert_is_the_study(study := ergodepth.Study("plant"))
    run("study update plant")
    outcome = study.outcome()
    assert {job.name: (job.hours, job.people) for job in outcome.jobs} == {"Packing": (4.5, 6), "조립": (6, 5)}
    assert {day.name: (day.hours, day.people) for day in outcome.workers} == {"W1": (4.5, 1), "T2": (6, 5)}
    assert all(day.risk is not None and math.isfinite(day.exposure) for day in outcome.jobs)
    run("study set plant tasks job=조립 task=Screwing hours_per_day=5")
    assert study.outcome().job("조립").hours == 5


def test_a_studys_survey_is_written_and_followed_up():
    run("export plant survey.html --lang ko")
    for typed in ("제1공장", "New conveyor since March", "Carton edges", "Pallet truck", "Put the cartons on a stand"):
        assert typed in text_of("survey.html")
    run("study new next-year --follow plant")
    assert ergodepth.Study("next-year").outcome().baseline.job("Packing").hours == 4.5


def test_a_studys_workbook_is_read_back():
    (study := ergodepth.Study("plant")).put("jobs", job="Packing", department="Another")
    run("study read plant plant.xlsx --overwrite")
    assert_is_the_study(study)


def test_symptom_answers_are_counted_as_they_were_given():
    stored = text_of("plant/health/symptoms.json")
    run("export plant symptoms.html --form symptoms")
    rows = [re.findall(r"<t[dh].*?>([^<(]+)", row) for row in text_of("symptoms.html").split("<tr")]
    counts = {row[0]: [cell.strip() for cell in row[1:5]] for row in rows[::-1] if row}
    # Answers; normal; to be managed or worse; pain complainants. A count that would tell of one person is a range.
    assert counts["Packing"] == ["6", "3", "3", "0–2"]
    assert counts["조립"] == ["5", "3–5", "0–2", "0–2"]
    assert counts["Low back"] == ["11", "0–4", "0–4"]
    assert text_of("plant/health/symptoms.json") == stored and ergodepth.Study("plant").outcome().job("Packing").raised
    run("study symptoms plant answers.csv --overwrite")
    run("export plant again.html --form symptoms")
    assert text_of("again.html") == text_of("symptoms.html")
