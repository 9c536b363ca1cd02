"""The back's load, strength and body mass, in postures whose answers are known."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

from ergodepth.body.kinematics import forward_kinematics, to_rotmats, to_rotvecs
from ergodepth.body.stance import Arm, Leg, Stance
from ergodepth.core.errors import InputError
from ergodepth.ergonomics import (
    ScoreSettings,
    Task,
    TaskRow,
    acceptable_effort,
    assess,
    findings_of,
    l5s1_compression_n,
    read_task,
)
from ergodepth.ergonomics.angles import HANDS
from ergodepth.ergonomics.forces.accelerations import accelerations_of
from ergodepth.ergonomics.forces.linkage import JOINTS
from ergodepth.ergonomics.forces.mass import body_mass
from ergodepth.ergonomics.forces.segments import segments_of
from ergodepth.ergonomics.forces.strength import percent_strong_enough
from ergodepth.simulate.actions import action_sequence
from ergodepth.simulate.shot import SMALL, Shot

OUT, HANGING = Arm(90, 0, 0), Arm(0, 0, 0)
SIGNED = {"reason": "Measured", "assessor": "A"}
MASS = TaskRow(kind="override", item="mass_kg", value=70)


@pytest.fixture
def held(acted, body):
    def assessed(stance, seconds=5, settings=ScoreSettings(), **said):  # noqa: B008
        return assess(acted((stance, seconds)), body, Task((TaskRow(held="always", **said), MASS)), settings)

    return assessed


@pytest.mark.parametrize("sex", ["female", "male"])
def test_the_segments_make_up_the_body(body, sex):
    segments = segments_of(body.joints_m, body.stature_m, sex)
    centre_m = segments.mass_share @ (body.joints_m[segments.bones] + segments.centre_m)
    assert segments.mass_share.sum() == pytest.approx(1) and abs(centre_m[0]) < 1e-3
    assert 0.55 < centre_m[1] / body.stature_m < 0.61  # With the arms out, it is a little higher than at the sides.


def test_quiet_standing_is_as_measured_in_the_disc_and_the_floor_bears_it_all(held):
    work = held(Stance(), load_kg=0)
    assert 400 < work.l5s1_n[20] < 650 and work.forces.dynamics().ground_force_n[20] == pytest.approx(
        70 * 9.81, rel=1e-3
    )
    assert work.back.dynamic_n[20] == pytest.approx(work.l5s1_n[20], rel=1e-4)


def test_a_load_adds_its_weight_times_its_lever_at_every_joint(held):
    empty, loaded = (held(Stance(arms=(OUT, OUT)), load_kg=kg) for kg in (0, 10))
    joints_m, added_nm = loaded.joints_m[20], (loaded.forces.moments_nm - empty.forces.moments_nm)[:, 20]
    for name, joint in (("left_shoulder", 16), ("left_elbow", 18)):
        lever_m = np.linalg.norm((joints_m[HANDS[0]] - joints_m[joint])[::2])
        assert added_nm[JOINTS.index(name)] == pytest.approx(5 * 9.81 * lever_m, rel=0.01)
    assert added_nm[0] == pytest.approx(10 * 9.81 * loaded.forces.load_lever_m[20], rel=0.05)


@pytest.mark.parametrize("seed", range(4))
def test_twisting_or_one_hand_never_relieves_the_back(held, seed):
    rng = np.random.default_rng(seed)
    trunk, load_kg = rng.uniform(0, 40), rng.uniform(10, 25)
    stance = Stance(trunk, arms=(Arm(trunk + 70, 0, 0),) * 2)
    straight = held(stance, load_kg=load_kg)
    assert held(stance, load_kg=load_kg, hands="left").l5s1_n[20] > straight.l5s1_n[20]
    for twist in (20, 54):
        twisted = held(replace(stance, twist=twist), load_kg=load_kg)
        assert twisted.l5s1_n[20] > 0.97 * straight.l5s1_n[20]
        assert twisted.forces.load_lever_m[20] > 0.9 * straight.forces.load_lever_m[20]


def test_25_kg_far_out_is_over_the_limit_wherever_it_is(held):
    front = Stance(10, arms=(OUT, OUT))
    beside = Stance(side_bend=10, arms=(Arm(80, 90, 0), HANGING))
    cases = (front, {}), (replace(front, twist=54), {}), (front, {"hands": "right"}), (beside, {"hands": "left"})
    assert all(held(stance, load_kg=25, **said).l5s1_n[20] > 3400 for stance, said in cases)


@pytest.mark.parametrize("seed", range(3))
def test_the_forces_do_not_depend_on_where_the_worker_stands_or_faces(acted, body, seed):
    rng, motion = np.random.default_rng(seed), acted((Stance(50, twist=20, legs=(Leg(30, 50),) * 2), 2))
    rotvecs = motion.rotvecs.copy()
    rotvecs[:, 0] = to_rotvecs(to_rotmats(np.array([0, rng.uniform(-3, 3), 0])) @ to_rotmats(rotvecs[:, 0]))
    joints_m = forward_kinematics(rotvecs, body.joints_m, motion.joints_m[:, 0] + rng.normal(0, 3, 3) * (1, 0, 1))[1]
    task = Task((TaskRow(load_kg=9, held="always", left_out_kg=4, right_forward_kg=-6),))
    here, there = (assess(each, body, task) for each in (motion, replace(motion, rotvecs=rotvecs, joints_m=joints_m)))
    assert there.forces.moments_nm == pytest.approx(here.forces.moments_nm, abs=0.05)
    assert there.l5s1_n == pytest.approx(here.l5s1_n, abs=2)


def test_a_typed_posture_at_the_side_is_no_lighter_than_in_front():
    typed = {"load_kg": 20, "upper_body_kg": 40, "upper_body_lever_m": 0, "trunk_deg": 0}
    ahead, beside = (l5s1_compression_n(load_lever_m=a, load_side_m=b, **typed) for a, b in ((0.5, 0), (0, 0.5)))
    assert ahead == pytest.approx(9.81 * (20 * 0.5 / 0.05 + 60)) and beside > ahead


def test_a_stated_force_acts_in_its_direction_and_leaning_relieves_the_back(held):
    stoop = Stance(60, arms=(Arm(70, 0, 0),) * 2)
    pressing, lifting = (held(stoop, left_up_kg=kg, right_up_kg=kg) for kg in (-3, 3))
    plain, leaning = held(stoop), held(stoop, leans="left")
    assert pressing.back.static_moment_nm[20] < plain.back.static_moment_nm[20] < lifting.back.static_moment_nm[20]
    assert lifting.l5s1_n[20] == pytest.approx(held(stoop, load_kg=6).l5s1_n[20], rel=1e-3)
    assert lifting.worksheet.load_kg[20] == 6 and lifting.forces.hand_forces_n[0, :, 20] == pytest.approx(
        [0, -29.43, 0]
    )
    assert 0.7 < leaning.back.static_moment_nm[20] / plain.back.static_moment_nm[20] < 0.88


def test_a_force_on_someone_who_stands_still_is_rated_by_strength(held):
    findings = findings_of(held(Stance(arms=(HANGING, Arm(20, 0, 80))), load_kg=0, right_up_kg=12, hours_per_day=2))
    assert findings.verdict == "medium" and findings.deciding.typical.by_method["strength"].risk == 2
    assert findings.deciding.typical.by_method["strength"].details.joint in ("right_elbow", "right_shoulder")


def test_a_push_and_a_pull_load_the_hands_the_opposite_way():
    take = action_sequence(2, Shot(SMALL, fps=10), ["push", "pull"])
    work = assess(take.truth, take.body, Task((TaskRow(initial_force_kg=20, sustained_force_kg=8),)))
    for action in (each for each in work.actions if each.kind in ("push", "pull")):
        forces_n = work.forces.hand_forces_n[..., action.frames].sum(0)
        ahead_kg = (forces_n[::2] * work.geometry.facing[:, action.frames]).sum(0) / 9.81
        assert set(ahead_kg.round().tolist()) == ({0, -8, -20} if action.kind == "push" else {0, 8, 20})
        assert {"strength", "l5s1"} <= action.by_method.keys()
    assert "initial_force_kg" in findings_of(assess(take.truth, take.body)).needs


def test_the_published_examples_of_strength_and_fatigue():
    assert acceptable_effort(100 * 420 / 25_200) == pytest.approx(0.6259, abs=1e-4) and acceptable_effort(0) == 1
    uses = np.array([53.38 / 102.18, 53.38 / 102.18 / 0.6259])
    assert percent_strong_enough(uses, 27.6) == pytest.approx([95.8, 72.5], abs=0.1)
    with pytest.raises(InputError, match="duty_percent"):
        acceptable_effort(120)


def test_a_straight_level_arm_has_chaffins_strength(held):
    work = held(Stance(arms=(OUT, OUT)), load_kg=6)
    use = work.forces.strength_use[:, 1, 20] - work.forces.own_strength_use[:, 1, 20]
    added_nm = 3 * 9.81 * np.linalg.norm((work.joints_m[20, HANDS[0]] - work.joints_m[20, 16])[::2])
    assert added_nm / use == pytest.approx([44.1, 84.0], rel=0.03)


def test_more_load_or_more_hours_leave_fewer_who_are_strong_enough(held):
    def percent(load_kg, hours):
        work = held(Stance(30, arms=(Arm(60, 0, 30),) * 2), load_kg=load_kg, hours_per_day=hours)
        return work.strengths(work.actions[0]).percent

    shares = np.array([[percent(load_kg, hours) for hours in (0.01, 1, 6)] for load_kg in (2, 6, 12)])
    assert (np.diff(shares, axis=0) < 1e-6)[..., :5].all() and (np.diff(shares, axis=1) < 1e-6).all()
    assert (shares[..., 0, :] <= shares[..., 1, :] + 0.5).all() and shares[-1, -1, 0, 0] < shares[-1, 0, 0, 0] - 10


def test_seated_legs_have_no_moments(held):
    work = held(Stance(-5, legs=(Leg(85, 80),) * 2), load_kg=5)
    assert np.isnan(work.forces.moments_nm[5:]).all() and np.isfinite(work.forces.moments_nm[:5]).all()


@pytest.mark.parametrize("rate_hz", [10, 30])
@pytest.mark.parametrize("seed", range(3))
def test_noise_is_no_acceleration_and_movement_is(seed, rate_hz):
    rng = np.random.default_rng(seed)
    time_s = np.cumsum(rng.uniform(0.9, 1.1, 20 * rate_hz)) / rate_hz
    noise_m = gaussian_filter1d(rng.normal(0, 0.005, (1, 1, 3, len(time_s))), rate_hz / 30)
    assert np.abs(accelerations_of(time_s, noise_m, 0)).max() < 0.3
    bob = np.exp(-((time_s - 10) ** 2) / 0.5)
    found = accelerations_of(time_s, noise_m + 0.5 * bob, 0)
    assert found.min() == pytest.approx(-2, rel=0.2)


def test_a_gap_gives_no_acceleration():
    time_s = np.append(np.arange(30), 100 + np.arange(30)) / 30
    tracks = np.zeros((1, 1, 3, 60)) + (time_s > 2)
    tracks[..., 10] = np.nan
    found = accelerations_of(time_s, tracks, 0)
    assert np.isnan(found[..., 10]).all() and np.nanmax(np.abs(found)) < 1e-6


def test_a_clothed_body_is_lighter_than_it_looks_and_a_stated_mass_is_exact(body):
    bulky = body.model.shaped(np.eye(10)[1] * 2)
    bulky = bulky if bulky.mass_kg > body.mass_kg else body.model.shaped(np.eye(10)[1] * -2)
    seen, unknown, known = (body_mass(bulky, build, 0, None) for build in ("seen", "unknown", "known"))
    assert seen.kg < 0.93 * known.kg and (known.kg, unknown.kg) == pytest.approx((bulky.mass_kg,) * 2)
    assert known.log_error == 0 < body_mass(bulky, "seen", 0, 1.8).log_error < seen.log_error < unknown.log_error
    assert body_mass(bulky, "seen", 61, None).range_kg == (61, 61)


def test_the_true_mass_is_asked_for_only_if_it_could_change_the_verdict(acted, body):
    motion, asked = acted((Stance(70, arms=(Arm(75, 0, 0),) * 2), 5)), []
    for load_kg in (3, 11, 25):
        rows = (TaskRow(load_kg=load_kg, held="always"),)
        asked.append("mass_kg" in findings_of(assess(motion, body, Task(rows))).needs)
        assert "mass_kg" not in findings_of(assess(motion, body, Task((*rows, MASS)))).needs
    assert asked == [False, True, False]


def test_a_taped_reach_moves_the_load_for_the_back_too(acted, body):
    motion = acted((Stance(50, arms=(Arm(55, 0, 0),) * 2), 2))
    near, far = (
        assess(motion, body, Task((TaskRow(0.5, 1.5, "lift", load_kg=10, origin_h_cm=h_cm, destination_h_cm=h_cm),)))
        for h_cm in (40, 60)
    )
    assert far.back.static_moment_nm[10] - near.back.static_moment_nm[10] == pytest.approx(10 * 9.81 * 0.2, rel=0.02)


@pytest.mark.parametrize(
    "text", ["Left forward (kg);Right up kg;Leans\n-4,5;3;Left\n", "왼손앞,오른손위,짚는손\n-4.5,3,왼손\n"]
)
def test_the_hands_forces_are_read_as_they_are_typed(tmp_path, text):
    (tmp_path / "task.csv").write_text(text, encoding="utf-8")
    assert read_task(tmp_path / "task.csv").rows == (TaskRow(left_forward_kg=-4.5, right_up_kg=3, leans="left"),)
    with pytest.raises(InputError, match="from -200 to 200"):
        TaskRow(left_up_kg=-300)


def test_a_force_in_another_unit_is_refused_and_a_users_own_column_is_not(tmp_path):
    (tmp_path / "task.csv").write_text("load_kg,left_up_lb\n5,20\n", encoding="utf-8")
    with pytest.raises(InputError, match="means left_up_kg"):
        read_task(tmp_path / "task.csv")
    (tmp_path / "task.csv").write_text("load_kg,왼손,left side\n5,x,y\n", encoding="utf-8")
    assert read_task(tmp_path / "task.csv").rows == (TaskRow(load_kg=5),)


def test_a_force_counts_in_its_own_range_though_no_work_was_found_there(acted, body):
    motion = acted((Stance(), 6), (Stance(70), 2), (Stance(), 3))
    work = assess(motion, body, Task((TaskRow(1, 4, right_forward_kg=8),)))
    assert [each.kind for each in work.actions][:3] == ["rest", "hold", "rest"]
    assert np.flatnonzero(work.hands.stated_kg).tolist() == list(range(10, 40))


def test_the_force_of_a_push_that_is_nowhere_is_not_dropped_in_silence(acted, body):
    assert "handling" in findings_of(assess(acted((Stance(), 5)), body, Task((TaskRow(initial_force_kg=50),)))).needs


def test_a_heavy_load_on_hanging_arms_is_limited_by_the_grip(held):
    findings = findings_of(held(Stance(arms=(HANGING, HANGING)), load_kg=40, hours_per_day=2))
    assert findings.verdict == "medium" and findings.deciding.typical.finding.details.joint.endswith("grip")


def test_an_override_of_the_twist_does_not_lower_the_backs_load(acted, body):
    motion, load = acted((Stance(60, arms=(Arm(70, 0, 0),) * 2), 2)), TaskRow(load_kg=10, held="always")
    twist = TaskRow(kind="override", item="trunk_twist_deg", value=45, **SIGNED)
    plain, twisted = (assess(motion, body, Task(rows)).l5s1_n for rows in ((load,), (load, twist)))
    assert (twisted >= plain).all()
