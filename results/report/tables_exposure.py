"""Where the time went: by posture, risk, body part, task and angle."""

import numpy as np

from ...core.arrays import Bools, Floats, Ints
from ...ergonomics.assessment import OWAS_RISK, PARTS, Assessment
from ...ergonomics.findings import seconds_by, sustained
from ...ergonomics.methods.iso import ZONES, iso_zones
from ...ergonomics.task.rows import hours_by_name
from ...ergonomics.timing import before_gap, bridged, frames_in, stretches
from ...ergonomics.worksheet import turned_points
from ...render.colours import posture_colour
from ..result import Result
from ..summary import owas_shares, posture_seconds
from ..words import Words
from .cells import (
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
    risk_name,
    shares_of,
)

_ANGLES = (
    "trunk_flexion_deg", "trunk_side_bend_deg", "trunk_twist_deg", "neck_flexion_deg", "upper_arm_deg",
    "elbow_flexion_deg", "knee_flexion_deg", "hand_height_m", "hand_reach_m",
)  # fmt: skip


def postures_table(result: Result, words: Words) -> Table:
    seconds = posture_seconds(result)
    rows: Rows = []
    for name, share in zip(seconds, shares_of(np.array(list(seconds.values()))), strict=True):
        bar = Cell("", bar=((share, colour_code(posture_colour(name))),))
        rows.append([words.posture(name), bar, duration(seconds[name], words), percent(share)])
    return Table(words("postures"), [words("posture"), "", words("time"), words("share")], rows)


def _risk_row(name: Cell | str, seconds: Floats) -> list[Cell | str]:
    return [name, risk_bar(seconds), *(percent(share) if share else "" for share in shares_of(seconds))]


def _risk_header(first: str, words: Words) -> list[str]:
    return [words(first), "", *(risk_name(risk, words) for risk in range(len(RISK_CODES)))]


def method_risks(assessment: Assessment, words: Words) -> dict[str, Ints]:
    """Return the (frames,) risk by each method and side, under its label."""
    risks = {words("levels.all"): assessment.risk}
    for method, levels in (("RULA", assessment.rula.level - 1), ("REBA", assessment.reba.level)):
        risks |= {f"{method} {words(f'side.{side}')}": row for side, row in zip(("left", "right"), levels, strict=True)}
    return risks | {"OWAS": OWAS_RISK[assessment.owas.category]}


def levels_table(result: Result, words: Words) -> Table:
    risks = method_risks(result.assessment, words)
    rows = [_risk_row(name, seconds_by(result.assessment, levels, 5)) for name, levels in risks.items()]
    times: list[Cell | str] = [duration(seconds, words) if seconds else "" for seconds in result.findings.risk_s]
    rows.insert(1, [words("levels.time"), "", *times])
    return Table(words("levels"), _risk_header("method", words), rows, [words("levels.note")])


def parts_table(result: Result, words: Words) -> Table:
    assessment, rows = result.assessment, []
    for part, risks, hidden in zip(PARTS, assessment.part_risks(), assessment.marked, strict=True):
        share = shares_of(seconds_by(assessment, hidden.view(np.int8), 2))[1]
        rows.append([*_risk_row(words(f"part.{part}"), seconds_by(assessment, risks, 5)), percent(share)])
    return Table(words("parts"), [*_risk_header("part", words), words("parts.hidden")], rows, [words("parts.note")])


def tasks_table(result: Result, words: Words) -> Table:
    """One row for each named task; none if the task file names none."""
    assessment, hours = result.assessment, hours_by_name(list(result.task.rows))
    rows: Rows = []
    names = list(dict.fromkeys(row.name for row in assessment.conditions.rows))
    window = frames_in(assessment.time_s, result.scoring.moment_s)
    group = assessment.conditions.each(lambda row: names.index(row.name), np.int32)
    seconds = seconds_by(assessment, 5 * group + assessment.risk, 5 * len(names)).reshape(-1, 5)
    peaks = np.zeros((3, len(names)), np.int8)
    scores = (assessment.rula.final.max(0), assessment.reba.final.max(0), assessment.owas.category)
    for peak, score in zip(peaks, scores, strict=True):
        np.maximum.at(peak, group, sustained(score, window))
    for name, risk_s, highest in zip(names, seconds, peaks.T.tolist(), strict=True):
        if risk_s.any() and len(names) > 1:
            shares = shares_of(risk_s)
            times = [duration(risk_s.sum(), words), number(hours.get(name), 1)]
            risky = [percent(sum(shares[2:])), percent(sum(shares[3:]))]
            rows.append([name or words("tasks.unnamed"), risk_bar(risk_s), *times, *risky, *map(number, highest)])
    keys = ("time", "tasks.hours", "tasks.medium", "tasks.high", "method.rula", "method.reba", "method.owas")
    return Table(words("tasks"), [words("task"), "", *map(words, keys)], rows)


def angles_table(result: Result, words: Words) -> Table:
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
        rows.append([words(f"angle.{name}"), words(f"define.{name}"), *cells])
    keys = ("measure", "definition", "p10", "median", "p90", "peak")
    return Table(words("angles"), [words(f"angles.{key}") for key in keys], rows, [words("angles.note")])


def pair_text(values: Floats, unit: str) -> str:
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


def exposures_table(result: Result, words: Words) -> Table:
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
            words(f"exposure.{name}"), duration(total_s, words), percent(total_s / max(elapsed_s[-1], 1e-9)),
            number(len(spells_s)), duration(spells_s.max(), words), words(f"remedy.{name}"),
        ]
        for total_s, name, spells_s in sorted(found, key=lambda each: -each[0])
    ]  # fmt: skip
    header = list(map(words, ("posture", "time", "share", "exposures.spells", "exposures.longest", "exposures.remedy")))
    return Table(words("exposures"), header, rows, [words("exposures.none")] * (not rows))


def owas_table(result: Result, words: Words) -> Table:
    rows: Rows = [
        [
            words(f"owas.{each['part']}"),
            f"{each['code']}  " + words(f"owas.{each['part']}.{each['code']}"),
            percent(each["share"]),
            number(each["category"], risk=int(OWAS_RISK[each["category"]])),
        ]
        for each in owas_shares(result)
    ]
    return Table(words("shares"), list(map(words, ("part", "shares.code", "share", "shares.category"))), rows)


def zones_table(result: Result, words: Words) -> Table:
    rows: Rows = [
        [words(f"part.{part}"), *map(percent, shares_of(seconds_by(result.assessment, zones, len(ZONES))))]
        for part, zones in iso_zones(result.assessment).items()
    ]
    header = [words("part"), *(words(f"zone.{zone}") for zone in ZONES)]
    return Table(words("zones"), header, rows, [words("zones.note")])


def holds_table(result: Result, words: Words, most: int | None = None) -> Table:
    holds = result.findings.holds
    worst = sorted(holds, key=lambda hold: (not hold.too_long, -hold.held_s))[:most]
    rows: Rows = [
        [
            marked(words(f"part.{hold.part}"), hold.marked), moment(hold.start_s), number(hold.angle_deg, 0, "°"),
            duration(hold.held_s, words),
            duration(hold.limit_s, words) if hold.limit_s else words("zone.not_recommended"),
            Cell(words("holds.over"), risk=2) if hold.too_long else Cell(words("holds.within"), risk=0),
        ]
        for hold in sorted(worst, key=lambda hold: hold.start_s)
    ]  # fmt: skip
    notes = {
        words("iso.none") + ".": not holds,
        words("shown", shown=len(worst), count=len(holds)): len(worst) < len(holds),
        words("marked"): any(hold.marked for hold in worst),
    }
    header = list(map(words, ("part", "at", "holds.angle", "holds.held", "holds.limit", "method.result")))
    return Table(words("holds"), header, rows, [note for note, applies in notes.items() if applies])
