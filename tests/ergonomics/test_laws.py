"""What must hold of any motion, on seeded random ones; and rules that go by geometry and by what was stated."""

from dataclasses import replace

import numpy as np
import pytest

from ergodepth.body.kinematics import forward_kinematics
from ergodepth.body.stance import Arm, Leg, Stance
from ergodepth.core.postures import POSTURES
from ergodepth.ergonomics import Task, TaskRow, assess, findings_of
from ergodepth.ergonomics.angles import ANKLES, FEET, HANDS
from ergodepth.simulate.handling import handling
from ergodepth.simulate.poses import sample_pose
from ergodepth.tracking.keypoints import MIRRORED_KEYPOINTS

STATUSES = ["does_not_apply", "needs_input", "applies"]


@pytest.fixture
def posed(acted, body):
    """Make a motion of random poses, with errors."""

    def motion(postures, seed, frames=8):
        rng = np.random.default_rng(seed)
        poses = [sample_pose(name, body.joints_m, rng) for name in postures]
        rotvecs, pelvis_m = (
            np.repeat(each, frames, 0) for each in zip(*((p.rotvecs, p.pelvis_m) for p in poses), strict=True)
        )
        made, joints_m = acted((Stance(), len(rotvecs) / 10)), forward_kinematics(rotvecs, body.joints_m, pelvis_m)[1]
        return replace(made, rotvecs=rotvecs, joints_m=joints_m, error_m=rng.uniform(0.02, 0.08, made.sources.shape))

    return motion


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("load_kg", (0, 1, 4.5, 10, 26, 60)),
        ("origin_h_cm", (20, 40, 63, 70)),
        ("lifts_per_min", (0.1, 1, 2, 9, 16)),
        ("hours_per_day", (0.5, 2, 8, 9, 14)),
    ],
)
def test_more_load_reach_rate_or_hours_never_lowers_a_risk(posed, body, seed, column, values):
    motion, found = posed(["stand", "bend", "squat", "stand"], seed), []
    for value in values:
        said = {"load_kg": 9, "lifts_per_min": 1, "hours_per_day": 2, "origin_h_cm": 45} | {column: value}
        lift = TaskRow(0.9, 3.0, "lift", origin_h_cm=said.pop("origin_h_cm"), destination_h_cm=30)
        findings = findings_of(assess(motion, body, Task((TaskRow(**said), lift))))
        risks = [findings.risk, findings.by_method["niosh"].risk or 0]
        found.append(risks + [STATUSES.index(burden.status) for burden in findings.burdens])
    assert (np.diff(found, axis=0) >= 0).all()


@pytest.mark.parametrize("seed", range(8))
def test_excluding_time_changes_no_action_outside_it(posed, body, seed):
    motion, rng = posed(POSTURES, seed), np.random.default_rng(seed)
    rows = TaskRow(load_kg=12), TaskRow(0.2, 1.4, "lift")
    whole = assess(motion, body, Task(rows)).actions
    for start_s, length_s in rng.uniform((1.6, 0.1), (5, 2), (4, 2)):
        found = assess(motion, body, Task((*rows, TaskRow(start_s, start_s + length_s, "exclude")))).actions
        outside = {(a.kind, a.start_s, a.risk) for a in whole if a.end_s < start_s or a.start_s > start_s + length_s}
        assert outside <= {(action.kind, action.start_s, action.risk) for action in found}


@pytest.mark.parametrize("seed", range(4))
def test_a_mirrored_motion_swaps_left_and_right_and_nothing_else(posed, body, seed):
    motion, other = posed(POSTURES, seed), MIRRORED_KEYPOINTS[:24]
    mirrored = replace(
        motion,
        rotvecs=motion.rotvecs[:, other] * (1, -1, -1),
        joints_m=motion.joints_m[:, other] * (-1, 1, 1),
        error_m=motion.error_m[:, other],
    )
    one, two = (assess(each, body, Task((TaskRow(load_kg=8),))) for each in (motion, mirrored))
    for key, scores in one.scores.items():
        for name, values in scores.ranges.items():
            np.testing.assert_allclose(
                np.atleast_2d(values)[::-1], np.atleast_2d(two.scores[key].ranges[name]), rtol=1e-4
            )
    assert findings_of(one).peaks == findings_of(two).peaks


def test_the_name_of_a_class_changes_no_score(posed, body):
    motion = replace(posed(POSTURES, 0), posture=np.repeat(POSTURES, 8))
    named, unnamed = (assess(each, body) for each in (motion, replace(motion, posture=np.full(56, "unknown"))))
    for key, scores in named.scores.items():
        np.testing.assert_array_equal(scores.value, unnamed.scores[key].value)


@pytest.mark.parametrize("posture", POSTURES)
def test_geometry_tells_what_carries_the_body(posed, body, posture):
    support = assess(posed([posture] * 200, 1, frames=1), body).observation.support
    # A tenth of the sitters perch, and one who then leans over their feet has the very joints of a half squat.
    assert (support.seated == (posture in ("sit", "lie"))).mean() > (0.85 if posture == "sit" else 0.9)
    assert (support.kneeling == (posture in ("kneel", "crawl"))).mean() > 0.9
    assert (support.trunk_rests == (posture in ("crawl", "lie"))).mean() > 0.9


def test_the_legs_go_by_the_more_bent_knee_that_bears_weight(acted, body):
    lunge, raised = Stance(legs=(Leg(50, 65), Leg(-25, 10))), Stance(legs=(Leg(80, 100), Leg(0, 5)))
    found = assess(acted((lunge, 1), (raised, 1)), body)
    assert (found.reba.legs[[0, 19]].tolist(), found.owas.legs[[0, 19]].tolist()) == ([3, 2], [2, 3])


def test_asymmetry_is_from_the_feet_and_not_from_the_turned_hips(acted, body):
    motion = acted((Stance(arms=(Arm(50, 0, 40),) * 2), 3))
    x, _, z = np.moveaxis(motion.joints_m - motion.joints_m[:, ANKLES].mean(1, keepdims=True), 2, 0)
    turned = np.setdiff1d(range(24), ANKLES + FEET)
    motion.joints_m[:, turned, ::2] = ((x + 1j * z) * np.exp(1j * np.radians(61)))[:, turned, None].view(float)
    motion.joints_m[:, ANKLES + FEET, ::2] = np.stack([x, z], -1)[:, ANKLES + FEET]
    (lift,) = assess(motion, body, Task((TaskRow(0.5, 2.5, "lift"),))).lifts
    assert lift.origin.a_deg == pytest.approx(61, abs=1)


def test_seconds_clear_nothing_and_typed_lifts_count_unseen(acted, body):
    def statuses(**said):
        burdens = findings_of(assess(acted((Stance(), 5)), body, Task((TaskRow(**said),)))).burdens
        return [STATUSES.index(burden.status) for burden in burdens]

    assert statuses() == statuses(hours_per_day=8) == statuses(hours_per_day=8, load_kg=25) == [1] * 11
    assert statuses(hours_per_day=8, load_kg=30, lifts_per_min=2)[7:10] == [2, 1, 2]
    assert statuses(hours_per_day=8, load_kg=4)[6:10] == [0] * 4


def test_trunk_support_clears_neither_a_bent_neck_nor_a_back_that_may_be_fixed(acted, body):
    task = Task((TaskRow(hours_per_day=8, support="trunk"),))
    found = [
        findings_of(assess(acted((each, 60), fps=1), body, task)).burdens[3].status
        for each in (Stance(30), Stance(neck=(30, 0, 0)))
    ]
    assert found == ["needs_input", "applies"]


def test_a_lift_needs_a_load_that_is_seen_or_stated(short_cycle):
    empty = replace(short_cycle.truth, load_m=np.full_like(short_cycle.truth.load_m, np.nan))
    cases = (short_cycle.truth, None), (empty, None), (empty, 10), (short_cycle.truth, 0)
    assert [len(assess(m, short_cycle.body, Task((TaskRow(load_kg=kg),))).lifts) for m, kg in cases] == [1, 0, 1, 0]


@pytest.mark.parametrize(("seed", "hands"), [(3001, "both"), (3016, "right"), (3013, "right")])
def test_lifts_and_lowerings_with_one_hand_or_both_are_found_though_the_load_shows_late(seed, hands):
    filmed = handling(seed)
    load_m, (true,) = filmed.truth.load_m.copy(), filmed.lifts
    load_m[filmed.truth.time_s < true.origin.time_s + 1.2] = np.nan
    (lift,) = assess(replace(filmed.truth, load_m=load_m), filmed.body).lifts
    assert lift.hands == hands and ("one_hand" in lift.out_of_scope) == (hands != "both")
    for end, meant in ((lift.origin, true.origin), (lift.destination, true.destination)):
        assert (end.h_m, end.v_m) == pytest.approx((meant.h_m, meant.v_m), abs=0.03)


def test_a_load_that_is_only_held_is_no_lift_but_counts_while_it_is(acted, body):
    motion = acted((Stance(arms=(Arm(20, 0, 80),) * 2), 6))
    load_m = np.full((60, 2, 3), np.nan)
    load_m[20:40] = motion.joints_m[0, HANDS].mean(0), (0.3, 0.3, 0.3)
    found = assess(replace(motion, load_m=load_m), body, Task((TaskRow(load_kg=12),)))
    assert found.lifts == () and np.flatnonzero(found.worksheet.load_kg).tolist() == [*range(20, 40)]


def test_a_stated_load_fills_the_recording_only_if_it_is_always_held(acted, body):
    motion = acted((Stance(), 5))
    unseen, always = (assess(motion, body, Task((TaskRow(load_kg=12, held=held),))) for held in (None, "always"))
    assert not unseen.worksheet.load_kg.any() and (always.worksheet.load_kg == 12).all()
    assert findings_of(unseen).needs == ("held",) and [action.kind for action in always.actions] == ["hold"]
