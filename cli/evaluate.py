"""``ergodepth evaluate``."""

import argparse
import json
import sys
from pathlib import Path

from .learning_options import add_label_arguments, print_table, print_warnings, show_stage
from .recording_options import camera_hints


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", type=Path, metavar="FILE", help="a model made by train; by default the shipped one")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    parser.add_argument("--single-frames", action="store_true", help="judge each frame alone, without steadying")
    parser.add_argument(
        "--report", type=Path, metavar="FILE.html", help="also draw the embedding and the worst mistakes"
    )
    add_label_arguments(parser)


def run(options: argparse.Namespace) -> int:
    from ..pipeline.learning import evaluate

    if options.report:
        from ..results.report.learning_report import require_report_path, write_report

        require_report_path(options.report, overwrite=options.overwrite)
    evaluation = evaluate(
        options.labels,
        options.model,
        steady=not options.single_frames,
        hints=camera_hints(options),
        progress=show_stage,
    )
    if options.json:
        print(json.dumps(evaluation.figures()))
    else:
        print_table(evaluation)
    print_warnings(evaluation)
    if options.report:
        title = f"Evaluation of {options.model.name if options.model else 'the shipped model'}"
        write_report(evaluation, options.report, title=title, overwrite=options.overwrite)
        print(f"Report: {options.report}", file=sys.stderr)
    return 0
