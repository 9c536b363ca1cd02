"""Recording from the application: the live page with a session of its own, which ends in the recording's review."""

import time
from contextlib import ExitStack
from pathlib import Path

from ...analysis.recording import folder_beside
from ...capture.files.formats import RECORDER_SUFFIX
from ...capture.source import FrameSource
from ...core.files import file_stem, unused_path
from ...core.language import _
from ...ergonomics.settings import DEFAULT_SETTINGS
from ...ergonomics.task.files import write_task
from ...ergonomics.task.rows import NO_TASK, TaskRow
from ...pipeline.online.session import LiveSession, dated_name
from ...results.result import Result
from ...results.store.entered import TASK_FILE
from ...results.store.scene import store_scene
from ..edits import WHOLE, from_start, with_judgement, with_value
from ..options import WindowOptions
from ..replay.opener import ResultOpener
from ..toolkit.jobs import Job
from ..toolkit.page import Navigator
from ..toolkit.ui import Ui
from .page import LivePage
from .practice import PLAYED, Practice
from .scores import LiveScores


class RecordingPage(LivePage):
    """The recording goes in a folder under the work's name. It is then analysed afresh, with looking ahead."""

    stop_label = _("Stop and analyse")

    def __init__(self, ui: Ui, source: FrameSource, options: WindowOptions, navigator: Navigator, folder: Path) -> None:
        self._navigator, self._folder, self._name = navigator, folder, ""
        self._running, self._path = ExitStack(), Path()
        self._practice = source if isinstance(source, Practice) else None
        with ExitStack() as opened:
            opened.callback(source.close)
            session = LiveSession.tracking(source)
            scores = LiveScores(session, NO_TASK, DEFAULT_SETTINGS)
            super().__init__(ui, session, scores, options)
            opened.pop_all()
        self._running.enter_context(session)
        self._running.enter_context(scores)

    @property
    def can_leave(self) -> bool:
        return not self._session.recorders

    def _about_the_work(self) -> None:
        self.ui.field(_("Name"), self._name, lambda text: setattr(self, "_name", text.strip()), _("such as Packing"))

    def _start_recording(self) -> None:
        stem = " ".join(filter(None, (self._name and file_stem(self._name), dated_name())))
        if self._practice:
            self._practice.last_time()
        self._path = self._session.start_recording(unused_path(self._folder, stem, RECORDER_SUFFIX))
        self._navigator.remember(self._path)

    def _stop_recording(self) -> None:
        self._navigator.review(self._analysed)

    def _ended(self) -> None:
        """Without a recording the last picture stays, under a banner that says why."""
        if self._session.recorders:
            self._stop_recording()

    def finish(self, lang: str) -> None:
        """What was typed goes where the result will be, so that it is there whenever the recording is analysed."""
        if self.over:
            return
        self.over = True
        self._running.close()
        if self._session.recorders and self._path.exists():
            task = from_start(self._scores.task, self._session.recorders[0].start_s)
            task = with_value(task, WHOLE, "name", self._name or None)
            for item, text in (("job", self._name), ("recorded", "" if self._practice else time.strftime("%Y-%m-%d"))):
                task = with_judgement(task, TaskRow(kind="about", item=item, value=text))
            write_task(folder_beside(self._path) / TASK_FILE, task, overwrite=False)
            store_scene(self._view3d.scene.things, folder_beside(self._path))

    def _analysed(self, job: Job) -> Result:
        problems = tuple(filter(None, (each.problem for each in self._session.recorders)))
        notes = (*problems, *([PLAYED(name=self._practice.name)] if self._practice else ()))
        return ResultOpener(lang=self.ui.lang).analysed(self._path, folder_beside(self._path), job, notes=notes)
