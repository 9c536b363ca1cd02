from dataclasses import replace

import numpy as np
import pytest

from ergodepth.body.contact import clearance_m
from ergodepth.body.kinematics import forward_kinematics
from ergodepth.core.errors import InputError
from ergodepth.core.joints import Joint as J
from ergodepth.core.postures import POSTURES
from ergodepth.simulate.cycle import work_cycle
from ergodepth.simulate.poses import ANKLES, FEET, HANDS, KNEES, WRISTS
from ergodepth.simulate.shot import SMALL, Shot
from ergodepth.simulate.tour import OVERHEAD, posture_tour

QUICK = Shot(SMALL, fps=10)


@pytest.fixture(scope="module")
def cycle():
    return work_cycle(shot=Shot(SMALL))


def test_the_cycle_holds_each_of_its_postures_for_seconds(cycle):
    clear = cycle.truth.posture[cycle.truth.posture_confidence == 1]
    assert all((clear == name).sum() > 60 for name in ("stand", "bend", "squat", "kneel", "crawl"))


def test_the_truth_is_the_bodys_own_joints_moving_smoothly_on_the_floor(cycle):
    truth = cycle.truth
    joints_m = forward_kinematics(truth.rotvecs, cycle.body.joints_m, truth.joints_m[:, 0])[1]
    assert np.abs(joints_m - truth.joints_m).max() < 1e-6
    assert np.abs(clearance_m(joints_m).min(1)).max() < 0.04
    assert np.linalg.norm(np.diff(joints_m, 2, axis=0), axis=2).max() < 0.05


def test_one_foot_always_stays_put_while_walking():
    toes_m = work_cycle(steps=["walk"], shot=Shot(SMALL)).truth.joints_m[:, FEET]
    assert np.linalg.norm(toes_m[-1] - toes_m[0], axis=1).min() > 1.5
    assert np.linalg.norm(np.diff(toes_m, axis=0), axis=2).min(1).max() < 0.01


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_a_lift_states_where_the_hands_really_are(seed):
    lifted = work_cycle(seed, ["lift"], replace(QUICK, fps=30, empty_s=0.5))
    for end in (lifted.lifts[0].origin, lifted.lifts[0].destination):
        joints_m = lifted.truth.joints_m[round(end.time_s * 30)]
        hands_m, ankles_m = joints_m[HANDS, :].mean(0), joints_m[ANKLES, :].mean(0)
        assert hands_m[1] == pytest.approx(end.v_m, abs=0.015)
        assert np.linalg.norm((hands_m - ankles_m)[::2]) == pytest.approx(end.h_m, abs=0.015)


def test_depth_shows_the_chest_just_before_the_true_spine(cycle):
    camera_from_world = np.linalg.inv(cycle.truth.placements[0].world_from_camera)
    spine_m = (camera_from_world @ [*cycle.truth.joints_m[90, J.SPINE2], 1])[:3]
    column, row = np.rint(SMALL.project(spine_m)).astype(int)
    assert cycle.mask(90)[row, column]
    assert 0.03 < spine_m[2] - cycle.recording.frame(90).depth_m[row, column] < 0.3


def test_a_frame_is_the_same_whenever_it_is_drawn(cycle):
    first = cycle.recording.frame(7).depth
    assert not np.array_equal(cycle.recording.frame(8).depth, first)
    assert np.array_equal(cycle.recording.frame(7).depth, first)


def test_the_bench_hides_the_legs_and_not_the_head(cycle):
    assert not cycle.in_view[-40, KNEES + ANKLES].any()
    assert cycle.visible(len(cycle.recording) - 40)[J.HEAD]


def test_a_shot_can_lose_frames_start_empty_and_hide_the_legs():
    filmed = work_cycle(steps=["lift"], shot=replace(QUICK, lost=[6], empty_s=0.5, board_m=0.8, with_background=True))
    assert not filmed.recording.frame(6).depth.any() and not filmed.in_view[6].any()
    assert filmed.truth.posture[4] == "none" and not filmed.mask(4).any()
    assert filmed.in_view[5, J.HEAD] and not filmed.in_view[5, KNEES].any()
    assert np.nanmedian(np.abs(filmed.recording.frame(0).depth_m - filmed.recording.background_m)) < 0.03


def test_a_passer_by_crosses_in_front_and_is_not_in_the_mask():
    alone, crossed = (work_cycle(steps=["bend"], shot=replace(QUICK, passer_by_s=at)) for at in (None, 0.0))
    nearer = crossed.recording.frame(27).depth_m < alone.recording.frame(27).depth_m - 0.5
    assert nearer.sum() > 2000 and not (nearer & crossed.mask(27)).sum() > 100


def test_a_tour_is_sure_only_of_the_poses_that_it_holds():
    truth = posture_tour([*POSTURES, OVERHEAD], 3, QUICK).truth
    clear = truth.posture_confidence == 1
    assert list(dict.fromkeys(truth.posture[clear])) == [*POSTURES, OVERHEAD]
    assert 0.4 < clear.mean() < 0.7
    raised_m = truth.joints_m[clear & (truth.posture == OVERHEAD)]
    assert (raised_m[:, WRISTS, 1].min(1) > raised_m[:, J.HEAD, 1]).all()


def test_an_unknown_step_or_posture_is_refused():
    with pytest.raises(InputError, match="walk, lift"):
        work_cycle(steps=["dance"])
    with pytest.raises(InputError, match="overhead"):
        posture_tour(["dance"])
