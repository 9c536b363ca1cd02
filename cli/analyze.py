"""``ergodepth analyze``."""

import argparse
import glob
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.language import _, in_context, joined
from .design_options import add_scene_arguments, scene_things
from .recording_options import add_camera_arguments, add_motion_arguments, file_hints
from .scoring_options import add_report_arguments, add_scoring_arguments, setting_changes
from .terminal import Terminal
from .tracking_options import add_tracking_options, track_settings

if TYPE_CHECKING:
    from ..analysis.batch import Outcome


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recordings", type=Path, nargs="+", metavar="RECORDING")
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="each result goes in DIR/<recording's stem>/"
    )
    parser.add_argument("--causal", action="store_true", help="never look ahead: give what live would have shown")
    add_tracking_options(parser)
    add_scoring_arguments(parser)
    add_report_arguments(parser)
    add_scene_arguments(parser)
    batch = parser.add_argument_group("for long recordings, or several")
    where = batch.add_mutually_exclusive_group()
    where.add_argument("--jobs", type=int, metavar="N", help="how many cores to use (default: all)")
    where.add_argument("--scheduler", metavar="ADDRESS", help="use this Dask cluster, which must see the same files")
    batch.add_argument("--again", action="store_true", help="also redo the results that an earlier run finished")
    add_camera_arguments(parser)
    add_motion_arguments(parser)


def run(options: argparse.Namespace, terminal: Terminal) -> int:
    from ..analysis.batch import analyze_all
    from ..analysis.ranking import RANKING
    from ..core.workers import usable_cores

    outcomes = analyze_all(
        [path for typed in options.recordings for path in _matching(typed)],
        options.out,
        track_settings(options, causal=options.causal),
        task=options.task,
        scoring=setting_changes(options),
        hints=file_hints(options),
        scene=scene_things(options),
        report=options.report,
        lang=options.report_lang,
        jobs=usable_cores() if options.jobs is None else options.jobs,
        scheduler=options.scheduler,
        resume=not options.again,
        progress=terminal.progress,
        on_outcome=partial(_print_outcome, terminal),
    )
    failures = sum(outcome.folder is None for outcome in outcomes)
    if len(outcomes) > max(failures, 1):
        _print_ranking(terminal, outcomes)
        path = options.out / RANKING
        terminal.outcome(
            _("{path} ({failures} of {total} failed)", path=path, failures=failures, total=len(outcomes))
            if failures
            else path
        )
    return int(failures > 0)


def _matching(typed: Path) -> list[Path]:
    """Windows' shells leave ``*`` and ``?`` to the program."""
    found = [] if typed.exists() else sorted(glob.glob(str(typed).replace("[", "[[]")))  # noqa: PTH207
    return [*map(Path, found)] or [typed]


def _print_outcome(terminal: Terminal, outcome: "Outcome") -> None:
    terminal.clear_progress()
    for note in outcome.notes:
        terminal.note(outcome.recording, note)
    if not outcome.folder:
        terminal.error(outcome.message)
    elif outcome.resumed:
        terminal.outcome(outcome.folder, _("{headline} (kept from an earlier run)", headline=outcome.message))
    else:
        terminal.outcome(outcome.folder, outcome.message)


def _print_ranking(terminal: Terminal, outcomes: list["Outcome"]) -> None:
    widths = 7, 5, 8
    name_width = max(8, *(len(each.folder.name) for each in outcomes if each.folder))

    def print_row(rank: object, risk: str, figures: Sequence[object], name: str, why: str | None) -> None:
        aligned = [terminal.right(figure, width) for figure, width in zip(figures, widths, strict=True)]
        last = (terminal.left(name, name_width), why) if why else (name,)
        terminal.outcome(joined("  ", (terminal.right(rank, 4), terminal.left(risk, 12), *aligned, *last)))

    lifts, scored = in_context("ranking", "lifts"), in_context("ranking", "scored s")
    titles = [in_context("ranking", "high %"), lifts, scored]
    words = in_context("ranking", "result"), in_context("ranking", "decided by")
    terminal.outcome()
    print_row(in_context("ranking", "rank"), in_context("ranking", "risk"), titles, *words)
    for rank, outcome in enumerate(outcomes, 1):
        if outcome.folder and (row := outcome.standing):
            cells = ("", "") if row.high_risk_percent is None else (row.high_risk_percent, row.lifts)
            print_row(rank, _risk_word(row.risk), [*cells, row.scored_s], outcome.folder.name, row.decided_by)
    terminal.outcome()


def _risk_word(verdict: str | None) -> str:
    from ..ergonomics.assessment import RISK_NAMES
    from ..results.wording import risk_label

    if verdict is None:
        return in_context("ranking", "nobody")
    if verdict not in RISK_NAMES:
        return in_context("ranking", "undetermined")
    return risk_label(RISK_NAMES.index(verdict), in_sentence=True)
