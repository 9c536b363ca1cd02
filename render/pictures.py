"""Pictures of depth images and bodies that need no OpenGL. Each is (rows, columns, 3) RGB bytes."""

import cv2
import numpy as np

from ..body.kinematics import forward_kinematics, heading
from ..body.model import ShapedBody
from ..body.raster import rasterize
from ..core.arrays import Bools, Bytes, Floats, Ints
from ..core.camera import Intrinsics
from ..core.formats.gltf import vertex_normals
from ..core.joints import JOINT_COUNT, PARENTS, Source
from . import colours as palette
from .forces import ForceMarks, draw_forces
from .viewpoint import FLOOR_FROM_WORLD, View, lens, named_viewpoint, transformed

DEPTH_RANGE_M = (0.5, 7.0)
"""Drawn from lightest to darkest."""
_SUPERSAMPLE = 2
_NEAREST_M = 0.1
PATTERN_M = 0.05
"""The pitch of the stripes and dots on limbs that were not measured."""


def _depth_colours() -> Bytes:
    """Return a (2, 256, 3) table of the room's and the person's shades. Step 0 is a hole."""
    light = np.linspace(1.0, 0.0, 256)[:, None] ** 1.15
    table = np.stack([(0.14 + 0.8 * light) * (0.88, 0.94, 1.0), (0.65 + 0.35 * light) * palette.PERSON])
    table[:, 0] = 0.03
    return np.asarray(table * 255, np.uint8)


_DEPTH_COLOURS = _depth_colours()


def depth_picture(depth_m: Floats, mask: Bools | None = None) -> Bytes:
    """Draw (rows, columns) depth with near as light and NaN as black, and tint the person's ``mask``."""
    near_m, far_m = DEPTH_RANGE_M
    shades = np.clip((depth_m - near_m) * (254 / (far_m - near_m)) + 1, 1, 255)
    steps = np.where(np.isfinite(depth_m), shades, 0).astype(np.uint16)
    if mask is not None:
        steps[mask] += 256
    return _DEPTH_COLOURS.reshape(-1, 3).take(steps, axis=0)


def draw_skeleton(picture: Bytes, intrinsics: Intrinsics, joints_m: Floats, sources: Bytes) -> None:
    """Draw (24, 3) camera-frame joints into a picture, each bone in the colour of its far joint's source."""
    shown = (sources != Source.MISSING) & (joints_m[:, 2] > _NEAREST_M)
    shift = 4  # OpenCV's binary digits below the pixel.
    points = (intrinsics.project(np.where(shown[:, None], joints_m, 1.0)) * 2**shift).astype(int).tolist()
    inks = (palette.SOURCE[sources] * 255).tolist()
    width = max(1, round(intrinsics.rows / 240))
    for joint in np.flatnonzero(shown):
        if joint and shown[PARENTS[joint]]:
            cv2.line(picture, points[PARENTS[joint]], points[joint], inks[joint], width, cv2.LINE_AA, shift)
        cv2.circle(picture, points[joint], int(1.5 * width * 2**shift), inks[joint], -1, cv2.LINE_AA, shift)


def draw_points(picture: Bytes, intrinsics: Intrinsics, points_m: Floats, colours: Floats) -> None:
    """Draw (n, 3) camera-frame points into a picture, with (n, 3) colours from 0 to 1."""
    pixels = np.rint(intrinsics.project(np.maximum(points_m, (-np.inf, -np.inf, _NEAREST_M)))).astype(int)
    inside = ((pixels >= 0) & (pixels < (intrinsics.columns, intrinsics.rows))).all(1)
    picture[pixels[inside, 1], pixels[inside, 0]] = 255 * colours[inside]


def _covering_faces(vertices_m: Floats, faces: Ints, intrinsics: Intrinsics) -> Ints:
    """Return the (rows, columns) nearest face of a camera-frame mesh; -1 where there is none."""
    shape = (intrinsics.rows, intrinsics.columns)
    face_ids = np.full(shape, -1, np.int32)
    rasterize(vertices_m.astype(np.float32), faces, intrinsics, np.full(shape, np.inf, np.float32), face_ids)
    return face_ids


def _interpolate(values: Floats, pixels: Floats, faces: Ints, face_ids: Ints) -> Floats:
    """Return (vertices, n) values at each covered pixel, given the vertices' (vertices, 2) places in the picture."""
    rows, columns = np.nonzero(face_ids >= 0)
    corners = faces[face_ids[rows, columns]]
    x, y = pixels[corners, 0] - columns[:, None], pixels[corners, 1] - rows[:, None]
    areas = np.abs(x[:, [1, 2, 0]] * y[:, [2, 0, 1]] - x[:, [2, 0, 1]] * y[:, [1, 2, 0]]) + 1e-9
    shares = (areas / areas.sum(axis=1, keepdims=True)).astype(np.float32)
    return np.asarray(np.einsum("pc,pcn->pn", shares, values.astype(np.float32)[corners]))


def mesh_picture(vertices_m: Floats, faces: Ints, values: Floats, intrinsics: Intrinsics) -> tuple[Bools, Floats]:
    """Return the (rows, columns) pixels that a camera-frame mesh covers, and its (vertices, n) values at each."""
    face_ids = _covering_faces(vertices_m, faces, intrinsics)
    return face_ids >= 0, _interpolate(values, intrinsics.project(vertices_m), faces, face_ids)


def lit(vertices_m: Floats, faces: Ints) -> Floats:
    """Return the (vertices, 1) brightness of a camera-frame mesh under a lamp above and left of the eye."""
    return 0.42 + 0.62 * np.maximum(vertex_normals(vertices_m, faces) @ (-0.35, -0.5, -0.79), 0)[:, None]


def part_sources(sources: Bytes) -> Bytes:
    """Return the (24,) source of the flesh that each joint turns: a forearm is no surer than its wrist."""
    parts = sources.copy()
    # The pelvis and the chest branch, and keep their own joint's source.
    limbs = [joint for joint in range(1, JOINT_COUNT) if np.count_nonzero(PARENTS[joint] == PARENTS) == 1]
    parts[PARENTS[limbs]] = np.maximum(sources[PARENTS[limbs]], sources[limbs])
    return parts


def body_picture(
    body: ShapedBody,
    rotvecs: Floats,
    pelvis_m: Floats,
    colours: Floats | None = None,
    view: View = "oblique",
    size: tuple[int, int] = (300, 400),
    *,
    sources: Bytes | None = None,
    marks: ForceMarks | None = None,
) -> Bytes:
    """Draw a (24, 3) pose on white, with its shadow, filling ``size`` (columns, rows).

    ``colours`` is (24, 3) RGB from 0 to 1 for the part that each joint turns, such as ``colours.RISK[levels]``.
    With (24,) ``sources``, parts that were not measured are striped. The ``marks`` are drawn on top.
    """
    world_m, faces, weights = body.posed(rotvecs, pelvis_m), body.model.faces, body.model.weights
    shown_m = np.concatenate([world_m, marks.tips_m]) if marks else world_m
    camera_from_world = named_viewpoint(view, heading(rotvecs), pelvis_m, 0).framing(shown_m, size).camera_from_world
    intrinsics = lens(size[0] * _SUPERSAMPLE, size[1] * _SUPERSAMPLE)

    shadow = _covering_faces(transformed(camera_from_world @ FLOOR_FROM_WORLD, world_m), faces, lens(*size)) >= 0
    floor = cv2.GaussianBlur(np.where(shadow, 222, 255).astype(np.uint8), (0, 0), size[1] / 200)
    picture = cv2.cvtColor(cv2.resize(floor, (intrinsics.columns, intrinsics.rows)), cv2.COLOR_GRAY2RGB)

    vertices_m = transformed(camera_from_world, world_m)
    paint = (palette.PLAIN if colours is None else weights @ colours) * lit(vertices_m, faces)
    unmeasured = np.zeros(JOINT_COUNT) if sources is None else part_sources(sources) != Source.MEASURED
    stripe = body.vertices_m.sum(axis=1) / PATTERN_M
    covered, drawn = mesh_picture(vertices_m, faces, np.column_stack([paint, weights @ unmeasured, stripe]), intrinsics)
    drawn[(drawn[:, 3] > 0.5) & (drawn[:, 4] % 1 < 0.4), :3] *= 0.6
    picture[covered] = np.clip(drawn[:, :3] * 255, 0, 255)
    if marks:
        draw_forces(np.asarray(picture, np.uint8), intrinsics, camera_from_world, marks)
    return np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), np.uint8)


def overlay_picture(
    depth_m: Floats,
    intrinsics: Intrinsics,
    world_from_camera: Floats,
    body: ShapedBody,
    rotvecs: Floats,
    pelvis_m: Floats,
    sources: Bytes,
) -> Bytes:
    """Draw the tracked body and its skeleton over (rows, columns) depth, at that size.

    The (24, 3) pose and (3,) pelvis are in the world, and ``sources`` is (24,). A missing pose adds nothing.
    """
    picture = depth_picture(depth_m)
    if not (np.isfinite(rotvecs).all() and np.isfinite(pelvis_m).all()):
        return picture
    camera_from_world, faces = np.linalg.inv(world_from_camera), body.model.faces
    vertices_m = transformed(camera_from_world, body.posed(rotvecs, pelvis_m))
    face_ids = _covering_faces(vertices_m, faces, intrinsics)
    covered = face_ids >= 0
    paint = lit(vertices_m, faces)[faces[face_ids[covered]]].mean(axis=1) * palette.PERSON * 255
    picture[covered] = np.clip(0.35 * picture[covered] + 0.65 * paint, 0, 255)
    joints_m = forward_kinematics(rotvecs, body.joints_m, pelvis_m)[1]
    draw_skeleton(picture, intrinsics, transformed(camera_from_world, joints_m), sources)
    return picture
