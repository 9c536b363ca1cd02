"""Exports as other people's readers find them: bvhio, pygltflib, PyAV and openpyxl."""

import csv
from dataclasses import replace

import av
import bvhio
import numpy as np
import openpyxl
import pygltflib
import pytest
from scipy.spatial.transform import Rotation

from ergodepth import ExportSettings, export
from ergodepth.analysis.saving import save_result
from ergodepth.body.meshes import write_body
from ergodepth.capture.files.convert import write_recording
from ergodepth.cli.main import main
from ergodepth.core.joints import JOINT_NAMES, PARENTS, Joint, Source
from ergodepth.render.figure import PosedFigure, figure_of
from ergodepth.results.export.bvh import continuous_euler
from ergodepth.results.export.timing import even_clip, even_times
from ergodepth.results.result import Result

MM = 0.001
MISSING = slice(40, 60)


@pytest.fixture(scope="module")
def stored(short_cycle, tmp_path_factory):
    folder, truth = tmp_path_factory.mktemp("export"), short_cycle.truth
    write_recording(short_cycle.recording, folder / "lift.npz")
    rotvecs, joints_m, sources = truth.rotvecs.copy(), truth.joints_m.copy(), truth.sources.copy()
    rotvecs[MISSING], joints_m[MISSING], sources[MISSING] = np.nan, np.nan, Source.MISSING
    sources[:5, Joint.LEFT_KNEE] = Source.TEMPLATE
    motion = replace(truth, rotvecs=rotvecs, joints_m=joints_m, sources=sources)
    return save_result(Result(motion, short_cycle.body, folder / "lift.npz"), folder / "lift", report=False)


@pytest.fixture(scope="module")
def table(stored):
    """frames.csv's times and (frames, 24, 3) joints."""
    with (stored.folder / "frames.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    joints_m = [[[float(row[f"{name}_{axis}_m"] or "nan") for axis in "xyz"] for name in JOINT_NAMES] for row in rows]
    return np.array([float(row["time_s"]) for row in rows]), np.array(joints_m)


def exported(stored, path, *flags):
    assert main(["export", str(stored.folder), str(path), *map(str, flags)]) == 0
    return path


def worst_m(found_m, joints_m):
    assert np.isfinite(found_m).all()
    return np.nanmax(np.linalg.norm(found_m - joints_m, axis=-1))


@pytest.mark.parametrize(("flags", "unit_m"), [((), 1.0), (("--centimetres",), 0.01)])
def test_bvh_has_the_joints_of_frames_csv(stored, table, tmp_path, flags, unit_m):
    path, (time_s, joints_m) = str(exported(stored, tmp_path / "a.bvh", *flags)), table
    root, document = bvhio.readAsHierarchy(path), bvhio.readAsBvh(path, loadKeyFrames=False)
    assert document.FrameCount == len(time_s)
    assert document.FrameTime * (len(time_s) - 1) == pytest.approx(time_s[-1], abs=1e-3)
    nodes = {joint.Name: joint for joint, *_ in root.layout()}
    found = [
        root.loadPose(at) and [tuple(nodes[name].PositionWorld) for name in JOINT_NAMES] for at in range(len(time_s))
    ]
    assert worst_m(np.array(found) * unit_m, joints_m) < MM
    assert "left_knee,template,0.0,0.2667" in (tmp_path / "a.sources.csv").read_text(encoding="utf-8")


def played(path):
    """Return a glTF's key times, its joints by name, and its first key's skinned vertices, by the standard."""
    gltf = pygltflib.GLTF2.load(str(path))

    def read(index):
        accessor = gltf.accessors[index]
        dtype = {5121: "u1", 5123: "<u2", 5126: "<f4"}[accessor.componentType]
        width = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}[accessor.type]
        start = gltf.bufferViews[accessor.bufferView].byteOffset + accessor.byteOffset
        return np.frombuffer(gltf.binary_blob(), dtype, accessor.count * width, start).reshape(-1, width).copy()

    (animation,), world = gltf.animations, {}
    tracks = {
        (each.target.node, each.target.path): read(animation.samplers[each.sampler].output)
        for each in animation.channels
    }
    time_s = read(animation.samplers[0].input)[:, 0]

    def visit(index, above):
        node, local = gltf.nodes[index], np.tile(np.eye(4), (len(time_s), 1, 1))
        turn = Rotation.from_quat(tracks.get((index, "rotation"), node.rotation or (0, 0, 0, 1))).as_matrix()
        local[:, :3, :3] = turn * (node.scale or 1)
        local[:, :3, 3] = tracks.get((index, "translation"), node.translation or 0)
        world[index] = above @ (np.reshape(node.matrix, (4, 4)).T if node.matrix else local)
        for child in node.children:
            visit(child, np.broadcast_to(world[index], local.shape))

    for index in gltf.scenes[gltf.scene].nodes:
        visit(index, np.eye(4))
    skin, attributes = gltf.skins[0], gltf.meshes[0].primitives[0].attributes
    moves = np.array([world[joint][0] for joint in skin.joints]) @ read(skin.inverseBindMatrices).reshape(-1, 4, 4).mT
    rest = np.pad(read(attributes.POSITION), ((0, 0), (0, 1)), constant_values=1)
    vertices_m = np.einsum("vk,vkij,vj->vi", read(attributes.WEIGHTS_0), moves[read(attributes.JOINTS_0)], rest)[:, :3]
    return (
        time_s,
        {gltf.nodes[joint].name: world[joint][:, :3, 3] for joint in skin.joints},
        vertices_m,
        animation.extras,
    )


def test_gltf_has_the_joints_of_frames_csv_and_the_figure_in_its_clothes(stored, table, tmp_path):
    time_s, joints_m, vertices_m, extras = played(exported(stored, tmp_path / "a.glb"))
    assert time_s == pytest.approx(table[0], abs=1e-3)
    assert worst_m(np.stack([joints_m[name] for name in JOINT_NAMES], axis=1), table[1]) < MM
    motion = stored.motion
    posed_m = PosedFigure(figure_of(stored.body), motion.rotvecs[0], motion.joints_m[0, 0], motion.sources[0]).surface[
        0
    ]
    assert np.linalg.norm(vertices_m - posed_m, axis=1).mean() < 5 * MM
    assert {"joint": "left_knee", "source": "template", "start_s": 0.0, "end_s": 0.2667} in extras["not_measured"]


@pytest.mark.parametrize("bare", [False, True])
def test_an_avatar_follows_the_worker(stored, table, tmp_path, bare):
    avatar = tmp_path / "rigged.glb"
    write_body(stored.body, avatar) if bare else exported(stored, avatar)
    _, joints_m, vertices_m, _ = played(exported(stored, tmp_path / "a.glb", "--avatar", avatar))
    assert worst_m(np.stack([joints_m[name] for name in JOINT_NAMES], axis=1), table[1]) < 0.05
    assert vertices_m[:, 1].min() == pytest.approx(0, abs=0.03)


def test_smpl_x_has_55_joints_and_a_whole_rate(stored, tmp_path):
    slow = replace(stored, motion=replace(stored.motion, time_s=stored.motion.time_s * 1.001))
    export(slow, tmp_path / "x.npz", ExportSettings(smpl_x=True))
    with np.load(tmp_path / "x.npz") as ours, np.load(exported(stored, tmp_path / "a.npz")) as plain:
        assert (ours["poses"].shape[1], int(ours["mocap_frame_rate"]), int(plain["mocap_frame_rate"])) == (165, 15, 15)
        assert np.allclose(ours["poses"][:, :66], plain["poses"][:, :66], atol=1e-3) and not ours["poses"][:, 66:].any()


def test_smpl_parameters_stand_up_in_amass_axes(stored, table, tmp_path):
    with np.load(exported(stored, tmp_path / "a.NPZ")) as saved:
        poses, trans, rest_m = saved["poses"], saved["trans"], stored.body.model.shaped(saved["betas"]).joints_m
        assert (saved["mocap_framerate"], saved["gender"]) == (pytest.approx(15), "male")
    turns, joints_m = [Rotation.from_rotvec(poses[:, :3])], [trans + rest_m[0]]
    for joint, parent in list(enumerate(PARENTS))[1:]:
        turns.append(turns[parent] * Rotation.from_rotvec(poses[:, 3 * joint : 3 * joint + 3]))
        joints_m.append(joints_m[parent] + turns[parent].apply(rest_m[joint] - rest_m[parent]))
    assert worst_m(np.stack(joints_m, axis=1), table[1][..., [0, 2, 1]] * (1, -1, 1)) < MM


def test_video_lasts_as_long_and_shows_the_body_only_while_it_was_seen(stored, table, tmp_path):
    with av.open(str(exported(stored, tmp_path / "a.mp4", "--size", 256, 160, "--view", "SIDE"))) as video:
        assert video.streams.video[0].codec_context.name == "h264"
        assert video.duration / av.time_base == pytest.approx(table[0][-1] + 1 / 15, abs=0.01)
        pictures = np.array([frame.to_ndarray(format="rgb24")[60:] for frame in video.decode(video=0)], int)
    at_risk = (pictures[..., 0] > pictures[..., 2] + 60).sum(axis=(1, 2))
    assert len(at_risk) == len(table[0]) and at_risk[25] > 100 and at_risk[MISSING].max() < 20


def test_workbook(stored, tmp_path):
    assert len(openpyxl.load_workbook(exported(stored, tmp_path / "a.xlsx")).sheetnames) > 1


def test_uneven_times_are_resampled_and_what_is_invented_says_so(short_cycle):
    truth = short_cycle.truth
    kept = np.delete(np.arange(len(truth.time_s)), [10, 11, *range(60, 80)])
    arrays = {name: getattr(truth, name)[kept] for name in ("time_s", "rotvecs", "joints_m", "sources")}
    clip = even_clip(replace(truth, **arrays))
    assert clip.time_s == pytest.approx(truth.time_s)
    assert clip.rotvecs[kept] == pytest.approx(truth.rotvecs[kept], abs=1e-6)
    assert clip.pelvis_m[10:12] == pytest.approx(truth.joints_m[10:12, 0], abs=0.02)
    assert clip.sources[[9, 10, 11, 70], 0].tolist() == [Source.MEASURED, *[Source.INTERPOLATED] * 2, Source.MISSING]
    jittered_s = np.arange(3000) / 30 + np.random.default_rng(0).uniform(-0.004, 0.004, 3000)
    assert len(even_times(jittered_s)) == 3000


def test_euler_angles_stay_exact_and_smooth_through_whole_turns():
    for axis in np.random.default_rng(0).normal(size=(5, 3)).tolist() + np.eye(3).tolist():
        turns = Rotation.from_rotvec(np.outer(np.linspace(0.01, 13, 400), axis) / np.linalg.norm(axis))
        angles = continuous_euler(turns.as_rotvec())
        assert (Rotation.from_euler("ZYX", angles) * turns.inv()).magnitude().max() < 1e-6
        assert np.abs(np.diff(angles, axis=0)).max() < np.pi / 2


def test_refusals_leave_every_file_as_it_was(stored, tmp_path, capsys):
    (tmp_path / "mine.bvh").write_text("mine")
    size = stored.recording.stat().st_size
    for words, message in (
        ([tmp_path / "mine.bvh"], "--overwrite"),
        ([tmp_path / "a.fbx"], ".bvh, .glb"),
        ([stored.recording, "--overwrite"], "is what the export is made from"),
        ([tmp_path / "a.bvh", "--avatar", "hero.glb"], "holds no mesh"),
        ([tmp_path / "a.mp4", "--size", 641, 480], "even numbers"),
    ):
        assert main(["export", str(stored.folder), *map(str, words)]) == 1
        assert message in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"] and stored.recording.stat().st_size == size
