"""The step in which the assessor names the work, signs, and gets the report as a PDF."""

import time
from functools import partial
from itertools import pairwise
from pathlib import Path

from imgui_bundle import imgui

from ...core.errors import InputError
from ...core.language import _
from ...ergonomics.task.items import ABOUT
from ...reports.signature import PAD_SHAPE, signature_jpeg
from ...results.wording import ABOUT_LABELS
from ..panels.steps import Step
from ..toolkit import theme
from ..toolkit.jobs import Job
from ..toolkit.widgets import enabled, equal_width, launch
from .context import TabContext


class SignStep:
    """A signature is never stored. It goes into one PDF, so it cannot come to stand under other scores."""

    def __init__(self, context: TabContext) -> None:
        self._context, self._ui = context, context.ui
        self._strokes: list[list[tuple[float, float]]] = []
        self._appendix = False
        self.written: Path | None = None

    def draw(self) -> None:
        """Draw into the current panel."""
        ui, context = self._ui, self._context
        self._cautions()
        for item in ABOUT:
            said, today = context.editor.edits.task.given(item), time.strftime("%Y-%m-%d") * (item == "date")
            ui.field(ABOUT_LABELS[item], said, partial(context.tell, item), today)
        self._appendix = imgui.checkbox(ui.translate(_("Add the appendix of all figures")), self._appendix)[1]
        self._pad()
        with enabled(context.job is None), ui.showing_errors():
            if ui.main_button(_("Sign and save the PDF"), "file_signature", on=bool(self._strokes)):
                self._write(signed=True)
            if ui.button(_("Clear"), "eraser", width=equal_width(3)):
                self._strokes = []
            imgui.same_line()
            if ui.button(_("Save it to sign on paper"), "print", width=-1):
                self._write(signed=False)
        if self.written and ui.link("written", _("Open {name}", name=self.written.name)):
            launch(self.written)

    def _cautions(self) -> None:
        ui, context = self._ui, self._context
        overview, before = context.overview, _("The report will say that the verdict is provisional.")
        if overview.waiting and ui.link("waiting", _("Actions that wait for you: {count}.", count=overview.waiting)):
            context.step = Step.ACTIONS
        if overview.verdict.provisional and ui.link("provisional", before):
            context.step = Step.MISSING
        if context.remarks and ui.link("remarks", _("Remarks on the recording: {count}.", count=len(context.remarks))):
            context.step = Step.VERDICT

    def _pad(self) -> None:
        corner, width = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x
        height, pen = width / PAD_SHAPE, imgui.get_window_draw_list()
        imgui.invisible_button("signature", (width, height))
        if imgui.is_item_activated():
            self._strokes.append([])
        if imgui.is_item_active():
            across, down = (imgui.get_mouse_pos() - corner) / height
            point = min(max(across, 0.0), PAD_SHAPE), min(max(down, 0.0), 1.0)
            self._strokes[-1] += [point] * (self._strokes[-1][-1:] != [point])
        pen.add_rect_filled(corner, imgui.get_item_rect_max(), imgui.get_color_u32(theme.WHITE), 4)
        pen.add_rect(corner, imgui.get_item_rect_max(), imgui.get_color_u32(theme.LINE), 4)
        if not self._strokes:
            hint = self._ui.translate(_("Sign here with the mouse"))
            middle = corner + (imgui.ImVec2(width, height) - imgui.calc_text_size(hint)) / 2
            pen.add_text(middle, imgui.get_color_u32(theme.FAINT), hint)
        for stroke in self._strokes:
            for start, end in pairwise(stroke):
                ends = (corner + imgui.ImVec2(*each) * height for each in (start, end))
                pen.add_line(next(ends), next(ends), imgui.get_color_u32(theme.ACCENT), 2)

    def _write(self, *, signed: bool) -> None:
        from ...analysis.export import ExportSettings, export

        ui, context = self._ui, self._context
        ui.finish_typing()
        if signed and not context.editor.edits.task.given("assessor"):
            raise InputError(_("Give your name as the assessor first."))
        if signed and not any(len(each) > 1 for each in self._strokes):
            raise InputError(_("Draw your signature in the white box first."))
        if signed and not context.editor.edits.task.given("date"):
            context.tell("date", time.strftime("%Y-%m-%d"))
        signature = signature_jpeg(self._strokes) if signed else None
        settings, task = (
            ExportSettings(ui.lang, appendix=self._appendix, signature=signature),
            context.editor.edits.task,
        )
        path, lang = context.export_path(".signed.pdf" if signed else ".pdf"), ui.lang

        def work(job: Job) -> None:
            if context.editor.unsaved:  # What is stored is then what was signed.
                context.editor.save(task, lang, report=False)
            export(context.editor.scored(task), path, settings)

        def then(_outcome: None) -> None:
            self.written, self._strokes = path, []
            ui.wrote(path)

        context.start(_("Writing the report"), work, then, can_stop=not signed)
