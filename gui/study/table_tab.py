"""One of a study's tables: its rows, and beside them the chosen one's form. Each edit is stored at once."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from imgui_bundle import imgui

from ...core.language import _, joined
from ...ergonomics.task.rows import SWITCHES, WORD_SETS
from ...results.wording import BURDEN_CRITERIA, COLUMN_WORDS, duration_text
from ...study.columns import BURDENS, JOBS, SITE, TABLES, TASKS, Column
from ...study.entries import Entries, Entry, key_of
from ...study.starting import reviewed
from ...study.study import Study
from ...study.survey.cells import burden_amount
from ...study.unit_task import UnitTask
from ..toolkit.file_dialog import Wanted
from ..toolkit.ui import Ui
from ..toolkit.widgets import close_on, enabled, equal_width

PHOTOS = (".jpg", ".jpeg", ".png", ".webp", ".heic")
FROM_THE_RESULT = _("{answer}, from the result")
_LIST_WIDTH, _FORM_WIDTH, _LABEL_WIDTH = 340, 640, 190


class TableTab:
    """A new row is a draft until it has its names and is added."""

    def __init__(self, ui: Ui, study: Study, table: str, back: Callable[[], object]) -> None:
        self._ui, self._study, self._table, self._back = ui, study, table, back
        self._asked: tuple[Sequence[str], Sequence[str]] = (), ()
        """The key of the row that the overview led to, and the columns that it lacks."""
        self._at = 0
        self._draft: dict[str, str] | None = None

    def draw(self, entries: Entries, tasks: Mapping[tuple[str, str], UnitTask]) -> None:
        """Draw into the current panel. ``tasks`` are those that have been assessed, by job and name."""
        rows = entries[self._table] or [Entry({})] * (self._table == SITE)
        self._at = min(self._at, max(len(rows) - 1, 0))
        if not rows and self._draft is None:
            self._draft = {}
        if self._table != SITE:
            imgui.begin_child("rows", (_LIST_WIDTH, 0), imgui.ChildFlags_.borders)
            self._list(rows)
            imgui.end_child()
            imgui.same_line()
        imgui.begin_child("form", (min(_FORM_WIDTH, imgui.get_content_region_avail().x), 0))
        row = rows[self._at] if self._draft is None else Entry(self._draft)
        own = [task for (job, name), task in tasks.items() if job == row["job"] and row["task"] in ("", name)]
        self._form(entries, row, own if self._draft is None or self._table == BURDENS else [])
        imgui.end_child()

    def go_to(self, entries: Entries, row: Entry, asked: Sequence[str]) -> None:
        """Choose a row, or start it with the cells that it has. If any columns are ``asked``, show those alone."""
        self._asked = key_of(self._table, row), asked
        keys = [key_of(self._table, each) for each in entries[self._table]]
        if (key := key_of(self._table, row)) in keys or self._table == SITE:
            self._at, self._draft = [*keys, key].index(key), None
        else:
            self._draft = dict(row.cells)

    def show_all_fields(self) -> None:
        """End the short form that ``go_to`` began."""
        self._asked = (), ()

    def take_file(self, entries: Entries, path: Path) -> None:
        """Add a photograph or a recording to the chosen unit task."""
        if self._draft is None and (rows := entries[TASKS]):
            self._add_file(rows[self._at], "photos" if path.suffix.lower() in PHOTOS else "recordings", path)

    def _list(self, rows: list[Entry]) -> None:
        ui, width, key = self._ui, equal_width(2), TABLES[self._table].key
        if ui.button(_("New row"), "plus", width=width):
            self._draft = {"job": rows[self._at]["job"]} if rows and self._table != JOBS else {}
        imgui.same_line()
        with enabled(rows and self._draft is None):
            if ui.button(_("Remove"), "trash", width=width):
                imgui.open_popup("remove")
        if imgui.begin_popup("remove"):
            close_on()
            if imgui.menu_item_simple(ui.translate(_("Remove this row for good"))):
                with ui.showing_errors():
                    self._study.remove(self._table, **{column: rows[self._at][column] for column in key})
            imgui.end_popup()
        for at, row in enumerate(rows):
            name = " / ".join(filter(None, (row[column] for column in key))).replace("##", "# #")
            if imgui.selectable(f"{name}###row {at}", at == self._at and self._draft is None)[0]:
                self._at, self._draft = at, None

    def _form(self, entries: Entries, row: Entry, tasks: Sequence[UnitTask]) -> None:
        """``tasks`` are those that the row is about."""
        ui, table = self._ui, TABLES[self._table]
        answered = tasks[0].own_answers if tasks and self._table == TASKS else {}
        asked = self._asked[1] if self._draft is None and self._asked[0] == key_of(self._table, row) else ()
        if asked:
            ui.heading(_("Still missing"))
        for name in asked or table.columns:
            column = table.columns[name]
            if self._draft is not None and name not in (*table.required, *table.key):
                continue
            if column.group and not asked:
                ui.heading(column.group)
            self._cell(entries, row, name, answered.get(name, ""))
            if name == "burden":
                ui.tip(joined("\n\n", (column.hint, *(joined(". ", each) for each in BURDEN_CRITERIA.items()))))
            elif column.hint:
                ui.tip(column.hint)
            if self._table == BURDENS and name == "number" and row[name]:
                self._burden(int(row[name]), tasks)
            if column.paths:
                self._choose_file(row, name, column)
            if name == "after" and not row[name]:
                self._offer_redesigns(row, tasks)
        if self._draft is not None and ui.button(_("Add"), "check", on=True, width=140):
            self._add(entries)
        if asked:
            if ui.button(_("Back to the overview"), "arrow_left", on=True):
                ui.finish_typing()
                self._back()
            imgui.same_line()
            if ui.button(_("Show all fields")):
                self.show_all_fields()

    def _cell(self, entries: Entries, row: Entry, name: str, answered: str) -> None:
        """An empty cell shows what its results have ``answered``."""
        column, commit = TABLES[self._table].columns[name], partial(self._set, row, name)
        options = self._options(entries, row, name, column)
        words = joined(" ", (options.get(word) or COLUMN_WORDS.get(word, word) for word in answered.split()))
        hint = FROM_THE_RESULT(answer=words) if answered else column.hint
        empty = self._ui.translate(hint) if answered else "–"
        if name in WORD_SETS:
            self._several(column, row[name].split(), WORD_SETS[name], commit, empty)
        elif options:
            self._choice(column, row[name], options, commit, empty)
        else:
            self._ui.field(column.label, row[name], commit, hint, _LABEL_WIDTH, room=36 * column.paths)

    def _burden(self, number: int, tasks: Sequence[UnitTask]) -> None:
        """Show what a ruling rests on: the criterion, and what the camera found."""
        self._ui.remark(BURDEN_CRITERIA[number])
        if len(tasks) == 1 and (amount := tasks[0].camera_estimate(number)) is not None:
            said = _("The camera's estimate is {amount} a day. It rests on {time} of recording.")
            self._ui.remark(said(amount=burden_amount(number, amount), time=duration_text(tasks[0].scored_s)))

    def _offer_redesigns(self, row: Entry, tasks: Sequence[UnitTask]) -> None:
        for at, folder in enumerate(found for task in tasks for found in task.redesigns):
            if self._ui.link(f"redesign {at}", _("Use the redesign that you kept: {name}", name=folder.name)):
                with self._ui.showing_errors():
                    self._add_file(row, "after", folder)

    def _choose_file(self, row: Entry, name: str, column: Column) -> None:
        imgui.same_line()
        imgui.push_id(name)
        if self._ui.button(_("Choose a file"), "folder_open", bare=True):
            wanted = Wanted(column.label, PHOTOS) if name == "photos" else Wanted(column.label)
            self._ui.files.ask(wanted, partial(self._add_file, row, name))
        imgui.pop_id()

    def _add_file(self, row: Entry, name: str, path: Path) -> None:
        if self._table == SITE:
            self._study.put(SITE, **{name: path})
        else:
            self._study.change(
                self._table, row, **{name: [*row.names(name), path if name == "photos" else reviewed(path)]}
            )

    def _options(self, entries: Entries, row: Entry, name: str, column: Column) -> Mapping[str, str]:
        if name == "job" and self._table != JOBS:
            return {job["job"]: job["job"] for job in entries[JOBS]}
        if name == "task" and self._table != TASKS:
            return {task["task"]: task["task"] for task in entries[TASKS] if task["job"] == row["job"]}
        if name in SWITCHES:
            return {"yes": self._ui.translate(_("yes")), "no": self._ui.translate(_("no"))}
        return {word: f"{word} " * word.isdecimal() + self._ui.translate(label) for word, label in column.words.items()}

    def _choice(
        self, column: Column, value: str, options: Mapping[str, str], commit: partial[None], empty: str
    ) -> None:
        if imgui.begin_combo(self._ui.labelled(column.label, _LABEL_WIDTH), options.get(value, empty)):
            for at, (word, label) in enumerate({"": "–", **options}.items()):
                if imgui.selectable(f"{label.replace('##', '# #')}###option {at}", word == value)[0]:
                    with self._ui.showing_errors():
                        commit(word)
            close_on()
            imgui.end_combo()

    def _several(
        self, column: Column, chosen: list[str], words: Sequence[str], commit: partial[None], empty: str
    ) -> None:
        ui = self._ui
        shown = ", ".join(ui.translate(COLUMN_WORDS.get(word, word)) for word in chosen)
        if imgui.begin_combo(ui.labelled(column.label, _LABEL_WIDTH), shown or empty):
            for word in words:
                if imgui.selectable(f"{ui.translate(COLUMN_WORDS[word])}###{word}", word in chosen)[0]:
                    with ui.showing_errors():
                        commit(" ".join(each for each in words if (each in chosen) != (each == word)))
            close_on()
            imgui.end_combo()

    def _set(self, row: Entry, name: str, text: str) -> None:
        if row.cells is self._draft:
            self._draft[name] = text
        elif self._table == SITE:
            self._study.put(SITE, **{name: text})
        else:
            self._study.change(self._table, row, **{name: text})

    def _add(self, entries: Entries) -> None:
        self._ui.finish_typing()
        draft, keys = self._draft or {}, [key_of(self._table, row) for row in entries[self._table]]
        with self._ui.showing_errors():
            if (key := key_of(self._table, Entry(draft))) not in keys:
                self._study.put(self._table, **draft)
            self._at, self._draft = [*keys, key].index(key), None
