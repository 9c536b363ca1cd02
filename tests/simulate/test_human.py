"""Laws of the digital human, on seeded postures and demands."""

import numpy as np
import pytest

from ergodepth.body.contact import UP
from ergodepth.body.kinematics import forward_kinematics
from ergodepth.core.solids import gaps_m, overlaps_m, solids_at
from ergodepth.design.bodies import percentile_body
from ergodepth.ergonomics.angles import ANKLES, FEET, HANDS, mass_centre_m
from ergodepth.simulate.human import posture as p
from ergodepth.simulate.human.keys import BOTH, at_ease, chosen, work_at
from ergodepth.simulate.human.moves import move
from ergodepth.simulate.human.route import way_between
from ergodepth.simulate.human.solver import solve

SEEDS = pytest.mark.parametrize("seed", range(6))


def body_of(seed):
    return percentile_body(*[("female", 5), ("male", 50), ("male", 95)][seed % 3])


@SEEDS
def test_any_posture_is_a_pose_of_the_body_with_its_feet_where_they_were_put(seed):
    rng, body = np.random.default_rng(seed), body_of(seed)
    key = at_ease(p.human_of(body), rng.normal(size=3), rng.uniform(-3, 3))
    postures = np.tile(key.posture, (20, 1))
    postures[:, p.KNEE : p.HEEL] = rng.uniform((0.4, *[-0.3] * 6), (2, *[0.4] * 6), (20, 7))
    posed = solve(key.human, np.tile(key.demand, 20), postures, 0, steps=0)
    joints_m = forward_kinematics(posed.rotvecs, body.joints_m, posed.joints_m[:, 0])[1]
    assert np.abs(joints_m - posed.joints_m).max() < 1e-6
    assert np.abs(joints_m[:, ANKLES + FEET] - key.posed.joints_m[0, ANKLES + FEET]).max() < 1e-3


@SEEDS
def test_the_hands_reach_the_work_in_balance_and_the_same_from_any_side(seed):
    rng, human = np.random.default_rng(seed), p.human_of(body_of(seed))
    height_m, heights_m = rng.uniform(0.15, 1.6), []
    for heading in (0.0, rng.uniform(-3, 3)):
        hands_m = np.outer((1, -1), 0.15 * np.array([np.cos(heading), 0, -np.sin(heading)])) + height_m * UP
        choice = chosen(work_at(human, hands_m, BOTH, heading))
        joints_m = choice.key.posed.joints_m[0]
        assert not choice.trouble and joints_m[HANDS] == pytest.approx(hands_m, abs=0.015)
        assert np.linalg.norm((mass_centre_m(joints_m) - joints_m[ANKLES + FEET].mean(0))[::2]) < 0.1
        heights_m.append(joints_m[:, 1])
    assert heights_m[0] == pytest.approx(heights_m[1], abs=0.02)


@SEEDS
def test_a_walk_ends_at_its_key_and_a_foot_moves_only_in_the_air(seed):
    rng, body = np.random.default_rng(seed), body_of(seed)
    first, second = (at_ease(p.human_of(body), rng.uniform(-2, 2, 3), rng.uniform(-3, 3)) for _ in range(2))
    joints_m = move(first, second).acted.joints_m
    assert joints_m[-1] == pytest.approx(second.posed.joints_m[0], abs=0.005)
    down = joints_m[:, FEET, 1] < body.joints_m[FEET[0], 1] + 0.003
    steps_m = np.linalg.norm(np.diff(joints_m[:, FEET, ::2], axis=0), axis=2)
    assert down.any(1).all() and steps_m[down[1:] & down[:-1]].max() < 1e-3


@SEEDS
def test_a_way_keeps_clear_of_things(seed):
    rng = np.random.default_rng(seed)
    solids = solids_at(rng.uniform((-1, 0.5, -1), (1, 0.5, 1), (3, 3)), np.array([0.9, 1, 0.5]), rng.uniform(0, 3, 3))
    corners_m = way_between(np.array([-2.5, 0, 0]), np.array([2.5, 0, 0]), solids, 1.8, 0.3)
    way_m = np.linspace(corners_m[:-1], corners_m[1:], 30).reshape(-1, 3) + UP / 2
    assert gaps_m(solids, way_m, 0.0, 9) > 0.2


def test_there_is_no_way_into_a_cage():
    yaws = np.arange(4) * np.pi / 2
    walls = solids_at(np.column_stack([np.sin(yaws), np.ones(4), np.cos(yaws)]), np.array([2.1, 2, 0.1]), yaws)
    assert way_between(np.array([3.0, 0, 0]), np.zeros(3), walls, 1.8, 0.3) is None


@SEEDS
def test_solids_overlap_if_and_only_if_they_share_a_point(seed):
    rng, found = np.random.default_rng(seed), set()
    for _ in range(30):
        one, other = (solids_at(rng.uniform(0, 0.8, (1, 3)), rng.uniform(0.3, 0.9, 3), rng.uniform(0, 6)) for _ in "ab")
        points_m = rng.uniform(-0.4, 1.2, (40_000, 1, 3))
        shared = np.maximum(gaps_m(one, points_m, 0.0, 9), gaps_m(other, points_m, 0.0, 9)).min()
        depth_m = overlaps_m(one, other)[0]
        assert depth_m == pytest.approx(overlaps_m(other, one)[0]) and (depth_m > 0 or shared >= 0)
        assert depth_m < 0.12 or shared < 0
        found.add(depth_m > 0)
    assert found == {False, True}
