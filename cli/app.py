"""``ergodepth app``, which is also what ``ergodepth`` alone runs."""

import argparse
from pathlib import Path

from ..gui.entry import application
from ..gui.options import WindowOptions
from .scoring_options import add_language_argument
from .terminal import Terminal
from .window_options import add_window_arguments, avatar_character


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", type=Path, nargs="?", metavar="RECORDING|RESULT|STUDY", help="open this at once")
    parser.add_argument("--source", type=Path, metavar="RECORDING", help="Record plays this file as the camera")
    add_language_argument(parser)
    add_window_arguments(parser)


def run(options: argparse.Namespace, terminal: Terminal) -> int:
    window = WindowOptions(options.report_lang, options.scale, avatar_character(options))
    application(options.path, window, played=options.source)
    return 0
