"""``ergodepth train``."""

import argparse
from pathlib import Path

from ..core.language import _
from .learning_options import add_label_arguments, print_table, print_warnings
from .recording_options import camera_hints
from .terminal import Terminal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="MODEL", help="the file to write, for --model")
    parser.add_argument(
        "--features",
        type=str.lower,
        choices=("learned", "silhouette", "pose", "pixels"),
        default="learned",
        help="learned combines silhouette and pose; pixels is the paper's recipe, which holds only in its own room",
    )
    start = parser.add_mutually_exclusive_group()
    start.add_argument("--model", type=Path, metavar="FILE", help="add to this model, and not to the shipped one")
    start.add_argument("--from-nothing", action="store_true", help="know only the postures that are labelled")
    parser.add_argument(
        "--new-class",
        action="append",
        default=[],
        metavar="NAME",
        help="accept a name that looks like a misspelt posture; may be repeated",
    )
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="for the choice of examples")
    parser.add_argument("--no-report", action="store_true", help="do not write MODEL.report.html")
    add_label_arguments(parser)


def run(options: argparse.Namespace, terminal: Terminal) -> int:
    from ..pipeline.learning.train import train
    from ..posture.model import require_free
    from ..reports.learning import require_report_path, write_report

    require_free(options.out, overwrite=options.overwrite)
    report = None if options.no_report else options.out.with_suffix(".report.html")
    if report:
        require_report_path(report, overwrite=options.overwrite)
    training = train(
        options.labels,
        options.out,
        features=options.features,
        base=options.model,
        from_nothing=options.from_nothing,
        new_classes=options.new_class,
        hints=camera_hints(options),
        seed=abs(options.seed),
        overwrite=options.overwrite,
        progress=terminal.count,
    )
    print_table(training.evaluation, terminal)
    print_warnings(training.evaluation, terminal)
    terminal.outcome(options.out, training.summary)
    if report:
        title = _("Training of {name}", name=options.out.name)
        write_report(training.evaluation, report, title=title, overwrite=options.overwrite, lang=terminal.lang)
        terminal.outcome(_("Report: {path}", path=report))
    return 0
