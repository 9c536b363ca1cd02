"""The one window: its top bar, the page under it, and the wait between two pages."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from imgui_bundle import imgui

from ...core.language import _, joined
from ..options import WindowOptions
from ..panels.chrome import overlays, top_bar
from ..toolkit.file_dialog import Wanted
from ..toolkit.jobs import Job
from ..toolkit.page import Page, Visit
from ..toolkit.ui import Ui
from ..toolkit.widgets import enabled
from .opening import Analysis, Pages
from .preferences import Preferences
from .preparation import Preparation
from .start_page import StartPage, draw_preparation

if TYPE_CHECKING:
    from ...results.result import Result
    from ..toolkit.display import Display

_PAGE_WIDTH, _PICTURE_HEIGHT = 520, 390


class Application:
    """A ``WindowContent`` and a ``Navigator``. As a context manager, it stores the edits on leaving.

    Its first page needs none of the heavy imports. ``played`` is a recording that stands in for the camera.
    """

    def __init__(
        self,
        display: "Display",
        options: WindowOptions,
        analysis: Analysis | None = None,
        *,
        played: Path | None = None,
        preparation: Preparation | None = None,
    ) -> None:
        self.ui, self._preferences = Ui(display, options.lang), Preferences()
        self.ui.files.work_folder = self._preferences.work_folder
        self._lang, self._takes_lang = self.ui.lang, options.lang is None
        """With no language given, the window takes that of what it opens, until the user chooses one."""
        self._pages = Pages(self.ui, self, options, self._preferences, analysis or Analysis())
        self._played, self._preparation = played, preparation or Preparation()
        self.page: Page = self._start_page()
        self._opening: Job | None = None
        self._raising = False
        self._shown_picture: object = None

    def _start_page(self, _job: Job | None = None) -> Page:
        return StartPage(self._pages, self._preparation)

    def go(self, make_page: Callable[[Job], Page], *, raise_errors: bool = False) -> None:
        """Show a page once it has been made. With ``raise_errors`` a failure is raised, and not just shown."""
        if self._opening:
            return
        self.ui.finish_typing()
        leaving, lang, self.ui.notice = self.page, self.ui.lang, None

        def work(job: Job) -> Page:
            leaving.finish(lang)
            return make_page(job)

        self._opening, self._raising = Job(_("Opening"), work, self.show), raise_errors

    def open(self, path: Path, visit: Visit | None = None, *, raise_errors: bool = False) -> None:
        self.go(partial(self._pages.of_path, path, visit), raise_errors=raise_errors)

    def review(self, make_result: "Callable[[Job], Result]", *, raise_errors: bool = False) -> None:
        self.go(partial(self._pages.of_result, make_result), raise_errors=raise_errors)

    def describe(self, result: "Result") -> None:
        assert result.recording
        reason = joined(" ", (fault.text for fault in result.motion.faults))
        self.go(partial(self._pages.of_description, result.recording, result.hints, reason, result.folder))

    def record(self, played: Path | None = None) -> None:
        self.go(partial(self._pages.of_camera, played or self._played))

    def remember(self, path: Path) -> None:
        self._preferences.remember(path)

    def show(self, page: Page) -> None:
        """Put a page in the place of the present one, which has been finished."""
        self.page.close()
        page.follow(self.page)
        self.page = page
        if page.path:
            self._preferences.remember(page.path, in_place_of=page.made_from)
        if self._takes_lang and page.lang:
            self.ui.lang = self._lang = page.lang
        self.ui.display.window.set_caption(" – ".join(filter(None, (page.title, "ergodepth"))))

    @property
    def busy(self) -> bool:
        """Whether something is being opened, or other work that the user asked for is going on."""
        return bool(self._opening) or self.page.busy

    @property
    def needs_redraw(self) -> bool:
        """Whether the picture would change though the user does nothing."""
        if job := self._opening:
            return job.done or job.picture is not self._shown_picture
        return self.page.needs_redraw

    def draw(self) -> None:
        """Draw the top bar, and under it the page or the progress."""
        ui = self.ui
        self._catch_up()
        with ui.frame():
            if self.page.fills_screen:
                self.page.draw()
                return
            with top_bar(ui):
                self._bar()
            if self._opening:
                self._waiting(self._opening)
            else:
                self.page.draw()
            overlays(ui)

    def _catch_up(self) -> None:
        if (job := self._opening) and job.done:
            self._opening = None
            job.finish() if self._raising else self.ui.finish(job)
            if self.page.over:
                self.show(self._start_page())
        if self.ui.lang != self._lang:
            self._preferences.lang = self._lang = self.ui.lang
            self._takes_lang = False

    def _bar(self) -> None:
        ui, free = self.ui, not self._opening and self.page.can_leave
        with enabled(free):
            if ui.command(_("Home"), "house") and free:
                self.go(self._start_page)
            if ui.command(_("Open"), "folder_open") and free:
                ui.files.ask(Wanted(_("Open a recording, a result or a study")), self.open)
        if not self._opening:
            self.page.draw_bar()
        if (dropped := ui.display.input.dropped) and not self._opening:
            ui.display.input.dropped = None
            with ui.showing_errors():
                if not self.page.take(dropped) and free:
                    self.open(dropped)

    def _waiting(self, job: Job) -> None:
        ui = self.ui
        picture = self._shown_picture = job.picture
        with ui.panel("page") as box:
            height = 110 + _PICTURE_HEIGHT * (picture is not None)
            imgui.set_cursor_pos(((box.width - _PAGE_WIDTH) / 2, max((box.height - height) / 2, 8)))
            imgui.begin_child("waiting", (_PAGE_WIDTH, 0))
            if picture is not None:
                scale = min(_PAGE_WIDTH / picture.shape[1], _PICTURE_HEIGHT / picture.shape[0])
                size = scale * picture.shape[1], scale * picture.shape[0]
                imgui.image(ui.display.painter.picture("depth", picture, smooth=True), size)
            ui.title(joined("", (job.title, "…")), 19)
            ui.progress(job, _PAGE_WIDTH)
            draw_preparation(ui, self._preparation)
            imgui.end_child()

    def __enter__(self) -> "Application":
        return self

    def __exit__(self, *_: object) -> None:
        """Stop what can be done again, and store what cannot."""
        self.ui.finish_typing()
        if job := self._opening:
            job.stop()
            self.ui.finish(job)  # A page that was made just now may hold the camera.
        self.page.finish(self.ui.lang)
        self.page.close()
