"""How a movement is filmed: the camera, where it stands, and what gets in its way."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ..body.stance import Y, turn
from ..core.arrays import Floats
from ..core.camera import Intrinsics
from . import furniture
from .props import box, placed, touches
from .sensor import Sensor
from .stage import looking_at

FRONT, SIDE, BACK = 0.0, -90.0, 180.0
"""For ``Shot.direction_deg``, of someone who faces +Z. The side is their right."""
STANDARD = Intrinsics(380.0, 380.0, 239.5, 179.5, 480, 360)
SMALL = Intrinsics(253.3, 253.3, 159.5, 119.5, 320, 240)
"""The same field of view, 65 by 51 degrees, at half the cost."""


def realsense_lens(columns: int, rows: int) -> Intrinsics:
    """Return a D435's view, 90 degrees wide, at a resolution such as 424x240, 848x480 or 1280x720."""
    return Intrinsics(columns / 2, columns / 2, (columns - 1) / 2, (rows - 1) / 2, columns, rows)


@dataclass(frozen=True)
class Shot:
    """A camera, its place in metres and degrees, and what goes wrong for it."""

    intrinsics: Intrinsics = STANDARD
    fps: float = 30.0
    sensor: Sensor = Sensor(ragged=0.001, noise_m=0.0006, disparity_step=0.0012, baseline_m=0.05, speckle=3.6)  # noqa: RUF009
    height_m: float = 1.5
    distance_m: float = 3.6
    """Along the floor, from the origin."""
    direction_deg: float = FRONT
    """Where the camera stands, about +Y from +Z."""
    roll_deg: float = 0.0
    aim_m: tuple[float, float, float] = (0.0, 0.85, 0.0)
    board_m: float = 0.0
    """A board across the view hides all that is lower than this at the origin."""
    gloss: float = 0.0
    """The share of the floor that mirrors the room, so that its readings lie beneath it."""
    dark_clothes: float = 0.0
    """The share of the person's readings that are lost."""
    passer_by_s: float | None = None
    """When someone else starts across the view, between the camera and the origin."""
    lost: Collection[int] = ()
    """Frames with no readings."""
    empty_s: float = 0.0
    """How long the room is empty before the person appears."""
    with_background: bool = False
    """Whether the recording carries the empty room as ``background_m``."""

    @property
    def world_from_camera(self) -> Floats:
        eye_m = self.towards_camera @ (0, self.height_m, self.distance_m)
        return looking_at(eye_m, np.array(self.aim_m), self.roll_deg)

    @property
    def towards_camera(self) -> Floats:
        """(3, 3) turns +Z to the camera's side of the room."""
        return turn(Y, self.direction_deg)

    def board(self) -> Floats:
        """Return the (0 or 1, 16) solids of the board, which stands a third of the way to the camera."""
        top_m = self.board_m + (self.height_m - self.board_m) / 3
        solids = placed(furniture.block(8, top_m, 0.03), np.eye(3), (0, 0, self.distance_m / 3))
        return placed(solids, self.towards_camera, (0, 0, 0))[: int(self.board_m > 0)]


def room(shot: Shot, keep_clear_m: Floats, rng: Generator | None) -> Floats:
    """Return the solids of a floor, walls and furniture behind (n, 3) points. Without ``rng``, a tidy store room."""
    clear_m = keep_clear_m @ shot.towards_camera
    back_m = min(clear_m[:, 2].min() - 1.0, -2.0)
    left_m, right_m = min(clear_m[:, 0].min() - 0.8, -2.8), max(clear_m[:, 0].max() + 0.8, 2.8)
    parts = [furniture.FLOOR, box((0, 2, back_m - 0.5), (30, 4, 1))]
    parts += [box((x_m, 2, 0), (1, 4, 30)) for x_m in (left_m - 0.5, right_m + 0.5)]
    if rng is None:
        parts += [placed(piece, np.eye(3), (x_m, 0, back_m + 0.27)) for x_m, piece in _store_room()]
    else:
        for x_m in rng.uniform(left_m, right_m, 6):
            piece = placed(
                furniture.any_piece(rng), turn(Y, rng.normal(0, 25)), (x_m, 0, back_m + rng.uniform(0.2, 0.9))
            )
            parts += [] if touches(piece, clear_m, 0.15).any() else [piece]
    return placed(np.concatenate(parts), shot.towards_camera, (0, 0, 0))


def _store_room() -> list[tuple[float, Floats]]:
    rack = [box((x_m, 1.0, z_m), (0.05, 2.0, 0.05)) for x_m in (-0.8, 0.8) for z_m in (-0.2, 0.2)]
    for level, height_m in enumerate((0.15, 0.75, 1.35)):
        rack.append(box((0, height_m, 0), (1.6, 0.04, 0.45)))
        rack += [box((x_m, height_m + 0.17, 0), (0.38, 0.3, 0.36)) for x_m in np.delete((-0.5, 0.0, 0.5), level)]
    rack.append(box((0, 1.95, 0), (1.6, 0.04, 0.45)))
    cartons = [furniture.block(0.6, 0.4, 0.45), box((0.03, 0.57, 0), (0.45, 0.34, 0.4), turn(Y, 12))]
    return [(-1.5, np.concatenate(rack)), (0.1, np.concatenate(cartons)), (1.9, furniture.block(0.9, 1.85, 0.5))]
