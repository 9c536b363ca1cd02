"""The Strain Index, hand activity, Liberty Mutual's equations and LiFFT: worked examples, ranges, and motion."""

from types import SimpleNamespace

import numpy as np
import pytest

from ergodepth import InputError
from ergodepth.body.stance import Arm, Stance
from ergodepth.ergonomics import (
    ManualTask,
    Task,
    TaskRow,
    assess,
    findings_of,
    hand_activity_by_speed,
    hand_activity_level,
    hand_force_limits,
    lifft_damage,
    lifft_percent,
    strain_index,
)
from ergodepth.ergonomics.methods.liberty import _walked_m


@pytest.mark.parametrize(
    ("effort", "per_min", "seconds", "flexion", "extension", "hours", "index"),
    [
        (2, 10, 1, 0, 0, 8, 5.17),
        (3, 12, 2, 20, 0, 4, 11.7),
        (5, 2, 3, 0, 45, 2, 3.68),
        (0.5, 120, 0.2, 0, 20, 6, 18.37),
    ],
)
def test_the_strain_index(effort, per_min, seconds, flexion, extension, hours, index):
    found = strain_index(
        effort=effort, per_min=per_min, seconds=seconds, hours=hours, flexion_deg=flexion, extension_deg=extension
    )
    assert found == pytest.approx(index, rel=2e-3)


def test_the_level_of_hand_activity_and_its_limits():
    for per_s, duty, level in [(0.25, 30, 2.39), (0.5, 50, 4.53), (1, 70, 6.67), (2, 90, 8.24)]:
        assert hand_activity_level(per_min=60 * per_s, duty_percent=duty) == pytest.approx(level, abs=0.006)
    for speed, duty, level in [(400, 30, 1.43), (700, 50, 4.68), (1200, 80, 8.43)]:
        assert hand_activity_by_speed(speed_mm_per_s=speed, duty_percent=duty) == pytest.approx(level, abs=0.006)
    assert hand_force_limits(5) == pytest.approx((0.8, 2.8)) and hand_force_limits(7)[0] == 0


@pytest.mark.parametrize(
    ("sex", "task", "loads_kg"),
    [
        ("female", ManualTask(kind="lift", h_m=0.38, v_m=1.03, rise_m=0.51, per_min=1), (15.56, 12.83)),
        ("male", ManualTask(kind="pull_initial", v_m=1.2, distance_m=20, per_min=1), (22.91, 19.23, 15.92)),
        ("male", ManualTask(kind="pull_sustained", v_m=1.2, distance_m=20, per_min=1), (13.77, 11.38, 9.24)),
        ("female", ManualTask(kind="push_initial", v_m=1, distance_m=15, per_min=0.2), (25.94, 22.19)),
        ("female", ManualTask(kind="push_sustained", v_m=1, distance_m=15, per_min=0.2), (14.67, 11.84)),
        ("female", ManualTask(kind="carry", v_m=0.8, distance_m=5, per_min=2), (16.1, 13.59)),
        ("male", ManualTask(kind="lower", h_m=0.4, v_m=0.6, rise_m=0.6, per_min=4), (29.98, 23.83)),
    ],
)
def test_what_people_accept(sex, task, loads_kg):
    acceptable = task.acceptable(sex)
    for percent, load_kg in zip((50, 75, 90), loads_kg, strict=False):
        assert acceptable.at(percent) == pytest.approx(load_kg, abs=0.011)
        assert acceptable.percent_capable(load_kg) == pytest.approx(percent, abs=0.1)


def test_a_days_damage():
    for load_kg, lever_m, lifts, damage, percent in [
        (13, 0.4, 400, 0.00424, 32.7),
        (13.608, 0.4064, 760, 0.00911, 40.6),
    ]:
        found = lifft_damage(load_kg=load_kg, lever_m=lever_m, lifts=lifts)
        assert (found, lifft_percent(found)) == pytest.approx((damage, percent), rel=2e-3)


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (lambda: strain_index(effort=30, per_min=1, seconds=1, hours=1), "effort must be from 0 to 10"),
        (lambda: strain_index(effort=3, per_min=40, seconds=2, hours=1), "do not fit in a minute"),
        (
            lambda: ManualTask(kind="lift", h_m=0.7, v_m=1, rise_m=0.5, per_min=1).acceptable("female"),
            "a reach of 0.70",
        ),
        (lambda: ManualTask(kind="carry", v_m=0.9, distance_m=9, per_min=4).acceptable("male"), "36 m a minute"),
        (lambda: hand_activity_level(per_min=30, duty_percent=0.6), "Give percent, as in 60"),
        (lambda: hand_activity_by_speed(speed_mm_per_s=400, duty_percent=0.3), "Give percent, as in 30"),
        (lambda: lifft_damage(load_kg=10, lever_m=40, lifts=1), "lever_m must be"),
    ],
)
def test_input_outside_a_range_gives_its_reason(call, reason):
    with pytest.raises(InputError, match=reason):
        call()


def rated(motion, body, **said):
    return findings_of(assess(motion, body, Task((TaskRow(**said),)))).by_method


def test_exertions_and_duty_cycle_come_from_the_hand_that_moves(acted, body):
    def reaching(share):
        return Stance(arms=(Arm(10, 0, 80), Arm(10 + 50 * share, 0, 80 - 50 * share)))

    stroke = [(reaching(np.sin(np.pi * step / 10) ** 2), 0.1) for step in range(10)]
    motion = acted(*[*stroke, (reaching(0), 2.0)] * 8)
    found = rated(motion, body, effort=3, hours_per_day=5)
    (hand,) = found["strain_index"].summary["strain_index"]
    assert hand["side"] == "right" and hand["per_min"] == pytest.approx(20, abs=1.5)
    assert hand["duty_percent"] == pytest.approx(33, abs=6)
    assert (found["strain_index"].risk, found["hand_activity"].risk) == (3, 2)
    for said, provisional in (
        ({}, True),
        ({"strokes": True}, False),
        ({"exertions_per_min": 20, "duty_percent": 30}, False),
    ):
        task = Task((TaskRow(effort=3, hours_per_day=5, **said),))
        assert ("strokes" in findings_of(assess(motion, body, task)).needs) == provisional
    assert not rated(motion, body, effort=3, hours_per_day=5, strokes=False)["strain_index"].assessed
    short = rated(motion, body, effort=3, hours_per_day=3)["hand_activity"]
    assert (short.value, short.assessed) == (None, False) and "4 hours" in short.meaning
    assert rated(motion, body)["strain_index"].needs == ("effort",)
    assert rated(acted((Stance(), 20)), body, effort=3, hours_per_day=5)["strain_index"].needs == (
        "exertions_per_min",
        "duty_percent",
    )


def test_a_seen_lift_gives_shares_and_damage(short_cycle):
    found, (lift,) = (
        rated(short_cycle.truth, short_cycle.body, load_kg=12, lifts_per_min=2, hours_per_day=3),
        short_cycle.lifts,
    )
    low, high = lift.origin, lift.destination
    task = ManualTask(
        kind="lift", per_min=2, h_m=(low.h_m + high.h_m) / 2, v_m=(low.v_m + high.v_m) / 2, rise_m=high.v_m - low.v_m
    )
    assert found["liberty"].value == pytest.approx(task.acceptable("female").percent_capable(12), abs=4)
    assert (
        lifft_damage(load_kg=12, lever_m=0.4, lifts=360)
        < found["lifft"].details
        < lifft_damage(load_kg=12, lever_m=0.8, lifts=360)
    )


def test_a_push_takes_its_forces_from_the_task_and_out_of_range_is_rated_as_the_nearest_task(short_cycle):
    said = {
        "handling": "push",
        "initial_force_kg": 22.19,
        "sustained_force_kg": 5,
        "moves_per_min": 0.2,
        "hand_height_cm": 100,
    }
    inside, outside = (
        rated(short_cycle.truth, short_cycle.body, distance_m=each, **said)["liberty"] for each in (15, 80)
    )
    assert inside.value == pytest.approx(75, abs=0.1)
    assert outside.value < 75 and outside.risk == 2 and "nearest task" in outside.meaning
    assert "a distance of 80.0 m" in outside.meaning


def test_a_way_that_lasts_a_whole_number_of_seconds_is_measured_to_its_end():
    time_s = np.arange(400) / 10
    work = SimpleNamespace(time_s=time_s, geometry=SimpleNamespace(ground_m=np.array([time_s, 0 * time_s])))
    assert [_walked_m(work, slice(start, start + 51)) for start in range(300)] == pytest.approx([5] * 300)
