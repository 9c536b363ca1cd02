"""A study's overview. A click on a risk opens the moment behind it, and one on an open point leads to its form."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from imgui_bundle import imgui

from ...core.language import _, in_context, joined
from ...render.colours import rgb
from ...reports.document.cells import Cell, Table
from ...results.wording import NOT_ASSESSED_LABEL
from ...study.body_parts import BODY_PARTS
from ...study.columns import JOBS, PLAN, TASKS
from ...study.entries import Entry
from ...study.outcome import OpenPoint
from ...study.overview import STAGE_CODES, STAGES, Evidence, JobOverview, Measure, StudyOverview
from ...study.survey.cells import day_burdens, day_risk_cell, exposure_cell, provisional_note
from ...study.survey.ranking import EXPOSURE_NOTE, follow_up_table, workers_table
from ..panels.readout import risk_button, write_risk
from ..toolkit import theme
from ..toolkit.page import Navigator, Visit
from ..toolkit.ui import Ui
from ..toolkit.widgets import icon

_Item = TypeVar("_Item")
_FIRST, _MORE = 8, 50
"""A list shows this many entries at first, and this many more at each click."""
_TABLE = imgui.TableFlags_.borders_inner_h | imgui.TableFlags_.sizing_stretch_prop


class OverviewTab:
    """``go_to`` opens a row of a table, or starts it. If it is given columns, it shows those alone."""

    def __init__(
        self, ui: Ui, study: Path, navigator: Navigator, go_to: Callable[[str, Entry, Sequence[str]], None]
    ) -> None:
        self._ui, self._study, self._navigator, self._go_to = ui, study, navigator, go_to
        self._listed: dict[str, int] = {}

    def draw(self, overview: StudyOverview) -> None:
        """Draw into the current panel."""
        ui, outcome = self._ui, overview.outcome
        imgui.spacing()
        self._conclusions(overview.conclusions)
        ui.heading(_("Jobs, the most urgent first"))
        self._jobs(overview.jobs)
        raised = [_("▲ marks a job with many symptoms.")] * any(job.day.raised for job in overview.jobs)
        unsure = provisional_note(job.day for job in overview.jobs)
        ui.remark(joined(" ", (_("Click a risk to see the moment behind it."), *raised, *unsure)))
        imgui.push_style_var_x(imgui.StyleVar_.cell_padding, 12)
        halves = imgui.begin_table("halves", 2, imgui.TableFlags_.sizing_stretch_same)
        imgui.pop_style_var()
        if halves:
            imgui.table_next_column()
            ui.heading(_("Still missing"))
            self._points("missing", outcome.missing)
            if not outcome.missing:
                ui.write(_("Nothing is missing."), theme.GOOD)
            imgui.table_next_column()
            ui.heading(_("The plan's progress"))
            self._plan(overview)
            imgui.end_table()
        imgui.spacing()
        if outcome.workers and ui.fold(_("Each worker's day"), count=len(outcome.workers)):
            self._table(workers_table(outcome))
        if outcome.baseline and ui.fold(_("Beside the baseline")):
            self._table(follow_up_table(outcome, outcome.baseline))
        if outcome.remarks and ui.fold(in_context("study", "Remarks"), count=len(outcome.remarks)):
            self._points("remark", outcome.remarks)

    def _some(self, name: str, items: Sequence[_Item]) -> Iterator[tuple[int, _Item]]:
        return enumerate(items[: self._listed.get(name, _FIRST)])

    def _offer_more(self, name: str, items: Sequence[object]) -> None:
        count = self._listed.get(name, _FIRST)
        if len(items) > count and self._ui.link(f"more {name}", _("Show more, of {count:,}", count=len(items))):
            self._listed[name] = count + _MORE

    def _conclusions(self, sentences: Sequence[str]) -> None:
        """One to a line, in two columns."""
        half = (len(sentences) + 1) // 2
        if imgui.begin_table("conclusions", 2, imgui.TableFlags_.sizing_stretch_same):
            for column in (sentences[:half], sentences[half:]):
                imgui.table_next_column()
                for sentence in column:
                    self._ui.title(sentence, wrapped=True)
            imgui.end_table()

    def _jobs(self, jobs: list[JobOverview]) -> None:
        ui = self._ui
        columns = {
            "#": 0.3,
            in_context("study", "Job"): 2.2,
            _("Head count"): 0.8,
            _("Hours"): 0.55,
            _("Day's risk"): 1.1,
        }
        columns |= dict.fromkeys(BODY_PARTS.values(), 1.0) | {_("Exposure"): 0.8, _("Burden task no."): 1.9}
        imgui.push_style_var(imgui.StyleVar_.cell_padding, (3, 2))
        if imgui.begin_table("jobs", len(columns), _TABLE):
            for name, weight in columns.items():
                imgui.table_setup_column(name, imgui.TableColumnFlags_.width_stretch, weight)
            for name in columns:
                imgui.table_next_column()
                ui.write(name, theme.FAINT, wrapped=True)
            for at, job in self._some("jobs", jobs):
                self._job(at + 1, job)
            imgui.end_table()
        imgui.pop_style_var()
        self._offer_more("jobs", jobs)

    def _job(self, rank: int, job: JobOverview) -> None:
        ui, day = self._ui, job.day

        def cell() -> None:
            imgui.table_next_column()
            imgui.align_text_to_frame_padding()

        cell()
        ui.write(f"{rank}{'▲' * day.raised}")
        imgui.table_next_column()
        imgui.set_cursor_pos_y(imgui.get_cursor_pos_y() + 4)
        if ui.link(f"job {rank}", day.name):
            self._go_to(JOBS, Entry({"job": day.name}), ())
        for text in (day.people or "–", f"{day.hours:.1f}"):
            cell()
            ui.write(text)
        for name, evidence in (("day", job.worst), *((part, job.parts.get(part)) for part in BODY_PARTS)):
            cell()
            if evidence is None:
                ui.write(NOT_ASSESSED_LABEL if name == "day" else "–", theme.FAINT, wrapped=True)
            elif risk_button(
                ui, f"{name} {rank}", evidence.risk, evidence.text, day_risk_cell(day).text if name == "day" else ""
            ):
                self._visit(evidence)
        cell()
        ui.write(exposure_cell(day).text)
        ui.tip(EXPOSURE_NOTE)
        cell()
        ui.write(day_burdens(day), wrapped=True)

    def _visit(self, evidence: Evidence) -> None:
        """Typed values have no moment, so their form opens."""
        found = evidence.found
        if evidence.result and not (found and found.time_s is None):
            self._navigator.open(evidence.result, Visit(self._study, *((found.time_s, found.score) if found else ())))
        else:
            self._go_to(TASKS, evidence.task.entry, ())

    def _points(self, name: str, points: list[OpenPoint]) -> None:
        for at, point in self._some(name, points):
            if point.entry is None:
                self._ui.write(point.text, wrapped=True)
            elif self._ui.link(f"{name} {at}", point.text):
                if point.result:
                    self._navigator.open(point.result, Visit(self._study))
                else:
                    self._go_to(point.table, point.entry, point.columns)
        self._offer_more(name, points)

    def _plan(self, overview: StudyOverview) -> None:
        ui, measures = self._ui, overview.measures
        if not measures:
            ui.remark(_("No work that was assessed needs a measure."))
            return
        (left, top), width = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x
        inks = {stage: theme.colour_of(rgb(code[1:])[0]) for stage, code in STAGE_CODES.items()}
        for stage, count in overview.stages.items():
            corner, left = (left, top), left + width * count / len(measures)
            imgui.get_window_draw_list().add_rect_filled(corner, (left, top + 10), imgui.get_color_u32(inks[stage]))
        imgui.dummy((width, 10))
        imgui.push_font(None, 13)
        for stage, count in overview.stages.items():
            ui.write(icon("square"), inks[stage])
            imgui.same_line(spacing=3)
            ui.write(joined(" ", (STAGES[stage], count)), theme.FAINT)
            imgui.same_line(spacing=10)
        imgui.new_line()
        imgui.pop_font()
        for at, measure in self._some("measures", measures):
            ui.write(icon("square"), inks[measure.stage])
            imgui.same_line()
            self._measure(at, measure)
        self._offer_more("measures", measures)

    def _measure(self, at: int, measure: Measure) -> None:
        if self._ui.link(f"measure {at}", measure.text, room=170 * bool(measure.change)):
            self._go_to(PLAN, measure.entry, ())
        if measure.change:
            imgui.same_line()
            if self._ui.link(f"after {at}", measure.change) and measure.result:
                self._navigator.open(measure.result, Visit(self._study))

    def _table(self, table: Table) -> None:
        ui, shown = self._ui, [at for at, name in enumerate(table.header) if name]
        if imgui.begin_table(table.title, len(shown), _TABLE):
            for number, row in enumerate((table.header, *table.rows)):
                for cell in (Cell(each) if isinstance(each := row[at], str) else each for at in shown):
                    imgui.table_next_column()
                    if cell.risk is None:
                        ui.write(cell.text, theme.TEXT if number else theme.FAINT)
                    else:
                        write_risk(ui, cell.risk, cell.text, wrapped=False)
            imgui.end_table()
        for note in table.notes:
            ui.remark(note)
