"""The steps of a result's review: which one the user is at, and what it puts in the tools and the 3D view."""

from collections.abc import Callable
from itertools import pairwise

from imgui_bundle import imgui

from ...core.language import _
from ..panels.pointing import Tool
from ..panels.scene_editor import SceneEditor
from ..panels.steps import (
    FILMING,
    OF_A_PLAN,
    OF_A_RECORDING,
    Step,
    draw_steps,
    footer_button,
    next_button,
    step_button,
    step_panel,
)
from ..panels.timeline_plot import TimelinePlot
from ..panels.timeline_rows import ROWS
from ..panels.view3d import Changed
from ..toolkit.layout import UNSCROLLED
from ..toolkit.widgets import icon
from .actions_step import ActionsStep
from .context import TabContext
from .label_tab import LabelTab
from .people_tab import PeopleTab
from .plan_tab import PlanTab
from .questions_step import QuestionsStep
from .sign_step import SignStep
from .task_tab import TaskTab
from .verdict_step import VerdictStep
from .what_if_tab import WhatIfTab

_BUTTON_MARGIN = 18
_WITH_DETAILS = (Step.ACTIONS, Step.PEOPLE, Step.LABELS)
"""These start with the column of the depth image and the frame's numbers."""


class ReviewSteps:
    """Draws the bar of steps and the tools. The step itself is the context's."""

    def __init__(self, context: TabContext, scene: SceneEditor, timeline: TimelinePlot) -> None:
        self._context, self._ui, self._timeline, result = context, context.ui, timeline, context.result
        self.people, self._labels, self._task = PeopleTab(context), LabelTab(context), TaskTab(context)
        self._actions, self.sign, self._what_if = ActionsStep(context), SignStep(context), WhatIfTab(context)
        self.plan = PlanTab(context, scene) if result.plan and not result.what_if else None
        self._draws: dict[Step, Callable[[], None]] = {
            Step.VERDICT: VerdictStep(context, self._show_worst).draw,
            Step.ACTIONS: self._actions.draw,
            Step.MISSING: QuestionsStep(context, self._task).draw,
            Step.SIGN: self.sign.draw,
            Step.REDESIGN: self._what_if.draw,
        }
        self._order: tuple[Step, ...] = OF_A_RECORDING
        self._aside = {Step.PEOPLE: self.people.draw, Step.LABELS: self._labels.draw}
        if self.plan:  # Nothing was filmed of a plan, so it has nothing to label and nobody else.
            self._order, self._aside, self._draws[Step.PLAN] = OF_A_PLAN, {}, self.plan.draw
            if not result.cycle_s:
                context.step, scene.open = Step.PLAN, not scene.things
        if result.what_if:  # It is the redesign.
            self._order = tuple(each for each in OF_A_RECORDING if each not in (*FILMING, Step.REDESIGN))
        self._scene, self._details = scene, dict.fromkeys(_WITH_DETAILS, True)

    @property
    def stale(self) -> bool:
        """Whether a plan waits to be simulated. Until it is, its scores are neither shown nor written."""
        return bool(self.plan and self.plan.stale)

    @property
    def details(self) -> bool:
        """Whether the right-hand column shows."""
        return self._details.get(self._context.step, False) and not self.stale

    @property
    def tool(self) -> Tool | None:
        """What takes the mouse in the 3D view."""
        return {Step.PLAN: self.plan, Step.REDESIGN: self._what_if.tool}.get(self._context.step)

    def changed(self, frame: int) -> Changed | None:
        """Return the what-if that stands beside a frame."""
        changed = self._what_if.beside(frame)
        return changed if self._context.step is Step.REDESIGN else None

    def draw(self) -> None:
        """Draw both panels, and act on the shortcuts of every step."""
        ui, context, stale = self._ui, self._context, self.stale
        step = context.step = Step.PLAN if stale else context.step
        following = dict(pairwise(self._order)).get(step)
        designed = step is Step.REDESIGN and self._what_if.comparison and not context.job
        with step_panel(ui, step, footer=bool(following or designed)):
            (self._draws | self._aside)[step]()
        if self.plan and stale:
            self.plan.draw_footer()
        elif following and next_button(ui, following):
            self.go(following)
        if designed and footer_button(ui, _("Keep this design as a result"), "floppy_disk"):
            self._what_if.keep()
        with ui.panel("steps", UNSCROLLED) as box:
            waiting = {
                Step.CAMERA: len(context.result.motion.faults),
                Step.ACTIONS: context.overview.waiting,
                Step.MISSING: len(context.result.findings.needs),
            }
            possible = {Step.PLAN} if stale else {*self._order} - {*FILMING}
            self.go(draw_steps(ui, self._order, context.step, possible, {} if stale else waiting))
            captions = [
                *(ui.translate(each.caption) for each in self._aside),
                f"{icon('sliders')}  {ui.translate(_('Details'))}",
            ]
            imgui.same_line(box.width - sum(imgui.calc_text_size(each).x + _BUTTON_MARGIN for each in captions) - 10)
            for each in self._aside:
                if step_button(ui, each, each.caption, on=each is step):
                    self.go(each)
            hint = _("The depth image, and this frame's angles and scores")
            self._details[step] = self._details.get(step, False)
            self._details[step] ^= ui.command(_("Details"), "sliders", on=self._details[step], hint=hint)
        if context.step is Step.LABELS:
            self._labels.keys()
        self._task.keys()

    def go(self, step: Step) -> None:
        """Show another step."""
        if step is not self._context.step:
            self._ui.finish_typing()
            # A selection that was left over would silently narrow what the next step does.
            self._context.step, self._context.playhead.selection = step, None
            self._scene.open = False
            if step is Step.LABELS:
                self._timeline.rows = ROWS
            elif step is Step.VERDICT and (moments := self._context.result.findings.moments):
                self._context.playhead.playing = False
                self._context.playhead.go_to(moments[0])

    def _show_worst(self) -> None:
        self.go(Step.ACTIONS)
        self._actions.show_worst()
