"""Scenes as CAD programs write them."""

import base64
import json

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from ergodepth import InputError, Thing, read_scene
from ergodepth.core.formats import gltf as gltf_files
from ergodepth.core.formats.gltf import mesh_gltf, read_gltf
from ergodepth.core.solids import gaps_m, solids_of
from ergodepth.core.things import in_a_free_place, with_things
from ergodepth.results.store import scene as scene_files

SLAB, BENCH, BEAM = [(-5, -0.15, -5), (5, 0, 5)], [(-0.7, 0, -0.35), (0.7, 0.9, 0.35)], [(-2, 2.1, -0.1), (2, 2.3, 0.1)]


def blocks(*bounds):
    return trimesh.util.concatenate([trimesh.creation.box(bounds=each) for each in bounds])


def read(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_scene(path, "m", "y")[0]


def mesh_of(thing):
    return trimesh.Trimesh(thing.mesh.vertices_m, thing.mesh.faces, process=False)


def gltf_text(gltf, **more):
    uri = "data:application/octet-stream;base64," + base64.b64encode(gltf.buffer).decode()
    return json.dumps(gltf.tree | {"buffers": [{"uri": uri, "byteLength": len(gltf.buffer)}]} | more)


@pytest.fixture
def bench():
    return mesh_gltf(blocks(BENCH).vertices, blocks(BENCH).faces)


@pytest.mark.parametrize("kind", ["obj", "stl", "glb"])
@pytest.mark.parametrize(("parts", "heights_m"), [((SLAB, BENCH), (-0.15, 0.9)), ((BEAM,), (2.1, 2.3))])
def test_a_file_keeps_its_heights(tmp_path, kind, parts, heights_m):
    thing = read(tmp_path / f"cell.{kind}", blocks(*parts).export(file_type=kind))
    assert thing.bounds_m[:, 1] + thing.place_m[1] == pytest.approx(heights_m)
    over_it_m = np.add([thing.place_m], (0, heights_m[1] + 0.1, 0))
    assert gaps_m(solids_of([thing]), over_it_m, 0.0, 1) == pytest.approx(0.1, abs=0.01)


def test_a_new_version_with_a_slab_leaves_the_bench_where_it_was(tmp_path):
    old, new = (read(tmp_path / "cell.obj", blocks(*each).export(file_type="obj")) for each in ([BENCH], [SLAB, BENCH]))
    (kept,) = with_things([old], [new])
    assert kept.place_m[1] + kept.bounds_m[1, 1] == pytest.approx(0.9)


@pytest.mark.parametrize("corner", ["{0}", "{0}/{0}", "{0}//-1", "{0}/{0}/-1"])
def test_relative_indices_count_back_from_their_own_line(tmp_path, corner):
    face = "f " + " ".join(corner.format(index) for index in (-3, -2, -1))
    parts = [
        f"o at{x}\nv {x} 0 0\nv {x + 1} 0 0\nv {x} {x + 1} 0\nvt 0 0\nvt 1 0\nvt 0 1\nvn 0 0 1\n{face}\n"
        for x in (0, 3)
    ]
    assert sorted(mesh_of(read(tmp_path / "two.obj", "".join(parts))).area_faces) == pytest.approx([0.5, 2])
    with pytest.raises(InputError, match="corner that is not there"):
        read(tmp_path / "two.obj", "v 0 0 0\nv 1 0 0\nf -3 -2 -1\nv 0 1 0\n")


@pytest.mark.parametrize("seed", range(25))
def test_a_concave_face_keeps_its_area_and_its_front(tmp_path, seed):
    rng = np.random.default_rng(seed)
    count, turn = int(rng.integers(4, 14)), Rotation.random(random_state=seed)
    angles, radii = (np.arange(count) + rng.uniform(0, 0.8, count)) * 2 * np.pi / count, rng.uniform(0.1, 2, count)
    flat = np.column_stack([radii * np.cos(angles), radii * np.sin(angles), np.zeros(count)])
    text = "".join(f"v {x} {y} {z}\n" for x, y, z in turn.apply(flat))
    text += "f 1 \\\n" + " ".join(map(str, range(2, count + 1))) + "\n"
    mesh = mesh_of(read(tmp_path / "plate.obj", text))
    assert mesh.area == pytest.approx(np.cross(flat, np.roll(flat, -1, 0))[:, 2].sum() / 2, rel=1e-4)
    assert (mesh.face_normals @ turn.apply((0, 0, 1)) > 0.99).all()


@pytest.mark.parametrize("kind", ["stl", "stl_ascii"])
def test_a_cut_stl_is_refused(tmp_path, kind):
    whole = blocks(BENCH).export(file_type=kind)
    whole = whole if kind == "stl" else (whole.strip() + "\n") * 2
    assert len(read(tmp_path / "cell.stl", whole).mesh.faces) == (12 if kind == "stl" else 24)
    for share in (0.3, 0.6, 0.9):
        with pytest.raises(InputError, match="cut short"):
            read(tmp_path / "cell.stl", whole[: round(share * len(whole))])


def test_each_instance_stands_in_its_own_place(tmp_path, monkeypatch, bench):
    quarter = Rotation.from_euler("y", [[0], [90]], degrees=True).as_quat()
    moves = {"TRANSLATION": [(0, 0, 0), (3, 0, 0)], "ROTATION": quarter, "SCALE": [(1, 1, 1), (1, 2, 1)]}
    attributes = {name: bench.add(np.array(values, float)) for name, values in moves.items()}
    name = "EXT_mesh_gpu_instancing"
    bench.tree["nodes"][0] |= {"translation": [0, 0.5, 0], "extensions": {name: {"attributes": attributes}}}
    text = gltf_text(bench, extensionsUsed=[name], extensionsRequired=[name])
    thing = read(tmp_path / "cell.gltf", text)
    assert thing.sides_m == pytest.approx((0.7 + 3 + 0.35, 1.8, 1.4)) and thing.bounds_m[0, 1] == pytest.approx(0.5)
    assert "extensionsRequired" not in read_gltf(tmp_path / "cell.gltf").tree
    monkeypatch.setattr(gltf_files, "MOST_INSTANCES", 1)
    with pytest.raises(InputError, match="2 instances"):
        read(tmp_path / "cell.gltf", text)


def test_only_an_extension_that_could_change_the_shape_is_refused(tmp_path, bench):
    assert read(tmp_path / "a.gltf", gltf_text(bench, extensionsRequired=["KHR_texture_basisu"])).sides_m[0] > 1
    with pytest.raises(InputError, match="ACME_nurbs"):
        read(tmp_path / "a.gltf", gltf_text(bench, extensionsRequired=["ACME_nurbs"]))


def test_a_missing_texture_is_no_error(tmp_path, bench):
    textured = "mtllib gone.mtl\nusemtl wood\n" + blocks(BENCH).export(file_type="obj")
    for name, text in (("a.gltf", gltf_text(bench, images=[{"uri": "gone.png"}])), ("a.obj", textured)):
        assert read(tmp_path / name, text).sides_m == pytest.approx((1.4, 0.9, 0.7))


def test_a_bin_file_counts_towards_the_limit(tmp_path, monkeypatch, bench):
    (tmp_path / "a.bin").write_bytes(bench.buffer + bytes(10_000))
    text = gltf_text(bench, buffers=[{"uri": "a.bin", "byteLength": len(bench.buffer)}])
    assert read(tmp_path / "a.gltf", text).sides_m[0] > 1
    monkeypatch.setattr(scene_files, "MOST_BYTES", 10_000)
    with pytest.raises(InputError, match="the limit is 10,000"):
        read(tmp_path / "a.gltf", text)


def test_a_new_thing_steps_round_a_bench_but_not_round_a_floor_or_a_beam(tmp_path):
    hall, cell = (
        read(tmp_path / "a.obj", blocks(*each).export(file_type="obj")) for each in ([SLAB, BEAM], [SLAB, BENCH])
    )
    box = Thing("box", (0.1, 0, -3))
    assert in_a_free_place(box, [hall]) == in_a_free_place(box, []) == box
    assert in_a_free_place(box, [cell]).place_m == pytest.approx((0.9, 0, -3))


@pytest.mark.parametrize("seed", range(5))
def test_things_that_are_added_at_one_place_never_overlap(seed):
    scene = ()
    for kind in np.random.default_rng(seed).choice(["bench", "shelf", "pallet", "box"], 8):
        scene += (in_a_free_place(Thing(str(kind), turn_deg=30 * seed), scene),)
    spans = sorted((each.place_m @ each.rotmat[:, 0] + each.bounds_m[:, 0]).tolist() for each in scene)
    assert (np.diff(np.ravel(spans)) > -1e-6).all()
