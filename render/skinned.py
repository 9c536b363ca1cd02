"""One figure's buffers on the GPU."""

from collections.abc import Callable

import moderngl
import numpy as np

from ..core.arrays import Floats
from ..core.joints import Source
from .colours import SHADOW
from .figure import Figure, PosedFigure, coarse_faces
from .opengl import set_uniforms
from .pictures import PATTERN_M, part_sources
from .viewpoint import LIGHT, shadow_from_world

_OUTLINE_CELL_M = 0.06
"""The shadow is faint, so it is cast by a copy of the mesh with one vertex in each cell of this size."""


class SkinnedFigure:
    """A ``Figure`` uploaded to a context. Call ``pose`` before either way of drawing, and ``release`` at the end."""

    def __init__(self, context: moderngl.Context, figure: Figure, program: Callable[..., moderngl.Program]) -> None:
        """``program`` gives the shader for some defines. Figures share them, as compiling one would drop frames."""
        self._context, self._figure = context, figure
        self._mode = moderngl.TRIANGLES if len(figure.faces) else moderngl.POINTS
        self._culling = moderngl.CULL_FACE if figure.closed else moderngl.NOTHING
        self._lit, self._flat = program(BONES=len(figure.parts)), program(BONES=len(figure.parts), SHADOW=1)
        set_uniforms(self._lit, light=LIGHT, pattern_m=PATTERN_M)
        set_uniforms(self._flat, ink=SHADOW)
        self._bones = context.buffer(reserve=len(figure.parts) * 5 * 16, dynamic=True)
        inks = np.column_stack([figure.colours, np.broadcast_to(figure.takes_risk, len(figure.colours))])
        floats = [figure.rest_m, figure.weights, figure.rest_normals, inks]
        rest, weights, normal, colour = (context.buffer(np.ascontiguousarray(part, np.float32)) for part in floats)
        bones = context.buffer(np.ascontiguousarray(figure.bones, np.int32))
        coarse = coarse_faces(figure.rest_m, figure.faces, _OUTLINE_CELL_M)
        fine, rough = (context.buffer(f.astype(np.int32).tobytes()) if len(f) else None for f in (figure.faces, coarse))
        skin = [(rest, "3f", "rest_m"), (bones, "4i", "joints"), (weights, "4f", "weights")]
        self._surface = context.vertex_array(
            self._lit, [*skin, (normal, "3f", "normal"), (colour, "4f", "colour")], fine
        )
        self._outline = context.vertex_array(self._flat, skin, rough)
        self._rest = rest
        self._transforms: Floats = np.zeros((len(figure.parts), 3, 4))
        self._owned = [rest, weights, normal, colour, bones, fine, rough]

    def pose(self, posed_figure: PosedFigure) -> None:
        """Upload the bones' transforms, colours and sources."""
        figure = self._figure
        rows = np.zeros((len(figure.parts), 5, 4), np.float32)
        rows[:, :3] = self._transforms = figure.transforms(posed_figure.rotvecs, posed_figure.pelvis_m)
        if posed_figure.colours is not None:
            rows[:, 3, :3], rows[:, 3, 3] = posed_figure.colours[figure.parts], 1.0
        sources = part_sources(posed_figure.sources)[figure.parts]
        rows[:, 4, 0], rows[:, 4, 1] = sources == Source.INTERPOLATED, sources >= Source.TEMPLATE
        self._bones.write(rows)
        self._bones.bind_to_uniform_block(0)
        if figure.corrected_m is not None:
            self._rest.write(np.ascontiguousarray(figure.corrected_m(posed_figure.rotvecs), np.float32))

    def draw(self, clip_from_world: Floats, to_eye: Floats) -> None:
        """Draw the lit surface through a (4, 4) transform. ``to_eye`` is a (3,) unit vector in the world."""
        set_uniforms(self._lit, clip_from_world=clip_from_world, to_eye=to_eye)
        self._context.enable_only(moderngl.DEPTH_TEST | self._culling)
        self._surface.render(self._mode)

    def draw_shadow(self, clip_from_world: Floats) -> None:
        """Draw the flat shadow, which it stands on, through a (4, 4) transform."""
        dropped = shadow_from_world(self._figure.ground_m(self._transforms))
        set_uniforms(self._flat, clip_from_world=clip_from_world @ dropped)
        self._context.enable_only(self._culling)
        self._outline.render(self._mode)

    def release(self) -> None:
        """Free the buffers."""
        for item in (self._surface, self._outline, self._bones, *self._owned):
            if item is not None:
                item.release()
