"""The table of a unit task's hazards: each kind, whether it was found, and its causes and figures."""

import re

from ...core.formats.tables import name_key
from ...core.language import _, in_context, joined
from ...ergonomics.lifts.rating import OVER_LIMIT
from ...ergonomics.methods.burden import HAZARDS_OF
from ...reports.document.cells import Cell, Rows, Table
from ...results.wording import NOT_ASSESSED_LABEL
from ..columns import ASKED_HAZARDS, TABLES, TASKS
from ..entries import says_none
from ..hazards import KINDS, Hazard
from ..outcome import StudyOutcome
from ..unit_task import UnitTask
from .cells import burden_amount

TO_ASK = _("to be asked")
_LABELS = {
    "repetition": _("Repetition"),
    "posture": _("Awkward posture"),
    "force": _("Excessive force"),
    **{name: TABLES[TASKS].columns[name].label for name in (*ASKED_HAZARDS, "other_hazard")},
}
_FOUND, _NOT_FOUND = Cell(in_context("hazard", "Found"), bold=True), Cell(in_context("hazard", "Not found"))
_DENIAL = r"없[음다습]\w*|미사용|(?:사용\s*)?안\s*함|비해당|\b(?:none|not?|nothing|without|n/a)\b"
_DENIES = re.compile(_DENIAL, re.IGNORECASE)
_SUBJECT = r"(?:진동|접촉\s*스트레스|특이\s*사항|해당\s*(?:사항)?|vibration|contact stress|found|seen|\s)*"
_ONLY_DENIES = re.compile(rf"{_SUBJECT}(?:{_DENIAL}){_SUBJECT}(?:\(.*\))?\.?", re.IGNORECASE)
_UNKNOWN = re.compile("미확인|확인필요|모름|미조사|unknown|tbd|tobeasked|notasked|notknown")
_SHARE_THE_WORK = _("Spread this work over more people, or put light work between its spells.")


def causes_in_its_days(outcome: StudyOutcome, task: UnitTask) -> list[Hazard]:
    """Return the causes in its worst recording. Add other kinds of hazard from the rest, and from its days."""
    causes = [*task.worst.causes]
    for digest in task.digests:
        kinds = {each.kind for each in causes}
        causes += [each for each in digest.causes if each.kind not in kinds]
    for day in outcome.days_with(task):
        for score in day.scores:
            risk = min(day.pooled_risk(task, score.hazard) or 0, score.risk or 0)
            if risk >= OVER_LIMIT and not any(each.kind == score.hazard for each in causes):
                said = _(
                    "With the other work in the day of {name}: {score} {value}",
                    name=day.name,
                    score=score.name,
                    value=score.value,
                )
                causes.append(Hazard(score.hazard, said, _SHARE_THE_WORK))
    return causes


def hazards_table(outcome: StudyOutcome, task: UnitTask) -> Table:
    """Force, repetition and posture each have a row, with their figures, even where they are no hazard."""
    causes, applies, rows = causes_in_its_days(outcome, task), outcome.burdens_of(task), Rows()
    for kind, label in _LABELS.items():
        found = [each.text for each in causes if each.kind == kind]
        found += [_burden_line(task, number) for number in applies if number in HAZARDS_OF.get(kind, ())]
        if kind in KINDS:
            figures = dict.fromkeys(
                each.text for digest in task.digests for each in digest.exposures if each.kind == kind
            )
            unfound = _NOT_FOUND if any(kind in each.judged for each in task.digests) else Cell(NOT_ASSESSED_LABEL)
            rows.append([label, _FOUND if found else unfound, joined("\n", (*figures, *found))])
            continue
        finding = _FOUND if found else _finding_in(task.entry[kind])
        if (text := task.entry[kind]) or found or kind in ASKED_HAZARDS:
            rows.append([label, finding, joined("\n", (*found, *[text] * bool(text and not says_none(text))))])
    return Table("", [_("Hazard"), in_context("hazard", "Finding"), _("Figures and causes")], rows)


def _finding_in(text: str) -> Cell | str:
    """The answer is free text. One that has a denial in it, and more, is left for the reader to judge."""
    if not name_key(text) or _UNKNOWN.fullmatch(name_key(text)):
        return TO_ASK
    if says_none(text) or _ONLY_DENIES.fullmatch(text):
        return _NOT_FOUND
    return in_context("hazard", "See note") if _DENIES.search(text) else _FOUND


def _burden_line(task: UnitTask, number: int) -> str:
    line = _("Burden task {number}", number=number)
    amount = burden_amount(number, float(task.burden_rates[number][0]) * (task.hours or 0))
    said = _("{line}: an estimated {amount} a day") if task.is_estimated(number) else _("{line}: {amount} a day")
    return said(line=line, amount=amount) if task.hours else line
