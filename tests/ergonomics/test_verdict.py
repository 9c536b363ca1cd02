"""Each method can set the verdict by itself."""

import pytest

from ergodepth.body.stance import Arm, Leg, Stance
from ergodepth.ergonomics import RISK_NAMES, ScoreSettings, Task, TaskRow, assess, findings_of
from ergodepth.ergonomics.methods.registry import frame_methods


def lift(**values):
    return TaskRow(0.5, 1.5, "lift", origin_v_cm=75, destination_v_cm=100, **values)


@pytest.mark.parametrize(
    ("method", "verdict", "stance", "seconds", "row", "mass_kg"),
    [
        ("rula", "medium", Stance(neck=(-20, 40, 0)), 2, TaskRow(), 70),
        ("reba", "medium", Stance(15, arms=(Arm(), Arm(30, 0))), 2, TaskRow(load_kg=6, grip="unacceptable"), 70),
        ("owas", "high", Stance(twist=30, legs=(Leg(20, 40), Leg(25, 50))), 2, TaskRow(), 70),
        ("l5s1", "high", Stance(45), 2, TaskRow(), 150),
        ("l5s1", "very_high", Stance(45), 2, TaskRow(), 300),
        ("iso", "medium", Stance(twist=-15), 5, TaskRow(), 70),
        ("niosh", "medium", Stance(), 2, lift(load_kg=11, origin_h_cm=60), 70),
        ("niosh", "high", Stance(), 2, lift(load_kg=11, origin_h_cm=60, lifts_per_min=14), 70),
        ("niosh", "high", Stance(), 2, lift(origin_h_cm=70), 70),
    ],
)
def test_one_method_alone_sets_the_verdict(acted, body, method, verdict, stance, seconds, row, mass_kg):
    findings = findings_of(assess(acted((stance, seconds)), body, Task((row,)), ScoreSettings(body_mass_kg=mass_kg)))
    assert findings.verdict == verdict
    assert [key for key, risk in findings.risks.items() if risk >= RISK_NAMES.index(verdict)] == [method]


def test_each_score_has_the_risk_that_the_manual_gives():
    risk_of = {method.key: method.risk for method in frame_methods()}
    for key, risks in {
        "rula": {1: 0, 2: 0, 3: 1, 4: 1, 5: 2, 6: 2, 7: 3},
        "reba": {1: 0, 2: 1, 3: 1, 4: 2, 7: 2, 8: 3, 10: 3, 11: 4, 15: 4},
        "owas": {1: 0, 2: 2, 3: 3, 4: 4},
        "l5s1": {3400: 0, 3401: 3, 6400: 3, 6401: 4},
    }.items():
        assert {score: risk_of[key](score) for score in risks} == risks


@pytest.mark.parametrize(("load_kg", "risk"), [(11.5, 0), (11.51, 2), (34.5, 2), (34.51, 3), (None, None)])
def test_a_lifting_index_over_one_and_over_three_raises_the_risk(acted, body, load_kg, risk):
    row = lift(load_kg=load_kg, origin_h_cm=50, origin_a_deg=0, control=False)  # Its limit is 11.5 kg.
    assert findings_of(assess(acted((Stance(), 2)), body, Task((row,)))).risks.get("niosh") == risk


def test_the_highest_risk_takes_what_is_unsaid_at_its_worst(acted, body):
    motion, said = acted((Stance(), 2)), TaskRow(load_kg=0, held="always", grip="good", wrist="neutral", support="none")
    unsaid, stated = (findings_of(assess(motion, body, Task(rows))) for rows in ((), (said,)))
    assert (unsaid.risk, unsaid.highest_risk, stated.risk, stated.highest_risk) == (0, 2, 0, 0)
