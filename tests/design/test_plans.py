"""Work that is planned and not recorded: its table, its motion and its result."""

import json
from dataclasses import replace

import numpy as np
import pytest

from ergodepth import (
    Limits,
    Lock,
    Place,
    Plan,
    Step,
    Thing,
    improve,
    load_result,
    read_plan,
    save_result,
    simulate_plan,
    what_if,
    write_plan,
)
from ergodepth.benchmarks.design.plans import random_plan
from ergodepth.benchmarks.design.soundness import foot_slide_m, inside_m, load_off_support_m
from ergodepth.cli.main import main
from ergodepth.core.errors import InputError
from ergodepth.design.bodies import percentile_body
from ergodepth.ergonomics.angles import ANKLES, HANDS
from ergodepth.results.scenery import props_at

TABLE = """kind,name,from,to,at,right_cm,away_cm,height_cm,load_kg,seconds,per_min,hours_per_day,grip
task,Packing,,,,,,,,,2,4,fair
pallet,Pallet,,,,-120,0,,,,,,
bench,Bench,,,,100,0,85,,,,,
lift,,Pallet,Bench,,,,,12.5,,,,
work,Tape,,,Bench,,,,,4,,,
"""
PALLET, BENCH = Thing("pallet", (-1.2, 0, 0), name="Pallet"), Thing("bench", (1, 0, 0), name="Bench")
LIFT = Step("lift", "Bench", "Pallet", 12)


def table_of(tmp_path, text=TABLE, encoding="utf-8"):
    (path := tmp_path / "packing.csv").write_text(text, encoding=encoding)
    return path


def once(*things, steps=(LIFT,), places=(), body=None):
    return simulate_plan(Plan(things, places, steps), body, cycles=1)


def assert_is_sound(result):
    assert foot_slide_m(result) < 0.01 and load_off_support_m(result) < 0.01
    assert inside_m(result, range(0, len(result.motion.time_s), 6)).max() < 0.02


@pytest.fixture(scope="module")
def planned():
    return once(PALLET, BENCH)


def test_a_load_stands_at_the_near_edge_and_is_lifted_between_its_supports(planned):
    (lift,) = planned.assessment.lifts
    assert 0.15 < lift.origin.v_m < 0.15 + 0.3 and 0.9 < lift.destination.v_m < 0.9 + 0.3
    assert min(lift.origin.h_m, lift.destination.h_m) > 0.33 and max(lift.origin.h_m, lift.destination.h_m) < 0.45
    assert lift.conditions.load_kg == 12 and not lift.proposed and 6 < planned.cycle_s < 16
    assert planned.motion.joints_m[-1] == pytest.approx(planned.motion.joints_m[0], abs=0.005)
    assert_is_sound(planned)


@pytest.mark.parametrize("seed", range(4))
def test_feet_stay_put_loads_rest_and_nothing_is_inside_anything(seed):
    rng = np.random.default_rng(seed)
    assert_is_sound(
        simulate_plan(random_plan(rng), percentile_body(*[("female", 5), ("male", 95)][seed % 2]), cycles=1)
    )


def test_the_worker_walks_round_what_is_in_the_way():
    far = replace(BENCH, place_m=(3, 0, 0))
    direct, round_it = once(PALLET, far), once(PALLET, far, Thing("box", (1, 0, 0), 0, (0.3, 1.5, 2.0)))
    assert round_it.cycle_s > direct.cycle_s + 1 and np.abs(round_it.motion.joints_m[:, 0, 2]).max() > 1.1
    assert_is_sound(round_it)


def test_the_load_the_hands_and_the_feet_follow_a_support(planned):
    moved = replace(BENCH, place_m=(1.4, 0, 0), size_m=(1.4, 0.7, 0.7))
    changed = what_if(planned, scene=(PALLET, moved))
    frame = planned.assessment.lifts[0].destination.frame
    by_m = changed.motion.joints_m[frame] - planned.motion.joints_m[frame]
    assert by_m[HANDS].mean(0) == pytest.approx((0.4, -0.2, 0), abs=0.03)
    assert by_m[ANKLES].mean(0) == pytest.approx((0.4, 0, 0), abs=0.08)
    (load,) = props_at(changed, frame)
    assert load.place_m[1] == pytest.approx(0.7, abs=0.005) and changed.scene == (PALLET, moved)
    assert_is_sound(changed)


def test_a_squat_bends_the_knees_and_a_stoop_the_trunk():
    angles = []
    for manner in ("squat", "stoop"):
        result = once(BENCH, places=(Place("Pallet", "", -1, 0),), steps=(replace(LIFT, manner=manner),))
        at, work = result.assessment.lifts[0].origin.frame, result.assessment.angles
        angles.append((work.knee_flexion_deg[:, at].mean(), work.trunk_flexion_deg[at]))
    assert angles[0][0] > angles[1][0] + 40 and angles[1][1] > angles[0][1] + 10


def test_a_locked_foot_stays_where_it_is_put(planned):
    place = Place("Bench", "Bench", -0.5, 0, locks=(Lock("left_foot", (-0.6, 0, -0.25)),))
    result = once(PALLET, BENCH, places=(place,))
    ankle_m = result.motion.joints_m[result.assessment.lifts[0].destination.frame, ANKLES[0]]
    assert ankle_m[::2] == pytest.approx((-0.1, -0.25), abs=0.02)


def test_seated_work_is_done_from_the_chair():
    chair, desk = Thing("chair", (0, 0, 0), name="Chair"), Thing("bench", (0, 0, 0.62), 0, (1.4, 0.72, 0.7), "Desk")
    result = once(chair, desk, steps=(Step("sit", "Chair"), Step("work", "Desk", seconds=4)))
    work = next(each for each in result.assessment.actions if each.kind == "hand_work")
    assert result.motion.posture[work.key_frame] == "sit"
    assert result.motion.joints_m[work.key_frame, HANDS, 1] == pytest.approx(0.81, abs=0.03)


@pytest.mark.parametrize(
    ("things", "place", "reason"),
    [
        ((Thing("shelf", (1, 0, 0), 0, (1, 2.6, 0.4), "R", boards_m=(2.5,)),), Place("Bench", "R"), "out of reach"),
        ((Thing("shelf", (1, 0, 0), name="R", boards_m=(0.8, 1.0)),), Place("Bench", "R"), "load does not fit"),
        ((replace(BENCH, name="R"),), Place("Bench", "R", 0.9, 0), "beyond the edge"),
    ],
)
def test_what_cannot_be_done_names_the_action_and_the_reason(things, place, reason):
    with pytest.raises(InputError, match=rf"Action 2 \(Lift 12 kg: Pallet → Bench\) cannot be done: .*{reason}"):
        once(PALLET, *things, places=(place,), steps=(Step("wait", seconds=1), LIFT))


def test_a_rate_that_cannot_be_kept_is_refused():
    with pytest.raises(InputError, match=r"allows 3\.0 s"):
        simulate_plan(Plan((PALLET, BENCH), (), (LIFT,), takt_s=3))


def test_empty_hands_get_no_advice_about_hoists():
    hold = Step("hold", "Bench", seconds=20, hand_height_m=0.3)
    result = simulate_plan(Plan((), (Place("Bench"),), (hold,)), cycles=1)
    found = improve(result, limits=Limits(fixed=("height",)))
    assert not found.enough and "another tool" in found.notes[0] and not any("hoist" in each for each in found.notes)
    assert improve(result).options[0].result.what_if.work_height_m > 0.7


@pytest.mark.parametrize(
    ("change", "encoding"),
    [
        (lambda text: text.replace(",", ";").replace("12.5", "12,5"), "utf-8-sig"),
        (lambda text: "Cell 4\n\n" + text.replace("kind,name", "Kind,Name").replace("lift,", "LIFT,"), "utf-16"),
        (lambda text: text.replace("lift,", "들기,").replace("load_kg", "무게(kg)"), "cp949"),
        (lambda text: "\n".join(text.splitlines()[at] for at in (0, 4, 5, 2, 3, 1)), "utf-8"),
    ],
)
def test_a_table_as_people_save_it_gives_the_same_plan(tmp_path, change, encoding):
    clean = read_plan(table_of(tmp_path))
    assert clean.takt_s == 30 and clean.steps[0].load_kg == 12.5 and clean.things[1].sides_m[1] == 0.85
    assert read_plan(table_of(tmp_path, change(TABLE), encoding)) == clean


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Pallet,Bench", "Palet,Bench", "line 5: No place or thing is named 'Palet'"),
        (",85,", ",0.85,", "line 4.*height_cm"),
        ("-120,0", ",0", "line 3: right_cm is empty"),
        ("12.5", "", "line 5: a lift needs"),
        ("Bench,,,,,4", "Bench,,,,,", "line 6.*needs seconds"),
        ("bench,Bench", "bench,pallet", "Two things are named"),
        ("100,0,85,,", "100,0,85,20,", "load_kg has no meaning"),
        ("seconds", "secs", "'secs'"),
    ],
)
def test_a_slip_in_a_table_is_named(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        read_plan(table_of(tmp_path, TABLE.replace(old, new)))


@pytest.mark.parametrize("seed", range(12))
def test_a_written_plan_reads_back(tmp_path, seed):
    write_plan(first := tmp_path / "a.csv", plan := replace(random_plan(np.random.default_rng(seed)), name="=A1"))
    write_plan(second := tmp_path / "b.csv", read := read_plan(first))
    assert read_plan(second) == read and read.name == "=A1"
    assert [(each.kind, each.origin, each.place) for each in read.steps] == [
        (each.kind, each.origin, each.place) for each in plan.steps
    ]
    places_m = [[each.place_m for each in either.things] for either in (read, plan)]
    assert np.allclose(*places_m, atol=1e-4)


def test_the_command_makes_an_ordinary_result_that_keeps_its_plan(tmp_path, capsys, short_cycle):
    out = tmp_path / "packing"
    command = ["simulate", str(table_of(tmp_path)), "--out", str(out)]
    assert main([*command, "--sex", "female", "--percentile", "5"]) == 0 and "cycle time" in capsys.readouterr().out
    stored, summary = load_result(out), json.loads((out / "summary.json").read_bytes())
    assert stored.plan == read_plan(tmp_path / "packing.csv") and stored.body.stature_m < 1.55
    assert summary["cycle_s"] == stored.cycle_s and [each["per_min"] for each in summary["lifts"]] == [2, 2]
    assert props_at(stored, stored.assessment.lifts[0].destination.frame)[0].place_m[1] == pytest.approx(0.85, abs=0.01)
    page = (out / "report.html").read_text(encoding="utf-8")
    assert "not an observation" in page and "How much was seen" not in page and "s changes" not in page
    assert main(command) == 1
    table_of(tmp_path, TABLE.replace("12.5", "6"))
    assert main([*command, "--overwrite", "--no-report"]) == 0
    assert load_result(out).assessment.lifts[0].conditions.load_kg == 6

    recorded = save_result(replace(stored, motion=short_cycle.truth, plan=None, props=()), tmp_path / "r", report=False)
    assert main([*command[:-1], str(recorded.folder), "--overwrite"]) == 1 and "recorded" in capsys.readouterr().err


def test_the_layers_of_one_column_are_stacked_and_unstacked():
    places = tuple(
        Place(name, "Pallet", 0.35, 0, top_m) for name, top_m in (("Low", None), ("Mid", 0.75), ("Top", 1.2))
    )
    down = tuple(replace(LIFT, origin=each.name) for each in places[::-1])
    up = tuple(replace(LIFT, origin="Bench", place=each.name) for each in places)
    for steps, tops_m in ((down, (1.2, 0.75, 0.15)), (up, (0.15, 0.75, 1.2))):
        result = once(PALLET, BENCH, places=places, steps=steps)
        ends = [lift.origin if steps is down else lift.destination for lift in result.assessment.lifts]
        assert all(0 < end.v_m - top_m < 0.3 for end, top_m in zip(ends, tops_m, strict=True))
        assert_is_sound(result)


def test_a_rack_is_loaded_from_close_by_with_the_head_outside_it_and_improved_as_a_whole():
    rack = Thing("shelf", (1, 0, 0), 90, (1, 2, 0.5), "Rack", boards_m=(0.2, 0.9, 1.4))
    places = Place("Low", "Rack", height_m=0.2), Place("High", "Rack", height_m=1.4)
    steps = tuple(replace(LIFT, place=each.name, load_kg=10) for each in places)
    result = simulate_plan(
        Plan((PALLET, rack), places, steps, takt_s=60, hours_per_day=2), percentile_body("female", 50)
    )
    low, high = (lift.destination for lift in result.assessment.lifts[:2])
    assert result.motion.joints_m[low.frame, 15, 0] < 0.75 and high.h_m < 0.5
    found = improve(result)
    assert found.enough and found.options[0].result.what_if.load_kg is None


def test_a_rate_is_kept_by_hurrying_and_then_by_twisting():
    belt, pallet = Thing("conveyor", (0, 0, -0.6), name="Pallet"), Thing("pallet", (1.1, 0, 0.45), name="Bench")
    easy, hurried, twisted = (
        simulate_plan(Plan((belt, pallet), (), (LIFT,), takt_s=s), cycles=1) for s in (9, 7.3, 5.5)
    )
    assert not easy.notes and "faster" in hurried.notes[0] and "twists" in twisted.notes[-1]
    assert hurried.assessment.lifts[0].origin.a_deg < 10 and twisted.assessment.lifts[0].origin.a_deg > 40


def test_a_lift_from_one_spot_is_twisted():
    things = Thing("conveyor", (0, 0, -0.5), name="Pallet"), Thing("stand", (0.55, 0, 0.15), 90, name="Bench")
    result = once(*things, places=(Place("Spot", "", 0, 0),), steps=(replace(LIFT, stance="Spot"),))
    (lift,) = result.assessment.lifts
    assert min(lift.origin.a_deg, lift.destination.a_deg) > 40
    assert np.ptp(result.motion.joints_m[lift.origin.frame : lift.destination.frame, ANKLES], axis=0).max() < 0.03


def test_a_chair_faces_its_work_and_a_light_part_is_no_lift(tmp_path):
    text = "kind,name,from,to,at,right_cm,away_cm,height_cm,width_cm,turn_deg,load_kg,hands\n"
    text += "bench,Bench,,,,0,55,72\nchair,Chair,,,,0,0\nplace,A,,,Bench,0,-18\nplace,B,,,Bench,30,-10\n"
    text += "sit,,,,Chair\nlift,,A,B,,,,8,10,,1,right\n"
    result = simulate_plan(table_of(tmp_path, text))
    assert result.scene[1].turn_deg == 180 and result.findings.risk <= 1
    assert not {"lift", "lower"} & {each.kind for each in result.assessment.actions}
    with pytest.raises(InputError, match="behind the worker"):
        simulate_plan(table_of(tmp_path, text.replace("Chair,,,,0,0", "Chair,,,,0,0,,,0")))


def test_a_name_may_be_typed_in_another_case_and_a_what_if_keeps_the_worker(planned):
    back = Step("lift", "Pallet", "Bench", 12)
    typed, clean = (once(PALLET, BENCH, steps=(replace(LIFT, place=name), back)) for name in ("bench", "Bench"))
    assert typed.cycle_s == clean.cycle_s
    changed = what_if(planned, lifts_per_min=2)
    assert changed.assessment.body_mass_kg == planned.assessment.body_mass_kg and changed.cycle_s == planned.cycle_s
