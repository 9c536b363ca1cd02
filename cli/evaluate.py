"""``ergodepth evaluate``."""

import argparse
import json
from pathlib import Path

from ..core.language import _
from .learning_options import add_label_arguments, print_table, print_warnings
from .recording_options import camera_hints
from .terminal import Terminal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", type=Path, metavar="FILE", help="a model made by train; by default the shipped one")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    parser.add_argument("--single-frames", action="store_true", help="judge each frame alone, without steadying")
    parser.add_argument(
        "--report", type=Path, metavar="FILE.html", help="also draw the embedding and the worst mistakes"
    )
    add_label_arguments(parser)


def run(options: argparse.Namespace, terminal: Terminal) -> int:
    from ..pipeline.learning.train import evaluate

    if options.report:
        from ..reports.learning import require_report_path, write_report

        require_report_path(options.report, overwrite=options.overwrite)
    evaluation = evaluate(
        options.labels,
        options.model,
        steady=not options.single_frames,
        hints=camera_hints(options),
        progress=terminal.count,
    )
    if options.json:
        terminal.outcome(json.dumps(evaluation.figures()))
    else:
        print_table(evaluation, terminal)
    print_warnings(evaluation, terminal)
    if options.report:
        title = _("Evaluation of {name}", name=options.model.name if options.model else _("the shipped model"))
        write_report(evaluation, options.report, title=title, overwrite=options.overwrite, lang=terminal.lang)
        terminal.note(_("Report: {path}", path=options.report))
    return 0
