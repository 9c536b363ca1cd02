"""Each step of the tracker is better with it than without. The network is made to err in the way that it mends."""

from dataclasses import replace
from itertools import count

import numpy as np
import pytest

from ergodepth.body.files.models import default_body
from ergodepth.capture.arrays import ArrayRecording
from ergodepth.core.joints import Joint as J
from ergodepth.pipeline.offline.recording import track
from ergodepth.pipeline.settings import TrackSettings
from ergodepth.posture import interpolation
from ergodepth.posture.repair import TemplateRepair
from ergodepth.simulate.clothing import dress
from ergodepth.simulate.filming import Performance, film
from ergodepth.simulate.script import Actor, on_floor
from ergodepth.simulate.shot import SMALL, Shot
from ergodepth.tracking.fitting import pose_fit
from ergodepth.tracking.network.joint_network import JointNetwork
from ergodepth.tracking.temporal.facing import FacingFilter

SHOT = Shot(SMALL, fps=15, distance_m=3.2)
LEGS = [J.LEFT_KNEE, J.RIGHT_KNEE, J.LEFT_ANKLE, J.RIGHT_ANKLE, J.LEFT_FOOT, J.RIGHT_FOOT]


def standing(shot):
    person = dress(default_body("male").shaped(), np.random.default_rng(4))
    actor = Actor.standing(person.body, on_floor(0, 0), 20)
    actor.hold(1.3)
    filmed = film(Performance(person, actor.movement()), shot)
    depth = np.array([frame.depth for frame in filmed.recording.frames()])
    return ArrayRecording(depth, 0.001, SMALL, filmed.truth.time_s), filmed.truth


def in_camera(motion):
    world_from_camera = motion.placements[0].world_from_camera
    return (motion.joints_m - world_from_camera[:3, 3]) @ world_from_camera[:3, :3]


@pytest.fixture
def misses_m(monkeypatch):
    """Gives the (frames, 24, 3) misses with a step, and with it replaced, of a network whose answers are spoilt."""

    def compare(spoilt, step, shot=SHOT, settings=None):
        (recording, truth), detect, found = standing(shot), JointNetwork.detect, []
        for _ in range(2):
            numbers = count()
            monkeypatch.setattr(JointNetwork, "detect", lambda *a, n=numbers, **k: spoilt(detect(*a, **k), next(n)))
            found.append((in_camera(track(recording, settings)) - in_camera(truth))[6:])
            monkeypatch.setattr(*step)
        return found

    return compare


def mean_m(misses_m):
    return np.linalg.norm(misses_m, axis=-1).mean()


def test_templates_mend_a_bad_guess_at_hidden_legs(misses_m):
    def legs_astray(detection, _):
        keypoints_m, error_m = detection.keypoints_m.copy(), detection.error_m.copy()
        keypoints_m[LEGS] += np.outer([0.5, 0.5, 1, 1, 1, 1], (0.35, -0.1, 0))
        error_m[LEGS] = 0.45
        return replace(detection, keypoints_m=keypoints_m, error_m=error_m)

    off = TemplateRepair, "shifts_m", lambda *_: np.zeros((26, 3))
    with_it, without = misses_m(legs_astray, off, replace(SHOT, board_m=0.8))
    assert mean_m(with_it[:, LEGS]) < 0.8 * mean_m(without[:, LEGS])


def test_the_fit_to_the_depth_brings_back_a_body_that_is_put_too_far(misses_m):
    def too_far(detection, _):
        return replace(
            detection, keypoints_m=detection.keypoints_m + np.array([0, 0, 0.06]), error_m=detection.error_m + 0.03
        )

    with_it, without = misses_m(too_far, (pose_fit, "FIT", replace(pose_fit.FIT, reading_weight_per_m2=0.0)))
    assert abs(with_it[..., 2].mean()) < 0.5 * abs(without[..., 2].mean())


def test_the_spline_takes_out_jitter(misses_m):
    def jittery(detection, number):
        jitter_m = np.random.default_rng(number).normal(0, 0.03, (26, 3))
        return replace(detection, keypoints_m=detection.keypoints_m + jitter_m, error_m=detection.error_m + 0.03)

    with_it, without = misses_m(jittery, (interpolation, "spline", lambda time_s, values, *_: values))
    assert mean_m(np.diff(with_it, 2, axis=0)) < 0.7 * mean_m(np.diff(without, 2, axis=0))


def test_a_frame_that_is_detected_back_to_front_is_turned_round(misses_m):
    def now_and_then_backwards(detection, number):
        return replace(detection.swapped(), facing_log_odds=1.0) if number % 4 == 3 and number > 28 else detection

    off = FacingFilter, "step", lambda *_: 5.0
    with_it, without = misses_m(now_and_then_backwards, off, settings=TrackSettings(causal=True))
    assert np.abs(with_it[:, J.LEFT_SHOULDER]).max() < 0.08 < np.abs(without[:, J.LEFT_SHOULDER]).max() / 2
