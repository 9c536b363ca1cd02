"""Putting a workstation together over the 3D view, and what the body's place in it comes to."""

import math
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from imgui_bundle import imgui

from ...body.kinematics import heading
from ...core.arrays import Floats
from ...core.errors import InputError
from ...core.language import _, in_context, joined
from ...core.things import FURNITURE, Thing, Things, in_a_free_place, with_things
from ...core.units import LENGTHS_M, require_centimetres
from ...ergonomics.angles import ANKLES, HANDS
from ...ergonomics.clearance import COLLIDES_M, at_hand, clearances_m
from ...render.figure import PosedFigure
from ...render.things import posed_things
from ...results.store.scene import read_scene
from ..toolkit import theme
from ..toolkit.file_dialog import Wanted
from ..toolkit.layout import Box
from ..toolkit.ui import Ui, typed_number
from ..toolkit.widgets import equal_width
from .pointing import Pane
from .shown_frame import ShownFrame

_WIDTH, _MARGIN, _LISTED, _GAP_M, _DEG_PER_POINT = 250, 10, 4, 0.3, 0.5
_PER_LINE = 3
_MODELS = (".glb", ".gltf", ".obj", ".stl")
_FIELDS = {
    _("Right, cm"): ("place_m", 0, 100),
    _("Away, cm"): ("place_m", 2, -100),
    _("Off the floor, cm"): ("place_m", 1, 100),
    _("Width, cm"): ("size_m", 0, 100),
    _("Height, cm"): ("size_m", 1, 100),
    _("Depth, cm"): ("size_m", 2, 100),
}
"""Each with its value of a thing, its axis, and its factor from metres."""


class SceneEditor:
    """``store`` is given the things after every finished change."""

    def __init__(self, ui: Ui, things: Things, store: Callable[[Things], object]) -> None:
        self._ui, self.things, self._store = ui, things, store
        self.open = False
        self.chosen: int | None = None
        self._unit, self._dragging = 0, False
        self._before: list[Things] = []

    def posed(self, shown: ShownFrame, box: Box) -> list[PosedFigure]:
        """Return the things to draw, and write the nearest ones' clearance and reach in the view's corner."""
        # While the scene is edited, a box that was rehearsed with is where it starts.
        moved, props = ((), ()) if self.open and shown.moved else (shown.moved, shown.props)
        gaps_m = [math.inf] * len(self.things)
        if shown.body:
            gaps_m = clearances_m(self.things, shown.body, shown.rotvecs, shown.joints_m[0]).tolist()
        gaps_m = [math.inf if thing in shown.moved else gap_m for thing, gap_m in zip(self.things, gaps_m, strict=True)]
        nearest = sorted((at for at, gap_m in enumerate(gaps_m) if math.isfinite(gap_m)), key=gaps_m.__getitem__)
        for line, at in enumerate(nearest[:_LISTED]):
            thing, collides = self.things[at], gaps_m[at] < -COLLIDES_M
            said = [_("collides") if collides else _("clear by {cm:.0f} cm", cm=100 * max(gaps_m[at], 0))]
            if (hands := at_hand(thing, shown.joints_m)).any():
                out_m = (shown.joints_m[HANDS][hands] - shown.joints_m[ANKLES].mean(0))[:, ::2]
                said.append(_("reach {cm:.0f} cm", cm=100 * np.linalg.norm(out_m, axis=1).max()))
            text = self._ui.translate(joined(": ", (thing.label, joined(", ", said))))
            imgui.set_cursor_pos((box.width - imgui.calc_text_size(text).x - 12, box.height - 48 - 20 * line))
            self._ui.write(text, theme.DANGER if collides else theme.TEXT)
        colliding = [at for at in nearest if gaps_m[at] < -COLLIDES_M]
        figures = posed_things(self.things, colliding, self.chosen if self.open else None)
        return [each for each, thing in zip(figures, self.things, strict=True) if thing not in moved] + posed_things(
            props
        )

    def uncovered(self, box: Box) -> Box:
        """Return the part of the view that lies beside the panel."""
        covered = (_WIDTH + 2 * _MARGIN) * self.open
        return box._replace(left=box.left + covered, width=max(box.width - covered, 1))

    def steer(self, pane: Pane) -> bool:
        """Call after the view's button. Return whether the mouse has a thing, and so is not to move the eye."""
        io = imgui.get_io()
        if self.open and imgui.is_item_activated() and (hit := self._hit(*pane.ray(io.mouse_pos))) is not None:
            self._ui.finish_typing()
            self.chosen, self._dragging = hit, True
            self._before.append(self.things)
        elif self._dragging and not imgui.is_item_active():
            self._dragging = False
            with self._ui.showing_errors():
                self._store(self.things)
        elif self._dragging and self.chosen is not None:
            thing = self.things[self.chosen]
            if imgui.is_mouse_down(imgui.MouseButton_.left):
                level_m = thing.place_m[1] + thing.bounds_m[:, 1].mean()
                now, was = (pane.on_level(at, level_m) for at in (io.mouse_pos, io.mouse_pos - io.mouse_delta))
                x, y, z = (thing.place_m + np.clip(np.nan_to_num(now - was), -1, 1)).tolist()
                thing = replace(thing, place_m=(x, y, z))
            else:
                thing = replace(thing, turn_deg=(thing.turn_deg + _DEG_PER_POINT * io.mouse_delta.x) % 360)
            self.things = (*self.things[: self.chosen], thing, *self.things[self.chosen + 1 :])
        return self._dragging

    def _hit(self, eye_m: Floats, way: Floats) -> int | None:
        """The nearest thing whose bounds a ray passes through."""
        hits = []
        for at, thing in enumerate(self.things):
            start_m, along = (eye_m - thing.place_m) @ thing.rotmat, way @ thing.rotmat + 1e-9
            ends = (thing.bounds_m - start_m) / along
            hits += [(ends.min(0).max(), at)] * bool(0 < ends.min(0).max() <= ends.max(0).min())
        return min(hits)[1] if hits else None

    def draw(self, shown: ShownFrame, box: Box) -> None:
        """Draw the panel, if it is open."""
        if not self.open:
            return
        ui = self._ui
        imgui.set_next_window_pos((box.left + _MARGIN, box.top + 44))
        imgui.set_next_window_size_constraints((_WIDTH, 0), (_WIDTH, box.height - 70))
        flags = imgui.WindowFlags_
        imgui.begin("scene editor", flags=flags.no_title_bar | flags.always_auto_resize | flags.no_move)
        width = equal_width(_PER_LINE)
        with ui.showing_errors():
            for count, (kind, (name, _size)) in enumerate(FURNITURE.items(), 1):
                if ui.button(name, width=width):
                    self._add(in_a_free_place(_before_the_worker(Thing(kind), shown), self.things))
                if count % _PER_LINE and count < len(FURNITURE):
                    imgui.same_line()
            for at, thing in enumerate(self.things):
                if imgui.selectable(f"{ui.translate(thing.label)}###thing {at}", at == self.chosen)[0]:
                    ui.finish_typing()
                    self.chosen = at
            if self.chosen is not None:
                self._form(self.chosen)
            else:
                self._import_form(shown)
            if self._before and ui.button(_("Undo the last change"), "rotate_left", width=-1):
                self.things, self.chosen = self._before.pop(), None
                self._store(self.things)
        imgui.end()

    def _import_form(self, shown: ShownFrame) -> None:
        ui, units = self._ui, ["", *LENGTHS_M]

        def read(path: Path) -> None:
            things = read_scene(path, units[self._unit] or None)
            if len(things) == 1:
                things = (in_a_free_place(_before_the_worker(things[0], shown), self.things),)
            self._add(*things)

        self._unit = imgui.combo(ui.labelled(_("Unit of a file")), self._unit, units)[1]
        if ui.button(_("Add a file"), "cube", width=-1, hint=" ".join(_MODELS)):
            ui.files.ask(Wanted(_("Add a file"), _MODELS), read)

    def _form(self, at: int) -> None:
        ui, thing = self._ui, self.things[at]
        ui.field(
            in_context("thing", "Name"), thing.name, lambda text: self._change(at, name=text.strip()), thing.label, 110
        )
        for phrase, (name, axis, factor) in _FIELDS.items():
            if name == "place_m" or not thing.mesh:
                value = (thing.place_m if name == "place_m" else thing.sides_m)[axis]
                ui.field(phrase, round(factor * value), partial(self._typed, at, phrase), "", 110)
        ui.field(
            _("Turn, °"),
            round(thing.turn_deg),
            lambda text: self._change(at, turn_deg=typed_number(text) or 0.0),
            "",
            110,
        )
        if thing.kind == "box":
            ui.field(
                _("Mass, kg"),
                thing.mass_kg,
                lambda text: self._change(at, mass_kg=typed_number(text, "kg")),
                _("fixed"),
                110,
            )
            ui.tip(_("In a live session, a box that has a mass can be picked up and set down"))
        if thing.kind == "shelf":
            ui.field(
                _("Boards at, cm"),
                " ".join(f"{100 * each:.0f}" for each in thing.tops_m),
                partial(self._typed_boards, at),
                "",
                110,
            )
        width = equal_width(2)
        if ui.button(_("Remove"), width=width):
            self.chosen = None
            self.set((*self.things[:at], *self.things[at + 1 :]))
        imgui.same_line()
        if ui.button(_("Done"), width=width, hint=_("Drag a thing to move it, and with the right button to turn it")):
            self.chosen = None

    def _typed(self, at: int, phrase: Any, text: str) -> None:
        (name, axis, factor), thing, length_cm = _FIELDS[phrase], self.things[at], typed_number(text, "cm")
        if length_cm is None:
            raise InputError(_("{text!r} is not a number.", text=text))
        require_centimetres(phrase, length_cm)
        values = [*(thing.place_m if name == "place_m" else thing.sides_m)]
        values[axis] = length_cm / factor
        self._change(at, **{name: tuple(values)})

    def _typed_boards(self, at: int, text: str) -> None:
        boards_cm = [typed_number(each, "cm") or 0 for each in re.split(r"[\s;]+|,\s+", text.strip()) if each]
        if not all(2 <= each <= 100 * self.things[at].sides_m[1] + 0.5 for each in boards_cm):
            raise InputError(_("Each board must be from 2 cm up to the shelf's height."))
        self._change(at, boards_m=tuple(each / 100 for each in boards_cm) or None)

    def _change(self, at: int, **values: Any) -> None:
        self.set((*self.things[:at], replace(self.things[at], **values), *self.things[at + 1 :]))

    def _add(self, *things: Thing) -> None:
        self.set(with_things(self.things, things))
        self.chosen = len(self.things) - 1 if self.things else None

    def set(self, things: Things) -> None:
        """Store another scene, as a change that can be undone."""
        self._store(things)
        self._before.append(self.things)
        self.things = things


def _before_the_worker(thing: Thing, shown: ShownFrame) -> Thing:
    if not np.isfinite(shown.joints_m).all():
        return thing
    yaw, (x, _y, z) = heading(shown.rotvecs), shown.joints_m[ANKLES].mean(0).tolist()
    away_m = _GAP_M + thing.sides_m[2] / 2
    return replace(
        thing,
        place_m=(x + away_m * math.sin(yaw), 0.0, z + away_m * math.cos(yaw)),
        turn_deg=round(math.degrees(yaw)) % 360,
    )
