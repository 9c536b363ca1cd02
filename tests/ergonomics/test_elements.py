"""Laws of work elements and the verdict, on seeded cycles of simulated work."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

from ergodepth.body.kinematics import forward_kinematics
from ergodepth.body.stance import Arm, Stance
from ergodepth.ergonomics import Task, TaskRow, assess, findings_of
from ergodepth.simulate.actions import action_sequence
from ergodepth.simulate.shot import SMALL, Shot

FPS = 10


@cache
def take(seed, *episodes):
    return action_sequence(seed, Shot(SMALL, fps=FPS), episodes)


def frames_of(filmed, kind):
    action = next(action for action in filmed.actions if action.kind == kind)
    return np.arange(round(FPS * action.start_s), min(round(FPS * action.end_s), len(filmed.truth.time_s)))


def cycle_of(filmed, kind, rest_s):
    """Return the frames of one action, with a rest on either side."""
    frames = frames_of(filmed, kind)
    return np.pad(frames, FPS * rest_s // 2, mode="edge")


def played(filmed, frames, noise_deg=0.0, seed=0):
    """Return some frames on end, with a tracker's kind of noise on every joint, and the error that it would state."""
    motion = replace(filmed.truth.at(frames), time_s=np.arange(len(frames)) / FPS)
    noise = gaussian_filter1d(np.random.default_rng(seed).normal(size=motion.rotvecs.shape), 2, axis=0)
    rotvecs = motion.rotvecs + np.radians(noise_deg) * noise / noise.std()
    joints_m = forward_kinematics(rotvecs, filmed.body.joints_m, motion.joints_m[:, 0])[1]
    return replace(motion, rotvecs=rotvecs, joints_m=joints_m, error_m=np.full((len(frames), 24), 0.03 * noise_deg))


def found(filmed, motion, *rows):
    return findings_of(assess(motion, filmed.body, Task(rows)))


def test_twenty_noisy_repeats_get_the_posture_score_of_one():
    """REBA's table C is its score before the point for repetition. An angle on a band's edge may still cost points."""
    gains, worst = [], []
    for seed in range(8):
        filmed = take(seed, "reach")
        cycle = cycle_of(filmed, "reach", rest_s=4)
        one, twenty = (
            assess(played(filmed, np.tile(cycle, n), noise, seed), filmed.body) for n, noise in ((1, 0), (20, 1))
        )
        alone, element = (findings_of(each).deciding for each in (one, twenty))
        assert 18 <= len(element.actions) <= 20  # Noise hides some repeats of a reach that is only just one.
        assert element.per_min == pytest.approx(60 * FPS / len(cycle), rel=0.11)
        score = int(one.reba.table_c[:, alone.typical.key_frame].max())
        gains.append(twenty.reba.table_c[:, element.typical.key_frame].max() - score)
        worst.append(twenty.reba.table_c.max() - score)
    assert set(gains) <= {0, 1, 2} and gains.count(0) >= 6 and np.count_nonzero(worst) > np.count_nonzero(gains)


@pytest.mark.parametrize("seed", range(3))
def test_one_heavy_lift_among_twenty_light_ones_sets_the_verdict(seed):
    filmed = take(seed, "lift")
    cycle = cycle_of(filmed, "lift", rest_s=10)
    motion, at = played(filmed, np.tile(cycle, 21)), np.random.default_rng(seed).integers(21)
    heavy = TaskRow(at * len(cycle) / FPS, (at + 1) * len(cycle) / FPS, load_kg=45)
    light, mixed = (found(filmed, motion, TaskRow(load_kg=3.5), *rows) for rows in ((), (heavy,)))
    assert mixed.risk > light.risk and (mixed.deciding.typical.load_kg, len(mixed.deciding.actions)) == (45, 1)
    assert len(light.deciding.actions) == 21


@pytest.mark.parametrize("episode", ["reach", "lift", "hold", "hand_work"])
@pytest.mark.parametrize("seed", range(2))
def test_adding_walking_or_rest_never_raises_the_verdict(seed, episode):
    filmed, walker = take(seed, episode), take(seed, "sit", "reach")  # One seed is one person.
    work = played(filmed, np.tile(np.arange(len(filmed.truth.time_s)), 2))
    rows = (TaskRow(load_kg=9, hours_per_day=4),) * (episode == "lift")
    before = found(filmed, work, *rows).risk
    for kind, times in (("rest", 400), ("walk", 10)):
        idle = played(walker, np.tile(frames_of(walker, kind), times))
        arrays = {
            name: np.concatenate([each, getattr(idle, name)])
            for name, each in vars(work).items()
            if np.shape(each)[:1] == work.time_s.shape
        }
        longer = replace(work, **arrays | {"time_s": np.append(work.time_s, work.time_s[-1] + 2 + idle.time_s)})
        assert found(filmed, longer, *rows).risk <= before


@pytest.mark.parametrize("seen", [True, False])
@pytest.mark.parametrize("episode", ["reach", "lift", "lower", "carry"])
@pytest.mark.parametrize("seed", range(2))
def test_more_load_or_rate_never_lowers_the_verdict(seed, episode, seen):
    filmed = take(seed, episode)
    motion = filmed.truth if seen else replace(filmed.truth, load_m=np.nan * filmed.truth.load_m)
    risks = [
        [found(filmed, motion, TaskRow(load_kg=load_kg, lifts_per_min=per_min)).risk for per_min in (0.2, 8)]
        for load_kg in (0, 2, 3, 9, 30)
    ]
    assert (np.diff(risks, axis=0) >= 0).all() and (np.diff(risks, axis=1) >= 0).all()
    assert risks[-1][-1] > risks[0][0]


def test_other_places_are_other_elements_and_the_score_is_not_the_worst_repeats(acted, body):
    stoop, worse, high = Stance(70), Stance(70, neck=(30, 0, 0)), Stance(arms=(Arm(130, 0),) * 2)
    steps = [step for stance in (stoop, stoop, high, worse, stoop) for step in ((Stance(), 18), (stance, 2))]
    elements = [each for each in findings_of(assess(acted(*steps), body)).elements if each.kind == "reach"]
    (low,) = (each for each in elements if len(each.actions) == 4)
    assert len(elements) == 2 and low.risk < low.could_be == max(action.risk for action in low.actions)
