"""Where the time went: by posture, risk, body part, task and angle."""

import numpy as np

from ...core.arrays import Bools, Floats, Ints
from ...core.language import _, in_context, joined
from ...ergonomics.angles import SIDES
from ...ergonomics.assessment import PARTS, Assessment
from ...ergonomics.findings import sustained
from ...ergonomics.methods.entry import worse_side
from ...ergonomics.methods.iso import HOLD_RISK, NO_HOLD, ZONES, iso_zones
from ...ergonomics.methods.owas import CODE_LABELS, OWAS, owas_shares
from ...ergonomics.methods.registry import point_methods
from ...ergonomics.task.rows import hours_by_name
from ...ergonomics.timing import before_gap, bridged, frames_in, stretches
from ...ergonomics.work import seconds_by
from ...ergonomics.worksheet import turned_points
from ...render.colours import posture_colour
from ..result import Result
from ..summary import posture_seconds
from ..wording import (
    PART_LABELS,
    SIDE_LABELS,
    posture_label,
    risk_label,
)
from .cells import (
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
)

AWKWARD_LABELS = {
    "deep_bend": _("Trunk bent over 60°"),
    "bend": _("Trunk bent 20° to 60°"),
    "turn": _("Trunk twisted or bent sideways"),
    "neck": _("Neck bent over 20°, or bent back"),
    "overhead": _("Hand or elbow above the shoulder"),
    "reach": _("Arm stretched out"),
    "squat": _("Squatting"),
    "kneel": _("Kneeling or crawling"),
    "repeated": _("Arm movements over 4 a minute"),
}
"""By the keys of ``awkward_frames``."""
_REMEDIES = {
    "deep_bend": _("Take the work off the floor: a lift table, a stand, a tilted bin."),
    "bend": _("Raise the work towards elbow height, and make room for the feet."),
    "turn": _("Put parts in front of the worker, or far enough apart to need a step."),
    "neck": _("Raise or tilt what is looked at, and light it well."),
    "overhead": _("Lower the work, or give a platform or a longer tool."),
    "reach": _("Bring what is used often within a forearm's reach."),
    "squat": _("Raise the work, or give a low rolling seat."),
    "kneel": _("Raise the work; failing that, knee pads and shorter spells."),
    "repeated": _("Rotate tasks, add pauses, or mechanise the repeated step."),
}
_ANGLES = {
    "trunk_flexion_deg": _("Trunk flexion"),
    "trunk_side_bend_deg": _("Trunk side bend"),
    "trunk_twist_deg": _("Trunk twist"),
    "neck_flexion_deg": _("Neck flexion"),
    "upper_arm_deg": _("Upper arm"),
    "elbow_flexion_deg": _("Elbow flexion"),
    "knee_flexion_deg": _("Knee flexion"),
    "hand_height_m": _("Hand height"),
    "hand_reach_m": _("Hand reach"),
}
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
_OWAS_PARTS = {
    "back": _("Back"),
    "arms": _("Arms"),
    "legs": _("Legs"),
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
    window = frames_in(assessment.time_s, result.scoring.moment_s)
    group = assessment.conditions.each(lambda row: names.index(row.name), np.int32)
    seconds = seconds_by(assessment, 5 * group + assessment.risk, 5 * len(names)).reshape(-1, 5)
    peaks = np.zeros((len(point_methods()), len(names)), np.int16)
    for peak, method in zip(peaks, point_methods(), strict=True):
        np.maximum.at(peak, group, sustained(worse_side(assessment.scores[method.key].value), window))
    for name, risk_s, highest in zip(names, seconds, peaks.T.tolist(), strict=True):
        if risk_s.any() and len(names) > 1:
            shares = shares_of(risk_s)
            times = [duration(risk_s.sum()), number(hours.get(name), 1)]
            risky = [percent(sum(shares[2:])), percent(sum(shares[3:]))]
            rows.append([name or _("Between tasks"), risk_bar(risk_s), *times, *risky, *map(number, highest)])
    header = [_("Time"), in_context("tasks", "Hours a day"), _("Medium or above"), _("High or above")]
    return Table(_("Results by task"), [_("Task"), "", *header, *(method.name for method in point_methods())], rows)


def angles_table(result: Result) -> Table:
    """Percentiles over time and the peak of each angle and reach."""
    assessment, rows = result.assessment, []
    window = frames_in(assessment.time_s, result.scoring.moment_s)
    weights = assessment.duration_s[assessment.scored] + 1e-9
    for name in _ANGLES:
        scale, unit = (100, " cm") if name.endswith("_m") else (1, "°")
        sides = []
        for values in np.atleast_2d(getattr(assessment.angles, name)):
            values = scale * (np.abs(values) if "twist" in name or "side" in name else values)[assessment.scored]
            spread = np.quantile(values, (0.1, 0.5, 0.9), weights=weights, method="inverted_cdf")
            sides.append([*spread, sustained(values, window).max()])
        cells = [pair_text(pair, unit) if len(pair) > 1 else number(pair[0], 0, unit) for pair in np.transpose(sides)]
        rows.append([_ANGLES[name], _DEFINITIONS[name], *cells])
    header = [_("Measure"), _("Definition"), _("10th percentile"), _("Median"), _("90th percentile"), _("Peak")]
    return Table(
        _("Angles and reach"),
        header,
        rows,
        [_("Pairs are left / right. Twists and side bends are counted without their direction.")],
    )


def pair_text(values: Floats, unit: str) -> str:
    """Return left and right values as whole numbers, as in ``40 / 12°``."""
    return " / ".join(str(round(float(value))) for value in values) + unit


def awkward_frames(assessment: Assessment) -> dict[str, Bools]:
    """Return the frames in each kind of awkward posture."""
    sheet, angles, settings = assessment.worksheet, assessment.angles, assessment.settings
    flexion, neck = angles.trunk_flexion_deg, angles.neck_flexion_deg
    on_feet = np.logical_not(np.logical_or(sheet.seated, sheet.kneeling))
    frames = {
        "deep_bend": (flexion > 60) & np.isfinite(assessment.l5s1_n),
        "bend": (flexion > 20) & (flexion <= 60) & np.isfinite(assessment.l5s1_n),
        "turn": turned_points(sheet, settings, each=False)[1] > 0,
        "neck": (neck > 20) | (neck < -settings.neck_extension_deg),
        "overhead": sheet.arms_above_shoulder > 0,
        "reach": ((angles.upper_arm_elevation_deg > 45) & (angles.elbow_flexion_deg < 45)).any(0),
        "squat": on_feet & np.greater(sheet.knee_flexion_deg, 90),
        "kneel": sheet.kneeling,
        "repeated": np.greater(sheet.arm_repeats_per_min, 4).any(0),
    }
    return {name: flags & assessment.scored for name, flags in frames.items()}


def exposures_table(result: Result) -> Table:
    """The awkward postures that lasted, the most time first, with their usual remedies."""
    assessment, found = result.assessment, []
    elapsed_s = np.append(0, np.cumsum(assessment.exposure_s))
    gaps = before_gap(assessment.time_s, assessment.duration_s)
    for name, flags in awkward_frames(assessment).items():
        spells = stretches(bridged(flags, assessment.time_s, result.scoring.moment_s), gaps)
        spells_s = np.diff(elapsed_s[spells], axis=1)
        spells_s = spells_s[spells_s >= result.scoring.moment_s]
        if len(spells_s):
            found.append((float(assessment.duration_s[flags].sum()), name, spells_s))
    rows: Rows = [
        [
            AWKWARD_LABELS[name], duration(total_s), percent(total_s / max(elapsed_s[-1], 1e-9)),
            number(len(spells_s)), duration(spells_s.max()), _REMEDIES[name],
        ]
        for total_s, name, spells_s in sorted(found, key=lambda each: -each[0])
    ]  # fmt: skip
    header = [_("Posture"), _("Time"), _("Share"), _("Spells"), _("Longest"), _("What usually helps")]
    return Table(
        _("Awkward postures, and what usually helps"),
        header,
        rows,
        [_("No awkward posture lasted long enough to count.")] * (not rows),
    )


def owas_table(result: Result) -> Table:
    """OWAS's codes, with their shares of the time and those shares' categories."""
    rows: Rows = [
        [
            _OWAS_PARTS[each["part"]],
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
            Cell(_("Too long"), risk=HOLD_RISK) if hold.too_long else Cell(_("Within"), risk=0),
        ]
        for hold in sorted(worst, key=lambda hold: hold.start_s)
    ]  # fmt: skip
    notes = {
        joined("", (NO_HOLD, ".")): not holds,
        _(
            "The {shown} worst of {count} are shown; the workbook and summary.json have all.",
            shown=len(worst),
            count=len(holds),
        ): len(worst) < len(holds),
        MARK_NOTE: any(hold.marked for hold in worst),
    }
    header = [_("Body part"), _("At"), _("Angle"), _("Held"), _("Limit"), _("Result")]
    return Table(
        _("ISO 11226: static holds over 4 s"), header, rows, [note for note, applies in notes.items() if applies]
    )
