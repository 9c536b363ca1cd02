"""Where the time went: by posture, risk, body part, task and angle."""

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.language import _, in_context, joined
from ...core.spill import releasing
from ...ergonomics.angles import SIDES
from ...ergonomics.assessment import PARTS, Assessment
from ...ergonomics.methods.iso import HOLD_RISK, NO_HOLD, ZONES, iso_zones
from ...ergonomics.methods.owas import CODE_LABELS, OWAS, owas_shares
from ...ergonomics.methods.registry import point_methods
from ...ergonomics.task.rows import hours_by_name
from ...ergonomics.work import seconds_by
from ...render.colours import posture_colour
from ...results.result import Result
from ...results.summary import posture_seconds
from ...results.wording import ANGLE_LABELS, OWAS_PARTS, PART_LABELS, SIDE_LABELS, posture_label, risk_label
from ..document.cells import (
    MARK_NOTE,
    RISK_CODES,
    Cell,
    Rows,
    Table,
    colour_code,
    duration,
    marked,
    moment,
    number,
    percent,
    risk_bar,
    shares_of,
    shown_of,
)

_HOLD_RESULTS = (Cell(_("Within"), risk=0), Cell(_("Too long"), risk=HOLD_RISK))
_DEFINITIONS = {
    "trunk_flexion_deg": _("Hips-to-neck line, forward of upright stance"),
    "trunk_side_bend_deg": _("The same line, sideways"),
    "trunk_twist_deg": _("Shoulders against hips, about that line"),
    "neck_flexion_deg": _("Head against trunk; negative is extension"),
    "upper_arm_deg": _("Against the trunk; negative is backwards"),
    "elbow_flexion_deg": _("0° is straight"),
    "knee_flexion_deg": _("0° is straight"),
    "hand_height_m": _("Above the floor"),
    "hand_reach_m": _("Horizontally from between the ankles"),
}


def postures_table(result: Result) -> Table:
    """The scored time in each posture."""
    seconds = posture_seconds(result)
    rows: Rows = []
    for name, share in zip(seconds, shares_of(np.array(list(seconds.values()))), strict=True):
        bar = Cell("", bar=((share, colour_code(posture_colour(name))),))
        rows.append([posture_label(name), bar, duration(seconds[name]), percent(share)])
    return Table(_("Time in each posture"), [_("Posture"), "", _("Time"), _("Share")], rows)


def _risk_row(name: Cell | str, seconds: Floats) -> list[Cell | str]:
    return [name, risk_bar(seconds), *(percent(share) if share else "" for share in shares_of(seconds))]


def _risk_header(first: str) -> list[str]:
    return [first, "", *(risk_label(risk) for risk in range(len(RISK_CODES)))]


def method_risks(assessment: Assessment) -> dict[str, Ints]:
    """Return the (frames,) risk by each method and side, under its label."""
    risks: dict[str, Ints] = {_("All three"): assessment.risk}
    for method in point_methods():
        levels = method.risk(assessment.scores[method.key].value)
        labels = [joined(" ", (method.label, SIDE_LABELS[side])) for side in SIDES]
        risks |= dict(zip(labels, levels, strict=True)) if levels.ndim > 1 else {method.label: levels}
    return risks


def levels_table(result: Result) -> Table:
    """The share of time at each risk, by method and side."""
    risks = method_risks(result.assessment)
    rows = [_risk_row(name, seconds_by(result.assessment, levels, 5)) for name, levels in risks.items()]
    times: list[Cell | str] = [duration(seconds) if seconds else "" for seconds in result.findings.risk_s]
    rows.insert(1, [_("… in time"), "", *times])
    return Table(
        _("Time at each risk level"),
        _risk_header(_("Method")),
        rows,
        [_("“All three” is the highest of RULA, REBA and OWAS in each frame.")],
    )


def parts_table(result: Result) -> Table:
    """The share of time at each risk, by body part."""
    assessment, rows = result.assessment, []
    for part, risks, hidden in zip(PARTS, assessment.part_risks(), assessment.marked, strict=True):
        share = shares_of(seconds_by(assessment, hidden.view(np.int8), 2))[1]
        rows.append([*_risk_row(PART_LABELS[part], seconds_by(assessment, risks, 5)), percent(share)])
    return Table(
        _("Exposure by body part"),
        [*_risk_header(_("Body part")), _("From templates")],
        rows,
        [_("Levels follow RULA's sub-scores for neck, trunk and upper arms, and REBA's for the legs.")],
    )


def tasks_table(result: Result) -> Table:
    """One row for each named task; none if the task file names none."""
    assessment, hours = result.assessment, hours_by_name(list(result.task.rows))
    rows: Rows = []
    names = list(dict.fromkeys(row.name for row in assessment.conditions.rows))
    group = assessment.conditions.each(lambda row: names.index(row.name), np.int32)
    seconds = seconds_by(assessment, 5 * group + assessment.risk, 5 * len(names)).reshape(-1, 5)
    peaks = np.zeros((len(point_methods()), len(names)), np.int16)
    for peak, method in zip(peaks, point_methods(), strict=True):
        course = Course(assessment, method)
        np.maximum.at(peak, group, course.lasting(course.counted))
    for name, risk_s, highest in zip(names, seconds, peaks.T.tolist(), strict=True):
        if risk_s.any() and len(names) > 1:
            shares = shares_of(risk_s)
            times = [duration(risk_s.sum()), number(hours.get(name), 1)]
            risky = [percent(sum(shares[2:])), percent(sum(shares[3:]))]
            rows.append([name or _("Between tasks"), risk_bar(risk_s), *times, *risky, *map(number, highest)])
    if len(rows) > 1:
        rows.append(
            [
                Cell(_("All tasks"), bold=True),
                risk_bar(seconds.sum(0)),
                duration(seconds.sum()),
                number(sum(hours.values()) or None, 1),
            ]
        )
    header = [_("Time"), in_context("tasks", "Hours a day"), _("Medium or above"), _("High or above")]
    return Table(_("Results by task"), [_("Task"), "", *header, *(method.name for method in point_methods())], rows)


def angles_table(result: Result) -> Table:
    """Percentiles over time and the maximum of each angle and reach."""
    assessment, rows = result.assessment, []
    weights = assessment.duration_s[assessment.scored] + 1e-9
    for name in releasing(_DEFINITIONS):
        scale, unit = (100, " cm") if name.endswith("_m") else (1, "°")
        sides = []
        for values in np.atleast_2d(getattr(assessment.angles, name)):
            values = scale * (np.abs(values) if "twist" in name or "side" in name else values)[assessment.scored]
            spread = np.quantile(values, (0.1, 0.5, 0.9), weights=weights, method="inverted_cdf")
            sides.append([*spread, values.max()])
        cells = [pair_text(pair, unit) if len(pair) > 1 else number(pair[0], 0, unit) for pair in np.transpose(sides)]
        rows.append([ANGLE_LABELS[name], _DEFINITIONS[name], *cells])
    header = [_("Measure"), _("Definition"), _("10th percentile"), _("Median"), _("90th percentile"), _("Maximum")]
    return Table(
        _("Angles and reach"),
        header,
        rows,
        [_("Pairs are left / right. Twists and side bends are counted without their direction.")],
    )


def pair_text(values: Floats, unit: str) -> str:
    """Return left and right values as whole numbers, as in ``40 / 12°``."""
    return " / ".join(str(round(float(value))) for value in values) + unit


def owas_table(result: Result) -> Table:
    """OWAS's codes, with their shares of the time and those shares' categories."""
    rows: Rows = [
        [
            OWAS_PARTS[each["part"]],
            joined("  ", (each["code"], CODE_LABELS[each["part"]][each["code"]])),
            percent(each["share"]),
            number(each["category"], risk=int(OWAS.risk(each["category"]))),
        ]
        for each in owas_shares(result.assessment, result.assessment.owas)
    ]
    return Table(_("OWAS: share of time by posture"), [_("Body part"), _("Code"), _("Share"), _("Category")], rows)


def zones_table(result: Result) -> Table:
    """The share of time that each part spent in each of ISO 11226's zones."""
    rows: Rows = [
        [PART_LABELS[part], *map(percent, shares_of(seconds_by(result.assessment, zones, len(ZONES))))]
        for part, zones in iso_zones(result.assessment).items()
    ]
    header = [_("Body part"), _("Acceptable"), _("Limited time"), _("Not recommended")]
    return Table(
        _("ISO 11226: share of time by zone"),
        header,
        rows,
        [_("Indicative: the figures come from secondary sources, not from the standard's text.")],
    )


def holds_table(result: Result, most: int | None = None) -> Table:
    """The static holds in order of time. With ``most``, only the worst."""
    holds = result.findings.holds
    worst = sorted(holds, key=lambda hold: (not hold.too_long, -hold.held_s))[:most]
    rows: Rows = [
        [
            marked(PART_LABELS[hold.part], hold.marked), moment(hold.start_s), number(hold.angle_deg, 0, "°"),
            duration(hold.held_s),
            duration(hold.limit_s) if hold.limit_s else _("Not recommended"),
            _HOLD_RESULTS[hold.too_long] if hold.sure else _("Not sure"),
        ]
        for hold in sorted(worst, key=lambda hold: hold.start_s)
    ]  # fmt: skip
    notes = {
        joined("", (NO_HOLD, ".")): not holds,
        **dict.fromkeys(shown_of(len(worst), len(holds)), True),
        MARK_NOTE: any(hold.marked for hold in worst),
    }
    header = [_("Body part"), _("At"), _("Angle"), _("Held"), _("Limit"), _("Result")]
    return Table(
        _("ISO 11226: static holds over 4 s"), header, rows, [note for note, applies in notes.items() if applies]
    )
