"""One result under review: its panels, and the work that the top bar starts."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from imgui_bundle import imgui

from ...core.language import _, joined
from ...core.spill import release_pages
from ...core.things import with_things
from ...demo.work_cycle import SIMULATED
from ...ergonomics.blocks import BLOCK_FRAMES
from ...render.figure import figure_of
from ...results.result import Result
from ...results.scenery import recording_of, room_of
from ...results.summary import length_s
from ..edits import span_of
from ..options import WindowOptions
from ..panels.chrome import badge
from ..panels.pointing import Tool
from ..panels.readout import draw_readout
from ..panels.shown_frame import ShownFrame
from ..panels.timeline_rows import TimelineRows
from ..panels.view3d import View3D
from ..toolkit import theme
from ..toolkit.jobs import Job
from ..toolkit.layout import UNSCROLLED, panel
from ..toolkit.ui import Ui
from ..toolkit.widgets import close_on, enabled, narrow
from .action_tab import ActionTab
from .context import TabContext
from .editor import REPORT_FILE, ResultEditor
from .label_tab import LabelTab
from .overview import overview_of
from .people_tab import PeopleTab
from .plan_tab import PlanTab
from .playhead import Playhead
from .task_tab import TaskTab
from .timeline_controls import TimelineControls
from .verdict_tab import VerdictTab
from .what_if_tab import WhatIfTab

_EXPORTS = {
    ".pdf": _("Report (.pdf)"),
    ".docx": _("Report for Word (.docx)"),
    ".xlsx": _("Workbook (.xlsx)"),
    ".mp4": _("Video (.mp4)"),
    ".glb": _("Animated body (.glb)"),
    ".bvh": _("Skeleton (.bvh)"),
    ".trc": _("Points for OpenSim (.trc)"),
    ".c3d": _("Points (.c3d)"),
    ".npz": _("SMPL parameters (.npz)"),
}
_UNSAVED = _("task.csv has edits that the stored scores lack. Save applies them, and Undo drops them.")
_LONGEST_STEP_S = 1.0
"""After a stall, playing goes on from where it was."""
_LONGEST_NAME = 36
_ROOMY_TABS = 290
"""In a narrower panel, in points, the tabs have smaller captions."""


class Review:
    """The panels of one stored result. It is made on a job's thread, where the slow first steps are taken, and then
    belongs to the window's."""

    def __init__(
        self, ui: Ui, result: Result, options: WindowOptions, reopen: Callable[[Callable[[Job], Result]], None]
    ) -> None:
        self._ui, self.editor, avatar = ui, ResultEditor(result), options.avatar
        if options.scene:
            self.editor.set_scene(with_things(result.scene or (), options.scene))
        self._scored_task = self.editor.edits.task
        scored = overview_of(self.editor.scored(self._scored_task))
        self.playhead = Playhead(result.motion.time_s, result.motion.time_s[0] + length_s(scored.result))
        self._context = context = TabContext(ui, self.editor, self.playhead, scored, avatar, reopen)
        self._figure = figure_of(result.body, avatar)
        self._files = ExitStack()
        self._recording = self._files.enter_context(recording_of(result))
        self._scoring: Job | None = None
        self._people_tab = PeopleTab(context)
        self._shown, self._rows = self._shown_frame(), self._new_rows()
        self.timeline = TimelineControls(ui, self.playhead)
        self.view3d = View3D(ui, self.editor.stored.scene or (), self.editor.set_scene, by_risk=avatar is None)
        self.view3d.measured = room_of(result, self._recording)
        self._label_tab, self._task_tab, self._what_if_tab = LabelTab(context), TaskTab(context), WhatIfTab(context)
        self._action_tab, self._verdict_tab = ActionTab(context), VerdictTab(context)
        self.plan_tab = PlanTab(context, self.view3d.scene) if result.plan and not result.what_if else None
        self._tool: Tool | None = None
        self.next_tab: str | None = None
        """The English name of a tab to open when the tabs are next drawn."""
        self._drawn_s = time.monotonic()
        if self.editor.unsaved:
            ui.notify(_UNSAVED)

    @property
    def result(self) -> Result:
        """Under the task as it was when scoring last finished."""
        return self._context.result

    @property
    def busy(self) -> bool:
        """Whether work that the user asked for is still going on."""
        return self._context.job is not None

    @property
    def scoring(self) -> bool:
        """Whether the scores on show lag the task."""
        return self._scoring is not None or self.editor.edits.task != self._scored_task

    @property
    def needs_redraw(self) -> bool:
        """Whether playing has reached another frame, or a job has ended."""
        playhead = self.playhead
        due_s = playhead.time_s + (time.monotonic() - self._drawn_s) * playhead.speed
        moving = playhead.playing and (playhead.frame_at(due_s) != self._shown.frame or due_s >= playhead.whole.end_s)
        return moving or any(job and job.done for job in (self._context.job, self._scoring))

    def finish(self, lang: str) -> None:
        """End the work in hand, and store the scores if the user's edits have changed them."""
        if job := self._context.job:
            job.cancelled = True
            job.wait()
        if self.editor.touched and self.editor.unsaved:
            self.editor.save(self.editor.edits.task, lang, report=False)

    def close(self) -> None:
        """Close the recording."""
        self._files.close()

    def draw_bar(self) -> None:
        """Draw this result's share of the top bar."""
        ui, editor = self._ui, self.editor
        with enabled(not self.busy):
            if ui.command(
                _("Save"), "floppy_disk", on=editor.unsaved, hint=_("Store the scores under the edited task")
            ):
                self._save(report=False)
            if ui.command(_("Report"), "file_lines", hint=_("Save, and open the report")):
                self._save(report=True)
            if ui.command(_("Export"), "file_export"):
                imgui.open_popup("export")
        imgui.set_next_window_pos((imgui.get_item_rect_min().x, imgui.get_item_rect_max().y + 2))
        if imgui.begin_popup("export"):
            close_on()
            for suffix, name in _EXPORTS.items():
                if imgui.menu_item_simple(ui.translate(name)):
                    self._export(suffix)
            imgui.end_popup()
        for command, symbol, possible, act in (
            (_("Undo"), "rotate_left", editor.can_undo, editor.undo),
            (_("Redo"), "rotate_right", editor.can_redo, editor.redo),
        ):
            with enabled(possible), ui.showing_errors():
                if ui.command(command, symbol, bare=True):
                    act()
        imgui.same_line(spacing=16)
        if job := self._context.job:
            ui.write(job.title)
            imgui.same_line()
            ui.progress(job, 200)
        else:
            self._name_and_badges()

    def _name_and_badges(self) -> None:
        ui, name = self._ui, self.result.name
        ui.title(name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…")
        ui.tip(str(self.editor.folder.resolve()))
        if SIMULATED in self.result.notes or self.result.plan:
            badge(ui, _("Simulated"), theme.CAUTION, "flask")
        if self.scoring:
            badge(ui, _("Scoring"), theme.FAINT, "hourglass_half")
        if self.result.what_if:
            badge(ui, _("What if"), theme.CAUTION, "flask")
        problems = [self.editor.problem, *(fault.text for fault in self.result.motion.faults)]
        if notes := [note for note in (*problems, *self.result.notes) if note and note != SIMULATED]:
            badge(ui, str(len(notes)), theme.DANGER if any(problems) else theme.CAUTION, "triangle_exclamation")
            ui.tip(joined("\n\n", notes))

    def draw(self) -> None:
        """Play on, and draw every panel under the top bar."""
        ui, now_s = self._ui, time.monotonic()
        self._catch_up()
        self.playhead.advance(min(now_s - self._drawn_s, _LONGEST_STEP_S))
        self._drawn_s = now_s
        with panel("timeline", UNSCROLLED):
            self.timeline.draw(self.result, self._rows)
        if self._shown.frame // BLOCK_FRAMES != self.playhead.frame // BLOCK_FRAMES:
            release_pages()
        if self._shown.frame != self.playhead.frame or self._shown.scores is not self.result.assessment:
            with ui.showing_errors():
                self._shown = self._shown_frame()
        with panel("tools", UNSCROLLED):
            self._tabs()
        self.view3d.draw(self._shown, self._figure, self._what_if_tab.beside(self.playhead.frame), tool=self._tool)
        place = draw_readout(ui, self._shown)
        if place and not self.busy and (other := self._shown.clicked(*place)) and other.number:
            self._people_tab.switch_to(other.number)

    def _shown_frame(self) -> ShownFrame:
        frame = self.playhead.frame
        return ShownFrame.of(self.result, frame, self._recording, self._people_tab.others_at(frame))

    def _tabs(self) -> None:
        # Nothing was filmed of a plan, so it has nothing to label and nobody else.
        tabs = {_("Plan"): self.plan_tab.draw} if self.plan_tab else {_("Label"): self._label_tab.draw}
        tabs |= {
            _("Task"): self._task_tab.draw,
            _("Action"): self._action_tab.draw,
            _("Verdict"): self._verdict_tab.draw,
            _("What if"): self._what_if_tab.draw,
        }
        tabs |= {} if self.plan_tab else {_("People"): self._people_tab.draw}
        points = theme.FONT_POINTS if imgui.get_window_width() >= _ROOMY_TABS else 12
        with narrow(points):
            begun = imgui.begin_tab_bar("tools", imgui.TabBarFlags_.draw_selected_overline)
        if begun:
            opening, self.next_tab = self.next_tab, None
            for name, draw in tabs.items():
                chosen = imgui.TabItemFlags_.set_selected * (name == opening)
                with narrow(points):
                    shown = imgui.begin_tab_item(f"{self._ui.translate(name)}###{name}", flags=chosen)[0]
                if shown:
                    imgui.begin_child(name)
                    draw()
                    self._tool = self.plan_tab if name == "Plan" else self._what_if_tab.tool
                    imgui.end_child()
                    imgui.end_tab_item()
            imgui.end_tab_bar()
        self._label_tab.keys()
        self._task_tab.keys()

    def _catch_up(self) -> None:
        """Take in changed files and ended jobs, and score again if the task has changed."""
        context, editor = self._context, self.editor
        editor.refresh()
        if (job := context.job) and job.done:
            context.job = None
            self._ui.finish(job)
        if (job := self._scoring) and job.done:
            self._scoring = None
            self._ui.finish(job)
        if self._scoring is None and editor.edits.task != self._scored_task:
            task = self._scored_task = editor.edits.task
            self._scoring = Job(
                _("Scoring"), lambda job: overview_of(editor.scored(task)), partial(setattr, context, "overview")
            )
        context.current = not self.scoring
        if self._rows.scores is not self.result.assessment or self._labels is not editor.edits.labels:
            self._rows = self._new_rows()

    def _new_rows(self) -> TimelineRows:
        self._labels = self.editor.edits.labels
        own = sorted((label for label in self._labels if label.recording == self.editor.recording), key=span_of)
        return TimelineRows(self.result.motion, self.result.assessment, tuple(own))

    def _save(self, *, report: bool) -> None:
        self._ui.finish_typing()
        editor, task, lang = self.editor, self.editor.edits.task, self._ui.lang
        title, path = (_("Writing the report"), editor.folder / REPORT_FILE) if report else (_("Saving"), editor.folder)
        self._context.write_file(title, path, lambda job: editor.save(task, lang, report=report), browse=report)

    def _export(self, suffix: str) -> None:
        from ...analysis.export import ExportSettings, export

        context, task = self._context, self.editor.edits.task
        settings = ExportSettings(self._ui.lang, self.view3d.eye.view)
        path, avatar = context.export_path(suffix), context.avatar if suffix in (".glb", ".mp4") else None
        context.write_file(
            _("Exporting"),
            path,
            lambda job: export(self.editor.scored(task), path, settings, avatar=avatar, progress=job.progress),
        )
