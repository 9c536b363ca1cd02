"""The tab in which a task is planned: actions between places that are clicked in the 3D view."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from imgui_bundle import imgui

from ...analysis.saving import save_result
from ...core.arrays import Floats
from ...core.errors import InputError
from ...core.language import _, joined
from ...core.result_folder import ABOUT
from ...core.things import Thing, Things
from ...core.units import require_centimetres
from ...design.bodies import CHOICES, percentile_body
from ...design.plans.editing import with_lock, with_place, without_step
from ...design.plans.files import read_plan, write_plan
from ...design.plans.result import simulate_plan
from ...design.plans.stations import point_of
from ...ergonomics.change import LIMBS
from ...results.result import Result
from ...simulate.plan import NOWHERE, STEPS, TIMED, USUAL_LOAD_M, Plan, Step
from ..edits import with_answers
from ..panels.pointing import Handles, Pane, Picker
from ..panels.scene_editor import SceneEditor
from ..panels.steps import footer_button
from ..toolkit import theme
from ..toolkit.jobs import Job
from ..toolkit.ui import typed_number
from ..toolkit.widgets import enabled, equal_width
from .context import TabContext

DRAFT_FILE = "plan.draft.csv"
"""In the result's folder: the plan as it has been edited since it was last simulated."""
_USUAL_KG, _USUAL_S, _PER_LINE = 10.0, 5.0, 3
_HANDS = {None: _("as usual"), "both": _("both"), "left": _("left"), "right": _("right")}
_MANNERS = {None: _("whichever is easier"), "squat": _("squat"), "stoop": _("stoop")}
_SIDES = _("Width, cm"), _("Height, cm"), _("Depth, cm")


class PlanTab:
    """Edits the plan of a simulated result, and is the 3D view's ``Tool`` while it is open."""

    def __init__(self, context: TabContext, scene: SceneEditor) -> None:
        assert context.result.plan
        self._context, self._ui, self._scene, self._draft = (
            context,
            context.ui,
            scene,
            context.editor.folder / DRAFT_FILE,
        )
        self._plan = self._simulated = replace(context.result.plan, things=context.result.scene or ())
        self._drafted = False
        if self._draft.exists() and self._draft.stat().st_mtime >= (context.editor.folder / ABOUT).stat().st_mtime:
            with self._ui.showing_errors(), suppress(FileNotFoundError):
                self._plan, self._drafted = read_plan(self._draft, scene.things), True
        self._adding: tuple[str, str] | None = None
        """The kind of step that waits for a click, and a lift's origin once that is clicked."""
        self._chosen: int | None = None
        self._body, self._dragging = 0, False
        self._picker, self.handles = Picker(self._picked), Handles(self._dropped)

    @property
    def plan(self) -> Plan:
        """In the scene as it is now."""
        return replace(self._plan, things=self._scene.things)

    def use(self, pane: Pane, joints_m: Floats, things: Things) -> bool:
        """Name the places in the view, and take a click or a drag there."""
        plan = self.plan
        for name in dict.fromkeys(
            [
                *(each.name for each in plan.places),
                *(each for step in plan.steps for each in (step.origin, step.place) if each),
            ]
        ):
            with suppress(InputError):  # Its support may have been removed. Simulating says so.
                pane.label(point_of(plan, name), name)
        self.handles.locked = {lock.limb for place in plan.places for lock in place.locks}
        tool = self._picker if self._adding else self.handles if self._dragging else None
        return bool(tool and tool.use(pane, joints_m, things))

    @property
    def picking(self) -> bool:
        """Whether a click in the view means a place, and not a thing to move."""
        return self._adding is not None

    @property
    def stale(self) -> bool:
        """Whether the scores are not those of the plan as it is now."""
        return bool(self._drafted or self._body or self.plan != self._simulated or not self._plan.steps)

    def keep_draft(self) -> None:
        """Call on leaving, once the result is stored. The draft then says that the scores lag the plan."""
        if self.stale:
            self._edit()

    def draw_footer(self) -> None:
        """Draw the button that simulates a ``stale`` plan."""
        with enabled(self._plan.steps and self._context.job is None):
            if footer_button(self._ui, _("Simulate"), "play"):
                self._simulate(lambda plan: plan)

    def draw(self) -> None:
        """Draw into the current panel."""
        ui, plan = self._ui, self.plan
        if (cycle_s := self._context.result.cycle_s) and not self.stale:
            ui.write(_("cycle time {seconds:.1f} s", seconds=cycle_s))
        elif cycle_s:
            ui.write(_("The plan has changed. Simulate it to get its scores."), theme.CAUTION, wrapped=True)
        self._kinds()
        for number, step in enumerate(plan.steps):
            if imgui.selectable(f"{number + 1}  {ui.translate(step.label)}###step {number}", number == self._chosen)[0]:
                ui.finish_typing()
                self._chosen = None if number == self._chosen else number
            if number == self._chosen:
                self._form(number, step)
        ui.heading(_("The cycle"))
        ui.field(_("Every, s"), plan.takt_s, lambda text: self._edit(takt_s=typed_number(text, "s")), _("no wait"))
        ui.field(
            _("Hours a day"),
            plan.hours_per_day,
            lambda text: self._edit(hours_per_day=typed_number(text)),
            _("not said"),
        )
        self._body = imgui.combo(ui.labelled(_("Body")), self._body, [*map(ui.translate, (_("As it is"), *CHOICES))])[1]
        with enabled(plan.steps and self._context.job is None):
            if self._context.result.cycle_s:
                self._dragging ^= ui.button(_("Drag a hand or a foot"), "hand", on=self._dragging, width=-1)
                self._context.playhead.playing &= not self._dragging
                self._locks(plan)
            if ui.button(_("Write the table"), "file_export", width=-1):
                path = self._context.export_path(".plan.csv")
                self._context.write_file(_("Exporting"), path, lambda job: write_plan(path, plan))

    def _kinds(self) -> None:
        ui, width = self._ui, equal_width(_PER_LINE)
        for at, (kind, name) in enumerate(STEPS.items(), 1):
            if ui.button(name, on=bool(self._adding and self._adding[0] == kind), width=width):
                self._adding = None if self._adding and self._adding[0] == kind else (kind, "")
                if kind in NOWHERE:
                    self._add(kind, "", "")
            if at % _PER_LINE and at < len(STEPS):
                imgui.same_line()
        if self._adding:
            kind, origin = self._adding
            asked = (
                _("Click where it is done.")
                if kind != "lift"
                else _("Click where the load ends.")
                if origin
                else _("Click where the load starts.")
            )
            ui.write(asked, theme.ACCENT, wrapped=True)
        elif not self._plan.steps:
            ui.remark(
                _("Add supports in the Scene panel. Then choose an action here, and click its place in the view.")
            )

    def _picked(self, thing: Thing | None, point_m: Floats) -> None:
        assert self._adding
        with self._ui.showing_errors():
            (kind, origin), (plan, name) = (
                self._adding,
                with_place(self.plan, thing, point_m, self._ui.translate(thing.label) if thing else ""),
            )
            if plan.things != self._scene.things:
                self._scene.set(plan.things)
            self._plan = plan
            if kind == "lift" and not origin:
                self._adding = kind, name
            else:
                self._add(kind, name, origin)

    def _add(self, kind: str, place: str, origin: str) -> None:
        steps, self._adding = self._plan.steps, None
        last = next((each for each in reversed(steps) if each.kind == "lift"), None)
        load = (last.load_kg, last.size_m) if last else (_USUAL_KG, None)
        step = Step(
            kind, place, origin, *(load if kind == "lift" else (None, None)), _USUAL_S if kind in TIMED else None
        )
        with self._ui.showing_errors():
            self._edit(steps=(*steps, step))
            self._chosen = len(steps)

    def _form(self, number: int, step: Step) -> None:
        ui, change = self._ui, partial(self._edit_step, number)
        imgui.indent(8)
        if step.kind == "lift":
            ui.field(_("Load, kg"), step.load_kg, lambda text: change(load_kg=typed_number(text, "kg")))
            for axis, phrase in enumerate(_SIDES):
                ui.field(
                    phrase, round(100 * (step.size_m or USUAL_LOAD_M)[axis]), partial(self._typed_side, number, axis)
                )
        else:
            ui.field(_("Time, s"), step.seconds, lambda text: change(seconds=typed_number(text, "s")))
        if step.kind in ("reach", "work", "hold"):
            height_cm = step.hand_height_m and round(100 * step.hand_height_m)
            ui.field(_("Hands at, cm"), height_cm, lambda text: change(hand_height_m=_metres(text)), _("on the place"))
        for phrase, name, words in ((_("Hands"), "hands", _HANDS), (_("Low work"), "manner", _MANNERS)) * (
            step.kind in ("lift", "reach", "work", "hold")
        ):
            changed, at = imgui.combo(
                ui.labelled(phrase), [*words].index(getattr(step, name)), [*map(ui.translate, words.values())]
            )
            if changed:
                with ui.showing_errors():
                    change(**{name: [*words][at]})
        width, steps = equal_width(2), self._plan.steps
        with ui.showing_errors():
            with enabled(number):
                if ui.button(_("Earlier"), "arrow_up", width=width):
                    self._edit(steps=(*steps[: number - 1], step, steps[number - 1], *steps[number + 1 :]))
                    self._chosen = number - 1
            imgui.same_line()
            if ui.button(_("Delete"), "trash", width=width):
                self._plan, self._chosen = without_step(self._plan, number), None
                self._edit()
        imgui.unindent(8)

    def _typed_side(self, number: int, axis: int, text: str) -> None:
        sides_m = [*(self._plan.steps[number].size_m or USUAL_LOAD_M)]
        sides_m[axis] = _metres(text) or USUAL_LOAD_M[axis]
        self._edit_step(number, size_m=tuple(sides_m))

    def _edit_step(self, number: int, **values: Any) -> None:
        steps = self._plan.steps
        self._edit(steps=(*steps[:number], replace(steps[number], **values), *steps[number + 1 :]))

    def _edit(self, **values: Any) -> None:
        """Every edit is on disk before it shows."""
        plan = replace(self.plan, **values)
        if plan.steps:
            write_plan(self._draft, plan, overwrite=True)
        else:
            self._draft.unlink(missing_ok=True)
        self._plan = plan

    def _locks(self, plan: Plan) -> None:
        for place in plan.places:
            for lock in place.locks:
                if self._ui.button(
                    joined(": ", (place.name, LIMBS[lock.limb])), "lock_open", width=-1, hint=_("Unlock")
                ):
                    freed = replace(place, locks=tuple(each for each in place.locks if each is not lock))
                    self._edit(places=tuple(freed if each is place else each for each in plan.places))

    def _dropped(self, limb: str, point_m: Floats) -> None:
        result = self._context.result
        joints_m = result.motion.joints_m[self._context.playhead.frame]
        self._simulate(lambda plan: with_lock(plan, result.body, joints_m, limb, point_m))

    def _simulate(self, change: Callable[[Plan], Plan]) -> None:
        self._ui.finish_typing()
        plan, before, lang, folder = self.plan, self._context.result, self._ui.lang, self._context.editor.folder
        size = [None, *CHOICES.values()][self._body]
        planned = {"name", "load_kg", "lifts_per_min", *["mass_kg", "stature_cm"] * bool(size)}
        planned |= {"hours_per_day"} if plan.hours_per_day != self._simulated.hours_per_day else set()
        entered = self._context.editor.edits.task

        def work(job: Job) -> Result:
            job.title = _("Simulating")
            result = simulate_plan(change(plan), percentile_body(*size) if size else before.body)
            task = with_answers(result.task, entered, but=planned)
            saved = save_result(replace(result, task=task, scoring=before.scoring), folder, lang=lang)
            self._draft.unlink(missing_ok=True)
            return saved

        self._context.navigator.review(work)


def _metres(text: str) -> float | None:
    require_centimetres(_("The length"), length_cm := typed_number(text, "cm"))
    return length_cm and length_cm / 100
