"""The tab that tries the same task with another load, work height or body, and sets it beside the recorded one."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from imgui_bundle import imgui

from ...ergonomics.assessment import RISK_NAMES
from ...render.figure import Figure, figure_of
from ...results.result import Result
from ..panels.moment import Moment
from ..panels.readout import draw_table
from ..toolkit import theme
from ..toolkit.jobs import Job
from ..toolkit.ui import enabled, icon, shares, tip, typed_number, write

if TYPE_CHECKING:
    from .review import Review

BODIES = {
    "As recorded": None,
    "Woman, P5": ("female", 5),
    "Woman, P50": ("female", 50),
    "Man, P50": ("male", 50),
    "Man, P95": ("male", 95),
}
NUMBERS = {
    "Load, kg": ("load_kg", 1.0, "In place of the task's loads"),
    "Raise by, cm": ("raise_m", 0.01, "Moves all that the hands work on. A negative number lowers it."),
    "Work at, cm": ("work_height_m", 0.01, "The height that each lift starts from, or with no lifts the hands' height"),
}


@dataclass(frozen=True, eq=False)
class Trial:
    before: Result
    after: Result
    figure: Figure


class WhatIfTab:
    def __init__(self, review: "Review") -> None:
        self._review, self._ui = review, review.ui
        self._numbers: dict[str, float | None] = dict.fromkeys(NUMBERS)
        self._body = 0
        self.trial: Trial | None = None

    def beside(self, frame: int) -> tuple[Moment, Figure] | None:
        """Return the other body to show. A trial lapses when the task that it started from is edited."""
        if self.trial and self.trial.before is not self._review.result:
            self.trial = None
        return (Moment.of(self.trial.after, frame), self.trial.figure) if self.trial else None

    def draw(self) -> None:
        ui, review = self._ui, self._review
        for phrase, (_, _, hint) in NUMBERS.items():
            ui.field(phrase, self._numbers[phrase], partial(self._typed, phrase), ui.say("as recorded"))
            tip(ui.say(hint))
        self._body = imgui.combo(ui.labelled("Body"), self._body, [ui.say(name) for name in BODIES])[1]
        tip(ui.say("P is the percentile of stature and mass among Korean adults"))
        width = shares(2)
        with enabled(review.job is None):
            if ui.button("Try it", "play", on=True, width=width):
                self._try()
        imgui.same_line()
        with enabled(self.trial):
            if ui.button("Put away", width=width):
                self.trial = None
        if self.trial:
            self._outcome(self.trial)
        else:
            ui.remark("The hands stay on their targets and the feet in their places, and the motion is scored again.")

    def _typed(self, phrase: str, text: str) -> None:
        self._numbers[phrase] = typed_number(text)

    def _try(self) -> None:
        self._ui.finish_typing()
        before, avatar, chosen = self._review.result, self._review.avatar, list(BODIES.values())[self._body]
        load_kg, raise_m, work_height_m = (
            None if number is None else number * NUMBERS[phrase][1] for phrase, number in self._numbers.items()
        )

        def work(job: Job) -> Trial:
            from ...body.anthropometry.making import make_body
            from ...results.changes import what_if

            body = chosen and make_body(chosen[0], percentile=chosen[1], parts=1)
            after = what_if(
                before, load_kg=load_kg, raise_m=raise_m, work_height_m=work_height_m, body=body, progress=job.progress
            )
            _ = after.findings
            return Trial(before, after, figure_of(after.body, avatar))

        self._review.start("Trying it", work, partial(setattr, self, "trial"))

    def _outcome(self, trial: Trial) -> None:
        ui, review = self._ui, self._review
        ui.heading("At the worst")
        columns = self._figures(trial.before), self._figures(trial.after)
        draw_table(
            ui, ("As recorded", "What if"), {name: [(each[name], "") for each in columns] for name in columns[0]}
        )
        if (missed := trial.after.out_of_reach) is not None and missed.any():
            time = ui.words.duration(float(trial.after.assessment.duration_s[missed].sum()))
            ink = theme.DANGER if missed[review.playhead.frame] else theme.CAUTION
            write(f"{icon('triangle_exclamation')} {ui.say('Out of reach for {time}', time=time)}", ink, wrapped=True)
        with enabled(review.job is None):
            if ui.button("Write the comparison", "file_lines", width=-1):
                self._compare(trial)

    def _figures(self, result: Result) -> dict[str, str]:
        ui, findings = self._ui, result.findings
        peaks = {name.upper(): f"{peak.value:,}" + "†" * peak.marked for name, peak in findings.peaks.items()}
        indices = [lift.governing.index for lift in result.assessment.lifts if lift.governing and lift.governing.index]
        return {
            ui.say("Risk"): "–" if findings.risk is None else ui.words(f"risk.{RISK_NAMES[findings.risk]}"),
            **{"L5/S1, N" if name == "L5S1" else name: text for name, text in peaks.items()},
            "NIOSH LI": f"{max(indices):.2f}" if indices else "–",
        }

    def _compare(self, trial: Trial) -> None:
        from ...results.report.comparison import compare

        review, lang = self._review, self._ui.words.lang
        page = review.new_path(".what-if.html")
        review.write_page(page, lambda: compare(trial.before, trial.after, page, lang=lang))
