"""From poses and a task to the worksheet, the parts' colours, the worst moments and the burden tasks."""

from dataclasses import replace

import numpy as np
import pytest

from ergodepth.body.stance import Arm, Leg, Stance
from ergodepth.core.joints import JOINT_NAMES, Joint, Source
from ergodepth.ergonomics import (
    ScoreSettings,
    Task,
    TaskRow,
    Worksheet,
    assess,
    findings_of,
    owas_share_category,
    reba,
    rula,
)
from ergodepth.ergonomics.methods.owas import CODE_LABELS, OWAS
from ergodepth.ergonomics.methods.reba import REBA
from ergodepth.ergonomics.methods.rula import RULA

UPRIGHT, BENT, KNEELING = Stance(), Stance(45), Stance(legs=(Leg(0, 90, ankle=60),) * 2)


@pytest.fixture
def still(acted, body):
    """Assess one stance, with some joints moved."""

    def assessed(stance=UPRIGHT, posture="stand", moved_m=(), seconds=1, **row):
        motion = acted((stance, seconds, posture))
        for joint, shift_m in dict(moved_m).items():
            motion.joints_m[:, joint] += shift_m
        return assess(motion, body, Task((TaskRow(**row),)))

    return assessed


def test_a_shoulder_and_a_foot_count_as_raised_past_their_thresholds(still):
    rest_m = still().angles.shoulder_raise_m[1, 0]
    assert rest_m == pytest.approx(0, abs=0.015)
    for raise_m, raised in ((0.045, False), (0.055, True)):
        found = still(moved_m={Joint.RIGHT_SHOULDER: (0, raise_m - rest_m, 0)})
        assert found.worksheet.shoulder_raised[:, 0].tolist() == [False, raised]
    assert [still(moved_m={Joint.LEFT_ANKLE: (0, up_m, 0)}).worksheet.one_foot[0] for up_m in (0.145, 0.155)] == [0, 1]


@pytest.mark.parametrize(("side_m", "counts"), [(-0.055, True), (-0.045, False), (0.445, False), (0.455, True)])
def test_a_forearm_counts_across_the_midline_and_out_to_the_side(still, side_m, counts):
    shift_m = side_m - still().angles.wrist_side_m[0, 0]
    found = still(moved_m={Joint.LEFT_WRIST: (shift_m, 0, 0)})
    assert found.worksheet.forearm_across_or_out[:, 0].tolist() == [counts, False]


def test_an_arm_is_supported_by_the_task_or_by_hanging_from_a_bent_trunk(still):
    leaning = Stance(45, arms=(Arm(45, 0), Arm(100, 0)))
    assert still(leaning).worksheet.arm_supported[:, 0].tolist() == [True, False]
    assert still(leaning, support="arms").worksheet.arm_supported[:, 0].tolist() == [True, True]
    assert not still().worksheet.arm_supported.any()


@pytest.mark.parametrize(
    ("stance", "posture", "m_per_s", "legs"),
    [
        (UPRIGHT, "stand", 0.34, 2), (UPRIGHT, "stand", 0.36, 7), (Stance(legs=(Leg(30, 60),) * 2), "stand", 1, 4),
        (KNEELING, "stand", 1, 6), (UPRIGHT, "kneel", 0, 2), (UPRIGHT, "crawl", 0, 2), (KNEELING, "lie", 0, 6),
    ],
)  # fmt: skip
def test_what_the_legs_are_doing(acted, body, stance, posture, m_per_s, legs):
    motion = acted((stance, 2, posture))
    motion.joints_m[..., 2] += m_per_s * motion.time_s[:, None]
    found = assess(motion, body)
    assert set(found.owas.legs.tolist()) == {legs}
    assert (found.worksheet.body_held_s[-1] == 0) == (legs == 7)
    assert np.isfinite(found.l5s1_n).all()


def test_a_quick_bend_is_a_rapid_change(acted, body):
    for lean_deg, rapid in ((55, []), (65, [10, 11, 12, 13, 14])):
        found = assess(acted((UPRIGHT, 1), (Stance(lean_deg), 1)), body)
        assert np.flatnonzero(found.reba.activity[0]).tolist() == rapid


def test_grip_and_shock_count_only_while_the_load_is_held(acted, body):
    rows = TaskRow(load_kg=3, grip="poor", shock=True), TaskRow(1, 2, "lift")
    found = assess(acted((UPRIGHT, 3)), body, Task(rows))
    assert (found.reba.coupling[[5, 15]].tolist(), found.reba.load[[5, 15]].tolist()) == ([0, 2], [0, 1])


@pytest.mark.parametrize(
    ("wrist", "points"),
    [
        ("neutral", (1, 1, 1)),
        ("slight", (2, 1, 1)),
        ("bent", (3, 1, 2)),
        ("deviated", (2, 1, 2)),
        ("twisted", (1, 2, 2)),
    ],
)
def test_the_tasks_wrist_reaches_both_worksheets(still, wrist, points):
    found = still(wrist=wrist)
    assert (found.rula.wrist[0], found.rula.wrist_twist[0], found.reba.wrist[0]) == points


@pytest.mark.parametrize(
    ("values", "step", "by_rula", "by_reba"),
    [
        ({"shoulder_raised": True}, "upper_arm", 2, 2),
        ({"upper_arm_deg": 50, "arm_supported": True}, "upper_arm", 2, 2),
        ({"arm_supported": True}, "upper_arm", 1, 1),
        ({"forearm_across_or_out": True}, "lower_arm", 2, 1),
        ({"kneeling": True}, "legs", 2, 3),
        ({"neck_flexion_deg": 30, "neck_twist_deg": -40, "neck_side_bend_deg": 30}, "neck", 5, 3),
        ({"trunk_flexion_deg": 70, "trunk_twist_deg": -40, "trunk_side_bend_deg": 30}, "trunk", 6, 5),
    ],
)
def test_the_worksheets_adjustments(values, step, by_rula, by_reba):
    assert [getattr(method(Worksheet(**values)), step) for method in (rula, reba)] == [by_rula, by_reba]


def test_a_part_is_coloured_by_its_own_points(still):
    found, points = still(seconds=0.6), np.arange(1, 7)
    steps = {
        "rula": replace(found.rula, neck=points, trunk=points[::-1], upper_arm=np.stack([points, np.roll(points, 1)])),
        "reba": replace(found.reba, legs=np.array([1, 2, 3, 4, 1, 1])),
    }
    found = replace(found, scores={key: replace(found.scores[key], steps=each) for key, each in steps.items()})
    found = replace(found, risk=found.part_risks().max(0))
    assert found.part_risks().tolist() == [
        [0, 1, 2, 3, 4, 4], [4, 4, 3, 2, 1, 0], [0, 1, 2, 3, 4, 4], [4, 0, 1, 2, 3, 4], [0, 2, 3, 4, 0, 0],
    ]  # fmt: skip
    for joint, name in enumerate(JOINT_NAMES):
        side, _, kind = name.rpartition("_")
        part = 0 if kind in ("neck", "head") else 4 if kind in ("hip", "knee", "ankle", "foot") else 1
        part = 2 + (side == "right") if kind in ("shoulder", "elbow", "wrist", "hand") else part
        assert [found.joint_risks(frame)[joint] for frame in range(6)] == found.part_risks()[part].tolist()


def test_the_moments_are_in_order_of_their_elements_scores(acted, body):
    reaching, squat = Stance(45, arms=(Arm(100, 0),) * 2), Stance(25, legs=(Leg(60, 90),) * 2)
    found = assess(acted(*[(stance, 3) for stance in (Stance(70), UPRIGHT, reaching, UPRIGHT, squat, UPRIGHT)]), body)
    moments = list(findings_of(found).moments)
    scores = found.reba.final.max(0)[moments].tolist()
    assert sorted(frame // 30 for frame in moments) == [0, 2, 4] and scores == sorted(scores, reverse=True)


def test_glimpses_too_short_for_a_moment_give_no_verdict(acted, body):
    motion = acted((BENT, 2))
    motion.sources[::2] = Source.MISSING
    assert findings_of(assess(motion, body)).verdict == "undetermined"


def test_time_at_each_level_and_in_each_code(acted, body):
    found = assess(
        acted((UPRIGHT, 1), (Stance(75, twist=30, neck=(30, 40, 0)), 3)), body, Task((TaskRow(1, load_kg=12),))
    )
    by_rula, by_reba, by_owas = (each.summary(found, found.scores[each.key]) for each in (RULA, REBA, OWAS))
    assert by_rula["rula_level_seconds"]["right"] == pytest.approx({1: 1, 2: 0, 3: 3, 4: 0})
    assert list(by_reba["reba_level_seconds"]["left"]) == [0, 1, 2, 3, 4]
    backs = [
        (each["code"], each["share"], each["category"]) for each in by_owas["owas_shares"] if each["part"] == "back"
    ]
    assert backs == [(1, pytest.approx(0.25), 1), (4, pytest.approx(0.75), 4)]
    assert owas_share_category("back", 4, 0) == 1
    assert [list(codes) for codes in CODE_LABELS.values()] == [list(range(1, count + 1)) for count in (4, 3, 7, 3)]


@pytest.mark.parametrize(("hidden", "marked"), [(25, False), (35, True)])
def test_a_hold_is_marked_if_most_of_it_rests_on_templates(acted, body, hidden, marked):
    motion = acted((UPRIGHT, 1), (Stance(twist=15), 6))
    motion.sources[10 : 10 + hidden, Joint.NECK] = Source.TEMPLATE
    findings = findings_of(assess(motion, body))
    assert [(hold.start_s, hold.marked) for hold in findings.holds] == [(1, marked)]
    assert findings.risks.get("iso") == (None if marked else 2)


@pytest.mark.parametrize(
    ("stance", "row", "applying"),
    [
        (UPRIGHT, {}, []),
        (Stance(arms=(Arm(), Arm(40, 90))), {}, []),
        (Stance(arms=(Arm(), Arm(50, 90))), {}, [3]),
        (Stance(arms=(Arm(30, 180), Arm())), {}, [3]),
        (Stance(neck=(25, 0, 0)), {}, [4]),
        (Stance(neck=(0, -40, 0)), {}, [4]),
        (Stance(twist=-30), {}, [4]),
        (Stance(legs=(Leg(20, 70),) * 2), {}, [5]),
        (Stance(legs=(Leg(45, 45),) * 2), {}, []),
        (Stance(18, legs=(Leg(60, 110),) * 2), {}, [5]),
        (Stance(legs=(Leg(100, 100),) * 2), {}, []),
        (Stance(legs=(Leg(0, 85, ankle=60),) * 2), {}, [5]),
        (UPRIGHT, {"load_kg": 4.5, "hands": "right"}, [7]),
        (UPRIGHT, {"load_kg": 4.4, "hands": "right"}, []),
        (UPRIGHT, {"load_kg": 9, "hands": "both"}, []),
        (UPRIGHT, {"hand_work": ("repetitive", "pinch", "forceful", "striking")}, [2, 6, 7, 11]),
        (UPRIGHT, {"hand_work": "keyboard"}, []),
    ],
)
def test_two_hours_of_a_posture_settle_every_burden_task(acted, body, stance, row, applying):
    said = {"name": "a", "hours_per_day": 2, "support": "none", "load_kg": 0, "hand_work": "none", "lifts_per_min": 0}
    burdens = findings_of(assess(acted((stance, 60), fps=1), body, Task((TaskRow(**said | row),)))).burdens
    assert {each.number: each.status for each in burdens if each.status != "does_not_apply"} == dict.fromkeys(
        applying, "applies"
    )


def test_an_open_burden_task_names_what_would_settle_it(acted, body):
    findings = findings_of(assess(acted((BENT, 60), fps=1), body, Task((TaskRow(hours_per_day=5, lifts_per_min=0),))))
    needs = {each.number: each.needs for each in findings.burdens if each.status == "needs_input"}
    assert needs == dict.fromkeys((1, 2, 6, 11), ("hand_work",)) | {4: ("support", "ruling"), 7: ("load_kg", "hands")}
    assert findings.by_method["burden"].meaning == "Applies: none. Needs input: no. 1, 2, 4, 6, 7, 11."


def test_a_short_recording_only_proposes_and_what_is_stated_still_applies(acted, body):
    task = Task((TaskRow(hours_per_day=8, support="none", hand_work=("keyboard",)),))
    short, long = (findings_of(assess(acted((BENT, seconds), fps=1), body, task)).burdens for seconds in (6, 60))
    assert (short[3].status, short[3].proposed, short[3].least) == ("needs_input", True, 0)
    assert (long[3].status, long[3].proposed) == ("applies", False)
    assert short[0].status == "applies" and not short[4].proposed


def test_a_days_hours_come_from_the_task_and_what_was_not_filmed_stays_possible(acted, body):
    motion = acted((UPRIGHT, 60), (Stance(arms=(Arm(90, 0),) * 2), 20), (UPRIGHT, 20), fps=0.5)
    motion.sources[30:35, [Joint.LEFT_WRIST, Joint.RIGHT_WRIST]] = Source.TEMPLATE
    rows = (
        TaskRow(0, 80, name="a", hours_per_day=4),
        TaskRow(80, name="b", hours_per_day=3),
        TaskRow(80, kind="exclude"),
    )
    raised = findings_of(assess(motion, body, Task(rows))).burdens[2]
    assert (raised.least, raised.most, raised.seen, raised.marked_share) == pytest.approx((1, 4, 20, 0.5))
    raised = findings_of(assess(motion, body, settings=ScoreSettings(day_hours=5))).burdens[2]
    assert (raised.least, raised.most, raised.needs) == (
        pytest.approx(20 / 3600),
        pytest.approx(5 - 80 / 3600),
        ("hours_per_day",),
    )


def test_an_arm_that_swings_back_in_walking_is_no_burden(acted, body):
    motion = acted((Stance(arms=(Arm(30, 180), Arm())), 2))
    motion.joints_m[..., 2] += motion.time_s[:, None]
    assert findings_of(assess(motion, body)).burdens[2].possible == 0


def test_an_elbow_behind_the_trunk_is_certain_only_if_it_was_seen(acted, body):
    motion = acted((Stance(arms=(Arm(30, 180), Arm())), 2))
    assert findings_of(assess(motion, body)).burdens[2].seen == pytest.approx(2, abs=0.1)
    motion.sources[:, [Joint.LEFT_ELBOW, Joint.LEFT_WRIST]] = Source.TEMPLATE
    burden = findings_of(assess(motion, body)).burdens[2]
    assert (burden.seen, burden.possible) == (0, pytest.approx(2, abs=0.1))


def test_a_head_that_nods_over_a_still_trunk_repeats_while_the_trunk_is_held(acted, body):
    sheet = assess(acted(*[(UPRIGHT, 2), (Stance(neck=(50, 0, 0)), 2)] * 5), body).worksheet
    assert (sheet.body_repeats_per_min[-1], sheet.body_held_s[-1]) == (5, pytest.approx(19.9))


def test_the_columns_hold_the_score_its_range_and_every_step(still):
    scores = still(BENT).scores["reba"]
    columns = REBA.columns_of(scores)
    assert [name[5:] for name in columns][:7] == [
        "",
        "lowest",
        "highest",
        "error_low",
        "error_high",
        "level",
        "neck",
    ]
    assert "reba_final" not in columns and columns["reba_trunk"][0] == 3 and columns["reba_highest"] is scores.highest


def test_without_hours_a_posture_may_fill_a_day_of_eight(still):
    assert findings_of(still(KNEELING)).burdens[4].most == pytest.approx(8)
