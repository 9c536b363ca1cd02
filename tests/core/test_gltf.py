import base64
import json

import numpy as np
import pytest
import trimesh

from ergodepth.core.errors import InputError
from ergodepth.core.formats.gltf import Gltf, mesh_gltf, read_gltf, strongest_weights

VERTICES = np.array([[0, 0, 0], [1, 0, 0], [0, 2, 0], [0, 0, 3.0]])
FACES = np.array([[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])


def as_text(gltf, uri):
    return json.dumps(gltf.tree | {"buffers": [{"uri": uri, "byteLength": len(gltf.buffer)}]})


def test_an_independent_reader_finds_the_mesh(tmp_path):
    mesh_gltf(VERTICES, FACES, np.full((4, 3), 0.5)).save(tmp_path / "a.glb")
    mesh = trimesh.load(tmp_path / "a.glb", force="mesh", process=False)
    assert mesh.vertices.tolist() == VERTICES.tolist()
    assert mesh.volume == pytest.approx(1.0)


def test_skeleton_and_animation_survive_saving(tmp_path):
    gltf = mesh_gltf(VERTICES, FACES)
    nodes = gltf.add_skeleton(["a", "b"], np.array([-1, 0]), VERTICES[1:3])
    gltf.add_animation(np.array([0, 0.5]), {nodes[1]: np.array([[0, 3.0, 0], [0, -3.0, 0]])}, {})
    gltf.save(tmp_path / "a.glb")
    read = read_gltf(tmp_path / "a.glb")
    inverse_binds = read.read(read.tree["skins"][0]["inverseBindMatrices"]).reshape(-1, 4, 4).swapaxes(1, 2)
    assert np.allclose(read.world_matrices()[nodes] @ inverse_binds, np.eye(4))
    first, second = read.read(read.tree["animations"][0]["samplers"][0]["output"])
    assert first @ second > 0.98


def test_strided_sparse_and_normalised_accessors():
    gltf = Gltf({})
    view = gltf.add_view(bytes([255, 0, 9, 9, 0, 51, 9, 9]))
    gltf.tree["bufferViews"][view]["byteStride"] = 4
    sparse = {
        "count": 1,
        "indices": {"bufferView": gltf.add_view(bytes([1])), "componentType": 5121},
        "values": {"bufferView": gltf.add_view(bytes([51, 255]))},
    }
    accessor = {"bufferView": view, "componentType": 5121, "count": 2, "type": "VEC2", "normalized": True}
    assert np.allclose(gltf.read(gltf.append("accessors", accessor)), [[1, 0], [0, 0.2]])
    assert np.allclose(gltf.read(gltf.append("accessors", accessor | {"sparse": sparse})), [[1, 0], [0.2, 1]])


def test_text_form_reads_linked_and_embedded_buffers(tmp_path):
    gltf = mesh_gltf(VERTICES, FACES)
    (tmp_path / "my data.bin").write_bytes(gltf.buffer)
    for uri in "my%20data.bin", "data:application/octet-stream;base64," + base64.b64encode(gltf.buffer).decode():
        (tmp_path / "a.gltf").write_text(as_text(gltf, uri), encoding="utf-8-sig")
        assert read_gltf(tmp_path / "a.gltf").read(0).tolist() == VERTICES.tolist()


def test_a_link_out_of_the_folder_is_refused(tmp_path):
    gltf = mesh_gltf(VERTICES, FACES)
    (tmp_path / "other.bin").write_bytes(gltf.buffer)
    (tmp_path / "model").mkdir()
    (tmp_path / "model/a.gltf").write_text(as_text(gltf, "../other.bin"))
    with pytest.raises(InputError, match="not in its folder"):
        read_gltf(tmp_path / "model/a.gltf")


@pytest.mark.parametrize("kept", [0, 10, 100, -20])
def test_a_cut_file_gets_one_message(tmp_path, kept):
    path = tmp_path / "a.glb"
    mesh_gltf(VERTICES, FACES).save(path)
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(InputError, match="cut short"):
        read_gltf(path)


def test_strongest_weights_keep_four_and_sum_to_one():
    joints, weights = strongest_weights(np.array([[0.1, 0.2, 0.3, 0.25, 0.15]]))
    assert joints.tolist() == [[2, 3, 1, 4]]
    assert np.allclose(weights, np.array([0.3, 0.25, 0.2, 0.15]) / 0.9)
