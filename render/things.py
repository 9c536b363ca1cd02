"""A scene's things, as figures of one bone."""

from collections.abc import Collection, Sequence
from functools import lru_cache

import numpy as np

from ..body.kinematics import to_rotmats
from ..core.arrays import Floats
from ..core.joints import JOINT_COUNT
from ..core.things import MOST_THINGS, Surface, Thing
from . import colours as palette
from .figure import Figure, PosedFigure, coarse_faces

MOST_DRAWN = 5_000
"""Triangles of one thing. Software OpenGL takes a microsecond for each, so a finer mesh is drawn coarser."""
_CELLS_M = 0.005 * 1.4 ** np.arange(24)


def thing_colour(thing: Thing) -> Floats:
    """Return the (3,) colour of a thing. A load has its own."""
    return np.asarray(palette.LOAD if thing.mass_kg else palette.THING)


def posed_things(
    things: Sequence[Thing], colliding: Collection[int] = (), chosen: int | None = None
) -> list[PosedFigure]:
    """Return them where they stand. Those that collide, and the chosen one, are given by index and stand out."""
    figures = []
    for at, thing in enumerate(things):
        ink = palette.RISK[3] if at in colliding else palette.CHOSEN if at == chosen else thing_colour(thing)
        rotvecs, sources = (
            np.tile((0, np.radians(thing.turn_deg), 0), (JOINT_COUNT, 1)),
            np.zeros(JOINT_COUNT, np.uint8),
        )
        inks = np.broadcast_to(ink, (JOINT_COUNT, 3))
        figures.append(PosedFigure(thing_figure(thing.surface), rotvecs, np.array(thing.place_m), sources, inks))
    return figures


def _placement(rotvecs: Floats, place_m: Floats) -> Floats:
    return np.column_stack([to_rotmats(rotvecs[0]), place_m])[None]


@lru_cache(MOST_THINGS)
def thing_figure(surface: Surface) -> Figure:
    """Return a surface as a figure. Each face has corners of its own, so that edges stay sharp."""
    faces, cells_m = surface.faces, iter(_CELLS_M)
    while len(faces) > MOST_DRAWN:
        faces = coarse_faces(surface.vertices_m, faces, next(cells_m))
        faces = faces[np.unique(np.sort(faces), axis=0, return_index=True)[1]]
    corners_m = surface.vertices_m[faces].reshape(-1, 3)
    return Figure(
        corners_m,
        np.arange(len(corners_m)).reshape(-1, 3),
        np.broadcast_to(palette.THING, corners_m.shape),
        np.zeros((len(corners_m), 4), np.int32),
        np.broadcast_to((1.0, 0, 0, 0), (len(corners_m), 4)),
        np.zeros(1, np.int32),
        _placement,
        casts_shadow=False,
    )
