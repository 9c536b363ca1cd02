import csv
import json
import threading
import time

import numpy as np
import pytest

from ergodepth.capture.arrays import ArrayRecording
from ergodepth.capture.files.convert import write_recording
from ergodepth.capture.files.open import open_recording
from ergodepth.capture.source import Playback
from ergodepth.cli import live
from ergodepth.cli.main import main
from ergodepth.core.camera import Intrinsics
from ergodepth.core.errors import UnavailableError
from ergodepth.core.joints import Source
from ergodepth.pipeline.online.session import LiveSession
from ergodepth.pipeline.online.warm_up import warm_up
from ergodepth.pipeline.settings import TrackSettings
from ergodepth.results.store.files import load_result

FRAMES = 40


def counting_camera(speed=100):
    depth = np.broadcast_to(np.arange(1, FRAMES + 1, dtype=np.uint16)[:, None, None], (FRAMES, 8, 8))
    return Playback(ArrayRecording(depth, 0.001, Intrinsics(8, 8, 4, 4, 8, 8), np.arange(FRAMES) / 30), speed)


def recorded(path):
    with open_recording(path) as recording:
        return [int(frame.depth[0, 0]) for frame in recording.frames()]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


class HeldTracker:
    """Finishes no frame until it is let go."""

    def __init__(self, error=None):
        self.calls, self.let_go, self.error = [], threading.Event(), error

    def step(self, frame):
        self.let_go.wait()
        if self.error:
            raise self.error
        self.calls.append(("step", frame.time_s))

    def skip(self, time_s):
        self.calls.append(("skip", time_s))


def test_slow_analysis_skips_to_the_newest_frame_counts_the_rest_and_all_are_recorded(tmp_path):
    session = LiveSession(counting_camera(), tracker := HeldTracker())
    path = session.start_recording(tmp_path / "a.mcap")
    with session:
        wait_until(lambda: session.captured == FRAMES)
        tracker.let_go.set()
        assert session.wait(60)
    kinds, times_s = zip(*tracker.calls, strict=True)
    assert times_s == tuple(np.arange(FRAMES) / 30) and kinds[-1] == "step"
    assert session.skipped == kinds.count("skip") >= FRAMES - 2 and session.latest().index == FRAMES - 1
    assert session.notes == (f"Live analysis skipped {session.skipped} of {FRAMES} frames.",)
    assert recorded(path) == list(range(1, FRAMES + 1)) and session.whole_recording == path


def test_frames_that_arrive_during_the_slow_first_one_are_caught_up():
    with (session := LiveSession(counting_camera(), tracker := HeldTracker(), seconds=0.5)):
        wait_until(lambda: session.captured == 15)
        tracker.let_go.set()
        assert session.wait(60)
    assert tracker.calls == [("step", index / 30) for index in range(15)] and session.notes == ()


def test_recording_goes_on_when_analysis_fails(tmp_path):
    session = LiveSession(counting_camera(speed=4), tracker := HeldTracker(ZeroDivisionError("ours")))
    tracker.let_go.set()
    path = session.start_recording(tmp_path / "a.mcap")
    with session:
        assert session.wait(60)
    assert session.status == "Stopped: ours" and recorded(path) == list(range(1, FRAMES + 1))


def test_a_recording_begun_in_mid_session_counts_from_its_own_start(tmp_path, monkeypatch):
    camera, begun = counting_camera(), threading.Event()
    read = camera.read
    monkeypatch.setattr(camera, "read", lambda wait_s: (session.captured != 5 or begun.wait()) and read(wait_s))
    with (session := LiveSession(camera, None)):
        wait_until(lambda: session.captured == 5)
        path = session.start_recording(tmp_path / "a.mcap")
        begun.set()
        assert session.wait(60)
    with open_recording(path) as recording:
        assert recording.time_s == pytest.approx(np.arange(FRAMES - 5) / 30)
    assert recorded(path)[0] == 6 and session.whole_recording is None


def test_the_warm_up_gets_as_far_as_tracking_someone():
    assert (warm_up(TrackSettings(causal=True)).sources == Source.MEASURED).any()


@pytest.fixture(scope="module")
def clip(short_cycle, tmp_path_factory):
    film = short_cycle.recording
    depth = np.stack([film.frame(index).depth for index in range(40)])
    depth[25:28] = 0
    path = tmp_path_factory.mktemp("live") / "clip.npz"
    write_recording(ArrayRecording(depth, film.depth_unit_m, film.intrinsics, film.time_s[:40]), path)
    return path


@pytest.fixture
def in_step(monkeypatch):
    """Hold each frame back until the one before is analysed, as on a machine that is fast enough."""
    hand_over = LiveSession._hand_over

    def patiently(session, frame):
        wait_until(lambda: session.analysed == session.captured or session.error)
        hand_over(session, frame)

    monkeypatch.setattr(LiveSession, "_hand_over", patiently)


def run_live(clip, out, *flags, speed="50"):
    return main(["live", "--source", str(clip), "--speed", speed, "--out", str(out), "--no-report", *map(str, flags)])


def test_with_no_frame_skipped_live_leaves_what_analyze_causal_does(clip, tmp_path, in_step, capsys):
    assert run_live(clip, tmp_path / "live", "--headless", "--record", tmp_path / "take.mcap") == 0
    assert "fps  0 skipped" in capsys.readouterr().out
    assert main(["analyze", str(clip), "--causal", "--no-report", "--out", str(tmp_path)]) == 0
    folders = tmp_path / "live/take", tmp_path / "clip"
    tables = [(folder / "frames.csv").read_text("utf-8") for folder in folders]
    assert tables[0] == tables[1] and "measured" in tables[0]
    summaries = [json.loads((folder / "summary.json").read_bytes()) for folder in folders]
    assert {key for key, value in summaries[1].items() if summaries[0][key] != value} == {
        "recording",
        "recording_from_here",
    }
    assert load_result(folders[0]).recording == tmp_path / "take.mcap"


def test_skipped_frames_keep_their_rows(clip, tmp_path):
    assert run_live(clip, tmp_path, "--headless", speed="1000") == 0
    with (tmp_path / "clip/frames.csv").open(encoding="utf-8-sig") as file:
        assert len(list(csv.DictReader(file))) == 40
    result = load_result(tmp_path / "clip")
    assert result.motion.lost.sum() > 3 and "Live analysis skipped" in result.notes[-1]


def test_with_no_display_live_prints(clip, tmp_path, monkeypatch, capsys):
    def refuse():
        raise UnavailableError("There is no display.")

    monkeypatch.setattr(live, "require_display", refuse)
    assert run_live(clip, tmp_path, "--seconds", "0.2") == 0
    printed = capsys.readouterr()
    assert "no display" in printed.err and "fps" in printed.out and len(load_result(tmp_path / "clip").motion.lost) == 3


def test_a_window_that_fails_does_not_cost_the_session(clip, tmp_path, monkeypatch):
    def fail(session, *_):
        wait_until(session.latest)
        raise UnavailableError("The screen went away.")

    monkeypatch.setattr(live, "require_display", lambda: None)
    monkeypatch.setattr(live, "watch_live", fail)
    assert run_live(clip, tmp_path, "--record", tmp_path / "a.mcap", speed="1") == 1
    assert len(load_result(tmp_path / "a").motion.lost) == len(recorded(tmp_path / "a.mcap")) > 0


@pytest.mark.parametrize(
    "flags", [("--record", "a.avi"), ("--serial", "1"), ("--task", "absent.csv"), ("--model", "absent.npz")]
)
def test_a_bad_flag_is_refused_before_anything_is_written(clip, tmp_path, monkeypatch, capsys, flags):
    monkeypatch.chdir(tmp_path)
    assert run_live(clip, "out", "--headless", "--record", "a.mcap", *flags) == 1
    assert len(capsys.readouterr().err.splitlines()) == 1 and not list(tmp_path.iterdir())
