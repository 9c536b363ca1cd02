"""``ergodepth convert``."""

import argparse
import sys
from pathlib import Path

from ..capture.files.convert import write_recording
from ..capture.files.formats import RECORDING_SUFFIXES, WRITERS
from ..capture.files.open import open_recording
from .recording_options import add_camera_arguments, camera_hints


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "recording", type=Path, metavar="RECORDING", help=f"{', '.join(RECORDING_SUFFIXES)} or a folder"
    )
    parser.add_argument("out", type=Path, metavar="|".join(f"OUT{suffix}" for suffix in WRITERS))
    parser.add_argument("--overwrite", action="store_true", help="replace OUT if it exists")
    add_camera_arguments(parser)


def run(options: argparse.Namespace) -> int:
    with open_recording(options.recording, camera_hints(options)) as recording:
        write_recording(recording, options.out, overwrite=options.overwrite, progress=_show_progress)
    for note in recording.notes:
        print(f"{options.recording}: {note}", file=sys.stderr)
    lens, seconds = recording.intrinsics, recording.time_s[-1] - recording.time_s[0]
    print(
        f"{options.out}: {len(recording)} frames of {lens.columns} x {lens.rows} over {seconds:.1f} s, "
        f"{options.out.stat().st_size / 1e6:.1f} MB"
    )
    return 0


def _show_progress(done: int, total: int) -> None:
    if sys.stderr.isatty() and (done % 30 == 0 or done == total):
        print(f"\r{done} of {total} frames", end="\n" if done == total else "", file=sys.stderr, flush=True)
