"""The verdict rests on what is sure, and says what could change it."""

from dataclasses import replace

import numpy as np
import pytest

from ergodepth.body.stance import Arm, Leg, Stance
from ergodepth.core.joints import Joint, Source
from ergodepth.ergonomics import Task, TaskRow, assess, findings_of
from ergodepth.ergonomics.draws import SURE_RANK, lowest_few
from ergodepth.ergonomics.methods.reba import REBA

UPRIGHT, BARELY_BENT, BENT = Stance(), Stance(21), Stance(70)
SIGNED = {"reason": "seen on site", "assessor": "Kim"}
ALL_SAID = TaskRow(load_kg=0, grip="good", wrist="neutral", support="none")


def with_errors(motion, error_m):
    return replace(motion, error_m=np.full(motion.sources.shape, error_m, np.float32))


def found(motion, body, *rows):
    return findings_of(assess(motion, body, Task(rows)))


def test_the_lowest_few_are_those_that_sorting_gives():
    draws = np.random.default_rng(0).integers(9, size=(12, 2, 50))
    np.testing.assert_array_equal(lowest_few(draws), np.sort(draws, axis=0)[:SURE_RANK])


def test_the_range_of_the_errors_grows_with_them_and_is_not_that_of_the_inputs(acted, body):
    widths = []
    for error_m in (0.002, 0.05, 0.3):
        ranges = assess(with_errors(acted((Stance(40), 1)), error_m), body, Task((ALL_SAID,))).scores["reba"].ranges
        assert (ranges["lowest"] == ranges["highest"]).all()
        assert (ranges["error_low"] <= ranges["sure"]).all() and (ranges["sure"] <= ranges["lowest"]).all()
        widths.append((ranges["error_high"] - ranges["error_low"]).mean())
    assert widths == sorted(widths) and widths[2] >= 3


def test_every_sub_score_has_its_range(acted, body):
    assessment = assess(with_errors(acted((Stance(59), 1)), 0.03), body)
    ranges = assessment.step_ranges(REBA, 5)
    assert ranges["trunk"][:, 0].tolist() == [3, 4] and ranges["load"].max() == 0
    assert ranges["value"].tolist() == [
        assessment.scores["reba"].ranges[end][:, 5].tolist() for end in ("error_low", "error_high")
    ]


def test_a_moment_that_is_not_sure_waits_for_the_assessor(acted, body):
    motion = with_errors(acted((UPRIGHT, 3), (BARELY_BENT, 2), (UPRIGHT, 3)), 0.04)
    findings = found(motion, body)
    (doubt,) = findings.doubts
    assert findings.risk < 2 and (doubt.start_s, doubt.end_s, doubt.risk) == pytest.approx((3, 5, 2))
    assert (findings.peaks["owas"].value, findings.peaks["owas"].sure) == (2, 1)
    accepted, dismissed = (found(motion, body, TaskRow(3, 5, kind, **SIGNED)) for kind in ("pin", "dismiss"))
    assert (accepted.verdict, accepted.doubts) == ("medium", ()) and 30 <= accepted.moments[0] < 50
    assert (dismissed.risk < 2, dismissed.doubts, dismissed.risk_s.sum()) == (True, (), pytest.approx(8))


def test_a_moment_that_is_sure_sets_the_verdict_and_comes_first(acted, body):
    findings = found(with_errors(acted((BARELY_BENT, 3), (BENT, 1), (UPRIGHT, 3)), 0.04), body)
    assert findings.verdict == "medium" and 30 <= findings.moments[0] < 40
    assert {findings.by_method[key].frame for key in findings.peaks} == set(findings.moments)


def test_too_little_seen_is_undetermined_but_a_sure_risk_stands(acted, body):
    for stance, verdict in ((UPRIGHT, "undetermined"), (Stance(90), "medium")):
        motion = acted((stance, 5))
        motion.sources[:, [Joint.LEFT_WRIST, Joint.RIGHT_WRIST, Joint.LEFT_KNEE]] = Source.TEMPLATE
        assert found(motion, body).verdict == verdict


def test_the_verdict_is_provisional_only_for_inputs_that_could_change_it(acted, body):
    motion = acted((Stance(40), 2))
    assert "load_kg" in found(motion, body).needs
    assert found(motion, body, ALL_SAID).needs == ()
    assert found(motion, body, replace(ALL_SAID, grip=None)).needs == ()


def test_a_score_is_marked_only_where_the_guess_could_change_its_risk(acted, body):
    for stance, matters in (
        (Stance(70, twist=40, neck=(40, 50, 0)), False),
        (Stance(40, legs=(Leg(15, 28),) * 2), True),
    ):
        motion = acted((stance, 1))
        motion.sources[:, Joint.LEFT_KNEE if matters else Joint.LEFT_WRIST] = Source.TEMPLATE
        assert found(motion, body).peaks["owas"].marked == matters


def test_a_taped_lift_is_not_marked(acted, body):
    motion, lift = acted((Stance(arms=(Arm(60, 0, 20),) * 2), 3)), TaskRow(0.5, 2.5, "lift", load_kg=11)
    motion.sources[:, Joint.LEFT_ANKLE] = Source.TEMPLATE
    rows = lift, replace(lift, origin_h_cm=45, destination_h_cm=45)
    assert [assess(motion, body, Task((row,))).lifts[0].marked for row in rows] == [True, False]


@pytest.mark.parametrize("outside", [{"hands": "left"}, {"hours_per_day": 9}])
def test_a_lift_outside_the_equation_is_not_assessed_or_else_no_lighter(acted, body, outside):
    def niosh(load_kg):
        lift = TaskRow(0.5, 1.5, "lift", origin_h_cm=60, origin_v_cm=75, destination_v_cm=100)
        return found(acted((UPRIGHT, 2)), body, TaskRow(load_kg=load_kg, **outside), lift).by_method["niosh"]

    assert (niosh(2).risk, niosh(2).assessed, niosh(40).risk) == (None, False, 3)


def test_the_instant_of_lift_off_counts_for_the_back(acted, body):
    motion = acted((UPRIGHT, 2), (Stance(80, arms=(Arm(80, 0),) * 2), 0.1), (UPRIGHT, 2))
    assessment = assess(motion, body, Task((TaskRow(load_kg=20, held="always"),)))
    assert findings_of(assessment).peaks["l5s1"].value == round(float(assessment.l5s1_n.max())) > 3400
    assert found(motion, body).peaks["l5s1"].value < 1500
