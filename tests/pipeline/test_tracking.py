"""The whole tracker on synthetic depth: a known body is filmed, and must be recovered."""

from dataclasses import fields, replace

import numpy as np
import pytest

from ergodepth.body.files.models import default_body
from ergodepth.body.kinematics import forward_kinematics
from ergodepth.body.limits import LOWER, UPPER
from ergodepth.body.stance import Y, turn
from ergodepth.capture.arrays import ArrayRecording
from ergodepth.core.camera import DepthFrame, Intrinsics
from ergodepth.core.errors import InputError
from ergodepth.core.joints import Joint as J
from ergodepth.core.joints import Source
from ergodepth.ergonomics.angles import ANKLES, ELBOWS, HIPS, KNEES, SHOULDERS, WRISTS, facing, measure
from ergodepth.pipeline.offline import smoother
from ergodepth.pipeline.offline.recording import observe, track
from ergodepth.pipeline.online.tracker import Tracker
from ergodepth.pipeline.settings import TrackSettings, tracked_body
from ergodepth.simulate import furniture
from ergodepth.simulate.clothing import dress
from ergodepth.simulate.cycle import work_cycle
from ergodepth.simulate.filming import Performance, film
from ergodepth.simulate.poses import Pose
from ergodepth.simulate.props import box, placed
from ergodepth.simulate.script import Actor, on_floor
from ergodepth.simulate.shot import SMALL, Shot, room
from ergodepth.simulate.stage import Stage
from ergodepth.simulate.tour import posture_tour
from ergodepth.tracking.tracks import pose_log

SHOT = Shot(SMALL, fps=15, distance_m=3.2)
CAUSAL = TrackSettings(causal=True)
BOTH = pytest.mark.parametrize("settings", [TrackSettings(), CAUSAL], ids=["offline", "causal"])


def images(filmed):
    return np.array([frame.depth for frame in filmed.recording.frames()])


def recording_of(depth, fps=15, unit_m=0.001, intrinsics=SMALL):
    return ArrayRecording(depth, unit_m, intrinsics, np.arange(len(depth)) / fps)


def in_camera(motion, placement=0):
    world_from_camera = motion.placements[placement].world_from_camera
    return (motion.joints_m - world_from_camera[:3, 3]) @ world_from_camera[:3, :3]


def errors_m(motion, truth):
    return np.linalg.norm(in_camera(motion) - in_camera(truth), axis=2)


def worker(seed=4):
    return dress(default_body("male").shaped(), np.random.default_rng(seed))


def standing(seconds, shot=SHOT, person=None):
    person = person or worker()
    actor = Actor.standing(person.body, on_floor(0, 0), 20)
    actor.hold(seconds)
    return film(Performance(person, actor.movement()), shot)


@pytest.fixture(scope="module")
def depth(short_cycle):
    return images(short_cycle)


def test_a_lift_is_recovered_on_a_body_that_is_whole_and_possible(short_cycle, short_motion):
    motion, body = short_motion, tracked_body(short_motion, TrackSettings())
    assert errors_m(motion, short_cycle.truth).mean() < 0.06
    assert body.stature_m == pytest.approx(short_cycle.body.stature_m, abs=0.05)
    posed_m = forward_kinematics(motion.rotvecs, body.joints_m, motion.joints_m[:, 0])[1]
    assert np.abs(posed_m - motion.joints_m).max() < 1e-4
    assert ((motion.rotvecs >= LOWER - 1e-6) & (motion.rotvecs <= UPPER + 1e-6)).all()
    assert motion.joints_m[..., 1].min() > -0.01


@BOTH
def test_planted_feet_do_not_slide(settings):
    motion = track(standing(3).recording, settings)
    assert np.ptp(motion.joints_m[20:, ANKLES], axis=0).max() < 0.01


def test_a_replay_gives_the_same_output_every_time_and_causal_is_what_live_shows(depth):
    recording = recording_of(depth[:40])
    first, again = track(recording), track(recording)
    for field in fields(first):
        if field.name != "placements":
            np.testing.assert_array_equal(getattr(first, field.name), getattr(again, field.name))
    tracker = Tracker(SMALL, CAUSAL)
    shown = [tracker.step(frame) for frame in recording.frames()]
    causal, cut_short = track(recording, CAUSAL), track(recording_of(depth[:25]), CAUSAL)
    assert np.allclose(causal.rotvecs[:, 1:], [observation.rotvecs[1:] for observation in shown])
    assert np.array_equal(causal.rotvecs[:25, 1:], cut_short.rotvecs[:, 1:])
    assert np.allclose(shown[-1].joints_m, causal.joints_m[-1], atol=1e-4)
    assert np.array_equal(tracker.motion(last_s=0.99).time_s, causal.time_s[-15:])


def test_the_size_of_batches_and_blocks_changes_nothing(short_cycle, short_motion, monkeypatch):
    monkeypatch.setattr(smoother, "SMOOTHER", replace(smoother.SMOOTHER, batch_s=4.5))
    monkeypatch.setattr(pose_log, "_BLOCK_FRAMES", 16)
    motion = track(short_cycle.recording)
    assert np.array_equal(motion.sources, short_motion.sources)
    assert np.abs(motion.joints_m - short_motion.joints_m).mean() < 0.002


def test_another_unit_and_resolution_give_the_same_result(depth):
    doubled = Intrinsics(2 * SMALL.fx, 2 * SMALL.fy, 2 * SMALL.cx, 2 * SMALL.cy, 640, 480)
    other = recording_of(4 * depth[:20].repeat(2, 1).repeat(2, 2), unit_m=0.00025, intrinsics=doubled)
    assert np.abs(track(other).joints_m - track(recording_of(depth[:20])).joints_m).mean() < 0.002


@pytest.mark.parametrize("mounting", [{}, {"height_m": 3.2, "distance_m": 2.4}, {"roll_deg": 90}, {"roll_deg": -90}])
def test_a_high_tilted_or_sideways_camera_gives_the_same_angles_and_heights(mounting):
    filmed = work_cycle(steps=("bend",), shot=replace(SHOT, fps=10, aim_m=(-0.7, 0.85, -0.2), **mounting))
    motion, truth = track(filmed.recording), filmed.truth
    ours = measure(motion.rotvecs, motion.joints_m, tracked_body(motion, TrackSettings()).joints_m)[0]
    true = measure(truth.rotvecs, truth.joints_m, filmed.body.joints_m)[0]
    assert np.median(np.abs(ours.trunk_flexion_deg - true.trunk_flexion_deg)[3:]) < 7
    assert np.median(np.abs(motion.joints_m - truth.joints_m)[3:, [J.PELVIS, J.NECK], 1]) < 0.04


def test_with_no_floor_in_view_it_is_taken_from_the_person():
    filmed = standing(1.5, replace(SHOT, height_m=2.0))
    motion = track(recording_of(images(filmed) * [filmed.mask(index) for index in range(len(filmed.recording))]))
    (placement,) = motion.placements
    assert not placement.floor_seen
    assert placement.world_from_camera[1, :3] @ filmed.truth.placements[0].world_from_camera[1, :3] > np.cos(0.1)
    assert np.abs(motion.joints_m - filmed.truth.joints_m)[..., 1].mean() < 0.04


@BOTH
def test_a_bumped_camera_is_noticed_and_the_floor_found_again(settings):
    before, after = standing(1.5), standing(2, replace(SHOT, aim_m=(0.4, 0.45, 0), roll_deg=5))
    motion = track(recording_of(np.concatenate([images(before), images(after)])), settings)
    assert len(motion.placements) == 2
    assert 0 <= motion.placements[1].first_frame - len(before.recording) <= 8
    assert np.abs(motion.joints_m[-10:] - after.truth.joints_m[-10:])[..., 1].mean() < 0.04


@pytest.mark.parametrize("posture", ["stand", "sit", "lie"])
def test_someone_who_is_there_from_the_start_and_holds_still_for_minutes_is_tracked(posture):
    filmed = posture_tour([posture], seed=1, shot=SHOT, hold_s=0.6)
    motion = track(recording_of(np.tile(images(filmed), (4, 1, 1)), fps=0.2), CAUSAL)
    assert motion.time_s[-1] > 150
    assert (motion.posture == posture).mean() > 0.9
    assert (motion.sources[:, J.NECK] == Source.MEASURED).all()


@BOTH
def test_front_and_back_do_not_swap_for_someone_in_a_helmet_and_coat_who_turns_away(settings):
    person = replace(worker(), hem=1.0, worn=((J.HEAD, box((0, 0.09, 0), (0.23, 0.2, 0.28), rounded=True)),))
    actor = Actor.standing(person.body, on_floor(-0.6, 0.2), 30)
    actor.walk([on_floor(0.3, 0.3), on_floor(0.5, -0.7)], 180)
    actor.hold(1)
    filmed = film(Performance(person, actor.movement()), SHOT)
    ours, true = (
        facing(*m.joints_m[:, HIPS].swapaxes(0, 1)) for m in (track(filmed.recording, settings), filmed.truth)
    )
    assert (ours * true).sum(1).min() > 0.5


def test_removing_the_floor_leaves_the_limbs_of_a_squat_and_a_crawl():
    filmed = posture_tour(["squat", "crawl"], seed=2, shot=SHOT, hold_s=0.3)
    frames = [0, 1, len(filmed.recording) - 2, len(filmed.recording) - 1]
    for index, observation in zip(frames, observe(filmed.recording, frames=frames), strict=True):
        true = filmed.mask(index) & (filmed.recording.frame(index).depth > 0)
        low = true & (np.arange(SMALL.rows)[:, None] > np.quantile(np.nonzero(true)[0], 0.75))
        assert observation.mask[low].mean() > 0.7
        assert true[observation.mask].mean() > 0.8
        assert observation.silhouette.any()


@BOTH
def test_legs_behind_a_bench_come_from_a_template_and_the_rest_is_tracked(settings):
    filmed = standing(1.5, replace(SHOT, board_m=0.7))
    motion = track(filmed.recording, settings)
    frames = np.s_[int(settings.causal) :]  # Live, someone who has never moved may take two frames to be believed.
    assert (motion.sources[frames, KNEES + ANKLES] == Source.TEMPLATE).all()
    assert (motion.sources[frames, SHOULDERS + ELBOWS] == Source.MEASURED).all()
    assert motion.confidence[:, ANKLES].mean() < motion.confidence[:, SHOULDERS].mean() - 0.1
    assert errors_m(motion, filmed.truth)[frames, KNEES + ANKLES].mean() < 0.15


def test_a_sleeve_that_returns_no_depth_is_not_measured():
    filmed = standing(1)
    depth, model = images(filmed), filmed.body.model
    sleeve = np.flatnonzero(np.isin(model.weights.argmax(1)[model.faces[:, 0]], range(J.LEFT_SHOULDER, 24, 2)))
    depth[[np.isin(filmed.recording.stage(index).ids, sleeve) for index in range(len(depth))]] = 0
    sources = track(recording_of(depth)).sources
    assert (sources[:, WRISTS] == [Source.TEMPLATE, Source.MEASURED]).mean() > 0.9


def test_error_rises_as_confidence_falls(short_cycle, short_motion):
    error_m, sure = errors_m(short_motion, short_cycle.truth), short_motion.confidence
    low, high = np.quantile(sure, [0.2, 0.8])
    assert error_m[sure <= low].mean() > 1.5 * error_m[sure >= high].mean()


@BOTH
@pytest.mark.parametrize("seed", range(3))
def test_a_room_with_a_coat_stand_and_a_moved_chair_has_nobody_in_it(settings, seed):
    rng, depth = np.random.default_rng(seed), []
    coat = [furniture.block(0.05, 1.8, 0.05), box((0, 1.25, 0.05), (0.45, 0.95, 0.22), rounded=True)]
    fixed = [room(SHOT, np.zeros((1, 3)), rng), placed(np.concatenate(coat), np.eye(3), (-1, 0, -0.5))]
    chair = furniture.seat(rng, 0.45)
    for x_m in np.linspace(0, 1.2, 20):
        stage = Stage(SMALL, SHOT.world_from_camera)
        stage.add_solids(np.concatenate([*fixed, placed(chair, turn(Y, 60 * x_m), (x_m, 0, 0))]))
        depth.append(np.nan_to_num(SHOT.sensor.measure(stage.depth_m, SMALL, rng)) * 1000)
    motion = track(recording_of(np.array(depth)), settings)
    assert set(motion.posture) == {"none"}
    assert (motion.sources == Source.MISSING).all()
    assert np.isnan(motion.joints_m).all()
    assert not motion.lost.any()


@BOTH
def test_the_worker_keeps_their_identity_when_someone_walks_past_in_front(settings):
    filmed = standing(5, replace(SHOT, passer_by_s=0.7))
    error_m = errors_m(track(filmed.recording, settings), filmed.truth)[:, J.PELVIS]
    assert np.nanmax(error_m) < 0.3
    assert np.isfinite(error_m).mean() > 0.85
    assert error_m[-1] < 0.08


def test_the_user_chooses_who_is_followed():
    one, person = standing(0), worker()
    stage = Stage(SMALL, SHOT.world_from_camera)
    stage.add_solids(room(SHOT, np.zeros((1, 3)), None))
    pelvises_m = one.truth.joints_m[0, 0] + [(-0.8, 0, 0), (0.8, 0, 0)]
    for pelvis_m in pelvises_m:
        stage.add_person(person, Pose(one.truth.rotvecs[0], pelvis_m))
    recording = recording_of(np.tile(stage.depth_m * 1000, (6, 1, 1)))
    pixels = SMALL.project(stage.to_camera(pelvises_m)).astype(int).tolist()
    for pixel, pelvis_m in zip(pixels, pelvises_m, strict=True):
        motion = track(recording, TrackSettings(person=tuple(pixel)))
        assert np.abs(motion.joints_m[:, J.PELVIS, 0] - pelvis_m[0]).max() < 0.1
    tracker = Tracker(SMALL, TrackSettings(person=tuple(pixels[0])))
    assert tracker.step(recording.frame(0)).joints_m[J.PELVIS, 0] < -0.6
    tracker.choose_person(5, 5)
    assert tracker.step(recording.frame(1)).joints_m[J.PELVIS, 0] < -0.6
    tracker.choose_person(*pixels[1])
    assert tracker.step(recording.frame(2)).joints_m[J.PELVIS, 0] > 0.6


@BOTH
def test_a_short_gap_is_interpolated_and_a_long_one_is_left_empty(settings, depth, short_cycle):
    depth = depth[:70].copy()
    depth[10:14] = depth[30:60] = 0
    motion = track(recording_of(depth), settings)
    assert np.flatnonzero(motion.lost).tolist() == [*range(10, 14), *range(30, 60)]
    assert (motion.sources[10:14, J.NECK] == Source.INTERPOLATED).all()
    assert (motion.sources[motion.lost] != Source.MEASURED).all()
    assert np.linalg.norm(in_camera(motion) - in_camera(short_cycle.truth)[:70], axis=2)[10:14].mean() < 0.15
    empty = np.s_[45 if settings.causal else 30 : 60]
    assert (motion.sources[empty] == Source.MISSING).all()
    assert np.isnan(motion.joints_m[empty]).all()
    assert (motion.sources[61:, J.NECK] == Source.MEASURED).all()


@BOTH
@pytest.mark.parametrize("shape", [(1, 240, 320), (5, 240, 320), (3, 8, 8)])
@pytest.mark.parametrize("value", [0, 1, 2000, 65535])
def test_frames_with_nothing_in_them_are_a_result_and_not_an_error(settings, shape, value):
    lens = replace(SMALL, columns=shape[2], rows=shape[1])
    motion = track(recording_of(np.full(shape, value, np.uint16), intrinsics=lens), settings)
    assert motion.posture.tolist() == ["none"] * shape[0]
    assert motion.lost.tolist() == [value == 0] * shape[0]
    assert np.isfinite(motion.placements[0].world_from_camera).all()


def test_frames_out_of_order_or_of_another_size_and_a_pixel_outside_are_refused():
    tracker, blank = Tracker(SMALL), np.zeros((240, 320), np.uint16)
    tracker.step(DepthFrame(blank, 0.001, 1.0))
    with pytest.raises(InputError, match="order"):
        tracker.step(DepthFrame(blank, 0.001, 1.0))
    with pytest.raises(InputError, match="320x240"):
        tracker.step(DepthFrame(blank.T, 0.001, 2.0))
    with pytest.raises(InputError, match="outside"):
        tracker.choose_person(320, 0)
