"""What frames every screen: the top bar, messages and the overlay of keys."""

from collections.abc import Iterator
from contextlib import contextmanager

from imgui_bundle import imgui

from ...results.words import Words
from ..toolkit import theme
from ..toolkit.keys import KEYS
from ..toolkit.ui import FLOATING, UNSCROLLED, Ui, boxes, close_on, icon, inked, panel, write

_MOUSE = {
    "Orbit": "Drag the scene",
    "Pan": "Right-drag the scene",
    "Zoom": "Wheel on the scene or timeline",
}
_TIMELINE_MOUSE = {
    "Scrub": "Drag the timeline",
    "Select a range": "Shift-drag the timeline",
    "Select a posture, lift or label": "Double-click it",
    "Move along the timeline": "Middle-drag",
}
_CORNER_WIDTH = 104


@contextmanager
def top_bar(ui: Ui) -> Iterator[None]:
    """Yield in the bar, on its one line."""
    with panel("bar", UNSCROLLED) as box:
        imgui.align_text_to_frame_padding()
        ui.title("ergodepth", ink=theme.ACCENT)
        imgui.same_line(spacing=16)
        yield
        imgui.same_line(box.width - _CORNER_WIDTH - 10)
        if imgui.button(f"{'한국어' if ui.words.lang == 'en' else 'English'}###Language", (66, 0)) | ui.pressed(
            "Language"
        ):
            ui.words = Words("ko" if ui.words.lang == "en" else "en")
        imgui.same_line()
        if ui.command("Keys", "keyboard", bare=True):
            imgui.open_popup("keys")
        if ui.pressed("Quit"):
            ui.display.input.closing = True


def badge(text: str, ink: imgui.ImVec4, symbol: str) -> None:
    """Say something in the top bar."""
    imgui.same_line(spacing=14)
    write(f"{icon(symbol)} {text}", ink)


def overlays(ui: Ui) -> None:
    """Call last, when every command of the frame is known."""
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
def banner(name: str, ink: imgui.ImVec4, top: float, pivot: float = 0.0) -> Iterator[None]:
    """Yield in a coloured box over the middle of the scene."""
    stage = boxes()["stage"]
    imgui.set_next_window_pos((stage.left + stage.width / 2, top), pivot=(0.5, pivot))
    with inked(window_bg=ink, border=ink, text=theme.WHITE, button=theme.CLEAR, button_hovered=theme.FAINT):
        imgui.begin(name, flags=FLOATING)
        imgui.push_text_wrap_pos(stage.width - 90)
        yield
        imgui.pop_text_wrap_pos()
        imgui.end()


def _notice(ui: Ui, message: str, failure: bool) -> None:
    stage = boxes()["stage"]
    with banner("notice", theme.DANGER if failure else theme.TEXT, stage.top + stage.height - 38, 1.0):
        imgui.text_unformatted(message)
        imgui.same_line()
        if imgui.small_button(icon("xmark")):
            ui.notice = None


def _keys(ui: Ui) -> None:
    ui.title(ui.say("Keys"), 19)
    imgui.separator()
    mouse = _MOUSE | (_TIMELINE_MOUSE if "Loop" in ui.commands else {})
    lines = [(command, keys) for command, keys in KEYS.items() if command in ui.commands]
    lines += [(command, ui.say(how)) for command, how in mouse.items()]
    rows = -(-len(lines) // 2)
    imgui.push_style_var(imgui.StyleVar_.cell_padding, (12, 3))
    if imgui.begin_table("keys", 4, imgui.TableFlags_.sizing_fixed_fit):
        for row in range(rows):
            imgui.table_next_row()
            for command, keys in lines[row::rows]:
                imgui.table_next_column()
                write(ui.say(command))
                imgui.table_next_column()
                ui.title(keys, ink=theme.ACCENT)
        imgui.end_table()
    imgui.pop_style_var()
