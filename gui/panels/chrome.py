"""What frames every screen: the top bar, messages and the overlay of keys."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from imgui_bundle import imgui

from ...core.language import _, in_context, joined, languages, translated
from ..toolkit import theme
from ..toolkit.keys import KEYS
from ..toolkit.layout import FLOATING, UNSCROLLED
from ..toolkit.ui import Ui
from ..toolkit.widgets import close_on, coloured, icon, launch, shortened

_MOUSE = {
    _("Orbit"): _("Drag the scene"),
    _("Pan"): _("Right-drag the scene"),
    _("Zoom"): _("Wheel on the scene or timeline"),
}
_TIMELINE_MOUSE = {
    _("Scrub"): _("Drag the timeline"),
    _("Select a range"): _("Shift-drag the timeline"),
    _("Select a posture, lift or label"): _("Double-click it"),
    _("Select an action"): _("Click it"),
    _("Move along the timeline"): _("Middle-drag"),
}
_OWN_NAME = in_context("the name of this language, in itself", "English")
CORNER_WIDTH = 104
"""Of the buttons at the right of the top bar."""
_WIDEST_NOTICE = 760


@contextmanager
def top_bar(ui: Ui) -> Iterator[None]:
    """Yield in the bar, on its one line."""
    with ui.panel("bar", UNSCROLLED) as box:
        imgui.align_text_to_frame_padding()
        yield
        imgui.same_line(box.width - CORNER_WIDTH - 10)
        _language_button(ui)
        imgui.same_line()
        if ui.command(_("Keys"), "keyboard", bare=True):
            imgui.open_popup("keys")
        if ui.pressed(_("Quit")):
            ui.display.input.closing = True


def _language_button(ui: Ui) -> None:
    """A button that goes to the next language, and names it in that language."""
    codes = languages()
    following = codes[(codes.index(ui.lang) + 1) % len(codes)]
    if imgui.button(f"{translated(_OWN_NAME, following)}###Language", (66, 0)) | ui.pressed(_("Language")):
        ui.lang = following


def bar_title(ui: Ui, name: str, room: float = 0) -> None:
    """Name what is shown in the top bar, and leave ``room`` for what follows."""
    imgui.same_line(spacing=16)
    imgui.push_font(ui.display.bold, theme.FONT_POINTS)
    ui.write(shortened(name, max(imgui.get_content_region_avail().x - CORNER_WIDTH - room - 10, 60)))
    imgui.pop_font()


def badge(ui: Ui, text: str, colour: imgui.ImVec4, symbol: str) -> None:
    """Say something in the top bar."""
    imgui.same_line(spacing=14)
    ui.write(joined(" ", (icon(symbol), text)), colour)


def overlays(ui: Ui) -> None:
    """Draw the notice and the list of keys. Call last, when every command of the frame is known."""
    if ui.notice:
        _notice(ui, *ui.notice)
    imgui.begin("bar")
    imgui.set_next_window_pos(imgui.get_main_viewport().get_center(), pivot=(0.5, 0.5))
    if imgui.begin_popup("keys"):
        _keys(ui)
        close_on(imgui.Key.f1)
        imgui.end_popup()
    imgui.end()


@contextmanager
def banner(ui: Ui, name: str, colour: imgui.ImVec4, top: float, pivot: float = 0.0) -> Iterator[None]:
    """Yield in a coloured box over the 3D view. ``top`` is in points, and a ``pivot`` of 1 makes it the bottom."""
    box = ui.layout.box("view3d")
    imgui.set_next_window_pos((box.left + box.width / 2, top), pivot=(0.5, pivot))
    with coloured(window_bg=colour, border=colour, text=theme.WHITE, button=theme.CLEAR, button_hovered=theme.FAINT):
        imgui.begin(name, flags=FLOATING)
        imgui.push_text_wrap_pos(min(box.width - 90, _WIDEST_NOTICE))
        yield
        imgui.pop_text_wrap_pos()
        imgui.end()


@contextmanager
def caption(ui: Ui, name: str) -> Iterator[None]:
    """Yield in a small box in the lower left corner of the 3D view."""
    box = ui.layout.box("view3d")
    imgui.set_next_window_pos((box.left + 10, box.top + box.height - 32), pivot=(0, 1))
    imgui.begin(name, flags=FLOATING | imgui.WindowFlags_.no_inputs)
    yield
    imgui.end()


def _notice(ui: Ui, message: str, failure: bool, path: Path | None) -> None:
    box = ui.layout.box("view3d")
    with banner(ui, "notice", theme.DANGER if failure else theme.TEXT, box.top + box.height - 38, 1.0):
        imgui.align_text_to_frame_padding()
        imgui.text_unformatted(message)
        imgui.same_line()
        if path:
            for phrase, opened in ((_("Open it"), path), (_("Show its folder"), path.parent)):
                if ui.button(phrase, on=True):
                    launch(opened)
                imgui.same_line()
        if ui.button(_("Close"), "xmark", bare=True):
            ui.notice = None


def _keys(ui: Ui) -> None:
    ui.title(_("Keys"), 19)
    imgui.separator()
    mouse = _MOUSE | (_TIMELINE_MOUSE if "Loop" in ui.commands else {})
    lines: list[tuple[str, str]] = [(command, keys) for command, keys in KEYS.items() if command in ui.commands]
    lines += mouse.items()
    rows = -(-len(lines) // 2)
    imgui.push_style_var(imgui.StyleVar_.cell_padding, (12, 3))
    if imgui.begin_table("keys", 4, imgui.TableFlags_.sizing_fixed_fit):
        for row in range(rows):
            imgui.table_next_row()
            for command, keys in lines[row::rows]:
                imgui.table_next_column()
                ui.write(command)
                imgui.table_next_column()
                ui.title(keys, colour=theme.ACCENT)
        imgui.end_table()
    imgui.pop_style_var()
