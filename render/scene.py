"""The lit, shadowed body standing in the room's point cloud, for the window and for video."""

from collections.abc import Sequence
from functools import cache, partial

import moderngl
import numpy as np

from ..core.arrays import Floats
from . import colours as palette
from .figure import Actor, Figure
from .opengl import load_program, set_uniforms
from .room import MOST_POINTS, floor_grid
from .skinned import SkinnedFigure
from .viewpoint import FLOOR_FROM_WORLD, FOCAL_LENGTH, Viewpoint, transformed

_NEAR_M, _FAR_M = 0.1, 60.0
_SHADOW_REACH_M = 1.4
"""From the pelvis's shadow to the edge of the patch of floor that may be dark."""
_SHADOW_PIXELS = 128
_KEPT_FIGURES = 3


def clip_from_world(viewpoint: Viewpoint, aspect: float) -> Floats:
    """Return the (4, 4) transform into OpenGL's clip space, for a picture ``aspect`` times as wide as high."""
    depth = (_FAR_M + _NEAR_M) / (_FAR_M - _NEAR_M)
    projection = np.diag([2 * FOCAL_LENGTH / aspect, -2 * FOCAL_LENGTH, depth, 0.0])
    projection[2, 3], projection[3, 2] = -_NEAR_M * (1 + depth), 1.0
    return projection @ viewpoint.camera_from_world


class Scene:
    """Owns the scene's GPU objects, which live as long as the context."""

    def __init__(self, context: moderngl.Context) -> None:
        self._context = context
        self._plain, self._shadow = load_program(context, "plain"), load_program(context, "shadow")
        self._grid, self._points = (context.buffer(reserve=MOST_POINTS * 24, dynamic=True) for _ in range(2))
        self._grid_array, self._points_array = (
            context.vertex_array(self._plain, [(rows, "3f 3f", "place_m", "colour")])
            for rows in (self._grid, self._points)
        )
        self._patch = context.vertex_array(self._shadow, [])
        self._outline = context.texture((_SHADOW_PIXELS, _SHADOW_PIXELS), 4)
        self._outline.repeat_x = self._outline.repeat_y = False
        self._outline_target = context.framebuffer([self._outline])
        self._figures: dict[Figure, SkinnedFigure] = {}
        self._program = cache(partial(load_program, context, "figure"))

    def draw(
        self,
        target: moderngl.Framebuffer,
        viewport: tuple[int, int, int, int],
        viewpoint: Viewpoint,
        actors: Sequence[Actor],
        points: Floats | None = None,
    ) -> None:
        """Fill a ``viewport`` (left, bottom, columns, rows) of ``target``. ``points`` are from ``room_points``."""
        context = self._context
        target.scissor = None
        target.viewport = viewport
        target.use()
        target.clear(*palette.BACKDROP, viewport=viewport)
        clip = clip_from_world(viewpoint, viewport[2] / viewport[3])
        set_uniforms(self._plain, clip_from_world=clip)
        grid = floor_grid(viewpoint.target_m)
        self._grid.write(grid)
        context.enable_only(moderngl.NOTHING)
        self._grid_array.render(moderngl.LINES, len(grid))
        context.point_size = max(2, round(viewport[3] / 300))
        for actor in actors:
            skinned = self._skinned(actor.figure)
            skinned.pose(actor)
            self._draw_shadow(skinned, actor.pelvis_m, target, clip)
            skinned.draw(clip, -viewpoint.camera_from_world[2, :3])
        if points is not None and len(points):
            self._points.write(np.ascontiguousarray(points, np.float32))
            context.enable_only(moderngl.DEPTH_TEST)
            self._points_array.render(moderngl.POINTS, len(points))

    def _skinned(self, figure: Figure) -> SkinnedFigure:
        skinned = self._figures.pop(figure, None) or SkinnedFigure(self._context, figure, self._program)
        self._figures[figure] = skinned
        if len(self._figures) > _KEPT_FIGURES:
            self._figures.pop(next(iter(self._figures))).release()
        return skinned

    def _draw_shadow(
        self, skinned: SkinnedFigure, pelvis_m: Floats, target: moderngl.Framebuffer, clip: Floats
    ) -> None:
        world_from_patch = np.eye(4)[:, [0, 2, 1, 3]] * (_SHADOW_REACH_M, _SHADOW_REACH_M, 1, 1)
        world_from_patch[:3, 3] = transformed(FLOOR_FROM_WORLD, pelvis_m)
        self._outline_target.use()
        self._outline_target.clear()
        self._context.point_size, point_size = 1, self._context.point_size
        skinned.draw_outline(np.linalg.inv(world_from_patch) @ FLOOR_FROM_WORLD)
        self._context.point_size = point_size
        target.use()
        set_uniforms(self._shadow, clip_from_patch=clip @ world_from_patch)
        self._outline.use(0)
        self._context.enable_only(moderngl.BLEND | moderngl.DEPTH_TEST)
        self._context.blend_func = moderngl.DEFAULT_BLENDING
        target.depth_mask = False
        self._patch.render(moderngl.TRIANGLE_STRIP, 4)
        target.depth_mask = True
