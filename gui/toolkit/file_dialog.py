"""The dialog that picks a file or a folder. The system's own could not offer both at once."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs
from imgui_bundle import imgui

from ...capture.files.formats import ANALYSED_SUFFIXES
from ...core.language import _, in_context
from ...core.result_folder import is_result, is_study
from .widgets import close_on, enabled, icon

if TYPE_CHECKING:
    from .ui import Ui

_MOST_ENTRIES = 2000
_SIZE, _PLACES_WIDTH = (760, 460), 170
_SYSTEM_FOLDERS = ("/boot", "/snap", "/etc", "/var", "/dev", "/usr", "/System")


@dataclass(frozen=True)
class Wanted:
    """What the user is asked to pick."""

    title: str
    suffixes: Collection[str] = ANALYSED_SUFFIXES
    """Of the files that are listed. With none, a folder is wanted."""


def symbol_of(path: Path) -> str:
    """Return the icon of a study, a result, a folder or a file."""
    if is_study(path) or is_result(path):
        return "industry" if is_study(path) else "person"
    return "folder" if path.is_dir() else "film" if path.suffix.lower() in ANALYSED_SUFFIXES else "file"


class FileDialog:
    """Lists usual places and a folder's contents, under a field for a path."""

    def __init__(self, ui: "Ui") -> None:
        self._ui, self._appearing = ui, False
        self._asked: tuple[Wanted, Callable[[Path], object]] = Wanted(_("Open")), lambda path: None
        self.work_folder = Path()
        """The first of the usual places."""
        self._folder: Path | None = None
        self._typed = ""
        self._places: list[tuple[str, str, Path]] = []
        self._entries: list[tuple[str, str, Path]] = []
        """The icon, name and path of each line."""

    def ask(self, wanted: Wanted, then: Callable[[Path], object], folder: Path | None = None) -> None:
        """Open from the next frame on, in ``folder`` or else where it last was. ``then`` is given the choice."""
        import psutil

        self._appearing, self._asked = True, (wanted, then)
        mounts = (each.mountpoint for each in psutil.disk_partitions())
        places: list[tuple[str, str, Path]] = [
            ("briefcase", _("Your work"), self.work_folder),
            ("house", in_context("folder", "Home"), Path.home()),
            ("desktop", _("Desktop"), platformdirs.user_desktop_path()),
            ("file_lines", _("Documents"), platformdirs.user_documents_path()),
            ("download", _("Downloads"), platformdirs.user_downloads_path()),
            *(("hard_drive", Path(at).name or at, Path(at)) for at in mounts if not at.startswith(_SYSTEM_FOLDERS)),
        ]
        self._places = [place for place in places if place[2].is_dir()]
        self._enter(folder or self._folder or next((place[2] for place in self._places), Path()))

    def _enter(self, folder: Path) -> None:
        folder = self._folder = folder.resolve()
        self._typed, self._entries = str(folder), [("arrow_up", _("Up one folder"), folder.parent)]
        with self._ui.showing_errors():
            suffixes = self._asked[0].suffixes
            paths = [path for path in folder.glob("[!.]*") if path.suffix.lower() in suffixes or path.is_dir()]
            listed = sorted(paths, key=lambda path: (path.is_file(), path.name.casefold()))[:_MOST_ENTRIES]
            self._entries += [(symbol_of(path), path.name, path) for path in listed]

    def _is_passed_through(self, path: Path) -> bool:
        """A result, a study and a folder of frames are picked like files, where such things are wanted."""
        from ...capture.files.finding import is_frame_folder

        whole = self._asked[0].suffixes is ANALYSED_SUFFIXES
        return path.is_dir() and not (whole and (is_result(path) or is_study(path) or is_frame_folder(path)))

    def draw(self) -> None:
        """Call in every frame."""
        ui, (wanted, then) = self._ui, self._asked
        if self._appearing:
            imgui.open_popup("###open")
            self._appearing = False
        if not ui.begin_dialog(wanted.title, "open", _SIZE):
            return
        imgui.set_next_item_width(-1)
        if imgui.is_window_appearing():
            imgui.set_keyboard_focus_here()
        self._typed = imgui.input_text("##path", self._typed, imgui.InputTextFlags_.auto_select_all)[1]
        typed, chosen = Path(self._typed.strip().strip('"')).expanduser(), None
        if place := self._list("places", self._places, _PLACES_WIDTH):
            self._enter(place)
        imgui.same_line()
        clicked = self._list("entries", self._entries, 0)
        if entered := clicked or (typed if imgui.is_key_pressed(imgui.Key.enter) else None):
            with ui.showing_errors():
                if (clicked and clicked == self._entries[0][2]) or self._is_passed_through(entered):
                    self._enter(entered)
                else:
                    chosen = entered
        with enabled(self._typed.strip()):
            if ui.button(_("Choose this path"), on=True):
                chosen = typed
        imgui.same_line()
        if ui.button(_("Cancel")) or chosen:
            imgui.close_current_popup()
        close_on()
        imgui.end_popup()
        if chosen:
            with ui.showing_errors():
                then(chosen)

    def _list(self, name: str, lines: list[tuple[str, str, Path]], width: float) -> Path | None:
        """Return the path of the line that was clicked."""
        clicked = None
        imgui.begin_child(name, (width, -imgui.get_frame_height_with_spacing()), imgui.ChildFlags_.borders)
        for symbol, caption, path in lines:
            said = self._ui.translate(caption).replace("##", "# #")
            if imgui.selectable(f"{icon(symbol)}  {said}###{caption}", path == self._folder)[0]:
                clicked = path
        imgui.end_child()
        return clicked
