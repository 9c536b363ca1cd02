"""The step that asks for what a camera cannot see, as far as it could change the verdict."""

from imgui_bundle import imgui

from ...core.language import _
from ...results.wording import COLUMN_LABELS, NEEDS, clock
from ..edits import WHOLE, span_of
from ..panels.steps import Step
from ..toolkit import theme
from ..toolkit.widgets import icon
from .context import TabContext
from .task_tab import TaskTab

_QUESTIONS = {
    "load_kg": _("How heavy is the load? Enter 0 if the hands are empty."),
    "hours_per_day": _("For how many hours a day is this work done?"),
    "held": _("Is the load held only during lifts, or all the time?"),
    "hands": _("Which hands hold the load?"),
    "grip": _("How good is the grip? Handles are good, and a box with none is fair or poor."),
    "wrist": _("How are the wrists held? The camera cannot measure them."),
    "support": _("Do the arms or the trunk rest on anything?"),
    "hand_work": _("What kind of work do the hands do?"),
    "lifts_per_min": _("How many lifts are there in a minute of usual work?"),
    "effort": _("How hard does the hand work, from 0 for no effort to 10 for the greatest?"),
    "exertions_per_min": _("How often in a minute does the hand exert force?"),
    "duty_percent": _("For what share of the time does the hand exert force?"),
    "strokes": _("Is each stroke of the arm one exertion of the hand?"),
    "lever_cm": _("How far is the load from the hips, at most?"),
    "handling": _("Is the load pushed, pulled or carried?"),
    "initial_force_kg": _("What force starts it moving? Measure that with a gauge."),
    "sustained_force_kg": _("What force keeps it moving?"),
    "moves_per_min": _("How often in a minute is it moved?"),
    "distance_m": _("How far is it moved?"),
    "hand_height_cm": _("How high are the hands while they move it?"),
    "mass_kg": _("How heavy is the worker?"),
}
_ALWAYS = ("load_kg", "hours_per_day")
_PARTS_NAMED = 3


class QuestionsStep:
    """A question that has been answered stays, so that its answer can be changed."""

    def __init__(self, context: TabContext, task_tab: TaskTab) -> None:
        self._context, self._ui, self._task_tab = context, context.ui, task_tab
        self._asked = dict.fromkeys(_ALWAYS)

    def draw(self) -> None:
        """Draw into the current panel."""
        ui, context = self._ui, self._context
        needs = context.result.findings.needs
        self._asked |= dict.fromkeys(name for name in needs if name in _QUESTIONS)
        ui.remark(_("The marked answers could change the verdict. Each holds for the whole recording."))
        for name in self._asked:
            imgui.spacing()
            ui.write(icon("circle_question"), theme.CAUTION if name in needs else theme.LINE)
            imgui.same_line()
            ui.write(_QUESTIONS[name], wrapped=True)
            self._task_tab.form((name,), WHOLE)
            self._own_answers(name)
        for name in (name for name in needs if name not in _QUESTIONS):
            if ui.link(name, _("Also needed: {what}.", what=NEEDS.get(name, COLUMN_LABELS.get(name, name)))):
                context.step = Step.ACTIONS
        imgui.spacing()
        if not needs:
            ui.write(_("Nothing that could change the verdict is missing."), theme.GOOD, wrapped=True)
            if all(row.load_kg is None for row in context.result.assessment.conditions.rows):
                ui.remark(_("That assumes that no load is handled unseen. If one is, enter its weight."))
            if (mass := context.result.assessment.mass).log_error:
                least_kg, most_kg = mass.range_kg
                ui.remark(
                    _("That assumes that the worker weighs {least:.0f} to {most:.0f} kg.", least=least_kg, most=most_kg)
                )
        if ui.fold(_("All conditions, or part of the time")):
            imgui.push_id("all")
            self._task_tab.draw()
            imgui.pop_id()

    def _own_answers(self, name: str) -> None:
        rows = [row for row in self._context.editor.edits.task.rows if name in row.stated() and span_of(row) != WHOLE]
        if rows:
            self._ui.remark(_("Parts of the recording have their own answer, which stays."))
        for row in rows[:_PARTS_NAMED]:
            if isinstance(value := getattr(row, name), float):
                end_s = min(row.end_s, self._context.playhead.whole.end_s)
                said = _("{label} ({start} to {end}): {value:g}")
                self._ui.remark(
                    said(label=COLUMN_LABELS[name], start=clock(row.start_s), end=clock(end_s), value=value)
                )
