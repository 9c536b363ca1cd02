"""The demo as a job: a simulated work cycle is written as a recording, and then opened like any other."""

from pathlib import Path

from ...capture.files.convert import write_recording
from ...core.errors import InputError
from ...core.language import _
from ...demo.work_cycle import NAME, demo_task
from ...results.result import Result
from ..toolkit.jobs import Job
from .opener import PreviewedRecording, ResultOpener


def demo_result(out: Path, lang: str, job: Job) -> Result:
    """Write the recording unless it is there, and analyse it."""
    if out.exists() and not out.is_dir():
        raise InputError(_("{path} is a file. --out takes a folder.", path=out))
    path = out / f"{NAME}.npz"
    if not path.exists():
        from ...simulate.cycle import work_cycle

        job.title = _("Simulating a depth camera")
        write_recording(PreviewedRecording(work_cycle().recording, job), path, progress=job.progress)
    return ResultOpener(lang=lang).analysed(path, out / NAME, job, demo_task(lang))
