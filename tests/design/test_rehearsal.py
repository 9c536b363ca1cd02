"""A worker who mimes a lift with a box of the scene."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from ergodepth import Result, TrackSettings, load_result, rehearse, save_result, track
from ergodepth.benchmarks.design.mimed import as_tracked, box_at, mimed
from ergodepth.core.joints import Source
from ergodepth.design.lift_scores import lift_scores
from ergodepth.design.rehearsal import Rehearsal
from ergodepth.ergonomics.angles import HANDS, WRISTS
from ergodepth.results.scenery import props_at
from ergodepth.simulate.shot import SMALL, Shot


@cache
def take(seed=1):
    return mimed(seed, Shot(SMALL, fps=15, direction_deg=40))


def followed(things, motion):
    (rehearsal := Rehearsal(things)).follow(motion)
    return rehearsal


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_box_is_taken_carried_and_set_down_on_its_support(seed):
    filmed, things, (grasp_s, release_s, level_m) = take(seed)
    (lift,) = followed(things, filmed.truth).lifts
    assert (lift.grasp_s, lift.release_s) == pytest.approx((grasp_s, release_s), abs=0.5)
    assert lift.destination.place_m[1] == pytest.approx(level_m, abs=0.02)


def test_it_is_the_same_from_depth_and_a_frame_at_a_time():
    filmed, things, (_grasp_s, _release_s, level_m) = take()
    motion, things = track(filmed.recording, TrackSettings(causal=True)), as_tracked(things, filmed.truth)
    stepwise = Rehearsal(things)
    for frame in range(len(motion.time_s)):
        stepwise.follow(motion.at(np.arange(max(frame - 3, 0), frame + 1)))
    (lift,), (same,) = followed(things, motion).lifts, stepwise.lifts
    assert lift.destination == same.destination and lift.destination.place_m[1] == pytest.approx(level_m)


def test_hands_that_pass_and_a_box_without_a_mass_move_nothing():
    filmed, (box, *stands), (grasp_s, release_s, _level_m) = take()
    truth = filmed.truth
    hands_m = truth.joints_m[np.searchsorted(truth.time_s, (grasp_s + release_s) / 2), HANDS]
    passed = box_at(hands_m.mean(0), np.array([box.sides_m[0], 0.1, 0.1]), hands_m)
    for things in ((passed,), (replace(box, mass_kg=None), *stands)):
        rehearsal = Rehearsal(things)
        for frame in range(len(truth.time_s)):
            rehearsal.follow(truth.at(np.array([frame])))
            assert rehearsal.things(truth.joints_m[frame]) == things


def test_a_box_that_is_let_go_in_the_air_goes_back():
    filmed, (box, *stands), _move = take()
    things = box, *(each for each in stands if np.allclose(each.place_m[::2], box.place_m[::2]))
    rehearsal = followed(things, filmed.truth)
    assert not rehearsal.lifts and rehearsal.things(filmed.truth.joints_m[-1]) == things


def test_a_hidden_hand_that_is_guessed_badly_does_not_lose_the_box():
    filmed, things, _move = take()
    joints_m, sources = filmed.truth.joints_m.copy(), filmed.truth.sources.copy()
    joints_m[:, HANDS[1], 1] += 0.3
    sources[:, WRISTS] = Source.MEASURED, Source.TEMPLATE
    assert len(followed(things, replace(filmed.truth, joints_m=joints_m, sources=sources)).lifts) == 1


def test_the_lift_is_scored_with_the_mass_for_three_bodies_and_is_stored(tmp_path):
    filmed, things, (_grasp_s, _release_s, level_m) = take()
    result = rehearse(Result(filmed.truth, filmed.body), things)
    (lift,) = result.assessment.lifts
    assert lift.conditions.load_kg == 10 and not lift.proposed
    scores = lift_scores(replace(result, scene=things[1:]), followed(things, filmed.truth).lifts[0])
    assert [each.who for each in scores] == ["Worker", "Woman, P5", "Man, P95"]
    assert all(each.risk is not None for each in scores)
    stored = load_result(save_result(result, tmp_path / "a", report=False).folder)
    first, last = (props_at(stored, frame) for frame in (0, len(filmed.truth.time_s) - 1))
    assert first == things[:1] and last[0].place_m[1] == pytest.approx(level_m) and stored.fixtures == things[1:]
