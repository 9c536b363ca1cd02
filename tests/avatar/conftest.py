import numpy as np
import pytest
import trimesh

from ergodepth.avatar.skeleton import Skeleton
from ergodepth.body.files.models import default_body
from ergodepth.core.formats.gltf import mesh_gltf, strongest_weights
from ergodepth.core.joints import JOINT_NAMES, PARENTS, Joint


@pytest.fixture(scope="session")
def person():
    return default_body("female").shaped()


@pytest.fixture(scope="session")
def a_pose():
    rotvecs = np.zeros((24, 3))
    rotvecs[[Joint.LEFT_SHOULDER, Joint.RIGHT_SHOULDER], 2] = np.radians([-45, 45])
    return rotvecs


@pytest.fixture(scope="session")
def tube():
    """A closed limb along Y from 0 to 3, of radius 0.2, on three joints."""
    profile = [(0, 0), *((0.2, y) for y in np.linspace(0, 3, 31)), (0, 3)]
    mesh = trimesh.creation.revolve(profile, sections=12)
    skeleton = Skeleton.unrotated(("a", "b", "c"), np.array([-1, 0, 1]), np.array([[0, 0.05, 0], [0, 1, 0], [0, 2, 0]]))
    return np.array(mesh.vertices)[:, [1, 2, 0]], np.array(mesh.faces), skeleton


@pytest.fixture(scope="session")
def rigged():
    """Make a document of a mesh on a skeleton, with (vertices, joints) weights or without."""

    def make(vertices, faces, skeleton, weights=None):
        gltf = mesh_gltf(vertices, faces)
        gltf.add_skeleton(skeleton.names, skeleton.parents, skeleton.places)
        if weights is not None:
            gltf.set_weights(gltf.tree["meshes"][0]["primitives"][0], *strongest_weights(weights))
        return gltf

    return make


@pytest.fixture(scope="session")
def person_skeleton(person):
    return Skeleton.unrotated(JOINT_NAMES, PARENTS, person.joints_m)


@pytest.fixture(scope="session")
def dense():
    """Turn (vertices, 4) joints and weights into (vertices, joints)."""

    def spread(joints, weights, joint_count):
        out = np.zeros((len(joints), joint_count))
        np.add.at(out, (np.arange(len(joints))[:, None], joints), weights)
        return out

    return spread
