"""The same work with another load, height or body."""

import numpy as np
import pytest

from ergodepth.body.files.models import default_body
from ergodepth.body.stance import Arm, Leg, Stance
from ergodepth.core.errors import InputError
from ergodepth.design.changed_task import task_for
from ergodepth.design.changed_work import motion_for
from ergodepth.ergonomics import Task, TaskRow, WhatIf, assess
from ergodepth.ergonomics.angles import ANKLES, FEET, HANDS, HIPS, facing, knuckles_m

STOOPING = Stance(70, 20, arms=(Arm(70, 10), Arm(80, 10)))
SQUATTING = Stance(30, 15, legs=(Leg(90, 130),) * 2, arms=(Arm(70, 10),) * 2)


@pytest.fixture
def changed(acted, body):
    """Return a motion of standing idle and then working, what a change makes of it, and the frames out of reach."""

    def motions(stance, change, posture="bend", other=body, rows=()):
        motion = acted((Stance(), 1), (stance, 2, posture), fps=4)
        return motion, *motion_for(motion, assess(motion, body, Task(rows)), change, other)

    return motions


@pytest.mark.parametrize(
    ("stance", "before", "raise_m", "after"),
    [(STOOPING, "bend", 0.5, "stand"), (STOOPING, "bend", -0.1, "bend"), (SQUATTING, "squat", 0.6, "stand")],
)
def test_the_hands_follow_the_work_and_the_feet_stay(changed, stance, before, raise_m, after):
    was, now, missed = changed(stance, WhatIf(raise_m=raise_m), before)
    moved_m = now.joints_m - was.joints_m
    assert moved_m[-1, HANDS] == pytest.approx(np.array([[0, raise_m, 0]] * 2), abs=0.02)
    assert abs(moved_m[:, ANKLES + FEET]).max() < 0.01 and abs(moved_m[0]).max() < 1e-6
    assert facing(*now.joints_m[-1, HIPS]) == pytest.approx([0, 0, 1], abs=0.1)
    assert now.posture[[0, -1]].tolist() == ["stand", after] and not missed.any()


def test_one_working_hand_is_enough_to_set_a_work_height(changed):
    was, now, _ = changed(Stance(arms=(Arm(), Arm(70, 90, 0))), WhatIf(work_height_m=1.4), "stand")
    idle_m, working_m = now.joints_m[-1, HANDS, 1]
    assert working_m == pytest.approx(1.4, abs=0.02)
    assert idle_m == pytest.approx(was.joints_m[-1, HANDS[0], 1], abs=0.05)  # It hangs from a trunk that tilts.


def test_a_work_height_moves_a_lifts_origin_and_leaves_its_destination(changed):
    was, now, _ = changed(STOOPING, WhatIf(work_height_m=0.8), rows=(TaskRow(1.5, 2.5, "lift"),))
    assert knuckles_m(now.joints_m[6])[:, 1].mean() == pytest.approx(0.8, abs=0.02)
    assert now.joints_m[10, HANDS, 1].mean() == pytest.approx(was.joints_m[10, HANDS, 1].mean(), abs=0.02)


def test_work_above_a_persons_reach_is_flagged_only_while_they_work(changed):
    assert changed(STOOPING, WhatIf(raise_m=1.9))[2].tolist() == [False] * 4 + [True] * 8


def test_another_body_has_its_own_feet_in_the_same_place(changed):
    other = default_body("female").shaped()
    was, now, missed = changed(STOOPING, WhatIf(sex="female"), other=other)
    assert now.joints_m[-1, HANDS] == pytest.approx(was.joints_m[-1, HANDS], abs=0.02) and not missed.any()
    assert now.joints_m[:, ANKLES, ::2] == pytest.approx(was.joints_m[:, ANKLES, ::2], abs=0.01)
    assert now.joints_m[0, ANKLES, 1] == pytest.approx(other.joints_m[ANKLES, 1], abs=0.01)


@pytest.mark.parametrize(("loads_kg", "expected"), [((None, 0), [8, 8, 0]), ((1, 5), [1, 8, 0]), ((20, 10), [8, 8, 0])])
def test_a_new_load_replaces_the_heaviest_or_else_is_stated_throughout(acted, body, loads_kg, expected):
    motion = acted((Stance(), 3), fps=1)
    task = Task(tuple(TaskRow(at, at + 1, load_kg=load_kg, held="always") for at, load_kg in enumerate(loads_kg)))
    task = task_for(motion, assess(motion, body, task), WhatIf(load_kg=8))
    assert assess(motion, body, task).worksheet.load_kg.tolist() == expected  # Nothing is held in the last second.


@pytest.mark.parametrize(
    "values", [{"raise_m": -2.6}, {"work_height_m": 3.1}, {"work_height_m": -0.1}, {"raise_m": 0, "work_height_m": 1}]
)
def test_an_impossible_change_is_refused(values):
    with pytest.raises(InputError, match="height"):
        WhatIf(**values)
