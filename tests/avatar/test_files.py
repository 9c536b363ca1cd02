import copy

import numpy as np
import pytest
import trimesh
from PIL import Image

from ergodepth.avatar import files
from ergodepth.avatar.colours import vertex_colours
from ergodepth.avatar.files import read_character
from ergodepth.avatar.rigging import skin_file
from ergodepth.cli.main import main
from ergodepth.core.errors import InputError
from ergodepth.core.formats.gltf import Gltf, mesh_gltf, read_gltf
from ergodepth.core.joints import JOINT_NAMES, Joint

TETRAHEDRON = "v 0 0 0\nv 1.5 0 0\nv 0 2 0\nv 0 0 3\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
PLY_HEADER = (
    "ply\nformat ascii 1.0\nelement vertex {}\nproperty float x\nproperty float y\nproperty float z\nend_header\n"
)
FACES_WITHOUT_CORNERS = (
    PLY_HEADER.format(1).replace("end_", "element face 1\nproperty list uchar int other\nend_") + "0 0 0\n3 0 0 0\n"
)


def skinned(gltf, folder, **options):
    gltf.save(folder / "in.glb")
    skin_file(folder / "in.glb", folder / "out.glb", overwrite=True, **options)
    return read_character(folder / "out.glb")


def test_a_rigged_file_keeps_everything_but_its_weights(tube, rigged, tmp_path):
    gltf = rigged(*tube, np.tile([1.0, 0, 0], (len(tube[0]), 1)))
    gltf.add_animation(np.array([0.0, 1]), {2: np.eye(3)[:2]}, {})
    before = copy.deepcopy(gltf.tree)
    character = skinned(gltf, tmp_path)
    for kind in "nodes", "skins", "materials", "animations", "scenes":
        assert character.gltf.tree[kind] == before[kind]
    assert np.allclose(character.vertices, tube[0], atol=1e-6) and np.array_equal(character.faces, tube[1])
    assert (character.stored_weights()[0][tube[0][:, 1] > 2.3, 0] == 2).all()


def test_old_weights_have_no_say_and_their_nans_are_gone(tube, rigged, tmp_path):
    clean = skinned(rigged(*tube), tmp_path)
    broken = skinned(rigged(*tube, np.full((len(tube[0]), 3), np.nan)), tmp_path)
    assert all(map(np.array_equal, clean.stored_weights(), broken.stored_weights()))
    assert all(np.isfinite(broken.gltf.read(index)).all() for index in range(len(broken.gltf.tree["accessors"])))


def test_a_skeleton_saved_mid_pose_is_weighted_in_its_bind_pose(tube, rigged, tmp_path, dense):
    bent = rigged(*tube)
    bent.tree["nodes"][3]["rotation"] = [0.7071, 0, 0, 0.7071]
    straight, posed = (dense(*skinned(gltf, tmp_path).stored_weights(), 3) for gltf in (rigged(*tube), bent))
    assert np.abs(straight - posed).max() < 0.01


def test_joints_listed_in_another_order_keep_their_meaning(tube, rigged, tmp_path):
    gltf = rigged(*tube)
    skin = gltf.tree["skins"][0]
    skin["joints"] = [skin["joints"][i] for i in (2, 0, 1)]
    skin["inverseBindMatrices"] = gltf.add(gltf.read(skin["inverseBindMatrices"])[[2, 0, 1]])
    out = skinned(gltf, tmp_path).gltf
    slots = out.read(out.tree["meshes"][0]["primitives"][0]["attributes"]["JOINTS_0"])[:, 0]
    assert set(slots[tube[0][:, 1] > 2.3]) == {0} and set(slots[tube[0][:, 1] < 0.7]) == {1}


def test_a_skeleton_that_was_never_bound_is_used(tube, rigged, tmp_path):
    gltf = rigged(*tube)
    del gltf.tree["skins"], gltf.tree["nodes"][0]["skin"]
    character = skinned(gltf, tmp_path)
    assert character.skeleton.names == ("a", "b", "c")
    assert np.allclose(character.stored_weights()[1].sum(axis=1), 1)


def test_a_tool_in_a_hand_stays_rigid(tube, rigged, tmp_path):
    gltf = rigged(*tube)
    gltf.tree["nodes"][3]["children"] = [gltf.append("nodes", {"mesh": 0, "scale": [0.1] * 3})]
    character = skinned(gltf, tmp_path)
    assert "skin" not in character.gltf.tree["nodes"][-1]
    assert "WEIGHTS_0" not in character.parts[-1].primitive["attributes"]


@pytest.mark.parametrize("name", ["mesh.obj", "MESH.PLY", "cloud.ply", "mesh.glb"])
def test_a_bare_person_gets_our_skeleton_and_stands_upright(person, tmp_path, capsys, name):
    mesh = trimesh.Trimesh(person.vertices_m[:, [0, 2, 1]] * (1, -1, 1), person.model.faces, process=False)
    (trimesh.PointCloud(mesh.vertices) if "cloud" in name else mesh).export(tmp_path / name)
    assert main(["skin", str(tmp_path / name), "--out", str(tmp_path / "out.glb")]) == 0
    assert "24 joints" in capsys.readouterr().out
    character = read_character(tmp_path / "out.glb")
    assert sorted(character.skeleton.names) == sorted(JOINT_NAMES)
    assert np.allclose(character.vertices, person.vertices_m, atol=1e-4)
    strongest = np.array(character.skeleton.names)[character.stored_weights()[0][:, 0]]
    assert (strongest[person.model.weights[:, Joint.LEFT_KNEE] > 0.95] == "left_knee").mean() > 0.9
    assert len(trimesh.load_scene(tmp_path / "out.glb").geometry) == 1


def test_our_skeleton_replaces_a_files_own_on_request(person, tube, rigged, tmp_path):
    character = skinned(rigged(person.vertices_m, person.model.faces, tube[2]), tmp_path, new_skeleton=True)
    assert sorted(character.skeleton.names) == sorted(JOINT_NAMES)


def test_an_objs_texture_and_a_plys_colours_come_through(tmp_path):
    Image.new("RGB", (2, 2), (200, 100, 0)).save(tmp_path / "suit.png")
    (tmp_path / "a.mtl").write_text("newmtl suit\nKd 1 1 1\nmap_Kd suit.png\n")
    (tmp_path / "a.obj").write_text("mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt .5 .5\nusemtl suit\nf 1/1 2/1 3/1\n")
    trimesh.PointCloud(np.eye(3), colors=[(200, 100, 0, 255)] * 3).export(tmp_path / "a.ply")
    for name in "a.obj", "a.ply":
        assert np.allclose(vertex_colours(read_character(tmp_path / name)) * 255, (200, 100, 0), atol=3)


@pytest.mark.parametrize(
    "content",
    [
        TETRAHEDRON.replace("\n", "\r\n").encode(),
        TETRAHEDRON.replace(" ", "\t").encode(),
        TETRAHEDRON.replace("v ", "  v  ").replace("f ", " f ").encode(),
        TETRAHEDRON.encode("utf-8-sig"),
        TETRAHEDRON.encode("utf-16"),
        TETRAHEDRON.replace("1.5", "1,5").encode(),
        f"# 작업복을 입은 작업자 모델\n{TETRAHEDRON}".encode("cp949"),
    ],
)
def test_an_obj_reads_the_same_however_it_was_saved(tmp_path, content):
    (tmp_path / "a.obj").write_bytes(content)
    character = read_character(tmp_path / "a.obj")
    assert character.vertices.tolist() == [[0, 0, 0], [1.5, 0, 0], [0, 2, 0], [0, 0, 3]] and len(character.faces) == 4


def test_a_depth_clouds_empty_pixels_are_dropped(tmp_path):
    (tmp_path / "a.ply").write_text(PLY_HEADER.format(3) + "0 0 0\nnan nan nan\n1 2 3\n")
    assert read_character(tmp_path / "a.ply").vertices.tolist() == [[0, 0, 0], [1, 2, 3]]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.obj", "", "is empty"),
        ("a.obj", "# nothing\n", "empty mesh"),
        ("a.ply", PLY_HEADER.format(0), "empty mesh"),
        ("a.gltf", '{"asset": {"version": "2.0"}}', "empty mesh"),
        ("a.ply", PLY_HEADER.format(1) + "nan nan nan\n", "empty mesh"),
        ("a.ply", PLY_HEADER.format(2_000_001), "limit is 2,000,000"),
        ("a.ply", PLY_HEADER.format(5) + "0 0 0\n1 1 1\n", "cut short"),
        ("a.ply", FACES_WITHOUT_CORNERS, "not a valid PLY"),
        ("a.ply", "hello", "not a PLY"),
        ("a.obj", TETRAHEDRON + "f 1 2 9\n", "not a valid OBJ"),
        ("a.obj", TETRAHEDRON.replace("1.5", "nan"), "no finite position"),
        ("a.obj", "v 1 1 1\nv 1 1 1\n", "one point"),
        ("a.obj", TETRAHEDRON, "T- or A-pose"),
        ("a.glb", "glTF", "cut short"),
        ("a.fbx", "x", "Export it as"),
    ],
)
def test_a_bad_file_gets_one_message_and_no_output(tmp_path, capsys, name, text, message):
    (tmp_path / name).write_text(text)
    assert main(["skin", str(tmp_path / name), "--out", str(tmp_path / "out.glb")]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line and name in line
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_gltf_past_the_limit_is_refused_before_its_vertices_are_read(tmp_path):
    gltf = mesh_gltf(np.eye(3), None)
    gltf.tree["accessors"][0] = {"componentType": 5126, "type": "VEC3", "count": 10**11}
    gltf.save(tmp_path / "a.glb")
    with pytest.raises(InputError, match=f"limit is {files.MAX_VERTICES:,}"):
        read_character(tmp_path / "a.glb")


def test_nothing_is_overwritten_unasked(tube, rigged, tmp_path):
    rigged(*tube).save(tmp_path / "a.glb")
    before = (tmp_path / "a.glb").read_bytes()
    with pytest.raises(InputError, match="already exists"):
        skin_file(tmp_path / "a.glb", tmp_path / "a.glb")
    assert (tmp_path / "a.glb").read_bytes() == before


@pytest.mark.parametrize("seed", range(40))
def test_a_damaged_document_is_skinned_or_gets_one_message(tube, rigged, tmp_path, seed):
    rng, gltf = np.random.default_rng(seed), rigged(*tube, np.ones((len(tube[0]), 3)))
    tree = copy.deepcopy(gltf.tree)
    holder, key = tree, rng.choice(["nodes", "skins", "meshes", "accessors", "bufferViews", "scenes"])
    while isinstance(inner := holder[key], list | dict):
        holder, key = inner, rng.choice(list(inner)) if isinstance(inner, dict) else rng.integers(len(inner))
    holder[key] = [None, -1, 0, 1, 10**6, "x", [], float("nan")][rng.integers(8)]
    Gltf(tree, gltf.buffer).save(tmp_path / "in.glb")
    try:
        skin_file(tmp_path / "in.glb", tmp_path / "out.glb", method="geodesic")
    except InputError as error:
        assert "in.glb" in str(error)
    else:
        out = read_gltf(tmp_path / "out.glb")
        assert np.allclose(out.read(out.tree["meshes"][0]["primitives"][0]["attributes"]["WEIGHTS_0"]).sum(axis=1), 1)
