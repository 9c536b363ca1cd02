from dataclasses import replace

import numpy as np
import pytest
import trimesh
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from ergodepth.body.files.models import base_body, default_body
from ergodepth.body.mesh_measures import volume_m3
from ergodepth.body.model import PARTS, SEXES
from ergodepth.body.skinning import PoseShapes
from ergodepth.core.errors import InputError
from ergodepth.core.joints import MIRRORED, PARENTS, Joint


def textbook_smpl(model, betas, rotvecs, trans_m):
    """Equations 2 to 10 of Loper et al. 2015, with dense matrices."""
    rotmats = Rotation.from_rotvec(rotvecs).as_matrix()
    shaped = model.template_m + model.shape_dirs @ betas
    joints = model.joint_regressor @ shaped
    corrected = shaped + model.pose_shapes.dense(len(shaped)) @ (rotmats[1:] - np.eye(3)).ravel()
    chain = np.tile(np.eye(4), (24, 1, 1))
    for joint, parent in enumerate(PARENTS):
        chain[joint, :3] = np.c_[rotmats[joint], joints[joint] - (joints[parent] if joint else 0)]
        if joint:
            chain[joint] = chain[parent] @ chain[joint]
    chain[:, :3, 3] -= np.einsum("jab,jb->ja", chain[:, :3, :3], joints)
    blended = np.tensordot(model.weights, chain, 1)
    return np.einsum("vab,vb->va", blended[:, :3, :3], corrected) + blended[:, :3, 3] + trans_m


@pytest.mark.parametrize("spread", [0, 1e-7, 0.3, 1.2])
def test_the_forward_pass_is_smpls_within_a_hundredth_of_a_millimetre(woman, spread):
    random = np.random.default_rng(1)
    betas, rotvecs, trans_m = random.normal(0, 1.5, 10), random.normal(0, spread, (24, 3)), random.normal(size=3)
    body = woman.shaped(betas)
    posed_m = body.posed(rotvecs, body.smpl_pelvis_m + trans_m)
    assert abs(posed_m - textbook_smpl(woman, betas, rotvecs, trans_m)).max() < 1e-5


@pytest.mark.parametrize("sex", SEXES)
@pytest.mark.parametrize("source", [base_body, default_body])
def test_shipped_bodies_are_closed_symmetric_and_stand_on_the_floor(source, sex):
    body = source(sex).shaped(np.linspace(-2, 2, 10))
    mesh = trimesh.Trimesh(body.vertices_m, body.model.faces, process=False)
    assert mesh.is_watertight
    assert body.mass_kg == pytest.approx(1000 * mesh.volume, rel=1e-4)
    assert KDTree(body.vertices_m).query(body.vertices_m * (-1, 1, 1))[0].max() < 0.0005
    assert abs(body.joints_m[MIRRORED] * (-1, 1, 1) - body.joints_m).max() < 0.0005
    assert abs(body.vertices_m[:, 1].min()) < 0.004
    assert body.joints_m[Joint.LEFT_HAND, 0] > 0.6


@pytest.mark.parametrize(("sex", "stature_m", "mass_kg"), [("female", 1.585, 57), ("male", 1.722, 71)])
def test_the_default_bodies_are_as_big_as_koreans(sex, stature_m, mass_kg):
    body = default_body(sex).shaped()
    assert body.stature_m == pytest.approx(stature_m, abs=0.005)
    assert body.mass_kg == pytest.approx(mass_kg, abs=1.5)


def test_four_equal_parts_are_the_whole_body(woman):
    betas = np.random.default_rng(2).normal(size=10)
    assert abs(woman.shaped(np.tile(betas, 4)).vertices_m - woman.shaped(betas).vertices_m).max() < 1e-5


@pytest.mark.parametrize(
    ("part", "joint"), [("head", Joint.HEAD), ("arms", Joint.LEFT_WRIST), ("legs", Joint.LEFT_KNEE)]
)
def test_a_part_changes_its_own_shape_and_no_others(woman, part, joint):
    betas = np.zeros((4, 10))
    betas[PARTS.index(part), :2] = 3
    moved_m = woman.shaped(betas.ravel()).vertices_m - woman.template_m
    for other in (Joint.HEAD, Joint.LEFT_WRIST, Joint.LEFT_KNEE):
        reshaped_m = np.ptp(moved_m[woman.weights[:, other] > 0.99], axis=0).max()
        assert reshaped_m > 0.003 if other == joint else reshaped_m < 1e-5


@pytest.mark.parametrize("sex", SEXES)
@pytest.mark.parametrize(
    ("joint", "turn_deg"),
    [
        (Joint.LEFT_HIP, (-125, 0, 10)),
        (Joint.RIGHT_KNEE, (145, 0, 0)),
        (Joint.LEFT_ELBOW, (0, -140, 0)),
        (Joint.RIGHT_SHOULDER, (0, 100, 0)),
    ],
)
def test_pose_shapes_give_back_most_of_the_volume_that_a_bent_joint_loses(sex, joint, turn_deg):
    model, rotvecs = default_body(sex), np.zeros((24, 3))
    rotvecs[joint] = np.radians(turn_deg)
    plain_m3, corrected_m3 = (
        volume_m3(each.shaped().posed(rotvecs, np.zeros(3)), model.faces) - volume_m3(model.template_m, model.faces)
        for each in (replace(model, pose_shapes=PoseShapes.none()), model)
    )
    assert abs(corrected_m3) < -0.4 * plain_m3


@pytest.mark.parametrize("betas", [np.zeros(11), np.zeros((4, 10)), np.full(10, np.nan)])
def test_other_shape_parameters_are_refused(woman, betas):
    with pytest.raises(InputError, match="10 or 40 finite"):
        woman.shaped(betas)
