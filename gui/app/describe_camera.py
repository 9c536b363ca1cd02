"""The page that asks for what a file does not say of its camera, or says wrongly."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from imgui_bundle import imgui

from ...capture.files.formats import is_motion_file
from ...capture.hints import PRESETS, UNITS_M, UP_AXES, CameraHints
from ...core.errors import InputError
from ...core.language import Text, _, in_context
from ..toolkit import theme
from ..toolkit.page import Page
from ..toolkit.ui import Ui, typed_number

_WIDTH, _LABEL_WIDTH = 620, 220
_RATE = {"fps": (_("Frames a second"), "--fps")}
_OF_A_CAMERA = {
    "preset": (_("Make of camera"), "--camera"),
    "intrinsics": (_("Intrinsics: fx fy cx cy"), "--intrinsics"),
    "depth_unit_m": (_("Depth unit, m"), "--depth-unit-m"),
    **_RATE,
    "topic": (_("Depth topic"), "--topic"),
    "mirror": (_("The picture is mirrored"), "--mirror"),
    "ignore_gravity": (_("Ignore the accelerometer"), "--ignore-gravity"),
}
"""Each of ``CameraHints``' fields, with its label and the flag by which messages name it."""
_OF_A_MOTION_FILE = {
    "unit": (_("Unit of length"), "--unit"),
    "up": (_("Upward axis"), "--up"),
    **_RATE,
    "subject": (in_context("motion file", "Subject"), "--subject"),
    "names": (_("Table of names"), "--names"),
}
_YES_NO: dict[Any, str] = {True: _("yes"), False: _("no")}
_CHOICES: dict[str, dict[Any, str]] = {
    "preset": {name: preset.name for name, preset in PRESETS.items()},
    "unit": {each: each for each in UNITS_M},
    "up": {each: each for each in UP_AXES},
    "mirror": _YES_NO,
    "ignore_gravity": _YES_NO,
}


def asks_for_hints(error: Exception) -> bool:
    """Return whether a failure's remedy is on this page."""
    flags = {flag for _label, flag in (_OF_A_CAMERA | _OF_A_MOTION_FILE).values()}
    return bool(flags & set(re.findall(r"--[a-z-]+", str(error))))


class DescribeCamera(Page):
    """``analyse`` is given the hints that the user has entered. ``back`` leads to the result, if there is one."""

    def __init__(
        self,
        ui: Ui,
        path: Path,
        hints: CameraHints,
        reason: object,
        analyse: Callable[[CameraHints], object],
        back: Callable[[], object] | None,
    ) -> None:
        self._back = back
        self._ui, self._hints, self._reason, self._analyse, self.title = ui, hints, reason, analyse, path.name
        self._fields = _OF_A_MOTION_FILE if is_motion_file(path) else _OF_A_CAMERA

    def draw(self) -> None:
        ui = self._ui
        with ui.panel("page") as box:
            imgui.set_cursor_pos(((box.width - _WIDTH) / 2, box.height / 12))
            imgui.begin_child("describe", (_WIDTH, 0))
            ui.title(_("How was {name} recorded?", name=self.title), 22, wrapped=True)
            ui.write(self._with_labels(ui.translate(self._reason)), theme.CAUTION, wrapped=True)
            ui.remark(_("Enter only what the file lacks or has wrong. Leave the rest empty."))
            imgui.dummy((0, 8))
            for name, (label, _flag) in self._fields.items():
                self._line(name, label)
            imgui.dummy((0, 8))
            if ui.main_button(_("Analyse it"), "play"):
                ui.finish_typing()
                self._analyse(self._hints)
            if self._back and ui.main_button(_("Back to the result"), "arrow_left", on=False):
                self._back()
            imgui.end_child()

    def _with_labels(self, message: str) -> str:
        """Name this page's fields where a message names the command's flags, with their arguments."""
        for label, flag in self._fields.values():
            message = re.sub(
                rf"{flag}\b(?!-)( [A-Z]{{2}}\b| [\w-]+(\|[a-z0-9-]+)+)*",
                f"“{self._ui.translate(label)}”",
                message,
                flags=re.ASCII,
            )
        return message

    def _line(self, name: str, label: Text) -> None:
        ui, value = self._ui, getattr(self._hints, name)
        if not (choices := _CHOICES.get(name)):
            shown = " ".join(f"{each:g}" for each in value) if isinstance(value, tuple) else value
            ui.field(label, shown, partial(self._typed, name), "", _LABEL_WIDTH)
            return
        widget = ui.labelled(label, _LABEL_WIDTH)
        imgui.set_next_item_width(-1)
        if imgui.begin_combo(widget, ui.translate(choices.get(value, "–"))):
            for choice, word in {getattr(CameraHints, name): "–", **choices}.items():
                if imgui.selectable(f"{ui.translate(word)}###{choice}", choice == value)[0]:
                    self._hints = replace(self._hints, **{name: choice})
            imgui.end_combo()

    def _typed(self, name: str, text: str) -> None:
        value: Any = text.strip().strip('"') or None
        if value and name == "intrinsics":
            words = re.split(r"[\s;]+|,\s+", value)
            value = tuple(map(typed_number, words if len(words) > 1 else value.split(",")))
            if len(value) != 4 or None in value:
                raise InputError(_("Give four numbers in pixels, such as 425 425 424 240."))
        elif name in ("depth_unit_m", "fps"):
            value = typed_number(text)
        self._hints = replace(self._hints, **{name: value})
