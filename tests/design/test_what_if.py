from dataclasses import replace

import numpy as np
import pytest

from ergodepth.analysis.saving import save_result
from ergodepth.benchmarks.design.soundness import foot_slide_m, inside_m, load_off_support_m
from ergodepth.body.anthropometry.making import make_body
from ergodepth.body.kinematics import forward_kinematics
from ergodepth.cli.main import main
from ergodepth.core.errors import InputError
from ergodepth.core.things import Thing
from ergodepth.design.stand_in import StandIn
from ergodepth.design.what_if import what_if
from ergodepth.ergonomics import Task, TaskRow, write_task
from ergodepth.ergonomics.angles import ANKLES, FEET, HANDS
from ergodepth.results.rescoring import editable_task, rescore
from ergodepth.results.result import Result
from ergodepth.results.store.files import load_result
from ergodepth.simulate.actions import action_sequence
from ergodepth.simulate.cycle import work_cycle
from ergodepth.simulate.shot import SMALL, Shot


@pytest.fixture(scope="module")
def recorded(short_cycle):
    return Result(short_cycle.truth, short_cycle.body, task=Task((TaskRow(load_kg=15),)))


def moved_m(before, after, joints, frames=slice(None)):
    return (after.motion.joints_m - before.motion.joints_m)[frames][:, joints]


def test_half_the_load_halves_the_index_and_moves_nothing(recorded):
    lighter = what_if(recorded, load_kg=7.5)
    assert lighter.motion is recorded.motion and lighter.out_of_reach is None
    index = recorded.assessment.lifts[0].governing.index
    assert lighter.assessment.lifts[0].governing.index == pytest.approx(index / 2)
    assert lighter.findings.peaks["l5s1"].value < recorded.findings.peaks["l5s1"].value - 400


def test_a_new_load_replaces_the_heaviest_and_caps_the_others(recorded):
    mixed = replace(recorded, task=Task((TaskRow(0, 1, load_kg=1), TaskRow(1, 6, load_kg=15), TaskRow(6, load_kg=10))))
    for load_kg, expected in ((20, [1, 20, 10]), (8, [1, 8, 8])):
        assert [row.load_kg for row in what_if(mixed, load_kg=load_kg).task.of_kind("task")] == expected


def test_lifting_from_a_stand_straightens_the_back(recorded):
    raised = what_if(recorded, work_height_m=0.75)
    (before,), (after,) = recorded.assessment.lifts, raised.assessment.lifts
    assert (after.origin.v_m, after.destination.v_m) == pytest.approx((0.75, before.destination.v_m), abs=0.02)
    assert before.origin.h_m - 0.15 < after.origin.h_m < before.origin.h_m
    assert raised.assessment.angles.trunk_flexion_deg[after.origin.frame] < 45
    assert after.origin.limit.rwl > before.origin.limit.rwl and not raised.out_of_reach.any()
    assert foot_slide_m(raised) < 0.01 and load_off_support_m(raised) < 0.01
    assert inside_m(raised, range(0, len(raised.motion.time_s), 2)).max() < 0.02


def test_the_higher_the_start_the_less_the_bend_though_the_lift_ends_right_above_it(short_cycle):
    origin = int(np.searchsorted(short_cycle.truth.time_s, short_cycle.lifts[0].origin.time_s))
    up = short_cycle.truth.at(np.arange(origin + 16))
    lift = TaskRow(up.time_s[origin], up.time_s[-2], "lift", load_kg=15)
    straight_up = Result(up, short_cycle.body, task=Task((lift,)))
    changed = [what_if(straight_up, work_height_m=height_m).assessment for height_m in (0.45, 0.6, 0.75, 0.9)]
    bends_deg = np.array([each.angles.trunk_flexion_deg[[origin, -2]] for each in changed])
    assert (np.diff(bends_deg[:, 0]) < 0).all() and bends_deg[-1, 0] < 15 and np.ptp(bends_deg[:, 1]) < 5


def test_raising_bent_work_bends_the_elbows_and_never_tips_the_trunk_back():
    cycle = work_cycle(steps=("bend",), shot=Shot(SMALL, fps=5))
    bent = Result(cycle.truth, cycle.body)
    frame = int(bent.assessment.angles.trunk_flexion_deg.argmax())
    for body in (None, make_body("female", percentile=5)):
        raised = what_if(bent, raise_m=0.35, body=body)
        angles = raised.assessment.angles
        assert angles.trunk_flexion_deg.min() > -5 and angles.trunk_flexion_deg[frame] < 40
        assert not raised.out_of_reach.any()


@pytest.mark.parametrize(("sex", "percentile"), [("female", 5), ("male", 95)])
def test_another_body_lifts_the_load_between_the_same_places(recorded, sex, percentile):
    body = make_body(sex, percentile=percentile, parts=1)
    other = what_if(recorded, body=body)
    (lift,) = recorded.assessment.lifts
    assert np.abs(moved_m(recorded, other, HANDS, [lift.origin.frame, lift.destination.frame]).mean(1)).max() < 0.02
    assert foot_slide_m(other) < 0.01 and not other.infeasible
    motion = other.motion
    assert motion.joints_m == pytest.approx(
        forward_kinematics(motion.rotvecs, body.joints_m, motion.joints_m[:, 0])[1], abs=1e-4
    )
    assert other.assessment.body_mass_kg == body.mass_kg


def test_what_is_out_of_reach_is_flagged_and_stored(recorded, tmp_path, capsys):
    folder = save_result(recorded, tmp_path / "now", report=False).folder
    command = ["whatif", str(folder), "--sex", "female", "--percentile", "5", "--raise-cm", "100", "--out"]
    assert main([*command, str(tmp_path / "high")]) == 0
    (lift,), stored = recorded.assessment.lifts, load_result(tmp_path / "high")
    assert stored.out_of_reach[[lift.origin.frame, lift.destination.frame]].tolist() == [False, True]
    assert "out of reach" in capsys.readouterr().out
    assert "This is a simulation" in (tmp_path / "high/report.html").read_text(encoding="utf-8")
    assert main([*command, str(folder), "--overwrite"]) == 1 and load_result(folder).what_if is None


def test_a_what_if_needs_a_change_and_a_recorded_person(recorded):
    nobody = replace(recorded, motion=replace(recorded.motion, joints_m=recorded.motion.joints_m * np.nan))
    for result, change in ((recorded, {}), (nobody, {"load_kg": 1}), (what_if(recorded, load_kg=1), {"load_kg": 2})):
        with pytest.raises(InputError):
            what_if(result, **change)


@pytest.fixture(scope="module")
def varied():
    return action_sequence(7, Shot(SMALL, fps=10))


def under(take, *rows, seen=True):
    return Result(take.truth if seen else replace(take.truth, load_m=None), take.body, task=Task(rows))


def actions_of(result):
    return [(each.kind, each.frames, each.load_kg, each.risk, each.proposed) for each in result.assessment.actions]


@pytest.mark.parametrize("seen", [True, False])
@pytest.mark.parametrize(("was_kg", "now_kg"), [(None, 15), (2, 15), (15, 2), (15, 15)])
def test_a_new_load_gives_the_actions_of_a_task_that_states_it(varied, seen, was_kg, now_kg):
    before, stated = (under(varied, TaskRow(load_kg=kg), seen=seen) for kg in (was_kg, now_kg))
    changed = what_if(before, load_kg=now_kg)
    assert actions_of(changed) == actions_of(stated)
    assert ({"lift", "carry", "lower"} <= {each.kind for each in changed.assessment.actions}) == (now_kg > 3)
    assert now_kg < (was_kg or 0) or (changed.assessment.risk.max() >= before.assessment.risk.max())


def test_a_load_that_is_added_to_a_reach_proposes_a_lift_whose_rate_can_be_given():
    cycle = work_cycle(steps=("bend",), shot=Shot(SMALL, fps=5))
    reach = TaskRow(kind="action", method="reba")
    empty = Result(cycle.truth, cycle.body)
    slow, fast = (what_if(empty, load_kg=15, lifts_per_min=rate) for rate in (1, 8))
    assert not empty.assessment.lifts and [lift.proposed for lift in slow.assessment.lifts] == [True]
    assert empty.findings.risk <= slow.findings.risk <= fast.findings.risk and "confirmed" in fast.findings.needs
    assert reach in what_if(replace(empty, task=Task((reach,))), load_kg=15).task.rows


def test_the_assessors_actions_pins_and_dismissals_carry_over_but_not_what_they_said_of_a_pose(recorded):
    pin, dismissal = (
        TaskRow(at, at + 0.3, kind, reason="Seen", assessor="A") for at, kind in ((1, "pin"), (5, "dismiss"))
    )
    given = TaskRow(0, 0.6, "action", action="hold", method="rula", key_s=0.2)
    angle = replace(pin, kind="override", item="trunk_flexion_deg", value=30)
    ruled = replace(recorded, task=Task((*recorded.task.rows, pin, dismissal, given, angle)))
    assert {pin, dismissal, given, angle} <= {*what_if(ruled, load_kg=20).task.rows}
    raised = what_if(ruled, raise_m=0.2)
    assert {*raised.task.of_kind("pin", "dismiss")} == {pin, dismissal}
    assert (raised.assessment.actions[0].kind, raised.assessment.actions[0].method) == ("hold", "rula")


@pytest.fixture
def overridden(recorded):
    at_s, signed = recorded.assessment.lifts[0].origin.time_s, {"reason": "Inclinometer", "assessor": "A"}
    rows = [
        TaskRow(at_s - 0.1, at_s + 0.1, "override", item=item, value=value, **signed)
        for item, value in (("trunk_flexion_deg", 95), ("reba_legs", 4))
    ]
    rows.append(TaskRow(at_s - 0.5, at_s + 1, "action", action="lift", key_s=at_s))
    return replace(recorded, task=Task((*recorded.task.rows, *rows)))


@pytest.mark.parametrize("nothing", [{"raise_m": 0}, {"closer_m": 0}, {"turn_deg": 180}])
def test_a_change_of_nothing_changes_no_score(overridden, nothing):
    same = what_if(overridden, **nothing)
    assert same.task.of_kind("override", "action") == overridden.task.of_kind("override", "action")
    assert np.array_equal(same.assessment.reba.final, overridden.assessment.reba.final)
    assert same.assessment.l5s1_n == pytest.approx(overridden.assessment.l5s1_n, nan_ok=True)
    assert same.findings.verdict == overridden.findings.verdict


def test_a_given_angle_moves_with_the_pose_and_given_points_do_not(recorded, overridden):
    frame = recorded.assessment.lifts[0].origin.frame
    plain, raised = (what_if(each, raise_m=0.5) for each in (recorded, overridden))
    was, now, given = (each.assessment.angles.trunk_flexion_deg[frame] for each in (recorded, plain, raised))
    assert now < was - 20 and given - now == pytest.approx(95 - was, abs=3)
    (angle,), (action,) = raised.task.of_kind("override"), raised.task.of_kind("action")
    assert angle.reason.startswith("Inclinometer (95° → ") and action.key_s is None


@pytest.mark.parametrize(("load_kg", "seen"), [(None, True), (2, True), (15, True), (15, False)])
def test_a_written_task_gives_the_same_actions_when_it_is_read_back(varied, tmp_path, load_kg, seen):
    result = under(varied, TaskRow(load_kg=load_kg), seen=seen)
    write_task(tmp_path / "task.csv", editable_task(result))
    assert actions_of(rescore(result, tmp_path / "task.csv")) == actions_of(result)


def test_a_stand_in_does_the_workers_actions(varied):
    worker = under(varied, TaskRow(load_kg=12))
    stand_in = StandIn("", make_body("female", percentile=5, parts=1))
    stand_in.follow(worker.motion, worker.assessment, ())
    own, theirs = (
        [each.kind for each in scores.actions if each.kind != "rest" and each.end_s - each.start_s > 0.5]
        for scores in (stand_in.latest.scores, worker.assessment)
    )
    assert own == theirs


def test_work_on_a_platform_is_changed_as_on_the_floor_and_says_so(recorded):
    motion, up_m = recorded.motion, np.array([0, 0.4, 0], np.float32)
    load_m = motion.load_m + np.array([up_m, 0 * up_m])
    ground_m = np.full(len(motion.time_s), 0.4, np.float32)
    above = replace(recorded, motion=replace(motion, joints_m=motion.joints_m + up_m, load_m=load_m, ground_m=ground_m))
    table = Thing("stand", (3.0, 0.0, 3.0), name="table")
    on_floor = what_if(recorded, work_height_m=0.75, scene=(table,))
    on_platform = what_if(above, work_height_m=0.75, scene=(replace(table, place_m=(3.0, 0.4, 3.0)),))
    assert np.array([each.place_m for each in on_platform.scene]) == pytest.approx(
        np.array([each.place_m for each in on_floor.scene]), abs=0.01
    )
    assert on_platform.assessment.lifts[0].origin.v_m == pytest.approx(0.75, abs=0.02)
    assert any("up to 40 cm above or below the floor" in note for note in on_platform.notes)


def test_the_toes_stay_out_of_the_floor_where_a_raised_heel_is_joined(recorded):
    rotvecs = recorded.motion.rotvecs.copy()
    rotvecs[:, FEET] = 0
    rotvecs[:, ANKLES[1], 0] += 0.9
    joints_m = forward_kinematics(rotvecs, recorded.body.joints_m, recorded.motion.joints_m[:, 0])[1]
    on_tiptoe = replace(recorded, motion=replace(recorded.motion, rotvecs=rotvecs, joints_m=joints_m))
    raised = what_if(on_tiptoe, work_height_m=0.75)
    made = np.flatnonzero(np.abs(raised.motion.joints_m - joints_m).max((1, 2)) > 1e-4)
    assert inside_m(raised, [*made[:3], *made[-3:]]).max() < 0.01
