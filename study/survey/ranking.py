"""The tables that rank the jobs and the workers, and that set them beside a baseline."""

from collections.abc import Sequence

from ...core.language import _, in_context, joined
from ...reports.document.cells import RISK_CODES, Cell, Rows, Table, number
from ..day import RISK_WEIGHTS, Day, alone
from ..entries import processes_of
from ..outcome import StudyOutcome
from ..symptoms.report import RAISING_RULE
from .cells import day_burdens, day_risk_cell, exposure_cell, provisional_note, risk_cell, task_burdens

_DAY_HEADER = (_("Head count"), _("Hours"), _("Day's risk"), _("Exposure"), "", _("Burden task no."), "LiFFT")
_RAISED = "▲"
EXPOSURE_NOTE = _(
    "Exposure adds up a day's hours, weighted by their risk. An hour counts {low:g} at low risk, 1 at medium, "
    "{high:g} at high and {top:g} at very high. It only orders the jobs, and is no standard. "
    "≥ marks a day in which a task has no hours or no verdict.",
    low=RISK_WEIGHTS[1], high=RISK_WEIGHTS[3], top=RISK_WEIGHTS[4],
)  # fmt: skip


def ranking_table(outcome: StudyOutcome) -> Table:
    """The jobs, by risk and exposure together."""
    processes, cells = processes_of(outcome.entries), _day_cells(outcome.jobs)
    rows: Rows = [
        [Cell(f"{rank}{_RAISED * job.raised}", rank), processes[job.name], job.name, *own]
        for rank, (job, own) in enumerate(zip(outcome.jobs, cells, strict=True), 1)
    ]
    raised = _(
        "{mark} marks a job with many symptoms. It is ranked as if its risk were one level higher. Small jobs are "
        "counted together with others, so the mark tells nothing about any one worker.",
        mark=_RAISED,
    )
    notes = [
        EXPOSURE_NOTE,
        *provisional_note(outcome.jobs),
        *[raised, RAISING_RULE] * any(job.raised for job in outcome.jobs),
    ]
    header = ["#", _("Process"), in_context("study", "Job"), *_DAY_HEADER]
    return Table(_("Jobs by risk and exposure"), header, rows, notes)


def workers_table(outcome: StudyOutcome) -> Table:
    """Each worker's whole day, over all their jobs."""
    rows: Rows = [
        [day.name, ", ".join(dict.fromkeys(task.entry["job"] for task, _hours in day.spells)), *cells]
        for day, cells in zip(outcome.workers, _day_cells(outcome.workers), strict=True)
    ]
    note = _("LiFFT is the chance that such a day is of high risk to the back. It counts all of the day's lifts.")
    header = [in_context("study", "Worker"), in_context("study", "Job"), *_DAY_HEADER]
    return Table(_("Each worker's day"), header, rows, [*[note] * bool(rows), *provisional_note(outcome.workers)])


def _day_cells(days: Sequence[Day]) -> Rows:
    longest = max((each.risk_hours.sum() for each in days), default=0) or 1
    return [
        [
            number(day.people or None), number(day.hours, 1), day_risk_cell(day), exposure_cell(day),
            Cell("", bar=tuple(zip((day.risk_hours / longest).tolist()[::-1], RISK_CODES[::-1], strict=True))),
            day_burdens(day), number(day.lifft_percent, 0, "%"),
        ]
        for day in days
    ]  # fmt: skip


def follow_up_table(outcome: StudyOutcome, baseline: StudyOutcome) -> Table:
    """Each job and unit task beside itself in the baseline, by its name."""

    def of_job(study: StudyOutcome, name: str) -> list[Cell | str]:
        day = study.job(name)
        return [day_risk_cell(day), exposure_cell(day), day_burdens(day)] if day else ["–"] * 3

    def of_task(study: StudyOutcome, key: tuple[str, str]) -> list[Cell | str]:
        task = study.tasks.get(key)
        return (
            [risk_cell(study.risk_of(task)), exposure_cell(alone(task)), task_burdens(study, task)]
            if task
            else ["–"] * 3
        )

    def paired(before: list[Cell | str], after: list[Cell | str]) -> list[Cell | str]:
        return [cell for pair in zip(before, after, strict=True) for cell in pair]

    by_job: dict[str, Rows] = {
        day.name: [[Cell(day.name, bold=True), *paired(of_job(baseline, day.name), of_job(outcome, day.name))]]
        for day in (*outcome.jobs, *baseline.jobs)
    }
    for key in dict.fromkeys((*outcome.tasks, *baseline.tasks)):
        by_job[key[0]].append([f"· {key[1]}", *paired(of_task(baseline, key), of_task(outcome, key))])
    header = [
        joined(": ", (name, when))
        for name in (_("Risk"), _("Exposure"), _("Burden task no."))
        for when in (in_context("follow-up", "baseline"), in_context("follow-up", "now"))
    ]
    title = joined(" · ", filter(None, (_("Beside the baseline"), baseline.site["date"])))
    return Table(title, [in_context("study", "Job"), *header], [row for rows in by_job.values() for row in rows])
