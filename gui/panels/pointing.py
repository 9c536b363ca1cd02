"""Pointing at the 3D view: what lies under the mouse, and handles for dragging a hand or a foot."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from imgui_bundle import imgui

from ...core.arrays import Floats
from ...core.solids import CENTRE, HALF, solids_of
from ...core.things import Thing, Things
from ...ergonomics.angles import ANKLES, HANDS
from ...ergonomics.change import LIMBS
from ...render.viewpoint import FOCAL_LENGTH, Viewpoint, transformed
from ..toolkit import theme
from ..toolkit.layout import Box

_HANDLE, _CLICK = 9.0, 4.0
"""In points: a handle's radius, and how far the mouse may move in a click."""
_FURTHEST_M = 30.0


@dataclass(frozen=True)
class Pane:
    """A viewpoint, and where in the window it is drawn."""

    viewpoint: Viewpoint
    box: Box

    def ray(self, point: imgui.ImVec2) -> tuple[Floats, Floats]:
        """Return the eye, and the way through a point of the window."""
        world_from_camera, box = np.linalg.inv(self.viewpoint.camera_from_world), self.box
        across, down = point.x - box.left - box.width / 2, point.y - box.top - box.height / 2
        return world_from_camera[:3, 3], world_from_camera[:3, :3] @ (across, down, FOCAL_LENGTH * box.height)

    def on_level(self, point: imgui.ImVec2, level_m: float) -> Floats:
        """Return the floor beneath where a point's ray is at a height; NaN if it does not get there."""
        eye_m, way = self.ray(point)
        length = (level_m - eye_m[1]) / (way[1] or math.nan)
        return np.asarray((eye_m + way * (length if length > 0 else math.nan)) * (1, 0, 1))

    def in_window(self, point_m: Floats) -> tuple[float, float]:
        """Return where a (3,) point of the world is drawn."""
        (x, y, z), box = transformed(self.viewpoint.camera_from_world, point_m).tolist(), self.box
        scale = FOCAL_LENGTH * box.height / max(z, 1e-3)
        return box.left + box.width / 2 + scale * x, box.top + box.height / 2 + scale * y

    def hit(self, point: imgui.ImVec2, things: Things) -> tuple[int, Floats] | None:
        """Return the index of the nearest thing under a point, and the (3,) top of the part of it that is hit."""
        (eye_m, way), hits = self.ray(point), []
        for at, solids in enumerate(solids_of([thing]) for thing in things):
            start_m, along = (eye_m - solids[:, CENTRE]) @ things[at].rotmat, way @ things[at].rotmat + 1e-9
            ends = (np.multiply.outer((-1, 1), solids[:, HALF] + 0.01) - start_m) / along
            enters = np.where(ends.min(0).max(1) <= ends.max(0).min(1), ends.min(0).max(1), -1)
            if (enters > 0).any():
                part = np.where(enters > 0, enters, np.inf).argmin()
                point_m = eye_m + enters[part] * way
                point_m[1] = solids[part, 1] + solids[part, 4]
                hits.append((enters[part], at, point_m))
        return min(hits, key=lambda each: each[0])[1:] if hits else None

    def label(self, point_m: Floats, text: str) -> None:
        """Mark a point of the world, and write beside it."""
        (x, y), ink, drawing = self.in_window(point_m), imgui.get_color_u32(theme.ACCENT), imgui.get_window_draw_list()
        drawing.add_circle_filled((x, y), 4, ink)
        width, height = imgui.calc_text_size(text)
        drawing.add_rect_filled((x + 4, y - 19), (x + 10 + width, y - 17 + height), imgui.get_color_u32(theme.WHITE), 3)
        drawing.add_text((x + 7, y - 18), ink, text)


class Tool(Protocol):
    """Something that a tab does with the mouse in the 3D view."""

    @property
    def picking(self) -> bool:
        """Whether a click on a thing is the tool's, and not the scene editor's."""

    def use(self, pane: Pane, joints_m: Floats, things: Things) -> bool:
        """Call after the view's button. Draw, and return whether the mouse is taken, and so is not to move the eye."""


@dataclass
class Picker:
    """Hands a click to ``picked``, with the thing and the point. The floor is None."""

    picked: Callable[[Thing | None, Floats], object]

    def use(self, pane: Pane, joints_m: Floats, things: Things) -> bool:
        io = imgui.get_io()
        if imgui.is_item_hovered():
            imgui.set_mouse_cursor(imgui.MouseCursor_.hand)
        if (
            imgui.is_item_deactivated()
            and imgui.is_mouse_released(0)
            and not any(imgui.get_mouse_drag_delta(0, _CLICK))
        ):
            if hit := pane.hit(io.mouse_pos, things):
                self.picked(things[hit[0]], hit[1])
            elif np.linalg.norm((floor_m := pane.on_level(io.mouse_pos, 0)) - pane.viewpoint.target_m) < _FURTHEST_M:
                self.picked(None, floor_m)
        return False


class Handles:
    """Rings on the hands and the feet. ``dropped`` is given the limb and the point where a drag ends."""

    picking = False

    def __init__(self, dropped: Callable[[str, Floats], object]) -> None:
        self._dropped = dropped
        self.locked: Collection[str] = ()
        self.places: dict[str, tuple[float, float]] = {}
        """Where each was last drawn."""
        self._dragged: tuple[str, Floats] | None = None

    def use(self, pane: Pane, joints_m: Floats, things: Things) -> bool:
        if not np.isfinite(joints_m).all():
            return False
        points_m, mouse = (
            dict(zip(LIMBS, np.array(joints_m[HANDS + ANKLES], np.float64), strict=True)),
            imgui.get_io().mouse_pos,
        )
        self.places = {limb: pane.in_window(each) for limb, each in points_m.items()}
        nearest = min(self.places, key=lambda limb: math.dist(self.places[limb], mouse))
        if imgui.is_item_activated() and math.dist(self.places[nearest], mouse) < 1.5 * _HANDLE:
            self._dragged = nearest, points_m[nearest]
        elif self._dragged and imgui.is_item_active():
            limb, point_m = self._dragged
            self._dragged = limb, _dragged_m(pane, limb, point_m, mouse)
        elif self._dragged:
            (limb, point_m), self._dragged = self._dragged, None
            self._dropped(limb, point_m)
        drawing, ink = imgui.get_window_draw_list(), imgui.get_color_u32(theme.ACCENT)
        for limb, place in self.places.items():
            if self._dragged and limb == self._dragged[0]:
                drawing.add_line(place, place := pane.in_window(self._dragged[1]), ink, 2)
            drawing.add_circle_filled(
                place, _HANDLE, ink if limb in self.locked else imgui.get_color_u32((1, 1, 1, 0.6))
            )
            drawing.add_circle(place, _HANDLE, ink, thickness=2)
        return self._dragged is not None


def _dragged_m(pane: Pane, limb: str, point_m: Floats, mouse: imgui.ImVec2) -> Floats:
    """A foot moves on the floor, and a hand across the view."""
    if limb.endswith("foot"):
        floor_m = pane.on_level(mouse, point_m[1])
        return point_m if not np.linalg.norm(floor_m - point_m) < 3 else np.asarray(floor_m + point_m * (0, 1, 0))
    (eye_m, way), ahead = pane.ray(mouse), pane.viewpoint.camera_from_world[2, :3]
    return np.asarray(eye_m + way * ((point_m - eye_m) @ ahead) / (way @ ahead))
