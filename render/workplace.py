"""A body among its things, with their dimensions drawn in. It needs no OpenGL."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ..body.contact import UP
from ..body.model import ShapedBody
from ..core.arrays import Bytes, Floats
from ..core.things import Thing, Things
from .forces import ForceMarks, draw_forces
from .lettering import text_picture
from .pictures import SUPERSAMPLE, draw_mesh, dressed, shaded_mesh, shadow_picture
from .things import posed_things
from .viewpoint import Viewpoint, lens, transformed

_INK = (28, 31, 36)
_GRID_M, _GRID_INK = 0.5, (222, 226, 232)
_PITCH, _ASIDE, _MARGIN_M, _NEAR_M = np.radians(12), np.radians(76), 0.22, 1.5
_AROUND_M = 2.0
"""Of an imported mesh, only what is this near to the body is drawn."""


@dataclass(frozen=True, eq=False)
class Dimension:
    """A line between two (3,) points, with its text."""

    start_m: Floats
    end_m: Floats
    text: str


def is_under(thing: Thing, point_m: Floats) -> bool:
    """Return whether a (3,) point is over a thing's outline on the floor, or nearly."""
    local_m = (point_m - thing.place_m) @ thing.rotmat
    return bool(np.all(np.abs(local_m[::2]) < np.array(thing.sides_m[::2]) / 2 + 0.1) and local_m[1] > 0)


def open_side(things: Things, hands_m: Floats, yaw: float) -> int:
    """Return the side of some work on which less stands in the way: 1 for the worker's left, and -1 for the right."""
    others = (each for each in things if not (each.mesh or is_under(each, hands_m)))
    left_m = ((each.place_m - hands_m) @ (np.cos(yaw), 0, -np.sin(yaw)) for each in others)
    return -1 if sum(1 / each for each in left_m if 0.2 < abs(each) < _NEAR_M) > 0 else 1


def side_view(points_m: Floats, yaw: float, side: int, size: tuple[int, int]) -> Viewpoint:
    """Return the view of (n, 3) points from one side of someone who faces a yaw."""
    points_m = np.vstack([points_m + _MARGIN_M * UP, points_m - _MARGIN_M / 2 * UP])
    return Viewpoint(points_m.mean(0), yaw + side * _ASIDE, _PITCH, 0).framing(points_m, size)


def workplace_picture(
    body: ShapedBody,
    rotvecs: Floats,
    pelvis_m: Floats,
    colours: Floats | None,
    things: Things,
    viewpoint: Viewpoint,
    size: tuple[int, int],
    dimensions: Sequence[Dimension] = (),
    marks: ForceMarks | None = None,
) -> Bytes:
    """Draw a (24, 3) pose with (24, 3) colours among things, on a floor with a grid of half a metre."""
    camera_from_world, large = viewpoint.camera_from_world, lens(size[0] * SUPERSAMPLE, size[1] * SUPERSAMPLE)
    posed = dressed(body, rotvecs, pelvis_m, colours)
    meshes = [shaded_mesh(posed, camera_from_world)]
    for thing, posed_thing in zip(things, posed_things(things), strict=True):
        seen_m, faces, values = shaded_mesh(posed_thing, camera_from_world)
        corners_m = (posed_thing.figure.rest_m @ thing.rotmat.T + thing.place_m)[faces]
        close = ((corners_m.min(1) < pelvis_m + _AROUND_M) & (corners_m.max(1) > pelvis_m - _AROUND_M)).all(1)
        if close.any():
            meshes.append((seen_m, faces[close | (not thing.mesh)], values))
    picture = shadow_picture(posed, camera_from_world, size)

    def pixels(points_m: Floats) -> list[list[int]]:
        seen_m = np.maximum(transformed(camera_from_world, points_m), (-np.inf, -np.inf, 0.1))
        return list(np.rint(large.project(seen_m)).astype(int).tolist())

    middle_m, steps = np.round(pelvis_m * (1, 0, 1) / _GRID_M) * _GRID_M, _GRID_M * np.arange(-3, 4)
    for step in steps:
        for line_m in (
            np.array([(step, 0, steps[0]), (step, 0, steps[-1])]),
            np.array([(steps[0], 0, step), (steps[-1], 0, step)]),
        ):
            start, end = pixels(middle_m + line_m)
            cv2.line(picture, start, end, _GRID_INK, SUPERSAMPLE)
    starts = np.cumsum([0, *(len(vertices_m) for vertices_m, _faces, _paint in meshes)])
    faces = np.concatenate([mesh[1] + start for mesh, start in zip(meshes, starts, strict=False)])
    draw_mesh(picture, large, np.vstack([each[0] for each in meshes]), faces, np.vstack([each[2] for each in meshes]))
    if marks:
        draw_forces(picture, large, camera_from_world, marks)
    for each in dimensions:
        _draw_dimension(picture, np.array(pixels(np.array([each.start_m, each.end_m]))), each.text)
    return np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), np.uint8)


def _draw_dimension(picture: Bytes, ends: Floats, text: str) -> None:
    way = np.diff(ends, axis=0)[0]
    tick = np.rint(6 * SUPERSAMPLE * way[::-1] * (1, -1) / max(np.hypot(*way), 1)).astype(int)
    for start, end in np.array([ends, *((each - tick, each + tick) for each in ends)]):
        cv2.line(picture, start.tolist(), end.tolist(), _INK, SUPERSAMPLE + 1, cv2.LINE_AA)
    label = text_picture(text, len(picture) // 30)[:, : picture.shape[1]]
    # The text of a level line goes beneath it, so that a short line still shows.
    below = (0, len(label) * 0.7) if abs(way[0]) > abs(way[1]) else (0, 0)
    corner = np.rint(ends.mean(0) + below)[::-1] - np.array(label.shape[:2]) // 2
    top, left = np.clip(corner, 0, np.subtract(picture.shape, label.shape)[:2]).astype(int)
    picture[top : top + len(label), left : left + label.shape[1]] = label
