"""``ergodepth compare``."""

import argparse
from pathlib import Path

from .scoring_options import add_language_argument
from .terminal import Terminal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("before", type=Path, metavar="BEFORE", help="a folder that analyze, rescore or whatif wrote")
    parser.add_argument("after", type=Path, metavar="AFTER", help="another")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.html")
    parser.add_argument("--overwrite", action="store_true", help="replace the file if it exists")
    add_language_argument(parser)


def run(options: argparse.Namespace, terminal: Terminal) -> int:
    from ..reports.comparison import compare

    outcome = compare(options.before, options.after, options.out, lang=options.report_lang, overwrite=options.overwrite)
    terminal.outcome(options.out, outcome)
    return 0
