"""The first page: the verdict, each method's result, how much was seen, and what was assumed."""

from dataclasses import dataclass, replace

import numpy as np

from ...ergonomics.assessment import PARTS, RISK_NAMES
from ...ergonomics.findings import seconds_by
from ...ergonomics.methods.reba import reba_level
from ...ergonomics.methods.rula import rula_level
from ...ergonomics.settings import DEFAULT_SETTINGS, ScoreSettings
from ..result import Result
from ..summary import coverage_seconds, length_s
from ..words import Words, clock
from .cells import (
    SEEN_CODES,
    Cell,
    Rows,
    Table,
    duration,
    level,
    marked,
    number,
    percent,
    risk_name,
    shares_of,
    span_text,
)

UNSEEN = ("load_kg", "grip", "wrist", "support", "hours_per_day")
"""The task's columns that have a neutral assumption."""
_VALUES_SHOWN = 4


@dataclass(frozen=True)
class Verdict:
    risk: int | None
    title: str
    action: str
    reasons: tuple[str, ...] = ()


def verdict_of(result: Result, words: Words) -> Verdict:
    findings = result.findings
    if findings.undetermined:
        causes = (words(f"fault.{each.cause}", stature=f"{each.stature_m:.1f}") for each in result.motion.faults)
        return Verdict(None, words("verdict.undetermined"), words("verdict.undetermined_why"), tuple(causes))
    if findings.risk is None:
        return Verdict(None, words("verdict.nobody"), words("verdict.nobody_why"))
    deciding = [method for method, risk in findings.risks.items() if risk == findings.risk]
    shares, reasons = shares_of(findings.risk_s), []
    if findings.risk:
        methods = ", ".join(words(f"method.{method}") for method in deciding)
        reasons.append(words("verdict.set_by", methods=methods, moment=f"{result.scoring.moment_s:g}"))
    reasons.append(words("verdict.time", medium=percent(sum(shares[2:])).text, high=percent(sum(shares[3:])).text))
    if findings.highest_risk and findings.highest_risk > findings.risk:
        reasons.append(words("verdict.could_be", risk=risk_name(findings.highest_risk, words).lower()))
    if findings.risk and all(findings.marked[method] for method in deciding):
        reasons.append(words("verdict.marked"))
    title = words("verdict.risk", risk=risk_name(findings.risk, words))
    return Verdict(findings.risk, title, words(f"action.{RISK_NAMES[findings.risk]}"), tuple(reasons))


def facts(result: Result, words: Words) -> list[tuple[str, str]]:
    assessment = result.assessment
    known = "_simulated" if result.what_if and result.what_if.sex else "_weighed" * bool(result.scoring.body_mass_kg)
    body = words(f"fact.body{known}", stature=round(100 * result.body.stature_m), mass=round(assessment.body_mass_kg))
    length = words("fact.frames", length=words.duration(length_s(result)), frames=f"{len(assessment.time_s):,}")
    return [
        (words("fact.recording"), result.recording.name if result.recording else result.name),
        (words("fact.length"), length),
        (words("fact.worker"), body if assessment.scored.any() else "–"),
    ]


def simulation_notes(result: Result, words: Words) -> list[str]:
    """Return what a what-if changed and whether it can be reached; nothing for a recorded result."""
    if not (change := result.what_if):
        return []
    changes = []
    if change.load_kg is not None:
        changes.append(words("whatif.load_kg", value=f"{change.load_kg:g}"))
    if change.raise_m is not None:
        changes.append(words("whatif.raise_m", value=f"{100 * change.raise_m:+.0f}"))
    if change.work_height_m is not None:
        changes.append(words("whatif.work_height_m", value=f"{100 * change.work_height_m:.0f}"))
    if change.sex and change.stature_m:
        changes.append(words("whatif.body", sex=words(f"sex.{change.sex}"), value=round(100 * change.stature_m)))
    notes = [words("whatif", changes=", ".join(changes))]
    if (missed := result.out_of_reach) is None:
        return notes
    if not missed.any():
        return [*notes, words("whatif.reached")]
    time = words.duration(result.assessment.duration_s[missed].sum())
    return [*notes, words("whatif.reach", time=time, start=clock(result.assessment.time_s[missed.argmax()]))]


def methods_table(result: Result, words: Words) -> Table:
    findings = result.findings
    rows: Rows = []
    for method, (value, span, meaning) in _method_results(result, words).items():
        known = value.value is not None or findings.risks[method] > 0
        value = marked(replace(value, bold=True), known and findings.marked[method])
        rated = level(findings.risks[method], words) if known else Cell("")
        rows.append([words(f"method.{method}"), value, span, rated, meaning])
    lists = {}
    for status in ("applies", "needs_input"):
        numbers = ", ".join(str(burden.number) for burden in findings.burdens if burden.status == status)
        lists[status] = words("burden.numbers", numbers=numbers) if numbers else words("none")
    burdens = words("burden.summary", applies=lists["applies"], open=lists["needs_input"])
    rows.append([words("method.burden"), Cell(burdens, span=4)])
    header = [words(key) for key in ("method", "method.result", "method.range", "risk", "method.meaning")]
    return Table(words("methods"), header, rows, [words("marked")] * any(findings.marked.values()))


def _method_results(result: Result, words: Words) -> dict[str, tuple[Cell, str, str]]:
    peaks, holds = result.findings.peaks, result.findings.holds
    levels = {
        "rula": rula_level(peaks["rula"].value),
        "reba": reba_level(peaks["reba"].value),
        "owas": peaks["owas"].value,
    }
    found = {
        name: (
            number(peaks[name].value),
            span_text(peaks[name].lowest, peaks[name].highest),
            words(f"{name}.level.{at}"),
        )
        for name, at in levels.items()
    }
    found["niosh"] = _lifting_result(result, words)
    spine, limit = peaks["l5s1"], {0: "under", 3: "over", 4: "far_over"}[result.findings.risks["l5s1"]]
    spine_range = span_text(round(spine.lowest, -1), round(spine.highest, -1))
    found["l5s1"] = (number(round(spine.value, -1), 0, " N"), spine_range, words(f"l5s1.{limit}"))
    if not spine.value:
        found["l5s1"] = (number(None), "", words("l5s1.none"))
    long = sum(hold.too_long for hold in holds)
    found["iso"] = (number(long), "", words("iso.found", long=long, count=len(holds)) if holds else words("iso.none"))
    return found


def _lifting_result(result: Result, words: Words) -> tuple[Cell, str, str]:
    lifts = result.assessment.lifts
    rated = [(lift, limit) for lift in lifts if (limit := lift.governing)]
    if not rated:
        return number(None), "", words("niosh.unrated", count=len(lifts)) if lifts else words("niosh.none")
    rwl_kg = min(limit.rwl for _, limit in rated)
    if rwl_kg == 0:
        return number(None), "", words("niosh.zero", count=len(lifts))
    loaded = [(lift, limit) for lift, limit in rated if limit.load is not None]
    if not loaded:
        return number(None), "", words("niosh.no_load", count=len(lifts), rwl=f"{rwl_kg:.1f}")
    index = max(limit.index or 0 for _, limit in loaded)
    highest = max((limit.load or 0) / lift.lowest_rwl_kg if lift.lowest_rwl_kg else np.inf for lift, limit in loaded)
    span = f"{index:.1f}–{highest:.1f}".replace("inf", "∞") if round(highest, 1) > round(index, 1) else f"{index:.1f}"
    return number(index, 1), span, words("niosh.rated", count=len(lifts), rwl=f"{rwl_kg:.1f}")


def seen_table(result: Result, words: Words) -> Table:
    seconds, whole_s = coverage_seconds(result), max(length_s(result), 1e-9)
    rows: Rows = [
        [words(f"seen.{name}"), duration(part_s, words), percent(part_s / whole_s)] for name, part_s in seconds.items()
    ]
    return Table(words("seen"), [words("seen.row"), words("time"), words("share")], rows, _seen_notes(result, words))


def seen_bar(result: Result) -> Cell:
    seconds = coverage_seconds(result)
    shares = shares_of(np.array(list(seconds.values())))
    return Cell("", bar=tuple(zip(shares, (SEEN_CODES[name] for name in seconds), strict=True)))


def _seen_notes(result: Result, words: Words) -> list[str]:
    assessment, motion, notes = result.assessment, result.motion, []
    scored_s, seconds = assessment.exposure_s.sum(), coverage_seconds(result)
    hidden = [
        f"{words(f'part.{part}').lower()} {percent(share).text}"
        for part, flags in zip(PARTS, assessment.marked, strict=True)
        if (share := assessment.duration_s[flags].sum() / max(scored_s, 1e-9)) >= 0.005
    ]
    if hidden:
        notes.append(words("seen.hidden", parts=", ".join(hidden)))
    if seconds["missing"] + seconds["excluded"] > 0.05:
        notes.append(words("seen.counts"))
    known = assessment.scored | assessment.conditions.excluded
    starts_s = np.append(assessment.time_s[0], (assessment.time_s + assessment.duration_s)[known])
    gaps_s = np.append(assessment.time_s[known], assessment.time_s[0] + length_s(result)) - starts_s
    if gaps_s.max() >= 1:
        notes.append(words("seen.gap", length=words.duration(gaps_s.max()), start=clock(starts_s[gaps_s.argmax()])))
    cautions = {
        "seen.lost": motion.lost.any(),
        "seen.short": 0 < scored_s < 60,
        "seen.no_floor": scored_s > 0 and not all(placement.floor_seen for placement in motion.placements),
        "seen.moved": len(motion.placements) > 1,
    }
    return notes + [words(key, count=f"{motion.lost.sum():,}") for key, applies in cautions.items() if applies]


def stated_values(result: Result, column: str) -> tuple[list[object], float]:
    """Return the values that the task gives a column on scored frames, and the share of time that it gives none."""
    conditions = result.assessment.conditions
    shares = shares_of(seconds_by(result.assessment, conditions.index, len(conditions.rows)))
    used = [(getattr(row, column), share) for row, share in zip(conditions.rows, shares, strict=True) if share]
    unsaid = sum(share for value, share in used if value is None) if used else 1.0
    return sorted({value for value, _ in used if value is not None}), unsaid


def assumptions_table(result: Result, words: Words) -> Table:
    rows: Rows = []
    for column in UNSEEN:
        values, unsaid = stated_values(result, column)
        used = words(f"assumed.{column}.neutral")
        if values:
            texts = [_value_text(column, value, words) for value in values]
            listed = ", ".join(texts) if len(texts) <= _VALUES_SHOWN else f"{texts[0]} … {texts[-1]}"
            stated = words("assumed.stated", values=listed)
            partly = unsaid and column != "hours_per_day"
            used = (
                words("assumed.rest", stated=stated, share=percent(unsaid).text, assumed=used.lower())
                if partly
                else stated
            )
        covers = words(f"assumed.{column}.range", hours=f"{result.scoring.day_hours:g}")
        rows.append([words(f"assumed.{column}"), used, covers if unsaid else "–"])
    changed = differing_settings(result.scoring, DEFAULT_SETTINGS)
    notes = [words("assumed.settings", names=", ".join(changed))] * bool(changed)
    notes += [words("lifts.unpaced")] * any(lift.governing and not lift.paced for lift in result.assessment.lifts)
    header = [words("item"), words("assumed.used"), words("assumed.range")]
    return Table(words("assumed"), header, rows, [*notes, *result.task.notes])


def differing_settings(one: ScoreSettings, other: ScoreSettings) -> list[str]:
    return [name for name, value in vars(one).items() if value != getattr(other, name)]


def _value_text(column: str, value: object, words: Words) -> str:
    if isinstance(value, float | int):
        return words(f"value.{column}", value=f"{value:g}")
    return " + ".join(words(f"word.{word}") for word in (value if isinstance(value, tuple) else (value,)))
