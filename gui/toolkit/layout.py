"""Where each panel of the window goes."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from imgui_bundle import imgui

from . import theme

_BAR, _RIGHT, _BOTTOM = 40, 300, 202
_LEFT, _LEAST_VIEW = 304, 472
"""The tools are narrower where they would leave the 3D view less than this."""
_W = imgui.WindowFlags_
_PANEL = _W.no_title_bar | _W.no_resize | _W.no_move | _W.no_background | _W.no_bring_to_front_on_focus
FLOATING = _W.no_decoration | _W.always_auto_resize | _W.no_move | _W.no_focus_on_appearing
"""ImGui's flags for a box that lies over the panels and is as large as what it holds."""
UNSCROLLED = _W.no_scrollbar | _W.no_scroll_with_mouse
"""ImGui's flags for a panel that keeps the mouse wheel for itself."""


class Box(NamedTuple):
    """In points from the window's top left."""

    left: float
    top: float
    width: float
    height: float


def boxes() -> dict[str, Box]:
    """Return each panel's place at the window's present size. ``page`` is all that lies under the bar."""
    width, height = imgui.get_io().display_size
    left, middle = min(_LEFT, width - _RIGHT - _LEAST_VIEW), height - _BAR - _BOTTOM
    return {
        "bar": Box(0, 0, width, _BAR),
        "page": Box(0, _BAR, width, height - _BAR),
        "tools": Box(0, _BAR, left, middle),
        "view3d": Box(left, _BAR, width - left - _RIGHT, middle),
        "timeline": Box(0, height - _BOTTOM, width - _RIGHT, _BOTTOM),
        "readout": Box(width - _RIGHT, _BAR, _RIGHT, height - _BAR),
    }


@contextmanager
def panel(name: str, flags: int = 0) -> Iterator[Box]:
    """Yield inside one of ``boxes``, with a line drawn round it."""
    box = boxes()[name]
    imgui.set_next_window_pos((box.left, box.top))
    imgui.set_next_window_size((box.width, box.height))
    imgui.begin(name, flags=_PANEL | flags)
    corner = (box.left - 1, box.top - 1), (box.left + box.width, box.top + box.height)
    imgui.get_background_draw_list().add_rect(*corner, imgui.get_color_u32(theme.LINE))
    yield box
    imgui.end()
