"""A whole day's risk does not depend on how the day is divided."""

import numpy as np
import pytest

from ergodepth.ergonomics import LiftingTask, cumulative_strain_index, variable_lifting_index
from ergodepth.ergonomics.methods.strain import hours_multiplier
from ergodepth.study.day import Day, alone
from ergodepth.study.digest import typed_digest
from ergodepth.study.entries import Entry
from ergodepth.study.unit_task import UnitTask

from .typed import HAND, LIFT, rows

BORDERLINE = {"load_kg": 12, "lifts_per_min": 4, "origin_h_cm": 30, "origin_v_cm": 70, "destination_v_cm": 100}


def day_of(*spells):
    entries = [
        Entry({name: str(value) for name, value in {**work, "hours_per_day": hours}.items()}) for work, hours in spells
    ]
    return Day("", [(task := UnitTask(entry, [typed_digest(entry)]), task.hours) for entry in entries])


def random_work(rng):
    lift = {
        "load_kg": rng.integers(3, 25), "lifts_per_min": rng.choice([0.2, 0.5, 1, 2, 4, 8, 12]),
        "origin_h_cm": rng.integers(25, 70), "origin_v_cm": rng.integers(10, 160),
        "destination_v_cm": rng.integers(10, 160), "hands": rng.choice(["both"] * 5 + ["left"]),
    }  # fmt: skip
    hand = {
        "effort": rng.integers(1, 6),
        "exertions_per_min": rng.integers(2, 30),
        "duty_percent": rng.integers(10, 90),
    }
    posture = {"trunk_flexion_deg": rng.integers(0, 80)}
    return [lift, lift | posture, hand, hand | posture, posture, lift | hand][rng.integers(6)]


@pytest.mark.parametrize("seed", range(60))
def test_dividing_or_reordering_a_day_changes_nothing_and_no_task_is_worse_alone(seed):
    rng = np.random.default_rng(seed)
    spells = [(random_work(rng), rng.choice([0.5, 1, 2, 4, 5])) for _ in range(rng.integers(1, 5))]
    cuts = [
        (work, hours * share)
        for work, hours in spells
        for share in [[1], [0.5, 0.5], [0.25, 0.125, 0.625]][rng.integers(3)]
    ]
    whole, divided = day_of(*spells), day_of(*(cuts[at] for at in rng.permutation(len(cuts))))
    assert (divided.risk, divided.scores, divided.burden_numbers()) == (
        whole.risk,
        whole.scores,
        whole.burden_numbers(),
    )
    assert divided.risk_hours == pytest.approx(whole.risk_hours)
    for task, _hours in whole.spells:
        assert alone(task).risk == task.risk
        assert (whole.risk_of(task) or 0) >= (task.risk or 0) or (task.risk == 1 and whole.hours > 8)


def test_four_hours_of_a_lift_are_medium_in_any_number_of_parts():
    assert day_of((BORDERLINE, 1)).risk == 1
    assert [day_of(*[(BORDERLINE, 4 / parts)] * parts).risk for parts in (1, 2, 4, 16)] == [2] * 4


def test_eight_hours_of_hand_work_are_high_in_three_parts():
    hand = HAND | {"effort": 2.5, "exertions_per_min": 14}
    assert (day_of((hand, 8 / 3)).risk, day_of((hand, 8)).risk, day_of(*[(hand, 8 / 3)] * 3).risk) == (0, 3, 3)


def test_rest_counts_only_where_it_is_stated():
    spells, rested = BORDERLINE | {"lifting_hours": 1}, BORDERLINE | {"lifting_hours": 1, "recovery_hours": 1.5}
    assert [day_of((each, 2), (each, 2)).risk for each in (spells, rested)] == [2, 1]
    assert day_of((rested, 2), (BORDERLINE, 2)).risk == 2


def test_easy_lifts_keep_their_risk_beside_a_hard_one():
    day = day_of((LIFT | {"load_kg": 3}, 3), (LIFT | {"load_kg": 20}, 1))
    assert [day.risk_of(task) for task, _hours in day.spells] == [1, 2] and day.risk_hours.tolist() == [0, 3, 1, 0, 0]


def test_the_indices_of_a_day_match_worked_examples():
    assert variable_lifting_index([LiftingTask(1.2, 1, False), LiftingTask(0.8, 2, False)], "long") == pytest.approx(
        1.99, abs=0.005
    )
    tasks = [(index / hours_multiplier(4), 4) for index in (8, 5)]
    assert cumulative_strain_index(tasks) == pytest.approx(9.5, abs=0.05)


def test_a_worker_who_rotates_has_the_risk_of_both_jobs_together(study):
    for job, task in (("Loading", "Boxes"), ("Sorting", "Trays")):
        study.put("tasks", job=job, task=task, hours_per_day=1.5, **BORDERLINE)
        study.put("workers", worker="A", job=job)
    outcome = study.outcome()
    assert [day.risk for day in (*outcome.jobs, *outcome.workers)] == [1, 1, 2]
    plan = [row for row in rows(study) if any(cell.startswith("To be decided") for cell in row)]
    assert len(plan) == 2 and all("in the day of A: Variable lifting index 1.55" in row[2] for row in plan)


def test_a_recorded_lift_is_pooled_as_a_typed_one_is(study, stored):
    said = {"recordings": stored, "load_kg": 5, "lifts_per_min": 6, "grip": "good"}
    study.put_all({"jobs": [{"process": "P", "job": job} for job in ("Whole", "Split")]})
    study.put("tasks", job="Whole", task="All", hours_per_day=4, **said)
    study.put_all({"tasks": [{"job": "Split", "task": part, "hours_per_day": 1, **said} for part in range(4)]})
    whole, split = map(study.outcome().job, ("Whole", "Split"))
    assert whole.scores == split.scores and whole.risk_hours == pytest.approx(split.risk_hours)
    assert [each[1] for each in whole.spells[0][0].worst.methods if each[0] == "niosh"] == [whole.scores[0].value]


def test_slightly_harder_parts_never_rank_below_the_whole():
    parts = [(BORDERLINE | {"load_kg": 9.5 + more}, 1) for more in (0, 0.1, 0.2, 0.3)]
    assert day_of(*parts).exposure == day_of((parts[0][0], 4)).exposure == 4
