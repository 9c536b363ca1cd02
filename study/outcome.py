"""What a study comes to: each unit task's risk, each job's and each worker's whole day, and their order."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ..analysis.batch import analyze_all
from ..core.language import _, joined
from ..core.result_folder import is_result
from ..ergonomics.methods.burden import SAMPLE_S
from ..ergonomics.task.rows import LIFT_GEOMETRY
from ..reports.verdict import needs_text
from .columns import ASKED_HAZARDS, BURDENS, JOBS, PLAN, SITE, SITUATION, TABLES, TASKS
from .day import Day
from .digest import Digest, highest, recorded_digest, typed_digest
from .entries import Entries, Entry, days_of, processes_of, require_days
from .files import RESULTS, SCORED_COLUMNS, result_folders
from .stored import StoredStudy
from .symptoms.groups import stored_groups
from .unit_task import UnitTask

_KEPT = ".digests"
"""Within a study: what was worked out from its results."""
_LONGEST_USUAL_HOURS = 12
Progress = Callable[[str, int, int], None]


class OpenPoint(NamedTuple):
    """A sentence, with the row of a table or the result that it is about."""

    text: str
    table: str = ""
    entry: Entry | None = None
    result: Path | None = None
    columns: Sequence[str] = ()
    """Those that the row lacks."""


@dataclass(frozen=True, eq=False)
class StudyOutcome:
    """It is worked out from the results as they are now, and never stored."""

    entries: Entries
    tasks: dict[tuple[str, str], UnitTask]
    """By job and name."""
    jobs: list[Day]
    """The highest priority first. That is the exposure, unless symptoms raise it."""
    workers: list[Day]
    """The highest exposure first."""
    afters: list[UnitTask | None]
    """For each row of the plan, its result after the change."""
    baseline: "StudyOutcome | None" = None
    folder: Path = Path()
    notes: Sequence[str] = field(default_factory=list)

    @property
    def site(self) -> Entry:
        return next(iter(self.entries[SITE]), Entry({}))

    def job(self, name: str) -> Day | None:
        return self._jobs.get(name)

    @cached_property
    def _jobs(self) -> dict[str, Day]:
        return {job.name: job for job in self.jobs}

    @cached_property
    def _workers(self) -> dict[UnitTask, list[Day]]:
        return _days_by_task(self.workers)

    def workers_of(self, tasks: Sequence[UnitTask]) -> list[Day]:
        """Return the days of those who do any of some tasks."""
        return [*dict.fromkeys(day for task in tasks for day in self._workers.get(task, ()))]

    def days_with(self, task: UnitTask) -> list[Day]:
        """Return the day of a task's job, and then that of each worker who does it."""
        return [self._jobs[task.entry["job"]], *self.workers_of([task])]

    def risk_of(self, task: UnitTask) -> int | None:
        """Return a task's highest risk in any day."""
        return highest(day.risk_of(task) for day in self.days_with(task))

    def burdens_of(self, task: UnitTask, status: str = "applies") -> list[int]:
        """Return the burden tasks that it adds to and that have a status in any day. One that applies is not open."""
        found = {number for day in self.days_with(task) for number in day.burden_numbers(status, task)}
        return sorted(found if status == "applies" else found - {*self.burdens_of(task)})

    @property
    def proposals(self) -> list[tuple[UnitTask, int]]:
        """The burden tasks that a short recording suggests, and that wait for a ruling."""
        tasks = self.tasks.values()
        return [
            (task, each) for task in tasks for each in self.burdens_of(task, "proposed") if each not in task.rulings
        ]

    @cached_property
    def open_points(self) -> list[str]:
        """What is still to be asked or given, and what the results remark."""
        return [each.text for each in (*self.missing, *self.remarks)]

    @cached_property
    def remarks(self) -> list[OpenPoint]:
        """Of the study itself, and of its results. One that several results make is given once."""
        made = dict[str, list[OpenPoint]]()
        for task in self.tasks.values():
            for digest, result in zip(task.digests, task.results, strict=True):
                for note in (each for each in digest.notes if each not in self.notes):
                    made.setdefault(note, []).append(OpenPoint(note, TASKS, task.entry, result))
        return [*map(OpenPoint, dict.fromkeys(self.notes)), *map(_placed, made.values())]

    @cached_property
    def missing(self) -> list[OpenPoint]:
        """What is still to be asked or given. A proposed burden task has the new row of its ruling."""
        proposed = _("{place}: the camera proposes burden task {number}. Confirm or reject it, with a reason.")
        points = [
            OpenPoint(
                proposed(place=task.entry.place, number=number),
                BURDENS,
                Entry({"job": task.entry["job"], "task": task.name, "number": str(number)}),
            )
            for task, number in self.proposals
        ]

        points += _to_ask(SITE, self.site, ("site", "surveyor", "date"))
        for job in self.entries[JOBS]:
            points += _to_ask(JOBS, job, SITUATION, [TABLES[TASKS].title] * (not self._jobs[job["job"]].spells))
        for task in self.tasks.values():
            needs = ["hours_per_day"] * (task.hours is None) + [need for each in task.digests for need in each.needs]
            unrated = [_("a recording, or values to score")] * (task.risk is None and not task.entry["recordings"])
            unsettled = ["burden"] * bool(self.burdens_of(task, "needs_input") and task.hours)
            asked = ("workload", *["frequency"] * (not task.frequency), *ASKED_HAZARDS, *unsettled)
            more = [*[needs_text(tuple(dict.fromkeys(needs)))] * bool(needs), *unrated]
            in_result = needs and all(task.entry[name] for name in asked) and not {*needs} & {*TABLES[TASKS].columns}
            points += [
                point._replace(result=task.results[0]) if in_result else point
                for point in _to_ask(TASKS, task.entry, asked, more, [*needs, *["recordings"] * bool(unrated)])
            ]
        short = _("{place}: the result after the change is too short to compare. Record a minute or more.")
        for row, after in zip(self.entries[PLAN], self.afters, strict=True):
            points += [OpenPoint(short(place=row.place), PLAN, row)] * bool(after and self.too_short(row, after))
        return points

    def too_short(self, row: Entry, after: UnitTask) -> bool:
        """Return whether what was filmed after a measure lasts under a minute, and under half as long as before."""
        before = (task for (job, name), task in self.tasks.items() if job == row["job"] and row["task"] in ("", name))
        before_s = max((task.worst.scored_s for task in before), default=0)
        after_s = after.scored_s
        return not after.worst.simulation and after_s < min(SAMPLE_S, before_s / 2)


def outcome_of(folder: Path, study: StoredStudy, progress: Progress | None, processes: int) -> StudyOutcome:
    """Analyse the recordings that have no result yet, and assess every result that has changed."""
    entries = study.entries
    tasks, afters = _assessed(folder, entries, _analysed(folder, study, progress, processes), progress)
    require_days(entries, hours_of := {key: task.hours for key, task in tasks.items()})
    workers = [
        Day(
            name,
            [(tasks[task["job"], task["task"]], hours) for _row, task, hours in day],
            max((int(row.number("count") or 1) for row, _task, _hours in day), default=1),
        )
        for name, day in days_of(entries, hours_of).items()
    ]
    groups, by_task = stored_groups(folder, processes_of(entries)), _days_by_task(workers)
    raised = {job: tuple(group.jobs) for group in groups if group.raises_priority for job in group.jobs}
    of_jobs: dict[str, list[UnitTask]] = {job["job"]: [] for job in entries[JOBS]}
    for (job, _name), task in tasks.items():
        of_jobs[job].append(task)
    jobs = [
        Day(
            job,
            [(task, task.hours) for task in own],
            sum(day.people for day in {day for task in own for day in by_task.get(task, ())}),
            raised.get(job, ()),
        )
        for job, own in of_jobs.items()
    ]
    strays = [job for group in groups for job in group.jobs if job not in of_jobs]
    stray = _("The symptom answers name a job that the study no longer has. Read them in again.")
    notes: list[str] = [stray] * bool(strays)
    long_day = _("The day of {name} has {hours:g} hours. If the jobs share a day, give each row its own hours.")
    notes += [long_day(name=day.name, hours=day.hours) for day in workers if day.hours > _LONGEST_USUAL_HOURS]
    photos = (path for task in entries[TASKS] for path in task.paths("photos", folder))
    notes += [_("{path} does not exist.", path=path) for path in photos if not path.exists()]
    return StudyOutcome(entries, tasks, _ranked(jobs), _ranked(workers), afters, None, folder, notes)


def _assessed(
    folder: Path, entries: Entries, results: dict[Path, Path], progress: Progress | None
) -> tuple[dict[tuple[str, str], UnitTask], list[UnitTask | None]]:
    kept = set[Path]()
    rulings: dict[tuple[str, str], dict[int, Entry]] = defaultdict(dict)
    for row in entries[BURDENS]:
        rulings[row["job"], row["task"]][int(row["number"])] = row

    def assessed(task: Entry, paths: list[Path], before: Sequence[Digest] = ()) -> UnitTask:
        found = [recorded_digest(task, results[path], folder / _KEPT, before) for path in paths]
        kept.update(path for _digest, path in found)
        if progress:
            progress(folder.name, len(kept), max(len(results), len(kept)))
        digests = [digest for digest, _path in found] or [typed_digest(task)]
        return UnitTask(task, digests, results=[results[path] for path in paths] or [None])

    tasks = {
        key: replace(assessed(row, row.paths("recordings", folder)), rulings=rulings[key])
        for row in entries[TASKS]
        for key in [(row["job"], row["task"])]
    }
    afters: list[UnitTask | None] = []
    for row in entries[PLAN]:
        was = tasks.get((row["job"], row["task"]))
        # What was taped is of the work before the change.
        changed = replace(was.entry, cells={**was.entry.cells, **dict.fromkeys(LIFT_GEOMETRY, "")}) if was else row
        afters.append(
            assessed(changed, row.paths("after", folder), was.digests if was else ()) if row["after"] else None
        )
    for stale in {*(folder / _KEPT).glob("*.json")} - kept:
        with suppress(OSError):
            stale.unlink()
    return tasks, afters


def _analysed(folder: Path, study: StoredStudy, progress: Progress | None, processes: int) -> dict[Path, Path]:
    cells = [(row, column) for table, column in SCORED_COLUMNS.items() for row in study.entries[table]]
    results = result_folders(folder, cells, study.files)
    if not (waiting := [path for path, result in results.items() if not is_result(result)]):
        return results
    for outcome in analyze_all(waiting, folder / RESULTS, jobs=processes, progress=progress, ranking=False):
        if outcome.folder is None:
            row = next(row for row, column in cells if outcome.recording in row.paths(column, folder))
            raise row.error(outcome.message)
    return result_folders(folder, cells, study.files)


def _days_by_task(days: Sequence[Day]) -> dict[UnitTask, list[Day]]:
    found: dict[UnitTask, list[Day]] = {}
    for day in days:
        for task in dict.fromkeys(task for task, _hours in day.spells):
            found.setdefault(task, []).append(day)
    return found


def _ranked(days: list[Day]) -> list[Day]:
    return sorted(days, key=lambda day: (-round(day.priority, 6), not day.raised, -(day.risk or 0), -day.people))


def _placed(same: Sequence[OpenPoint]) -> OpenPoint:
    """Return the first of some equal remarks, with the unit task that it is about and how many others there are."""
    first = same[0]
    assert first.entry is not None
    place = " / ".join((first.entry["job"], first.entry["task"]))
    where = _("{place} and {count} more", place=place, count=len(same) - 1) if len(same) > 1 else place
    return first._replace(text=joined(": ", (where, first.text)))


def _to_ask(
    table: str, entry: Entry, columns: Sequence[str], more: Sequence[str] = (), needs: Sequence[str] = ()
) -> list[OpenPoint]:
    """Return the one open point of a row, if any of its ``columns`` is blank or there is ``more`` to give."""
    known, lacking = TABLES[table].columns, [name for name in columns if not entry[name]]
    if not (wanted := [*(known[name].label for name in lacking), *more]):
        return []
    said = _("{place}: still to give: {inputs}.", place=entry.place or TABLES[table].title, inputs=joined(", ", wanted))
    return [OpenPoint(said, table, entry, None, [name for name in known if name in (*lacking, *needs)])]
