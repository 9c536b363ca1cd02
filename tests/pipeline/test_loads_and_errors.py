"""When a load is held, how far off the joints may be, and that a copy of a recording gives the same."""

import numpy as np
import pytest

from ergodepth import ArrayRecording, Shot, Source, TrackSettings, handling, track
from ergodepth.core.joints import MIRRORED
from ergodepth.ergonomics import assess
from ergodepth.pipeline.settings import tracked_body
from ergodepth.simulate.shot import SMALL
from ergodepth.tracking.fitting.loads import LoadEvidence, LoadFeature
from ergodepth.tracking.temporal import holding

SHOT = Shot(SMALL, fps=10, distance_m=3.0, direction_deg=40)


def in_camera(motion, world_m):
    world_from_camera = motion.placements[0].world_from_camera
    return (world_m - world_from_camera[:3, 3]) @ world_from_camera[:3, :3]


def held(motion):
    return np.isfinite(motion.load_m[:, 0, 0])


def test_a_carton_is_held_from_lift_off_to_setting_down_and_has_its_place_and_size(short_cycle, short_motion):
    truth, both = short_cycle.truth, held(short_cycle.truth) & held(short_motion)
    assert (held(short_motion) == held(truth)).mean() > 0.88
    misses_m = in_camera(short_motion, short_motion.load_m[both, 0]) - in_camera(truth, truth.load_m[both, 0])
    assert np.median(np.linalg.norm(misses_m, axis=1)) < 0.12
    assert np.median(short_motion.load_m[both, 1], 0) == pytest.approx(truth.load_m[both, 1][0], abs=0.13)


def test_live_finds_the_load_too(short_cycle):
    live, true = held(track(short_cycle.recording, TrackSettings(causal=True))), held(short_cycle.truth)
    assert live[true].mean() > 0.8 and not live[: true.argmax()].any() and not live[-1]


@pytest.mark.parametrize("causal", [False, True])
def test_the_same_movement_with_empty_hands_holds_nothing(causal):
    assert not held(track(handling(1003, SHOT, loaded=False).recording, TrackSettings(causal=causal))).any()


@pytest.mark.parametrize(("poor_depth", "surest", "counts"), [(False, 1, True), (True, 1, False), (True, 5, True)])
def test_in_poor_depth_a_load_must_be_marked_clearly(poor_depth, surest, counts, monkeypatch):
    features, time_s = np.zeros(len(LoadFeature)), np.arange(20) / 10
    features[LoadFeature.SUREST] = surest
    load = LoadEvidence(features, np.array([[0, 0, 2.0], [0.3, 0.3, 2.3]]), np.eye(3), poor_depth)
    keypoints_m = np.random.default_rng(0).normal((0, 0, 2), 0.2, (26, 3))
    monkeypatch.setattr(holding, "_likelihoods", lambda each, *_, **__: np.ones((*each.shape[:-1], 1)) * (1, 1, 99))
    offline_m = holding.held_loads(time_s, [load] * 20, np.array([keypoints_m] * 20), np.eye(3)[1])
    live = holding.HoldingFilter()
    live_m = [live.step(load, keypoints_m, each) for each in time_s][-1]
    assert np.isfinite(offline_m).all() == (live_m is not None) == counts


def test_errors_foretell_the_misses_of_joints_and_angles(short_cycle, short_motion):
    motion, truth = short_motion, short_cycle.truth
    misses_m = np.linalg.norm(in_camera(motion, motion.joints_m) - in_camera(truth, truth.joints_m), axis=2)
    assert 0.5 < motion.error_m.mean() / misses_m.mean() < 2
    seen = motion.sources == Source.MEASURED
    assert motion.error_m[~seen].mean() > 1.3 * motion.error_m[seen].mean()
    ours, true = assess(motion, tracked_body(motion, TrackSettings())), assess(truth, short_cycle.body).angles
    ratios = [
        np.abs(getattr(ours.angles, name) - getattr(true, name)).ravel() / getattr(ours.angle_errors, name).ravel()
        for name in ("trunk_flexion_deg", "upper_arm_deg", "elbow_flexion_deg", "knee_flexion_deg")
    ]
    assert 0.5 < np.quantile(np.concatenate(ratios), 0.9) < 1.5


@pytest.fixture(scope="module")
def depth(short_cycle):
    return np.array([frame.depth for frame in short_cycle.recording.frames()])[:45]


@pytest.mark.parametrize("causal", [False, True])
def test_a_copy_with_another_unit_and_clock_gives_the_same_joints(depth, causal):
    time_s, settings = np.arange(len(depth)) / 30, TrackSettings(causal=causal)
    motion = track(ArrayRecording(depth, 0.001, SMALL, time_s), settings)
    copy = track(ArrayRecording(5 * depth, 0.0002, SMALL, time_s + 9e8), settings)
    np.testing.assert_allclose(copy.joints_m, motion.joints_m, atol=1e-5)


def test_a_mirror_image_less_its_first_frame_gives_the_mirrored_motion(depth):
    time_s = np.arange(len(depth)) / 15
    motion = track(ArrayRecording(depth, 0.001, SMALL, time_s))
    mirror = track(ArrayRecording(depth[1:, :, ::-1], 0.001, SMALL, time_s[1:]))
    misses_m = in_camera(motion, motion.joints_m[1:]) - in_camera(mirror, mirror.joints_m)[:, MIRRORED] * (-1, 1, 1)
    assert np.median(np.linalg.norm(misses_m, axis=2)) < 0.012
