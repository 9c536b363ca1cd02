from dataclasses import replace
from itertools import count

import numpy as np
import pytest

from ergodepth.core.camera import Intrinsics
from ergodepth.simulate import furniture
from ergodepth.simulate.cameras import SENSORS
from ergodepth.simulate.shot import SMALL, Shot, room
from ergodepth.simulate.stage import Stage
from ergodepth.tracking.network.view import View
from ergodepth.tracking.scene.background import Background, EmptyRoom, lasting_room
from ergodepth.tracking.scene.noise import noise_between
from ergodepth.tracking.scene.planes import Planes
from ergodepth.tracking.scene.room import Room

LENS = Intrinsics(40.0, 40.0, 19.5, 14.5, 40, 30)
CLOCK_S = count(0, 0.05)


def wall(with_thing=False):
    depth_m = np.full((30, 40), 4.0, np.float32)
    depth_m[10:20, 10:20] = 2.0 if with_thing else 4.0
    return depth_m


def shown(background, depth_m, seconds, person_m=None):
    return [
        background.subtract(depth_m, next(CLOCK_S), [] if person_m is None else [person_m]).moved.sum()
        for _ in range(round(seconds / 0.05))
    ][-1]


def test_the_room_behind_someone_there_from_the_start_is_learned_as_they_leave():
    background = Background(EmptyRoom(wall(with_thing=True)), LENS)
    assert shown(background, wall(with_thing=True), 0.2) == 0
    shown(background, wall(), 0.2)
    assert shown(background, wall(with_thing=True), 0.2) == 100


def test_moved_furniture_joins_the_room_but_a_person_who_holds_still_never_does():
    assert shown(Background(EmptyRoom(wall()), LENS), wall(with_thing=True), 12) == 0
    assert shown(Background(EmptyRoom(wall()), LENS), wall(with_thing=True), 300, np.array([-0.25, 0, 2.0])) == 100


def test_furniture_that_is_moved_far_from_the_person_still_joins_the_room():
    assert shown(Background(EmptyRoom(wall()), LENS), wall(with_thing=True), 12, np.array([1.6, 0, 2.0])) == 0


@pytest.mark.parametrize("rate_hz", [6, 15, 20, 22, 25, 30, 60, 90])
@pytest.mark.parametrize("stray", range(4))
def test_one_farther_reading_leaves_the_background_as_it_is_at_any_frame_rate(rate_hz, stray):
    background, at = Background(EmptyRoom(wall()), LENS), 2 * rate_hz + stray
    for frame in range(at + 1):
        background.subtract(wall() + (frame == at), frame / rate_hz)
    assert (background.depth_m() == 4).all()


def test_sampled_frames_see_past_someone_who_is_mostly_there():
    assert (lasting_room([wall(with_thing=True)] * 30 + [wall()] * 6, 0.0).depth_m == 4).all()


@pytest.mark.parametrize("seed", range(8))
def test_the_floor_is_found_from_any_mounting_and_not_a_table_top(seed):
    rng = np.random.default_rng(seed)
    shot = Shot(SMALL, height_m=rng.uniform(1.0, 2.8), roll_deg=rng.uniform(-10, 10), aim_m=(0, rng.uniform(0, 0.8), 0))
    shot = replace(shot, roll_deg=shot.roll_deg + (0, 90, -90, 180)[seed % 4])
    stage = Stage(SMALL, shot.world_from_camera)
    stage.add_solids(np.concatenate([room(shot, np.zeros((1, 3)), rng), furniture.block(1.6, 0.7, 1.2)]))
    up = shot.world_from_camera[1, :3]
    floors = Planes(shot.sensor.measure(stage.depth_m, SMALL, rng), SMALL, 0.0).possible_floors()
    floor = max(floors, key=lambda floor: floor.up @ up)
    assert floor.seen
    assert np.degrees(np.arccos(floor.up @ up)) < 1
    assert floor.camera_height_m == pytest.approx(shot.height_m, abs=0.04)
    assert np.linalg.det(floor.world_from_camera) == pytest.approx(1)


def filmed_room(sensor, frames, with_crate=False):
    shot, rng = Shot(SMALL), np.random.default_rng(0)
    stage = Stage(SMALL, shot.world_from_camera)
    stage.add_solids(room(shot, np.zeros((1, 3)), None))
    stage.add_solids(furniture.block(0.5, 1.5, 0.3)[: int(with_crate)], label=0)
    ripples = sensor.waves(stage.depth_m.shape, SMALL.fx, rng)
    return [sensor.measure(stage.depth_m, SMALL, rng, ripples=ripples) for _ in range(frames)], stage.ids == 0


@pytest.mark.parametrize("name", ["kinect", "realsense", "filtered-realsense"])
def test_the_noise_is_measured_whoever_moves(name):
    (empty_m,), _ = filmed_room(SENSORS[name], 1)
    later_m = filmed_room(SENSORS[name], 2, with_crate=True)[0][1]
    # Between steps of disparity, the least noise is no noise at all or a whole step.
    assert noise_between(empty_m, later_m) == pytest.approx(
        SENSORS[name].deviation, abs=SENSORS[name].disparity_step / 2
    )


@pytest.mark.parametrize("sampled", [False, True])
@pytest.mark.parametrize("name", SENSORS)
def test_through_any_sensor_an_empty_room_is_still_and_a_crate_has_moved(name, sampled):
    frames_m, _ = filmed_room(SENSORS[name], 12)
    empty = lasting_room(frames_m, noise_between(*frames_m[:2])) if sampled else EmptyRoom(frames_m[0])
    background = Background(empty, SMALL)
    assert max(background.subtract(depth_m, next(CLOCK_S)).moved.mean() for depth_m in frames_m) < 0.02
    (depth_m,), crate = filmed_room(SENSORS[name], 1, with_crate=True)
    assert background.subtract(depth_m, next(CLOCK_S)).moved[crate].mean() > 0.75


def test_the_floor_is_found_through_a_realsenses_waves():
    sensor, shot = SENSORS["filtered-realsense"], Shot(SMALL)
    room_m = lasting_room(filmed_room(sensor, 8)[0], sensor.deviation).depth_m
    floor = Planes(room_m, SMALL, sensor.deviation).possible_floors()[0]
    assert floor.seen
    assert np.degrees(np.arccos(floor.up @ shot.world_from_camera[1, :3])) < 2.5
    assert floor.height_m(-shot.world_from_camera[:3, 3] @ shot.world_from_camera[:3, :3]) == pytest.approx(0, abs=0.04)


def test_a_sliver_of_floor_before_a_board_gives_no_wrong_floor():
    shot = Shot(SMALL, distance_m=3.2, board_m=0.7)
    stage = Stage(SMALL, shot.world_from_camera)
    stage.add_solids(np.concatenate([room(shot, np.zeros((1, 3)), None), shot.board()]))
    floor = Planes(shot.sensor.measure(stage.depth_m, SMALL, np.random.default_rng(0)), SMALL, 0.001).possible_floors()[
        0
    ]
    assert not floor.up_known or floor.up @ shot.world_from_camera[1, :3] > np.cos(np.radians(3))


def test_a_bare_wall_is_no_floor():
    assert not any(floor.seen for floor in Planes(wall(), LENS, 0.0).possible_floors())


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_views_coordinates_come_back_as_the_same_points(mirrored):
    rng = np.random.default_rng(0)
    centre_m = np.array([0.8, -0.3, 3.0])
    view = View.at(centre_m, np.array([0.1, -0.9, -0.42]), mirrored=mirrored)
    points_m = centre_m + rng.uniform(-1, 1, (100, 3))
    assert np.allclose(view.to_camera(view.from_camera(points_m)), points_m)


def test_noise_that_is_not_measured_in_the_first_frame_does_not_pass_for_a_bump():
    frames_m, _ = filmed_room(SENSORS["filtered-realsense"], 10)
    still = Room(EmptyRoom(frames_m[0]), SMALL, None, 0.0)
    for frame, depth_m in enumerate(frames_m):
        still.segment(depth_m, frame / 9)
        assert not still.camera_moved
