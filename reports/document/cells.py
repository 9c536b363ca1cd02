"""Tables of worded values, which the report, the comparison and the workbook each lay out in their own way.

Their words stay ``Text`` until the page or the sheet translates them.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from ...core.arrays import Floats
from ...core.language import Text, _, joined
from ...render.colours import RISK
from ...results.wording import MARK, clock, duration_text, risk_label

MARK_NOTE = _("† This value rests on a joint that was not measured. The joint was guessed from a posture template.")


@dataclass(frozen=True)
class Cell:
    """One value of a table. A plain string is a cell with nothing but text."""

    text: str
    value: float | None = None
    """What a spreadsheet holds in place of the text."""
    pattern: str = "General"
    """The spreadsheet's format for the value."""
    risk: int | None = None
    """Colours the cell."""
    bar: tuple[tuple[float, str], ...] = ()
    """Shares of a whole with their colours, drawn in place of the text."""
    bold: bool = False
    span: int = 1


Rows: TypeAlias = list[list[Cell | str]]


@dataclass(frozen=True)
class Table:
    """One with no rows and no notes is left out. A column whose header is empty holds bars."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell | str]]
    notes: Sequence[str] = ()


def colour_code(rgb: Floats) -> str:
    """Return ``#rrggbb`` for a (3,) colour from 0 to 1."""
    return "#" + bytes(round(255 * float(part)) for part in rgb).hex()


RISK_CODES = tuple(map(colour_code, RISK))
RISK_INKS = ("#16212b",) * 3 + ("#ffffff",) * 2
"""Text that can be read on each of ``RISK_CODES``."""
SEEN_CODES = {
    "measured": "#2b6a8f", "interpolated": "#8cc3de", "template": "#e79ac9",
    "excluded": "#8a9199", "missing": "#e3e6ea",
}  # fmt: skip


def number(value: float | None, digits: int = 0, unit: str = "", *, risk: int | None = None) -> Cell:
    """Show a number with ``digits`` decimals, or a dash if it is unknown."""
    if value is None or not math.isfinite(value):
        return Cell("–")
    value = round(float(value), 6)
    pattern = f"#,##0{'.' * bool(digits)}{'0' * digits}" + f'"{unit}"' * bool(unit)
    return Cell(f"{round(value, digits) + 0.0:,.{digits}f}{unit}", value, pattern, risk)


def percent(share: float) -> Cell:
    """A share that is not quite none or all does not round to either."""
    text = "<1%" if 1e-6 < share < 0.005 else ">99%" if 0.995 <= share < 1 - 1e-6 else f"{share:.0%}"
    return Cell(text, round(float(share), 6), "0%")


def duration(seconds: float) -> Cell:
    """Show a length of time."""
    return Cell(duration_text(seconds), round(float(seconds), 3), '#,##0.0" s"')


def moment(time_s: float) -> Cell:
    """Show a time in the recording."""
    return Cell(clock(time_s), round(float(time_s), 3), '#,##0.0" s"')


def level(risk: int) -> Cell:
    """Name a risk, in its colour."""
    return Cell(risk_label(risk), risk=risk)


def shares_of(seconds: Floats) -> list[float]:
    """Return (n,) times as shares of their sum; zeros if there is none."""
    return [float(each) for each in seconds / max(seconds.sum(), 1e-9)]


def shown_of(shown: int, count: int) -> list[Text]:
    """Return a note that a table is cut short, if it is."""
    note = _(
        "The {shown} worst of {count} are shown; the workbook and summary.json have all.", shown=shown, count=count
    )
    return [note] * (shown < count)


def marked(cell: Cell | str, from_template: bool) -> Cell:
    """Add the sign of a value that a template joint could change."""
    cell = Cell(cell) if isinstance(cell, str) else cell
    return (
        replace(cell, text=joined(" ", (cell.text, MARK)), pattern=f'{cell.pattern}" {MARK}"')
        if from_template
        else cell
    )
