import queue

import pytest

from ergodepth.benchmarks.design.mimed import as_tracked, mimed
from ergodepth.capture.files.open import open_recording
from ergodepth.capture.source import Playback
from ergodepth.core.language import languages, translated
from ergodepth.ergonomics.settings import DEFAULT_SETTINGS
from ergodepth.ergonomics.task.rows import NO_TASK
from ergodepth.gui.live.page import LivePage
from ergodepth.gui.live.scores import LiveScores
from ergodepth.pipeline.online.camera_advice import PlacementCheck
from ergodepth.pipeline.online.session import DISCONNECTED, LiveSession
from ergodepth.pipeline.online.tracker import Tracker
from ergodepth.pipeline.settings import TrackSettings
from ergodepth.render.colours import RISK
from ergodepth.results.readout import readout_at
from ergodepth.simulate.shot import SMALL, Shot


class HandFed(Playback):
    """A camera that gives a frame only when the test does."""

    def __init__(self, recording):
        super().__init__(recording)
        self.frames = queue.SimpleQueue()

    def read(self, timeout_s):
        try:
            return self.frames.get(timeout=timeout_s)
        except queue.Empty:
            return None


def live(session, scores):
    return lambda ui, options: LivePage(ui, session, scores, options)


def test_record_load_and_choice_of_person(working, short_cycle, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    recording, asked = short_cycle.recording, []
    source, tracker = HandFed(recording), Tracker(recording.intrinsics, TrackSettings())
    session = LiveSession(source, tracker)
    scores = LiveScores(session, NO_TASK, DEFAULT_SETTINGS)

    def feed(frames):
        for index in frames:
            source.frames.put(recording.frame(index))
        user.until(lambda: scores.latest and len(scores.latest.rows.motion.time_s) == frames[-1] + 1)

    with session, scores, working(live(session, scores), lang="ko") as user:
        feed(range(3))
        user.click("step record")
        user.click("Start recording")
        feed(range(3, 8))
        user.press("r")
        user.enter("Load, kg", "15")
        feed(range(8, 10))
        user.enter("Load, kg", "5")
        monkeypatch.setattr(tracker, "relearn_background", lambda: asked.append("relearn"))
        monkeypatch.setattr(tracker, "choose_person", lambda *pixel: asked.append(pixel))
        user.press("g")
        user.click("image")

    assert asked == ["relearn", pytest.approx((160, 120), abs=2)]
    spans = [(row.start_s, row.end_s, row.load_kg) for row in scores.task.rows]
    assert spans == [pytest.approx(row, abs=1e-3) for row in ((7 / 15, 9 / 15, 15), (9 / 15, float("inf"), 5))]
    (path,) = tmp_path.glob("recordings/*.mcap")
    with open_recording(path) as recorded:
        assert len(recorded) == 5


def test_a_click_is_not_lost_when_the_first_frame_brings_its_panels(working, short_cycle):
    source = HandFed(recording := short_cycle.recording)
    session = LiveSession(source, Tracker(recording.intrinsics, TrackSettings()))
    scores = LiveScores(session, NO_TASK, DEFAULT_SETTINGS)
    with session, scores, working(live(session, scores)) as user:
        user.point(*user.place_of("Next: Record the work"))
        user.do("mousedown", 1)
        source.frames.put(recording.frame(0))
        user.until(session.latest)
        user.do("mouseup", 1)
        assert "Start recording" in user.texts


@pytest.mark.parametrize("lang", languages())
def test_the_most_placement_advice_at_once_fits_its_panel(working, short_cycle, monkeypatch, lang):
    keys = ("no_floor", "head_cut", "feet_cut", "side_cut", "partly_hidden", "too_far")
    checks = tuple(PlacementCheck(key, 4.8) for key in keys)
    session = LiveSession(HandFed(short_cycle.recording), None)
    monkeypatch.setattr(session, "placement", lambda: checks)
    scores = LiveScores(session, NO_TASK, DEFAULT_SETTINGS)
    with working(live(session, scores), lang=lang) as user:
        assert {translated(check.text, lang) for check in checks} <= set(user.texts)
        assert "Relearn the background" not in user._scrolled


def test_other_bodies_and_the_workers_view(working, short_cycle):
    recording = short_cycle.recording
    source = HandFed(recording)
    session = LiveSession(source, Tracker(recording.intrinsics, TrackSettings()))
    scores = LiveScores(session, NO_TASK, DEFAULT_SETTINGS)

    def chip(attempt):
        return readout_at(attempt.scores, attempt.frame).line

    with session, scores, working(live(session, scores)) as user:
        user.click("Other bodies")
        for index in range(30):
            source.frames.put(recording.frame(index))
            user.until(source.frames.empty) if index % 10 == 9 else None
        user.until(lambda: sum(bool(each.latest) for each in scores.stand_ins) == 2)
        user.until(lambda: all(chip(each.latest) in user.texts for each in scores.stand_ins))
        user.until(lambda: scores.latest.advice and scores.latest.advice.part)
        user.press("u")
        user.until(lambda: user.display.window.fullscreen and scores.latest.advice.action in user.texts)
        assert user.picture()[5, -5] == pytest.approx(255 * RISK[scores.latest.advice.risk], abs=12)
        source.connected = False
        user.until(lambda: DISCONNECTED in user.texts and scores.latest.advice.action not in user.texts)


def test_a_rehearsed_lift_is_scored_for_three_bodies_as_it_ends(working):
    filmed, things, _move = mimed(1, Shot(SMALL, fps=15, direction_deg=40))
    source = HandFed(filmed.recording)
    session = LiveSession(source, Tracker(source.intrinsics))
    scores = LiveScores(session, NO_TASK, DEFAULT_SETTINGS)

    with session, scores, working(live(session, scores), scene=as_tracked(things, filmed.truth)) as user:
        for count, frame in enumerate(filmed.recording.frames(), 1):
            source.frames.put(frame)
            while session.analysed < count:
                assert not session.wait(0.002)
        user.until(lambda: any(text.startswith("Man, P95: ") for text in user.texts))
        assert "Last lift: Box, 10 kg" in user.texts and len(scores.rehearsal.lifts) == 1
