"""Which movements of the hands are lifts, and how each is measured, on made-up paths."""

import numpy as np
import pytest

from ergodepth.body.stance import Stance
from ergodepth.core.joints import Joint, Source
from ergodepth.ergonomics import Task, TaskRow, assess, findings_of
from ergodepth.ergonomics.angles import ANKLES, HANDS, WRISTS


@pytest.fixture
def moving(acted):
    """Make a motion whose hands pass (seconds, height, ahead, width) keys, in metres."""

    def motion(*keys):
        times_s, *paths_m = np.transpose([(*key, *(0.4, 0.4)[len(key) - 2 :]) for key in keys])
        made = acted((Stance(), times_s[-1]))
        height_m, ahead_m, width_m = (np.interp(made.time_s, times_s, path_m) for path_m in paths_m)
        for hand, outward in zip(HANDS, (0.5, -0.5), strict=True):
            made.joints_m[:, hand] = np.column_stack([outward * width_m, height_m, ahead_m])
        made.joints_m[:, WRISTS, 1] = height_m[:, None]
        return made

    return motion


def move(low, high, seconds=2):
    return (0, *low), (1, *low), (1 + seconds, *high), (2 + seconds, *high)


@pytest.mark.parametrize(
    ("keys", "heights_m"),
    [
        (move([0.5], [0.9]), [(0.5, 0.9)]),
        (move([0.9], [0.5]), [(0.9, 0.5)]),
        (move([0.5], [0.8]), []),
        (move([0.5, 0.1], [0.9, 0.1]), []),
        (move([0.5, 0.2], [0.9, 0.2]), []),
        (move([0.5, 0.16], [0.9, 0.4]), []),
        (move([0.5, 0.4, 0.1], [0.9, 0.4, 0.1]), []),
        (move([0.5, 0.4, 0.9], [0.9, 0.4, 0.9]), []),
        (move([0.5, 0.4, 0.3], [0.9, 0.4, 0.7]), []),
        (move([0.5, 0.4, 0.3], [0.9, 0.4, 0.4]), [(0.5, 0.9)]),
        ([(0, 0.5), (1, 0.5), (3, 1.4)], []),
        ([(0, 0.3), (1, 0.3), (2, 0.7), (3, 0.7), (4, 1.1), (5, 1.1)], [(0.3, 1.1)]),
        ([(0, 1.0, 0.3), (1, 1.0, 0.3), (3, 0.4), (4, 0.4), (6, 0.9), (7, 0.9)], [(0.4, 0.9)]),
        ([(0, 1.0, 0.5), (1, 1.0, 0.5), (3, 0.4), (4, 0.4), (6, 0.9, 0.3), (7, 0.9, 0.3)], [(1.0, 0.4)]),
        ([*move([0.4], [1.0]), (6, 0.5), (7, 0.5)], [(0.4, 1.0), (1.0, 0.5)]),
    ],
    ids=[
        "up", "down", "too short", "hanging", "not held out", "not held out below",
        "clasped", "too wide", "spreading", "slipping a little",
        "no pause at the top", "a rest on the way", "down empty", "up empty", "up and down again",
    ],
)  # fmt: skip
def test_what_counts_as_a_lift(moving, body, keys, heights_m):
    found = [(lift.origin.v_m, lift.destination.v_m) for lift in assess(moving(*keys), body).lifts]
    assert found == [pytest.approx(ends_m, abs=0.02) for ends_m in heights_m]


def test_hands_at_different_heights_hold_no_load(moving, body):
    motion = moving(*move([0.5], [0.9]))
    motion.joints_m[:, Joint.LEFT_HAND, 1] += 0.3
    assert assess(motion, body).lifts == ()


@pytest.mark.parametrize(("rise_cm", "reasons"), [(75, ()), (77, ("too_fast",))])
def test_a_fast_lift_is_outside_the_equation(acted, body, rise_cm, reasons):
    row = TaskRow(1, 2, "lift", origin_v_cm=20, destination_v_cm=20 + rise_cm)
    (lift,) = assess(acted((Stance(), 3)), body, Task((row,))).lifts
    assert (lift.origin.v_m, lift.d_m, lift.out_of_scope) == (0.2, pytest.approx(rise_cm / 100), reasons)


@pytest.mark.parametrize(("walked_m", "kinds"), [(1.4, ["lift"]), (1.6, ["lift", "carry", "lower"])])
def test_a_load_that_goes_further_than_a_step_or_two_is_carried(acted, body, walked_m, kinds):
    motion = acted((Stance(), 6))
    motion.joints_m[..., 2] += np.interp(motion.time_s, (2, 4), (0, walked_m))[:, None]
    found = assess(motion, body, Task((TaskRow(0, 6, "lift", load_kg=9, origin_v_cm=20, destination_v_cm=40),)))
    assert [action.kind for action in found.actions] == kinds
    hanging_m = found.angles.hand_height_m[0, 0]
    rises_m = [action.lift.d_m for action in found.actions if action.kind != "carry"]
    assert rises_m == pytest.approx([0.2] if len(kinds) == 1 else [hanging_m - 0.2, hanging_m - 0.4], abs=0.01)


def test_hidden_feet_stay_where_they_were_last_seen_and_a_hidden_hand_is_as_high_as_the_other(moving, body):
    motion, task = moving((0, 0.6), (9, 0.6)), Task((TaskRow(5, 8, "lift"),))
    (seen,) = assess(motion, body, task).lifts
    motion.joints_m[:40, ANKLES, 2] -= 0.1  # Longer ago, they stood elsewhere.
    motion.joints_m[46:70, ANKLES, 2] += 0.2
    motion.joints_m[:, Joint.RIGHT_HAND, 1] += 0.2
    motion.sources[46:70, ANKLES] = motion.sources[:, Joint.RIGHT_WRIST] = Source.TEMPLATE
    (hidden,) = assess(motion, body, task).lifts
    assert (hidden.origin.h_m, hidden.origin.v_m) == pytest.approx((seen.origin.h_m, 0.6), abs=1e-3)
    assert (seen.marked, hidden.marked) == (False, True)


def test_each_task_has_its_own_rate_over_the_15_minutes_round_a_lift(acted, body):
    lifts = [TaskRow(start_s, start_s + 2, "lift") for start_s in (10, 20, 30, 510, 1050, 1530)]
    task = Task((TaskRow(0, 60, name="a"), TaskRow(60, name="b"), *lifts))
    rates = [lift.seen_per_min for lift in assess(acted((Stance(), 1980), fps=0.5), body, task).lifts]
    assert rates == pytest.approx([3] * 3 + [1 / 15] * 3)


@pytest.mark.parametrize(("v_cm", "index"), [(75, 10 / 23 / 0.34), (74, None)])
def test_the_composite_index_of_like_lifts_is_their_index_at_the_whole_rate(acted, body, v_cm, index):
    place = {"origin_h_cm": 25, "origin_v_cm": v_cm, "origin_a_deg": 0, "destination_v_cm": 95}
    rows = (
        TaskRow(load_kg=10, lifts_per_min=13, control=False),
        *(TaskRow(at, at + 1, "lift", **place) for at in (0, 2)),
    )
    findings = findings_of(assess(acted((Stance(), 4)), body, Task(rows)))
    assert findings.composite_indices == {"": pytest.approx(index)}
    finding = findings.by_method["niosh"]
    assert (finding.value, finding.ranked["lifts"]) == (pytest.approx(index), 2)
    assert ("7.8 kg" if index else "redesign") in finding.meaning
