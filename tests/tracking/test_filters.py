"""The tracker's filters and estimators, on exact keypoints and with no network."""

import numpy as np
import pytest

from ergodepth.body.files.models import default_body
from ergodepth.body.kinematics import forward_kinematics
from ergodepth.body.stance import Stance, X, Y, turn, turned_whole
from ergodepth.core.joints import Joint as J
from ergodepth.tracking.checks.floor_check import sole_m
from ergodepth.tracking.fitting.comparison import Comparison, Visibility
from ergodepth.tracking.fitting.plausibility import errors_and_trust
from ergodepth.tracking.fitting.pose_fit import PoseFit
from ergodepth.tracking.fitting.shape import ShapeEstimator, body_of_stature
from ergodepth.tracking.keypoints import MIRRORED_KEYPOINTS, PART_COUNT, PARTS, keypoints_of
from ergodepth.tracking.network.detection import Detection
from ergodepth.tracking.network.joint_network import view_stature_m
from ergodepth.tracking.network.view import View
from ergodepth.tracking.scene.floor import UPRIGHT, Floor
from ergodepth.tracking.temporal.facing import FacingFilter
from ergodepth.tracking.temporal.foot_lock import FootLockIk
from ergodepth.tracking.temporal.kalman import KalmanFilter

BODY, PELVIS_M = default_body("male").shaped(), np.array([0.0, 0.0, 3.0])
FPS = 30


def posed(heading_deg=0, body=BODY):
    """The pose and keypoints of someone who stands before a level camera, and at 0 degrees faces it."""
    rotvecs = turned_whole(Stance().rotvecs(), turn(X, 180) @ turn(Y, heading_deg))
    return rotvecs, keypoints_of(*forward_kinematics(rotvecs, body.joints_m, PELVIS_M))


def detected(keypoints_m, error_m=0.03, facing_log_odds=5.0, body=BODY, parts=None):
    parts = np.tile(np.eye(PART_COUNT), (20, 1)) if parts is None else parts
    build = body.stature_m, np.log(body.mass_kg / body.stature_m**2), body.model.sex == "male"
    return Detection(
        View.at(PELVIS_M, UPRIGHT), keypoints_m, np.full(26, error_m), 8.0, np.eye(7)[0], *build, np.zeros((48, 48)),
        np.arange(len(parts)), np.full(len(parts), 3.0), parts, 1.0, 0.0, facing_log_odds, None, None,
    )  # fmt: skip


def filtered(detections):
    facing, kalman, found = FacingFilter(), KalmanFilter(), []
    for frame, seen in enumerate(detections):
        fit = PoseFit(None, seen.keypoints_m, seen.error_m, np.ones(26, bool), None, seen.facing_log_odds)
        order = MIRRORED_KEYPOINTS if facing.step(fit, frame / FPS) < 0 else np.arange(26)
        found.append(kalman.step(seen.keypoints_m[order], seen.error_m, frame / FPS))
    return np.array(found)


def faces_camera(keypoints_m):
    return keypoints_m[:, J.LEFT_SHOULDER, 0] > keypoints_m[:, J.RIGHT_SHOULDER, 0]


def test_the_kalman_filter_damps_noise_and_follows_a_jump_at_once():
    true_m, rng = posed()[1], np.random.default_rng(0)
    noisy_m = true_m + rng.normal(0, 0.02, (60, 26, 3))
    assert (filtered([detected(each_m, 0.08) for each_m in noisy_m])[10:] - true_m).std() < 0.015
    jumped_m = true_m + np.array([0, 0, 0.4])
    assert np.abs(filtered([detected(true_m)] * 10 + [detected(jumped_m)])[-1] - jumped_m).max() < 0.01


def test_front_and_back_change_places_sooner_the_surer_the_network_is():
    def frames_until_turned(odds):
        front, back = detected(posed()[1]), detected(posed(180)[1], facing_log_odds=odds)
        return faces_camera(filtered([front] * 30 + [back] * 90)[30:]).sum()

    assert 4 <= frames_until_turned(5.0) <= 10
    assert 18 <= frames_until_turned(1.0) <= 35


def test_someone_who_walks_at_the_camera_is_not_turned_round_by_weak_odds():
    def walking(speed_m_s):
        shifts_m = np.outer(np.arange(90) / FPS, (0, 0, -speed_m_s))
        frames = [
            detected(posed(180 * (n > 20))[1] + shift_m, facing_log_odds=1.0) for n, shift_m in enumerate(shifts_m)
        ]
        return faces_camera(filtered(frames))[-1]

    assert walking(0.9) and not walking(0.0)


@pytest.mark.parametrize(("sex", "stature_m"), [("female", 1.52), ("female", 1.64), ("male", 1.73), ("male", 1.88)])
def test_the_shape_is_recovered_and_then_held(sex, stature_m):
    body = body_of_stature(default_body(sex), stature_m)
    estimator = ShapeEstimator({each: default_body(each) for each in ("female", "male")})
    for _ in range(120):
        estimator.learn(detected(posed(body=body)[1], body=body))
    assert estimator.held and estimator.body.model.sex == sex
    assert body.stature_m == pytest.approx(stature_m, abs=0.01)
    assert np.abs(estimator.body.joints_m - body.joints_m).max() < 0.015
    held = estimator.body
    estimator.learn(detected(posed()[1]))
    assert estimator.body is held


def test_the_view_is_scaled_only_for_the_very_short_or_tall():
    assert [view_stature_m(each, 0) for each in (1.0, 1.48, 1.6, 1.8, 1.94, 3.0)] == pytest.approx(
        [1.55, 1.62, 1.7, 1.7, 1.78, 1.9]
    )


def test_a_planted_foot_stays_through_jitter_and_a_step_is_taken():
    true_m, rng, lock = posed()[1], np.random.default_rng(0), FootLockIk()
    floor, ankles_m = Floor(UPRIGHT, -sole_m(true_m, UPRIGHT) @ UPRIGHT), []
    for frame in range(60):
        keypoints_m = true_m.copy()
        keypoints_m[[J.LEFT_ANKLE, J.LEFT_FOOT], 0] += rng.normal(0, 0.008) + 0.12 * (frame >= 45)
        pose, pelvis_m = lock.posed(BODY.joints_m, keypoints_m, np.full(26, 0.03), floor, frame / FPS)
        ankles_m.append(forward_kinematics(pose, BODY.joints_m, pelvis_m)[1][J.LEFT_ANKLE, 0] - true_m[J.LEFT_ANKLE, 0])
    assert np.ptp(ankles_m[25:45]) < 0.004
    assert ankles_m[47] == pytest.approx(0.12, abs=0.03)


@pytest.mark.parametrize("fault", ["none", *(each.name for each in Visibility if each), "mislabelled", "astray"])
def test_a_wrist_is_trusted_only_if_its_own_readings_explain_it_where_the_network_put_it(fault):
    keypoints_m, wrist = posed()[1], [J.LEFT_WRIST, J.LEFT_HAND]
    about_m2, parts = np.zeros((len(Visibility), 24)), np.tile(np.eye(PART_COUNT), (20, 1))
    about_m2[Visibility.EXPLAINED] = 0.02
    if fault in Visibility.__members__:
        about_m2[:, wrist] = 0.02 * np.eye(len(Visibility))[Visibility[fault], :, None]
    parts[:, PARTS[[J.LEFT_ELBOW, J.LEFT_WRIST]]] *= fault != "mislabelled"
    fitted_m = keypoints_m.copy()
    fitted_m[J.LEFT_WRIST, 0] += 0.3 * (fault == "astray")
    comparison = Comparison(about_m2, np.full(PART_COUNT, 0.04))
    error_m, trusted = errors_and_trust(fitted_m, detected(keypoints_m, parts=parts), comparison)
    assert trusted[J.LEFT_WRIST] == (fault == "none") and trusted[J.RIGHT_WRIST]
    assert error_m[J.RIGHT_WRIST] == pytest.approx(0.03)
    assert error_m[J.LEFT_WRIST] == pytest.approx(
        {"none": 0.03, "FLOATING": 0.24, "astray": 0.257}.get(fault, 0.06), abs=0.005
    )


def test_a_fifth_of_the_skin_is_enough_for_the_trunk_but_not_for_a_limb():
    keypoints_m, about_m2 = posed()[1], np.zeros((len(Visibility), 24))
    about_m2[Visibility.EXPLAINED], about_m2[Visibility.HIDDEN] = 0.004, 0.016
    trusted = errors_and_trust(keypoints_m, detected(keypoints_m), Comparison(about_m2, np.full(PART_COUNT, 0.04)))[1]
    assert trusted[[J.PELVIS, J.NECK, J.LEFT_SHOULDER]].all() and not trusted[[J.LEFT_KNEE, J.RIGHT_ELBOW]].any()


def test_in_blurred_depth_nobody_is_viewed_as_tall():
    assert view_stature_m(2.0, 0.0055) == view_stature_m(1.7, 0) < view_stature_m(2.0, 0)
