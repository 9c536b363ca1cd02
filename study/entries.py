"""What was entered in a study: reading a row wherever it was typed, and checking that the rows agree."""

import difflib
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeAlias

from ..core.errors import InputError
from ..core.formats.tables import Row, Table, name_key
from ..core.formats.text import storable
from ..core.language import _, joined
from ..ergonomics.methods.burden import COUNTED
from ..ergonomics.task.files import COLUMNS, SYNONYMS, row_cells, task_row
from ..ergonomics.task.rows import LIFT_GEOMETRY, UNKNOWN_WORD, WORD_SETS, TaskRow
from ..ergonomics.typed import TYPED_ANGLES
from ..results.wording import COLUMN_WORDS
from .columns import BURDENS, CONDITIONS, JOBS, PLAN, SITE, TABLES, TASKS, WORKERS, Column, in_any_language

MOST_ROWS, LONGEST_TEXT = 5000, 2000
_NONE = ("none", "no", "x", "0", "없음", "해당없음", "아니오", "아니요", "무")
_SYNONYMS = SYNONYMS | {"confirm": "yes o 예 확인 확정", "reject": "no x 아니오 아니요 기각"}


@dataclass(frozen=True)
class Entry:
    """One row. Its cells are text in one spelling: a word as it is stored, a number with a point."""

    cells: Mapping[str, str]
    place: str = field(default="", compare=False)
    """Where it was typed, for messages."""

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def number(self, column: str) -> float | None:
        return float(self[column]) if self[column] else None

    @property
    def filled(self) -> dict[str, str]:
        """The cells that are not empty."""
        return {name: text for name, text in self.cells.items() if text}

    def names(self, column: str) -> list[str]:
        """Return the files that a cell names, as it names them."""
        return [name for name in self[column].split("; ") if name]

    def paths(self, column: str, folder: Path) -> list[Path]:
        """Return the files that a cell names, from the study's folder."""
        return [Path(os.path.normpath(folder / name)) for name in self.names(column)]

    @property
    def conditions(self) -> TaskRow:
        """What a unit task says that a task file could. With no recording, a lift's measures make it a lift."""
        return _conditions(Row(Path(), 0, self.cells))

    def error(self, problem: object) -> InputError:
        return InputError(joined(": ", (self.place, problem)))


Entries: TypeAlias = dict[str, list[Entry]]
"""By table."""


def key_of(table: str, entry: Entry) -> tuple[str, ...]:
    """Return what tells a row from the others of its table, whatever its letter case or spacing."""
    return tuple(_loose(entry[column]) for column in TABLES[table].key)


def named(table: str, cells: Mapping[str, str]) -> Entry:
    """Return a row whose place is its table and its key."""
    key = " / ".join(filter(None, (cells.get(column) for column in TABLES[table].key)))
    return Entry(cells, joined(", ", filter(None, (TABLES[table].title, key))))


def says_none(text: str) -> bool:
    """Return whether an answer is that there is nothing."""
    return name_key(text) in _NONE


def require_no_slip(table: Table, spellings: Mapping[str, Sequence[str]], likeness: float) -> None:
    """Refuse a column that looks like a slip for one of ours, and so would silently lose its values."""
    absent = {
        name_key(each): name
        for name, others in spellings.items()
        if name not in table.columns
        for each in (name, *others)
    }
    for column in table.other_columns:
        if near := difflib.get_close_matches(name_key(column), absent, 1, likeness):
            problem = _("{path} has a column {column!r}. Did you mean {meant}?")
            raise InputError(problem(path=table.path, column=column, meant=absent[near[0]]))


def read_entry(table: str, row: Row, typed_in: Path, folder: Path) -> Entry:
    """Paths in the row go from the study's folder, or else from that which it was ``typed_in``."""
    columns, cells = TABLES[table].columns, {}
    row = replace(row, cells={name: storable(text).strip() for name, text in row.cells.items()})
    for name in columns.keys() & row.cells.keys() - set(CONDITIONS):
        cells[name] = _cell(row, name, columns[name], typed_in, folder)
    if table == TASKS:
        labels = {name: _condition(row, name, columns[name]) for name in CONDITIONS}
        said = condition_cells(_conditions(replace(row, cells=labels)))
        cells |= {name: text for name, text in said.items() if name in row.cells}
    return Entry({name: cells[name] for name in columns if name in cells}, row.place)


def condition_cells(row: TaskRow) -> dict[str, str]:
    """Return a row of a task file as the cells of a unit task."""
    said = dict(zip(COLUMNS, row_cells(row), strict=True))
    return {name: _text(said[name]) for name in CONDITIONS}


def _conditions(row: Row) -> TaskRow:
    cells = {name: row.text(name) for name in CONDITIONS}
    lifts = any(not row.is_blank(name) for name in (*LIFT_GEOMETRY, "lifts_per_min"))
    return task_row(replace(row, cells=cells | ({"kind": "lift", "end_s": "1"} if lifts else {})))


def _text(value: object) -> str:
    return "" if value is None else f"{value:.10g}" if isinstance(value, float) else str(value)


def _loose(name: str) -> str:
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


def _condition(row: Row, name: str, column: Column) -> str:
    """Return a cell as a task file would have it."""
    if row.is_blank(name) or not (column.words or name in WORD_SETS):
        return row.text(name)
    if column.words:
        return _word(row, name, row.text(name), column.words)
    words = {word: COLUMN_WORDS[word] for word in WORD_SETS[name]}
    # A label may have a space in it, and a space may also part two words.
    parts = [each for part in re.split(r"[,;+&/]", row.text(name)) for each in _phrases(part, words)]
    return " ".join(_word(row, name, part, words) for part in parts if part.lower() != "and")


def _phrases(text: str, words: Mapping[str, str]) -> list[str]:
    return [text] if name_key(text) in _meanings(words) else text.split()


def _meanings(words: Mapping[str, str]) -> dict[str, str]:
    synonyms = {name_key(each): word for word in words for each in _SYNONYMS.get(word, "").split()}
    return synonyms | {name_key(each): word for word, said in words.items() for each in (word, *in_any_language(said))}


def _word(row: Row, column: str, text: str, words: Mapping[str, str]) -> str:
    """Return the stored word that a text means. The start of a label will do, if only one label starts so."""
    key, meanings = name_key(text.removesuffix(".0").removesuffix("호")), _meanings(words)
    begun = {word for label, word in meanings.items() if label.startswith(key) and len(key.encode()) > 3}
    if found := meanings.get(name_key(text)) or meanings.get(key) or (len(begun) == 1 and begun.pop()):
        return found
    known = joined(", ", (word if word.isdecimal() else label for word, label in words.items()))
    raise row.error(UNKNOWN_WORD(column=column, word=text, known=known))


def _cell(row: Row, name: str, column: Column, typed_in: Path, folder: Path) -> str:
    text = row.text(name).removesuffix(" 00:00:00")  # A typed date has no time.
    if len(text) > LONGEST_TEXT and not column.paths:
        raise row.error(_("{column} is over {most:,} letters long.", column=name, most=LONGEST_TEXT))
    if row.is_blank(name) and (column.words or column.range or column.paths or name == "burden"):
        return ""
    if column.words:
        return _word(row, name, text, column.words)
    if column.range:
        (least, most), value = column.range, replace(row, cells={name: text.removesuffix("°")}).number(name)
        if value is None or not least <= value <= most:
            raise row.error(_("{item} must be a number from {least} to {most}.", item=name, least=least, most=most))
        return _text(value)
    if column.paths:
        names = (each.strip().strip('"').replace("\\", "/") for each in re.split(r"[;\n]", text))
        return "; ".join(_from_folder(each, typed_in, folder) for each in names if each)
    return _burden_numbers(row, text) if name == "burden" else text


def _from_folder(name: str, typed_in: Path, folder: Path) -> str:
    places = [(start / name).absolute() for start in (folder, typed_in)]
    path = next((place for place in places if place.exists()), places[0])
    return relative_name(path, folder)


def relative_name(path: Path, folder: Path) -> str:
    """Return how a cell names a file: from the study's folder, unless it is on another drive."""
    same_drive = path.absolute().anchor == folder.absolute().anchor
    return Path(os.path.relpath(path, folder) if same_drive else path).as_posix()


def _burden_numbers(row: Row, text: str) -> str:
    if says_none(text):
        return "none"
    numbers = re.split(r"[\s,;./&+호]+", text.strip("호"))
    if not all(each.isdecimal() and 1 <= int(each) <= 11 for each in numbers):
        raise row.error(_("burden is {text!r}. Give numbers from 1 to 11, or none.", text=text))
    return " ".join(map(str, sorted({*map(int, numbers)})))


def checked(entries: Entries) -> Entries:
    """Return the rows with each job and task spelt as in its own table, or refuse the first that is wrong."""
    for table, rows in entries.items():
        require_distinct(table, rows)
    jobs = {_loose(job["job"]): job["job"] for job in entries[JOBS]}
    tasks = [_respelt(task, "job", jobs) for task in entries[TASKS]]
    by_job: dict[str, dict[str, str]] = defaultdict(dict)
    for task in tasks:
        by_job[task["job"]][_loose(task["task"])] = task["task"]
        if task["recordings"] and (typed := [name for name in TYPED_ANGLES if task[name]]):
            raise task.error(_("{column} is for a task with no recording. Correct it in the result.", column=typed[0]))
    done = entries | {TASKS: tasks}
    for ruling in entries[BURDENS]:
        _require_amount(ruling)
    for table in (BURDENS, WORKERS, PLAN):
        rows = [_respelt(row, "job", jobs) for row in entries[table]]
        done[table] = [_respelt(row, "task", by_job[row["job"]]) for row in rows]
    require_days(done, {(task["job"], task["task"]): task.number("hours_per_day") for task in tasks})
    return done


def _require_amount(ruling: Entry) -> None:
    if (amount := ruling.number("amount")) is None:
        return
    if ruling["ruling"] == "reject" and amount:
        raise ruling.error(_("a burden task that is rejected has no amount."))
    if int(ruling["number"]) not in COUNTED and amount > 24:
        raise ruling.error(_("{item} must be a number from {least} to {most}.", item="amount", least=0, most=24))


def require_distinct(table: str, rows: Sequence[Entry]) -> None:
    """Refuse too many rows, a row that lacks a name, and one that repeats another."""
    if len(rows) > MOST_ROWS:
        raise rows[MOST_ROWS].error(_("a table of a study may have {most:,} rows.", most=MOST_ROWS))
    first: dict[tuple[str, ...], Entry] = {}
    for row in rows:
        if empty := [column for column in TABLES[table].required if not row[column]]:
            raise row.error(_("{column} is empty.", column=empty[0]))
        if (earlier := first.setdefault(key_of(table, row), row)) is not row:
            raise row.error(
                _("a study has one site.") if table == SITE else _("it repeats {place}.", place=earlier.place)
            )


def _respelt(row: Entry, column: str, known: Mapping[str, str]) -> Entry:
    if not row[column]:
        return row
    meant = known.get(_loose(row[column])) or spelt_as_in(row[column], [*known.values()], row.error, column)
    return replace(row, cells={**row.cells, column: meant})


def spelt_as_in(name: str, known: Sequence[str], error: Callable[[str], InputError], column: str = "job") -> str:
    """Return a job's or a unit task's name as its own table has it."""
    if meant := next((each for each in known if _loose(each) == _loose(name)), None):
        return meant
    problem = _("there is no job {name!r}.") if column == "job" else _("its job has no unit task {name!r}.")
    near = [_("Did you mean {near!r}?", near=each) for each in difflib.get_close_matches(name, known, 1, 0.4)]
    raise error(joined(" ", (problem(name=name), *near)))


def days_of(
    entries: Entries, hours_of: Mapping[tuple[str, str], float | None]
) -> dict[str, list[tuple[Entry, Entry, float | None]]]:
    """Return each worker's rows, each with a unit task and its hours. A job's tasks share a row's hours."""
    days: dict[str, list[tuple[Entry, Entry, float | None]]] = defaultdict(list)
    by_job = defaultdict(list)
    for task in entries[TASKS]:
        by_job[task["job"]].append(task)
    spellings: dict[str, str] = {}
    for row in entries[WORKERS]:
        tasks = [task for task in by_job[row["job"]] if row["task"] in ("", task["task"])]
        hours, own = [hours_of[task["job"], task["task"]] for task in tasks], row.number("hours")
        if own is not None:
            whole = 0 if None in hours else sum(each or 0 for each in hours)
            hours = [own] if len(tasks) == 1 else [own * (each or 0) / whole if whole else None for each in hours]
        days[spellings.setdefault(_loose(row["worker"]), row["worker"])] += [
            (row, *pair) for pair in zip(tasks, hours, strict=True)
        ]
    return days


def require_days(entries: Entries, hours_of: Mapping[tuple[str, str], float | None]) -> None:
    """Refuse the row that takes a job's or a worker's day past 24 hours."""
    _require_day((task["job"], task, hours_of[task["job"], task["task"]]) for task in entries[TASKS])
    rows = [(row["worker"], row, row.number("hours")) for row in entries[WORKERS] if row["hours"]]
    rows += [
        (name, row, hours)
        for name, day in days_of(entries, hours_of).items()
        for row, _task, hours in day
        if not row["hours"]
    ]
    _require_day(rows)


def _require_day(rows: Iterable[tuple[str, Entry, float | None]]) -> None:
    totals: dict[str, float] = defaultdict(float)
    for name, row, hours in rows:
        totals[_loose(name)] += hours or 0
        if totals[_loose(name)] > 24 + 1e-6:
            raise row.error(
                _("this takes the day of {name!r} to {hours:g} hours.", name=name, hours=totals[_loose(name)])
            )


def processes_of(entries: Entries) -> dict[str, str]:
    """Return each job's process."""
    return {job["job"]: job["process"] for job in entries[JOBS]}
