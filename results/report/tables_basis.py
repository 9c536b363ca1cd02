"""What a second assessor needs to repeat the scores: the task's rows and the settings."""

import math

from ...ergonomics.settings import DEFAULT_SETTINGS
from ...ergonomics.task.files import COLUMNS, row_cells
from ..result import Result
from ..words import Words
from .cells import Cell, Rows, Table, moment

_UNITS = {
    "_deg_per_s": "°/s", "_m_per_s": " m/s", "_per_min": "/min", "_deg": "°", "_cm": " cm", "_s": " s", "_kg": " kg",
    "_hours": " h", "": "",
}  # fmt: skip
_LIMITS = 5


def rows_table(result: Result, words: Words, most: int) -> Table:
    rows: Rows = []
    for row in sorted(result.task.rows, key=lambda row: (row.kind != "task", row.start_s))[:most]:
        cells = dict(zip(COLUMNS, row_cells(row), strict=True))
        values = {name: cells[name] for name in row.stated() if name != "name"}
        says = ", ".join(f"{name} {value:{'g' * isinstance(value, float)}}" for name, value in values.items())
        end = words("rows.end") if row.end_s == math.inf else moment(row.end_s)
        rows.append([moment(row.start_s), end, words(f"kind.{row.kind}"), row.name, says])
    notes = [words("rows.shown", shown=most, count=len(result.task.rows))] * (len(result.task.rows) > most)
    return Table(
        words("rows"), list(map(words, ("rows.from", "rows.to", "rows.kind", "task", "rows.says"))), rows, notes
    )


def settings_table(result: Result, words: Words) -> Table:
    rows: Rows = []
    for name, value in vars(result.scoring).items():
        unit = next(unit for ending, unit in _UNITS.items() if name.endswith(ending))
        text = words("yes" if value else "no") if isinstance(value, bool) else f"{value:g}{unit}"
        rows.append([words(f"setting.{name}"), name, Cell(text, bold=value != getattr(DEFAULT_SETTINGS, name))])
    return Table(
        words("settings"), [words("settings.name"), "--set", words("settings.value")], rows, [words("settings.note")]
    )


def limits_table(words: Words) -> Table:
    return Table(words("limits"), [], [], [words(f"limits.{number + 1}") for number in range(_LIMITS)])
