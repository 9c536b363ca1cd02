"""One result under review: its panels, and the work that the top bar starts."""

import time
from contextlib import ExitStack
from functools import partial

from imgui_bundle import imgui

from ...capture.recording import SIMULATED
from ...core.language import _, joined
from ...core.spill import release_pages
from ...core.things import with_things
from ...ergonomics.blocks import BLOCK_FRAMES
from ...render.figure import figure_of
from ...results.readout import readout_at
from ...results.result import Result
from ...results.scenery import recording_of, room_of
from ...results.summary import length_s
from ..edits import span_of
from ..options import WindowOptions
from ..panels.chrome import badge, bar_title, caption
from ..panels.readout import draw_readout, write_risk
from ..panels.shown_frame import ShownFrame
from ..panels.steps import Step
from ..panels.timeline_rows import TimelineRows
from ..panels.view3d import View3D
from ..toolkit import theme
from ..toolkit.jobs import Job
from ..toolkit.layout import UNSCROLLED, Layout
from ..toolkit.page import Navigator, Page, Visit
from ..toolkit.ui import Ui
from ..toolkit.widgets import close_on, enabled
from .context import TabContext
from .editor import REPORT_FILE, ResultEditor
from .overview import overview_of
from .playhead import Playhead
from .review_steps import ReviewSteps
from .timeline_controls import TimelineControls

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
_UNSAVED = _("task.csv has edits that are not in the stored scores yet. Save applies them, and Undo drops them.")
_LONGEST_STEP_S = 1.0
"""After a stall, playing goes on from where it was."""
_BADGES_WIDTH = 170
_PLAN_ZOOM = 0.7
"""A plan needs the whole workstation in view."""


class Review(Page):
    """The steps of one stored result. It opens on the verdict, at the key posture that set it."""

    def __init__(
        self, ui: Ui, result: Result, options: WindowOptions, navigator: Navigator, visit: Visit | None = None
    ) -> None:
        self._ui, self.editor, avatar = ui, ResultEditor(result), options.avatar
        self.title, self.path, self.lang = result.name, result.folder, result.lang
        self.made_from = self.editor.recording
        if options.scene:
            self.editor.set_scene(with_things(result.scene or (), options.scene))
        self._scored_task = self.editor.edits.task
        scored = overview_of(self.editor.scored(self._scored_task))
        self.playhead = Playhead(result.motion.time_s, result.motion.time_s[0] + length_s(scored.result))
        if visit and visit.time_s is not None:
            self.playhead.go_to(self.playhead.frame_at(visit.time_s))
        else:
            self.playhead.go_to(next(iter(scored.result.findings.moments), 0))
        self._context = context = TabContext(
            ui, self.editor, self.playhead, scored, avatar, navigator, Step.VERDICT, visit
        )
        self._figure = figure_of(result.body, avatar)
        self._files = ExitStack()
        self._recording = self._files.enter_context(recording_of(result))
        self._scoring: Job | None = None
        self.timeline = TimelineControls(ui, self.playhead)
        self.view3d = View3D(ui, self.editor.stored.scene or (), self.editor.set_scene, by_risk=avatar is None)
        self.view3d.measured = room_of(result, self._recording)
        self.view3d.room = not (result.what_if and result.scene)  # Its supports take the place of the old ones.
        if result.plan:
            self.view3d.eye.zoom(_PLAN_ZOOM)
        self.steps = ReviewSteps(context, self.view3d.scene, self.timeline.plot)
        self._shown, self._rows = self._shown_frame(), self._new_rows()
        self._drawn_s = time.monotonic()
        if self.editor.unsaved:
            ui.notify(_UNSAVED)

    def follow(self, before: Page) -> None:
        """Keep the moment of the same recording, and the step and the view of the same result."""
        if not isinstance(before, Review):
            return
        same = self.editor.folder == before.editor.folder
        if same and self.steps.plan:  # It has just been simulated.
            self._context.step = before._context.step
        elif same or (self.result.recording == before.result.recording is not None and not self.result.what_if):
            self.playhead.go_to(self.playhead.frame_at(before.playhead.time_s))
            self._context.step, self._context.visit = before._context.step, before._context.visit
        if same:
            self.view3d.eye, self.view3d.scene.open = before.view3d.eye, before.view3d.scene.open

    @property
    def result(self) -> Result:
        """Under the task as it was when scoring last finished."""
        return self._context.result

    @property
    def can_leave(self) -> bool:
        return not self.busy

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
            job.stop() if self._context.can_stop else job.wait()
        if self.editor.touched and self.editor.unsaved:
            self.editor.save(self.editor.edits.task, lang, report=False)
        if self.steps.plan:
            self.steps.plan.keep_draft()

    def close(self) -> None:
        """Close the recording."""
        self._files.close()

    def draw_bar(self) -> None:
        """Draw this result's share of the top bar."""
        ui, editor = self._ui, self.editor
        with enabled(not (self.busy or self.steps.stale)):
            if (visit := self._context.visit) and ui.command(_("Back to the study"), "arrow_left", on=True):
                self._context.navigator.open(visit.study)
            hint = _("Store the scores now. Leaving this result also stores them.")
            if ui.command(_("Save"), "floppy_disk", on=editor.unsaved, bare=True, hint=hint):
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
        if job := self._context.job:
            imgui.same_line(spacing=16)
            ui.write(job.title)
            imgui.same_line()
            ui.progress(job, 160)
        else:
            self._name_and_badges()

    def _name_and_badges(self) -> None:
        ui = self._ui
        bar_title(ui, self.result.name, _BADGES_WIDTH)
        ui.tip(str(self.editor.folder.resolve()))
        if SIMULATED in self.result.notes or self.result.plan or self.result.what_if:
            badge(ui, _("What if") if self.result.what_if else _("Simulated"), theme.CAUTION, "flask")
        if self.scoring:
            badge(ui, "", theme.FAINT, "hourglass_half")
            ui.tip(_("Scoring"))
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
        ui.layout = Layout(len(self.timeline.plot.rows), self.steps.details)
        with ui.panel("timeline", UNSCROLLED):
            self.timeline.draw(self.result, self._rows)
        if self._shown.frame // BLOCK_FRAMES != self.playhead.frame // BLOCK_FRAMES:
            release_pages()
        if self._shown.frame != self.playhead.frame or self._shown.scores is not self.result.assessment:
            with ui.showing_errors():
                self._shown = self._shown_frame()
        steps = self.steps
        steps.draw()
        self.view3d.draw(self._shown, self._figure, steps.changed(self.playhead.frame), tool=steps.tool)
        if not ui.layout.readout:
            self._name_the_action()
        elif (place := draw_readout(ui, self._shown)) and not self.busy:
            other = self._shown.clicked(*place)
            if other and other.number:
                steps.people.switch_to(other.number)

    def _name_the_action(self) -> None:
        """Say what the body is doing, unless the verdict beside it does."""
        ui, work, frame = self._ui, self.result.assessment, self.playhead.frame
        deciding, said = self.result.findings.deciding, readout_at(work, frame)
        worst = deciding.typical.frames if deciding and self._context.step is Step.VERDICT else slice(0, 0)
        if said and not (worst.start <= frame < worst.stop or self.view3d.scene.open or ui.notice or self.steps.stale):
            with caption(ui, "action"):
                write_risk(ui, said.risk, joined(": ", (said.title, said.line)), wrapped=False)

    def _shown_frame(self) -> ShownFrame:
        frame = self.playhead.frame
        return ShownFrame.of(self.result, frame, self._recording, self.steps.people.others_at(frame))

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
