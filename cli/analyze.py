"""``ergodepth analyze``."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from .recording_options import add_camera_arguments, camera_hints
from .scoring_options import add_report_arguments, add_scoring_arguments, score_settings, show_progress
from .tracking_options import add_tracking_options, track_settings

if TYPE_CHECKING:
    from ..results.batch.run import Outcome


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recordings", type=Path, nargs="+", metavar="RECORDING")
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="each result goes in DIR/<recording's stem>/"
    )
    parser.add_argument("--causal", action="store_true", help="never look ahead: give what live would have shown")
    add_tracking_options(parser)
    add_scoring_arguments(parser)
    add_report_arguments(parser)
    batch = parser.add_argument_group("for several recordings")
    where = batch.add_mutually_exclusive_group()
    where.add_argument("--jobs", type=int, metavar="N", help="how many to analyse at once (default: one for each core)")
    where.add_argument("--scheduler", metavar="ADDRESS", help="use this Dask cluster, which must see the same files")
    batch.add_argument("--again", action="store_true", help="also redo the results that an earlier run finished")
    add_camera_arguments(parser)


def run(options: argparse.Namespace) -> int:
    from ..results.batch.ranking import RANKING
    from ..results.batch.run import analyze_all
    from ..results.batch.workers import usable_cores

    outcomes = analyze_all(
        options.recordings,
        options.out,
        track_settings(options, causal=options.causal),
        task=options.task,
        scoring=score_settings(options),
        hints=camera_hints(options),
        report=options.report,
        lang=options.lang,
        jobs=usable_cores() if options.jobs is None else options.jobs,
        scheduler=options.scheduler,
        resume=not options.again,
        progress=show_progress,
        on_outcome=_tell,
    )
    failures = sum(outcome.folder is None for outcome in outcomes)
    if len(outcomes) > max(failures, 1):
        _print_ranking(outcomes)
        print(f"\n{options.out / RANKING}" + (f" ({failures} of {len(outcomes)} failed)" if failures else ""))
    return int(failures > 0)


def _tell(outcome: "Outcome") -> None:
    show_progress("", 0, 0)
    for note in outcome.notes:
        print(f"{outcome.recording}: {note}", file=sys.stderr)
    if outcome.folder:
        print(f"{outcome.folder}: {outcome.message}" + " (kept from an earlier run)" * outcome.resumed, flush=True)
    else:
        print(f"ergodepth: {outcome.message}", file=sys.stderr)


def _print_ranking(outcomes: list["Outcome"]) -> None:
    line = "{:>4}  {:<12}  {:>7}  {:>7}  {:>7}  {:>4}  {:>5}  {:>8}  {}"
    print("\n" + line.format("rank", "risk", "high %", "RULA", "REBA", "OWAS", "lifts", "scored s", "result"))
    for rank, outcome in enumerate(outcomes, 1):
        if outcome.folder and (row := outcome.standing):
            scores = [f"{row.rula}-{row.rula_highest}", f"{row.reba}-{row.reba_highest}", row.owas, row.lifts]
            cells = [row.high_risk_percent, *scores] if row.rula else [""] * 5
            print(
                line.format(rank, (row.risk or "nobody").replace("_", " "), *cells, row.scored_s, outcome.folder.name)
            )
