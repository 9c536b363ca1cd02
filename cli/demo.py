"""``ergodepth demo``."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.errors import UnavailableError
from ..core.language import _, in_context
from ..gui.entry import require_display, show_result
from ..gui.toolkit.jobs import Job
from .scoring_options import add_language_argument
from .terminal import Terminal
from .window_options import add_window_arguments, window_options

if TYPE_CHECKING:
    from ..results.result import Result


def add_arguments(parser: argparse.ArgumentParser) -> None:
    usual = Path("ergodepth-demo")
    parser.add_argument("--out", type=Path, default=usual, metavar="DIR", help=f"for all it writes (default: {usual})")
    parser.add_argument("--headless", action="store_true", help="only write the result and its pictures")
    add_language_argument(parser)
    add_window_arguments(parser)


def run(options: argparse.Namespace, terminal: Terminal) -> int:
    if not options.headless and _has_display(terminal):
        show_result(lambda job: _make_result(options, terminal, job), window_options(options))
        return 0
    job = Job(_("Opening"), lambda job: _make_result(options, terminal, job), lambda result: None)
    try:
        while not job.wait(0.2):
            terminal.progress(job.title, 30 * round(100 * (job.share or 0)), 3000)
    finally:
        job.cancelled = True
    job.finish()
    return 0


def _has_display(terminal: Terminal) -> bool:
    try:
        require_display()
    except UnavailableError as error:
        terminal.error(error)
        terminal.note(_("The demo goes on without its window."))
        return False
    return True


def _make_result(options: argparse.Namespace, terminal: Terminal, job: Job) -> "Result":
    from ..capture.recording import SIMULATED
    from ..demo.work_cycle import write_pictures
    from ..gui.replay.demo import demo_result
    from ..reports.headline import headline

    result = demo_result(options.out, options.lang, job)
    write_pictures(result, options.out / "pictures", options.lang)
    terminal.clear_progress()
    terminal.outcome(SIMULATED)
    for title, place in (
        (in_context("demo", "Recording"), result.recording),
        (in_context("demo", "Result"), terminal.text(result.folder, headline(result))),
        (in_context("demo", "Report"), Path(str(result.folder), "report.html")),
        (in_context("demo", "Pictures"), options.out / "pictures"),
    ):
        terminal.outcome(f"{terminal.left(title, 10)} {place}")
    return result
