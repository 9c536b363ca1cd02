"""Runs each kind of job once on a tiny simulated recording, so that its machine code is kept.

As a program it writes the share that is done, one number to a line, and nothing if that was all done before.
"""

import platform
import sys
import tempfile
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

import psutil
from numba.core import event

from ..core.jit import cache_folder

_PER_KERNEL = 0.01


def prepare() -> Iterator[float]:
    """Before each stage, yield the share that will be done after it. The stages that most users need come first."""
    yield 0.05
    from ..analysis.recording import analyze
    from ..core.things import Thing
    from ..design.plans.result import simulate_plan
    from ..pipeline.online.warm_up import warm_up
    from ..pipeline.settings import TrackSettings
    from ..results.scenery import room_of
    from ..simulate.cycle import work_cycle
    from ..simulate.plan import Plan, Step
    from ..simulate.shot import SMALL, Shot

    yield 0.45
    warm_up(TrackSettings(causal=True))
    yield 0.75
    recording = work_cycle(steps=("lift",), shot=Shot(SMALL, fps=10)).recording
    yield 0.95
    with tempfile.TemporaryDirectory() as scratch:
        result = analyze(recording, scratch, name="first")
        room_of(result, recording).surface(result.motion.joints_m[0, 0])
    yield 1.0
    simulate_plan(Plan((Thing("bench", name="Bench"),), steps=(Step("hold", "Bench", seconds=1),)), cycles=1)


class _Progress(event.Listener):  # type: ignore[misc]
    """Each kernel that is compiled takes the share a little nearer to the end of its stage."""

    share = until = 0.0

    def begin(self, until: float) -> None:
        self.share, self.until = self.until, until
        self.on_end(None)

    def on_start(self, _event: object) -> None:
        pass

    def on_end(self, _event: object) -> None:
        self.share += _PER_KERNEL * (self.until - self.share)
        sys.stdout.write(f"{self.share}\n")
        sys.stdout.flush()


def main() -> None:
    """With no folder to keep the machine code in, there is nothing to gain."""
    folder = cache_folder(Path(__file__))
    done = folder and folder / f"prepared-{version('ergodepth')}-{platform.python_version()}-{version('numba')}"
    if done is None or done.exists():
        return
    psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
    with event.install_listener("numba:compile", progress := _Progress()):
        for stage in prepare():
            progress.begin(stage)
    done.touch()


if __name__ == "__main__":
    main()
