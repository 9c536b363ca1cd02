"""The choice among rival hypotheses, on exact keypoints."""

from itertools import product

import numpy as np
import pytest
from scipy.special import logit

from ergodepth.body.files.models import default_body
from ergodepth.body.kinematics import forward_kinematics
from ergodepth.body.stance import Arm, Stance, X, turn, turned_whole
from ergodepth.core.joints import Joint as J
from ergodepth.tracking.keypoints import LIMBS, keypoints_of
from ergodepth.tracking.temporal.facing import facing_log_odds
from ergodepth.tracking.temporal.forward_backward import posterior_log_odds
from ergodepth.tracking.temporal.hypotheses import Hypotheses
from ergodepth.tracking.temporal.limb_viterbi import best_limb_paths

FRAMES = np.arange(60)


def waving():
    """The left arm rises by 150 degrees in a third of a second, and the right one hangs."""
    stances = [Stance(arms=(Arm(raised, 10), Arm())) for raised in np.interp(FRAMES, (25, 35), (10, 160))]
    poses = np.array([turned_whole(stance.rotvecs(), turn(X, 180)) for stance in stances])
    true_m = keypoints_of(*forward_kinematics(poses, default_body("male").shaped().joints_m, np.array([0, 0, 3])))
    return Hypotheses(FRAMES / 30, true_m, np.full((60, 26), 0.05), np.ones((60, 26), bool), np.full(60, 4.0))


@pytest.mark.parametrize("seed", range(5))
def test_a_chain_gives_the_odds_of_counting_every_case(seed):
    own, couplings = np.random.default_rng(seed).normal(0, 3, (2, 6))
    cases = np.array([*product((0, 1), repeat=6)])
    weights = np.exp(cases @ own + (np.diff(cases) == 0) @ couplings[:5])
    assert posterior_log_odds(own, couplings[:5]) == pytest.approx(logit(weights @ cases / weights.sum()), abs=1e-6)


@pytest.mark.parametrize("wrong", [FRAMES < 12, FRAMES % 3 == 0, FRAMES > 50], ids=["at first", "often", "at last"])
def test_frames_that_are_detected_back_to_front_are_known_by_the_rest(wrong):
    assert np.array_equal(facing_log_odds(waving().turned(wrong)) < 0, wrong)


def test_a_quick_movement_is_taken_whole():
    path, taken = best_limb_paths(waving())
    assert taken.all() and np.array_equal(path.keypoints_m, waving().keypoints_m)


def test_arms_that_are_detected_the_wrong_way_round_are_put_back():
    spoilt = waving().exchanged(np.outer((FRAMES > 45) & (FRAMES < 52), LIMBS >= 3))
    assert np.array_equal(best_limb_paths(spoilt)[0].keypoints_m, waving().keypoints_m)


def test_an_arm_that_is_mistaken_for_a_few_frames_is_left_out_and_nothing_else():
    spoilt = waving()
    spoilt.keypoints_m[45:49, [J.LEFT_ELBOW, J.LEFT_WRIST], 1] += 0.7
    assert np.array_equal(~best_limb_paths(spoilt)[1], np.outer((FRAMES >= 45) & (FRAMES < 49), LIMBS == 3))
