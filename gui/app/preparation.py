"""Compiling in the background on the first run, so that the first real job does not wait for it."""

import subprocess
import sys
import threading

_NO_CONSOLE = getattr(subprocess, "CREATE_NO_WINDOW", 0)


class Preparation:
    """Use as a context manager. It has a process of its own, since compiling would hold up the window's thread."""

    def __init__(self) -> None:
        self.share: float | None = None
        """How much is done; None if there is nothing to do, or nothing left."""

    def __enter__(self) -> "Preparation":
        self._process = subprocess.Popen(
            [sys.executable, "-m", "ergodepth.demo.first_run"],
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, creationflags=_NO_CONSOLE,
        )  # fmt: skip
        threading.Thread(target=self._listen, name="preparation", daemon=True).start()
        return self

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines:
            for line in lines:
                self.share = float(line)
        self.share = None

    def __exit__(self, *_: object) -> None:
        self._process.terminate()
        self._process.wait()
