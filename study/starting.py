"""Starting a study from what is already there: a folder of recordings, or the study that it follows up."""

from pathlib import Path

from ..analysis.recording import folder_beside
from ..capture.files.finding import found_under
from ..core.errors import InputError
from ..core.language import _
from ..core.result_folder import is_result
from ..ergonomics.task.rows import LIFT_GEOMETRY
from ..results.store.about import is_of_another
from .columns import ASKED_HAZARDS, BURDENS, JOBS, PLAN, SITE, SITUATION, TASKS
from .study import Study

_ASKED_AGAIN = {
    SITE: ("date", "summary", "occasion"),
    JOBS: SITUATION,
    TASKS: ("recordings", "workload", "frequency", "burden", "photos", *ASKED_HAZARDS),
    PLAN: ("after",),
}


def reviewed(path: Path) -> Path:
    """Return a recording's result if that lies beside it, with what was entered there; or else the path."""
    if is_result(path):
        return path
    beside = folder_beside(path), path.with_suffix("")
    return next((each for each in beside if is_result(each) and not is_of_another(each, path)), path)


def add_recordings(study: Study, root: Path | str) -> int:
    """Add what is under a folder, and return how many. The folders on the way name its process, job and unit task.

    With fewer than three, the recording's name is the unit task, and the job or the process that of its folder.
    """
    root, tasks, jobs = Path(root).absolute(), dict[tuple[str, str], list[Path]](), dict[str, str]()
    for path in found_under(root):
        if path.is_file() and is_result(path.with_suffix("")):
            continue
        folders = path.relative_to(root).parts[:-1] or (root.name,)
        process, job, task = folders[:3] if len(folders) > 2 else (folders[0], folders[-1], path.stem)
        job = job if jobs.setdefault(job, process) == process else f"{job} ({process})"
        jobs[job] = process
        tasks.setdefault((job, task), []).append(reviewed(path))
    if not tasks:
        raise InputError(_("{folder} holds no recording and no result.", folder=root))
    rows = [{"job": job, "task": task, "recordings": paths} for (job, task), paths in tasks.items()]
    study.put_all({JOBS: [{"job": job, "process": process} for job, process in jobs.items()], TASKS: rows})
    return sum(map(len, tasks.values()))


def follow_up(baseline: Study, folder: Path | str) -> Study:
    """Return a new study with the baseline's tables, less all that is to be seen or asked again."""
    entries, study = baseline.entries, Study.create(folder, baseline.lang)
    tables = {
        table: [
            {name: text for name, text in row.cells.items() if name not in _ASKED_AGAIN.get(table, ())} for row in rows
        ]
        for table, rows in entries.items()
        if table != BURDENS
    }
    # A task that is recorded again is also taped again.
    for task, row in zip(tables[TASKS], entries[TASKS], strict=True):
        task.update(dict.fromkeys(LIFT_GEOMETRY * bool(row["recordings"]), ""))
    site = next(iter(tables[SITE]), {}) | {"baseline": str(baseline.folder.absolute())}
    study.put_all(tables | {SITE: [site]})
    return study
