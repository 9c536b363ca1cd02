"""The method that was made for an action decides it, and the worst element sets the verdict."""

import pytest

from ergodepth.body.stance import Arm, Leg, Stance
from ergodepth.ergonomics import ScoreSettings, Task, TaskRow, assess, findings_of
from ergodepth.ergonomics.methods.registry import frame_methods

UPRIGHT, AT_A_BENCH = Stance(), Stance(10, neck=(-20, 40, 0), arms=(Arm(30, 0, 80),) * 2)
HANDS = {"effort": 3, "hours_per_day": 5, "exertions_per_min": 20, "duty_percent": 40}
PUSH = {"initial_force_kg": 40, "sustained_force_kg": 5, "moves_per_min": 1, "distance_m": 10, "hand_height_cm": 100}


def lift(**values):
    return TaskRow(0.5, 1.5, "lift", origin_v_cm=75, destination_v_cm=100, **values)


@pytest.mark.parametrize(
    ("kind", "method", "verdict", "stance", "seconds", "row"),
    [
        ("rest", None, "negligible", UPRIGHT, 9, TaskRow()),
        ("reach", "reba", "medium", Stance(70, neck=(30, 0, 0)), 2, TaskRow()),
        ("hold", "iso", "medium", Stance(twist=-15), 5, TaskRow()),
        ("hold", "iso", "medium", Stance(neck=(45, 0, 0)), 70, TaskRow()),
        ("hold", "l5s1", "very_high", Stance(60, arms=(Arm(70, 0),) * 2), 5, TaskRow(load_kg=50, held="always")),
        ("hand_work", "rula", "medium", AT_A_BENCH, 3, TaskRow(kind="action", action="hand_work")),
        ("hand_work", "strain_index", "high", UPRIGHT, 5, TaskRow(**HANDS)),
        ("push", "liberty", "medium", UPRIGHT, 5, TaskRow(handling="push", **PUSH)),
        ("lift", "niosh", "low", UPRIGHT, 2, lift(load_kg=4, origin_h_cm=30)),
        ("lift", "niosh", "medium", UPRIGHT, 2, lift(load_kg=11, origin_h_cm=60)),
        ("lift", "niosh", "high", UPRIGHT, 2, lift(load_kg=11, origin_h_cm=60, lifts_per_min=14)),
        ("lift", "niosh", "high", UPRIGHT, 2, lift(load_kg=4, origin_h_cm=70)),
        ("lift", "reba", "negligible", UPRIGHT, 2, lift(origin_h_cm=70)),
        ("lift", "liberty", "low", UPRIGHT, 2, lift(load_kg=4, origin_h_cm=30, hours_per_day=9)),
    ],
)
def test_each_kind_is_decided_by_its_own_method(acted, body, kind, method, verdict, stance, seconds, row):
    findings = findings_of(assess(acted((stance, seconds)), body, Task((row,))))
    assert (findings.elements[0].kind, findings.strictest, findings.verdict) == (kind, method, verdict)


def test_a_lift_is_no_lighter_than_its_posture(acted, body):
    motion, row = acted((Stance(30, twist=30, neck=(30, 0, 0)), 2)), TaskRow(0, 2, "lift", load_kg=5, origin_h_cm=25)
    found = assess(motion, body, Task((row,)))
    (action,) = found.actions
    assert (action.method, action.risk, action.by_method["niosh"].risk) == ("reba_posture", 2, 1)
    assert action.score == assess(motion, body).actions[0].score < found.reba.final.max()


def test_owas_counts_by_its_shares_and_only_in_enough_work(acted, body):
    def found(rest_s, **settings):
        motion = acted((Stance(30, twist=30, legs=(Leg(20, 40),) * 2), 120), (UPRIGHT, rest_s), fps=2)
        return findings_of(assess(motion, body, settings=ScoreSettings(**settings)))

    short, long, diluted = found(10), found(10, owas_least_s=100), found(2000, owas_least_s=100)
    assert "owas" not in short.risks and short.peaks["owas"].value == 4 and short.verdict == "medium"
    assert (long.verdict, long.strictest, long.deciding) == ("very_high", "owas", None)
    assert diluted.risks["owas"] == 0 and "owas" not in found(2000).risks


def test_each_score_has_the_risk_that_the_manual_gives():
    risk_of = {method.key: method.risk for method in frame_methods()}
    for key, risks in {
        "rula": {1: 0, 2: 0, 3: 1, 4: 1, 5: 2, 6: 2, 7: 3},
        "reba": {1: 0, 2: 1, 3: 1, 4: 2, 7: 2, 8: 3, 10: 3, 11: 4, 15: 4},
        "owas": {1: 0, 2: 2, 3: 3, 4: 4},
        "l5s1": {3400: 0, 3401: 3, 6400: 3, 6401: 4},
    }.items():
        assert {score: risk_of[key](score) for score in risks} == risks


@pytest.mark.parametrize(("load_kg", "risk"), [(11.5, 1), (11.51, 2), (34.5, 2), (34.51, 3), (None, None)])
def test_a_lifting_index_over_one_and_over_three_raises_the_risk(acted, body, load_kg, risk):
    row = lift(load_kg=load_kg, origin_h_cm=50, origin_a_deg=0, control=False)  # Its limit is 11.5 kg.
    assert findings_of(assess(acted((Stance(), 2)), body, Task((row,)))).risks.get("niosh") == risk


def test_the_highest_risk_takes_what_is_unsaid_at_its_worst(acted, body):
    motion, said = (
        acted((Stance(70), 2)),
        TaskRow(load_kg=0, held="always", grip="good", wrist="neutral", support="none"),
    )
    unsaid, stated = (findings_of(assess(motion, body, Task(rows))) for rows in ((), (said,)))
    assert (unsaid.risk, unsaid.highest_risk, stated.risk, stated.highest_risk) == (1, 2, 1, 1)
