"""The results of everyone in a recording, and the assessor's word on who is who."""

import csv
import json
from dataclasses import replace

import numpy as np
import pytest

from ergodepth import InputError, Result, Source, choose_worker, dismiss_person, join_people, load_result, save_result
from ergodepth.analysis.recording import in_place_of
from ergodepth.body.contact import clearance_m
from ergodepth.body.files.models import default_body
from ergodepth.body.kinematics import forward_kinematics
from ergodepth.cli.main import main
from ergodepth.ergonomics import Task, TaskRow
from ergodepth.tracking.fitting.shape import body_of_stature

TASK = Task((TaskRow(load_kg=12.0),))


def only(truth, frames, stature_m):
    """The true motion in some frames, on a body of some size."""
    body, absent = body_of_stature(default_body("male"), stature_m), np.ones(len(truth.time_s), bool)
    absent[frames] = False
    rotvecs = np.where(absent[:, None, None], np.nan, truth.rotvecs)
    joints_m = forward_kinematics(rotvecs, body.joints_m, truth.joints_m[:, 0])[1]
    joints_m[..., 1] -= clearance_m(joints_m).min(1, keepdims=True)
    joints_m[absent] = np.nan
    motion = replace(
        truth,
        rotvecs=rotvecs,
        joints_m=joints_m,
        sources=np.where(absent[:, None], Source.MISSING, truth.sources),
        posture=np.where(absent, "none", truth.posture),
        betas=body.betas,
    )
    return Result(motion, body)


@pytest.fixture
def analysis(short_cycle):
    """The worker is seen at first, number 2 throughout and beside them, and number 3 is the worker again."""
    truth = short_cycle.truth
    beside = replace(truth, joints_m=truth.joints_m + np.array([1.0, 0, 0]))
    others = [only(beside, np.s_[:], 1.6), only(truth, np.s_[70:], 1.76)]
    return replace(only(truth, np.s_[:60], 1.8), others=others)


@pytest.fixture
def home(analysis, tmp_path):
    return save_result(replace(analysis, task=TASK), tmp_path / "shift", report=False).folder


def statures(folder):
    result = load_result(folder)
    return [round(each.body.stature_m, 2) for each in (result, *result.others)]


def test_each_other_person_has_a_whole_result_without_the_workers_task(home, short_cycle):
    assert statures(home) == [1.8, 1.6, 1.76]
    other = load_result(home / "people/3")
    assert other.name == "shift-person-3" and not other.task.rows and not other.others
    with (home / "people/3/frames.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == len(short_cycle.truth.time_s)
    assert [row["posture"] == "none" for row in rows[69:71]] == [True, False]
    assert json.loads((home / "people/3/summary.json").read_bytes())["verdict"]


def test_rescoring_leaves_the_others_alone_in_place_and_copies_them_elsewhere(home, tmp_path):
    before = (home / "people/2/summary.json").stat().st_mtime_ns
    assert main(["rescore", str(home), "--no-task"]) == 0
    assert (home / "people/2/summary.json").stat().st_mtime_ns == before
    assert "Other people in view: 2" in (home / "report.html").read_text(encoding="utf-8")
    assert main(["rescore", str(home), "--out", str(tmp_path / "copy"), "--no-report"]) == 0
    assert statures(tmp_path / "copy") == statures(home)


def test_a_new_analysis_removes_people_whom_it_did_not_find_but_not_the_users_files(home, short_cycle):
    (home / "people/3/remarks.txt").write_text("mine")
    save_result(Result(short_cycle.truth, short_cycle.body), home, report=False)
    assert not load_result(home).others
    assert [path.name for path in (home / "people").rglob("[!.]*") if path.is_file()] == ["remarks.txt"]


def test_the_main_worker_changes_places_with_the_one_chosen_and_the_task_stays(home):
    assert choose_worker(home / "people/2", 3).task == TASK
    assert statures(home) == [1.76, 1.6, 1.8]
    choose_worker(home, 3)
    assert statures(home) == [1.8, 1.6, 1.76] and not load_result(home / "people/3").task.rows


def test_joined_tracks_have_one_body_on_the_floor_and_both_their_times(home):
    joined = join_people(home, 3, 1)
    motion, there = joined.motion, np.isfinite(joined.motion.joints_m[:, 0, 0])
    assert np.flatnonzero(~there).tolist() == [*range(60, 70)] and joined.task == TASK
    posed_m = forward_kinematics(motion.rotvecs[there], joined.body.joints_m, motion.joints_m[there, 0])[1]
    assert np.abs(posed_m - motion.joints_m[there]).max() < 1e-4
    assert np.abs(clearance_m(motion.joints_m[there]).min(1)).max() < 0.001
    assert len(joined.others) == 1 and statures(home / "dismissed/3") == [1.76]


def test_dismissing_loses_nothing_and_the_longest_seen_succeeds_the_main_worker(home):
    dismiss_person(home, 3)
    assert statures(home) == [1.8, 1.6] and statures(home / "dismissed/3") == [1.76]
    assert dismiss_person(home, 1).task == TASK
    assert statures(home) == [1.6] and statures(home / "dismissed/1") == [1.8]
    with pytest.raises(InputError, match="Nobody else"):
        dismiss_person(home, 1)


@pytest.mark.parametrize(
    "rulings", [["--main 2"], ["--join 1 3"], ["--dismiss 2"], ["--dismiss 1"], ["--main 2", "--join 2 3"]]
)
def test_who_is_who_outlasts_analysing_again(analysis, home, rulings):
    def state():
        result = load_result(home)
        seen = [np.isfinite(each.motion.joints_m[:, 0, 0]).sum() for each in (result, *result.others)]
        return statures(home), seen, [each.task.rows for each in (result, *result.others)]

    for words in rulings:
        assert main(["people", str(home), *words.split()]) == 0
    for other in load_result(home).others:
        save_result(replace(other, task=Task((TaskRow(load_kg=3.0),))), other.folder, report=False)
    before = state()
    for _ in range(2):
        save_result(in_place_of(analysis, home, None), home, report=False)
        assert state() == before


@pytest.mark.parametrize(
    ("words", "problem"),
    [("--join 1 2", "in view together"), ("--join 2 2", "two different"), ("--main 7", "Choose from: 1, 2, 3")],
)
def test_the_command_refuses_what_cannot_be_and_changes_nothing(home, capsys, words, problem):
    assert main(["people", str(home), *words.split()]) == 1
    assert problem in capsys.readouterr().err and statures(home) == [1.8, 1.6, 1.76]


def test_the_command_lists_everyone(home, capsys):
    assert main(["people", str(home), "--dismiss", "2"]) == 0
    assert [line[:9] for line in capsys.readouterr().out.splitlines()] == ["1  180 cm", "3  176 cm"]


def test_errors_and_loads_are_stored_and_tabled(short_cycle, short_motion, tmp_path):
    save_result(Result(short_motion, short_cycle.body), tmp_path / "lift", report=False)
    stored = load_result(tmp_path / "lift")
    np.testing.assert_array_equal(stored.motion.load_m, short_motion.load_m)
    frame = int(np.flatnonzero(np.isfinite(short_motion.load_m[:, 0, 0]))[0])
    with (tmp_path / "lift/frames.csv").open(newline="") as file:
        before, row = list(csv.DictReader(file))[frame - 1 : frame + 1]
    wanted = {
        "left_wrist_error_m": short_motion.error_m[frame, 20],
        "held_y_m": short_motion.load_m[frame, 0, 1],
        "held_depth_m": short_motion.load_m[frame, 1, 2],
        "right_knee_flexion_error_deg": stored.assessment.angle_errors.knee_flexion_deg[1, frame],
    }
    assert {name: float(row[name]) for name in wanted} == pytest.approx(wanted, rel=0.02) and before["held_y_m"] == ""
    spell = json.loads((tmp_path / "lift/summary.json").read_bytes())["loads"][0]
    assert spell["start_s"] == pytest.approx(short_motion.time_s[frame], abs=1e-3)
