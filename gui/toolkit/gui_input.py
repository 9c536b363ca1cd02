"""Passes pyglet's events to Dear ImGui. Importing this module opens the display."""

import string
import time
from pathlib import Path

from imgui_bundle import imgui
from pyglet.event import EVENT_HANDLED
from pyglet.window import BaseWindow, key, mouse

_SAME_NAMES = (*string.ascii_lowercase, *(f"_{digit}" for digit in string.digits), *(f"f{n}" for n in range(1, 13)))
_NAMES = {
    name: name for name in (*_SAME_NAMES, "tab", "backspace", "enter", "escape", "delete", "space", "home", "end")
}
_NAMES |= {side: f"{side}_arrow" for side in ("left", "right", "up", "down")}
_NAMES |= {"bracketleft": "left_bracket", "bracketright": "right_bracket", "num_enter": "keypad_enter"}
_KEYS = {getattr(key, ours.upper()): getattr(imgui.Key, theirs) for ours, theirs in _NAMES.items()}
_MODIFIERS = {
    imgui.Key.mod_ctrl: (key.MOD_CTRL, key.LCTRL, key.RCTRL),
    imgui.Key.mod_shift: (key.MOD_SHIFT, key.LSHIFT, key.RSHIFT),
    imgui.Key.mod_alt: (key.MOD_ALT, key.LALT, key.RALT),
    imgui.Key.mod_super: (key.MOD_COMMAND, key.LCOMMAND, key.RCOMMAND),
}
_BUTTONS = {mouse.LEFT: 0, mouse.RIGHT: 1, mouse.MIDDLE: 2}


class GuiInput:
    """A pyglet event handler. ImGui works in points from the top left, and pyglet in its own units from the bottom."""

    def __init__(self, window: BaseWindow) -> None:
        self._window, self._io = window, imgui.get_io()
        self.last_event_s = time.monotonic()
        self.dropped: Path | None = None
        """A file that was dropped on the window, until someone takes it."""
        self.closing = False
        """Whether the window has been asked to close."""
        self._last_key: int | None = None
        platform = imgui.get_platform_io()
        platform.platform_get_clipboard_text_fn = lambda _: window.get_clipboard_text()
        platform.platform_set_clipboard_text_fn = lambda _, text: window.set_clipboard_text(text)

    def _woken(self) -> imgui.IO:
        self.last_event_s = time.monotonic()
        return self._io

    def _modifiers(self, held: int, symbol: int = 0, down: bool = False) -> None:
        for modifier, (bit, *symbols) in _MODIFIERS.items():
            self._woken().add_key_event(modifier, down if symbol in symbols else bool(held & bit))

    def _key(self, symbol: int, held: int, down: bool) -> bool:
        if not down and symbol not in _KEYS and self._last_key is not None:
            # ImGui would take a key and its modifier's release in one frame, and so miss a quick Ctrl+S.
            self._io.add_key_event(_KEYS[self._last_key], False)
        self._modifiers(held, symbol, down)
        if symbol in _KEYS:
            self._last_key = symbol
            self._io.add_key_event(_KEYS[symbol], down)
        return bool(EVENT_HANDLED)  # Or pyglet would close the window on Escape.

    def on_key_press(self, symbol: int, held: int) -> bool:
        return self._key(symbol, held, True)

    def on_key_release(self, symbol: int, held: int) -> bool:
        return self._key(symbol, held, False)

    def on_text(self, text: str) -> None:
        self._woken().add_input_characters_utf8(text)

    def on_mouse_motion(self, x: float, y: float, *_: float) -> None:
        points = (
            self._window.get_framebuffer_size()[0] / self._window.get_size()[0] / self._io.display_framebuffer_scale.x
        )
        self._woken().add_mouse_pos_event(x * points, self._io.display_size.y - y * points)

    on_mouse_drag = on_mouse_motion

    def _button(self, x: float, y: float, button: int, held: int, down: bool) -> None:
        self._modifiers(held)
        self.on_mouse_motion(x, y)
        if button in _BUTTONS:
            self._io.add_mouse_button_event(_BUTTONS[button], down)

    def on_mouse_press(self, x: float, y: float, button: int, held: int) -> None:
        self._button(x, y, button, held, True)

    def on_mouse_release(self, x: float, y: float, button: int, held: int) -> None:
        self._button(x, y, button, held, False)

    def on_mouse_scroll(self, x: float, y: float, across: float, up: float) -> None:
        self._woken().add_mouse_wheel_event(across, up)

    def on_file_drop(self, x: float, y: float, paths: list[str]) -> None:
        self._woken()
        self.dropped = Path(paths[0]) if paths else None

    def on_close(self) -> bool:
        self.closing = True
        return bool(EVENT_HANDLED)  # The window stays until what was edited has been stored.

    def on_activate(self) -> None:
        self._woken().add_focus_event(True)

    def on_deactivate(self) -> None:
        self._woken().add_focus_event(False)

    def on_expose(self, *_: int) -> None:
        self._woken()

    on_resize = on_expose
