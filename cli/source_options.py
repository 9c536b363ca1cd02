"""Flags and reporting shared by the verbs that watch a camera."""

import argparse
import math
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ..capture.cameras.realsense import RealSenseCamera
from ..capture.cameras.realsense_devices import DepthMode
from ..capture.files.open import open_recording
from ..capture.hints import CameraHints
from ..capture.source import FrameSource, Playback
from ..core.errors import InputError
from ..pipeline.live import LiveSession
from .recording_options import add_camera_arguments, camera_hints
from .tracking_options import track_settings


def above_zero(text: str) -> float:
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
    if options.source is None:
        if options.speed != 1 or camera_hints(options) != CameraHints(ignore_gravity=options.ignore_gravity):
            raise InputError(
                "--speed, --fps, --camera, --intrinsics, --depth-unit-m, --mirror and --topic describe a --source "
                "file. A camera describes itself; set its rate with --mode, as in 848x480@60."
            )
        camera = RealSenseCamera(options.serial, None if options.mode is None else DepthMode.parse(options.mode))
        camera.gravity = None if options.ignore_gravity else camera.gravity
        return camera
    if options.serial or options.mode:
        raise InputError(
            "--serial and --mode choose a camera, and --source plays a file instead. Pass one or the other."
        )
    return Playback(open_recording(options.source, camera_hints(options)), options.speed)


def tracking_session(options: argparse.Namespace) -> LiveSession:
    return LiveSession.tracking(open_source(options), track_settings(options), seconds=options.seconds)


@contextmanager
def running(session: LiveSession) -> Iterator[None]:
    """Run a session. Ctrl-C, a closed terminal or a shutdown end it in good order; a second signal is not held.

    An error in the block is kept for ``conclude``, so that what was captured can be saved first.
    """
    lens, source = session.intrinsics, session.source
    print(f"{source.name}: {lens.columns} x {lens.rows} at {source.fps:.3g} fps. Ctrl-C stops.", file=sys.stderr)
    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    # Under nohup, a closed terminal is meant to be ignored.
    before = {number: signal.getsignal(number) for number in numbers}
    before = {number: old for number, old in before.items() if number == signal.SIGINT or old != signal.SIG_IGN}

    def restore() -> None:
        for number, handler in before.items():
            signal.signal(number, handler)

    def stop(*_: object) -> None:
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


def conclude(session: LiveSession, notes: Sequence[str] = ()) -> int:
    """Say what was recorded and what went wrong, and return the exit status."""
    for recorder in session.recorders:
        if recorder.problem is None and recorder.written:
            print(f"{recorder.path}: {recorder.written} frames, {recorder.path.stat().st_size / 1e6:.1f} MB")
    for note in notes:
        print(note, file=sys.stderr)
    status = int(session.error is not None or any(recorder.problem for recorder in session.recorders))
    if session.source.stuck:
        # The driver's own clean-up would wait for ever too. Everything is saved by now.
        print(session.error or "The camera did not stop. Plug it in again before using it.", file=sys.stderr)
        sys.stdout.flush()
        os._exit(status)
    if session.error is not None:
        raise session.error
    return status
