"""The page that takes the live one's place while there is no camera."""

from imgui_bundle import imgui

from ...core.language import _
from ..toolkit import theme
from ..toolkit.file_dialog import Wanted
from ..toolkit.page import Navigator, Page
from ..toolkit.ui import Ui
from ..toolkit.widgets import icon

_WIDTH = 520


class NoCamera(Page):
    """It gives the ``reason``, and the ways to go on."""

    def __init__(self, ui: Ui, navigator: Navigator, reason: object) -> None:
        self._ui, self._navigator, self._reason = ui, navigator, reason

    def draw(self) -> None:
        ui, navigator = self._ui, self._navigator
        with ui.panel("page") as box:
            imgui.set_cursor_pos(((box.width - _WIDTH) / 2, box.height / 7))
            imgui.begin_child("no camera", (_WIDTH, 0))
            ui.title(icon("video_slash"), 44, theme.LINE)
            ui.title(_("The camera did not start"), 22)
            ui.write(self._reason, wrapped=True)
            imgui.dummy((0, 8))
            if ui.main_button(_("Try again"), "arrows_rotate"):
                navigator.record()
            if ui.main_button(_("Open a recording made elsewhere"), "folder_open", on=False):
                ui.files.ask(Wanted(_("Open a recording, a result or a study")), navigator.open)
            ui.remark(_("An iPhone or iPad with LiDAR can record the work, with Stray Scanner or Record3D."))
            if ui.main_button(_("Practise with a recording as the camera"), "play", on=False):
                ui.files.ask(Wanted(_("Practise with a recording as the camera")), navigator.record)
            imgui.end_child()
