"""The same work with another load, height or body."""

import numpy as np
import pytest

from ergodepth import Lock
from ergodepth.body.files.models import default_body
from ergodepth.body.stance import Arm, Leg, Stance
from ergodepth.core.errors import InputError
from ergodepth.design.redo.task import task_for
from ergodepth.design.what_if import what_if
from ergodepth.ergonomics import Task, TaskRow, WhatIf, assess
from ergodepth.ergonomics.angles import ANKLES, FEET, HANDS, HIPS, facing
from ergodepth.results.result import Result

STOOPING = Stance(70, 20, arms=(Arm(70, 10), Arm(80, 10)))
SQUATTING = Stance(30, 15, legs=(Leg(90, 130),) * 2, arms=(Arm(70, 10),) * 2)


KNEELING = Stance(25, 15, legs=(Leg(6, 103, 3, 0, 40),) * 2, arms=(Arm(45, 15, 30),) * 2)
MIDDLE = 30


@pytest.fixture
def changed(acted, body):
    """Return the results of standing idle, working for five seconds and standing again; and of that after a change."""

    def results(stance, posture="bend", rows=(), **changes):
        was = Result(acted((Stance(), 2), (stance, 5, posture), (Stance(), 2), fps=7), body, task=Task(rows))
        return was, what_if(was, **changes)

    return results


@pytest.mark.parametrize(
    ("stance", "before", "raise_m", "after"),
    [
        (STOOPING, "bend", 0.5, "stand"),
        (STOOPING, "bend", -0.1, "bend"),
        (SQUATTING, "squat", 0.6, "stand"),
        (KNEELING, "kneel", 0.5, "stand"),
        (KNEELING, "kneel", 0.05, "kneel"),
    ],
)
def test_the_hands_follow_the_work_in_the_posture_that_it_now_calls_for(changed, stance, before, raise_m, after):
    was, now = changed(stance, before, raise_m=raise_m)
    moved_m = now.motion.joints_m - was.motion.joints_m
    assert moved_m[MIDDLE, HANDS] == pytest.approx(np.array([[0, raise_m, 0]] * 2), abs=0.02)
    assert facing(*now.motion.joints_m[MIDDLE, HIPS]) == pytest.approx([0, 0, 1], abs=0.15)
    assert now.motion.posture[[0, MIDDLE]].tolist() == ["stand", after] and not now.out_of_reach.any()
    if after == "stand":
        assert now.assessment.angles.knee_flexion_deg[:, MIDDLE].max() < 25


def test_one_working_hand_is_enough_to_set_a_work_height(changed):
    was, now = changed(Stance(arms=(Arm(), Arm(70, 20, 0))), "stand", work_height_m=1.4)
    idle_m, working_m = now.motion.joints_m[MIDDLE, HANDS, 1]
    assert working_m == pytest.approx(1.4, abs=0.02)
    assert idle_m == pytest.approx(was.motion.joints_m[MIDDLE, HANDS[0], 1], abs=0.06)


def test_work_above_a_persons_reach_is_infeasible_and_says_when(changed):
    now = changed(STOOPING, raise_m=1.9)[1]
    assert now.out_of_reach[MIDDLE] and not now.out_of_reach[[0, -1]].any() and now.findings.verdict == "infeasible"
    assert "out of reach" in now.notes[0]


def test_another_body_has_its_hands_in_the_same_place_and_its_own_feet_on_the_floor(changed):
    other = default_body("female").shaped()
    was, now = changed(STOOPING, body=other)
    assert now.motion.joints_m[MIDDLE, HANDS] == pytest.approx(was.motion.joints_m[MIDDLE, HANDS], abs=0.02)
    assert now.motion.joints_m[MIDDLE, FEET, 1] == pytest.approx(other.joints_m[FEET, 1], abs=0.001)
    assert not now.out_of_reach.any()


def test_a_locked_foot_and_a_locked_hand_stay_where_they_are_put(changed):
    foot_m, hand_m = (0.3, 0, 0.25), (-0.3, 0.8, 0.6)
    now = changed(STOOPING, locks=(Lock("left_foot", foot_m, 4), Lock("right_hand", hand_m, 4)))[1]
    assert now.motion.joints_m[MIDDLE, ANKLES[0], ::2] == pytest.approx(foot_m[::2], abs=0.02)
    assert now.motion.joints_m[MIDDLE, HANDS[1]] == pytest.approx(hand_m, abs=0.02) and not now.infeasible


@pytest.mark.parametrize(("loads_kg", "expected"), [((None, 0), [8, 8, 0]), ((1, 5), [1, 8, 0]), ((20, 10), [8, 8, 0])])
def test_a_new_load_replaces_the_heaviest_or_else_is_stated_throughout(acted, body, loads_kg, expected):
    motion = acted((Stance(), 3), fps=1)
    task = Task(tuple(TaskRow(at, at + 1, load_kg=load_kg, held="always") for at, load_kg in enumerate(loads_kg)))
    task = task_for(assess(motion, body, task), WhatIf(load_kg=8))
    assert assess(motion, body, task).worksheet.load_kg.tolist() == expected  # Nothing is held in the last second.


@pytest.mark.parametrize(
    "values", [{"raise_m": -2.6}, {"work_height_m": 3.1}, {"work_height_m": -0.1}, {"raise_m": 0, "work_height_m": 1}]
)
def test_an_impossible_change_is_refused(values):
    with pytest.raises(InputError, match="height"):
        WhatIf(**values)
