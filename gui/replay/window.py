"""The replay window: opening things, waiting for them, and then their review. It shows before the heavy imports."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from imgui_bundle import imgui

from ...capture.files.formats import ANALYSED_SUFFIXES, PNG_FOLDER
from ...core.language import _, joined
from ..options import WindowOptions
from ..panels.chrome import overlays, top_bar
from ..toolkit import theme
from ..toolkit.jobs import Job
from ..toolkit.layout import panel
from ..toolkit.ui import Ui
from ..toolkit.widgets import enabled, icon
from .open_dialog import OpenDialog

if TYPE_CHECKING:
    from ...results.result import Result
    from ..toolkit.display import Display
    from .review import Review

_PAGE_WIDTH, _PICTURE_HEIGHT = 520, 390


class ReplayWindow:
    """A ``WindowContent``, and a context manager that stores the edits on leaving.

    ``result_of`` makes the result of a path that the user opens.
    """

    def __init__(self, display: "Display", options: WindowOptions, result_of: Callable[[Path, Job], "Result"]) -> None:
        self.ui = Ui(display, options.lang)
        self._taken_lang = None if options.lang else self.ui.lang
        """The language that the window took by itself. It takes each result's, until the user chooses another."""
        self.review: Review | None = None
        self._options, self._result_of = options, result_of
        self._open_dialog = OpenDialog(self.ui)
        self._opening: Job | None = None
        self._raising = False
        self._shown_picture: object = None

    def open(self, make_result: Callable[[Job], "Result"], *, raise_errors: bool = False) -> None:
        """Show a result once it has been made. With ``raise_errors`` a failure is raised, and not just shown."""
        leaving, lang = self.review, self.ui.lang
        if leaving:
            self.ui.finish_typing()

        def work(job: Job) -> "Review":
            from .review import Review

            if leaving:
                leaving.finish(lang)
            return Review(self.ui, make_result(job), self._options, self.open)

        self._opening, self._raising = Job(_("Opening"), work, self._opened), raise_errors

    def _opened(self, review: "Review") -> None:
        if self.review:
            self.review.close()
            if review.result.recording == self.review.result.recording:
                review.playhead.go_to(review.playhead.frame_at(self.review.playhead.time_s))
            if review.editor.folder == self.review.editor.folder:
                review.view3d.eye, review.view3d.scene.open = self.review.view3d.eye, self.review.view3d.scene.open
        self.review = review
        if self.ui.lang == self._taken_lang:
            self.ui.lang = self._taken_lang = review.result.lang
        else:
            self._taken_lang = None
        self.ui.display.window.set_caption(f"{review.result.name} – ergodepth")

    @property
    def busy(self) -> bool:
        """Whether something is being opened, or other work that the user asked for is going on."""
        return bool(self._opening or (self.review and self.review.busy))

    @property
    def needs_redraw(self) -> bool:
        """Whether the picture would change though the user does nothing."""
        if job := self._opening:
            return job.done or job.picture is not self._shown_picture
        return bool(self.review and self.review.needs_redraw)

    def draw(self) -> None:
        """Draw the top bar, and under it the progress, the review or the empty page."""
        ui = self.ui
        if (job := self._opening) and job.done:
            self._opening = None
            if self._raising:
                job.finish()
            else:
                ui.finish(job)
        with ui.frame():
            with top_bar(ui):
                self._open_button()
                if self.review and not self._opening:
                    self.review.draw_bar()
            if self._opening:
                self._waiting(self._opening)
            elif self.review:
                self.review.draw()
            else:
                self._welcome()
            overlays(ui)

    def _open_button(self) -> None:
        ui, free = self.ui, not self.busy
        with enabled(free):
            if ui.command(_("Open"), "folder_open") and free:
                self._open_dialog.show(self.review.editor.folder.parent if self.review else Path())
        path = self._open_dialog.draw()
        if free and (path := path or ui.display.input.dropped):
            ui.display.input.dropped = None
            self.open(partial(self._result_of, path))

    def _waiting(self, job: Job) -> None:
        ui = self.ui
        picture = self._shown_picture = job.picture
        with panel("page") as box:
            imgui.set_cursor_pos(
                ((box.width - _PAGE_WIDTH) / 2, (box.height - 110 - _PICTURE_HEIGHT * (picture is not None)) / 2)
            )
            imgui.begin_group()
            if picture is not None:
                scale = min(_PAGE_WIDTH / picture.shape[1], _PICTURE_HEIGHT / picture.shape[0])
                imgui.image(
                    ui.display.painter.picture("depth", picture, smooth=True),
                    (scale * picture.shape[1], scale * picture.shape[0]),
                )
            ui.title(joined("", (job.title, "…")), 19)
            ui.progress(job, _PAGE_WIDTH)
            if job.remark and job.share is None:
                ui.remark(job.remark)
            imgui.end_group()

    def _welcome(self) -> None:
        ui = self.ui
        with panel("page") as box:
            lines = (
                (icon("folder_open"), 54, theme.LINE),
                (_("Drop a recording or a result here"), 22, theme.TEXT),
                (joined("   ", (*ANALYSED_SUFFIXES, PNG_FOLDER.name)), 15, theme.FAINT),
            )
            imgui.set_cursor_pos_y(box.height / 2 - 100)
            for text, points, colour in lines:
                imgui.push_font(None, points)
                imgui.set_cursor_pos_x((box.width - imgui.calc_text_size(ui.translate(text)).x) / 2)
                ui.write(text, colour)
                imgui.pop_font()
            imgui.set_cursor_pos((box.width / 2 - 70, imgui.get_cursor_pos_y() + 12))
            if ui.button(_("Open"), "folder_open", on=True, width=140):
                self._open_dialog.show(Path())

    def __enter__(self) -> "ReplayWindow":
        return self

    def __exit__(self, *_: object) -> None:
        """Stop what can be done again, and store what cannot."""
        if self._opening:
            self._opening.cancelled = True
            self._opening.wait()
        if self.review:
            self.ui.finish_typing()
            self.review.finish(self.ui.lang)
            self.review.close()
