"""``ergodepth replay``."""

import argparse
from pathlib import Path

from ..gui.entry import replay
from .design_options import add_scene_arguments
from .recording_options import add_camera_arguments, add_motion_arguments, file_hints
from .scoring_options import add_language_argument
from .terminal import Terminal
from .tracking_options import add_tracking_options, track_settings
from .window_options import add_window_arguments, window_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", type=Path, nargs="?", metavar="RECORDING|RESULT", help="or drop one on the window")
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="for a recording's result (default: results/ beside the recording)"
    )
    parser.add_argument("--causal", action="store_true", help="never look ahead: give what live would have shown")
    add_tracking_options(parser)
    add_language_argument(parser)
    add_window_arguments(parser)
    add_scene_arguments(parser)
    add_camera_arguments(parser)
    add_motion_arguments(parser)


def run(options: argparse.Namespace, terminal: Terminal) -> int:
    settings = track_settings(options, causal=options.causal)
    replay(options.path, window_options(options), out=options.out, settings=settings, hints=file_hints(options))
    return 0
