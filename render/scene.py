"""The lit, shadowed body standing in the measured room, for the window and for video."""

from collections.abc import Sequence
from functools import cache, partial

import moderngl
import numpy as np

from ..core.arrays import Floats, Ints
from .figure import Figure, PosedFigure
from .opengl import load_program, set_uniforms
from .room import RoomSurface, floor_grid
from .skinned import SkinnedFigure
from .viewpoint import FOCAL_LENGTH, Viewpoint

_NEAR_M, _FAR_M = 0.1, 60.0
_KEPT_FIGURES = 10


def clip_from_world(viewpoint: Viewpoint, aspect: float) -> Floats:
    """Return the (4, 4) transform into OpenGL's clip space, for a picture ``aspect`` times as wide as high."""
    depth = (_FAR_M + _NEAR_M) / (_FAR_M - _NEAR_M)
    projection = np.diag([2 * FOCAL_LENGTH / aspect, -2 * FOCAL_LENGTH, depth, 0.0])
    projection[2, 3], projection[3, 2] = -_NEAR_M * (1 + depth), 1.0
    return projection @ viewpoint.camera_from_world


def _fill(buffer: moderngl.Buffer, rows: Floats | Ints) -> None:
    buffer.orphan(max(buffer.size, rows.nbytes))
    buffer.write(rows)


class Scene:
    """Owns the scene's GPU objects, which live as long as the context."""

    def __init__(self, context: moderngl.Context) -> None:
        self._context = context
        self._plain = load_program(context, "plain")
        self._grid, self._points, self._room, self._room_faces = (
            context.buffer(reserve=1024, dynamic=True) for _ in range(4)
        )
        self._grid_array, self._points_array = (
            context.vertex_array(self._plain, [(rows, "3f 3f", "place_m", "colour")])
            for rows in (self._grid, self._points)
        )
        self._room_array = context.vertex_array(
            self._plain, [(self._room, "3f 4f", "place_m", "colour")], self._room_faces
        )
        self._figures: dict[Figure, SkinnedFigure] = {}
        self._program = cache(partial(load_program, context, "figure"))

    def draw(
        self,
        target: moderngl.Framebuffer,
        viewport: tuple[int, int, int, int],
        viewpoint: Viewpoint,
        posed_figure: PosedFigure | None,
        points: Floats | None = None,
        others: Sequence[PosedFigure] = (),
        room: RoomSurface | None = None,
    ) -> None:
        """Draw in a ``viewport`` (left, bottom, columns, rows) of ``target``, which has been cleared to ``BACKDROP``.

        ``points`` are from ``load_points`` and ``force_points``.
        """
        context = self._context
        target.viewport = target.scissor = viewport
        target.use()
        clip = clip_from_world(viewpoint, viewport[2] / viewport[3])
        context.point_size = max(2, round(viewport[3] / 300))
        posed = [*filter(None, (*others, posed_figure))]
        # A shadow has no depth, so all of them go beneath all of the bodies.
        passes = [(each, True) for each in posed if each.figure.casts_shadow] + [(each, False) for each in posed[::-1]]
        for at, (each, shadow) in enumerate(passes):
            skinned = self._skinned(each.figure)
            if not at or passes[at - 1][0] is not each:
                skinned.pose(each)
            if shadow:
                skinned.draw_shadow(clip)
            else:
                skinned.draw(clip, -viewpoint.camera_from_world[2, :3])
        while len(self._figures) > _KEPT_FIGURES + len(posed):
            self._figures.pop(next(iter(self._figures))).release()
        set_uniforms(self._plain, clip_from_world=clip)
        grid = floor_grid(viewpoint.target_m)
        _fill(self._grid, grid)
        context.enable_only(moderngl.DEPTH_TEST)
        self._grid_array.render(moderngl.LINES, len(grid))
        if points is not None and len(points):
            _fill(self._points, np.ascontiguousarray(points, np.float32))
            self._points_array.render(moderngl.POINTS, len(points))
        if room is not None and len(room.faces):
            # It comes last and lets the bodies show through. From behind it does not show, so no wall hides them.
            _fill(self._room, room.vertices)
            _fill(self._room_faces, room.faces)
            context.enable_only(moderngl.DEPTH_TEST | moderngl.BLEND | moderngl.CULL_FACE)
            self._room_array.render(moderngl.TRIANGLES, room.faces.size)

    def _skinned(self, figure: Figure) -> SkinnedFigure:
        skinned = self._figures.pop(figure, None) or SkinnedFigure(self._context, figure, self._program)
        self._figures[figure] = skinned
        return skinned
