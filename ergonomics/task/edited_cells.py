"""The yellow cells of an exported workbook, read back as rows of its task.

A hidden sheet lists them. Each cell goes by a defined name, which follows it when rows are moved.
"""

import math
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from ...core.errors import InputError
from ...core.formats.tables import Row
from ...core.language import _, joined
from ...core.versions import require_version
from .rows import TaskRow

LEDGER, LEDGER_VERSION = "ergodepth", 1
"""The hidden sheet's title, and the number in its first cell."""


class Editable(NamedTuple):
    """A row of the hidden sheet."""

    cell: str
    written: float | str | None
    kind: str
    """``override``, ``about``, or ``lift``, whose item is a column of the task."""
    item: str
    start_s: float = 0.0
    end_s: float | None = None
    reason_cell: str | None = None


@dataclass(frozen=True)
class Edit:
    """A cell that no longer holds what was written."""

    kind: str
    item: str
    start_s: float
    end_s: float
    text: str
    reason: str
    place: str


def read_edits(path: Path) -> list[Edit]:
    """Return the edits of a table that has been read; none unless it is a workbook of ours."""
    if not zipfile.is_zipfile(path):
        return []
    import openpyxl

    with path.open("rb") as file:
        book = openpyxl.load_workbook(file, data_only=True)
    if LEDGER not in book:
        return []
    (version, *_rest), *listed = book[LEDGER].values
    require_version(path, int(version), LEDGER_VERSION)

    def cell(name: str | None) -> tuple[Any, str]:
        for title, address in book.defined_names[name].destinations if name in book.defined_names else ():
            if title in book and address and "REF" not in address:
                return book[title][address].value, f"{title}!{address.replace('$', '')}"
        return None, ""  # Its row or its sheet was deleted.

    edits = []
    for each in (Editable(*values[: len(Editable._fields)]) for values in listed):
        value, place = cell(each.cell)
        if place and value != each.written and (value is not None or each.kind == "about"):
            text, reason = (_text(content) for content in (value, cell(each.reason_cell)[0]))
            edits.append(Edit(each.kind, each.item, each.start_s, each.end_s or math.inf, text, reason, place))
    return edits


def _text(content: object) -> str:
    return "" if content is None else str(content).strip().removesuffix(" 00:00:00")  # A typed date has no time.


def with_edits(rows: Sequence[TaskRow], edits: Sequence[Edit], assessor: str) -> tuple[TaskRow, ...]:
    """Return a workbook's task with its edited cells in it."""
    edited = list(rows)
    for edit in edits:
        try:
            edited = _with_edit(edited, edit, assessor)
        except InputError as error:
            raise InputError(joined(": ", (edit.place, error))) from None
    return tuple(edited)


def _with_edit(rows: list[TaskRow], edit: Edit, assessor: str) -> list[TaskRow]:
    if edit.kind == "about":
        kept = [row for row in rows if (row.kind, row.item) != ("about", edit.item)]
        return kept + [TaskRow(kind="about", item=edit.item, value=edit.text)] * bool(edit.text)
    if not (edit.reason and assessor):
        raise InputError(
            _("this cell was changed. Give the reason beside it, and the assessor's name on the first sheet.")
        )
    try:
        value: Any = Row(Path(), 0, {edit.item: edit.text}).number(edit.item)
    except InputError:
        raise InputError(_("{text!r} is not a number.", text=edit.text)) from None
    signed: dict[str, Any] = {"reason": edit.reason, "assessor": assessor}
    if edit.kind == "override":
        new = TaskRow(edit.start_s, edit.end_s, "override", item=edit.item, value=value, **signed)
        same = (new.start_s, new.end_s, new.item)
        return [*(row for row in rows if (row.start_s, row.end_s, row.item) != same), new]
    middle_s = (edit.start_s + edit.end_s) / 2
    lift = next((row for row in rows if row.kind == "lift" and row.start_s <= middle_s <= row.end_s), None)
    if lift is None:
        raise InputError(_("this cell was changed, but its lift is no longer on the task sheet."))
    return [replace(row, **{edit.item: value}, **signed) if row is lift else row for row in rows]
