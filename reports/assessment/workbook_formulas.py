"""The workbook's live formulas, so that an assessor who disagrees with a value can change it and see the score."""

from itertools import count

from openpyxl.utils import get_column_letter
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation

from ...core.language import _, joined
from ...ergonomics.actions.rating import Action
from ...ergonomics.assessment import Assessment
from ...ergonomics.forces.back import ALONG, levers_m
from ...ergonomics.lifts.ends import ENDS
from ...ergonomics.lifts.equation import UNITS
from ...ergonomics.lifts.rating import Lift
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
from .tables_forces import L5S1_ROWS
from .tables_lifting import LIFT_COLUMNS, lifts_table
from .worksheet_inputs import NIOSH_ROWS, rated_lift
from .worksheet_steps import steps_key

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
_INDEX = 'IF(AND(ISNUMBER({load}),{rwl}>0),{load}/{rwl},"")'
_YOURS, _REASON = 6, 8
"""The first column of the copy to edit, and that of the reasons."""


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


def write_worksheet(sheet: Sheet, work: Assessment, action: Action, key: str, table: Table) -> None:
    """Write a filled worksheet, and beside it a copy to edit if the method has formulas here."""
    if steps_key(key) in _FORMULAS:
        _write_steps(sheet, steps_key(key), table, (round(action.start_s, 6), round(action.end_s, 6)))
    elif key == "niosh":
        _write_niosh(sheet, rated_lift(action), table)
    elif key == "l5s1":
        _write_compression(sheet, work, action, table)
    else:
        sheet.table(table)


def _copy(sheet: Sheet, row: int, source: int, target: int) -> str:
    """Copy a number to another column of its row, and return the copy's place."""
    cell = sheet.cells.cell(row, source)
    sheet.cells.cell(row, target, cell.value).number_format = cell.number_format
    return f"{get_column_letter(target)}{row}"


def _span_s(lift: Lift) -> tuple[float, float]:
    return lift.origin.time_s, lift.destination.time_s


def _travel(lift: Lift, own: str, other: str) -> str:
    """Return the formula of D, from the places of V at one end and at the other."""
    return f"ABS({own}-{other if lift.carried_at_m is None else round(100 * lift.carried_at_m, 4)})"


def _write_niosh(sheet: Sheet, lift: Lift, table: Table) -> None:
    first = sheet.table(table, [_("Yours, origin"), _("Yours, destination"), _("Reason")])
    rows = {name: row for row, name in enumerate(NIOSH_ROWS, first)}
    reasons = {name: sheet.named(rows[name], _REASON) for name in ("h", "v", "a", "load")}
    load = _copy(sheet, rows["load"], 3 + 2 * lift.counted[0], _YOURS + lift.counted[0])
    sheet.editable(rows["load"], _YOURS + lift.counted[0], "lift", "load_kg", _span_s(lift), reasons["load"])
    for end in lift.counted:
        column, factors = _YOURS + end, 3 + 2 * end
        places = {name: _copy(sheet, rows[name], factors - 1, column) for name in "hva"}
        for name, unit in (("h", "cm"), ("v", "cm"), ("a", "deg")):
            sheet.editable(rows[name], column, "lift", f"{ENDS[end]}_{name}_{unit}", _span_s(lift), reasons[name])
        places |= {name: f"{get_column_letter(column)}{rows[name]}" for name in ("d", "rwl")}
        places |= {f"{name}m": f"{get_column_letter(factors)}{rows[name]}" for name in "fc"}
        travel = _travel(lift, places["v"], f"{get_column_letter(_YOURS + 1 - end)}{rows['v']}")
        sheet.formula(rows["d"], column, travel, (rows["d"], factors - 1))
        sheet.formula(rows["rwl"], column, _RWL.format(**places), (rows["rwl"], factors), "0.0")
        sheet.formula(rows["li"], column, _INDEX.format(load=load, **places), (rows["li"], factors), "0.00")


def _write_compression(sheet: Sheet, work: Assessment, action: Action, table: Table) -> None:
    """The load can be changed only in a lift, whose row then holds it. No load counts for less than none."""
    first, frame = sheet.table(table, ["", "", _("Yours"), "", _("Reason")]), action.by_method["l5s1"].frame
    rows, forces = {name: row for row, name in enumerate(L5S1_ROWS, first)}, work.forces
    mass, load = _copy(sheet, rows["mass"], 3, _YOURS), f"C{rows['load']}"
    sheet.editable(rows["mass"], _YOURS, "override", "mass_kg", None, sheet.named(rows["mass"], _REASON))
    if action.lift:
        load = _copy(sheet, rows["load"], 3, _YOURS)
        sheet.editable(
            rows["load"], _YOURS, "lift", "load_kg", _span_s(action.lift), sheet.named(rows["load"], _REASON)
        )

    def compression(load: str) -> str:
        each_kg = zip(
            *(each[:, frame] for each in (forces.own_on_disc, forces.load_on_disc, forces.other_on_disc)), strict=True
        )
        parts = [f"({own:.6f}*{mass}{held:+.6f}*{load}{other:+.4f})" for own, held, other in each_kg]
        pulls = (f"({part}/{lever_m:g})^2" for part, lever_m in zip(parts, levers_m(work.settings), strict=False))
        return f"SQRT({'+'.join(pulls)})-{parts[ALONG]}"

    sheet.formula(
        rows["final"], _YOURS, f"MAX({compression(load)},{compression('0')},0)", (rows["final"], 3), '#,##0" N"'
    )


def _write_steps(sheet: Sheet, method: str, table: Table, span_s: tuple[float, float]) -> None:
    first = sheet.table(table, [*(_("Yours, {side}", side=label) for label in SIDE_LABELS.values()), _("Reason")])
    rows = {step: row for row, step in enumerate(_STEPS[method], first)}
    reasons = {step: sheet.named(rows[step], _REASON) for step in STEPS[method]}
    for column, side in enumerate(SIDE_LABELS, _YOURS):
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
        span_s, reason = _span_s(lift), sheet.named(top, last + 3)
        for row, end in enumerate(ENDS, top):
            for name, unit in (("h", "cm"), ("v", "cm"), ("a", "deg")):
                sheet.editable(row, LIFT_COLUMNS.index(name) + 1, "lift", f"{end}_{name}_{unit}", span_s, reason)
            if lift.governing:
                places = {name: f"{letter}{row}" for name, letter in letters.items()}
                places["d"] = _travel(lift, places["v"], f"{letters['v']}{2 * top + 1 - row}")
                rwl, load = f"{get_column_letter(last + 1)}{row}", f"{letters['load']}{top}"
                sheet.formula(row, last + 1, _RWL.format(**places), (row, LIFT_COLUMNS.index("rwl") + 1), "0.0")
                index = _INDEX.format(load=load, rwl=rwl)
                sheet.formula(row, last + 2, index, (row, LIFT_COLUMNS.index("li") + 1), "0.00")
        if lift.governing:
            sheet.editable(top, LIFT_COLUMNS.index("load") + 1, "lift", "load_kg", span_s, reason)
    sheet.notes(
        [_("Change H, V, A or the load, and the limit and the index follow."), TO_KEEP] * bool(result.assessment.lifts)
    )
