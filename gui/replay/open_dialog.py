"""The dialog that picks a recording or a result. The system's own could not offer both files and folders."""

from pathlib import Path

from imgui_bundle import imgui

from ...capture.files.finding import is_frame_folder
from ...capture.files.formats import ANALYSED_SUFFIXES
from ...core.language import _
from ...core.result_folder import is_result
from ..toolkit.ui import Ui
from ..toolkit.widgets import close_on, enabled, icon

_MOST_ENTRIES = 2000


class OpenDialog:
    """Lists a folder's recordings, results and folders, under a field for a path."""

    def __init__(self, ui: Ui) -> None:
        self._ui, self._asked = ui, False
        self._typed = ""
        self._entries: list[tuple[str, str, Path]] = []
        """The icon, name and path of each line."""

    def show(self, folder: Path) -> None:
        """Open on a folder, from the next frame on."""
        self._asked = True
        self._enter(folder.resolve())

    def _enter(self, folder: Path) -> None:
        self._typed, self._entries = str(folder), [("arrow_up", "..", folder.parent)]
        with self._ui.showing_errors():
            paths = [path for path in folder.glob("[!.]*") if path.suffix.lower() in ANALYSED_SUFFIXES or path.is_dir()]
            for path in sorted(paths, key=lambda path: (path.is_file(), path.name.casefold()))[:_MOST_ENTRIES]:
                kind = "film" if path.is_file() else "chart_simple" if is_result(path) else "folder"
                self._entries.append((kind, path.name, path))

    def draw(self) -> Path | None:
        """Call in every frame. Return a path in the frame in which it is chosen."""
        ui, chosen = self._ui, None
        if self._asked:
            imgui.open_popup("###open")
            self._asked = False
        title = ui.translate(_("Open a recording or a result"))
        imgui.set_next_window_size((620, 440))
        imgui.set_next_window_pos(imgui.get_main_viewport().get_center(), pivot=(0.5, 0.5))
        if not imgui.begin_popup_modal(f"{title}###open", flags=imgui.WindowFlags_.no_resize)[0]:
            return None
        imgui.set_next_item_width(-1)
        if imgui.is_window_appearing():
            imgui.set_keyboard_focus_here()
        self._typed = imgui.input_text("##path", self._typed, imgui.InputTextFlags_.auto_select_all)[1]
        typed, entered = Path(self._typed.strip().strip('"')).expanduser(), imgui.is_key_pressed(imgui.Key.enter)
        imgui.begin_child("entries", (0, -imgui.get_frame_height_with_spacing()), imgui.ChildFlags_.borders)
        for at, (kind, name, path) in enumerate(list(self._entries)):
            if imgui.selectable(f"{icon(kind)}  {name}###{at}", path == typed)[0]:
                typed, entered = path, True
        imgui.end_child()
        if entered:
            with ui.showing_errors():
                if typed.is_dir() and not is_result(typed) and not is_frame_folder(typed):
                    self._enter(typed.resolve())
                else:
                    chosen = typed
        with enabled(self._typed.strip()):
            if ui.button(_("Open this path"), on=True, hint=_("A folder of depth frames is a recording too")):
                chosen = typed
        imgui.same_line()
        if ui.button(_("Cancel")) or chosen:
            imgui.close_current_popup()
        close_on()
        imgui.end_popup()
        return chosen
