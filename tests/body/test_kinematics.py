import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from ergodepth.body.aiming import aim_pose
from ergodepth.body.contact import clearance_m, floor_rows
from ergodepth.body.files.models import default_body
from ergodepth.body.ik import solve_pose, solve_rows
from ergodepth.body.kinematics import forward_kinematics, slerp, to_rotmats, to_rotvecs
from ergodepth.body.limits import LOWER, UPPER, mirrored, within_limits
from ergodepth.core.joints import MIRRORED, PARENTS
from ergodepth.core.postures import POSTURES
from ergodepth.simulate.poses import posture_of, sample_pose


@pytest.fixture(scope="module")
def rest_m():
    return default_body("female").shaped().joints_m


@pytest.mark.parametrize("angle", [0, 1e-9, 1e-5, 0.3, 2.0, np.pi - 1e-6])
def test_rotations_agree_with_scipy_and_come_back(angle):
    axes = np.random.default_rng(0).normal(size=(50, 3))
    rotvecs = angle * axes / np.linalg.norm(axes, axis=1, keepdims=True)
    assert np.allclose(to_rotmats(rotvecs), Rotation.from_rotvec(rotvecs).as_matrix(), atol=1e-8)
    assert np.allclose(to_rotvecs(to_rotmats(rotvecs)), rotvecs, atol=1e-6)


def test_slerp_takes_the_short_way():
    halfway = slerp(np.radians([0, 170.0, 0]), np.radians([0, -150.0, 0]), 0.5)
    assert np.allclose(np.degrees(halfway), [0, -170, 0])


def test_bones_keep_their_length_and_a_mirrored_pose_is_the_mirror_image(rest_m):
    rotvecs = np.random.default_rng(1).normal(0, 0.8, (30, 24, 3))
    joints_m = forward_kinematics(rotvecs, rest_m, np.zeros(3))[1]
    lengths_m = np.linalg.norm(joints_m - joints_m[:, PARENTS], axis=2)[:, 1:]
    assert np.allclose(lengths_m, np.linalg.norm(rest_m - rest_m[PARENTS], axis=1)[1:])
    other_m = forward_kinematics(mirrored(rotvecs), rest_m, np.zeros(3))[1]
    assert np.abs(other_m - joints_m[:, MIRRORED] * (-1, 1, 1)).max() < 0.005


@pytest.mark.parametrize("posture", POSTURES)
def test_inverse_kinematics_recovers_a_pose_from_its_joints(posture, rest_m):
    rng, misses_m = np.random.default_rng(2), []
    for _ in range(10):
        pose = sample_pose(posture, rest_m, rng)
        true_m = forward_kinematics(pose.rotvecs, rest_m, pose.pelvis_m)[1]
        rotvecs, pelvis_m = solve_pose(rest_m, aim_pose(rest_m, true_m), true_m[0], true_m, np.ones(24))
        misses_m.append(np.linalg.norm(forward_kinematics(rotvecs, rest_m, pelvis_m)[1] - true_m, axis=1).mean())
    assert np.median(misses_m) < 0.002


def test_inverse_kinematics_keeps_the_limits_whatever_it_is_asked(rest_m):
    rng = np.random.default_rng(3)
    for _ in range(20):
        rotvecs, _ = solve_pose(rest_m, np.zeros((24, 3)), np.zeros(3), rng.normal(0, 0.6, (24, 3)), np.ones(24))
        assert ((rotvecs >= LOWER) & (rotvecs <= UPPER)).all()


def test_the_floor_lifts_a_sunken_body(rest_m):
    start = within_limits(np.zeros((24, 3)))
    sunk_m = rest_m[0] - (0, 0.3, 0)
    rotvecs, pelvis_m = solve_rows(rest_m, start, sunk_m, floor_rows(), preferred=start, stiffness=1e3, steps=10)
    assert clearance_m(forward_kinematics(rotvecs, rest_m, pelvis_m)[1]).min() > -0.005


@pytest.mark.parametrize("posture", ["stand", "bend", "kneel", "crawl", "lie"])
def test_sampled_poses_are_of_their_posture(posture, rest_m):
    rng = np.random.default_rng(4)
    poses = [sample_pose(posture, rest_m, rng) for _ in range(40)]
    names = [posture_of(forward_kinematics(pose.rotvecs, rest_m, pose.pelvis_m)[1]) for pose in poses]
    assert names.count(posture) >= 20
    assert names.count(posture) + names.count(None) >= 36
