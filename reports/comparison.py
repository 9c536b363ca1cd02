"""Two results side by side, before and after a change."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ..core.errors import InputError
from ..core.files import written_whole
from ..core.language import _, in_context, joined, require_language, translated
from ..ergonomics.assessment import PARTS
from ..ergonomics.methods.entry import Figure, worse_side
from ..ergonomics.methods.registry import frame_methods, point_methods, task_methods
from ..ergonomics.work import seconds_by
from ..results.result import Result
from ..results.store.files import load_result
from ..results.wording import PART_LABELS, risk_label
from .assessment.moment_pictures import BODY_PICTURE, body_jpeg, matching_frames
from .assessment.page import RISK_KEY, seen_section, signature
from .assessment.tables_assumed import UNSEEN, assumptions_table, differing_settings, stated_values
from .assessment.tables_exposure import method_risks
from .assessment.tables_moment import moment_of
from .assessment.tables_remedies import AWKWARD_LABELS, awkward_frames
from .assessment.tables_verdict import facts, simulation_notes
from .document.blocks import Banner, Block, Columns, Document, Heading, Paragraph, Part, Pictures, notes, section
from .document.cells import MARK_NOTE, Cell, Rows, Table, marked, number, percent, risk_bar, shares_of
from .document.writing import DOCUMENT_SUFFIXES, write_document
from .verdict import verdict_of

_SIDES = [_("Before"), _("After")]
_OUTCOMES = {
    "lower": _("The verdict falls from {before} to {after}."),
    "higher": _("The verdict rises from {before} to {after}."),
    "same": _("The verdict stays {after}."),
}
_UNSEEN_IN_A_SENTENCE = {
    "load_kg": _("load"),
    "grip": _("grip"),
    "wrist": _("wrist"),
    "support": in_context("in a sentence", "support"),
    "hours_per_day": _("hours a day"),
}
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
    """Write the comparison as HTML, PDF or Word, and return its outcome in a sentence."""
    require_language(lang)
    out = Path(out)
    if out.suffix.lower() not in (*DOCUMENT_SUFFIXES, ".htm"):
        raise InputError(_("Cannot write {path}: a comparison's name must end in .html, .pdf or .docx.", path=out))
    results = [each if isinstance(each, Result) else load_result(each) for each in (before, after)]
    with written_whole(out, overwrite=overwrite) as scratch:
        write_document(_document(results), scratch, lang)
    return translated(_outcome(results), lang)


def _document(results: list[Result]) -> Document:
    title, names = _("Before and after"), " → ".join(result.name for result in results)
    first: list[Block] = [
        Heading(title, 1, names),
        Paragraph(_outcome(results), "action"),
        *notes(_cautions(results), "notice"),
        Columns(*map(_side, results, _SIDES, matching_frames(*results))),
    ]
    second: list[Block] = []
    if all(result.findings.risk is not None for result in results):
        first += section(_figures_table(results), "figures changes")
        second += [*section(_bars_table(results), "bars"), RISK_KEY]
    for result, label in zip(results, _SIDES, strict=True):
        second += [Heading(joined(": ", (label, result.name)), 3), seen_section(result)]
        second += section(assumptions_table(result), "assumptions")
    return Document(joined(": ", (title, names)), [Part([*first, signature(results[0])]), Part(second)])


def _outcome(results: list[Result]) -> str:
    before, after = (result.findings.risk for result in results)
    if results[1].infeasible:
        return _("The change is infeasible: the work cannot be reached.")
    if before is None or after is None:
        return _("One of the two has no verdict, so there is nothing to compare.")
    way = "lower" if after < before else "higher" if after > before else "same"
    return _OUTCOMES[way](before=risk_label(before, in_sentence=True), after=risk_label(after, in_sentence=True))


def _side(result: Result, label: str, frame: int | None) -> list[Block]:
    verdict = verdict_of(result)
    blocks: list[Block] = [Banner(joined(": ", (label, result.name)), verdict.title, verdict.risk)]
    if frame is not None:
        moment = moment_of(result, frame)
        beside = [Paragraph(moment.scores, "strong"), Paragraph(joined(" · ", (moment.at, moment.posture)))]
        beside += [Paragraph(joined(": ", fact), "note") for fact in facts(result)]
        blocks.append(Pictures([(body_jpeg(result, frame), BODY_PICTURE)], 38, beside))
    blocks += [Paragraph(verdict.action)] * (not result.findings.moments)
    return [*blocks, *notes([*simulation_notes(result), *result.all_notes], "notice")]


def _cautions(results: list[Result]) -> list[str]:
    """Return what makes the two unlike in more than the change."""
    settings = [name for name in differing_settings(*(result.scoring for result in results)) if name != "body_mass_kg"]
    one_sided = [
        _UNSEEN_IN_A_SENTENCE[column]
        for column in UNSEEN
        if len({bool(stated_values(result, column)[0]) for result in results}) > 1
    ]
    found = (
        (_("The two were scored with different settings: {names}."), settings),
        (_("Only one of the two states these, so part of the change may be in the assumptions: {names}."), one_sided),
    )
    return [caution(names=joined(", ", names)) for caution, names in found if names]


def _figures(result: Result) -> dict[str, Cell]:
    assessment, findings, figures = result.assessment, result.findings, dict[str, Cell]()
    for method in frame_methods():
        finding, peak = findings.by_method[method.key], findings.peaks[method.key]
        cell = number(finding.value or 0, 0, f" {method.unit}".rstrip())
        if not method.unit and "–" in finding.span:
            cell = replace(cell, text=f"{cell.text} ({finding.span})")
        figures[_("{method}, peak", method=method.name)] = marked(cell, peak.marked)
    weights = assessment.exposure_s + 1e-12 * assessment.scored
    for method in point_methods():
        if method.steps:  # A category has no mean.
            mean = np.average(worse_side(assessment.scores[method.key].value), weights=weights)
            figures[_("{method}, mean over time", method=method.label)] = number(mean, 1)
    shares = shares_of(findings.risk_s)
    figures |= {
        _("Time at medium risk or above"): percent(sum(shares[2:])),
        _("Time at high risk or above"): percent(sum(shares[3:])),
    }
    figures |= {figure.name: number(figure.value, figure.digits) for figure in _task_figures(result)}
    for name, flags in awkward_frames(assessment).items():
        figures[AWKWARD_LABELS[name]] = percent(float(np.average(flags, weights=weights)))
    return figures


def _task_figures(result: Result) -> list[Figure]:
    """A method that names no figures of its own is compared by its value."""
    found = [(method, result.findings.by_method[method.key]) for method in task_methods()]
    return [
        figure for method, each in found for figure in each.figures or [Figure(method.name, each.value, each.digits)]
    ]


def _figures_table(results: list[Result]) -> Table:
    before, after = (_figures(result) for result in results)
    wanted_high = {figure.name for figure in _task_figures(results[0]) if figure.more_is_better}
    rows: Rows = [
        [name, before[name], after[name], _change(before[name], after[name], name in wanted_high)]
        for name in before
        if before[name].value or after[name].value
    ]
    header = [_("Item"), *_SIDES, _("Change")]
    remarks = [
        _("Times are shares of each result's own scored time. Lower is better in every row but the weight limit.")
    ] + [MARK_NOTE] * any(any(each.findings.marked.values()) for each in results)
    return Table(_("The figures side by side"), header, rows, remarks)


def _change(before: Cell, after: Cell, more_is_better: bool) -> Cell:
    if before.value is None or after.value is None:
        return Cell("")
    scale, digits = 100 if "%" in before.pattern else 1, int("." in before.pattern)
    step = round(round(scale * after.value, digits) - round(scale * before.value, digits), digits)
    text = f"{step:+,.{digits}f}".replace("-", "−")
    if not step:
        return Cell("=")
    risk = _BETTER if (step > 0) == more_is_better else _WORSE
    return Cell(_("{value} pt", value=text) if scale > 1 else text, risk=risk)


def _bars_table(results: list[Result]) -> Table:
    columns = []
    for assessment in (result.assessment for result in results):
        parts = {PART_LABELS[part]: risks for part, risks in zip(PARTS, assessment.part_risks(), strict=True)}
        risks = method_risks(assessment) | parts
        columns.append({name: risk_bar(seconds_by(assessment, levels, 5)) for name, levels in risks.items()})
    rows: Rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    return Table(_("Time at each risk level"), ["", *_SIDES], rows)
