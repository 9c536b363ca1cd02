"""The work elements and their actions. Every table here takes its titles, scores and risks from ``action_wording``."""

from collections.abc import Sequence
from dataclasses import replace

from ...core.language import Text, _, joined
from ...ergonomics.actions.elements import Element
from ...ergonomics.actions.rating import Action
from ...ergonomics.actions.segment import Segment
from ...ergonomics.findings import Findings
from ...ergonomics.methods.entry import Finding
from ...results.action_wording import (
    ACTION_LABELS,
    action_score,
    action_title,
    how_often,
    risk_text,
    score_text,
    standing_label,
    value_text,
)
from ...results.causes import cause_and_remedy
from ...results.result import Result
from ...results.wording import COLUMN_LABELS, COLUMN_WORDS, MARK, duration_text
from ..document.cells import MARK_NOTE, Cell, Rows, Table, duration, level, marked, moment, number, percent, shown_of
from ..verdict import method_name

REPEATS_NOTE = _("Each repeat has its own score here. An element has the score and the risk of its typical repeat.")
_STANDINGS = {
    _("proposed"): _("Proposed: the load was not clearly seen, and the lift counts until you confirm or remove it."),
    _("for review"): _("For review: the joints that decide its score were not seen, so it sets no verdict."),
    _("dismissed"): _("Dismissed: the assessor ruled that it sets no verdict."),
}


def decided_elements(findings: Findings) -> list[Element]:
    """Return the elements that a method decides. Documents number them from 1 in this order."""
    return [element for element in findings.elements if element.typical.method]


def element_numbers(findings: Findings) -> dict[Segment, int]:
    """Return the number of the element that each action is a repeat of, by the action's segment."""
    elements = enumerate(decided_elements(findings), 1)
    return {action.segment: number for number, element in elements for action in element.actions}


def risk_cell(findings: Findings, action: Action, could_be: int | None = None) -> Cell:
    """Name an action's risk: in its colour if it can set the verdict, and otherwise in brackets."""
    text = risk_text(action.risk, could_be)
    if action.counts and findings.risk is not None:
        return Cell(text, risk=action.risk)
    return Cell(joined("", ("(", text, ")")) if action.method else "")


def score_cell(finding: Finding) -> Cell:
    """Show a finding's number as ``score_text`` does."""
    cell = number(finding.value, finding.digits, f" {finding.unit}".rstrip())
    return marked(replace(cell, text=value_text(finding), bold=True), finding.marked)


def _marked_title(action: Action, label: str | None) -> Cell:
    return Cell(joined("", (action_title(action), "\n[", label, "]")) if label else action_title(action), bold=True)


def element_standing(element: Element) -> str | None:
    """Return the ``standing_label`` of an element's typical action, or else of any of its repeats."""
    return next(filter(None, map(standing_label, (element.typical, *element.actions))), None)


def elements_table(result: Result, most: int | None = None) -> Table:
    """A row for each of the first ``most`` elements that a method decides, and one for all the rest of the time."""
    findings, decided = result.findings, decided_elements(result.findings)
    header = ["#", _("Work element"), _("How often"), _("How long"), _("Score"), _("Risk"), _("Cause"), _("Remedy")]
    shown, left_out, rows = decided[:most], decided[len(decided[:most]) :], _of_the_recording(findings)
    for at, element in enumerate(shown, 1):
        action = element.typical
        what = number(at), _marked_title(action, element_standing(element)), how_often(element), _time_spent([element])
        rated = Cell(action_score(action) or "", bold=True), risk_cell(findings, action, element.could_be)
        rows.append([*what, *rated, *cause_and_remedy(result.assessment, action)])
    if left_out:
        more = _(
            "More elements, which do not raise the verdict: {count}. The workbook lists them.", count=len(left_out)
        )
        rows.append(["", Cell(more, span=len(header) - 1)])
    rows += _idle(findings, len(header), in_a_line=bool(most and decided))
    standings = set(map(element_standing, shown))
    notes = [note for label, note in _STANDINGS.items() if label in standings]
    notes += [MARK_NOTE] * any(MARK in (action_score(element.typical) or "") for element in shown)
    return Table(_("Work elements"), header, rows, notes)


def _of_the_recording(findings: Findings) -> Rows:
    """Return a row for each method that gives the whole recording a risk, as OWAS does by its shares of time."""
    of_elements = [finding for element in findings.elements for finding in element.typical.by_method.values()]
    found = [(key, findings.by_method[key], risk) for key, risk in findings.risks.items() if risk]
    return [
        ["", Cell(_("The whole recording"), bold=True), "", "", Cell(score_text(key, finding), bold=True), level(risk),
         Cell(finding.meaning, span=2)]
        for key, finding, risk in found
        if finding not in of_elements
    ]  # fmt: skip


def _idle(findings: Findings, columns: int, *, in_a_line: bool) -> Rows:
    """Return the elements that no method decides: a row for each, or one line with each kind's time."""
    idle = [element for element in findings.elements if element.typical.method is None]
    if not in_a_line:
        needless = Cell(_("Needs no score"), span=columns - 4)
        return [["", action_title(each.typical), how_often(each), _time_spent([each]), needless] for each in idle]
    spent = [
        joined(" ", (ACTION_LABELS[kind], _time_spent([each for each in idle if each.kind == kind])))
        for kind in dict.fromkeys(each.kind for each in idle)
    ]
    return [["", Cell(_("Needing no score: {actions}", actions=joined(" · ", spent)), span=columns - 1)]] * bool(idle)


def _time_spent(elements: Sequence[Element]) -> Text:
    share = percent(sum(each.share for each in elements)).text
    return joined("", (duration_text(sum(each.total_s for each in elements)), " (", share, ")"))


def repeats_text(element: Element) -> Text:
    """Return an element's count, and its repeats' lowest and highest score by each method that decides one."""
    if len(element.actions) == 1:
        return _("Seen once.")
    ranges = []
    for key in dict.fromkeys(action.method for action in (element.typical, *element.actions) if action.method):
        found = sorted(
            (each.by_method[key] for each in element.actions if each.method == key), key=lambda each: each.value or 0
        )
        lowest = next((each for each in found if each.value is not None), None)
        ranges.append(score_text(key, replace(found[-1], marked=False), lowest))
    said = _(
        "Seen {often}: {scores}. The repeat that is shown is a hard one. Three quarters of the repeats are no worse."
    )
    return said(often=how_often(element), scores=joined("; ", ranges))


def _waiting_table(result: Result, actions: Sequence[Action], most: int | None, title: str, how: str) -> Table:
    numbers = element_numbers(result.findings)
    rows: Rows = [
        [
            moment(each.start_s), moment(each.end_s), action_title(each), number(numbers.get(each.segment)),
            action_score(each) or "", risk_cell(result.findings, each),
        ]
        for each in as_listed(result.findings, actions[:most])
    ]  # fmt: skip
    header = [_("From"), _("To"), COLUMN_LABELS["action"], _("Element"), _("Score"), _("Risk")]
    return Table(title, header, rows, [how, *shown_of(len(rows), len(actions))] * bool(rows))


def as_listed(findings: Findings, actions: Sequence[Action]) -> list[Action]:
    """Put each element's ``typical`` in place of its plain self, so that its score has the same mark everywhere."""
    typical = {element.typical.segment: element.typical for element in findings.elements}
    return [typical.get(action.segment, action) for action in actions]


def review_table(result: Result, most: int | None = None) -> Table:
    """The actions whose deciding joints were guessed, the worst first."""
    how = _(
        "The joints that decide these scores were not measured, so these actions set no verdict. Look at each action "
        "in the window. Accept it to make it count, or else dismiss it. In the task file, a pin row accepts it."
    )
    return _waiting_table(result, result.findings.for_review, most, _("Actions to review"), how)


def proposed_table(result: Result, most: int | None = None) -> Table:
    """The actions that move a load which was stated and not seen, the worst first."""
    how = _(
        "These movements could have moved the stated load, so they count as lifts. In the window, confirm each one, or "
        "say that it is not a lift. In the task file, add a row with its times and the kind action. Set its action to "
        "lift or lower, or to reach if the hands were empty."
    )
    proposed = sorted((each for each in result.assessment.actions if each.proposed), key=lambda each: -each.risk)
    return _waiting_table(result, proposed, most, _("Proposed lifts"), how)


def actions_table(result: Result) -> Table:
    """Every action, in order of time."""
    findings, work, numbers = result.findings, result.assessment, element_numbers(result.findings)
    rows: Rows = [
        [
            moment(each.start_s), moment(each.end_s), duration(each.end_s - each.start_s), action_title(each),
            number(numbers.get(each.segment)), each.task, moment(work.time_s[each.key_frame]),
            COLUMN_WORDS.get(each.hands or "", ""), method_name(each.method) if each.method else "",
            number(each.score, each.finding.digits if each.finding else 0), risk_cell(findings, each),
            standing_label(each) or "",
        ]
        for each in work.actions
    ]  # fmt: skip
    header = [
        _("From"), _("To"), _("How long"), COLUMN_LABELS["action"], _("Element"), _("Task"), COLUMN_LABELS["key_s"],
        COLUMN_LABELS["hands"], COLUMN_LABELS["method"], _("Score"), _("Risk"), _("Note"),
    ]  # fmt: skip
    return Table(_("Actions"), header, rows, [REPEATS_NOTE])
