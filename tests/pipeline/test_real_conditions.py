"""The tracker where workplaces put it: noisy sensors, no floor in view, and cameras mounted or described wrongly."""

import json
from dataclasses import replace

import numpy as np
import pytest

from ergodepth.analysis.recording import analyze
from ergodepth.body.files.models import default_body
from ergodepth.body.stance import Arm, Stance
from ergodepth.capture.arrays import ArrayRecording
from ergodepth.capture.files.convert import write_recording
from ergodepth.capture.files.open import open_recording
from ergodepth.capture.hints import CameraHints
from ergodepth.cli.main import main
from ergodepth.core.joints import Joint as J
from ergodepth.core.joints import Source
from ergodepth.pipeline.offline.recording import track
from ergodepth.pipeline.offline.room_preview import preview_of
from ergodepth.pipeline.online.tracker import Tracker
from ergodepth.pipeline.settings import TrackSettings
from ergodepth.results.store.files import load_result
from ergodepth.simulate import furniture
from ergodepth.simulate.cameras import FILTERED_REALSENSE, SENSORS
from ergodepth.simulate.clothing import dress
from ergodepth.simulate.filming import Performance, film
from ergodepth.simulate.poses import FEET, settled
from ergodepth.simulate.props import placed
from ergodepth.simulate.script import Actor, on_floor
from ergodepth.simulate.shot import SMALL, Shot, realsense_lens

SHOT = Shot(SMALL, fps=10, distance_m=3.2)
BOTH = pytest.mark.parametrize("settings", [TrackSettings(), TrackSettings(causal=True)], ids=["offline", "causal"])
WORKER = dress(default_body("male").shaped(), np.random.default_rng(4))


def standing(shot, solids=None, seconds=1.5):
    actor = Actor.standing(WORKER.body, on_floor(0, 0), 10)
    actor.hold(seconds)
    return film(Performance(WORKER, actor.movement(), solids), shot)


def walking(shot):
    actor = Actor.standing(WORKER.body, on_floor(-0.9, -0.3), 70)
    actor.walk([on_floor(0.2, 0.2)], 0)
    actor.hold(1)
    return film(Performance(WORKER, actor.movement()), replace(shot, empty_s=0.8))


def described(filmed, unit=1.0, focal=1.0, gravity=None):
    lens, depth = filmed.recording.intrinsics, np.array([frame.depth for frame in filmed.recording.frames()])
    recording = ArrayRecording(
        depth, 0.001 * unit, replace(lens, fx=lens.fx * focal, fy=lens.fy * focal), filmed.truth.time_s
    )
    recording.gravity = gravity
    return recording


@pytest.fixture(scope="module")
def walk():
    return walking(SHOT)


@BOTH
@pytest.mark.parametrize("name", SENSORS)
def test_through_each_sensor_the_room_is_empty_until_a_man_stands_in_it_at_low_risk(name, settings):
    filmed = standing(Shot(realsense_lens(424, 240), 10, SENSORS[name], distance_m=2.7, empty_s=1.5))
    result, there = analyze(filmed.recording, None, settings), filmed.truth.posture != "none"
    assert set(result.motion.posture[~there]) == {"none"}
    assert (result.motion.posture[there] == "stand").mean() > 0.9
    assert np.nanmean(np.abs(result.motion.joints_m - filmed.truth.joints_m)[there, :, 1]) < 0.06
    assert result.findings.verdict in ("negligible", "low")


@pytest.mark.parametrize(("columns", "rows", "fps"), [(848, 480, 6), (1280, 720, 6), (424, 240, 30)])
def test_a_realsense_is_tracked_in_any_mode(columns, rows, fps):
    filmed = standing(Shot(realsense_lens(columns, rows), fps, FILTERED_REALSENSE, distance_m=2.4), seconds=0.7)
    assert (track(filmed.recording).posture == "stand").mean() > 0.75


def test_dark_clothes_that_lose_most_readings_are_tracked():
    filmed = standing(replace(SHOT, dark_clothes=0.7, empty_s=0.5))
    assert (filmed.recording.frame(-1).depth[filmed.mask(len(filmed.recording) - 1)] == 0).mean() == pytest.approx(
        0.7, abs=0.1
    )
    motion = track(filmed.recording)
    assert (motion.posture[5:] == "stand").all()
    assert np.abs(motion.joints_m - filmed.truth.joints_m)[5:, :, 1].mean() < 0.05


@BOTH
@pytest.mark.parametrize("top_m", [0.8, 0.95])
def test_a_bench_top_is_not_the_floor(settings, top_m):
    bench = placed(furniture.block(9, top_m, 1.6), np.eye(3), (0, 0, 1.05))
    filmed = standing(replace(SHOT, height_m=1.6, distance_m=2.0, aim_m=(0, 1.1, 0)), bench, seconds=2.5)
    motion = track(filmed.recording, settings)
    settled_from = 4 if settings.causal else 0
    assert not motion.placements[0].floor_seen
    assert (motion.posture[settled_from:] == "stand").all()
    assert np.abs(motion.joints_m - filmed.truth.joints_m)[settled_from:, J.HEAD, 1].max() < 0.15
    assert (motion.sources[:, [J.LEFT_ANKLE, J.RIGHT_KNEE]] != Source.MEASURED).all()


@pytest.mark.parametrize("gloss", [0.5, 0.9])
def test_a_glossy_floor_is_where_the_feet_are(gloss):
    filmed = walking(replace(SHOT, gloss=gloss))
    assert np.nanmean(np.abs(track(filmed.recording).joints_m - filmed.truth.joints_m)[..., 1]) < 0.05


@BOTH
@pytest.mark.parametrize("moves", [walking, standing])
def test_upside_down_works_unasked(settings, moves):
    filmed = moves(replace(SHOT, roll_deg=180))
    motion = track(filmed.recording, settings)
    frames = np.s_[-5:] if settings.causal else filmed.truth.posture != "none"
    assert (motion.posture[frames] == "stand").all()
    assert np.abs(motion.joints_m - filmed.truth.joints_m)[frames, :, 1].mean() < 0.04
    assert not motion.faults


@BOTH
@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"unit": 1.5}, "unit"),
        ({"unit": 0.25}, "unit"),
        ({"unit": 10}, "unit"),
        ({"unit": 0.1}, "unit"),
        ({"focal": 0.6}, "focal"),
        ({"focal": 2.0}, "focal"),
    ],
)
def test_a_wrong_unit_or_focal_length_is_named_and_gets_no_verdict(walk, settings, wrong, cause):
    result = analyze(described(walk, **wrong), None, settings)
    (fault,) = result.motion.faults
    assert fault.cause == cause
    assert fault.stature_m == pytest.approx(
        WORKER.body.stature_m * wrong.get("unit", 1) / wrong.get("focal", 1), rel=0.12
    )
    assert result.findings.verdict == "undetermined"


def test_gravity_is_a_fault_only_when_the_person_stands_against_it(walk):
    down = -SHOT.world_from_camera[1, :3]
    assert analyze(described(walk, gravity=down)).findings.verdict in ("negligible", "low")
    result = analyze(described(walk, gravity=-down))
    assert [fault.cause for fault in result.motion.faults] == ["gravity"]
    assert result.findings.verdict == "undetermined"


def test_the_command_names_the_fault_stores_it_and_takes_the_flag_that_mends_it(walk, tmp_path, capsys):
    write_recording(described(walk, gravity=SHOT.world_from_camera[1, :3]), tmp_path / "a.npz")
    command = ["analyze", str(tmp_path / "a.npz"), "--out", str(tmp_path)]
    assert main(command) == 0
    assert "--ignore-gravity" in capsys.readouterr().err
    assert json.loads((tmp_path / "a/summary.json").read_text())["verdict"] == "undetermined"
    assert "Undetermined" in (tmp_path / "a/report.html").read_text()
    assert load_result(tmp_path / "a").findings.verdict == "undetermined"
    assert main([*command, "--ignore-gravity", "--no-report"]) == 0
    assert load_result(tmp_path / "a").findings.verdict in ("negligible", "low")


def test_mirror_gives_the_left_arm_back_to_the_left(tmp_path):
    pose = settled(Stance(arms=(Arm(100, 60), Arm())).rotvecs(), FEET, WORKER.body.joints_m)
    actor = Actor(WORKER.body, pose, "stand")
    actor.hold(0.5)
    true = described(film(Performance(WORKER, actor.movement()), replace(SHOT, intrinsics=replace(SMALL, cx=150.0))))
    flipped = np.array([frame.depth[:, ::-1] for frame in true.frames()])
    write_recording(ArrayRecording(flipped, 0.001, replace(SMALL, cx=169.0), true.time_s), tmp_path / "a.npz")
    for hints, raised in ((CameraHints(), 1), (CameraHints(mirror=True), 0), (CameraHints("kinect-v2"), 0)):
        assert analyze(tmp_path / "a.npz", hints=hints).assessment.angles.upper_arm_deg.mean(1).argmax() == raised
    with open_recording(tmp_path / "a.npz", CameraHints(mirror=True)) as mended:
        assert mended.intrinsics == true.intrinsics
        assert np.array_equal(mended.frame(0).depth, true.frame(0).depth)


def test_a_camera_stays_upside_down_when_its_background_is_learned_again():
    tracker, frames = Tracker(SMALL), list(standing(replace(SHOT, roll_deg=180)).recording.frames())
    for frame in frames[:-2]:
        tracker.step(frame)
    tracker.relearn_background()
    assert [tracker.step(frame).posture for frame in frames[-2:]] == ["stand", "stand"]
    assert len(tracker.motion().placements) == 1


def test_a_camera_that_is_bumped_all_the_time_is_not_previewed_at_every_bump(walk, monkeypatch):
    recording, read = described(walk), []
    preview, first, frame = preview_of(recording, 0.0), recording.frame(0), recording.frame
    monkeypatch.setattr(recording, "frame", lambda index: read.append(index) or frame(index))
    preview(first)
    assert len(read) > 20
    read.clear()
    preview(replace(first, time_s=0.4))
    assert len(read) <= 3
