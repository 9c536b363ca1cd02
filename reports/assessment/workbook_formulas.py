"""The workbook's live formulas, so that an assessor who disagrees with a value can change it and see the score."""

from itertools import count

from openpyxl.utils import get_column_letter
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation

from ...core.language import _, joined
from ...ergonomics.lifts.ends import ENDS
from ...ergonomics.lifts.equation import UNITS
from ...ergonomics.methods.reba import REBA
from ...ergonomics.methods.reba import TABLE_A as REBA_A
from ...ergonomics.methods.reba import TABLE_B as REBA_B
from ...ergonomics.methods.reba import TABLE_C as REBA_C
from ...ergonomics.methods.rula import RULA
from ...ergonomics.methods.rula import TABLE_A as RULA_A
from ...ergonomics.methods.rula import TABLE_B as RULA_B
from ...ergonomics.methods.rula import TABLE_C as RULA_C
from ...ergonomics.task.items import STEPS, SUB_SCORES
from ...results.result import Result
from ...results.wording import SIDE_LABELS
from ..document.cells import Table, number
from ..document.sheets import Sheet
from .tables_lifting import LIFT_COLUMNS, lifts_table

_TABLES = {
    "RULA_A": (RULA_A.reshape(18, 8), ("upper_arm", "lower_arm"), ("wrist", "wrist_twist")),
    "RULA_B": (RULA_B.reshape(6, 12), ("neck",), ("trunk", "legs")),
    "RULA_C": (RULA_C, ("arm_total",), ("body_total",)),
    "REBA_A": (REBA_A.reshape(15, 4), ("neck", "trunk"), ("legs",)),
    "REBA_B": (REBA_B.reshape(12, 3), ("upper_arm", "lower_arm"), ("wrist",)),
    "REBA_C": (REBA_C, ("score_a",), ("score_b",)),
}
"""Each with the steps that choose its row, and its column."""
_STEPS = {method.key: list(method.steps) for method in (RULA, REBA)}
_FORMULAS = {
    "rula": {
        "table_a": "INDEX(RULA_A,3*({upper_arm}-1)+{lower_arm},2*({wrist}-1)+{wrist_twist})",
        "arm_total": "{table_a}+{arm_muscle}+{arm_force}",
        "table_b": "INDEX(RULA_B,{neck},2*({trunk}-1)+{legs})",
        "body_total": "{table_b}+{body_muscle}+{body_force}",
        "final": "INDEX(RULA_C,MIN({arm_total},8),MIN({body_total},7))",
    },
    "reba": {
        "table_a": "INDEX(REBA_A,5*({neck}-1)+{trunk},{legs})",
        "score_a": "{table_a}+{load}",
        "table_b": "INDEX(REBA_B,2*({upper_arm}-1)+{lower_arm},{wrist})",
        "score_b": "{table_b}+{coupling}",
        "table_c": "INDEX(REBA_C,{score_a},{score_b})",
        "final": "{table_c}+{activity}",
    },
}
TO_KEEP = _(
    "To make a change count, give its reason in the last column and your name on the first sheet, save, and run: "
    "ergodepth rescore RESULT --task THIS.xlsx."
)
_UNITS = UNITS["metric"]
_RWL = (
    f"IF(OR({{h}}>{_UNITS.farthest},{{v}}>{_UNITS.highest},{{d}}>{_UNITS.highest},{{a}}>135),0,"
    f"{_UNITS.load_constant}*{_UNITS.nearest}/MAX({{h}},{_UNITS.nearest})"
    f"*(1-{_UNITS.height_slope}*ABS({{v}}-{_UNITS.best_height}))"
    f"*(0.82+{_UNITS.travel_constant}/MAX({{d}},{_UNITS.nearest}))*(1-0.0032*{{a}})*{{fm}}*{{cm}})"
)


def write_score_tables(sheet: Sheet) -> None:
    """Write the methods' tables, under the names that the worksheets' formulas use."""
    for name, (values, *axes) in _TABLES.items():
        down, across = (joined(" × ", map({**RULA.steps, **REBA.steps}.get, steps)) for steps in axes)
        sheet.title(joined("", (name, ":  ↓ ", down, "   → ", across)))
        first = sheet.row
        for row in values.tolist():
            sheet.line(map(number, row))
        area = f"'{sheet.cells.title}'!$A${first}:${get_column_letter(values.shape[1])}${sheet.row - 1}"
        sheet.cells.parent.defined_names[name] = DefinedName(name, attr_text=area)


def write_worksheet(sheet: Sheet, method: str, table: Table, span_s: tuple[float, float]) -> None:
    """Write a filled worksheet, and beside it a copy to edit if the method has formulas here."""
    if method not in _FORMULAS:
        sheet.table(table)
        return
    first = sheet.table(table, [*(_("Yours, {side}", side=label) for label in SIDE_LABELS.values()), _("Reason")])
    rows = {step: row for row, step in enumerate(_STEPS[method], first)}
    reasons = {step: sheet.named(rows[step], 8) for step in STEPS[method]}
    for column, side in enumerate(SIDE_LABELS, 6):
        places = {step: f"{get_column_letter(column)}{row}" for step, row in rows.items()}
        for step, row in rows.items():
            item = f"{method}_{step}_{side}" if f"{method}_{step}_{side}" in SUB_SCORES else f"{method}_{step}"
            if step in _FORMULAS[method]:
                sheet.formula(row, column, _FORMULAS[method][step].format(**places), (row, column - 3))
            elif side == "right" and not item.endswith(side):  # There is one neck.
                sheet.formula(row, column, f"{get_column_letter(column - 1)}{row}", (row, column - 3))
            else:
                sheet.put(row, column, number(sheet.cells.cell(row, column - 3).value))
                sheet.editable(row, column, "override", item, span_s, reasons[step])
                # A score beyond its range would silently look up another row of the table.
                check = DataValidation(
                    "whole", *map(str, STEPS[method][step]), showErrorMessage=True, sqref=places[step]
                )
                check.error = "{}–{}".format(*STEPS[method][step])
                sheet.cells.add_data_validation(check)


def write_lifts(sheet: Sheet, result: Result) -> None:
    """Write the lifts, each with formulas that work its limit and index out again."""
    last, letters = len(LIFT_COLUMNS), {name: get_column_letter(at) for at, name in enumerate(LIFT_COLUMNS, 1)}
    first = sheet.table(lifts_table(result), [_("RWL as edited"), _("LI as edited"), _("Reason")])
    for top, lift in zip(count(first, 2), result.assessment.lifts, strict=False):
        span_s, reason = (lift.origin.time_s, lift.destination.time_s), sheet.named(top, last + 3)
        for row, end in enumerate(ENDS, top):
            for name, unit in (("h", "cm"), ("v", "cm"), ("a", "deg")):
                sheet.editable(row, LIFT_COLUMNS.index(name) + 1, "lift", f"{end}_{name}_{unit}", span_s, reason)
            if lift.governing:
                places = {name: f"{letter}{row}" for name, letter in letters.items()}
                places["d"] = f"ABS({letters['v']}{top}-{letters['v']}{top + 1})"
                rwl, load = f"{get_column_letter(last + 1)}{row}", f"{letters['load']}{top}"
                sheet.formula(row, last + 1, _RWL.format(**places), (row, LIFT_COLUMNS.index("rwl") + 1), "0.0")
                sheet.formula(
                    row,
                    last + 2,
                    f'IF(AND(ISNUMBER({load}),{rwl}>0),{load}/{rwl},"")',
                    (row, LIFT_COLUMNS.index("li") + 1),
                    "0.0",
                )
        if lift.governing:
            sheet.editable(top, LIFT_COLUMNS.index("load") + 1, "lift", "load_kg", span_s, reason)
    sheet.notes(
        [_("Change H, V, A or the load, and the limit and the index follow."), TO_KEEP] * bool(result.assessment.lifts)
    )
