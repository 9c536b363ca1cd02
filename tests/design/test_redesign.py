"""What-if by design measure, scenes, populations, and the search for improvements."""

import json
from dataclasses import replace

import numpy as np
import pytest
import trimesh

from ergodepth import (
    Limits,
    Result,
    Thing,
    compare,
    export,
    handling,
    improve,
    load_result,
    population,
    read_scene,
    save_result,
    what_if,
)
from ergodepth.cli.main import main
from ergodepth.core.errors import InputError
from ergodepth.core.solids import gaps_m, solids_of
from ergodepth.core.things import with_things
from ergodepth.design.bodies import percentile_body
from ergodepth.design.improve.population import trial_of
from ergodepth.design.stand_in import StandIn
from ergodepth.ergonomics import Task, TaskRow, WhatIf, assess
from ergodepth.ergonomics.angles import ANKLES, FEET, HANDS, KNEES, mass_centre_m
from ergodepth.ergonomics.clearance import clearances_m
from ergodepth.reports.assessment.moment_pictures import matching_frames
from ergodepth.results.action_wording import value_text
from ergodepth.results.advice import advice_of
from ergodepth.results.store import scene as scene_files
from ergodepth.simulate.actions import action_sequence
from ergodepth.simulate.cycle import work_cycle
from ergodepth.simulate.shot import SMALL, Shot


@pytest.fixture(scope="module")
def recorded(short_cycle):
    return Result(short_cycle.truth, short_cycle.body, task=Task((TaskRow(name="Store", load_kg=12),)))


def lifted(origin_m, seed=101):
    take = handling(seed, origin_m=origin_m)
    lift = TaskRow(take.lifts[0].origin.time_s, take.lifts[0].destination.time_s, "lift")
    return Result(take.truth, take.body, task=Task((TaskRow(load_kg=10), lift, TaskRow(kind="no_lift"))))


def test_each_measure_of_a_lift_goes_where_it_is_put(recorded):
    changed = what_if(recorded, work_height_m=0.6, destination_height_m=0.8, closer_m=0.05, turn_deg=5, lifts_per_min=3)
    (before,), (after,) = recorded.assessment.lifts, changed.assessment.lifts
    assert (after.origin.v_m, after.destination.v_m, after.destination.h_m) == pytest.approx(
        (0.6, 0.8, before.destination.h_m - 0.05), abs=0.02
    )
    assert before.origin.a_deg > 15 and after.origin.a_deg < 8 and after.per_min == 3
    assert not changed.infeasible


def test_lowered_work_bends_the_knees_and_keeps_the_weight_over_the_feet():
    lowered = what_if(lifted(0.9), work_height_m=0.3)
    frame = lowered.assessment.lifts[0].origin.frame
    joints_m = lowered.motion.joints_m[frame]
    assert lowered.assessment.angles.knee_flexion_deg[:, frame].min() > 30 and not lowered.infeasible
    masses_kg = lowered.body.mass_kg, 10
    centre_m = np.average([mass_centre_m(joints_m), joints_m[HANDS].mean(0)], 0, masses_kg)
    assert np.linalg.norm((centre_m - joints_m[ANKLES + FEET].mean(0))[::2]) < 0.13


def test_what_cannot_be_reached_has_no_risk(recorded, tmp_path):
    for change in ({"raise_m": 1.5}, {"closer_m": -0.9}):
        assert what_if(recorded, **change).findings.verdict == "infeasible"
    high = save_result(what_if(recorded, raise_m=1.5), tmp_path / "high")
    assert json.loads((high.folder / "summary.json").read_text())["verdict"] == "infeasible"
    assert "infeasible" in compare(recorded, high, tmp_path / "both.html")


def test_a_change_keeps_to_its_part_and_to_what_was_taped(recorded):
    (lift,) = recorded.assessment.lifts
    elsewhere = what_if(recorded, load_kg=1, between_s=(0, 0.3))
    assert elsewhere.assessment.lifts[0].conditions.load_kg == 12
    assert what_if(recorded, load_kg=6, between_s=(1, 3)).assessment.lifts[0].conditions.load_kg == 6
    taped = TaskRow(lift.origin.time_s, lift.destination.time_s, "lift", origin_h_cm=60)
    closer = what_if(replace(recorded, task=Task((*recorded.task.rows, taped))), closer_m=0.1, task="Store")
    assert closer.assessment.lifts[0].origin.h_m == pytest.approx(0.5)
    for part in ({"task": "Stor"}, {"between_s": (900, 999)}, {"between_s": (0, 0.3), "turn_deg": 0}):
        with pytest.raises(InputError):
            what_if(recorded, load_kg=1, **part)


def test_a_comparison_shows_the_same_moment_or_the_like(recorded):
    origin = recorded.assessment.lifts[0].origin.frame
    assert matching_frames(recorded, what_if(recorded, work_height_m=0.75)) == (origin, origin)
    other = lifted(0.5)
    first, second = matching_frames(recorded, other)
    assert recorded.assessment.lifting[first] == other.assessment.lifting[second]


def test_improve_writes_different_options_whose_scores_are_the_stated_ones(recorded, tmp_path, capsys):
    folder = save_result(recorded, tmp_path / "now", report=False).folder
    command = ["improve", str(folder), "--out", str(tmp_path / "better"), "--no-report"]
    assert main(command) == 0
    printed = capsys.readouterr().out
    assert "Stand S1, new: top at" in printed
    lines, options = (
        [each for each in printed.splitlines() if each[0] != " "],
        [load_result(tmp_path / "better" / at) for at in "12"],
    )
    for line, option in zip(lines, options, strict=False):
        index = value_text(option.findings.by_method["niosh"])
        assert option.findings.verdict == "low" and line.endswith(f"to {index})")
        for finding in option.findings.deciding.typical.by_method.values():
            assert f">{value_text(finding)}<" in (tmp_path / "better/options.html").read_text(encoding="utf-8")
    assert options[0].what_if.load_kg is None and options[0].what_if != options[1].what_if
    assert "Share who can reach" in (tmp_path / "better/options.html").read_text(encoding="utf-8")
    assert main(command) == 1 and "--overwrite" in capsys.readouterr().err


def test_improve_keeps_to_its_limits_and_says_when_nothing_is_enough(recorded):
    heavy = replace(recorded, task=Task((TaskRow(load_kg=25),)))
    found = improve(heavy, limits=Limits((0.2, 0.5), fixed=("load", "destination", "turn", "distance")))
    assert not found.enough and "hoist" in found.notes[0] and not found.options[0].enough
    assert any("Still over the limit for the worker: lifting index" in note for note in found.notes)
    assert [(option.result.what_if.work_height_m, option.result.what_if.load_kg) for option in found.options] == [
        (0.5, None)
    ]
    with pytest.raises(InputError, match="load_kg"):
        improve(replace(recorded, task=Task(())))


def test_a_light_lift_is_not_enough_while_its_posture_is_of_medium_risk(recorded):
    light = replace(recorded, task=Task((TaskRow(load_kg=5),)))
    scores = trial_of(light, WhatIf()).now
    assert scores.values["niosh"] < 1 and scores.values["reba_posture"] > scores.limits["reba_posture"] == 3
    assert not scores.enough and scores.risk == light.findings.risk == 2


def test_a_new_work_height_moves_the_place_that_is_reached_for():
    cycle = work_cycle(steps=("bend",), shot=Shot(SMALL, fps=5))
    low = Result(cycle.truth, cycle.body, task=Task((TaskRow(0, 99, "action", action="reach"),)))
    (reach,) = low.assessment.actions
    heights_m = what_if(low, work_height_m=0.9).assessment.angles.hand_height_m
    assert heights_m[:, reach.key_frame].mean() == pytest.approx(0.9, abs=0.03)


def test_a_high_shelf_is_in_reach_of_only_some(recorded):
    assert 0.1 < population(recorded, destination_height_m=1.95).can_reach < 0.9


def test_distances_from_a_turned_box():
    box, rng = Thing("box", (1, 0.5, -2), 30, (0.6, 0.4, 0.2)), np.random.default_rng(0)
    local_m = rng.uniform((-0.5, -0.15, -0.3), (0.5, 0.6, 0.3), (200, 3))
    beyond_m = np.abs(local_m - (0, 0.2, 0)) - (0.3, 0.2, 0.1)
    true_m = np.linalg.norm(beyond_m.clip(0), axis=1) + beyond_m.max(1).clip(None, 0)
    assert gaps_m(solids_of([box]), (local_m @ box.rotmat.T + box.place_m)[:, None], 0.0, 9) == pytest.approx(true_m)


def test_collisions_are_reported_stored_and_exported_and_a_what_if_gives_way(recorded, tmp_path):
    frame = recorded.assessment.lifts[0].origin.frame
    joints_m = recorded.motion.joints_m[frame]
    back_m = joints_m[0] - joints_m[HANDS].mean(0)
    x, y, z = joints_m[0] + 0.17 * back_m * (1, 0, 1) / np.linalg.norm(back_m[::2])
    things = (
        Thing("box", (x, y - 0.1, z), np.degrees(np.arctan2(*back_m[::2])), (0.5, 0.2, 0.2), "<Rail>"),
        Thing("bench", (9, 0, 9)),
    )
    stored = save_result(replace(recorded, scene=things), tmp_path / "now")
    assert load_result(stored.folder).scene == things == save_result(recorded, stored.folder).scene
    rail, bench = json.loads((stored.folder / "summary.json").read_text())["scene"]
    assert rail["colliding_s"] > 0 and bench["clearance_m"] is None
    assert "&lt;Rail&gt;" in (stored.folder / "report.html").read_text(encoding="utf-8")
    moved = what_if(recorded, scene=things).motion
    was_m, now_m = (
        clearances_m(things[:1], recorded.body, each.rotvecs, each.joints_m[:, 0])[0]
        for each in (recorded.motion, moved)
    )
    assert was_m[frame] < -0.025 < now_m.min()
    assert moved.joints_m[frame, HANDS].mean(0) == pytest.approx(joints_m[HANDS].mean(0), abs=0.04)
    export(stored, tmp_path / "now.glb")
    assert trimesh.load_scene(tmp_path / "now.glb").bounds[1, 0] == pytest.approx(9.7)


@pytest.mark.parametrize(
    ("suffix", "unit", "sides"),
    [("glb", None, (2, 1, 0.5)), ("obj", "cm", (200, 100, 50)), ("stl", "mm", (2000, 500, 1000))],
)
def test_a_scene_file(tmp_path, monkeypatch, suffix, unit, sides):
    trimesh.creation.box(sides).export(path := tmp_path / f"cell.{suffix}")
    (thing,) = read_scene(path, unit)
    assert thing.sides_m == pytest.approx((2, 1, 0.5)) and thing.bounds_m[:, 1].tolist() == [-0.5, 0.5]
    assert with_things([replace(thing, turn_deg=9)], read_scene(path, unit))[0].turn_deg == 9
    with pytest.raises(InputError, match="unit"):
        read_scene(path, None if unit else "mm")
    monkeypatch.setattr(scene_files, "MOST_TRIANGLES", 11)
    with pytest.raises(InputError, match="12 triangles"):
        read_scene(path, unit)
    for content in (path.read_bytes()[:100], b""):
        path.write_bytes(content)
        with pytest.raises(InputError, match="cell"):
            read_scene(path, unit)


def test_one_bad_lift_is_advised_on_for_a_while():
    take = action_sequence(0, Shot(SMALL, fps=15), ["lift"])
    frames = np.arange(-30, len(take.truth.time_s) + 15).clip(0, len(take.truth.time_s) - 1)
    between_rests = replace(take.truth.at(frames), time_s=np.arange(len(frames)) / 15)
    scores = assess(between_rests, take.body, Task((TaskRow(load_kg=20),)))
    (lift,) = scores.lifts
    advice = advice_of(scores, len(scores.time_s) - 1)
    assert advice.of_lift and advice.risk >= lift.risk == 2 and advice.joints[0] and not advice.joints[KNEES].any()
    assert not advice_of(scores, 2).part


def test_a_stand_in_has_scores_of_its_own(recorded):
    frames = np.arange(recorded.assessment.lifts[0].origin.frame + 6)
    so_far, found = replace(recorded, motion=recorded.motion.at(frames)), []
    for size in (("female", 5), ("male", 95)):
        stand_in = StandIn("", percentile_body(*size))
        stand_in.follow(so_far.motion, so_far.assessment, ())
        found.append(stand_in.latest.scores.l5s1_n[stand_in.latest.frame])
        assert not stand_in.latest.short
    assert found[1] > 1.3 * found[0]


def test_a_load_counts_up_to_the_newest_frame(recorded):
    for last in np.flatnonzero(np.isfinite(recorded.motion.load_m[:, 0, 0]))[8::3]:
        assert assess(recorded.motion.at(np.arange(last)), recorded.body, recorded.task, live=True).holding[-1]


def test_the_colours_agree_with_the_risk(recorded):
    scores = recorded.assessment
    assert all(scores.joint_risks(frame).max() == scores.risk[frame] for frame in np.flatnonzero(scores.scored))
