"""Values that several parts of the survey print."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ...core.language import Text, _, joined
from ...ergonomics.methods.burden import COUNTED
from ...reports.document.blocks import Facts
from ...reports.document.cells import MARK_NOTE, Cell, Rows, level
from ...results.wording import MARK, NOT_ASSESSED_LABEL
from ..day import Day
from ..entries import Entry
from ..outcome import StudyOutcome
from ..unit_task import UnitTask

GUIDE = _(
    "This follows appendix {number} of KOSHA GUIDE E-G-1-2025, as secondary sources give it. It is not a statutory "
    "form."
)


def risk_cell(risk: int | None) -> Cell:
    """Name a risk, or that there is none."""
    return Cell(NOT_ASSESSED_LABEL) if risk is None else level(risk)


def day_risk_cell(day: Day) -> Cell:
    """Name a day's risk, with a question mark if it is provisional."""
    return provisional_cell(day.risk) if day.provisional and day.risk is not None else risk_cell(day.risk)


def provisional_cell(risk: int) -> Cell:
    """Name a risk that a missing input could change."""
    return replace(cell := level(risk), text=joined("\xa0", (cell.text, "?")))


def provisional_note(days: Iterable[Day]) -> list[Text]:
    """Explain that question mark, if any of some days has it."""
    note = _("? marks a risk that is provisional. An input that could change it, such as a load's weight, is missing.")
    return [note] * any(day.provisional and day.risk is not None for day in days)


def exposure_cell(day: Day) -> Cell:
    """Show a day's exposure, which is a lower bound if the day is not complete."""
    return Cell("≥\xa0" * (not day.complete) + f"{day.exposure:.1f}", day.exposure, bold=True)


def is_exempt(day: Day) -> bool:
    """Return whether all of a day's tasks are done too seldom to be burden tasks."""
    return bool(day.spells) and all(task.exempt for task, _hours in day.spells)


def day_burdens(day: Day) -> str:
    """Return the numbers of the burden tasks that apply to a day, and of those that are still open."""
    return _("exempt") if is_exempt(day) else _numbers(day.burden_numbers(), day.burden_numbers("needs_input"))


def task_burdens(outcome: StudyOutcome, task: UnitTask) -> str:
    """The same for those that a unit task adds to, in its job's day or in a worker's."""
    return _("exempt") if task.exempt else _numbers(outcome.burdens_of(task), outcome.burdens_of(task, "needs_input"))


def _numbers(applies: Sequence[int], unsettled: Sequence[int]) -> str:
    parts = [", ".join(map(str, applies)) if applies else _("none yet")] * bool(applies or unsettled)
    parts += [_("open: {numbers}", numbers=", ".join(map(str, unsettled)))] * bool(unsettled)
    return joined("; ", parts) if parts else _("none")


def burden_amount(number: int, amount: float) -> str:
    """Return a burden task's hours, or its lifts."""
    return _("{amount:,.0f} lifts", amount=amount) if number in COUNTED else _("{amount} h", amount=round(amount, 1))


def mark_note(rows: Rows) -> list[str]:
    """Explain the sign of a guessed joint, if any cell has it."""
    return [MARK_NOTE] * any(MARK in (cell if isinstance(cell, str) else cell.text) for row in rows for cell in row)


def signatures(site: Entry) -> Facts:
    """Return the lines to sign on."""
    signers = (
        (_("Surveyor"), site["surveyor"]),
        (_("Employer"), ""),
        (_("Workers' representative"), site["representative"]),
    )
    return Facts(fields=signers)
