from dataclasses import replace

import numpy as np
import pytest

from ergodepth.core.joints import Source
from ergodepth.ergonomics import LiftingTask, Task, TaskRow, assess, composite_index, lifting_duration, niosh
from ergodepth.ergonomics.angles import WRISTS, knuckles_m
from ergodepth.ergonomics.timing import smoothed
from ergodepth.simulate.cycle import work_cycle
from ergodepth.simulate.shot import SMALL, Shot


@pytest.mark.parametrize(
    ("load", "d", "coupling", "per_min", "ends"),
    [
        (44, 48, "fair", 0.2, [(23, 15, 16.3, 2.7), (23, 63, 14.5, 3.0)]),
        (44, 48, "poor", 0.2, [(10, 15, 35.1, 1.3), (12, 63, 24.6, 1.8)]),
        (35, 17, "poor", 0.2, [(15, 27, 28.0, 1.25), (20, 10, 18.1, 1.9)]),
        (26, 37, "fair", 3, [(10, 22, 34.9, None), (20, 59, 15.2, None)]),
    ],
)
def test_the_niosh_manuals_examples(load, d, coupling, per_min, ends):
    for h, v, rwl, index in ends:
        found = niosh(h=h, v=v, d=d, per_min=per_min, coupling=coupling, load=load, origin_v=ends[0][1], units="us")
        assert found.rwl == pytest.approx(rwl, rel=0.025)
        assert index is None or found.index == pytest.approx(index, abs=0.1)


def test_the_metric_example():
    assert niosh(h=40, v=30, d=60, per_min=1, duration="moderate", coupling="fair").rwl == pytest.approx(9.3, rel=0.01)


@pytest.mark.parametrize(("name", "edge"), [("h", 63), ("v", 175), ("d", 175), ("a", 135), ("per_min", 15)])
def test_the_limit_is_zero_just_beyond_each_range(name, edge):
    ideal = {"h": 25, "v": 75, "d": 25, "load": 10}
    assert niosh(**ideal).rwl == pytest.approx(23)
    assert niosh(**ideal | {name: edge}).rwl > 0
    assert (niosh(**ideal | {name: edge + 0.01}).rwl, niosh(**ideal | {name: edge + 0.01}).index) == (0, None)


def test_a_low_lift_has_its_own_frequency_and_coupling_columns():
    low, high = (niosh(h=25, v=v, d=25, per_min=13, coupling="fair") for v in (74.9, 75))
    assert (low.fm, low.cm, high.fm, high.cm) == (0, 0.95, 0.34, 1)


def test_durations():
    spells = [(1, 1), (1, 0.99), (1.01, 9), (2, 0.6), (2, 0.59), (2.01, 9), (8, 0), (8.01, 0)]
    expected = ["short", *["moderate"] * 3, *["long"] * 3, None]
    assert [lifting_duration(*spell) for spell in spells] == expected


def test_the_composite_index_adds_each_further_tasks_share():
    tasks = [LiftingTask(1.0, 2, low=True), LiftingTask(1.5, 1, low=True)]
    assert composite_index(tasks, "short") == pytest.approx(1.5 / 0.94 + 1.0 * (1 / 0.88 - 1 / 0.94))


@pytest.mark.parametrize("noise_m", [0, 0.015])
def test_a_lift_is_found_and_measured(short_cycle, noise_m):
    motion, (true,) = short_cycle.truth, short_cycle.lifts
    wander = smoothed(np.random.default_rng(0).normal(size=(len(motion.time_s), 72)), 7).reshape(-1, 24, 3) * 7**0.5
    (lift,) = assess(replace(motion, joints_m=motion.joints_m + noise_m * wander), short_cycle.body).lifts
    for found, meant in ((lift.origin, true.origin), (lift.destination, true.destination)):
        v_m = knuckles_m(motion.joints_m[np.abs(motion.time_s - meant.time_s).argmin()])[:, 1].mean()
        assert (found.h_m, found.v_m) == pytest.approx((meant.h_m, v_m), abs=0.01 + 2 * noise_m)
        assert found.a_deg == pytest.approx(meant.a_deg, abs=4 + 600 * noise_m)
    assert lift.governing.index is None and lift.lowest_rwl_kg < lift.governing.rwl


def test_setting_a_load_down_is_found_too(short_cycle):
    backwards = replace(
        short_cycle.truth, joints_m=short_cycle.truth.joints_m[::-1], load_m=short_cycle.truth.load_m[::-1]
    )
    (lift,) = assess(backwards, short_cycle.body).lifts
    assert lift.destination.v_m == pytest.approx(short_cycle.lifts[0].origin.v_m + 0.025, abs=0.01)  # The knuckles.


def test_bending_squatting_and_kneeling_with_empty_hands_are_no_lifts():
    cycle = work_cycle(2, ("bend", "squat", "kneel", "crawl"), Shot(SMALL, fps=10))
    assert assess(cycle.truth, cycle.body).lifts == ()


def test_template_arms_make_no_lift_of_a_load_that_is_not_seen(short_cycle):
    sources = short_cycle.truth.sources.copy()
    sources[:, WRISTS] = Source.TEMPLATE
    assert assess(replace(short_cycle.truth, sources=sources, load_m=None), short_cycle.body).lifts == ()


def test_the_task_gives_the_load_and_overrides_lifts(short_cycle):
    def scored(*rows):
        return assess(short_cycle.truth, short_cycle.body, Task(rows))

    loaded = scored(TaskRow(load_kg=15))
    (lift,) = loaded.lifts
    assert lift.governing.index == pytest.approx(15 / lift.governing.rwl)
    assert (loaded.worksheet.load_kg == 15 * loaded.lifting).all() and not loaded.lifting.all()
    assert scored(TaskRow(kind="no_lift")).lifts == ()
    (given,) = scored(TaskRow(lift.origin.time_s, lift.destination.time_s, "lift", origin_h_cm=50)).lifts
    assert (given.origin.h_m, given.origin.limit.hm) == (0.5, 0.5)
    for values, reason in (({"hands": "left"}, "one_hand"), ({"hours_per_day": 9}, "over_8_hours")):
        (outside,) = scored(TaskRow(load_kg=5, **values)).lifts
        assert (outside.out_of_scope, outside.governing) == ((reason,), None)
