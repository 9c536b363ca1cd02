"""Files that release 0.1.0 wrote still open, and still mean the same.

The recording is 7 s of a simulated lift at 128 x 112 and 5 frames a second. The user's class ``집기`` is its stoop.
"""

import csv
import json
from pathlib import Path

import numpy as np
import openpyxl
import pytest

import ergodepth
from ergodepth.cli.main import main

RELEASE = "0.1.0"
pytestmark = pytest.mark.usefixtures("site")
RESULT = Path("results/shift")
STOOP, UPRIGHT = slice(7, 13), slice(24, 35)
"""Frames well inside each posture."""
ABOUT_THE_FILE = {"format_version", "recording", "recording_from_here"}
BY_MENDED_RULES = {
    "worst_frames", "risk_seconds", "part_risk_seconds", "reba_level_seconds", "composite_lifting_index",
    "burden_tasks", "rula_level_seconds", "verdict_by_method", "peaks", "provisional_without", "body_mass_kg",
}  # fmt: skip


def run(command):
    assert main(command.split()) == 0


def summary_of(folder):
    return json.loads(Path(folder, "summary.json").read_bytes())


def frames_of(folder):
    with Path(folder, "frames.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def assert_holds(new, old, where):
    """A later release may add keys. Figures may move by the rounding of their last digit."""
    if isinstance(old, dict):
        for key, value in old.items():
            assert key in new, f"{where} lost {key}"
            assert_holds(new[key], value, f"{where}.{key}")
    elif isinstance(old, list):
        assert len(new) == len(old), where
        for index, (ours, theirs) in enumerate(zip(new, old, strict=True)):
            assert_holds(ours, theirs, f"{where}[{index}]")
    else:
        assert new == (pytest.approx(old, rel=1e-4, abs=2e-4) if isinstance(old, float) else old), where


def assert_scored_as_released(folder):
    """All that was measured or typed, and the verdict. What mended rules work out from them may differ."""
    released, summary = summary_of(RESULT), summary_of(folder)
    (lift,), (again,) = released["lifts"], summary["lifts"]
    for end in ("origin", "destination"):  # The load is now followed until it is put down, a frame later.
        was, now = lift.pop(end), again[end]
        assert now["rwl_kg"] == pytest.approx(was["rwl_kg"], rel=0.06) and abs(now["frame"] - was["frame"]) <= 1
        assert (now["h_m"], now["v_m"]) == pytest.approx((was["h_m"], was["v_m"]), abs=0.03)
    assert again["d_m"] == pytest.approx(lift.pop("d_m"), abs=0.03)
    assert summary["peaks"].keys() >= released["peaks"].keys() and "niosh" in summary["verdict_by_method"]
    assert_holds(summary, {key: released[key] for key in released.keys() - ABOUT_THE_FILE - BY_MENDED_RULES}, "summary")
    old_rows, new_rows = frames_of(RESULT), frames_of(folder)
    for column in old_rows[0]:
        old, new = ([row[column] for row in rows] for rows in (old_rows, new_rows))
        if column == "risk":  # It was each frame's own, and is now that of its action.
            assert {new[frame] for frame in range(STOOP.start, STOOP.stop)} == {summary["verdict"]}
        elif column in ("load_kg", "lifting") or column.startswith("owas"):
            assert np.sum(np.array(old) != new) <= 1, column
        elif "_highest_" in column:  # A stated load is no longer feared outside of its lifts.
            assert np.mean([int(now or 0) <= int(was or 0) for was, now in zip(old, new, strict=True)]) > 0.9, column
        elif column == "l5s1_n":  # The body is lighter without its clothes, and its segments are de Leva's.
            old, new = ([float(cell or "nan") for cell in cells] for cells in (old, new))
            assert np.nanmax(new) == pytest.approx(np.nanmax(old), rel=0.1)
        elif column.startswith(("reba", "rula", "l5s1")):  # A knee or a hanging arm counts otherwise.
            assert np.mean(np.array(old) == new) > 0.7, column
        elif any("." in cell for cell in old):
            last_digit = 10.0 ** -max(len(cell.partition(".")[2]) for cell in old)
            old, new = ([float(cell or "nan") for cell in cells] for cells in (old, new))
            if column.endswith("upper_arm_deg"):  # Near hanging it tends to its angle in the side view.
                new = np.where((np.abs(old) < 45) & (np.abs(new) <= np.abs(old) + 0.1), old, new)
            np.testing.assert_allclose(new, old, atol=1.5 * last_digit, err_msg=column)
        else:
            assert new == old, column


@pytest.mark.parametrize("name", ["shift.mcap", "shift.npz"])
def test_a_recording_gives_the_frames_that_were_written(name):
    with np.load("shift.npz") as written, ergodepth.open_recording(name) as recording:
        assert recording.intrinsics == ergodepth.Intrinsics(150.0, 150.0, 63.5, 55.5, 128, 112)
        assert (recording.depth_unit_m, recording.notes) == (0.001, ())
        np.testing.assert_allclose(recording.time_s, np.arange(35) / 5, atol=1e-9)
        np.testing.assert_array_equal([frame.depth for frame in recording.frames()], written["depth"], strict=True)
        background_m = np.where(written["background"], written["background"] / 1000, np.inf)
        np.testing.assert_allclose(recording.background_m, background_m, atol=1e-6)


def test_a_result_loads_with_its_scores_and_finds_its_recording(site):
    result, released = ergodepth.load_result(RESULT), summary_of(RESULT)
    assert result.recording.samefile(site / "shift.mcap")
    assert result.assessment.rula.final.max() == released["peaks"]["rula"]["value"] == 7
    assert result.assessment.reba.final.max() == released["peaks"]["reba"]["value"] == 8
    assert len(result.assessment.lifts) == len(released["lifts"]) == 1


def test_a_result_made_with_the_kinect_v2_preset_keeps_its_recording_unmirrored():
    """That release did not undo the mirror, so its joints lie on the picture as it was recorded."""
    result = ergodepth.load_result(RESULT)
    assert result.hints.preset == "kinect-v2" and ergodepth.CameraHints("kinect-v2").mirrored
    again = ergodepth.load_result(ergodepth.save_result(result, "again", report=False).folder)
    for each in (result, again):
        with np.load("shift.npz") as written, ergodepth.open_recording(each.recording, each.hints) as recording:
            np.testing.assert_array_equal(recording.frame(30).depth, written["depth"][30])


def test_a_result_is_rescored_with_the_same_figures_and_gets_a_report():
    run(f"rescore {RESULT} --out again")
    assert_scored_as_released("again")
    assert "상자 들기" in Path("again/report.html").read_text(encoding="utf-8")


def test_a_task_file_gives_the_same_figures():
    run(f"rescore {RESULT} --no-task --out bare --no-report")
    assert summary_of("bare")["composite_lifting_index"] != summary_of(RESULT)["composite_lifting_index"]
    run("rescore bare --task task.csv --no-report")
    assert_scored_as_released("bare")


def test_a_result_is_exported():
    run(f"export {RESULT} smpl.npz")
    run(f"export {RESULT} scores.xlsx")
    with np.load("smpl.npz") as exported:
        below_pelvis = exported["poses"].reshape(-1, 24, 3)[:, 1:]  # The pelvis is turned into SMPL's world.
    np.testing.assert_allclose(below_pelvis, np.load(RESULT / "motion/rotvecs.npy")[:, 1:], atol=1e-5)
    cells = [cell for sheet in openpyxl.load_workbook("scores.xlsx") for row in sheet.values for cell in row]
    assert any("상자 들기" in str(cell) for cell in cells)


def test_labels_are_read(site):
    labels = ergodepth.read_labels(Path("labels.csv"))
    assert [label.posture for label in labels] == ["stand"] * 3 + ["집기"] * 10 + ["stand"] * 17
    assert (labels[3].start_s, labels[3].end_s) == (1.0, 1.1)
    assert all(label.recording.samefile(site / "shift.npz") for label in labels)


def test_a_posture_model_and_a_body_are_analysed_with():
    run("analyze shift.mcap --model model.npz --body body.npz --out new --no-report")
    result = ergodepth.load_result("new/shift")
    assert set(result.motion.posture[STOOP]) == {"집기"} and set(result.motion.posture[UPRIGHT]) == {"stand"}
    sizes = ergodepth.measure(result.body)
    assert (result.motion.sex, sizes["stature_mm"], sizes["mass_kg"]) == (
        "female",
        pytest.approx(1640, abs=1),
        pytest.approx(61, abs=0.1),
    )
