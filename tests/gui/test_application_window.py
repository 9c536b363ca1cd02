"""The application round the job: what it remembers, what it asks, and what a cancelled or broken-off job leaves."""

import cv2

from ergodepth import open_recording
from ergodepth.analysis.recording import folder_beside
from ergodepth.capture.cameras import realsense
from ergodepth.core.errors import UnavailableError
from ergodepth.ergonomics.task.files import read_task
from ergodepth.gui.app.preferences import Preferences
from ergodepth.simulate.shot import SMALL


def test_frames_that_do_not_describe_their_camera_are_asked_about(working, short_cycle, tmp_path):
    (frames := tmp_path / "frames").mkdir()
    for index in range(20):
        cv2.imwrite(str(frames / f"{index}.png"), short_cycle.recording.frame(index).depth)
    with working() as user:
        user.drop(frames)
        user.enter("Intrinsics: fx fy cx cy", f"{SMALL.fx}, {SMALL.fy}, {SMALL.cx}, {SMALL.cy}")
        user.enter("Depth unit, m", "0,001")
        user.click("Analyse it")
        user.rest()
        assert any("does not state its frame times" in text for text in user.texts)
        user.enter("Frames a second", "15")
        user.click("Analyse it")
        user.rest()
        assert user.page.result.assessment.scored.mean() > 0.8
        user.press("ctrl+l")
        user.click("Home")
        user.rest()
        user.click("recent 0")
        user.rest()
        assert user.page.path == tmp_path / "results/frames"
    assert (Preferences().lang, Preferences().recent) == ("ko", [tmp_path / "results/frames"])


def test_with_no_camera_a_recording_is_played_and_closing_keeps_what_was_recorded_and_typed(
    working, stored_once, monkeypatch
):
    def absent():
        raise UnavailableError("Plug one in.")

    monkeypatch.setattr(realsense, "RealSenseCamera", absent)
    with working() as user:
        user.click("card Record")
        user.rest()
        assert "Plug one in." in user.texts
        user.click("Practise with a recording as the camera")
        monkeypatch.setattr("ergodepth.capture.source.Playback.__init__.__defaults__", (0.2,))
        user.choose(stored_once / "lift.npz")
        user.rest()
        user.press("r")
        user.until(lambda: user.page._session.recorders[0].written > 1)
        user.click("Load, kg")
        user.do("type", "7")
    (path,) = Preferences().recent
    with open_recording(path) as recording:
        assert len(recording) > 1
    assert [row.load_kg for row in read_task(folder_beside(path) / "task.csv").of_kind("task")] == [7]


def test_a_cancelled_export_leaves_no_file_and_the_result_stays(reviewing, folder):
    with reviewing(folder) as user:
        user.click("Export")
        user.click("Video (.mp4)")
        user.click("Cancel")
        user.rest()
        assert user.window.ui.notice is None and user.page.path == folder
    assert not any(folder.glob("exports/*"))
