import numpy as np
import pytest

from ergodepth.body.files.models import default_body
from ergodepth.body.kinematics import forward_kinematics
from ergodepth.core.joints import Joint, Source
from ergodepth.posture.interpolation import TrackSegment, smoothed, spline
from ergodepth.tracking.keypoints import keypoints_of
from ergodepth.tracking.plausibility import confidence


@pytest.mark.parametrize("seed", range(5))
def test_a_spline_leaves_steady_motion_alone_at_any_frame_times(seed):
    rng = np.random.default_rng(seed)
    time_s = rng.uniform(0.01, 0.2, 40).cumsum()
    line_m = rng.normal(size=(4, 3)) + time_s[:, None, None] * rng.normal(size=(4, 3))
    assert np.allclose(spline(time_s, line_m, rng.uniform(1, 1e4, (40, 4))), line_m, atol=1e-6)


def test_a_spline_halves_jitter_without_lag():
    time_s = np.arange(300) / 30
    true_m = np.tile(0.3 * np.sin(3 * time_s)[:, None, None], (1, 1, 3))
    smooth_m = spline(time_s, true_m + np.random.default_rng(0).normal(0, 0.02, true_m.shape), np.full((300, 1), 2500))
    assert (smooth_m - true_m).std() < 0.011
    assert abs(((smooth_m - true_m)[:, 0, 0] * np.cos(3 * time_s)).mean()) < 0.002


def turning(absent):
    """Someone turns on the spot, once in four seconds."""
    rest_m, time_s = default_body("male").shaped().joints_m, np.arange(120) / 30
    rotvecs = np.zeros((120, 24, 3))
    rotvecs[:, 0, 1] = time_s * np.pi / 2
    true_m = keypoints_of(*forward_kinematics(rotvecs, rest_m, np.array([0, 0, 3.0])))
    track = TrackSegment(time_s, rotvecs, true_m.copy(), np.full((120, 26), 0.03), np.zeros((120, 26), np.uint8))
    track.rotvecs[absent] = track.keypoints_m[absent] = track.error_m[absent] = np.nan
    track.sources[absent] = Source.MISSING
    return track, rest_m, true_m


def test_a_gap_of_a_second_is_bridged_by_rotation_and_a_longer_one_stays_empty():
    track, rest_m, true_m = turning(np.s_[40:70])
    bridged = smoothed(track, rest_m)
    assert (bridged.sources[40:70] == Source.INTERPOLATED).all()
    assert np.linalg.norm(bridged.keypoints_m - true_m, axis=2).max() < 0.03
    assert bridged.error_m[55, 0] > bridged.error_m[41, 0] > bridged.error_m[39, 0]
    left = smoothed(*turning(np.s_[40:71])[:2])
    assert (left.sources[40:71] == Source.MISSING).all()
    assert np.isnan(left.keypoints_m[40:71]).all()


def test_a_limb_is_interpolated_when_hidden_briefly_and_stays_template_when_hidden_long():
    track, rest_m, _ = turning(np.s_[:0])
    track.sources[20:25, Joint.LEFT_WRIST] = track.sources[50:110, Joint.LEFT_WRIST] = Source.TEMPLATE
    sources = smoothed(track, rest_m).sources[:, Joint.LEFT_WRIST]
    assert sources[[10, 22, 80]].tolist() == [Source.MEASURED, Source.INTERPOLATED, Source.TEMPLATE]


def test_a_figure_seen_for_an_instant_was_nobody():
    assert (smoothed(*turning(np.r_[:60, 63:120])[:2]).sources == Source.MISSING).all()


def test_confidence_falls_as_the_expected_error_rises():
    probabilities = confidence(np.geomspace(0.01, 2, 30))
    assert (np.diff(probabilities) < 0).all()
    assert probabilities[0] > 0.99
    assert 0 < probabilities[-1] < 0.02


@pytest.mark.parametrize(("step_m", "held"), [(0.0, True), (0.4, False)])
def test_a_hidden_foot_is_held_only_if_it_shows_again_where_it_was(step_m, held):
    rest_m, time_s, hidden = default_body("male").shaped().joints_m, np.arange(120) / 30, np.s_[30:90, Joint.LEFT_ANKLE]
    rotvecs = np.zeros((120, 24, 3))
    true_m = keypoints_of(*forward_kinematics(rotvecs, rest_m, np.array([0, 0, 3.0])))
    track = TrackSegment(time_s, rotvecs, true_m.copy(), np.full((120, 26), 0.03), np.zeros((120, 26), np.uint8))
    track.keypoints_m[hidden] += (0.2, 0, 0)
    track.keypoints_m[90:, Joint.LEFT_ANKLE] += (step_m, 0, 0)
    track.error_m[hidden], track.sources[hidden] = 0.15, Source.TEMPLATE
    off_m = (smoothed(track, rest_m).keypoints_m - true_m)[60, Joint.LEFT_ANKLE, 0]
    assert off_m == pytest.approx(0 if held else 0.2, abs=0.02)
