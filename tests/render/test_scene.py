from dataclasses import replace

import cv2
import numpy as np
import pytest
from scipy.spatial import KDTree

from ergodepth.body.files.models import default_body
from ergodepth.body.raster import rasterize
from ergodepth.core.joints import JOINT_COUNT, Joint, Source
from ergodepth.render import colours
from ergodepth.render.figure import PosedFigure, figure_of
from ergodepth.render.following import FollowCamera
from ergodepth.render.opengl import offscreen_context, read_picture
from ergodepth.render.pictures import body_picture, dressed, overlay_picture
from ergodepth.render.room import MeasuredRoom, person_mask, shown_depth
from ergodepth.render.scene import Scene
from ergodepth.render.viewpoint import lens, shadow_from_world, transformed

SIZE, FRAME = (320, 240), 28
RED = np.tile((1.0, 0, 0), (JOINT_COUNT, 1))


def overlap(one, other):
    return (one & other).sum() / (one | other).sum()


def red(picture):
    return picture[..., 0].astype(int) - picture[..., 2] > 40


def drawn(cycle, view, looks, **changes):
    """Return the viewpoint, and a picture for each pair of colours and source."""
    truth, eye, figure, pictures = cycle.truth, FollowCamera(view), replace(figure_of(cycle.body), **changes), []
    pose = truth.rotvecs[FRAME], truth.joints_m[FRAME, 0]
    eye.follow(0, *pose, truth.placements[0].world_from_camera)
    with offscreen_context() as context:
        scene, target = Scene(context), context.simple_framebuffer(SIZE)
        for paint, source in looks:
            target.clear(*colours.BACKDROP)
            scene.draw(
                target,
                (0, 0, *SIZE),
                eye.viewpoint,
                PosedFigure(figure, *pose, np.full(JOINT_COUNT, source, np.uint8), paint),
            )
            pictures.append(read_picture(target))
        assert context.error == "GL_NO_ERROR"
    return eye.viewpoint, pictures


@pytest.mark.parametrize("view", ["front", "top", "free"])
def test_the_gpu_skins_the_body_as_the_cpu_does_and_it_casts_a_shadow(short_cycle, view):
    viewpoint, (picture,) = drawn(short_cycle, view, [(RED, Source.MEASURED)], takes_risk=1.0)
    truth, body = short_cycle.truth, short_cycle.body
    posed, faces = dressed(body, truth.rotvecs[FRAME], truth.joints_m[FRAME, 0]), np.full(SIZE[::-1], -1, np.int32)
    vertices_m = transformed(viewpoint.camera_from_world, posed.surface[0])
    rasterize(vertices_m, posed.figure.faces, lens(*SIZE), np.full(SIZE[::-1], np.inf, np.float32), faces)
    assert overlap(red(picture), faces >= 0) > 0.97
    assert (np.abs(picture - 255 * colours.SHADOW).max(2) < 1).sum() > 100


def test_measured_interpolated_and_template_limbs_all_look_different(short_cycle):
    _, pictures = drawn(short_cycle, "side", [(RED, source) for source in list(Source)[:3]])
    for at, picture in enumerate(pictures):
        changed = np.abs(picture.astype(int) - pictures[at - 1]).max(2) > 40
        assert 0.15 < changed.sum() / red(pictures[0]).sum() < 0.8


def test_risk_colours_keep_their_order_in_grey():
    lightness = cv2.cvtColor(colours.RISK[None], cv2.COLOR_RGB2Lab)[0, :, 0]
    assert (np.diff(lightness) < -5).all()


def test_the_mask_is_the_person_and_the_room_is_the_rest(short_cycle):
    recording, joints_m = short_cycle.recording, short_cycle.truth.joints_m[0]
    seen = (*shown_depth(recording.frame(0), recording.intrinsics), short_cycle.truth.placements[0].world_from_camera)
    mask = person_mask(*seen, joints_m)
    assert overlap(mask, short_cycle.mask(0)[::2, ::2] & np.isfinite(seen[0])) > 0.85
    room = MeasuredRoom()
    room.see(*seen, mask)
    surface = room.surface(joints_m[0])
    corners_m = surface.vertices[surface.faces, :3]
    assert len(corners_m) > 1000 and corners_m[..., 1].max(1).min() > 0.05
    assert np.linalg.norm(corners_m[:, 0, None] - joints_m, axis=2).min() > 0.12
    facing = np.cross(corners_m[:, 1] - corners_m[:, 0], corners_m[:, 2] - corners_m[:, 0])
    assert ((facing * (seen[2][:3, 3] - corners_m[:, 0])).sum(1) > 0).all()
    room.see(*seen, np.ones_like(mask))
    assert np.array_equal(room.surface(joints_m[0]).vertices, surface.vertices)


@pytest.mark.parametrize(("sex", "size"), [("female", -2.5), ("male", 0), ("male", 2.5)])
def test_clothes_cover_any_body_and_add_only_centimetres_to_it(sex, size):
    body = default_body(sex).shaped(np.r_[size, size, np.zeros(8)])
    before_m, figure = body.vertices_m.copy(), figure_of(body)
    assert np.array_equal(body.vertices_m, before_m)
    assert np.abs(figure.rest_m.min(0) - before_m.min(0)).max() < 0.03
    assert 0 < figure.rest_m[:, 1].max() - body.stature_m < 0.03
    assert KDTree(before_m).query(figure.rest_m)[0].max() < 0.1
    bare = (figure.colours[:, 0] - figure.colours[:, 2] > 0.2) & (figure.rest_m[:, 1] > 0.2)
    assert bare.any() and figure.rest_m[bare, 1].min() > body.joints_m[Joint.NECK, 1] - 0.05


@pytest.mark.parametrize("height_m", [-0.04, 0.3])
def test_the_feet_stand_on_their_shadow_above_or_below_the_floor(body, height_m):
    figure, rest = figure_of(body), np.zeros((JOINT_COUNT, 3))
    ground_m = figure.ground_m(figure.transforms(rest, body.joints_m[0] + (0, height_m, 0)))
    assert ground_m == pytest.approx(height_m, abs=0.01)
    assert transformed(shadow_from_world(ground_m), np.array([1, ground_m, 2])) == pytest.approx([1, ground_m, 2])


def test_pictures_without_opengl_put_the_body_on_the_person_and_within_the_frame(short_cycle):
    truth, recording = short_cycle.truth, short_cycle.recording
    pose = short_cycle.body, truth.rotvecs[0], truth.joints_m[0, 0]
    camera = recording.intrinsics, truth.placements[0].world_from_camera
    picture = overlay_picture(
        recording.frame(0).depth_m, *camera, *pose, np.full(JOINT_COUNT, Source.MISSING, np.uint8)
    )
    assert overlap(red(picture), short_cycle.mask(0)) > 0.75
    rows = np.flatnonzero(red(body_picture(*pose, RED, size=(90, 120))).any(1))
    assert 0 < rows[0] < 15 and 98 < rows[-1] < 119  # The boots are not red.
