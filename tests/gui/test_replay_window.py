import csv
import json
import shutil
import webbrowser
from dataclasses import replace

import numpy as np
import pytest
from imgui_bundle import imgui

from ergodepth.analysis.saving import save_result
from ergodepth.ergonomics.task.files import read_task
from ergodepth.ergonomics.task.rows import Task, TaskRow
from ergodepth.gui.panels.timeline_rows import Row
from ergodepth.posture.labels import read_labels
from ergodepth.posture.model import load_model
from ergodepth.render.colours import LOAD, RISK
from ergodepth.results.action_wording import action_score
from ergodepth.results.store.files import load_result
from ergodepth.simulate.shot import SMALL
from ergodepth.tracking.scene.quality import DepthQuality

ACTION_ROW, LABEL_ROW = Row.ACTIONS, Row.LABELS


def view3d_of(user):
    picture = user.picture()
    left, top, width, height = map(round, user.window.ui.layout.box("view3d"))
    return picture[top + 70 : top + height - 70, left + 2 : left + width - 2].astype(int)


def coloured(pixels):
    """The room and the panels are grey or blue, and a part at risk is not."""
    return pixels[..., 0] > pixels[..., 2] + 60


def test_everyone_is_shown_a_click_switches_to_them_and_one_is_dismissed(reviewing, folder):
    worker = load_result(folder)
    beside = replace(worker.motion, joints_m=worker.motion.joints_m + np.array([-1.2, 0, 0], np.float32))
    with reviewing(folder, "people") as user:
        alone = view3d_of(user)
    save_result(replace(worker, motion=beside, folder=None), folder / "people/2", report=False)
    with reviewing(folder, "people") as user:
        assert np.abs(view3d_of(user) - alone).max(2).mean() > 1
        user.press("Right", "Right")
        lens, world_from_camera = SMALL, beside.placements[0].world_from_camera
        pixel = lens.project((beside.joints_m[2, 0] - world_from_camera[:3, 3]) @ world_from_camera[:3, :3])
        middle = user.place_of("image")
        user.click(np.array([middle.x, middle.y]) + (pixel - (lens.cx, lens.cy)) * 180 / lens.rows)
        user.rest()
        assert (user.page.result.name, user.page.playhead.frame) == ("lift-person-2", 2)
        user.click("Dismiss")
        user.rest()
        assert user.page.result.name == "lift" and not load_result(folder).others


def test_a_load_is_drawn_while_it_is_held(reviewing, folder):
    def green(user):
        return (np.abs(view3d_of(user) - 255 * LOAD).max(2) < 8).sum()

    with reviewing(folder) as user:
        assert green(user) == 0
        user.click(user.on_timeline(0.5))
        assert green(user) > 150


def test_open_scrub_label_save_and_reopen(working, reviewing, folder):
    with working() as user:
        user.press("ctrl+o")
        user.do("type", "--", folder)
        user.press("Return")
        user.rest()
        user.click("step labels")
        review = user.page
        playhead, frames = review.playhead, len(review.result.motion.time_s)

        user.click(user.on_timeline(0.25))
        assert not playhead.playing and playhead.frame == pytest.approx(frames / 4, abs=1)
        frame = playhead.frame
        user.press("Right", "Right", "Left")
        assert playhead.frame == frame + 1

        user.drag(user.on_timeline(0.2, LABEL_ROW), user.on_timeline(0.4, LABEL_ROW))
        span, (first, last) = playhead.selection, playhead.selected_frames()
        assert (first, last) == pytest.approx((0.2 * frames, 0.4 * frames), abs=1)
        user.click("squat")
        user.press("2")
        assert [label.posture for label in read_labels(folder / "labels.csv")] == ["bend"]
        user.press("ctrl+z")
        user.click("step missing")
        assert playhead.selection is None
        user.click("All conditions, or part of the time")
        user.drag(user.on_timeline(0.2, LABEL_ROW), user.on_timeline(0.4, LABEL_ROW))
        user.enter("Name", "=1+1 boxes")
        user.enter("Load, kg again", "22,5")
        user.drag(user.on_timeline(0.9), user.on_timeline(1.02), button=3)
        user.press("x")
        assert review.editor.unsaved
        user.click("Save")
        user.rest()
        assert not review.editor.unsaved

    (label,) = read_labels(folder / "labels.csv")
    assert (label.start_s, label.end_s, label.posture) == (*span, "squat")
    assert label.recording == load_result(folder).recording
    row, excluded = read_task(folder / "task.csv").rows
    assert (row.start_s, row.end_s, row.name, row.load_kg, excluded.kind) == (*span, "=1+1 boxes", 22.5, "exclude")
    with (folder / "frames.csv").open(encoding="utf-8-sig") as file:
        scores = [line["reba_left"] for line in csv.DictReader(file)]
    assert all(scores[: int(0.88 * frames)]) and not any(scores[int(0.92 * frames) :])

    with reviewing(folder, "labels") as user:
        review = user.page
        assert review.editor.edits.labels == (label,) and not review.editor.unsaved
        loads = review.result.assessment.conditions.each(lambda row: row.load_kg == 22.5)
        assert np.flatnonzero(loads).tolist() == list(range(first, last + 1))
        imgui.get_io().mouse_double_click_time, imgui.get_io().mouse_single_click_delay = 1000, 2000
        user.click(user.on_timeline(0.3, LABEL_ROW))
        user.do("click", 1)
        assert review.playhead.selection == span


def test_the_timeline_zooms_and_follows_and_a_selections_edge_moves(reviewing, folder):
    with reviewing(folder) as user:
        playhead, plot = user.page.playhead, user.page.timeline.plot
        user.drag(user.on_timeline(0.2), user.on_timeline(0.4), button=3)
        first, (_, end_s) = playhead.selected_frames()[0], playhead.selection
        user.drag(user.on_timeline(end_s / playhead.whole.end_s), user.on_timeline(0.7))
        assert playhead.selected_frames() == (first, playhead.frame_at(0.7 * playhead.whole.end_s))
        user.point(*user.on_timeline(0.1, row=Row.RISK))
        for _ in range(4):
            user.do("click", 4)
        assert plot.span.end_s < 0.6 * playhead.whole.end_s
        user.press("End")
        assert 0 < plot.span.start_s < playhead.time_s <= plot.span.end_s
        user.click("Show the whole recording")
        assert plot.span == pytest.approx(playhead.whole)
        user.press("F1", "Escape", "Escape", "space")
        assert playhead.selection is None and playhead.playing
        user.do("keydown", "ctrl")
        user.do("keydown", "q", "keyup", "ctrl", "keyup", "q")  # All within one frame.
        assert user.display.input.closing


def test_closing_stores_the_scores_with_what_was_still_being_typed(reviewing, folder):
    with reviewing(folder, "missing") as user:
        user.enter("Load, kg", "heavy")
        assert user.window.ui.notice == ("'heavy' is not a number.", True, None)
        user.click("Load, kg")
        user.do("type", "18")
    assert json.loads((folder / "summary.json").read_bytes())["lifts"][0]["load_kg"] == 18


def test_the_verdict_is_shown_and_follows_what_the_assessor_signs(reviewing, folder):
    with reviewing(folder, "missing") as user:
        user.enter("Load, kg", "18kg")
        user.enter("Hours a day", "1:30")
        user.click("step verdict")
        assert user.settle().task.rows == (TaskRow(load_kg=18, hours_per_day=1.5),)
        assert "High risk" in user.texts and any(text.startswith("Lift 18 kg") for text in user.texts)
        user.click("step actions")
        user.click("tab Your changes")
        user.click(user.on_timeline(0.5, ACTION_ROW))
        user.click("Dismiss")
        assert user.window.ui.notice == ("Give your name and a reason first.", True, None)
        user.enter("Assessor", "Kim")
        user.enter("Reason", "a colleague")
        user.click("Dismiss")
        assert user.settle().findings.risk < 3
        user.press("n", "s")
        stooping = user.page._shown.joints_m
        tracked = view3d_of(user).max(2) < 200
        user.enter("Value", "35 deg")
        user.click("Override")
        user.settle()
        assert ((view3d_of(user).max(2) < 200) != tracked).sum() > 2000
        assert (user.page._shown.joints_m == stooping).all()
    rows = load_result(folder).task.of_kind("dismiss", "override")
    assert [(row.kind, row.value, row.reason, row.assessor) for row in rows] == [
        ("dismiss", "", "a colleague", "Kim"),
        ("override", 35, "a colleague", "Kim"),
    ]


def test_a_click_selects_an_action_and_the_assessor_edits_it(reviewing, lift_between_rests, tmp_path):
    result = lift_between_rests
    unseen = replace(result, motion=replace(result.motion, load_m=None), task=Task((TaskRow(load_kg=15.0),)))
    with reviewing(save_result(unseen, tmp_path / "unseen", report=False).folder, "actions") as user:
        playhead, element = user.page.playhead, user.settle().findings.deciding
        lift = element.typical
        user.click(user.on_timeline((lift.start_s + 0.3) / playhead.whole.end_s, ACTION_ROW))
        assert (playhead.frame, *playhead.selected_frames()) == (
            lift.key_frame,
            lift.frames.start,
            lift.frames.stop - 1,
        )
        assert f"{action_score(lift)} · proposed" in user.texts
        user.press("a", "Escape")
        assert playhead.frame >= lift.frames.stop
        user.click("element")
        assert playhead.frame == lift.key_frame
        user.click("Confirm")
        assert not user.settle().findings.deciding.proposed

        user.click("tab This action")
        user.click("Decided by")
        user.click("rula")
        assert user.settle().findings.strictest == "rula"
        user.enter("Ends at", "1:00")
        assert user.window.ui.notice.message.startswith("Give a time from 0 to")
        user.enter("Ends at", f"0:{lift.end_s - 0.5:04.1f}")
        assert user.settle().findings.deciding.typical.end_s == pytest.approx(lift.end_s - 0.5, abs=0.12)
        user.click("Split it here")
        assert [row.method for row in user.settle().task.of_kind("action")] == ["rula", "rula"]
        user.click("With the previous")
        assert [row.action for row in read_task(user.settle().folder / "task.csv").of_kind("action")] == ["lift"]
        user.click("This action")
        assert user.settle().task == unseen.task


def test_views_repair_and_what_if_change_the_picture(reviewing, folder):
    with reviewing(folder) as user:
        review = user.page
        user.press("n", "s")
        assert review.playhead.frame == review.result.assessment.lifts[0].origin.frame
        side = coloured(view3d_of(user))
        user.click("Front")
        front = coloured(view3d_of(user))
        assert side.any(0).sum() > 1.2 * front.any(0).sum() > 40  # Someone who stoops is longer than they are wide.
        user.point(800, 300)
        user.do("click", "--repeat", 3, "--delay", 1, 4)
        assert coloured(view3d_of(user)).sum() > 1.5 * front.sum()
        yaw = review.view3d.eye.viewpoint.yaw
        user.drag((800, 300), (700, 300))
        assert review.view3d.eye.view == "free" and review.view3d.eye.viewpoint.yaw == pytest.approx(
            yaw + 0.8, abs=0.02
        )

        user.press("0", "s", "b")
        before, after = np.array_split(coloured(view3d_of(user)), 2, axis=1)
        assert not before.any() and after.sum() > 1000

        user.press("b", "c")
        user.click("step redesign")
        user.click("Try a change of your own")
        user.enter("Raise by, cm", "60")
        user.click("Try it")
        user.rest()
        user.press("p", "n")
        recorded, tried = np.array_split(view3d_of(user).max(2) < 170, 2, axis=1)
        assert tried.any(1).argmax() < recorded.any(1).argmax() - 40  # The head is that many pixels higher.


def test_the_window_takes_a_results_language_until_the_user_chooses_one(reviewing, folder):
    save_result(load_result(folder), folder, report=False, lang="ko")
    with reviewing(folder, lang="en") as user:
        assert user.window.ui.lang == "en"
    with reviewing(folder) as user:
        assert user.window.ui.lang == "ko"
        user.press("ctrl+l")
        user.drop(folder)
        assert user.window.ui.lang == "en"


def test_report_export_and_training(reviewing, folder, monkeypatch):
    opened = []
    monkeypatch.setattr(webbrowser, "open", opened.append)
    with reviewing(folder, "labels", lang="ko") as user:
        user.press("ctrl+r")
        user.until(lambda: opened)
        assert opened == [(folder / "report.html").as_uri()]
        assert 'lang="ko"' in (folder / "report.html").read_text(encoding="utf-8")
        for _ in range(2):
            user.click("Export")
            user.click("골격 (.bvh)")
            user.rest()
        assert {path.name for path in folder.glob("exports/*.bvh")} == {"lift.bvh", "lift-2.bvh"}

        user.drag(user.on_timeline(0.7, LABEL_ROW), user.on_timeline(1.02, LABEL_ROW))
        user.enter("Own posture", "Stacking")
        user.click("Train")
        user.rest()
        assert "stacking" in load_model(folder / "posture-model.npz").classes
        user.click("Analyse again with it")
        user.rest()
        assert "stacking" in user.page.result.motion.posture
        assert len(user.page.editor.edits.labels) == 1


def test_a_dropped_recording_is_analysed_once_and_a_bad_one_changes_nothing(reviewing, stored_once, tmp_path):
    recording = shutil.copy(stored_once / "lift.npz", tmp_path)
    (tmp_path / "empty.npz").touch()
    with reviewing(recording) as user:
        stamp = (tmp_path / "results/lift/frames.csv").stat().st_mtime_ns
        for name in ("lift.npz", "empty.npz"):
            user.drop(tmp_path / name)
        assert "empty.npz is empty" in user.window.ui.notice[0]
        assert user.page.result.folder == tmp_path / "results/lift"
    assert (tmp_path / "results/lift/frames.csv").stat().st_mtime_ns == stamp


@pytest.mark.parametrize(("scale", "size"), [(2, None), (1, (1100, 640))])
def test_picture_and_clicks_line_up_at_any_scale_and_size(reviewing, folder, scale, size):
    with reviewing(folder, "actions", scale) as user:
        if size:
            user.display.window.set_size(*size)
            user.display.window.flip()
        user.click(user.on_timeline(0.5))
        user.click(user.on_timeline(0.3))
        review, picture = user.page, user.picture()
        assert picture.shape[1::-1] == (size or (2560, 1440))
        assert review.playhead.frame == pytest.approx(0.3 * len(review.result.motion.time_s), abs=1)
        x, y = user.place_of("verdict")
        risk = review.result.assessment.risk[review.playhead.frame]
        assert picture[round(scale * y), round(scale * (x - 110))] / 255 == pytest.approx(RISK[risk], abs=0.01)
        view3d = user.window.ui.layout.box("view3d")
        columns = np.flatnonzero(
            coloured(picture[scale * 120 : scale * 400, : round(scale * (view3d.left + view3d.width))].astype(int)).any(
                0
            )
        )
        assert columns[columns > scale * view3d.left].mean() / scale == pytest.approx(
            view3d.left + view3d.width / 2, abs=70
        )


def test_a_scene_is_put_together_by_number_and_by_mouse_and_kept(reviewing, folder):
    with reviewing(folder) as user:
        user.click("Scene")
        user.click("Box")
        for side in ("Width, cm", "Height, cm", "Depth, cm"):
            user.enter(side, "160")
        (before,) = load_result(folder).scene
        assert before.sides_m == (1.6, 1.6, 1.6) and any(text.startswith("Box: collides") for text in user.texts)
        user.drag((950, 330), (1010, 330))
        (after,) = load_result(folder).scene
        assert 0.1 < np.linalg.norm(np.subtract(after.place_m, before.place_m)) < 1
        user.click("Undo the last change")
        assert load_result(folder).scene == (before,)
        for _ in range(2):
            user.click("Pallet")
    box, *pallets = load_result(folder).scene
    aside_m = sorted(np.subtract(each.place_m, box.place_m) @ box.rotmat[:, 0] for each in pallets)
    assert aside_m == pytest.approx([-1.35, 1.35], abs=0.02)


def test_a_remark_on_the_depth_stands_under_the_verdict_and_is_named_before_signing(reviewing, folder):
    remark = DepthQuality(step_per_m=0.03).remarks["coarse"]
    save_result(replace(load_result(folder), notes=(remark,)), folder, report=False)
    with reviewing(folder, "sign") as user:
        assert remark not in user.texts
        user.click("remarks")
        assert remark in user.texts
