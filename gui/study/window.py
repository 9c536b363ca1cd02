"""A study's window: what it comes to, its tables, and its documents."""

import time
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from imgui_bundle import imgui

from ...core.errors import ErgodepthError
from ...core.files import file_state, unused_path
from ...core.language import _, in_context, joined
from ...core.result_folder import STUDY
from ...render.colours import RISK
from ...reports.document.cells import Cell, Table
from ...results.wording import BURDEN_CRITERIA
from ...study.columns import BURDENS, TABLES, TASKS
from ...study.outcome import StudyOutcome
from ...study.study import Study
from ...study.survey.document import conclusions
from ...study.survey.ranking import follow_up_table, ranking_table, workers_table
from ...study.symptoms.health_files import answers_read, handed_out
from ..options import WindowOptions
from ..panels.chrome import overlays, top_bar
from ..toolkit import theme
from ..toolkit.jobs import Job
from ..toolkit.layout import UNSCROLLED, panel
from ..toolkit.ui import Ui
from ..toolkit.widgets import close_on, enabled, icon
from .table_tab import TableTab

if TYPE_CHECKING:
    from ..toolkit.display import Display

_EXPORTS = {
    _("Survey"): ("survey", (".pdf", ".docx", ".html")),
    _("The study's tables"): ("survey", (".xlsx",)),
    _("Blank questionnaire"): ("questionnaire", (".pdf", ".docx")),
    _("Symptom results (health data)"): ("symptoms", (".pdf", ".docx")),
}
_LOOK_AGAIN_S = 4.0
"""Results can be rescored by other programs at any time."""
_POINTS_SHOWN = 200
_PHOTOS = (".jpg", ".jpeg", ".png", ".webp", ".heic")


class StudyWindow:
    """A ``WindowContent``, and a context manager that ends its work on leaving."""

    def __init__(self, display: "Display", study: Study, options: WindowOptions) -> None:
        self.ui, self._study = Ui(display, options.lang or study.lang), study
        self._tabs = {name: TableTab(self.ui, study, name) for name in TABLES}
        self._entries, self._state = study.entries, file_state(study.folder / STUDY)
        self.outcome: StudyOutcome | str | None = None
        """Or why there is none."""
        self._updating: Job | None = None
        self._exporting: Job | None = None
        self._due_s = 0.0
        self._opening: str | None = None
        """The table whose tab is to come to the front."""
        display.window.set_caption(f"{study.folder.resolve().name} – ergodepth")

    @property
    def busy(self) -> bool:
        return bool(self._updating or self._exporting)

    @property
    def needs_redraw(self) -> bool:
        return any(job and job.done for job in (self._updating, self._exporting))

    def draw(self) -> None:
        """Draw the bar, and under it the tab that is open."""
        ui = self.ui
        self._catch_up()
        with ui.frame():
            with top_bar(ui):
                self._bar()
            with panel("page", UNSCROLLED):
                if imgui.begin_tab_bar("study", imgui.TabBarFlags_.draw_selected_overline):
                    self._tab(_("Findings"), None)
                    for name, table in TABLES.items():
                        self._tab(table.title, name)
                    imgui.end_tab_bar()
            overlays(ui)

    def _tab(self, title: str, table: str | None) -> None:
        flags = imgui.TabItemFlags_.set_selected if table and table == self._opening else 0
        if not imgui.begin_tab_item(f"{self.ui.translate(title)}###tab {title}", None, flags)[0]:
            return
        self._opening = None if table == self._opening else self._opening
        imgui.begin_child(title)
        if table:
            self._tabs[table].draw(self._entries)
        else:
            self._findings()
        imgui.end_child()
        imgui.end_tab_item()
        if dropped := self.ui.display.input.dropped:
            self.ui.display.input.dropped = None
            with self.ui.showing_errors():
                self._take(dropped, table)

    def _take(self, path: Path, table: str | None) -> None:
        if path.suffix.lower() in (".xlsx", ".csv"):
            self.ui.notify(joined(" ", (_("Read {path}.", path=path), *self._study.read(path))))
        elif table == TASKS:
            self._tabs[TASKS].take_file(
                self._entries, "photos" if path.suffix.lower() in _PHOTOS else "recordings", path
            )
        else:
            self.ui.notify(_("Drop a recording or a photograph while its unit task is open."))

    def _catch_up(self) -> None:
        if (state := file_state(self._study.folder / STUDY)) != self._state:
            with self.ui.showing_errors():
                self._state, self._due_s, self._entries = state, 0.0, self._study.entries
        for name in ("_updating", "_exporting"):
            if (job := getattr(self, name)) and job.done:
                setattr(self, name, None)
                self.ui.finish(job)

    def _update(self, job: Job) -> StudyOutcome | str:
        try:
            return self._study.outcome(lambda _name, done, total: job.progress(done, total))
        except (ErgodepthError, OSError) as error:
            return joined("", (error,))
        finally:
            self._due_s = self._due_s and time.monotonic() + _LOOK_AGAIN_S

    def _bar(self) -> None:
        ui = self.ui
        with enabled(not self._exporting):
            if ui.command(_("Export"), "file_export"):
                imgui.open_popup("export")
        if imgui.begin_popup("export"):
            close_on()
            for name, (form, suffixes) in _EXPORTS.items():
                for suffix in suffixes:
                    if imgui.menu_item_simple(f"{ui.translate(name)} ({suffix})###{form}{suffix}"):
                        self._export(form, suffix)
            imgui.end_popup()
        imgui.same_line(spacing=16)
        ui.title(self._study.folder.resolve().name)
        if job := self._exporting or (
            self._updating if self.outcome is None or (self._updating and self._updating.share) else None
        ):
            imgui.same_line(spacing=16)
            ui.progress(job, 200)

    def _export(self, form: str, suffix: str) -> None:
        self.ui.finish_typing()
        path = unused_path(self._study.folder / ("health" if form == "symptoms" else "documents"), form, suffix)
        write = partial(self._study.export, path, form=form, lang=self.ui.lang)
        self._exporting = Job(
            _("Exporting"), lambda job: write(), lambda done: self.ui.notify(_("Wrote {path}", path=path))
        )

    def _findings(self) -> None:
        ui, outcome = self.ui, self.outcome
        if not self.busy and time.monotonic() > self._due_s:
            self._due_s = time.monotonic() + _LOOK_AGAIN_S
            self._updating = Job(_("Scoring"), self._update, partial(setattr, self, "outcome"))
        outside = _("A folder outside the study, for coded questionnaires and their key")
        ui.field(_("Hand out questionnaires"), "", self._hand_out, outside, 190)
        ui.field(
            _("Symptom answers"), "", self._read_answers, _("The path of the filled-in table. No name is stored."), 190
        )
        if isinstance(outcome, StudyOutcome):
            ui.write(joined(" ", conclusions(outcome)), wrapped=True)
            tables = [ranking_table(outcome), workers_table(outcome)]
            for table in tables + ([follow_up_table(outcome, outcome.baseline)] if outcome.baseline else []):
                self._table(table)
            self._proposals(outcome)
            ui.heading(_("Open points and remarks"))
            for point in outcome.open_points[:_POINTS_SHOWN]:
                ui.write(point, wrapped=True)
        elif outcome:
            ui.write(outcome, theme.DANGER, wrapped=True)
        ui.remark(_("Drop a workbook here to read it, or a recording or a photograph on its unit task."))

    def _proposals(self, outcome: StudyOutcome) -> None:
        """Each button opens a new ruling, which still needs its reason."""
        ui, proposals = self.ui, outcome.proposals[:_POINTS_SHOWN]
        if proposals:
            ui.heading(_("Burden tasks that the camera proposes"))
        for at, (task, number) in enumerate(proposals):
            imgui.push_id(at)
            for ruling, label in (
                ("confirm", in_context("ruling", "Confirm")),
                ("reject", in_context("ruling", "Reject")),
            ):
                if ui.button(label, width=90):
                    self._tabs[BURDENS].begin(
                        {"job": task.entry["job"], "task": task.name, "number": str(number), "ruling": ruling}
                    )
                    self._opening = BURDENS
                imgui.same_line()
            imgui.pop_id()
            ui.write(
                joined(" · ", (task.entry["job"], task.name, joined(". ", (number, BURDEN_CRITERIA[number])))),
                wrapped=True,
            )

    def _hand_out(self, typed: str) -> None:
        if name := typed.strip().strip('"'):
            folder, lang = Path(name).expanduser(), self.ui.lang
            self._exporting = Job(
                _("Exporting"),
                lambda job: self._study.hand_out(folder, lang=lang),
                lambda count: self.ui.notify(handed_out(count, folder.resolve())),
            )

    def _read_answers(self, typed: str) -> None:
        if path := typed.strip().strip('"'):
            count, self._due_s = self._study.read_symptoms(path), 0.0
            self.ui.notify(answers_read(count, self._study.list_follow_ups(path, lang=self.ui.lang)))

    def _table(self, table: Table) -> None:
        ui, shown = self.ui, [at for at, name in enumerate(table.header) if name]
        if not table.rows:
            return
        ui.heading(table.title)
        flags = imgui.TableFlags_.borders_inner_h | imgui.TableFlags_.sizing_stretch_prop
        if imgui.begin_table(table.title, len(shown), flags):
            for number, row in enumerate((table.header, *table.rows)):
                for cell in (Cell(each) if isinstance(each := row[at], str) else each for at in shown):
                    imgui.table_next_column()
                    if cell.risk is not None:
                        ui.write(icon("square"), theme.colour_of(RISK[cell.risk]))
                        imgui.same_line()
                    ui.write(cell.text, theme.TEXT if number else theme.FAINT)
            imgui.end_table()
        for note in table.notes:
            ui.write(note, theme.FAINT, wrapped=True)

    def __enter__(self) -> "StudyWindow":
        return self

    def __exit__(self, *_: object) -> None:
        self.ui.finish_typing()
        if self._updating:
            self._updating.cancelled = True
        for job in filter(None, (self._updating, self._exporting)):
            job.wait()
