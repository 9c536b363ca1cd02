"""Where the time went: by posture, task and angle. Only the tasks have a risk, which is that of their elements."""

import numpy as np

from ...core.arrays import Bools, Floats
from ...core.language import _, in_context, joined
from ...core.spill import releasing
from ...ergonomics.assessment import Assessment
from ...ergonomics.blocks import BLOCK_FRAMES, assembled, spans
from ...ergonomics.methods.iso import NO_HOLD, ZONES, iso_zones
from ...ergonomics.methods.owas import CODE_LABELS, OWAS, owas_shares
from ...ergonomics.task.rows import hours_by_name
from ...ergonomics.work import seconds_by
from ...ergonomics.worksheet import turned_points
from ...render.colours import posture_colour
from ...results.action_wording import action_score, action_title
from ...results.result import Result
from ...results.summary import posture_seconds
from ...results.wording import ANGLE_LABELS, OWAS_PARTS, PART_LABELS, posture_label
from ..document.cells import (
    MARK_NOTE,
    Cell,
    Rows,
    Table,
    colour_code,
    duration,
    marked,
    moment,
    number,
    percent,
    shares_of,
    shown_of,
)
from .tables_elements import decided_elements, risk_cell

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
_HOLD_RESULTS = (Cell(_("Within")), Cell(_("Too long"), bold=True))
_DEFINITIONS = {
    "trunk_flexion_deg": _("Hips-to-neck line, forward of upright stance"),
    "trunk_side_bend_deg": _("The same line, sideways"),
    "trunk_twist_deg": _("Shoulders against hips, about that line"),
    "neck_flexion_deg": _("Head against trunk; negative is extension"),
    "upper_arm_deg": _("Against the trunk; negative is backwards"),
    "elbow_flexion_deg": _("0° is straight"),
    "knee_flexion_deg": _("0° is straight"),
    "hand_height_m": _("Above what the feet stand on"),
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


def awkward_frames(assessment: Assessment) -> dict[str, Bools]:
    """Return the frames in each kind of awkward posture."""
    parts = ((frames, _awkward_in(assessment, frames)) for frames in spans(len(assessment.time_s), BLOCK_FRAMES))
    return assembled(len(assessment.time_s), parts)


def _awkward_in(assessment: Assessment, frames: slice) -> dict[str, Bools]:
    sheet, angles, settings = assessment.case(frames).sheet, assessment.angles, assessment.settings
    flexion, neck = angles.trunk_flexion_deg[frames], angles.neck_flexion_deg[frames]
    on_feet = np.logical_not(np.logical_or(sheet.seated, sheet.kneeling))
    unsupported = np.isfinite(assessment.l5s1_n[frames])
    found = {
        "deep_bend": (flexion > 60) & unsupported,
        "bend": (flexion > 20) & (flexion <= 60) & unsupported,
        "turn": turned_points(sheet, settings, each=False)[1] > 0,
        "neck": (neck > 20) | (neck < -settings.neck_extension_deg),
        "overhead": sheet.arms_above_shoulder > 0,
        "reach": ((angles.upper_arm_elevation_deg[:, frames] > 45) & (angles.elbow_flexion_deg[:, frames] < 45)).any(0),
        "squat": on_feet & np.greater(sheet.knee_flexion_deg, 90),
        "kneel": sheet.kneeling,
        "repeated": np.greater(sheet.arm_repeats_per_min, 4).any(0),
    }
    return {name: flags & assessment.scored[frames] for name, flags in found.items()}


def awkward_table(result: Result) -> Table:
    """The scored time in each kind of awkward posture that was seen."""
    exposure_s = result.assessment.exposure_s
    rows: Rows = [
        [AWKWARD_LABELS[name], duration(spent_s), percent(spent_s / exposure_s.sum())]
        for name, flags in releasing(awkward_frames(result.assessment).items())
        if (spent_s := float(exposure_s.sum(where=flags))) >= result.scoring.moment_s
    ]
    return Table(_("Time in awkward postures"), [_("Posture"), _("Time"), _("Share")], rows)


def tasks_table(result: Result) -> Table:
    """One row for each named task, with its worst element; none unless there are several tasks."""
    work, findings, hours = result.assessment, result.findings, hours_by_name(list(result.task.rows))
    rows: Rows = []
    names = list(dict.fromkeys(action.task for action in work.actions))
    for name in names * (len(names) > 1):
        spent_s = sum(action.end_s - action.start_s for action in work.actions if action.task == name)
        rows.append([name or _("Between tasks"), duration(spent_s), number(hours.get(name), 1)])
        own = ((at, each) for at, each in enumerate(decided_elements(findings), 1) if each.typical.task == name)
        at, worst = next(own, (0, None))
        if worst is None:
            rows[-1] += ["–", "", "", ""]
            continue
        rows[-1] += [number(at), action_title(worst.typical), action_score(worst.typical) or ""]
        rows[-1].append(risk_cell(findings, worst.typical, worst.could_be))
    header = [_("Task"), _("Time"), in_context("tasks", "Hours a day"), "#", _("Worst element"), _("Score"), _("Risk")]
    return Table(_("Results by task"), header, rows)


def angles_table(result: Result) -> Table:
    """Percentiles over time and the maximum of each angle and reach."""
    assessment, rows = result.assessment, []
    weights = assessment.duration_s[assessment.scored] + 1e-9
    for name in releasing(_DEFINITIONS):
        scale, unit = (100, " cm") if name.endswith("_m") else (1, "°")
        sides = []
        for values in releasing(np.atleast_2d(getattr(assessment.angles, name))):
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
            number(each["category"]),
        ]
        for each in owas_shares(result.assessment, result.assessment.owas)
    ]
    header = [_("Body part"), _("Code"), _("Share"), _("Category")]
    note = _("For reference: these shares set no risk here.")
    return Table(_("OWAS: share of time by posture"), header, rows, [note] * (not result.findings.risks.get(OWAS.key)))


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
        [
            _("For reference: the standard judges only postures that are held."),
            _("Indicative: the figures come from secondary sources, not from the standard's text."),
        ],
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
            _HOLD_RESULTS[hold.too_long],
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
