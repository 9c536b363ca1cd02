"""Where each panel of the window goes."""

from dataclasses import dataclass
from typing import NamedTuple

from imgui_bundle import imgui

_BAR, _STEPS = 40, 40
_TOOLS, _READOUT = (304, 344), (276, 300)
"""Their widths in a narrow window, and in a roomy one."""
_ROOMY = 1200
_TRANSPORT, _ROW = 68, 19
_W = imgui.WindowFlags_
_FIXED = _W.no_move | _W.no_focus_on_appearing
"""A box that took the focus as it appeared would cut short the user's click or typing in another."""
PANEL = _FIXED | _W.no_title_bar | _W.no_resize | _W.no_background | _W.no_bring_to_front_on_focus
FLOATING = _FIXED | _W.no_decoration | _W.always_auto_resize
"""ImGui's flags for a box that lies over the panels and is as large as what it holds."""
UNSCROLLED = _W.no_scrollbar | _W.no_scroll_with_mouse
"""ImGui's flags for a panel that keeps the mouse wheel for itself."""


class Box(NamedTuple):
    """In points from the window's top left."""

    left: float
    top: float
    width: float
    height: float


@dataclass(frozen=True)
class Layout:
    """Which panels a page has."""

    rows: int = 0
    """Of the timeline. With none, the page fills all that lies under the bar."""
    readout: bool = False

    def box(self, name: str) -> Box:
        """Return a panel's place at the window's present size. ``page`` is all that lies under the bar."""
        width, height = imgui.get_io().display_size
        left, right = _TOOLS[width >= _ROOMY], _READOUT[width >= _ROOMY] * self.readout
        top, bottom, page = _BAR + _STEPS, _TRANSPORT + _ROW * self.rows, Box(0, _BAR, width, height - _BAR)
        return {
            "bar": Box(0, 0, width, _BAR),
            "page": page,
            "steps": Box(0, _BAR, width, _STEPS),
            "tools": Box(0, top, left, height - top),
            "view3d": Box(left, top, width - left - right, height - top - bottom) if self.rows else page,
            "timeline": Box(left, height - bottom, width - left, bottom),
            "readout": Box(width - right, top, right, height - top - bottom),
        }[name]
