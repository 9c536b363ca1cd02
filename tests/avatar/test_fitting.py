import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from ergodepth.avatar.fitting import fit_skeleton
from ergodepth.body.files.models import default_body
from ergodepth.body.kinematics import forward_kinematics
from ergodepth.core.errors import InputError

TURNS_DEG = {"upright": (0, 0, 0), "Z up": (90, 0, 0), "facing back": (0, 180, 0), "as a camera has it": (180, 25, 0)}


def assert_close(fitted_m, joints_m):
    misses_m = np.linalg.norm(fitted_m - joints_m, axis=1)
    assert misses_m.mean() < 0.04 and misses_m.max() < 0.09


@pytest.mark.parametrize("turn", TURNS_DEG)
@pytest.mark.parametrize(("sex", "lowered"), [("female", 0), ("male", 1)])
def test_joints_are_found_in_a_t_or_a_pose_however_it_is_turned(a_pose, sex, lowered, turn):
    body, rotvecs = default_body(sex).shaped(), a_pose * lowered
    matrix = Rotation.from_euler("xyz", TURNS_DEG[turn], degrees=True).as_matrix()
    fit = fit_skeleton(body.posed(rotvecs, np.zeros(3)) @ matrix.T * 1000, body.model.faces)
    assert_close(fit.joints @ matrix / 1000, forward_kinematics(rotvecs, body.joints_m, np.zeros(3))[1])
    assert np.allclose(fit.upright @ matrix, np.eye(3), atol=0.1)


def test_joints_are_found_in_a_noisy_scan_with_a_hole_and_stray_points(person):
    rng = np.random.default_rng(0)
    points = trimesh.sample.sample_surface(trimesh.Trimesh(person.vertices_m, person.model.faces), 8000, seed=0)[0]
    points = points[np.linalg.norm(points - (0, 1.2, -0.1), axis=1) > 0.08]
    points = np.vstack([points + rng.normal(0, 0.003, points.shape), rng.uniform((-1, 0, -1), (1, 2, 1), (15, 3))])
    assert_close(fit_skeleton(points, np.empty((0, 3), int)).joints, person.joints_m)


@pytest.mark.parametrize("extents", [(1, 1, 1), (0.6, 1.7, 0.3), (1, 1, 0), (0.01, 2, 0.01)])
def test_what_is_no_person_is_refused_with_advice(extents):
    box = trimesh.creation.box()
    with pytest.raises(InputError, match="T- or A-pose"):
        fit_skeleton(box.vertices * extents, np.array(box.faces))
