from dataclasses import replace

import numpy as np
import pytest

from ergodepth.body.files.models import default_body
from ergodepth.body.kinematics import forward_kinematics
from ergodepth.body.stance import Stance, X, Y, turn, turned_whole
from ergodepth.core.joints import Joint, Source
from ergodepth.posture.hidden_feet import FEET
from ergodepth.posture.interpolation import SeenFrames, runs, smoothed, spline
from ergodepth.tracking.keypoints import keypoints_of
from ergodepth.tracking.scene.floor import UPRIGHT, Floor
from ergodepth.tracking.temporal.joint_errors import confidence

TIME_S, FLOOR = np.arange(120) / 30, Floor(UPRIGHT, 0.95)


@pytest.mark.parametrize("seed", range(5))
def test_a_spline_leaves_steady_motion_alone_at_any_frame_times(seed):
    rng = np.random.default_rng(seed)
    time_s = rng.uniform(0.01, 0.2, 40).cumsum()
    line_m = rng.normal(size=(4, 3)) + time_s[:, None, None] * rng.normal(size=(4, 3))
    assert np.allclose(spline(time_s, line_m, rng.uniform(1, 1e4, (40, 4)), np.zeros((40, 4))), line_m, atol=1e-6)


def test_a_spline_halves_jitter_without_lag():
    time_s = np.arange(300) / 30
    true_m = np.tile(0.3 * np.sin(3 * time_s)[:, None, None], (1, 1, 3))
    noisy_m = true_m + np.random.default_rng(0).normal(0, 0.02, true_m.shape)
    smooth_m = spline(time_s, noisy_m, np.full((300, 1), 2500), np.zeros((300, 1)))
    assert (smooth_m - true_m).std() < 0.011
    assert abs(((smooth_m - true_m)[:, 0, 0] * np.cos(3 * time_s)).mean()) < 0.002


def standing(turning_deg_s=0):
    """Someone faces a level camera, and is seen in every frame."""
    poses = [turned_whole(Stance().rotvecs(), turn(X, 180) @ turn(Y, turning_deg_s * time_s)) for time_s in TIME_S]
    true_m = keypoints_of(
        *forward_kinematics(np.array(poses), default_body("male").shaped().joints_m, np.array([0, 0, 3]))
    )
    every = np.ones((120, 26), bool)
    return SeenFrames(
        np.arange(120), true_m.copy(), np.full((120, 26), 0.03), every, every.copy(), np.ones(120)
    ), true_m


def solved(seen):
    return smoothed(TIME_S, seen, np.ones(120, bool), FLOOR)


def hide(seen, frames, joints):
    seen.measured[frames, joints], seen.error_m[frames, joints] = False, 0.15


def test_a_gap_of_a_second_is_bridged_along_the_movement():
    seen, true_m = standing(90)
    keypoints_m, error_m, sources = solved(
        SeenFrames(*(np.delete(each, np.s_[40:70], 0) for each in vars(seen).values()))
    )
    assert (sources[40:70] == Source.INTERPOLATED).all()
    assert np.linalg.norm(keypoints_m - true_m, axis=2).max() < 0.08
    assert error_m[55, 0] > error_m[41, 0] > error_m[39, 0]


@pytest.mark.parametrize(
    ("absent", "lengths"),
    [(np.r_[40:70], [90]), (np.r_[40:71], [40, 49]), (np.r_[:60, 63:120], []), (np.r_[3:120], [3])],
)
def test_a_longer_gap_ends_a_run_and_a_figure_seen_for_an_instant_was_nobody(absent, lengths):
    found = np.delete(np.arange(120), absent)
    assert [len(found[run]) for run in runs(TIME_S, found, np.zeros((len(found), 3)))] == lengths


def test_a_limb_is_interpolated_when_hidden_briefly_and_stays_template_when_hidden_long():
    seen, _ = standing()
    hide(seen, np.r_[20:25, 50:110], Joint.LEFT_WRIST)
    sources = solved(seen)[2][:, Joint.LEFT_WRIST]
    assert sources[[10, 22, 80]].tolist() == [Source.MEASURED, Source.INTERPOLATED, Source.TEMPLATE]


def test_while_the_depth_is_still_a_guess_that_wanders_is_averaged():
    seen, true_m = standing()
    hide(seen, np.s_[:], Joint.LEFT_WRIST)
    seen.keypoints_m[:, Joint.LEFT_WRIST, 0] += 0.2 * np.sin(np.pi * TIME_S)
    still_m, active_m = (
        np.abs(solved(replace(seen, activity=share * seen.activity))[0] - true_m).max() for share in (0, 1)
    )
    assert still_m < 0.03 and active_m > 0.15


def test_confidence_falls_as_the_expected_error_rises():
    probabilities = confidence(np.geomspace(0.01, 2, 30))
    assert (np.diff(probabilities) < 0).all()
    assert probabilities[0] > 0.99
    assert 0 < probabilities[-1] < 0.02


def test_a_foot_that_a_load_hides_stays_where_it_was_seen_before_and_after():
    seen, true_m = standing()
    hide(seen, np.s_[30:90], Joint.LEFT_ANKLE)
    seen.keypoints_m[30:90, Joint.LEFT_ANKLE, 0] += 0.2
    assert np.abs(solved(seen)[0] - true_m)[60, Joint.LEFT_ANKLE].max() < 0.04


@pytest.mark.parametrize(
    ("travel_m", "feet_go_m"),
    [((0, 0.4, 0.4), (0, 0, 0)), ((0, 0.3, -0.5), (0, 0, -0.5)), ((1.0, 0, 0), (1.0, 0, 0))],
    ids=["sits back", "lunges forwards", "walks aside"],
)
def test_hidden_feet_stay_on_the_floor_and_move_only_if_the_pelvis_shows_a_step(travel_m, feet_go_m):
    seen, true_m = standing()
    hide(seen, np.s_[:], FEET)
    seen.keypoints_m[:] += np.interp(TIME_S, (1.5, 2.5), (0, 1))[:, None, None] * travel_m  # The guess goes along.
    assert (solved(seen)[0] - true_m)[90, Joint.LEFT_ANKLE] == pytest.approx(feet_go_m, abs=0.09)
