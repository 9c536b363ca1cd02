"""Saving a live session's result as it goes, since a console that is closed on Windows gives no time to."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..capture.hints import CameraHints
from ..core.errors import ErgodepthError
from ..core.language import _
from ..core.things import Things
from ..ergonomics.settings import DEFAULT_SETTINGS
from ..ergonomics.task.ownership import personal, without
from ..ergonomics.task.rows import Task, TaskRow
from ..pipeline.online.session import LiveSession
from ..pipeline.settings import TrackSettings
from ..results.result import Result
from ..results.store.about import STILL_GROWING
from ..results.store.entered import Scoring
from ..results.wording import clock
from .belongings import StoredPerson, known_folders, personal_rows
from .recording import in_place_of, result_of
from .saving import save_result

EVERY_S = 5.0
_REST = 20
"""The next save waits this many times as long as the last one took, so that a long session is not slowed."""


@dataclass
class LiveSaver:
    """Use as a context manager, within the session. Set ``task`` and ``scene`` at any time."""

    session: LiveSession
    folder: Path
    settings: TrackSettings
    task: Task
    scoring: Scoring = None
    lang: str | None = None
    played: tuple[Path | None, CameraHints] = (None, CameraHints())
    """The recording that stands in for the camera, if any."""
    scene: Things | None = None
    finish: Callable[[Result], Result] = lambda result: result
    """What is done to each result before it is saved."""
    _stopping: threading.Event = field(default_factory=threading.Event, init=False)
    _bound: set[TaskRow] | None = field(default=None, init=False)
    """The rows that the folder had about its people before the session added any."""
    _unbound: set[TaskRow] = field(default_factory=set, init=False)
    """The session's own rows about the main worker. Who that is may change until the session ends."""

    def __enter__(self) -> "LiveSaver":
        self._thread = threading.Thread(target=self._run, name="saving", daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._thread.join()

    def result(self) -> Result | None:
        """Return the session so far, with what was entered in the folder; None if no frame was analysed."""
        session = self.session
        with session.paused():
            if (people := session.people()) is None:
                return None
            recording, hints = (session.whole_recording, CameraHints()) if session.whole_recording else self.played
            result = result_of(people, self.settings, recording, hints, self.task, DEFAULT_SETTINGS, session.notes)
            result = replace(result, others=[*result.others], scene=self.scene)
        if recording and recording == session.recording_path:
            result = replace(result, recording_mark=result.recording_mark + STILL_GROWING)
        placed = in_place_of(result, self.folder, self.scoring, self._unbound)
        finished = self.finish(placed)
        if added := personal((*result.task.rows, *without(finished.task.rows, placed.task.rows))):
            if self._bound is None:
                stored = (StoredPerson(path, self.folder, result.stem) for path in known_folders(self.folder))
                self._bound = set(personal_rows(stored))
            self._unbound.update(without(added, self._bound))
        return finished

    def _run(self) -> None:
        wait_s = EVERY_S
        while not self._stopping.wait(wait_s):
            began_s = time.thread_time()
            with suppress(ErgodepthError, OSError):  # Such as a file that is open in Excel. The last save will say.
                if result := self.result():
                    unfinished = _(
                        "This was saved {time} into a live session that had not ended.",
                        time=clock(result.motion.time_s[-1]),
                    )
                    save_result(
                        replace(result, notes=(*result.notes, unfinished)), self.folder, report=False, lang=self.lang
                    )
            wait_s = max(EVERY_S, _REST * (time.thread_time() - began_s))
