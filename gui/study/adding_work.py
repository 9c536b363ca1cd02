"""Adding a recording to a study: the file, and then the job and the unit task that it shows."""

from functools import partial
from pathlib import Path

from imgui_bundle import imgui

from ...capture.files.finding import found_under
from ...core.language import _
from ...core.result_folder import is_result
from ...study.columns import JOBS, TABLES, TASKS, WORKERS
from ...study.entries import Entries, Entry, key_of
from ...study.from_results import own_answers
from ...study.starting import add_recordings, reviewed
from ...study.study import Study
from ..toolkit.file_dialog import Wanted
from ..toolkit.ui import Ui
from .table_tab import FROM_THE_RESULT

_COLUMNS = {"process": JOBS, "job": JOBS, "task": TASKS, "load_kg": TASKS, "hours_per_day": TASKS, "count": WORKERS}
_EXAMPLES = {"process": _("such as Shipping"), "job": _("such as Packing"), "task": _("such as Lifting cartons")}


class AddingWork:
    """A folder of several is added at once, under the names of its folders and files."""

    def __init__(self, ui: Ui, study: Study) -> None:
        self._ui, self._study = ui, study
        self._path, self._appearing = Path(), False
        self._cells: dict[str, str] = dict.fromkeys(_COLUMNS, "")
        self._answered: dict[str, str] = {}

    def ask(self) -> None:
        """Let the user pick what to add."""
        self._ui.files.ask(Wanted(_("Add a recording, or a folder of them")), self.begin)

    def begin(self, path: Path) -> None:
        """The process and the job stay as they were for the last recording."""
        if path.is_dir() and not is_result(path) and [*found_under(path)] != [path]:
            self._ui.notify(_("Recordings added: {count}.", count=add_recordings(self._study, path)))
        else:
            self._path = reviewed(path)
            self._answered, self._appearing = own_answers(self._path) if is_result(self._path) else {}, True
            self._cells |= {"task": path.stem, "load_kg": "", "hours_per_day": "", "count": ""}

    def draw(self, entries: Entries) -> None:
        """Call in every frame."""
        ui = self._ui
        if self._appearing:
            imgui.open_popup("###adding")
            self._appearing = False
        if not ui.begin_dialog(_("Add a recording"), "adding", (520, 0)):
            return
        ui.write(_("What work does {name} show?", name=self._path.name), wrapped=True)
        for name, table in _COLUMNS.items():
            label, example = TABLES[table].columns[name].label, _EXAMPLES.get(name, _("not said"))
            example = FROM_THE_RESULT(answer=self._answered[name]) if name in self._answered else example
            ui.field(label, self._cells[name], partial(self._cells.__setitem__, name), example)
        if ui.button(_("Add"), "check", on=True, width=120):
            ui.finish_typing()
            with ui.showing_errors():
                self._add(entries)
                imgui.close_current_popup()
        ui.end_dialog()

    def _add(self, entries: Entries) -> None:
        """A unit task that is already there gets one more recording."""
        task = {name: text for name, text in self._cells.items() if text.strip()}
        job = {"process": task.pop("process", ""), "job": task.get("job", "")}
        team = [{"worker": job["job"], "job": job["job"], "count": task.pop("count")}] if "count" in task else []
        same = (row for row in entries[TASKS] if key_of(TASKS, row) == key_of(TASKS, Entry(task)))
        earlier = [path for row in same for path in row.paths("recordings", self._study.folder)]
        self._study.put_all({JOBS: [job], TASKS: [{**task, "recordings": [*earlier, self._path]}], WORKERS: team})
