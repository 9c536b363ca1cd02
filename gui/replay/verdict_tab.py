"""The tab that shows the verdict and what it rests on, and where the assessor has the last word."""

from functools import partial

from imgui_bundle import imgui

from ...core.errors import InputError
from ...core.language import Text, _, in_context, joined
from ...core.postures import POSTURES
from ...ergonomics.methods.entry import both_sides, span_text
from ...ergonomics.methods.registry import frame_methods
from ...ergonomics.task.items import ABOUT, ANGLES, SUB_SCORES, WORKER
from ...ergonomics.task.rows import TaskRow
from ...render.colours import RISK
from ...reports.verdict import Verdict, needs_text, verdict_of
from ...results.readout import points_line
from ...results.result import Result
from ...results.wording import (
    ABOUT_LABELS,
    BURDEN_CRITERIA,
    BURDEN_LABELS,
    KIND_LABELS,
    clock,
    item_label,
    posture_label,
)
from ..edits import WHOLE, Span, with_judgement, without_row
from ..panels.readout import DARK_FROM, draw_banner, draw_table
from ..toolkit import theme
from ..toolkit.ui import typed_number
from ..toolkit.widgets import close_on, enabled, equal_width
from .context import HOW_TO_SELECT, TabContext

_ITEMS = ("posture", *ANGLES, *SUB_SCORES, *WORKER)


class VerdictTab:
    """Changes are made over the selection, and each is signed with the name and the reason that stand in the tab."""

    def __init__(self, context: TabContext) -> None:
        self._context, self._ui = context, context.ui
        self._reason, self._item, self._value = "", "trunk_flexion_deg", ""
        self._worded: tuple[Result, Verdict] | None = None

    def draw(self) -> None:
        """Draw into the current panel."""
        ui, result = self._ui, self._context.result
        if not self._worded or self._worded[0] is not result:
            self._worded = result, verdict_of(result)
        verdict = self._worded[1]
        colour = theme.LINE if verdict.risk is None else theme.colour_of(RISK[verdict.risk])
        draw_banner(ui, verdict.title, colour, dark=(verdict.risk or 0) >= DARK_FROM)
        ui.write(verdict.action, wrapped=True)
        if verdict.provisional:
            ui.write(verdict.provisional, theme.CAUTION, wrapped=True)
        ui.remark(joined(" ", verdict.reasons))
        sections = {
            _("Moments"): self._moments,
            _("Your changes"): self._changes,
            _("Sub-scores of this frame"): self._sub_scores,
            _("Korean burden tasks"): self._burden,
            _("Site and remarks"): self._about,
        }
        for at, (title, draw) in enumerate(sections.items()):
            if imgui.collapsing_header(
                f"{ui.translate(title)}###{title}", imgui.TreeNodeFlags_.default_open * (at < 2)
            ):
                draw()

    def _moments(self) -> None:
        ui, result, playhead = self._ui, self._context.result, self._context.playhead
        for frame in result.findings.moments:
            if imgui.selectable(
                f"{clock(result.assessment.time_s[frame])}   {points_line(result.assessment, frame)}", False
            )[0]:
                playhead.go_to(frame)
        if result.findings.doubts:
            ui.remark(_("Worse, but not sure. Click one, and then accept or dismiss it:"))
        for doubt in result.findings.doubts:
            span = Span(doubt.start_s, doubt.end_s)
            if imgui.selectable(ui.translate(doubt_text(doubt)), playhead.selection == span)[0]:
                playhead.go_to(doubt.frame)
                playhead.selection = span

    def _changes(self) -> None:
        ui, context = self._ui, self._context
        task, width = context.editor.edits.task, equal_width(2)
        context.show_selection(HOW_TO_SELECT)
        ui.field(ABOUT_LABELS["assessor"], task.given("assessor"), partial(self._tell, "assessor"))
        ui.field(_("Reason"), self._reason, partial(setattr, self, "_reason"))
        with enabled(context.playhead.selection), ui.showing_errors():
            if ui.button(
                in_context("moment", "Accept"),
                "check",
                width=width,
                hint=_("Count its scores, and show it in the report"),
            ):
                self._sign("pin")
            imgui.same_line()
            if ui.button(in_context("moment", "Dismiss"), "ban", width=width, hint=_("Let it set no peak")):
                self._sign("dismiss")
        self._choose(_("Item"), "_item", {item: item_label(item) for item in _ITEMS})
        if self._item == "posture":
            self._choose(_("Value"), "_value", {name: posture_label(name) for name in POSTURES})
        else:
            ui.field(_("Value"), self._value, partial(setattr, self, "_value"))
        with enabled(context.playhead.selection or self._item in WORKER), ui.showing_errors():
            if ui.button(_("Override"), "pen", width=-1):
                self._sign("override")
        for at, row in enumerate(task.of_kind("override", "pin", "dismiss")):
            imgui.push_id(at)
            if ui.button(_("Remove"), "xmark", bare=True):
                context.edit(task=partial(without_row, row=row))
            imgui.pop_id()
            imgui.same_line()
            value = posture_label(row.value) if isinstance(row.value, str) else f"{row.value:g}"
            what = joined(" = ", (item_label(row.item), value)) if row.item else KIND_LABELS[row.kind]
            ui.write(joined("  ", (clock(row.start_s), what)), wrapped=True)
            ui.tip(f"{row.assessor}: {row.reason}")

    def _choose(self, phrase: Text, attribute: str, options: dict[str, str]) -> None:
        ui, chosen = self._ui, getattr(self, attribute)
        imgui.set_next_item_width(-1)
        if imgui.begin_combo(f"##{phrase}", ui.translate(options.get(chosen, "–")), imgui.ComboFlags_.height_large):
            for option, label in options.items():
                if imgui.selectable(f"{ui.translate(label)}###{option}", option == chosen)[0]:
                    setattr(self, attribute, option)
            close_on()
            imgui.end_combo()

    def _sign(self, kind: str) -> None:
        self._ui.finish_typing()
        context, item = self._context, self._item * (kind == "override")
        assessor = str(context.editor.edits.task.given("assessor") or "")
        if not (assessor and self._reason.strip()):
            raise InputError(_("Give your name and a reason first."))
        value = self._value if item == "posture" else typed_number(self._value, item) if item else ""
        span = WHOLE if item in WORKER else context.playhead.selection or WHOLE
        row = TaskRow(
            *span, kind, item=item, value="" if value is None else value, reason=self._reason.strip(), assessor=assessor
        )
        context.edit(task=partial(with_judgement, row=row))

    def _tell(self, item: str, text: str) -> None:
        self._context.edit(task=partial(with_judgement, row=TaskRow(kind="about", item=item, value=text.strip())))

    def _about(self) -> None:
        for item in ABOUT:
            if item != "assessor":
                self._ui.field(
                    ABOUT_LABELS[item], self._context.editor.edits.task.given(item), partial(self._tell, item)
                )

    def _sub_scores(self) -> None:
        assessment, frame = self._context.result.assessment, self._context.playhead.frame
        for method in frame_methods():
            if method.steps and assessment.scored[frame]:
                ranges, steps = assessment.step_ranges(method, frame), assessment.scores[method.key].steps
                imgui.push_id(method.key)
                self._ui.title(method.label)
                rows = [
                    (name, [(str(points), span_text(low, high) * (low != high)) for points, (low, high) in zip(
                        both_sides(getattr(steps, step), frame).tolist(), ranges[step].T.tolist(), strict=True
                    )])
                    for step, name in method.steps.items()
                ]  # fmt: skip
                draw_table(self._ui, (_("Left"), _("Right")), rows)
                imgui.pop_id()

    def _burden(self) -> None:
        ui = self._ui
        for burden in self._context.result.findings.burdens:
            open_ = burden.status == "needs_input"
            said = joined(": ", (BURDEN_LABELS[burden.status], *[needs_text(burden.needs)] * open_))
            colour = theme.DANGER if burden.status == "applies" else theme.TEXT if open_ else theme.FAINT
            ui.write(joined(".  ", (burden.number, said)), colour, wrapped=True)
            ui.tip(BURDEN_CRITERIA[burden.number])
