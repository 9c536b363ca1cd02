from dataclasses import replace

import numpy as np
import pytest

from ergodepth.core.errors import InputError
from ergodepth.ergonomics import (
    ScoreSettings,
    Worksheet,
    iso_holding_time_s,
    iso_zone,
    l5s1_compression_n,
    owas,
    owas_from_codes,
    owas_share_category,
    reba,
    reba_from_scores,
    rula,
    rula_from_scores,
)
from ergodepth.ergonomics.methods.reba import reba_level
from ergodepth.ergonomics.methods.rula import rula_level


def test_the_ergoplus_rula_example():
    found = rula_from_scores(upper_arm=4, lower_arm=2, wrist=4, wrist_twist=1, neck=3, trunk=2, legs=1, force=2)
    assert (found.table_a, found.table_b, found.final, found.level) == (5, 3, 7, 4)


def test_the_rs9000_reba_example():
    found = reba_from_scores(neck=2, trunk=2, legs=2, upper_arm=1, lower_arm=2, wrist=3)
    assert (found.score_a, found.score_b, found.table_c, found.final) == (4, 3, 4, 4)


@pytest.mark.parametrize(
    ("load", "lever", "upper", "upper_lever", "trunk", "newtons"),
    [(20, 0.4, 40, 0.2, 45, 3560), (20, 0.25, 40, 0.2, 45, 2970), (12, 0.45, 38, 0.18, 40, 2777)],
)
def test_the_l5s1_examples(load, lever, upper, upper_lever, trunk, newtons):
    found = l5s1_compression_n(
        load_kg=load, load_lever_m=lever, upper_body_kg=upper, upper_body_lever_m=upper_lever, trunk_deg=trunk
    )
    assert found == pytest.approx(newtons, rel=0.01)


ARM = [(-20, 2, 1), (20, 1, 2), (45, 2, 3), (90, 3, 4)]
ELBOW = [(60, 2, 1), (100, 1, 2)]
EDGES = [
    (rula, "upper_arm_deg", "upper_arm", ARM),
    (rula, "abduction_deg", "upper_arm", [(45, 1, 2)]),
    (rula, "elbow_flexion_deg", "lower_arm", ELBOW),
    (rula, "wrist_deg", "wrist", [(5, 1, 2), (15, 2, 3)]),
    (rula, "neck_flexion_deg", "neck", [(-10.005, 4, 1), (10, 1, 2), (20, 2, 3)]),
    (rula, "neck_twist_deg", "neck", [(30, 1, 2)]),
    (rula, "neck_side_bend_deg", "neck", [(20, 1, 2)]),
    (rula, "trunk_flexion_deg", "trunk", [(-5.005, 2, 1), (5, 1, 2), (20, 2, 3), (60, 3, 4)]),
    (rula, "trunk_twist_deg", "trunk", [(20, 1, 2)]),
    (rula, "trunk_side_bend_deg", "trunk", [(20, 1, 2)]),
    (rula, "knee_flexion_deg", "legs", [(90, 1, 2)]),
    (rula, "load_kg", "arm_force", [(1.99, 0, 1), (10, 1, 2)]),
    (rula, "arm_held_s", "arm_muscle", [(60, 0, 1)]),
    (rula, "body_repeats_per_min", "body_muscle", [(3.995, 0, 1)]),
    (reba, "upper_arm_deg", "upper_arm", ARM),
    (reba, "elbow_flexion_deg", "lower_arm", ELBOW),
    (reba, "wrist_deg", "wrist", [(15, 1, 2)]),
    (reba, "neck_flexion_deg", "neck", [(-10.005, 2, 1), (20, 1, 2)]),
    (reba, "trunk_flexion_deg", "trunk", [(-20, 3, 2), (-5.005, 2, 1), (5, 1, 2), (20, 2, 3), (60, 3, 4)]),
    (reba, "knee_flexion_deg", "legs", [(30, 1, 2), (60, 2, 3)]),
    (reba, "load_kg", "load", [(4.995, 0, 1), (10, 1, 2)]),
    (reba, "body_held_s", "activity", [(60, 0, 1)]),
    (reba, "arm_repeats_per_min", "activity", [(4, 0, 1)]),
    (owas, "trunk_flexion_deg", "back", [(20, 1, 2)]),
    (owas, "trunk_twist_deg", "back", [(20, 1, 3)]),
    (owas, "knee_flexion_deg", "legs", [(30, 2, 4)]),
    (owas, "load_kg", "load", [(9.995, 1, 2), (20, 2, 3)]),
]


@pytest.mark.parametrize(("method", "value", "score", "edges"), EDGES)
def test_both_sides_of_each_band_edge(method, value, score, edges):
    for edge, at, above in edges:
        assert [getattr(method(Worksheet(**{value: edge + step})), score) for step in (0, 0.01)] == [at, above]


def test_action_levels():
    assert rula_level(np.arange(1, 8)).tolist() == [1, 1, 2, 2, 3, 3, 4]
    assert reba_level(np.arange(1, 16)).tolist() == [0, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 4, 4, 4, 4]


@pytest.mark.parametrize(
    ("method", "values", "score", "usual", "setting", "changed"),
    [
        (rula, {"load_kg": 12}, "arm_force", 2, {"rula_heavy_scores_3": True}, 3),
        (rula, {"arm_held_s": 90}, "arm_muscle", 1, {"rula_static_s": 600}, 0),
        (rula, {"upper_arm_deg": 18}, "upper_arm", 1, {"rula_upper_arm_deg": 15}, 2),
        (rula, {"trunk_flexion_deg": 30}, "neck", 1, {"neck_against_gravity": True}, 3),
        (rula, {"trunk_twist_deg": 30, "trunk_side_bend_deg": -30}, "trunk", 3, {"rula_twist_and_bend_each": False}, 2),
        (reba, {"trunk_twist_deg": 30, "trunk_side_bend_deg": -30}, "trunk", 2, {"reba_twist_and_bend_each": True}, 3),
    ],
)
def test_a_disputed_rule_follows_its_setting(method, values, score, usual, setting, changed):
    sheet = Worksheet(**values)
    assert [getattr(method(sheet, ScoreSettings(**each)), score) for each in ({}, setting)] == [usual, changed]


def test_force_rises_when_the_load_is_repeated_or_sudden():
    assert [rula(Worksheet(load_kg=kg, arm_repeats_per_min=5)).arm_force for kg in (1, 5, 11)] == [0, 2, 3]
    assert (rula(Worksheet(shock=True)).arm_force, reba(Worksheet(shock=True, load_kg=11)).load) == (3, 3)


def test_owas_codes_and_categories():
    assert owas(Worksheet(trunk_flexion_deg=50, kneeling=True, arms_above_shoulder=1, load_kg=25)).code == 2263
    cells = {(1, 1, 2, 1): 1, (2, 1, 4, 1): 3, (4, 1, 4, 1): 4, (2, 2, 6, 3): 4, (1, 3, 7, 3): 2, (3, 2, 1, 3): 3}
    for (back, arms, legs, load), category in cells.items():
        assert owas_from_codes(back=back, arms=arms, legs=legs, load=load).category == category
    assert [owas_share_category("back", 2, share) for share in (0.3, 0.301, 0.8, 0.801)] == [1, 2, 2, 3]
    assert owas_share_category("back", 2, 0.39, ScoreSettings(owas_share_rounds_down=True)) == 1


def test_iso_zones_and_holding_times():
    for part, (low, high) in {"trunk": (20, 60), "head": (25, 85), "upper_arm": (20, 60)}.items():
        assert iso_zone(part, np.array([low, low + 0.01, high, high + 0.01])).tolist() == [0, 1, 1, 2]
    assert [iso_zone("trunk_turn", angle) for angle in (10, -10.01)] == [0, 2]
    assert [iso_holding_time_s("trunk", angle) for angle in (20, 40, 60, 61)] == [np.inf, 150, 60, 0]
    assert [iso_zone("trunk", angle, supported=True) for angle in (-30, 40, 70)] == [0, 0, 2]


def test_arrays_score_as_their_values_do_and_a_load_never_lowers_a_score():
    rng = np.random.default_rng(0)
    angles = {name: rng.uniform(-90, 150, 40) for name in vars(Worksheet()) if name.endswith("_deg")}
    many = Worksheet(**angles, seated=rng.random(40) < 0.2, one_foot=rng.random(40) < 0.2)
    for method, score in ((rula, "final"), (reba, "final"), (owas, "category")):
        together = getattr(method(many), score)
        assert (getattr(method(replace(many, load_kg=25, grip="poor")), score) >= together).all()
        for at in range(40):
            one = Worksheet(**{name: value[at] for name, value in vars(many).items() if np.ndim(value)})
            assert getattr(method(one), score) == together[at]


@pytest.mark.parametrize(
    "call",
    [
        lambda: Worksheet(load_kg=-1),
        lambda: Worksheet(trunk_flexion_deg=float("nan")),
        lambda: Worksheet(grip="firm"),
        lambda: reba_from_scores(neck=0, trunk=1, legs=1, upper_arm=1, lower_arm=1, wrist=1),
        lambda: ScoreSettings().changed({"upright_deg": "wide"}),
        lambda: ScoreSettings().changed({"uprite": "5"}),
    ],
)
def test_a_bad_typed_value_is_refused(call):
    with pytest.raises(InputError):
        call()


def test_a_switch_takes_any_usual_word():
    for words, value in (("yes True ON 1", True), ("No false off 0", False)):
        assert {
            ScoreSettings().changed({"Neck-against-gravity": word}).neck_against_gravity for word in words.split()
        } == {value}


@pytest.mark.parametrize(
    ("upper_arm_deg", "abduction_deg", "points"),
    [(60, 60, 3), (90, 90, 3), (120, 60, 4), (80, 50, 4), (10, 60, 2), (80, 40, 3)],
    ids=["sideways", "level", "overhead", "and forwards", "typed flexion", "not abducted"],
)
def test_abduction_counts_once(upper_arm_deg, abduction_deg, points):
    sheet = Worksheet(upper_arm_deg=upper_arm_deg, abduction_deg=abduction_deg)
    assert rula(sheet).upper_arm == reba(sheet).upper_arm == points


def test_iso_has_zones_for_the_neck():
    assert [iso_zone("neck", angle) for angle in (-11, 0, 25, 25.01)] == [2, 0, 0, 2]
    assert (iso_holding_time_s("neck", 45), iso_zone("neck_twist", -31), iso_zone("neck_side_bend", 19)) == (0, 2, 0)
