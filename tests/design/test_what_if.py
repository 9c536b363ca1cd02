from dataclasses import replace

import numpy as np
import pytest

from ergodepth.analysis.saving import save_result
from ergodepth.body.anthropometry.making import make_body
from ergodepth.body.kinematics import forward_kinematics
from ergodepth.cli.main import main
from ergodepth.core.errors import InputError
from ergodepth.design.what_if import what_if
from ergodepth.ergonomics import Task, TaskRow
from ergodepth.ergonomics.angles import ANKLES, HANDS
from ergodepth.results.result import Result
from ergodepth.results.store.files import load_result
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
    assert after.origin.h_m == pytest.approx(before.origin.h_m, abs=0.02)
    assert raised.assessment.angles.trunk_flexion_deg[after.origin.frame] < 45
    assert after.origin.limit.rwl > before.origin.limit.rwl and not raised.out_of_reach.any()
    assert np.abs(moved_m(recorded, raised, ANKLES)).max() < 0.01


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
def test_another_body_keeps_its_hands_on_the_load_and_its_feet_in_place(recorded, sex, percentile):
    body = make_body(sex, percentile=percentile, parts=1)
    other = what_if(recorded, body=body)
    (lift,) = recorded.assessment.lifts
    assert np.abs(moved_m(recorded, other, HANDS, [lift.origin.frame, lift.destination.frame])).max() < 0.02
    assert np.abs(moved_m(recorded, other, ANKLES)[..., ::2]).max() < 0.02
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
