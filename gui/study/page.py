"""A study's page: its overview, its tables, and its documents."""

import math
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from imgui_bundle import imgui

from ...core.errors import ErgodepthError
from ...core.files import file_state, unused_path
from ...core.language import _, joined
from ...core.result_folder import STUDY, is_study
from ...study.columns import JOBS, TABLES, TASKS
from ...study.entries import Entry
from ...study.overview import StudyOverview, overview_of
from ...study.study import Study
from ...study.symptoms.health_files import answers_read, handed_out
from ..panels.chrome import bar_title
from ..toolkit import theme
from ..toolkit.file_dialog import Wanted
from ..toolkit.jobs import Job
from ..toolkit.layout import UNSCROLLED
from ..toolkit.page import Navigator, Page
from ..toolkit.ui import Ui
from ..toolkit.widgets import close_on, enabled
from .adding_work import AddingWork
from .overview_tab import OverviewTab
from .table_tab import PHOTOS, TableTab

_EXPORTS = {
    _("Survey"): ("survey", (".pdf", ".docx", ".html")),
    _("The study's tables"): ("survey", (".xlsx",)),
    _("Blank questionnaire"): ("questionnaire", (".pdf", ".docx")),
    _("Symptom results (health data)"): ("symptoms", (".pdf", ".docx")),
}
_LOOK_AGAIN_S = 4.0
"""Results can be rescored by other programs at any time."""
_QUIET_S = 0.7
"""A look that takes no longer shows no progress."""
_TEXT_WIDTH = 560
_TABLES = (".xlsx", ".csv")
_OVERVIEW, _SYMPTOMS = "overview", "symptoms"


class StudyPage(Page):
    """Each edit is stored at once, and the overview follows it."""

    def __init__(self, ui: Ui, study: Study, navigator: Navigator) -> None:
        self._ui, self._study = ui, study
        self.title, self.path, self.lang = study.folder.resolve().name, study.folder, study.lang
        self._tabs = {name: TableTab(ui, study, name, partial(setattr, self, "_opening", _OVERVIEW)) for name in TABLES}
        self._entries, self._state = study.entries, file_state(study.folder / STUDY)
        self._overview_tab = OverviewTab(ui, study.folder, navigator, self._go_to)
        self._adding = AddingWork(ui, study)
        self.overview: StudyOverview | str | None = None
        """Or why there is none."""
        self._updating: Job | None = None
        self._exporting: Job | None = None
        self._due_s = 0.0
        self._tab_open = _OVERVIEW
        self._opening: str | None = None
        """The tab that is to come to the front."""

    @property
    def busy(self) -> bool:
        return bool(self._updating or self._exporting)

    @property
    def needs_redraw(self) -> bool:
        return any(job and job.done for job in (self._updating, self._exporting))

    def draw(self) -> None:
        """Draw the tab that is open."""
        self._catch_up()
        tasks = self.overview.outcome.tasks if isinstance(self.overview, StudyOverview) else {}
        with self._ui.panel("page", UNSCROLLED):
            if imgui.begin_tab_bar("study", imgui.TabBarFlags_.draw_selected_overline):
                self._tab(_OVERVIEW, _("Overview"), self._draw_overview)
                for name, table in TABLES.items():
                    self._tab(name, table.title, partial(self._tabs[name].draw, self._entries, tasks))
                self._tab(_SYMPTOMS, _("Symptoms"), self._draw_symptoms)
                imgui.end_tab_bar()
            self._adding.draw(self._entries)

    def _tab(self, name: str, title: str, draw: Callable[[], None]) -> None:
        flags = imgui.TabItemFlags_.set_selected * (name == self._opening)
        if imgui.begin_tab_item(f"{self._ui.translate(title)}###tab {title}", None, flags)[0]:
            if self._tab_open != name and self._tab_open in self._tabs:
                self._tabs[self._tab_open].show_all_fields()
            self._tab_open, self._opening = name, None if name == self._opening else self._opening
            imgui.begin_child(title)
            draw()
            imgui.end_child()
            imgui.end_tab_item()

    def _go_to(self, table: str, row: Entry, asked: Sequence[str]) -> None:
        self._tabs[table].go_to(self._entries, row, asked)
        self._opening = table

    def take(self, dropped: Path) -> bool:
        """A table is read. Anything else joins the unit task that is open, or else becomes a new one."""
        if is_study(dropped):
            return False
        if dropped.suffix.lower() in _TABLES:
            self._read_tables(dropped)
        elif self._tab_open == TASKS:
            self._tabs[TASKS].take_file(self._entries, dropped)
        elif dropped.suffix.lower() in PHOTOS:
            self._ui.notify(_("Drop a photograph while its unit task is open."))
        else:
            self._adding.begin(dropped)
        return True

    def _read_tables(self, path: Path) -> None:
        def read(*, overwrite: bool) -> None:
            self._ui.notify(joined(" ", (_("Read {path}.", path=path), *self._study.read(path, overwrite=overwrite))))

        self._ui.replacing(read)

    def _catch_up(self) -> None:
        if (state := file_state(self._study.folder / STUDY)) != self._state:
            with self._ui.showing_errors():
                self._state, self._due_s, self._entries = state, 0.0, self._study.entries
        for name in ("_updating", "_exporting"):
            if (job := getattr(self, name)) and job.done:
                setattr(self, name, None)
                self._ui.finish(job)

    def _update(self, job: Job) -> StudyOverview | str:
        try:
            return overview_of(self._study.outcome(lambda _name, done, total: job.progress(done, total)))
        except (ErgodepthError, OSError) as error:
            return joined("", (error,))
        finally:
            self._due_s = math.inf if job.cancelled else self._due_s and time.monotonic() + _LOOK_AGAIN_S

    def draw_bar(self) -> None:
        ui = self._ui
        if ui.command(_("Add a recording"), "plus", on=not self._entries[TASKS]):
            self._adding.ask()
        if ui.command(_("Read a workbook"), "table", bare=True, hint=_("Read jobs, tasks or workers from a workbook")):
            ui.files.ask(Wanted(_("Read a workbook"), _TABLES), self._read_tables)
        with enabled(not self._exporting):
            if ui.command(_("Write the survey"), "file_lines", on=bool(self._entries[TASKS])):
                self._export("survey", ".pdf")
            if ui.command(_("Export"), "file_export"):
                imgui.open_popup("export")
        if imgui.begin_popup("export"):
            close_on()
            for name, (form, suffixes) in _EXPORTS.items():
                for suffix in suffixes:
                    if imgui.menu_item_simple(f"{ui.translate(name)} ({suffix})###{form}{suffix}"):
                        self._export(form, suffix)
            imgui.end_popup()
        slow = self._updating and (self.overview is None or self._updating.elapsed_s > _QUIET_S)
        if job := self._exporting or (self._updating if slow else None):
            imgui.same_line(spacing=16)
            ui.write(job.title)
            imgui.same_line()
            ui.progress(job, 160)
        else:
            bar_title(ui, self.title)

    def _export(self, form: str, suffix: str) -> None:
        self._ui.finish_typing()
        path = unused_path(self._study.folder / ("health" if form == "symptoms" else "documents"), form, suffix)
        write, updating = partial(self._study.export, path, form=form, lang=self._ui.lang), self._updating

        def work(job: Job) -> None:
            while updating and not updating.wait(0.1):  # Or both would analyse the same recordings.
                job.progress(round(100 * (updating.share or 0)), 100)
            write(progress=lambda _name, done, total: job.progress(done, total * (done < total)))

        self._exporting = Job(_("Exporting"), work, lambda _done: self._ui.wrote(path))

    def _draw_overview(self) -> None:
        ui = self._ui
        if not self.busy and time.monotonic() > self._due_s:
            self._due_s = time.monotonic() + _LOOK_AGAIN_S
            self._updating = Job(_("Scoring"), self._update, partial(setattr, self, "overview"))
        if self._due_s == math.inf and ui.button(_("Scoring was cancelled. Go on with it"), "play"):
            self._due_s = 0.0
        if not self._entries[JOBS]:
            self._first_steps()
        elif isinstance(self.overview, StudyOverview):
            self._overview_tab.draw(self.overview)
        elif self.overview:
            ui.write(self.overview, theme.DANGER, wrapped=True)

    def _first_steps(self) -> None:
        ui = self._ui
        imgui.set_cursor_pos(((imgui.get_window_width() - _TEXT_WIDTH) / 2, imgui.get_window_height() / 6))
        imgui.begin_child("first steps", (_TEXT_WIDTH, 0))
        ui.title(_("This study has no jobs yet"), 22)
        ui.remark(_("Add a recording of each task. The overview then ranks the jobs, and says what is still missing."))
        imgui.dummy((0, 8))
        if ui.main_button(_("Add a recording, or a folder of them"), "plus"):
            self._adding.ask()
        if ui.main_button(_("Enter a job by hand"), "pen", on=False):
            self._opening = JOBS
        imgui.end_child()

    def _draw_symptoms(self) -> None:
        ui = self._ui
        imgui.begin_child("symptoms", (_TEXT_WIDTH, 0))
        ui.heading(_("Hand out questionnaires"))
        ui.remark(_("Each worker gets a coded questionnaire. They and their key go in a folder outside the study."))
        with enabled(not self._exporting):
            if ui.main_button(_("Choose the folder"), "folder_open", on=False):
                ui.files.ask(Wanted(_("Hand out questionnaires"), ()), self._hand_out)
        ui.heading(_("Symptom answers"))
        ui.remark(_("Type the answers into the table in that folder, and then read it here. No name is stored."))
        if ui.main_button(_("Read the answers"), "table", on=False):
            ui.files.ask(Wanted(_("Symptom answers"), _TABLES), self._read_answers)
        imgui.end_child()

    def _hand_out(self, folder: Path) -> None:
        ui, lang = self._ui, self._ui.lang
        folder = unused_path(folder, "questionnaires", "") if any(folder.glob("*")) else folder
        self._exporting = Job(
            _("Exporting"),
            lambda job: self._study.hand_out(folder, lang=lang),
            lambda count: ui.notify(handed_out(count, folder.resolve()), path=folder),
        )

    def _read_answers(self, path: Path) -> None:
        def read(*, overwrite: bool) -> None:
            count, self._due_s = self._study.read_symptoms(path, overwrite=overwrite), 0.0
            self._ui.notify(answers_read(count, self._study.list_follow_ups(path, lang=self._ui.lang)))

        self._ui.replacing(read)

    def finish(self, lang: str) -> None:
        """Scoring can be done again, but a document that was asked for is finished."""
        if self._updating:
            self._updating.stop()
        if self._exporting:
            self._exporting.wait()
