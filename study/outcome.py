"""What a study comes to: each unit task's risk, each job's and each worker's whole day, and their order."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from ..analysis.batch import analyze_all
from ..analysis.recording import folder_names
from ..core.arrays import Floats
from ..core.language import _, joined
from ..core.result_folder import is_result
from ..core.workers import usable_cores
from ..ergonomics.methods.burden import COUNTED, THRESHOLDS, burden_status
from ..ergonomics.methods.lifft import lifft_percent
from ..reports.verdict import needs_text
from .columns import ASKED_HAZARDS, JOBS, PLAN, SITE, SITUATION, TABLES, TASKS
from .digest import Digest, recorded_digest, typed_digest
from .entries import Entries, Entry, days_of, require_days

RESULTS, _KEPT = "results", ".digests"
"""Within a study: the results of its recordings, and what was worked out from them."""
RISK_WEIGHTS = (0.0, 0.25, 1.0, 3.0, 9.0)
"""An hour at each risk, in hours at medium risk. They are ours, and serve only to order jobs."""
EXEMPT_DAYS = 60
Progress = Callable[[str, int, int], None]


@dataclass(frozen=True, eq=False)
class UnitTask:
    """A unit task with a digest for each of its recordings, or one of its typed values."""

    entry: Entry
    digests: Sequence[Digest]

    @property
    def name(self) -> str:
        return self.entry["task"]

    @property
    def hours(self) -> float | None:
        return max((each.hours for each in self.digests if each.hours is not None), default=None)

    @property
    def exempt(self) -> bool:
        """Whether it is done too seldom to be a burden task."""
        return (self.entry.number("days_per_year") or math.inf) <= EXEMPT_DAYS

    @property
    def worst(self) -> Digest:
        return max(self.digests, key=lambda each: (each.risk is not None, each.risk, each.risk_shares[::-1]))

    @property
    def risk(self) -> int | None:
        return self.worst.risk

    @property
    def frequency(self) -> str:
        """As the interview gave it; or else from the hours, where they settle it."""
        daily = self.hours if not self.exempt and self.hours else 0
        return self.entry["frequency"] or ("5" if daily > 8 else "4" if daily >= 4 else "")

    @cached_property
    def risk_shares(self) -> Floats:
        """(5,) over its recordings that have a verdict, each by its scored time."""
        return self._mean([each.risk_shares for each in self.digests])

    @cached_property
    def burden_rates(self) -> Floats:
        """(11, 2) the least and the most that an hour adds, with what the surveyor saw."""
        rates = self._mean([each.burden_rates for each in self.digests])
        if seen := self.entry["burden"].split():
            for (number, _threshold), rate in zip(THRESHOLDS.items(), rates, strict=True):
                lifts = 60 * (self.entry.number("lifts_per_min") or 0) or None
                full = (lifts if number in COUNTED else 1.0) if str(number) in seen else rate[0]
                rate[:] = (rate[0], math.inf) if full is None else full
        return rates

    @property
    def damage_per_hour(self) -> float | None:
        damages = [each.damage_per_hour for each in self.digests]
        return None if None in damages else float(self._mean(damages))

    def _mean(self, values: Sequence[object]) -> Floats:
        weights = [each.scored_s * (each.risk is not None) + 1e-9 for each in self.digests]
        return np.asarray(np.average(np.array(values, np.float64), 0, weights))


@dataclass(frozen=True, eq=False)
class Day:
    """Unit tasks with their hours: a job's, a worker's, or one alone. Hours of None are not known."""

    name: str
    spells: Sequence[tuple[UnitTask, float | None]]
    people: int = 0

    @property
    def hours(self) -> float:
        return sum(hours or 0 for _task, hours in self.spells)

    @property
    def complete(self) -> bool:
        """Whether every task has its hours and a verdict. If not, the figures are only lower bounds."""
        return bool(self.spells) and all(hours is not None and task.risk is not None for task, hours in self.spells)

    @property
    def risk(self) -> int | None:
        return max((task.risk for task, hours in self.spells if task.risk is not None and hours != 0), default=None)

    @cached_property
    def risk_hours(self) -> Floats:
        """(5,) at each risk."""
        return sum((task.risk_shares * (hours or 0) for task, hours in self.spells), np.zeros(5))

    @property
    def exposure(self) -> float:
        """Risk and time together, by ``RISK_WEIGHTS``."""
        return float(self.risk_hours @ RISK_WEIGHTS)

    @cached_property
    def burdens(self) -> dict[int, tuple[float, float]]:
        """The least and the most hours, or lifts, of each burden task."""
        total = np.zeros((len(THRESHOLDS), 2)) + (0, 0 if self.spells else math.inf)  # noqa: RUF005
        for task, hours in self.spells:
            if not task.exempt and hours != 0:
                total += task.burden_rates * hours if hours else np.where(task.burden_rates > 0, (0, math.inf), 0)
        return dict(zip(THRESHOLDS, map(tuple, total.tolist()), strict=True))

    def burden_numbers(self, status: str = "applies") -> list[int]:
        """Return the burden tasks that apply, or those that have another of ``burden_status``."""
        return [number for number, amounts in self.burdens.items() if burden_status(number, *amounts) == status]

    @property
    def lifft_percent(self) -> float | None:
        """From the damage of all the day's lifts; None if that of some is not known, or there are none."""
        damages = [(task.damage_per_hour, hours) for task, hours in self.spells if task.damage_per_hour != 0]
        if not damages or any(None in each for each in damages):
            return None
        return lifft_percent(sum((damage or 0) * (hours or 0) for damage, hours in damages))


@dataclass(frozen=True, eq=False)
class StudyOutcome:
    """It is worked out from the results as they are now, and never stored."""

    entries: Entries
    tasks: dict[tuple[str, str], UnitTask]
    """By job and name."""
    jobs: list[Day]
    """The highest exposure first."""
    workers: list[Day]
    """Likewise."""
    afters: list[UnitTask | None]
    """For each row of the plan, its result after the change."""
    baseline: "StudyOutcome | None" = None

    @property
    def site(self) -> Entry:
        return next(iter(self.entries[SITE]), Entry({}))

    def job(self, name: str) -> Day | None:
        return next((job for job in self.jobs if job.name == name), None)

    @property
    def open_points(self) -> list[str]:
        """What is still to be asked or given, and what the results remark."""
        points, notes = list[str](), dict[str, None]()

        def ask(table: str, entry: Entry, columns: Sequence[str], more: Sequence[str] = ()) -> None:
            if wanted := [*(TABLES[table].columns[name].label for name in columns if not entry[name]), *more]:
                points.append(
                    _(
                        "{place}: still to give: {inputs}.",
                        place=entry.place or TABLES[table].title,
                        inputs=joined(", ", wanted),
                    )
                )

        ask(SITE, self.site, ("site", "surveyor", "date"))
        for job in self.entries[JOBS]:
            ask(
                JOBS,
                job,
                SITUATION,
                [TABLES[TASKS].title] * (not any(name == job["job"] for name, _task in self.tasks)),
            )
        for task in self.tasks.values():
            needs = dict.fromkeys(
                ["hours_per_day"] * (task.hours is None) + [need for each in task.digests for need in each.needs]
            )
            unrated = [_("a recording, or values to score")] * (task.risk is None and not task.entry["recordings"])
            unsettled = ["burden"] * bool(Day("", [(task, task.hours)]).burden_numbers("needs_input") and task.hours)
            asked = ("workload", *["frequency"] * (not task.frequency), *ASKED_HAZARDS, *unsettled)
            ask(TASKS, task.entry, asked, [*[needs_text(tuple(needs))] * bool(needs), *unrated])
            notes |= dict.fromkeys(note for each in task.digests for note in each.notes)
        return [*points, *notes]


def result_folders(folder: Path, rows: Sequence[tuple[Entry, str]]) -> dict[Path, Path]:
    """Return where the result of each path in some cells is, or will be. Refuse a path that leads nowhere."""
    named = {path: row for row, column in rows for path in row.paths(column, folder)}
    recordings = [path for path in named if not is_result(path)]
    names = dict(zip(recordings, folder_names(recordings, folder / RESULTS), strict=True))
    found = {path: folder / RESULTS / names[path] if path in names else path for path in named}
    for path, result in found.items():
        if not (path.exists() or is_result(result)):
            raise named[path].error(_("{path} does not exist.", path=path))
    return found


def outcome_of(folder: Path, entries: Entries, progress: Progress | None = None) -> StudyOutcome:
    """Analyse the recordings that have no result yet, and assess every result that has changed."""
    cells = [*((task, "recordings") for task in entries[TASKS]), *((row, "after") for row in entries[PLAN])]
    results, kept = _analysed(folder, cells, progress), set[Path]()

    def assessed(task: Entry, paths: list[Path]) -> UnitTask:
        found = [recorded_digest(task, results[path], folder / _KEPT) for path in paths]
        kept.update(path for _digest, path in found)
        if progress:
            progress(folder.name, len(kept), max(len(results), len(kept)))
        return UnitTask(task, [digest for digest, _path in found] or [typed_digest(task)])

    tasks = {(row["job"], row["task"]): assessed(row, row.paths("recordings", folder)) for row in entries[TASKS]}
    afters: list[UnitTask | None] = []
    for row in entries[PLAN]:
        changed = tasks[row["job"], row["task"]].entry if row["task"] else row
        afters.append(assessed(changed, row.paths("after", folder)) if row["after"] else None)
    for stale in {*(folder / _KEPT).glob("*.json")} - kept:
        with suppress(OSError):
            stale.unlink()
    require_days(entries, hours_of := {key: task.hours for key, task in tasks.items()})
    days = days_of(entries, hours_of)
    counts = {
        name: max((int(row.number("count") or 1) for row, _task, _hours in day), default=1)
        for name, day in days.items()
    }
    workers = [
        Day(name, [(tasks[task["job"], task["task"]], hours) for _row, task, hours in day], counts[name])
        for name, day in days.items()
    ]
    jobs = [
        Day(job["job"], [(task, task.hours) for key, task in tasks.items() if key[0] == job["job"]])
        for job in entries[JOBS]
    ]
    jobs = [replace(job, people=people_in(workers, [task for task, _hours in job.spells])) for job in jobs]
    return StudyOutcome(entries, tasks, _ranked(jobs), _ranked(workers), afters)


def people_in(workers: Sequence[Day], tasks: Sequence[UnitTask]) -> int:
    """Return how many do any of some tasks."""
    return sum(day.people for day in workers if any(task in tasks for task, _hours in day.spells))


def _analysed(folder: Path, cells: Sequence[tuple[Entry, str]], progress: Progress | None) -> dict[Path, Path]:
    results = result_folders(folder, cells)
    if waiting := [path for path, result in results.items() if not is_result(result)]:
        for outcome in analyze_all(waiting, folder / RESULTS, jobs=usable_cores(), progress=progress, ranking=False):
            if outcome.folder is None:
                raise next(row for row, column in cells if outcome.recording in row.paths(column, folder)).error(
                    outcome.message
                )
        return result_folders(folder, cells)
    return results


def _ranked(days: list[Day]) -> list[Day]:
    return sorted(days, key=lambda day: (-round(day.exposure, 6), -(day.risk or 0), -day.people))
