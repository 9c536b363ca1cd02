"""From a recording to a stored result."""

from collections.abc import Callable, Collection, Sequence
from contextlib import nullcontext
from dataclasses import replace
from itertools import count
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, cast

from ..capture.files.formats import is_motion_file
from ..capture.files.open import open_recording
from ..capture.hints import CameraHints
from ..capture.recording import Recording
from ..core.language import ENGLISH, require_language
from ..core.lazy import LazySequence
from ..core.motion import Motion
from ..core.result_folder import is_result
from ..ergonomics.settings import DEFAULT_SETTINGS, ScoreSettings
from ..ergonomics.task.files import as_task
from ..ergonomics.task.rows import NO_TASK, Task, TaskRow
from ..pipeline.settings import TrackSettings, tracked_body
from ..results.result import Result
from ..results.store.about import is_of_another, mark_of
from ..results.store.entered import Scoring, scoring_over, with_entered
from ..results.store.people import CHOSEN
from .saving import save_result
from .succession import as_successor

if TYPE_CHECKING:
    from ..pipeline.people import People

RESULTS = "results"


def analyze(
    recording: Recording | Path | str,
    out: Path | str | None = None,
    settings: TrackSettings | None = None,
    *,
    task: Task | Path | str | None = None,
    report: bool = True,
    lang: str | None = None,
    progress: Callable[[int, int], None] | None = None,
    hints: CameraHints | None = None,
    scoring: Scoring = None,
    name: str | None = None,
    jobs: int = 1,
) -> Result:
    """Track and score a recording. With ``out``, store it in the folder there that has its stem, or else ``name``.

    The path of a motion file (.trc, .c3d or .bvh) will also do: the body is then fitted to its points.
    A result of the same recording that is there keeps its task, settings and language, unless others are given.
    ``scoring`` may also be a mapping of changes to them. So many ``jobs`` share a long recording, given by its path.
    What was entered about a person stays with that person, whoever is the main worker now.
    """
    require_language(lang or ENGLISH)
    settings, hints, task = settings or TrackSettings(), hints or CameraHints(), as_task(task)

    def stored(result: Result, source: Recording | None) -> Result:
        if out is None:
            return result
        folder = Path(out) / (name or folder_names([cast(Path, result.recording)], Path(out))[0])
        return save_result(in_place_of(result, folder, scoring), folder, report=report, lang=lang, recording=source)

    scores = scoring_over(DEFAULT_SETTINGS, scoring)
    if not isinstance(recording, Recording) and is_motion_file(recording):
        return stored(_of_motion_file(Path(recording), settings, hints, task, scores, progress), None)

    from ..pipeline.offline.parts import Helpers
    from ..pipeline.offline.recording import track_people  # A batch leaves this to its workers.

    with nullcontext(recording) if isinstance(recording, Recording) else open_recording(recording, hints) as source:
        task = task.for_recording(source.path.stem, float(source.time_s[-1]))
        if out is not None:
            Path(out).mkdir(parents=True, exist_ok=True)
        people = track_people(source, settings, progress, None if source is recording else Helpers(jobs, hints))
        return stored(result_of(people, settings, source.path, hints, task, scores, source.notes), source)


def _of_motion_file(
    path: Path,
    settings: TrackSettings,
    hints: CameraHints,
    task: Task,
    scoring: ScoreSettings,
    progress: Callable[[int, int], None] | None,
) -> Result:
    from ..pipeline.mocap.build import Given
    from ..pipeline.mocap.importing import import_motion

    own = task.for_recording(path.stem, inf)
    stature_m, mass_kg = float(own.given("stature_cm") or 0) / 100, float(own.given("mass_kg") or scoring.body_mass_kg)
    made = import_motion(path, hints, settings, Given(stature_m or None, mass_kg or None), progress)
    task = task.for_recording(path.stem, float(made.motion.time_s[-1]))
    return Result(made.motion, made.body, path, hints, task, scoring, made.notes, recording_mark=mark_of(path))


def result_of(
    people: "People",
    settings: TrackSettings,
    recording: Path | None,
    hints: CameraHints,
    task: Task,
    scoring: ScoreSettings,
    notes: tuple[str, ...],
) -> Result:
    """Return the main worker's result, with those of the others. The task is the main worker's alone."""
    notes, others, mark = (*notes, *people.notes), people.others, mark_of(recording)

    def of_one(motion: Motion) -> Result:
        return Result(
            motion,
            tracked_body(motion, settings),
            recording,
            hints,
            NO_TASK,
            scoring,
            notes,
            settings.causal,
            recording_mark=mark,
        )

    ruled = (CHOSEN,) * (settings.person is not None)
    return replace(of_one(people.main), task=task, others=LazySequence(others, of_one), ruled=ruled)


def in_place_of(result: Result, folder: Path, scoring: Scoring, unbound: Collection[TaskRow] = ()) -> Result:
    """Return a new analysis with all that the assessor entered and ruled for the result that it is to replace.

    Saving it in ``folder`` moves each person's files with them. Stored rows that are ``unbound`` belong to nobody.
    """
    if is_result(folder) and not (result.recording and is_of_another(folder, result.recording)):
        return as_successor(result, folder, scoring, unbound)
    return with_entered(result, folder, scoring)


def folder_beside(recording: Path) -> Path:
    """Return where the window keeps a recording's result: in ``RESULTS`` beside it."""
    out = recording.resolve().parent / RESULTS
    return out / folder_names([recording], out)[0]


def folder_names(recordings: Sequence[Path], out: Path) -> list[str]:
    """Return each recording's stem, with -2, -3 ... after it where that would be another recording's result."""
    paths = [recording.resolve() for recording in recordings]
    stems = [
        (recording.stem if recording.name not in ("", "..") else path.stem)
        for recording, path in zip(recordings, paths, strict=True)
    ]
    reserved, taken, names = {stem.casefold() for stem in stems}, set(), []
    for stem, path in zip(stems, paths, strict=True):
        for name in (stem if number == 1 else f"{stem}-{number}" for number in count(1)):
            folder = out / name
            others = name.casefold() in taken or (name != stem and name.casefold() in reserved)
            if (
                not others
                and not folder.is_file()
                and folder.resolve() not in paths
                and not is_of_another(folder, path)
            ):
                break
        taken.add(name.casefold())
        names.append(name)
    return names
