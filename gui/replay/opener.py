"""From whatever the user opens to a stored result: loading one, or analysing a recording first."""

import time
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...analysis.saving import save_result
from ...capture.files.formats import is_motion_file
from ...capture.files.open import open_recording
from ...capture.hints import CameraHints
from ...capture.recording import Depth, Recording
from ...core.language import _
from ...core.result_folder import is_result
from ...ergonomics.task.rows import NO_TASK, Task
from ...pipeline.settings import TrackSettings
from ...render.pictures import depth_picture
from ...render.room import shown_depth
from ...results.result import Result
from ...results.store.files import load_result
from ...results.store.scene import stored_scene
from ..toolkit.jobs import Job

_PICTURE_EVERY_S = 0.1


class PreviewedRecording(Recording):
    """A recording that shows a job the frames that are read from it."""

    def __init__(self, recording: Recording, job: Job) -> None:
        super().__init__(recording.path, recording.intrinsics, recording.depth_unit_m, recording.time_s)
        self.background_m, self.gravity, self.notes = recording.background_m, recording.gravity, recording.notes
        self._recording, self._job, self.poses = recording, job, recording.poses
        self._index, self._shown_s = -1, 0.0

    def _depth(self, index: int) -> Depth:
        frame, self.notes = self._recording.frame(index), self._recording.notes
        # The tracker's looks ahead are left out, or the picture would jump about.
        if index == self._index + 1 and time.monotonic() - self._shown_s > _PICTURE_EVERY_S:
            self._job.picture, self._shown_s = depth_picture(shown_depth(frame, self.intrinsics)[0]), time.monotonic()
        self._index = index
        return frame.depth


@dataclass(frozen=True)
class ResultOpener:
    """Makes the result of a path, analysing a recording with these settings where it must."""

    out: Path | None = None
    """Where results go; None for results/ beside the recording."""
    settings: TrackSettings = field(default_factory=TrackSettings)
    hints: CameraHints = field(default_factory=CameraHints)
    lang: str | None = None
    """Of the report. With None, a result that is there keeps its own."""

    def result_of(self, path: Path, job: Job) -> Result:
        """Return the result in a folder, or of a recording.

        A recording's stored result is used again, unless any setting was chosen.
        """
        if is_result(path) or (path.suffix in (".json", ".csv", ".html") and is_result(path.parent)):
            return load_result(path if path.is_dir() else path.parent)
        folder = self.folder_of(path)
        if is_result(folder) and (self.settings, self.hints) == (TrackSettings(), CameraHints()):
            return load_result(folder)
        return self.analysed(path, folder, job)

    def folder_of(self, recording: Path) -> Path:
        """Return where a recording's result is, or will be."""
        from ...analysis.recording import folder_beside, folder_names

        return self.out / folder_names([recording], self.out)[0] if self.out else folder_beside(recording)

    def analysed(self, path: Path, folder: Path, job: Job, task: Task = NO_TASK, notes: tuple[str, ...] = ()) -> Result:
        """Track a recording into a folder. The task and score settings of a result that is there are kept."""
        from ...analysis.recording import analyze, in_place_of

        with nullcontext() if is_motion_file(path) else open_recording(path, self.hints) as recording:
            folder.parent.mkdir(parents=True, exist_ok=True)
            job.title, job.share = _("Tracking the person") if recording else _("Fitting the body"), None
            source = path if recording is None else PreviewedRecording(recording, job)
            result = analyze(source, None, self.settings, progress=job.progress, hints=self.hints)
        job.title, job.share = _("Scoring and writing the report"), None
        result = in_place_of(replace(result, notes=(*dict.fromkeys((*notes, *result.notes)),)), folder, None)
        if not is_result(folder):
            result = result if result.task.rows else replace(result, task=task)
            if scene := stored_scene(folder):  # It was put together while this was recorded.
                from ...design.rehearsal import rehearse

                result = rehearse(result, scene)
        return save_result(result, folder, lang=self.lang)
