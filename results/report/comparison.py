"""Two results side by side, before and after a change."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ...core.errors import InputError
from ...core.files import written_whole
from ...ergonomics.assessment import PARTS
from ...ergonomics.findings import seconds_by
from ..result import Result
from ..store.files import load_result
from ..words import Words
from .cells import Cell, Rows, Table, marked, number, percent, risk_bar, risk_name, shares_of, span_text
from .moment_pictures import body_jpeg
from .page import first_page, page
from .tables_exposure import awkward_frames, method_risks
from .tables_moment import moment_of
from .tables_verdict import UNSEEN, differing_settings, stated_values

_BETTER, _WORSE = 0, 2
"""The risks whose colours a change takes."""


def compare(
    before: Result | Path | str,
    after: Result | Path | str,
    out: Path | str,
    *,
    lang: str = "en",
    overwrite: bool = False,
) -> str:
    """Write the comparison as one HTML file, and return its outcome in a sentence."""
    out, words = Path(out), Words(lang)
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"Cannot write {out}: a comparison's name must end in .html.")
    results = [each if isinstance(each, Result) else load_result(each) for each in (before, after)]
    scored = all(result.findings.risk is not None for result in results)
    outcome, nothing = _outcome(results, words), Table("", [], [])
    with written_whole(out, overwrite=overwrite) as scratch:
        html = page(
            "compare.html",
            words,
            sides=[_side(result, label, words) for result, label in zip(results, ("before", "after"), strict=True)],
            outcome=outcome,
            cautions=_cautions(results, words),
            figures=_figures_table(results, words) if scored else nothing,
            bars=_bars_table(results, words) if scored else nothing,
        )
        scratch.write_text(html, encoding="utf-8")
    return outcome


def _outcome(results: list[Result], words: Words) -> str:
    before, after = (result.findings.risk for result in results)
    if before is None or after is None:
        return words("compare.nobody")
    way = "lower" if after < before else "higher" if after > before else "same"
    return words(f"compare.{way}", before=risk_name(before, words).lower(), after=risk_name(after, words).lower())


def _side(result: Result, label: str, words: Words) -> dict[str, Any]:
    side = first_page(result, words) | {"label": words(f"compare.{label}"), "moment": None}
    for frame in result.findings.moments[:1]:
        side |= {"moment": moment_of(result, frame, words), "body": body_jpeg(result, frame)}
    return side


def _cautions(results: list[Result], words: Words) -> list[str]:
    """Return what makes the two unlike in more than the change."""
    settings = [name for name in differing_settings(*(result.scoring for result in results)) if name != "body_mass_kg"]
    one_sided = [
        words(f"assumed.{column}").lower()
        for column in UNSEEN
        if len({bool(stated_values(result, column)[0]) for result in results}) > 1
    ]
    found = {"compare.settings": settings, "compare.stated": one_sided}
    return [words(key, names=", ".join(names)) for key, names in found.items() if names]


def _figures(result: Result, words: Words) -> dict[str, Cell]:
    assessment, findings, figures = result.assessment, result.findings, {}
    for method, peak in findings.peaks.items():
        cell = number(round(peak.value, -1), 0, " N") if method == "l5s1" else number(peak.value)
        if method != "l5s1" and peak.lowest != peak.highest:
            cell = replace(cell, text=f"{cell.text} ({span_text(peak.lowest, peak.highest)})")
        figures[words("compare.peak", method=words(f"method.{method}"))] = marked(cell, peak.marked)
    weights = assessment.exposure_s + 1e-12 * assessment.scored
    for method, scores in (("RULA", assessment.rula), ("REBA", assessment.reba)):
        figures[words("compare.mean", method=method)] = number(np.average(scores.final.max(0), weights=weights), 1)
    shares, limits = shares_of(findings.risk_s), [lift.governing for lift in assessment.lifts if lift.governing]
    figures |= {
        words("compare.medium"): percent(sum(shares[2:])),
        words("compare.high"): percent(sum(shares[3:])),
        words("compare.index"): number(max((each.index for each in limits if each.index is not None), default=None), 1),
        words("compare.rwl"): number(min((each.rwl for each in limits), default=None), 1),
        words("compare.holds"): number(sum(hold.too_long for hold in findings.holds)),
    }
    for name, flags in awkward_frames(assessment).items():
        figures[words(f"exposure.{name}")] = percent(float(np.average(flags, weights=weights)))
    return figures


def _figures_table(results: list[Result], words: Words) -> Table:
    before, after = (_figures(result, words) for result in results)
    rows: Rows = [
        [name, before[name], after[name], _change(before[name], after[name], name == words("compare.rwl"), words)]
        for name in before
        if before[name].value or after[name].value
    ]
    header = [words("item"), *(words(f"compare.{key}") for key in ("before", "after", "change"))]
    notes = [words("compare.note")] + [words("marked")] * any(any(each.findings.marked.values()) for each in results)
    return Table(words("compare.figures"), header, rows, notes)


def _change(before: Cell, after: Cell, more_is_better: bool, words: Words) -> Cell:
    if before.value is None or after.value is None:
        return Cell("")
    scale, digits = 100 if "%" in before.pattern else 1, int("." in before.pattern)
    step = round(round(scale * after.value, digits) - round(scale * before.value, digits), digits)
    text = f"{step:+,.{digits}f}".replace("-", "−")
    if not step:
        return Cell("=")
    risk = _BETTER if (step > 0) == more_is_better else _WORSE
    return Cell(words("compare.points", value=text) if scale > 1 else text, risk=risk)


def _bars_table(results: list[Result], words: Words) -> Table:
    columns = []
    for assessment in (result.assessment for result in results):
        parts = {words(f"part.{part}"): risks for part, risks in zip(PARTS, assessment.part_risks(), strict=True)}
        risks = method_risks(assessment, words) | parts
        columns.append({name: risk_bar(seconds_by(assessment, levels, 5)) for name, levels in risks.items()})
    rows: Rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    return Table(words("levels"), ["", words("compare.before"), words("compare.after")], rows)
