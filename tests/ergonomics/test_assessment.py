from dataclasses import replace

import numpy as np
import pytest

from ergodepth.body.stance import Arm, Leg, Stance, turn, turned_whole
from ergodepth.core.joints import Joint, Source
from ergodepth.ergonomics import Task, TaskRow, assess, burden_status, findings_of
from ergodepth.ergonomics.angles import measure

UPRIGHT, BENT = Stance(), Stance(70, 20, arms=(Arm(60, 10),) * 2)
SQUAT = Stance(25, 15, legs=(Leg(90, 135),) * 2)


@pytest.mark.parametrize(
    ("stance", "name", "expected"),
    [
        (Stance(45), "trunk_flexion_deg", 45),
        (Stance(-15), "trunk_flexion_deg", -15),
        (Stance(twist=30), "trunk_twist_deg", 30),
        (Stance(30, neck=(25, 0, 0)), "neck_flexion_deg", 25),
        (Stance(neck=(0, 40, 0)), "neck_twist_deg", 40),
        (Stance(arms=(Arm(70, 0),) * 2), "upper_arm_deg", 70),
        (Stance(arms=(Arm(40, 180),) * 2), "upper_arm_deg", -40),
        (Stance(arms=(Arm(60, 90),) * 2), "abduction_deg", 60),
        (Stance(arms=(Arm(elbow=80),) * 2), "elbow_flexion_deg", 80),
        (SQUAT, "knee_flexion_deg", 135),
    ],
)
def test_a_posed_angle_is_measured(acted, body, stance, name, expected):
    assert getattr(assess(acted((stance, 0.1)), body).angles, name) == pytest.approx(expected, abs=4)


def test_angles_do_not_depend_on_where_the_person_stands_or_faces(acted, body):
    motion = acted((Stance(50, 20, 15, 20, (10, 20, 10), arms=(Arm(100, 30, 50), Arm(30, 170))), 0.1))
    rotmat = turn(np.array([0.0, 1, 0]), 130)
    moved = measure(turned_whole(motion.rotvecs, rotmat), motion.joints_m @ rotmat.T + (3, 0, -2), body.joints_m)[0]
    for name, values in vars(measure(motion.rotvecs, motion.joints_m, body.joints_m)[0]).items():
        assert getattr(moved, name) == pytest.approx(values, abs=1e-3)


def test_standing_is_no_risk_and_a_deep_bend_is(acted, body):
    assert findings_of(assess(acted((UPRIGHT, 3)), body)).risk <= 1
    findings = findings_of(assess(acted((UPRIGHT, 3), (BENT, 2), (UPRIGHT, 3)), body))
    assert findings.risk >= 2 and 30 <= findings.moments[0] < 50


def test_a_flicker_is_no_action(acted, body):
    flicker = assess(acted((UPRIGHT, 3), (BENT, 0.3), (UPRIGHT, 3)), body)
    assert [action.kind for action in flicker.actions] == ["rest"] and flicker.reba.final.max() > 1
    assert findings_of(flicker).peaks["owas"].value == 1


def test_the_range_holds_the_score_and_closes_once_all_is_stated(acted, body):
    motion = acted((UPRIGHT, 1), (BENT, 1), (SQUAT, 1))
    unsaid = assess(motion, body)
    row = TaskRow(load_kg=8, held="always", grip="fair", wrist="bent", support="none")
    stated = assess(motion, body, Task((row,)))
    for method in ("rula", "reba"):
        lowest, highest = unsaid.scores[method].lowest, unsaid.scores[method].highest
        for scores in (getattr(unsaid, method).final, getattr(stated, method).final):
            assert (lowest <= scores).all() and (scores <= highest).all() and (lowest < highest).all()
        closed = stated.scores[method]
        assert (closed.lowest == closed.value).all() and (closed.highest == closed.value).all()
    assert (stated.l5s1_n == stated.scores["l5s1"].highest).all() and (unsaid.l5s1_n < stated.l5s1_n).all()


def test_missing_frames_gaps_and_excluded_time_are_not_exposure(acted, body):
    motion = acted((BENT, 10))
    motion.joints_m[10:30], motion.sources[10:30] = np.nan, Source.MISSING
    motion.time_s[50:] += 60
    found = assess(motion, body, Task((TaskRow(68, 69, "exclude"),)))
    assert found.exposure_s.sum() == pytest.approx(7)
    assert (found.risk[10:30] == -1).all() and not found.rula.final[:, 10:30].any()
    assert findings_of(found).holds == ()


def test_a_peak_is_marked_only_if_it_rests_on_templates(acted, body):
    motion = acted((UPRIGHT, 2), (SQUAT, 2), (UPRIGHT, 2))
    motion.sources[:10, Joint.LEFT_KNEE] = Source.TEMPLATE
    assert not findings_of(assess(motion, body)).peaks["owas"].marked
    motion.sources[20:40, Joint.LEFT_KNEE] = Source.TEMPLATE
    found = assess(motion, body)
    assert findings_of(found).peaks["owas"].marked and found.marked[:, 30].tolist() == [0, 0, 0, 0, 1]


def test_holds_and_repetition_come_from_time(acted, body):
    held = assess(acted((Stance(55), 100)), body)
    assert held.rula.body_muscle[[590, 620]].tolist() == [0, 1]
    (hold,) = [hold for hold in findings_of(held).holds if hold.part == "trunk"]
    assert (hold.held_s, hold.limit_s, hold.too_long) == (pytest.approx(100), pytest.approx(82, abs=5), True)
    reaching = Stance(arms=(Arm(80, 0), Arm()))
    for period_s, muscle in ((10, [1, 0]), (30, [0, 0])):
        repeated = assess(acted(*[(UPRIGHT, period_s - 2), (reaching, 2)] * (60 // period_s)), body)
        assert repeated.rula.arm_muscle[:, -5].tolist() == muscle


def test_scores_are_the_same_at_any_frame_rate(acted, body):
    slow, fast = (findings_of(assess(acted((UPRIGHT, 6), (SQUAT, 6), fps=fps), body)) for fps in (5, 60))
    assert slow.peaks == fast.peaks and slow.risk_s == pytest.approx(fast.risk_s, abs=0.5)


def test_burden_tasks_are_extrapolated_to_the_day(acted, body):
    motion = acted((UPRIGHT, 36), (SQUAT, 24, "squat"), fps=2)

    def statuses(**values):
        task = Task((TaskRow(name="packing", **values),))
        return {burden.number: burden.status for burden in findings_of(assess(motion, body, task)).burdens}

    assert set(statuses().values()) == {"needs_input"}
    assert [statuses(hours_per_day=8)[number] for number in (1, 3, 8)] == [
        "needs_input",
        "does_not_apply",
        "needs_input",
    ]
    assert [statuses(hours_per_day=hours)[5] for hours in (4.9, 5)] == ["does_not_apply", "applies"]
    assert [statuses(hours_per_day=8, support=word)[4] for word in (None, "none", "trunk")] == [
        "needs_input", "applies", "needs_input",
    ]  # fmt: skip
    assert [statuses(hours_per_day=4, hand_work=word)[1] for word in ("keyboard", "none")] == [
        "applies",
        "does_not_apply",
    ]
    assert [burden_status(8, lifts) for lifts in (9.99, 10)] == ["does_not_apply", "applies"]


def test_heavy_lifts_are_counted_for_the_day(short_cycle):
    def burdens(load_kg, per_min):
        task = Task((TaskRow(load_kg=load_kg, hours_per_day=2, lifts_per_min=per_min),))
        return findings_of(assess(short_cycle.truth, short_cycle.body, task)).burdens[7:10]

    for load_kg, per_min, applying in (
        (25, 2, [8, 9, 10]),
        (24.9, 1.9, [9]),
        (9.9, 2, [10]),
        (25, 0.1, [8]),
        (4.4, 9, []),
    ):
        assert [each.number for each in burdens(load_kg, per_min) if each.status != "does_not_apply"] == applying
    assert burdens(25, 2)[0].least == pytest.approx(240)
    # One lift in a few seconds says nothing of the day's pace.
    assert {(each.status, each.needs) for each in burdens(25, None)} == {
        ("needs_input", ("lifts_per_min", "longer_recording"))
    }


def test_each_element_has_one_moment(acted, body):
    motion = acted(*[(UPRIGHT, 4), (BENT, 2), (UPRIGHT, 4), (SQUAT, 2)] * 3)
    assessment = assess(motion, body)
    assert sorted(assessment.owas.code[list(findings_of(assessment).moments)]) == [2121, 2141]


def test_nobody_has_no_verdict(acted, body):
    motion = acted((UPRIGHT, 1))
    findings = findings_of(assess(replace(motion, joints_m=motion.joints_m * np.nan), body))
    assert (findings.risk, findings.moments, findings.risk_s.sum()) == (None, (), 0)
