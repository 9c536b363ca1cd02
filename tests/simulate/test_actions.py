from itertools import pairwise

import numpy as np
import pytest

from ergodepth.body.contact import clearance_m
from ergodepth.core.errors import InputError
from ergodepth.core.joints import Joint as J
from ergodepth.simulate.actions import KINDS, action_sequence
from ergodepth.simulate.poses import HANDS
from ergodepth.simulate.shot import SMALL, Shot

QUICK = Shot(SMALL, fps=10)


@pytest.fixture(scope="module")
def takes():
    named = (["carry", "hold", "pull", "lower"], ["crawl", "reach", "push", "hand_work"])
    return [action_sequence(0, QUICK), *(action_sequence(1, QUICK, episodes) for episodes in named)]


def during(take, kind):
    time_s = take.truth.time_s
    spans = [(action.start_s, action.end_s) for action in take.actions if action.kind == kind]
    return [take.truth.joints_m[(start_s <= time_s) & (time_s <= end_s)] for start_s, end_s in spans]


def test_actions_tile_the_recording_and_idle_neighbours_are_merged(takes):
    for take in takes:
        assert take.actions[0].start_s == 0
        assert take.actions[-1].end_s == pytest.approx(take.truth.time_s[-1], abs=0.11)
        for first, second in pairwise(take.actions):
            assert first.start_s < first.end_s == second.start_s
            assert first.kind != second.kind or first.kind not in ("rest", "walk")


def test_every_kind_occurs(takes):
    assert {action.kind for take in takes for action in take.actions} == set(KINDS)


def test_a_seed_gives_the_same_movement_from_any_distance():
    near, far = (action_sequence(2, Shot(SMALL, fps=10, distance_m=each), ["sit", "lift"]) for each in (3, 5))
    assert near.actions == far.actions
    assert np.array_equal(near.truth.joints_m, far.truth.joints_m)


def test_the_worker_stays_on_the_floor_near_the_origin_and_never_jumps(takes):
    for take in takes:
        joints_m = take.truth.joints_m
        assert np.abs(clearance_m(joints_m).min(1)).max() < 0.04
        assert np.linalg.norm(joints_m[:, J.PELVIS, ::2], axis=1).max() < 1.5
        assert np.linalg.norm(np.diff(joints_m[:, J.PELVIS], axis=0), axis=1).max() < 0.2


@pytest.mark.parametrize(
    ("kind", "least_m"), [("walk", 1), ("carry", 1.7), ("push", 1.3), ("pull", 1.3), ("other", 0.95)]
)
def test_moving_actions_cover_their_distance(takes, kind, least_m):
    for joints_m in (each for take in takes for each in during(take, kind)):
        assert np.linalg.norm((joints_m[-1] - joints_m[0])[J.PELVIS, ::2]) > least_m


def test_each_load_is_in_a_hand_during_its_lift_and_a_trolley_is_never_held(takes):
    truth, lifts = takes[1].truth, takes[1].lifts
    held = np.isfinite(truth.load_m[:, 0, 0])
    assert len(lifts) == 2
    assert held.sum() == pytest.approx(10 * sum(lift.destination.time_s - lift.origin.time_s for lift in lifts), abs=2)
    assert np.linalg.norm(truth.joints_m[held][:, HANDS] - truth.load_m[held, :1], axis=2).min(1).max() < 0.35
    assert np.isnan(takes[2].truth.load_m).all()


def test_an_unknown_episode_is_refused():
    with pytest.raises(InputError, match="hand_work"):
        action_sequence(0, QUICK, ["juggle"])
