import subprocess
import sys

import numpy as np
import pytest
import trimesh

from ergodepth.avatar import METHODS
from ergodepth.avatar.features import features_of
from ergodepth.avatar.geometry import rig_geometry
from ergodepth.avatar.network import encode_shape, load_network
from ergodepth.avatar.skeleton import Skeleton
from ergodepth.avatar.weights import skin_weights
from ergodepth.core.errors import InputError


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("is_cloud", [False, True])
def test_each_stretch_of_a_limb_follows_its_own_joint(tube, dense, method, is_cloud):
    vertices, faces, skeleton = tube
    weights = dense(*skin_weights(vertices, faces[:0] if is_cloud else faces, skeleton, method), 3)
    for joint in range(3):
        assert weights[np.abs(vertices[:, 1] - joint - 0.5) < 0.15, joint].mean() > 0.7
    assert weights[np.isclose(vertices[:, 1], 1), :2].min() > 0.1


def test_the_network_is_nearer_to_a_bodys_own_weights_than_the_baseline(person, person_skeleton, dense):
    answers = (skin_weights(person.vertices_m, person.model.faces, person_skeleton, method) for method in METHODS)
    network, geodesic = (np.abs(dense(*answer, 24) - person.model.weights).sum(axis=1).mean() for answer in answers)
    assert network < min(0.3, 0.75 * geodesic)


def test_unit_and_place_do_not_matter(tube, dense):
    vertices, faces, skeleton = tube
    moved = Skeleton.unrotated(skeleton.names, skeleton.parents, skeleton.places * 1000 + 5000)
    here, there = skin_weights(*tube), skin_weights(vertices * 1000 + 5000, faces, moved)
    assert np.abs(dense(*here, 3) - dense(*there, 3)).max() < 0.05


@pytest.mark.parametrize("method", METHODS)
def test_a_mesh_split_into_single_triangles_cannot_tear(tube, dense, method):
    vertices, faces, skeleton = tube
    split = skin_weights(vertices[faces.ravel()], np.arange(faces.size).reshape(-1, 3), skeleton, method)
    assert np.allclose(dense(*split, 3), dense(*skin_weights(*tube, method), 3)[faces.ravel()], atol=1e-3)


@pytest.mark.parametrize("method", METHODS)
def test_a_loose_part_goes_with_the_limb_beside_it(tube, dense, method):
    vertices, faces, skeleton = tube
    badge = trimesh.creation.box(bounds=[[0.4, 2.5, 0], [0.5, 2.6, 0.1]])
    both = np.vstack([vertices, badge.vertices]), np.vstack([faces, badge.faces + len(vertices)])
    assert dense(*skin_weights(*both, skeleton, method), 3)[len(vertices) :, 2].min() > 0.7


@pytest.mark.parametrize("seed", range(12))
def test_any_heap_of_triangles_on_any_skeleton_gets_valid_weights(seed):
    rng = np.random.default_rng(seed)
    vertex_count, joint_count = rng.choice([2, 3, 40]), rng.choice([1, 2, 15])
    vertices = rng.normal(size=(vertex_count, 3)) * (1, rng.choice([0, 1]), rng.choice([0, 1]))
    faces = rng.integers(vertex_count, size=(rng.choice([0, 1, 30]), 3))
    places = rng.normal(size=(joint_count, 3)) * rng.choice([0, 1, 1, 100])
    skeleton = Skeleton.unrotated(("",) * joint_count, rng.integers(-1, np.arange(joint_count)), places)
    for method in METHODS:
        joints, weights = skin_weights(vertices, faces, skeleton, method)
        assert joints.min() >= 0 and joints.max() < joint_count
        assert weights.min() >= 0 and np.allclose(weights.sum(axis=1), 1, atol=1e-6)


def test_the_shape_code_has_256_values_and_tells_a_limb_from_a_person(tube, person, person_skeleton):
    stouter = person.model.shaped(np.full(10, 0.5))
    shapes = [tube, *((body.vertices_m, body.model.faces, person_skeleton) for body in (person, stouter))]
    limb, first, second = (encode_shape(load_network(), features_of(rig_geometry(*shape)).sdf) for shape in shapes)
    assert limb.shape == (256,)
    assert np.linalg.norm(first - second) < np.linalg.norm(first - limb) / 2


def test_an_unknown_method_is_named(tube):
    with pytest.raises(InputError, match="network, geodesic"):
        skin_weights(*tube, "heat")


def test_the_commands_help_imports_nothing_heavy():
    code = "import sys, ergodepth.cli.skin; sys.exit(bool({'numba', 'scipy', 'trimesh'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
