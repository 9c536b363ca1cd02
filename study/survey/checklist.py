"""The checklist of burden tasks, the assessor's rulings on them, and their criteria word for word."""

from ...core.language import _, in_context, joined, translated
from ...ergonomics.methods.burden import THRESHOLDS
from ...reports.document.blocks import Block, Facts, Heading, Part, notes, section
from ...reports.document.cells import Cell, Rows, Table, number
from ...results.wording import BURDEN_CRITERIA, BURDEN_PROVISO
from ..columns import BURDENS, JOBS, RULINGS, TABLES
from ..day import Day
from ..outcome import StudyOutcome
from ..unit_task import UnitTask
from .cells import GUIDE, burden_amount, is_exempt

_MARKS = {
    "applies": Cell("○", risk=3),
    "proposed": Cell("△", risk=2),
    "needs_input": Cell("?", risk=1),
    "does_not_apply": Cell("×"),
}
_LEGEND = _(
    "○ applies. △ is proposed by the camera, and waits for a ruling. ? is still open. × does not apply. – is exempt, "
    "as work of 60 days a year or fewer. Times add up over a day. A unit task is marked if it adds to a burden task's "
    "time."
)
_HEADER = (_("Head count"), _("Hours"), *map(str, THRESHOLDS))
_NOTICE_LANGUAGE = "ko"


def checklist(outcome: StudyOutcome, lang: str) -> Part:
    """In another language than the notice's, each criterion has the notice's own words under it."""
    site, by_process = outcome.site, dict[str, Rows]()
    for entry in outcome.entries[JOBS]:
        if job := outcome.job(entry["job"]):
            rows = by_process.setdefault(entry["process"], [])
            rows.append(_day_row(Cell(_("{job}: the whole day", job=job.name), bold=True), job))
            rows += [_task_row(outcome, task) for task, _hours in job.spells]
    tables = [
        Table(joined(": ", (_("Process"), process)), [_("Job and unit task"), *_HEADER], rows)
        for process, rows in by_process.items()
    ]
    workers = [_day_row(day.name, day) for day in outcome.workers]
    tables.append(Table(_("Each worker's day"), [in_context("study", "Worker"), *_HEADER], workers))
    named = (
        (in_context("study", "Workplace"), site["site"]),
        (_("Survey date"), site["date"]),
        (_("Surveyor"), site["surveyor"]),
    )
    blocks: list[Block] = [
        Heading(_("Checklist of musculoskeletal burden tasks"), 1),
        Facts(fields=named),
        *notes([_LEGEND]),
    ]
    blocks += [block for table in tables for block in section(table, "form checklist")]
    return Part([*blocks, *section(_rulings(outcome), "form dense"), *section(_criteria(outcome, lang), "dense")])


def _day_row(name: Cell | str, day: Day) -> list[Cell | str]:
    marks = [Cell("–") if is_exempt(day) else _MARKS[day.burden_status(each)] for each in THRESHOLDS]
    return [name, number(day.people or None), number(day.hours or None, 1), *marks]


def _task_row(outcome: StudyOutcome, task: UnitTask) -> list[Cell | str]:
    days, people = outcome.days_with(task), sum(day.people for day in outcome.workers_of([task]))
    statuses = [min((day.burden_status(each, task) for day in days), key=[*_MARKS].index) for each in THRESHOLDS]
    marks = [Cell("–") if task.exempt else _MARKS[status] for status in statuses]
    return [f"· {task.name}", number(people or None), number(task.hours or None, 1), *marks]


def _rulings(outcome: StudyOutcome) -> Table:
    columns, rows = TABLES[BURDENS].columns, Rows()
    for row in outcome.entries[BURDENS]:
        amount = row.number("amount")
        ruling = joined(
            ", ", (RULINGS[row["ruling"]], *([burden_amount(int(row["number"]), amount)] if amount else []))
        )
        task = outcome.tasks[row["job"], row["task"]]
        if task.is_estimated(int(row["number"])):
            ruling = _("{ruling}; the amount is an estimate", ruling=ruling)
        if row["ruling"] == "confirm" and int(row["number"]) not in outcome.burdens_of(task):
            ruling = _("{ruling}; the day stays under the criterion", ruling=ruling)
        rows.append([f"{row['job']} · {row['task']}", number(int(row["number"])), ruling, row["reason"]])
    header = [_("Job and unit task"), *(columns[name].label for name in ("number", "ruling", "reason"))]
    return Table(_("The assessor's rulings"), header, rows)


def _criteria(outcome: StudyOutcome, lang: str) -> Table:
    def worded(text: str) -> str:
        return text if lang == _NOTICE_LANGUAGE else joined("\n", (text, translated(text, _NOTICE_LANGUAGE)))

    rows: Rows = [[number(each), worded(BURDEN_CRITERIA[each]), _highest(outcome, each)] for each in THRESHOLDS]
    source = _("The criteria are those of article 3 of Ministry of Employment and Labor Notice 2020-12.")
    header = [_("No."), _("Criterion"), _("Most in any day")]
    return Table(_("The criteria"), header, rows, [source, joined("", ("“", BURDEN_PROVISO, "”")), GUIDE(number=3)])


def _highest(outcome: StudyOutcome, burden: int) -> str:
    day = max((*outcome.workers, *outcome.jobs), key=lambda each: each.burdens[burden][0], default=None)
    if day is None or (least := day.burdens[burden][0]) < 0.05:
        return "–"
    return joined(" · ", (burden_amount(burden, least), day.name))
