"""The worksheets of the methods that take measurements, where RULA and REBA take points."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ...body.items import SEXES
from ...core.language import _, joined
from ...ergonomics.actions.rating import Action
from ...ergonomics.assessment import Assessment
from ...ergonomics.lifts.rating import SCOPE_REASONS, Lift
from ...ergonomics.methods.hand_activity import hand_force_limits
from ...ergonomics.methods.liberty import EFFORT_NAMES, efforts_of
from ...ergonomics.methods.owas import CODE_LABELS
from ...results.wording import COLUMN_LABELS, COLUMN_WORDS, OWAS_PARTS, PART_LABELS, clock, duration_text
from ..document.cells import Cell, Rows, Table, duration, number
from ..verdict import method_name
from .tables_assumed import TASK_WORDS, assumed
from .tables_forces import back_rows, strength_table

NIOSH_ROWS = ("h", "v", "d", "a", "f", "c", "rwl", "load", "li")
"""The rows of that worksheet, for the workbook's formulas."""
_DURATIONS = {"short": _("up to 1 h"), "moderate": _("up to 2 h"), "long": _("up to 8 h"), None: _("over 8 h")}
_CAPABLE = {"female": _("Half of women accept"), "male": _("Half of men accept")}
_HOLDS_SHOWN = 8


def inputs_table(work: Assessment, action: Action, key: str, score: Cell) -> Table:
    """Return a method's worksheet for an action. ``score`` is the cell of its final number."""
    if key == "niosh":
        return _niosh(work, action, score)
    if key == "strength":
        return strength_table(work, action, score)
    if key == "iso":
        return _iso(work, action, score)
    rows = _INPUTS[key](work, action, key) if key in _INPUTS else []
    rows.append([Cell(_RESULTS.get(key, _("Final score")), bold=True), "", score])
    return Table(method_name(key), [method_name(key), _("Note"), _("Value")], rows)


def rated_lift(action: Action) -> Lift:
    """Return the one of an action's lifts whose index is its score."""
    frame = action.by_method["niosh"].frame
    return next(lift for lift in action.segment.lifts if lift.worse_end.frame == frame)


def travel_m(lift: Lift, end: int) -> float:
    """Return D at one end. Each end of a lift that is carried goes to or from the height of carrying."""
    return replace(lift, counted=(end,)).d_m


def _niosh(_work: Assessment, action: Action, score: Cell) -> Table:
    """Each end has a column of values and one of multipliers. Outside the scope, they are as if it were inside."""
    lift = rated_lift(action)
    names: list[Cell | str] = [
        _("H, reach"), _("V, height"), _("D, travel"), _("A, asymmetry"),
        _("F, lifts a minute, {duration}", duration=_DURATIONS[lift.duration]), _("C, grip"),
        Cell(_("Weight limit"), bold=True), _("Load"), Cell(_("Lifting index"), bold=True),
    ]  # fmt: skip
    rows: Rows = [[name] for name in names]
    for at, (end, limit) in enumerate(zip((lift.origin, lift.destination), lift.limits["usual"], strict=True)):
        values: list[Cell | str] = [number(100 * each, 0, " cm") for each in (end.h_m, end.v_m, travel_m(lift, at))]
        values += [number(end.a_deg, 0, "°"), number(lift.per_min, 1), TASK_WORDS[lift.conditions.grip or "good"]]
        factors = [number(getattr(limit, name), 2) for name in ("hm", "vm", "dm", "am", "fm", "cm")]
        index = number(limit.index, 2) if limit.rwl else Cell("∞")
        if end is lift.worse_end:
            index = score if score.value is not None else replace(index, risk=score.risk, bold=True)
        results = number(limit.rwl, 1, " kg"), number(limit.load, 1, " kg"), index
        pairs = [*zip(values, factors, strict=True), *(("", each) for each in results)]
        for row, pair in zip(rows, pairs, strict=True):
            row += pair if at in lift.counted else ("", "")
    notes = [_("The weight limit is 23 kg times the six multipliers. The index is the load divided by that limit.")]
    if lift.out_of_scope:
        reasons = joined(", ", (SCOPE_REASONS[reason] for reason in lift.out_of_scope))
        notes.append(
            _("This lift is outside the equation's scope ({reasons}), so the true index is no lower.", reasons=reasons)
        )
    if lift.carried_at_m is not None:
        notes.append(
            _(
                "The load is carried at {height:.0f} cm. The other end of the move is a separate action.",
                height=100 * lift.carried_at_m,
            )
        )
    notes += [_("The load is not placed with care, so only the origin counts.")] * (lift.conditions.control is False)
    return Table(method_name("niosh"), ["NIOSH", _("Origin"), "×", _("Destination"), "×"], rows, notes)


def _iso(work: Assessment, action: Action, score: Cell) -> Table:
    during = [
        hold
        for hold in action.by_method["iso"].details
        if hold.start_s < action.end_s and hold.start_s + hold.held_s > action.start_s
    ]
    rows: Rows = [
        [
            PART_LABELS[hold.part], clock(hold.start_s), number(hold.angle_deg, 0, "°"),
            duration_text(hold.limit_s) if hold.limit_s else _("Not recommended"),
            replace(duration(hold.held_s), bold=hold.too_long),
        ]
        for hold in sorted(during, key=lambda hold: (not hold.too_long, -hold.held_s))[:_HOLDS_SHOWN]
    ]  # fmt: skip
    rows.append([Cell(_("Worst hold"), bold=True), "", "", "", score])
    note = _("Indicative: the figures come from secondary sources, not from the standard's text.")
    return Table(method_name("iso"), ["ISO 11226", _("At"), _("Angle"), _("Limit"), _("Held")], rows, [note])


def _liberty(work: Assessment, action: Action, _key: str) -> Rows:
    effort = min((each for each in efforts_of(work, action.segment) if each.task), key=lambda each: each.most_percent)
    task = effort.task
    assert task
    rows: Rows = [[_("Load or force"), EFFORT_NAMES[task.kind], number(effort.load_kg, 1, " kg")]]
    if task.kind in ("lift", "lower"):
        rows.append([_("Hand reach"), "", number(100 * task.h_m, 0, " cm")])
        rows.append([_("Hand height"), _("midway between the ends"), number(100 * task.v_m, 0, " cm")])
        rows.append([_("D, travel"), "", number(100 * task.rise_m, 0, " cm")])
        rows.append(
            [COLUMN_LABELS["grip"], assumed(TASK_WORDS[task.grip], work.conditions.at(action.key_frame).grip), ""]
        )
    else:
        rows.append([_("Hand height"), "", number(100 * task.v_m, 0, " cm")])
        rows.append([_("Distance"), "", number(task.distance_m, 1, " m")])
    rows.append([COLUMN_LABELS["moves_per_min"], "", number(task.per_min, 1)])
    for sex in SEXES:
        nearest = _("in the nearest task within range") if effort.percent(sex) is None else ""
        rows.append([_CAPABLE[sex], nearest, number(task.nearest_acceptable(sex).median_kg, 1, " kg")])
    return [*rows, [_("Design goal"), _("of women capable"), number(work.settings.capable_percent, 0, "%")]]


def _hands(work: Assessment, action: Action, key: str) -> Rows:
    finding, row = action.by_method[key], work.conditions.at(action.segment.middle)
    hand: dict[str, Any] = next(each for each in finding.summary[key] if each["value"] == finding.value)

    def source(column: str) -> str:
        measured = _("strokes of the arm ({side})", side=COLUMN_WORDS.get(hand["side"], ""))
        return measured if getattr(row, column) is None else ""

    rows: Rows = [
        [COLUMN_LABELS["effort"], "", number(row.effort, 1)],
        [COLUMN_LABELS["exertions_per_min"], source("exertions_per_min"), number(hand["per_min"], 1)],
        [COLUMN_LABELS["duty_percent"], source("duty_percent"), number(hand["duty_percent"])],
        [COLUMN_LABELS["hours_per_day"], "", number(row.hours_per_day, 1)],
    ]
    if key == "hand_activity":
        action_limit, threshold = hand_force_limits(finding.value or 0)
        at_level = _("of the effort, at this level")
        return [
            *rows,
            [_("Action limit"), at_level, number(action_limit, 1)],
            [_("Threshold limit"), at_level, number(threshold, 1)],
        ]
    rows.append([_("One exertion"), "", number(0.6 * hand["duty_percent"] / hand["per_min"], 2, " s")])
    typed: Rows = [
        [COLUMN_LABELS[name], "", number(value)]
        for name in ("wrist_flexion_deg", "wrist_extension_deg")
        if (value := getattr(row, name)) is not None
    ]
    wrist = assumed(joined(", ", (TASK_WORDS[word] for word in row.wrist or ("neutral",))), row.wrist)
    rows += typed or [[COLUMN_LABELS["wrist"], wrist, ""]]
    return [*rows, [_("Hazardous above"), "", number(work.settings.strain_index_limit, 1)]]


def _owas(work: Assessment, action: Action, key: str) -> Rows:
    codes = {part: int(getattr(work.owas, part)[action.by_method[key].frame]) for part in OWAS_PARTS}
    return [[OWAS_PARTS[part], CODE_LABELS[part][code], number(code)] for part, code in codes.items()]


_INPUTS: dict[str, Callable[[Assessment, Action, str], Rows]] = {
    "l5s1": back_rows, "liberty": _liberty, "strain_index": _hands, "hand_activity": _hands, "owas": _owas,
}  # fmt: skip
_RESULTS = {
    "l5s1": _("Compression"),
    "liberty": _("Women capable"),
    "strain_index": _("Strain Index"),
    "hand_activity": _("Hand activity level"),
    "owas": _("Category"),
}
