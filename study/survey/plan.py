"""The improvement plan: the measures that were entered, and a row to fill in wherever one is still wanted."""

import re

from ...core.language import _, in_context, joined
from ...reports.document.blocks import Heading, Part, section
from ...reports.document.cells import Cell, Rows, Table, number
from ...reports.verdict import method_name
from ..columns import MEASURE_KINDS, PLAN, TABLES
from ..entries import Entry
from ..outcome import StudyOutcome
from ..overview import before_and_after, plan_rows
from ..unit_task import UnitTask
from .cells import GUIDE, mark_note, risk_cell, signatures
from .task_hazards import causes_in_its_days

_NOTE = _(
    "The plan lists every burden task, every task of medium risk or more, and every job that symptoms raise. The "
    "priority is the job's rank. A score after the change comes from the result that the plan names, or from a "
    "follow-up study."
)
_SIMULATED = _("A simulated score is a prediction. Record the work again once the change is made.")


def improvement_plan(outcome: StudyOutcome) -> Part:
    """Its rows are in the order of the jobs' priority."""
    rank = {job.name: at for at, job in enumerate(outcome.jobs, 1)}
    rows: Rows = [
        [number(rank[entry["job"]]), *_measure_cells(outcome, entry, after)] for entry, after in plan_rows(outcome)
    ]
    header = [
        _("Priority"), _("Job and unit task"), _("Problem"), in_context("plan", "Measure"), _("Owner"), _("Due date"),
        _("Before"), _("After"),
    ]  # fmt: skip
    simulated = any(task.worst.simulation for task in (*filter(None, outcome.afters), *outcome.tasks.values()))
    table = Table(_("Measures"), header, rows, [_NOTE, *[_SIMULATED] * simulated, *mark_note(rows), GUIDE(number=6)])
    title = Heading(_("Improvement plan"), 1, outcome.site["site"])
    return Part([title, *section(table, "form dense plan"), signatures(outcome.site)])


def _measure_cells(outcome: StudyOutcome, entry: Entry, after: UnitTask | None) -> list[Cell | str]:
    was, then = before_and_after(outcome, entry, after)
    before = was.task if was else None
    problem, remedy = _problem(was.study if was else outcome, entry, before)
    undecided = _("To be decided. What usually helps: {remedy}", remedy=remedy) if remedy else _("To be decided")
    said = {"cost": _with_commas(entry["cost"]), "opinion": entry["opinion"]}
    asides: list[str] = [joined(": ", (TABLES[PLAN].columns[name].label, text)) for name, text in said.items() if text]
    asides += [after.worst.simulation] if after else []
    if after and before and before.entry["origin_v_cm"] and not after.worst.corrections:
        asides.append(_("The lift was taped before the change, and measured by the camera after it."))
    return [
        "\n".join(filter(None, (entry["job"], entry["task"]))),
        entry["problem"] or problem,
        joined("\n", filter(None, (entry["measure"] or undecided, MEASURE_KINDS.get(entry["kind"]), *asides))),
        entry["owner"],
        entry["due"],
        *(_scores(each.task, each.risk) if each else Cell("") for each in (was, then)),
    ]


def _problem(outcome: StudyOutcome, entry: Entry, task: UnitTask | None) -> tuple[str, str]:
    """Return the first cause, the burden tasks and the symptoms, as far as there are any; and what usually helps."""
    causes, numbers = (causes_in_its_days(outcome, task), outcome.burdens_of(task)) if task else ([], [])
    lines = [each.text for each in causes[:1]]
    lines += [joined(": ", (_("Burden task no."), ", ".join(map(str, numbers))))] * bool(numbers)
    if (job := outcome.job(entry["job"])) and len(job.raised_with) > 1:
        lines.append(_("Many symptoms among these jobs, counted together: {jobs}", jobs=", ".join(job.raised_with)))
    elif job and job.raised:
        lines.append(_("Many of its workers have symptoms"))
    return joined("\n", lines), next((each.remedy for each in causes if each.remedy), "")


def _with_commas(cost: str) -> str:
    """A bare number is in the currency of the document's language."""
    if cost.replace(",", "").isdecimal():
        return in_context("cost", "{amount:,}", amount=int(cost.replace(",", "")))
    return re.sub(r"(?<![\d.,])\d{4,}(?=\s*(원|만|천|won|KRW))|(?<=₩)\d{4,}", lambda found: f"{int(found[0]):,}", cost)


def _scores(task: UnitTask, risk: int | None) -> Cell:
    scores = [
        joined("\xa0", (method_name(key), value)) for key, value, own, _meaning in task.worst.methods if own is not None
    ]
    label = risk_cell(risk).text
    label = _("{risk} (simulated)", risk=label) if task.worst.simulation else label
    together = [_("with the day's other work")] * ((risk or 0) > (task.risk or 0))
    return Cell(joined("\n", (label, *together, *scores)))
