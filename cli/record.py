"""``ergodepth record``."""

import argparse
import sys
from pathlib import Path

from ..capture.files.recorder import require_recordable
from ..pipeline.live import LiveSession
from .source_options import above_zero, add_source_arguments, conclude, open_source, running


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE.mcap")
    parser.add_argument("--seconds", type=above_zero, metavar="N", help="stop after this long; by default at Ctrl-C")
    parser.add_argument("--overwrite", action="store_true", help="replace FILE if it exists")
    add_source_arguments(parser)


def run(options: argparse.Namespace) -> int:
    require_recordable(options.file, overwrite=options.overwrite, source_path=options.source)
    session = LiveSession(open_source(options), None, seconds=options.seconds)
    session.start_recording(options.file, overwrite=options.overwrite)
    with running(session):
        while not session.wait(1.0) and session.recording_path is not None:
            print(
                f"{session.captured:7} frames  {session.rate_fps:4.1f} fps  {session.status}".rstrip(), file=sys.stderr
            )
    return conclude(session, session.notes)
