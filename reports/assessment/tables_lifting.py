"""The lifts, and Korea's burden tasks."""

from dataclasses import replace

from ...core.language import _, joined
from ...ergonomics.actions.rating import Action
from ...ergonomics.lifts.rating import NO_LIFT, SCOPE_REASONS, Lift
from ...ergonomics.methods.burden import COUNTED, Burden
from ...results.result import Result
from ...results.wording import BURDEN_CRITERIA, BURDEN_LABELS, duration_text
from ..document.cells import MARK_NOTE, Cell, Rows, Table, marked, moment, number, shown_of
from ..verdict import needs_text
from .tables_elements import REPEATS_NOTE, element_numbers, risk_cell
from .worksheet_inputs import travel_m

_MULTIPLIERS = ("hm", "vm", "dm", "am", "fm", "cm")
LIFT_COLUMNS = ("number", "end", "at", "h", "v", "d", "a", "f", *_MULTIPLIERS, "rwl", "load", "li", "element", "risk")
_NOT_SEEN = (1, 6, 11)


def lifts_table(result: Result, most: int | None = None) -> Table:
    """Two rows a lift, in the order of ``LIFT_COLUMNS``. With ``most``, only the worst lifts."""
    lifts, numbers = result.assessment.lifts, element_numbers(result.findings)
    shown = sorted(sorted(range(len(lifts)), key=lambda at: _mildness(lifts[at]))[:most])
    rows: Rows = []
    for at in shown:
        for end, name in enumerate((_("origin"), _("destination"))):
            action = _action_rated_at(result, lifts[at], end)
            rated = (number(numbers.get(action.segment)), risk_cell(result.findings, action)) if action else ("", "")
            first = "" if end else marked(number(at + 1), lifts[at].marked)
            rows.append([first, name, *_end_cells(lifts[at], end, governs=bool(action)), *rated])
    header = [
        "#", _("End"), _("At"), "H cm", "V cm", "D cm", "A °", _("F /min"),
        *map(str.upper, _MULTIPLIERS), "RWL kg", _("Load kg"), "LI", _("Element"), _("Risk"),
    ]  # fmt: skip
    hidden = _(
        "† A hand or a foot was hidden. H then tends to be too small, and the limit too high. Check H with a tape."
    )
    notes = [*_lift_notes(result), *_error_notes([lifts[at] for at in shown]), *shown_of(len(shown), len(lifts))]
    notes += [hidden] * any(lifts[at].marked for at in shown)
    return Table(_("Lifts: revised NIOSH equation"), header, rows, notes)


def _action_rated_at(result: Result, lift: Lift, end: int) -> Action | None:
    """Return the action that takes its lifting index from one end of a lift, if one does."""
    frame = (lift.origin, lift.destination)[end].frame
    action = result.assessment.action_at(frame)
    return action if action and any(each.worse_end.frame == frame for each in action.segment.lifts) else None


def _lift_notes(result: Result) -> list[str]:
    if not (lifts := result.assessment.lifts):
        return [
            joined("", (NO_LIFT, ".")),
            _("A lift needs a load that was seen or stated. Correct lifts in the task file."),
        ]
    notes: list[str] = [
        _(
            "H is the distance of the hands from the point between the ankles. V is their height, and D is how far "
            "they travel up or down. A is the angle of asymmetry. RWL is the recommended weight limit. LI is the load "
            "divided by RWL. The risk is the highest of three: by the index, by the load on the back, and by the "
            "posture."
        ),
        *[REPEATS_NOTE] * (len(lifts) > 1),
    ]
    for name, index in result.findings.composite_indices.items():
        if index is not None and len(lifts) > 1:
            said = _("For reference, the composite lifting index of {name} is {index:.2f}.")
            notes.append(said(name=name or _("the recording"), index=index))
    untimed = [
        lift.lowest_rwl_kg
        for lift in lifts
        if lift.lowest_rwl_kg is not None and lift.conditions.hours_per_day is lift.conditions.lifting_hours is None
    ]
    said = _(
        "Where the task gives no hours, lifting is taken to last under an hour. At worst, lifting goes on all day at "
        "the rate seen, and any grip that is not given is poor. The lowest limit is then {rwl:.1f} kg."
    )
    return notes + [said(rwl=min(untimed, default=0))] * bool(untimed)


def _error_notes(lifts: list[Lift]) -> list[str]:
    errors_m = [(end.h_error_m, end.v_error_m) for lift in lifts for end in (lift.origin, lift.destination)]
    h_cm, v_cm = (round(100 * max(each)) for each in zip((0, 0), *errors_m, strict=True))
    said = _("H can be off by up to {h} cm, and V by up to {v} cm. Measure them with a tape before you buy equipment.")
    return [said(h=h_cm, v=v_cm)] * bool(h_cm or v_cm)


def _mildness(lift: Lift) -> tuple[float, ...]:
    return -(lift.risk or 0), -lift.comparable_index, lift.as_if.rwl


def _end_cells(lift: Lift, at: int, *, governs: bool) -> list[Cell | str]:
    end = (lift.origin, lift.destination)[at]
    sizes = [number(100 * size_m) for size_m in (end.h_m, end.v_m, travel_m(lift, at))]
    place: list[Cell | str] = [moment(end.time_s), *sizes, number(end.a_deg), number(lift.per_min, 1)]
    if not (limit := end.limit):
        reasons = joined(", ", (SCOPE_REASONS[reason] for reason in lift.out_of_scope))
        text = "" if at else _("Outside the equation's scope: {reasons}", reasons=reasons)
        if at and lift.as_if.index:
            text = _(
                "Within the equation's scope the index would be {index:.2f}. The true index is no lower.",
                index=lift.as_if.index,
            )
        return [*place, Cell(text, span=len(_MULTIPLIERS) + 3)]
    index = number(limit.index, 2) if limit.rwl else Cell("∞")
    factors = [number(getattr(limit, name), 2) for name in _MULTIPLIERS]
    rwl = replace(number(limit.rwl, 1), bold=governs)
    return [*place, *factors, rwl, number(limit.load, 1), replace(index, bold=governs)]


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
            "The criteria are those of Ministry of Employment and Labor Notice 2020-12. The day's figure is a range, "
            "from what is certain to what is possible. A burden task applies if the certain figure reaches its "
            "criterion. It does not apply if even the possible figure stays below. To settle that, the hours and "
            "values must be stated. Work is exempt if it ends within two months, or is done on at most 60 days a year. "
            "Only the recorded work is counted."
        ),
        _("These tasks say whether the law asks for a survey. They are not a level of risk."),
    ] + [MARK_NOTE] * any(burden.marked_share > 0.5 for burden in burdens)
    rows = [_burden_row(burden) for burden in burdens]
    return Table(_("Korea's 11 musculoskeletal burden tasks"), header, rows, notes)


def _burden_row(burden: Burden) -> list[Cell | str]:
    counted = burden.number in COUNTED
    certain, possible = (
        (_("1 lift") if amount == 1 else _("{amount:,.0f} lifts", amount=amount)) if counted else duration_text(amount)
        for amount in (burden.seen, burden.possible)
    )
    seen = certain if certain == possible else _("{certain}, up to {possible}", certain=certain, possible=possible)
    if burden.number in _NOT_SEEN and not burden.seen and burden.possible:
        seen = _("Cannot be seen")
    amounts = dict.fromkeys(f"{amount:,.{0 if counted else 1}f}" for amount in (burden.least, burden.most))
    day = (_("{amount} lifts") if counted else _("{amount} h"))(amount="–".join(amounts))
    needs = needs_text(burden.needs) if burden.status == "needs_input" else ""
    status = Cell(BURDEN_LABELS["proposed" if burden.proposed else burden.status], bold=burden.status == "applies")
    criterion = BURDEN_CRITERIA[burden.number]
    return [number(burden.number), criterion, marked(seen, burden.marked_share > 0.5), day, status, needs]
