"""The first page: the five ways to begin, and the recent work."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from imgui_bundle import imgui

from ...core.files import file_stem
from ...core.language import Text, _, in_context
from ..toolkit import theme
from ..toolkit.file_dialog import Wanted, symbol_of
from ..toolkit.jobs import Job
from ..toolkit.page import Page
from ..toolkit.ui import Ui
from ..toolkit.widgets import coloured, equal_width, icon, shortened
from .opening import Pages
from .preparation import Preparation
from .shortcut import add_shortcut, shortcut_path

_WIDTH, _CARD_HEIGHT, _PAD, _FOOTER = 1040, 156, 14, 40
_KINDS = {"industry": _("Study"), "person": in_context("recent work", "Result")}


def draw_preparation(ui: Ui, preparation: Preparation) -> None:
    """Say how far the first run's compiling has come, while it goes on."""
    if (share := preparation.share) is not None:
        ui.remark(
            _(
                "This is the first run, so ergodepth is getting ready: {share:.0%}. Until then, jobs take longer.",
                share=share,
            )
        )
        imgui.progress_bar(share, (-1, 4), "")


class StartPage(Page):
    """The recent work is read when the page is made."""

    def __init__(self, pages: Pages, preparation: Preparation) -> None:
        self._pages, self._ui, self._go, self._preparation = pages, pages.ui, pages.navigator.go, preparation
        self._naming: tuple[Text, Text, Callable[[str, Job], Page]] | None = None
        """The dialog's title, what it asks for, and what makes the page."""
        self._name, self._in_menu, self._work_folder = "", shortcut_path().exists(), pages.preferences.work_folder
        self._recent: list[tuple[Path, str, str]] = []
        """Each with its icon, and the time of its last change."""
        for path in pages.preferences.recent:
            with suppress(OSError):
                changed = time.strftime("%Y-%m-%d %H:%M", time.localtime(path.stat().st_mtime))
                self._recent.append((path, symbol_of(path), changed))

    def draw(self) -> None:
        ui = self._ui
        with ui.panel("page") as box:
            width = min(_WIDTH, box.width - 48)
            imgui.set_cursor_pos(((box.width - width) / 2, min(box.height / 25, 40)))
            imgui.begin_child("start", (width, 0))
            ui.title("ergodepth", 32, theme.ACCENT)
            ui.remark(_("Ergonomic assessment from one depth camera. Nothing leaves this computer."))
            imgui.dummy((0, 8))
            self._cards()
            imgui.dummy((0, 4))
            draw_preparation(ui, self._preparation)
            ui.heading(_("Recent work"))
            imgui.begin_child("recent", (0, -_FOOTER))
            self._recent_work()
            imgui.end_child()
            self._footer()
            self._name_dialog()
            imgui.end_child()

    def _cards(self) -> None:
        ui, pages, navigator = self._ui, self._pages, self._pages.navigator
        wanted, study, plan = (
            Wanted(_("Open a recording, a result or a study")),
            _("New study"),
            _("Plan a workstation"),
        )
        cards: list[tuple[Text, str, Text, Callable[[], object]]] = [
            (_("Record"), "video", _("Film someone at work, and get a verdict."), navigator.record),
            (_("Open"), "folder_open", _("A recording, a motion file, a result or a study."),
             partial(ui.files.ask, wanted, navigator.open)),
            (study, "industry", _("Survey all the jobs of a workplace."),
             partial(self._ask_name, study, _("What is the workplace called?"), pages.of_new_study)),
            (plan, "compass_drafting", _("Score work before it is built."),
             partial(self._ask_name, plan, _("What is the workstation called?"), pages.of_new_plan)),
            (_("Try the demo"), "circle_play", _("A simulated worker. It needs no camera."),
             partial(self._go, pages.of_demo)),
        ]  # fmt: skip
        imgui.push_style_var_x(imgui.StyleVar_.item_spacing, 12)
        width = equal_width(len(cards))
        for title, symbol, text, act in cards:
            if self._card(title, symbol, text, width):
                act()
            imgui.same_line()
        imgui.new_line()
        imgui.pop_style_var()

    def _card(self, title: Text, symbol: str, text: Text, width: float) -> bool:
        ui, corner, pen = self._ui, imgui.get_cursor_screen_pos(), imgui.get_window_draw_list()
        with coloured(button=theme.WHITE):
            clicked = imgui.button(f"###card {title}", (width, _CARD_HEIGHT))
        pen.add_rect(corner, imgui.get_item_rect_max(), imgui.get_color_u32(theme.LINE), 4)
        for down, font, points, colour, said in (
            (18, imgui.get_font(), 34, theme.ACCENT, icon(symbol)),
            (66, ui.display.bold, 18, theme.TEXT, ui.translate(title)),
            (96, imgui.get_font(), theme.FONT_POINTS, theme.FAINT, ui.translate(text)),
        ):
            place, ink = corner + imgui.ImVec2(_PAD, down), imgui.get_color_u32(colour)
            pen.add_text(font, points, place, ink, said, wrap_width=width - 1.5 * _PAD)
        return clicked

    def _recent_work(self) -> None:
        ui = self._ui
        if not self._recent:
            ui.remark(_("What you record or open will be listed here. You can also drop a file on this window."))
        width = imgui.get_content_region_avail().x
        for at, (path, symbol, changed) in enumerate(self._recent):
            if imgui.selectable(f"{icon(symbol)}###recent {at}", False, size=(0, 22))[0]:
                self._pages.navigator.open(path)
            for left, room, text, colour in (
                (28, 0.33 * width, path.name, theme.TEXT),
                (0.37 * width, 0.1 * width, ui.translate(_KINDS.get(symbol, _("Recording"))), theme.FAINT),
                (0.47 * width, 130, changed, theme.FAINT),
                (0.47 * width + 140, 0.53 * width - 150, str(path.parent), theme.FAINT),
            ):
                imgui.same_line(left)
                ui.write(shortened(text, room), colour)

    def _footer(self) -> None:
        ui = self._ui
        imgui.separator()
        imgui.align_text_to_frame_padding()
        folder = shortened(str(self._work_folder), 380)
        ui.write(_("New work is kept in {folder}", folder=folder), theme.FAINT)
        imgui.same_line()
        if ui.button(_("Change the folder")):
            ui.files.ask(Wanted(_("Change the folder"), ()), self._keep_work_in)
        imgui.same_line()
        if not self._in_menu and ui.button(_("Add ergodepth to this computer's menu")):
            with ui.showing_errors():
                ui.notify(_("ergodepth is now in the menu: {path}", path=add_shortcut()))
                self._in_menu = True

    def _keep_work_in(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._pages.preferences.work_folder = self._ui.files.work_folder = self._work_folder = folder

    def _ask_name(self, title: Text, question: Text, make_page: Callable[[str, Job], Page]) -> None:
        self._naming, self._name = (title, question, make_page), ""
        imgui.open_popup("###name")

    def _name_dialog(self) -> None:
        ui = self._ui
        if not (self._naming and ui.begin_dialog(self._naming[0], "name", (440, 0))):
            return
        _title, question, make_page = self._naming
        ui.write(question)
        imgui.set_next_item_width(-1)
        if imgui.is_window_appearing():
            imgui.set_keyboard_focus_here()
        self._name = imgui.input_text("##name", self._name)[1]
        if ui.button(_("Create"), on=True, width=120) or imgui.is_key_pressed(imgui.Key.enter):
            with ui.showing_errors():
                file_stem(self._name)
                self._go(partial(make_page, self._name.strip()))
                imgui.close_current_popup()
        ui.end_dialog()
