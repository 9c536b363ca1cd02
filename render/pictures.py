"""Pictures of depth images and bodies that need no OpenGL. Each is (rows, columns, 3) RGB bytes."""

import cv2
import numpy as np

from ..body.kinematics import forward_kinematics, heading
from ..body.model import ShapedBody
from ..body.raster import rasterize
from ..core.arrays import Bools, Bytes, Floats, Ints
from ..core.camera import Intrinsics
from ..core.joints import JOINT_COUNT, PARENTS, Source
from . import colours as palette
from .figure import PosedFigure, figure_of
from .forces import ForceMarks, draw_forces
from .viewpoint import View, lens, named_viewpoint, shadow_from_world, transformed

DEPTH_RANGE_M = (0.5, 7.0)
"""Drawn from lightest to darkest."""
SUPERSAMPLE = 2
"""Pictures are drawn this many times as large, and then shrunk, to smooth their edges."""
_NEAREST_M = 0.1
_PIXELS_AT_ONCE = 1 << 13
"""Shading a whole picture at once would set the peak memory of an analysis."""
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
    covered, values = np.argwhere(face_ids >= 0), values.astype(np.float32)
    drawn = np.empty((len(covered), values.shape[1]), np.float32)
    for start in range(0, len(covered), _PIXELS_AT_ONCE):
        rows, columns = covered[block := slice(start, start + _PIXELS_AT_ONCE)].T
        corners = faces[face_ids[rows, columns]]
        x, y = pixels[corners, 0] - columns[:, None], pixels[corners, 1] - rows[:, None]
        areas = np.abs(x[:, [1, 2, 0]] * y[:, [2, 0, 1]] - x[:, [2, 0, 1]] * y[:, [1, 2, 0]]) + 1e-9
        shares = (areas / areas.sum(axis=1, keepdims=True)).astype(np.float32)
        drawn[block] = np.einsum("pc,pcn->pn", shares, values[corners])
    return drawn


def mesh_picture(vertices_m: Floats, faces: Ints, values: Floats, intrinsics: Intrinsics) -> tuple[Bools, Floats]:
    """Return the (rows, columns) pixels that a camera-frame mesh covers, and its (vertices, n) values at each."""
    face_ids = _covering_faces(vertices_m, faces, intrinsics)
    return face_ids >= 0, _interpolate(values, intrinsics.project(vertices_m), faces, face_ids)


def lit(normals: Floats) -> Floats:
    """Return the (vertices, 1) brightness of camera-frame normals under a lamp above and left of the eye."""
    return 0.5 + 0.56 * np.maximum(normals @ (-0.35, -0.5, -0.79), 0)[:, None]


def part_sources(sources: Bytes) -> Bytes:
    """Return the (24,) source of the flesh that each joint turns: a forearm is no surer than its wrist."""
    parts = sources.copy()
    # The pelvis and the chest branch, and keep their own joint's source.
    limbs = [joint for joint in range(1, JOINT_COUNT) if np.count_nonzero(PARENTS[joint] == PARENTS) == 1]
    parts[PARENTS[limbs]] = np.maximum(sources[PARENTS[limbs]], sources[limbs])
    return parts


def dressed(
    body: ShapedBody, rotvecs: Floats, pelvis_m: Floats, colours: Floats | None = None, sources: Bytes | None = None
) -> PosedFigure:
    """Return a body in work clothes in a (24, 3) pose. With no (24,) ``sources``, all of it was measured."""
    sources = np.zeros(JOINT_COUNT, np.uint8) if sources is None else sources
    return PosedFigure(figure_of(body), np.asarray(rotvecs), np.asarray(pelvis_m), sources, colours)


def shaded_mesh(posed: PosedFigure, camera_from_world: Floats) -> tuple[Floats, Ints, Floats]:
    """Return a figure's camera-frame vertices, its faces, and the (vertices, 5) values that ``draw_mesh`` takes."""
    figure, (world_m, normals, colours) = posed.figure, posed.surface
    unmeasured = figure.blended(1.0 * (part_sources(posed.sources) != Source.MEASURED)[figure.parts])
    paint = colours * lit(normals @ camera_from_world[:3, :3].T)
    values = np.column_stack([paint, unmeasured, figure.rest_m.sum(axis=1) / PATTERN_M])
    return transformed(camera_from_world, world_m), figure.faces, values


def draw_mesh(picture: Bytes, intrinsics: Intrinsics, vertices_m: Floats, faces: Ints, values: Floats) -> None:
    """Draw a ``shaded_mesh`` into a picture, with stripes where it was not measured."""
    covered, drawn = mesh_picture(vertices_m, faces, values, intrinsics)
    drawn[(drawn[:, 3] > 0.5) & (drawn[:, 4] % 1 < 0.4), :3] *= 0.6
    picture[covered] = np.clip(drawn[:, :3] * 255, 0, 255)


def shadow_picture(posed: PosedFigure, camera_from_world: Floats, size: tuple[int, int]) -> Bytes:
    """Return a white picture of ``SUPERSAMPLE`` times a size, with the shadow that a figure stands on."""
    ground_m = posed.figure.ground_m(posed.figure.transforms(posed.rotvecs, posed.pelvis_m))
    dropped_m = transformed(camera_from_world @ shadow_from_world(ground_m), posed.surface[0])
    shadow = _covering_faces(dropped_m, posed.figure.faces, lens(*size)) >= 0
    floor = cv2.GaussianBlur(np.where(shadow, 216, 255).astype(np.uint8), (0, 0), size[1] / 200)
    return np.asarray(
        cv2.cvtColor(cv2.resize(floor, None, fx=SUPERSAMPLE, fy=SUPERSAMPLE), cv2.COLOR_GRAY2RGB), np.uint8
    )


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
    """Draw a (24, 3) pose in work clothes on white, with its shadow, filling ``size`` (columns, rows).

    ``colours`` is (24, 3) RGB from 0 to 1 for the part that each joint turns, such as ``colours.RISK[levels]``.
    With (24,) ``sources``, parts that were not measured are striped. The ``marks`` are drawn on top.
    """
    posed = dressed(body, rotvecs, pelvis_m, colours, sources)
    world_m = posed.surface[0]
    shown_m = np.concatenate([world_m, marks.tips_m]) if marks else world_m
    camera_from_world = named_viewpoint(view, heading(rotvecs), pelvis_m, 0).framing(shown_m, size).camera_from_world
    intrinsics = lens(size[0] * SUPERSAMPLE, size[1] * SUPERSAMPLE)
    picture = shadow_picture(posed, camera_from_world, size)
    draw_mesh(picture, intrinsics, *shaded_mesh(posed, camera_from_world))
    if marks:
        draw_forces(picture, intrinsics, camera_from_world, marks)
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
    camera_from_world, posed = np.linalg.inv(world_from_camera), dressed(body, rotvecs, pelvis_m)
    world_m, normals, _colours = posed.surface
    paint = lit(normals @ camera_from_world[:3, :3].T) * palette.PERSON * 255
    covered, drawn = mesh_picture(transformed(camera_from_world, world_m), posed.figure.faces, paint, intrinsics)
    picture[covered] = np.clip(0.35 * picture[covered] + 0.65 * drawn, 0, 255)
    joints_m = forward_kinematics(rotvecs, body.joints_m, pelvis_m)[1]
    draw_skeleton(picture, intrinsics, transformed(camera_from_world, joints_m), sources)
    return picture
