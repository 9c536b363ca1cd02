"""``ergodepth demo``."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.errors import UnavailableError
from ..workstation.entry import require_display, show_result
from ..workstation.toolkit.jobs import Job
from .scoring_options import add_language_argument, show_progress
from .window_options import add_window_arguments, window_options

if TYPE_CHECKING:
    from ..results.result import Result


def add_arguments(parser: argparse.ArgumentParser) -> None:
    usual = Path("ergodepth-demo")
    parser.add_argument("--out", type=Path, default=usual, metavar="DIR", help=f"for all it writes (default: {usual})")
    parser.add_argument("--headless", action="store_true", help="only write the result and its pictures")
    add_language_argument(parser)
    add_window_arguments(parser)


def run(options: argparse.Namespace) -> int:
    if not options.headless and _has_display():
        show_result(lambda job: _made(options, job), window_options(options))
        return 0
    job = Job("Opening", lambda job: _made(options, job), lambda _: None)
    try:
        while not job.wait(0.2):
            show_progress(job.title, 30 * round(100 * (job.share or 0)), 3000)
    finally:
        job.cancelled = True
    job.finish()
    return 0


def _has_display() -> bool:
    try:
        require_display()
    except UnavailableError as error:
        print(f"ergodepth: {error}\nThe demo goes on without its window.", file=sys.stderr)
        return False
    return True


def _made(options: argparse.Namespace, job: Job) -> "Result":
    from ..results.headline import headline
    from ..results.words import Words
    from ..workstation.replay.demo import SIMULATED, demo_result, write_pictures

    result = demo_result(options.out, options.lang, job)
    write_pictures(result, options.out / "pictures", Words(options.lang))
    show_progress("", 0, 0)
    print(SIMULATED)
    print(f"Recording  {result.recording}")
    print(f"Result     {result.folder}: {headline(result)}")
    print(f"Report     {Path(str(result.folder), 'report.html')}")
    print(f"Pictures   {options.out / 'pictures'}", flush=True)
    return result
