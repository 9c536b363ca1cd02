"""The tab that tries the same task with another load, work height or body, and sets it beside the recorded one."""

from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from imgui_bundle import imgui

from ...core.language import Text, _, joined
from ...ergonomics.findings import Findings
from ...render.figure import Figure, figure_of
from ...reports.verdict import what_decides
from ...results.action_wording import risk_text
from ...results.readout import peak_readout
from ...results.result import Result
from ...results.wording import UNDETERMINED_LABEL, duration_text, risk_label
from ..panels.readout import draw_table, write_risk
from ..panels.shown_frame import ShownFrame
from ..toolkit import theme
from ..toolkit.jobs import Job
from ..toolkit.ui import typed_number
from ..toolkit.widgets import enabled, equal_width, icon
from .context import TabContext

if TYPE_CHECKING:
    from ...design.improve.options import Improvement, Option
    from ...design.improve.population import Population

_BODIES = {
    _("As recorded"): None,
    _("Woman, P5"): ("female", 5),
    _("Woman, P50"): ("female", 50),
    _("Man, P50"): ("male", 50),
    _("Man, P95"): ("male", 95),
}
_NUMBERS = {
    _("Load, kg"): ("load_kg", 1.0, _("In place of the task's loads")),
    _("Raise by, cm"): ("raise_m", 0.01, _("Moves all that the hands work on. A negative number lowers it.")),
    _("Work at, cm"): (
        "work_height_m",
        0.01,
        _("The height that each lift starts from, or with no lifts the hands' height"),
    ),
    _("End at, cm"): ("destination_height_m", 0.01, _("The height that each lift ends at")),
    _("Closer, cm"): ("closer_m", 0.01, _("Brings the work nearer to the feet")),
    _("Turn, °"): ("turn_deg", 1.0, _("The most that a load lies to one side")),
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

    def beside(self, frame: int) -> tuple[ShownFrame, Figure] | None:
        """Return the other body to show. A comparison lapses when the task that it started from is edited."""
        if self.comparison and self.comparison.before is not self._context.result:
            self.comparison = None
        return (ShownFrame.of(self.comparison.after, frame), self.comparison.figure) if self.comparison else None

    def draw(self) -> None:
        """Draw into the current panel."""
        ui, context = self._ui, self._context
        context.show_selection(_("For all of the recording."))
        for phrase, (_name, _factor, hint) in _NUMBERS.items():
            ui.field(phrase, self._numbers[phrase], partial(self._typed, phrase), _("as recorded"))
            ui.tip(hint)
        self._body = imgui.combo(ui.labelled(_("Body")), self._body, [ui.translate(name) for name in _BODIES])[1]
        ui.tip(_("P is the percentile of stature and mass among Korean adults"))
        width = equal_width(2)
        with enabled(context.job is None):
            if ui.button(_("Try it"), "play", on=True, width=width):
                self._try()
        imgui.same_line()
        with enabled(self.comparison):
            if ui.button(_("Put away"), width=width):
                self.comparison = None
        with enabled(context.job is None):
            if ui.button(_("Find improvements"), "wand_magic_sparkles", width=-1):
                self._improve()
        if self._found and self._found[0] is context.result:
            self._options(self._found[1])
        if self.comparison:
            self._outcome(self.comparison)
        else:
            ui.remark(
                _("The hands stay on their targets and the feet in their places, and the motion is scored again.")
            )

    def _typed(self, phrase: Text, text: str) -> None:
        self._numbers[phrase] = typed_number(text, phrase.rpartition(", ")[2])

    def _try(self) -> None:
        self._ui.finish_typing()
        before, avatar, chosen = self._context.result, self._context.avatar, list(_BODIES.values())[self._body]
        changes: dict[str, Any] = {
            name: number * factor
            for (name, factor, _hint), number in zip(_NUMBERS.values(), self._numbers.values(), strict=True)
            if number is not None
        }
        recorded, between_s = self._in_scene()

        def work(job: Job) -> Comparison:
            from ...design.improve.population import percentile_body
            from ...design.what_if import what_if

            body = chosen and percentile_body(*chosen)
            scene = None if changes or body else recorded.scene
            after = what_if(recorded, body=body, scene=scene, between_s=between_s, progress=job.progress, **changes)
            after.findings  # noqa: B018  Worked out here, off the window's thread.
            return Comparison(before, after, figure_of(after.body, avatar))

        self._context.start(_("Trying it"), work, partial(setattr, self, "comparison"))

    def _in_scene(self) -> tuple[Result, tuple[float, float] | None]:
        """Return the result in the scene as it is now, and the selection."""
        context = self._context
        scene, span = context.editor.stored.scene, context.playhead.selection
        result = context.result if scene is context.result.scene else replace(context.result, scene=scene)
        return result, span and (span.start_s, span.end_s)

    def _improve(self) -> None:
        from ...design.improve.run import improve

        context, lang, (recorded, between_s) = self._context, self._ui.lang, self._in_scene()
        before, out = context.result, context.export_path(".options")

        def then(found: "Improvement") -> None:
            self._found = before, found
            self._ui.notify(_("Wrote {path}", path=out))
            if found.options:
                self._show(found.options[0])

        context.start(
            _("Searching"),
            lambda job: improve(recorded, out, between_s=between_s, lang=lang, progress=job.progress),
            then,
        )

    def _show(self, option: "Option") -> None:
        figure = figure_of(option.result.body, self._context.avatar)
        self.comparison = Comparison(self._context.result, option.result, figure, option.population)

    def _population(self, comparison: Comparison) -> None:
        from ...design.improve.page import population_rows
        from ...design.improve.population import population

        ui, context, change = self._ui, self._context, comparison.after.what_if
        if comparison.population:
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
            shown = bool(self.comparison and self.comparison.after is option.result)
            if ui.button(_("Option {number}", number=number), on=shown, width=-1):
                self._show(option)
            ui.write(option.sentence, wrapped=True)
        for note in found.notes:
            ui.remark(note)

    def _outcome(self, comparison: Comparison) -> None:
        ui, context = self._ui, self._context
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
        self._population(comparison)
        with enabled(context.job is None):
            if ui.button(_("Write the comparison"), "file_lines", width=-1):
                self._write_report(comparison)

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
