"""The improvement plan: the measures that were entered, and a row to fill in wherever one is still wanted."""

import re

from ...core.language import _, in_context, joined
from ...ergonomics.lifts.rating import OVER_LIMIT
from ...reports.document.blocks import Heading, Part, section
from ...reports.document.cells import Cell, Rows, Table, number
from ...reports.verdict import method_name
from ..columns import MEASURE_KINDS, PLAN, TABLES
from ..day import alone
from ..entries import Entry
from ..outcome import StudyOutcome
from ..unit_task import UnitTask
from .cells import GUIDE, mark_note, risk_cell, signatures
from .task_hazards import causes_in_its_days

_NOTE = _(
    "The plan lists every burden task, every task of medium risk or more, and every job that symptoms raise. The "
    "priority is the job's rank. A score after the change comes from the result that the plan names, or from a "
    "follow-up study."
)
_SIMULATED = _("A simulated score is a prediction. Record the work again once the change is made.")


def wanting_measures(outcome: StudyOutcome) -> list[Entry]:
    """Return a row for each unit task or job that needs a measure and has none yet."""
    planned = {(entry["job"], entry["task"]) for entry in outcome.entries[PLAN]}
    wanting = [
        key
        for key, task in outcome.tasks.items()
        if ((outcome.risk_of(task) or 0) >= OVER_LIMIT or outcome.burdens_of(task))
        and not planned & {key, (key[0], "")}
    ]
    listed = {job for job, _task in (*planned, *wanting)}
    wanting += [(job.name, "") for job in outcome.jobs if job.raised and job.name not in listed]
    return [Entry({"job": job, "task": task}) for job, task in wanting]


def improvement_plan(outcome: StudyOutcome) -> Part:
    """Its rows are in the order of the jobs' priority."""
    rank = {job.name: at for at, job in enumerate(outcome.jobs, 1)}
    listed = [
        *zip(outcome.entries[PLAN], outcome.afters, strict=True),
        *((each, None) for each in wanting_measures(outcome)),
    ]
    rows: Rows = [
        [number(rank[entry["job"]]), *_measure_cells(outcome, entry, after)]
        for entry, after in sorted(listed, key=lambda each: rank[each[0]["job"]])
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
    now, earlier = _worst_task(outcome, entry), outcome.baseline and _worst_task(outcome.baseline, entry)
    study, before = (outcome.baseline, earlier) if outcome.baseline and earlier and entry["measure"] else (outcome, now)
    if after:
        job = outcome.job(entry["job"])
        then = _scores(
            after, (job.with_task(now, after) if job and now and entry["task"] else alone(after)).risk_of(after)
        )
    else:
        then = _scores(now, outcome.risk_of(now)) if now and study is not outcome else Cell("")
    problem, remedy = _problem(study, entry, before)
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
        _scores(before, study.risk_of(before)) if before else Cell(""),
        then,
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


def _worst_task(outcome: StudyOutcome, entry: Entry) -> UnitTask | None:
    job = outcome.job(entry["job"])
    tasks = [task for task, _hours in (job.spells if job else ()) if entry["task"] in ("", task.name)]
    return max(tasks, key=lambda task: (outcome.risk_of(task) or 0, alone(task).exposure), default=None)


def _scores(task: UnitTask, risk: int | None) -> Cell:
    scores = [
        joined("\xa0", (method_name(key), value)) for key, value, own, _meaning in task.worst.methods if own is not None
    ]
    label = risk_cell(risk).text
    label = _("{risk} (simulated)", risk=label) if task.worst.simulation else label
    together = [_("with the day's other work")] * ((risk or 0) > (task.risk or 0))
    return Cell(joined("\n", (label, *together, *scores)))
