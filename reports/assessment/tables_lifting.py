"""The lifts, and Korea's burden tasks."""

from dataclasses import replace

from ...core.language import _, joined
from ...ergonomics.lifts.ends import LiftEnd
from ...ergonomics.lifts.rating import NO_LIFT, SCOPE_REASONS, Lift, limit_risk
from ...ergonomics.methods.burden import COUNTED, Burden
from ...results.result import Result
from ...results.summary import holding_spans
from ...results.wording import BURDEN_CRITERIA, BURDEN_LABELS, clock, duration_text
from ..document.cells import MARK_NOTE, Cell, Table, marked, moment, number, shown_of
from ..verdict import needs_text

_MULTIPLIERS = ("hm", "vm", "dm", "am", "fm", "cm")
LIFT_COLUMNS = ("number", "end", "at", "h", "v", "d", "a", "f", *_MULTIPLIERS, "rwl", "load", "li")
_SPANS_SHOWN = 8
_NOT_SEEN = (1, 6, 11)


def lifts_table(result: Result, most: int | None = None) -> Table:
    """Two rows a lift, in the order of ``LIFT_COLUMNS``. With ``most``, only the worst lifts."""
    lifts = result.assessment.lifts
    shown = sorted(sorted(range(len(lifts)), key=lambda at: _mildness(lifts[at]))[:most])
    rows = []
    for at in shown:
        lift = lifts[at]
        rows.append([marked(number(at + 1), lift.marked), _("origin"), *_end_cells(lift, lift.origin)])
        rows.append(["", _("destination"), *_end_cells(lift, lift.destination)])
    header = [
        "#", _("End"), _("At"), "H cm", "V cm", "D cm", "A °", _("F /min"),
        *map(str.upper, _MULTIPLIERS), "RWL kg", _("Load kg"), "LI",
    ]  # fmt: skip
    notes = [
        _(
            "H is the hands' distance from between the ankles, V their height, D their travel, A the asymmetry. "
            "RWL is the recommended weight limit, and LI the load over it. An index over 1 is medium risk; "
            "over 3, or a limit of zero, is high."
        )
        if lifts
        else joined("", (NO_LIFT, ".")),
        _("A lift needs a load that was seen or stated. Correct lifts in the task file."),
    ]
    if spans := holding_spans(result):
        listed = ", ".join(f"{clock(start_s)}–{clock(end_s)}" for start_s, end_s in spans[:_SPANS_SHOWN])
        notes.append(_("The load is in the hands at {times}.", times=listed + " …" * (len(spans) > _SPANS_SHOWN)))
    for name, index in result.findings.composite_indices.items():
        if index is not None and len(lifts) > 1:
            notes.append(
                _("Composite lifting index of {name}: {index:.1f}.", name=name or _("the recording"), index=index)
            )
    untimed = [
        lift.lowest_rwl_kg
        for lift in lifts
        if lift.lowest_rwl_kg is not None and lift.conditions.hours_per_day is lift.conditions.lifting_hours is None
    ]
    notes += [
        _(
            "Where the task gives no hours, lifting is taken to last under an hour; with a whole day's lifting "
            "at the rate seen and any unstated grip poor, the lowest limit is {rwl:.1f} kg.",
            rwl=min(untimed, default=0),
        )
    ] * bool(untimed)
    notes += [
        _(
            "A single lift shows no rhythm, so one lift in five minutes is assumed; state lifts_per_min in the "
            "task file."
        )
    ] * any(lift.governing and not lift.paced for lift in lifts)
    notes += shown_of(len(shown), len(lifts))
    return Table(
        _("Lifts: revised NIOSH equation"),
        header,
        rows,
        notes
        + [
            _(
                "† A hand or a foot was hidden. H then tends to be too small and the limit too high: check it with "
                "a tape."
            )
        ]
        * any(lifts[at].marked for at in shown),
    )


def _mildness(lift: Lift) -> tuple[float, ...]:
    return -lift.risk, -(lift.as_if.index or 0), lift.as_if.rwl


def _end_cells(lift: Lift, end: LiftEnd) -> list[Cell | str]:
    sizes = [number(100 * size_m) for size_m in (end.h_m, end.v_m, lift.d_m)]
    place: list[Cell | str] = [moment(end.time_s), *sizes, number(end.a_deg), number(lift.per_min, 1)]
    if not (limit := end.limit):
        reasons = joined(", ", (SCOPE_REASONS[reason] for reason in lift.out_of_scope))
        text = _("Outside the equation's scope: {reasons}", reasons=reasons) if end is lift.origin else ""
        if end is lift.destination and lift.as_if.index:
            text = _("Inside it the index would be {index:.1f}, and it is no lower.", index=lift.as_if.index)
        return [*place, Cell(text, span=len(_MULTIPLIERS) + 3)]
    governs = limit is lift.governing
    index = number(limit.index, 1) if limit.rwl else Cell("∞")
    risk = limit_risk(limit) if governs and index.text != "–" else None
    factors = [number(getattr(limit, name), 2) for name in _MULTIPLIERS]
    rwl = replace(number(limit.rwl, 1), bold=governs)
    return [*place, *factors, rwl, number(limit.load, 1), replace(index, risk=risk)]


def burden_table(result: Result) -> Table:
    """One row for each of the 11 tasks."""
    burdens = result.findings.burdens
    header = [
        _("No."),
        _("Criterion, over a working day"),
        _("In the recording"),
        _("In a day"),
        _("Finding"),
        _("Settled by"),
    ]
    notes = [
        _(
            "After Ministry of Employment and Labor Notice 2020-12, from secondary sources. The day's figure "
            "runs from what is certain to what is possible; a task applies if the first reaches its criterion, "
            "and does not if the second stays below, which takes stated hours and values. "
            "Work that ends within two months, or is done on at most 60 "
            "days a year, is exempt. Only the recorded work is counted."
        )
    ] + [MARK_NOTE] * any(burden.marked_share > 0.5 for burden in burdens)
    rows = [_burden_row(burden) for burden in burdens]
    return Table(_("Korea's 11 musculoskeletal burden tasks"), header, rows, notes)


def _burden_row(burden: Burden) -> list[Cell | str]:
    counted = burden.number in COUNTED
    certain, possible = (
        _("{amount:,.0f} lifts", amount=amount) if counted else duration_text(amount)
        for amount in (burden.seen, burden.possible)
    )
    seen = certain if certain == possible else _("{certain}, up to {possible}", certain=certain, possible=possible)
    if burden.number in _NOT_SEEN and not burden.seen and burden.possible:
        seen = _("Cannot be seen")
    amounts = dict.fromkeys(f"{amount:,.{0 if counted else 1}f}" for amount in (burden.least, burden.most))
    day = (_("{amount} lifts") if counted else _("{amount} h"))(amount="–".join(amounts))
    risk = {"applies": 3, "needs_input": 1, "does_not_apply": 0}[burden.status]
    needs = needs_text(burden.needs) if burden.status == "needs_input" else ""
    status = Cell(BURDEN_LABELS[burden.status], risk=risk)
    criterion = BURDEN_CRITERIA[burden.number]
    return [number(burden.number), criterion, marked(seen, burden.marked_share > 0.5), day, status, needs]
