"""One result under review: its panels, and the work that the top bar starts."""

import threading
import time
import webbrowser
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from imgui_bundle import imgui

from ...render.figure import figure_of
from ...results.result import Result
from ...results.scenery import recording_of
from ...results.summary import length_s
from ...results.words import clock
from ..panels.bands import Bands
from ..panels.chrome import badge
from ..panels.edits import span_of
from ..panels.moment import Moment
from ..panels.playhead import Playhead
from ..panels.readout import draw_readout
from ..panels.stage import Stage
from ..panels.timeline import Timeline
from ..toolkit import theme
from ..toolkit.jobs import Job
from ..toolkit.ui import UNSCROLLED, Ui, close_on, enabled, panel, tip, write
from .demo import SIMULATED
from .label_tab import LabelTab
from .study import Study
from .task_tab import TaskTab
from .what_if_tab import WhatIfTab

if TYPE_CHECKING:
    from ...avatar.character import Character

_EXPORTS = {
    ".xlsx": "Workbook (.xlsx)",
    ".mp4": "Video (.mp4)",
    ".glb": "Animated body (.glb)",
    ".bvh": "Skeleton (.bvh)",
    ".npz": "SMPL parameters (.npz)",
}
_LONGEST_STEP_S = 1.0
"""After a stall, playing goes on from where it was."""
_LONGEST_NAME = 36


class Review:
    """Is made on a job's thread, where the slow first steps are taken, and then belongs to the window's."""

    def __init__(
        self, ui: Ui, result: Result, avatar: "Character | None", reopen: Callable[[Callable[[Job], Result]], None]
    ) -> None:
        self.ui, self.avatar, self.reopen = ui, avatar, reopen
        self.study = Study(result)
        self.result = self.study.scored(self.study.edits.task)
        """Under the task as it was when scoring last finished."""
        self.figure = figure_of(result.body, avatar)
        self.playhead = Playhead(result.motion.time_s, result.motion.time_s[0] + length_s(self.result))
        self.job: Job | None = None
        self._files = ExitStack()
        self._recording = self._files.enter_context(recording_of(result))
        self._scoring: Job | None = None
        self._scored_task = self.study.edits.task
        self._moment, self._bands = Moment.of(self.result, 0, self._recording), self._new_bands()
        self.timeline, self.stage = Timeline(ui, self.playhead), Stage(ui, by_risk=avatar is None)
        self.labels, self._task, self.what_if = LabelTab(self), TaskTab(self), WhatIfTab(self)
        self._drawn_s = time.monotonic()
        if self.study.unsaved:
            ui.tell(ui.say("task.csv has edits that the stored scores lack. Save applies them, and Undo drops them."))

    @property
    def stale(self) -> bool:
        playhead = self.playhead
        due_s = playhead.time_s + (time.monotonic() - self._drawn_s) * playhead.speed
        moving = playhead.playing and (playhead.frame_at(due_s) != self._moment.frame or due_s >= playhead.whole.end_s)
        return moving or any(job and job.done for job in (self.job, self._scoring))

    def start(self, title: str, work: Callable[[Job], Any], then: Callable[[Any], object]) -> None:
        if self.job is None:
            self.job = Job(title, work, then)

    def edit(self, **changes: Callable[[Any], Any]) -> None:
        """Change ``labels`` or ``task`` by a function of what it is now."""
        with self.ui.trying():
            self.study.edit(
                lambda now: replace(now, **{part: way(getattr(now, part)) for part, way in changes.items()})
            )

    def show_selection(self, otherwise: str) -> None:
        if selection := self.playhead.selection:
            start_s, end_s = selection
            self.ui.title(f"{clock(start_s)} – {clock(end_s)}", ink=theme.ACCENT)
            imgui.same_line()
            write(self.ui.words.duration(end_s - start_s), theme.FAINT)
        else:
            self.ui.remark(otherwise)

    def settle(self, lang: str) -> None:
        """End the work in hand, and store the scores if the user's edits have changed them."""
        if self.job:
            self.job.cancelled = True
            self.job.wait()
        if self.study.touched and self.study.unsaved:
            self.study.save(self.study.edits.task, lang, report=False)

    def close(self) -> None:
        self._files.close()

    def draw_bar(self) -> None:
        ui, study = self.ui, self.study
        with enabled(self.job is None):
            if ui.command("Save", "floppy_disk", on=study.unsaved, hint="Store the scores under the edited task"):
                self._save(report=False)
            if ui.command("Report", "file_lines", hint="Save, and open the report"):
                self._save(report=True)
            if ui.command("Export", "file_export"):
                imgui.open_popup("export")
        imgui.set_next_window_pos((imgui.get_item_rect_min().x, imgui.get_item_rect_max().y + 2))
        if imgui.begin_popup("export"):
            close_on()
            for suffix, name in _EXPORTS.items():
                if imgui.menu_item_simple(ui.say(name)):
                    self._export(suffix)
            imgui.end_popup()
        for command, possible, act in (("Undo", study.can_undo, study.undo), ("Redo", study.can_redo, study.redo)):
            with enabled(possible), ui.trying():
                if ui.command(command, "rotate_left" if command == "Undo" else "rotate_right", bare=True):
                    act()
        imgui.same_line(spacing=16)
        if self.job:
            write(ui.say(self.job.title))
            imgui.same_line()
            ui.progress(self.job, 200)
        else:
            self._name()

    def _name(self) -> None:
        ui, name = self.ui, self.result.name
        ui.title(name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…")
        tip(str(self.study.folder.resolve()))
        if SIMULATED in self.result.notes:
            badge(ui.say("Simulated"), theme.CAUTION, "flask")
        if self.result.what_if:
            badge(ui.say("What if"), theme.CAUTION, "flask")
        problems = [self.study.problem, *(fault.text for fault in self.result.motion.faults)]
        if notes := [note for note in (*problems, *self.result.notes) if note and note != SIMULATED]:
            badge(str(len(notes)), theme.DANGER if any(problems) else theme.CAUTION, "triangle_exclamation")
            tip("\n\n".join(notes))

    def draw(self) -> None:
        ui, now_s = self.ui, time.monotonic()
        self._catch_up()
        self.playhead.advance(min(now_s - self._drawn_s, _LONGEST_STEP_S))
        self._drawn_s = now_s
        with panel("timeline", UNSCROLLED):
            self.timeline.draw(self.result, self._bands)
        if self._moment.frame != self.playhead.frame or self._moment.scores is not self.result.assessment:
            with ui.trying():
                self._moment = Moment.of(self.result, self.playhead.frame, self._recording)
        with panel("tools", UNSCROLLED):
            self._tools()
        self.stage.draw(self._moment, self.figure, self.what_if.beside(self.playhead.frame))
        draw_readout(ui, self._moment)

    def _tools(self) -> None:
        ui = self.ui
        if imgui.begin_tab_bar("tools", imgui.TabBarFlags_.draw_selected_overline):
            for name, tab in (("Label", self.labels), ("Task", self._task), ("What if", self.what_if)):
                if imgui.begin_tab_item(f"   {ui.say(name)}   ###{name}")[0]:
                    imgui.begin_child(name)
                    tab.draw()
                    imgui.end_child()
                    imgui.end_tab_item()
            imgui.end_tab_bar()
        self.labels.keys()
        self._task.keys()

    def _catch_up(self) -> None:
        study = self.study
        study.refresh()
        for name in ("job", "_scoring"):
            if (job := getattr(self, name)) and job.done:
                setattr(self, name, None)
                with self.ui.trying():
                    job.finish()
        if self._scoring is None and study.edits.task != self._scored_task:
            task = self._scored_task = study.edits.task
            self._scoring = Job("Scoring", lambda _: study.scored(task), lambda result: setattr(self, "result", result))
        if self._bands.scores is not self.result.assessment or self._labels is not study.edits.labels:
            self._bands = self._new_bands()

    def _new_bands(self) -> Bands:
        self._labels = self.study.edits.labels
        own = sorted((label for label in self._labels if label.recording == self.study.recording), key=span_of)
        return Bands(self.result.motion, self.result.assessment, tuple(own))

    def _save(self, *, report: bool) -> None:
        ui, study = self.ui, self.study
        ui.finish_typing()
        save = partial(study.save, study.edits.task, ui.words.lang, report=report)
        if report:
            self.write_page(study.folder / "report.html", save)
        else:
            self.start("Saving", lambda _: save(), lambda _: self.wrote(study.folder))

    def write_page(self, page: Path, write_it: Callable[[], object]) -> None:
        """Write an HTML file, and open it in the user's browser."""

        def then(_: object) -> None:
            self.wrote(page)
            # On a thread, as some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=(page.resolve().as_uri(),), daemon=True).start()

        self.start("Writing the report", lambda _: write_it(), then)

    def _export(self, suffix: str) -> None:
        from ...results.export.formats import ExportSettings, export

        settings, task = ExportSettings(self.ui.words.lang, self.stage.eye.view), self.study.edits.task
        path, avatar = self.new_path(suffix), self.avatar if suffix in (".glb", ".mp4") else None
        self.start(
            "Exporting",
            lambda job: export(self.study.scored(task), path, settings, avatar=avatar, progress=job.progress),
            lambda _: self.wrote(path),
        )

    def new_path(self, ending: str) -> Path:
        """Return a name under the result's exports/ that nothing has yet."""
        stems = (self.result.name + (f"-{number}" if number > 1 else "") for number in count(1))
        paths = (self.study.folder / "exports" / f"{stem}{ending}" for stem in stems)
        return next(path for path in paths if not path.exists())

    def wrote(self, path: Path) -> None:
        self.ui.tell(self.ui.say("Wrote {path}", path=path))
