"""What the network is shown, and where it is asked to look."""

import numpy as np
import pytest

from ergodepth.core.camera import Intrinsics
from ergodepth.simulate import furniture
from ergodepth.simulate.props import box
from ergodepth.simulate.shot import SMALL, Shot
from ergodepth.simulate.stage import LOOSE, Stage
from ergodepth.tracking.network.view import VIEW, View
from ergodepth.tracking.scene.bumps import BumpDetector
from ergodepth.tracking.scene.candidates import candidates_m
from ergodepth.tracking.scene.floor import UPRIGHT, Floor
from ergodepth.tracking.scene.frame import SegmentedFrame
from ergodepth.tracking.scene.planes import Planes

LENS = Intrinsics(200.0, 200.0, 99.5, 99.5, 200, 200)
MIDDLE = np.s_[48, 48]


def viewed(depth_m, moved=False, camera_height_m=1.0, mirrored=False):
    depth_m = np.broadcast_to(np.float32(depth_m), (200, 200)).copy()
    view = View.at(np.array([0, 0, 3.0]), UPRIGHT, mirrored=mirrored)
    return view.picture(depth_m, np.full((200, 200), moved), LENS, np.append(UPRIGHT, camera_height_m))[0]


def test_each_channel_says_what_it_is_for():
    behind = 3 * 0.35 / VIEW.half_width_m
    assert viewed(3.35, moved=True)[MIDDLE] == pytest.approx([1, behind, 0, 0, 0.6, 0, 0], abs=0.02)
    assert viewed(3.35)[MIDDLE] == pytest.approx([0, 0, 0.6, 0.6 * behind, 0.36, 0, 0], abs=0.02)
    assert viewed(1.5)[MIDDLE].tolist() == [0, 0, -1, 0, 0, 0, 0]
    assert viewed(np.nan)[MIDDLE] == pytest.approx([0, 0, 0, 0, 0, 0.6, 0])
    assert not viewed(4.5).any()


def test_the_floor_is_taken_out_but_not_what_has_moved_on_it_or_lies_far_beneath():
    assert viewed(3.0, camera_height_m=0.01)[MIDDLE] == pytest.approx([0, 0, 0, 0, 0, -0.6, 0])
    assert viewed(3.0, moved=True, camera_height_m=0.01)[MIDDLE][0] == 1
    assert viewed(3.0, camera_height_m=0.01)[80, 48, 2] == pytest.approx(0.6)


def test_an_arm_before_a_trunk_stands_out_in_relief_and_a_mirror_puts_it_on_the_other_side():
    depth_m = np.full((200, 200), 3.0)
    depth_m[:, 130:134] = 2.9
    relief = viewed(depth_m)[48, :, 6]
    assert relief.argmax() == pytest.approx(69, abs=1) and relief.max() == pytest.approx(0.1 / 0.12, abs=0.05)
    assert viewed(depth_m, mirrored=True)[48, ::-1, 6] == pytest.approx(relief)


def furnished(shot):
    stage = Stage(SMALL, shot.world_from_camera)
    walls = [furniture.FLOOR, box((0, 2, -2.5), (30, 4, 1)), box((-2.5, 2, 0), (1, 4, 30))]
    stage.add_solids(np.concatenate([*walls, box((0.8, 0.2, 0), (1.2, 0.4, 0.4), rounded=True)]))
    return stage


def test_a_rounded_thing_is_looked_at_first_unless_something_has_moved():
    shot = Shot(SMALL)
    stage, floor = furnished(shot), Floor(shot.world_from_camera[1, :3], shot.height_m)
    stage.add_solids(box((-1, 0.8, -0.5), (0.5, 1.6, 0.3)), LOOSE)
    with_crate = SegmentedFrame(stage.depth_m, stage.ids == LOOSE, SMALL)
    crate_m = candidates_m(with_crate, floor, moved=True, most=3)[0]
    assert crate_m == pytest.approx(stage.to_camera(np.array([-1, 0.8, -0.4])), abs=0.12)
    without = SegmentedFrame(furnished(shot).depth_m, np.zeros_like(with_crate.moved), SMALL)
    assert candidates_m(without, floor, moved=True, most=3) == []
    assert candidates_m(without, floor, moved=False, most=3)[0] == pytest.approx(
        stage.to_camera(np.array([0.8, 0.25, 0.1])), abs=0.3
    )


def test_a_turned_camera_is_a_bump_and_a_large_person_is_not():
    shot = Shot(SMALL)
    stage = furnished(shot)
    bumps = BumpDetector(stage.depth_m.copy(), SMALL, Planes(stage.depth_m, SMALL, 0.0).possible_floors()[0], 0.0)
    stage.add_solids(box((0, 0.9, 2.0), (0.8, 1.8, 0.4)))
    assert not bumps.shifted(stage.depth_m)
    assert bumps.shifted(furnished(Shot(SMALL, aim_m=(0.3, 0.5, 0))).depth_m)


def test_a_level_surface_is_found_near_a_guess_and_only_near_it():
    shot = Shot(SMALL)
    stage = furnished(shot)
    planes, up, feet_m = Planes(stage.depth_m, SMALL, 0.0), shot.world_from_camera[1, :3], stage.to_camera(np.zeros(3))
    assert planes.floor_near(Floor(up, 1.42), 0.12, feet_m).camera_height_m == pytest.approx(1.5, abs=0.01)
    assert planes.floor_near(Floor(up, 1.3), 0.12, feet_m) is None


def test_each_cell_of_a_tilted_view_shows_the_pixel_that_lies_there():
    depth_m = np.full((200, 200), 3.0, np.float32)
    view = View.at(np.array([0.3, -0.2, 3.0]), np.array([0.6, -0.64, -0.48]))
    pixels = view.picture(depth_m, depth_m > 0, LENS, None)[1]
    rows, columns = np.nonzero(pixels >= 0)
    points_m = SegmentedFrame(depth_m, depth_m > 0, LENS).points_m(pixels[rows, columns])
    assert len(rows) > 7000
    assert view.from_camera(points_m)[:, :2] == pytest.approx((np.c_[columns, rows] + 0.5) / 48 - 1, abs=0.015)
