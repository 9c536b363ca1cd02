"""Small helpers round ImGui that need no state and no language."""

from collections.abc import Iterator
from contextlib import contextmanager

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui


@contextmanager
def coloured(**colours: imgui.ImVec4) -> Iterator[None]:
    """Yield with some of the style's colours, by their names in ``imgui.Col_``, changed."""
    for name, colour in colours.items():
        imgui.push_style_color(getattr(imgui.Col_, name), colour)
    yield
    imgui.pop_style_color(len(colours))


@contextmanager
def enabled(condition: object) -> Iterator[None]:
    """Yield with widgets greyed out unless ``condition`` holds."""
    imgui.begin_disabled(not condition)
    yield
    imgui.end_disabled()


def close_on(*keys: imgui.Key) -> None:
    """Call inside a popup, which Escape and these keys then close."""
    if not imgui.is_window_appearing() and any(map(imgui.is_key_pressed, (imgui.Key.escape, *keys))):
        imgui.close_current_popup()


def icon(name: str) -> str:
    """Return the character of a Font Awesome icon, such as ``folder_open``."""
    return str(getattr(icons, f"ICON_FA_{name.upper()}"))


def equal_width(count: int) -> float:
    """Return the width, in points, of each of ``count`` widgets that fill a line."""
    return (imgui.get_content_region_avail().x - imgui.get_style().item_spacing.x * (count - 1)) / count


@contextmanager
def narrow(points: float) -> Iterator[None]:
    """Leave little room beside the captions of what is drawn inside, and make them ``points`` high."""
    imgui.push_font(None, points)
    imgui.push_style_var_x(imgui.StyleVar_.frame_padding, 2)
    imgui.push_style_var_x(imgui.StyleVar_.item_inner_spacing, 2)
    yield
    imgui.pop_style_var(2)
    imgui.pop_font()
