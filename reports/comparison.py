"""Two results side by side, before and after a change."""

from pathlib import Path

import numpy as np

from ..core.errors import InputError
from ..core.files import written_whole
from ..core.language import _, in_context, joined, require_language, translated
from ..ergonomics.actions.elements import Element
from ..ergonomics.actions.kinds import LIFTS
from ..ergonomics.methods.entry import Figure, worse_side
from ..ergonomics.methods.registry import frame_methods, task_methods
from ..results.action_wording import action_score, action_title
from ..results.result import Result
from ..results.store.files import load_result
from ..results.wording import MARK, risk_label
from .assessment.moment_pictures import BODY_PICTURE, body_jpeg, matching_frames
from .assessment.page import seen_section, signature
from .assessment.tables_assumed import UNSEEN, assumptions_table, differing_settings, stated_values
from .assessment.tables_elements import as_listed, decided_elements, risk_cell
from .assessment.tables_exposure import AWKWARD_LABELS, awkward_frames
from .assessment.tables_verdict import facts, simulation_notes
from .assessment.worksheets import key_posture_text
from .document.blocks import Banner, Block, Columns, Document, Heading, Paragraph, Part, Pictures, notes, section
from .document.cells import MARK_NOTE, Cell, Rows, Table, marked, number, percent, shares_of, shown_of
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
_PAIRS_SHOWN = 6


def compare(
    before: Result | Path | str,
    after: Result | Path | str,
    out: Path | str,
    *,
    lang: str | None = None,
    overwrite: bool = False,
) -> str:
    """Write the comparison as HTML, PDF or Word, and return its outcome in a sentence.

    With no ``lang`` it has the language of ``before``.
    """
    out = Path(out)
    if out.suffix.lower() not in (*DOCUMENT_SUFFIXES, ".htm"):
        raise InputError(_("Cannot write {path}: a comparison's name must end in .html, .pdf or .docx.", path=out))
    results = [each if isinstance(each, Result) else load_result(each) for each in (before, after)]
    require_language(lang := lang or results[0].lang)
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
        first += section(_elements_table(results), "pairs")
        first += section(_figures_table(results), "figures changes")
    for result, label in zip(results, _SIDES, strict=True):
        second += [Heading(joined(": ", (label, result.name)), 3), seen_section(result)]
        second += section(assumptions_table(result), "assumptions")
    return Document(joined(": ", (title, names)), [Part([*first, signature(results[0])], one_sheet=True), Part(second)])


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
    blocks: list[Block] = [Banner(joined(": ", (label, result.name)), verdict.full_title, verdict.risk)]
    if frame is not None and (action := result.assessment.action_at(frame)):
        (action,) = as_listed(result.findings, [action])
        beside = [Paragraph(joined(": ", filter(None, (action_title(action), action_score(action)))), "strong")]
        beside += notes([key_posture_text(result, frame, key=frame == action.key_frame)])
        beside += [Paragraph(joined(": ", fact), "note") for fact in facts(result)]
        blocks.append(Pictures([(body_jpeg(result, frame), BODY_PICTURE)], 38, beside))
    blocks += [Paragraph(verdict.action)] * (not verdict.meaning or frame != result.findings.moments[0])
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
        (
            _(
                "Only one of the two results states these inputs, so part of the change may come from assumptions: "
                "{names}."
            ),
            one_sided,
        ),
    )
    return [caution(names=joined(", ", names)) for caution, names in found if names]


def _pairs(before: Result, after: Result) -> list[tuple[Element | None, Element | None]]:
    """Pair the elements that are the same work: those that share most time in a what-if, and else the likest."""
    same_times = np.array_equal(before.motion.time_s, after.motion.time_s)

    def likeness(one: Element, other: Element) -> float:
        """Zero for two that are not the same work."""
        if same_times:
            ends = (np.array([(each.start_s, each.end_s) for each in element.actions]) for element in (one, other))
            own, others = ends
            shared_s = np.minimum.outer(own[:, 1], others[:, 1]) - np.maximum.outer(own[:, 0], others[:, 0])
            return float(shared_s.clip(0).sum())
        if one.kind != other.kind and not {one.kind, other.kind} <= {*LIFTS, "reach"}:
            return 0.0
        apart_m = sum(abs(one.typical.places[end].height_m - other.typical.places[end].height_m) for end in (0, -1))
        return (one.typical.task == other.typical.task) + (one.kind == other.kind) + 1 / (1 + apart_m)

    left, pairs = decided_elements(after.findings), list[tuple[Element | None, Element | None]]()
    for element in decided_elements(before.findings):
        likes = [likeness(element, other) for other in left]
        pairs.append((element, left.pop(int(np.argmax(likes))) if any(likes) else None))
    pairs += [(None, other) for other in left]
    return sorted(pairs, key=lambda pair: -max(each.risk * each.counts for each in pair if each))


def _elements_table(results: list[Result]) -> Table:
    pairs, rows = _pairs(*results), Rows()
    for pair in pairs[:_PAIRS_SHOWN]:
        rows.append([])
        for result, element in zip(results, pair, strict=True):
            if element is None:
                rows[-1] += ["–", "", ""]
                continue
            rated = risk_cell(result.findings, element.typical, element.could_be)
            rows[-1] += [action_title(element.typical), Cell(action_score(element.typical) or "", bold=True), rated]
    header = [name for side in _SIDES for name in (side, _("Score"), _("Risk"))]
    unpaired = _("A dash means that the other result has no such element, or that it needs no score there.")
    remarks = [unpaired] * any(None in pair for pair in pairs[:_PAIRS_SHOWN]) + shown_of(len(rows), len(pairs))
    return Table(_("Work elements"), header, rows, remarks)


def _figures(result: Result) -> dict[str, Cell]:
    assessment, findings, figures = result.assessment, result.findings, dict[str, Cell]()
    typical = [each.typical for each in decided_elements(findings) or findings.elements]
    frames = [each.key_frame for each in typical]
    frames += [each.frame for action in typical for each in action.by_method.values() if each.frame is not None]
    for method in frame_methods():
        values = np.nan_to_num(worse_side(assessment.scores[method.key].value[..., frames]))
        guessed = assessment.guess_matters(method, frames[values.argmax()])
        figures[method.name] = marked(number(round(values.max()), 0, f" {method.unit}".rstrip()), guessed)
    figures |= {figure.name: number(figure.value, figure.digits) for figure in _task_figures(result)}
    weights = assessment.exposure_s + 1e-12 * assessment.scored
    shares = shares_of(findings.risk_s)
    figures |= {
        _("Time in actions of medium risk or above"): percent(sum(shares[2:])),
        _("Time in actions of high risk or above"): percent(sum(shares[3:])),
    }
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
        _("Each method shows its figure for the worst element, whether or not the method decides that element."),
        _("Times are shares of each result's own scored time."),
    ] + [MARK_NOTE] * any(MARK in cell.text for each in (before, after) for cell in each.values())
    return Table(_("The figures side by side"), header, rows, remarks)


def _change(before: Cell, after: Cell, more_is_better: bool) -> Cell:
    if before.value is None or after.value is None:
        return Cell("")
    scale, digits = 100 if "%" in before.pattern else 1, before.pattern.partition(".")[2].count("0")
    step = round(round(scale * after.value, digits) - round(scale * before.value, digits), digits)
    text = f"{step:+,.{digits}f}".replace("-", "−")
    if not step:
        return Cell("=")
    said = _("{change}, better") if (step > 0) == more_is_better else _("{change}, worse")
    return Cell(said(change=_("{value} pt", value=text) if scale > 1 else text), bold=True)
