"""``ergodepth convert``."""

import argparse
import sys
from functools import partial
from pathlib import Path

from ..capture.files.convert import write_recording
from ..capture.files.formats import RECORDING_SUFFIXES, WRITERS
from ..capture.files.open import open_recording
from ..core.language import _
from .recording_options import add_camera_arguments, camera_hints
from .terminal import Terminal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "recording", type=Path, metavar="RECORDING", help=f"{', '.join(RECORDING_SUFFIXES)} or a folder"
    )
    parser.add_argument("out", type=Path, metavar="|".join(f"OUT{suffix}" for suffix in WRITERS))
    parser.add_argument("--overwrite", action="store_true", help="replace OUT if it exists")
    add_camera_arguments(parser)


def run(options: argparse.Namespace, terminal: Terminal) -> int:
    with open_recording(options.recording, camera_hints(options)) as recording:
        write_recording(recording, options.out, overwrite=options.overwrite, progress=partial(_show_progress, terminal))
    for note in recording.notes:
        terminal.note(options.recording, note)
    lens, seconds = recording.intrinsics, recording.time_s[-1] - recording.time_s[0]
    terminal.outcome(
        options.out,
        _(
            "{frames} frames of {columns} x {rows} over {seconds:.1f} s, {size_mb:.1f} MB",
            frames=len(recording),
            columns=lens.columns,
            rows=lens.rows,
            seconds=seconds,
            size_mb=options.out.stat().st_size / 1e6,
        ),
    )
    return 0


def _show_progress(terminal: Terminal, done: int, total: int) -> None:
    if sys.stderr.isatty() and (done % 30 == 0 or done == total):
        line = terminal.text(_("{done} of {total} frames", done=done, total=total))
        print(f"\r{line}", end="\n" if done == total else "", file=sys.stderr, flush=True)
