"""Slow work on a thread, so that the window keeps drawing."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from typing import Any

from ...core.arrays import Bytes
from ...core.cancelling import is_cancelled


class Job:
    """Starts ``work`` at once, and gives it the job to report to. Once it is ``done``, the window's thread calls
    ``finish``, which hands its outcome to ``then``."""

    def __init__(self, title: str, work: Callable[["Job"], Any], then: Callable[[Any], object]) -> None:
        self.title = title
        """A phrase that says what is going on."""
        self.share: float | None = None
        """How much is done, from 0 to 1, where that is known."""
        self.picture: Bytes | None = None
        """(rows, columns, 3) RGB of what it is working on."""
        self.cancelled, self._began_s = False, time.monotonic()
        self._then, self._outcome = then, Future[Any]()
        self._thread = threading.Thread(target=self._run, args=(work,), name="job")
        self._thread.start()

    def _run(self, work: Callable[["Job"], Any]) -> None:
        is_cancelled.set(lambda: self.cancelled)
        try:
            self._outcome.set_result(work(self))
        except BaseException as error:  # Raised again on the window's thread.
            self._outcome.set_exception(error)

    def progress(self, done: int, total: int) -> None:
        """Called by the work, which a cancelled job leaves here."""
        if self.cancelled:
            raise CancelledError
        self.share = done / total if total else None

    @property
    def elapsed_s(self) -> float:
        return time.monotonic() - self._began_s

    @property
    def done(self) -> bool:
        """Whether the work has returned or raised."""
        return self._outcome.done()

    def wait(self, timeout_s: float | None = None) -> bool:
        """Return whether the work is done, waiting up to ``timeout_s`` for that."""
        self._thread.join(timeout_s)
        return self.done

    def stop(self) -> None:
        """Cancel the work, and wait for it to end."""
        self.cancelled = True
        self.wait()

    def finish(self) -> None:
        """Wait for the work. Pass its outcome on, or raise what it raised, unless it stopped for being cancelled."""
        with suppress(CancelledError):
            self._then(self._outcome.result())
