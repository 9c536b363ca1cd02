"""Poses that differ between left and right, so that a swapped side or a lost sign shows."""

import numpy as np
import pytest

from ergodepth.body.stance import Arm, Leg, Stance, turn, turned_whole
from ergodepth.core.joints import Joint, Source
from ergodepth.ergonomics import Task, TaskRow, assess, findings_of
from ergodepth.ergonomics.angles import measure

SIDES = pytest.mark.parametrize("side", [0, 1], ids=["left", "right"])


def one_sided(side, this, other):
    return (other, this) if side else (this, other)


@SIDES
@pytest.mark.parametrize(
    ("arm", "name", "expected", "resting"),
    [
        (Arm(70, 0), "upper_arm_deg", 70, 1),
        (Arm(40, 180), "upper_arm_deg", -40, 1),
        (Arm(60, 90), "abduction_deg", 60, 8),
        (Arm(120, 30), "upper_arm_elevation_deg", 120, 8),
        (Arm(elbow=80), "elbow_flexion_deg", 80, 15),
    ],
)
def test_an_arms_angle_is_on_its_own_side(acted, body, side, arm, name, expected, resting):
    angles = assess(acted((Stance(arms=one_sided(side, arm, Arm())), 0.1)), body).angles
    assert getattr(angles, name)[:, 0] == pytest.approx(one_sided(side, expected, resting), abs=4)


@pytest.mark.parametrize("raised", [6, 12, 22])
def test_an_arm_that_hangs_a_little_out_does_not_jump_as_it_swings_back(acted, body, raised):
    motion = acted(*((Stance(arms=(Arm(raised, towards),) * 2), 0.1) for towards in range(90, 181, 5)))
    upper_arm_deg = assess(motion, body).angles.upper_arm_deg[0]
    assert np.abs(np.diff(upper_arm_deg)).max() < 7 and upper_arm_deg[-1] == pytest.approx(-raised, abs=2)


@SIDES
def test_a_hands_place_is_on_its_own_side(acted, body, side):
    motion = acted((Stance(arms=one_sided(side, Arm(90, 0), Arm(45, 90))), 0.1))
    angles, at = assess(motion, body).angles, motion.joints_m[0]
    hands_m, feet_m = at[[Joint.LEFT_HAND, Joint.RIGHT_HAND]], at[[Joint.LEFT_ANKLE, Joint.RIGHT_ANKLE]].mean(0)
    assert angles.hand_height_m[:, 0] == pytest.approx(hands_m[:, 1], abs=1e-4)
    assert angles.hand_reach_m[:, 0] == pytest.approx(np.linalg.norm((hands_m - feet_m)[:, ::2], axis=1), abs=1e-4)
    # Reaching forward turns the shoulders a little, and the trunk's middle plane with them.
    assert angles.wrist_side_m[:, 0] == pytest.approx(abs(at[[Joint.LEFT_WRIST, Joint.RIGHT_WRIST], 0]), abs=0.04)


@SIDES
def test_a_raised_foot_bends_its_own_knee_and_leaves_the_other_to_be_scored(acted, body, side):
    found = assess(acted((Stance(legs=one_sided(side, Leg(70, 90), Leg())), 0.1)), body)
    assert found.angles.knee_flexion_deg[:, 0] == pytest.approx(one_sided(side, 90, 3), abs=4)
    assert (found.rula.legs[0], found.reba.legs[0], found.owas.legs[0]) == (2, 2, 3)


@pytest.mark.parametrize("to_left_deg", [25, -25])
def test_side_bends_and_twists_are_positive_to_the_left(acted, body, to_left_deg):
    upright, rotmat = acted((Stance(), 0.1)), turn(np.array([0.0, 0, -1]), to_left_deg)  # The left is at +X.
    tipped = measure(turned_whole(upright.rotvecs, rotmat), upright.joints_m @ rotmat.T, body.joints_m)[0]
    assert (tipped.trunk_side_bend_deg[0], tipped.neck_side_bend_deg[0]) == pytest.approx((to_left_deg, 0), abs=1)
    for name, stance in {
        "neck_side_bend_deg": Stance(neck=(0, 0, -to_left_deg)),
        "neck_twist_deg": Stance(neck=(0, to_left_deg, 0)),
        "trunk_twist_deg": Stance(twist=to_left_deg),
    }.items():
        assert getattr(assess(acted((stance, 0.1)), body).angles, name) == pytest.approx(to_left_deg, abs=4)


@pytest.mark.parametrize("bend_deg", [45, -45])
def test_a_side_bend_reaches_the_scores(acted, body, bend_deg):
    found = assess(acted((Stance(side_bend=bend_deg), 0.1)), body)
    assert (found.rula.trunk[0], found.reba.trunk[0], found.owas.back[0]) == (2, 2, 3)


@SIDES
def test_risks_and_peaks_come_from_the_worse_side(acted, body, side):
    found = assess(acted((Stance(arms=one_sided(side, Arm(125, 60), Arm())), 2)), body)
    findings = findings_of(found)
    for method in ("rula", "reba"):
        scores, peak = found.scores[method], findings.peaks[method]
        assert scores.value[side, 0] > scores.value[1 - side, 0]
        assert [peak.value, peak.lowest, peak.highest] == [
            each[side, 0] for each in (scores.value, scores.lowest, scores.highest)
        ]
    assert found.owas.arms[0] == 2 and found.part_risks(0)[2:4].tolist() == list(one_sided(side, 4, 0))
    assert found.joint_risks(0)[[Joint.LEFT_ELBOW, Joint.RIGHT_ELBOW]].tolist() == list(
        one_sided(side, found.risk[0], 0)
    )


@SIDES
def test_a_frames_risk_is_its_worse_sides(acted, body, side):
    assert assess(acted((Stance(arms=one_sided(side, Arm(100, 0), Arm())), 1)), body).risk.tolist() == [1] * 10


@SIDES
def test_a_template_wrist_marks_its_own_arm(acted, body, side):
    motion = acted((Stance(), 0.1))
    motion.sources[:, (Joint.LEFT_WRIST, Joint.RIGHT_WRIST)[side]] = Source.TEMPLATE
    assert assess(motion, body).marked[:, 0].tolist() == [0, 0, *one_sided(side, 1, 0), 0]


@SIDES
def test_a_hold_names_its_own_arm(acted, body, side):
    (hold,) = findings_of(assess(acted((Stance(arms=one_sided(side, Arm(40, 0), Arm())), 5)), body)).holds
    assert (hold.part, hold.angle_deg) == (("left_arm", "right_arm")[side], pytest.approx(40, abs=4))


def test_a_seated_persons_bent_knees_cost_nothing(acted, body):
    stance = Stance(12, legs=(Leg(90, 100), Leg(85, 95)))
    squats = TaskRow(1, kind="override", item="posture", value="squat", reason="no seat", assessor="Kim")
    found = assess(acted((stance, 2)), body, Task((TaskRow(support="trunk"), squats)))
    for scores, seated, squatting in (
        (found.owas.legs, 1, 4), (found.reba.legs, 1, 3), (found.rula.legs, 1, 2), (found.rula.trunk, 1, 2),
    ):  # fmt: skip
        assert scores[[5, 15]].tolist() == [seated, squatting]
    assert findings_of(found).burdens[4].seen == pytest.approx(1)


def test_a_right_angle_is_measured_exactly(acted, body):
    motion = acted((Stance(), 0.1))
    for elbow, wrist, forearm_m in (
        (Joint.LEFT_ELBOW, Joint.LEFT_WRIST, (0, 0, 1)),
        (Joint.RIGHT_ELBOW, Joint.RIGHT_WRIST, (0, -1, 1)),
    ):
        motion.joints_m[0, elbow] = motion.joints_m[0, elbow - 2] - (0, 0.3, 0)
        motion.joints_m[0, wrist] = motion.joints_m[0, elbow] + 0.2 * np.array(forearm_m)
    assert assess(motion, body).angles.elbow_flexion_deg[:, 0] == pytest.approx([90, 45], abs=0.01)
