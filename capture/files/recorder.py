"""Recording on a thread of its own, so that a slow disk never holds up the camera."""

import errno
import math
import os
import queue
import threading
from contextlib import suppress
from pathlib import Path

from ...core.camera import DepthFrame
from ...core.errors import InputError
from ...core.files import is_same_file, require_free
from ...core.language import _
from ..source import FrameSource
from .formats import RECORDER_SUFFIX
from .mcap_writer import McapWriter

BACKLOG_BYTES = 512 << 20
"""How much may wait for the disk: 22 s of 848 x 480 at 30 frames a second."""
SYNC_INTERVAL_S = 0.5
"""How often the file is forced onto the disk, for a power cut."""


def require_recordable(path: Path, *, overwrite: bool, source_path: Path | None = None) -> None:
    """Refuse a name that cannot be recorded to, before the camera starts. ``source_path`` is the file being played."""
    if path.suffix.lower() != RECORDER_SUFFIX:
        raise InputError(
            _("Cannot record to {path}: the name must end in .mcap. `ergodepth convert` makes an .npz.", path=path)
        )
    if source_path is not None and is_same_file(path, source_path):
        raise InputError(_("{path} is the recording being played. Record to another name.", path=path))
    require_free(path, overwrite=overwrite)


class Recorder:
    """Writes straight to ``path``, so that what was recorded outlives a crash."""

    def __init__(self, path: Path, source: FrameSource, *, overwrite: bool = False, from_zero: bool = False) -> None:
        """``from_zero`` counts the file's time from its first frame, for a recording begun in mid-session."""
        require_recordable(path, overwrite=overwrite, source_path=source.path)
        path.parent.mkdir(parents=True, exist_ok=True)
        self.path = path
        self.written = 0
        self.dropped = 0
        """Frames that found the backlog full."""
        self._failure: Exception | None = None
        self.from_zero = from_zero
        self.start_s = math.inf
        """The session's time of its first frame."""
        self._file = path.open("wb" if overwrite else "xb")
        self._writer = McapWriter(self._file, source)
        self._waiting: queue.SimpleQueue[DepthFrame | None] = queue.SimpleQueue()
        self._finished = threading.Event()
        self._threads = [threading.Thread(target=job, name="recorder", daemon=True) for job in (self._run, self._sync)]
        for thread in self._threads:
            thread.start()

    @property
    def problem(self) -> str | None:
        """Why the file lacks frames, if it does."""
        if self._failure is not None:
            reason = getattr(self._failure, "strerror", None) or repr(self._failure)
            advice = (
                _("The frames up to then are in the file. Free some space, or use another disk.")
                if self.written
                else _("Nothing was recorded; free some space or use another disk.")
            )
            return _("Recording to {path} stopped: {reason}. {advice}", path=self.path, reason=reason, advice=advice)
        if self.dropped:
            return _(
                "The disk was too slow, and {path} lacks {dropped} frames. Record to a faster disk.",
                path=self.path,
                dropped=self.dropped,
            )
        return None

    @property
    def failed(self) -> bool:
        """Whether writing has stopped for good."""
        return self._failure is not None

    def put(self, frame: DepthFrame) -> None:
        """Never waits."""
        self.start_s = min(self.start_s, frame.time_s)
        if self._waiting.qsize() * frame.depth.nbytes >= BACKLOG_BYTES:
            self.dropped += 1
        elif not self.failed:
            self._waiting.put(frame)

    def close(self) -> None:
        """Write what is waiting and the index. A file that got no frame is removed."""
        self._waiting.put(None)
        for thread in self._threads:
            thread.join()
        with suppress(OSError):  # Bytes can be left to flush only after a failure that is already known.
            self._file.close()
        if not self.written and self.path.is_file():
            self.path.unlink()

    def _run(self) -> None:
        try:
            while not self.failed and (frame := self._waiting.get()) is not None:
                self._writer.write(frame, origin_s=frame.time_s if self.from_zero else 0.0)
                self.written += 1
            self._writer.finish()
        except Exception as error:  # Nobody would see it on this thread; ``problem`` reports it.
            self._failure = error
        finally:
            self._finished.set()

    def _sync(self) -> None:
        """Apart from the writing, which must go on while the disk catches up."""
        finished = False
        while not finished:
            finished = self._finished.wait(SYNC_INTERVAL_S)
            try:
                os.fsync(self._file.fileno())
            except OSError as error:
                if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # Some network drives cannot sync.
                    self._failure = self._failure or error
