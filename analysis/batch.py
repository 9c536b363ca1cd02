"""Analysing many recordings, so that a bad one costs only itself and an interrupted run loses nothing."""

import difflib
import hashlib
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ..capture.files.finding import recordings_in
from ..capture.files.split_bag import parts_from
from ..capture.hints import CameraHints
from ..core.errors import ErgodepthError, InputError
from ..core.files import file_key, file_state, program_state
from ..core.language import ENGLISH, _, joined, require_language
from ..core.result_folder import is_result
from ..core.things import Thing, Things, with_things
from ..core.workers import on_cluster, on_cores
from ..ergonomics.settings import DEFAULT_SETTINGS
from ..ergonomics.task.files import as_task
from ..ergonomics.task.rows import Task
from ..pipeline.settings import TrackSettings
from ..posture.shipped import model_file
from ..reports.headline import headline, remarks
from ..results.result import Result
from ..results.store.entered import Scoring, edited_task, scoring_over
from ..results.store.files import load_result, stored_stamp
from ..results.store.folder import edited_files
from ..results.store.scene import stored_scene
from .ranking import Standing, standing_of, write_ranking
from .recording import analyze, folder_names, in_place_of
from .saving import save_result


@dataclass(frozen=True)
class Outcome:
    """What became of one recording. Its message and notes can be ``translated``."""

    recording: Path
    folder: Path | None
    """None if it failed."""
    message: str
    """The result in a line, or why there is none."""
    notes: tuple[str, ...] = ()
    standing: Standing | None = None
    resumed: bool = False
    """Whether an earlier run had already made this result."""


@dataclass(frozen=True)
class _Job:
    recording: Path
    folder: Path
    settings: TrackSettings
    task: Task
    scoring: Scoring
    hints: CameraHints
    report: bool
    lang: str | None
    scene: Things
    stamp: str = ""


def analyze_all(
    recordings: Iterable[Path | str],
    out: Path | str,
    settings: TrackSettings | None = None,
    *,
    task: Task | Path | str | None = None,
    scoring: Scoring = None,
    hints: CameraHints | None = None,
    report: bool = True,
    lang: str | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    resume: bool = True,
    progress: Callable[[str, int, int], None] | None = None,
    on_outcome: Callable[[Outcome], None] | None = None,
    ranking: bool = True,
    scene: Sequence[Thing] = (),
) -> list[Outcome]:
    """Analyse each recording into ``out``, and return the outcomes with the highest risk first and failures last.

    ``jobs`` processes share the work, or else the workers of a Dask ``scheduler`` that see the same files. Several
    recordings also give ``ranking.csv``, and with ``resume`` a result is kept if nothing that made it has changed.
    A folder of recordings stands for all that are under it. ``ranking=False`` takes each path as one recording.
    """
    require_language(lang or ENGLISH)
    scoring_over(DEFAULT_SETTINGS, scoring)  # A mistyped setting is refused before any work.
    found = (path for each in map(Path, recordings) for path in (recordings_in(each) if ranking else [each]))
    out, paths = Path(out), list({path.resolve(): path for path in found}.values())
    later_parts = {part.resolve() for path in paths for part in parts_from(path)[1:]}
    paths = [path for path in paths if path.resolve() not in later_parts]
    if jobs < 1:
        raise InputError(_("The number of jobs must be 1 or more."))
    if out.is_file():
        raise InputError(_("{path} is a file. Name a folder to put the results in.", path=out))
    if is_result(out):
        raise InputError(_("{path} is a result. Name a folder to put the results in.", path=out))
    shared = (
        settings or TrackSettings(),
        _with_names_checked(as_task(task), paths, out),
        scoring,
        hints or CameraHints(),
        report,
        lang,
        tuple(scene),
    )
    files = model_file(shared[0].model), shared[0].body
    if absent := next((path for path in files if path and not Path(path).exists()), None):
        raise InputError(_("{path} does not exist.", path=absent))
    work = [_Job(path, out / name, *shared) for path, name in zip(paths, folder_names(paths, out), strict=True)]
    outcomes = []
    for outcome in _outcomes(work, jobs, scheduler, resume, progress):
        outcomes.append(outcome)
        if on_outcome:
            on_outcome(outcome)
    outcomes.sort(key=lambda each: (each.standing.order if each.standing else (2,), each.folder or each.recording))
    if ranking and len(outcomes) > 1 and any(each.folder for each in outcomes):
        write_ranking(out, [(each.recording, each.folder, each.standing or each.message) for each in outcomes])
    return outcomes


def _with_names_checked(task: Task, paths: list[Path], out: Path) -> Task:
    """A row for a recording that exists nowhere near would be lost without a word."""
    if not (named := {file_key(row.recording): row.recording for row in task.rows if row.recording}):
        return task
    stems = {file_key(path.stem): path.stem for path in paths}
    places = [place for place in {out, *(path.resolve().parent for path in paths)} if place.is_dir()]
    near = {file_key(name) for place in places for path in place.iterdir() for name in (path.stem, path.name)}
    absent = sorted(named.keys() - stems.keys() - near)
    for key in absent:
        numbered_alike = [
            stem for stem in stems if re.findall(r"\d+", stem) == re.findall(r"\d+", key) and stem not in named
        ]
        if meant := difflib.get_close_matches(key, numbered_alike, 1, 0.7):
            problem = _("The task has rows for {name!r}, and there is no such recording. Did you mean {meant!r}?")
            raise InputError(problem(name=named[key], meant=stems[meant[0]]))
    note = _(
        "The task's rows for these recordings were not used: {names}.", names=", ".join(map(named.__getitem__, absent))
    )
    return replace(task, notes=task.notes + (note,) * bool(absent))


def _outcomes(
    work: list[_Job], jobs: int, scheduler: str | None, resume: bool, progress: Callable[[str, int, int], None] | None
) -> Iterator[Outcome]:
    waiting = []
    for job in (replace(job, stamp=_stamp(job)) for job in work) if len(work) > 1 else work:
        if resume and (outcome := _resumed(job)):
            yield outcome
        else:
            waiting.append(job)
    if not scheduler and min(jobs, len(waiting)) <= 1:
        yield from (_outcome(job, progress and partial(progress, job.folder.name), jobs) for job in waiting)
        return
    # The longest first, so that no worker is left alone with one at the end.
    waiting.sort(key=lambda job: -sum(size for _, size, _ in file_state(job.recording)))
    if scheduler:
        finished = on_cluster(_outcome, [_with_absolute_paths(job) for job in waiting], scheduler)
    else:
        finished = on_cores(_outcome, waiting, jobs)
    for job, done in finished:
        yield Outcome(job.recording, None, joined(": ", (job.recording, done))) if isinstance(done, str) else done


def _outcome(job: _Job, progress: Callable[[int, int], None] | None = None, jobs: int = 1) -> Outcome:
    try:
        edited = edited_files(job.folder)
        if job.recording.exists():
            job.folder.parent.mkdir(parents=True, exist_ok=True)  # To fail before the work, not after it.
        result = analyze(
            job.recording,
            None,
            job.settings,
            task=job.task,
            progress=progress,
            hints=job.hints,
            scoring=job.scoring,
            jobs=jobs,
        )
        result = in_place_of(result, job.folder, job.scoring)
        if job.scene:
            result = replace(result, scene=with_things(stored_scene(job.folder) or (), job.scene))
        return _stored_outcome(
            job, save_result(result, job.folder, report=job.report, lang=job.lang, stamp=job.stamp), edited
        )
    except (ErgodepthError, OSError) as error:
        problem = error.args[0] if isinstance(error, ErgodepthError) else str(error)
        message = joined(": ", (problem,) if job.recording.name in str(error) else (job.recording, problem))
    except Exception as error:
        if not job.stamp:
            raise  # Our own mistake must not cost a night's batch, but one recording alone shows its traceback.
        message = _(
            "{path}: ergodepth failed on it ({error}). Analyse it alone to see where.",
            path=job.recording,
            error=repr(error),
        )
    return Outcome(job.recording, None, message)


def _stored_outcome(job: _Job, result: Result, edited: set[Path]) -> Outcome:
    return Outcome(job.recording, job.folder, headline(result), remarks(result, edited), standing_of(result))


def _resumed(job: _Job) -> Outcome | None:
    files = ("frames.csv", "summary.json", "report.html")[: 2 + job.report]
    if not job.stamp or stored_stamp(job.folder) != job.stamp or not all((job.folder / n).exists() for n in files):
        return None
    try:
        stored = load_result(job.folder)
        if set(edited_task(job.folder, stored.stem, stored.task).rows) != set(stored.task.rows):
            return None
        return replace(_stored_outcome(job, stored, edited_files(job.folder)), resumed=True)
    except ErgodepthError:
        return None


def _with_absolute_paths(job: _Job) -> _Job:
    """A cluster's workers have working folders of their own."""
    model, body = (path and Path(path).absolute() for path in (model_file(job.settings.model), job.settings.body))
    settings = replace(job.settings, model=model or job.settings.model, body=body)
    return replace(job, recording=job.recording.absolute(), folder=job.folder.absolute(), settings=settings)


def _stamp(job: _Job) -> str:
    """Return a digest of all that decides a result: the files read, the options, and this program."""
    read = job.recording, model_file(job.settings.model), job.settings.body, job.hints.names
    files = [file_state(Path(path)) for path in read if path]
    options = replace(job, recording=job.recording.resolve(), folder=Path())
    return hashlib.sha256(repr((options, files, program_state())).encode()).hexdigest()
