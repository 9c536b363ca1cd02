"""Making the page for whatever the user asks for. Each call runs as a job, and imports what it needs only then."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ...core.errors import ErgodepthError, InputError
from ...core.files import file_stem, unused_path
from ...core.language import _
from ...core.result_folder import STUDY, is_result, is_study
from ...core.workers import usable_cores
from ..options import WindowOptions
from ..toolkit.jobs import Job
from ..toolkit.page import Navigator, Page, Visit
from ..toolkit.ui import Ui
from .preferences import Preferences

if TYPE_CHECKING:
    from ...capture.hints import CameraHints
    from ...pipeline.settings import TrackSettings
    from ...results.result import Result
    from ..replay.opener import ResultOpener


@dataclass(frozen=True)
class Analysis:
    """How recordings are analysed when they are opened. None is the default of each."""

    out: Path | None = None
    settings: "TrackSettings | None" = None
    hints: "CameraHints | None" = None


@dataclass(frozen=True)
class Pages:
    """New work goes in the preferences' work folder, under a name that is free."""

    ui: Ui
    navigator: Navigator
    options: WindowOptions
    preferences: Preferences
    analysis: Analysis

    def _opener(self) -> "ResultOpener":
        from ...capture.hints import CameraHints
        from ...pipeline.settings import TrackSettings
        from ..replay.opener import ResultOpener

        how = self.analysis
        return ResultOpener(how.out, how.settings or TrackSettings(), how.hints or CameraHints(), self.options.lang)

    def of_path(self, path: Path, visit: Visit | None, job: Job) -> Page:
        """A study, a result, or the result of a recording or a motion file."""
        folder = path.parent if path.name == STUDY else path
        if is_study(folder):
            from ...study.study import Study
            from ..study.page import StudyPage

            return StudyPage(self.ui, Study(folder, jobs=usable_cores()), self.navigator)
        try:
            return self.of_result(lambda job: self._opener().result_of(path, job), job, visit)
        except InputError as error:
            from .describe_camera import asks_for_hints

            if not asks_for_hints(error):
                raise
            return self.of_description(path, self._opener().hints, error, None, job)

    def of_description(self, path: Path, hints: "CameraHints", reason: object, folder: Path | None, job: Job) -> Page:
        """The form for what a file does not say. A description that still falls short comes back to it.

        ``folder`` is the result that is to be made again, if there is one.
        """
        from .describe_camera import DescribeCamera

        def analyse(hints: "CameraHints") -> None:
            self.navigator.go(partial(described, hints))

        def described(hints: "CameraHints", job: Job) -> Page:
            opener = replace(self._opener(), hints=hints)
            try:
                return self.of_result(lambda job: opener.analysed(path, folder or opener.folder_of(path), job), job)
            except InputError as error:
                return self.of_description(path, hints, error, folder, job)

        return DescribeCamera(
            self.ui, path, hints, reason, analyse, partial(self.navigator.open, folder) if folder else None
        )

    def of_result(self, make_result: "Callable[[Job], Result]", job: Job, visit: Visit | None = None) -> Page:
        """The review of a stored result."""
        from ..replay.review import Review

        return Review(self.ui, make_result(job), self.options, self.navigator, visit)

    def of_camera(self, played: Path | None, job: Job) -> Page:
        """The live page, or else one that says why the camera did not start."""
        from ...capture.cameras.realsense import RealSenseCamera
        from ...capture.files.open import open_recording
        from ..live.no_camera import NoCamera
        from ..live.practice import Practice
        from ..live.recording import RecordingPage

        job.title = _("Starting the camera")
        try:
            source = Practice(open_recording(played, self._opener().hints)) if played else RealSenseCamera()
        except ErgodepthError as error:
            return NoCamera(self.ui, self.navigator, error)
        return RecordingPage(self.ui, source, self.options, self.navigator, self.preferences.work_folder / "recordings")

    def of_new_study(self, name: str, job: Job) -> Page:
        """An empty study of a workplace."""
        from ...study.columns import SITE
        from ...study.study import Study

        study = Study.create(self._free_folder("studies", name), self.ui.lang)
        study.put(SITE, site=name)
        return self.of_path(study.folder, None, job)

    def of_new_plan(self, name: str, job: Job) -> Page:
        """An empty floor with a digital human on it."""
        from ...analysis.saving import save_result
        from ...design.plans.result import simulate_plan
        from ...simulate.plan import Plan

        folder = self._free_folder("plans", name)
        return self.of_result(
            lambda job: save_result(simulate_plan(Plan(name=name)), folder, report=False, lang=self.ui.lang), job
        )

    def of_demo(self, job: Job) -> Page:
        """The demo is made once, and keeps what the user did to it."""
        from ...demo.work_cycle import NAME
        from ..replay.demo import demo_result

        out = self.preferences.work_folder / "demo"
        if is_result(out / NAME):
            return self.of_path(out / NAME, None, job)
        return self.of_result(lambda job: demo_result(out, self.ui.lang, job), job)

    def _free_folder(self, kind: str, name: str) -> Path:
        return unused_path(self.preferences.work_folder / kind, file_stem(name), "")
