import numpy as np
import pytest
import trimesh

from ergodepth.avatar.geodesic import Falloff, geodesic_weights
from ergodepth.avatar.geometry import rig_geometry
from ergodepth.avatar.skeleton import Skeleton
from ergodepth.avatar.solid import SDF_SIDE, solid_of
from ergodepth.avatar.welded_mesh import MAX_POINTS, welded_mesh_of

BALL = trimesh.creation.icosphere(4, radius=0.4)
BALL_FACES = {
    "closed": BALL.faces,
    "inside out": BALL.faces[:, ::-1],
    "with a hole": BALL.faces[BALL.triangles_center[:, 1] < 0.39],
    "points only": BALL.faces[:0],
}


@pytest.mark.parametrize("form", BALL_FACES)
def test_a_balls_signed_distance_is_its_distance_from_the_centre_less_its_radius(form):
    solid = solid_of(welded_mesh_of(np.array(BALL.vertices), np.array(BALL_FACES[form])))
    centres = (np.moveaxis(np.indices((SDF_SIDE,) * 3), 0, -1) + 0.5) / SDF_SIDE - 0.5
    true = np.linalg.norm(centres, axis=-1) - 0.4
    assert np.abs(solid.signed_distance(centres[::3]) - true[::3]).max() < 2.5 * solid.step < 0.05
    assert np.allclose(solid.sdf_grid(), true, rtol=0.5, atol=2.5 * solid.step)


def test_distance_goes_round_through_the_body_and_not_across_a_gap():
    boxes = [([0, 0, 0], [0.2, 1, 0.2]), ([0.26, 0, 0], [0.46, 1, 0.2]), ([0, 0.9, 0], [0.46, 1, 0.2])]
    legs = trimesh.util.concatenate([trimesh.creation.box(bounds=box).subdivide().subdivide() for box in boxes])
    places = np.array([[0.1, 0.95, 0.1], [0.1, 0.05, 0.1], [0.36, 0.25, 0.1], [0.36, 0.05, 0.1]])
    skeleton = Skeleton.unrotated(tuple("abcd"), np.array([-1, 0, -1, 2]), places)
    geometry = rig_geometry(np.array(legs.vertices), np.array(legs.faces), skeleton)
    point = np.linalg.norm(geometry.surface.points + np.array([0.23, 0.5, 0.1]) - (0.2, 0.25, 0.1), axis=1).argmin()
    distances = geometry.nearest.spread(geometry.nearest.distances, 4)[point]
    assert distances[0] == pytest.approx(0.1, abs=0.02)
    assert distances[2] == pytest.approx(1.37, abs=0.15)  # Up 0.65, across and down again; 0.16 in a straight line.


def test_geodesic_binding_follows_its_formula(tube):
    nearest = rig_geometry(*tube).nearest
    weights = geodesic_weights(nearest, Falloff(alpha=0.5, power=2, influences=2))
    lengths = 0.5 * nearest.distances[:, :2] + 0.5 * nearest.distances[:, :2] ** 2
    assert np.allclose(weights[:, :2], lengths**-2 / (lengths**-2).sum(axis=1, keepdims=True))
    assert not weights[:, 2:].any()


def test_the_last_bone_runs_on_towards_the_skin_and_a_rigs_handles_carry_none(tube):
    vertices, faces, skeleton = tube
    places = np.vstack([skeleton.places, [0, 1, 0.19]])
    bones = rig_geometry(
        vertices, faces, Skeleton.unrotated(("a", "b", "c", "PoleTarget.L"), np.array([-1, 0, 1, -1]), places)
    ).bones
    assert bones.tails[2] * 3 + (0, 1.5, 0) == pytest.approx((0, 2.85, 0), abs=0.1)
    assert bones.deforming.tolist() == [True, True, True, False]


def test_a_dense_mesh_is_worked_on_at_a_bounded_size():
    ball = trimesh.creation.icosphere(6, radius=0.5)
    surface = welded_mesh_of(np.array(ball.vertices), np.array(ball.faces))
    assert len(surface.points) < 1.2 * MAX_POINTS < len(ball.vertices)
    assert np.abs(surface.to_vertices @ surface.points - ball.vertices).max() < 0.01


def test_diffusion_keeps_sums_and_smooths_a_step(tube):
    surface = welded_mesh_of(tube[0] / 3 - (0, 0.5, 0), tube[1])
    heights = surface.points[:, 1]
    smooth = surface.diffuse(np.c_[heights > 0.01, heights <= 0.01].astype(float), np.full(len(heights), 0.05))
    assert np.allclose(smooth.sum(axis=1), 1, atol=1e-5)
    below = (heights < -0.02) & (heights > -0.2)
    assert np.allclose(smooth[below, 0], np.exp((heights[below] - 1 / 60) / 0.05) / 2, atol=0.02)
