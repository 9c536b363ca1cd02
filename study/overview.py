"""A study at a glance: its jobs in order, their risk by body part, and how far the plan has come.

The window and the survey's first page both show this.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..capture.recording import SIMULATED
from ..core.language import Text, _, in_context, joined
from ..ergonomics.lifts.rating import OVER_LIMIT
from ..results.wording import risk_label
from .body_parts import BODY_PARTS, PART_OF_HAZARD, PartRisk
from .columns import PLAN
from .day import Day, alone
from .entries import Entry
from .outcome import StudyOutcome
from .unit_task import UnitTask

_LONGEST = 90
STAGES = {
    "undecided": in_context("plan's progress", "To be decided"),
    "planned": in_context("plan's progress", "Planned"),
    "simulated": in_context("plan's progress", "Tried in simulation"),
    "checked": in_context("plan's progress", "Recorded again"),
}
STAGE_CODES = dict(zip(STAGES, ("#aab2bd", "#8db4ec", "#1f62c9", "#1b7a4b"), strict=True))


class Evidence(NamedTuple):
    """A risk, and what it rests on."""

    risk: int
    task: UnitTask
    found: PartRisk | None
    result: Path | None
    """None for typed values."""

    @property
    def text(self) -> Text:
        """The unit task, the action and its score."""
        found = self.found
        together = _("with the day's other work") if found and self.risk > found.risk else ""
        return joined(" · ", filter(None, (self.task.name, *((found.work, found.score) if found else ()), together)))


@dataclass(frozen=True, eq=False)
class JobOverview:
    """One line of the ranking."""

    day: Day
    worst: Evidence | None
    parts: dict[str, Evidence]
    """By those of ``BODY_PARTS`` that were assessed."""


class Measure(NamedTuple):
    """A row of the plan, or one that is still wanted."""

    entry: Entry
    stage: str
    before: int | None
    after: int | None
    result: Path | None
    """After the change."""

    @property
    def text(self) -> Text:
        """The work, and the start of what is to be done about it."""
        place, said = " / ".join(filter(None, (self.entry["job"], self.entry["task"]))), self.entry["measure"]
        return joined(": ", (place, said[:_LONGEST] + "…" * (len(said) > _LONGEST) or STAGES["undecided"]))

    @property
    def change(self) -> Text | None:
        """The risk before and after, where both are known."""
        if self.before is None or self.after is None:
            return None
        return _("{before} to {after}", before=risk_label(self.before), after=risk_label(self.after, in_sentence=True))


@dataclass(frozen=True, eq=False)
class StudyOverview:
    """What is still missing is the outcome's ``missing``."""

    outcome: StudyOutcome
    conclusions: list[str]
    jobs: list[JobOverview]
    measures: list[Measure]

    @property
    def stages(self) -> dict[str, int]:
        """How many measures are at each of ``STAGES``."""
        return {stage: sum(each.stage == stage for each in self.measures) for stage in STAGES}


def overview_of(outcome: StudyOutcome) -> StudyOverview:
    """Its jobs and its measures are in the order of priority."""
    measures = _measures(outcome)
    conclusions = [*_conclusions(outcome), *_of_the_plan(outcome, measures)]
    return StudyOverview(outcome, conclusions, [*map(_job, outcome.jobs)], measures)


def _job(day: Day) -> JobOverview:
    parts, tasks = dict[str, Evidence](), [task for task, hours in day.spells if hours != 0]
    found: list[Evidence] = []
    for task in tasks:
        if (most := day.risk_of(task)) is None:
            continue
        pooled = {part: day.pooled_risk(task, hazard) or 0 for hazard, part in PART_OF_HAZARD.items()}
        for digest, result in zip(task.digests, task.results, strict=True):
            risks = ((min(max(each.risk, pooled.get(each.part, 0)), most), each) for each in digest.parts)
            found += [Evidence(risk, task, each, result) for risk, each in risks]
        # A method for the whole recording may set a risk that no one part has.
        found.append(Evidence(most, task, None, task.results[task.digests.index(task.worst)]))
    found.sort(key=lambda each: (-each.risk, each.found is None, -each.found.risk if each.found else 0))
    for each in found:
        if each.found:
            parts.setdefault(each.found.part, each)
    return JobOverview(day, next(iter(found), None), {part: parts[part] for part in BODY_PARTS if part in parts})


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


class Stated(NamedTuple):
    """A unit task before or after a measure, in the study that has it."""

    study: StudyOutcome
    task: UnitTask
    risk: int | None


def before_and_after(
    outcome: StudyOutcome, entry: Entry, after: UnitTask | None
) -> tuple[Stated | None, Stated | None]:
    """Return the worst task that a row of the plan is for. In a follow-up, the baseline is before and this is after."""
    now = _worst_task(outcome, entry)
    earlier = _worst_task(outcome.baseline, entry) if outcome.baseline and entry["measure"] else None
    if after:
        job = outcome.job(entry["job"])
        day = job.with_task(now.task, after) if job and now and entry["task"] else alone(after)
        return earlier or now, Stated(outcome, after, None if outcome.too_short(entry, after) else day.risk_of(after))
    return (earlier, now) if earlier else (now, None)


def _worst_task(outcome: StudyOutcome, entry: Entry) -> Stated | None:
    job = outcome.job(entry["job"])
    tasks = [task for task, _hours in (job.spells if job else ()) if entry["task"] in ("", task.name)]
    task = max(tasks, key=lambda task: (outcome.risk_of(task) or 0, alone(task).exposure), default=None)
    return Stated(outcome, task, outcome.risk_of(task)) if task else None


def plan_rows(outcome: StudyOutcome) -> list[tuple[Entry, UnitTask | None]]:
    """Return the plan's rows and those that are still wanted, each with its result after, in order of priority."""
    rank = {job.name: at for at, job in enumerate(outcome.jobs)}
    rows = [
        *zip(outcome.entries[PLAN], outcome.afters, strict=True),
        *((each, None) for each in wanting_measures(outcome)),
    ]
    return sorted(rows, key=lambda each: rank[each[0]["job"]])


def _measures(outcome: StudyOutcome) -> list[Measure]:
    measures = []
    for entry, named in plan_rows(outcome):
        before, after = before_and_after(outcome, entry, named)
        if after and after.risk is not None:
            stage = "simulated" if after.task.worst.simulation else "checked"
        else:
            stage = "planned" if entry["measure"] else "undecided"
        result = after.task.results[0] if after else None
        measures.append(Measure(entry, stage, before.risk if before else None, after.risk if after else None, result))
    return measures


def _conclusions(outcome: StudyOutcome) -> list[str]:
    """Return what the study comes to, in a few sentences."""
    jobs, said = outcome.jobs, list[str]()
    tasks = [[task for task, _hours in job.spells] for job in jobs]
    burdened = sum(any(map(outcome.burdens_of, each)) for each in tasks)
    unsettled = sum(
        any(outcome.burdens_of(task, "needs_input") for task in each)
        for each in tasks
        if not any(map(outcome.burdens_of, each))
    )
    said.append(_("Jobs with a burden task: {count} of {all}.", count=burdened, all=len(jobs)))
    said += [_("Jobs for which that is not settled yet: {count}.", count=unsettled)] * bool(unsettled)
    risky = sum((job.risk or 0) >= OVER_LIMIT for job in jobs)
    said.append(_("Jobs of medium risk or more: {count} of {all}.", count=risky, all=len(jobs)))
    if unrated := sum(job.risk is None for job in jobs):
        said.append(_("Jobs that could not be assessed: {count}.", count=unrated))
    if jobs and (risk := jobs[0].risk) is not None and (risk >= OVER_LIMIT or jobs[0].raised):
        said.append(
            _("First to improve: {job} ({risk} risk).", job=jobs[0].name, risk=risk_label(risk, in_sentence=True))
        )
    if unsure := sum(job.provisional for job in jobs):
        said.append(_("Jobs whose risk is provisional, because an input is missing: {count}.", count=unsure))
    digests = ([digest for task in each for digest in task.digests] for each in tasks)
    if simulated := sum(any(one.simulation or SIMULATED in one.notes for one in each) for each in digests):
        said.append(_("Jobs with work that was simulated, and not filmed: {count}.", count=simulated))
    return said


def _of_the_plan(outcome: StudyOutcome, measures: list[Measure]) -> list[str]:
    entered, wanted, said = len(outcome.entries[PLAN]), len(wanting_measures(outcome)), list[str]()
    if entered or wanted:
        said.append(_("Measures entered: {entered}. Still to be decided: {wanted}.", entered=entered, wanted=wanted))
    if too_little := sum((each.after or 0) >= OVER_LIMIT for each in measures):
        said.append(_("Measures that leave a risk of medium or more: {count}.", count=too_little))
    return said
