import csv
import json
from dataclasses import replace

import numpy as np
import pytest

from ergodepth.analysis.saving import save_result
from ergodepth.cli.main import main
from ergodepth.core.errors import InputError
from ergodepth.core.joints import JOINT_NAMES, Source
from ergodepth.ergonomics import ScoreSettings, Task, TaskRow
from ergodepth.results.result import Result
from ergodepth.results.store import files as store
from ergodepth.results.store.files import load_result


@pytest.fixture
def result(short_cycle):
    """Its first ten frames are missing."""
    truth = short_cycle.truth
    joints_m, sources, posture = truth.joints_m.copy(), truth.sources.copy(), truth.posture.copy()
    joints_m[:10], sources[:10], posture[:10] = np.nan, Source.MISSING, "none"
    return Result(replace(truth, joints_m=joints_m, sources=sources, posture=posture), short_cycle.body)


def rows_of(folder):
    with (folder / "frames.csv").open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_files_hold_what_scripts_depend_on(result, tmp_path):
    save_result(replace(result, task=Task((TaskRow(name='=상자,"A"'),))), tmp_path, report=False)
    rows, summary = rows_of(tmp_path), json.loads((tmp_path / "summary.json").read_text())
    assert [int(row["frame"]) for row in rows] == list(range(len(result.motion.time_s)))
    joints_m = [[float(rows[30][f"{joint}_{axis}_m"]) for axis in "xyz"] for joint in JOINT_NAMES]
    assert joints_m == pytest.approx(result.motion.joints_m[30], abs=1e-4)
    scores = ("rula_left", "rula_right", "reba_left", "reba_right", "owas_code", "owas_category", "trunk_flexion_deg")
    assert all(rows[30][name] and not rows[0][name] for name in (*scores, "pelvis_x_m"))
    assert (rows[0]["pelvis_source"], rows[30]["pelvis_source"]) == ("missing", "measured")
    assert rows[30]["task"] == '\'=상자,"A"'
    assert summary["format_version"] == 4
    assert summary["world_from_camera"] == result.motion.placements[0].world_from_camera.tolist()
    assert sum(summary["posture_seconds"].values()) == pytest.approx((len(rows) - 10) / 15, abs=1e-3)
    assert summary["coverage_seconds"]["missing"] == pytest.approx(10 / 15, abs=1e-3)


def test_a_loaded_result_writes_the_same_files(result, tmp_path):
    task = Task((TaskRow(name="a", load_kg=9, wrist=("bent",), hours_per_day=2), TaskRow(1, 1.5, "exclude")))
    save_result(replace(result, task=task, scoring=ScoreSettings(upright_deg=9.5)), tmp_path / "a", report=False)
    loaded = load_result(tmp_path / "a")
    save_result(loaded, tmp_path / "b", report=False)
    assert loaded.task == task
    for name in ("frames.csv", "summary.json"):
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()


def test_a_failed_write_leaves_the_old_result_or_nothing(result, tmp_path, monkeypatch):
    save_result(result, tmp_path / "old", report=False)
    before = contents(tmp_path)

    def full_disk(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(store, "write_frames", full_disk)
    for name in ("old", "new"):
        with pytest.raises(OSError, match="No space"):
            save_result(replace(result, task=Task((TaskRow(load_kg=20),))), tmp_path / name, report=False)
    assert contents(tmp_path) == before and not (tmp_path / "new").exists()


def test_rescoring_keeps_the_users_files_and_edits(result, tmp_path, capsys):
    folder = save_result(result, tmp_path / "a", report=False).folder
    (folder / "notes.txt").write_text("mine")
    (folder / "frames.csv").write_text("edited")
    (tmp_path / "task.csv").write_text("load_kg\n20\n")
    assert main(["rescore", str(folder), "--task", str(tmp_path / "task.csv"), "--no-report"]) == 0
    assert [(folder / name).read_text() for name in ("notes.txt", "frames.edited.csv")] == ["mine", "edited"]
    assert "frames.edited.csv" in capsys.readouterr().err
    assert max(float(row["load_kg"] or 0) for row in rows_of(folder)) == 20
    assert load_result(folder).findings.risk > result.findings.risk


def test_the_written_task_scores_as_no_task_does(result, tmp_path):
    folder, task = save_result(result, tmp_path / "a", report=False).folder, str(tmp_path / "task.csv")
    peaks = load_result(folder).findings.peaks
    assert main(["rescore", str(folder), "--write-task", task]) == 0
    assert main(["rescore", str(folder), "--task", task, "--no-report"]) == 0
    assert [row.kind for row in load_result(folder).task.rows] == ["task", "lift"]
    assert load_result(folder).findings.peaks == peaks


def test_what_is_not_a_result_says_so(result, tmp_path):
    folder = save_result(result, tmp_path / "a", report=False).folder
    with pytest.raises(InputError, match="such as"):
        load_result(tmp_path)
    (folder / "motion/rotvecs.npy").write_bytes(b"cut")
    with pytest.raises(InputError, match="damaged"):
        load_result(folder)
    (folder / "motion/about.json").write_text('{"format_version": 99}')
    with pytest.raises(InputError, match="version 99"):
        load_result(folder)
