"""The tab that tries the same task with another load, work height or body, and sets it beside the recorded one."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from imgui_bundle import imgui

from ...analysis.saving import save_result
from ...body.model import ShapedBody
from ...core.arrays import Floats
from ...core.files import unused_path
from ...core.language import Text, _, joined
from ...core.things import Things
from ...design.bodies import CHOICES, percentile_body
from ...ergonomics.change import LIMBS, Lock
from ...ergonomics.findings import Findings
from ...render.figure import Figure, figure_of
from ...reports.assessment.moment_pictures import matching_frames
from ...reports.verdict import what_decides
from ...results.action_wording import risk_text
from ...results.readout import peak_readout
from ...results.result import Result
from ...results.wording import UNDETERMINED_LABEL, clock, duration_text, risk_label
from ..panels.pointing import Handles
from ..panels.readout import draw_table, write_risk
from ..panels.scene_editor import SceneEditor
from ..panels.shown_frame import ShownFrame
from ..panels.view3d import Changed
from ..toolkit import theme
from ..toolkit.jobs import Job
from ..toolkit.ui import typed_number
from ..toolkit.widgets import enabled, equal_width, icon
from .context import TabContext

if TYPE_CHECKING:
    from ...design.improve.options import Improvement, Option
    from ...design.improve.population import Population

_BODIES = {_("As recorded"): None, **CHOICES}
_SAME_WORK_S = 1.0
_NUMBERS = {
    _("Load, kg"): ("load_kg", 1.0, _("In place of the task's loads")),
    _("Raise by, cm"): ("raise_m", 0.01, _("Raises everything that the hands work on. A negative number lowers it.")),
    _("Work at, cm"): (
        "work_height_m",
        0.01,
        _("The height that each lift starts from. If there are no lifts, this is the height of the hands."),
    ),
    _("End at, cm"): ("destination_height_m", 0.01, _("The height that each lift ends at")),
    _("Closer, cm"): ("closer_m", 0.01, _("Brings the work nearer to the feet")),
    _("Turn, °"): ("turn_deg", 1.0, _("The greatest angle at which a load lies to one side")),
    _("Lifts a minute"): ("lifts_per_min", 1.0, _("In place of the rate that was seen or stated")),
}
"""Each with its name in ``WhatIf``, its factor to that unit, and its tooltip."""


@dataclass(frozen=True, eq=False)
class Comparison:
    """A result, its what-if, and the figure of the what-if's body."""

    before: Result
    after: Result
    figure: Figure
    population: "Population | None" = None


def _worst(findings: Findings) -> dict[str, str]:
    """Return the verdict, and each method's figure at the key posture of its worst element, by label."""
    none = _("Infeasible") if findings.infeasible else UNDETERMINED_LABEL if findings.undetermined else "–"
    return {_("Risk"): none if findings.risk is None else risk_label(findings.risk), **peak_readout(findings)}


class WhatIfTab:
    """Takes a change, works out its ``Comparison`` as a job, and shows the worst figures of both."""

    def __init__(self, context: TabContext) -> None:
        self._context, self._ui = context, context.ui
        self._numbers: dict[Text, float | None] = dict.fromkeys(_NUMBERS)
        self._body = 0
        self._found: tuple[Result, Improvement] | None = None
        self.comparison: Comparison | None = None
        self._scene = SceneEditor(self._ui, (), lambda things: self._again(things=things))
        self.handles, self._dragging = Handles(self._dropped), False
        self._moved: Things | None = None
        """The what-if's scene, once the designer has changed it."""

    @property
    def tool(self) -> Handles | None:
        """For the 3D view, while hands and feet are dragged."""
        return self.handles if self.comparison and self._dragging else None

    def beside(self, frame: int) -> Changed | None:
        """Return the what-if to show. A comparison lapses when the task that it started from is edited."""
        if self.comparison and self.comparison.before is not self._context.result:
            self.comparison = None
        if not self.comparison:
            return None
        return Changed(ShownFrame.of(self.comparison.after, frame), self.comparison.figure, self._scene)

    def _compare(self, comparison: Comparison) -> None:
        """The first comparison goes to a moment at which the change shows."""
        first = self.comparison is None
        self.comparison, self._scene.things, change = comparison, comparison.after.scene or (), comparison.after.what_if
        self._scene.chosen = None if (self._scene.chosen or 0) >= len(self._scene.things) else self._scene.chosen
        self.handles.locked = {lock.limb for lock in change.locks} if change else ()
        if first and (frame := matching_frames(comparison.before, comparison.after)[0]) is not None:
            self._context.playhead.go_to(frame)

    def draw(self) -> None:
        """Draw into the current panel."""
        ui, context = self._ui, self._context
        context.show_selection(_("For all of the recording."))
        with enabled(context.job is None):
            if ui.main_button(_("Find improvements"), "wand_magic_sparkles", on=not self._found):
                self._improve()
        if self._found and self._found[0] is context.result:
            self._options(self._found[1])
        else:
            ui.remark(_("A digital human does the work again, with the smallest changes that bring the risk down."))
        if ui.fold(_("Try a change of your own")):
            self._own_change()
        if self.comparison:
            self._outcome(self.comparison)

    def _own_change(self) -> None:
        ui = self._ui
        for phrase, (_name, _factor, hint) in _NUMBERS.items():
            ui.field(phrase, self._numbers[phrase], partial(self._typed, phrase), _("as recorded"))
            ui.tip(hint)
        self._body = imgui.combo(ui.labelled(_("Body")), self._body, [ui.translate(name) for name in _BODIES])[1]
        ui.tip(_("P is the percentile of stature and mass among Korean adults"))
        width = equal_width(2)
        with enabled(self._context.job is None):
            if ui.button(_("Try it"), "play", on=True, width=width, hint=_("Then drag a hand, a foot or a support")):
                self._try()
        imgui.same_line()
        with enabled(self.comparison):
            if ui.button(_("Put away"), width=width):
                self.comparison = None

    def _typed(self, phrase: Text, text: str) -> None:
        self._numbers[phrase] = typed_number(text, phrase.rpartition(", ")[2])

    def _try(self) -> None:
        self._ui.finish_typing()
        size, self._moved = list(_BODIES.values())[self._body], None
        changes: dict[str, Any] = {
            name: number * factor
            for (name, factor, _hint), number in zip(_NUMBERS.values(), self._numbers.values(), strict=True)
            if number is not None
        }
        recorded, between_s = self._in_scene()
        # With nothing typed and no scene, the work as it is stands ready for a hand or a foot to be dragged.
        changes = changes or ({} if size or recorded.scene else {"raise_m": 0.0})
        scene = None if changes or size else recorded.scene
        self._start(lambda: size and percentile_body(*size), scene, changes | {"between_s": between_s})

    def _again(self, things: Things | None = None, locks: tuple[Lock, ...] | None = None) -> None:
        """Do the comparison's work again, in another scene or with other locks."""
        assert self.comparison and self.comparison.after.what_if
        change = self.comparison.after.what_if
        body, self._moved = self.comparison.after.body, self._moved if things is None else things
        scene = self._moved or (self._in_scene()[0].scene if change.in_scene and things is None else None)
        changes = change.of_the_work | {"locks": change.locks if locks is None else locks}
        if not (change.moves_work or change.sex or scene or changes["locks"]):
            changes["raise_m"] = 0.0
        self._start(lambda: body if change.sex else None, scene, changes)

    def _dropped(self, limb: str, point_m: Floats) -> None:
        assert self.comparison and self.comparison.after.what_if
        change = self.comparison.after.what_if
        x, y, z = point_m.tolist()
        lock = Lock(limb, (x, y, z), self._context.playhead.time_s)
        others = (each for each in change.locks if each.limb != limb or abs(each.time_s - lock.time_s) > _SAME_WORK_S)
        self._again(locks=(*others, lock))

    def _start(self, body: Callable[[], ShapedBody | None], scene: Things | None, changes: dict[str, Any]) -> None:
        before, avatar, recorded = self._context.result, self._context.avatar, self._in_scene()[0]

        def work(job: Job) -> Comparison:
            from ...design.what_if import what_if

            after = what_if(recorded, body=body(), scene=scene, progress=job.progress, **changes)
            after.findings  # noqa: B018  Worked out here, off the window's thread.
            return Comparison(before, after, figure_of(after.body, avatar))

        self._context.start(_("Trying it"), work, self._compare)

    def _in_scene(self) -> tuple[Result, tuple[float, float] | None]:
        """Return the result in the scene as it is now, and the selection."""
        context = self._context
        scene, span = context.editor.stored.scene, context.playhead.selection
        result = context.result if scene is context.result.scene else replace(context.result, scene=scene)
        return result, span and (span.start_s, span.end_s)

    def _improve(self) -> None:
        from ...design.improve.run import PAGE, improve

        context, lang, (recorded, between_s) = self._context, self._ui.lang, self._in_scene()
        before, out = context.result, context.export_path(".options")

        def then(found: "Improvement") -> None:
            self._found = before, found
            self._ui.wrote(out / PAGE)
            if found.options:
                self._show(found.options[0])

        context.start(
            _("Searching"),
            lambda job: improve(recorded, out, between_s=between_s, lang=lang, progress=job.progress),
            then,
        )

    def _show(self, option: "Option") -> None:
        figure, before, self._moved = figure_of(option.result.body, self._context.avatar), self._context.result, None
        if len(option.result.motion.time_s) == len(before.motion.time_s):
            self._compare(Comparison(before, option.result, figure, option.population))
        elif change := option.result.what_if:  # The option is of an excerpt, and the window shows all of the recording.
            self._start(lambda: None, None, change.of_the_work)

    def _population(self, comparison: Comparison) -> None:
        from ...design.improve.page import population_rows
        from ...design.improve.population import population

        ui, context, change = self._ui, self._context, comparison.after.what_if
        if comparison.population:
            ui.remark(_("These shares are only for the work that was changed."))
            for label, share in population_rows([comparison.population]):
                ui.write(joined(": ", (label, getattr(share, "text", share))), wrapped=True)
            return
        with enabled(context.job is None):
            if ui.button(_("Try it on the population"), "people_group", width=-1) and change:
                recorded, changes = self._in_scene()[0], change.of_the_work
                context.start(
                    _("Trying it"),
                    lambda _job: replace(comparison, population=population(recorded, **changes)),
                    partial(setattr, self, "comparison"),
                )

    def _options(self, found: "Improvement") -> None:
        ui = self._ui
        for number, option in enumerate(found.options, 1):
            shown = bool(self.comparison and self.comparison.after.what_if == option.result.what_if)
            if ui.button(_("Option {number}", number=number), on=shown, width=-1):
                self._show(option)
            said = ui.translate(option.sentence)
            ui.write(said[:1].upper() + said[1:], wrapped=True)
        for note in found.notes:
            ui.remark(note)

    def _outcome(self, comparison: Comparison) -> None:
        ui, context = self._ui, self._context
        options = self._found[1].options if self._found else ()
        ui.heading(_("At the key postures"))
        columns = _worst(comparison.before.findings), _worst(comparison.after.findings)
        draw_table(
            ui, (_("As recorded"), _("What if")), {name: [(each[name], "") for each in columns] for name in columns[0]}
        )
        for name, findings in (
            (_("As recorded"), comparison.before.findings),
            (_("What if"), comparison.after.findings),
        ):
            if findings.risk is not None:
                risk = risk_text(findings.risk, findings.could_be)
                write_risk(ui, findings.risk, joined(". ", (joined(": ", (name, risk)), what_decides(findings))))
        if (missed := comparison.after.out_of_reach) is not None and missed.any():
            time = duration_text(float(comparison.after.assessment.duration_s[missed].sum()))
            colour = theme.DANGER if missed[context.playhead.frame] else theme.CAUTION
            ui.write(
                joined(" ", (icon("triangle_exclamation"), _("Out of reach for {time}", time=time))),
                colour,
                wrapped=True,
            )
        for note in comparison.after.notes:
            if note not in (*comparison.before.notes, *(each.sentence for each in options)):
                ui.remark(note)
        with enabled(context.job is None):
            self._dragging ^= ui.button(_("Drag a hand or a foot"), "hand", on=self._dragging, width=-1)
            context.playhead.playing &= not self._dragging
            locks = comparison.after.what_if.locks if comparison.after.what_if else ()
            for lock in locks:
                if ui.button(
                    joined(": ", (clock(lock.time_s), LIMBS[lock.limb])), "lock_open", width=-1, hint=_("Unlock")
                ):
                    self._again(locks=tuple(each for each in locks if each is not lock))
        self._population(comparison)
        with enabled(context.job is None):
            if ui.button(_("Write the comparison"), "file_lines", width=-1):
                self._write_report(comparison)

    def keep(self) -> None:
        """Store the what-if as a result of its own, and go on to that."""
        context, lang, comparison = self._context, self._ui.lang, self.comparison
        assert comparison
        folder = unused_path(context.editor.folder.parent, f"{context.editor.folder.name}-redesign", "")
        context.navigator.review(lambda job: save_result(comparison.after, folder, lang=lang))

    def _write_report(self, comparison: Comparison) -> None:
        from ...reports.comparison import compare

        context, lang = self._context, self._ui.lang
        page = context.export_path(".what-if.html")
        context.write_file(
            _("Writing the report"),
            page,
            lambda job: compare(comparison.before, comparison.after, page, lang=lang),
            browse=True,
        )
