from dataclasses import replace

import numpy as np
import pytest

from ergodepth.capture.background import Background, lasting_background_m
from ergodepth.capture.floor import possible_floors
from ergodepth.capture.silhouette import silhouette
from ergodepth.capture.view import View
from ergodepth.core.camera import Intrinsics
from ergodepth.simulate import furniture
from ergodepth.simulate.shot import SMALL, Shot, room
from ergodepth.simulate.stage import Stage

LENS = Intrinsics(40.0, 40.0, 19.5, 14.5, 40, 30)


def wall(with_thing=False):
    depth_m = np.full((30, 40), 4.0, np.float32)
    depth_m[10:20, 10:20] = 2.0 if with_thing else 4.0
    return depth_m


def shown(background, depth_m, seconds, person_m=None):
    return [background.subtract(depth_m, 0.05, person_m).moved.sum() for _ in range(round(seconds / 0.05))][-1]


def test_the_room_behind_someone_there_from_the_start_is_learned_as_they_leave():
    background = Background(wall(with_thing=True), LENS)
    assert shown(background, wall(with_thing=True), 0.2) == 0
    shown(background, wall(), 0.2)
    assert shown(background, wall(with_thing=True), 0.2) == 100


def test_moved_furniture_joins_the_room_but_a_person_who_holds_still_never_does():
    assert shown(Background(wall(), LENS), wall(with_thing=True), 12) == 0
    assert shown(Background(wall(), LENS), wall(with_thing=True), 300, np.array([-0.25, 0, 2.0])) == 100


def test_a_survey_sees_past_someone_who_is_mostly_there():
    assert (lasting_background_m([wall(with_thing=True)] * 30 + [wall()] * 6) == 4).all()


@pytest.mark.parametrize("seed", range(8))
def test_the_floor_is_found_from_any_mounting_and_not_a_table_top(seed):
    rng = np.random.default_rng(seed)
    shot = Shot(SMALL, height_m=rng.uniform(1.0, 2.8), roll_deg=rng.uniform(-10, 10), aim_m=(0, rng.uniform(0, 0.8), 0))
    shot = replace(shot, roll_deg=shot.roll_deg + (0, 90, -90, 180)[seed % 4])
    stage = Stage(SMALL, shot.world_from_camera)
    stage.add_solids(np.concatenate([room(shot, np.zeros((1, 3)), rng), furniture.block(1.6, 0.7, 1.2)]))
    up = shot.world_from_camera[1, :3]
    floor = max(possible_floors(shot.sensor.measure(stage.depth_m, SMALL, rng), SMALL), key=lambda f: f.up @ up)
    assert floor.seen
    assert np.degrees(np.arccos(floor.up @ up)) < 1
    assert floor.camera_height_m == pytest.approx(shot.height_m, abs=0.04)
    assert np.linalg.det(floor.world_from_camera) == pytest.approx(1)


def test_a_bare_wall_is_no_floor():
    assert [floor.seen for floor in possible_floors(wall(), LENS)] == [False]


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_views_coordinates_come_back_as_the_same_points(mirrored):
    rng = np.random.default_rng(0)
    centre_m = np.array([0.8, -0.3, 3.0])
    view = View.at(centre_m, np.array([0.1, -0.9, -0.42]), mirrored=mirrored)
    points_m = centre_m + rng.uniform(-1, 1, (100, 3))
    assert np.allclose(view.to_camera(view.from_camera(points_m)), points_m)


def test_the_papers_feature_is_120_by_90_steps_of_23_mm_and_zero_elsewhere():
    depth_m = np.repeat(np.array([[0.5, 2.31, 6.5, np.nan, 2.31]], np.float32), 48, 1).repeat(180, 0)
    feature = silhouette(depth_m, np.broadcast_to(np.arange(240) < 192, depth_m.shape))
    assert feature.shape == (90, 120)
    assert feature[45, 12::24].tolist() == [0, 100, 0, 0, 0]
