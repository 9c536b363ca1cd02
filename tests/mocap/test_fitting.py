from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import ergodepth as e
from ergodepth.body.kinematics import forward_kinematics
from ergodepth.cli.main import main
from ergodepth.core.joints import Joint as J
from ergodepth.core.joints import Source
from ergodepth.ergonomics import Task, TaskRow
from ergodepth.ergonomics.angles import measure

LIMBS = [J[f"{side}_{part}"] for side in ("LEFT", "RIGHT") for part in "HIP KNEE ANKLE SHOULDER ELBOW WRIST".split()]  # noqa: SIM905
SIDES = (("L", "Left", 0, 1), ("R", "Right", 1, -1))


def miss_m(result, take, joints=LIMBS, step=1):
    return np.linalg.norm(result.motion.joints_m[:, joints] - take.joints_m[::step, joints], axis=2).max()


def said(result):
    return " ".join(result.notes)


@pytest.fixture(scope="module")
def plain(take, tmp_path_factory):
    return e.analyze(take.write(tmp_path_factory.mktemp("plain")))


def test_the_body_follows_the_points_and_says_what_had_none(take, plain):
    motion, truth = plain.motion, measure(take.rotvecs, take.joints_m, take.body.joints_m)[0]
    assert miss_m(plain, take) < 0.015 and miss_m(plain, take, [J.LEFT_WRIST, J.RIGHT_WRIST]) < 0.003
    assert np.allclose(
        forward_kinematics(motion.rotvecs, plain.body.joints_m, motion.joints_m[:, 0])[1], motion.joints_m, atol=1e-5
    )
    assert np.abs(np.diff(motion.joints_m, 2, axis=0)).max() < 1.3 * np.abs(np.diff(take.joints_m, 2, axis=0)).max()
    assert plain.body.stature_m == pytest.approx(take.body.stature_m, abs=0.02)
    angles = plain.assessment.angles
    assert np.abs(angles.trunk_flexion_deg - truth.trunk_flexion_deg).max() < 3
    assert (
        np.abs(angles.trunk_twist_deg - truth.trunk_twist_deg).max() < 3 and np.abs(angles.neck_flexion_deg).max() < 1
    )
    assert np.flatnonzero(motion.sources.any(0)).tolist() == [J.HEAD] and "neutral pose: head" in said(plain)
    assert motion.posture[[0, 30]].tolist() == ["stand", "bend"] and motion.load_m is None
    assert plain.findings.risk is not None and not plain.findings.for_review


def test_a_given_stature_and_mass_shape_the_body(take, tmp_path):
    rows = [
        TaskRow(kind="override", item=item, value=value, reason="Measured", assessor="A")
        for item, value in (("stature_cm", 175.0), ("mass_kg", 95.0))
    ]
    result = e.analyze(take.write(tmp_path), task=Task(rows))
    assert result.body.stature_m == pytest.approx(1.75, abs=0.005) and result.body.mass_kg == pytest.approx(95, abs=1.5)
    assert miss_m(result, take, [J.LEFT_WRIST, J.RIGHT_ANKLE]) < 0.01


def test_a_twist_of_55_degrees_is_kept(take, tmp_path):
    turn, points = Rotation.from_euler("y", 55, degrees=True), take.points()
    hips_m = (points["LHip"][0] + points["RHip"][0]) / 2
    for name, each in points.items():
        each[:] = turn.apply(each[0] - hips_m) + hips_m if name[1:] in ("Shoulder", "Elbow", "Wrist") else each[0]
    assert np.allclose(e.analyze(take.write(tmp_path, points)).assessment.angles.trunk_twist_deg, 55, atol=3)


@pytest.mark.parametrize(
    ("turn_deg", "scale", "unit"), [((90, 0, 0), 1000, "mm"), ((180, 0, 0), 100, "cm"), ((0, 0, -90), 1, "")]
)
def test_any_axes_unit_and_floor_give_the_same_heights(take, plain, tmp_path, turn_deg, scale, unit):
    turn = Rotation.from_euler("xyz", turn_deg, degrees=True)
    points = {name: scale * turn.apply(each + np.array([0, 0.7, 0])) for name, each in take.points().items()}
    result = e.analyze(take.write(tmp_path, points, unit))
    assert np.allclose(result.motion.joints_m[..., 1], plain.motion.joints_m[..., 1], atol=0.015)
    assert "taken from the feet" in said(result) and ("states no unit" in said(result)) == (not unit)


def test_a_mirror_image_is_not_bent_backwards(take, plain, tmp_path):
    result = e.analyze(take.write(tmp_path, {name: each * (1, 1, -1) for name, each in take.points().items()}))
    assert np.allclose(result.motion.joints_m, plain.motion.joints_m, atol=1e-3) and "mirror image" in said(result)


def test_a_wrong_unit_and_an_unclear_axis_are_refused_until_a_flag_settles_them(take, tmp_path):
    tilt = Rotation.from_euler("z", 45, degrees=True)
    path = take.write(tmp_path, {name: 1000 * tilt.apply(each + 5) for name, each in take.points().items()})
    with pytest.raises(e.InputError, match="--unit mm"):
        e.analyze(path)
    with pytest.raises(e.InputError, match="Give --up"):
        e.analyze(path, hints=e.CameraHints(unit="mm"))
    assert e.analyze(path, hints=e.CameraHints(unit="mm", up="y")).assessment.scored.all()


def test_someone_who_lies_on_the_floor_is_not_stood_up(take, tmp_path):
    turn = Rotation.from_euler("x", -90, degrees=True)
    points = {
        name: 0 * each + turn.apply(each[0] - take.joints_m[0, 0] + (0, 2, 0.1)) for name, each in take.points().items()
    }
    assert set(e.analyze(take.write(tmp_path, points)).motion.posture) == {"lie"}


def test_gaps_are_interpolated_or_marked_and_nothing_jumps(take, tmp_path):
    points = take.points()
    points["LWrist"][20:26], points["RWrist"][10:50], points["LKnee"][40] = 0, np.nan, 9.0
    points["LShoulder"][15:55] = np.nan
    del points["RKnee"]
    result = e.analyze(take.write(tmp_path, points))
    sources = result.motion.sources
    assert np.flatnonzero(sources[:, J.LEFT_WRIST] == Source.INTERPOLATED).tolist() == [*range(20, 26)]
    assert np.flatnonzero(sources[:, J.RIGHT_HAND] == Source.TEMPLATE).tolist() == [*range(10, 50)]
    assert sources[40, J.LEFT_KNEE] == Source.INTERPOLATED and sources[30, J.LEFT_SHOULDER] == Source.TEMPLATE
    assert (sources[:, J.RIGHT_KNEE] == Source.TEMPLATE).all() and "right_knee" in said(result)
    assert miss_m(result, take, [J.LEFT_WRIST, J.LEFT_KNEE, J.RIGHT_KNEE]) < 0.04
    assert np.abs(np.diff(result.motion.joints_m, axis=0)).max() < 0.08


def test_legs_that_are_lost_in_a_squat_stay_above_the_floor_and_do_not_move_it(take, tmp_path):
    points = take.points()
    for name, each in points.items():
        each[10:50] = np.nan if name[1:] in ("Knee", "Ankle", "BigToe") else each[10:50] - (0, 0.3, 0)
    result = e.analyze(take.write(tmp_path, points))
    assert result.motion.joints_m[:, LIMBS, 1].min() > 0.04 and "floor" not in said(result)


def test_a_file_of_legs_alone_opens_with_no_verdict(take, tmp_path):
    legs = {name: each for name, each in take.points().items() if name[1:] not in ("Shoulder", "Elbow", "Wrist")}
    result = e.analyze(take.write(tmp_path, legs))
    assert miss_m(result, take, [J.LEFT_KNEE, J.RIGHT_ANKLE]) < 0.015 and result.findings.undetermined
    assert (result.motion.sources[:, J.NECK :] == Source.TEMPLATE).all() and "left_shoulder" in said(result)


@pytest.mark.parametrize("frames", [1, 2, 3])
def test_a_file_of_a_few_frames_opens(take, tmp_path, frames):
    (tmp_path / "short.trc").write_text("".join(take.text().splitlines(keepends=True)[: 6 + frames]))
    assert e.analyze(tmp_path / "short.trc", tmp_path, report=False).motion.posture.tolist() == ["stand"] * frames


def test_a_long_gap_in_the_trunk_is_missing_and_is_no_exposure(take, tmp_path):
    points = take.points()
    for each in points.values():
        each[10:50] = np.nan
    result = e.analyze(take.write(tmp_path, points))
    assert (result.motion.sources[10:50] == Source.MISSING).all() and np.isnan(result.motion.joints_m[10:50]).all()
    assert result.assessment.scored.sum() == 21 and set(result.motion.posture[10:50]) == {"none"}


def test_a_high_rate_is_filtered_before_it_is_thinned(fast_take, tmp_path):
    hum_m = 0.01 * np.cos(2 * np.pi * 49 * fast_take.time_s)[:, None]  # Thinned alone, it would be a slow sway.
    result = e.analyze(fast_take.write(tmp_path, {name: each + hum_m for name, each in fast_take.points().items()}))
    assert np.allclose(np.diff(result.motion.time_s), 0.02)
    assert np.abs(result.motion.joints_m[3:-3, J.LEFT_WRIST] - fast_take.joints_m[12:-12:4, J.LEFT_WRIST]).max() < 0.003


@pytest.mark.parametrize("facing", [1, -1])
@pytest.mark.parametrize("depth_m", [0.0, 0.1])
def test_a_flat_side_view_bends_forwards_and_says_what_it_lacks(take, plain, tmp_path, facing, depth_m):
    points = {
        name: np.column_stack([facing * each[:, 2], each[:, 1], 0 * each[:, 0] + depth_m * (name[0] == "R")])
        for name, each in take.points().items()
    }
    result = e.analyze(take.write(tmp_path, points))
    assert np.abs(result.assessment.angles.trunk_flexion_deg - plain.assessment.angles.trunk_flexion_deg).max() < 8
    assert "is flat" in said(result) and result.motion.error_m.min() >= 0.08


def skin_markers(take):
    """Each by its name in Plug-in Gait, in Xsens and in OpenCap."""
    yield ("SACR", "pSacrum", "L.PSIS_study r.PSIS_study"), take.on(J.PELVIS, 0, 0.03, -0.1)
    for s, side, at, out in SIDES:
        for names, joint, offset_m in (
            (("{s}ASI", "p{side}ASI", "{s}.ASIS_study"), -at, (0.13, 0.03, 0.06)),
            (("{s}KNE", "p{side}KneeLatEpicondyle", "{s}_knee_study"), J.LEFT_KNEE, (0.06, 0, 0)),
            (("", "p{side}KneeMedEpicondyle", "{s}_mknee_study"), J.LEFT_KNEE, (-0.06, 0, 0)),
            (("{s}THI", "", ""), J.LEFT_HIP, (0.1, -0.25, 0)),
            (("{s}TIB", "", ""), J.LEFT_KNEE, (0.08, -0.2, 0)),
            (("{s}ANK", "p{side}LatMalleolus", "{s}_ankle_study"), J.LEFT_ANKLE, (0.042, 0, 0)),
            (("", "p{side}MedMalleolus", "{s}_mankle_study"), J.LEFT_ANKLE, (-0.042, 0, 0)),
            (("{s}SHO", "p{side}Acromion", "{s}_shoulder_study"), J.LEFT_COLLAR, (0.124, 0.005, 0)),
            (("{s}ELB", "p{side}ArmLatEpicondyle", "{s}_lelbow_study"), J.LEFT_ELBOW, (0, 0.042, 0)),
            (("", "p{side}ArmMedEpicondyle", "{s}_melbow_study"), J.LEFT_ELBOW, (0, -0.042, 0)),
            (("{s}WRA", "p{side}RadialStyloid", "{s}_lwrist_study"), J.LEFT_WRIST, (0, 0, 0.04)),
            (("{s}WRB", "p{side}UlnarStyloid", "{s}_mwrist_study"), J.LEFT_WRIST, (0, 0, -0.04)),
        ):
            yield (
                [name.format(s=s, side=side) for name in names],
                take.on(joint + at, *np.multiply(offset_m, (out, 1, 1))),
            )


@pytest.mark.parametrize(("column", "system"), [*enumerate(["Plug-in Gait", "Xsens", "OpenCap"])])
def test_joint_centres_are_derived_from_markers_on_the_skin(take, tmp_path, column, system):
    points = {f"Bob:{name}": each for names, each in skin_markers(take) for name in names[column].split()}
    result = e.analyze(take.write(tmp_path, points))
    assert system in said(result) and miss_m(result, take) < 0.035


def test_the_head_turns_with_its_points(take, tmp_path):
    nod = take.turned[:, J.SPINE3] @ Rotation.from_euler("x", 30, degrees=True).as_matrix()
    head_m = take.joints_m[:, J.NECK] + nod @ (take.body.joints_m[J.HEAD] - take.body.joints_m[J.NECK])
    points = take.points() | {"Head": head_m + nod @ (0, 0.155, 0.015), "Nose": head_m + nod @ (0, 0.005, 0.105)}
    result = e.analyze(take.write(tmp_path, points))
    assert not result.motion.sources.any() and result.assessment.angles.neck_flexion_deg[0] == pytest.approx(30, abs=4)


def test_two_subjects_need_a_choice(take, tmp_path):
    points = {
        f"{who}:{name}": each + np.array([x, 0, 0])
        for who, x in (("Ann", 1), ("Bob", 0))
        for name, each in take.points().items()
    }
    with pytest.raises(e.InputError, match=r"Ann, Bob\. Choose one with --subject"):
        e.analyze(take.write(tmp_path, points))
    assert miss_m(e.analyze(tmp_path / "take.trc", hints=e.CameraHints(subject="bob")), take) < 0.015


def test_unknown_names_are_listed_and_a_table_says_what_they_are(take, plain, tmp_path, capsys):
    points = {f"점 {at}": each for at, each in enumerate(take.points().values())}
    points |= {"in": points["점 1"] - 0.05, "out": points.pop("점 1") + 0.05}
    paths = [str(take.write(tmp_path, points, name=name)) for name in ("a.trc", "b.trc")]
    command = ["analyze", *paths, "--out", str(tmp_path / "out"), "--no-report", "--jobs", "1"]
    assert main(command) == 1 and "Its names are: 점 0, 점 2," in capsys.readouterr().err
    rows = [f"{name};점 {at}" if at != 1 else "Left knee;in + out" for at, name in enumerate(take.points())]
    (table := tmp_path / "names.csv").write_text("\n".join(["Joint;Name", *rows]), encoding="cp949")
    for kept in (False, True):
        assert main([*command, "--names", str(table)]) == 0 and ("kept from" in capsys.readouterr().out) == kept
    stored = e.load_result(tmp_path / "out/a")
    assert np.allclose(stored.motion.joints_m, plain.motion.joints_m, atol=1e-3) and stored.hints.names == str(table)
    for row, message in (
        ("left_nee;in", "line 16: no joint is named"),
        ("nose;up", "no point named 'up'"),
        ("nose;점 0", "line 2 has the same"),
    ):
        table.write_text("\n".join(["joint;name", *rows, row]), encoding="utf-8")
        assert main([*command, "--names", str(table)]) == 1 and message in capsys.readouterr().err


@pytest.mark.parametrize("suffix", [".trc", ".c3d", ".bvh"])
def test_an_export_opens_again_with_the_same_joints_and_gaps(take, plain, tmp_path, suffix):
    sources = np.zeros_like(plain.motion.sources)
    sources[10:50, [J.LEFT_WRIST, J.LEFT_HAND]] = Source.TEMPLATE
    body = e.default_body("female").shaped(np.random.default_rng(0).normal(size=10))
    joints_m = forward_kinematics(take.rotvecs, body.joints_m, take.joints_m[:, 0] - (0, 0.06, 0))[1]
    motion = replace(plain.motion, rotvecs=take.rotvecs, joints_m=joints_m, sources=sources)
    e.export(replace(plain, motion=motion, body=body), tmp_path / f"out{suffix}")
    again = e.analyze(tmp_path / f"out{suffix}").motion
    assert np.array_equal(again.sources, sources) and np.allclose(again.time_s, take.time_s, atol=1e-5)
    assert np.linalg.norm(again.joints_m - joints_m, axis=2)[sources == 0].max() < 0.002
    assert np.abs(again.rotvecs - take.rotvecs)[:, J.HEAD].max() < 0.02


def test_all_that_follows_the_tracker_works_and_claims_no_camera(take, tmp_path):
    (tmp_path / "site/Packing").mkdir(parents=True)
    result = e.analyze(take.write(tmp_path / "site/Packing"), tmp_path / "out", task=Task([TaskRow(load_kg=10)]))
    report = (result.folder / "report.html").read_text(encoding="utf-8")
    assert "fitted to the points in take.trc" in report and "depth" not in report.replace("ergodepth", "")
    assert "camera" not in report and e.what_if(e.load_result(result.folder), raise_m=0.1).from_motion_file
    study = e.Study.create(tmp_path / "study")
    assert e.add_recordings(study, tmp_path / "site") == 1 and study.outcome().jobs
    with pytest.raises(e.InputError, match="no depth images"):
        e.open_recording(result.recording)
