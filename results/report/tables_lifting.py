"""The lifts, and Korea's burden tasks."""

from dataclasses import replace

from ...ergonomics.findings import limit_risk
from ...ergonomics.lifts.rating import Lift, LiftEnd
from ...ergonomics.methods.burden import COUNTED, Burden
from ..result import Result
from ..words import Words
from .cells import Cell, Table, marked, moment, number

_MULTIPLIERS = ("hm", "vm", "dm", "am", "fm", "cm")
LIFT_COLUMNS = ("number", "end", "at", "h", "v", "d", "a", "f", *_MULTIPLIERS, "rwl", "load", "li")
_NOT_SEEN = (1, 6, 11)


def lifts_table(result: Result, words: Words, most: int | None = None) -> Table:
    """Two rows a lift, in the order of ``LIFT_COLUMNS``. With ``most``, only the worst lifts."""
    lifts = result.assessment.lifts
    shown = sorted(sorted(range(len(lifts)), key=lambda at: _mildness(lifts[at]))[:most])
    rows = []
    for at in shown:
        lift = lifts[at]
        rows.append([marked(number(at + 1), lift.marked), words("lifts.origin"), *_end_cells(lift, lift.origin, words)])
        rows.append(["", words("lifts.destination"), *_end_cells(lift, lift.destination, words)])
    header = [
        "#", words("lifts.end"), words("at"), "H cm", "V cm", "D cm", "A °", words("lifts.per_min"),
        *map(str.upper, _MULTIPLIERS), "RWL kg", words("lifts.load"), "LI",
    ]  # fmt: skip
    notes = [words("lifts.note") if lifts else words("niosh.none") + ".", words("lifts.found")]
    for name, index in result.findings.composite_indices.items():
        if index is not None and len(lifts) > 1:
            notes.append(words("lifts.composite", name=name or words("lifts.whole"), index=f"{index:.1f}"))
    untimed = [
        lift.lowest_rwl_kg
        for lift in lifts
        if lift.lowest_rwl_kg is not None and lift.conditions.hours_per_day is lift.conditions.lifting_hours is None
    ]
    notes += [words("lifts.short", rwl=f"{min(untimed, default=0):.1f}")] * bool(untimed)
    notes += [words("lifts.unpaced")] * any(lift.governing and not lift.paced for lift in lifts)
    notes += [words("shown", shown=len(shown), count=len(lifts))] * (len(shown) < len(lifts))
    return Table(words("lifts"), header, rows, notes + [words("lifts.marked")] * any(lifts[at].marked for at in shown))


def _mildness(lift: Lift) -> tuple[float, ...]:
    limit = lift.governing
    return (1,) if limit is None else (-limit_risk(limit), -(limit.index or 0), limit.rwl)


def _end_cells(lift: Lift, end: LiftEnd, words: Words) -> list[Cell | str]:
    sizes = [number(100 * size_m) for size_m in (end.h_m, end.v_m, lift.d_m)]
    place: list[Cell | str] = [moment(end.time_s), *sizes, number(end.a_deg), number(lift.per_min, 1)]
    if not (limit := end.limit):
        reasons = ", ".join(words(f"scope.{reason}") for reason in lift.out_of_scope)
        text = words("lifts.outside", reasons=reasons) if end is lift.origin else ""
        return [*place, Cell(text, span=len(_MULTIPLIERS) + 3)]
    governs = limit is lift.governing
    index = number(limit.index, 1) if limit.rwl else Cell("∞")
    risk = limit_risk(limit) if governs and index.text != "–" else None
    factors = [number(getattr(limit, name), 2) for name in _MULTIPLIERS]
    rwl = replace(number(limit.rwl, 1), bold=governs)
    return [*place, *factors, rwl, number(limit.load, 1), replace(index, risk=risk)]


def burden_table(result: Result, words: Words) -> Table:
    burdens = result.findings.burdens
    keys = ("number", "criterion", "evidence", "day", "status", "needs")
    notes = [words("burden.note")] + [words("marked")] * any(burden.marked_share > 0.5 for burden in burdens)
    rows = [_burden_row(burden, words) for burden in burdens]
    return Table(words("burden"), [words(f"burden.{key}") for key in keys], rows, notes)


def _burden_row(burden: Burden, words: Words) -> list[Cell | str]:
    counted = burden.number in COUNTED
    certain, possible = (
        words("burden.count", amount=f"{amount:,.0f}") if counted else words.duration(amount)
        for amount in (burden.seen, burden.possible)
    )
    seen = certain if certain == possible else words("burden.up_to", certain=certain, possible=possible)
    if burden.number in _NOT_SEEN and not burden.seen and burden.possible:
        seen = words("burden.unseen")
    amounts = dict.fromkeys(f"{amount:,.{0 if counted else 1}f}" for amount in (burden.least, burden.most))
    day = words("burden.count" if counted else "burden.hours", amount="–".join(amounts))
    risk = {"applies": 3, "needs_input": 1, "does_not_apply": 0}[burden.status]
    needs = ", ".join(words(f"needs.{column}") for column in burden.needs if burden.status == "needs_input")
    status = Cell(words(f"burden.{burden.status}"), risk=risk)
    criterion = words(f"burden.{burden.number}")
    return [number(burden.number), criterion, marked(seen, burden.marked_share > 0.5), day, status, needs]
