"""A study as one document: the ranking, the checklist of burden tasks, each job's sheet, and the improvement plan."""

from ..core.language import _, in_context, joined
from ..ergonomics.methods.burden import COUNTED, THRESHOLDS, burden_status
from ..ergonomics.methods.registry import method_of
from ..reports.document.blocks import Block, Document, Facts, Heading, Paragraph, Part, Section, notes, section
from ..reports.document.cells import RISK_CODES, Cell, Rows, Table, number
from ..reports.verdict import method_name
from ..results.wording import BURDEN_CRITERIA
from .columns import JOBS, MEASURE_KINDS, OCCASIONS, PLAN, TABLES
from .entries import Entry
from .hazard_sheet import alone, burden_text, hazard_sheet, risk_cell
from .outcome import RISK_WEIGHTS, Day, StudyOutcome, UnitTask, people_in

_MARKS = {"applies": Cell("○", risk=3), "does_not_apply": Cell("×"), "needs_input": Cell("?", risk=1)}
_POINTS_SHOWN = 12
_GUIDE = _("After appendix {number} of KOSHA GUIDE E-G-1-2025, from secondary sources; it is no statutory form.")


def hazard_survey_of(outcome: StudyOutcome) -> Document:
    """Nothing in it comes from the symptom answers."""
    title = _("Survey of musculoskeletal hazards")
    sheets = [
        hazard_sheet(outcome, entry, job) for entry in outcome.entries[JOBS] if (job := outcome.job(entry["job"]))
    ]
    parts = [_findings(outcome, title), _checklist(outcome), *sheets, _plan(outcome)]
    return Document(joined(": ", filter(None, (title, outcome.site["site"]))), parts)


def ranking_table(outcome: StudyOutcome) -> Table:
    """The jobs, by risk and exposure together."""
    processes = {entry["job"]: entry["process"] for entry in outcome.entries[JOBS]}
    rows: Rows = [
        [number(rank), processes[job.name], job.name, *_day_cells(job, outcome.jobs)]
        for rank, job in enumerate(outcome.jobs, 1)
    ]
    note = _(
        "Exposure adds up the hours of a day at each risk, counting low {low:g}, medium 1, high {high:g} and very high "
        "{top:g} times. It orders jobs, and is no standard. ≥ marks a day with a task that has no hours or no verdict.",
        low=RISK_WEIGHTS[1], high=RISK_WEIGHTS[3], top=RISK_WEIGHTS[4],
    )  # fmt: skip
    return Table(
        _("Jobs by risk and exposure"), ["#", _("Process"), in_context("study", "Job"), *_DAY_HEADER], rows, [note]
    )


def workers_table(outcome: StudyOutcome) -> Table:
    """Each worker's whole day, over all their jobs."""
    rows: Rows = [
        [
            day.name,
            ", ".join(dict.fromkeys(task.entry["job"] for task, _hours in day.spells)),
            *_day_cells(day, outcome.workers),
        ]
        for day in outcome.workers
    ]
    note = _("LiFFT is the chance that such a day is of high risk to the back, from all of its lifts.")
    return Table(
        _("Each worker's day"),
        [in_context("study", "Worker"), in_context("study", "Job"), *_DAY_HEADER],
        rows,
        [note] * bool(rows),
    )


_DAY_HEADER = (_("Head count"), _("Hours"), _("Worst risk"), _("Exposure"), "", _("Burden task no."), "LiFFT")


def _day_cells(day: Day, among: list[Day]) -> list[Cell | str]:
    longest = max(each.risk_hours.sum() for each in among) or 1
    bar = Cell("", bar=tuple(zip((day.risk_hours / longest).tolist()[::-1], RISK_CODES[::-1], strict=True)))
    return [
        number(day.people or None),
        number(day.hours, 1),
        risk_cell(day.risk),
        _exposure(day),
        bar,
        burden_text(day),
        number(day.lifft_percent, 0, "%"),
    ]


def _exposure(day: Day) -> Cell:
    return Cell("≥\xa0" * (not day.complete) + f"{day.exposure:.1f}", day.exposure, bold=True)


def _findings(outcome: StudyOutcome, title: str) -> Part:
    site, points = outcome.site, outcome.open_points
    fields = [(TABLES["site"].columns[name].label, site[name]) for name in ("site", "date", "surveyor")]
    more = [_("And {count} more, which ergodepth study update lists.", count=len(points) - _POINTS_SHOWN)]
    bullets = [Paragraph(point, "bullet") for point in points[:_POINTS_SHOWN] + more * (len(points) > _POINTS_SHOWN)]
    made = _("The scores come from recordings and typed values. The symptom survey is reported apart.")
    blocks: list[Block] = [
        Heading(title, 1, OCCASIONS.get(site["occasion"], "")),
        Facts(
            [
                (_("Processes"), str(len({job["process"] for job in outcome.entries[JOBS]}))),
                (in_context("a count", "Jobs"), str(len(outcome.jobs))),
                (_("Unit tasks"), str(len(outcome.tasks))),
            ],
            fields,
        ),
        *section(ranking_table(outcome), "form ranking"),
        *section(workers_table(outcome), "form ranking"),
        *(section(follow_up_table(outcome, outcome.baseline), "form") if outcome.baseline else ()),
        *[Section([Heading(_("Open points and remarks")), *bullets])] * bool(points),
        Section(
            [Heading(_("Summary of findings")), Paragraph(site["summary"], "box"), _signatures(site), *notes([made])]
        ),
    ]
    return Part(blocks)


def _signatures(site: Entry) -> Facts:
    return Facts(
        fields=[
            (_("Surveyor"), site["surveyor"]),
            (_("Employer"), ""),
            (_("Workers' representative"), site["representative"]),
        ]
    )


def follow_up_table(outcome: StudyOutcome, baseline: StudyOutcome) -> Table:
    """Each job and unit task beside itself in the baseline, by its name."""

    def cells(before: Day | None, after: Day | None) -> list[Cell | str]:
        sides = [
            [risk_cell(day.risk), _exposure(day), burden_text(day)] if day else ["–"] * 3 for day in (before, after)
        ]
        return [cell for pair in zip(*sides, strict=True) for cell in pair]

    rows: Rows = []
    for job in dict.fromkeys(day.name for day in (*outcome.jobs, *baseline.jobs)):
        rows.append([Cell(job, bold=True), *cells(baseline.job(job), outcome.job(job))])
        for key in dict.fromkeys(key for key in (*outcome.tasks, *baseline.tasks) if key[0] == job):
            rows.append(
                [
                    f"· {key[1]}",
                    *cells(*(alone(each.tasks[key]) if key in each.tasks else None for each in (baseline, outcome))),
                ]
            )
    header = [
        joined(": ", (name, when))
        for name in (_("Risk"), _("Exposure"), _("Burden task no."))
        for when in (_("Before"), _("After"))
    ]
    title = joined(" · ", filter(None, (_("Beside the baseline"), baseline.site["date"])))
    return Table(title, [in_context("study", "Job"), *header], rows)


def _checklist(outcome: StudyOutcome) -> Part:
    def row(name: Cell | str, day: Day, people: int) -> list[Cell | str]:
        exempt = bool(day.spells) and all(task.exempt for task, _hours in day.spells)
        marks = [Cell("–") if exempt else _MARKS[burden_status(each, *day.burdens[each])] for each in THRESHOLDS]
        return [name, number(people or None), number(day.hours or None, 1), *marks]

    header, site = [_("Head count"), _("Hours"), *map(str, THRESHOLDS)], outcome.site
    blocks: list[Block] = [Heading(_("Checklist of musculoskeletal burden tasks"), 1)]
    blocks.append(
        Facts(
            fields=[
                (in_context("study", "Workplace"), site["site"]),
                (_("Survey date"), site["date"]),
                (_("Surveyor"), site["surveyor"]),
            ]
        )
    )
    for process in dict.fromkeys(entry["process"] for entry in outcome.entries[JOBS]):
        rows: Rows = []
        for job in filter(
            None, (outcome.job(entry["job"]) for entry in outcome.entries[JOBS] if entry["process"] == process)
        ):
            rows.append(row(Cell(_("{job}: the whole day", job=job.name), bold=True), job, job.people))
            rows += [
                row(f"· {task.name}", alone(task), people_in(outcome.workers, [task])) for task, _hours in job.spells
            ]
        blocks += section(
            Table(joined(": ", (_("Process"), process)), [_("Job and unit task"), *header], rows), "form checklist"
        )
    blocks += section(
        Table(
            _("Each worker's day"),
            [in_context("study", "Worker"), *header],
            [row(day.name, day, day.people) for day in outcome.workers],
        ),
        "form checklist",
    )
    criteria: Rows = [[number(each), BURDEN_CRITERIA[each], _highest(outcome, each)] for each in THRESHOLDS]
    legend = _(
        "○ applies, × does not, ? is still open, – is exempt as work of 60 days a year or fewer. Times add up over a "
        "day's tasks. The criteria are those of Ministry of Employment and Labor Notice 2020-12."
    )
    table = Table(
        _("The criteria"),
        [_("No."), _("Criterion, over a working day"), _("Most in any day")],
        criteria,
        [legend, _GUIDE(number=3)],
    )
    return Part([*blocks, *section(table, "dense")])


def _highest(outcome: StudyOutcome, burden: int) -> str:
    day = max((*outcome.workers, *outcome.jobs), key=lambda each: each.burdens[burden][0], default=None)
    if day is None or (least := day.burdens[burden][0]) < 0.05:
        return "–"
    amount = _("{amount:,.0f} lifts", amount=least) if burden in COUNTED else _("{amount} h", amount=round(least, 1))
    return joined(" · ", (amount, day.name))


def _plan(outcome: StudyOutcome) -> Part:
    """Tasks of medium risk or more that have no measure yet get a row to fill in."""
    rank, rows = {job.name: at for at, job in enumerate(outcome.jobs, 1)}, list[tuple[int, list[Cell | str]]]()
    planned = {(entry["job"], entry["task"]) for entry in outcome.entries[PLAN]}
    wanting = [
        key for key, task in outcome.tasks.items() if (task.risk or 0) >= 2 and not planned & {key, (key[0], "")}
    ]
    blanks = [(Entry({"job": job, "task": task}), None) for job, task in wanting]
    for entry, after in (*zip(outcome.entries[PLAN], outcome.afters, strict=True), *blanks):
        now, earlier = (_worst_task(each, entry) for each in (outcome, outcome.baseline))
        before, after = (earlier, after or now) if earlier and entry["measure"] else (now, after)
        _hazard, cause, remedy = next(iter(before.worst.causes if before else ()), ("", "", ""))
        measure = entry["measure"] or (
            _("To be decided. What usually helps: {remedy}", remedy=remedy) if remedy else _("To be decided")
        )
        asides = [
            MEASURE_KINDS.get(entry["kind"]),
            *(
                joined(": ", (TABLES[PLAN].columns[name].label, entry[name]))
                for name in ("cost", "opinion")
                if entry[name]
            ),
        ]
        place = "\n".join(filter(None, (entry["job"], entry["task"])))
        cells: list[Cell | str] = [
            number(rank[entry["job"]]),
            place,
            entry["problem"] or cause,
            joined("\n", filter(None, (measure, *asides))),
        ]
        rows.append((rank[entry["job"]], [*cells, entry["owner"], entry["due"], _scores(before), _scores(after)]))
    header = [
        _("Priority"),
        _("Job and unit task"),
        _("Problem"),
        in_context("plan", "Measure"),
        _("Owner"),
        _("Due date"),
        _("Before"),
        _("After"),
    ]
    note = _(
        "The priority is the job's rank. A score after the change comes from the result that the plan names, "
        "or from a follow-up study."
    )
    table = Table(
        _("Measures"), header, [row for _rank, row in sorted(rows, key=lambda each: each[0])], [note, _GUIDE(number=6)]
    )
    return Part(
        [
            Heading(_("Improvement plan"), 1, outcome.site["site"]),
            *section(table, "form dense plan"),
            _signatures(outcome.site),
        ]
    )


def _worst_task(outcome: StudyOutcome | None, entry: Entry) -> UnitTask | None:
    tasks = [
        task
        for (job, name), task in (outcome.tasks if outcome else {}).items()
        if job == entry["job"] and entry["task"] in ("", name)
    ]
    return max(tasks, key=lambda task: alone(task).exposure, default=None)


def _scores(task: UnitTask | None) -> Cell:
    if task is None:
        return Cell("")
    scores = [
        joined("\xa0", (method_name(key), value))
        for key, value, risk, _meaning in task.worst.methods
        if risk is not None and method_of(key).in_plan
    ]
    return Cell(joined("\n", (risk_cell(task.risk).text, *scores)))
