"""Workplaces that are not a flat floor before a tripod: platforms, ramps, stools, held cameras and poor depth."""

from dataclasses import replace

import numpy as np
import pytest

from ergodepth.analysis.recording import analyze
from ergodepth.body.files.models import default_body
from ergodepth.body.stance import Leg, Stance, X, Z, turn
from ergodepth.capture.arrays import ArrayRecording
from ergodepth.capture.recording import SIMULATED
from ergodepth.core.joints import Joint as J
from ergodepth.core.joints import Source
from ergodepth.pipeline.online.camera_advice import check_placement
from ergodepth.pipeline.online.tracker import Tracker
from ergodepth.pipeline.settings import TrackSettings
from ergodepth.results.store.files import load_result
from ergodepth.simulate import furniture
from ergodepth.simulate.cameras import COARSE_STEREO, FILTERED_REALSENSE, OTHER_SENSORS, SENSORS
from ergodepth.simulate.clothing import dress
from ergodepth.simulate.cycle import work_cycle
from ergodepth.simulate.filming import Film, Performance, film
from ergodepth.simulate.movement import joints_of
from ergodepth.simulate.poses import FEET, settled
from ergodepth.simulate.props import box
from ergodepth.simulate.script import Actor, facing, on_floor
from ergodepth.simulate.shot import SMALL, Shot, realsense_lens
from ergodepth.tracking.scene.quality import QualityMeter

SHOT = Shot(SMALL, fps=10, distance_m=3.3, height_m=1.7, aim_m=(0, 0.95, 0))
BOTH = pytest.mark.parametrize("settings", [TrackSettings(), TrackSettings(causal=True)], ids=["offline", "causal"])
WORKER = dress(default_body("male").shaped(), np.random.default_rng(4))


def standing(solids=None, on_m=0.0, seconds=2.5):
    actor = Actor.standing(WORKER.body, on_floor(0, 0), 25)
    actor.hold(seconds)
    movement = actor.movement()
    return Performance(WORKER, replace(movement, pelvis_m=movement.pelvis_m + np.array([0, on_m, 0])), solids)


def late(values):
    return float(np.nanmedian(np.asarray(values)[-8:]))


def tilt_deg(result, shot):
    return np.degrees(np.arccos(result.motion.placements[-1].world_from_camera[1, :3] @ shot.world_from_camera[1, :3]))


@BOTH
def test_on_a_platform_the_hands_are_as_high_as_on_the_floor(settings, tmp_path):
    filmed = film(standing(furniture.block(1.3, 0.3, 1.1), 0.3), replace(SHOT, empty_s=0.8))
    result = analyze(filmed.recording, tmp_path / "result", settings, report=False)
    true_m = late(filmed.truth.joints_m[:, J.LEFT_HAND, 1]) - 0.3
    for each in (result, load_result(next((tmp_path / "result").iterdir()))):
        assert late(each.assessment.angles.hand_height_m[0]) == pytest.approx(true_m, abs=0.06)


@BOTH
@pytest.mark.parametrize("has_gravity", [True, False], ids=["by the accelerometer", "by the walls"])
def test_a_ramp_is_not_taken_for_level(has_gravity, settings):
    ramp = box((0, 0.3, 0), (12, 0.02, 7), turn(X, 7))
    shot = replace(SHOT, height_m=2.0, aim_m=(0, 1.2, 0), empty_s=0.8)
    filmed = film(standing(ramp, 0.31, 3), shot)
    filmed.recording.gravity = -shot.world_from_camera[1, :3] if has_gravity else None
    result = analyze(filmed.recording, None, settings)
    assert tilt_deg(result, shot) < 1.5
    true_m = late(filmed.truth.joints_m[:, J.LEFT_HAND, 1]) - 0.31
    assert late(result.assessment.angles.hand_height_m[0]) == pytest.approx(true_m, abs=0.06)


def test_a_board_that_leans_against_the_wall_does_not_tilt_a_level_floor():
    board = box((0, 1.3, -1.5), (7, 2.8, 0.02), turn(X, -8))
    assert tilt_deg(analyze(film(standing(board), replace(SHOT, empty_s=0.8)).recording, None), SHOT) < 1.5


@BOTH
def test_someone_who_perches_on_a_high_stool_is_seated(settings):
    leg = Leg(42, 40, 8)
    pose = facing(settled(Stance(5, legs=(leg, leg)).rotvecs(), FEET, WORKER.body.joints_m), 60, on_floor(0, 0))
    actor, (x_m, hips_m, z_m) = Actor(WORKER.body, pose, "sit"), joints_of(pose, WORKER.body.joints_m)[J.PELVIS]
    actor.keep(2.5)
    stool = box((x_m - 0.05, (hips_m - 0.16) / 2, z_m - 0.03), (0.36, hips_m - 0.16, 0.36))
    filmed = film(Performance(WORKER, actor.movement(), stool), replace(SHOT, empty_s=3, with_background=True))
    result = analyze(filmed.recording, None, settings)
    assert set(result.motion.posture[-15:]) == {"sit"}
    assert result.assessment.observation.support.seated[-15:].all()


def test_someone_who_stands_against_a_table_is_not_seated():
    table = box((0, 0.37, -0.55), (1.6, 0.74, 0.8))
    result = analyze(film(standing(table), replace(SHOT, empty_s=3, with_background=True)).recording, None)
    assert set(result.motion.posture[-20:]) == {"stand"}
    assert not result.assessment.observation.support.seated.any()


def held(aims_m, *, with_poses, performance=None, fps=10):
    """Someone who stands, or a performance, from a camera that has another aim in each frame."""
    performance, shot = performance or standing(seconds=3), replace(SHOT, empty_s=0.5, fps=fps)
    truth = film(performance, shot).truth
    shots = [replace(shot, aim_m=aim_m) for aim_m in aims_m(truth.time_s)]
    depth = np.array([Film(performance, each, truth, 0).frame(index).depth for index, each in enumerate(shots)])
    recording = ArrayRecording(depth, 0.001, SMALL, truth.time_s)
    if with_poses:
        recording.poses = np.array([each.world_from_camera for each in shots])
    return recording, truth


def trunk_lean_deg(motion):
    trunk_m = motion.joints_m[:, J.NECK] - motion.joints_m[:, J.PELVIS]
    return np.degrees(np.arccos(trunk_m[:, 1] / np.linalg.norm(trunk_m, axis=1)))


@pytest.fixture(scope="module", params=[False, True], ids=["followed", "recorded"])
def swaying(request):
    return held(
        lambda time_s: np.c_[0.17 * np.sin(4 * time_s), 0.95 + 0.17 * np.sin(6 * time_s), 0 * time_s],
        with_poses=request.param,
    )


@BOTH
def test_a_camera_that_sways_by_three_degrees_does_not_move_the_worker(swaying, settings):
    recording, truth = swaying
    motion = analyze(recording, None, settings).motion
    assert not motion.faults and len(motion.placements) == 1
    assert np.ptp(motion.joints_m[10:, J.PELVIS], axis=0).max() < 0.05
    assert np.abs(trunk_lean_deg(motion) - trunk_lean_deg(truth))[10:].max() < 3.5


@pytest.mark.parametrize("with_poses", [False, True], ids=["followed", "recorded"])
def test_a_camera_that_pans_far_gets_a_new_place_and_keeps_the_worker_upright(with_poses):
    recording, truth = held(lambda time_s: [(0.4 * at - 0.6, 0.95, 0) for at in time_s], with_poses=with_poses)
    motion = analyze(recording, None).motion
    assert len(motion.placements) > 1 and np.isfinite(motion.joints_m[10:, 0, 0]).mean() > 0.85
    assert np.nanmax(np.abs(trunk_lean_deg(motion) - trunk_lean_deg(truth))[10:]) < 4


def test_a_camera_that_is_swung_about_keeps_one_worker_and_their_whole_stoop():
    actor = Actor.standing(WORKER.body, on_floor(0, 0), 60)
    actor.take(Stance(65), "bend", 1)
    actor.hold(2)
    recording, _truth = held(
        lambda time_s: np.c_[0.6 * np.cos(4 * time_s), 0.95 + 0.3 * np.sin(5 * time_s), 0 * time_s],
        fps=30,
        with_poses=False,
        performance=Performance(WORKER, actor.movement(), None),
    )
    result = analyze(recording, None)
    assert len(result.motion.placements) > 2 and not result.others
    assert (result.motion.sources[20:, J.PELVIS] == Source.MEASURED).all()
    assert np.ptp(result.motion.joints_m[50:, J.PELVIS], axis=0).max() < 0.06
    assert any("use a tripod" in note for note in result.notes)


@pytest.mark.parametrize(
    ("shot", "key"),
    [(replace(SHOT, height_m=3.5, distance_m=1.6), "from_above"), (replace(SHOT, distance_m=4.9), "too_far")],
)
def test_a_poor_view_is_stated_once_live_and_in_the_result(shot, key):
    recording = film(standing(), replace(shot, empty_s=0.8)).recording
    tracker = Tracker(shot.intrinsics)
    checks = check_placement([*map(tracker.step, recording.frames())][-10:], shot.intrinsics)
    (finding,) = (check for check in checks if check.key == key)
    assert not finding.ok and [note.template for note in analyze(recording, None).notes] == [
        SIMULATED,
        finding.text.template,
    ]


def test_a_slope_that_no_wall_shows_is_stated():
    ramp = box((0, 0.3, 0), (3.5, 0.02, 7), turn(Z, 12))
    shot = replace(SHOT, height_m=2.0, aim_m=(0, 1.2, 0), empty_s=0.8)
    result = analyze(film(standing(ramp, 0.31, 5), shot).recording, None)
    assert any("from square to the floor" in note for note in result.notes)


@pytest.mark.parametrize("name", SENSORS | OTHER_SENSORS)
def test_only_smoothed_and_coarse_depth_are_called_so(name):
    recording = film(
        standing(), Shot(realsense_lens(424, 240), 10, (SENSORS | OTHER_SENSORS)[name], 1.5, 2.7)
    ).recording
    meter = QualityMeter(recording.intrinsics)
    for index in range(4):
        meter.working_m(recording.frame(index))
    remarks = {"filtered-realsense": ["smoothed"], "phone": ["smoothed"], "coarse-stereo": ["coarse"]}
    assert [*meter.quality.remarks] == remarks.get(name, [])


@pytest.mark.parametrize(("sensor", "key"), [(COARSE_STEREO, "coarse"), (FILTERED_REALSENSE, "smoothed")])
def test_poor_depth_is_stated_with_what_to_change_and_the_worker_stays_upright(sensor, key):
    shot = Shot(realsense_lens(424, 240), 10, sensor, 1.5, 2.8, empty_s=1.5)
    filmed = film(standing(), shot)
    tracker = Tracker(shot.intrinsics)
    checks = check_placement([*map(tracker.step, filmed.recording.frames())][-10:], shot.intrinsics)
    (finding,) = (check for check in checks if check.key == key)
    result = analyze(filmed.recording, None)
    assert not finding.ok and finding.text in result.notes
    assert late(result.assessment.angles.knee_flexion_deg.max(0)) < 25
    assert result.body.stature_m == pytest.approx(WORKER.body.stature_m, abs=0.08)


@BOTH
@pytest.mark.parametrize("has_gravity", [True, False])
def test_from_straight_above_there_is_no_verdict(has_gravity, settings):
    shot = replace(SHOT, height_m=3.7, distance_m=0.3, empty_s=0.8)
    recording = film(standing(), shot).recording
    recording.gravity = -shot.world_from_camera[1, :3] if has_gravity else None
    result = analyze(recording, None, settings)
    assert [fault.cause for fault in result.motion.faults] == ["steep"]
    assert result.findings.verdict == "undetermined"


@pytest.mark.parametrize("direction_deg", [0, 180])
def test_under_a_steep_camera_the_floor_is_found_and_the_legs_are_placed(direction_deg):
    shot = replace(SHOT, height_m=4.0, distance_m=1.1, direction_deg=direction_deg, empty_s=0.8)
    filmed = film(standing(seconds=4), shot)
    result = analyze(filmed.recording, None)
    assert result.motion.placements[-1].floor_seen and tilt_deg(result, shot) < 1
    assert late(result.assessment.angles.knee_flexion_deg.max(0)) < 25


def test_under_a_steep_camera_the_floor_is_found_though_the_worker_squats_at_once():
    shot = replace(SHOT, height_m=4.0, distance_m=1.1, direction_deg=-90)
    assert tilt_deg(analyze(work_cycle(0, ["squat"], shot).recording, None), shot) < 1
