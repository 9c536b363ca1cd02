"""The things of a planned workstation: furniture, boxes and imported meshes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product
from typing import TypeAlias

import numpy as np

from .arrays import Floats, Ints
from .errors import InputError
from .language import _, in_context

MESH = "mesh"
FURNITURE = {
    "bench": (_("Bench"), (1.4, 0.9, 0.7)),
    "shelf": (_("Shelf"), (1.0, 1.8, 0.4)),
    "pallet": (_("Pallet"), (1.1, 0.15, 1.1)),
    "box": (_("Box"), (0.4, 0.3, 0.3)),
    "conveyor": (_("Conveyor"), (2.0, 0.8, 0.6)),
    "stand": (in_context("furniture", "Stand"), (0.6, 0.75, 0.5)),
    "chair": (_("Chair"), (0.45, 0.43, 0.42)),
}
"""Each kind with its name, and its usual width, height and depth. A chair's height is that of its seat."""
MOST_THINGS, LARGEST_M = 200, 200.0
FLOOR_M = 0.02
"""What is no higher than this is floor, and in nobody's way."""
HEAVIEST_BOX_KG = 200.0
_BOARD_M, _SHELF_PITCH_M, _HEADROOM_M = 0.04, 0.45, 2.0
_BELT_M, _COLUMN_SHARE, _PLATE_M, _BACKREST_M = 0.1, 0.35, 0.01, 0.4
_CORNERS = np.array([*product((-0.5, 0.5), repeat=3)])
_SIDES = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
Triple: TypeAlias = tuple[float, float, float]


@dataclass(frozen=True, eq=False)
class Surface:
    """Triangles at their heights over the floor, with the middle of their footprint at the origin."""

    vertices_m: Floats
    faces: Ints


@dataclass(frozen=True)
class Thing:
    """One of ``FURNITURE``, or a ``mesh``."""

    kind: str
    place_m: Triple = (0.0, 0.0, -3.0)
    """Of the middle of its footprint, in the world. At a height of zero, furniture stands on the floor."""
    turn_deg: float = 0.0
    """Anticlockwise, seen from above."""
    size_m: Triple | None = None
    """Width, height and depth of furniture; None is the usual."""
    name: str = ""
    mesh: Surface | None = None
    mass_kg: float | None = None
    """Of a box that can be picked up in a rehearsal."""
    boards_m: tuple[float, ...] | None = None
    """The heights of a shelf's boards; None spaces them evenly."""

    def __post_init__(self) -> None:
        if (self.kind == MESH) != bool(self.mesh) or self.kind not in (*FURNITURE, MESH):
            raise InputError(_("A thing is one of {known}, or is read from a file.", known=", ".join(FURNITURE)))
        if not all(0.02 <= side <= 20 for side in self.size_m or ()):
            raise InputError(_("A thing's sides must be from 2 cm to 20 m long."))
        if not (all(abs(each) <= LARGEST_M for each in self.place_m) and math.isfinite(self.turn_deg)):
            raise InputError(_("A thing must stand within {most:g} m of the camera.", most=LARGEST_M))
        if self.mass_kg is not None and not (self.kind == "box" and 0 < self.mass_kg <= HEAVIEST_BOX_KG):
            raise InputError(
                _("Only a box has a mass, which is above 0 and at most {most:g} kg.", most=HEAVIEST_BOX_KG)
            )

    @property
    def label(self) -> str:
        return self.name or (FURNITURE[self.kind][0] if self.kind in FURNITURE else self.kind)

    @property
    def sides_m(self) -> Triple:
        """Its width, height and depth."""
        if self.mesh:
            width, height, depth = np.ptp(_bounds_m(self.mesh), axis=0).tolist()
            return width, height, depth
        return self.size_m or FURNITURE[self.kind][1]

    @property
    def bounds_m(self) -> Floats:
        """(2, 3) its lowest and highest corner, in its own axes."""
        return _bounds_m(self.surface)

    @property
    def tops_m(self) -> tuple[float, ...]:
        """The heights over its base that something can be put at, the lowest first."""
        height_m = self.sides_m[1]
        if self.kind != "shelf":
            return (height_m,)
        evenly_m = np.linspace(height_m, min(0.15, height_m), round(height_m / _SHELF_PITCH_M) + 1)
        return tuple(sorted(self.boards_m or evenly_m.tolist()))

    @property
    def blocks_m(self) -> Floats:
        """(n, 2, 3) the centre and the sides of each block that furniture is made of, in its own axes."""
        return _blocks_m(self.kind, tuple(self.sides_m), self.tops_m)

    @property
    def surface(self) -> Surface:
        """The same object for all things of one shape, so that what is made from it can be kept."""
        return self.mesh or _furniture(self.kind, tuple(self.sides_m), self.tops_m)

    @property
    def rotmat(self) -> Floats:
        """(3, 3) from its own axes to the world's."""
        cos, sin = math.cos(math.radians(self.turn_deg)), math.sin(math.radians(self.turn_deg))
        return np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]])


Things: TypeAlias = tuple[Thing, ...]


@dataclass(frozen=True)
class Prop:
    """A thing that is in a simulation for some of its frames, such as a load."""

    thing: Thing
    start: int
    stop: int
    """One past its last frame."""
    turns_deg: tuple[float, ...] = ()
    """In each of its frames, if it is in the hands. Its place is then that of the motion's load."""


def with_things(scene: Sequence[Thing], more: Sequence[Thing]) -> Things:
    """Return a scene with more in it. A new version of a named thing goes where the old one was put."""
    things = list(scene)
    for thing in more:
        same = [at for at, old in enumerate(things) if old == thing or (old.name and old.name == thing.name)]
        if same:
            things[same[0]] = replace(thing, place_m=things[same[0]].place_m, turn_deg=things[same[0]].turn_deg)
        else:
            things.append(thing)
    if len(things) > MOST_THINGS:
        raise InputError(_("A scene may have {most} things.", most=MOST_THINGS))
    return tuple(things)


def in_a_free_place(thing: Thing, scene: Sequence[Thing]) -> Thing:
    """Return a thing moved to the nearest free place on its left or right. Floors and roofs do not count."""
    (low_m, high_m), spans_m = thing.bounds_m, [np.empty((0, 2))]
    for other in scene:
        world_m = other.surface.vertices_m @ other.rotmat.T + other.place_m
        corners_m = ((world_m - thing.place_m) @ thing.rotmat)[other.surface.faces]
        first_m, last_m = corners_m.min(1), corners_m.max(1)
        in_its_way = (first_m[:, 1] < max(high_m[1], _HEADROOM_M)) & (last_m[:, 1] > max(low_m[1], 0) + FLOOR_M)
        in_its_way &= (first_m[:, 2] < high_m[2]) & (last_m[:, 2] > low_m[2])
        spans_m.append(np.column_stack([first_m[:, 0] - high_m[0], last_m[:, 0] - low_m[0]])[in_its_way])
    # The thing meets a triangle when it is moved by anything within that triangle's span.
    starts_m, stops_m = np.sort(np.concatenate(spans_m), axis=0).T
    gaps_m = np.column_stack([np.append(-np.inf, stops_m), np.append(starts_m, np.inf)])
    shifts_m = np.clip(0, *gaps_m[gaps_m[:, 0] <= gaps_m[:, 1]].T)
    x, y, z = (thing.place_m + thing.rotmat[:, 0] * shifts_m[np.abs(shifts_m).argmin()]).tolist()
    return replace(thing, place_m=(x, y, z))


@lru_cache(2 * MOST_THINGS)
def _bounds_m(surface: Surface) -> Floats:
    return np.array([surface.vertices_m.min(0), surface.vertices_m.max(0)], float)


@lru_cache(2 * MOST_THINGS)
def _blocks_m(kind: str, size_m: Triple, tops_m: tuple[float, ...]) -> Floats:
    (width, height, depth), board = size_m, min(_BOARD_M, min(size_m) / 2)
    thick = min(_BELT_M, height / 2) if kind == "conveyor" else board
    boards = [((0.0, top - thick / 2, 0.0), (width, thick, depth)) for top in tops_m]
    legs = [
        ((x * (width - board), height / 2, z * (depth - board)), (board, height, board))
        for x, z in product((-0.5, 0.5), repeat=2)
    ]
    runners = [
        ((x * (width - 2 * board), (height - board) / 2, 0.0), (2 * board, height - board, depth))
        for x in (-0.5, 0, 0.5)
    ]
    column = (0.0, (height - board) / 2, 0.0), (_COLUMN_SHARE * width, height - board, _COLUMN_SHARE * depth)
    plate = (0.0, _PLATE_M / 2, 0.0), (width, _PLATE_M, depth / 2)
    backrest = (0.0, height + _BACKREST_M / 2, (board - depth) / 2), (width, _BACKREST_M, board)
    made_of = {
        "box": [((0.0, height / 2, 0.0), size_m)],
        "pallet": boards + runners,
        "stand": [*boards, column, plate],
        "chair": [*boards, *legs, backrest],
    }
    return np.array(made_of.get(kind, boards + legs))


@lru_cache(2 * MOST_THINGS)
def _furniture(kind: str, size_m: Triple, tops_m: tuple[float, ...]) -> Surface:
    blocks_m = _blocks_m(kind, size_m, tops_m)
    vertices_m = np.concatenate([(_CORNERS * sides + centre)[_SIDES.ravel()] for centre, sides in blocks_m])
    quads = np.arange(len(vertices_m)).reshape(-1, 4)
    return Surface(vertices_m, quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3))
