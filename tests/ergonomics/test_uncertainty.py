"""The verdict rests on what was seen, and says what could change it."""

from dataclasses import replace

import numpy as np
import pytest

from ergodepth.body.stance import Arm, Leg, Stance
from ergodepth.core.joints import Joint, Source
from ergodepth.ergonomics import Task, TaskRow, assess, findings_of
from ergodepth.ergonomics.methods.reba import REBA

UPRIGHT, BENT = Stance(), Stance(70, twist=30, neck=(30, 0, 0))
SIGNED = {"reason": "seen on site", "assessor": "Kim"}
ALL_SAID = TaskRow(load_kg=0, grip="good", wrist="neutral", support="none")


def with_errors(motion, error_m):
    return replace(motion, error_m=np.full(motion.sources.shape, error_m, np.float32))


def found(motion, body, *rows):
    return findings_of(assess(motion, body, Task(rows)))


def test_the_range_of_the_errors_grows_with_them_and_is_not_that_of_the_inputs(acted, body):
    widths = []
    for error_m in (0.002, 0.05, 0.3):
        ranges = assess(with_errors(acted((Stance(40), 1)), error_m), body, Task((ALL_SAID,))).scores["reba"].ranges
        assert (ranges["lowest"] == ranges["highest"]).all()
        assert (ranges["error_low"] <= ranges["lowest"]).all() and (ranges["lowest"] <= ranges["error_high"]).all()
        widths.append((ranges["error_high"] - ranges["error_low"]).mean())
    assert widths == sorted(widths) and widths[2] >= 3


def test_every_sub_score_has_its_range(acted, body):
    assessment = assess(with_errors(acted((Stance(59), 1)), 0.03), body)
    ranges = assessment.step_ranges(REBA, 5)
    assert ranges["trunk"][:, 0].tolist() == [3, 4] and ranges["load"].max() == 0
    assert ranges["value"].tolist() == [
        assessment.scores["reba"].ranges[end][:, 5].tolist() for end in ("error_low", "error_high")
    ]


def test_error_shows_as_could_be_and_never_as_a_lower_score(acted, body):
    motion = acted((UPRIGHT, 3), (replace(BENT, legs=(Leg(15, 25),) * 2), 2), (UPRIGHT, 3))
    exact, rough = (found(with_errors(motion, error_m), body) for error_m in (0.0001, 0.08))
    assert (exact.verdict, exact.deciding.typical.score) == (rough.verdict, rough.deciding.typical.score)
    assert (exact.risk, exact.could_be) == (2, 2) and rough.could_be > 2


def test_an_action_of_guessed_joints_waits_for_the_assessor(acted, body):
    motion = acted((UPRIGHT, 3), (BENT, 2), (UPRIGHT, 3))
    motion.sources[28:52, 1:] = Source.TEMPLATE
    findings = found(motion, body)
    (action,) = findings.for_review
    assert (findings.verdict, findings.could_be, action.kind, action.risk) == ("negligible", 2, "reach", 2)
    accepted, dismissed = (found(motion, body, TaskRow(2, 6, kind, **SIGNED)) for kind in ("pin", "dismiss"))
    assert (accepted.verdict, accepted.for_review) == ("medium", ()) and 30 <= accepted.moments[0] < 50
    assert (dismissed.risk, dismissed.could_be, dismissed.for_review, dismissed.risk_s.sum()) == (
        0,
        0,
        (),
        pytest.approx(8),
    )


def test_with_little_else_seen_a_guessed_action_leaves_the_verdict_undetermined(acted, body):
    motion = acted((UPRIGHT, 2), (BENT, 3))
    motion.sources[20:, 1:] = Source.TEMPLATE
    assert found(motion, body).verdict == "undetermined"


def test_a_hidden_limb_decides_nothing_but_a_seen_stoop_does(acted, body):
    overhead = acted((UPRIGHT, 4), (Stance(arms=(Arm(150, 45), Arm())), 2), (UPRIGHT, 4))
    stoop = acted((UPRIGHT, 4), (BENT, 2), (UPRIGHT, 4))
    for motion in (overhead, stoop):
        motion.sources[:, [Joint.LEFT_WRIST, Joint.LEFT_KNEE]] = Source.TEMPLATE
    assert [(each.verdict, len(each.for_review)) for each in (found(overhead, body), found(stoop, body))] == [
        ("negligible", 1), ("medium", 0),
    ]  # fmt: skip


def test_a_seen_posture_stands_in_for_a_guessed_one(acted, body):
    motion = acted(
        (UPRIGHT, 3), (replace(BENT, arms=(Arm(150, 45),) * 2, legs=(Leg(60, 90),) * 2), 1), (BENT, 1), (UPRIGHT, 3)
    )
    motion.sources[30:40, 1:] = Source.TEMPLATE
    findings = found(motion, body)
    assert findings.verdict == "medium" and findings.could_be > 2 and 40 <= findings.moments[0] < 50


def test_too_little_seen_is_undetermined_but_a_seen_risk_stands(acted, body):
    for stance, verdict in ((UPRIGHT, "undetermined"), (Stance(90), "medium")):
        motion = acted((stance, 5))
        motion.sources[:, [Joint.LEFT_WRIST, Joint.RIGHT_WRIST, Joint.LEFT_KNEE]] = Source.TEMPLATE
        assert found(motion, body).verdict == verdict


def test_the_verdict_is_provisional_only_for_inputs_that_could_change_it(acted, body):
    motion = acted((Stance(70, neck=(30, 0, 0)), 2))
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
    assert "l5s1" not in found(motion, body).risks
