"""Flags and reporting shared by the verbs that watch a camera."""

import argparse
import math
import os
import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ..capture.cameras.realsense import RealSenseCamera
from ..capture.cameras.realsense_devices import DepthMode
from ..capture.files.open import open_recording
from ..capture.hints import CameraHints
from ..capture.source import FrameSource, Playback
from ..core.errors import InputError
from ..core.language import _
from ..pipeline.online.session import LiveSession
from .recording_options import add_camera_arguments, camera_hints
from .terminal import Terminal
from .tracking_options import track_settings


def above_zero(text: str) -> float:
    """Read a flag's finite, positive number."""
    if not 0 < (value := float(text)) < math.inf:
        raise argparse.ArgumentTypeError(f"must be above 0, not {text}")
    return value


def add_source_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--serial", help="which camera, where several are plugged in")
    parser.add_argument("--mode", metavar="848x480@30", help="depth mode; by default the nearest to this one")
    parser.add_argument("--source", type=Path, metavar="RECORDING", help="play a file at its own pace, as a camera")
    parser.add_argument("--speed", type=above_zero, default=1.0, help="of --source: 0.5 is half its pace")
    add_camera_arguments(parser)


def open_source(options: argparse.Namespace) -> FrameSource:
    """Open the camera, or the recording of ``--source`` played as one."""
    if options.source is None:
        if options.speed != 1 or camera_hints(options) != CameraHints(ignore_gravity=options.ignore_gravity):
            raise InputError(
                _(
                    "--speed, --fps, --camera, --intrinsics, --depth-unit-m, --mirror and --topic describe a --source "
                    "file. A camera describes itself; set its rate with --mode, as in 848x480@60."
                )
            )
        camera = RealSenseCamera(options.serial, None if options.mode is None else DepthMode.parse(options.mode))
        camera.gravity = None if options.ignore_gravity else camera.gravity
        return camera
    if options.serial or options.mode:
        raise InputError(
            _("--serial and --mode choose a camera, and --source plays a file instead. Pass one or the other.")
        )
    return Playback(open_recording(options.source, camera_hints(options)), options.speed)


def tracking_session(options: argparse.Namespace) -> LiveSession:
    """Return a session on the chosen source that tracks a person. It starts when entered."""
    return LiveSession.tracking(open_source(options), track_settings(options), seconds=options.seconds)


@contextmanager
def running(session: LiveSession, terminal: Terminal) -> Iterator[None]:
    """Run a session. Ctrl-C, a closed terminal or a shutdown end it in good order; a second signal is not held.

    An error in the block is kept for ``report_session``, so that what was captured can be saved first.
    """
    lens, source = session.intrinsics, session.source
    terminal.note(
        source.name,
        _("{columns} x {rows} at {fps:.3g} fps. Ctrl-C stops.", columns=lens.columns, rows=lens.rows, fps=source.fps),
    )
    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    # Under nohup, a closed terminal is meant to be ignored.
    before = {number: signal.getsignal(number) for number in numbers}
    before = {number: old for number, old in before.items() if number == signal.SIGINT or old != signal.SIG_IGN}

    def restore() -> None:
        for number, handler in before.items():
            signal.signal(number, handler)

    def stop(*signalled: object) -> None:
        session.stop()
        restore()

    for number in before:
        signal.signal(number, stop)
    try:
        with session:
            yield
    except Exception as error:
        session.error = session.error or error
    finally:
        restore()


def report_session(session: LiveSession, terminal: Terminal, notes: Sequence[str] = ()) -> int:
    """Say what was recorded and what went wrong, and return the exit status."""
    for recorder in session.recorders:
        if recorder.problem is None and recorder.written:
            size_mb = recorder.path.stat().st_size / 1e6
            terminal.outcome(
                recorder.path, _("{frames} frames, {size_mb:.1f} MB", frames=recorder.written, size_mb=size_mb)
            )
    for note in notes:
        terminal.note(note)
    status = int(session.error is not None or any(recorder.problem for recorder in session.recorders))
    if session.source.stuck:
        # The driver's own clean-up would wait for ever too. Everything is saved by now.
        terminal.note(session.error or _("The camera did not stop. Plug it in again before using it."))
        os._exit(status)
    if session.error is not None:
        raise session.error
    return status
