"""Templates against a known pose whose legs were guessed badly."""

from collections import namedtuple

import numpy as np
import pytest

from ergodepth.body.contact import clearance_m
from ergodepth.body.files.models import default_body
from ergodepth.body.kinematics import forward_kinematics
from ergodepth.body.stance import Arm, Leg, Stance, Y, turn, turned_whole
from ergodepth.core.joints import Joint as J
from ergodepth.posture.repair import TemplateRepair
from ergodepth.posture.templates import Templates
from ergodepth.tracking.keypoints import keypoints_of
from ergodepth.tracking.scene.floor import Floor

Guess = namedtuple("Guess", "keypoints_m error_m trusted")
FLOOR = Floor(np.array([0, -0.96, -0.28]), 1.5)
LEGS = [J.LEFT_KNEE, J.RIGHT_KNEE, J.LEFT_ANKLE, J.RIGHT_ANKLE, J.LEFT_FOOT, J.RIGHT_FOOT]
SHALLOW, DEEP = (Stance(trunk=20, legs=(Leg(knee * 0.65, knee),) * 2) for knee in (70, 140))
TEMPLATES = Templates(
    np.array(["squat", "squat", "stand"]), np.array([each.rotvecs() for each in (SHALLOW, DEEP, Stance())])
)


def in_camera(stance):
    """A man who faces half left, 3 m away."""
    turned, joints_m = forward_kinematics(
        turned_whole(stance.rotvecs(), turn(Y, 50)), default_body("male").shaped().joints_m, np.zeros(3)
    )
    world_m = keypoints_of(turned, joints_m) + np.array([0.4, -clearance_m(joints_m).min(), -3])
    return (world_m - FLOOR.world_from_camera[:3, 3]) @ FLOOR.world_from_camera[:3, :3]


def guessed(true_m, error_m):
    hidden = np.isin(np.arange(26), LEGS)
    keypoints_m = true_m + np.outer(hidden, (0.25, 0, 0.1))
    return Guess(keypoints_m, np.where(hidden, error_m, 0.02), ~hidden)


def miss_m(found_m, true_m):
    return np.linalg.norm(found_m - true_m, axis=1)[LEGS].mean()


@pytest.mark.parametrize("stance", [SHALLOW, DEEP])
def test_the_template_that_agrees_with_the_seen_hips_replaces_a_wild_guess_and_nothing_else(stance):
    true_m = in_camera(Stance(stance.trunk, legs=stance.legs, arms=(Arm(120, 30), Arm())))
    fit = guessed(true_m, error_m=3.0)
    repaired_m = TemplateRepair(TEMPLATES).repaired_m(*fit, "squat", FLOOR, 0.0)
    assert miss_m(repaired_m, true_m) < 0.3 * miss_m(fit.keypoints_m, true_m)
    assert np.array_equal(repaired_m[fit.trusted], true_m[fit.trusted])


def test_a_guess_that_errs_as_much_as_a_template_is_met_half_way_and_a_good_one_is_kept():
    true_m = in_camera(DEEP)
    for error_m, left in ((0.35, 0.5), (0.06, 0.97)):
        fit = guessed(true_m, error_m)
        repaired_m = TemplateRepair(TEMPLATES).repaired_m(*fit, "squat", FLOOR, 0.0)
        assert miss_m(repaired_m, true_m) / miss_m(fit.keypoints_m, true_m) == pytest.approx(left, abs=0.1)


def test_a_repair_eases_in_over_a_fifth_of_a_second():
    true_m, repair = in_camera(DEEP), TemplateRepair(TEMPLATES)
    fit = guessed(true_m, 3.0)
    repair.repaired_m(true_m, fit.error_m, np.ones(26, bool), "squat", FLOOR, 0.0)
    misses_m = [miss_m(repair.repaired_m(*fit, "squat", FLOOR, frame / 30), true_m) for frame in range(1, 31)]
    assert misses_m[5] / miss_m(fit.keypoints_m, true_m) == pytest.approx(np.exp(-1), abs=0.1)
    assert misses_m[-1] < 0.05
