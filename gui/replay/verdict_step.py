"""The step that a result opens on: one risk, one score and one sentence."""

from collections.abc import Callable

from imgui_bundle import imgui

from ...core.language import _, joined
from ...reports.assessment.tables_verdict import simulation_notes
from ...reports.document.cells import MARK_NOTE
from ...reports.verdict import needs_text, too_short
from ...results.action_wording import action_score, action_title
from ...results.causes import causes_of
from ...results.wording import BURDEN_CRITERIA, BURDEN_LABELS, MARK
from ..panels.readout import draw_banner
from ..panels.steps import Step
from ..toolkit import theme
from ..toolkit.widgets import enabled
from .context import TabContext


class VerdictStep:
    """What the verdict rests on is folded away. ``show_worst`` leads to the action that set it."""

    def __init__(self, context: TabContext, show_worst: Callable[[], object]) -> None:
        self._context, self._ui, self._show_worst = context, context.ui, show_worst

    def draw(self) -> None:
        """Draw into the current panel."""
        ui, context = self._ui, self._context
        verdict, findings = context.overview.verdict, context.result.findings
        draw_banner(ui, verdict.full_title, verdict.risk, large=True)
        imgui.spacing()
        if verdict.risk is not None and findings.deciding and (score := action_score(findings.deciding.typical)):
            worst = findings.deciding.typical
            ui.title(score, 28, wrapped=True)
            causes = (each.cause for each in causes_of(context.result.assessment, worst)[:1])
            self._sentence(joined("", (joined(": ", (action_title(worst), *causes)), ".")))
            ui.remark(verdict.meaning)
            if MARK in score:
                ui.remark(MARK_NOTE)
        else:
            self._sentence(verdict.action)
        if verdict.risk is None:
            ui.write(joined(" ", verdict.reasons), theme.DANGER, wrapped=True)
        for note in simulation_notes(context.result)[:1] * bool(context.result.what_if):
            ui.write(note, theme.ACCENT, wrapped=True)
        imgui.spacing()
        described = context.result.recording and any(each.cause != "steep" for each in context.result.motion.faults)
        if described and ui.main_button(_("Describe the camera"), "camera"):
            context.navigator.describe(context.result)
        if findings.deciding and ui.main_button(_("Show the worst action"), "play", on=False):
            self._show_worst()
        imgui.spacing()
        self._cautions()
        if verdict.risk is not None and ui.fold(_("What it rests on")):
            for reason in verdict.reasons:
                ui.remark(reason)
        if ui.fold(_("Korean burden tasks")):
            self._burden()
        if (
            context.result.recording
            and not (described or context.result.what_if)
            and ui.fold(_("Does the body look wrong?"))
        ):
            ui.remark(
                _("If left and right are swapped, or the size is wrong, the file may describe its camera wrongly.")
            )
            with enabled(context.job is None):
                if ui.button(_("Describe the camera"), "camera", width=-1):
                    context.navigator.describe(context.result)

    def _sentence(self, text: str) -> None:
        imgui.push_font(None, 17)
        self._ui.write(text, wrapped=True)
        imgui.pop_font()

    def _cautions(self) -> None:
        """Say what could still change the verdict, each with the way to its step."""
        ui, context = self._ui, self._context
        overview, visit = context.overview, context.visit
        if overview.verdict.provisional and ui.link("provisional", overview.verdict.provisional):
            context.step = Step.MISSING
        if overview.waiting and ui.link("waiting", _("Actions that wait for you: {count}.", count=overview.waiting)):
            context.step = Step.ACTIONS
        for remark in (*overview.unseen, *context.remarks):
            ui.write(remark, theme.CAUTION, wrapped=True)
        for remark in too_short(context.result):
            ui.remark(remark)
        if visit and visit.score and visit.time_s is not None:
            action = context.result.assessment.action_at(context.playhead.frame_at(visit.time_s))
            if not action or action_score(action) != visit.score:
                differs = _("The study scores this moment as {score}, with the load and hours that were entered there.")
                ui.write(differs(score=visit.score), theme.CAUTION, wrapped=True)
        imgui.spacing()

    def _burden(self) -> None:
        ui = self._ui
        for burden in self._context.result.findings.burdens:
            open_ = burden.status == "needs_input"
            said = joined(": ", (BURDEN_LABELS[burden.status], *[needs_text(burden.needs)] * open_))
            said = _("Proposed. Confirm or reject it in a study.") if burden.proposed else said
            colour = theme.DANGER if burden.status == "applies" else theme.TEXT if open_ else theme.FAINT
            ui.write(joined(".  ", (burden.number, said)), colour, wrapped=True)
            (ui.remark if open_ or burden.status == "applies" else ui.tip)(BURDEN_CRITERIA[burden.number])
