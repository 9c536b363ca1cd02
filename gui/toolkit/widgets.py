"""Small helpers round ImGui that need no state and no language."""

import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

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


def launch(path: Path) -> None:
    """Open a file or a folder in the system's own program for it."""
    # On a thread, as some programs do not return until they are closed.
    threading.Thread(target=webbrowser.open, args=(path.resolve().as_uri(),), daemon=True).start()


def shortened(text: str, width: float) -> str:
    """Return a text that fits in a width, with … in place of its middle if need be."""
    kept = len(text) // 2
    said = text
    while kept and imgui.calc_text_size(said).x > width:
        kept = min(kept - 1, int(kept * width / imgui.calc_text_size(said).x))
        said = f"{text[:kept]}…{text[len(text) - kept :]}"
    return said
