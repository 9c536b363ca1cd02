"""``ergodepth record``."""

import argparse
from pathlib import Path

from ..capture.files.recorder import require_recordable
from ..core.language import _, joined
from ..pipeline.online.session import LiveSession
from .source_options import above_zero, add_source_arguments, open_source, report_session, running
from .terminal import Terminal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE.mcap")
    parser.add_argument("--seconds", type=above_zero, metavar="N", help="stop after this long; by default at Ctrl-C")
    parser.add_argument("--overwrite", action="store_true", help="replace FILE if it exists")
    add_source_arguments(parser)


def run(options: argparse.Namespace, terminal: Terminal) -> int:
    require_recordable(options.file, overwrite=options.overwrite, source_path=options.source)
    session = LiveSession(open_source(options), None, seconds=options.seconds)
    session.start_recording(options.file, overwrite=options.overwrite)
    with running(session, terminal):
        while not session.wait(1.0) and session.recording_path is not None:
            line = _("{frames:7} frames  {rate_fps:4.1f} fps", frames=session.captured, rate_fps=session.rate_fps)
            terminal.note(joined("  ", filter(None, (line, session.status))))
    return report_session(session, terminal, session.notes)
