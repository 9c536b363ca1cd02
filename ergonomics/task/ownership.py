"""Which rows of a task are about one person and which about the work, and putting the rows of two tasks together."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ...core.errors import InputError
from .rows import Task, TaskRow

Rows = tuple[TaskRow, ...]
OF_A_PERSON = ("override", "pin", "dismiss", "action", "lift", "no_lift")
"""The kinds of row that are about one person. The rest describe the work: an ``exclude`` row says when it paused."""


def personal(rows: Iterable[TaskRow]) -> Rows:
    """Return the rows that are about one person."""
    return tuple(row for row in rows if row.kind in OF_A_PERSON)


def without(rows: Iterable[TaskRow], others: Iterable[TaskRow]) -> Rows:
    """Return the rows that are not among ``others``. Their ``recording`` does not count, as the window drops it."""
    unwanted = set(map(_for_any_recording, others))
    return tuple(row for row in rows if not unwanted or _for_any_recording(row) not in unwanted)


def among(rows: Sequence[TaskRow], others: Iterable[TaskRow]) -> Rows:
    """Return the rows that are among ``others``."""
    return without(rows, without(rows, others))


def fitting(rows: Sequence[TaskRow], added: Iterable[TaskRow]) -> Rows:
    """Return those of the ``added`` rows that neither repeat nor contradict ``rows``, or an earlier added one."""
    told = {row.item for row in rows if row.kind == "about"}
    new = tuple(row for row in without(dict.fromkeys(added), rows) if row.kind != "about" or row.item not in told)
    return _allowed(tuple(rows), new)


def _allowed(rows: Rows, added: Rows) -> Rows:
    """Halving finds a few contradictions among thousands of rows without checking the task once for each row."""
    try:
        Task((*rows, *added))
    except InputError:
        if len(added) <= 1:
            return ()
        first = _allowed(rows, added[: len(added) // 2])
        return (*first, *_allowed((*rows, *first), added[len(added) // 2 :]))
    return added


def _for_any_recording(row: TaskRow) -> TaskRow:
    return replace(row, recording="") if row.recording else row
