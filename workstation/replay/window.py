"""The replay window: opening things, waiting for them, and then their review. It shows before the heavy imports."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from imgui_bundle import imgui

from ..options import WindowOptions
from ..panels.browser import Browser
from ..panels.chrome import overlays, top_bar
from ..toolkit import theme
from ..toolkit.jobs import Job
from ..toolkit.ui import Ui, enabled, icon, panel, write

if TYPE_CHECKING:
    from ...results.result import Result
    from ..toolkit.display import Display
    from .review import Review

_PAGE_WIDTH, _PICTURE_HEIGHT = 520, 390


class ReplayWindow:
    """``result_of`` makes the result of a path that the user opens."""

    def __init__(self, display: "Display", options: WindowOptions, result_of: Callable[[Path, Job], "Result"]) -> None:
        self.ui = Ui(display, options.lang)
        self.review: Review | None = None
        self._options, self._result_of = options, result_of
        self._browser = Browser(self.ui)
        self._opening: Job | None = None
        self._insisting = False
        self._shown: object = None

    def open(self, making: Callable[[Job], "Result"], *, insist: bool = False) -> None:
        """Show a result once it has been made. With ``insist`` a failure is raised, and not just shown."""
        leaving, lang = self.review, self.ui.words.lang
        if leaving:
            self.ui.finish_typing()

        def work(job: Job) -> "Review":
            from .review import Review

            if leaving:
                leaving.settle(lang)
            return Review(self.ui, making(job), self._options.avatar, self.open)

        self._opening, self._insisting = Job("Opening", work, self._opened), insist

    def _opened(self, review: "Review") -> None:
        if self.review:
            self.review.close()
        self.review = review
        self.ui.display.window.set_caption(f"{review.result.name} – ergodepth")

    @property
    def busy(self) -> bool:
        return bool(self._opening or (self.review and self.review.job))

    @property
    def stale(self) -> bool:
        if job := self._opening:
            return job.done or job.picture is not self._shown
        return bool(self.review and self.review.stale)

    def draw(self) -> None:
        ui = self.ui
        if (job := self._opening) and job.done:
            self._opening = None
            if self._insisting:
                job.finish()
            else:
                with ui.trying():
                    job.finish()
        with ui.frame():
            with top_bar(ui):
                self._choose()
                if self.review and not self._opening:
                    self.review.draw_bar()
            if self._opening:
                self._waiting(self._opening)
            elif self.review:
                self.review.draw()
            else:
                self._welcome()
            overlays(ui)

    def _choose(self) -> None:
        ui, free = self.ui, not self.busy
        with enabled(free):
            if ui.command("Open", "folder_open") and free:
                self._browser.show(self.review.study.folder.parent if self.review else Path())
        path = self._browser.draw()
        if free and (path := path or ui.display.input.dropped):
            ui.display.input.dropped = None
            self.open(partial(self._result_of, path))

    def _waiting(self, job: Job) -> None:
        ui = self.ui
        picture = self._shown = job.picture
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
            ui.title(ui.say(job.title) + "…", 19)
            ui.progress(job, _PAGE_WIDTH)
            if job.title == "Tracking the person" and job.share is None:
                ui.remark("The first run after installing also compiles the tracker, which takes a while.")
            imgui.end_group()

    def _welcome(self) -> None:
        ui = self.ui
        with panel("page") as box:
            lines = (
                (icon("folder_open"), 54, theme.LINE),
                (ui.say("Drop a recording or a result here"), 22, theme.TEXT),
                (".mcap   .bag   .db3   .mkv   .npz   .png", 15, theme.FAINT),
            )
            imgui.set_cursor_pos_y(box.height / 2 - 100)
            for text, points, ink in lines:
                imgui.push_font(None, points)
                imgui.set_cursor_pos_x((box.width - imgui.calc_text_size(text).x) / 2)
                write(text, ink)
                imgui.pop_font()
            imgui.set_cursor_pos((box.width / 2 - 70, imgui.get_cursor_pos_y() + 12))
            if ui.button("Open", "folder_open", on=True, width=140):
                self._browser.show(Path())

    def __enter__(self) -> "ReplayWindow":
        return self

    def __exit__(self, *_: object) -> None:
        """Stop what can be done again, and store what cannot."""
        if self._opening:
            self._opening.cancelled = True
            self._opening.wait()
        if self.review:
            self.ui.finish_typing()
            self.review.settle(self.ui.words.lang)
            self.review.close()
